/* Filters the stored bytes of a 2D texture, all four channels at once in 16-bit lanes. One loop
 * finds the texels and another fetches them: apart, neither waits on a long chain of results. */
#include "texture/address.h"
#include "texture/sample.h"

/* One level's part in a vector of samples. */
typedef struct footprint {
    vint top, bottom; /* texel offsets; `bottom` only if the lanes differ in their level */
    vint weights;     /* bytes -(128 - x fraction) and -(x fraction); then 15 bits of y fraction */
} footprint;

typedef struct footprints {
    footprint levels[BATCH_VECTORS][2];
    vint lod[BATCH_VECTORS]; /* biased and clamped */
    bool two_levels;
} footprints;

typedef struct level_lanes {
    vint offset, pitch;
    vfloat x_scale, y_scale;
} level_lanes;

RST_INLINE level_lanes one_level(const rst_texture *texture, int32_t level)
{
    return (level_lanes){vi_splat(texture->offset[level]), vi_splat(texture->pitch[level]),
                         (vfloat)vi_splat(texture->x_scale[level]),
                         (vfloat)vi_splat(texture->y_scale[level])};
}

RST_INLINE level_lanes mixed_levels(const rst_texture *texture, vint level)
{
    return (level_lanes){vi_lookup16(texture->offset, level), vi_lookup16(texture->pitch, level),
                         (vfloat)vi_lookup16(texture->x_scale, level),
                         (vfloat)vi_lookup16(texture->y_scale, level)};
}

RST_INLINE void find_footprint(level_lanes level, vfloat u, vfloat v, rst_sampler sampler,
                               bool same_level, footprint *out)
{
    if (sampler.filter == RST_FILTER_POINT) {
        out->top = level.offset + nearest_position(v, level.y_scale, TEXTURE_Y_BITS) * level.pitch +
                   nearest_position(u, level.x_scale, TEXTURE_X_BITS);
        return;
    }
    vint x = bilinear_position(u, level.x_scale, sampler.address_u, TEXTURE_X_BITS);
    vint y = bilinear_position(v, level.y_scale, sampler.address_v, TEXTURE_Y_BITS);
    out->top = level.offset + (y >> TEXTURE_Y_BITS) * level.pitch + (x >> TEXTURE_X_BITS);
    if (!same_level) {
        out->bottom = out->top + level.pitch;
    }
    /* One multiply-add forms both x weights in the low half, and leaves the high half alone. */
    vushort fractions = (vushort)(((vuint)x & 127) | ((vuint)y << 16 & 0x7fff0000));
    out->weights = (vint)(fractions * (vushort)vi_splat(0x1ff01) + (vushort)vi_splat(0x80));
}

/* Returns the level that the whole batch starts from, or -1 if it has several. */
RST_INLINE int find_levels(const rst_texture *texture, rst_sampler sampler,
                           const sample_points *points, size_t vector_count, footprints *out)
{
    const int32_t one = 1 << TEXTURE_LOD_BITS;
    const bool trilinear = sampler.mip == RST_MIP_LINEAR;
    const int32_t last = sampler_last_level(&sampler, texture) * one;
    const vint bias = lod_to_fixed(vf_splat(sampler.lod_bias)) + (trilinear ? 0 : one / 2);
    vint least = vi_splat(last);
    vint greatest = vi_splat(0);
    for (size_t i = 0; i < vector_count; i++) {
        vint lod = vi_clamp(points->lod[i] + bias, 0, last);
        least = vi_min(least, lod);
        greatest = vi_max(greatest, lod);
        out->lod[i] = lod;
    }
    int32_t level = vi_reduce_min(least) >> TEXTURE_LOD_BITS;
    out->two_levels = trilinear && vi_reduce_max(greatest) != level * one;
    return vi_reduce_max(greatest) >> TEXTURE_LOD_BITS == level ? level : -1;
}

RST_INLINE void find_footprints(const rst_texture *texture, rst_sampler sampler,
                                const sample_points *points, size_t vector_count, bool same_level,
                                int shared, footprints *out)
{
    const bool two_levels = out->two_levels;
    const level_lanes levels[2] = {one_level(texture, same_level ? shared : 0),
                                   one_level(texture, same_level ? shared + 1 : 0)};
    for (size_t i = 0; i < vector_count; i++) {
        vfloat u = apply_address(points->u[i], sampler.address_u);
        vfloat v = apply_address(points->v[i], sampler.address_v);
        vint level = same_level ? vi_splat(0) : out->lod[i] >> TEXTURE_LOD_BITS;
        find_footprint(same_level ? levels[0] : mixed_levels(texture, level), u, v, sampler,
                       same_level, &out->levels[i][0]);
        if (two_levels) {
            find_footprint(same_level ? levels[1] : mixed_levels(texture, level + 1), u, v, sampler,
                           same_level, &out->levels[i][1]);
        }
    }
}

RST_INLINE vshort lerp(vshort from, vshort to, vbyte fraction)
{
    return from + vs_multiply_fraction(to - from, (vshort)fraction);
}

/* Two bytes of lanes 0 and 1, or 2 and 3, for each of their four channels. */
#define FOUR_TIMES(byte) byte, (byte) + 1, byte, (byte) + 1, byte, (byte) + 1, byte, (byte) + 1
#define FOR_LOW(lanes, byte) VB_SHUFFLE(lanes, FOUR_TIMES(byte), FOUR_TIMES((byte) + 4))
#define FOR_HIGH(lanes, byte) VB_SHUFFLE(lanes, FOUR_TIMES((byte) + 8), FOUR_TIMES((byte) + 12))

RST_INLINE vaddresses texels_at(const uint32_t *texels, const vint *offsets)
{
    return (vaddresses){texels, sizeof *texels, (const uint32_t *)offsets, 1};
}

RST_INLINE vshort lerp_x(vaddresses row, size_t first_lane, vbyte weights)
{
    vint pairs = vi_load_pairs(row, first_lane);
    return vs_dot_bytes(VB_SHUFFLE(pairs, 0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15),
                        weights);
}

/* Lanes in the same level share its pitch, which halves the offsets to load. */
RST_INLINE vtexels fetch(const uint32_t *texels, const footprint *at, rst_filter filter,
                         bool same_level, size_t pitch)
{
    vaddresses top = texels_at(texels, &at->top);
    if (filter == RST_FILTER_POINT) {
        vbyte nearest = (vbyte)vi_load_each(top);
        return (vtexels){vs_widen_low(nearest) * -128, vs_widen_high(nearest) * -128};
    }
    vaddresses bottom =
        same_level ? texels_at(texels + pitch, &at->top) : texels_at(texels, &at->bottom);
    vbyte low = FOR_LOW(at->weights, 0);
    vbyte high = FOR_HIGH(at->weights, 0);
    return (vtexels){lerp(lerp_x(top, 0, low), lerp_x(bottom, 0, low), FOR_LOW(at->weights, 2)),
                     lerp(lerp_x(top, 2, high), lerp_x(bottom, 2, high), FOR_HIGH(at->weights, 2))};
}

RST_INLINE void sample_levels(const rst_texture *texture, rst_sampler sampler,
                              const sample_points *points, size_t vector_count, bool same_level,
                              int shared, footprints *found, vtexels *out)
{
    find_footprints(texture, sampler, points, vector_count, same_level, shared, found);
    const uint32_t *texels = texture->texels;
    const size_t pitches[2] = {same_level ? texture->pitch[shared] : 0,
                               same_level ? texture->pitch[shared + 1] : 0};
    for (size_t i = 0; i < vector_count; i++) {
        out[i] = fetch(texels, &found->levels[i][0], sampler.filter, same_level, pitches[0]);
    }
    for (size_t i = 0; found->two_levels && i < vector_count; i++) {
        vint fraction = found->lod[i] & ((1 << TEXTURE_LOD_BITS) - 1);
        if (!vm_all(vi_equal(fraction, vi_splat(0)))) {
            vtexels next =
                fetch(texels, &found->levels[i][1], sampler.filter, same_level, pitches[1]);
            out[i] = (vtexels){lerp(out[i].low, next.low, FOR_LOW(fraction, 0)),
                               lerp(out[i].high, next.high, FOR_HIGH(fraction, 0))};
        }
    }
}

RST_INLINE void sample_with(const rst_texture *texture, rst_sampler sampler,
                            const sample_points *points, size_t vector_count, vtexels *out)
{
    footprints found;
    found.two_levels = false;
    int shared = sampler_uses_lod(&sampler, texture)
                     ? find_levels(texture, sampler, points, vector_count, &found)
                     : 0;
    if (shared >= 0) {
        sample_levels(texture, sampler, points, vector_count, true, shared, &found, out);
    } else {
        sample_levels(texture, sampler, points, vector_count, false, 0, &found, out);
    }
}

void RST_KERNEL(rst_sample_texels)(const rst_texture *texture, const rst_sampler *sampler,
                                   const sample_points *points, size_t vector_count, vtexels *out)
{
    bool wraps = sampler->address_u == RST_ADDRESS_WRAP && sampler->address_v == RST_ADDRESS_WRAP;
    if (wraps && sampler->filter == RST_FILTER_BILINEAR) {
        rst_sampler common = {.mip = sampler->mip,
                              .lod_bias = sampler->lod_bias,
                              .level_count = sampler->level_count};
        sample_with(texture, common, points, vector_count, out);
    } else if (wraps && sampler->mip == RST_MIP_NONE) {
        rst_sampler nearest = {.filter = RST_FILTER_POINT, .mip = RST_MIP_NONE};
        sample_with(texture, nearest, points, vector_count, out);
    } else {
        sample_with(texture, *sampler, points, vector_count, out);
    }
}

void RST_KERNEL(rst_texels_to_floats)(const vtexels *texels, size_t vector_count,
                                      float *const rgba[4])
{
    for (size_t i = 0; i < vector_count; i++) {
        vuint blue_green = (vuint)vi_unzip_even((vint)-texels[i].low, (vint)-texels[i].high);
        vuint red_alpha = (vuint)vi_unzip_odd((vint)-texels[i].low, (vint)-texels[i].high);
        const vuint channels[4] = {red_alpha & 0xffff, blue_green >> 16, blue_green & 0xffff,
                                   red_alpha >> 16};
        RST_UNROLL
        for (int k = 0; k < 4; k++) {
            if (rgba[k]) {
                vf_store(rgba[k] + i * RST_LANES,
                         vf_from_int((vint)channels[k]) * (1.0f / (255 * 128)));
            }
        }
    }
}
