/* Pictures as linear floats. */
#include "formats/models.h"

static void expect_every_cut_refused(const uint8_t *data, size_t size, size_t step)
{
    for (size_t cut = 0; cut < size; cut += step) {
        rst_float_image image;
        rst_result result = rst_float_image_decode(ctx, data, cut, &image);
        CHECK((result == RST_ERR_FORMAT || result == RST_ERR_UNSUPPORTED) && !image.pixels,
              "cut to %zu", cut);
    }
}

/* Red is x % 128 + 128, green y + 128 and blue 0, all over 64. */
static size_t make_radiance(int width, int height, bool runs, uint8_t *file)
{
    uint8_t *at = file + sprintf((char *)file,
                                 "#?RADIANCE\n# a remark\nFORMAT=32-bit_rle_rgbe\n\n-Y %d +X %d\n",
                                 height, width);
    for (int y = 0; y < height; y++) {
        if (runs) {
            at =
                (uint8_t *)memcpy(at, (uint8_t[]){2, 2, (uint8_t)(width >> 8), (uint8_t)width}, 4) +
                4;
        }
        for (int i = 0; i < 4 * width; i++) {
            const int x = runs ? i % width : i / 4, channel = runs ? i / width : i % 4;
            if (runs && x % 10 == 0) {
                *at++ = channel ? 128 + 10 : 10;
            }
            if (!runs || !channel || x % 10 == 0) {
                *at++ = (uint8_t)((int[]){x % 128 + 128, y + 128, 0, 130})[channel];
            }
        }
    }
    return (size_t)(at - file);
}

TEST(radiance_is_read_with_and_without_runs)
{
    static uint8_t file[300 * 70 * 4 + 100];
    for (int runs = 0; runs < 2; runs++) {
        rst_float_image image;
        CHECK_OK(ctx,
                 rst_float_image_decode(ctx, file, make_radiance(300, 70, runs, file), &image));
        CHECK(image.width == 300 && image.height == 70, "size");
        for (int i = 0; i < 300 * 70; i++) {
            const float *p = image.pixels + 3 * i;
            const int x = i % 300, y = i / 300;
            CHECK(p[0] * 64 == (float)(x % 128 + 128) && p[1] * 64 == (float)(y + 128) && p[2] == 0,
                  "pixel %d", i);
        }
        rst_free(ctx, image.pixels);
        expect_every_cut_refused(file, make_radiance(10, 3, runs, file), 1);
    }
}

/* OpenEXR's C++ library wrote these, with (x + 2 y) / 8 + 16 k in channel k. */
TEST(openexr_is_read_in_lines_tiles_and_layers)
{
    static const char *const paths[] = {FILES "zip-half.exr", FILES "piz-float-tiled.exr",
                                        FILES "layers.exr"};
    for (size_t n = 0; n < COUNT(paths); n++) {
        rst_float_image image;
        CHECK_OK(ctx, rst_float_image_load(ctx, paths[n], &image));
        CHECK(image.width == 19 && image.height == 18, "%s", paths[n]);
        for (int i = 0; i < 19 * 18 * 3; i++) {
            const int x = i / 3 % 19, y = i / 3 / 19;
            CHECK(image.pixels[i] == (float)(x + 2 * y + 128 * (i % 3)) / 8, "%s, value %d",
                  paths[n], i);
        }
        rst_free(ctx, image.pixels);
        rst_bytes file = read_file(paths[n]);
        expect_every_cut_refused(file.data, file.size, 7);
    }
    CHECK(rst_image_load(ctx, paths[0], &(rst_image){0}) == RST_ERR_UNSUPPORTED, "as a texture");
}

/* The library decodes what we compressed. The noise in the lower rows cannot be compressed. */
TEST(openexr_is_written_without_loss)
{
    enum {
        WIDTH = 5,
        HEIGHT = 300
    };
    static float values[HEIGHT][WIDTH + 1][3];
    test_random generator = {1};
    for (int i = 0; i < HEIGHT * WIDTH * 3; i++) {
        const uint32_t noise = random_bits(&generator) % 0x7f000000;
        float *value = &values[i / 3 / WIDTH][i / 3 % WIDTH][i % 3];
        *value = (float)i;
        if (i > HEIGHT * WIDTH * 2) {
            memcpy(value, &noise, sizeof noise);
        }
    }
    const rst_npy_desc array = {RST_NPY_FLOAT32, WIDTH, HEIGHT, 3, values, sizeof *values};
    rst_bytes file;
    rst_float_image image;
    CHECK_OK(ctx, rst_exr_encode(ctx, &array, "RGB", &file));
    CHECK_OK(ctx, rst_float_image_decode(ctx, file.data, file.size, &image));
    CHECK(image.width == WIDTH && image.height == HEIGHT, "size");
    for (size_t y = 0; y < HEIGHT; y++) {
        assert_memory_equal(image.pixels + y * WIDTH * 3, values[y], sizeof **values * WIDTH);
    }
    rst_free(ctx, image.pixels);
    rst_free(ctx, file.data);
}

TEST(an_ordinary_picture_is_made_linear)
{
    write_pixels("a.png", (uint8_t[]){0, 128, 255, 0, 255, 0, 128, 255}, 2);
    rst_float_image image;
    CHECK_OK(ctx, rst_float_image_load(ctx, "a.png", &image));
    const double wanted[] = {0, 0.2158605, 1, 1, 0, 0.2158605};
    for (size_t i = 0; i < COUNT(wanted); i++) {
        CHECK(near(image.pixels[i], wanted[i]), "value %zu", i);
    }
    rst_free(ctx, image.pixels);
    CHECK(rst_float_image_load(ctx, "absent.hdr", &image) == RST_ERR_IO &&
              strstr(rst_error_message(ctx), "absent.hdr"),
          "missing");
}

TEST(a_flipped_radiance_file_is_refused_by_name)
{
    static const char file[] = "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n+Y 1 +X 1\n\1\2\3\200";
    rst_float_image image;
    CHECK(rst_float_image_decode(ctx, file, sizeof file - 1, &image) == RST_ERR_UNSUPPORTED &&
              strstr(rst_error_message(ctx), "flipped"),
          "%s", rst_error_message(ctx));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FORMAT_TEST(radiance_is_read_with_and_without_runs),
        FORMAT_TEST(openexr_is_read_in_lines_tiles_and_layers),
        FORMAT_TEST(openexr_is_written_without_loss),
        FORMAT_TEST(an_ordinary_picture_is_made_linear),
        FORMAT_TEST(a_flipped_radiance_file_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
