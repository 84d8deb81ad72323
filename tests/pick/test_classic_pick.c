/* The conformance vectors fix the bits on tiny meshes; these meshes fill whole vectors. */
#include "math/shapes.h"
#include "support/support.h"

#include <math.h>

enum {
    MAX_INDICES = 2100,
    BONES = 3
};

static rst_classic_hit pick_one_by_one(rst_classic_ray ray, const rst_vec3 *vertices,
                                       rst_classic_faces faces, float least)
{
    rst_classic_hit best = {.distance = INFINITY}, hit;
    size_t step = faces.topology == RST_CLASSIC_LIST ? 3 : 1;
    for (size_t at = 0; at + 2 < faces.index_count; at += step) {
        const rst_vec3 triangle[3] = {
            vertices[faces.indices[faces.topology == RST_CLASSIC_FAN ? 0 : at]],
            vertices[faces.indices[at + 1]], vertices[faces.indices[at + 2]]};
        CHECK_OK(NULL, rst_classic_ray_triangle(NULL, ray, triangle, &hit));
        if (hit.found && hit.distance >= least && hit.distance < best.distance) {
            best = (rst_classic_hit){true, hit.distance, at / step};
        }
    }
    return best;
}

/* Aimed at a vertex, so that every rounding counts. */
static rst_classic_ray ray_towards(test_random *random, rst_vec3 target)
{
    rst_vec3 o = random_point(random, (rst_vec3){0}, 2),
             d = {target.x - o.x, target.y - o.y, target.z - o.z};
    float length = sqrtf(d.x * d.x + d.y * d.y + d.z * d.z);
    return (rst_classic_ray){o, {d.x / length, d.y / length, d.z / length}};
}

static bool same_hit(rst_classic_hit a, rst_classic_hit b)
{
    return a.found == b.found && a.distance == b.distance && a.face == b.face;
}

/* Returns whether there was a hit. */
static bool check_random_mesh(rst_context *ctx, uint32_t seed)
{
    test_random random = {seed};
    uint32_t count = seed == 0 ? 65536 : 1 + random_below(&random, seed % 2 ? 8 : 200);
    rst_skinned_vertex *vertices = malloc(count * sizeof *vertices);
    rst_vec3 *posed = malloc(count * sizeof *posed);
    CHECK(vertices && posed, "out of memory");
    rst_mat4 matrices[BONES];
    for (int i = 0; i < BONES; i++) {
        matrices[i] = random_transform(&random);
    }
    rst_bones bones = {matrices, BONES};
    for (uint32_t i = 0; i < count; i++) {
        vertices[i] = random_skinning(&random, random_point(&random, (rst_vec3){0}, 1), BONES);
        CHECK_OK(ctx, rst_skin_vertex(ctx, bones, vertices[i], &posed[i]));
    }
    uint16_t indices[MAX_INDICES];
    rst_classic_faces faces = {(rst_classic_topology)(seed % 3), indices,
                               3 + 3 * random_below(&random, seed % 5 ? 20 : MAX_INDICES / 3)};
    for (size_t i = 0; i < faces.index_count; i++) {
        indices[i] = (uint16_t)(i == 1 ? count - 1 : random_below(&random, count));
    }

    rst_classic_ray ray = ray_towards(&random, posed[count - 1]);
    rst_classic_hit still, skinned;
    CHECK_OK(ctx, rst_classic_pick(ctx, ray, posed, count, faces, &still));
    CHECK_OK(ctx, rst_classic_pick_skinned(ctx, ray, bones, vertices, count, faces, &skinned));
    CHECK(same_hit(still, pick_one_by_one(ray, posed, faces, -INFINITY)) &&
              same_hit(skinned, pick_one_by_one(ray, posed, faces, 0)),
          "seed %u, %s", (unsigned)seed, rst_isa_name(rst_context_isa(ctx)));
    free(vertices);
    free(posed);
    return skinned.found;
}

TEST(pickers_equal_a_loop_over_the_triangle_test)
{
    test_path paths[TEST_MAX_PATHS];
    for (size_t p = 0, count = test_paths(paths); p < count && paths[p].threads == 1; p++) {
        rst_context *ctx = test_context(paths[p]);
        int hits = 0;
        for (uint32_t seed = 0; seed < 1500; seed++) {
            hits += check_random_mesh(ctx, seed);
        }
        CHECK(hits > 500 && hits < 1500, "%d hits", hits);
        rst_context_destroy(ctx);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pickers_equal_a_loop_over_the_triangle_test),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
