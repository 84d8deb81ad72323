/* The loops of composite.c. Each works on one row of RGBA8 pixels. */
#ifndef RST_RENDER_COMPOSITE_H
#define RST_RENDER_COMPOSITE_H

#include "base/isa.h"

#include <rastrum/texture.h>
#include <rastrum/vector.h>

typedef struct rst_composite_kernels {
    void (*lay_over_color)(uint8_t *pixels, int32_t behind, int32_t width);
    /* From `factor` rows that are `factor` times as wide. */
    void (*downsample)(uint8_t *pixels, const uint8_t *large, int factor, int32_t width);
    /* It is sampled at `first`, and then every `step` of u. */
    void (*lay_over_picture)(uint8_t *pixels, const rst_texture *picture, rst_vec2 first,
                             float step, float lod, int32_t width);
} rst_composite_kernels;

RST_DECLARE_KERNELS(rst_composite_kernels, rst_compositing);

#endif
