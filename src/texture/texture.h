/* A texture in memory. */
#ifndef RST_TEXTURE_TEXTURE_H
#define RST_TEXTURE_TEXTURE_H

#include "base/common.h"
#include "base/isa.h"

#include <rastrum/shader.h>

enum {
    TEXTURE_LEVELS = 16,
    TEXTURE_X_BITS = 7, /* fraction bits of a bilinear position */
    TEXTURE_Y_BITS = 15,
    TEXTURE_LOD_BITS = 15,
};

/* Each level has a border of one texel that repeats its far side, so that a bilinear pair is always
 * one 64-bit load. The tables are by level, and repeat the last one to their end. */
struct rst_texture {
    int32_t offset[TEXTURE_LEVELS]; /* of the first border texel, in `texels` */
    int32_t pitch[TEXTURE_LEVELS];  /* width + 2 */
    int32_t width[TEXTURE_LEVELS], height[TEXTURE_LEVELS];
    /* The sizes in the fixed point of a bilinear position, as the bits of floats. */
    int32_t x_scale[TEXTURE_LEVELS], y_scale[TEXTURE_LEVELS];
    int level_count;
    uint32_t least_alpha;
    bool srgb;
    rst_context *ctx;
    uint32_t *texels; /* 0xAARRGGBB */
};

/* Texels that can be written. */
typedef struct texture_image {
    uint32_t *texels;
    int32_t width, height;
    size_t pitch;
} texture_image;

texture_image rst_texture_image(const rst_texture *texture, int level);

/* Derives the borders, the other levels and the least alpha from level 0. */
void rst_texture_refresh(rst_texture *texture);

size_t rst_format_row_bytes(rst_format format, int32_t width);

/* Converts `count` texels of a row, from column x on. The description's row_bytes must be set. */
void rst_format_decode(const rst_texture_desc *from, int32_t x, int32_t y, int32_t count,
                       uint32_t *out);

typedef struct rst_mip_kernels {
    void (*copy_row)(const rst_texture_desc *from, const texture_image *to, int32_t y);
    void (*downsample_row)(const rst_texture_desc *from, const texture_image *to, int32_t y);
    uint32_t (*least_alpha)(const uint32_t *texels, size_t count);
} rst_mip_kernels;
RST_DECLARE_KERNELS(rst_mip_kernels, rst_mip);

typedef struct rst_sample_kernels {
    void (*sample)(size_t count, const rst_texture *texture, const rst_sampler *sampler,
                   const rst_coords *coords, float *const rgba[4]);
} rst_sample_kernels;
RST_DECLARE_KERNELS(rst_sample_kernels, rst_sampling);

#endif
