/* Looking at a point, sampling a sphere, and the viewer's orbit: all checked by projection. */
#include "support/support.h"

#include <math.h>

static rst_frame_camera lens(void)
{
    rst_frame_camera camera;
    CHECK(!rst_frame_camera_from_fov(NULL, 200, 100, 90, &camera), "refused");
    return camera;
}

static void check_lands(const rst_frame_camera *camera, const double point[3], double x, double y)
{
    double pixel[3];
    CHECK(!rst_frame_camera_project(NULL, camera, 1, point, pixel), "the camera is not valid");
    CHECK(hypot(pixel[0] - x, pixel[1] - y) < 1e-9, "at %g, %g, not %g, %g", pixel[0], pixel[1], x,
          y);
}

TEST(the_target_is_in_the_middle_and_up_is_above_it)
{
    rst_frame_camera camera = lens();
    const double target[3] = {1, 2, 3}, up[3] = {0, 0, 5};
    CHECK(!rst_frame_camera_look_at(NULL, &camera, (double[]){3, 2, 3}, target, up), "refused");
    check_lands(&camera, target, 100, 50);
    check_lands(&camera, (double[]){1, 3, 4}, 125, 25);
    CHECK(!rst_frame_camera_look_at(NULL, &camera, (double[]){1, 2, 5}, target, up), "from above");
    check_lands(&camera, (double[]){2, 3, 3}, 125, 25);
    CHECK(rst_frame_camera_look_at(NULL, &camera, target, target, up), "the eye on the target");
}

TEST(azimuth_0_is_the_front_and_90_the_x_side)
{
    static const double cases[][7] = {
        /* up, azimuth, eye */
        {0, 1, 0, 0, 0, 0, 2},
        {0, 1, 0, 90, 2, 0, 0},
        {0, 0, 1, 0, 0, -2, 0},
        {0, 0, 1, 90, 2, 0, 0},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        rst_frame_camera camera = lens();
        const double *up = cases[i], *eye = cases[i] + 4, origin[3] = {0};
        CHECK(!rst_frame_camera_orbit(NULL, &camera, origin, up, cases[i][3], 0, 2), "refused");
        for (int k = 0; k < 3; k++) {
            CHECK(fabs(camera.pose[12 + k] - eye[k]) < 1e-12, "case %zu", i);
        }
        check_lands(&camera, up, 100, 25);
    }
}

/* Eight sectors by four zones of equal area; 31 degrees of freedom pass 70 once in 10,000 times. */
TEST(samples_cover_the_sphere_evenly_by_area)
{
    enum {
        SAMPLES = 6400
    };
    int cells[32] = {0};
    for (uint64_t i = 0; i < SAMPLES; i++) {
        double azimuth, elevation;
        CHECK(!rst_sample_sphere(NULL, 7, i, -30, 90, &azimuth, &elevation) && elevation >= -30 &&
                  azimuth >= 0 && azimuth < 360,
              "sample %d", (int)i);
        cells[(int)(azimuth / 45) * 4 + (int)((sin(elevation * RST_PI / 180) + 0.5) / 1.5 * 4)]++;
    }
    double chi_squared = 0;
    for (size_t i = 0; i < COUNT(cells); i++) {
        chi_squared += pow(cells[i] - SAMPLES / 32.0, 2) / (SAMPLES / 32.0);
    }
    CHECK(chi_squared < 70, "%g", chi_squared);
}

TEST(an_orbit_keeps_its_pivot_and_zooms_about_the_pointer)
{
    rst_frame_camera camera = lens();
    const double center[3] = {0, 0, -4}, point[3] = {2, 1, -4};
    camera.skew = 3;
    rst_orbit orbit;
    CHECK(!rst_orbit_start(NULL, &camera, center, 1, (double[]){0, 1, 0}, &orbit), "refused");
    rst_orbit_zoom(&orbit, 2, 124.25, 37.5);
    check_lands(&orbit.camera, point, 124.25, 37.5);
    rst_orbit_pan(&orbit, 5, -7);
    check_lands(&orbit.camera, point, 129.25, 30.5);
    rst_orbit_center(&orbit, point);
    rst_orbit_turn(&orbit, 1, 9);
    rst_orbit_resize(&orbit, 50, 300);
    check_lands(&orbit.camera, point, 25, 150);
    CHECK(fabs(orbit.camera.pose[13] - 3) < 1e-9, "it stops at the pole, two units above");
}

TEST(unprojecting_undoes_projecting)
{
    for (int orthographic = 0; orthographic < 2; orthographic++) {
        rst_frame_camera camera = lens();
        camera.orthographic = orthographic;
        camera.skew = 3;
        const double points[6] = {1, 2, 3, -0.5, 1, 2}, up[3] = {0, 1, 0};
        double pixels[6], back[6];
        CHECK(!rst_frame_camera_look_at(NULL, &camera, (double[]){4, 5, 9}, points, up) &&
                  !rst_frame_camera_project(NULL, &camera, 2, points, pixels) &&
                  !rst_frame_camera_unproject(NULL, &camera, 2, pixels, back),
              "refused");
        for (int i = 0; i < 6; i++) {
            CHECK(fabs(back[i] - points[i]) < 1e-9, "coordinate %d is %g", i, back[i]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_target_is_in_the_middle_and_up_is_above_it),
        cmocka_unit_test(azimuth_0_is_the_front_and_90_the_x_side),
        cmocka_unit_test(samples_cover_the_sphere_evenly_by_area),
        cmocka_unit_test(an_orbit_keeps_its_pivot_and_zooms_about_the_pointer),
        cmocka_unit_test(unprojecting_undoes_projecting),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
