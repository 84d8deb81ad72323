/* Chooses an image's encoder. */
#include "formats/names.h"
#include "formats/output/output.h"

enum {
    DEFAULT_JPEG_QUALITY = 90
};

rst_result rst_copy_bytes(rst_context *ctx, const void *data, size_t size, rst_bytes *out)
{
    uint8_t *copy = rst_alloc(ctx, size, 1);
    if (!copy) {
        return rst_out_of_memory(ctx);
    }
    *out = (rst_bytes){memcpy(copy, data, size), size};
    return RST_OK;
}

rst_result rst_save_bytes(rst_context *ctx, const char *path, rst_result encoded, rst_bytes bytes)
{
    RST_TRY(rst_name_failure(ctx, encoded, path));
    rst_result result = rst_file_write(ctx, path, bytes.data, bytes.size);
    rst_free(ctx, bytes.data);
    return result;
}

rst_image_format rst_image_format_of(const char *path)
{
    const char *extension = path ? rst_extension(path) : "";
    if (rst_same_name(extension, "jpg") || rst_same_name(extension, "jpeg")) {
        return RST_IMAGE_JPEG;
    }
    if (rst_same_name(extension, "webp")) {
        return RST_IMAGE_WEBP;
    }
    return rst_same_name(extension, "png") ? RST_IMAGE_PNG : RST_IMAGE_AUTO;
}

rst_result rst_image_encode(rst_context *ctx, const rst_image *image, const rst_encode_desc *desc,
                            rst_bytes *out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_bytes){0};
    RST_REQUIRE(ctx, ctx, "ctx is NULL");
    rst_image checked;
    RST_TRY(rst_image_check(ctx, image, &checked));
    int quality = desc ? desc->quality : 0;
    RST_REQUIRE(ctx, quality >= 0 && quality <= 100, "quality is %d, not 1 to 100", quality);
    switch (desc ? desc->format : RST_IMAGE_AUTO) {
    case RST_IMAGE_AUTO:
    case RST_IMAGE_PNG:
        return rst_encode_png(ctx, &checked, out);
    case RST_IMAGE_JPEG:
        return rst_encode_jpeg(ctx, &checked, quality ? quality : DEFAULT_JPEG_QUALITY, out);
    case RST_IMAGE_WEBP:
        return rst_encode_webp(ctx, &checked, quality, out);
    }
    return rst_fail(ctx, RST_ERR_ARGUMENT, "unknown image format");
}

rst_result rst_image_save(rst_context *ctx, const char *path, const rst_image *image,
                          const rst_encode_desc *desc)
{
    RST_REQUIRE(ctx, path, "path is NULL");
    rst_encode_desc chosen = desc ? *desc : (rst_encode_desc){0};
    chosen.format = chosen.format ? chosen.format : rst_image_format_of(path);
    if (!chosen.format && *rst_extension(path)) {
        return rst_fail(ctx, RST_ERR_UNSUPPORTED, "%s: the name must end in .png, .jpg or .webp",
                        path);
    }
    rst_bytes bytes;
    rst_result encoded = rst_image_encode(ctx, image, &chosen, &bytes);
    return rst_save_bytes(ctx, path, encoded, bytes);
}
