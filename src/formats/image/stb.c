/* Reads TGA and BMP through stb_image. */
#include "formats/image/image.h"

#include <stb_image.h>

/* Given memory, stb reads past a file's end without a word, and leaves those pixels unwritten. */
typedef struct stream {
    const uint8_t *next, *end;
    const char *read_ahead; /* stb's own buffer, which alone may ask for more than it needs */
    bool cut_short;
} stream;

static int read_stream(void *user, char *to, int wanted)
{
    stream *s = user;
    int count = (int)RST_MIN(wanted, s->end - s->next);
    s->read_ahead = s->read_ahead ? s->read_ahead : to;
    s->cut_short |= count < wanted && (count == 0 || to != s->read_ahead);
    memcpy(to, s->next, (size_t)count);
    s->next += count;
    return count;
}

static void skip_stream(void *user, int count)
{
    stream *s = user;
    s->next += RST_CLAMP(count, 0, s->end - s->next);
}

static int stream_has_ended(void *user)
{
    const stream *s = user;
    return s->next == s->end;
}

static const stbi_io_callbacks callbacks = {read_stream, skip_stream, stream_has_ended};

static rst_result measure_bitmap(rst_encoded_image *image)
{
    if (rst_is_indexed_bmp(image->data, image->size)) {
        image->codec = &rst_indexed_bmp_codec;
        return image->codec->measure(image);
    }
    int channels = 0;
    if (!stbi_info_from_memory(image->data, (int)image->size, &image->width, &image->height,
                               &channels) ||
        image->height < -RST_MAX_SIZE) {
        return RST_ERR_FORMAT;
    }
    image->height = RST_MAX(image->height, -image->height); /* a BMP stored from the top */
    image->opaque = channels == 1 || channels == 3;
    /* stb makes up the pixels that a file lacks; no run-length code packs 128 into a byte. */
    bool held = (int64_t)image->width * image->height / 128 <= (int64_t)image->size;
    return held ? RST_OK : RST_ERR_FORMAT;
}

static rst_result decode_bitmap(const rst_context *ctx, const rst_encoded_image *image,
                                uint8_t *pixels, size_t row_bytes)
{
    (void)ctx;
    int width = 0;
    int height = 0;
    stream s = {image->data, image->data + image->size};
    uint8_t *rows = stbi_load_from_callbacks(&callbacks, &s, &width, &height, NULL, 4);
    bool whole = rows && !s.cut_short && width == image->width && height == image->height;
    for (size_t y = 0; whole && y < (size_t)height; y++) {
        memcpy(pixels + y * row_bytes, rows + y * (size_t)width * 4, (size_t)width * 4);
    }
    stbi_image_free(rows);
    return whole ? RST_OK : RST_ERR_FORMAT;
}

const rst_image_codec rst_bitmap_codec = {measure_bitmap, decode_bitmap};
