/* Seeded random numbers that are the same on every machine: SplitMix64, from Steele, Lea and Flood,
 * "Fast splittable pseudorandom number generators" (2014). */
#ifndef RST_CAMERA_SAMPLING_H
#define RST_CAMERA_SAMPLING_H

#include <stdint.h>

typedef struct rst_random {
    uint64_t state;
} rst_random;

static inline uint64_t rst_random_bits(rst_random *random)
{
    uint64_t z = random->state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* Streams of other seeds or indices are unrelated. */
static inline rst_random rst_random_stream(uint64_t seed, uint64_t index)
{
    rst_random random = {seed};
    random.state = rst_random_bits(&random) ^ index;
    return (rst_random){rst_random_bits(&random)};
}

/* From 0 up to, but not including, 1. */
static inline double rst_random_unit(rst_random *random)
{
    return (double)(rst_random_bits(random) >> 11) * 0x1p-53;
}

#endif
