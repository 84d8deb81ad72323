/* A model's images: files that stay encoded, and images derived from them on decoding. */
#ifndef RST_FORMATS_TEXTURES_H
#define RST_FORMATS_TEXTURES_H

#include "formats/read/reader.h"

/* Makes room for the model's images; they never move. Call it once, before adding any. */
rst_result rst_reserve_images(rst_reader *reader, size_t most);

/* Adds an image whose bytes the model keeps; the same bytes give the same image. A bad one gives a
 * warning, and *out is NULL. */
rst_result rst_add_image(rst_reader *reader, const char *name, rst_bytes bytes,
                         const rst_model_image **out);

/* The same for a file that the model refers to. */
rst_result rst_add_image_file(rst_reader *reader, const char *reference,
                              const rst_model_image **out);

/* For formats that do not say whether a colour map's alpha counts: looks at the maps of the
 * materials that blend for no other reason, and makes those opaque whose alpha is the same
 * throughout. */
rst_result rst_settle_alpha_modes(rst_reader *reader);

typedef enum rst_derivation {
    RST_DERIVE_ALPHA,       /* the first's colour; the second's alpha or, lacking one, grey */
    RST_DERIVE_NORMALS,     /* the first if it is a normal map, else the slopes of its grey */
    RST_DERIVE_METAL_ROUGH, /* roughness from the first's grey, metalness from the second's */
} rst_derivation;

typedef struct rst_recipe {
    rst_derivation derivation;
    const rst_model_image *first, *second; /* one may be NULL, and is then white */
} rst_recipe;

/* Adds an image of the size of the recipe's larger one; without any, *out is NULL. */
rst_result rst_add_derived_image(rst_reader *reader, const rst_recipe *recipe,
                                 const rst_model_image **out);

/* For images that are computed from others: */

/* Decodes to rows without padding, in memory from rst_alloc that the caller frees whatever the
 * result. Safe in parallel tasks. */
rst_result rst_decode_packed(const rst_context *ctx, const rst_model_image *image, uint8_t **out);

enum {
    RST_SRGB_ENCODE_STEPS = 8192 /* enough to give back each of the 256 levels */
};

typedef struct rst_srgb_encoder {
    uint8_t levels[RST_SRGB_ENCODE_STEPS + 1];
} rst_srgb_encoder;

void rst_srgb_encoder_init(rst_srgb_encoder *encoder);

static inline uint8_t rst_encode_srgb(const rst_srgb_encoder *encoder, float linear)
{
    return encoder
        ->levels[linear > 0 ? (int)(RST_MIN(linear, 1) * RST_SRGB_ENCODE_STEPS + 0.5f) : 0];
}

/* Appends to the reserved images. */
const rst_model_image *rst_append_image(rst_reader *reader, rst_model_image image);

#endif
