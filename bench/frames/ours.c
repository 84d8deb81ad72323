#include "frames/ours.h"

#include "frames/harness.h"
#include "timing.h"

#include <stdlib.h>

static void create_textures(ours *renderer)
{
    const scene *s = renderer->scene;
    renderer->textures = bench_need(calloc(s->texture_count + 1, sizeof(rst_texture *)));
    for (size_t i = 0; i < s->texture_count; i++) {
        rst_texture_desc desc = {.width = s->textures[i].width,
                                 .height = s->textures[i].height,
                                 .pixels = s->textures[i].rgba,
                                 .no_mipmaps = s->point_sampled};
        bench_check(renderer->ctx,
                    rst_texture_create(renderer->ctx, &desc, &renderer->textures[i]));
    }
}

static void prepare_meshes(ours *renderer)
{
    const scene *s = renderer->scene;
    renderer->meshes = bench_need(calloc(s->draw_count, sizeof(rst_prepared *)));
    for (size_t i = 0; i < s->draw_count; i++) {
        const scene_draw *part = &s->draws[i];
        rst_prepare_desc desc = {
            {&s->vertices[part->first_vertex].position, part->vertex_count, sizeof *s->vertices},
            .indices32 = &s->indices[part->first_index],
            .index_count = part->index_count};
        bench_check(renderer->ctx, rst_prepared_create(renderer->ctx, &desc, &renderer->meshes[i]));
    }
}

/* The layers take their streams in the order that ours_record gives them. */
static rst_material_desc describe_material(const scene *s)
{
    rst_material_desc desc = {.layers = {{RST_LAYER_COORDS}, {RST_LAYER_COLORS}}};
    rst_layer_desc *next = &desc.layers[2];
    if (s->texture_count) {
        *next++ = (rst_layer_desc){RST_LAYER_UV};
        *next++ = (rst_layer_desc){RST_LAYER_TEXTURE};
    }
    if (s->detail_uvs) {
        *next++ = (rst_layer_desc){RST_LAYER_UV, .stage = 1};
        *next++ = (rst_layer_desc){RST_LAYER_TEXTURE, .stage = 1};
    }
    if (s->normals) {
        *next++ = (rst_layer_desc){RST_LAYER_VARYINGS, .size = 3};
    }
    next->type = s->detail_uvs ? RST_LAYER_DRAW_TWO_STAGE : RST_LAYER_DRAW;
    return desc;
}

static rst_state describe_state(const ours *renderer)
{
    const scene *s = renderer->scene;
    bool blended = s->surface == SURFACE_BLENDED;
    rst_state state = {
        .cull = s->surface == SURFACE_SOLID ? RST_CULL_CLOCKWISE : RST_CULL_NONE,
        .depth = blended ? RST_DEPTH_OFF : RST_DEPTH_TEST_AND_WRITE,
        .blend = blended ? RST_BLEND_ALPHA : RST_BLEND_OFF,
        .alpha_reference = s->surface == SURFACE_CUTOUT ? 127 : 0,
        .shader = s->shading ? s->shading->shader : NULL,
        .uniforms = renderer->textures,
    };
    if (s->fog_end > 0) {
        state.fog = (rst_fog){RST_FOG_LINEAR, SCENE_BACKGROUND, s->fog_start, s->fog_end};
    }
    if (s->point_sampled) {
        state.stages[0].sampler = (rst_sampler){RST_FILTER_POINT, RST_MIP_NONE};
        state.stages[1].sampler = state.stages[0].sampler;
    }
    return state;
}

ours ours_open(const scene *s, const rst_context_desc *context, void *pixels)
{
    ours renderer = {.scene = s};
    bench_check(NULL, rst_context_create(context, &renderer.ctx));
    rst_context *ctx = renderer.ctx;
    rst_raster_desc target = {s->width, s->height, pixels, .samples = s->antialiased ? 4 : 1,
                              .transient = s->prepared};
    bench_check(ctx, rst_raster_create(ctx, &target, &renderer.device));
    rst_view_desc view = {.projection = {RST_PROJECTION_MATRIX, .matrix = scene_projection(s)},
                          .clear = {SCENE_BACKGROUND}};
    bench_check(ctx, rst_view_create(renderer.device, &view, &renderer.view));
    bench_check(ctx, rst_stack_load(rst_view_camera(renderer.view), &s->camera));
    rst_material_desc material = describe_material(s);
    bench_check(ctx, rst_material_create(ctx, &material, &renderer.material));
    create_textures(&renderer);
    if (s->prepared && !s->lines) {
        prepare_meshes(&renderer);
    }
    rst_state state = describe_state(&renderer);
    bench_check(ctx, rst_view_set_state(renderer.view, &state));
    if (s->program && s->program->ours_open) {
        s->program->ours_open(&renderer);
    }
    return renderer;
}

void ours_close(ours *renderer)
{
    if (renderer->scene->program && renderer->scene->program->ours_close) {
        renderer->scene->program->ours_close();
    }
    rst_view_destroy(renderer->view);
    rst_device_destroy(renderer->device);
    rst_material_destroy(renderer->material);
    for (size_t i = 0; i < renderer->scene->texture_count; i++) {
        rst_texture_destroy(renderer->textures[i]);
    }
    free(renderer->textures);
    for (size_t i = 0; renderer->meshes && i < renderer->scene->draw_count; i++) {
        rst_prepared_destroy(renderer->meshes[i]);
    }
    free(renderer->meshes);
    rst_context_destroy(renderer->ctx);
}

static void bind_streams(const ours *renderer, const scene_draw *part, rst_stream *next)
{
    const scene *s = renderer->scene;
    const scene_vertex *first = &s->vertices[part->first_vertex];
    size_t count = part->vertex_count;
    *next++ = (rst_stream){&first->position, count, sizeof *first};
    *next++ = (rst_stream){&first->color, count, sizeof *first};
    if (s->texture_count) {
        *next++ = (rst_stream){&first->uv, count, sizeof *first};
        *next++ =
            (rst_stream){part->texture == NO_TEXTURE ? NULL : renderer->textures[part->texture]};
    }
    if (s->detail_uvs) {
        *next++ = (rst_stream){&s->detail_uvs[part->first_vertex], count};
        *next++ = (rst_stream){renderer->textures[s->texture_count - 1]};
    }
    if (s->normals) {
        *next = (rst_stream){&s->normals[part->first_vertex], count};
    }
}

static void record_arrays(const ours *renderer)
{
    const scene *s = renderer->scene;
    rst_state state = describe_state(renderer);
    state.stages[1].texture = s->detail_uvs ? renderer->textures[s->texture_count - 1] : NULL;
    for (const scene_draw *part = s->draws; part < s->draws + s->draw_count; part++) {
        const scene_vertex *first = &s->vertices[part->first_vertex];
        rst_vertex_array arrays[5] = {
            {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, &first->position, sizeof *first},
            {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &first->color, sizeof *first},
            {RST_ATTRIBUTE_UV0, RST_FLOAT, 2, &first->uv, sizeof *first}};
        rst_array_draw draw = {s->lines ? RST_LINES : RST_TRIANGLES, part->vertex_count, arrays, 3};
        if (s->detail_uvs) {
            arrays[draw.array_count++] = (rst_vertex_array){RST_ATTRIBUTE_UV1, RST_FLOAT, 2,
                                                            &s->detail_uvs[part->first_vertex]};
        }
        if (s->normals) {
            arrays[draw.array_count++] = (rst_vertex_array){RST_ATTRIBUTE_VARYINGS0, RST_FLOAT, 3,
                                                            &s->normals[part->first_vertex]};
        }
        if (renderer->meshes) {
            draw.prepared = renderer->meshes[part - s->draws];
        } else {
            draw.indices = &s->indices[part->first_index];
            draw.index_size = sizeof *s->indices;
            draw.index_count = part->index_count;
        }
        state.stages[0].texture =
            part->texture == NO_TEXTURE ? NULL : renderer->textures[part->texture];
        bench_check(renderer->ctx, rst_view_set_state(renderer->view, &state));
        bench_check(renderer->ctx, rst_view_draw_arrays(renderer->view, &draw));
    }
}

void ours_record(const ours *renderer)
{
    const scene *s = renderer->scene;
    rst_draw draw = {.primitive = s->lines ? RST_LINES : RST_TRIANGLES};
    bench_check(renderer->ctx, rst_view_begin(renderer->view));
    if (s->arrays) {
        record_arrays(renderer);
        return;
    }
    for (const scene_draw *part = s->draws; part < s->draws + s->draw_count; part++) {
        draw.vertex_count = part->vertex_count;
        if (renderer->meshes) {
            draw.prepared = renderer->meshes[part - s->draws];
        } else {
            draw.indices32 = &s->indices[part->first_index];
            draw.index_count = part->index_count;
        }
        bind_streams(renderer, part, draw.streams);
        bench_check(renderer->ctx, rst_view_draw(renderer->view, renderer->material, &draw));
    }
}

void ours_frame(void *renderer)
{
    const ours *r = renderer;
    if (r->scene->program) {
        r->scene->program->ours_frame(r);
        return;
    }
    ours_record(r);
    bench_check(r->ctx, rst_view_end(r->view));
}

double ours_measure(const scene *s, const rst_context_desc *context, double budget, void *pixels)
{
    ours renderer = ours_open(s, context, pixels);
    double time = bench_measure(ours_frame, &renderer, budget).median;
    ours_close(&renderer);
    return time;
}
