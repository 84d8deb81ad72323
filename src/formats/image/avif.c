/* Reads AVIF through libavif. */
#include "formats/image/image.h"
#include "formats/shared_library.h"

#include <avif/avif.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(avifDecoderCreate) X(avifDecoderDestroy) X(avifDecoderSetIOMemory) X(avifDecoderParse) \
    X(avifDecoderNextImage) X(avifRGBImageSetDefaults) X(avifImageYUVToRGB)
/* clang-format on */

typedef struct avif_library {
    FUNCTIONS(RST_FUNCTION_FIELD)
} avif_library;

static bool convert(const avif_library *lib, const avifImage *from, const rst_encoded_image *image,
                    uint8_t *pixels, size_t row_bytes)
{
    avifRGBImage rgb;
    lib->avifRGBImageSetDefaults(&rgb, from);
    rgb.depth = 8;
    rgb.avoidLibYUV = AVIF_TRUE; /* its rounding differs by instruction set */
    rgb.pixels = pixels;
    rgb.rowBytes = (uint32_t)row_bytes;
    return from->width == (uint32_t)image->width && from->height == (uint32_t)image->height &&
           lib->avifImageYUVToRGB(from, &rgb) == AVIF_RESULT_OK;
}

/* Reads the header into `image`, or the pixels if there is a place for them. */
static rst_result run_decoder(rst_encoded_image *image, uint8_t *pixels, size_t row_bytes)
{
    avif_library lib;
    if (!rst_open_shared_library(RST_AVIF_SONAME, FUNCTIONS(RST_FUNCTION_NAME), &lib)) {
        image->unsupported = "is AVIF, which needs " RST_AVIF_SONAME " to be installed";
        return RST_ERR_UNSUPPORTED;
    }
    avifDecoder *decoder = lib.avifDecoderCreate();
    if (!decoder) {
        return RST_ERR_MEMORY;
    }
    decoder->strictFlags = AVIF_STRICT_DISABLED; /* early encoders left out required boxes */
    decoder->ignoreExif = decoder->ignoreXMP = AVIF_TRUE;
    bool whole = lib.avifDecoderSetIOMemory(decoder, image->data, image->size) == AVIF_RESULT_OK &&
                 lib.avifDecoderParse(decoder) == AVIF_RESULT_OK;
    if (whole && pixels) {
        whole = lib.avifDecoderNextImage(decoder) == AVIF_RESULT_OK &&
                convert(&lib, decoder->image, image, pixels, row_bytes);
    } else if (whole) {
        image->width = (int32_t)decoder->image->width;
        image->height = (int32_t)decoder->image->height;
        image->opaque = !decoder->alphaPresent;
    }
    lib.avifDecoderDestroy(decoder);
    return whole ? RST_OK : RST_ERR_FORMAT;
}

static rst_result measure_avif(rst_encoded_image *image)
{
    return run_decoder(image, NULL, 0);
}

static rst_result decode_avif(const rst_context *ctx, const rst_encoded_image *image,
                              uint8_t *pixels, size_t row_bytes)
{
    (void)ctx;
    rst_encoded_image copy = *image;
    return run_decoder(&copy, pixels, row_bytes);
}

const rst_image_codec rst_avif_codec = {measure_avif, decode_avif};
