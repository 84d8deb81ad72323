/* Textures, and the ways to sample them. */
#ifndef RASTRUM_TEXTURE_H
#define RASTRUM_TEXTURE_H

#include <rastrum/base.h>

RST_BEGIN_DECLS

/* Formats named "8" list bytes in memory order. The others are little-endian words, named from the
 * high bits down. Short channels widen by repeating their bits. */
typedef enum rst_format {
    RST_FORMAT_RGBA8,
    RST_FORMAT_BGRA8, /* the word 0xAARRGGBB, also known as ARGB8888 */
    RST_FORMAT_RGB8,
    RST_FORMAT_BGR8, /* also known as RGB888 */
    RST_FORMAT_ARGB1555,
    RST_FORMAT_RGB565,
    RST_FORMAT_ARGB4444,
    RST_FORMAT_P4, /* palette indices, the high nibble first */
    RST_FORMAT_P8,
    RST_FORMAT_DXT1,
    RST_FORMAT_DXT3,
} rst_format;

/* Optional fields left at zero take their defaults. */
typedef struct rst_texture_desc {
    int32_t width, height; /* texels, 1..RST_MAX_SIZE; need not be powers of two */
    const void *pixels;    /* top row (v = 0) first; copied. NULL gives transparent black */
    rst_format format;
    size_t row_bytes;        /* of a row, or a row of DXT blocks; default: no padding */
    const uint32_t *palette; /* 16 or 256 colours 0xRRGGBB, for P4 and P8; always opaque */
    bool srgb;               /* mip levels average in linear light, and rst_sample decodes */
    bool no_mipmaps;
    int32_t max_size; /* halves the image until no side is longer, to save memory */
} rst_texture_desc;

typedef struct rst_texture rst_texture;

/* Makes a texture and its mip levels. It may be called inside a parallel task. On
 * RST_ERR_ARGUMENT or RST_ERR_MEMORY, *out is NULL. */
RST_API rst_result rst_texture_create(rst_context *ctx, const rst_texture_desc *desc,
                                      rst_texture **out);

/* Not before the passes that use it have ended, and any device that draws into it is destroyed. */
RST_API void rst_texture_destroy(rst_texture *texture);

typedef struct rst_texture_level {
    int32_t width, height;
    const uint32_t *texels; /* 0xAARRGGBB; valid as long as the texture */
    size_t row_texels;      /* from one row to the next */
} rst_texture_level;

/* Shows a mip level; 0 is the largest. False if there is no such level. */
RST_API bool rst_texture_get_level(const rst_texture *texture, int level, rst_texture_level *out);

typedef enum rst_filter {
    RST_FILTER_BILINEAR,
    RST_FILTER_POINT,
} rst_filter;

typedef enum rst_mip {
    RST_MIP_LINEAR, /* blends the two nearest levels */
    RST_MIP_NEAREST,
    RST_MIP_NONE,
} rst_mip;

typedef enum rst_address {
    RST_ADDRESS_WRAP,
    RST_ADDRESS_CLAMP,
    RST_ADDRESS_MIRROR,
} rst_address;

/* All zeros is trilinear and repeating. Texel i is centred at (i + 0.5) / size. The level of
 * detail is log2 of the longer step, in texels, from one pixel to the next, plus the bias. */
typedef struct rst_sampler {
    rst_filter filter;
    rst_mip mip;
    rst_address address_u, address_v;
    float lod_bias;
} rst_sampler;

RST_END_DECLS

#endif
