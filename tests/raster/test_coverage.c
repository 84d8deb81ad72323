/* Which pixels and samples a primitive covers. */
#include "raster/reference.h"
#include "raster/render_target.h"

enum {
    TRIANGLES = 12
};

/* Adds the colour, so that a pixel counts its hits. */
static const rst_state counting = {
    .cull = RST_CULL_NONE, .depth = RST_DEPTH_OFF, .blend = RST_BLEND_FACTORS};

static rst_vertex random_corner(test_random *random, rst_vec2 center, float reach, float grid)
{
    float x = center.x + random_between(random, -reach, reach);
    float y = center.y + random_between(random, -reach, reach);
    return (rst_vertex){rintf(x * grid) / grid, rintf(y * grid) / grid, 0.5f, 1};
}

static rst_vec2 random_place(test_random *random, const render_target *c)
{
    float x = random_between(random, -2, (float)c->width + 1);
    return (rst_vec2){x, random_between(random, -2, (float)c->height + 1)};
}

/* Beyond it triangles are clipped, and their new vertices snap anew. */
static const struct {
    float low, high;
} guard_band = {-16384, 32768};

/* Coarse grids put edges through pixel centres and samples; the finest needs snapping. */
static void random_triangle(test_random *random, const render_target *c, rst_vertex t[3])
{
    static const float grids[] = {1, 2, 8, 256, 4096};
    const float reaches[] = {0.7f, 2, 5, 20, 70, 300, 5000, guard_band.high, 4 * guard_band.high};
    float grid = grids[random_below(random, COUNT(grids))];
    float reach = reaches[random_below(random, COUNT(reaches))];
    rst_vec2 center = random_place(random, c);
    for (int i = 0; i < 3; i++) {
        t[i] = random_corner(random, center, reach, grid);
    }
    uint32_t shape = random_below(random, 6);
    if (shape < 3) { /* an edge, however long, crosses the render target */
        t[1] = random_corner(random, (rst_vec2){2 * center.x - t[0].x, 2 * center.y - t[0].y}, 1,
                             grid);
    }
    if (shape == 0) { /* a sliver */
        t[2] = random_corner(random, (rst_vec2){t[1].x, t[1].y}, 1, grid);
    } else if (shape == 3) {
        t[1].x = t[0].x;
        t[2].y = t[0].y;
    }
    for (int i = 0; i < 3; i++) {
        t[i].x = fminf(fmaxf(t[i].x, guard_band.low), guard_band.high);
        t[i].y = fminf(fmaxf(t[i].y, guard_band.low), guard_band.high);
    }
}

static bool is_culled(rst_cull cull, const snapped *t)
{
    return cull == (snapped_area(t) > 0 ? RST_CULL_CLOCKWISE : RST_CULL_COUNTERCLOCKWISE);
}

/* Blue is the sum over the samples of all their hits, or of the last triangle's number. */
static void expect_triangles(const render_target *c, const rst_state *state,
                             const rst_vertex *corners, int samples, uint32_t *hits, uint32_t *last)
{
    snapped triangles[TRIANGLES];
    for (size_t i = 0; i < TRIANGLES; i++) {
        triangles[i] = snap_triangle(&corners[3 * i]);
    }
    for (int at = 0; at < (int)c->area; at++) {
        int x = at % c->width;
        int y = at / c->width;
        uint32_t taken = 0;
        hits[at] = last[at] = 0;
        for (int i = TRIANGLES - 1; i >= 0 && in_rect(state->scissor, x, y); i--) {
            if (!is_culled(state->cull, &triangles[i])) {
                uint32_t covered = reference_coverage(&triangles[i], x, y, samples);
                hits[at] += __builtin_popcount(covered);
                last[at] += __builtin_popcount(covered & ~taken) * (i + 1);
                taken |= covered;
            }
        }
    }
}

static void check_blue(const render_target *c, const uint32_t *want, const char *what,
                       uint32_t seed)
{
    for (size_t at = 0; at < c->area; at++) {
        CHECK((c->pixels[at] & 0xff) == want[at], "%s, seed %u, %s: (%zu, %zu) is %u, not %u", what,
              seed, target_name(c), at % c->width, at / c->width, c->pixels[at] & 0xff, want[at]);
    }
}

/* Opaque triangles take another way through the device than blended ones, so both are drawn. */
static void check_triangles(render_target *targets, size_t count, int samples, uint32_t seed)
{
    test_random random = {seed};
    rst_vertex corners[3 * TRIANGLES];
    for (size_t i = 0; i < TRIANGLES; i++) {
        random_triangle(&random, targets, &corners[3 * i]);
    }
    rst_state state = {.cull = seed % 4 < 3 ? seed % 4 : RST_CULL_NONE,
                       .scissor = {-5, -5, 20000, 20000}};
    if (seed % 3 == 0) {
        rst_vec2 at = random_place(&random, targets);
        state.scissor = (rst_rect){(int)at.x / 2, (int)at.y / 2, (int)at.x + 9, (int)at.y + 9};
    }
    uint32_t *want[2] = {test_array(targets->area, 4), test_array(targets->area, 4)};
    expect_triangles(targets, &state, corners, samples, want[0], want[1]);
    for (int opaque = 0; opaque < 2; opaque++) {
        state.blend = opaque ? RST_BLEND_OFF : RST_BLEND_FACTORS;
        for (uint32_t i = 0; i < 3 * TRIANGLES; i++) {
            corners[i].diffuse = samples * (opaque ? i / 3 + 1 : 1);
        }
        for (render_target *c = targets; c < targets + count; c++) {
            target_begin(c, (rst_clear){0});
            target_draw(c, &state, RST_TRIANGLES, corners, COUNT(corners));
            target_end(c);
            check_blue(c, want[opaque], opaque ? "opaque" : "blended", seed);
        }
        free(want[opaque]);
    }
}

static void check_targets(int samples, uint32_t seeds)
{
    static const int sizes[][2] = {{1, 1}, {3, 70}, {67, 5}, {64, 64}, {131, 77}};
    test_path paths[TEST_MAX_PATHS];
    render_target targets[TEST_MAX_PATHS];
    size_t count = test_few_paths(paths);
    for (uint32_t size = 0; size < COUNT(sizes); size++) {
        rst_raster_desc desc = {sizes[size][0], sizes[size][1], .samples = samples};
        for (size_t i = 0; i < count; i++) {
            targets[i] = target_open(paths[i], desc);
        }
        for (uint32_t seed = 0; seed < seeds; seed++) {
            check_triangles(targets, count, samples, 1000 * size + seed);
        }
        for (size_t i = 0; i < count; i++) {
            target_close(&targets[i]);
        }
    }
}

TEST(triangles_cover_what_the_integer_reference_covers)
{
    check_targets(1, 100);
}

TEST(four_samples_lie_in_the_standard_pattern)
{
    check_targets(4, 40);
}

TEST(the_largest_targets_are_covered_to_their_ends)
{
    for (int tall = 0; tall < 2; tall++) {
        rst_raster_desc desc = {tall ? 2 : RST_MAX_SIZE, tall ? RST_MAX_SIZE : 2};
        render_target c = target_open((test_path){0}, desc);
        for (uint32_t seed = 0; seed < 6; seed++) {
            check_triangles(&c, 1, 1, seed);
        }
        target_close(&c);
    }
}

/* Strips over a jittered grid that reaches past the render target. */
static void draw_mesh(const render_target *c, test_random *random, float cell, float grid)
{
    size_t side = (size_t)((float)c->width / cell) + 4;
    rst_vertex *strip = test_array(2 * side, sizeof *strip);
    for (size_t row = 0; row < side; row++) {
        for (size_t i = 0; i < side; i++) {
            rst_vec2 at = {((float)i - 1) * cell - 1, ((float)row - 1) * cell - 1};
            strip[2 * i] = strip[2 * i + 1];
            strip[2 * i + 1] = random_corner(random, at, cell / 6, grid);
            strip[2 * i + 1].diffuse = 4;
        }
        target_draw(c, &counting, RST_TRIANGLE_STRIP, strip, row ? 2 * side : 0);
    }
    free(strip);
}

TEST(shared_edges_leave_no_crack_and_no_double_hit)
{
    static const float cells[] = {1, 3, 8, 40};
    for (uint32_t seed = 0; seed < 16; seed++) {
        test_random random = {seed};
        render_target c =
            target_open((test_path){0}, (rst_raster_desc){90, 90, .samples = seed & 4 ? 4 : 1});
        target_begin(&c, (rst_clear){0});
        draw_mesh(&c, &random, cells[seed % 4], seed & 8 ? 1 : 1024);
        target_end(&c);
        for (size_t at = 0; at < c.area; at++) {
            CHECK(c.pixels[at] == 4, "seed %u: pixel %zu is %08x", seed, at, c.pixels[at]);
        }
        target_close(&c);
    }
}

/* Either pixel is right where the line passes midway between two. */
static void check_line(const render_target *c, const rst_vertex ends[2], uint32_t seed)
{
    bool steep = fabsf(ends[1].y - ends[0].y) > fabsf(ends[1].x - ends[0].x);
    const double along[2] = {steep ? ends[0].y : ends[0].x, steep ? ends[1].y : ends[1].x};
    const double across[2] = {steep ? ends[0].x : ends[0].y, steep ? ends[1].x : ends[1].y};
    for (int step = 0; step < c->width; step++) {
        double fraction = (step - along[0]) / (along[1] - along[0]);
        double ideal = across[0] + fraction * (across[1] - across[0]);
        bool reached = fraction >= 0 && fraction < 1;
        uint32_t hits = 0;
        for (int i = 0; i < c->width; i++) {
            uint32_t pixel = steep ? target_at(c, i, step) : target_at(c, step, i);
            CHECK(!pixel || (reached && fabs(i - ideal) <= 0.501), "seed %u, %s: step %d lights %d",
                  seed, target_name(c), step, i);
            hits += pixel;
        }
        bool visible = reached && ideal > -0.499 && ideal < c->width - 0.501;
        CHECK(hits <= 1 && hits >= visible, "seed %u, %s: step %d has %u hits", seed,
              target_name(c), step, hits);
    }
}

TEST(lines_light_one_pixel_per_step_without_the_last)
{
    static const float reaches[] = {2, 10, 80, 9000};
    test_path paths[TEST_MAX_PATHS];
    for (size_t path = test_isa_paths(paths); path-- > 0;) {
        render_target c = target_open(paths[path], (rst_raster_desc){70, 70});
        for (uint32_t seed = 0; seed < 500; seed++) {
            test_random random = {seed};
            rst_vec2 center = random_place(&random, &c);
            rst_vertex ends[2];
            float grid = seed & 4 ? 256 : 1;
            ends[0] = random_corner(&random, center, reaches[seed % 4], grid);
            center = (rst_vec2){2 * center.x - ends[0].x, 2 * center.y - ends[0].y};
            ends[1] = random_corner(&random, center, 3, grid);
            ends[0].diffuse = ends[1].diffuse = 1;
            rst_state state = {.blend = seed & 8 ? RST_BLEND_OFF : RST_BLEND_FACTORS};
            target_begin(&c, (rst_clear){0});
            target_draw(&c, &state, RST_LINES, ends, 2);
            target_end(&c);
            check_line(&c, ends, seed);
        }
        target_close(&c);
    }
}

TEST(points_are_squares_around_their_position)
{
    static const float sizes[] = {0, 1, 2, 3, 4.5f, 30, RST_MAX_POINT_SIZE};
    render_target c = target_open((test_path){0}, (rst_raster_desc){70, 70});
    uint32_t *want = test_array(c.area, sizeof *want);
    for (uint32_t seed = 0; seed < 300; seed++) {
        test_random random = {seed};
        rst_state state = {.blend = seed & 1 ? RST_BLEND_OFF : RST_BLEND_FACTORS,
                           .point_size = sizes[seed % COUNT(sizes)]};
        float half = fmaxf(state.point_size, 1) / 2;
        rst_vertex point = random_corner(&random, random_place(&random, &c), half, 4);
        point.diffuse = 1;
        for (int at = 0; at < (int)c.area; at++) {
            int row = at / c.width;
            rst_vec2 offset = {(float)(at % c.width) - point.x, (float)row - point.y};
            want[at] = offset.x >= -half && offset.x < half && offset.y >= -half && offset.y < half;
        }
        target_begin(&c, (rst_clear){0});
        target_draw(&c, &state, RST_POINTS, &point, 1);
        target_end(&c);
        check_blue(&c, want, "point", seed);
    }
    free(want);
    target_close(&c);
}

TEST(wireframe_is_the_edges_of_triangles_that_are_not_culled)
{
    render_target c = target_open((test_path){0}, (rst_raster_desc){90, 70});
    const uint64_t empty = target_hash(&c, 0);
    int drawn = 0;
    for (uint32_t seed = 0; seed < 60; seed++) {
        test_random random = {seed};
        rst_vertex t[3];
        for (int i = 0; i < 3; i++) {
            t[i] = random_corner(&random, (rst_vec2){45, 35}, 50, 256);
            t[i].diffuse = WHITE;
        }
        snapped shape = snap_triangle(t);
        rst_state state = {.cull = seed % 3, .fill = RST_FILL_WIREFRAME};
        target_begin(&c, (rst_clear){0});
        target_draw(&c, &state, RST_TRIANGLES, t, 3);
        target_end(&c);
        uint64_t wire = target_hash(&c, 0);
        drawn += wire != empty;
        const rst_vertex edges[6] = {t[0], t[1], t[1], t[2], t[2], t[0]};
        target_begin(&c, (rst_clear){0});
        target_draw(&c, NULL, RST_LINES, edges, is_culled(state.cull, &shape) ? 0 : 6);
        target_end(&c);
        CHECK(target_hash(&c, 0) == wire, "seed %u", seed);
    }
    CHECK(drawn > 20 && drawn < 60, "%d triangles show", drawn);
    target_close(&c);
}

TEST(lines_and_points_stay_in_the_scissor_and_keep_their_area_with_four_samples)
{
    const rst_vertex line[2] = {{-50, 3.3f, .diffuse = 4}, {150, 58.1f, .diffuse = 4}};
    const rst_vertex point = {9.5f, 59.3f, .diffuse = 4};
    rst_state state = counting;
    state.scissor = (rst_rect){10, 0, 67, 70};
    state.point_size = 6;
    for (int samples = 1; samples <= 4; samples += 3) {
        render_target c =
            target_open((test_path){0}, (rst_raster_desc){70, 70, .samples = samples});
        target_begin(&c, (rst_clear){0});
        target_draw(&c, &state, RST_LINES, line, 2);
        target_draw(&c, &state, RST_POINTS, &point, 1);
        target_end(&c);
        for (int x = 0; x < c.width; x++) {
            uint32_t quarters = 0;
            for (int y = 0; y < c.height; y++) {
                quarters += target_at(&c, x, y);
            }
            uint32_t want = in_rect(state.scissor, x, 0) ? 4 + (x < 13 ? 24 : 0) : 0;
            CHECK(quarters == want, "%d samples: column %d has %u", samples, x, quarters);
        }
        target_close(&c);
    }
}

/* Few vertices, but an entry in many tiles for each: the bins fill before the geometry does. */
TEST(many_triangles_that_cross_many_tiles_are_all_drawn)
{
    const float end = RST_MAX_SIZE;
    const rst_vertex sliver[3] = {
        {-1, 0.4f, .diffuse = 1}, {-1, -0.4f, .diffuse = 1}, {end, 0, .diffuse = 1}};
    render_target c = target_open((test_path){.threads = 3}, (rst_raster_desc){RST_MAX_SIZE, 1});
    static rst_vertex corners[3 * 750];
    for (size_t i = 0; i < COUNT(corners); i++) {
        corners[i] = sliver[i % 3];
        corners[i].diffuse <<= i / 3 % 3 * 8;
    }
    target_begin(&c, (rst_clear){0});
    target_draw(&c, &counting, RST_TRIANGLES, corners, COUNT(corners));
    target_end(&c);
    for (size_t x = 0; x < c.area; x++) {
        CHECK(c.pixels[x] == 250 * 0x10101, "column %zu is %08x", x, c.pixels[x]);
    }
    target_close(&c);
}

TEST(a_perpendicular_width_is_the_same_at_every_slope)
{
    enum {
        SIDE = 200,
        WIDTH_ACROSS = 9
    };
    render_target c = target_open((test_path){0}, (rst_raster_desc){SIDE, SIDE});
    const rst_state state = {.flags = RST_STATE_PERPENDICULAR_WIDTH, .line_width = WIDTH_ACROSS};
    for (int turn = 0; turn < 20; turn++) {
        const float dx = cosf(0.32f * (float)turn), dy = sinf(0.32f * (float)turn);
        const rst_vertex ends[2] = {{100 - 90 * dx, 100 - 90 * dy, 0, 1, WHITE},
                                    {100 + 90 * dx, 100 + 90 * dy, 0, 1, WHITE}};
        target_begin(&c, (rst_clear){0});
        target_draw(&c, &state, RST_LINES, ends, 2);
        target_end(&c);
        for (int at = 0; at < SIDE * SIDE; at++) {
            const int x = at % SIDE - 100, y = at / SIDE - 100;
            const float along = (float)x * dx + (float)y * dy;
            const float past_side = fabsf((float)y * dx - (float)x * dy) - WIDTH_ACROSS / 2.0f;
            CHECK(fabsf(along) > 80 || fabsf(past_side) < 0.02f ||
                      (c.pixels[at] != 0) == (past_side < 0),
                  "turn %d, pixel %d", turn, at);
        }
    }
    target_close(&c);
}

TEST(a_wide_line_covers_its_width_at_each_step_of_its_longer_axis)
{
    enum {
        SIDE = 400
    };
    render_target c = target_open((test_path){0}, (rst_raster_desc){SIDE, SIDE});
    for (uint32_t seed = 0; seed < 24; seed++) {
        test_random random = {seed};
        const bool steep = seed & 1;
        const int width = 2 + (int)(seed * seed / 4);
        const float from = random_between(&random, 80, 320);
        const float to = random_between(&random, 80, 320);
        const rst_vertex ends[2][2] = {{{0, from, 0, 1, WHITE}, {SIDE, to, 0, 1, WHITE}},
                                       {{from, 0, 0, 1, WHITE}, {to, SIDE, 0, 1, WHITE}}};
        target_begin(&c, (rst_clear){0});
        target_draw(&c, &(rst_state){.line_width = (float)width}, RST_LINES, ends[steep], 2);
        target_end(&c);
        for (int step = 0; step < SIDE; step++) {
            const double axis = from + (to - from) * (double)step / SIDE;
            int count = 0;
            for (int across = 0; across < SIDE; across++) {
                const bool lit = steep ? target_at(&c, across, step) : target_at(&c, step, across);
                CHECK(!lit || fabs(across - axis) < width / 2.0 + 0.01, "seed %u, step %d", seed,
                      step);
                count += lit;
            }
            CHECK(count == width, "seed %u: step %d has %d pixels", seed, step, count);
        }
    }
    target_close(&c);
}

static void show_uv(const rst_fragments *f)
{
    for (size_t i = 0; i < f->count; i++) {
        f->color[0][i] = f->uv[0].u[i];
        f->color[1][i] = f->uv[0].v[i];
        f->color[2][i] = f->uv[1].v[i];
    }
}

TEST(a_sprites_coordinates_run_across_its_square)
{
    static const rst_shader shader = {show_uv, .inputs = RST_INPUT_UV0 | RST_INPUT_UV1,
                                      .opaque = true};
    render_target c = target_open((test_path){0}, (rst_raster_desc){100, 100});
    for (uint32_t flips = 0; flips < 2; flips++) {
        const rst_state state = {.shader = &shader,
                                 .point_size = 20,
                                 .flags = flips ? RST_STATE_SPRITE_UV1 | RST_STATE_SPRITE_BOTTOM_UP
                                                : RST_STATE_SPRITE_UV0};
        target_begin(&c, (rst_clear){0});
        target_draw(&c, &state, RST_POINTS,
                    (const rst_vertex[]){{-50, 0}, {9.5f, 9.5f}, {59.5f, 69.5f}}, 3);
        target_end(&c);
        for (int i = 0; i < 400; i++) {
            const uint32_t u = (uint32_t)lrint((i % 20 + 0.5) * 255 / 20);
            const uint32_t v = (uint32_t)lrint((floor(i / 20.0) + 0.5) * 255 / 20);
            const uint32_t got = target_at(&c, 50 + i % 20, 60 + i / 20);
            CHECK(got == (BLACK | (flips ? 255 - v : u << 16 | v << 8)), "pixel %d is %08x", i,
                  got);
        }
    }
    target_close(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(triangles_cover_what_the_integer_reference_covers),
        cmocka_unit_test(four_samples_lie_in_the_standard_pattern),
        cmocka_unit_test(the_largest_targets_are_covered_to_their_ends),
        cmocka_unit_test(shared_edges_leave_no_crack_and_no_double_hit),
        cmocka_unit_test(lines_light_one_pixel_per_step_without_the_last),
        cmocka_unit_test(points_are_squares_around_their_position),
        cmocka_unit_test(wireframe_is_the_edges_of_triangles_that_are_not_culled),
        cmocka_unit_test(
            lines_and_points_stay_in_the_scissor_and_keep_their_area_with_four_samples),
        cmocka_unit_test(many_triangles_that_cross_many_tiles_are_all_drawn),
        cmocka_unit_test(a_perpendicular_width_is_the_same_at_every_slope),
        cmocka_unit_test(a_wide_line_covers_its_width_at_each_step_of_its_longer_axis),
        cmocka_unit_test(a_sprites_coordinates_run_across_its_square),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
