#include "base/float_mode.h"
#include "image/image.h"

#include <rastrum/math.h>

#include <math.h>
#include <stdlib.h>

/* Colours count as far as they are opaque. Rounding up makes any visible change at least 1. */
static int measure_pixel(const uint8_t *a, const uint8_t *b, uint64_t *squares)
{
    int largest = abs(a[3] - b[3]);
    *squares += (unsigned)(largest * largest);
    for (int c = 0; c < 3; c++) {
        const int difference = (abs(a[c] * a[3] - b[c] * b[3]) + 254) / 255;
        *squares += (unsigned)(difference * difference);
        largest = RST_MAX(difference, largest);
    }
    return largest;
}

static void mark_pixel(const uint8_t *pixel, int difference, int tolerance, uint8_t *mark)
{
    const int darkness = (255 - (pixel[0] + 2 * pixel[1] + pixel[2]) / 4) * pixel[3] / 255;
    const uint8_t pale = (uint8_t)(255 - darkness / 3);
    const uint8_t marks[3][4] = {{pale, pale, pale, 255}, {255, 208, 0, 255}, {255, 0, 0, 255}};
    memcpy(mark, marks[(difference > 0) + (difference > tolerance)], 4);
}

static rst_result check_alike(rst_context *ctx, const rst_image *image, const rst_image *first,
                              rst_image *checked)
{
    RST_TRY(rst_image_check(ctx, image, checked));
    RST_REQUIRE(ctx, checked->width == first->width && checked->height == first->height,
                "one picture is %dx%d, but the other is %dx%d", (int)first->width,
                (int)first->height, (int)checked->width, (int)checked->height);
    return RST_OK;
}

rst_result rst_image_compare(rst_context *ctx, const rst_image *a, const rst_image *b,
                             int tolerance, const rst_image *marks, rst_comparison *out)
{
    RST_FLOAT_SCOPE;
    rst_image first, second, marked;
    RST_TRY(rst_image_check(ctx, a, &first));
    RST_TRY(check_alike(ctx, b, &first, &second));
    RST_TRY(check_alike(ctx, marks ? marks : a, &first, &marked));
    RST_REQUIRE(ctx, tolerance >= 0 && tolerance <= 255,
                "the tolerance is %d, but must be from 0 to 255", tolerance);
    RST_REQUIRE(ctx, out, "out is NULL");
    rst_comparison found = {(size_t)first.width * (size_t)first.height};
    uint64_t squares = 0;
    for (int32_t y = 0; y < first.height; y++) {
        const uint8_t *p = rst_image_row(&first, y), *q = rst_image_row(&second, y);
        for (size_t i = 0; i < 4 * (size_t)first.width; i += 4) {
            const int difference =
                memcmp(p + i, q + i, 4) == 0 ? 0 : measure_pixel(p + i, q + i, &squares);
            found.different += difference > tolerance;
            found.largest = RST_MAX(difference, found.largest);
            if (marks) {
                mark_pixel(p + i, difference, tolerance, rst_image_row(&marked, y) + i);
            }
        }
    }
    const double peak = 255.0 * 255 * 4 * (double)found.pixels;
    found.psnr = squares ? 10 * rst_log2(peak / (double)squares) / rst_log2(10) : INFINITY;
    *out = found;
    return RST_OK;
}
