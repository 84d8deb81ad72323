/* The steps of sample_floats.c. A tap is one bilinear or trilinear lookup. */
#ifndef RST_TEXTURE_TAPS_H
#define RST_TEXTURE_TAPS_H

#include "texture/sample.h"

#include <rastrum/state.h>

enum {
    ALPHA_BIT = 1 << 3, /* in a set of channels; red is bit 0 */
    COLOR_BITS = ALPHA_BIT - 1,
};

typedef struct tap_list {
    sample_points points; /* in a cube, on the face; `lod` counts from the base level */
    union {
        vfloat w[BATCH_VECTORS];  /* in a 3D texture */
        vint face[BATCH_VECTORS]; /* in a cube */
    };
    vfloat reference[BATCH_VECTORS];
} tap_list;

/* Anisotropic filtering takes a line of taps for each sample, from the one in the list on. */
typedef struct tap_lines {
    vint count[BATCH_VECTORS];
    vfloat step_u[BATCH_VECTORS], step_v[BATCH_VECTORS];
    int longest;
} tap_lines;

/* Under alpha weighting the colours are still to be divided by COLOR_WEIGHT. The border has the
 * share of each tap that INSIDE lacks. */
enum {
    SUM_COLOR_WEIGHT = 4,
    SUM_INSIDE,
    SUM_COUNT
};

typedef struct tap_sums {
    vfloat sums[SUM_COUNT][BATCH_VECTORS]; /* red, green, blue and alpha come first */
} tap_sums;

RST_INLINE vmask compare_passes(rst_compare compare, vfloat reference, vfloat texel)
{
    switch (compare) {
    case RST_COMPARE_LESS:
        return vf_less(reference, texel);
    case RST_COMPARE_EQUAL:
        return vf_equal(reference, texel);
    case RST_COMPARE_LESS_EQUAL:
        return vf_less_equal(reference, texel);
    case RST_COMPARE_GREATER:
        return vf_less(texel, reference);
    case RST_COMPARE_NOT_EQUAL:
        return vm_not(vf_equal(reference, texel));
    case RST_COMPARE_GREATER_EQUAL:
        return vf_less_equal(texel, reference);
    default:
        return vm_first(compare == RST_COMPARE_NEVER ? 0 : RST_LANES);
    }
}

/* Projects the coordinates, and finds cube faces and levels of detail. `lines` is filled in only if
 * its `longest` exceeds 1. */
void RST_KERNEL(rst_find_taps)(const rst_texture *texture, const rst_sampler *sampler,
                               const rst_coords *coords, size_t vector_count, tap_list *taps,
                               tap_lines *lines);

/* Adds each tap to the sums whose bits are `wanted`. */
void RST_KERNEL(rst_add_taps)(const rst_texture *texture, const rst_sampler *sampler,
                              const tap_list *taps, size_t vector_count, uint32_t wanted,
                              tap_sums *out);

static inline bool pcf_serves(const rst_sampler *sampler, const rst_texture *texture)
{
    return sampler_compares(sampler, texture) && texture->type == RST_TEXTURE_2D &&
           (sampler->pcf_taps > 1 ||
            (sampler->filter != RST_FILTER_POINT &&
             !rst_sampler_needs_derivatives(sampler, texture) &&
             sampler->address_u == RST_ADDRESS_CLAMP && sampler->address_v == RST_ADDRESS_CLAMP));
}

void RST_KERNEL(rst_filter_pcf)(const rst_texture *texture, const rst_sampler *sampler,
                                const tap_list *taps, size_t vector_count, vfloat *out);

#endif
