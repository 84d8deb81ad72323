/* Order-independent transparency where triangles cross, lie deep, or fill several waves. */
#include "raster/reference.h"
#include "raster/render_target.h"

enum {
    WIDTH = 70,
    HEIGHT = 40,
    AREA = WIDTH * HEIGHT
};

static const rst_state sorted = {.cull = RST_CULL_NONE, .flags = RST_STATE_SORT_FRAGMENTS};

typedef struct fragment {
    double z;
    uint32_t color;
} fragment;

static int farthest_first(const void *a, const void *b)
{
    const double difference = ((const fragment *)b)->z - ((const fragment *)a)->z;
    return (difference > 0) - (difference < 0);
}

/* False if two fragments are too close for floats to order them. */
static bool blend_sample(const rst_vertex *corners, size_t count, int x, int y, int sample,
                         uint32_t *color)
{
    static const double sixteenths[4][2] = {{-2, -6}, {6, -2}, {-6, 2}, {2, 6}};
    fragment fragments[64];
    size_t found = 0;
    for (const rst_vertex *v = corners; v < corners + 3 * count; v += 3) {
        const snapped shape = snap_triangle(v);
        if (reference_coverage(&shape, x, y, 4) >> sample & 1) {
            double w[3];
            screen_weights(v, x + sixteenths[sample][0] / 16, y + sixteenths[sample][1] / 16, w);
            fragments[found++] =
                (fragment){w[0] * v[0].z + w[1] * v[1].z + w[2] * v[2].z, v->diffuse};
        }
    }
    qsort(fragments, found, sizeof *fragments, farthest_first);
    bool is_certain = true;
    *color = 0;
    for (size_t i = 0; i < found; i++) {
        is_certain &= i == 0 || fragments[i - 1].z - fragments[i].z > 1e-5;
        *color = reference_blend(&sorted, fragments[i].color, *color);
    }
    return is_certain;
}

TEST(crossing_triangles_blend_from_far_to_near_in_each_sample)
{
    enum {
        TRIANGLES = 60
    };
    test_path paths[TEST_MAX_PATHS];
    const size_t path_count = test_paths(paths);
    for (uint32_t seed = 0; seed < path_count; seed++) {
        test_random random = {seed};
        rst_vertex corners[3 * TRIANGLES];
        for (int i = 0; i < 3 * TRIANGLES; i++) {
            const rst_vec3 p = random_point(&random, (rst_vec3){35, 20, 0}, 80);
            corners[i] = (rst_vertex){rintf(p.x * 16) / 16, rintf(p.y * 16) / 16, 0.5f + p.z / 200,
                                      1, i % 3 ? corners[i - 1].diffuse : random_bits(&random)};
        }
        render_target c = target_open(paths[seed], (rst_raster_desc){WIDTH, HEIGHT, .samples = 4});
        target_begin(&c, (rst_clear){0});
        target_draw(&c, &sorted, RST_TRIANGLES, corners, COUNT(corners));
        target_end(&c);
        int checked = 0;
        for (int at = 0; at < AREA; at++) {
            int sums[4] = {2, 2, 2, 2};
            bool is_certain = true;
            for (int s = 0; s < 4; s++) {
                uint32_t color = 0;
                is_certain &= blend_sample(corners, TRIANGLES, at % WIDTH, at / WIDTH, s, &color);
                for (int k = 0; k < 4; k++) {
                    sums[k] += channel_of(color, k);
                }
            }
            for (int k = 0; is_certain && k < 4; k++) {
                CHECK(channel_of(c.pixels[at], k) == sums[k] / 4, "%s: pixel %d", target_name(&c),
                      at);
            }
            checked += is_certain;
        }
        CHECK(checked > AREA * 9 / 10, "%d pixels", checked);
        target_close(&c);
    }
}

/* Layer n is a square of its own colour, drawn as a point; a greater n is nearer. XOR and addition
 * alternate, so that no fragment can go missing or change places unseen. */
static void draw_layer(const render_target *c, uint32_t layer, uint32_t count, float size,
                       bool sorts)
{
    test_random random = {layer};
    const rst_vec3 p = random_point(&random, (rst_vec3){35, 20, 0}, size < 8 ? 20 : 4);
    const rst_vertex point = {p.x, p.y, 1 - (float)(layer + 1) / (float)(count + 1), 1,
                              random_bits(&random) & 0x1f1f1f1f};
    const rst_state state = {.depth = RST_DEPTH_TEST_ONLY,
                             .blend = RST_BLEND_FACTORS,
                             .point_size = size,
                             .flags = sorts ? RST_STATE_SORT_FRAGMENTS : 0,
                             .blend_color = size < 8 ? layer % 400 : 0, /* many states in a tile */
                             .logic_op = layer % 2 ? RST_LOGIC_XOR : RST_LOGIC_OFF};
    target_draw(c, &state, RST_POINTS, &point, 1);
}

static uint64_t hash_layers(test_path path, int samples, uint32_t count, float size, bool shuffles)
{
    render_target c =
        target_open(path, (rst_raster_desc){WIDTH, HEIGHT, .samples = samples, .transient = true});
    const rst_vertex wall[3] = {
        {0, 0, 0.5f, 1, BLACK}, {0, 40, 0.5f, 1, BLACK}, {40, 0, 0.5f, 1, BLACK}};
    target_begin(&c, (rst_clear){0});
    for (uint32_t i = 0; i < count; i++) {
        if (i == (shuffles ? count / 2 : 0)) {
            target_draw(&c, &(rst_state){0}, RST_TRIANGLES, wall, 3);
        }
        draw_layer(&c, shuffles ? i * 7919 % count : i, count, size, shuffles);
    }
    target_end(&c);
    const uint64_t hash = target_hash(&c, 0);
    target_close(&c);
    return hash;
}

TEST(deep_and_many_layers_in_any_order_equal_the_same_drawn_from_far_to_near)
{
    const struct {
        uint32_t count;
        float size;
    } cases[] = {{301, 60}, {20000, 2}};
    test_path paths[TEST_MAX_PATHS];
    const size_t path_count = test_paths(paths);
    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        const int samples = i % 2 ? 4 : 1;
        const uint32_t count = cases[i / 2].count;
        const uint64_t want = hash_layers((test_path){0}, samples, count, cases[i / 2].size, false);
        for (size_t p = i % 2; p < path_count; p += 2) {
            CHECK(hash_layers(paths[p], samples, count, cases[i / 2].size, true) == want,
                  "%u layers, %d samples, path %zu", count, samples, p);
        }
    }
}

/* Even one row of blocks has too many spans, so the tile is also split from side to side. */
static uint64_t hash_stripes(test_path path, bool sorts)
{
    enum {
        STRIPES = 2200
    };
    render_target c = target_open(path, (rst_raster_desc){WIDTH, 4});
    target_begin(&c, (rst_clear){0});
    for (uint32_t i = 0; i < STRIPES; i++) {
        const uint32_t layer = sorts ? i * 7919 % STRIPES : i;
        const float z = 1 - (float)(layer + 1) / (STRIPES + 1);
        const uint32_t color = random_bits(&(test_random){layer}) & 0x1f1f1f1f;
        const float end = (float)(WIDTH - layer % 9);
        const rst_vertex stripe[3] = {
            {-1, 0.6f, z, 1, color}, {-1, 1.4f, z, 1, color}, {end, 1, z, 1, color}};
        const rst_state state = {.cull = RST_CULL_NONE,
                                 .depth = RST_DEPTH_TEST_ONLY,
                                 .blend = RST_BLEND_FACTORS,
                                 .flags = sorts ? RST_STATE_SORT_FRAGMENTS : 0,
                                 .logic_op = layer % 2 ? RST_LOGIC_XOR : RST_LOGIC_OFF};
        target_draw(&c, &state, RST_TRIANGLES, stripe, 3);
    }
    target_end(&c);
    CHECK(target_at(&c, 40, 1) != 0, "nothing is drawn");
    const uint64_t hash = target_hash(&c, 0);
    target_close(&c);
    return hash;
}

TEST(thousands_of_layers_in_one_row_keep_their_order)
{
    test_path paths[TEST_MAX_PATHS];
    const uint64_t want = hash_stripes((test_path){0}, false);
    for (size_t p = test_isa_paths(paths); p-- > 0;) {
        CHECK(hash_stripes(paths[p], true) == want, "%s", rst_isa_name(paths[p].isa));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crossing_triangles_blend_from_far_to_near_in_each_sample),
        cmocka_unit_test(deep_and_many_layers_in_any_order_equal_the_same_drawn_from_far_to_near),
        cmocka_unit_test(thousands_of_layers_in_one_row_keep_their_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
