/* A frame's data as pictures. */
#include "base/float_mode.h"
#include "image/image.h"

#include <rastrum/math.h>

#include <math.h>

enum {
    DEPTH_LEVELS = 223 /* the farthest surface still stands out from black */
};

static rst_result check(rst_context *ctx, const void *values, const rst_image *out,
                        rst_image *image)
{
    RST_REQUIRE(ctx, values, "the values are NULL");
    return rst_image_check(ctx, out, image);
}

static void put(uint8_t *pixel, bool seen, uint32_t red, uint32_t green, uint32_t blue)
{
    pixel[0] = seen ? (uint8_t)red : 0;
    pixel[1] = seen ? (uint8_t)green : 0;
    pixel[2] = seen ? (uint8_t)blue : 0;
    pixel[3] = seen ? 255 : 0;
}

rst_result rst_false_color_depth(rst_context *ctx, const float *depth, const rst_image *out)
{
    RST_FLOAT_SCOPE;
    rst_image image;
    RST_TRY(check(ctx, depth, out, &image));
    float nearest = INFINITY, farthest = 0;
    for (size_t i = 0; i < (size_t)image.width * (size_t)image.height; i++) {
        nearest = depth[i] > 0 && depth[i] < nearest ? depth[i] : nearest;
        farthest = depth[i] > farthest && isfinite(depth[i]) ? depth[i] : farthest;
    }
    /* The rounding errors of a wall that faces the camera are not worth showing. */
    const double scale = DEPTH_LEVELS / RST_MAX((double)farthest - nearest, 1e-3 * farthest);
    for (int32_t y = 0; y < image.height; y++) {
        uint8_t *pixel = rst_image_row(&image, y);
        for (int32_t x = 0; x < image.width; x++, depth++, pixel += 4) {
            const bool seen = *depth > 0 && *depth <= farthest;
            const uint32_t grey = seen ? (uint32_t)(255.5 - (*depth - nearest) * scale) : 0;
            put(pixel, seen, grey, grey, grey);
        }
    }
    return RST_OK;
}

static uint32_t signed_level(float component)
{
    return (uint32_t)(RST_CLAMP(component, -1.0f, 1.0f) * 127.5f + 128);
}

rst_result rst_false_color_normals(rst_context *ctx, const rst_vec3 *normals, const rst_image *out)
{
    RST_FLOAT_SCOPE;
    rst_image image;
    RST_TRY(check(ctx, normals, out, &image));
    for (int32_t y = 0; y < image.height; y++) {
        uint8_t *pixel = rst_image_row(&image, y);
        for (int32_t x = 0; x < image.width; x++, pixel += 4) {
            const rst_vec3 n = *normals++;
            put(pixel, n.x != 0 || n.y != 0 || n.z != 0, signed_level(n.x), signed_level(n.y),
                signed_level(n.z));
        }
    }
    return RST_OK;
}

rst_result rst_false_color_ids(rst_context *ctx, const uint32_t *ids, const rst_image *out)
{
    rst_image image;
    RST_TRY(check(ctx, ids, out, &image));
    for (int32_t y = 0; y < image.height; y++) {
        uint8_t *pixel = rst_image_row(&image, y);
        for (int32_t x = 0; x < image.width; x++, ids++, pixel += 4) {
            const uint32_t color = *ids * 0x9e3779u;
            put(pixel, *ids != 0, color >> 16, color >> 8, color);
        }
    }
    return RST_OK;
}

/* The nearest of the 256 levels, by bisection. */
static uint32_t srgb_level(const float *table, float linear)
{
    uint32_t level = 0;
    for (uint32_t step = 128; step; step /= 2) {
        level += linear > 0.5f * (table[level + step - 1] + table[level + step]) ? step : 0;
    }
    return level;
}

static uint32_t unit_level(float value)
{
    return (uint32_t)(RST_CLAMP(value, 0.0f, 1.0f) * 255 + 0.5f);
}

rst_result rst_false_color_floats(rst_context *ctx, const float *values, int channels,
                                  rst_value_scale scale, const rst_image *out)
{
    RST_FLOAT_SCOPE;
    rst_image image;
    RST_TRY(check(ctx, values, out, &image));
    RST_REQUIRE(ctx, channels >= 2 && channels <= 4 && (unsigned)scale <= RST_VALUES_SIGNED,
                "there must be 2 to 4 channels, and a known scale");
    const size_t count = (size_t)image.width * (size_t)image.height * (size_t)channels;
    float largest = FLT_MIN;
    for (size_t i = 0; scale == RST_VALUES_SIGNED && i < count; i++) {
        largest = isfinite(values[i]) ? RST_MAX(fabsf(values[i]), largest) : largest;
    }
    const float *table = rst_srgb_table();
    for (int32_t y = 0; y < image.height; y++) {
        uint8_t *pixel = rst_image_row(&image, y);
        for (int32_t x = 0; x < image.width; x++, values += channels, pixel += 4) {
            const float alpha = channels == 4 ? values[3] : 1;
            for (int c = 0; c < 3; c++) {
                const float value = c < channels && alpha > 0 ? values[c] / alpha : 0;
                pixel[c] = (uint8_t)(scale == RST_VALUES_UNIT     ? unit_level(value)
                                     : scale == RST_VALUES_SIGNED ? signed_level(value / largest)
                                                                  : srgb_level(table, value));
            }
            pixel[3] = (uint8_t)unit_level(alpha);
        }
    }
    return RST_OK;
}
