/* Images that are computed from others when they are decoded. */
#include "base/float_mode.h"
#include "formats/read/textures.h"

#include <rastrum/math.h>

#include <math.h>

typedef struct pixel {
    uint8_t r, g, b, a;
} pixel;

typedef struct layer {
    pixel *pixels; /* NULL: white */
    size_t width, height;
} layer;

typedef struct derive_job {
    const rst_recipe *recipe;
    layer first, second;
    size_t width, height;
    bool as_is; /* the second has alpha, or the first holds normals */
} derive_job;

static uint8_t to_byte(float value)
{
    return (uint8_t)(int)((value > 0 ? RST_MIN(value, 1) : 0) * 255 + 0.5f);
}

static pixel sample(const derive_job *d, const layer *from, size_t x, size_t y)
{
    if (!from->pixels) {
        return (pixel){255, 255, 255, 255};
    }
    x = from->width == d->width ? x : x * from->width / d->width;
    y = from->height == d->height ? y : y * from->height / d->height;
    return from->pixels[y * from->width + x];
}

/* The full range of heights counts as two texels. */
static pixel from_heights(const derive_job *d, size_t x, size_t y)
{
    const pixel *row = d->first.pixels + y * d->width;
    const pixel *above = d->first.pixels + (y ? y - 1 : y) * d->width;
    const pixel *below = d->first.pixels + RST_MIN(y + 1, d->height - 1) * d->width;
    float dx = (float)(row[x ? x - 1 : x].g - row[RST_MIN(x + 1, d->width - 1)].g) / 255;
    float dy = (float)(below[x].g - above[x].g) / 255;
    float half = 0.5f / sqrtf(dx * dx + dy * dy + 1);
    return (pixel){to_byte(0.5f + dx * half), to_byte(0.5f + dy * half), to_byte(0.5f + half), 255};
}

static pixel derive(const derive_job *d, size_t x, size_t y)
{
    pixel first = sample(d, &d->first, x, y);
    pixel second = sample(d, &d->second, x, y);
    switch (d->recipe->derivation) {
    case RST_DERIVE_ALPHA:
        return (pixel){first.r, first.g, first.b, d->as_is ? second.a : second.g};
    case RST_DERIVE_NORMALS:
        return d->as_is || !d->first.pixels ? first : from_heights(d, x, y);
    default:
        return (pixel){255, first.g, second.b, 255};
    }
}

static bool has_alpha(const layer *image)
{
    for (size_t i = 0; i < image->width * image->height; i++) {
        if (image->pixels[i].a < 255) {
            return true;
        }
    }
    return false;
}

/* On average normals point straight out, which is a light blue. */
static bool holds_normals(const layer *image)
{
    int64_t blueness = 0;
    size_t count = image->width * image->height;
    for (size_t i = 0; i < count; i++) {
        blueness += 2 * image->pixels[i].b - image->pixels[i].r - image->pixels[i].g;
    }
    return blueness > 64 * (int64_t)count;
}

static void prepare(derive_job *d)
{
    if (d->recipe->derivation == RST_DERIVE_ALPHA) {
        /* An image that is both colour and mask can only mean its alpha. */
        d->as_is = d->recipe->first == d->recipe->second || has_alpha(&d->second);
    } else if (d->recipe->derivation == RST_DERIVE_NORMALS) {
        d->as_is = holds_normals(&d->first);
    }
}

/* The inverse of rst_srgb_table: each step gets the nearest level. */
void rst_srgb_encoder_init(rst_srgb_encoder *encoder)
{
    const float *linear = rst_srgb_table();
    for (int level = 0, step = 0; level < 256; level++) {
        float end = level < 255 ? (linear[level] + linear[level + 1]) / 2 : 2;
        for (; step <= RST_SRGB_ENCODE_STEPS && (float)step < end * RST_SRGB_ENCODE_STEPS; step++) {
            encoder->levels[step] = (uint8_t)level;
        }
    }
}

rst_result rst_decode_packed(const rst_context *ctx, const rst_model_image *image, uint8_t **out)
{
    size_t row_bytes = (size_t)image->width * 4;
    *out = rst_alloc(ctx, (size_t)image->height, row_bytes);
    return *out ? image->decode(ctx, image, *out, row_bytes) : RST_ERR_MEMORY;
}

static rst_result decode_layer(const rst_context *ctx, const rst_model_image *image, layer *out)
{
    if (!image) {
        return RST_OK;
    }
    out->width = (size_t)image->width;
    out->height = (size_t)image->height;
    uint8_t *bytes = NULL;
    rst_result result = rst_decode_packed(ctx, image, &bytes);
    out->pixels = (pixel *)bytes;
    return result;
}

static rst_result decode_derived(const rst_context *ctx, const rst_model_image *image,
                                 uint8_t *pixels, size_t row_bytes)
{
    RST_FLOAT_SCOPE;
    if (!ctx || !image || !pixels || row_bytes < (size_t)image->width * 4) {
        return RST_ERR_ARGUMENT;
    }
    derive_job d = {image->source, .width = (size_t)image->width, .height = (size_t)image->height};
    rst_result result = decode_layer(ctx, d.recipe->first, &d.first);
    if (result == RST_OK) {
        result = decode_layer(ctx, d.recipe->second, &d.second);
    }
    if (result == RST_OK) {
        prepare(&d);
        for (size_t y = 0; y < d.height; y++) {
            for (size_t x = 0; x < d.width; x++) {
                pixel derived = derive(&d, x, y);
                memcpy(pixels + y * row_bytes + x * 4, &derived, sizeof derived);
            }
        }
    }
    rst_free(ctx, d.first.pixels);
    rst_free(ctx, d.second.pixels);
    return result;
}

rst_result rst_add_derived_image(rst_reader *reader, const rst_recipe *recipe,
                                 const rst_model_image **out)
{
    /* Without the recipe's padding. */
    const uint64_t key[] = {recipe->derivation, (uintptr_t)recipe->first,
                            (uintptr_t)recipe->second};
    const rst_model_image **known =
        rst_memo_get(reader, RST_MEMO_DERIVED_IMAGE, key, sizeof key, sizeof(void *));
    RST_NEED(reader, known);
    *out = *known;
    if (*out || (!recipe->first && !recipe->second)) {
        return RST_OK;
    }
    rst_recipe *kept = rst_keep(reader, 1, sizeof *kept);
    RST_NEED(reader, kept);
    *kept = *recipe;
    const rst_model_image *first = recipe->first ? recipe->first : recipe->second;
    const rst_model_image *second = recipe->second ? recipe->second : first;
    rst_model_image image = {.name = first->name,
                             .width = RST_MAX(first->width, second->width),
                             .height = RST_MAX(first->height, second->height),
                             .opaque = recipe->derivation != RST_DERIVE_ALPHA,
                             .decode = decode_derived,
                             .source = kept};
    RST_TRY(RST_CHARGE(reader, texture_pixels, (uint64_t)image.width * image.height));
    *out = *known = rst_append_image(reader, image);
    return RST_OK;
}
