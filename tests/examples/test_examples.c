/* The pictures that the examples wrote, against what their geometry must give. */
#include "raster/render_target.h"

#include <stdio.h>

/* A unit sphere's outline from three units away, at 60 degrees over 256 pixels. */
#define BALL_RADIUS (128 * sqrt(3.0 / 8))
#define BALL_AREA (3.14159 * BALL_RADIUS * BALL_RADIUS)

/* Only the size and pixels are set. */
static render_target load(const char *path)
{
    render_target c = {0};
    FILE *file = fopen(path, "rb");
    CHECK(file && fscanf(file, "P6 %d %d 255%*c", &c.width, &c.height) == 2, "%s", path);
    c.area = (size_t)c.width * c.height;
    c.pixels = test_array(c.area, sizeof *c.pixels);
    for (size_t at = 0; at < c.area; at++) {
        uint8_t rgb[3];
        CHECK(fread(rgb, 3, 1, file) == 1, "%s is short", path);
        c.pixels[at] = rgb[0] << 16 | rgb[1] << 8 | rgb[2];
    }
    fclose(file);
    return c;
}

static double count_color(const render_target *c, uint32_t color)
{
    size_t count = 0;
    for (size_t at = 0; at < c->area; at++) {
        count += c->pixels[at] == color;
    }
    return (double)count;
}

typedef struct probe {
    int x, y;
    uint32_t color;
} probe;

static void check_ball(const char *path, const probe probes[3])
{
    render_target c = load(path);
    double covered = (double)c.area - count_color(&c, 0);
    CHECK(fabs(covered / BALL_AREA - 1) < 0.02, "%s covers %g pixels", path, covered);
    for (const probe *p = probes; p < probes + 3; p++) {
        CHECK(color_distance(target_at(&c, p->x, p->y), p->color) <= 3, "%s: (%d, %d) is %06x",
              path, p->x, p->y, target_at(&c, p->x, p->y));
    }
    free(c.pixels);
}

TEST(the_custom_layer_bands_the_sphere_by_height)
{
    check_ball("custom_layer.ppm",
               (probe[]){{128, 60, 0xffffff}, {128, 128, 0x40a040}, {128, 196, 0x2050c0}});
}

/* The ray through column 180 meets the sphere at x = 0.505. */
TEST(the_second_pass_adds_green_on_the_lit_side)
{
    check_ball("multi_pass.ppm",
               (probe[]){{70, 128, 0xc00000}, {120, 90, 0xc00000}, {180, 128, 0xc07f00}});
}

TEST(the_shader_lights_the_stripes_in_three_steps)
{
    check_ball("custom_shader.ppm",
               (probe[]){{180, 128, 0xff5000}, {120, 128, 0x993000}, {85, 70, 0x333333}});
}

/* The rays meet the normals (0, 0, 1), (0, 0.349, 0.937) and (-0.724, 0, 0.689). */
TEST(the_simd_shaders_light_the_sphere)
{
    check_ball("simd_shader.ppm",
               (probe[]){{128, 128, 0x0066d6}, {128, 90, 0x0060cc}, {58, 128, 0x000f4b}});
}

/* The tips of the last row are at least atan(4 / 65) below the horizon, which is 0.418 above the
 * axis: row 128 * (1 - tan(0.357) / tan(0.4)) = 15. */
TEST(the_instances_fill_the_ground_below_the_horizon)
{
    render_target c = load("instances.ppm");
    size_t drawn[2] = {0};
    for (size_t at = 0; at < c.area; at++) {
        drawn[at >= 15 * 512] += c.pixels[at] != 0x102040;
    }
    CHECK(drawn[0] == 0 && drawn[1] > c.area / 2, "%zu pixels above the last row, %zu below",
          drawn[0], drawn[1]);
    free(c.pixels);
}

TEST(the_cube_is_a_closed_checker_of_two_colors)
{
    render_target c = load("cube.ppm");
    double orange = count_color(&c, 0xff8020);
    double white = count_color(&c, 0xffffff);
    CHECK(orange + white + count_color(&c, 0) == (double)c.area && fabs(orange / white - 1) < 0.1,
          "%g orange and %g white pixels", orange, white);
    /* The outline of the sphere inside it. */
    for (int at = 0; at < (int)c.area; at++) {
        int row = at / 256;
        CHECK(c.pixels[at] || hypot(at % 256 - 127.5, row - 127.5) > 128 * sqrt(3.0 / 15),
              "pixel %d", at);
    }
    free(c.pixels);
}

TEST(the_svg_polygons_add_up_to_the_spheres_outline)
{
    FILE *file = fopen("svg_device.svg", "r");
    CHECK(file, "no file");
    double area = 0;
    char line[256] = "";
    while (fgets(line, sizeof line, file)) {
        double x[3];
        double y[3];
        if (sscanf(line, "<polygon points='%lf,%lf %lf,%lf %lf,%lf", x, y, x + 1, y + 1, x + 2,
                   y + 2) == 6) {
            area += fabs((x[1] - x[0]) * (y[2] - y[0]) - (x[2] - x[0]) * (y[1] - y[0])) / 2;
        }
    }
    fclose(file);
    CHECK(fabs(area / BALL_AREA - 1) < 0.01 && strcmp(line, "</svg>\n") == 0, "the area is %g",
          area);
}

TEST(each_cell_of_the_gallery_shows_something_inside_its_frame)
{
    const int cell = 192;
    render_target c = load("gallery.ppm");
    int drawn[10] = {0};
    for (int at = 0; at < (int)c.area; at++) {
        int x = at % c.width;
        int y = at / c.width;
        bool background = c.pixels[at] == 0x14181f;
        CHECK(background || (x % cell && y % cell), "(%d, %d) is on a frame", x, y);
        drawn[y / cell * 5 + x / cell] += !background;
    }
    for (int i = 0; i < 10; i++) {
        CHECK(drawn[i] > 1000, "cell %d has %d pixels", i, drawn[i]);
    }
    free(c.pixels);
}

/* The sum of one channel over 16 x 16 pixels. */
static int patch(const render_target *c, int x, int y, int channel)
{
    int sum = 0;
    for (int i = 0; i < 256; i++) {
        sum += channel_of(target_at(c, x + i % 16, y + i / 16), channel);
    }
    return sum;
}

TEST(the_game_frame_shows_each_of_its_parts)
{
    const int blue = 0, green = 1, red = 2;
    render_target c = load("game.ppm");
    CHECK(patch(&c, 800, 4, blue) > patch(&c, 800, 4, red) &&
              patch(&c, 920, 140, red) > patch(&c, 920, 140, blue),
          "the sky runs from blue to orange");
    CHECK(patch(&c, 580, 408, green) > 2 * patch(&c, 580, 408, red), "a tentacle is posed");
    CHECK(3 * patch(&c, 760, 392, red) < 2 * patch(&c, 760, 490, red), "the head casts a shadow");
    CHECK(2 * patch(&c, 255, 362, red) > 2.6 * patch(&c, 255, 362, blue),
          "the fire's light is baked");
    CHECK(patch(&c, 320, 265, red) > 250 * 256, "the flames add up");
    CHECK(target_at(&c, 100, 500) == 0x40e0c0 && target_at(&c, 33, 474) == 0xffffff &&
              target_at(&c, 36, 474) < 0x808080,
          "the HUD has its bar, and an O with a hole");
    free(c.pixels);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_custom_layer_bands_the_sphere_by_height),
        cmocka_unit_test(the_second_pass_adds_green_on_the_lit_side),
        cmocka_unit_test(the_shader_lights_the_stripes_in_three_steps),
        cmocka_unit_test(the_simd_shaders_light_the_sphere),
        cmocka_unit_test(the_instances_fill_the_ground_below_the_horizon),
        cmocka_unit_test(the_cube_is_a_closed_checker_of_two_colors),
        cmocka_unit_test(the_svg_polygons_add_up_to_the_spheres_outline),
        cmocka_unit_test(each_cell_of_the_gallery_shows_something_inside_its_frame),
        cmocka_unit_test(the_game_frame_shows_each_of_its_parts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
