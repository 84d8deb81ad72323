/* Seeded matrices and skinned vertices, for tests and benchmarks. */
#ifndef TEST_MATH_SHAPES_H
#define TEST_MATH_SHAPES_H

#include "support/random.h"

#include <rastrum/arrays.h>

/* Affine, with entries from -1 to 1. */
static inline rst_mat4 random_transform(test_random *random)
{
    rst_mat4 matrix = RST_MAT4_IDENTITY;
    for (int i = 0; i < 16; i++) {
        matrix.m[i] = i % 4 == 3 ? matrix.m[i] : random_between(random, -1, 1);
    }
    return matrix;
}

/* One to four bones count. The slots after them hold rubbish. */
static inline rst_skinned_vertex random_skinning(test_random *random, rst_vec3 position,
                                                 uint32_t bones)
{
    rst_skinned_vertex vertex = {position};
    uint32_t used = 1 + random_below(random, 4);
    for (uint32_t slot = 0; slot < 4; slot++) {
        vertex.bones[slot] = (uint16_t)random_below(random, slot < used ? bones : 65536);
        vertex.weights[slot] = slot == used ? 0 : (uint8_t)random_below(random, 256);
    }
    return vertex;
}

#endif
