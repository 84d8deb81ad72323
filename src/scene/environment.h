/* An environment, ready for the split-sum approximation (Karis, "Real Shading in Unreal Engine 4",
 * 2013): the picture is convolved once with the GGX lobe of each of several roughnesses, and a
 * shader interpolates between two of them. At roughness 1 that lobe is the cosine, so the last
 * level is also the diffuse light.
 *
 * environment.c resamples the picture and packs the levels, sun.c takes a sun out of it, and
 * prefilter.c convolves. */
#ifndef RST_SCENE_ENVIRONMENT_H
#define RST_SCENE_ENVIRONMENT_H

#include "base/isa.h"
#include "math/dvec3.h"

#include <rastrum/light.h>
#include <rastrum/math.h>
#include <rastrum/texture.h>

enum {
    RST_ENVIRONMENT_LEVELS = 11, /* of roughness, in even steps from 0 to 1 */
    RST_ENVIRONMENT_WIDTH = 1024 /* of level 0; each level is half as high as it is wide */
};

typedef struct rst_sun {
    rst_vec3 direction;   /* to it */
    rst_vec3 illuminance; /* black if there is none */
    float radius;         /* radians */
} rst_sun;

struct rst_environment {
    rst_context *ctx;
    float scale;        /* multiplies the textures' values, which must fit half-floats */
    rst_texture *sky;   /* the picture itself, with mip levels */
    rst_texture *atlas; /* the levels, without the sun; each has a border of one texel */
    float atlas_width, atlas_height;
    int32_t lefts[16], tops[16], widths[16]; /* of each level, within its border */
    rst_vec3 mean;                           /* radiance, without the sun */
    rst_sun sun;
};

/* An equirectangular picture that is twice as wide as high: rows of red, then of green and blue. */
typedef struct rst_sphere_image {
    int32_t width;
    float *values;
} rst_sphere_image;

static inline float *rst_sphere_row(const rst_sphere_image *image, int channel, int32_t y)
{
    return image->values + ((size_t)channel * (image->width / 2) + y) * image->width;
}

/* The angle from the top to the middle of a row. */
static inline double rst_sphere_polar_angle(int32_t width, int32_t y)
{
    return (y + 0.5) * 2 * RST_PI / width;
}

/* Of each texel in that row. */
static inline double rst_sphere_solid_angle(int32_t width, int32_t y)
{
    const double step = 2 * RST_PI / width;
    return step * 2 * rst_sin(0.5 * step) * rst_sin(rst_sphere_polar_angle(width, y));
}

/* Relative luminance (ITU-R BT.709). */
static inline double rst_luminance(dvec3 rgb)
{
    return dvec3_dot(rgb, (dvec3){0.2126, 0.7152, 0.0722});
}

/* Takes a sun out of the picture, if it has one. */
rst_sun rst_extract_sun(const rst_sphere_image *image);

/* The picture, then each halving of it. */
#define RST_PYRAMID_LEVELS 6

/* Convolves with the GGX lobe of that roughness, into the level of `scratch` that is returned;
 * the levels after it are overwritten. */
int rst_prefilter(rst_context *ctx, const rst_sphere_image pyramid[RST_PYRAMID_LEVELS],
                  double roughness, const rst_sphere_image scratch[RST_PYRAMID_LEVELS]);

/* The level that rst_prefilter returns; at least 1. */
int rst_prefilter_level(double roughness);

typedef struct rst_prefilter_kernels {
    /* Adds weights[|k|] * row[x + k] to each out[x], for |k| < taps. The row wraps around, and its
     * width is a multiple of 16. */
    void (*convolve_row)(const float *row, int32_t width, const float *weights, int32_t taps,
                         float *out);
} rst_prefilter_kernels;

RST_DECLARE_KERNELS(rst_prefilter_kernels, rst_prefiltering);

#endif
