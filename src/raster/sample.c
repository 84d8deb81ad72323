/* Texture sampling, in two loops: one finds the texels and one fetches them. Apart, neither waits
 * on a long chain of results. */
#include "raster/sample.h"

#include "raster/color.h"

/* One level's part in a vector of samples. */
typedef struct footprint {
    vint top, bottom; /* texel offsets */
    vint weights;     /* bytes -(128 - x fraction) and -(x fraction); then 15 bits of y fraction */
} footprint;

typedef struct footprints {
    footprint levels[BATCH_VECTORS][2];
    vint level_fraction[BATCH_VECTORS];
    bool two_levels[BATCH_VECTORS];
} footprints;

typedef struct level_lanes {
    vint corner, pitch;
    vfloat width, height;
} level_lanes;

RST_INLINE level_lanes one_level(const rst_texture *texture, int32_t level)
{
    return (level_lanes){vi_splat(texture->corner[level]), vi_splat(texture->pitch[level]),
                         vf_from_int(vi_splat(texture->width[level])),
                         vf_from_int(vi_splat(texture->height[level]))};
}

RST_INLINE level_lanes mixed_levels(const rst_texture *texture, vint level)
{
    vint pitch = vi_lookup16(texture->pitch, level);
    return (level_lanes){vi_lookup16(texture->corner, level), pitch, vf_from_int(pitch - 2),
                         vf_from_int(vi_lookup16(texture->height, level))};
}

/* Into 0..1, whatever the input. */
RST_INLINE vfloat fold(vfloat coordinate, rst_address address)
{
    if (address == RST_ADDRESS_WRAP) {
        return vf_max(coordinate - vf_floor(coordinate), vf_splat(0));
    }
    if (address == RST_ADDRESS_MIRROR) {
        coordinate = vf_abs(coordinate - vf_round(coordinate * 0.5f) * 2.0f);
    }
    return vf_clamp(coordinate, 0, 1);
}

/* The first texel of a pair, counted from the border, in fixed point. */
RST_INLINE vint pair_position(vfloat folded, vfloat size, rst_address address, int bits)
{
    vfloat position = folded * size + 0.5f;
    if (address != RST_ADDRESS_WRAP) {
        position = vf_min(vf_max(position, vf_splat(1)), size);
    }
    return vi_round(position * (float)(1 << bits));
}

RST_INLINE vint nearest_position(vfloat folded, vfloat size)
{
    return vi_truncate(vf_min(folded * size, size - 1.0f)) + 1;
}

RST_INLINE void locate(level_lanes level, vfloat u, vfloat v, rst_sampler sampler, footprint *out)
{
    if (sampler.filter == RST_FILTER_POINT) {
        out->top = level.corner + nearest_position(v, level.height) * level.pitch +
                   nearest_position(u, level.width);
        return;
    }
    vint x = pair_position(u, level.width, sampler.address_u, TEXTURE_X_BITS);
    vint y = pair_position(v, level.height, sampler.address_v, TEXTURE_Y_BITS);
    out->top = level.corner + (y >> TEXTURE_Y_BITS) * level.pitch + (x >> TEXTURE_X_BITS);
    out->bottom = out->top + level.pitch;
    /* One multiply-add forms both x weights in the low half, and leaves the high half alone. */
    vushort fractions = (vushort)(((vuint)x & 127) | ((vuint)y << 16 & 0x7fff0000));
    out->weights = (vint)(fractions * (vushort)vi_splat(0x1ff01) + (vushort)vi_splat(0x80));
}

RST_INLINE void find_footprints(const rst_texture *texture, rst_sampler sampler,
                                const sample_points *points, size_t vector_count, footprints *out)
{
    const int32_t one = 1 << TEXTURE_LOD_BITS;
    const bool mipmapped = sampler_uses_lod(&sampler, texture);
    const bool between = sampler.mip == RST_MIP_LINEAR;
    const int32_t last = (texture->level_count - 1) * one;
    const vint bias = vi_round(vf_clamp(vf_splat(sampler.lod_bias), -256, 256) * (float)one) +
                      (between ? 0 : one / 2);
    for (size_t i = 0; i < vector_count; i++) {
        vfloat u = fold(points->u[i], sampler.address_u);
        vfloat v = fold(points->v[i], sampler.address_v);
        vint lod = mipmapped ? vi_clamp(points->lod[i] + bias, 0, last) : vi_splat(0);
        vint level = lod >> TEXTURE_LOD_BITS;
        vint fraction = lod & (one - 1);
        bool two_levels = between && !vm_all(vi_equal(fraction, vi_splat(0)));
        out->level_fraction[i] = fraction;
        out->two_levels[i] = two_levels;

        /* Sixteen lanes look up a table as fast as they could broadcast from it. */
        bool same_level = RST_LANES < 16 && vm_all(vi_equal(level, vi_splat(level[0])));
        locate(same_level ? one_level(texture, level[0]) : mixed_levels(texture, level), u, v,
               sampler, &out->levels[i][0]);
        if (two_levels) {
            locate(same_level ? one_level(texture, level[0] + 1) : mixed_levels(texture, level + 1),
                   u, v, sampler, &out->levels[i][1]);
        }
    }
}

RST_INLINE vshort mix(vshort from, vshort to, vbyte fraction)
{
    return from + vs_multiply_fraction(to - from, (vshort)fraction);
}

/* Two bytes of lanes 0 and 1, or 2 and 3, for each of their four channels. */
#define FOUR_TIMES(byte) byte, (byte) + 1, byte, (byte) + 1, byte, (byte) + 1, byte, (byte) + 1
#define FOR_LOW(lanes, byte) VB_SHUFFLE(lanes, FOUR_TIMES(byte), FOUR_TIMES((byte) + 4))
#define FOR_HIGH(lanes, byte) VB_SHUFFLE(lanes, FOUR_TIMES((byte) + 8), FOUR_TIMES((byte) + 12))

RST_INLINE vplaces texels_at(const uint32_t *texels, const vint *offsets)
{
    return (vplaces){texels, sizeof *texels, (const uint32_t *)offsets, 1};
}

RST_INLINE vshort mix_across(vplaces row, size_t first_lane, vbyte weights)
{
    vint pairs = vi_load_pairs(row, first_lane);
    return vs_dot_bytes(VB_SHUFFLE(pairs, 0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15),
                        weights);
}

RST_INLINE vtexels fetch(const uint32_t *texels, const footprint *at, rst_filter filter)
{
    vplaces top = texels_at(texels, &at->top);
    if (filter == RST_FILTER_POINT) {
        vbyte nearest = (vbyte)vi_load_each(top);
        return (vtexels){vs_widen_low(nearest) * -128, vs_widen_high(nearest) * -128};
    }
    vplaces bottom = texels_at(texels, &at->bottom);
    vbyte low = FOR_LOW(at->weights, 0);
    vbyte high = FOR_HIGH(at->weights, 0);
    return (vtexels){
        mix(mix_across(top, 0, low), mix_across(bottom, 0, low), FOR_LOW(at->weights, 2)),
        mix(mix_across(top, 2, high), mix_across(bottom, 2, high), FOR_HIGH(at->weights, 2))};
}

RST_INLINE void sample_with(const rst_texture *texture, rst_sampler sampler,
                            const sample_points *points, size_t vector_count, vtexels *out)
{
    footprints found;
    find_footprints(texture, sampler, points, vector_count, &found);
    const uint32_t *texels = texture->texels;
    for (size_t i = 0; i < vector_count; i++) {
        vtexels result = fetch(texels, &found.levels[i][0], sampler.filter);
        if (found.two_levels[i]) {
            vtexels next = fetch(texels, &found.levels[i][1], sampler.filter);
            result.low = mix(result.low, next.low, FOR_LOW(found.level_fraction[i], 0));
            result.high = mix(result.high, next.high, FOR_HIGH(found.level_fraction[i], 0));
        }
        out[i] = result;
    }
}

void RST_KERNEL(rst_sample_texels)(const rst_texture *texture, const rst_sampler *sampler,
                                   const sample_points *points, size_t vector_count, vtexels *out)
{
    bool wraps = sampler->address_u == RST_ADDRESS_WRAP && sampler->address_v == RST_ADDRESS_WRAP;
    if (wraps && sampler->filter == RST_FILTER_BILINEAR) {
        rst_sampler common = {.mip = sampler->mip, .lod_bias = sampler->lod_bias};
        sample_with(texture, common, points, vector_count, out);
    } else if (wraps && sampler->mip == RST_MIP_NONE) {
        rst_sampler retro = {.filter = RST_FILTER_POINT, .mip = RST_MIP_NONE};
        sample_with(texture, retro, points, vector_count, out);
    } else {
        sample_with(texture, *sampler, points, vector_count, out);
    }
}

static vint lod_from_coords(const rst_texture *texture, const rst_coords *coords, size_t at)
{
    if (coords->lod) {
        return vi_round(vf_clamp(vf_load(coords->lod + at), -256, 256) * (1 << TEXTURE_LOD_BITS));
    }
    if (!coords->du_dx || !coords->dv_dx || !coords->du_dy || !coords->dv_dy) {
        return vi_splat(0);
    }
    float width = (float)texture->width[0];
    float height = (float)texture->height[0];
    return level_of_detail(
        vf_load(coords->du_dx + at) * width, vf_load(coords->dv_dx + at) * height,
        vf_load(coords->du_dy + at) * width, vf_load(coords->dv_dy + at) * height);
}

static void sample_to_floats(size_t count, const rst_texture *texture, const rst_sampler *sampler,
                             const rst_coords *coords, float *const rgba[4])
{
    sample_points points;
    vtexels texels[BATCH_VECTORS];
    size_t vector_count = count / RST_LANES;
    if (vector_count == 0) {
        return;
    }
    for (size_t i = 0; i < vector_count; i++) {
        points.u[i] = vf_load(coords->u + i * RST_LANES);
        points.v[i] = vf_load(coords->v + i * RST_LANES);
        points.lod[i] = lod_from_coords(texture, coords, i * RST_LANES);
    }
    RST_KERNEL(rst_sample_texels)(texture, sampler, &points, vector_count, texels);
    for (size_t i = 0; i < vector_count; i++) {
        vuint blue_green = (vuint)vi_unzip_even((vint)-texels[i].low, (vint)-texels[i].high);
        vuint red_alpha = (vuint)vi_unzip_odd((vint)-texels[i].low, (vint)-texels[i].high);
        const vuint channels[4] = {red_alpha & 0xffff, blue_green >> 16, blue_green & 0xffff,
                                   red_alpha >> 16};
        RST_UNROLL
        for (int k = 0; k < 4; k++) {
            if (rgba[k]) {
                vfloat value = vf_from_int((vint)channels[k]) * (1.0f / (255 * 128));
                vf_store(rgba[k] + i * RST_LANES,
                         texture->srgb && k < 3 ? vf_srgb_decode(value) : value);
            }
        }
    }
}

const rst_sample_kernels RST_KERNEL(rst_sampling) = {sample_to_floats};
