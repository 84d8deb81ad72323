/* The command line's contract: options, exit statuses, messages, info and pick. */
#include "cli/run.h"

#include <cJSON.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char teapot[] = EXAMPLES "/teapot.glb";

static const char *write_scratch(const char *name, const char *text)
{
    static char path[512];
    snprintf(path, sizeof path, "%s", scratch_path(name));
    FILE *file = fopen(path, "wb");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0, "%s", path);
    return path;
}

TEST(the_default_picture_is_square_framed_and_transparent)
{
    const outcome *result = render_file(EXAMPLES, "teapot.glb", NULL);
    CHECK(share_covered(result) > 0.2 && !result->out[0] && !result->err[0], "%s", result->err);
    CHECK(result->picture.width == 512 && result->picture.height == 512 &&
              result->picture.pixels[3] == 0,
          "%dx%d", result->picture.width, result->picture.height);
    CHECK(share_that_differs(result, render_file(EXAMPLES, "teapot.glb", "--threads 5"), 0) == 0,
          "threads change the picture");
}

TEST(every_option_changes_the_picture)
{
    static const char *const options[] = {
        "",
        "--style classic",
        "--style wire",
        "--samples 1",
        "--background 102030",
        "--shadow",
        "--up -z",
        "--azimuth -40",
        "--fov 80",
        "--elevation 90",
        "--ortho",
        "--eye .3,.1,.3",
        "--target 0,0,0",
        "--azimuth -40 --fixed-lights",
    };
    uint64_t hashes[COUNT(options)];
    for (size_t i = 0; i < COUNT(options); i++) {
        char line[128];
        snprintf(line, sizeof line, "--size 96x64 %s", options[i]);
        const outcome *result = render_file(EXAMPLES, "teapot.glb", line);
        CHECK(share_covered(result) > 0.03 && result->picture.width == 96, "%s", line);
        hashes[i] = hash_bytes(HASH_START, result->picture.pixels, (size_t)96 * 64 * 4);
        for (size_t k = 0; k < i; k++) {
            CHECK(hashes[k] != hashes[i], "'%s' is like '%s'", options[i], options[k]);
        }
    }
}

TEST(the_background_is_the_color_given)
{
    const uint8_t *corner =
        render_file(EXAMPLES, "teapot.glb", "-s 32 --background #FF800a")->picture.pixels;
    CHECK(corner && memcmp(corner, (uint8_t[]){255, 128, 10, 255}, 4) == 0, "opaque");
    corner = render_file(EXAMPLES, "teapot.glb", "-s 32 --background 20408060")->picture.pixels;
    CHECK(corner && memcmp(corner, (uint8_t[]){0x20, 0x40, 0x80, 0x60}, 4) == 0, "with alpha");
}

TEST(bad_usage_gives_status_2_and_names_the_fault)
{
    static const char *const cases[][2] = {
        {"--size 0x5", "--size"},
        {"--size 16385", "--size"},
        {"--size 5x5x5", "--size"},
        {"--samples 2", "--samples"},
        {"--background red", "red"},
        {"--background 1234567", "--background"},
        {"--up W", "--up"},
        {"--fov 180", "--fov"},
        {"--azimuth nan", "--azimuth"},
        {"--elevation 91", "--elevation"},
        {"--threads 0", "--threads"},
        {"--style toon", "toon"},
        {"--eye 1,2", "--eye"},
        {"--time 1s", "--time"},
        {"--light sun", "directional, point or spot"},
        {"--elevations 9,3", "--elevations"},
        {"--colour", "--colour"},
        {"-q", "-q"},
        {"--json", "--json"},
        {"--size", "needs a value"},
        {"--ortho=1", "takes no value"},
        {"second.glb", "second.glb"},
        {"--camera 0 --fov 9", "--camera"},
        {"--eye 1,1,1 --azimuth 9", "--eye"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const outcome *result = render_file(EXAMPLES, "teapot.glb", cases[i][0]);
        CHECK(result->status == 2 && !result->picture.pixels && strstr(result->err, cases[i][1]),
              "%s: status %d: %s", cases[i][0], result->status, result->err);
    }
    CHECK(RUN(NULL)->status == 2 && RUN("paint")->status == 2 && RUN("render")->status == 2 &&
              RUN("render", teapot)->status == 2 && RUN("pick", teapot, "512", "0")->status == 2,
          "an incomplete line");
}

TEST(help_lists_a_commands_own_options)
{
    const outcome *all = RUN("--help"), *render = RUN("render", "-h"), *info = RUN("help", "info");
    CHECK(all->status == 0 && strstr(all->out, "render") && strstr(all->out, "pick"), "%s",
          all->out);
    CHECK(render->status == 0 && strstr(render->out, "--azimuth") && !strstr(render->out, "--json"),
          "%s", render->out);
    CHECK(strstr(info->out, "--json") && !strstr(info->out, "--azimuth"), "%s", info->out);
    CHECK(strstr(RUN("--version")->out, RST_VERSION), "no version");
}

TEST(bad_input_gives_status_1_one_message_and_no_file)
{
    check_failed(render_file(EXAMPLES, "absent.glb", NULL), "absent.glb", "No such file");
    check_failed(render_file(EXAMPLES, "line\nbreak\033.glb", NULL), "line", "break");
    check_failed(render_file(EXAMPLES, "teapot.glb", "--animation Pour"), "teapot.glb", "Pour");
    check_failed(render_file(EXAMPLES, "teapot.glb", "--scene 1"), "teapot.glb", "scene");
    check_failed(render_file(EXAMPLES, "teapot.glb", "-o absent/out.png"), "absent/out.png",
                 "No such");
    const char *sliver = write_scratch("sliver.obj", "v 0 0 0\nv 1 1 1\nv 1 1 1\nf 1 2 3\n");
    check_failed(RUN("render", sliver, "-o", picture_path), "sliver.obj", "nothing is visible");
}

TEST(a_model_is_never_replaced_by_its_picture)
{
    const char *model = write_scratch("upload", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    CHECK(RUN("render", model, "-o", model)->status == 2 && RUN("info", model)->status == 0,
          "lost");
}

TEST(a_camera_that_looks_away_gets_a_warning)
{
    const outcome *result = render_file(EXAMPLES, "teapot.glb", "-s 32 --eye 0,0,1 --target 0,0,2");
    CHECK(share_covered(result) == 0 && strstr(result->err, "sees nothing"), "%s", result->err);
}

static double number(const cJSON *object, const char *key, int index)
{
    const cJSON *value = cJSON_GetObjectItem(object, key);
    return cJSON_GetNumberValue(cJSON_IsArray(value) ? cJSON_GetArrayItem(value, index) : value);
}

/* A square of two triangles, far from the origin. */
static const char *write_sign(void)
{
    write_scratch("sign.mtl", "newmtl say \"hi\"\\\033\nKd 1 0 0\n");
    return write_scratch("sign.obj", "mtllib sign.mtl\nusemtl say \"hi\"\\\033\n"
                                     "v 500000 20 3\nv 500002 20 3\nv 500002 22 3\nv 500000 22 3\n"
                                     "f 1 2 3\nf 1 3 4\n");
}

TEST(info_gives_counts_and_bounds_in_the_files_coordinates)
{
    const char *sign = write_sign();
    cJSON *json = cJSON_Parse(RUN("info", sign, "--json")->out);
    const cJSON *bounds = cJSON_GetObjectItem(json, "bounds");
    CHECK(number(json, "triangles", 0) == 2 && number(bounds, "min", 0) == 500000 &&
              number(bounds, "max", 1) == 22 && number(bounds, "size", 2) == 0,
          "%s", cJSON_Print(json));
    const cJSON *material = cJSON_GetArrayItem(cJSON_GetObjectItem(json, "materials"), 0);
    const char *name = cJSON_GetStringValue(cJSON_GetObjectItem(material, "name"));
    CHECK(name && strncmp(name, "say \"hi\"\\", 9) == 0, "%s", cJSON_Print(json));
    cJSON_Delete(json);

    const char *text = RUN("info", sign)->out;
    CHECK(strstr(text, "triangles   2\n") && strstr(text, "min 500000 20 3") &&
              !strchr(text, '\033'),
          "%s", text);
}

TEST(pick_gives_the_point_under_a_pixel)
{
    /* From one unit away, 90 degrees span the square exactly. */
    const char *sign = write_sign();
    const outcome *result =
        RUN("pick", sign, "14", "24", "--size", "100", "--eye", "500001,21,4", "--fov", "90");
    cJSON *json = cJSON_Parse(result->out);
    CHECK(
        fabs(number(json, "position", 0) - 500000.29) < 1e-5 &&
            fabs(number(json, "position", 1) - 21.51) < 1e-5 && number(json, "triangle", 0) == 1 &&
            fabs(number(json, "distance", 0) - sqrt(1 + 0.71 * 0.71 + 0.51 * 0.51)) < 1e-5 &&
            fabs(number(json, "barycentrics", 1) - 0.145) < 1e-5 && number(json, "normal", 2) == 1,
        "%s%s", result->out, result->err);
    cJSON_Delete(json);
    CHECK(strstr(RUN("pick", teapot, "256", "300")->out, "\"node_name\":\"Body\""), "the middle");
    result = RUN("pick", teapot, "0", "0");
    CHECK(result->status == 0 && strcmp(result->out, "{\"hit\":false}\n") == 0, "%s", result->out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_default_picture_is_square_framed_and_transparent),
        cmocka_unit_test(every_option_changes_the_picture),
        cmocka_unit_test(the_background_is_the_color_given),
        cmocka_unit_test(bad_usage_gives_status_2_and_names_the_fault),
        cmocka_unit_test(help_lists_a_commands_own_options),
        cmocka_unit_test(bad_input_gives_status_1_one_message_and_no_file),
        cmocka_unit_test(a_model_is_never_replaced_by_its_picture),
        cmocka_unit_test(a_camera_that_looks_away_gets_a_warning),
        cmocka_unit_test(info_gives_counts_and_bounds_in_the_files_coordinates),
        cmocka_unit_test(pick_gives_the_point_under_a_pixel),
    };
    return cmocka_run_group_tests(tests, start_runs, end_runs);
}
