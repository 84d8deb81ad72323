/* Lights in their units, environments, shadows and tone maps. */
#include "render/test_light.h"
#include "support/counting_allocator.h"

#include <math.h>
#include <string.h>

static test_model *white_wall(void)
{
    test_model *test = test_model_create();
    make_matt(add_square(test, 0, 0, 0).material, 1);
    return test;
}

/* KHR_lights_punctual, on a white wall that faces +z. */
static double lamp_on_wall(const rst_light *light, rst_vec3 at)
{
    const dvec3 offset = {light->position[0] - at.x, light->position[1] - at.y, light->position[2]};
    const double distance = dvec3_length(offset), cosine = offset.z / distance;
    double value = light->intensity * cosine / (RST_PI * distance * distance);
    if (light->range > 0) {
        value *= fmax(1 - pow(distance / light->range, 4), 0);
    }
    if (light->kind == RST_MODEL_LIGHT_SPOT) {
        const double outer = rst_cos(light->outer_angle), inner = rst_cos(light->inner_angle);
        value *= pow(fmin(fmax((cosine - outer) / (inner - outer), 0), 1), 2);
    }
    return value;
}

TEST(forty_lamps_add_up_in_candela_with_their_cones_and_ranges)
{
    test_random random = {5};
    rst_light lights[40];
    for (size_t i = 0; i < COUNT(lights); i++) {
        lights[i] = (rst_light){i % 2 ? RST_MODEL_LIGHT_SPOT : RST_MODEL_LIGHT_POINT,
                                .direction = {0, 0, -1},
                                .color = {1, 1, 1},
                                .range = i % 3 ? 0 : 1.5f,
                                .inner_angle = 0.3f,
                                .outer_angle = 0.8f};
        for (int k = 0; k < 3; k++) {
            lights[i].position[k] = random_between(&random, k == 2 ? 0.5f : -1, 1);
        }
        lights[i].intensity = random_between(&random, 5, 500);
    }
    test_model *test = white_wall();
    set_lights(test, COUNT(lights), lights);
    rst_shot shot = linear_shot();
    shot.exposure = -3;
    const rst_frame frame = test_model_draw(test, &shot);
    CHECK(!frame.blank, "the wall is not drawn");
    for (int i = 0; i < frame.width * frame.height; i += 7) {
        double wanted = 0;
        for (size_t k = 0; frame.ids[i] && k < COUNT(lights); k++) {
            wanted += lamp_on_wall(&lights[k], frame.positions[i]) / 8;
        }
        CHECK(fabs(frame.linear[i].x - wanted) <= 0.003 * wanted, "%g, not %g", frame.linear[i].x,
              wanted);
    }
    test_model_destroy(test);
}

TEST(tone_maps_follow_their_published_curves)
{
    static const struct {
        rst_tone_curve curve;
        float light;
        int level;
    } cases[] = {
        {RST_TONE_LINEAR, 0.5f, 188},   {RST_TONE_LINEAR, 3, 255},
        {RST_TONE_NEUTRAL, 0.54f, 188}, /* less 0.04 */
        {RST_TONE_NEUTRAL, 1.04f, 241}, /* 1 - 0.24^2 / (1 - 0.52) = 0.88 */
        {RST_TONE_ACES, 0.6f, 206},     /* 1.02449 / 1.65476 = 0.619 */
    };
    test_model *test = white_wall();
    for (size_t i = 0; i < COUNT(cases); i++) {
        rst_light light = distant_light((dvec3){0, 0, 1});
        light.intensity *= cases[i].light;
        set_lights(test, 1, &light);
        rst_shot shot = linear_shot();
        shot.tone_map = cases[i].curve;
        const rst_frame frame = test_model_draw(test, &shot);
        const int level = pixel_at(&frame, 0, 0, 0)[1];
        CHECK(abs(level - cases[i].level) <= 1, "case %zu shows %d", i, level);
    }
    test_model_destroy(test);
}

static double brighter_toward_x(dvec3 d)
{
    return 1 + 0.9 * d.x;
}

/* A matt surface shows 1 + 0.9 * 2/3 * n.x under that. */
TEST(an_environment_turns_scales_and_shows_as_a_skybox)
{
    test_model *test = white_wall();
    set_environment(test, brighter_toward_x);
    rst_shot shot = linear_shot();
    shot.environment_strength = 2;
    shot.skybox = true;
    for (int degrees = 0; degrees < 360; degrees += 45) {
        shot.environment_rotation = (float)degrees;
        const rst_frame frame = test_model_draw(test, &shot);
        const double behind = sin(degrees * RST_PI / 180); /* +x turns toward -z */
        CHECK(fabs(light_at(&frame, 0, 0, 0) - 2 * (1 - 0.6 * behind)) < 0.02 &&
                  fabs(frame.linear[0].x - 2 * (1 + 0.9 * behind)) < 0.02,
              "at %d degrees, the wall is %g and the sky %g", degrees, light_at(&frame, 0, 0, 0),
              frame.linear[0].x);
    }
    test_model_destroy(test);
}

TEST(a_skybox_finer_than_the_pixels_shows_its_mean)
{
    enum {
        WIDTH = 1024
    };
    float *stripes = calloc((size_t)3 * WIDTH * WIDTH / 2, sizeof *stripes);
    CHECK(stripes, "out of memory");
    for (int i = 0; i < 3 * WIDTH * WIDTH / 2; i++) {
        stripes[i] = (float)(i / 3 % 2);
    }
    test_model *test = white_wall();
    test_model_start(test, (test_path){0});
    const rst_environment_desc desc = {.width = WIDTH, .height = WIDTH / 2, .pixels = stripes};
    CHECK_OK(test->ctx, rst_environment_create(test->ctx, &desc, &test->environment));
    CHECK_OK(test->ctx,
             rst_scene_set_environment(rst_renderer_scene(test->renderer), test->environment));
    rst_shot shot = linear_shot();
    shot.width = shot.height = 40;
    shot.fov = 80;
    shot.orthographic = false;
    shot.skybox = true;
    const rst_frame frame = test_model_draw(test, &shot);
    for (int x = 0; x < frame.width; x++) {
        CHECK(fabs(frame.linear[x].x - 0.5) < 0.01, "pixel %d is %g", x, frame.linear[x].x);
    }
    test_model_destroy(test);
    free(stripes);
}

static const dvec3 to_sun = {-0.6, 0.8, 0};

/* A Gaussian whose integral is pi. */
static double sunny(dvec3 d)
{
    const double sharpness = 3000;
    return 0.2 + 0.5 * sharpness * exp(sharpness * (dvec3_dot(d, to_sun) - 1));
}

TEST(a_sun_keeps_its_energy_and_casts_a_shadow)
{
    test_model *test = test_model_create();
    add_floor(test, 0, 6, 1);
    add_ball(test, 0, 4, 0);
    set_environment(test, sunny);
    rst_shot shot = linear_shot();
    shot.elevation = 90;
    const rst_frame frame = test_model_draw(test, &shot);
    const double lit = light_at(&frame, -3, 0, 0), shaded = light_at(&frame, 3, 0, 0);
    CHECK(fabs(lit - (0.2 + to_sun.y)) < 0.02 && fabs(shaded - 0.2) < 0.02, "%g and %g", lit,
          shaded);
    test_model_destroy(test);
}

/* How far a ray passes from the middle of a ball, in radii. */
static double clearance(dvec3 from, dvec3 direction, dvec3 middle, double radius)
{
    return dvec3_length(dvec3_cross(dvec3_subtract(middle, from), dvec3_unit(direction))) / radius;
}

TEST(each_kind_of_light_casts_a_small_balls_shadow_on_a_wide_floor)
{
    const dvec3 middle = {0, 0.05, 0}, lamp = {-0.9, 1.25, 0.3};
    test_model *test = test_model_create();
    add_floor(test, 0, 15, 1);
    add_ball(test, middle.x, middle.y, middle.z).node->scale = (rst_vec3){0.05f, 0.05f, 0.05f};
    rst_shot shot = linear_shot();
    shot.aim = RST_AIM_LOOK;
    shot.has_eye = shot.has_target = true;
    shot.width = shot.height = 256;
    /* Each kind under three cameras: wide-angle up to the floor's far edge, telephoto and
     * orthographic. */
    for (int kind = 0; kind < 9; kind++) {
        shot.eye[0] = shot.eye[1] = shot.eye[2] = kind < 3 ? 0.3 : 5;
        shot.fov = kind < 3 ? 75 : 4;
        shot.orthographic = kind >= 6;
        rst_light light = distant_light(lamp);
        light.kind = (rst_model_light_kind)(kind % 3);
        memcpy(light.position, &lamp, sizeof lamp);
        light.inner_angle = 1.2f;
        light.outer_angle = 1.3f;
        set_lights(test, 1, &light);
        rst_frame frame = test_model_draw(test, &shot);
        static rst_vec4 unshaded[256 * 256];
        memcpy(unshaded, frame.linear, sizeof unshaded);
        light.shadow = true;
        set_lights(test, 1, &light);
        frame = test_model_draw(test, &shot);
        int dark = 0;
        for (size_t i = 0; i < COUNT(unshaded); i++) {
            const dvec3 at = dvec3_from(frame.positions[i]);
            const dvec3 ray =
                light.kind == RST_MODEL_LIGHT_DIRECTIONAL ? lamp : dvec3_subtract(lamp, at);
            const double gap = clearance(at, ray, middle, 0.05);
            if (frame.ids[i] == 1 && fabs(gap - 1) > 0.45) {
                const double wanted = gap < 1 ? 0 : unshaded[i].x;
                CHECK(fabs(frame.linear[i].x - wanted) <= 0.02 * unshaded[i].x,
                      "kind %d, %g radii out: %g, not %g", kind, gap, frame.linear[i].x, wanted);
                dark += gap < 1;
            }
        }
        CHECK(dark > 30, "only %d pixels are in the shadow", dark);
    }
    test_model_destroy(test);
}

TEST(no_sunlight_leaks_into_a_room_whose_walls_have_no_thickness)
{
    test_model *test = test_model_create();
    add_can(test, 0, 0, 0, 4).material->double_sided = true;
    rst_shot shot = linear_shot();
    shot.width = shot.height = 320;
    shot.samples = 4;
    shot.orthographic = false;
    shot.fov = 100;
    shot.aim = RST_AIM_LOOK;
    shot.has_eye = shot.has_target = true;
    memcpy(shot.target, (double[3]){0.3, -0.7, -1}, sizeof shot.target);
    static const dvec3 suns[] = {{-1, 1, -0.3}, {0.4, 1, -1}, {1, 0.5, 0.2}};
    for (size_t k = 0; k < COUNT(suns); k++) {
        rst_light sun = distant_light(suns[k]);
        sun.shadow = true;
        set_lights(test, 1, &sun);
        const rst_frame frame = test_model_draw(test, &shot);
        for (int i = 0; i < frame.width * frame.height; i++) {
            CHECK(frame.ids[i] == 1 && frame.linear[i].x < 1e-3, "sun %zu: pixel %d shows %g", k, i,
                  frame.linear[i].x);
        }
    }
    test_model_destroy(test);
}

TEST(bad_lights_and_pictures_are_refused)
{
    test_model *test = white_wall();
    set_lights(test, 0, NULL);
    for (int i = 0; i < 3; i++) {
        rst_light light = distant_light((dvec3){0, 0, i > 0});
        light.intensity = i == 1 ? -1 : i == 2 ? NAN : 1;
        CHECK(rst_scene_set_lights(rst_renderer_scene(test->renderer), 1, &light) ==
                  RST_ERR_ARGUMENT,
              "light %d", i);
        const float pixel[3] = {0, i == 1 ? -1 : INFINITY, 0};
        rst_environment *environment;
        CHECK(rst_environment_create(test->ctx, &(rst_environment_desc){i > 0, 1, pixel},
                                     &environment) == RST_ERR_ARGUMENT &&
                  !environment,
              "picture %d", i);
    }
    test_model_destroy(test);
}

TEST(any_allocation_of_an_environment_may_fail)
{
    static const float pixels[8 * 4 * 3] = {1, 2, 3};
    rst_result result = RST_ERR_MEMORY;
    for (long failing = 1; result != RST_OK; failing++) {
        counting_allocator counts = {0};
        rst_context *ctx = create_counting_context(&counts);
        fail_allocation(&counts, failing);
        rst_environment *environment;
        result = rst_environment_create(ctx, &(rst_environment_desc){8, 4, pixels}, &environment);
        CHECK(result == RST_OK ? failing > 1 : result == RST_ERR_MEMORY && !environment,
              "allocation %ld", failing);
        rst_environment_destroy(environment);
        rst_context_destroy(ctx);
        CHECK(counts.live == 0, "allocation %ld leaks", failing);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forty_lamps_add_up_in_candela_with_their_cones_and_ranges),
        cmocka_unit_test(tone_maps_follow_their_published_curves),
        cmocka_unit_test(an_environment_turns_scales_and_shows_as_a_skybox),
        cmocka_unit_test(a_skybox_finer_than_the_pixels_shows_its_mean),
        cmocka_unit_test(a_sun_keeps_its_energy_and_casts_a_shadow),
        cmocka_unit_test(each_kind_of_light_casts_a_small_balls_shadow_on_a_wide_floor),
        cmocka_unit_test(no_sunlight_leaks_into_a_room_whose_walls_have_no_thickness),
        cmocka_unit_test(bad_lights_and_pictures_are_refused),
        cmocka_unit_test(any_allocation_of_an_environment_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
