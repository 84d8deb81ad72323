/* Decodes images. Nothing here sets a message, so all is safe in parallel tasks. */
#ifndef RST_FORMATS_IMAGE_H
#define RST_FORMATS_IMAGE_H

#include "base/common.h"

typedef struct rst_encoded_image rst_encoded_image;

/* All give RST_OK, RST_ERR_FORMAT or RST_ERR_MEMORY. Those that may change the image may also set
 * `unsupported` and give RST_ERR_UNSUPPORTED. A codec decodes to RGBA8 or to floats. */
typedef struct rst_image_codec {
    rst_result (*measure)(rst_encoded_image *image);
    rst_result (*decode)(const rst_context *ctx, const rst_encoded_image *image, uint8_t *pixels,
                         size_t row_bytes);
    int most_halvings;
    /* As rst_float_image_decode promises, on all threads. */
    rst_result (*decode_floats)(rst_context *ctx, rst_encoded_image *image, float *pixels);
} rst_image_codec;

struct rst_encoded_image {
    const uint8_t *data;
    size_t size;
    const rst_image_codec *codec;
    int32_t width, height;
    bool opaque;
    int halvings;            /* of the file's sides, each rounding up, that gave this size */
    const char *unsupported; /* completes "the image ..." */
};

extern const rst_image_codec rst_png_codec, rst_jpeg_codec, rst_webp_codec, rst_avif_codec,
    rst_bitmap_codec, rst_radiance_codec, rst_exr_codec, rst_indexed_bmp_codec;

bool rst_is_indexed_bmp(const uint8_t *data, size_t size);

/* Recognises the format and reads the header. On failure *why completes "the image ...":
 * RST_ERR_FORMAT, RST_ERR_UNSUPPORTED, RST_ERR_LIMIT or RST_ERR_MEMORY. */
rst_result rst_image_open(const uint8_t *data, size_t size, rst_encoded_image *out,
                          const char **why);

#endif
