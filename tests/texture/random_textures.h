/* Random textures and samplers, over all their fields. */
#ifndef TEST_TEXTURE_RANDOM_TEXTURES_H
#define TEST_TEXTURE_RANDOM_TEXTURES_H

#include "support/support.h"

enum {
    RANDOM_TEXTURE_BYTES = 40 * 40 * 6 * 16
};

/* A small texture of any type, as RGBA8 or 32-bit floats, which are put in `pixels`. */
rst_texture_desc random_texture_desc(test_random *random, void *pixels);

/* Overwrites `count` pixels of such a texture. */
void random_pixels(test_random *random, rst_format format, size_t count, void *pixels);

size_t pixel_bytes(rst_format format);

/* Valid, and without anisotropy. */
rst_sampler random_sampler(test_random *random);

/* Fails the test if it cannot be made. */
rst_texture *create_texture(rst_context *ctx, rst_texture_desc desc);

#endif
