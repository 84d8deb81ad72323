/* Makes a mip level from the one before, with a box filter. sRGB is averaged in linear light, and
 * where alpha is opacity, colour = sum(weight * alpha * colour) / sum(weight * alpha). */
#include "texture/pixels.h"
#include "texture/quads.h"
#include "texture/texels.h"

#include <math.h>

enum {
    STRIP = 128,             /* texels of the smaller level that are made at a time */
    MAX_ROWS = 9,            /* three in each of three slices */
    PADDING = 2 * RST_LANES, /* texels that the last vector may load past a row */
};

typedef struct mip_filter {
    texel_type texel;
    bool srgb, alpha_weighted;
    float alpha_cutoff; /* 0..1 */
} mip_filter;

typedef struct mip_sum {
    vfloat rgba[4];
    vfloat color_weight;
} mip_sum;

/* The texels of the larger level under a strip. */
typedef struct mip_rows {
    const uint32_t *texels[MAX_ROWS];
    float weights[MAX_ROWS];
    int count;
} mip_rows;

RST_INLINE void add_tap(mip_filter filter, const vint words[2], vfloat weight, mip_sum *sum)
{
    vfloat rgba[4];
    unpack_texels(filter.texel, words, rgba);
    vfloat color_weight = weight;
    if (filter.alpha_weighted) {
        if (filter.alpha_cutoff > 0) {
            rgba[3] = vf_select(vf_less(rgba[3], vf_splat(filter.alpha_cutoff)), vf_splat(0),
                                vf_splat(1));
        }
        color_weight *= vf_max(rgba[3], vf_splat(LEAST_OPACITY));
        sum->color_weight += color_weight;
    }
    RST_UNROLL
    for (int i = 0; i < 3; i++) {
        sum->rgba[i] += (filter.srgb ? vf_srgb_decode(rgba[i]) : rgba[i]) * color_weight;
    }
    sum->rgba[3] += rgba[3] * weight;
}

RST_INLINE void store_mean(mip_filter filter, mip_sum *sum, uint32_t *out)
{
    const vfloat scale = filter.alpha_weighted ? 1.0f / sum->color_weight : vf_splat(1);
    RST_UNROLL
    for (int i = 0; i < 3; i++) {
        vfloat mean = sum->rgba[i] * scale;
        sum->rgba[i] = filter.srgb ? vf_srgb_encode(mean) : mean;
    }
    store_texels(filter.texel, sum->rgba, out);
}

/* Across an odd size, each new texel covers parts of three old ones. */
RST_INLINE vfloat tap_weight(int32_t size, vint position, int tap)
{
    if (mip_tap_count(size) < 3) {
        return vf_splat(size == 1 ? 1.0f : 0.5f);
    }
    vint half = vi_splat(size / 2);
    return vf_from_int(tap == 0 ? half - position : tap == 1 ? half : position + 1) / (float)size;
}

/* Every second texel. */
RST_INLINE void load_alternate(texel_type texel, const uint32_t *texels, vint words[2])
{
    if (texel == TEXEL_HALF4) {
        vfloat records[4];
        vf_load_records(records, (vaddresses){texels, 4 * sizeof *texels});
        words[0] = (vint)records[0];
        words[1] = (vint)records[1];
        return;
    }
    vaddresses groups = {texels, 2 * sizeof *texels};
    words[0] = words[1] = vi_unzip_even(vi_load_groups(groups, 0), vi_load_groups(groups, 2));
}

RST_INLINE void filter_strip(mip_filter filter, const mip_rows *rows, int32_t width, int32_t first,
                             int32_t count, uint32_t *out)
{
    const size_t words = texel_words(filter.texel);
    const int across = mip_tap_count(width);
    for (int32_t x = 0; x < count; x += RST_LANES) {
        mip_sum sum = {{{0}}};
        for (int i = 0; i < across; i++) {
            vfloat weight = tap_weight(width, vi_ramp() + (first + x), i);
            for (int j = 0; j < rows->count; j++) {
                vint texels[2];
                load_alternate(filter.texel, rows->texels[j] + (2 * x + i) * words, texels);
                add_tap(filter, texels, weight * rows->weights[j], &sum);
            }
        }
        store_mean(filter, &sum, out + x * words);
    }
}

/* The next two are for four-byte levels whose sides are even, as nearly all are. This one gives the
 * bits of filter_strip, since scaling by a power of two is exact. */
static void average_plain_quads(const mip_rows *rows, int32_t count, uint32_t *restrict out)
{
    for (int32_t x = 0; x < count; x += RST_LANES) {
        vuint taps[4];
        RST_UNROLL
        for (int row = 0; row < 2; row++) {
            const vaddresses pairs = {rows->texels[row] + 2 * x, 2 * sizeof(uint32_t)};
            const vint low = vi_load_groups(pairs, 0), high = vi_load_groups(pairs, 2);
            taps[row] = (vuint)vi_unzip_even(low, high);
            taps[2 + row] = (vuint)vi_unzip_odd(low, high);
        }
        vuint mean = {0};
        RST_UNROLL
        for (int shift = 0; shift < 32; shift += 8) {
            const float unit = 1.0f / 255 / 4 / (float)(1 << shift % 24);
            vfloat sum = {0};
            RST_UNROLL
            for (int i = 0; i < 4; i++) {
                const vuint bits = shift == 24 ? taps[i] >> 24 : taps[i] & 255u << shift;
                sum = i ? sum + vf_from_int((vint)bits) * unit : vf_from_int((vint)bits) * unit;
            }
            mean |= (vuint)vi_round(sum * 255.0f) << shift;
        }
        vi_store(out + x, (vint)mean);
    }
}

/* Returns the mean alpha. */
RST_INLINE vfloat find_quad_weights(mip_filter filter, const byte_quad *quad, vint weights[2])
{
    const vshort ones = vs_splat(1);
    const vshort least = vs_splat((int16_t)ceilf(filter.alpha_cutoff * 255));
    vshort alphas[2];
    RST_UNROLL
    for (int row = 0; row < 2; row++) {
        alphas[row] = (vshort)((vushort)quad->red_alpha[row] >> 8);
        alphas[row] = filter.alpha_cutoff > 0 ? (alphas[row] >= least) & 255 : alphas[row];
    }
    const vint total = vi_dot_shorts(alphas[0] + alphas[1], ones);
    const vmask visible = vi_less(vi_splat(filter.alpha_weighted ? 0 : INT32_MAX), total);
    weights[0] = vi_select(visible, (vint)alphas[0], (vint)ones);
    weights[1] = vi_select(visible, (vint)alphas[1], (vint)ones);
    return vf_from_int(total) * (1.0f / (4 * 255));
}

static void average_srgb_quads(mip_filter filter, const mip_rows *rows, int32_t count,
                               uint32_t *restrict out)
{
    vfloat means[STRIP / RST_LANES][4];
    for (int32_t x = 0; x < count; x += RST_LANES) {
        byte_quad quad;
        RST_UNROLL
        for (int row = 0; row < 2; row++) {
            const vaddresses pairs = {rows->texels[row] + 2 * x, 2 * sizeof(uint32_t)};
            set_quad_row(&quad, row, vi_load_groups(pairs, 0), vi_load_groups(pairs, 2));
        }
        vfloat *rgba = means[x / RST_LANES];
        vint weights[2];
        rgba[3] = find_quad_weights(filter, &quad, weights);
        const vint total = vi_dot_shorts((vshort)(weights[0] + weights[1]), vs_splat(LINEAR_ONE));
        const vfloat scale = 1.0f / vf_from_int(total);
        RST_UNROLL
        for (int k = 0; k < 3; k++) {
            const vbyte *both = k == 0 ? quad.red_alpha : quad.blue_green;
            rgba[k] = scale *
                      vf_from_int(weighted_sum(decode_srgb(widen(both[0], k % 2), true),
                                               decode_srgb(widen(both[1], k % 2), true), weights));
        }
    }
    for (int32_t x = 0; x < count; x += RST_LANES) { /* apart, for shorter chains of results */
        const vfloat *rgba = means[x / RST_LANES];
        vi_store(out + x, pack_argb((vfloat[4]){vf_srgb_encode(rgba[0]), vf_srgb_encode(rgba[1]),
                                                vf_srgb_encode(rgba[2]), rgba[3]}));
    }
}

typedef uint32_t row_copy[(2 * STRIP + 1 + PADDING) * 2];

static void find_rows(const rst_texture *texture, const pixel_source *from, texel_place at,
                      int32_t count, row_copy *copies, mip_rows *out)
{
    const bool is_volume = texture->type == RST_TEXTURE_3D;
    const int32_t depth = is_volume ? from->layers : 1;
    const int32_t length = 2 * count + mip_tap_count(from->width) - 2;
    const size_t words = texel_words(texture->texel);
    out->count = 0;
    for (int k = 0; k < mip_tap_count(depth); k++) {
        for (int j = 0; j < mip_tap_count(from->height); j++) {
            const int row = out->count++;
            const texel_place start = {2 * at.x, 2 * at.y + j,
                                       is_volume ? 2 * at.layer + k : at.layer};
            out->weights[row] = tap_weight(from->height, vi_splat(at.y), j)[0] *
                                tap_weight(depth, vi_splat(at.layer), k)[0];
            if (from->is_level) {
                const void *texels = source_row(from, start.y, start.layer);
                out->texels[row] = (const uint32_t *)texels + start.x * words;
                continue;
            }
            RST_KERNEL(rst_convert).convert_row(from, start, length, texture->format, copies[row]);
            memset(copies[row] + length * words, 0, PADDING * words * sizeof(uint32_t));
            out->texels[row] = copies[row];
        }
    }
}

static void downsample_row(const rst_texture *texture, const pixel_source *from, texel_place at,
                           int32_t count, uint32_t *out)
{
    const mip_filter filter = {texture->texel, texture->srgb, texture->alpha_weighted,
                               from->alpha_cutoff / 255};
    const size_t words = texel_words(texture->texel);
    for (int32_t done = 0; done < count; done += STRIP, at.x += STRIP) {
        const int32_t length = RST_MIN(STRIP, count - done);
        row_copy copies[MAX_ROWS];
        uint32_t strip[STRIP * 2];
        mip_rows rows;
        find_rows(texture, from, at, length, copies, &rows);
        const bool quads = filter.texel == TEXEL_BYTES && texture->type != RST_TEXTURE_3D &&
                           from->width % 2 == 0 && from->height % 2 == 0;
        if (quads && filter.srgb) {
            average_srgb_quads(filter, &rows, length, strip);
        } else if (quads && !filter.alpha_weighted) {
            average_plain_quads(&rows, length, strip);
        } else if (filter.texel == TEXEL_BYTES) {
            const mip_filter bytes = {TEXEL_BYTES, filter.srgb, filter.alpha_weighted,
                                      filter.alpha_cutoff};
            filter_strip(bytes, &rows, from->width, at.x, length, strip);
        } else {
            filter_strip((mip_filter){filter.texel}, &rows, from->width, at.x, length, strip);
        }
        memcpy(out + done * words, strip, length * words * sizeof *strip);
    }
}

static void mean_of_three(const rst_texture *texture, const uint32_t *const texels[3],
                          uint32_t *out)
{
    const mip_filter filter = {texture->texel, texture->srgb, texture->alpha_weighted};
    const size_t words = texel_words(filter.texel);
    mip_sum sum = {{{0}}};
    for (int i = 0; i < 3; i++) {
        const vint texel[2] = {vi_splat((int32_t)texels[i][0]),
                               vi_splat((int32_t)texels[i][words - 1])};
        add_tap(filter, texel, vf_splat(1.0f / 3), &sum);
    }
    uint32_t means[RST_LANES * 2];
    store_mean(filter, &sum, means);
    memcpy(out, means, words * sizeof *out);
}

const rst_mip_kernels RST_KERNEL(rst_mip) = {downsample_row, mean_of_three};
