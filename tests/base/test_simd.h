/* Every function of simd.h, wrapped so that builds of any width can be compared. */
#ifndef TEST_SIMD_H
#define TEST_SIMD_H

#include "base/isa.h"

enum {
    SIMD_WORDS = 16, /* a whole number of vectors in every build */
    SIMD_MEMORY = 256
};

typedef struct simd_input {
    uint32_t a[SIMD_WORDS], b[SIMD_WORDS];
    uint32_t choice; /* a bit for each word */
    uint32_t memory[SIMD_MEMORY];
    uint32_t index[2 * SIMD_WORDS]; /* each below 16 */
} simd_input;

typedef struct simd_operation {
    const char *name; /* NULL ends the list */
    void (*run)(const simd_input *input, uint32_t out[SIMD_WORDS]);
    bool promise; /* it compares with plain C itself, and gives all ones if they agree */
} simd_operation;

typedef struct simd_build {
    const simd_operation *operations;
} simd_build;

RST_DECLARE_KERNELS(simd_build, simd_under_test);

#endif
