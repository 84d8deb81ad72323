/* Matrices, vectors and elementary functions that give the same bits on every machine.
 * All are pure: any thread may call them. NaN and infinity pass through unchecked. */
#ifndef RASTRUM_MATH_H
#define RASTRUM_MATH_H

#include <rastrum/base.h>
#include <rastrum/vector.h>

RST_BEGIN_DECLS

#define RST_PI 3.14159265358979323846

/* Angles are in radians. Sine and cosine are within 2 units in the last place up to |x| = 10^6,
 * the tangent within 4. Beyond that, the angle is off by less than the spacing of doubles at x. */
RST_API double rst_sin(double x);
RST_API double rst_cos(double x);
RST_API double rst_tan(double x);

/* Within 4 units in the last place. rst_acos clamps x to [-1, 1], so that it can take the dot
 * product of two unit vectors. Zeros and infinities behave as in C. */
RST_API double rst_acos(double x);
RST_API double rst_atan2(double y, double x);
RST_API double rst_exp2(double x);
RST_API double rst_log2(double x);

/* x to the power y, with C's special cases. The relative error is below 10^-12, and below 10^-14
 * for results between 10^-6 and 10^6. */
RST_API double rst_pow(double x, double y);

/* Decodes an sRGB colour channel; both run from 0 to 1. */
RST_API double rst_srgb_to_linear(double value);

/* 256 constant floats: element i is rst_srgb_to_linear(i / 255.0), rounded. */
RST_API const float *rst_srgb_table(void);

/* Stored like rst_mat4: a vector maps to x * m[0..2] + y * m[3..5] + z * m[6..8]. */
typedef struct rst_mat3 {
    float m[9];
} rst_mat3;

/* The transform that applies `first`, then `second`: second * first, for column vectors. */
RST_API rst_mat4 rst_mat4_concat(rst_mat4 first, rst_mat4 second);
RST_API rst_mat3 rst_mat3_concat(rst_mat3 first, rst_mat3 second);

/* The inverse divides by the determinant as a float. It is not finite when that is 0. */
RST_API float rst_mat4_determinant(rst_mat4 matrix);
RST_API float rst_mat3_determinant(rst_mat3 matrix);
RST_API rst_mat4 rst_mat4_inverse(rst_mat4 matrix);
RST_API rst_mat3 rst_mat3_inverse(rst_mat3 matrix);

/* The affine transform that moves by `offset`, then applies `matrix`. */
RST_API rst_mat4 rst_mat4_translate(rst_mat4 matrix, rst_vec3 offset);

/* The weights that give an output component: row 0 gives x, row 3 gives w. `row` is modulo 4. */
RST_API rst_vec4 rst_mat4_row(rst_mat4 matrix, unsigned row);

/* The point has w = 1, and the result is not divided by its w. */
RST_API rst_vec3 rst_transform_point(rst_mat4 matrix, rst_vec3 point);
RST_API rst_vec4 rst_transform_vec4(rst_mat4 matrix, rst_vec4 vector);

/* Each works on all four components; the last gives a - b. */
RST_API rst_vec4 rst_vec4_make(float x, float y, float z, float w);
RST_API rst_vec4 rst_vec4_scale(rst_vec4 vector, float factor);
RST_API rst_vec4 rst_vec4_negate(rst_vec4 vector);
RST_API rst_vec4 rst_vec4_subtract(rst_vec4 a, rst_vec4 b);

RST_END_DECLS

#endif
