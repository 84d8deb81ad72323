/* The pixel formats: their sizes, and the decoding of packed, indexed and compressed ones. */
#include "texture/pixels.h"

#define OPAQUE 0xff000000u

format_info rst_format_info(rst_format format)
{
    static const format_info formats[] = {
        [RST_FORMAT_RGBA8] = {32},
        [RST_FORMAT_BGRA8] = {32},
        [RST_FORMAT_RGB8] = {24},
        [RST_FORMAT_BGR8] = {24},
        [RST_FORMAT_ARGB1555] = {16},
        [RST_FORMAT_RGB565] = {16},
        [RST_FORMAT_ARGB4444] = {16},
        [RST_FORMAT_P4] = {4},
        [RST_FORMAT_P8] = {8},
        [RST_FORMAT_DXT1] = {4},
        [RST_FORMAT_DXT3] = {8},
        [RST_FORMAT_R8] = {8},
        [RST_FORMAT_RG8] = {16},
        [RST_FORMAT_L8] = {8},
        [RST_FORMAT_LA8] = {16},
        [RST_FORMAT_A8] = {8},
        [RST_FORMAT_R16F] = {16, TEXEL_FLOAT, 1},
        [RST_FORMAT_R32F] = {32, TEXEL_FLOAT, 1},
        [RST_FORMAT_DEPTH] = {32, TEXEL_FLOAT, 1},
        [RST_FORMAT_RG16F] = {32, TEXEL_HALF2, 2},
        [RST_FORMAT_RG32F] = {64, TEXEL_HALF2, 2},
        [RST_FORMAT_RGB32F] = {96, TEXEL_HALF4, 3},
        [RST_FORMAT_RGBA16F] = {64, TEXEL_HALF4, 4},
        [RST_FORMAT_RGBA32F] = {128, TEXEL_HALF4, 4},
    };
    return formats[format];
}

static bool has_blocks(rst_format format)
{
    return format == RST_FORMAT_DXT1 || format == RST_FORMAT_DXT3;
}

static size_t magnitude(ptrdiff_t step)
{
    return step < 0 ? 0 - (size_t)step : (size_t)step;
}

rst_result rst_pixel_layout_complete(rst_context *ctx, rst_pixel_layout *layout, int32_t width,
                                     int32_t height)
{
    const rst_format format = layout->format;
    RST_REQUIRE(ctx, (unsigned)format <= RST_FORMAT_RGBA32F, "%d is not a texture format",
                (int)format);
    RST_REQUIRE(ctx, layout->palette || (format != RST_FORMAT_P4 && format != RST_FORMAT_P8),
                "a P4 or P8 texture needs a palette");
    const size_t side = has_blocks(format) ? 4 : 1;
    const size_t rows = ((size_t)height + side - 1) / side;
    const size_t row_bytes =
        (rst_round_up((size_t)width, side) * side * rst_format_info(format).bits + 7) / 8;
    layout->row_bytes = layout->row_bytes ? layout->row_bytes : (ptrdiff_t)row_bytes;
    const size_t step = magnitude(layout->row_bytes);
    RST_REQUIRE(ctx, step >= row_bytes, "a texture's row_bytes is %td, but its rows take %zu",
                layout->row_bytes, row_bytes);
    RST_REQUIRE(ctx, step <= PTRDIFF_MAX / rows, "a texture's rows do not fit in memory");
    layout->layer_bytes = layout->layer_bytes ? layout->layer_bytes : (ptrdiff_t)(step * rows);
    RST_REQUIRE(ctx, magnitude(layout->layer_bytes) >= step * (rows - 1) + row_bytes,
                "a texture's layer_bytes is %td, but its layers take %zu", layout->layer_bytes,
                step * rows);
    return RST_OK;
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

static void decode_dxt(rst_format format, const uint8_t *blocks, int32_t first, int32_t y,
                       int32_t count, uint32_t *out)
{
    size_t alpha_bytes = format == RST_FORMAT_DXT3 ? 8 : 0;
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

void rst_format_decode(const pixel_source *from, texel_place at, int32_t count, uint32_t *out)
{
    const rst_format format = from->layout.format;
    if (has_blocks(format)) {
        decode_dxt(format, source_row(from, at.y / 4, at.layer), at.x, at.y, count, out);
        return;
    }
    const uint8_t *row = source_row(from, at.y, at.layer);
    for (int32_t i = 0; i < count; i++) {
        out[i] = decode_texel(format, row, (size_t)at.x + i, from->layout.palette);
    }
}
