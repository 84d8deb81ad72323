/* Kernels that fill a texture's levels. */
#include "raster/color.h"
#include "texture/texture.h"

enum {
    STRIP = 256 /* texels of a smaller level that are made at a time */
};

static void read_texels(const rst_texture_desc *from, int32_t x, int32_t y, int32_t count,
                        uint32_t *out)
{
    int32_t done = 0;
    if (from->format == RST_FORMAT_RGBA8 || from->format == RST_FORMAT_BGRA8) {
        const char *row = (const char *)from->pixels + (size_t)y * from->row_bytes + (size_t)x * 4;
        bool swap = from->format == RST_FORMAT_RGBA8;
        for (; done + RST_LANES <= count; done += RST_LANES) {
            vint texels = vi_load(row + (size_t)done * 4);
            vi_store(out + done, swap ? swap_red_and_blue(texels) : texels);
        }
    }
    rst_format_decode(from, x + done, y, count - done, out + done);
}

static void copy_row(const rst_texture_desc *from, const texture_image *to, int32_t y)
{
    read_texels(from, 0, y, to->width, to->texels + (size_t)y * to->pitch);
}

static int tap_count(int32_t size)
{
    return size == 1 ? 1 : 2 + size % 2;
}

/* A box filter. Across an odd size, each new texel covers parts of three old ones. */
RST_INLINE vfloat tap_weight(int32_t size, vint position, int tap)
{
    if (tap_count(size) < 3) {
        return vf_splat(size == 1 ? 1.0f : 0.5f);
    }
    vint half = vi_splat(size / 2);
    return vf_from_int(tap == 0 ? half - position : tap == 1 ? half : position + 1) / (float)size;
}

/* Every second texel. */
RST_INLINE vint load_alternate(const uint32_t *texels)
{
    vaddresses groups = {texels, 2 * sizeof *texels};
    return vi_unzip_even(vi_load_groups(groups, 0), vi_load_groups(groups, 2));
}

RST_INLINE void add_tap(vfloat sum[4], vint texels, vfloat weight, bool srgb)
{
    vfloat rgba[4];
    color_to_floats(color_unpack(texels), false, rgba);
    if (srgb) {
        decode_srgb(rgba);
    }
    RST_UNROLL
    for (int i = 0; i < 4; i++) {
        sum[i] += rgba[i] * weight;
    }
}

static void downsample_strip(const rst_texture_desc *from, int32_t first, int32_t y, int32_t count,
                             uint32_t *out)
{
    int across = tap_count(from->width);
    int down = tap_count(from->height);
    uint32_t rows[3][2 * STRIP + 2 * RST_LANES + 2];
    vfloat row_weights[3];
    for (int j = 0; j < down; j++) {
        int32_t wanted = 2 * count + across - 2;
        read_texels(from, 2 * first, 2 * y + j, wanted, rows[j]);
        memset(rows[j] + wanted, 0, 2 * RST_LANES * sizeof rows[j][0]);
        row_weights[j] = tap_weight(from->height, vi_splat(y), j);
    }
    for (int32_t x = 0; x < count; x += RST_LANES) {
        vfloat sum[4] = {{0}};
        for (int i = 0; i < across; i++) {
            vfloat weight = tap_weight(from->width, vi_ramp() + (first + x), i);
            for (int j = 0; j < down; j++) {
                add_tap(sum, load_alternate(&rows[j][2 * x + i]), weight * row_weights[j],
                        from->srgb);
            }
        }
        if (from->srgb) {
            encode_srgb(sum);
        }
        vi_store(out + x, color_pack(color_from_floats(sum, false)));
    }
}

static void downsample_row(const rst_texture_desc *from, const texture_image *to, int32_t y)
{
    for (int32_t x = 0; x < to->width; x += STRIP) {
        uint32_t strip[STRIP];
        int32_t count = RST_MIN(STRIP, to->width - x);
        downsample_strip(from, x, y, count, strip);
        memcpy(to->texels + (size_t)y * to->pitch + x, strip, count * sizeof *strip);
    }
}

static uint32_t least_alpha(const uint32_t *texels, size_t count)
{
    vint lanes = vi_splat(255);
    size_t i = 0;
    for (; i + RST_LANES <= count; i += RST_LANES) {
        lanes = vi_min(lanes, (vint)((vuint)vi_load(texels + i) >> 24));
    }
    uint32_t least = (uint32_t)vi_reduce_min(lanes);
    for (; i < count; i++) {
        least = RST_MIN(least, texels[i] >> 24);
    }
    return least;
}

const rst_mip_kernels RST_KERNEL(rst_mip) = {copy_row, downsample_row, least_alpha};
