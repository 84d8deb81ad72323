/* Textures, and the ways to sample them. A texture is made from pixels in any rst_format, or drawn
 * into by a raster device. A texture stage or a shader then samples it, as an rst_sampler says. */
#ifndef RASTRUM_TEXTURE_H
#define RASTRUM_TEXTURE_H

#include <rastrum/base.h>

RST_BEGIN_DECLS

#define RST_MAX_ANISOTROPY 16
#define RST_MAX_PCF_TAPS 4

/* Formats named "8", "16F" and "32F" list channels in memory order. The others are little-endian
 * words, named from the high bits down. Short channels widen by repeating their bits. Missing
 * colours are 0 and a missing alpha is 1, unless noted. */
typedef enum rst_format {
    /* A texture keeps these as four bytes. */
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
    RST_FORMAT_R8,
    RST_FORMAT_RG8,
    RST_FORMAT_L8,  /* grey */
    RST_FORMAT_LA8, /* grey and alpha */
    RST_FORMAT_A8,  /* white with this alpha, as for glyphs */

    /* These are kept as one float. In all float formats NaN becomes 0, and a value out of range
     * the nearest finite one. */
    RST_FORMAT_R16F,
    RST_FORMAT_R32F,
    RST_FORMAT_DEPTH, /* floats in 0..1, sampled as grey; mip levels only with `manual_mipmaps` */

    /* These are kept as two or four half-floats, so up to 65504. */
    RST_FORMAT_RG16F,
    RST_FORMAT_RG32F,
    RST_FORMAT_RGB32F,
    RST_FORMAT_RGBA16F,
    RST_FORMAT_RGBA32F,
} rst_format;

typedef enum rst_texture_type {
    RST_TEXTURE_2D,
    RST_TEXTURE_CUBE, /* six square layers: +x, -x, +y, -y, +z, -z, oriented as in OpenGL */
    RST_TEXTURE_3D,
    RST_TEXTURE_1D, /* one row; v is ignored */
} rst_texture_type;

/* What alpha means to the filters of a four-byte texture. In float textures it is data. */
typedef enum rst_texture_alpha {
    RST_TEXTURE_ALPHA_DEFAULT, /* OPACITY with `srgb` or an `alpha_cutoff`, else DATA */
    RST_TEXTURE_ALPHA_OPACITY, /* colours are weighted by it, so invisible texels add none */
    RST_TEXTURE_ALPHA_DATA,    /* a channel like the others: premultiplied, unused or not opacity */
} rst_texture_alpha;

/* Optional fields left at zero take their defaults. */
typedef struct rst_texture_desc {
    int32_t width, height; /* texels, 1..RST_MAX_SIZE; need not be powers of two */
    const void *pixels;    /* top row (v = 0) first, layer after layer; copied. NULL gives zeros */
    rst_format format;
    size_t row_bytes;        /* of a row, or a row of DXT blocks; default: no padding */
    const uint32_t *palette; /* 16 or 256 colours 0xRRGGBB, for P4 and P8; always opaque */
    bool srgb;               /* four-byte formats: filtered in linear light; rst_sample decodes */
    bool no_mipmaps;
    int32_t max_size; /* halves the image until no side is longer, to save memory */

    rst_texture_type type;
    int32_t depth;       /* layers of a 3D texture, 1..RST_MAX_SIZE */
    int max_levels;      /* default: down to one texel */
    bool manual_mipmaps; /* levels after the first start as zeros, and are the caller's to fill */
    rst_texture_alpha alpha;

    /* For a cut-out in a four-byte 2D texture: texels are visible where alpha >= alpha_cutoff,
     * which is in 0..1. Sampled alpha is then the fraction of the pixel that is visible: 0 or 1 up
     * close, and between them from afar. Draw it with alpha to coverage. */
    float alpha_cutoff;
} rst_texture_desc;

typedef struct rst_texture rst_texture;

/* Makes a texture and its mip levels. It may be called inside a parallel task. On
 * RST_ERR_ARGUMENT, RST_ERR_MEMORY or RST_ERR_LIMIT (2^31 texels in all), *out is NULL. */
RST_API rst_result rst_texture_create(rst_context *ctx, const rst_texture_desc *desc,
                                      rst_texture **out);

/* Makes a copy, in the same context. On RST_ERR_ARGUMENT or RST_ERR_MEMORY, *out is NULL. */
RST_API rst_result rst_texture_clone(const rst_texture *texture, rst_texture **out);

/* First end the passes that use it, and destroy any device that draws into it. */
RST_API void rst_texture_destroy(rst_texture *texture);

/* A box in one mip level. A size of 0 reaches to the level's end, so all zeros means the whole of
 * level 0. */
typedef struct rst_texture_region {
    int32_t x, y, width, height;
    int level;
    int32_t layer, layer_count; /* faces of a cube, or slices of a 3D texture */
} rst_texture_region;

/* How the caller's pixels for a region lie in memory. */
typedef struct rst_pixel_layout {
    rst_format format;
    ptrdiff_t row_bytes;     /* from one row to the next, so negative for bottom-up */
    ptrdiff_t layer_bytes;   /* for both, the default is no padding */
    const uint32_t *palette; /* for P4 and P8 */
} rst_pixel_layout;

/* Replaces a region (NULL: all of level 0), and the part of each smaller level that depends on it
 * unless they are manual. The cost is in proportion to the region. `pixels` points to its top row,
 * in any format (NULL layout: RGBA8); values are converted, but never between sRGB and linear.
 *
 * A pass reads texels at any time until it ends. It may stay open across an update if the draws so
 * far sample none of the texels that change, as when a glyph joins an atlas. Otherwise end it
 * first, or update a clone and draw with that from then on. On RST_ERR_ARGUMENT nothing has
 * changed. */
RST_API rst_result rst_texture_update(rst_texture *texture, const rst_texture_region *region,
                                      const rst_pixel_layout *layout, const void *pixels);

/* Copies a region out, as RGBA8, BGRA8 or a float format. NULL means what it does for an update.
 * It fails with RST_ERR_ARGUMENT or, for a depth texture that was drawn into, RST_ERR_MEMORY. */
RST_API rst_result rst_texture_read(const rst_texture *texture, const rst_texture_region *region,
                                    const rst_pixel_layout *layout, void *pixels);

/* Derives all levels after `level` from it, manual ones too. It counts as an update of them. */
RST_API rst_result rst_texture_generate_mipmaps(rst_texture *texture, int level);

typedef struct rst_texture_level {
    int32_t width, height;
    const uint32_t *texels; /* 0xAARRGGBB, valid as long as the texture; NULL in a float texture */
    size_t row_texels;      /* from one row to the next */
    int32_t layer_count;    /* `texels` is the first layer */
} rst_texture_level;

/* Shows a mip level; 0 is the largest. False if there is no such level. */
RST_API bool rst_texture_get_level(const rst_texture *texture, int level, rst_texture_level *out);

typedef enum rst_filter {
    RST_FILTER_BILINEAR,
    RST_FILTER_POINT,
} rst_filter;

typedef enum rst_magnify {
    RST_MAGNIFY_SAME, /* as the sampler's `filter` */
    RST_MAGNIFY_BILINEAR,
    RST_MAGNIFY_POINT,
} rst_magnify;

typedef enum rst_mip {
    RST_MIP_LINEAR, /* blends the two nearest levels */
    RST_MIP_NEAREST,
    RST_MIP_NONE,
} rst_mip;

typedef enum rst_address {
    RST_ADDRESS_WRAP,
    RST_ADDRESS_CLAMP, /* to the edge texels */
    RST_ADDRESS_MIRROR,
    RST_ADDRESS_BORDER,      /* all texels outside have the border colour */
    RST_ADDRESS_HALF_BORDER, /* BORDER after a clamp to 0..1, as GL_CLAMP */
} rst_address;

typedef enum rst_swizzle {
    RST_SWIZZLE_SAME,
    RST_SWIZZLE_RED,
    RST_SWIZZLE_GREEN,
    RST_SWIZZLE_BLUE,
    RST_SWIZZLE_ALPHA,
    RST_SWIZZLE_ZERO,
    RST_SWIZZLE_ONE,
} rst_swizzle;

enum {
    /* Filters the stored values as they are, whatever the texture's srgb, alpha and cutoff. */
    RST_SAMPLER_RAW = 1 << 0,
    /* A texture stage gets an sRGB texture's linear values, as in OpenGL, and not sRGB again. */
    RST_SAMPLER_LINEAR_STAGE = 1 << 1,
    RST_SAMPLER_CLAMP_LOD = 1 << 2,  /* min_lod and max_lod apply */
    RST_SAMPLER_CUBE_SEAMS = 1 << 3, /* each face clamps to its own edge */
};

/* All zeros is trilinear and repeating. Texel i is centred at (i + 0.5) / size. The level of
 * detail is log2 of the longer step from one pixel to the next, in texels of the base level, plus
 * the bias. Cube maps ignore the address modes, and filter across their edges. */
typedef struct rst_sampler {
    rst_filter filter;
    rst_mip mip;
    rst_address address_u, address_v;
    float lod_bias;

    float min_lod, max_lod; /* after the bias; with RST_SAMPLER_CLAMP_LOD */
    uint32_t border_color;  /* 0xAARRGGBB, never sRGB; a depth texture takes the red */
    uint8_t address_w;      /* an rst_address, for 3D textures */
    uint8_t magnify;        /* an rst_magnify: the filter where the level of detail is 0 or less */
    uint8_t max_anisotropy; /* 2..RST_MAX_ANISOTROPY samples keep a slanted 2D texture sharp */
    uint8_t base_level, level_count; /* the levels to use; default: all from the base on */
    uint8_t flags;                   /* RST_SAMPLER_ bits */

    /* An rst_compare other than DEFAULT, for textures of one float: each texel counts as 1 if
     * "reference compare texel" holds, else as 0. The results are then filtered, which is
     * percentage-closer filtering (PCF). */
    uint8_t compare;

    /* 2..RST_MAX_PCF_TAPS, in 2D: the mean of n x n bilinear comparisons, a texel apart, in the
     * base level. */
    uint8_t pcf_taps;

    uint8_t swizzle[4]; /* an rst_swizzle each for red, green, blue and alpha; applied last */
} rst_sampler;

/* Texture coordinates, and how much they change from one pixel to the next.
 *
 *   1D, 2D   u, v; w is the reference of a comparison; q, if given, divides all three
 *   3D       u, v, w; q, if given, divides all three
 *   cube     the direction (u, v, w), of any length; q is the reference of a comparison
 *
 * A missing w, or derivative of w or q, counts as 0. A depth texture clamps references to 0..1. */
typedef struct rst_coords {
    const float *u, *v;
    const float *du_dx, *dv_dx, *du_dy, *dv_dy; /* all NULL for the largest level */
    const float *lod;                           /* if not NULL, used instead of the derivatives */
    const float *w, *dw_dx, *dw_dy;
    const float *q, *dq_dx, *dq_dy;
} rst_coords;

/* Samples at `count` places, of any number and alignment, from any thread. Channels whose pointer
 * is NULL are skipped. A NULL texture is white, and a NULL sampler is the default one. Does nothing
 * if u or v is missing. Any coordinate is safe, and a sampler's field out of range acts as some
 * valid value. */
RST_API void rst_texture_sample(const rst_texture *texture, const rst_sampler *sampler,
                                const rst_coords *coords, size_t count, float *const rgba[4]);

RST_END_DECLS

#endif
