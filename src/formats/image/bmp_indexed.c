/* Reads BMP with a palette. stb lacks the run-length kinds, and gives uninitialised memory for an
 * index past a short palette; here that is black. */
#include "formats/image/image.h"
#include "formats/read/source.h"

enum {
    /* Offsets in the file. */
    PIXELS_OFFSET = 10,
    INFO_HEADER = 14,
    CORE_HEADER_BYTES = 12, /* OS/2's, with 16-bit sizes and colours of 3 bytes */
    INFO_HEADER_BYTES = 40,

    BI_RGB = 0,
    BI_RLE8 = 1,
    BI_RLE4 = 2,

    /* What follows a count of 0; anything higher counts literal pixels. */
    END_OF_LINE = 0,
    END_OF_BITMAP = 1,
    DELTA = 2,

    PIXELS_PER_BYTE = 1 << 16, /* a few bytes may skip any number of pixels */
};

typedef struct cursor {
    uint32_t palette[256];
    uint8_t *pixels;
    size_t row_bytes, width, height;
    size_t x, y; /* y counts from the bottom */
    size_t bits;
    bool top_down;
} cursor;

typedef struct header {
    int32_t width, height; /* the height is negative if the top row is first */
    uint32_t bits, compression;
    size_t color_bytes;
} header;

/* All zeros if it is none. */
static header read_header(const uint8_t *data, size_t size)
{
    if (size < INFO_HEADER + CORE_HEADER_BYTES || *data != 'B') {
        return (header){0};
    }
    const uint8_t *at = data + INFO_HEADER;
    if (rst_le32(at) == CORE_HEADER_BYTES) {
        return (header){at[4] | at[5] << 8, at[6] | at[7] << 8, at[10] | at[11] << 8, BI_RGB, 3};
    }
    return size < INFO_HEADER + INFO_HEADER_BYTES || rst_le32(at) < INFO_HEADER_BYTES
               ? (header){0}
               : (header){(int32_t)rst_le32(at + 4), (int32_t)rst_le32(at + 8),
                          at[14] | at[15] << 8, rst_le32(at + 16), 4};
}

bool rst_is_indexed_bmp(const uint8_t *data, size_t size)
{
    const uint32_t bits = read_header(data, size).bits;
    return bits > 0 && bits <= 8;
}

static rst_result measure(rst_encoded_image *image)
{
    const header h = read_header(image->data, image->size);
    const bool known =
        h.compression == BI_RGB
            ? (h.bits & (h.bits - 1)) == 0
            : h.height > 0 && h.compression == (h.bits == 8 ? BI_RLE8 : BI_RLE4) && h.bits % 4 == 0;
    if (!known || h.height < -RST_MAX_SIZE) {
        return RST_ERR_FORMAT;
    }
    image->width = h.width;
    image->height = RST_MAX(h.height, -h.height);
    image->opaque = true;
    uint64_t pixels = rst_le32(image->data + PIXELS_OFFSET);
    bool held = (int64_t)image->width * image->height / (h.compression ? PIXELS_PER_BYTE : 8) <=
                (int64_t)image->size;
    return held && pixels < image->size &&
                   INFO_HEADER + (uint64_t)rst_le32(image->data + INFO_HEADER) <= pixels
               ? RST_OK
               : RST_ERR_FORMAT;
}

/* `step` is 0 to repeat a byte, and 1 to go on through the bytes. Writers may run into a row's
 * padding. */
static void put_pixels(cursor *c, const uint8_t *bytes, size_t step, size_t count)
{
    for (size_t i = 0; i < count && c->x < c->width && c->y < c->height; i++, c->x++) {
        const size_t bit = i * c->bits, row = c->top_down ? c->y : c->height - 1 - c->y;
        const size_t index =
            bytes[bit / 8 * step] >> (8 - c->bits - bit % 8) & ((1u << c->bits) - 1);
        memcpy(c->pixels + row * c->row_bytes + 4 * c->x, &c->palette[index], 4);
    }
}

/* Rows are padded to four bytes, but perhaps not the last. */
static rst_result decode_rows(cursor *c, const uint8_t *at, size_t size)
{
    const size_t used = (c->width * c->bits + 7) / 8, stride = (used + 3) / 4 * 4;
    if (size < (c->height - 1) * stride + used) {
        return RST_ERR_FORMAT;
    }
    for (; c->y < c->height; c->y++) {
        c->x = 0;
        put_pixels(c, at + c->y * stride, 1, c->width);
    }
    return RST_OK;
}

static rst_result decode(const rst_context *ctx, const rst_encoded_image *image, uint8_t *pixels,
                         size_t row_bytes)
{
    (void)ctx;
    const uint8_t *at = image->data + rst_le32(image->data + PIXELS_OFFSET);
    const uint8_t *end = image->data + image->size;
    const uint8_t *colors = image->data + INFO_HEADER + rst_le32(image->data + INFO_HEADER);
    const header h = read_header(image->data, image->size);
    cursor c = {{0},
                pixels,
                row_bytes,
                (size_t)image->width,
                (size_t)image->height,
                .bits = h.bits,
                .top_down = h.height < 0};
    for (size_t i = 0; i < 256; i++) {
        const size_t first = i * h.color_bytes;
        c.palette[i] =
            0xff000000u | (first + 3 <= (size_t)(at - colors) ? rst_be32(colors + first) >> 8 : 0);
    }
    if (h.compression == BI_RGB) {
        return decode_rows(&c, at, (size_t)(end - at));
    }
    for (size_t i = 0; i < c.width * c.height; i++) { /* pixels that are skipped */
        memcpy(pixels + i / c.width * row_bytes + i % c.width * 4, c.palette, 4);
    }
    while (end - at >= 2 && c.y < c.height) {
        const uint8_t count = at[0], code = at[1];
        at += 2;
        ptrdiff_t bytes = count || code < DELTA ? 0
                          : code == DELTA       ? 2
                          : c.bits == 4         ? (code + 3) / 4 * 2
                                                : (code + 1) / 2 * 2;
        if (bytes > end - at) {
            return RST_ERR_FORMAT;
        }
        if (count) {
            put_pixels(&c, &code, 0, count);
        } else if (code == END_OF_LINE) {
            c.x = 0;
            c.y++;
        } else if (code == END_OF_BITMAP) {
            return RST_OK;
        } else if (code == DELTA) {
            c.x += at[0];
            c.y += at[1];
        } else {
            put_pixels(&c, at, 1, code);
        }
        at += bytes;
    }
    return c.y + (c.x >= c.width) >= c.height ? RST_OK : RST_ERR_FORMAT;
}

const rst_image_codec rst_indexed_bmp_codec = {measure, decode};
