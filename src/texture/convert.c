/* Converts rows of pixels between formats. */
#include "texture/pixels.h"
#include "texture/texels.h"

enum {
    STRIP = 256, /* pixels that are converted at a time, when it takes two steps */
    /* A vector of pixels of any size; each is loaded with the 16 bytes from its start. */
    VECTOR_BYTES = RST_LANES * 16,
};

/* Bytes b, g, r and a of each of four pixels, which are `size` bytes long. */
#define PICK(bytes, size, b, g, r, a)                                                             \
    ((vuint)VB_SHUFFLE(bytes, b, g, r, a, (b) + (size), (g) + (size), (r) + (size), (a) + (size), \
                       (b) + 2 * (size), (g) + 2 * (size), (r) + 2 * (size), (a) + 2 * (size),    \
                       (b) + 3 * (size), (g) + 3 * (size), (r) + 3 * (size), (a) + 3 * (size)))

RST_INLINE vuint load_argb(rst_format format, const uint8_t *pixels, size_t size)
{
    const uint32_t opaque = 0xff000000;
    vint bytes = size == 4 ? vi_load(pixels) : vi_load_groups((vaddresses){pixels, size}, 0);
    switch (format) {
    case RST_FORMAT_RGBA8:
        return PICK(bytes, 4, 2, 1, 0, 3);
    case RST_FORMAT_RGB8:
        return PICK(bytes, 3, 2, 1, 0, 0) | opaque;
    case RST_FORMAT_BGR8:
        return PICK(bytes, 3, 0, 1, 2, 0) | opaque;
    case RST_FORMAT_R8:
        return (PICK(bytes, 1, 0, 0, 0, 0) & 0xff0000) | opaque;
    case RST_FORMAT_RG8:
        return (PICK(bytes, 2, 0, 1, 0, 0) & 0xffff00) | opaque;
    case RST_FORMAT_L8:
        return PICK(bytes, 1, 0, 0, 0, 0) | opaque;
    case RST_FORMAT_LA8:
        return PICK(bytes, 2, 0, 0, 0, 1);
    default:
        return PICK(bytes, 1, 0, 0, 0, 0) | ~opaque;
    }
}

/* The pixels themselves, or a padded copy near the end of the row. */
RST_INLINE const uint8_t *safe_to_load(const uint8_t *pixels, size_t bytes_left, size_t size,
                                       uint8_t copy[VECTOR_BYTES])
{
    if (RST_LIKELY(bytes_left >= (size == 4 ? 0 : 16) + RST_LANES * size)) {
        return pixels;
    }
    memset(copy, 0, VECTOR_BYTES);
    return memcpy(copy, pixels, RST_MIN(bytes_left, RST_LANES * size));
}

RST_INLINE void shuffle_to_argb(rst_format format, size_t size, const uint8_t *pixels, size_t count,
                                uint32_t *out)
{
    for (size_t x = 0; x < count; x += RST_LANES) {
        uint8_t copy[VECTOR_BYTES];
        vuint argb = load_argb(
            format, safe_to_load(pixels + x * size, (count - x) * size, size, copy), size);
        if (x + RST_LANES <= count) {
            vi_store(out + x, (vint)argb);
        } else {
            vi_store_masked(out + x, vm_first((int)(count - x)), (vint)argb);
        }
    }
}

static void bytes_to_argb(const pixel_source *from, texel_place at, int32_t count, uint32_t *out)
{
    const rst_format format = from->layout.format;
    if (format >= RST_FORMAT_ARGB1555 && format <= RST_FORMAT_DXT3) {
        rst_format_decode(from, at, count, out);
        return;
    }
    const size_t size = rst_format_info(format).bits / 8;
    const uint8_t *pixels = source_row(from, at.y, at.layer) + at.x * size;
    if (format == RST_FORMAT_BGRA8) {
        memmove(out, pixels, count * size);
    } else if (format == RST_FORMAT_RGBA8) {
        shuffle_to_argb(RST_FORMAT_RGBA8, 4, pixels, count, out);
    } else {
        shuffle_to_argb(format, size, pixels, count, out);
    }
}

/* Infinity gives 65536, which is then out of range like any other large value. */
RST_INLINE vfloat from_any_half(vint halves, int which)
{
    vfloat value = vf_from_half(halves, which);
    return vf_select(vf_less(vf_splat(65536), vf_abs(value)), vf_splat(0),
                     vf_clamp(value, -HALF_MAX, HALF_MAX));
}

RST_INLINE void load_floats(rst_format format, format_info info, const uint8_t *pixels,
                            vfloat rgba[4])
{
    vfloat words[4] = {{0}};
    if (info.bits == 32) {
        words[0] = vf_load(pixels);
    } else {
        vf_load_records(words, (vaddresses){pixels, info.bits / 8u});
    }
    if (!info.floats) {
        unpack_texels(TEXEL_BYTES, (vint[2]){(vint)words[0]}, rgba);
        return;
    }
    RST_UNROLL
    for (int k = 0; k < 4; k++) {
        rgba[k] = k >= info.floats                ? vf_splat(k == 3 ? 1.0f : 0.0f)
                  : info.bits == 16 * info.floats ? from_any_half((vint)words[k / 2], k % 2)
                                                  : words[k];
    }
    if (format == RST_FORMAT_DEPTH) {
        rgba[1] = rgba[2] = rgba[0];
    }
}

/* Writes up to VECTOR_BYTES, of which the pixels are the first. */
RST_INLINE void store_floats(rst_format format, format_info info, vfloat rgba[4], uint8_t *out)
{
    switch (format) {
    case RST_FORMAT_RGBA8:
        store_texels(TEXEL_BYTES, (vfloat[4]){rgba[2], rgba[1], rgba[0], rgba[3]}, out);
        return;
    case RST_FORMAT_DEPTH:
        vf_store(out, vf_clamp(rgba[0], 0, 1));
        return;
    case RST_FORMAT_BGRA8:
    case RST_FORMAT_R32F:
    case RST_FORMAT_RG16F:
    case RST_FORMAT_RGBA16F:
        store_texels(info.texel, rgba, out);
        return;
    case RST_FORMAT_R16F:
        rgba[0] = (vfloat)vi_to_half(rgba[0]);
        break;
    default:
        break;
    }
    vf_store_records(out, 16, rgba);
    for (size_t i = 1, size = info.bits / 8; size < 16 && i < RST_LANES; i++) {
        memmove(out + i * size, out + i * 16, size);
    }
}

static void convert_through_floats(rst_format from, const uint8_t *pixels, size_t count,
                                   rst_format to, uint8_t *out)
{
    const format_info from_info = rst_format_info(from);
    const format_info to_info = rst_format_info(to);
    const size_t from_size = from_info.bits / 8;
    const size_t to_size = to_info.bits / 8;
    for (size_t x = 0; x < count; x += RST_LANES) {
        uint8_t copy[VECTOR_BYTES];
        vfloat rgba[4];
        load_floats(from, from_info,
                    safe_to_load(pixels + x * from_size, (count - x) * from_size, from_size, copy),
                    rgba);
        const bool fits = (count - x) * to_size >= VECTOR_BYTES;
        store_floats(to, to_info, rgba, fits ? out + x * to_size : copy);
        if (!fits) {
            memcpy(out + x * to_size, copy, RST_MIN(count - x, RST_LANES) * to_size);
        }
    }
}

static void convert_row(const pixel_source *from, texel_place at, int32_t count, rst_format format,
                        void *out)
{
    const format_info info = rst_format_info(from->layout.format);
    if (info.floats) {
        convert_through_floats(from->layout.format,
                               source_row(from, at.y, at.layer) + (size_t)at.x * (info.bits / 8),
                               count, format, out);
        return;
    }
    if (format == RST_FORMAT_BGRA8 && (uintptr_t)out % sizeof(uint32_t) == 0) {
        bytes_to_argb(from, at, count, out);
        return;
    }
    const size_t size = rst_format_info(format).bits / 8;
    for (int32_t x = 0; x < count; x += STRIP) {
        uint32_t argb[STRIP];
        const int32_t length = RST_MIN(STRIP, count - x);
        bytes_to_argb(from, (texel_place){at.x + x, at.y, at.layer}, length, argb);
        convert_through_floats(RST_FORMAT_BGRA8, (const uint8_t *)argb, length, format,
                               (uint8_t *)out + x * size);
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

const rst_convert_kernels RST_KERNEL(rst_convert) = {convert_row, least_alpha};
