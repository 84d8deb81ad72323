/* The depth of true, unsnapped triangles; offsets; and ties between faces, lines and points. */
#include "raster/reference.h"
#include "raster/render_target.h"

#include <float.h>

enum {
    SIDE = 100,
    AREA = SIDE * SIDE,
    NO_MARKS = 100
};

static const rst_clear reversed_clear = {.has_depth = true};
static const rst_state reversed = {.cull = RST_CULL_NONE,
                                   .depth_compare = RST_COMPARE_GREATER_EQUAL};

static render_target open_target(int samples)
{
    return target_open(
        (test_path){0},
        (rst_raster_desc){SIDE, SIDE, .samples = samples,
                          .planes = RST_PLANE_DEPTH | RST_PLANE_DISTANCE | RST_PLANE_SURFACE_Z});
}

/* Z, and its slopes along x and y. */
static void true_plane(const rst_vertex v[3], double x, double y, double out[3])
{
    const double a[3] = {(double)v[1].x - v[0].x, (double)v[1].y - v[0].y, (double)v[1].z - v[0].z};
    const double b[3] = {(double)v[2].x - v[0].x, (double)v[2].y - v[0].y, (double)v[2].z - v[0].z};
    const double normal_z = a[0] * b[1] - a[1] * b[0];
    out[1] = (a[2] * b[1] - a[1] * b[2]) / normal_z;
    out[2] = (a[0] * b[2] - a[2] * b[0]) / normal_z;
    out[0] = v[0].z + (x - v[0].x) * out[1] + (y - v[0].y) * out[2];
}

static void draw_alone(const render_target *c, const rst_state *state, const rst_vertex corners[3])
{
    target_begin(c, reversed_clear);
    target_draw(c, state, RST_TRIANGLES, corners, 3);
    target_end(c);
}

/* Z equals rhw, as with reversed Z and no far plane. Returns the number of pixels. */
static int check_true_depth(const render_target *c, const rst_vertex corners[3], uint32_t seed)
{
    draw_alone(c, &reversed, corners);
    float *depths = target_read(c, RST_PLANE_DEPTH);
    float *distances = target_read(c, RST_PLANE_DISTANCE);
    int count = 0;
    for (int at = 0; at < AREA; at++) {
        const int row = at / SIDE;
        double want[3];
        true_plane(corners, at % SIDE, row, want);
        CHECK(!c->pixels[at] || (fabs(depths[at] / want[0] - 1) < 12 * FLT_EPSILON &&
                                 fabs(distances[at] * want[0] - 1) < 2 * FLT_EPSILON),
              "seed %u: pixel %d has Z %.9g and rhw %.9g, not %.9g", seed, at, depths[at],
              1.0 / distances[at], want[0]);
        count += c->pixels[at] != 0;
    }
    free(depths);
    free(distances);
    return count;
}

TEST(depth_and_distance_lie_on_the_unsnapped_triangle)
{
    render_target c = open_target(1);
    int count = 0;
    for (uint32_t seed = 0; seed < 100; seed++) {
        test_random random = {seed};
        rst_vertex corners[3];
        for (int i = 0; i < 3; i++) {
            const rst_vec3 p = random_point(&random, (rst_vec3){50, 50, 0}, seed % 2 ? 70 : 9);
            const float z =
                seed % 3 ? random_between(&random, 0.2f, 1) : random_between(&random, 0.5f, 0.52f);
            corners[i] = (rst_vertex){p.x, p.y, z, z, WHITE};
        }
        count += check_true_depth(&c, corners, seed);
    }
    CHECK(count > AREA, "%d pixels", count);
    target_close(&c);
}

TEST(a_floor_from_the_near_plane_to_the_horizon_is_exact_far_away)
{
    render_target c = open_target(1);
    const rst_vertex floor[4] = {{50.3f, 30000.7f, 1, 1, WHITE},
                                 {-900.1f, 9.3f, 1e-4f, 1e-4f, WHITE},
                                 {800.9f, 3.1f, 1e-4f, 1e-4f, WHITE}};
    for (uint32_t turn = 0; turn < 3; turn++) {
        const rst_vertex corners[3] = {floor[turn], floor[(turn + 1) % 3], floor[(turn + 2) % 3]};
        CHECK(check_true_depth(&c, corners, turn) > AREA * 9 / 10, "the floor is missing");
    }
    target_close(&c);
}

TEST(a_slivers_depth_stays_near_that_of_its_corners)
{
    render_target c = open_target(1);
    int count = 0;
    for (uint32_t seed = 0; seed < 600; seed++) {
        test_random random = {seed};
        const float width = ldexpf(1, -3 - (int)(seed % 10));
        rst_vertex corners[3];
        for (int i = 0; i < 3; i++) { /* along the diagonal, which is full of pixel centres */
            const float along = random_between(&random, 0, SIDE);
            const float z = random_between(&random, 0.4f, 0.6f);
            corners[i] =
                (rst_vertex){along, along + random_between(&random, -width, width), z, z, WHITE};
        }
        draw_alone(&c, &reversed, corners);
        float *depths = target_read(&c, RST_PLANE_DEPTH);
        float *distances = target_read(&c, RST_PLANE_DISTANCE);
        for (int at = 0; at < AREA; at += SIDE + 1) {
            CHECK(!c.pixels[at] ||
                      (fabs(depths[at] - 0.5) < 0.15 && fabs(1 / distances[at] - 0.5) < 0.15),
                  "seed %u: pixel %d has Z %g and distance %g", seed, at, depths[at],
                  distances[at]);
            count += c.pixels[at] != 0;
        }
        free(depths);
        free(distances);
    }
    CHECK(count > 1000, "%d pixels", count);
    target_close(&c);
}

TEST(depth_offsets_follow_their_formula_and_leave_the_surface_planes_alone)
{
    render_target c = open_target(1);
    const rst_vertex front[3] = {
        {5, 5, 0.2f, 1, WHITE}, {9, 95, 0.3f, 1, WHITE}, {95, 9, 0.7f, 1, WHITE}};
    const rst_vertex back[3] = {front[0], front[2], front[1]};
    for (uint32_t bits = 0; bits < 8; bits++) {
        rst_state state = reversed;
        state.flags =
            (bits & 2 ? RST_STATE_CLOCKWISE_FRONT : 0) | (bits & 4 ? RST_STATE_TRIANGLE_ULPS : 0);
        state.depth_offset = (rst_depth_offset){2, 4000, 0.01f};
        state.back_face_offset = (rst_depth_offset){-3, 1000, 0.02f};
        draw_alone(&c, &state, bits & 1 ? back : front);
        const bool is_back = (bits & 1) != (bits >> 1 & 1);
        double z[3];
        true_plane(front, 30, 20, z);
        const double want = z[0] + (is_back ? -1 : 2) * fmax(fabs(z[1]), fabs(z[2])) +
                            (is_back ? 5000 : 4000) * 0x1p-23 * (bits & 4 ? 0.5 : z[0]) +
                            (is_back ? 0.03 : 0.01);
        float *depths = target_read(&c, RST_PLANE_DEPTH);
        float *surface = target_read(&c, RST_PLANE_SURFACE_Z);
        CHECK(fabs(depths[20 * SIDE + 30] - want) < 2e-7 &&
                  fabs(surface[20 * SIDE + 30] - z[0]) < 1e-7,
              "case %u: Z is %.9g, not %.9g", bits, depths[20 * SIDE + 30], want);
        free(depths);
        free(surface);
    }
    target_close(&c);
}

/* On the plane Z = 0.5 + slope . (x - 50, y - 50), as nearly as floats allow. */
static rst_vertex on_plane(rst_vec3 slope, double x, double y, uint32_t color)
{
    const float z = (float)(0.5 + slope.x * (x - 50) + slope.y * (y - 50));
    return (rst_vertex){(float)x, (float)y, z, 1, color};
}

static void draw_plane(const render_target *c, const rst_state *state, rst_vec3 slope,
                       bool clockwise, uint32_t color)
{
    rst_vertex quad[4];
    for (int i = 0; i < 4; i++) { /* the two windings split it along different diagonals */
        const double angle = (clockwise ? i : -1 - i) * acos(0) + 0.3;
        quad[i] = on_plane(slope, 50 + 103.7 * cos(angle), 50 + 103.7 * sin(angle), color);
    }
    target_draw(c, state, RST_QUADS, quad, 4);
}

TEST(of_two_coincident_faces_the_front_one_wins_in_either_order)
{
    for (int samples = 1; samples <= 4; samples += 3) {
        render_target c = open_target(samples);
        for (uint32_t seed = 0; seed < 60; seed++) {
            const rst_vec3 slope =
                random_point(&(test_random){seed}, (rst_vec3){0}, seed % 3 ? 3e-3f : 1e-7f);
            rst_state state = reversed;
            state.back_face_offset = (rst_depth_offset){-1.0f / 128, -32};
            state.flags = seed & 1 ? RST_STATE_CLOCKWISE_FRONT : 0;
            target_begin(&c, reversed_clear);
            for (uint32_t i = 0; i < 2; i++) {
                const bool clockwise = i != (seed >> 1 & 1);
                draw_plane(&c, &state, slope, clockwise, clockwise == (seed & 1) ? RED : BLUE);
            }
            target_end(&c);
            for (int at = 0; at < AREA; at++) {
                CHECK(c.pixels[at] == RED, "seed %u: pixel %d is %08x", seed, at, c.pixels[at]);
            }
        }
        target_close(&c);
    }
}

/* Lines or points that lie `behind` tolerances behind a plane; none at all for NO_MARKS. */
static uint64_t draw_marks(const render_target *c, uint32_t seed, bool with_surface, float behind)
{
    test_random random = {seed};
    const rst_vec3 slope = random_point(&random, (rst_vec3){0}, seed % 3 ? 3e-3f : 1e-5f);
    rst_state state = reversed;
    state.point_size = state.line_width = (float)(1 + seed % 4);
    state.line_tolerance = state.line_width / 2 + 0.5f;
    target_begin(c, (rst_clear){WHITE, .has_depth = true});
    if (with_surface) {
        draw_plane(c, &state, slope, false, WHITE);
    }
    rst_vertex marks[10];
    for (int i = 0; i < 10; i++) {
        const rst_vec3 p = random_point(&random, (rst_vec3){50, 50, 0}, 40);
        marks[i] = on_plane(slope, p.x, p.y, BLACK);
        marks[i].z -= behind * state.line_tolerance * (fabsf(slope.x) + fabsf(slope.y));
    }
    state.depth_offset.ulps = 32;
    target_draw(c, &state, seed & 4 ? RST_POINTS : RST_LINES, marks, behind < NO_MARKS ? 10 : 0);
    target_end(c);
    return target_hash(c, 0);
}

TEST(lines_and_points_show_on_a_surface_but_not_behind_it)
{
    for (int samples = 1; samples <= 4; samples += 3) {
        render_target c = open_target(samples);
        for (uint32_t seed = 0; seed < 48; seed++) {
            const uint64_t alone = draw_marks(&c, seed, false, 0);
            const uint64_t empty = draw_marks(&c, seed, true, NO_MARKS);
            CHECK(alone != empty && draw_marks(&c, seed, true, 0) == alone,
                  "seed %u: some are hidden", seed);
            CHECK(draw_marks(&c, seed, true, 4) == empty, "seed %u: some show through", seed);
        }
        target_close(&c);
    }
}

static void ripple(const rst_fragments *f)
{
    for (size_t i = 0; i < f->count; i++) {
        f->depth[i] += (int)f->x[i] % 2 ? 0.375f : -0.125f;
        f->color[0][i] = 1;
        f->color[1][i] = f->color[2][i] = 0;
    }
}

TEST(a_shaders_depth_is_tested_and_written_in_place_of_the_triangles)
{
    static const rst_shader shader = {ripple, .inputs = RST_INPUT_POSITION, .opaque = true,
                                      .writes_depth = true};
    for (int samples = 1; samples <= 4; samples += 3) {
        render_target c = open_target(samples);
        rst_state state = reversed;
        target_begin(&c, reversed_clear);
        target_cover(&c, &state, (rst_vertex){.z = 0.5f, .diffuse = BLUE});
        state.shader = &shader;
        target_cover(&c, &state, (rst_vertex){.z = 0.25f});
        target_end(&c);
        float *depths = target_read(&c, RST_PLANE_DEPTH);
        for (int at = 0; at < AREA; at++) {
            CHECK(c.pixels[at] == (at % 2 ? RED : BLUE) && depths[at] == (at % 2 ? 0.625f : 0.5f),
                  "pixel %d is %08x at %g", at, c.pixels[at], depths[at]);
        }
        free(depths);
        target_close(&c);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depth_and_distance_lie_on_the_unsnapped_triangle),
        cmocka_unit_test(a_floor_from_the_near_plane_to_the_horizon_is_exact_far_away),
        cmocka_unit_test(a_slivers_depth_stays_near_that_of_its_corners),
        cmocka_unit_test(depth_offsets_follow_their_formula_and_leave_the_surface_planes_alone),
        cmocka_unit_test(of_two_coincident_faces_the_front_one_wins_in_either_order),
        cmocka_unit_test(lines_and_points_show_on_a_surface_but_not_behind_it),
        cmocka_unit_test(a_shaders_depth_is_tested_and_written_in_place_of_the_triangles),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
