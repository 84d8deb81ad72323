#include "pipeline/random_draws.h"

#include "raster/random_states.h"
#include "texture/random_textures.h"

static void shade_random_draws(const rst_fragments *f)
{
    const rst_stage *stage = f->uniforms;
    rst_coords coords = f->uv[1];
    coords.w = f->varying[1];
    coords.dw_dx = f->varying_dx[1];
    coords.dw_dy = f->varying_dy[1];
    rst_sample(f, stage->texture, &stage->sampler, &coords, f->color);
    for (size_t i = 0; i < f->count; i++) {
        f->color[0][i] *= f->diffuse[0][i] + f->varying_dx[1][i];
        f->color[1][i] += f->varying[2][i] * f->facing[i] * f->rhw[i];
        if (f->discard) {
            f->discard[i] = f->color[2][i] < 0.4f;
        }
        if (f->depth) {
            f->depth[i] += f->diffuse[1][i] / 16;
        }
        if (f->extra[0]) {
            f->extra[3][i] = f->varying[0][i];
        }
    }
}

#define SHADER                           \
    shade_random_draws,                  \
        .varyings = 3, .derivatives = 2, \
        .inputs = RST_INPUT_POSITION | RST_INPUT_FACING | RST_INPUT_DIFFUSE | RST_INPUT_UV1

static const rst_shader shaders[] = {
    {SHADER}, {SHADER, .opaque = true}, {SHADER, .discards = true}, {SHADER, .writes_depth = true}};

static void choose_stage(test_random *random, rst_stage *stage)
{
    stage->mode = sometimes(random, RST_STAGE_DISABLE);
    stage->alpha = sometimes(random, RST_STAGE_ALPHA_REPLACE);
    stage->sampler.filter = sometimes(random, RST_FILTER_POINT);
    stage->sampler.mip = sometimes(random, RST_MIP_NONE);
    stage->sampler.address_u = sometimes(random, RST_ADDRESS_MIRROR);
    stage->sampler.address_v = sometimes(random, RST_ADDRESS_MIRROR);
    stage->sampler.lod_bias = (float)sometimes(random, 5) / 2;
    if (random_below(random, 4) == 0) {
        stage->sampler = random_sampler(random);
        stage->sampler.max_anisotropy = (uint8_t)sometimes(random, RST_MAX_ANISOTROPY);
    }
}

static void choose_state(test_random *random, rst_state *state)
{
    for (int i = 0; i < RST_MAX_STAGES; i++) {
        choose_stage(random, &state->stages[i]);
    }
    state->shader = random_below(random, 4) ? NULL : &shaders[random_below(random, COUNT(shaders))];
    state->uniforms = &state->stages[0];
    state->cull = random_below(random, 3);
    state->fill = sometimes(random, RST_FILL_WIREFRAME);
    state->shade = sometimes(random, RST_SHADE_SPECULAR);
    state->depth = sometimes(random, RST_DEPTH_OFF);
    state->depth_compare = sometimes(random, RST_COMPARE_ALWAYS);
    state->depth_bias = -(float)sometimes(random, 50);
    state->alpha_compare = sometimes(random, RST_COMPARE_ALWAYS);
    state->alpha_reference = sometimes(random, 200);
    state->blend = random_below(random, 3) ? sometimes(random, RST_BLEND_FACTORS) : RST_BLEND_OFF;
    state->source_factor = random_below(random, RST_FACTOR_INVERSE_DESTINATION_COLOR + 1);
    state->destination_factor = random_below(random, RST_FACTOR_INVERSE_DESTINATION_COLOR + 1);
    state->texture_factor = random_below(random, 256);
    state->fog = (rst_fog){sometimes(random, RST_FOG_EXP2), 0xff8090a0, 1, 8, 0.2f};
    state->point_size = (float)sometimes(random, 20) * 0.7f;
    state->scissor = random_below(random, 6) ? (rst_rect){0} : (rst_rect){13, 7, 77, 66};
}

static rst_depth_offset random_offset(test_random *random)
{
    const rst_vec3 values = random_point(random, (rst_vec3){0}, 1);
    return random_below(random, 5)
               ? (rst_depth_offset){0}
               : (rst_depth_offset){values.x * 4, values.y * 1e5f, values.z / 50};
}

static void choose_features(test_random *random, const random_draws *scene, bool may_sort,
                            rst_state *state)
{
    const bool writes_depth = state->shader && state->shader->writes_depth;
    choose_sample_operations(random, scene->fixture->target.blends_bytes, may_sort && !writes_depth,
                             state);
    state->flags |=
        random_bits(random) &
        (RST_STATE_SPRITE_UV0 | RST_STATE_SPRITE_UV1 | RST_STATE_SPRITE_BOTTOM_UP |
         RST_STATE_TRIANGLE_ULPS | RST_STATE_SHADE_AT_CENTER | RST_STATE_PERPENDICULAR_WIDTH);
    state->depth_offset = random_offset(random);
    state->back_face_offset = random_offset(random);
    state->line_width = (float)sometimes(random, 6) * 0.7f;
    state->line_tolerance = scene->seed % 3 == 1 ? 2 : 0;
    for (int i = 2; i < RST_MAX_STAGES; i++) {
        state->stages[i].texture = random_below(random, 3) ? NULL : scene->textures[i];
    }
}

static void choose_geometry(test_random *random, random_draw *draw)
{
    static const float reaches[] = {0.05f, 0.3f, 0.3f, 1, 4};
    float reach = reaches[random_below(random, COUNT(reaches))];
    uint32_t opaque = random_below(random, 2) ? BLACK : 0;
    for (random_vertex *v = draw->vertices; v < draw->vertices + RANDOM_VERTICES; v++) {
        v->position = random_point(random, (rst_vec3){0}, reach);
        v->normal = random_point(random, (rst_vec3){0}, 1);
        v->diffuse = random_bits(random) | opaque;
        v->specular = random_bits(random);
        rst_vec3 uv = random_point(random, (rst_vec3){0}, 2);
        v->uv[0] = (rst_vec2){uv.x, uv.y};
        v->uv[1] = (rst_vec2){uv.z, uv.x};
    }
    for (size_t i = 0; i < RANDOM_INDICES; i++) {
        draw->indices[i] = draw->short_indices[i] = (uint16_t)random_below(random, RANDOM_VERTICES);
        draw->expanded[i] = draw->vertices[draw->indices[i]];
    }
    rst_vec3 place = random_point(random, (rst_vec3){0, 0, -2.5f}, 1.2f);
    draw->object =
        (rst_mat4){{0.8f, 0.6f, 0, 0, -0.6f, 0.8f, 0, 0, 0, 0, 1, 0, place.x, place.y, place.z, 1}};
    draw->primitive =
        random_below(random, 2) ? RST_TRIANGLES : random_below(random, RST_POINTS + 1);
}

#define INPUTS                                                                         \
    {RST_LAYER_COORDS}, {RST_LAYER_NORMALS}, {RST_LAYER_COLORS}, {RST_LAYER_SPECULAR}, \
        {RST_LAYER_UV}, {RST_LAYER_UV, .stage = 1}, {RST_LAYER_TEXTURE},               \
    {                                                                                  \
        RST_LAYER_TEXTURE, .stage = 1                                                  \
    }

static rst_texture *any_texture(rst_context *ctx, test_random *random)
{
    void *pixels = test_array(RANDOM_TEXTURE_BYTES, 1);
    rst_texture_desc desc = random_texture_desc(random, pixels);
    if (desc.type == RST_TEXTURE_2D && desc.alpha == RST_TEXTURE_ALPHA_OPACITY) {
        desc.alpha_cutoff = (float)random_below(random, 3) / 4;
    }
    rst_texture *texture = create_texture(ctx, desc);
    free(pixels);
    return texture;
}

rst_raster_desc random_draws_target(uint32_t seed, int32_t width, int32_t height, uint32_t planes)
{
    return (rst_raster_desc){width,
                             height,
                             .samples = seed & 1 ? 4 : 1,
                             .linear = seed & 2,
                             .planes = seed & 4 ? planes : 0,
                             .hdr = seed % 16 >= 10 && seed & 2};
}

rst_view_desc random_draws_view(uint32_t seed, int32_t width, int32_t height)
{
    rst_projection_kind kind = seed % 5 ? RST_PROJECTION_PERSPECTIVE : RST_PROJECTION_ORTHOGRAPHIC;
    return (rst_view_desc){{0, 0, (float)width, (float)height},
                           {kind, 70, 1.3f, 0.5f, 5},
                           {0x80402010},
                           .exact = seed % 7 == 6,
                           .guard_band = (int)(seed % 3)};
}

random_draws *random_draws_create(fixture *s, uint32_t seed, bool whole_draws)
{
    static const int sizes[RANDOM_TEXTURES][2] = {{32, 32}, {19, 7}, {64, 16}, {5, 33}};
    test_random random = {seed};
    random_draws *scene = test_array(1, sizeof *scene);
    scene->fixture = s;
    scene->seed = seed;
    for (int i = 0; i < RANDOM_TEXTURES; i++) {
        scene->textures[i] = i % 2 && seed % 2 ? any_texture(s->ctx, &random)
                                               : noise_texture(s->ctx, &random, sizes[i][0],
                                                               sizes[i][1], i < 2 ? BLACK : 0);
    }
    scene->materials[0] = MATERIAL(s, INPUTS, {RST_LAYER_DRAW});
    scene->materials[1] = MATERIAL(s, INPUTS, {RST_LAYER_DRAW_TWO_STAGE});
    scene->materials[2] = MATERIAL(s, INPUTS, {RST_LAYER_SORT}, {RST_LAYER_DRAW});
    scene->materials[3] =
        MATERIAL(s, INPUTS, {RST_LAYER_ENVIRONMENT}, {RST_LAYER_DRAW},
                 {RST_LAYER_STATES, .states = {RST_CHANGE_BLEND, .blend = RST_BLEND_ADD}},
                 {RST_LAYER_DRAW_TWO_STAGE});
    for (random_draw *draw = scene->draws; draw < scene->draws + RANDOM_DRAWS; draw++) {
        choose_state(&random, &draw->state);
        choose_features(&random, scene, whole_draws, &draw->state);
        choose_geometry(&random, draw);
        draw->material = (int)random_below(&random, whole_draws ? RANDOM_MATERIALS : 2);
        for (int i = 0; i < 2; i++) {
            uint32_t texture = random_below(&random, RANDOM_TEXTURES + 1);
            draw->textures[i] = texture < RANDOM_TEXTURES ? scene->textures[texture] : NULL;
        }
        draw->state.stages[0].texture = draw->textures[0];
    }
    return scene;
}

void random_draws_destroy(random_draws *scene)
{
    for (int i = 0; i < RANDOM_TEXTURES; i++) {
        rst_texture_destroy(scene->textures[i]);
    }
    free(scene);
}

static rst_draw describe(const random_draws *scene, size_t index, bool expanded)
{
    static const rst_environment_light lights[2] = {
        {{1, 2, 0}, RST_ENVIRONMENT_SPECULAR, {1, 1, 0.5f}},
        {{-3, 0, -1}, RST_ENVIRONMENT_AMBIENT, {0.5f, 0.5f, 1}}};
    static const rst_surface surface = {{1, 1, 1}, 0.3f, .shininess = 7.5f};
    const random_draw *draw = &scene->draws[index];
    const random_vertex *v = expanded ? draw->expanded : draw->vertices;
    size_t n = expanded ? RANDOM_INDICES : RANDOM_VERTICES;
    const size_t stride = sizeof *v;
    return (rst_draw){draw->primitive,
                      n,
                      {{&v->position, n, stride},
                       {&v->normal, n, stride},
                       {&v->diffuse, n, stride},
                       {&v->specular, n, stride},
                       {&v->uv[0], n, stride},
                       {&v->uv[1], n, stride},
                       {draw->textures[0]},
                       {draw->textures[1]},
                       {&v->normal, n, stride},
                       {lights, 2},
                       constant_stream(&surface)},
                      .indices32 = expanded ? NULL : draw->indices,
                      .index_count = expanded ? 0 : RANDOM_INDICES,
                      .id = (uint32_t)index + 1};
}

static rst_result set_up(const random_draws *scene, size_t index)
{
    rst_stack_load(rst_view_object(scene->fixture->view), &scene->draws[index].object);
    return rst_view_set_state(scene->fixture->view, &scene->draws[index].state);
}

rst_draw random_draws_select(const random_draws *scene, size_t index, bool expanded)
{
    CHECK_OK(scene->fixture->ctx, set_up(scene, index));
    return describe(scene, index, expanded);
}

rst_result random_draws_frame(const random_draws *scene)
{
    rst_view *view = scene->fixture->view;
    rst_result result = rst_view_begin(view);
    if (result != RST_OK) {
        return result;
    }
    for (size_t i = 0; i < RANDOM_DRAWS && result == RST_OK; i++) {
        rst_draw draw = describe(scene, i, false);
        if (scene->draws[i].clears_first) {
            result = rst_raster_clear(scene->fixture->target.device, &scene->draws[i].clear);
        }
        result = result ? result : set_up(scene, i);
        result = result ? result
                        : rst_view_draw(view, scene->materials[scene->draws[i].material], &draw);
    }
    rst_result ended = rst_view_end(view);
    return result ? result : ended;
}
