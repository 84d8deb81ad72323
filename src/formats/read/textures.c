#include "formats/read/textures.h"

#include "formats/image/image.h"

static rst_result decode_image(const rst_context *ctx, const rst_model_image *image,
                               uint8_t *pixels, size_t row_bytes)
{
    if (!ctx || !image || !pixels || row_bytes < (size_t)image->width * 4 ||
        row_bytes > INT32_MAX) {
        return RST_ERR_ARGUMENT;
    }
    const rst_encoded_image *encoded = image->source;
    return encoded->codec->decode(ctx, encoded, pixels, row_bytes);
}

rst_result rst_reserve_images(rst_reader *reader, size_t most)
{
    reader->model->images = rst_model_alloc(reader->model, most, sizeof(rst_model_image));
    RST_NEED(reader, reader->model->images);
    return RST_OK;
}

const rst_model_image *rst_append_image(rst_reader *reader, rst_model_image image)
{
    rst_model_image *slot = (rst_model_image *)&reader->model->images[reader->model->image_count++];
    *slot = image;
    return slot;
}

static rst_result add_halves(rst_reader *reader, rst_model_image *image, int halvings)
{
    for (; halvings > 0 && RST_MIN(image->width, image->height) > 1; halvings--) {
        rst_model_image *half = rst_keep(reader, 1, sizeof *half);
        rst_encoded_image *encoded = rst_keep(reader, 1, sizeof *encoded);
        RST_NEED(reader, half && encoded);
        *half = *image;
        *encoded = *(const rst_encoded_image *)image->source;
        half->width = encoded->width = (image->width + 1) / 2;
        half->height = encoded->height = (image->height + 1) / 2;
        encoded->halvings++;
        half->source = encoded;
        image->half = half;
        image = half;
    }
    return RST_OK;
}

static rst_result add_new_image(rst_reader *reader, const char *name, rst_bytes bytes,
                                const rst_model_image **out)
{
    rst_encoded_image *encoded = rst_keep(reader, 1, sizeof *encoded);
    const char *kept_name = rst_keep_name(reader, name, strlen(name));
    RST_NEED(reader, encoded && kept_name);
    const char *why = "";
    rst_result result = rst_image_open(bytes.data, bytes.size, encoded, &why);
    RST_NEED(reader, result != RST_ERR_MEMORY);
    if (result == RST_ERR_LIMIT) {
        return RST_FAIL(reader, RST_ERR_LIMIT, "the texture \"%.300s\" %s, the limit", name, why);
    }
    if (result != RST_OK) {
        return rst_warn(reader, "the texture \"%.300s\" %s", name, why);
    }
    RST_TRY(RST_CHARGE(reader, texture_pixels, (uint64_t)encoded->width * encoded->height));
    rst_model_image image = {kept_name,       encoded->width,         encoded->height,
                             encoded->opaque, .decode = decode_image, .source = encoded};
    RST_TRY(add_halves(reader, &image, encoded->codec->most_halvings));
    *out = rst_append_image(reader, image);
    return RST_OK;
}

rst_result rst_add_image(rst_reader *reader, const char *name, rst_bytes bytes,
                         const rst_model_image **out)
{
    *out = NULL;
    struct {
        bool tried;
        const rst_model_image *image;
    } *known = rst_memo_get(reader, RST_MEMO_IMAGE, &bytes, sizeof bytes, sizeof *known);
    RST_NEED(reader, known);
    if (!known->tried) {
        known->tried = true;
        RST_TRY(add_new_image(reader, name, bytes, &known->image));
    }
    *out = known->image;
    return RST_OK;
}

rst_result rst_add_image_file(rst_reader *reader, const char *reference,
                              const rst_model_image **out)
{
    *out = NULL;
    rst_bytes bytes = {0};
    rst_result result = rst_keep_reference(reader, reference, &bytes);
    if (result == RST_ERR_IO) {
        return rst_warn(reader, "the texture %s", rst_error_message(reader->ctx));
    }
    RST_TRY(result);
    return rst_add_image(reader, reference, bytes, out);
}
