/* Writes 8-bit RGBA PNG through libdeflate, which is several times as fast as zlib. */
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

static uint8_t *put_header(uint8_t *at, const rst_image *image)
{
    static const uint8_t signature[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
    static const uint8_t rgba8[] = {8, 6, 0, 0, 0};
    memcpy(at, signature, sizeof signature);
    at += sizeof signature;
    put_be32(at + CHUNK_HEAD, (uint32_t)image->width);
    put_be32(at + CHUNK_HEAD + 4, (uint32_t)image->height);
    memcpy(at + CHUNK_HEAD + 8, rgba8, sizeof rgba8);
    return close_chunk(at, "IHDR", 8 + sizeof rgba8);
}

static void filter_rows(const rst_image *image, uint8_t *restrict out)
{
    size_t bytes = (size_t)image->width * 4;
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

rst_result rst_encode_png(rst_context *ctx, const rst_image *image, rst_bytes *out)
{
    size_t size = (1 + (size_t)image->width * 4) * (size_t)image->height;
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(LEVEL);
    size_t bound = libdeflate_zlib_compress_bound(compressor, size);
    uint8_t *filtered = rst_alloc(ctx, size, 1);
    uint8_t *png = compressor && filtered ? rst_alloc(ctx, bound + FIXED_BYTES, 1) : NULL;
    if (png) {
        filter_rows(image, filtered);
        uint8_t *at = put_header(png, image);
        size = libdeflate_zlib_compress(compressor, filtered, size, at + CHUNK_HEAD, bound);
        at = close_chunk(close_chunk(at, "IDAT", size), "IEND", 0);
        *out = (rst_bytes){png, (size_t)(at - png)};
    }
    rst_free(ctx, filtered);
    libdeflate_free_compressor(compressor);
    return png ? RST_OK : rst_out_of_memory(ctx);
}
