/* Targets that draw through views, and straight on a device. */
#include "fuzz/states.h"

enum {
    MOST_DRAWS = 6
};

static void draw_on_screen(fuzz_input *in, fuzz_device *run)
{
    rst_state state = take_state(in, run);
    rst_screen_draw draw = {(rst_primitive)take_choice(in, RST_POLYGON + 1), .id = 7};
    draw.vertex_count = take_byte(in) % 20;
    rst_vertex *vertices = take_noise(in, draw.vertex_count * sizeof *vertices);
    for (size_t i = 0; i < draw.vertex_count; i++) {
        const float *v = take_floats(in, 6, 1);
        vertices[i] = (rst_vertex){
            24 + 64 * v[0],       16 + 64 * v[1], 0.5f + v[2], 1 + v[3], vertices[i].diffuse,
            vertices[i].specular, 4 * v[4],       4 * v[5],    v[5],     v[4]};
    }
    draw.vertices = vertices;
    if (take_flag(in)) {
        draw.index_count = take_byte(in) % 64;
        draw.indices = take_indices(in, draw.index_count, (uint32_t)draw.vertex_count);
    }
    draw.varying_count = take_byte(in) % 3;
    draw.varyings = take_floats(in, draw.vertex_count * draw.varying_count, 1);
    mix_result(&run->hash, rst_device_draw(run->device, &state, &draw));
}

static void clear_in_pass(fuzz_input *in, fuzz_device *run)
{
    const uint8_t bits = take_byte(in) >> 3;
    rst_raster_clear_desc clear = {take_rect(in), bits & 1, bits & 2, bits & 4};
    memcpy(clear.color, take_floats(in, 4, 2), sizeof clear.color);
    clear.keep = bits & 8 ? take_word(in) : 0;
    clear.depth = take_float(in, 1);
    clear.stencil = take_byte(in);
    clear.kept_stencil_bits = bits & 16 ? take_byte(in) : 0;
    mix_result(&run->hash, rst_raster_clear(run->device, &clear));
}

/* As the first byte of a state, these values would ask for stage 1 without stage 0. */
static void draw_or_clear(fuzz_input *in, fuzz_device *run)
{
    if (in->size && in->data[0] % 8 == 2) {
        clear_in_pass(in, run);
    } else {
        draw_on_screen(in, run);
    }
}

uint64_t fuzz_screen(rst_context *ctx, fuzz_input in)
{
    fuzz_device run;
    bool open = fuzz_device_open(ctx, &in, &run);
    for (int draws = 0; open && in.size && draws < MOST_DRAWS; draws += 3) {
        rst_pass pass = {take_rect(&in)};
        pass.clear = take_clear(&in);
        if (mix_result(&run.hash, rst_device_begin(run.device, &pass))) {
            for (int i = 0; i < 3; i++) {
                draw_or_clear(&in, &run);
            }
            mix_result(&run.hash, rst_device_end(run.device));
        }
    }
    return fuzz_device_close(&run);
}

typedef struct drawing {
    rst_view *view;
    rst_material_desc desc;
    rst_draw draw;
    size_t stream_count;
    rst_material *material;
    rst_prepared *prepared;
} drawing;

/* Now and then too short, or a constant. */
static rst_stream *add_stream(fuzz_input *in, drawing *d, size_t count, size_t words, float range)
{
    uint8_t kind = take_byte(in);
    count = kind == 1 && count ? count - 1 : kind % 16 == 2 ? 1 : count;
    rst_stream *stream = &d->draw.streams[d->stream_count++];
    *stream = (rst_stream){range > 0 ? take_floats(in, count * words, range)
                                     : take_noise(in, count * words * 4),
                           count, kind % 16 == 2 ? RST_CONSTANT : 0};
    return stream;
}

static void add_indices(fuzz_input *in, drawing *d, rst_layer_desc *layer, uint32_t below)
{
    size_t count = d->draw.vertex_count;
    layer->size = 4;
    d->draw.streams[d->stream_count++] = (rst_stream){take_indices(in, count, below), count};
}

static void add_indexed_coords(fuzz_input *in, drawing *d, rst_layer_desc *layer)
{
    rst_stream positions = {take_floats(in, 3 * 6, 2), 6};
    rst_vec4 *points = fuzz_alloc(6, sizeof *points);
    uint32_t *codes = fuzz_alloc(6, sizeof *codes);
    rst_view_transform(d->view, &positions, points, codes);
    d->draw.streams[d->stream_count++] = (rst_stream){points, 6};
    d->draw.streams[d->stream_count++] = (rst_stream){codes, 6};
    add_indices(in, d, layer, 6);
}

static void add_environment(fuzz_input *in, drawing *d)
{
    add_stream(in, d, d->draw.vertex_count, 3, 1);
    size_t count = take_byte(in) % 10;
    rst_environment_light *lights = (void *)take_floats(in, count * sizeof *lights / 4, 2);
    for (size_t i = 0; i < count; i++) {
        lights[i].kind = (rst_environment_kind)take_choice(in, 3);
    }
    d->draw.streams[d->stream_count++] = (rst_stream){lights, count};
    d->draw.streams[d->stream_count++] =
        (rst_stream){take_floats(in, sizeof(rst_surface) / 4, 2), 1, RST_CONSTANT};
}

static void take_change(fuzz_input *in, rst_state_change *change)
{
    change->fields = take_choice(in, 32);
    change->shade = (rst_shade)take_choice(in, 3);
    change->depth = (rst_depth)take_choice(in, 3);
    change->blend = (rst_blend)take_choice(in, 8);
    change->double_sided = take_flag(in);
    change->depth_bias = take_float(in, 100);
}

static void take_layer(fuzz_input *in, const fuzz_device *run, drawing *d, rst_layer_desc *layer)
{
    size_t count = d->draw.vertex_count;
    switch (layer->type) {
    case RST_LAYER_COORDS:
    case RST_LAYER_NORMALS:
        add_stream(in, d, count, 3, 2);
        break;
    case RST_LAYER_INDEX_COORDS:
        add_indexed_coords(in, d, layer);
        break;
    case RST_LAYER_COLORS:
    case RST_LAYER_SPECULAR:
        add_stream(in, d, count, 1, 0);
        break;
    case RST_LAYER_UV:
    case RST_LAYER_UV_TABLE:
        layer->stage = (int)take_choice(in, 2);
        add_stream(in, d, layer->type == RST_LAYER_UV ? count : 4, 2, 4);
        break;
    case RST_LAYER_INDEXED_UV:
        add_indices(in, d, layer, 4);
        break;
    case RST_LAYER_TEXTURE:
        layer->stage = take_flag(in);
        d->draw.streams[d->stream_count++].data = run->textures[layer->stage];
        break;
    case RST_LAYER_VARYINGS:
    case RST_LAYER_DATA:
        layer->size = take_byte(in) % 6;
        add_stream(in, d, count, layer->size, 1);
        break;
    case RST_LAYER_ENVIRONMENT:
        add_environment(in, d);
        break;
    default:
        take_change(in, &layer->states);
    }
}

static void take_draw_indices(rst_context *ctx, fuzz_input *in, drawing *d)
{
    rst_draw *draw = &d->draw;
    uint8_t kind = take_byte(in);
    size_t count = kind % 4 ? take_byte(in) % 100 : 0;
    uint32_t *indices = take_indices(in, count, (uint32_t)draw->vertex_count);
    uint16_t *narrow = fuzz_alloc(count, sizeof *narrow);
    for (size_t i = 0; i < count; i++) {
        narrow[i] = (uint16_t)indices[i];
    }
    if (kind % 4 == 3 && d->desc.layers[0].type == RST_LAYER_COORDS) {
        rst_prepare_desc desc = {draw->streams[0], .indices32 = indices, .index_count = count};
        rst_prepared_create(ctx, &desc, &d->prepared);
        draw->prepared = d->prepared;
        draw->primitive = RST_TRIANGLES;
    } else if (count) {
        draw->indices16 = kind % 4 == 1 ? narrow : NULL;
        draw->indices32 = kind % 4 == 1 ? NULL : indices;
        draw->index_count = count;
    }
    if (kind >> 5 == 7) {
        draw->vertex_list_count = take_byte(in) % 24;
        draw->vertex_list = take_indices(in, draw->vertex_list_count, (uint32_t)draw->vertex_count);
    }
}

static void take_transform(fuzz_input *in, rst_view *view)
{
    uint8_t kind = take_byte(in);
    rst_stack *stack = kind & 8 ? rst_view_camera(view) : rst_view_object(view);
    const float *v = take_floats(in, kind % 8 == 7 ? 16 : 4, 2);
    if (kind % 8 == 7) {
        rst_stack_multiply(stack, (const rst_mat4 *)v);
    } else if (kind % 8 == 6) {
        rst_stack_scale(stack, v[0], v[1], v[2]);
    } else if (kind % 8 == 5) {
        rst_stack_translate(stack, v[0], v[1], v[2]);
    } else {
        rst_stack_rotate(stack, v[3], v[0], v[1], v[2]);
    }
}

static void draw_in_view(rst_context *ctx, fuzz_input *in, fuzz_device *run, drawing *d)
{
    rst_state state = take_state(in, run);
    mix_result(&run->hash, rst_view_set_state(d->view, &state));
    take_transform(in, d->view);
    d->draw.primitive = (rst_primitive)take_choice(in, RST_POLYGON + 1);
    d->draw.vertex_count = take_byte(in) % 24;
    d->draw.id = 7;
    d->draw.copy = d->draw.vertex_count % 4 == 3;
    size_t count = 1 + take_byte(in) % 7;
    size_t i = 0;
    for (; i < count && d->stream_count + 3 <= RST_MAX_STREAMS; i++) {
        uint8_t type = take_byte(in);
        d->desc.layers[i].type = 1 + (i ? type % RST_LAYER_DRAW_TWO_STAGE : type % 8 == 7);
        take_layer(in, run, d, &d->desc.layers[i]);
    }
    d->desc.layers[i].type = RST_LAYER_DRAW;
    take_draw_indices(ctx, in, d);
    if (mix_result(&run->hash, rst_material_create(ctx, &d->desc, &d->material))) {
        mix_result(&run->hash, rst_view_draw(d->view, d->material, &d->draw));
    }
}

static void take_geometry(fuzz_input *in, fuzz_device *run, rst_view *view)
{
    const uint8_t parts = take_byte(in);
    rst_geometry_state g = {(rst_space)take_choice(in, 4), parts & 1, .has_depth_range = parts & 2,
                            .last_vertex_provokes = parts & 4, .clockwise_front = parts & 8};
    const float *v = take_floats(in, 6, 1);
    memcpy(g.depth_range, v + 4, sizeof g.depth_range);
    if (parts & 16) {
        g.viewport = (rst_viewport){32 * v[0], 32 * v[1], 64 + 64 * v[2], 64 + 64 * v[3]};
    }
    if (parts & 32) {
        g.front_mode = (rst_polygon_mode)take_choice(in, 3);
        g.back_mode = (rst_polygon_mode)take_choice(in, 3);
    }
    if (parts >> 6 == 3) {
        g.clip_plane_count = (int)take_choice(in, RST_MAX_CLIP_PLANES + 1);
        memcpy(g.clip_planes, take_floats(in, 8, 1), 8 * sizeof(float));
    }
    mix_result(&run->hash, rst_view_set_geometry(view, &g));
}

/* Every output comes from the position, which every draw has. */
static void spread_position(rst_vertices *v)
{
    for (size_t c = 0; c < RST_MAX_VARYINGS; c++) {
        float *const outputs[] = {v->position[c % 4],
                                  v->varying[c],
                                  v->diffuse[c % 4],
                                  v->specular[c % 4],
                                  v->back_diffuse[3 - c % 4],
                                  v->back_specular[3 - c % 4],
                                  v->uv[c / 2 % 2][c % 2],
                                  v->point_size,
                                  v->clip_distance[c % RST_MAX_CLIP_PLANES]};
        for (size_t i = 0; i < COUNT(outputs); i++) {
            memcpy(outputs[i], v->attribute[RST_ATTRIBUTE_POSITION][c % 4],
                   v->count * sizeof(float));
        }
    }
}

/* Its memory ends with its last element. */
static rst_vertex_array take_array(fuzz_input *in, const rst_array_draw *draw, int attribute)
{
    static const uint8_t sizes[RST_ARGB + 1] = {4, 8, 1, 1, 2, 2, 4, 4, 1, 1, 2, 2, 4, 4, 1};
    const uint8_t kind = take_byte(in);
    rst_vertex_array array = {attribute,
                              (rst_component)(kind & 1 ? take_byte(in) % COUNT(sizes) : RST_FLOAT),
                              .copy = kind & 2};
    array.components = array.type == RST_ARGB ? 4 : 1 + (int)(take_choice(in, 4) % 40);
    array.divisor = kind >> 6 == 3 ? 1 + kind / 4 % 2 : 0;
    array.stride = kind / 8 % 8 == 7 ? RST_CONSTANT : 0;
    size_t count =
        array.divisor ? (draw->instance_count - 1) / array.divisor + 1 : draw->vertex_count;
    count = (array.stride ? 1 : count) * (size_t)array.components;
    array.data = array.type == RST_FLOAT ? take_floats(in, count, 2)
                                         : take_noise(in, count * sizes[array.type]);
    return array;
}

static void draw_arrays(fuzz_input *in, fuzz_device *run, rst_view *view)
{
    const rst_state state = take_state(in, run);
    mix_result(&run->hash, rst_view_set_state(view, &state));
    const uint8_t parts = take_byte(in);
    rst_vertex_array arrays[4];
    rst_array_draw draw = {(rst_primitive)take_choice(in, RST_POLYGON + 1),
                           .arrays = arrays,
                           .array_count = 1 + parts % 4,
                           .copy_indices = parts & 4,
                           .id_step = parts & 8,
                           .sort = parts & 16};
    draw.vertex_count = take_byte(in) % 24;
    draw.instance_count = 1 + take_byte(in) % 3;
    for (size_t i = 0; i < draw.array_count; i++) {
        arrays[i] = take_array(in, &draw, i ? 1 + take_byte(in) % RST_ATTRIBUTE_NORMAL : 0);
    }
    if (parts & 32) {
        draw.index_count = take_byte(in) % 100;
        draw.index_size = (size_t)1 << take_byte(in) % 3;
        const uint32_t *wide = take_indices(in, draw.index_count, (uint32_t)draw.vertex_count);
        char *indices = fuzz_alloc(draw.index_count, draw.index_size);
        for (size_t i = 0; i < draw.index_count; i++) {
            memcpy(indices + i * draw.index_size, &wide[i], draw.index_size);
        }
        draw.indices = indices;
    }
    rst_vertex_shader shader = {spread_position, .inputs = 1};
    if (parts & 64) {
        shader.outputs = take_choice(in, 2 * RST_WRITES_UV1);
        shader.varyings = (int)take_choice(in, RST_MAX_VARYINGS + 1);
        shader.clip_distances = take_flag(in) ? 0 : (int)take_choice(in, RST_MAX_CLIP_PLANES + 1);
        draw.shader = &shader;
    }
    draw.matrix = parts & 128 ? (const rst_mat4 *)take_floats(in, 16, 1) : NULL;
    mix_result(&run->hash, rst_view_draw_arrays(view, &draw));
}

/* Draws of every kind, under changing geometry states. False after a bad index. */
static bool draw_any(rst_context *ctx, fuzz_input *in, fuzz_device *run, drawing *d)
{
    const uint8_t kind = take_byte(in);
    if (kind & 8) {
        take_geometry(in, run, d->view);
    }
    if (kind % 8 == 7) {
        draw_in_view(ctx, in, run, d);
    } else if (kind % 8 == 6) {
        draw_or_clear(in, run);
    } else {
        draw_arrays(in, run, d->view);
    }
    return kind >> 5 != 7 ||
           mix_result(&run->hash, kind & 16 ? rst_view_flush(d->view) : rst_view_submit(d->view));
}

static rst_view_desc take_view(fuzz_input *in)
{
    uint8_t parts = take_byte(in);
    rst_view_desc desc = {.clear = take_clear(in), .exact = parts & 1};
    const float *v = take_floats(in, 4, 1);
    desc.projection = (rst_projection){(rst_projection_kind)take_choice(in, 3), 90 + 90 * v[0],
                                       1 + v[1], 1 + v[2], 6 + 4 * v[3]};
    desc.projection.matrix = (rst_mat4){{1 + v[0], [5] = 1 + v[1], [10] = -1, -1, [14] = v[2] - 1}};
    for (int i = 0; i < parts >> 6; i++) {
        float *element = &desc.projection.matrix.m[take_byte(in) % 16];
        *element = take_float(in, 2);
    }
    if (parts & 2) {
        v = take_floats(in, 6, 64);
        desc.viewport = (rst_viewport){v[0], v[1], 64 + v[2], 64 + v[3], v[4], v[5]};
    }
    desc.guard_band = parts & 4 ? (int)take_choice(in, 5) : 0;
    return desc;
}

/* The calls that draw nothing. Only their results are compared, as NaNs may differ. */
static void query(fuzz_input in, rst_view *view, uint64_t *hash)
{
    const float *v = take_floats(&in, 4, 4);
    rst_vec3 point = {v[0], v[1], v[2]};
    bool seen = rst_view_sees_sphere(view, point, v[3]);
    mix(hash, &seen, sizeof seen);
    mix_result(hash, rst_view_project(view, point, &point));
    rst_view_info info;
    REQUIRE(rst_view_get_info(view, &info) == RST_OK, "no information");
    const rst_vertex *triangle = (const void *)take_floats(&in, 3 * sizeof *triangle / 4, 8);
    rst_vertex *polygon = fuzz_alloc(RST_MAX_CLIP_VERTICES, sizeof *polygon);
    int count = 0;
    mix_result(hash, rst_clip_triangle(&info.volume, RST_CLIP_NEEDED, take_flag(&in), triangle,
                                       polygon, &count));
    mix(hash, &count, sizeof count);
}

uint64_t fuzz_views(rst_context *ctx, fuzz_input in)
{
    fuzz_device run;
    rst_view *view = NULL;
    drawing drawings[MOST_DRAWS] = {0};
    bool open = fuzz_device_open(ctx, &in, &run);
    const bool mixes_kinds = in.size && in.data[0] & 8;
    bool whole = true;
    rst_view_desc desc = take_view(&in);
    if (open && mix_result(&run.hash, rst_view_create(run.device, &desc, &view)) &&
        mix_result(&run.hash, rst_view_begin(view))) {
        rst_stack_translate(rst_view_camera(view), 0, 0, -2);
        query(in, view, &run.hash);
        for (int i = 0; i < MOST_DRAWS && in.size; i++) {
            drawings[i].view = view;
            if (mixes_kinds) {
                whole &= draw_any(ctx, &in, &run, &drawings[i]);
            } else {
                draw_in_view(ctx, &in, &run, &drawings[i]);
            }
        }
        run.whole = mix_result(&run.hash, rst_view_end(view)) && whole;
    }
    rst_view_destroy(view);
    for (int i = 0; i < MOST_DRAWS; i++) {
        rst_material_destroy(drawings[i].material);
        rst_prepared_destroy(drawings[i].prepared);
    }
    return fuzz_device_close(&run);
}
