/* Textures in memory, and their sampling.
 *
 *   pixels -> convert.c, mip.c, borders.c -> levels -> sample_bytes.c  -> stages and shaders
 *             (run by update.c)                     \-> sample_floats.c -/
 *
 * sample_bytes.c filters the stored bytes, in 16-bit lanes. sample_floats.c does all
 * else: coords.c turns its coordinates into taps, and filter.c sums the texels under each tap; for
 * shadow maps, pcf.c does. */
#ifndef RST_TEXTURE_TEXTURE_H
#define RST_TEXTURE_TEXTURE_H

#include "base/common.h"
#include "base/isa.h"

#include <rastrum/shader.h>

enum {
    TEXTURE_LEVELS = 16,
    TEXTURE_X_BITS = 7, /* fraction bits of a bilinear position in sample_bytes.c */
    TEXTURE_Y_BITS = 15,
    TEXTURE_LOD_BITS = 15,
    CUBE_FACES = 6,
};

/* The weight of an invisible texel's colour. Where all are invisible, it gives their plain mean. */
#define LEAST_OPACITY 0x1p-30f

typedef enum texel_type {
    TEXEL_BYTES, /* the word 0xAARRGGBB */
    TEXEL_FLOAT, /* finite */
    TEXEL_HALF2, /* red and green in one word; see half.h */
    TEXEL_HALF4, /* that word, then one of blue and alpha */
} texel_type;

/* The head of a block in which a raster device keeps a 2D depth texture of one level. */
typedef struct compressed_texels {
    /* For each offset, the texel there, the next, and the two below them. */
    void (*fetch_quads)(const rst_texture *texture, const int32_t *offsets, size_t count,
                        float (*quads)[4]);
} compressed_texels;

/* A level holds its layers one after another. Each has a border of one texel, which repeats its far
 * side or, in a cube, the next face. So a bilinear pair is always one load. The tables are by
 * level, and repeat the last one to their end. */
struct rst_texture {
    int32_t offset[TEXTURE_LEVELS]; /* of the first border texel, in texels */
    int32_t pitch[TEXTURE_LEVELS];  /* width + 2 */
    int32_t width[TEXTURE_LEVELS], height[TEXTURE_LEVELS], layers[TEXTURE_LEVELS];
    /* The sizes in the fixed point of a bilinear position, as the bits of floats. */
    int32_t x_scale[TEXTURE_LEVELS], y_scale[TEXTURE_LEVELS];
    int level_count;
    rst_texture_type type;
    texel_type texel;
    rst_format format;                                /* that of the stored texels */
    uint8_t least_alphas[TEXTURE_LEVELS][CUBE_FACES]; /* lower bounds; other types use face 0 */
    uint32_t least_alpha;                             /* of all those */
    float alpha_cutoff; /* 0..255, for level 0; in the levels after it, alpha is coverage */
    bool srgb, manual_mipmaps;
    bool alpha_weighted; /* colours are filtered in proportion to their alpha */
    uint32_t revision;   /* counts the changes to its texels */
    rst_context *ctx;
    size_t word_count;
    uint32_t *texels;
    compressed_texels *compressed; /* owned; if not NULL, `texels` cannot be read directly */
};

static inline size_t texel_words(texel_type texel)
{
    return texel == TEXEL_HALF4 ? 2 : 1;
}

static inline int texture_faces(const rst_texture *texture)
{
    return texture->type == RST_TEXTURE_CUBE ? CUBE_FACES : 1;
}

/* One layer of one level. */
typedef struct texture_image {
    uint32_t *texels;
    int32_t width, height;
    size_t pitch; /* in words */
} texture_image;

texture_image rst_texture_layer(const rst_texture *texture, int level, int32_t layer);

/* Writes compressed texels out, so that they can be read and changed. */
void rst_texture_expand(rst_texture *texture);

/* After writing texels directly: derives the borders, the least alpha and, unless they are manual,
 * the smaller levels. The region must be valid, and a size of 0 means that nothing has changed. */
void rst_texture_changed(rst_texture *texture, rst_texture_region region);

static inline int sampler_base_level(const rst_sampler *sampler, const rst_texture *texture)
{
    return RST_MIN(sampler->base_level, texture->level_count - 1);
}

static inline int sampler_last_level(const rst_sampler *sampler, const rst_texture *texture)
{
    int count = sampler->mip == RST_MIP_NONE ? 1
                : sampler->level_count       ? sampler->level_count
                                             : TEXTURE_LEVELS;
    return RST_MIN(sampler->base_level + count, texture->level_count) - 1;
}

static inline rst_filter sampler_magnify_filter(const rst_sampler *sampler)
{
    return sampler->magnify == RST_MAGNIFY_SAME    ? sampler->filter
           : sampler->magnify == RST_MAGNIFY_POINT ? RST_FILTER_POINT
                                                   : RST_FILTER_BILINEAR;
}

static inline bool sampler_has_border(const rst_sampler *sampler, const rst_texture *texture)
{
    return texture->type != RST_TEXTURE_CUBE &&
           (sampler->address_u >= RST_ADDRESS_BORDER || sampler->address_v >= RST_ADDRESS_BORDER ||
            (texture->type == RST_TEXTURE_3D && sampler->address_w >= RST_ADDRESS_BORDER));
}

static inline bool sampler_compares(const rst_sampler *sampler, const rst_texture *texture)
{
    return sampler->compare && texture->texel == TEXEL_FLOAT;
}

static inline bool sampler_is_anisotropic(const rst_sampler *sampler, const rst_texture *texture)
{
    return sampler->max_anisotropy > 1 && sampler->filter != RST_FILTER_POINT &&
           texture->type == RST_TEXTURE_2D && !sampler_compares(sampler, texture);
}

static inline bool sampler_decodes_srgb(const rst_sampler *sampler, const rst_texture *texture)
{
    return texture->srgb && !(sampler->flags & RST_SAMPLER_RAW);
}

static inline bool sampler_weights_by_alpha(const rst_sampler *sampler, const rst_texture *texture)
{
    return texture->alpha_weighted &&
           (texture->least_alpha < 255 || sampler_has_border(sampler, texture)) &&
           !(sampler->flags & RST_SAMPLER_RAW);
}

/* Whether sample_bytes.c can filter its taps. */
bool rst_sampler_filters_bytes(const rst_sampler *sampler, const rst_texture *texture);

/* Whether rst_sample_texels serves a stage, given u, v and a level of detail alone. */
bool rst_sampler_is_basic(const rst_sampler *sampler, const rst_texture *texture);

/* Whether the result depends on the derivatives of the coordinates. */
bool rst_sampler_needs_derivatives(const rst_sampler *sampler, const rst_texture *texture);

/* A lower bound on the alpha that a stage gets, as a byte. */
uint32_t rst_sampler_least_alpha(const rst_sampler *sampler, const rst_texture *texture);

/* RST_ERR_ARGUMENT unless all fields are in range. Messages call it "the state's `name`". */
rst_result rst_sampler_check(rst_context *ctx, const rst_sampler *sampler, const char *name);

typedef struct rst_sample_kernels {
    /* `count` is a multiple of 16, up to RST_MAX_FRAGMENTS. */
    void (*sample)(const rst_texture *texture, const rst_sampler *sampler, const rst_coords *coords,
                   size_t count, float *const rgba[4]);
} rst_sample_kernels;
RST_DECLARE_KERNELS(rst_sample_kernels, rst_sampling);

#endif
