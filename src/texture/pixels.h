/* Filling a texture's levels, from the caller's pixels and from each other. */
#ifndef RST_TEXTURE_PIXELS_H
#define RST_TEXTURE_PIXELS_H

#include "texture/texture.h"

typedef struct format_info {
    uint8_t bits;   /* for each pixel */
    uint8_t texel;  /* the texel_type that a texture keeps it as */
    uint8_t floats; /* channels of a float format, else 0 */
} format_info;

format_info rst_format_info(rst_format format);

/* Checks the layout of width x height pixels, and fills in its defaults. */
rst_result rst_pixel_layout_complete(rst_context *ctx, rst_pixel_layout *layout, int32_t width,
                                     int32_t height);

typedef struct pixel_source {
    const void *pixels;
    rst_pixel_layout layout; /* complete */
    int32_t width, height, layers;
    float alpha_cutoff; /* as in rst_texture: turns alpha into coverage when downsampling */
    bool is_level;      /* of a texture like the one being filled, so it needs no conversion */
} pixel_source;

typedef struct texel_place {
    int32_t x, y, layer;
} texel_place;

static inline const uint8_t *source_row(const pixel_source *source, int32_t y, int32_t layer)
{
    return (const uint8_t *)source->pixels + layer * source->layout.layer_bytes +
           y * source->layout.row_bytes;
}

/* The packed, indexed and compressed formats as 0xAARRGGBB words. */
void rst_format_decode(const pixel_source *from, texel_place at, int32_t count, uint32_t *out);

/* How many texels of a side each texel of the next level covers. */
static inline int mip_tap_count(int32_t size)
{
    return size == 1 ? 1 : 2 + size % 2;
}

static inline rst_texture_region whole_level(const rst_texture *texture, int level)
{
    return (rst_texture_region){.width = texture->width[level],
                                .height = texture->height[level],
                                .level = level,
                                .layer_count = texture->layers[level]};
}

pixel_source rst_texture_as_source(const rst_texture *texture, int level);

/* Fills level 0 by downsampling a source of twice its size, then does as rst_texture_changed. */
void rst_texture_downsample(rst_texture *texture, const pixel_source *from);

/* Fills a region from a source of its size, then does as rst_texture_changed. */
void rst_texture_write(rst_texture *texture, rst_texture_region region, const pixel_source *from);

/* Copies the texels of a region that lie on an edge into the borders that repeat them. */
void rst_texture_fill_borders(const rst_texture *texture, rst_texture_region region);

typedef struct rst_convert_kernels {
    /* `count` pixels of a row, into RGBA8, BGRA8 or a float format. */
    void (*convert_row)(const pixel_source *from, texel_place at, int32_t count, rst_format format,
                        void *out);
    uint32_t (*least_alpha)(const uint32_t *texels, size_t count);
} rst_convert_kernels;
RST_DECLARE_KERNELS(rst_convert_kernels, rst_convert);

typedef struct rst_mip_kernels {
    /* `count` texels of a row of the level after `from`. */
    void (*downsample_row)(const rst_texture *texture, const pixel_source *from, texel_place at,
                           int32_t count, uint32_t *out);
    void (*mean_of_three)(const rst_texture *texture, const uint32_t *const texels[3],
                          uint32_t *out);
} rst_mip_kernels;
RST_DECLARE_KERNELS(rst_mip_kernels, rst_mip);

/* A way round the copy that rst_texture_create makes, for a valid 2D description of RGBA8 without
 * `pixels` or `max_size`. Fill level 0 with RGBA8 after the first call, and then make the second.
 */
rst_result rst_texture_allocate(rst_context *ctx, const rst_texture_desc *desc, rst_texture **out);
void rst_texture_convert_in_place(rst_texture *texture);

#endif
