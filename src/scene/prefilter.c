/* Convolves an equirectangular picture with the GGX lobe, without sampling and so without noise.
 *
 * With n = v = r, light from the angle t off r has the weight K(t) = D(t / 2) cos t. That is the
 * same for all texels of a row, so each pair of rows takes one plain convolution. But K has a
 * narrow peak and a tail that covers the hemisphere. Smooth steps therefore split it into rings,
 * one for each level of a pyramid, that sum to K. A ring is only a few texels wide at its own
 * level, and the results are added from coarse to fine. Last, each row is divided by the sum of its
 * weights, which keeps a constant picture exactly as it is. */
#include "scene/environment.h"

/* A level's ring begins between these many of its texels from the middle, and ends at twice that.
 */
#define RING_FROM 1.0
#define RING_TO 3.0

enum {
    LAST = RST_PYRAMID_LEVELS - 1,
    MOST_ROWS = RST_ENVIRONMENT_WIDTH / 2
};

typedef struct ring {
    const rst_prefilter_kernels *kernels;
    const rst_sphere_image *source, *out;
    const rst_sphere_image *coarser; /* the sum of the wider rings; NULL for the widest */
    const float *coarser_totals;
    bool innermost;
    float alpha_squared;
    float totals[MOST_ROWS]; /* of each row's weights */
    float polar_sines[MOST_ROWS];
    float haversines[MOST_ROWS + 1]; /* sin^2 of half the angle of so many texels */
} ring;

int rst_prefilter_level(double roughness)
{
    /* The lobe falls to half at 1.3 alpha from its middle. That should be a texel at least, and
     * two or more for wide lobes, in which the kinks of bilinear filtering would show. */
    const double half_width = 1.3 * roughness * roughness;
    int level = 1;
    while (level < LAST - 1 && (4 << level) * RST_PI / RST_ENVIRONMENT_WIDTH < half_width / 2) {
        level++;
    }
    return level;
}

static float rising(float texels)
{
    const float t = RST_CLAMP((texels - (float)RING_FROM) / (float)(RING_TO - RING_FROM), 0, 1);
    return t * t * (3 - 2 * t);
}

/* The weights of row `from` for row `y`, by the distance in columns. Returns their number. */
static int32_t weigh_row(const ring *r, int32_t y, int32_t from, float *weights)
{
    const int32_t width = r->source->width;
    const float per_texel = (float)(width / (2 * RST_PI));
    const float across = r->polar_sines[y] * r->polar_sines[from];
    const float down = r->haversines[y > from ? y - from : from - y];
    int32_t taps = 0;
    for (; taps <= width / 2; taps++) {
        const float haversine = down + across * r->haversines[taps]; /* sin^2(t / 2) */
        const float texels = 2 * sqrtf(haversine) * per_texel;
        const float window =
            (r->innermost ? 1 : rising(texels)) - (r->coarser ? rising(0.5f * texels) : 0);
        if (haversine >= 0.5f || (r->coarser && texels >= (float)(2 * RING_TO))) {
            break;
        }
        const float d = r->alpha_squared + haversine * (1 - r->alpha_squared);
        const float solid_angle = r->polar_sines[from] / (per_texel * per_texel);
        weights[taps] = window * r->alpha_squared / (d * d) * (1 - 2 * haversine) * solid_angle;
    }
    if (taps > width / 2) { /* the opposite column is met from both sides */
        weights[width / 2] *= 0.5f;
    }
    return taps;
}

/* Starts a row with the bilinear enlargement of the wider rings, and returns its total weight. */
static float start_row(const ring *r, int32_t y)
{
    const int32_t width = r->out->width / 2;
    const int32_t near = y / 2, far = RST_CLAMP(y % 2 ? near + 1 : near - 1, 0, width / 2 - 1);
    for (int channel = 0; channel < 3; channel++) {
        float *out = rst_sphere_row(r->out, channel, y);
        if (!r->coarser) {
            memset(out, 0, (size_t)r->out->width * sizeof *out);
            continue;
        }
        const float *a = rst_sphere_row(r->coarser, channel, near);
        const float *b = rst_sphere_row(r->coarser, channel, far);
        float left = 0.75f * a[width - 1] + 0.25f * b[width - 1];
        for (int32_t x = 0; x < width; x++) {
            const float right = 0.75f * a[x] + 0.25f * b[x];
            out[(2 * x - 1) & (2 * width - 1)] = 0.75f * left + 0.25f * right;
            out[2 * x] = 0.25f * left + 0.75f * right;
            left = right;
        }
    }
    return r->coarser ? 0.75f * r->coarser_totals[near] + 0.25f * r->coarser_totals[far] : 0;
}

static void add_ring_to_row(void *argument, size_t index, int worker)
{
    (void)worker;
    ring *r = argument;
    const int32_t y = (int32_t)index, width = r->source->width;
    const int32_t rows = r->coarser ? (int32_t)(2 * RING_TO) : width;
    float total = start_row(r, y);
    for (int32_t from = RST_MAX(y - rows, 0); from <= RST_MIN(y + rows, width / 2 - 1); from++) {
        float weights[MOST_ROWS + 1];
        const int32_t taps = weigh_row(r, y, from, weights);
        for (int32_t k = 0; k < taps; k++) {
            total += k ? 2 * weights[k] : weights[k];
        }
        for (int channel = 0; taps && channel < 3; channel++) {
            r->kernels->convolve_row(rst_sphere_row(r->source, channel, from), width, weights, taps,
                                     rst_sphere_row(r->out, channel, y));
        }
    }
    r->totals[y] = total;
    for (int channel = 0; r->innermost && channel < 3; channel++) {
        float *out = rst_sphere_row(r->out, channel, y);
        for (int32_t x = 0; x < width; x++) {
            out[x] *= 1 / total;
        }
    }
}

int rst_prefilter(rst_context *ctx, const rst_sphere_image pyramid[RST_PYRAMID_LEVELS],
                  double roughness, const rst_sphere_image scratch[RST_PYRAMID_LEVELS])
{
    const int finest = rst_prefilter_level(roughness);
    const double alpha = roughness * roughness;
    float coarser_totals[MOST_ROWS];
    ring r = {.kernels = RST_SELECT_KERNELS(rst_prefiltering, rst_context_isa(ctx)),
              .coarser_totals = coarser_totals,
              .alpha_squared = (float)(alpha * alpha)};
    for (int level = LAST; level >= finest; level--) {
        const int32_t width = pyramid[level].width;
        r.source = &pyramid[level];
        r.out = &scratch[level];
        r.coarser = level < LAST ? &scratch[level + 1] : NULL;
        r.innermost = level == finest;
        for (int32_t i = 0; i <= width / 2; i++) {
            const double sine = rst_sin(i * RST_PI / width);
            r.haversines[i] = (float)(sine * sine);
        }
        for (int32_t y = 0; y < width / 2; y++) {
            r.polar_sines[y] = (float)rst_sin(rst_sphere_polar_angle(width, y));
        }
        rst_parallel_for(ctx, (size_t)width / 2, add_ring_to_row, &r);
        memcpy(coarser_totals, r.totals, sizeof coarser_totals);
    }
    return finest;
}
