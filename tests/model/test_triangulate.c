/* Triangles must tile their polygon: none is turned over, and their areas add up to its area. */
#include "model/outline.h"
#include "model/triangulate.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST = 120000,
    GRID = 14
};

static rst_vec3 points[MOST];
static uint32_t order[MOST], triangles[3 * MOST];
static rst_corner corners[MOST];
static size_t count;

static void add(double x, double y)
{
    order[count] = (uint32_t)count;
    points[count++] = (rst_vec3){(float)x, (float)y};
}

static double area_of(uint32_t a, uint32_t b, uint32_t c)
{
    return ((double)points[b].x - points[a].x) * ((double)points[c].y - points[a].y) -
           ((double)points[b].y - points[a].y) * ((double)points[c].x - points[a].x);
}

/* The sweep alone must manage the outline, without the slower fallback. */
static void check_tiling(const char *label)
{
    rst_context *ctx = test_context((test_path){.threads = 1});
    rst_buffer scratch = {0};
    const uint32_t *t = rst_triangulate(ctx, points, order, count, &scratch);
    CHECK(t, "%s", label);
    double wanted = 0;
    double covered = 0;
    for (uint32_t i = 0; i + 2 < count; i++) {
        wanted += area_of(0, i + 1, i + 2);
        covered += fabs(area_of(t[3 * i], t[3 * i + 1], t[3 * i + 2]));
    }
    CHECK(fabs(covered - wanted) <= 1e-9 * wanted, "%s: %g, not %g", label, covered, wanted);
    for (size_t i = 0; i < count; i++) {
        corners[i] = (rst_corner){points[i].x, points[i].y, (uint32_t)((i + count - 1) % count),
                                  (uint32_t)((i + 1) % count)};
    }
    CHECK(rst_sweep_outline(ctx, corners, count, triangles) == RST_OK, "%s: the sweep failed",
          label);
    rst_buffer_free(ctx, &scratch);
    rst_context_destroy(ctx);
    count = 0;
}

TEST(long_spirals_and_combs_are_tiled)
{
    for (int i = 0; i < MOST; i++) {
        int step = i < MOST / 2 ? i : MOST - 1 - i;
        double radius = 2 + step * 0.01 + (i < MOST / 2 ? 1 : 0);
        add(radius * cos(step * 0.02), radius * sin(step * 0.02));
    }
    check_tiling("spiral");
    static const double turns[3][2] = {{1, 0}, {0, 1}, {0.75, 0.5}};
    for (size_t turn = 0; turn < COUNT(turns); turn++) {
        const double c = turns[turn][0], s = turns[turn][1];
        for (int i = 40000; i >= -2; i--) {
            double x = i < 0 ? (i == -1 ? 0 : 20000) : floor(i / 2.0),
                   y = i < 0 ? -1 : (i + 1) / 2 % 2 * 500;
            add(c * x - s * y, s * x + c * y);
        }
        check_tiling("comb");
    }
}

TEST(holes_on_bridges_are_left_open)
{
    for (int i = 0; i < 500; i++) {
        add(4 * i, 0);
        add(4 * i, 0);     /* given twice */
        add(4 * i + 1, 1); /* a bridge of two edges */
        add(4 * i + 1, 2);
        add(4 * i + 1, 3);
        add(4 * i + 3, 3);
        add(4 * i + 3, 2);
        add(4 * i + 1, 2);
        add(4 * i + 1, 1);
        add(4 * i, 0);
    }
    add(2000, 0);
    add(2000, 5);
    add(0, 5);
    check_tiling("holes");
}

/* The boundary of random cells has straight corners, and touches itself at points. */
TEST(outlines_of_random_cells_are_tiled)
{
    static const int dx[] = {1, 0, -1, 0}, dy[] = {0, 1, 0, -1};
    static const int left_x[] = {0, -1, -1, 0}, left_y[] = {0, 0, -1, -1};
    for (uint32_t seed = 1; seed <= 400; seed++) {
        test_random generator = {seed};
        bool filled[GRID + 2][GRID + 2] = {{0}};
        for (int i = 0; i < GRID * GRID; i++) {
            filled[1 + i / GRID][1 + i % GRID] = i < GRID || random_bits(&generator) >> 16 & 3;
        }
        int x = 1, y = 1, heading = 0;
        do {
            add(x + 0.25 * (seed % 3) * y, y + 0.5 * (seed / 3 % 2) * x);
            x += dx[heading];
            y += dy[heading];
            const int right = (heading + 3) % 4;
            heading = !filled[y + left_y[heading]][x + left_x[heading]] ? (heading + 1) % 4
                      : filled[y + left_y[right]][x + left_x[right]]    ? right
                                                                        : heading;
        } while (x != 1 || y != 1);
        char label[32];
        snprintf(label, sizeof label, "seed %u", seed);
        check_tiling(label);
    }
}

TEST(a_tangled_outline_still_gives_triangles_of_its_corners)
{
    rst_context *ctx = test_context((test_path){.threads = 1});
    rst_buffer scratch = {0};
    test_random generator = {1};
    for (int round = 0; round < 2000; round++, count = 0) {
        for (int i = 0; i < 33 + round % 40; i++) {
            add((random_bits(&generator) >> 16) % (2 + round % 9),
                (random_bits(&generator) >> 16) % 5);
        }
        const uint32_t *t = rst_triangulate(ctx, points, order, count, &scratch);
        for (size_t i = 0; i < 3 * (count - 2); i++) {
            CHECK(t && t[i] < count, "round %d", round);
        }
    }
    rst_buffer_free(ctx, &scratch);
    rst_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_spirals_and_combs_are_tiled),
        cmocka_unit_test(holes_on_bridges_are_left_open),
        cmocka_unit_test(outlines_of_random_cells_are_tiled),
        cmocka_unit_test(a_tangled_outline_still_gives_triangles_of_its_corners),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
