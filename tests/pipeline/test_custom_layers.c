/* Users' layers and factories. */
#include "pipeline/fixture.h"

#include <stdatomic.h>

enum {
    VERTICES = 3000
};

typedef struct counts {
    atomic_int runs, faults;
    int destroyed;
} counts;

static uint32_t word_at(const rst_stream *stream, size_t index)
{
    uint32_t word;
    memcpy(&word, (const char *)stream->data + index * stream->stride, sizeof word);
    return word;
}

/* Adds its stream, the colours before it and a data table's first word. It writes the padding. */
static void add_words(const rst_layer_call *call)
{
    counts *seen = call->user;
    seen->runs++;
    seen->faults += call->dependencies[2].data != NULL || call->object->m[14] != -3;
    for (size_t i = 0; i < (call->count + 15) / 16 * 16; i++) {
        uint32_t vertex = call->vertices[i];
        seen->faults += vertex >= call->vertex_count ||
                        (i >= call->count && vertex != call->vertices[call->count - 1]);
        ((uint32_t *)call->output)[i] = word_at(&call->streams[0], vertex) +
                                        word_at(&call->dependencies[0], vertex) +
                                        word_at(&call->dependencies[1], 0);
    }
}

static void count_destruction(void *user)
{
    ((counts *)user)->destroyed++;
}

static rst_layer adder(counts *seen, bool works_on_ranges)
{
    return (rst_layer){
        .name = "adder",
        .provides = RST_ROLE_COLORS,
        .streams = {{"addends", sizeof(uint32_t)}},
        .dependencies = {{RST_ROLE_COLORS}, {RST_ROLE_DATA, 7}, {RST_ROLE_UV, .optional = true}},
        .run = add_words,
        .works_on_ranges = works_on_ranges,
        .destroy = count_destruction,
        .user = seen,
    };
}

/* Two adders in a row give 2 * vertex + 1 + 2 * 10000. */
static void check_adders(int kinds, bool indexed)
{
    static const rst_vec3 origin;
    static const uint32_t words[3] = {1, 10000, 55};
    static uint32_t numbers[VERTICES];
    static uint32_t backwards[VERTICES];
    for (uint32_t i = 0; i < VERTICES; i++) {
        numbers[i] = backwards[VERTICES - 1 - i] = i;
    }
    counts seen[2] = {{0}, {0}};
    const rst_layer layers[2] = {adder(&seen[0], kinds & 1), adder(&seen[1], kinds & 2)};
    fixture s = fixture_open_recorder((test_path){.threads = 3}, 64, 64, NULL);
    const rst_material *material =
        MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_DATA, 7, .size = 4},
                 {RST_LAYER_DATA, 8, .size = 4}, {.custom = &layers[0]}, {.custom = &layers[1]},
                 {RST_LAYER_DRAW});
    rst_draw draw = {RST_POINTS,
                     VERTICES,
                     {constant_stream(&origin),
                      constant_stream(words),
                      {&words[1], 1},
                      {&words[2], 1},
                      {numbers, VERTICES},
                      {numbers, VERTICES}},
                     .indices32 = indexed ? backwards : NULL,
                     .index_count = indexed ? VERTICES : 0};
    rst_stack_translate(rst_view_object(s.view), 0, 0, -3);
    fixture_begin(&s);
    fixture_draw(&s, material, &draw);
    const int early[2] = {seen[0].runs, seen[1].runs};
    rst_stack_reset(rst_view_object(s.view));
    fixture_end(&s);
    rst_recording got = fixture_recording(&s, VERTICES);
    for (uint32_t i = 0; i < VERTICES; i++) {
        uint32_t color = got.primitives[i].vertices[0].diffuse;
        CHECK(color == 2 * (indexed ? backwards[i] : i) + 20001, "kinds %d: point %u is %u", kinds,
              i, color);
    }
    fixture_close(&s);
    for (int i = 0; i < 2; i++) {
        CHECK(seen[i].faults == 0 && seen[i].destroyed == 1 &&
                  (layers[i].works_on_ranges || (early[i] == 1 && seen[i].runs == 1)),
              "kinds %d, layer %d: %d faults, %d runs", kinds, i, seen[i].faults, seen[i].runs);
    }
}

TEST(layers_get_their_streams_and_dependencies_whether_or_not_they_work_on_ranges)
{
    for (int i = 0; i < 8; i++) {
        check_adders(i % 4, i >= 4);
    }
}

static void place_on_a_row(const rst_layer_call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        ((rst_vec3 *)call->output)[i] = (rst_vec3){(float)call->vertices[i] / 32, 0, -1};
    }
}

static void paint_green(const rst_layer_call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        ((uint32_t *)call->output)[i] = GREEN;
    }
}

TEST(layers_provide_positions_and_compute_only_the_vertex_list)
{
    static const rst_vec3 origin = {0, 0, -1};
    static const uint32_t list[2] = {3, 1};
    for (int ranges = 0; ranges < 2; ranges++) {
        fixture s = fixture_open_recorder(
            (test_path){0}, 64, 64, &(rst_view_desc){.projection = {RST_PROJECTION_ORTHOGRAPHIC}});
        const rst_layer row = {"row", RST_ROLE_POSITIONS, .run = place_on_a_row,
                               .works_on_ranges = ranges};
        const rst_layer green = {"green", RST_ROLE_COLORS, .run = paint_green,
                                 .works_on_ranges = ranges};
        fixture_pass(&s, MATERIAL(&s, {.custom = &row}, {RST_LAYER_DRAW}),
                     &(rst_draw){RST_POINTS, 20});
        for (int i = 0; i < 20; i++) {
            float x = fixture_recording(&s, 20).primitives[i].vertices[0].x;
            CHECK(x == 31.5f + (float)i, "ranges %d: point %d is at %g", ranges, i, x);
        }
        rst_draw draw = {
            RST_POINTS, 5, {constant_stream(&origin)}, .vertex_list = list, .vertex_list_count = 2};
        const rst_material *material =
            MATERIAL(&s, {RST_LAYER_COORDS}, {.custom = &green}, {RST_LAYER_DRAW});
        fixture_pass(&s, material, &draw);
        for (int i = 0; i < 5; i++) {
            uint32_t color = fixture_recording(&s, 5).primitives[i].vertices[0].diffuse;
            CHECK(color == (i % 2 ? GREEN : 0), "ranges %d: point %d is %08x", ranges, i, color);
        }
        draw.vertex_count = 3;
        fixture_begin(&s);
        CHECK_REFUSED(s.ctx, rst_view_draw(s.view, material, &draw), "list");
        fixture_end(&s);
        fixture_close(&s);
    }
}

enum {
    GO_ON,
    STOP,
    FAIL,
    BREAK_STATE
};

static rst_result obey(rst_context *ctx, const rst_layer_call *call, rst_state *state, bool *stop)
{
    uint32_t order = word_at(&call->streams[0], 0);
    state->blend = order == BREAK_STATE ? 99 : RST_BLEND_MULTIPLY;
    *stop = order == STOP;
    return order == FAIL ? rst_fail(ctx, RST_ERR_LIMIT, "not today") : RST_OK;
}

TEST(prepare_changes_the_state_stops_the_chain_or_cancels_the_draw)
{
    static const rst_vec3 point = {0, 0, -1};
    static const rst_layer gate = {"gate", .streams = {{"order", 4, true}}, .prepare = obey};
    static const rst_result results[] = {RST_OK, RST_OK, RST_ERR_LIMIT, RST_ERR_ARGUMENT};
    static const size_t passes[] = {2, 1, 0, 0};
    fixture s = fixture_open_recorder((test_path){0}, 64, 64, NULL);
    const rst_material *material =
        MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_DRAW}, {.custom = &gate}, {RST_LAYER_DRAW});
    for (uint32_t order = GO_ON; order <= BREAK_STATE; order++) {
        fixture_begin(&s);
        rst_result result =
            rst_view_draw(s.view, material, &(rst_draw){RST_POINTS, 1, {{&point, 1}, {&order, 1}}});
        CHECK(result == results[order] &&
                  (order != FAIL || strstr(rst_error_message(s.ctx), "not today")),
              "order %u: %s", order, rst_error_message(s.ctx));
        fixture_end(&s);
        rst_recording got = fixture_recording(&s, passes[order]);
        for (size_t i = 0; i < got.primitive_count; i++) {
            CHECK(got.states[got.primitives[i].state].blend ==
                      (i ? RST_BLEND_MULTIPLY : RST_BLEND_OVER),
                  "order %u, pass %zu", order, i);
        }
    }
    fixture_close(&s);
}

/* Makes its type into a layer that passes its stream on in one role. */
typedef struct maker {
    uint32_t type;
    rst_role role;
    rst_result result;
} maker;

static rst_result make_layer(void *user, const rst_layer_desc *desc, rst_layer *layer)
{
    const maker *m = user;
    if (desc->type != m->type) {
        return RST_ERR_UNSUPPORTED;
    }
    if (m->result == RST_OK) {
        *layer =
            (rst_layer){"made", m->role, .streams = {{"words", 4}}, .destroy = count_destruction,
                        .user = *(counts *const *)desc->parameter};
    }
    return m->result;
}

TEST(factories_are_asked_last_to_first_and_before_the_built_in_layers)
{
    static const rst_vec3 point = {0, 0, -1};
    static const uint32_t words[2] = {RED, GREEN};
    maker makers[3] = {{RST_LAYER_FIRST_CUSTOM, RST_ROLE_SPECULAR},
                       {RST_LAYER_FIRST_CUSTOM, RST_ROLE_COLORS},
                       {RST_LAYER_COLORS, RST_ROLE_SPECULAR}};
    const rst_factory factories[3] = {
        {make_layer, &makers[0]}, {make_layer, &makers[1]}, {make_layer, &makers[2]}};
    counts *seen = &(counts){0};
    rst_material_desc desc = {{{RST_LAYER_COORDS},
                               {RST_LAYER_FIRST_CUSTOM, .parameter = &seen},
                               {RST_LAYER_COLORS, .parameter = &seen},
                               {RST_LAYER_DRAW}},
                              factories,
                              3};
    fixture s = fixture_open_recorder((test_path){0}, 64, 64, NULL);
    fixture_pass(&s, fixture_material(&s, &desc),
                 &(rst_draw){RST_POINTS, 1, {{&point, 1}, {words, 1}, {words + 1, 1}}});
    rst_vertex got = fixture_recording(&s, 1).primitives[0].vertices[0];
    CHECK(got.diffuse == RED && got.specular == GREEN, "%08x and %08x", got.diffuse, got.specular);

    makers[2].result = RST_ERR_IO;
    rst_material *material = NULL;
    CHECK(rst_material_create(s.ctx, &desc, &material) == RST_ERR_IO && seen->destroyed == 1,
          "%d destroyed", seen->destroyed);
    fixture_close(&s);
    CHECK(seen->destroyed == 3, "%d destroyed", seen->destroyed);
}

TEST(messages_use_a_layers_own_names)
{
    counts seen = {0};
    const rst_layer layer = adder(&seen, true);
    static const rst_vec3 points[2];
    static const uint32_t word;
    fixture s = fixture_open_recorder((test_path){0}, 64, 64, NULL);
    rst_material_desc desc = {{{RST_LAYER_COORDS},
                               {RST_LAYER_COLORS},
                               {RST_LAYER_DATA, 8, .size = 4},
                               {.custom = &layer},
                               {RST_LAYER_DRAW}}};
    rst_material *material = NULL;
    CHECK_REFUSED(s.ctx, rst_material_create(s.ctx, &desc, &material), "adder");
    CHECK(seen.destroyed == 1, "%d destroyed", seen.destroyed);
    desc.layers[2].id = 7;
    rst_draw draw = {RST_POINTS, 2, {{points, 2}, constant_stream(&word), {&word, 1}, {&word, 1}}};
    fixture_begin(&s);
    CHECK_REFUSED(s.ctx, rst_view_draw(s.view, fixture_material(&s, &desc), &draw), "addends");
    fixture_end(&s);
    fixture_close(&s);
}

static void shift_right(const rst_layer_call *call)
{
    ++*(int *)call->user;
    rst_work_vertex *out = call->output;
    const rst_stream *work = &call->dependencies[0];
    for (size_t i = 0; i < call->count; i++) {
        memcpy(&out[i], (const char *)work->data + call->vertices[i] * work->stride, sizeof out[i]);
        out[i].point.x += out[i].point.z; /* half the viewport */
        CHECK(rst_work_vertex_update(call->volume, &out[i]) == RST_OK, "vertex %zu", i);
        out[i].code |= call->vertices[i] >= 3 ? RST_CLIP_FAR : 0;
    }
}

/* At 90 degrees, x = -z is the right edge. */
TEST(a_layer_changes_work_vertices_and_codes_unless_an_exact_view_rejected_the_draw)
{
    const rst_vec3 points[9] = {{-5, 0, -2}, {-3, 0, -2}, {-3, 1, -2}, {-5, 0, -2},
                                {-3, 0, -2}, {-3, 1, -2}, {-1, 0, -2}};
    for (int i = 0; i < 4; i++) {
        const bool exact = i & 1, partly_visible = i & 2;
        int calls = 0;
        const rst_layer layer = {"shift", RST_ROLE_WORK_VERTICES,
                                 .dependencies = {{RST_ROLE_WORK_VERTICES}}, .run = shift_right,
                                 .user = &calls};
        fixture s = fixture_open_recorder(
            (test_path){0}, 100, 100,
            &(rst_view_desc){.projection = {.fov = 90, 1, 1, 9}, .exact = exact});
        const rst_material *material =
            MATERIAL(&s, {RST_LAYER_COORDS}, {.custom = &layer}, {RST_LAYER_DRAW});
        const rst_draw draw = {RST_TRIANGLES, 6 + partly_visible, {{points, 9}}};
        fixture_pass(&s, material, &draw);
        const bool stopped = exact && !partly_visible;
        const rst_recording seen = fixture_recording(&s, !stopped);
        CHECK(calls == !stopped, "case %d: %d calls", i, calls);
        const float want = exact ? 25.01f : 24.5f;
        CHECK(stopped || fabsf(seen.primitives->vertices[1].x - want) < 1e-3f, "case %d: X is %g",
              i, seen.primitives->vertices[1].x);
        CHECK_OK(s.ctx, rst_view_set_geometry(s.view, &(rst_geometry_state){.flip_y = true}));
        fixture_begin(&s);
        CHECK_REFUSED(s.ctx, rst_view_draw(s.view, material, &draw), "work vertices");
        fixture_close(&s);
    }
}

/* Positions that only feed another layer are not what is drawn, so they stop nothing. */
static void move_into_view(const rst_layer_call *call)
{
    for (size_t i = 0; i < call->count; i++) {
        ((rst_vec3 *)call->output)[i] = (rst_vec3){0, 0, -2};
    }
}

TEST(an_exact_view_stops_only_for_positions_that_it_transforms)
{
    const rst_layer layer = {"move", RST_ROLE_POSITIONS, .dependencies = {{RST_ROLE_POSITIONS}},
                             .run = move_into_view, .works_on_ranges = true};
    const rst_vec3 behind = {0, 0, 5};
    fixture s = fixture_open_recorder(
        (test_path){0}, 9, 9, &(rst_view_desc){.projection = {.fov = 90, 1, 1, 9}, .exact = true});
    const rst_draw draw = {RST_POINTS, 1, {{&behind, 1}}};
    fixture_pass(&s, MATERIAL(&s, {RST_LAYER_COORDS}, {.custom = &layer}, {RST_LAYER_DRAW}), &draw);
    fixture_recording(&s, 1);
    fixture_pass(
        &s,
        MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_DRAW}, {.custom = &layer}, {RST_LAYER_DRAW}),
        &draw);
    fixture_recording(&s, 0);
    fixture_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            layers_get_their_streams_and_dependencies_whether_or_not_they_work_on_ranges),
        cmocka_unit_test(layers_provide_positions_and_compute_only_the_vertex_list),
        cmocka_unit_test(prepare_changes_the_state_stops_the_chain_or_cancels_the_draw),
        cmocka_unit_test(factories_are_asked_last_to_first_and_before_the_built_in_layers),
        cmocka_unit_test(messages_use_a_layers_own_names),
        cmocka_unit_test(
            a_layer_changes_work_vertices_and_codes_unless_an_exact_view_rejected_the_draw),
        cmocka_unit_test(an_exact_view_stops_only_for_positions_that_it_transforms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
