/* Texture sampling for a batch of fragments. */
#ifndef RST_TEXTURE_SAMPLE_H
#define RST_TEXTURE_SAMPLE_H

#include "base/simd.h"
#include "texture/texture.h"

enum {
    BATCH_VECTORS = RST_MAX_FRAGMENTS / RST_LANES,
    LOD_ONE = 1 << TEXTURE_LOD_BITS,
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

RST_INLINE vint lod_to_fixed(vfloat lod)
{
    return vi_round(vf_clamp(lod, -256, 256) * (float)LOD_ONE);
}

/* log2 of a length, from its square. A float's bits are a piecewise linear log2, off by 0.086 at
 * most, and that is halved with the square root. NaN counts as huge, as an overflow does. */
RST_INLINE vint lod_from_square(vfloat square)
{
    return ((vint)vf_min(square, vf_splat(0x1p127f)) - (127 << 23)) >> (24 - TEXTURE_LOD_BITS);
}

/* The steps are in texels. */
RST_INLINE vint level_of_detail(vfloat du_dx, vfloat dv_dx, vfloat du_dy, vfloat dv_dy)
{
    return lod_from_square(vf_max(du_dx * du_dx + dv_dx * dv_dx, du_dy * du_dy + dv_dy * dv_dy));
}

/* Of each lane's level or, if it is not -1, of the level that they share. */
RST_INLINE vint level_entry(const int32_t table[TEXTURE_LEVELS], int shared, vint level)
{
    return shared >= 0 ? vi_splat(table[shared]) : vi_lookup16(table, level);
}

RST_INLINE bool sampler_uses_lod(const rst_sampler *sampler, const rst_texture *texture)
{
    return sampler->mip != RST_MIP_NONE && texture->level_count > 1;
}

RST_INLINE vshort round_to_bytes(vshort channels)
{
    return vs_multiply_fraction(channels, vs_splat(-256));
}

RST_INLINE vint texels_to_bytes(vtexels texels)
{
    return (vint)vb_narrow(round_to_bytes(texels.low), round_to_bytes(texels.high));
}

/* For samplers that rst_sampler_is_basic allows. */
void RST_KERNEL(rst_sample_texels)(const rst_texture *texture, const rst_sampler *sampler,
                                   const sample_points *points, size_t vector_count, vtexels *out);

/* For those that rst_sampler_filters_bytes allows. `faces` is NULL unless it is a cube map. */
void RST_KERNEL(rst_sample_layer_texels)(const rst_texture *texture, const rst_sampler *sampler,
                                         const sample_points *points, const vint *faces,
                                         size_t vector_count, vtexels *out);

/* Channels whose pointer is NULL are skipped. */
void RST_KERNEL(rst_texels_to_floats)(const vtexels *texels, size_t vector_count,
                                      float *const rgba[4]);

/* Any sampler and texture, for a texture stage: the colours are words 0xAARRGGBB. */
void RST_KERNEL(rst_sample_stage)(const rst_texture *texture, const rst_sampler *sampler,
                                  const rst_coords *coords, size_t vector_count, vint *out);

#endif
