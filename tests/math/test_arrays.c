#include "math/shapes.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

enum {
    BONES = 7,
    LONG_RUN = 3000
};

/* Arrays have their exact size, so that the sanitizer sees any access past the end. */
static void *exact_array(size_t count, size_t size)
{
    void *array = malloc(count ? count * size : 1);
    CHECK(array, "out of memory");
    return array;
}

static void on_every_path_and_length(void (*check)(rst_context *, test_random *, size_t count))
{
    test_path paths[TEST_MAX_PATHS];
    for (size_t p = 0, path_count = test_paths(paths); p < path_count && paths[p].threads == 1;
         p++) {
        rst_context *ctx = test_context(paths[p]);
        for (size_t count = 0; count <= 50; count++) {
            check(ctx, &(test_random){count}, count == 50 ? LONG_RUN : count);
        }
        rst_context_destroy(ctx);
    }
}

#define CHECK_SAME(a, b)                                        \
    CHECK(memcmp(&(a), &(b), sizeof(a)) == 0, "%s, %zu of %zu", \
          rst_isa_name(rst_context_isa(ctx)), i, count)

/* In place. Huge terms that cancel make the order of each sum show. */
static void check_transforms(rst_context *ctx, test_random *random, size_t count)
{
    rst_mat4 m = random_transform(random);
    memcpy(&m.m[4], &m.m[0], 4 * sizeof(float));
    rst_vec3 *points = exact_array(count, sizeof *points),
             *want3 = exact_array(count, sizeof *want3);
    rst_vec4 *vectors = exact_array(count, sizeof *vectors),
             *want4 = exact_array(count, sizeof *want4);
    for (size_t i = 0; i < count; i++) {
        rst_vec3 p = random_point(random, (rst_vec3){0}, 3);
        points[i] = i % 3 ? p : (rst_vec3){p.x * 1e12f, p.x * -1e12f, p.z};
        vectors[i] = (rst_vec4){points[i].x, points[i].y, p.z, p.y};
        want3[i] = rst_transform_point(m, points[i]);
        want4[i] = rst_transform_vec4(m, vectors[i]);
    }
    CHECK_OK(ctx, rst_transform_points(ctx, m, points, count, points));
    CHECK_OK(ctx, rst_transform_vec4s(ctx, m, vectors, count, vectors));
    for (size_t i = 0; i < count; i++) {
        CHECK_SAME(points[i], want3[i]);
        CHECK_SAME(vectors[i], want4[i]);
    }
    free(points);
    free(want3);
    free(vectors);
    free(want4);
}

static void check_culling(rst_context *ctx, test_random *random, size_t count)
{
    rst_camera camera = {random_transform(random)};
    rst_frustum frustum;
    CHECK_OK(ctx, rst_perspective(ctx, 1.5f, 1, 0.1f, 3, &camera.projection));
    CHECK_OK(ctx, rst_camera_frustum(ctx, &camera, &frustum));
    rst_sphere *spheres = exact_array(count, sizeof *spheres);
    rst_box *boxes = exact_array(count, sizeof *boxes);
    bool *seen = exact_array(2 * count, sizeof *seen);
    for (size_t i = 0; i < count; i++) {
        rst_vec3 p = random_point(random, (rst_vec3){i % 20 == 7 ? NAN : 0, 0, 0}, 3);
        spheres[i] = (rst_sphere){p, i % 20 == 9 ? INFINITY : random_between(random, 0, 1)};
        boxes[i] = (rst_box){p, random_point(random, (rst_vec3){p.x + 1, p.y + 1, p.z + 1}, 1)};
    }
    CHECK_OK(ctx, rst_frustum_sees_spheres(ctx, &frustum, spheres, count, seen));
    CHECK_OK(ctx, rst_frustum_sees_boxes(ctx, &frustum, boxes, count, seen + count));
    size_t dropped = 0;
    for (size_t i = 0; i < count; i++) {
        bool sphere = rst_frustum_sees_sphere(&frustum, spheres[i]);
        bool box = rst_frustum_sees_box(&frustum, boxes[i]);
        CHECK_SAME(seen[i], sphere);
        CHECK_SAME(seen[count + i], box);
        CHECK(i % 20 != 7 || (sphere && box), "NaN was dropped");
        dropped += !sphere && !box;
    }
    CHECK(count < LONG_RUN || dropped > count / 10, "only %zu dropped", dropped);
    free(spheres);
    free(boxes);
    free(seen);
}

static void check_skinning(rst_context *ctx, test_random *random, size_t count)
{
    rst_mat4 matrices[BONES];
    for (int i = 0; i < BONES; i++) {
        matrices[i] = random_transform(random);
    }
    rst_bones bones = {matrices, BONES};
    rst_skinned_vertex *vertices = exact_array(count, sizeof *vertices);
    rst_vec3 *posed = exact_array(count, sizeof *posed);
    for (size_t i = 0; i < count; i++) {
        vertices[i] = random_skinning(random, random_point(random, (rst_vec3){0}, 3), BONES);
    }
    CHECK_OK(ctx, rst_skin_vertices(ctx, bones, vertices, count, posed));
    for (size_t i = 0; i < count; i++) {
        rst_vec3 want;
        CHECK_OK(ctx, rst_skin_vertex(ctx, bones, vertices[i], &want));
        CHECK_SAME(posed[i], want);
    }
    if (count > 0) {
        posed[0].x = 99;
        vertices[count - 1] =
            (rst_skinned_vertex){.bones = {0, 0, 0, BONES}, .weights = {0, 1, 1, 1}};
        CHECK(rst_skin_vertices(ctx, bones, vertices, count, posed) == RST_ERR_ARGUMENT, "%zu",
              count);
        CHECK(posed[0].x == 99, "a refused call wrote");
    }
    free(vertices);
    free(posed);
}

TEST(transforms_have_the_bits_of_single_calls)
{
    on_every_path_and_length(check_transforms);
}

TEST(culling_gives_the_answers_of_single_calls)
{
    on_every_path_and_length(check_culling);
}

TEST(skinning_has_the_bits_of_single_calls_and_checks_bones_first)
{
    on_every_path_and_length(check_skinning);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transforms_have_the_bits_of_single_calls),
        cmocka_unit_test(culling_gives_the_answers_of_single_calls),
        cmocka_unit_test(skinning_has_the_bits_of_single_calls_and_checks_bones_first),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
