/* Reads the run-length kinds of BMP (BI_RLE8 and BI_RLE4), which stb does not. */
#include "formats/image/image.h"
#include "formats/read/source.h"

enum {
    /* Offsets in the file. */
    PIXELS_OFFSET = 10,
    INFO_HEADER = 14,
    WIDTH = 18,
    HEIGHT = 22,
    BITS = 28,
    COMPRESSION = 30,
    HEADERS_BYTES = 54,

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
    bool nibbles;
} cursor;

bool rst_is_run_length_bmp(const uint8_t *data, size_t size)
{
    if (size < HEADERS_BYTES || *data != 'B' ||
        rst_le32(data + INFO_HEADER) < HEADERS_BYTES - INFO_HEADER) {
        return false;
    }
    uint32_t compression = rst_le32(data + COMPRESSION);
    return (compression == BI_RLE8 && data[BITS] == 8) ||
           (compression == BI_RLE4 && data[BITS] == 4);
}

static rst_result measure(rst_encoded_image *image)
{
    image->width = (int32_t)rst_le32(image->data + WIDTH);
    image->height = (int32_t)rst_le32(image->data + HEIGHT);
    image->opaque = true;
    uint64_t pixels = rst_le32(image->data + PIXELS_OFFSET);
    bool held = (int64_t)image->width * image->height / PIXELS_PER_BYTE <= (int64_t)image->size;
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
        uint8_t index = c->nibbles ? bytes[i / 2 * step] >> (i % 2 ? 0 : 4) & 15 : bytes[i * step];
        memcpy(c->pixels + (c->height - 1 - c->y) * c->row_bytes + 4 * c->x, &c->palette[index], 4);
    }
}

static rst_result decode(const rst_context *ctx, const rst_encoded_image *image, uint8_t *pixels,
                         size_t row_bytes)
{
    (void)ctx;
    const uint8_t *at = image->data + rst_le32(image->data + PIXELS_OFFSET);
    const uint8_t *end = image->data + image->size;
    const uint8_t *colors = image->data + INFO_HEADER + rst_le32(image->data + INFO_HEADER);
    cursor c = {{0},
                pixels,
                row_bytes,
                (size_t)image->width,
                (size_t)image->height,
                .nibbles = image->data[BITS] == 4};
    for (ptrdiff_t i = 0; i < 256; i++) {
        c.palette[i] = 0xff000000u | (4 * i + 4 <= at - colors ? rst_be32(colors + 4 * i) >> 8 : 0);
    }
    for (size_t i = 0; i < c.width * c.height; i++) { /* pixels that are skipped */
        memcpy(pixels + i / c.width * row_bytes + i % c.width * 4, c.palette, 4);
    }
    while (end - at >= 2 && c.y < c.height) {
        const uint8_t count = at[0], code = at[1];
        at += 2;
        ptrdiff_t bytes = count || code < DELTA ? 0
                          : code == DELTA       ? 2
                          : c.nibbles           ? (code + 3) / 4 * 2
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

const rst_image_codec rst_run_length_bmp_codec = {measure, decode};
