/* Texture coordinates that put a screen-aligned quad's texels on pixel centres. */
#include "math/finite.h"
#include "math/pure.h"

#include <rastrum/classic_camera.h>
#include <rastrum/math.h>

#include <math.h>

float rst_classic_quantize(float x)
{
    RST_PURE_SCOPE(&x);
    RST_PURE_RETURN((float)ceil(floor(16.0 * x + 0.5) * 0.0625));
}

bool rst_classic_snap(rst_vec2 point, bool enabled, rst_vec3 *out)
{
    if (enabled && out) {
        *out = (rst_vec3){rst_classic_quantize(point.x), rst_classic_quantize(point.y), 1};
    }
    return enabled && out;
}

/* Quantizes one axis of the corners, and moves those past the centroid onto their last pixel. */
static void snap_inwards(float values[4])
{
    float centroid = 0;
    for (int i = 0; i < 4; i++) {
        values[i] = rst_classic_quantize(values[i]);
        centroid = (float)(values[i] * 0.25 + centroid);
    }
    for (int i = 0; i < 4; i++) {
        values[i] = values[i] > centroid ? values[i] - 1 : values[i];
    }
}

typedef struct span {
    double min, max;
} span;

static span span_of(float a, float b, float c, float d)
{
    return (span){RST_MIN(RST_MIN(a, b), RST_MIN(c, d)), RST_MAX(RST_MAX(a, b), RST_MAX(c, d))};
}

/* The original shifts by the level, and its CPU keeps five bits of a shift. */
static int mip_level(double texels, float twice_pixels)
{
    int level = 0;
    while (texels >= 3 * twice_pixels) {
        texels *= 0.5;
        level++;
    }
    return level % 32;
}

static float half_texel_inwards(double texel, span range, double size)
{
    return (float)(texel >= (range.max + range.min) * size * 0.5 ? texel - 0.5 : texel + 0.5);
}

static float coordinate_at(const float *weights, rst_vec3 pixel, double size)
{
    float texel = (float)(weights[6] + (double)weights[0] * pixel.x + (double)weights[3] * pixel.y);
    return (float)(1 / size * texel);
}

/* With `*written` false on entry. */
static rst_result fit_decal(rst_context *ctx, const rst_classic_decal *decal, const rst_vec3 at[4],
                            rst_vec2 uv[4], bool *written)
{
    span u = span_of(uv[0].x, uv[1].x, uv[2].x, uv[3].x);
    span v = span_of(uv[0].y, uv[1].y, uv[2].y, uv[3].y);
    float texels =
        (float)((v.max - v.min) * (u.max - u.min) * decal->texture_width * decal->texture_height);
    RST_REQUIRE(ctx, rst_all_finite(uv, 4 * sizeof *uv) && isfinite(texels),
                "the decal's texture coordinates or their area are not finite");

    float x[4] = {at[0].x, at[1].x, at[2].x, at[3].x}, y[4] = {at[0].y, at[1].y, at[2].y, at[3].y};
    snap_inwards(x);
    snap_inwards(y);
    float twice_pixels = fabsf((float)(((double)y[2] - y[1]) * ((double)x[0] - x[1]) -
                                       (double)(y[0] - y[1]) * ((double)x[2] - x[1])));
    if (!(twice_pixels >= 1)) {
        return RST_OK;
    }
    int level = mip_level(texels, twice_pixels);
    float width = (float)(decal->texture_width >> level);
    float height = (float)(decal->texture_height >> level);
    if (width == 0 || height == 0) {
        return RST_OK;
    }

    rst_mat3 pixels = {{x[0], y[0], 1, x[1], y[1], 1, x[2], y[2], 1}}, centers = pixels;
    for (int i = 0; i < 3; i++) {
        centers.m[3 * i] = half_texel_inwards((double)width * uv[i].x, u, width);
        centers.m[3 * i + 1] = half_texel_inwards(height * uv[i].y, v, height);
    }
    rst_mat3 to_texel = rst_mat3_concat(rst_mat3_inverse(pixels), centers);
    rst_vec2 fitted[4];
    for (int i = 0; i < 4; i++) {
        fitted[i] = (rst_vec2){coordinate_at(&to_texel.m[0], at[i], width),
                               coordinate_at(&to_texel.m[1], at[i], height)};
    }
    *written = true;
    return rst_store_finite(ctx, "decal's texture coordinates", uv, fitted, sizeof fitted);
}

rst_result rst_classic_decal_uv(rst_context *ctx, const rst_classic_decal *decal, rst_vec2 uv[4],
                                bool *written)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, decal && uv && written, "the decal or an output is NULL");
    RST_REQUIRE(ctx, decal->texture_width <= INT32_MAX && decal->texture_height <= INT32_MAX,
                "the decal's texture size must be below 2^31");
    bool fitted = false;
    if (decal->snap) {
        rst_vec3 pixels[4];
        RST_TRY(rst_classic_flat_to_window(ctx, &decal->map, decal->corners, 4, pixels));
        RST_TRY(fit_decal(ctx, decal, pixels, uv, &fitted));
    }
    *written = fitted;
    return RST_OK;
}
