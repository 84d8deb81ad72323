/* Results that are not pictures: picks, cameras and elementary functions. */
#include "case_run.h"

#include "base/float_mode.h"
#include "pipeline/fixture.h"

static void add_hit(case_run *t, const rst_hit *hit)
{
    case_run_add_bytes(t, (uint32_t[]){hit->found, hit->front_face, hit->instance, hit->triangle},
                       16);
    case_run_add_floats(t, &hit->distance, 1);
    case_run_add_floats(t, &hit->position, 3);
    case_run_add_floats(t, &hit->barycentrics, 3);
}

void run_picks(case_run *t, uint32_t seed)
{
    enum {
        TRIANGLES = 10000,
        RAYS = 2000
    };
    static const float scales[] = {1, 1e12f, 1e-19f, 1e-37f}; /* the last two meet denormals */
    const float scale = scales[seed % COUNT(scales)];
    test_random random = {seed};
    rst_vec3 *corners = test_array((size_t)3 * TRIANGLES, sizeof *corners);
    for (int i = 0; i < 3 * TRIANGLES; i++) {
        corners[i] = i % 3 ? random_point(&random, corners[i - 1], scale / 20)
                           : random_point(&random, (rst_vec3){0}, scale);
    }
    rst_ray *rays = test_array(RAYS, sizeof *rays);
    for (int i = 0; i < RAYS; i++) {
        rays[i].origin = random_point(&random, (rst_vec3){0}, scale);
        rays[i].direction = random_point(&random, (rst_vec3){0}, 1);
    }
    const rst_bvh_mesh mesh = {corners, 0, (size_t)3 * TRIANGLES, .triangle_count = TRIANGLES};
    const rst_bvh_instance instances[] = {
        {RST_MAT4_IDENTITY},
        {{{0.8f, 0.6f, 0, 0, 0.6f, -0.8f, 0, 0, 0, 0.1f, 2, 0, scale, 0, 0, 1}}, 0, 1, true}};

    rst_hit *hits = test_array(RAYS, sizeof *hits);
    rst_context *ctx = test_context(t->path);
    rst_bvh *bvh = NULL;
    case_run_enter(t);
    CHECK_OK(ctx, rst_bvh_create(ctx, &(rst_bvh_desc){&mesh, 1, instances, 2}, &bvh));
    CHECK_OK(ctx, rst_bvh_pick_batch(bvh, rays, RAYS - 1, hits));
    CHECK_OK(ctx, rst_bvh_pick(bvh, &rays[RAYS - 1], &hits[RAYS - 1]));
    case_run_leave(t);
    int found = 0;
    for (int i = 0; i < RAYS; i++) {
        add_hit(t, &hits[i]);
        found += hits[i].found;
    }
    CHECK(found > RAYS / 4, "seed %u: only %d rays hit", seed, found);
    rst_bvh_destroy(bvh);
    rst_context_destroy(ctx);
    free(hits);
    free(rays);
    free(corners);
}

static void add_elementary(case_run *t, test_random *random)
{
    static const double scales[] = {1, 1, 30, 1e3, 1e18, 1e-310};
    const double x = scales[random_below(random, COUNT(scales))];
    const double y = random_between(random, -4, 4);
    const double z = x * y;
    RST_FLOAT_PIN(z);
    case_run_enter(t);
    const double results[] = {rst_sin(z),  rst_cos(z),  rst_tan(z),      rst_acos(z),
                              rst_exp2(z), rst_log2(z), rst_atan2(z, y), rst_pow(x, y)};
    case_run_leave(t);
    case_run_add_doubles(t, results, COUNT(results));
}

static void add_camera(case_run *t, test_random *random, rst_context *ctx)
{
    rst_vec3 points[19];
    for (size_t i = 0; i < COUNT(points); i++) {
        points[i] = random_point(random, (rst_vec3){0}, i % 4 == 3 ? 1e-38f : 10);
    }
    const float fov = random_between(random, 0.1f, 3);
    RST_FLOAT_PIN(fov);
    rst_camera camera = {.width = 640, .height = 480};
    rst_frustum frustum;
    rst_ray ray;
    case_run_enter(t);
    CHECK_OK(ctx, rst_look_at(ctx, points[0], points[1], points[2], &camera.view));
    CHECK_OK(ctx, rst_perspective(ctx, fov, 1.3f, 0.1f, 90, &camera.projection));
    CHECK_OK(ctx, rst_camera_frustum(ctx, &camera, &frustum));
    CHECK_OK(ctx, rst_camera_pixel_to_ray(ctx, &camera, points[4].x, points[4].y, &ray));
    CHECK_OK(ctx, rst_camera_world_to_pixel(ctx, &camera, points[5], &points[6]));
    const rst_mat4 matrix = rst_mat4_inverse(rst_mat4_concat(camera.view, camera.projection));
    CHECK_OK(ctx, rst_transform_points(ctx, matrix, points, COUNT(points), points));
    case_run_leave(t);
    case_run_add_floats(t, &frustum, sizeof frustum / sizeof(float));
    case_run_add_floats(t, &ray, sizeof ray / sizeof(float));
    case_run_add_floats(t, points, 3 * COUNT(points));
}

void run_math(case_run *t, uint32_t seed)
{
    test_random random = {seed};
    rst_context *ctx = test_context(t->path);
    for (int i = 0; i < 500; i++) {
        add_elementary(t, &random);
        add_camera(t, &random, ctx);
    }
    rst_context_destroy(ctx);
}
