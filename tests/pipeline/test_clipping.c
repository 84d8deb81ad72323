/* Guard bands, and how exact views differ from the default at the picture's edges. */
#include "pipeline/fixture.h"

static const rst_vec3 huge[3] = {{-900, -900, -3}, {900, -900, -3}, {0, 900, -3}};
static const uint32_t corner_colors[3] = {RED, GREEN, BLUE};

static void draw_huge(fixture *s, rst_primitive primitive)
{
    const rst_material *material =
        MATERIAL(s, {RST_LAYER_COORDS}, {RST_LAYER_COLORS}, {RST_LAYER_DRAW});
    fixture_pass(s, material, &(rst_draw){primitive, 3, {{huge, 3}, {corner_colors, 3}}});
}

static rst_result measure_reach(void *user, const rst_batch *batch)
{
    float *reach = user;
    for (size_t i = 0; i < 3 * batch->primitive_count; i++) {
        rst_vertex v = rst_batch_vertex(batch, batch->indices[i], NULL);
        *reach = fmaxf(*reach, fmaxf(fabsf(v.x - 31.5f), fabsf(v.y - 31.5f)));
    }
    return RST_OK;
}

TEST(a_view_clips_to_its_guard_band_within_what_the_device_allows)
{
    static const float reaches[3] = {128, 32, 64};
    for (int band = 0; band < 3; band++) {
        float reach = 0;
        const rst_device_desc desc = {
            64, 64, {-150, -150, 200, 200}, &reach, .draw = measure_reach};
        fixture s = fixture_open_device((test_path){0}, desc, &(rst_view_desc){.guard_band = band});
        draw_huge(&s, RST_TRIANGLES);
        CHECK(fabsf(reach - reaches[band]) < 0.01f, "band %d reaches %g", band, reach);
        CHECK_REFUSED(s.ctx, rst_view_configure(s.view, &(rst_view_desc){.guard_band = 8}),
                      "guard band");
        fixture_close(&s);
    }
}

TEST(a_flat_triangle_keeps_its_first_color_when_that_vertex_is_clipped_away)
{
    fixture s =
        fixture_open((test_path){0}, (rst_raster_desc){40, 40}, &(rst_view_desc){.guard_band = 1});
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.shade = RST_SHADE_FLAT}));
    draw_huge(&s, RST_TRIANGLES);
    for (size_t at = 0; at < s.target.area; at++) {
        CHECK(s.target.pixels[at] == RED, "pixel %zu is %08x", at, s.target.pixels[at]);
    }
    fixture_close(&s);
}

TEST(only_an_exact_view_without_a_guard_band_misses_the_first_row_and_column)
{
    static const struct {
        int width, guard_band;
        bool exact, blank;
    } cases[] = {{1365, 0, true, false},
                 {1366, 0, true, true},
                 {1366, 2, true, false},
                 {1366, 1, false, false}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        rst_view_desc desc = {.projection = {.fov = 60, .aspect = 1, .near_z = 1, .far_z = 9},
                              .exact = cases[i].exact,
                              .guard_band = cases[i].guard_band};
        fixture s = fixture_open((test_path){0}, (rst_raster_desc){cases[i].width, 8}, &desc);
        CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.cull = RST_CULL_NONE}));
        draw_huge(&s, RST_TRIANGLES);
        CHECK(!target_at(&s.target, 0, 4) == cases[i].blank &&
                  !target_at(&s.target, 9, 0) == cases[i].blank && target_at(&s.target, 1, 1) &&
                  s.target.pixels[s.target.area - 1],
              "case %zu", i);
        fixture_close(&s);
    }
}

TEST(a_line_is_cut_at_the_near_plane_and_a_wide_point_shows_from_outside)
{
    static const rst_vec3 line[2] = {{-1, 0, -5}, {1, 0, 3}};
    static const rst_vec3 point = {1.1f, 0, -1};
    rst_view_desc desc = {.projection = {.fov = 90, .near_z = 2}};
    fixture s = fixture_open((test_path){0}, (rst_raster_desc){41, 41}, &desc);
    const rst_material *material = MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_DRAW});
    fixture_pass(&s, material, &(rst_draw){RST_LINES, 2, {{line, 2}}});
    for (int x = 0; x < 41; x++) { /* from -1 / 5 to -0.25 / 2 of the half width */
        CHECK(target_at(&s.target, x, 20) == (x == 16 || x == 17 ? WHITE : 0), "column %d", x);
    }
    rst_stack_scale(rst_view_object(s.view), 3, 3, 3);
    CHECK_OK(s.ctx, rst_view_set_state(s.view, &(rst_state){.point_size = 9}));
    fixture_pass(&s, material, &(rst_draw){RST_POINTS, 1, {{&point, 1}}});
    CHECK(target_at(&s.target, 39, 20) == WHITE && !target_at(&s.target, 38, 20), "the point");
    fixture_close(&s);
}

/* Counts the corners that the two triangles' pieces have nearly in common; these must be equal. */
static int count_shared_corners(rst_recording got, uint32_t seed)
{
    int shared = 0;
    for (size_t i = 0; i < 3 * got.primitive_count; i++) {
        for (size_t k = 0; k < i; k++) {
            const rst_vertex *a = &got.primitives[i / 3].vertices[i % 3];
            const rst_vertex *b = &got.primitives[k / 3].vertices[k % 3];
            if (got.primitives[i / 3].id != got.primitives[k / 3].id && a->u > 0.99999f &&
                b->u > 0.99999f && hypotf(a->x - b->x, a->y - b->y) < 0.01f) {
                CHECK(a->x == b->x && a->y == b->y, "seed %u: (%a, %a) and (%a, %a)", seed, a->x,
                      a->y, b->x, b->y);
                shared++;
            }
        }
    }
    return shared;
}

/* A difference in the last bit seldom shows in a small picture, so this compares the vertices. On
 * the shared edge, u is 1. */
TEST(neighbours_get_the_same_vertices_where_their_edge_is_clipped)
{
    static const uint16_t indices[2][3] = {{0, 1, 2}, {1, 0, 3}};
    static const rst_vec2 uvs[4] = {{1, 0}, {1, 0}, {0, 0}, {0, 0}};
    rst_view_desc desc = {.projection = {.fov = 100, .near_z = 1, .far_z = 4}, .guard_band = 1};
    fixture s = fixture_open_recorder((test_path){0}, 1920, 1080, &desc);
    const rst_material *material =
        MATERIAL(&s, {RST_LAYER_COORDS}, {RST_LAYER_UV}, {RST_LAYER_DRAW});
    int shared = 0;
    for (uint32_t seed = 0; seed < 1000; seed++) {
        test_random random = {seed};
        rst_vec3 points[4];
        for (int i = 0; i < 4; i++) {
            points[i] = random_point(&random, (rst_vec3){0, 0, -2}, 4);
        }
        fixture_begin(&s);
        for (uint32_t id = 0; id < 2; id++) {
            fixture_draw(&s, material,
                         &(rst_draw){RST_TRIANGLES,
                                     4,
                                     {{points, 4}, {uvs, 4}},
                                     indices[id],
                                     .index_count = 3,
                                     .id = id});
        }
        fixture_end(&s);
        rst_recording got;
        CHECK_OK(s.ctx, rst_recorder_read(s.target.device, &got));
        shared += count_shared_corners(got, seed);
    }
    CHECK(shared > 1000, "only %d corners were shared", shared);
    fixture_close(&s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_view_clips_to_its_guard_band_within_what_the_device_allows),
        cmocka_unit_test(a_flat_triangle_keeps_its_first_color_when_that_vertex_is_clipped_away),
        cmocka_unit_test(only_an_exact_view_without_a_guard_band_misses_the_first_row_and_column),
        cmocka_unit_test(a_line_is_cut_at_the_near_plane_and_a_wide_point_shows_from_outside),
        cmocka_unit_test(neighbours_get_the_same_vertices_where_their_edge_is_clipped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
