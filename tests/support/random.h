/* Seeded random numbers and a hash, for tests and benchmarks. */
#ifndef TEST_RANDOM_H
#define TEST_RANDOM_H

#include <rastrum/math.h>

#include <stddef.h>
#include <stdint.h>

/* Start it as (test_random){seed}. The order of a call's arguments or an initialiser's values is
 * up to the compiler, so draw one number per statement where results must repeat. */
typedef struct test_random {
    uint64_t state;
} test_random;

/* SplitMix64. */
static inline uint32_t random_bits(test_random *random)
{
    uint64_t mixed = random->state += 0x9e3779b97f4a7c15u;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9u;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111ebu;
    return (uint32_t)((mixed ^ mixed >> 31) >> 32);
}

static inline uint32_t random_below(test_random *random, uint32_t limit)
{
    return (uint32_t)((uint64_t)random_bits(random) * limit >> 32);
}

static inline float random_between(test_random *random, float low, float high)
{
    return low + (high - low) * ((float)(random_bits(random) >> 8) * 0x1p-24f);
}

/* Within `reach` of the centre along each axis. */
static inline rst_vec3 random_point(test_random *random, rst_vec3 center, float reach)
{
    center.x += random_between(random, -reach, reach);
    center.y += random_between(random, -reach, reach);
    center.z += random_between(random, -reach, reach);
    return center;
}

#define HASH_START 0xcbf29ce484222325u

/* FNV-1a, continued from `hash`. */
static inline uint64_t hash_bytes(uint64_t hash, const void *data, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3u;
    }
    return hash;
}

#endif
