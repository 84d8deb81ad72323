/* Vertex arrays: their types, copies, uniforms and instances. */
#include "pipeline/fixture.h"

static const rst_geometry_state on_screen = {RST_SPACE_SCREEN};
static const float origin[2] = {1, 1};
static const rst_vertex_array at_origin = {RST_ATTRIBUTE_POSITION, RST_FLOAT, 2, origin,
                                           RST_CONSTANT};

/* A device that keeps the first four varyings of each point. */
typedef struct point_log {
    size_t count;
    float varyings[300][4];
} point_log;

static rst_result log_points(void *user, const rst_batch *batch)
{
    point_log *log = user;
    for (size_t i = 0; i < batch->primitive_count; i++) {
        float varyings[RST_MAX_VARYINGS] = {0, 0, 0, 1};
        rst_batch_vertex(batch, batch->indices[i], varyings);
        memcpy(log->varyings[log->count++], varyings, sizeof log->varyings[0]);
    }
    return RST_OK;
}

static fixture open_log(test_path path, point_log *log)
{
    fixture s =
        fixture_open_device(path, (rst_device_desc){8, 8, .user = log, .draw = log_points}, NULL);
    CHECK_OK(s.ctx, rst_view_set_geometry(s.view, &on_screen));
    return s;
}

static void pass_custom(rst_vertices *v)
{
    memcpy(v->varying, v->attribute[RST_ATTRIBUTE_CUSTOM], sizeof v->attribute[0]);
}

static const rst_vertex_shader custom_as_varyings = {
    pass_custom, .inputs = 1 << RST_ATTRIBUTE_CUSTOM, .varyings = 4};

static const uint8_t type_sizes[] = {4, 8, 1, 1, 2, 2, 4, 4, 1, 1, 2, 2, 4, 4, 1};

static double decode(rst_component type, const uint8_t *element, int c)
{
    union {
        float f32;
        double f64;
        int8_t i8;
        uint8_t u8;
        int16_t i16;
        uint16_t u16;
        int32_t i32;
        uint32_t u32;
    } v = {.f64 = 0};
    memcpy(&v, element + (type == RST_ARGB && c < 3 ? 2 - c : c) * type_sizes[type],
           type_sizes[type]);
    const double values[] = {v.f32,
                             v.f64,
                             v.i8,
                             v.u8,
                             v.i16,
                             v.u16,
                             v.i32,
                             v.u32,
                             fmax(v.i8 / 127.0, -1),
                             v.u8 / 255.0,
                             fmax(v.i16 / 32767.0, -1),
                             v.u16 / 65535.0,
                             fmax(v.i32 / 2147483647.0, -1),
                             v.u32 / 4294967295.0,
                             v.u8 / 255.0};
    return values[type];
}

/* The array ends with its allocation, and starts at an odd address. */
static void check_array(const fixture *s, point_log *log, rst_component type, int components,
                        uint32_t seed)
{
    test_random random = {seed};
    const size_t size = (size_t)components * type_sizes[type];
    const size_t stride = seed % 7 == 0 ? 0 : size + (seed % 2 ? 0 : random_below(&random, 9));
    const size_t count = 1 + random_below(&random, 255);
    const size_t bytes = 1 + (count - 1) * stride + size;
    uint8_t *memory = test_array(bytes, 1);
    for (size_t i = 0; i < bytes; i++) {
        memory[i] =
            (uint8_t)(seed % 11 ? random_bits(&random) : 0x80 * (i % type_sizes[type] == 0));
    }
    uint8_t indices[40];
    for (size_t i = 0; i < COUNT(indices); i++) {
        indices[i] = (uint8_t)(i == 7 ? count - 1 : random_below(&random, (uint32_t)count));
    }
    const bool shaded = random_below(&random, 2), indexed = random_below(&random, 2);
    const rst_vertex_array arrays[] = {at_origin,
                                       {shaded ? RST_ATTRIBUTE_CUSTOM : RST_ATTRIBUTE_VARYINGS0,
                                        type, components, memory + 1,
                                        stride ? stride : RST_CONSTANT, .copy = seed % 3 == 0}};
    log->count = 0;
    fixture_begin(s);
    fixture_draw_arrays(s, &(rst_array_draw){RST_POINTS, count, arrays, 2, indexed ? indices : NULL,
                                             1, indexed ? COUNT(indices) : 0,
                                             .shader = shaded ? &custom_as_varyings : NULL});
    fixture_end(s);
    CHECK(log->count == (indexed ? COUNT(indices) : count), "seed %u: %zu points", seed,
          log->count);
    for (size_t i = 0; i < 4 * log->count; i++) {
        const int c = (int)(i % 4);
        const size_t vertex = indexed ? indices[i / 4] : i / 4;
        const float want =
            (float)(c < components ? decode(type, memory + 1 + vertex * stride, c) : c == 3);
        const float got = log->varyings[i / 4][c];
        CHECK(got == want || (isnan(got) && isnan(want)) ||
                  (type_sizes[type] == 4 && fabsf(got - want) <= 0x1p-23f * fabsf(want)),
              "seed %u, type %d x %d, vertex %zu: %.9g, not %.9g", seed, type, components, vertex,
              got, want);
    }
    free(memory);
}

TEST(every_type_and_layout_of_array_reaches_the_shader_or_the_device)
{
    test_path paths[TEST_MAX_PATHS];
    point_log log;
    uint32_t seed = 0;
    for (size_t p = 0, count = test_paths(paths); p < count; p++) {
        fixture s = open_log(paths[p], &log);
        for (int i = 0; i < 8 * 4 * (RST_ARGB + 1); i++) {
            const rst_component type = (rst_component)(i / 32);
            check_array(&s, &log, type, type == RST_ARGB ? 4 : 1 + i / 8 % 4, seed++);
        }
        fixture_close(&s);
    }
}

TEST(colors_uvs_and_positions_pass_through_from_any_type)
{
    fixture s = fixture_open_recorder((test_path){0}, 8, 8, NULL);
    CHECK_OK(s.ctx, rst_view_set_geometry(s.view, &on_screen));
    rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_INT16, 2, (int16_t[]){3, -4}},
        {RST_ATTRIBUTE_DIFFUSE, RST_UNORM8, 4, (uint8_t[]){1, 2, 254, 4}},
        {RST_ATTRIBUTE_SPECULAR, RST_FLOAT, 3, (float[]){-1, 0.2f, 7}},
        {RST_ATTRIBUTE_UV0, RST_DOUBLE, 1, (double[]){0.25}},
        {RST_ATTRIBUTE_UV1, RST_FLOAT, 3, (float[]){5, 6, 7}},
    };
    fixture_begin(&s);
    fixture_draw_arrays(&s, &(rst_array_draw){RST_POINTS, 1, arrays, COUNT(arrays)});
    fixture_draw_arrays(&s, &(rst_array_draw){RST_POINTS, 1, arrays, 1});
    arrays[1].stride = arrays[2].stride = RST_CONSTANT;
    fixture_draw_arrays(&s, &(rst_array_draw){RST_POINTS, 1, arrays, COUNT(arrays)});
    fixture_end(&s);
    const rst_recorded *seen = fixture_recording(&s, 3).primitives;
    const rst_vertex want[2] = {{3, -4, 0, 1, 0x040102fe, 0xff0033ff, 0.25f, 0, 5, 6},
                                {3, -4, 0, 1, WHITE, BLACK}};
    for (size_t i = 0; i < 3; i++) {
        assert_memory_equal(seen[i].vertices, &want[i % 2], sizeof *want);
    }
    fixture_close(&s);
}

static void write_uniform(rst_vertices *v)
{
    for (size_t i = 0; i < v->count; i++) {
        v->uv[0][0][i] = *(const float *)v->uniforms;
        v->uv[0][1][i] = (float)v->vertex[i];
    }
}

TEST(what_was_copied_or_submitted_may_change)
{
    const rst_vertex_shader shader = {write_uniform, .outputs = RST_WRITES_UV0};
    fixture s = fixture_open_recorder((test_path){0}, 8, 8, NULL);
    const rst_material *chain = MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_DRAW});
    CHECK_OK(s.ctx, rst_view_set_geometry(s.view, &on_screen));
    rst_vec3 positions[100] = {{0}};
    uint16_t index = 0;
    float uniform = 0;
    fixture_begin(&s);
    for (int i = 0; i < 9; i++) {
        const bool copy = i % 3 != 2;
        index = (uint16_t)(90 + i);
        positions[index].x = uniform = (float)i;
        const rst_vertex_array array = {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, positions,
                                        .copy = copy};
        if (i % 3 == 1) {
            fixture_draw(
                &s, chain,
                &(rst_draw){RST_POINTS, 100, {{positions, 100}}, &index, NULL, 1, .copy = true});
        } else { /* a copy takes only what the indices span, so the count may be unknown */
            fixture_draw_arrays(&s, &(rst_array_draw){RST_POINTS, copy ? UINT32_MAX : 100, &array,
                                                      1, &index, 2, 1, copy, .shader = &shader,
                                                      .uniforms = &uniform,
                                                      .uniform_size = copy ? sizeof uniform : 0});
        }
        if (!copy) {
            CHECK_OK(s.ctx, i == 2 ? rst_view_submit(s.view) : rst_view_flush(s.view));
        }
        positions[index].x = uniform = -1;
    }
    fixture_end(&s);
    const rst_recorded *seen = fixture_recording(&s, 9).primitives;
    for (int i = 0; i < 9; i++) {
        const rst_vertex *v = seen[i].vertices;
        CHECK(v->x == (float)i && (i % 3 == 1 || (v->u == (float)i && v->v == (float)(90 + i))),
              "draw %d", i);
    }
    fixture_close(&s);
}

static void place_instance(rst_vertices *v)
{
    const uint32_t *first_instance = v->uniforms;
    for (size_t i = 0; i < v->count; i++) {
        for (size_t c = 0; c < 4; c++) {
            v->position[c][i] =
                v->attribute[0][c][i] * 0.3f + v->attribute[RST_ATTRIBUTE_CUSTOM][c][i];
        }
        v->uv[1][0][i] = (float)v->vertex[i];
        v->uv[1][1][i] = (float)(v->instance[i] + *first_instance);
    }
}

static uint64_t recording_hash(const fixture *s)
{
    rst_recording seen;
    CHECK_OK(s->ctx, rst_recorder_read(s->target.device, &seen));
    CHECK(seen.primitive_count > 0, "nothing was drawn");
    return hash_bytes(HASH_START, seen.primitives, seen.primitive_count * sizeof *seen.primitives);
}

static void compare_instances(const fixture *s, uint32_t seed)
{
    enum {
        MOST = 4000
    };
    static const uint32_t sizes[][2] = {{4, 1500}, {7, 3}, {36, 200}, {700, 9}, {MOST, 3}};
    static const rst_vertex_shader shader = {place_instance,
                                             .inputs = 1 | 1 << RST_ATTRIBUTE_CUSTOM,
                                             .outputs = RST_WRITES_POSITION | RST_WRITES_UV1};
    test_random random = {seed};
    const uint32_t count = sizes[seed % COUNT(sizes)][0], instances = sizes[seed % COUNT(sizes)][1];
    rst_vec3 *points = test_array(2 * MOST, sizeof *points), *offsets = points + MOST;
    uint32_t *words = test_array(2 * MOST, sizeof *words), *colors = words + MOST;
    for (size_t i = 0; i < MOST; i++) {
        points[i] = random_point(&random, (rst_vec3){0}, 1);
        offsets[i] = random_point(&random, (rst_vec3){0}, 1.2f);
        words[i] = random_below(&random, count);
        colors[i] = random_bits(&random);
    }
    rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, points},
        {RST_ATTRIBUTE_UV0, RST_FLOAT, 2, points, sizeof *points},
        {RST_ATTRIBUTE_CUSTOM, RST_FLOAT, 3, offsets, .divisor = 1},
        {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, colors, .divisor = 3, .copy = true}};
    uint32_t first = 0;
    rst_array_draw draw = {(rst_primitive)random_below(&random, RST_POLYGON + 1),
                           count,
                           arrays,
                           COUNT(arrays),
                           seed % 2 ? words : NULL,
                           4,
                           seed % 2 ? count : 0,
                           .shader = &shader,
                           .uniforms = &first,
                           .uniform_size = sizeof first,
                           .instance_count = instances,
                           .id = 5,
                           .id_step = seed % 3 ? 0 : 2,
                           .sort = seed % 4 == 0};
    fixture_begin(s);
    fixture_draw_arrays(s, &draw);
    fixture_end(s);
    const uint64_t together = recording_hash(s);
    draw.instance_count = 0;
    fixture_begin(s);
    for (; first < instances; first++, draw.id += draw.id_step) {
        arrays[2].data = offsets + first;
        arrays[3].data = colors + first / 3;
        fixture_draw_arrays(s, &draw);
    }
    fixture_end(s);
    CHECK(recording_hash(s) == together, "seed %u", seed);
    free(points);
    free(words);
}

TEST(instances_are_drawn_as_separate_draws_would_be)
{
    test_path paths[TEST_MAX_PATHS];
    for (uint32_t p = 0, count = (uint32_t)test_paths(paths); p < count; p++) {
        fixture s = fixture_open_recorder(paths[p], 64, 64, NULL);
        for (uint32_t seed = 20 * p; seed < 20 * p + 20; seed++) {
            compare_instances(&s, seed);
        }
        fixture_close(&s);
    }
}

static void tint(rst_vertices *v)
{
    for (size_t i = 0; i < v->count; i++) {
        for (size_t c = 0; c < 4; c++) {
            v->specular[c][i] = (float)((v->vertex[i] * (c + 3) + v->instance[i] * 17) % 64) / 255;
        }
        v->clip_distance[0][i] = 1;
    }
}

/* A clip distance makes the shader run before culling. */
TEST(shading_only_what_survives_culling_gives_the_same_pixels)
{
    enum {
        VERTICES = 900
    };
    test_path paths[TEST_MAX_PATHS];
    test_random random = {1};
    rst_vec3 points[VERTICES];
    uint32_t colors[VERTICES];
    uint16_t indices[VERTICES];
    for (size_t p = 0, path_count = test_paths(paths); p < path_count; p++) {
        fixture s = fixture_open(paths[p], (rst_raster_desc){50, 50}, NULL);
        CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.shade = RST_SHADE_SPECULAR}));
        for (uint32_t round = 0; round < 24; round++) {
            for (uint32_t i = 0; i < VERTICES; i++) {
                points[i] = i % 12 ? random_point(&random, points[i - 1], 0.1f)
                                   : random_point(&random, (rst_vec3){0, 0, -3}, 1.5f);
                colors[i] = random_bits(&random) & 0x7f7f7f7f;
                indices[i] = (uint16_t)(round % 4 == 3 ? i / 12 * 7 % 75 * 12 + i % 12 : i);
            }
            const rst_vertex_array arrays[] = {{RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, points},
                                               {RST_ATTRIBUTE_DIFFUSE, RST_UNORM8, 4, colors}};
            uint64_t hashes[2];
            for (int early = 0; early < 2; early++) {
                const rst_vertex_shader shader = {tint, .outputs = RST_WRITES_SPECULAR,
                                                  .clip_distances = early};
                fixture_begin(&s);
                fixture_draw_arrays(
                    &s, &(rst_array_draw){(rst_primitive)(round % 3), VERTICES, arrays, 2, indices,
                                          2, round % 2 ? 240 : VERTICES, .shader = &shader,
                                          .instance_count = round / 8 * 2});
                fixture_end(&s);
                hashes[early] = target_hash(&s.target, 0);
            }
            CHECK(hashes[0] == hashes[1], "%s, round %u", target_name(&s.target), round);
        }
        fixture_close(&s);
    }
}

static void forbid(rst_vertices *v)
{
    CHECK(v->count == 0, "the shader ran");
}

static void paint(const rst_fragments *f)
{
    for (size_t i = 0; i < 4 * f->count; i++) {
        f->color[i % 4][i / 4] = ((const float *)f->uniforms)[i % 4];
    }
}

TEST(varyings_that_nothing_reads_are_not_computed)
{
    const rst_vertex_shader shader = {forbid, .varyings = 9};
    const rst_shader pixel_shader = {paint};
    fixture s = fixture_open((test_path){0}, (rst_raster_desc){4, 4}, NULL);
    CHECK_OK(s.ctx, rst_view_set_geometry(s.view, &on_screen));
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.shader = &pixel_shader,
                                                            .uniforms = (float[]){1, 0, 0, 1}}));
    fixture_begin(&s);
    fixture_draw_arrays(&s, &(rst_array_draw){RST_POINTS, 1, &at_origin, 1, .shader = &shader});
    fixture_end(&s);
    CHECK(target_at(&s.target, 1, 1) == RED, "%08x", target_at(&s.target, 1, 1));
    fixture_close(&s);
}

TEST(bad_array_draws_are_refused_by_name)
{
    const rst_vertex_array p = at_origin;
    const rst_vertex_array *const list = &p;
    const struct {
        const char *word;
        rst_array_draw draw;
    } cases[] = {
        {"position", {RST_POINTS, 1}},
        {"primitive", {RST_POLYGON + 1, 1, list, 1}},
        {"arrays", {RST_POINTS, 1, NULL, 1}},
        {"already", {RST_POINTS, 1, (rst_vertex_array[]){p, p}, 2}},
        {"attribute is 32", {RST_POINTS, 1, &(rst_vertex_array){RST_MAX_ATTRIBUTES}, 1}},
        {"rst_component", {RST_POINTS, 1, &(rst_vertex_array){0, RST_ARGB + 1, 2, origin}, 1}},
        {"5 components", {RST_POINTS, 1, &(rst_vertex_array){0, RST_FLOAT, 5, origin}, 1}},
        {"missing", {RST_POINTS, 1, &(rst_vertex_array){0, RST_FLOAT, 2}, 1}},
        {"takes 2", {RST_POINTS, 2, &(rst_vertex_array){0, RST_FLOAT, 2, origin, 0, 1}, 1}},
        {"takes 2",
         {RST_POINTS, 1, &(rst_vertex_array){0, RST_FLOAT, 2, origin, 0, 1, 2}, 1,
          .instance_count = 3}},
        {"before it",
         {RST_POINTS, 1, (rst_vertex_array[]){p, {RST_ATTRIBUTE_VARYINGS1, RST_FLOAT, 1, origin}},
          2}},
        {"bytes", {RST_POINTS, 1, list, 1, origin, 3, 1}},
        {"aligned", {RST_POINTS, 1, list, 1, (const char *)origin + 1, 2, 1}},
        {"2^32", {RST_POINTS, 70000, list, 1, .instance_count = 70000}},
        {"function", {RST_POINTS, 1, list, 1, .shader = &(rst_vertex_shader){0}}},
        {"varyings",
         {RST_POINTS, 1, list, 1, .shader = &(rst_vertex_shader){forbid, .varyings = 33}}},
        {"distances",
         {RST_POINTS, 1, list, 1, .shader = &(rst_vertex_shader){forbid, .clip_distances = 9}}},
        {"attribute 12", {RST_POINTS, 1, list, 1, .shader = &custom_as_varyings}},
    };
    fixture s = fixture_open_recorder((test_path){0}, 8, 8, NULL);
    CHECK_REFUSED(s.ctx, rst_view_draw_arrays(s.view, &cases[0].draw), "begin");
    CHECK_REFUSED(s.ctx, rst_view_submit(s.view), "begin");
    CHECK(!rst_view_allocate(s.view, 1), "a closed view gave memory");
    fixture_begin(&s);
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK_REFUSED(s.ctx, rst_view_draw_arrays(s.view, &cases[i].draw), cases[i].word);
    }
    const rst_vertex_array copied = {0, RST_FLOAT, 2, origin, .copy = true};
    fixture_draw_arrays(
        &s, &(rst_array_draw){RST_LINES, 1, &copied, 1, (uint8_t[]){0, 200}, 1, 2, true});
    CHECK_REFUSED(s.ctx, rst_view_end(s.view), "indices[1] is 200");
    fixture_recording(&s, 0);

    const rst_geometry_state bad[] = {
        {RST_SPACE_WINDOW + 1},  {.viewport = {0, 0, -1, 1}},
        {.back_mode = 3},        {.has_depth_range = true, .depth_range = {NAN}},
        {.clip_plane_count = 9}, {.clip_plane_count = 1, .clip_planes = {{INFINITY}}}};
    for (size_t i = 0; i < COUNT(bad); i++) {
        CHECK_REFUSED(s.ctx, rst_view_set_geometry(s.view, &bad[i]), "");
    }
    fixture_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_type_and_layout_of_array_reaches_the_shader_or_the_device),
        cmocka_unit_test(colors_uvs_and_positions_pass_through_from_any_type),
        cmocka_unit_test(what_was_copied_or_submitted_may_change),
        cmocka_unit_test(instances_are_drawn_as_separate_draws_would_be),
        cmocka_unit_test(shading_only_what_survives_culling_gives_the_same_pixels),
        cmocka_unit_test(varyings_that_nothing_reads_are_not_computed),
        cmocka_unit_test(bad_array_draws_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
