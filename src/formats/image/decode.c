/* Recognises images, and hands them to their codecs. */
#include "base/float_mode.h"
#include "formats/image/image.h"
#include "formats/names.h"
#include "formats/read/source.h"

#include <rastrum/formats.h>
#include <rastrum/math.h>

#include <limits.h>

/* A codec if the build has it, and what to say if not. */
#define OPTIONAL(built, codec, name, library) \
    (built) ? &(codec) : NULL, "is " name ", and this build was made without " library

typedef struct image_kind {
    size_t offset;
    const char *signature;
    const rst_image_codec *codec;
    const char *refusal;
} image_kind;

static const image_kind kinds[] = {
    {0, "\x89PNG", OPTIONAL(RST_WITH_PNG, rst_png_codec, "PNG", "libspng and ISA-L")},
    {0, "\xff\xd8\xff", OPTIONAL(RST_WITH_JPEG, rst_jpeg_codec, "JPEG", "libjpeg")},
    {8, "WEBP", OPTIONAL(RST_WITH_WEBP, rst_webp_codec, "WebP", "libwebp")},
    {4, "ftypavi", OPTIONAL(RST_WITH_AVIF, rst_avif_codec, "AVIF", "libavif")},
    {0, "BM", OPTIONAL(RST_WITH_STB, rst_bitmap_codec, "BMP", "stb")},
    {0, "#?R", OPTIONAL(RST_WITH_STB, rst_radiance_codec, "Radiance HDR", "stb")},
    {0, "v/1\x01", OPTIONAL(RST_WITH_EXR, rst_exr_codec, "OpenEXR", "its library")},
    {1, "KTX", NULL, "is KTX, which is not supported"},
    {0, "DDS ", NULL, "is DDS, which is not supported"},
    {0, "II*", NULL, "is TIFF, which is not supported"},
    {0, "MM", NULL, "is TIFF, which is not supported"},
    {0, "GIF8", NULL, "is GIF, which is not supported"},
    {0, "8BPS", NULL, "is a Photoshop file, which is not supported"},
    {0, "version https://git-lfs", NULL, "is a Git LFS pointer; run 'git lfs pull'"},
};

/* TGA has no signature: these are the colour map flags, image types and depths that exist. */
static bool is_tga(const uint8_t *data, size_t size)
{
    return size > 18 && data[1] <= 1 && (data[2] & 3) && !(data[2] & ~11) &&
           (data[16] == 15 || (data[16] && data[16] <= 32 && data[16] % 8 == 0));
}

static const image_kind *recognise(const uint8_t *data, size_t size)
{
    static const image_kind tga = {0, "", OPTIONAL(RST_WITH_STB, rst_bitmap_codec, "TGA", "stb")};
    static const image_kind unknown = {.refusal =
                                           "is not PNG, JPEG, WebP, AVIF, TGA, BMP, HDR or EXR"};
    for (size_t i = 0; i < RST_COUNT(kinds); i++) {
        size_t length = strlen(kinds[i].signature);
        if (size >= kinds[i].offset + length &&
            memcmp(data + kinds[i].offset, kinds[i].signature, length) == 0) {
            return &kinds[i];
        }
    }
    return is_tga(data, size) ? &tga : &unknown;
}

static const char *reason_for(rst_result result, const rst_encoded_image *image)
{
    return result == RST_ERR_UNSUPPORTED ? image->unsupported
           : result == RST_ERR_LIMIT     ? "is larger than 16384 pixels a side or 2 GiB"
                                         : "is damaged";
}

static rst_result open_any(const uint8_t *data, size_t size, bool as_floats, rst_encoded_image *out)
{
    const image_kind *kind = recognise(data, size);
    *out = (rst_encoded_image){data, size, kind->codec, .unsupported = kind->refusal};
    if (out->codec && !out->codec->decode && !as_floats) {
        out->unsupported = "has a high dynamic range, which only an environment may have";
        return RST_ERR_UNSUPPORTED;
    }
    rst_result result = !out->codec      ? RST_ERR_UNSUPPORTED
                        : size > INT_MAX ? RST_ERR_LIMIT
                                         : out->codec->measure(out);
    if (out->width > RST_MAX_SIZE || out->height > RST_MAX_SIZE) {
        return RST_ERR_LIMIT;
    }
    return result == RST_OK && (out->width < 1 || out->height < 1) ? RST_ERR_FORMAT : result;
}

rst_result rst_image_open(const uint8_t *data, size_t size, rst_encoded_image *out,
                          const char **why)
{
    rst_result result = open_any(data, size, false, out);
    *why = reason_for(result, out);
    return result;
}

static rst_result report(rst_context *ctx, rst_result result, const rst_encoded_image *image)
{
    return result == RST_OK ? RST_OK
           : result == RST_ERR_MEMORY
               ? rst_out_of_memory(ctx)
               : rst_fail(ctx, result, "the image %s", reason_for(result, image));
}

rst_result rst_image_decode(rst_context *ctx, const void *data, size_t size, rst_image *out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_image){0};
    RST_REQUIRE(ctx, ctx && (data || !size), "ctx or data is NULL");
    rst_encoded_image image;
    RST_TRY(report(ctx, open_any(data, size, false, &image), &image));
    size_t row_bytes = (size_t)image.width * 4;
    uint8_t *pixels = rst_alloc(ctx, (size_t)image.height, row_bytes);
    rst_result result =
        pixels ? image.codec->decode(ctx, &image, pixels, row_bytes) : RST_ERR_MEMORY;
    if (result == RST_OK) {
        *out = (rst_image){image.width, image.height, pixels, row_bytes};
    } else {
        rst_free(ctx, pixels);
    }
    return report(ctx, result, &image);
}

/* The bytes are decoded into the last third of the floats' memory, which the floats then overtake
 * only where it has been read. */
static rst_result decode_srgb(const rst_context *ctx, const rst_encoded_image *image, float *pixels)
{
    size_t count = (size_t)image->width * (size_t)image->height;
    uint8_t *bytes = (uint8_t *)(pixels + 2 * count);
    RST_TRY(image->codec->decode(ctx, image, bytes, (size_t)image->width * 4));
    const float *linear = rst_srgb_table();
    for (size_t i = 0; i < count; i++, bytes += 4) {
        const float color[3] = {linear[bytes[0]], linear[bytes[1]], linear[bytes[2]]};
        memcpy(pixels + 3 * i, color, sizeof color);
    }
    return RST_OK;
}

rst_result rst_float_image_decode(rst_context *ctx, const void *data, size_t size,
                                  rst_float_image *out)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_float_image){0};
    RST_REQUIRE(ctx, ctx && (data || !size), "ctx or data is NULL");
    rst_encoded_image image;
    RST_TRY(report(ctx, open_any(data, size, true, &image), &image));
    float *pixels = rst_alloc(ctx, (size_t)image.width * (size_t)image.height, 3 * sizeof *pixels);
    rst_result result = !pixels ? RST_ERR_MEMORY
                        : image.codec->decode_floats
                            ? image.codec->decode_floats(ctx, &image, pixels)
                            : decode_srgb(ctx, &image, pixels);
    if (result == RST_OK) {
        *out = (rst_float_image){image.width, image.height, pixels};
    } else {
        rst_free(ctx, pixels);
    }
    return report(ctx, result, &image);
}

static rst_result read_file(rst_context *ctx, const char *path, rst_bytes *out)
{
    rst_source source;
    rst_result result = rst_source_open(ctx, path, INT_MAX, &source);
    result = result == RST_OK ? rst_source_read_all(ctx, &source, &out->data) : result;
    out->size = (size_t)source.size;
    rst_source_close(ctx, &source);
    return result;
}

rst_result rst_image_load(rst_context *ctx, const char *path, rst_image *out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_image){0};
    RST_REQUIRE(ctx, ctx && path, "ctx or path is NULL");
    rst_bytes file = {0};
    rst_result result = read_file(ctx, path, &file);
    result = result == RST_OK ? rst_image_decode(ctx, file.data, file.size, out) : result;
    rst_free(ctx, file.data);
    return rst_name_failure(ctx, result, path);
}

rst_result rst_float_image_load(rst_context *ctx, const char *path, rst_float_image *out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_float_image){0};
    RST_REQUIRE(ctx, ctx && path, "ctx or path is NULL");
    rst_bytes file = {0};
    rst_result result = read_file(ctx, path, &file);
    result = result == RST_OK ? rst_float_image_decode(ctx, file.data, file.size, out) : result;
    rst_free(ctx, file.data);
    return rst_name_failure(ctx, result, path);
}
