/* The generator, textures and hash that palette vectors and workloads are defined by. */
#ifndef TEST_PALETTE_VECTORS_H
#define TEST_PALETTE_VECTORS_H

#include "support/random.h"

#include <rastrum/palette.h>

enum {
    TEXTURE_TEXELS = RST_PALETTE_TEXTURE_SIZE * RST_PALETTE_TEXTURE_SIZE
};

static inline uint32_t xorshift(uint32_t *state)
{
    *state ^= *state << 13;
    *state ^= *state >> 17;
    *state ^= *state << 5;
    return *state;
}

/* Random squares, 2^cell texels wide, of which holes / 256 are 0. `cell` is 0..7. */
static inline void fill_texture(uint32_t texels[TEXTURE_TEXELS], uint32_t seed, int cell, int holes)
{
    int within = (1 << cell) - 1;
    for (int i = 0; i < TEXTURE_TEXELS; i++) {
        int corner = i & ~(within * RST_PALETTE_TEXTURE_SIZE + within);
        if (i == corner) {
            uint32_t random = xorshift(&seed);
            texels[i] = (int)(random >> 24) < holes ? 0 : random & 0xffffff;
        } else {
            texels[i] = texels[corner];
        }
    }
}

static inline uint64_t hash_pixel(uint64_t hash, uint32_t pixel)
{
    const uint8_t bytes[4] = {(uint8_t)pixel, (uint8_t)(pixel >> 8), (uint8_t)(pixel >> 16),
                              (uint8_t)(pixel >> 24)};
    return hash_bytes(hash, bytes, sizeof bytes);
}

/* Bits outside `mask` count as 0. */
static inline uint64_t hash_pixels(const uint32_t *pixels, size_t count, uint32_t mask)
{
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < count; i++) {
        hash = hash_pixel(hash, pixels[i] & mask);
    }
    return hash;
}

#endif
