#include "pipeline/random_arrays.h"

enum {
    VERTICES = 1500,
    DRAWS = 14,
};

typedef struct random_draw {
    rst_array_draw draw;
    rst_vertex_array arrays[7];
    rst_vertex_shader shader;
    rst_geometry_state geometry;
    rst_state state;
    rst_mat4 matrix;
    float tint;
} random_draw;

struct random_arrays {
    rst_vec4 positions[VERTICES];
    int16_t packed[VERTICES][4];
    uint32_t noise[VERTICES][4];
    uint16_t indices[VERTICES];
    random_draw draws[DRAWS];
};

static void shade_vertices(rst_vertices *v)
{
    const float *m = v->uniforms;
    for (size_t i = 0; i < v->count; i++) {
        const float x = v->attribute[0][0][i], y = v->attribute[0][1][i], z = v->attribute[0][2][i];
        for (size_t c = 0; c < 4; c++) {
            const float offset = v->attribute[RST_ATTRIBUTE_CUSTOM][c][i];
            v->position[c][i] = x * m[c] + y * m[4 + c] + z * m[8 + c] + m[12 + c] + offset * 0.3f;
            v->diffuse[c][i] = v->back_specular[c][i] = v->attribute[0][c][i] * 0.5f + 0.5f;
            v->specular[c][i] = v->back_diffuse[c][i] = offset;
            v->varying[c][i] = v->uv[c / 2][c % 2][i] = v->attribute[0][c][i] + offset;
        }
        v->point_size[i] = 3 + x * 4;
        v->clip_distance[0][i] = x + y + 0.5f;
    }
}

static void shade_pixels(const rst_fragments *f)
{
    for (size_t i = 0; i < f->count; i++) {
        f->color[0][i] = f->varying[0][i];
        f->color[1][i] = f->varying[1][i] * *(const float *)f->uniforms;
        f->color[2][i] = f->uv[0].u[i];
        f->color[3][i] = f->diffuse[3][i];
    }
}

static bool one_in(test_random *random, uint32_t count)
{
    return random_below(random, count) == 0;
}

static void choose_geometry(test_random *random, random_draw *d)
{
    rst_geometry_state *g = &d->geometry;
    g->space = (rst_space)random_below(random, 2);
    g->flip_y = one_in(random, 4);
    if (one_in(random, 3)) {
        rst_vec3 at = random_point(random, (rst_vec3){20, 20, 90}, 50);
        g->viewport = (rst_viewport){at.x, at.y, at.z, 70};
    }
    g->has_depth_range = one_in(random, 3);
    g->depth_range[0] = random_between(random, 0, 1);
    g->depth_range[1] = random_between(random, 0, 1);
    g->last_vertex_provokes = one_in(random, 2);
    g->clockwise_front = one_in(random, 2);
    g->front_mode = (rst_polygon_mode)(one_in(random, 4) ? random_below(random, 3) : 0);
    g->back_mode = (rst_polygon_mode)(one_in(random, 4) ? random_below(random, 3) : 0);
    g->outline_slope = g->flip_y ? -1.5f : 0;
    const bool has_planes = one_in(random, 3) && !(d->shader.outputs & RST_WRITES_POSITION);
    g->clip_plane_count = has_planes ? 3 : 0;
    for (int i = 0; i < g->clip_plane_count; i++) {
        rst_vec3 normal = random_point(random, (rst_vec3){0}, 1);
        g->clip_planes[i] = (rst_vec4){normal.x, normal.y, normal.z, 0.5f};
    }
    for (size_t i = 0; i < 16; i++) {
        d->matrix.m[i] = random_between(random, -0.7f, 0.7f) + (i == 15 ? 0.9f : 0);
    }
    if (one_in(random, 8)) {
        g->space = RST_SPACE_WINDOW;
    }
}

static void choose_arrays(test_random *random, const random_arrays *frame, random_draw *d)
{
    const bool packed = d->geometry.space == RST_SPACE_WINDOW || one_in(random, 4);
    const int components =
        d->geometry.space == RST_SPACE_WINDOW ? 2 : 2 + (int)random_below(random, 3);
    d->arrays[0] = (rst_vertex_array){0, RST_FLOAT, components, frame->positions, sizeof(rst_vec4)};
    if (packed) {
        d->arrays[0] =
            (rst_vertex_array){0, d->geometry.space == RST_SPACE_WINDOW ? RST_INT16 : RST_SNORM16,
                               components, frame->packed, sizeof frame->packed[0]};
    }
    static const int attributes[] = {RST_ATTRIBUTE_CUSTOM,    RST_ATTRIBUTE_VARYINGS0,
                                     RST_ATTRIBUTE_DIFFUSE,   RST_ATTRIBUTE_UV0,
                                     RST_ATTRIBUTE_EDGE_FLAG, RST_ATTRIBUTE_SPECULAR};
    for (size_t i = 1; i < COUNT(d->arrays); i++) {
        rst_vertex_array *array = &d->arrays[i];
        *array = (rst_vertex_array){attributes[i - 1], .components = 4, .data = frame->noise};
        array->type = (rst_component)(RST_SNORM8 + random_below(random, RST_ARGB - RST_SNORM8 + 1));
        array->stride = one_in(random, 6) ? RST_CONSTANT : random_below(random, 2) * 16;
        array->divisor = one_in(random, 3) ? 1 + random_below(random, 2) : 0;
        array->copy = one_in(random, 3);
    }
    d->arrays[0].copy = one_in(random, 3);
}

static void choose_draw(test_random *random, const random_arrays *frame, random_draw *d)
{
    static const rst_shader pixel_shader = {
        shade_pixels, .inputs = RST_INPUT_DIFFUSE | RST_INPUT_UV0, .varyings = 2};
    d->shader = (rst_vertex_shader){shade_vertices, .inputs = 1 | 1 << RST_ATTRIBUTE_CUSTOM};
    d->shader.outputs = random_below(random, 2 * RST_WRITES_UV1);
    d->shader.varyings = one_in(random, 2) ? 0 : 3;
    d->shader.clip_distances = one_in(random, 5);
    choose_geometry(random, d);
    choose_arrays(random, frame, d);
    d->state.cull = (rst_cull)random_below(random, 3);
    d->state.shade = (rst_shade)random_below(random, 3);
    d->state.shader = one_in(random, 2) ? &pixel_shader : NULL;
    d->tint = random_between(random, 0, 1);

    rst_array_draw *draw = &d->draw;
    *draw = (rst_array_draw){.arrays = d->arrays,
                             .matrix = &d->matrix,
                             .uniforms = &d->matrix,
                             .pixel_uniforms = &d->tint};
    draw->primitive = (rst_primitive)random_below(random, RST_POLYGON + 1);
    draw->vertex_count = one_in(random, 4) ? VERTICES : 4 + random_below(random, 60);
    draw->array_count = 3 + random_below(random, 5);
    if (one_in(random, 2)) {
        draw->indices = frame->indices;
        draw->index_size = sizeof frame->indices[0];
        draw->index_count = draw->vertex_count;
        draw->vertex_count = VERTICES;
        draw->copy_indices = one_in(random, 2);
    }
    draw->shader = one_in(random, 4) ? NULL : &d->shader;
    draw->uniform_size = one_in(random, 2) ? sizeof d->matrix : 0;
    draw->pixel_uniform_size = one_in(random, 2) ? sizeof d->tint : 0;
    draw->instance_count = one_in(random, 2) ? 0 : random_below(random, 5);
    draw->id = random_below(random, 100);
    draw->id_step = one_in(random, 4);
    draw->sort = one_in(random, 5);
}

random_arrays *random_arrays_create(uint32_t seed)
{
    test_random random = {seed};
    random_arrays *frame = test_array(1, sizeof *frame);
    rst_vec3 at = {0};
    for (uint32_t i = 0; i < VERTICES; i++) {
        at = i % 40 ? random_point(&random, at, 0.15f) : random_point(&random, (rst_vec3){0}, 0.8f);
        frame->positions[i] = (rst_vec4){at.x, at.y, at.z, 1.25f};
        const float coordinates[4] = {at.x * at.x * at.x, at.y * at.y * at.y, at.z, 4};
        for (size_t c = 0; c < 4; c++) {
            frame->packed[i][c] = (int16_t)fminf(fmaxf(coordinates[c] * 8000, -32768), 32767);
            frame->noise[i][c] = one_in(&random, 5) ? 0 : random_bits(&random);
        }
        frame->indices[i] =
            (uint16_t)((i + random_below(&random, 4) + (i < 30 ? i / 12 * 500 : 0)) % VERTICES);
    }
    for (size_t i = 0; i < DRAWS; i++) {
        choose_draw(&random, frame, &frame->draws[i]);
    }
    return frame;
}

rst_result random_arrays_frame(const random_arrays *frame, rst_view *view)
{
    rst_result result = rst_view_begin(view);
    if (result != RST_OK) {
        return result;
    }
    for (size_t i = 0; i < DRAWS && !result; i++) {
        const random_draw *d = &frame->draws[i];
        result = rst_view_set_state(view, &d->state);
        result = result ? result : rst_view_set_geometry(view, &d->geometry);
        result = result ? result : rst_view_draw_arrays(view, &d->draw);
        if (!result && i % 5 == 4) {
            result = i < 5 ? rst_view_submit(view) : rst_view_flush(view);
        }
    }
    rst_result ended = rst_view_end(view);
    return result ? result : ended;
}
