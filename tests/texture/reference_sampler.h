/* Sampling as the OpenGL specification writes it: texel by texel, in doubles. */
#ifndef TEST_TEXTURE_REFERENCE_SAMPLER_H
#define TEST_TEXTURE_REFERENCE_SAMPLER_H

#include "support/support.h"

/* A texture's levels, read back. */
typedef struct reference_texture {
    rst_texture_desc desc;
    int level_count;
    rst_texture_level sizes[16];
    float *levels[16]; /* RGBA */
} reference_texture;

reference_texture reference_texture_read(const rst_texture *texture, rst_texture_desc desc);
void reference_texture_free(reference_texture *texture);

static inline const float *reference_texel(const reference_texture *texture, int level, int x,
                                           int y, int layer)
{
    const rst_texture_level size = texture->sizes[level];
    return texture->levels[level] + 4 * (((size_t)layer * size.height + y) * size.width + x);
}

bool weights_by_alpha(const rst_texture_desc *desc);

/* The direction through (u, v) of a face; they may lie outside 0..1. */
void cube_direction(int face, double u, double v, double out[3]);

/* `coords` holds u, v, w and q. Returns the colour's total weight, which is its alpha if
 * texels are weighted by alpha, and otherwise 1. */
double reference_sample(const reference_texture *texture, const rst_sampler *sampler,
                        const double coords[4], double lod, double rgba[4]);

#endif
