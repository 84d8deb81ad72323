/* The vector and matrix types that all modules share. */
#ifndef RASTRUM_VECTOR_H
#define RASTRUM_VECTOR_H

typedef struct rst_vec2 {
    float x, y;
} rst_vec2;

typedef struct rst_vec3 {
    float x, y, z;
} rst_vec3;

typedef struct rst_vec4 {
    float x, y, z, w;
} rst_vec4;

/* Stored as OpenGL, glTF and Direct3D store it: the translation is in m[12], m[13] and m[14], and
 * a point maps to x * m[0..3] + y * m[4..7] + z * m[8..11] + m[12..15]. */
typedef struct rst_mat4 {
    float m[16];
} rst_mat4;

/* An initialiser: rst_mat4 m = RST_MAT4_IDENTITY; */
/* clang-format off */
#define RST_MAT4_IDENTITY {{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1}}
/* clang-format on */

#endif
