/* Decodes images. Nothing here sets a message, so all is safe in parallel tasks. */
#ifndef RST_FORMATS_IMAGE_H
#define RST_FORMATS_IMAGE_H

#include "base/common.h"

typedef struct rst_encoded_image rst_encoded_image;

/* Both give RST_OK, RST_ERR_FORMAT or RST_ERR_MEMORY. */
typedef struct rst_image_codec {
    rst_result (*measure)(rst_encoded_image *image);
    rst_result (*decode)(const rst_context *ctx, const rst_encoded_image *image, uint8_t *pixels,
                         size_t row_bytes);
    int most_halvings;
} rst_image_codec;

struct rst_encoded_image {
    const uint8_t *data;
    size_t size;
    const rst_image_codec *codec;
    int32_t width, height;
    bool opaque;
    int halvings; /* of the file's sides, each rounding up, that gave this size */
};

extern const rst_image_codec rst_png_codec, rst_jpeg_codec;

/* Recognises the format and reads the header. On failure *why completes "the image ...":
 * RST_ERR_FORMAT, RST_ERR_UNSUPPORTED, RST_ERR_LIMIT or RST_ERR_MEMORY. */
rst_result rst_image_open(const uint8_t *data, size_t size, rst_encoded_image *out,
                          const char **why);

#endif
