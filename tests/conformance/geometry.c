/* Runs the geometry vectors. Only here do the original's flags and numbers get translated. */
#include "conformance.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORDS = 1 << 17,
    MAX_VERTICES = 4096
};

typedef struct geometry_case {
    rst_context *ctx;
    char *text;        /* what is left of the line */
    const char *fault; /* the first, if any */
    size_t result_count;
    struct {
        uint32_t value;
        int base;
    } results[MAX_WORDS];
    rst_device *device;
    rst_view *view;
    rst_view_desc desc;
} geometry_case;

static void note_fault(geometry_case *c, const char *fault)
{
    c->fault = c->fault ? c->fault : fault;
}

static void expect_ok(geometry_case *c, rst_result result)
{
    if (result != RST_OK) {
        note_fault(c, *rst_error_message(c->ctx) ? rst_error_message(c->ctx)
                                                 : rst_result_name(result));
    }
}

static const char *next_token(geometry_case *c)
{
    char *token = c->text + strspn(c->text, " \t");
    c->text = token + strcspn(token, " \t");
    if (*c->text) {
        *c->text++ = '\0';
    }
    return token;
}

static uint32_t read_number(geometry_case *c, int base)
{
    const char *token = next_token(c);
    char *end = NULL;
    long long value = strtoll(token, &end, base);
    if (end == token || *end || value < INT32_MIN || value > UINT32_MAX) {
        note_fault(c, "a number is missing or malformed");
    }
    return (uint32_t)value;
}

static int32_t read_int(geometry_case *c)
{
    return (int32_t)read_number(c, 10);
}

static size_t read_count(geometry_case *c)
{
    uint32_t count = read_number(c, 10);
    if (count > MAX_VERTICES) {
        note_fault(c, "a count is too large");
    }
    return c->fault ? 0 : count;
}

static void read_words(geometry_case *c, void *to, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word = read_number(c, 16);
        memcpy((char *)to + i * sizeof word, &word, sizeof word);
    }
}

static float read_float(geometry_case *c)
{
    float value = 0;
    read_words(c, &value, 1);
    return value;
}

static rst_mat4 read_matrix(geometry_case *c)
{
    rst_mat4 matrix;
    read_words(c, &matrix, 16);
    return matrix;
}

static bool read_is_orthographic(geometry_case *c)
{
    const char *kind = next_token(c);
    if (strcmp(kind, "o") != 0 && strcmp(kind, "p") != 0) {
        note_fault(c, "a projection is neither p nor o");
    }
    return *kind == 'o';
}

static void put_number(geometry_case *c, uint32_t value, int base)
{
    if (c->result_count == MAX_WORDS) {
        note_fault(c, "there are too many results");
        return;
    }
    c->results[c->result_count].value = value;
    c->results[c->result_count++].base = base;
}

static void put_int(geometry_case *c, int64_t value)
{
    put_number(c, (uint32_t)value, 10);
}

static void put_words(geometry_case *c, const void *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word = 0;
        memcpy(&word, (const char *)from + i * sizeof word, sizeof word);
        put_number(c, word, 16);
    }
}

static void read_view(geometry_case *c)
{
    int32_t width = read_int(c);
    int32_t height = read_int(c);
    c->desc = (rst_view_desc){.exact = true};
    read_words(c, &c->desc.viewport, 6);
    rst_projection *projection = &c->desc.projection;
    if (read_is_orthographic(c)) {
        projection->kind = RST_PROJECTION_ORTHOGRAPHIC;
    } else {
        projection->fov = read_float(c);
    }
    projection->aspect = read_float(c);
    projection->near_z = read_float(c);
    projection->far_z = read_float(c);
    /* All zeros would ask for the whole device. */
    if (c->desc.viewport.width == 0 && c->desc.viewport.height == 0) {
        c->desc.viewport.x = -1;
    }
    expect_ok(c, rst_recorder_create(c->ctx, width, height, &c->device));
    expect_ok(c, rst_view_create(c->device, &c->desc, &c->view));
}

static void read_stack(geometry_case *c, rst_stack *stack)
{
    rst_mat4 matrix = read_matrix(c);
    expect_ok(c, rst_stack_load(stack, &matrix));
}

static void run_mul(geometry_case *c)
{
    rst_mat4 first = read_matrix(c);
    rst_mat4 second = read_matrix(c);
    expect_ok(c, rst_mat4_concatenate(&first, &second, &first));
    put_words(c, &first, 16);
}

static void run_inv(geometry_case *c)
{
    rst_mat4 matrix = read_matrix(c);
    expect_ok(c, rst_mat4_invert_rigid(&matrix, &matrix));
    put_words(c, &matrix, 16);
}

static void run_xform(geometry_case *c)
{
    enum {
        MATRIX = 1,
        XYZ_ONLY = 2,
        RECIPROCAL = 8,
        ONE = 0x10,
        PLAIN_ROUTINE = 0x80
    };
    uint32_t flags = read_number(c, 16);
    uint32_t routine = flags >> 8 & 7;
    bool has_guard_band = routine != 1 && routine != 4 && routine != 5;
    rst_volume volume = {.orthographic = routine >= 4, .guard_shift = read_int(c) * has_guard_band};
    volume.near_z = read_float(c);
    volume.far_z = read_float(c);
    rst_mat4 matrix = read_matrix(c);
    size_t count = read_count(c);
    struct {
        rst_vec4 point;
        uint32_t code;
    } vertices[MAX_VERTICES] = {{{0}}};
    for (size_t i = 0; i < count; i++) {
        read_words(c, &vertices[i].point, 4);
    }
    bool hand_written =
        flags & RECIPROCAL && !(flags & PLAIN_ROUTINE) && routine >= 1 && routine <= 3;
    rst_transform_desc desc = {
        .matrix = flags & MATRIX ? &matrix : NULL,
        .sum_backwards = !hand_written,
        .fourth = flags & RECIPROCAL ? RST_FOURTH_RECIPROCAL
                  : flags & ONE      ? RST_FOURTH_ONE
                                     : RST_FOURTH_COMPUTED,
        .count = count,
        .input = vertices,
        .input_has_w = !(flags & XYZ_ONLY),
        .input_stride = sizeof vertices[0],
        .points = vertices,
        .point_stride = sizeof vertices[0],
        .codes = routine ? &vertices[0].code : NULL,
        .code_stride = sizeof vertices[0],
        .volume = volume,
    };
    expect_ok(c, rst_transform(c->ctx, &desc));
    put_words(c, vertices, 5 * count);
}

static void run_view(geometry_case *c)
{
    read_view(c);
    rst_view_info info = {0};
    expect_ok(c, rst_view_get_info(c->view, &info));
    put_words(c, &info.viewport, 4);
    put_words(c, &info.projection, 16);
    put_int(c, info.scissor.left);
    put_int(c, info.scissor.top);
    put_int(c, info.scissor.right);
    put_int(c, info.scissor.bottom);
}

static void run_sphere(geometry_case *c)
{
    read_view(c);
    read_stack(c, rst_view_camera(c->view));
    for (size_t left = read_count(c); left > 0; left--) {
        rst_vec3 center;
        read_words(c, &center, 3);
        put_int(c, rst_view_sees_sphere(c->view, center, read_float(c)));
    }
}

static void run_project(geometry_case *c)
{
    read_view(c);
    read_stack(c, rst_view_object(c->view));
    read_stack(c, rst_view_camera(c->view));
    for (size_t left = read_count(c); left > 0; left--) {
        rst_vec3 point;
        read_words(c, &point, 3);
        expect_ok(c, rst_view_project(c->view, point, &point));
        put_words(c, &point, 3);
    }
}

static void run_clip(geometry_case *c)
{
    rst_volume volume = {.orthographic = read_is_orthographic(c)};
    volume.guard_shift = read_int(c);
    volume.near_z = read_float(c);
    volume.far_z = read_float(c);
    uint32_t planes = read_number(c, 16);
    /* Only the line's length tells whether vertices have a second uv set. */
    size_t tokens = 0;
    for (const char *at = c->text; *at && *at != '='; at++) {
        tokens += *at != ' ' && at[1] == ' ';
    }
    size_t words = tokens == 30 ? 10 : 8;
    rst_vertex triangle[3] = {{0}};
    for (size_t i = 0; i < 3; i++) {
        read_words(c, &triangle[i], words);
    }
    rst_vertex polygon[RST_MAX_CLIP_VERTICES];
    int count = 0;
    expect_ok(c, rst_clip_triangle(&volume, planes, true, triangle, polygon, &count));
    put_int(c, count);
    for (int i = 0; i < count; i++) {
        put_words(c, &polygon[i], words);
    }
}

static void run_sort(geometry_case *c)
{
    rst_sort_item items[MAX_VERTICES];
    size_t count = read_count(c);
    for (size_t i = 0; i < count; i++) {
        items[i] = (rst_sort_item){read_float(c), (uint32_t)i};
    }
    expect_ok(c, rst_depth_sort(items, count));
    for (size_t i = 0; i < count; i++) {
        put_int(c, items[i].value);
    }
}

typedef struct draw_vertex {
    rst_vec3 position;
    uint32_t diffuse, specular;
    rst_vec2 uv[2];
    uint32_t second_diffuse;
} draw_vertex;

typedef struct draw_setup {
    bool two_sets, sorts, two_passes;
    rst_material_desc chain;
    rst_draw draw;
    size_t layer_count, stream_count;
} draw_setup;

static void add_layer(draw_setup *setup, rst_layer_desc layer, const void *data)
{
    setup->chain.layers[setup->layer_count++] = layer;
    if (data) {
        setup->draw.streams[setup->stream_count++] =
            (rst_stream){data, setup->draw.vertex_count, sizeof(draw_vertex)};
    }
}

/* The second pass blends differently, which tells its primitives from the first's. */
static void build_chain(draw_setup *setup, const draw_vertex *vertices, const rst_texture *texture)
{
    const rst_layer_desc draw = {setup->two_sets ? RST_LAYER_DRAW_TWO_STAGE : RST_LAYER_DRAW};
    add_layer(setup, (rst_layer_desc){RST_LAYER_COORDS}, &vertices->position);
    add_layer(setup, (rst_layer_desc){RST_LAYER_COLORS}, &vertices->diffuse);
    add_layer(setup, (rst_layer_desc){RST_LAYER_SPECULAR}, &vertices->specular);
    for (int stage = 0; stage <= setup->two_sets; stage++) {
        add_layer(setup, (rst_layer_desc){RST_LAYER_UV, .stage = stage}, &vertices->uv[stage]);
        add_layer(setup, (rst_layer_desc){RST_LAYER_TEXTURE, .stage = stage}, texture);
    }
    if (setup->sorts) {
        add_layer(setup, (rst_layer_desc){RST_LAYER_SORT}, NULL);
    }
    add_layer(setup, draw, NULL);
    if (setup->two_passes) {
        add_layer(setup, (rst_layer_desc){RST_LAYER_COLORS}, &vertices->second_diffuse);
        add_layer(setup,
                  (rst_layer_desc){RST_LAYER_STATES,
                                   .states = {RST_CHANGE_BLEND, .blend = RST_BLEND_ADD}},
                  NULL);
        add_layer(setup, draw, NULL);
    }
}

static void put_pass(geometry_case *c, const rst_recording *recording, rst_blend blend,
                     size_t words, bool hashed)
{
    const size_t count_at = c->result_count;
    uint32_t count = 0;
    put_int(c, 0);
    for (size_t i = 0; i < recording->primitive_count; i++) {
        const rst_recorded *primitive = &recording->primitives[i];
        if (recording->states[primitive->state].blend == blend) {
            count++;
            for (size_t k = 0; k < (primitive->primitive == RST_LINES ? 2u : 3u); k++) {
                put_words(c, &primitive->vertices[k], words);
            }
        }
    }
    if (c->fault) {
        return;
    }
    c->results[count_at].value = count;
    if (hashed) {
        uint32_t hash = 0x811c9dc5;
        for (size_t byte = 4 * (count_at + 1); byte < 4 * c->result_count; byte++) {
            hash = (hash ^ (c->results[byte / 4].value >> byte % 4 * 8 & 255)) * 0x01000193;
        }
        c->result_count = count_at + 1;
        put_number(c, hash, 16);
    }
}

static void read_draw(geometry_case *c, draw_setup *setup, draw_vertex *vertices)
{
    static const rst_primitive primitives[] = {RST_TRIANGLE_STRIP, RST_LINES, RST_TRIANGLES,
                                               RST_QUADS};
    read_view(c);
    read_stack(c, rst_view_object(c->view));
    read_stack(c, rst_view_camera(c->view));
    c->desc.guard_band = 1 << (read_int(c) & 15);
    expect_ok(c, rst_view_configure(c->view, &c->desc));
    uint32_t primitive = read_number(c, 10) - 1;
    if (primitive >= 4) {
        note_fault(c, "the primitive type is unknown");
    }
    setup->draw.primitive = primitives[primitive % 4];
    setup->two_sets = read_int(c) == 2;
    setup->sorts = read_int(c) != 0;
    rst_state state = rst_state_classic();
    state.depth_bias = (float)read_int(c);
    expect_ok(c, rst_view_set_state(c->view, &state));
    setup->two_passes = read_int(c) == 2;
    setup->draw.vertex_count = read_count(c);
    for (size_t i = 0; i < setup->draw.vertex_count; i++) {
        read_words(c, &vertices[i], setup->two_sets ? 9 : 7);
        read_words(c, &vertices[i].second_diffuse, setup->two_passes);
    }
}

static void run_any_draw(geometry_case *c, bool hashed)
{
    draw_vertex vertices[MAX_VERTICES];
    draw_setup setup = {0};
    read_draw(c, &setup, vertices);
    rst_texture *texture = NULL;
    rst_material *material = NULL;
    rst_recording recording = {0};
    if (!c->fault) {
        expect_ok(
            c, rst_texture_create(c->ctx, &(rst_texture_desc){.width = 1, .height = 1}, &texture));
        build_chain(&setup, vertices, texture);
        expect_ok(c, rst_material_create(c->ctx, &setup.chain, &material));
        expect_ok(c, rst_view_begin(c->view));
        expect_ok(c, rst_view_draw(c->view, material, &setup.draw));
        expect_ok(c, rst_view_end(c->view));
        expect_ok(c, rst_recorder_read(c->device, &recording));
    }
    for (int pass = 0; pass <= setup.two_passes; pass++) {
        put_pass(c, &recording, pass ? RST_BLEND_ADD : RST_BLEND_ALPHA, setup.two_sets ? 10 : 8,
                 hashed);
    }
    rst_material_destroy(material);
    rst_texture_destroy(texture);
}

static void run_draw(geometry_case *c)
{
    run_any_draw(c, false);
}

static void run_hashed_draw(geometry_case *c)
{
    run_any_draw(c, true);
}

static void check_case(conformance_run *run, geometry_case *c)
{
    if (strcmp(next_token(c), "=") != 0) {
        note_fault(c, "the inputs do not end at =");
    }
    for (size_t i = 0; i < c->result_count && !c->fault; i++) {
        uint32_t expected = read_number(c, c->results[i].base);
        if (!c->fault && expected != c->results[i].value) {
            conformance_fail(run, "result %zu is %08x, not %08x", i, c->results[i].value, expected);
            return;
        }
    }
    if (*next_token(c)) {
        note_fault(c, "more results are expected");
    }
    if (c->fault) {
        conformance_fail(run, "%s", c->fault);
    } else {
        conformance_pass(run);
    }
}

void conformance_geometry(conformance_run *run, rst_context *ctx)
{
    static const struct {
        const char *name;
        void (*run)(geometry_case *c);
    } kinds[] = {{"mul", run_mul},
                 {"inv", run_inv},
                 {"xform", run_xform},
                 {"view", run_view},
                 {"sphere", run_sphere},
                 {"project", run_project},
                 {"clip", run_clip},
                 {"sort", run_sort},
                 {"draw", run_draw},
                 {"drawh", run_hashed_draw},
                 {NULL, NULL}};
    geometry_case *c = calloc(1, sizeof *c);
    if (!c) {
        conformance_fail(run, "out of memory");
        return;
    }
    c->ctx = ctx;
    while ((c->text = conformance_next_line(run))) {
        c->fault = NULL;
        c->result_count = 0;
        c->device = NULL;
        c->view = NULL;
        const char *name = next_token(c);
        size_t kind = 0;
        while (kinds[kind].name && strcmp(kinds[kind].name, name) != 0) {
            kind++;
        }
        if (kinds[kind].run) {
            kinds[kind].run(c);
        } else {
            note_fault(c, "the line is of an unknown kind");
        }
        check_case(run, c);
        rst_view_destroy(c->view);
        rst_device_destroy(c->device);
    }
    free(c);
}
