/* The table of options: values, messages, conflicts and series. */
#include "options/options.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>

static rst_context *ctx;

static bool says(const char *text)
{
    return strstr(rst_error_message(ctx), text) != NULL;
}

/* `pairs` holds names and values in turn, and ends with NULL. */
static rst_options options_from(const char *const *pairs)
{
    rst_options options = rst_options_default();
    for (; *pairs; pairs += 2) {
        CHECK_OK(ctx, rst_options_set(ctx, &options, pairs[0], pairs[1]));
    }
    return options;
}

#define OPTIONS(...) options_from((const char *const[]){__VA_ARGS__, NULL})

TEST(text_reaches_the_fields)
{
    const rst_options o = OPTIONS("size", "97X64", "style", "Wire", "background", "#20304080", "up",
                                  "z", "fixed_lights", "", "target", "1,-2.5e1,.5", "time", "0.1",
                                  "normal-space", "camera");
    CHECK(o.shot.width == 97 && o.shot.height == 64 && o.shot.style == RST_STYLE_WIRE &&
              o.shot.background == 0x80203040 && o.shot.up == RST_UP_PLUS_Z &&
              o.shot.fixed_lights && o.shot.target[0] == 1 && o.shot.target[1] == -25 &&
              o.shot.target[2] == 0.5 && o.shot.pose.time == 0.1f && o.shot.camera_normals,
          "a field is wrong");
    CHECK(rst_options_given(&o, "fixed-lights") && !rst_options_given(&o, "shadow"), "given");
    const rst_options unset = OPTIONS("ortho", "true", "ortho", "false", "size", "7");
    CHECK(!rst_options_given(&unset, "ortho") && unset.shot.height == 7, "a flag set to false");
}

TEST(numbers_are_read_as_strtod_reads_them)
{
    test_random random = {12};
    for (int i = 0; i < 2000; i++) {
        char text[400];
        const double wanted =
            ldexp(random_bits(&random) - 2e9, (int)(random_bits(&random) % 200) - 130);
        snprintf(text, sizeof text, i % 2 ? "%.*e" : "%.*f", i % 25, wanted);
        double value;
        const char *end = rst_scan_number(text, &value);
        CHECK(end && !*end && value == strtod(text, NULL), "%s", text);
    }
}

TEST(a_bad_value_is_named_and_changes_nothing)
{
    static const char *const cases[][3] = {
        {"size", "0x5", "from 1 to 16384"},
        {"size", "5x5x5", "'5x5x5'"},
        {"size", "5.5", "size"},
        {"samples", "2", "1 or 4"},
        {"style", "pb", "pbr, classic, palette or wire"},
        {"style", "pbr classic", "style"},
        {"background", "1234567", "colour"},
        {"fov", "180", "between 0 and 180"},
        {"azimuth", "1e999", "angle"},
        {"azimuth", ".", "angle"},
        {"elevation", "90.01", "from -90 to 90"},
        {"eye", "1,2", "three numbers"},
        {"time", "1e39", "seconds"},
        {"views", "0", "whole number from 1 to 100000"},
        {"scene", "", "a name"},
        {"shadow", "maybe", "true or false"},
        {"colour", "1", "no option 'colour'"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        rst_options o = rst_options_default();
        CHECK(rst_options_set(ctx, &o, cases[i][0], cases[i][1]) == RST_ERR_ARGUMENT &&
                  says(cases[i][2]) && !o.given[0] && !o.given[1] && o.shot.width == 512,
              "%s %s: %s", cases[i][0], cases[i][1], rst_error_message(ctx));
    }
}

TEST(messages_use_the_callers_spelling)
{
    static const char *const names[] = {"normal_space is", "--normal-space is", "\"normal_space\""};
    for (size_t i = 0; i < COUNT(names); i++) {
        rst_options o = rst_options_default();
        o.spelling = (rst_spelling)i;
        CHECK(rst_options_set_numbers(ctx, &o, "normal-space", 1, &(double){2}) && says(names[i]),
              "%s", rst_error_message(ctx));
    }
}

TEST(every_exclusion_of_the_table_names_an_option)
{
    const rst_option *option;
    for (size_t row = 0; (option = rst_option_at(row)); row++) {
        CHECK(rst_option_find(option->name) == option && !option->excludes == !option->because &&
                  !option->value == (option->type == RST_OPTION_FLAG),
              "%s", option->name);
        char name[64];
        int used;
        for (const char *rest = option->excludes; rest && sscanf(rest, "%63s%n", name, &used) == 1;
             rest += used) {
            CHECK(rst_option_find(name), "%s excludes %s", option->name, name);
        }
    }
}

TEST(options_that_do_not_go_together_are_refused)
{
    rst_options o = OPTIONS("eye", "1,1,1", "elevation", "3");
    CHECK(rst_options_check(ctx, &o) &&
              says("eye places the camera, so it cannot be used with elevation"),
          "%s", rst_error_message(ctx));
    o = OPTIONS("icon", "", "style", "pbr");
    CHECK(rst_options_check(ctx, &o) && says("palette"), "%s", rst_error_message(ctx));
    o = OPTIONS("icon", "", "eye", "1,1,1", "target", "0,0,0");
    CHECK_OK(ctx, rst_options_check(ctx, &o));
}

TEST(a_shot_that_was_filled_in_meets_the_same_ranges)
{
    rst_shot shot = rst_shot_default();
    CHECK_OK(ctx, rst_shot_check_ranges(ctx, &shot));
    shot.elevation = NAN;
    CHECK(rst_shot_check_ranges(ctx, &shot) && says("elevation"), "%s", rst_error_message(ctx));
    shot = rst_shot_default();
    shot.height = 0;
    CHECK(rst_shot_check_ranges(ctx, &shot) && says("512x0"), "%s", rst_error_message(ctx));
}

TEST(a_series_holds_each_view_at_each_frame)
{
    static const rst_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
    static const rst_model_part part = {.vertex_count = 3, .positions = corners};
    static const rst_model_mesh mesh = {.part_count = 1, .parts = &part};
    static const rst_model_animation animations[] = {{"1", 8}, {"Run", 2}};
    const rst_model model = {
        .mesh_count = 1, .meshes = &mesh, .animation_count = 2, .animations = animations};
    rst_renderer *renderer;
    CHECK_OK(ctx, rst_renderer_create(ctx, &model, &renderer));
    rst_shot shot;
    rst_options o = OPTIONS("views", "3", "frames", "4", "azimuth", "10", "animation", "Run");
    CHECK_OK(ctx, rst_options_shot(ctx, &o, &model, renderer, 11, &shot));
    CHECK(rst_options_view_count(&o) == 12 && shot.azimuth == 250 && shot.pose.time == 1.5f &&
              shot.hold == (RST_HOLD_TURNTABLE | RST_HOLD_ANIMATION) &&
              rst_options_frame_rate(&o, &shot, 12) == 2,
          "azimuth %g, time %g", shot.azimuth, shot.pose.time);
    CHECK(rst_options_shot(ctx, &o, &model, renderer, 12, &shot) == RST_ERR_ARGUMENT,
          "past the end");

    o = OPTIONS("animation", "1");
    CHECK_OK(ctx, rst_options_shot(ctx, &o, &model, renderer, 0, &shot));
    CHECK(shot.pose.animation == &animations[0], "a name comes before a number");
    CHECK_OK(ctx, rst_options_set_numbers(ctx, &o, "animation", 1, &(double){1}));
    CHECK_OK(ctx, rst_options_shot(ctx, &o, &model, renderer, 0, &shot));
    CHECK(shot.pose.animation == &animations[1], "an index is no name");
    o = OPTIONS("animation", "Walk");
    CHECK(rst_options_shot(ctx, &o, &model, renderer, 0, &shot) && says("0 '1', 1 'Run'"), "%s",
          rst_error_message(ctx));
    rst_renderer_destroy(renderer);
}

TEST(a_light_is_read_from_its_kind_and_keys)
{
    rst_light light;
    CHECK_OK(ctx,
             rst_light_parse(ctx, " Spot  position=1,2,3 color=ff0000 outer=30 shadow ", &light));
    CHECK(light.kind == RST_MODEL_LIGHT_SPOT && light.position[2] == 3 && light.color.x == 1 &&
              light.color.y == 0 && light.outer_angle == (float)(RST_PI / 6) && light.shadow &&
              light.direction.x == 0 && light.direction.y == 0,
          "a field is wrong");
    static const char *const cases[][2] = {
        {"", "directional, point or spot"},      {"point size=1", "no 'size'"},
        {"point intensity=-1", "0 or more"},     {"spot inner=50", "less than outer"},
        {"directional direction=0,0,0", "zero"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        CHECK(rst_light_parse(ctx, cases[i][0], &light) && says(cases[i][1]), "%s: %s", cases[i][0],
              rst_error_message(ctx));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_reaches_the_fields),
        cmocka_unit_test(numbers_are_read_as_strtod_reads_them),
        cmocka_unit_test(a_bad_value_is_named_and_changes_nothing),
        cmocka_unit_test(messages_use_the_callers_spelling),
        cmocka_unit_test(every_exclusion_of_the_table_names_an_option),
        cmocka_unit_test(options_that_do_not_go_together_are_refused),
        cmocka_unit_test(a_shot_that_was_filled_in_meets_the_same_ranges),
        cmocka_unit_test(a_series_holds_each_view_at_each_frame),
        cmocka_unit_test(a_light_is_read_from_its_kind_and_keys),
    };
    ctx = test_context((test_path){0});
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    rst_context_destroy(ctx);
    return failed;
}
