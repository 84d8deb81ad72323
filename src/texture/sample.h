/* Texture sampling for a batch of fragments. */
#ifndef RST_TEXTURE_SAMPLE_H
#define RST_TEXTURE_SAMPLE_H

#include "base/simd.h"
#include "texture/texture.h"

enum {
    BATCH_VECTORS = RST_MAX_FRAGMENTS / RST_LANES
};

typedef struct sample_points {
    vfloat u[BATCH_VECTORS], v[BATCH_VECTORS];
    vint lod[BATCH_VECTORS]; /* with TEXTURE_LOD_BITS fraction bits, before the bias */
} sample_points;

/* Blue, green, red and alpha times -128: `low` has lanes 0 and 1 of each group, `high` 2 and 3.
 * They are negative because a signed byte can hold the weight -128, but not 128. */
typedef struct vtexels {
    vshort low, high;
} vtexels;

/* The steps are in texels. A float's bits are a piecewise linear log2, off by 0.086 at most, and
 * that is halved with the square root. NaN counts as a huge step, as an overflow does. */
RST_INLINE vint level_of_detail(vfloat du_dx, vfloat dv_dx, vfloat du_dy, vfloat dv_dy)
{
    vfloat longer = vf_max(du_dx * du_dx + dv_dx * dv_dx, du_dy * du_dy + dv_dy * dv_dy);
    return ((vint)vf_min(longer, vf_splat(0x1p127f)) - (127 << 23)) >> (24 - TEXTURE_LOD_BITS);
}

RST_INLINE bool sampler_uses_lod(const rst_sampler *sampler, const rst_texture *texture)
{
    return sampler->mip != RST_MIP_NONE && texture->level_count > 1;
}

RST_INLINE vint texels_to_bytes(vtexels texels)
{
    return (vint)vb_narrow(vs_multiply_fraction(texels.low, vs_splat(-256)),
                           vs_multiply_fraction(texels.high, vs_splat(-256)));
}

void RST_KERNEL(rst_sample_texels)(const rst_texture *texture, const rst_sampler *sampler,
                                   const sample_points *points, size_t vector_count, vtexels *out);

#endif
