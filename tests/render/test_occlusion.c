/* Ambient occlusion in uniform light, where the truth is a form factor. */
#include "render/test_light.h"

#include <math.h>

static rst_frame draw_from(test_model *test, double elevation)
{
    set_environment(test, uniform_radiance);
    rst_shot shot = linear_shot();
    shot.width = shot.height = 200;
    shot.elevation = elevation;
    shot.no_ao = false;
    const rst_frame frame = test_model_draw(test, &shot);
    CHECK(!frame.blank, "nothing is drawn");
    return frame;
}

static test_model *ball_over_floor(double height, float ball_grey)
{
    test_model *test = test_model_create();
    add_floor(test, 0, 4, 1);
    make_matt(add_ball(test, 0, height, 0).material, ball_grey);
    return test;
}

/* A ball of radius 1 at distance d and height h hides h / d^3 of the light. */
TEST(a_ball_darkens_the_floor_by_its_form_factor_without_noise)
{
    test_model *test = ball_over_floor(1, 0);
    const rst_frame frame = draw_from(test, 50);
    double squares = 0;
    int count = 0;
    for (int i = 2; i < frame.width * frame.height - 2; i++) {
        if (frame.ids[i - 2] == 1 && frame.ids[i] == 1 && frame.ids[i + 2] == 1) {
            const rst_vec3 at = frame.positions[i];
            const double error = frame.linear[i].x - (1 - pow(1 + at.x * at.x + at.z * at.z, -1.5));
            const double bend =
                frame.linear[i - 1].x - 2.0 * frame.linear[i].x + frame.linear[i + 1].x;
            CHECK(fabs(error) < 0.15 && fabs(bend) < 0.04, "at (%g, %g): error %g, bend %g", at.x,
                  at.z, error, bend);
            squares += error * error;
            count++;
        }
    }
    CHECK(count > 10000 && sqrt(squares / count) < 0.02, "the RMS error is %g",
          sqrt(squares / count));
    test_model_destroy(test);
}

/* A pole's form factor falls off smoothly, so a large second difference is a streak. */
TEST(a_thin_pole_leaves_no_streaks_on_the_floor)
{
    test_model *test = test_model_create();
    add_floor(test, 0, 4, 1);
    const test_mesh pole = add_can(test, 0, 2, 0, 12);
    pole.node->scale = (rst_vec3){0.08f, 2, 0.08f};
    make_matt(pole.material, 0);
    const rst_frame frame = draw_from(test, 30);
    double worst = 0;
    for (int i = 3; i < frame.width * frame.height - 3; i++) {
        if (frame.ids[i - 3] == 1 && frame.ids[i + 3] == 1 && fabsf(frame.positions[i].x) > 0.7f) {
            worst = fmax(worst, fabs(frame.linear[i - 3].x - 2.0 * frame.linear[i].x +
                                     frame.linear[i + 3].x));
        }
    }
    CHECK(worst > 0 && worst < 0.008, "a second difference of %g", worst);
    test_model_destroy(test);
}

TEST(a_ball_far_above_the_floor_has_no_halo)
{
    test_model *test = ball_over_floor(8, 0);
    const rst_frame frame = draw_from(test, 90);
    for (int i = 0; i < frame.width * frame.height; i++) {
        CHECK(frame.ids[i] != 1 || frame.linear[i].x > 0.96, "the floor shows %g",
              frame.linear[i].x);
    }
    test_model_destroy(test);
}

TEST(white_things_give_back_the_light_that_they_hide)
{
    test_model *test = ball_over_floor(1, 1);
    const rst_frame frame = draw_from(test, 30);
    for (int i = 0; i < frame.width * frame.height; i++) {
        CHECK(!frame.ids[i] || fabs(frame.linear[i].x - 1.0) < 0.06, "%g", frame.linear[i].x);
    }
    test_model_destroy(test);
}

/* A dim sky, and a sun that is evenly bright, as in an overexposed panorama. */
static double sun_behind(dvec3 d)
{
    return 0.01 + (dvec3_dot(d, (dvec3){0, 0.6, -0.8}) > 0.999 ? 500 : 0);
}

TEST(what_lies_in_shadow_bounces_no_sunlight)
{
    test_model *test = ball_over_floor(1, 1);
    const test_mesh wall = add_square(test, 0, 0, -4);
    wall.node->scale = (rst_vec3){20, 20, 1};
    set_environment(test, sun_behind);
    rst_shot shot = linear_shot();
    shot.aim = RST_AIM_LOOK;
    shot.has_eye = shot.has_target = true;
    shot.eye[1] = shot.eye[2] = 6;
    shot.no_ao = false;
    const rst_frame frame = test_model_draw(test, &shot);
    const double light = light_at(&frame, 1.1, 0, 0);
    CHECK(light > 0.002 && light < 0.015, "%g", light);
    test_model_destroy(test);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_darkens_the_floor_by_its_form_factor_without_noise),
        cmocka_unit_test(a_thin_pole_leaves_no_streaks_on_the_floor),
        cmocka_unit_test(a_ball_far_above_the_floor_has_no_halo),
        cmocka_unit_test(white_things_give_back_the_light_that_they_hide),
        cmocka_unit_test(what_lies_in_shadow_bounces_no_sunlight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
