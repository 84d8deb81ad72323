/* Depth, normals, ids and cameras, read from the files as a user would and held against the true
 * surface: a cube with a side of 2 around a known centre. */
#include "cli/run.h"

#include <cJSON.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    WIDTH = 160,
    HEIGHT = 120,
    NPY_HEADER = 128,
};

typedef struct camera {
    double fx, fy, cx, cy, to_world[3][4];
    bool ortho;
} camera;

static void write_cube(const double center[3])
{
    FILE *file = fopen(scratch_path("cube.obj"), "w");
    CHECK(file, "cube.obj");
    for (int i = 0; i < 8; i++) {
        fprintf(file, "v %.1f %.1f %.1f\n", center[0] + (i & 1 ? 1 : -1),
                center[1] + (i & 2 ? 1 : -1), center[2] + (i & 4 ? 1 : -1));
    }
    fputs("f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n", file);
    fclose(file);
}

static size_t read_scratch(const char *name, long offset, void *into, size_t size)
{
    FILE *file = fopen(scratch_path(name), "rb");
    CHECK(file && fseek(file, offset, SEEK_SET) == 0, "%s", name);
    const size_t got = fread(into, 1, size, file);
    fclose(file);
    return got;
}

static void read_array(const char *name, const char *type, void *into, size_t size)
{
    char header[NPY_HEADER] = "";
    read_scratch(name, 10, header, NPY_HEADER - 10);
    CHECK(strstr(header, type) && strstr(header, "(120, 160") &&
              read_scratch(name, NPY_HEADER, into, size) == size,
          "%s: %s", name, header);
}

static double number(const cJSON *json, const char *key)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItem(json, key));
}

static camera read_camera(void)
{
    char text[2048] = "";
    read_scratch("camera.json", 0, text, sizeof text - 1);
    cJSON *json = cJSON_Parse(text);
    camera c = {number(json, "fx"), number(json, "fy"), number(json, "cx"), number(json, "cy"),
                .ortho = cJSON_IsTrue(cJSON_GetObjectItem(json, "ortho"))};
    for (int i = 0; i < 12; i++) {
        const cJSON *row = cJSON_GetArrayItem(cJSON_GetObjectItem(json, "camera_to_world"), i / 4);
        c.to_world[i / 4][i % 4] = cJSON_GetNumberValue(cJSON_GetArrayItem(row, i % 4));
    }
    cJSON_Delete(json);
    return c;
}

/* The manual's formula, less the cube's centre. */
static void unproject(const camera *c, int i, double depth, const double center[3], double out[3])
{
    const int column = i % WIDTH, row = i / WIDTH;
    const double s = c->ortho ? 1 : depth;
    const double x = (column + 0.5 - c->cx) / c->fx * s, y = (c->cy - row - 0.5) / c->fy * s;
    for (int k = 0; k < 3; k++) {
        const double *m = c->to_world[k];
        out[k] = m[0] * x + m[1] * y - m[2] * depth + m[3] - center[k];
    }
}

/* The signed distance from the cube, by the largest coordinate. */
static double outside_by(const double p[3])
{
    return fmax(fmax(fabs(p[0]), fabs(p[1])), fabs(p[2])) - 1;
}

/* Whether the pixel's ray passes through the cube shrunk by `margin`. */
static bool ray_hits(const camera *c, int i, const double center[3], double margin)
{
    double from[3], to[3], enter = 0, leave = INFINITY;
    unproject(c, i, 0, center, from);
    unproject(c, i, 1, center, to);
    for (int k = 0; k < 3; k++) {
        const double a = (margin - 1 - from[k]) / (to[k] - from[k]);
        const double b = (1 - margin - from[k]) / (to[k] - from[k]);
        enter = fmax(enter, fmin(a, b));
        leave = fmin(leave, fmax(a, b));
    }
    return enter < leave;
}

static void check_surface(const char *options, const double center[3])
{
    static float depth[WIDTH * HEIGHT], normals[WIDTH * HEIGHT][3];
    static uint32_t ids[WIDTH * HEIGHT];
    char folder[64], line[512];
    snprintf(folder, sizeof folder, "%s", scratch_path(""));
    snprintf(line, sizeof line,
             "-s 160x120 --depth %sd.npy --normals %sn.npy --ids %si.npy --camera-out "
             "%scamera.json %s",
             folder, folder, folder, folder, options);
    write_cube(center);
    CHECK(share_covered(render_file(folder, "cube.obj", line)) > 0.1, "%s", options);
    read_array("d.npy", "<f4", depth, sizeof depth);
    read_array("n.npy", "<f4", normals, sizeof normals);
    read_array("i.npy", "<u4", ids, sizeof ids);
    const camera c = read_camera();
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        if (depth[i] == 0) {
            CHECK(!ids[i] && !ray_hits(&c, i, center, 1e-3), "%s: a hole at %d", options, i);
            continue;
        }
        double p[3];
        unproject(&c, i, depth[i], center, p);
        const double pixel = (c.ortho ? 1 : depth[i]) / c.fx;
        CHECK(ids[i] == 1 && fabs(outside_by(p)) <= pixel / 256, "%s: pixel %d is %g pixels off",
              options, i, outside_by(p) / pixel);
        const float *n = normals[i];
        CHECK(fabs(n[0] * p[0] + n[1] * p[1] + n[2] * p[2] - 1) < 1e-3, "%s: the normal at %d",
              options, i);
    }
}

TEST(depth_and_camera_put_every_pixel_on_the_surface)
{
    static const char *const views[] = {
        "",
        "--ortho",
        "--azimuth 2 --elevation -1 --fov 100",
        "--ortho --azimuth 181 --elevation 88 --up -X",
        "--fov 2 --up +Z",
    };
    static const double centers[][3] = {{0, 0, 0}, {500000, -4000000, 30}};
    for (size_t i = 0; i < 2 * COUNT(views); i++) {
        check_surface(views[i / 2], centers[i % 2]);
    }
    check_surface("--eye 1.2,1.3,.8 --target 0,.5,-1 --fov 80", centers[0]);
}

TEST(pictures_of_data_follow_the_manual)
{
    char folder[64], line[256];
    snprintf(folder, sizeof folder, "%s", scratch_path(""));
    write_cube((double[]){0, 0, 0});
    static const struct {
        const char *option;
        uint8_t middle[4];
    } cases[] = {
        {"--depth", {255, 255, 255, 255}},
        {"--normals", {255, 128, 128, 255}},
        {"--normal-space camera --normals", {128, 128, 255, 255}},
        {"--ids", {0x9e, 0x37, 0x79, 255}},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        snprintf(line, sizeof line, "-s 32 --azimuth 90 --elevation 0 -o %scolor.png %s %s", folder,
                 cases[i].option, picture_path);
        const uint8_t *pixels = render_file(folder, "cube.obj", line)->picture.pixels;
        CHECK(pixels && memcmp(pixels, (uint8_t[4]){0}, 4) == 0, "%s", line);
        for (int k = 0; k < 4; k++) {
            CHECK(abs(pixels[4 * (16 * 32 + 16) + k] - cases[i].middle[k]) <= 1, "%s", line);
        }
    }
}

TEST(a_sheet_holds_the_views_row_by_row)
{
    const char *options = "-s 40x30 --views 5 --background 102030";
    const rst_image sheet = render_file(EXAMPLES, "teapot.glb", options)->picture;
    CHECK(sheet.width == 120 && sheet.height == 60, "%dx%d", sheet.width, sheet.height);
    char line[256];
    snprintf(line, sizeof line, "%s -o %s", options, scratch_path("%d.npy"));
    CHECK(render_file(EXAMPLES, "teapot.glb", line)->status == 0, "%s", line);
    for (size_t view = 0; view < 5; view++) {
        uint8_t rows[30][40 * 4];
        snprintf(line, sizeof line, "%zu.npy", view);
        read_scratch(line, NPY_HEADER, rows, sizeof rows);
        for (size_t y = 0; y < 30; y++) {
            const uint8_t *row = sheet.pixels + ((view / 3 * 30 + y) * 3 + view % 3) * 160;
            CHECK(memcmp(row, rows[y], 160) == 0, "view %zu, row %zu", view, y);
        }
    }
    CHECK(memcmp(sheet.pixels + 4 * (120 * 60 - 1), "\x10\x20\x30\xff", 4) == 0, "the gap");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(depth_and_camera_put_every_pixel_on_the_surface),
        cmocka_unit_test(pictures_of_data_follow_the_manual),
        cmocka_unit_test(a_sheet_holds_the_views_row_by_row),
    };
    return cmocka_run_group_tests(tests, start_runs, end_runs);
}
