/* Refraction, absorption and blur, against the laws of Snell, Fresnel and Beer. */
#include "render/test_light.h"

#include <math.h>

#define TILT 0.6 /* radians */

static test_mesh add_lamp(test_model *test, double x, double z)
{
    const test_mesh lamp = add_square(test, x, 0, z);
    make_matt(lamp.material, 0);
    lamp.material->emissive = (rst_vec3){1, 1, 1};
    return lamp;
}

/* A pane through the origin. Behind it, a lamp fills x > 0 and a black wall the rest. */
static test_model *pane_before_edge(double tilt, float thickness)
{
    test_model *test = test_model_create();
    const test_mesh pane = add_square(test, 0, 0, 0);
    pane.node->rotation = (rst_vec4){0, (float)sin(tilt / 2), 0, (float)cos(tilt / 2)};
    pane.material->base_color = (rst_vec4){1, 1, 1, 1};
    pane.material->roughness = 0;
    pane.material->transmission = 1;
    pane.material->thickness = thickness;
    add_lamp(test, 1, -2);
    add_lamp(test, -1, -2).material->emissive = (rst_vec3){0};
    return test;
}

static rst_frame draw(test_model *test)
{
    rst_shot shot = linear_shot();
    shot.width = 400;
    shot.height = 200;
    return test_model_draw(test, &shot);
}

/* Where a channel of the middle row first passes that part of what the lamp shows. */
static double find_edge(const rst_frame *frame, int channel, double part)
{
    const size_t first = index_at(frame, -0.7, 0, 0), last = index_at(frame, 0.7, 0, 0);
    const float *values = &frame->linear[0].x + channel;
    const double level = part * values[4 * last];
    size_t i = first;
    while (i < last && values[4 * i] < level) {
        i++;
    }
    CHECK(i > first && level > 0, "there is no edge");
    const double past = (values[4 * i] - level) / (values[4 * i] - values[4 * (i - 1)]);
    return frame->positions[i].x - past / frame->camera.fx;
}

TEST(a_thick_pane_shifts_what_lies_behind_it_by_snells_law_and_a_thin_one_does_not)
{
    for (int i = 0; i < 4; i++) {
        const double thickness = i ? 0.8 : 0, ior = 1.1 + 0.4 * i;
        test_model *test = pane_before_edge(TILT, (float)thickness);
        test->materials[0].ior = (float)ior;
        const rst_frame frame = draw(test);
        const double wanted = thickness * sin(TILT - asin(sin(TILT) / ior));
        const double found = find_edge(&frame, 1, 0.5);
        CHECK(fabs(found - wanted) < 0.01, "ior %g: %g, not %g", ior, found, wanted);
        test_model_destroy(test);
    }
}

TEST(dispersion_bends_blue_more_than_red)
{
    test_model *test = pane_before_edge(TILT, 1);
    test->materials[0].dispersion = 5;
    const rst_frame frame = draw(test);
    for (int channel = 0; channel < 3; channel++) {
        const double ior = 1.5 + (channel - 1) * 0.5 * 5 / 40; /* KHR_materials_dispersion */
        const double wanted = sin(TILT - asin(sin(TILT) / ior)),
                     found = find_edge(&frame, channel, 0.5);
        CHECK(fabs(found - wanted) < 0.007, "channel %d: %g, not %g", channel, found, wanted);
    }
    test_model_destroy(test);
}

TEST(a_volume_absorbs_by_beers_law)
{
    test_model *test = pane_before_edge(0, 0.6f);
    test->materials[0].attenuation_color = (rst_vec3){0.5f, 0.9f, 1};
    test->materials[0].attenuation_distance = 0.2f;
    const rst_frame frame = draw(test);
    const rst_vec4 color = frame.linear[index_at(&frame, 0.5, 0, 0)];
    CHECK(color.z > 0.91 && color.z < 0.97 && fabs(color.x / color.z - 0.125) < 0.002 &&
              fabs(color.y / color.z - 0.729) < 0.002,
          "(%g, %g, %g)", color.x, color.y, color.z);
    test_model_destroy(test);
}

TEST(rougher_glass_blurs_more)
{
    double last = 0;
    for (int i = 0; i < 4; i++) {
        test_model *test = pane_before_edge(0, 0);
        test->materials[0].roughness = 0.08f * (float)(i ? i + 1 : 0);
        const rst_frame frame = draw(test);
        const double width = find_edge(&frame, 0, 0.75) - find_edge(&frame, 0, 0.25);
        CHECK(i ? width > 1.3 * last : width < 0.015, "step %d: %g after %g", i, width, last);
        last = width;
        test_model_destroy(test);
    }
}

TEST(clear_glass_vanishes_in_a_white_furnace)
{
    test_model *test = test_model_create();
    rst_model_material *glass = add_ball(test, 0, 0, 0).material;
    glass->base_color = (rst_vec4){1, 1, 1, 1};
    glass->roughness = 0;
    glass->transmission = glass->thickness = 1;
    set_environment(test, uniform_radiance);
    rst_shot shot = linear_shot();
    shot.skybox = true;
    const rst_frame frame = test_model_draw(test, &shot);
    for (int i = 0; i < frame.width * frame.height; i++) {
        CHECK(fabs(frame.linear[i].x - 1.0) < 0.04, "pixel %d is %g", i, frame.linear[i].x);
    }
    test_model_destroy(test);
}

TEST(on_a_transparent_background_glass_reflects_as_much_as_before_black)
{
    double reflected[2];
    for (int walled = 0; walled < 2; walled++) {
        test_model *test = pane_before_edge(0, 0);
        test->nodes[2].translation[0] = walled ? -1 : -3;
        rst_shot shot = linear_shot();
        shot.no_studio = false;
        const rst_frame frame = test_model_draw(test, &shot);
        const rst_vec4 color = frame.linear[index_at(&frame, -0.5, 0, 0)];
        CHECK(fabs(color.w - (walled ? 1 : 0.04)) < 0.01, "alpha is %g", color.w);
        reflected[walled] = color.x;
        test_model_destroy(test);
    }
    CHECK(reflected[1] > 0.01 && fabs(reflected[0] / reflected[1] - 1) < 0.01, "%g and %g",
          reflected[0], reflected[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_thick_pane_shifts_what_lies_behind_it_by_snells_law_and_a_thin_one_does_not),
        cmocka_unit_test(dispersion_bends_blue_more_than_red),
        cmocka_unit_test(a_volume_absorbs_by_beers_law),
        cmocka_unit_test(rougher_glass_blurs_more),
        cmocka_unit_test(clear_glass_vanishes_in_a_white_furnace),
        cmocka_unit_test(on_a_transparent_background_glass_reflects_as_much_as_before_black),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
