/* Reads still WebP. */
#include "formats/image/image.h"

#include <webp/decode.h>

static rst_result measure_webp(rst_encoded_image *image)
{
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(image->data, image->size, &features) != VP8_STATUS_OK) {
        return RST_ERR_FORMAT;
    }
    if (features.has_animation) {
        image->unsupported = "is an animated WebP, but only still pictures are read";
        return RST_ERR_UNSUPPORTED;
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

const rst_image_codec rst_webp_codec = {measure_webp, decode_webp};
