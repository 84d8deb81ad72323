/* Recognises images, and hands them to their codecs. */
#include "formats/image/image.h"
#include "formats/names.h"
#include "formats/read/source.h"

#include <rastrum/formats.h>

#include <limits.h>
#include <stb_image.h>
#include <webp/decode.h>

static rst_result measure_webp(rst_encoded_image *image)
{
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(image->data, image->size, &features) != VP8_STATUS_OK) {
        return RST_ERR_FORMAT;
    }
    image->width = features.width;
    image->height = features.height;
    image->opaque = !features.has_alpha;
    return RST_OK;
}

static rst_result decode_webp(const rst_context *ctx, const rst_encoded_image *image,
                              uint8_t *pixels, size_t row_bytes)
{
    (void)ctx;
    size_t bytes = row_bytes * (size_t)(image->height - 1) + (size_t)image->width * 4;
    return WebPDecodeRGBAInto(image->data, image->size, pixels, bytes, (int)row_bytes)
               ? RST_OK
               : RST_ERR_FORMAT;
}

static rst_result measure_bitmap(rst_encoded_image *image)
{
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

/* Given memory, stb reads past a file's end without a word, and leaves those pixels unwritten. */
typedef struct bitmap_reader {
    const uint8_t *next, *end;
    const char *read_ahead; /* stb's own buffer, which alone may ask for more than it needs */
    bool cut_short;
} bitmap_reader;

static int read_bitmap(void *user, char *to, int wanted)
{
    bitmap_reader *reader = user;
    int count = (int)RST_MIN(wanted, reader->end - reader->next);
    reader->read_ahead = reader->read_ahead ? reader->read_ahead : to;
    reader->cut_short |= count < wanted && (count == 0 || to != reader->read_ahead);
    memcpy(to, reader->next, (size_t)count);
    reader->next += count;
    return count;
}

static void skip_bitmap(void *user, int count)
{
    bitmap_reader *reader = user;
    reader->next += RST_CLAMP(count, 0, reader->end - reader->next);
}

static int bitmap_has_ended(void *user)
{
    const bitmap_reader *reader = user;
    return reader->next == reader->end;
}

static rst_result decode_bitmap(const rst_context *ctx, const rst_encoded_image *image,
                                uint8_t *pixels, size_t row_bytes)
{
    (void)ctx;
    int width = 0;
    int height = 0;
    const stbi_io_callbacks callbacks = {read_bitmap, skip_bitmap, bitmap_has_ended};
    bitmap_reader reader = {image->data, image->data + image->size};
    uint8_t *rows = stbi_load_from_callbacks(&callbacks, &reader, &width, &height, NULL, 4);
    bool whole = rows && !reader.cut_short && width == image->width && height == image->height;
    for (size_t y = 0; whole && y < (size_t)height; y++) {
        memcpy(pixels + y * row_bytes, rows + y * (size_t)width * 4, (size_t)width * 4);
    }
    stbi_image_free(rows);
    return whole ? RST_OK : RST_ERR_FORMAT;
}

/* TGA has no signature: these are the colour map flags, image types and depths that exist. */
static bool is_tga(const uint8_t *data, size_t size)
{
    return size > 18 && data[1] <= 1 && (data[2] & 3) && !(data[2] & ~11) &&
           (data[16] == 15 || (data[16] && data[16] <= 32 && data[16] % 8 == 0));
}

static bool is_animated_webp(const uint8_t *data, size_t size)
{
    WebPBitstreamFeatures features;
    return WebPGetFeatures(data, size, &features) == VP8_STATUS_OK && features.has_animation;
}

static const rst_image_codec *recognise(const uint8_t *data, size_t size, const char **why)
{
    static const rst_image_codec webp = {measure_webp, decode_webp};
    static const rst_image_codec bitmap = {measure_bitmap, decode_bitmap};
    static const struct {
        size_t offset;
        const char *signature;
        const rst_image_codec *codec;
        const char *why;
    } kinds[] = {
        {0, "\x89PNG", &rst_png_codec},
        {0, "\xff\xd8\xff", &rst_jpeg_codec},
        {8, "WEBP", &webp},
        {0, "BM", &bitmap},
        {1, "KTX", NULL, "is KTX, which is not supported"},
        {0, "DDS ", NULL, "is DDS, which is not supported"},
        {0, "II*", NULL, "is TIFF, which is not supported"},
        {0, "MM", NULL, "is TIFF, which is not supported"},
        {0, "GIF8", NULL, "is GIF, which is not supported"},
        {0, "8BPS", NULL, "is a Photoshop file, which is not supported"},
        {4, "ftypavi", NULL, "is AVIF, which is not supported"},
        {0, "v/1\x01", NULL, "is OpenEXR, which is not supported"},
        {0, "version https://git-lfs", NULL, "is a Git LFS pointer; run 'git lfs pull'"},
    };
    for (size_t i = 0; i < RST_COUNT(kinds); i++) {
        size_t length = strlen(kinds[i].signature);
        if (size >= kinds[i].offset + length &&
            memcmp(data + kinds[i].offset, kinds[i].signature, length) == 0) {
            const bool moves = kinds[i].codec == &webp && is_animated_webp(data, size);
            *why = moves ? "is an animated WebP, but only still pictures are read" : kinds[i].why;
            return moves ? NULL : kinds[i].codec;
        }
    }
    *why = "is not PNG, JPEG, WebP, TGA or BMP";
    return is_tga(data, size) ? &bitmap : NULL;
}

rst_result rst_image_open(const uint8_t *data, size_t size, rst_encoded_image *out,
                          const char **why)
{
    *out = (rst_encoded_image){data, size, recognise(data, size, why)};
    if (!out->codec) {
        return RST_ERR_UNSUPPORTED;
    }
    *why = "is larger than 16384 pixels a side or 2 GiB";
    rst_result result = size > INT_MAX ? RST_ERR_LIMIT : out->codec->measure(out);
    if (result == RST_ERR_LIMIT || out->width > RST_MAX_SIZE || out->height > RST_MAX_SIZE) {
        return RST_ERR_LIMIT;
    }
    *why = "is damaged";
    return result == RST_OK && (out->width < 1 || out->height < 1) ? RST_ERR_FORMAT : result;
}

rst_result rst_image_decode(rst_context *ctx, const void *data, size_t size, rst_image *out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_image){0};
    RST_REQUIRE(ctx, ctx && (data || !size), "ctx or data is NULL");
    rst_encoded_image image;
    const char *why = "";
    rst_result result = rst_image_open(data, size, &image, &why);
    if (result == RST_OK) {
        size_t row_bytes = (size_t)image.width * 4;
        uint8_t *pixels = rst_alloc(ctx, (size_t)image.height, row_bytes);
        result = pixels ? image.codec->decode(ctx, &image, pixels, row_bytes) : RST_ERR_MEMORY;
        if (result == RST_OK) {
            *out = (rst_image){image.width, image.height, pixels, row_bytes};
            return RST_OK;
        }
        rst_free(ctx, pixels);
    }
    return result == RST_ERR_MEMORY ? rst_out_of_memory(ctx)
                                    : rst_fail(ctx, result, "the image %s", why);
}

rst_result rst_image_load(rst_context *ctx, const char *path, rst_image *out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_image){0};
    RST_REQUIRE(ctx, ctx && path, "ctx or path is NULL");
    rst_source source;
    uint8_t *data = NULL;
    rst_result result = rst_source_open(ctx, path, INT_MAX, &source);
    if (result == RST_OK) {
        result = rst_source_read_all(ctx, &source, &data);
    }
    if (result == RST_OK) {
        result = rst_image_decode(ctx, data, (size_t)source.size, out);
    }
    rst_free(ctx, data);
    rst_source_close(ctx, &source);
    return rst_name_failure(ctx, result, path);
}
