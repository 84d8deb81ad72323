/* Writes PNG, as 8-bit RGBA or 16-bit grey, through libdeflate, which is several times as fast as
 * zlib. */
#include "base/float_mode.h"
#include "formats/output/output.h"

#include <libdeflate.h>

enum {
    LEVEL = 2,
    FILTER_NONE = 0,
    FILTER_UP = 2,
    CHUNK_HEAD = 8,    /* length and type */
    FIXED_BYTES = 128, /* more than all that surrounds the pixels */
};

static void put_be32(uint8_t *at, uint32_t value)
{
    value = __builtin_bswap32(value);
    memcpy(at, &value, sizeof value);
}

/* Frames the data that lies after the chunk's head, and returns the end of the chunk. */
static uint8_t *close_chunk(uint8_t *chunk, const char type[4], size_t length)
{
    put_be32(chunk, (uint32_t)length);
    memcpy(chunk + 4, type, 4);
    put_be32(chunk + CHUNK_HEAD + length, libdeflate_crc32(0, chunk + 4, 4 + length));
    return chunk + CHUNK_HEAD + length + 4;
}

static uint8_t *put_header(uint8_t *at, const rst_image *image, size_t pixel_bytes)
{
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    static const uint8_t rgba8[] = {8, 6, 0, 0, 0}, grey16[] = {16, 0, 0, 0, 0};
    memcpy(at, signature, sizeof signature);
    at += sizeof signature;
    put_be32(at + CHUNK_HEAD, (uint32_t)image->width);
    put_be32(at + CHUNK_HEAD + 4, (uint32_t)image->height);
    memcpy(at + CHUNK_HEAD + 8, pixel_bytes == 4 ? rgba8 : grey16, sizeof rgba8);
    return close_chunk(at, "IHDR", 8 + sizeof rgba8);
}

static void filter_rows(const rst_image *image, size_t pixel_bytes, uint8_t *restrict out)
{
    size_t bytes = (size_t)image->width * pixel_bytes;
    out[0] = FILTER_NONE;
    memcpy(out + 1, image->pixels, bytes);
    for (size_t y = 1; y < (size_t)image->height; y++) {
        const uint8_t *row = image->pixels + y * image->row_bytes;
        const uint8_t *above = row - image->row_bytes;
        out += 1 + bytes;
        out[0] = FILTER_UP;
        for (size_t i = 0; i < bytes; i++) {
            out[1 + i] = (uint8_t)(row[i] - above[i]);
        }
    }
}

static rst_result encode(rst_context *ctx, const rst_image *image, size_t pixel_bytes,
                         rst_bytes *out)
{
    size_t size = (1 + (size_t)image->width * pixel_bytes) * (size_t)image->height;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    size_t bound = libdeflate_zlib_compress_bound(compressor, size);
    uint8_t *filtered = rst_alloc(ctx, size, 1);
    uint8_t *png = compressor && filtered ? rst_alloc(ctx, bound + FIXED_BYTES, 1) : NULL;
    if (png) {
        filter_rows(image, pixel_bytes, filtered);
        uint8_t *at = put_header(png, image, pixel_bytes);
        size = libdeflate_zlib_compress(compressor, filtered, size, at + CHUNK_HEAD, bound);
        at = close_chunk(close_chunk(at, "IDAT", size), "IEND", 0);
        *out = (rst_bytes){png, (size_t)(at - png)};
    }
    rst_free(ctx, filtered);
    libdeflate_free_compressor(compressor);
    return png ? RST_OK : rst_out_of_memory(ctx);
}

rst_result rst_encode_png(rst_context *ctx, const rst_image *image, rst_bytes *out)
{
    return encode(ctx, image, 4, out);
}

/* The array has no padding. */
rst_result rst_encode_depth_png(rst_context *ctx, const rst_npy_desc *depth, double scale,
                                rst_bytes *out)
{
    RST_FLOAT_SCOPE;
    const size_t count = (size_t)depth->width * (size_t)depth->height;
    const float *values = depth->data;
    float farthest = 0;
    for (size_t i = 0; i < count; i++) {
        farthest = RST_MAX(values[i], farthest);
    }
    if (!(farthest * scale + 0.5 < UINT16_MAX + 1)) {
        return rst_fail(ctx, RST_ERR_LIMIT,
                        "a depth of %g times %g does not fit 16 bits; the scale can be at most %g",
                        farthest, scale, UINT16_MAX / (double)farthest);
    }
    uint8_t *levels = rst_alloc(ctx, count, 2);
    if (!levels) {
        return rst_out_of_memory(ctx);
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t level = values[i] > 0 ? (uint32_t)RST_MAX(values[i] * scale + 0.5, 1) : 0;
        levels[2 * i] = (uint8_t)(level >> 8);
        levels[2 * i + 1] = (uint8_t)level;
    }
    const rst_image image = {depth->width, depth->height, levels, 2 * (size_t)depth->width};
    const rst_result result = encode(ctx, &image, 2, out);
    rst_free(ctx, levels);
    return result;
}
