/* The built-in layers, and what a chain of them sends to the device. */
#include "pipeline/fixture.h"

static const rst_vec3 points[3] = {{-1, -1, -3}, {1, -1, -3}, {0, 1, -3}};
static const uint32_t colors[3] = {0x11223344, 0x55667788, 0x99aabbcc};
static const uint32_t others[3] = {RED, GREEN, BLUE};
static const rst_vec2 uvs[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};

static fixture open_recorder(void)
{
    return fixture_open_recorder((test_path){0}, 64, 64, NULL);
}

/* Draws one triangle that must reach the device `passes` times. */
static rst_recording record(const fixture *s, const rst_material *material, rst_draw draw,
                            size_t passes)
{
    draw.vertex_count = 3;
    fixture_pass(s, material, &draw);
    return fixture_recording(s, passes);
}

TEST(absent_streams_read_as_white_black_and_zero)
{
    fixture s = open_recorder();
    const rst_material *material = MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_DRAW});
    rst_vertex got =
        record(&s, material, (rst_draw){.streams = {{points, 3}}}, 1).primitives[0].vertices[2];
    CHECK(got.diffuse == WHITE && got.specular == BLACK && got.u == 0 && got.v2 == 0, "%08x, %08x",
          got.diffuse, got.specular);
    fixture_close(&s);
}

TEST(streams_are_numbered_in_chain_order_and_take_any_stride)
{
    fixture s = open_recorder();
    rst_texture *textures[2] = {make_texture(s.ctx, 1, 1, colors),
                                make_texture(s.ctx, 1, 1, others)};
    const rst_material *material = MATERIAL(
        &s, {RST_LAYER_COLORS}, {RST_LAYER_COORDS}, {RST_LAYER_STATES}, {RST_LAYER_SPECULAR},
        {RST_LAYER_UV, .stage = 1}, {RST_LAYER_UV}, {RST_LAYER_TEXTURE},
        {RST_LAYER_TEXTURE, .stage = 1}, {RST_LAYER_DRAW_TWO_STAGE}, {RST_LAYER_DRAW});
    static const int slots[] = {0, 1, -1, 2, 3, 4, 5, 6, -1, -1, -1};
    for (int i = 0; i < (int)COUNT(slots); i++) {
        CHECK(rst_material_slot(material, i) == slots[i], "layer %d", i);
    }
    char unaligned[1 + 3 * 17];
    for (size_t i = 0; i < 3; i++) {
        memcpy(&unaligned[1 + 17 * i], &colors[i], 4);
        memcpy(&unaligned[6 + 17 * i], &points[i], 12);
    }
    rst_draw draw = {.streams = {{unaligned + 1, 3, 17},
                                 {unaligned + 6, 3, 17},
                                 constant_stream(others),
                                 {uvs + 1, 3},
                                 {uvs, 3},
                                 {textures[0]},
                                 {textures[1]}}};
    rst_recording got = record(&s, material, draw, 2);
    for (int i = 0; i < 3; i++) {
        rst_vertex v = got.primitives[0].vertices[i];
        CHECK(v.diffuse == colors[i] && v.specular == RED && v.u == uvs[i].x && v.v == uvs[i].y &&
                  v.u2 == uvs[i + 1].x && v.v2 == uvs[i + 1].y && v.rhw == 1 / 3.0f,
              "vertex %d", i);
    }
    for (int pass = 0; pass < 2; pass++) {
        const rst_stage *stages = got.states[got.primitives[pass].state].stages;
        CHECK(stages[0].texture == textures[0] && stages[1].texture == (pass ? NULL : textures[1]),
              "pass %d", pass);
    }
    rst_texture_destroy(textures[0]);
    rst_texture_destroy(textures[1]);
    fixture_close(&s);
}

TEST(later_passes_keep_positions_and_take_the_nearest_colors_and_states)
{
    fixture s = open_recorder();
    const rst_material *material = MATERIAL(
        &s, {RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_DRAW}, {RST_LAYER_COLORS},
        {RST_LAYER_STATES, .states = {RST_CHANGE_BLEND | RST_CHANGE_CULL, .shade = RST_SHADE_FLAT,
                                      .blend = RST_BLEND_ADD, .double_sided = true}},
        {RST_LAYER_DRAW},
        {RST_LAYER_STATES, .states = {RST_CHANGE_SHADE | RST_CHANGE_DEPTH | RST_CHANGE_CULL,
                                      RST_SHADE_SPECULAR, RST_DEPTH_OFF}},
        {RST_LAYER_DRAW});
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.cull = RST_CULL_COUNTERCLOCKWISE}));
    const rst_state want[3] = {{.cull = RST_CULL_COUNTERCLOCKWISE},
                               {.cull = RST_CULL_NONE, .blend = RST_BLEND_ADD},
                               {.cull = RST_CULL_COUNTERCLOCKWISE,
                                .shade = RST_SHADE_SPECULAR,
                                .depth = RST_DEPTH_OFF,
                                .blend = RST_BLEND_ADD}};
    for (int frame = 0; frame < 2; frame++) {
        rst_recording got =
            record(&s, material, (rst_draw){.streams = {{points, 3}, {colors, 3}, {others, 3}}}, 3);
        for (int pass = 0; pass < 3; pass++) {
            const rst_state *state = &got.states[got.primitives[pass].state];
            const rst_vertex *v = &got.primitives[pass].vertices[1];
            CHECK(state->cull == want[pass].cull && state->blend == want[pass].blend &&
                      state->shade == want[pass].shade && state->depth == want[pass].depth,
                  "frame %d, pass %d", frame, pass);
            CHECK(v->diffuse == (pass ? others : colors)[1] &&
                      memcmp(v, &got.primitives[0].vertices[1], 4 * sizeof(float)) == 0,
                  "frame %d, pass %d", frame, pass);
        }
    }
    fixture_close(&s);
}

TEST(a_layers_depth_bias_adds_to_the_views)
{
    fixture s = open_recorder();
    const rst_material *material = MATERIAL(
        &s, {RST_LAYER_COORDS},
        {RST_LAYER_STATES, .states = {RST_CHANGE_DEPTH_BIAS, .depth_bias = -96}}, {RST_LAYER_DRAW});
    rst_vec3 plain;
    CHECK_OK(s.ctx, rst_view_project(s.view, points[0], &plain));
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.depth_bias = -32}));
    float z =
        record(&s, material, (rst_draw){.streams = {{points, 3}}}, 1).primitives[0].vertices[0].z;
    CHECK(fabsf(z - (plain.z - 1 / 256.0f)) < 1e-6f, "%g, and %g without", z, plain.z);
    fixture_close(&s);
}

TEST(indexed_uvs_and_coords_gather_from_their_tables)
{
    static const uint8_t narrow[3] = {2, 0, 1};
    static const uint16_t middle[3] = {2, 0, 1};
    static const uint32_t wide[3] = {2, 0, 1};
    static const void *const indices[5] = {narrow, narrow, middle, NULL, wide};
    fixture s = open_recorder();
    rst_texture *texture = make_texture(s.ctx, 1, 1, colors);
    rst_vec4 table[3];
    uint32_t codes[3];
    CHECK_OK(s.ctx, rst_view_transform(s.view, &(rst_stream){points, 3}, table, codes));
    for (size_t size = 0; size <= 4; size += size ? size : 1) {
        const rst_material *material =
            MATERIAL(&s, {RST_LAYER_INDEX_COORDS, .size = size}, {RST_LAYER_UV_TABLE},
                     {RST_LAYER_INDEXED_UV, .size = size}, {RST_LAYER_TEXTURE}, {RST_LAYER_DRAW});
        rst_stream picks = {indices[size], 3};
        rst_draw draw = {.streams = {{table, 3}, {codes, 3}, picks, {uvs, 4}, picks, {texture}}};
        const rst_vertex *got = record(&s, material, draw, 1).primitives[0].vertices;
        for (int i = 0; i < 3; i++) {
            rst_vec3 want;
            CHECK_OK(s.ctx, rst_view_project(s.view, points[wide[i]], &want));
            CHECK(got[i].u == uvs[wide[i]].x &&
                      hypotf(got[i].x - want.x, got[i].y - want.y) < 1e-3f,
                  "%zu-byte indices, vertex %d", size, i);
        }
        for (int slot = 0; slot <= 3; slot += 3) { /* each table in turn is too short */
            rst_draw past = draw;
            past.vertex_count = 3;
            past.streams[slot].count = 2;
            fixture_begin(&s);
            rst_result drawn = rst_view_draw(s.view, material, &past);
            rst_result ended = rst_view_end(s.view);
            CHECK(drawn == RST_ERR_ARGUMENT || ended == RST_ERR_ARGUMENT, "stream %d", slot);
        }
    }
    rst_texture_destroy(texture);
    fixture_close(&s);
}

static rst_result keep_varyings(void *user, const rst_batch *batch)
{
    rst_batch_vertex(batch, batch->indices[1], user);
    return RST_OK;
}

TEST(normals_go_through_the_object_matrix_and_follow_earlier_varyings)
{
    static const rst_vec3 normals[3] = {{0, 0, 0}, {1, 2, 3}, {0, 0, 0}};
    float got[RST_MAX_VARYINGS] = {0};
    fixture s = fixture_open_device(
        (test_path){0}, (rst_device_desc){64, 64, .user = got, .draw = keep_varyings}, NULL);
    rst_stack_load(rst_view_object(s.view),
                   &(rst_mat4){{0, 0.5f, 0, 0, -1, 0, 0, 0, 0, 0, 2, 0, 0, 0, -1, 1}});
    rst_stack_rotate(rst_view_camera(s.view), 0.1f, 0, 0, 1);
    const rst_material *material = MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_VARYINGS, .size = 2},
                                            {RST_LAYER_NORMALS}, {RST_LAYER_DRAW});
    fixture_pass(&s, material,
                 &(rst_draw){RST_TRIANGLES, 3, {{points, 3}, {uvs, 3}, {normals, 3}}});
    const float want[6] = {3, 4, -2, 0.5f, 6, 0};
    for (int i = 0; i < 6; i++) {
        CHECK(got[i] == want[i], "varying %d is %g", i, got[i]);
    }
    fixture_close(&s);
}

static double dot(rst_vec3 a, rst_vec3 b)
{
    return (double)a.x * b.x + (double)a.y * b.y + (double)a.z * b.z;
}

static rst_vec3 unit(rst_vec3 v)
{
    float length = (float)sqrt(dot(v, v));
    return (rst_vec3){v.x / length, v.y / length, v.z / length};
}

static float rgb_channel(rst_vec3 rgb, int channel)
{
    return channel == 2 ? rgb.x : channel == 1 ? rgb.y : rgb.z;
}

/* In world space, for a camera that looks down -z. */
static uint32_t light_vertex(rst_vec3 at, rst_vec3 normal, uint32_t base,
                             const rst_surface *surface, const rst_environment_light *lights,
                             size_t count)
{
    rst_vec3 gloss =
        dot(surface->specular, surface->specular) > 0 ? surface->specular : surface->diffuse;
    uint32_t color = base & BLACK;
    for (int k = 0; k < 3; k++) {
        double sum = 0;
        for (const rst_environment_light *l = lights; l < lights + count; l++) {
            rst_vec3 d =
                unit((rst_vec3){l->position.x - at.x, l->position.y - at.y, l->position.z - at.z});
            double c = dot(d, normal);
            sum += rgb_channel(surface->diffuse, k) * rgb_channel(l->color, k) * fmax(c, 0);
            if (l->kind == RST_ENVIRONMENT_AMBIENT) {
                sum += surface->ambient * rgb_channel(l->color, k);
            } else if (l->kind == RST_ENVIRONMENT_SPECULAR && surface->shininess > 0) {
                sum += rgb_channel(gloss, k) *
                       pow(fmax(2 * c * normal.z - d.z, 0), surface->shininess);
            }
        }
        color |= (uint32_t)lrint(fmin(255, channel_of(base, k) * sum)) << 8 * k;
    }
    return color;
}

TEST(the_environment_layer_follows_its_formula_in_world_space)
{
    fixture s = open_recorder();
    const rst_material *material = MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_COLORS},
                                            {RST_LAYER_ENVIRONMENT}, {RST_LAYER_DRAW});
    /* The object turns a quarter about z and moves away; the camera only moves. */
    rst_stack_load(rst_view_object(s.view),
                   &(rst_mat4){{0, 1, 0, 0, -1, 0, 0, 0, 0, 0, 1, 0, 0, 0, -2, 1}});
    rst_stack_translate(rst_view_camera(s.view), 0.5f, 0, -4);
    for (uint32_t seed = 0; seed < 200; seed++) {
        test_random random = {seed};
        rst_environment_light lights[RST_MAX_ENVIRONMENT_LIGHTS];
        for (size_t i = 0; i < COUNT(lights); i++) {
            lights[i].position = random_point(&random, (rst_vec3){0}, 8);
            lights[i].kind = random_below(&random, 3);
            lights[i].color = random_point(&random, (rst_vec3){0.5f, 0.5f, 0.5f}, 0.5f);
        }
        rst_surface surface = {
            {0.9f, 0.6f, 0.3f}, 0.2f, {seed & 1 ? 0.7f : 0}, (float)(seed % 5) * 2.5f};
        rst_vec3 normals[3];
        for (int i = 0; i < 3; i++) {
            normals[i] = unit(random_point(&random, (rst_vec3){0, 0, 0.7f}, 1));
        }
        size_t count = 1 + seed % COUNT(lights);
        rst_draw draw = {.streams = {{points, 3},
                                     {colors, 3},
                                     {normals, 3},
                                     {lights, count},
                                     constant_stream(&surface)}};
        const rst_vertex *got = record(&s, material, draw, 1).primitives[0].vertices;
        for (int i = 0; i < 3; i++) {
            rst_vec3 at = {-points[i].y, points[i].x, points[i].z - 2};
            rst_vec3 normal = {-normals[i].y, normals[i].x, normals[i].z};
            uint32_t want = light_vertex(at, normal, colors[i], &surface, lights, count);
            CHECK(color_distance(got[i].diffuse, want) <= 1, "seed %u: %08x, not %08x", seed,
                  got[i].diffuse, want);
        }
    }
    fixture_close(&s);
}

TEST(a_bad_chain_is_refused_with_the_layer_that_is_wrong)
{
    static const struct {
        rst_layer_desc layers[5];
        const char *word;
    } cases[] = {
        {{{RST_LAYER_COLORS}, {RST_LAYER_DRAW}}, "layer 1"},
        {{{RST_LAYER_COORDS}, {77}, {RST_LAYER_DRAW}}, "layer 1"},
        {{{RST_LAYER_COORDS}, {RST_LAYER_FIRST_CUSTOM}, {RST_LAYER_DRAW}}, "layer 1"},
        {{{RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_INDEXED_UV}, {RST_LAYER_DRAW}},
         "layer 2"},
        {{{RST_LAYER_COORDS}, {RST_LAYER_UV, .stage = 2}, {RST_LAYER_DRAW}}, "layer 1"},
        {{{RST_LAYER_INDEX_COORDS, .size = 3}, {RST_LAYER_DRAW}}, "layer 0"},
        {{{RST_LAYER_ENVIRONMENT}, {RST_LAYER_COORDS}, {RST_LAYER_DRAW}}, "layer 0"},
        {{{RST_LAYER_COORDS}, {RST_LAYER_VARYINGS}, {RST_LAYER_DRAW}}, "layer 1"},
        {{{RST_LAYER_COORDS},
          {RST_LAYER_VARYINGS, .size = RST_MAX_VARYINGS - 3},
          {RST_LAYER_NORMALS},
          {RST_LAYER_DRAW}},
         "varyings"},
        {{{RST_LAYER_COORDS},
          {RST_LAYER_STATES, .states = {RST_CHANGE_BLEND, .blend = 99}},
          {RST_LAYER_DRAW}},
         "layer 1"},
        {{{RST_LAYER_COORDS}, {RST_LAYER_COLORS}}, "draw"},
    };
    rst_context *ctx = test_context((test_path){0});
    for (size_t i = 0; i < COUNT(cases); i++) {
        rst_material_desc desc = {0};
        memcpy(desc.layers, cases[i].layers, sizeof cases[i].layers);
        rst_material *material = (rst_material *)ctx;
        CHECK(rst_material_create(ctx, &desc, &material) == RST_ERR_ARGUMENT && !material &&
                  strstr(rst_error_message(ctx), cases[i].word),
              "case %zu: %s", i, rst_error_message(ctx));
    }
    rst_material_desc greedy = {.layers[RST_MAX_STREAMS + 1] = {RST_LAYER_DRAW}};
    for (int i = 0; i <= RST_MAX_STREAMS; i++) {
        greedy.layers[i].type = RST_LAYER_COORDS;
    }
    rst_material *material = NULL;
    CHECK_REFUSED(ctx, rst_material_create(ctx, &greedy, &material), "streams");
    rst_context_destroy(ctx);
}

static void never_run(const rst_fragments *fragments)
{
    (void)fragments;
    abort();
}

TEST(a_short_or_missing_stream_is_refused_by_name_and_draws_nothing)
{
    static const rst_shader reader = {never_run, .varyings = 1};
    fixture s = open_recorder();
    const rst_material *material =
        MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_DRAW}, {RST_LAYER_COLORS}, {RST_LAYER_DRAW});
    fixture_begin(&s);
    rst_draw draw = {RST_TRIANGLES, 3, {{points, 2}, {colors, 3}}};
    CHECK_REFUSED(s.ctx, rst_view_draw(s.view, material, &draw), "stream 0");
    draw.streams[0].count = 3;
    draw.streams[1].count = 2;
    CHECK_REFUSED(s.ctx, rst_view_draw(s.view, material, &draw), "stream 1");
    draw.streams[1] = (rst_stream){NULL, 3};
    CHECK_REFUSED(s.ctx, rst_view_draw(s.view, material, &draw), "stream 1");
    draw.streams[1].data = colors;
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.shader = &reader}));
    CHECK_REFUSED(s.ctx, rst_view_draw(s.view, material, &draw), "varying");
    fixture_end(&s);
    fixture_recording(&s, 0);
    fixture_close(&s);
}

TEST(a_layer_gives_each_point_its_size)
{
    static const rst_vec3 places[2] = {{-0.5f, 0, -1}, {0.5f, 0, -1}};
    static const float sizes[2] = {2, 10};
    fixture s = fixture_open((test_path){0}, (rst_raster_desc){40, 40},
                             &(rst_view_desc){.projection = {RST_PROJECTION_ORTHOGRAPHIC}});
    fixture_pass(&s, MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_POINT_SIZES}, {RST_LAYER_DRAW}),
                 &(rst_draw){RST_POINTS, 2, {{places, 2}, {sizes, 2}}});
    int areas[2] = {0};
    for (size_t at = 0; at < s.target.area; at++) {
        areas[at % 40 >= 20] += s.target.pixels[at] != 0;
    }
    CHECK(areas[0] == 4 && areas[1] == 100, "%d and %d pixels", areas[0], areas[1]);
    fixture_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(absent_streams_read_as_white_black_and_zero),
        cmocka_unit_test(streams_are_numbered_in_chain_order_and_take_any_stride),
        cmocka_unit_test(later_passes_keep_positions_and_take_the_nearest_colors_and_states),
        cmocka_unit_test(a_layers_depth_bias_adds_to_the_views),
        cmocka_unit_test(indexed_uvs_and_coords_gather_from_their_tables),
        cmocka_unit_test(normals_go_through_the_object_matrix_and_follow_earlier_varyings),
        cmocka_unit_test(the_environment_layer_follows_its_formula_in_world_space),
        cmocka_unit_test(a_bad_chain_is_refused_with_the_layer_that_is_wrong),
        cmocka_unit_test(a_short_or_missing_stream_is_refused_by_name_and_draws_nothing),
        cmocka_unit_test(a_layer_gives_each_point_its_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
