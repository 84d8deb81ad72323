/* Comparison, contact sheets and false colour, against values worked out by hand. */
#include "support/support.h"

#include <math.h>
#include <string.h>

TEST(a_comparison_counts_what_can_be_seen)
{
    uint8_t a[2][12] = {{10, 0, 0, 255, 9, 9, 9, 0}, {0, 0, 0, 255, 0, 200, 0, 51}};
    uint8_t b[16] = {13, 0, 0, 255, 77, 77, 77, 0, 0, 0, 0, 255, 0, 100, 0, 51};
    uint8_t marks[16];
    rst_comparison found;
    CHECK(!rst_image_compare(NULL, &(rst_image){2, 2, a[0], 12}, &(rst_image){2, 2, b}, 3,
                             &(rst_image){2, 2, marks}, &found),
          "refused");
    const double psnr = 10 * log10(255.0 * 255 * 16 / (3 * 3 + 20 * 20));
    CHECK(found.pixels == 4 && found.different == 1 && found.largest == 20 &&
              fabs(found.psnr - psnr) < 1e-9,
          "%zu differ by up to %d, %g dB", found.different, found.largest, found.psnr);
    static const uint8_t wanted[16] = {255, 208, 0,   255, 255, 255, 255, 255,
                                       170, 170, 170, 255, 255, 0,   0,   255};
    CHECK(memcmp(marks, wanted, 16) == 0, "the marks");
    CHECK(rst_image_compare(NULL, &(rst_image){2, 2, b}, &(rst_image){4, 1, b}, 0, NULL, &found),
          "two sizes");
}

TEST(a_sheet_goes_row_by_row_and_fills_its_gap)
{
    rst_context *ctx = test_context((test_path){0});
    rst_image sheet;
    CHECK_OK(ctx, rst_sheet_create(ctx, &(rst_sheet_desc){3, 1, 2, 2, 0x04010203}, &sheet));
    for (uint8_t i = 0; i < 3; i++) {
        uint8_t pixels[8] = {(uint8_t)(10 + i), [4] = (uint8_t)(20 + i)};
        CHECK_OK(ctx, rst_sheet_place(ctx, &sheet, i, &(rst_image){1, 2, pixels}));
    }
    static const uint8_t reds[8] = {10, 11, 20, 21, 12, 1, 22, 1};
    for (size_t i = 0; i < COUNT(reds); i++) {
        CHECK(sheet.width == 2 && sheet.height == 4 && sheet.pixels[4 * i] == reds[i], "%zu", i);
    }
    CHECK(rst_sheet_place(ctx, &sheet, 4, &(rst_image){1, 2, (uint8_t[8]){0}}), "past the end");
    rst_free(ctx, sheet.pixels);
    CHECK(!rst_sheet_measure(ctx, &(rst_sheet_desc){8, 10, 10}, &sheet) && sheet.width == 40,
          "eight pictures leave no gap");
    CHECK(rst_sheet_measure(ctx, &(rst_sheet_desc){40, 512, 512, 40}, &sheet), "too wide");
    rst_context_destroy(ctx);
}

TEST(false_color_is_clear_where_there_is_no_surface)
{
    uint8_t pixels[12];
    const rst_image out = {3, 1, pixels};
    CHECK(!rst_false_color_depth(NULL, (float[]){2, 0, 5}, &out) &&
              !memcmp(pixels, (uint8_t[]){255, 255, 255, 255, 0, 0, 0, 0, 32, 32, 32, 255}, 12),
          "depth");
    CHECK(!rst_false_color_normals(NULL, (rst_vec3[]){{1, 0, 0}, {0, 0, 0}, {0, -1, 0}}, &out) &&
              !memcmp(pixels, (uint8_t[]){255, 128, 128, 255, 0, 0, 0, 0, 128, 0, 128, 255}, 12),
          "normals");
    CHECK(!rst_false_color_ids(NULL, (uint32_t[]){1, 0, 2}, &out) &&
              !memcmp(pixels, (uint8_t[]){0x9e, 0x37, 0x79, 255, 0, 0, 0, 0, 0x3c, 0x6e, 0xf2, 255},
                      12),
          "ids");
}

TEST(floats_are_shown_by_their_scale)
{
    uint8_t pixels[8];
    const rst_image out = {2, 1, pixels};
    const float half_covered[] = {0.5f, 0.107f, 0, 0.5f, 9, -1, 0.5f, 1};
    CHECK(!rst_false_color_floats(NULL, half_covered, 4, RST_VALUES_LINEAR_COLOR, &out) &&
              !memcmp(pixels, (uint8_t[]){255, 127, 0, 128, 255, 0, 188, 255}, 8),
          "linear colour");
    CHECK(!rst_false_color_floats(NULL, (float[]){-8, 0, 4, 8}, 2, RST_VALUES_SIGNED, &out) &&
              !memcmp(pixels, (uint8_t[]){0, 128, 128, 255, 191, 255, 128, 255}, 8),
          "signed");
}

TEST(regions_are_those_of_a_search_for_each_id)
{
    enum {
        WIDTH = 97,
        HEIGHT = 61,
        IDS = 1500
    };
    static uint32_t ids[WIDTH * HEIGHT];
    test_random random = {3};
    for (size_t i = 0; i < COUNT(ids); i++) {
        ids[i] = i && random_bits(&random) % 3 == 0 ? ids[i - 1] : random_bits(&random) % IDS << 21;
    }
    rst_context *ctx = test_context((test_path){0});
    rst_region *regions;
    size_t count, at = 0;
    CHECK_OK(ctx, rst_find_regions(ctx, ids, WIDTH, HEIGHT, &regions, &count));
    for (uint32_t id = 1 << 21; id < (uint32_t)IDS << 21; id += 1 << 21) {
        int left = WIDTH, right = 0, top = -1, bottom = 0;
        uint32_t area = 0;
        for (int i = 0; i < WIDTH * HEIGHT; i++) {
            if (ids[i] == id) {
                left = i % WIDTH < left ? i % WIDTH : left;
                right = i % WIDTH > right ? i % WIDTH : right;
                bottom = i / WIDTH;
                top = area++ ? top : bottom;
            }
        }
        const rst_region wanted = {id, left, top, right - left + 1, bottom - top + 1, area};
        CHECK(!area || (at < count && !memcmp(&regions[at++], &wanted, sizeof wanted)), "id %u",
              id);
    }
    CHECK(at == count, "%zu regions, not %zu", count, at);
    rst_free(ctx, regions);
    rst_context_destroy(ctx);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_comparison_counts_what_can_be_seen),
        cmocka_unit_test(a_sheet_goes_row_by_row_and_fills_its_gap),
        cmocka_unit_test(false_color_is_clear_where_there_is_no_surface),
        cmocka_unit_test(floats_are_shown_by_their_scale),
        cmocka_unit_test(regions_are_those_of_a_search_for_each_id),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
