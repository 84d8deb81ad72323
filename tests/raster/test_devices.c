/* Drawing without the pipeline, users' devices and the recorder. */
#include "raster/render_target.h"

static const rst_vertex six[6] = {{0, 0, 0, 1, 0}, {1, 5, 0, 1, 1}, {2, 0, 0, 1, 2},
                                  {3, 5, 0, 1, 3}, {4, 0, 0, 1, 4}, {5, 5, 0, 1, 5}};

static rst_recording record(rst_context *ctx, rst_device *recorder, const rst_screen_draw *draw)
{
    rst_recording recording;
    CHECK_OK(ctx, rst_device_begin(recorder, NULL));
    CHECK_OK(ctx, rst_device_draw(recorder, NULL, draw));
    CHECK_OK(ctx, rst_device_end(recorder));
    CHECK_OK(ctx, rst_recorder_read(recorder, &recording));
    return recording;
}

/* Each vertex's colour is its number. */
static void check_corners(rst_recording recording, const char *want)
{
    char got[64] = "";
    char *next = got;
    for (size_t i = 0; i < recording.primitive_count && i < 8; i++) {
        const rst_recorded *p = &recording.primitives[i];
        int corners = p->primitive == RST_TRIANGLES ? 3 : p->primitive == RST_LINES ? 2 : 1;
        for (int k = 0; k < corners; k++) {
            *next++ = (char)('0' + p->vertices[k].diffuse);
        }
        *next++ = ' ';
    }
    CHECK(strcmp(got, want) == 0, "\"%s\", not \"%s\"", got, want);
}

TEST(each_primitive_takes_its_vertices_in_the_stated_order)
{
    static const uint32_t backwards[5] = {5, 4, 3, 2, 1};
    static const char *const want[][2] = {
        [RST_TRIANGLES] = {"012 345 ", "543 "},
        [RST_TRIANGLE_STRIP] = {"012 321 234 543 ", "543 234 321 "},
        [RST_QUADS] = {"012 023 ", "543 532 "},
        [RST_LINES] = {"01 23 45 ", "54 32 "},
        [RST_POINTS] = {"0 1 2 3 4 5 ", "5 4 3 2 1 "},
    };
    rst_context *ctx = test_context((test_path){0});
    rst_device *recorder = NULL;
    CHECK_OK(ctx, rst_recorder_create(ctx, 8, 8, &recorder));
    for (rst_primitive kind = 0; kind <= RST_POINTS; kind++) {
        check_corners(record(ctx, recorder, &(rst_screen_draw){kind, six, 6}), want[kind][0]);
        check_corners(record(ctx, recorder, &(rst_screen_draw){kind, six, 6, backwards, 5}),
                      want[kind][1]);
    }
    rst_vertex broken[6];
    memcpy(broken, six, sizeof six);
    broken[0].y = NAN;
    broken[5].z = INFINITY;
    check_corners(record(ctx, recorder, &(rst_screen_draw){RST_TRIANGLE_STRIP, broken, 6}),
                  "321 234 ");
    rst_device_destroy(recorder);
    rst_context_destroy(ctx);
}

TEST(the_recorder_keeps_the_pass_states_ids_and_vertices)
{
    render_target c = target_open((test_path){0}, (rst_raster_desc){8, 8});
    rst_device *recorder = NULL;
    rst_recording got;
    CHECK_REFUSED(c.ctx, rst_recorder_read(c.device, &got), "recorder");
    CHECK_OK(c.ctx, rst_recorder_create(c.ctx, 30, 20, &recorder));
    CHECK_OK(c.ctx, rst_device_begin(recorder, &(rst_pass){.clear = {RED}}));
    for (uint32_t i = 0; i < 3; i++) {
        rst_vertex point = {1, 2, 0.5f, 0, RED, GREEN, 3, 4, 5, 6};
        rst_state state = {.blend = i, .depth_bias = 8192};
        CHECK_OK(c.ctx, rst_device_draw(recorder, &state,
                                        &(rst_screen_draw){RST_POINTS, &point, 1, .id = 7 + i}));
    }
    CHECK_OK(c.ctx, rst_device_end(recorder));
    CHECK_OK(c.ctx, rst_recorder_read(recorder, &got));
    CHECK(got.primitive_count == 3 && got.pass.clear.color == RED && got.pass.area.right == 30 &&
              got.pass.area.bottom == 20,
          "%zu primitives", got.primitive_count);
    for (uint32_t i = 0; i < 3; i++) {
        const rst_vertex want[3] = {{1, 2, 0.75f, 1, RED, GREEN, 3, 4, 5, 6}};
        const rst_recorded *p = &got.primitives[i];
        CHECK(p->id == 7 + i && p->state < got.state_count && got.states[p->state].blend == i &&
                  memcmp(p->vertices, want, sizeof want) == 0,
              "point %u", i);
    }
    rst_device_destroy(recorder);
    target_close(&c);
}

/* Writes a letter for each call, and fails at one of them. */
typedef struct call_log {
    rst_context *ctx;
    char calls[16], failing;
    float varyings[RST_MAX_VARYINGS];
} call_log;

static rst_result log_call(call_log *d, char call)
{
    d->calls[strlen(d->calls)] = call;
    return call == d->failing ? rst_fail(d->ctx, RST_ERR_IO, "out of ink") : RST_OK;
}

static rst_result log_begin(void *user, const rst_pass *pass)
{
    return log_call(user, pass->area.right == 8 ? 'b' : '?');
}

static rst_result log_draw(void *user, const rst_batch *batch)
{
    rst_vertex last = rst_batch_vertex(batch, batch->indices[2], ((call_log *)user)->varyings);
    rst_vertex none = rst_batch_vertex(batch, (uint32_t)batch->vertex_count, NULL);
    return log_call(user, last.diffuse == 2 && none.rhw == 0 ? 'd' : '?');
}

static rst_result log_end(void *user)
{
    return log_call(user, 'e');
}

static void log_destroy(void *user)
{
    log_call(user, 'x');
}

TEST(a_users_device_is_called_in_order_and_its_errors_reach_the_caller)
{
    static const float varyings[6] = {1, 2, 3, 4, 5, 6};
    static const char failing[] = "-bde";
    rst_context *ctx = test_context((test_path){0});
    for (int i = 0; i < 4; i++) {
        call_log d = {ctx, .failing = failing[i]};
        rst_device_desc desc = {8, 8, .user = &d, log_begin, log_draw, log_end, log_destroy};
        rst_device *device = NULL;
        CHECK_OK(ctx, rst_device_create(ctx, &desc, &device));
        rst_result result = rst_device_begin(device, NULL);
        if (result == RST_OK) {
            rst_screen_draw draw = {RST_TRIANGLES, six, 3, .varyings = varyings,
                                    .varying_count = 2};
            result = rst_device_draw(device, NULL, &draw);
            rst_result ended = rst_device_end(device);
            result = result == RST_OK ? ended : result;
            CHECK(d.varyings[0] == 5 && d.varyings[1] == 6, "the last vertex's varyings");
        }
        rst_device_destroy(device);
        CHECK(strcmp(d.calls, d.failing == 'b' ? "bx" : "bdex") == 0, "calls: %s", d.calls);
        CHECK(i ? result == RST_ERR_IO && strstr(rst_error_message(ctx), "out of ink")
                : result == RST_OK,
              "failing at %c: %s", d.failing, rst_error_message(ctx));
    }
    call_log d = {ctx};
    rst_device *device = NULL;
    CHECK_REFUSED(ctx,
                  rst_device_create(
                      ctx, &(rst_device_desc){8, 8, .user = &d, .destroy = log_destroy}, &device),
                  "draw");
    CHECK(!device && !d.calls[0], "calls: %s", d.calls);
    rst_context_destroy(ctx);
}

static void never_run(const rst_fragments *fragments)
{
    (void)fragments;
    abort();
}

TEST(bad_draws_and_states_are_refused_and_draw_nothing)
{
    static const rst_vertex far[6] = {
        {-9, -9, 0, 1, RED}, {-9, 99, 0, 1, RED}, {99, -9, 0, 1, RED}, {0, 0}, {0, 9}, {1e9f, 0}};
    static const uint32_t indices[6] = {0, 1, 2, 0, 1, 3};
    static const rst_shader hungry = {never_run, .varyings = 2};
    static const rst_shader empty = {0};
    static const rst_state bad[] = {
        {.cull = 3},
        {.fill = 2},
        {.shade = 3},
        {.depth = 3},
        {.depth_compare = 9},
        {.blend = RST_BLEND_FUNCTIONS + 1},
        {.alpha_compare = 9},
        {.alpha_reference = 256},
        {.texture_factor = 256},
        {.fog.mode = 5},
        {.blend = RST_BLEND_FACTORS, .source_factor = RST_FACTOR_ALPHA_SATURATE + 1},
        {.line_width = -1},
        {.line_tolerance = NAN},
        {.flags = 1 << 30},
        {.keep = RST_KEEP_SAMPLE_0 << 4},
        {.logic_op = RST_LOGIC_SET + 1},
        {.alpha_function.equation = RST_EQUATION_MAX + 1},
        {.back_stencil.on_pass = RST_STENCIL_DECREMENT_WRAP + 1},
        {.stencil.reference = 256},
        {.depth_offset.slope = INFINITY},
        {.stages[3] = {.first_varying = RST_MAX_VARYINGS - 1, .varying_count = 2}},
        {.stages[2].varying_count = 1},
        {.flags = RST_STATE_SORT_FRAGMENTS, .stencil.on_pass = RST_STENCIL_ZERO},
        {.point_size = -1},
        {.point_size = NAN},
        {.point_size = RST_MAX_POINT_SIZE + 1},
        {.shader = &hungry},
        {.shader = &empty},
    };
    render_target c = target_open((test_path){0}, (rst_raster_desc){8, 8});
    const rst_screen_draw good = {RST_TRIANGLES, far, 3};
    CHECK_REFUSED(c.ctx, rst_device_draw(c.device, NULL, &good), "begin");
    CHECK_REFUSED(c.ctx, rst_device_end(c.device), "begin");
    target_begin(&c, (rst_clear){BLUE});
    CHECK_REFUSED(c.ctx, rst_device_begin(c.device, NULL), "pass");
    CHECK_REFUSED(c.ctx, rst_device_draw(c.device, NULL, NULL), "");
    CHECK_REFUSED(
        c.ctx,
        rst_device_draw(c.device, NULL, &(rst_screen_draw){RST_TRIANGLES, far, 3, indices, 6}),
        "ind");
    CHECK_REFUSED(c.ctx,
                  rst_device_draw(c.device, NULL, &(rst_screen_draw){RST_POLYGON + 1, far, 3}),
                  "primitive");
    for (size_t i = 0; i < COUNT(bad); i++) {
        CHECK(rst_device_draw(c.device, &bad[i], &good) == RST_ERR_ARGUMENT, "state %zu", i);
    }
    target_end(&c);
    for (size_t at = 0; at < c.area; at++) {
        CHECK(c.pixels[at] == BLUE, "pixel %zu is %08x", at, c.pixels[at]);
    }
    target_close(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_primitive_takes_its_vertices_in_the_stated_order),
        cmocka_unit_test(the_recorder_keeps_the_pass_states_ids_and_vertices),
        cmocka_unit_test(a_users_device_is_called_in_order_and_its_errors_reach_the_caller),
        cmocka_unit_test(bad_draws_and_states_are_refused_and_draw_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
