/* FNV-1a, to tell whether things have changed. It is the same on every machine. */
#ifndef CLI_HASH_H
#define CLI_HASH_H

#include <stdint.h>

#define HASH_START UINT64_C(0xcbf29ce484222325)
#define HASH_PRIME UINT64_C(0x100000001b3)

static inline uint64_t hash_number(uint64_t hash, uint64_t number)
{
    for (int shift = 0; shift < 64; shift += 8) {
        hash = (hash ^ (number >> shift & 255)) * HASH_PRIME;
    }
    return hash ^ hash >> 32; /* FNV's low bits are weak, and shards use them */
}

static inline uint64_t hash_text(uint64_t hash, const char *text)
{
    for (; *text; text++) {
        hash = (hash ^ (unsigned char)*text) * HASH_PRIME;
    }
    return hash_number(hash, 0);
}

#endif
