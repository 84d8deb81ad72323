/* Turns the texture formats into 0xAARRGGBB words. */
#include "texture/texture.h"

#define OPAQUE 0xff000000u

size_t rst_format_row_bytes(rst_format format, int32_t width)
{
    switch (format) {
    case RST_FORMAT_RGBA8:
    case RST_FORMAT_BGRA8:
        return (size_t)width * 4;
    case RST_FORMAT_RGB8:
    case RST_FORMAT_BGR8:
        return (size_t)width * 3;
    case RST_FORMAT_P4:
        return (size_t)(width + 1) / 2;
    case RST_FORMAT_P8:
        return (size_t)width;
    case RST_FORMAT_DXT1:
        return (size_t)(width + 3) / 4 * 8;
    case RST_FORMAT_DXT3:
        return (size_t)(width + 3) / 4 * 16;
    default:
        return (size_t)width * 2;
    }
}

static uint32_t argb(uint32_t a, uint32_t r, uint32_t g, uint32_t b)
{
    return a << 24 | r << 16 | g << 8 | b;
}

static uint32_t word_at(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

/* A channel of 4 to 6 bits, widened by repeating them. */
static uint32_t channel(uint32_t word, int shift, int bits)
{
    uint32_t value = word >> shift & ((1u << bits) - 1);
    return value << (8 - bits) | value >> (2 * bits - 8);
}

static uint32_t from_565(uint32_t word)
{
    return argb(255, channel(word, 11, 5), channel(word, 5, 6), channel(word, 0, 5));
}

static uint32_t from_1555(uint32_t word)
{
    return argb(word >> 15 ? 255 : 0, channel(word, 10, 5), channel(word, 5, 5),
                channel(word, 0, 5));
}

static uint32_t from_4444(uint32_t word)
{
    return argb(channel(word, 12, 4), channel(word, 8, 4), channel(word, 4, 4),
                channel(word, 0, 4));
}

/* (share * a + b) / (share + 1) in each colour channel, rounded. */
static uint32_t mix(uint32_t a, uint32_t b, uint32_t share)
{
    uint32_t mixed = OPAQUE;
    for (int shift = 0; shift < 24; shift += 8) {
        mixed |= (share * (a >> shift & 255) + (b >> shift & 255) + 1) / (share + 1) << shift;
    }
    return mixed;
}

static void dxt_colors(const uint8_t *block, bool punch_through, uint32_t colors[4])
{
    colors[0] = from_565(word_at(block));
    colors[1] = from_565(word_at(block + 2));
    bool three_colors = punch_through && word_at(block) <= word_at(block + 2);
    colors[2] = mix(colors[0], colors[1], three_colors ? 1 : 2);
    colors[3] = three_colors ? 0 : mix(colors[1], colors[0], 2);
}

static void decode_dxt(const rst_texture_desc *from, int32_t first, int32_t y, int32_t count,
                       uint32_t *out)
{
    size_t alpha_bytes = from->format == RST_FORMAT_DXT3 ? 8 : 0;
    const uint8_t *blocks = (const uint8_t *)from->pixels + (size_t)(y / 4) * from->row_bytes;
    uint32_t colors[4] = {0};
    for (int32_t x = first; x < first + count; x++) {
        const uint8_t *block = blocks + (size_t)(x / 4) * (alpha_bytes + 8);
        if (x == first || x % 4 == 0) {
            dxt_colors(block + alpha_bytes, alpha_bytes == 0, colors);
        }
        uint32_t color = colors[block[alpha_bytes + 4 + y % 4] >> (x % 4 * 2) & 3];
        if (alpha_bytes) {
            color = (color & ~OPAQUE) | channel(word_at(block + y % 4 * 2), x % 4 * 4, 4) << 24;
        }
        *out++ = color;
    }
}

RST_INLINE uint32_t decode_texel(rst_format format, const uint8_t *row, size_t x,
                                 const uint32_t *palette)
{
    switch (format) {
    case RST_FORMAT_RGBA8:
        return argb(row[4 * x + 3], row[4 * x], row[4 * x + 1], row[4 * x + 2]);
    case RST_FORMAT_BGRA8:
        return argb(row[4 * x + 3], row[4 * x + 2], row[4 * x + 1], row[4 * x]);
    case RST_FORMAT_RGB8:
        return argb(255, row[3 * x], row[3 * x + 1], row[3 * x + 2]);
    case RST_FORMAT_BGR8:
        return argb(255, row[3 * x + 2], row[3 * x + 1], row[3 * x]);
    case RST_FORMAT_ARGB1555:
        return from_1555(word_at(row + 2 * x));
    case RST_FORMAT_RGB565:
        return from_565(word_at(row + 2 * x));
    case RST_FORMAT_ARGB4444:
        return from_4444(word_at(row + 2 * x));
    case RST_FORMAT_P4:
        return OPAQUE | palette[x & 1 ? row[x / 2] & 15 : row[x / 2] >> 4];
    default:
        return OPAQUE | palette[row[x]];
    }
}

void rst_format_decode(const rst_texture_desc *from, int32_t x, int32_t y, int32_t count,
                       uint32_t *out)
{
    const rst_format format = from->format;
    if (format == RST_FORMAT_DXT1 || format == RST_FORMAT_DXT3) {
        decode_dxt(from, x, y, count, out);
        return;
    }
    const uint8_t *row = (const uint8_t *)from->pixels + (size_t)y * from->row_bytes;
    for (int32_t i = 0; i < count; i++) {
        out[i] = decode_texel(format, row, (size_t)x + i, from->palette);
    }
}
