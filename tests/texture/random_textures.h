/* Random textures and samplers, over all their fields. */
#ifndef TEST_TEXTURE_RANDOM_TEXTURES_H
#define TEST_TEXTURE_RANDOM_TEXTURES_H

#include "support/support.h"

#include <string.h>

enum {
    RANDOM_TEXTURE_BYTES = 40 * 40 * 6 * 16
};

static inline size_t random_pixel_bytes(rst_format format)
{
    return format == RST_FORMAT_RGBA32F ? 16 : format == RST_FORMAT_RG32F ? 8 : 4;
}

/* Fills `count` pixels of one of the formats below. */
static inline void random_pixels(test_random *random, rst_format format, size_t count, void *pixels)
{
    const uint32_t alphas = random_below(random, 3); /* opaque, some invisible, or any */
    for (size_t i = 0; i < count * random_pixel_bytes(format) / 4; i++) {
        uint32_t word = random_bits(random);
        if (format != RST_FORMAT_RGBA8) {
            float value = (float)random_below(random, 33) / 32;
            value = format == RST_FORMAT_DEPTH ? value : value * (1741.0f / 1024) - 0.75f;
            memcpy(&word, &value, 4);
        } else if (alphas < 2) {
            word = alphas == 1 && word >> 31 ? word & 0xffffff : word | 0xff000000;
        } else {
            word |= 0x20000000;
        }
        memcpy((char *)pixels + 4 * i, &word, 4);
    }
}

/* A small texture of any type, as RGBA8 or 32-bit floats, which are put in `pixels`. */
static inline rst_texture_desc random_texture_desc(test_random *random, void *pixels)
{
    static const rst_format formats[] = {RST_FORMAT_RGBA8,  RST_FORMAT_RGBA8, RST_FORMAT_RGBA8,
                                         RST_FORMAT_R32F,   RST_FORMAT_DEPTH, RST_FORMAT_RG32F,
                                         RST_FORMAT_RGBA32F};
    rst_texture_desc desc = {.pixels = pixels};
    desc.format = formats[random_below(random, COUNT(formats))];
    desc.type = random_below(random, 6) % 4;
    const uint32_t limit = random_below(random, 2) ? 5 : 40;
    desc.width = 1 + (int32_t)random_below(random, limit);
    desc.height = desc.type == RST_TEXTURE_CUBE ? desc.width
                  : desc.type == RST_TEXTURE_1D ? 1
                                                : 1 + (int32_t)random_below(random, limit);
    desc.depth = desc.type == RST_TEXTURE_3D ? 1 + (int32_t)random_below(random, 6) : 0;
    desc.max_levels = random_below(random, 4) ? 0 : (int)random_below(random, 4);
    if (desc.format == RST_FORMAT_RGBA8) {
        desc.srgb = random_below(random, 2);
        desc.alpha = random_below(random, 3);
    }
    random_pixels(random, desc.format, (size_t)desc.width * desc.height * 6, pixels);
    return desc;
}

/* Valid, and without anisotropy. */
static inline rst_sampler random_sampler(test_random *random)
{
    rst_sampler sampler = {0};
    if (random_below(random, 4) == 0) {
        return sampler;
    }
    sampler.filter = random_below(random, 3) / 2;
    sampler.mip = random_below(random, 4) % 3;
    sampler.address_u = random_below(random, 5);
    sampler.address_v = random_below(random, 2) ? sampler.address_u : random_below(random, 5);
    sampler.address_w = (uint8_t)random_below(random, 5);
    sampler.lod_bias = (float)random_below(random, 5) / 2 - 1;
    sampler.border_color = random_bits(random) | 0x20000000;
    if (random_below(random, 2)) {
        return sampler;
    }
    sampler.min_lod = (float)random_below(random, 4) / 2 - 0.75f;
    sampler.max_lod = sampler.min_lod + (float)random_below(random, 4);
    sampler.magnify = (uint8_t)random_below(random, 3);
    sampler.base_level = (uint8_t)(random_below(random, 8) % 5);
    sampler.level_count = (uint8_t)random_below(random, 4);
    sampler.flags = (uint8_t)random_below(random, 16);
    sampler.compare = (uint8_t)random_below(random, RST_COMPARE_ALWAYS + 1);
    sampler.pcf_taps = (uint8_t)random_below(random, RST_MAX_PCF_TAPS + 1);
    for (int k = 0; k < 4; k++) {
        sampler.swizzle[k] = (uint8_t)(random_below(random, 2) ? 0 : random_below(random, 7));
    }
    return sampler;
}

/* Fails the test if it cannot be made. */
static inline rst_texture *create_texture(rst_context *ctx, rst_texture_desc desc)
{
    rst_texture *texture = NULL;
    CHECK_OK(ctx, rst_texture_create(ctx, &desc, &texture));
    return texture;
}

#endif
