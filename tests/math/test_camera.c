#include "support/support.h"

#include <math.h>
#include <string.h>

static const rst_vec3 origin = {0, 0, 0}, y_up = {0, 1, 0};

static bool close_to(rst_vec3 got, rst_vec3 want, float tolerance)
{
    return fabsf(got.x - want.x) <= tolerance && fabsf(got.y - want.y) <= tolerance &&
           fabsf(got.z - want.z) <= tolerance;
}

static rst_vec3 pixel_of(const rst_camera *camera, rst_vec3 point)
{
    rst_vec3 pixel;
    CHECK_OK(NULL, rst_camera_world_to_pixel(NULL, camera, point, &pixel));
    return pixel;
}

static rst_vec3 along(rst_ray ray, float t)
{
    return (rst_vec3){ray.origin.x + t * ray.direction.x, ray.origin.y + t * ray.direction.y,
                      ray.origin.z + t * ray.direction.z};
}

enum {
    CAMERA_KINDS = 5
};

/* Each sees depths from `scale` to 10 * scale, or on to infinity for kind 1. */
static rst_camera random_camera(test_random *random, int kind, float scale)
{
    rst_camera camera = {.width = 640, .height = 360};
    rst_vec3 eye = {0, 0, 3 * scale};
    eye.x = random_between(random, -5, 5) * scale;
    eye.y = random_between(random, -5, 5) * scale;
    float s = scale, far_away = kind == 1 ? INFINITY : 10 * s;
    rst_mat4 *p = &camera.projection;
    rst_intrinsics lens = {500, 450, 300, 200, 640, 360};
    CHECK_OK(NULL, rst_look_at(NULL, eye, origin, y_up, &camera.view));
    CHECK_OK(NULL, kind <= 1   ? rst_perspective(NULL, 1, 1.5f, s, far_away, p)
                   : kind == 2 ? rst_perspective_from_intrinsics(NULL, lens, s, far_away, p)
                   : kind == 3 ? rst_orthographic(NULL, -s, 3 * s, -2 * s, s, s, far_away, p)
                               : rst_classic_perspective(NULL, 1, 1.5f, s, far_away, p));
    return camera;
}

TEST(the_field_of_view_is_vertical_and_y_runs_down)
{
    rst_camera camera = {.width = 200, .height = 100};
    CHECK_OK(NULL, rst_look_at(NULL, (rst_vec3){5, 0, 0}, origin, y_up, &camera.view));
    CHECK_OK(NULL, rst_perspective(NULL, (float)RST_PI / 2, 2, 1, 9, &camera.projection));
    CHECK(close_to(pixel_of(&camera, origin), (rst_vec3){100, 50, 5}, 1e-4f), "centre");
    CHECK(close_to(pixel_of(&camera, (rst_vec3){0, 5, 10}), (rst_vec3){0, 0, 5}, 1e-4f), "corner");
    rst_vec3 behind = pixel_of(&camera, (rst_vec3){7, 1, 1});
    CHECK(isnan(behind.x) && isnan(behind.y) && behind.z == -2, "behind");
}

TEST(intrinsics_give_the_pinhole_formula)
{
    rst_camera camera = {.view = RST_MAT4_IDENTITY, .width = 640, .height = 480};
    rst_intrinsics lens = {500, 400, 300, 250, 640, 480};
    CHECK_OK(NULL, rst_perspective_from_intrinsics(NULL, lens, 1, 9, &camera.projection));
    rst_vec3 want = {300 + 500 * 1.0f / 4, 250 - 400 * 2.0f / 4, 4};
    CHECK(close_to(pixel_of(&camera, (rst_vec3){1, 2, -4}), want, 1e-3f), "pixel");
}

TEST(an_orthographic_ray_covers_a_near_plane_behind_the_eye)
{
    rst_camera camera = {.view = RST_MAT4_IDENTITY, .width = 4, .height = 4};
    CHECK_OK(NULL, rst_orthographic(NULL, 0, 4, 0, 4, -3, 5, &camera.projection));
    rst_ray ray;
    CHECK_OK(NULL, rst_camera_pixel_to_ray(NULL, &camera, 0.5f, 0.5f, &ray));
    CHECK(close_to(ray.origin, (rst_vec3){0.5f, 3.5f, 3}, 0), "origin");
    CHECK(ray.direction.z == -1 && ray.t_min == 0 && ray.t_max == 8, "range");
}

TEST(rays_map_back_to_their_pixels_at_any_scale)
{
    test_random random = {1};
    for (int i = 0; i < 3000; i++) {
        int kind = i % CAMERA_KINDS;
        float scale = ldexpf(1, (int)random_below(&random, 200) - 100);
        rst_camera camera = random_camera(&random, kind, scale);
        float x = random_between(&random, 0, 640), y = random_between(&random, 0, 360);
        rst_ray ray;
        CHECK_OK(NULL, rst_camera_pixel_to_ray(NULL, &camera, x, y, &ray));
        CHECK((ray.t_max == INFINITY) == (kind == 1), "case %d", i);
        for (int end = 0; end < (kind == 1 ? 1 : 2); end++) {
            rst_vec3 pixel = pixel_of(&camera, along(ray, end ? ray.t_max : ray.t_min));
            pixel.z /= scale;
            CHECK(close_to(pixel, (rst_vec3){x, y, end ? 10 : 1}, 2e-3f), "case %d", i);
        }
    }
}

/* Whether the point is in the image and the depth range, each grown by a fraction. */
static bool in_view(const rst_camera *camera, rst_vec3 point, float near_by, float far_away,
                    float growth)
{
    rst_vec3 p = pixel_of(camera, point);
    return fabsf(p.x - 320) <= 320 * growth && fabsf(p.y - 180) <= 180 * growth &&
           p.z >= near_by / growth && p.z <= far_away * growth;
}

TEST(culling_keeps_what_touches_the_view_and_drops_points_outside)
{
    test_random random = {2};
    int kept = 0, dropped = 0;
    for (int i = 0; i < 20000; i++) {
        float scale = ldexpf(1, (int)random_below(&random, 200) - 100);
        float far_away = i % CAMERA_KINDS == 1 ? INFINITY : 10 * scale;
        rst_camera camera = random_camera(&random, i % CAMERA_KINDS, scale);
        rst_frustum frustum;
        CHECK_OK(NULL, rst_camera_frustum(NULL, &camera, &frustum));
        /* Half of the points lie on the left edge, to within rounding. */
        float x = i % 2 ? 0 : random_between(&random, -200, 840);
        rst_ray ray;
        CHECK_OK(NULL, rst_camera_pixel_to_ray(NULL, &camera, x, random_between(&random, -99, 460),
                                               &ray));
        rst_vec3 p = along(ray, random_between(&random, -1, 14) * scale);
        bool sphere = rst_frustum_sees_sphere(&frustum, (rst_sphere){p, 0});
        bool box = rst_frustum_sees_box(&frustum, (rst_box){p, p});
        if (in_view(&camera, p, scale, far_away, 1)) {
            rst_vec3 q = {p.x + 20 * scale, p.y + 20 * scale, p.z + 10 * scale};
            CHECK(sphere && box && rst_frustum_sees_box(&frustum, (rst_box){p, q}) &&
                      rst_frustum_sees_sphere(&frustum, (rst_sphere){q, 30 * scale}),
                  "case %d", i);
            kept++;
        } else if (!in_view(&camera, p, scale, far_away, 1.001f)) {
            CHECK(!sphere && !box, "case %d", i);
            dropped++;
        }
    }
    CHECK(kept > 3000 && dropped > 3000, "%d kept, %d dropped", kept, dropped);
}

TEST(bad_arguments_get_a_message_and_write_nothing)
{
    rst_context *ctx = test_context((test_path){0});
    rst_mat4 out = {{7}};
    rst_camera zeros = {0}, unsized = {RST_MAT4_IDENTITY, RST_MAT4_IDENTITY};
    rst_ray ray = {.t_min = 7};
    const rst_result results[] = {
        rst_look_at(ctx, origin, origin, y_up, &out),
        rst_look_at(ctx, origin, y_up, y_up, &out),
        rst_look_at(ctx, (rst_vec3){NAN, 0, 0}, origin, y_up, &out),
        rst_perspective(ctx, 60, 1, 1, 2, &out),
        rst_perspective(ctx, 1, 0, 1, 2, &out),
        rst_perspective(ctx, 1, 1, 0, 2, &out),
        rst_perspective(ctx, 1, 1, 1, 2, NULL),
        rst_perspective_from_intrinsics(ctx, (rst_intrinsics){1, 1, NAN, 0, 1, 1}, 1, 2, &out),
        rst_orthographic(ctx, 0, 1, 0, 1, 0, INFINITY, &out),
        rst_camera_pixel_to_ray(ctx, NULL, 0, 0, &ray),
        rst_camera_pixel_to_ray(ctx, &unsized, 0, 0, &ray),
    };
    for (size_t i = 0; i < COUNT(results); i++) {
        CHECK(results[i] == RST_ERR_ARGUMENT, "call %zu", i);
    }
    CHECK(rst_camera_pixel_to_ray(ctx, &zeros, 0, 0, &ray) == RST_ERR_ARGUMENT, "zeros");
    CHECK(strstr(rst_error_message(ctx), "singular"), "%s", rst_error_message(ctx));
    CHECK(out.m[0] == 7 && ray.t_min == 7, "written");
    rst_context_destroy(ctx);
}

TEST(a_frame_cameras_matrices_give_its_own_pixels)
{
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        rst_frame_camera lens = {
            .orthographic = orthographic, 90, 110, 70, 40, .width = 160, 100, 7};
        const double eye[3] = {3, 2, 5}, target[3] = {0, 0.5, 0}, up[3] = {0, 1, 0};
        const double point[3] = {0.25, 0.75, -0.5};
        double want[3];
        rst_camera matrices;
        CHECK_OK(NULL, rst_frame_camera_look_at(NULL, &lens, eye, target, up));
        CHECK_OK(NULL, rst_frame_camera_project(NULL, &lens, 1, point, want));
        CHECK_OK(NULL, rst_frame_camera_matrices(NULL, &lens, 0.1f, 100, &matrices));
        const rst_vec3 got = pixel_of(&matrices, (rst_vec3){0.25f, 0.75f, -0.5f});
        CHECK(close_to(got, (rst_vec3){(float)want[0], (float)want[1], (float)want[2]}, 1e-3f),
              "orthographic %d: %g %g %g", orthographic, got.x, got.y, got.z);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_field_of_view_is_vertical_and_y_runs_down),
        cmocka_unit_test(intrinsics_give_the_pinhole_formula),
        cmocka_unit_test(an_orthographic_ray_covers_a_near_plane_behind_the_eye),
        cmocka_unit_test(rays_map_back_to_their_pixels_at_any_scale),
        cmocka_unit_test(culling_keeps_what_touches_the_view_and_drops_points_outside),
        cmocka_unit_test(a_frame_cameras_matrices_give_its_own_pixels),
        cmocka_unit_test(bad_arguments_get_a_message_and_write_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
