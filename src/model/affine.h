/* Affine maps in double precision: large translations along a chain of nodes cancel exactly. */
#ifndef RST_MODEL_AFFINE_H
#define RST_MODEL_AFFINE_H

#include "math/dvec3.h"

typedef struct rst_affine {
    double axes[4][3]; /* the images of x, y and z, then the translation */
} rst_affine;

static inline rst_affine rst_affine_translation(const double by[3])
{
    return (rst_affine){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {by[0], by[1], by[2]}}};
}

static inline rst_affine rst_affine_from_mat4(const rst_mat4 *matrix)
{
    rst_affine result;
    for (int i = 0; i < 12; i++) {
        result.axes[i / 3][i % 3] = matrix->m[i / 3 * 4 + i % 3];
    }
    return result;
}

/* Whether 16 numbers, stored like rst_mat4, are finite and have 0, 0, 0, 1 as their last row. */
static inline bool rst_is_affine(const double m[16])
{
    double sum = 0;
    for (int i = 0; i < 16; i++) {
        sum += fabs(m[i]);
    }
    return isfinite(sum) && m[3] == 0 && m[7] == 0 && m[11] == 0 && m[15] == 1;
}

static inline rst_affine rst_affine_from_doubles(const double m[16])
{
    return (rst_affine){
        {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}}};
}

static inline rst_mat4 rst_affine_to_mat4(const rst_affine *affine)
{
    rst_mat4 result = RST_MAT4_IDENTITY;
    for (int i = 0; i < 12; i++) {
        result.m[i / 3 * 4 + i % 3] = (float)affine->axes[i / 3][i % 3];
    }
    return result;
}

/* `inner` first, then `outer`. */
static inline rst_affine rst_affine_multiply(const rst_affine *outer, rst_affine inner)
{
    rst_affine result;
    for (int axis = 0; axis < 4; axis++) {
        const double *v = inner.axes[axis];
        for (int k = 0; k < 3; k++) {
            result.axes[axis][k] = v[0] * outer->axes[0][k] + v[1] * outer->axes[1][k] +
                                   v[2] * outer->axes[2][k] + (axis == 3 ? outer->axes[3][k] : 0);
        }
    }
    return result;
}

/* Scales, then rotates by a quaternion of any length. */
static inline rst_affine rst_affine_rotation(rst_vec4 rotation, rst_vec3 scale)
{
    double x = rotation.x;
    double y = rotation.y;
    double z = rotation.z;
    double w = rotation.w;
    double squared = x * x + y * y + z * z + w * w;
    double s = squared > 0 ? 2 / squared : 0;
    rst_affine result = {{{1 - s * (y * y + z * z), s * (x * y + z * w), s * (x * z - y * w)},
                          {s * (x * y - z * w), 1 - s * (x * x + z * z), s * (y * z + x * w)},
                          {s * (x * z + y * w), s * (y * z - x * w), 1 - s * (x * x + y * y)}}};
    for (int k = 0; k < 3; k++) {
        result.axes[0][k] *= scale.x;
        result.axes[1][k] *= scale.y;
        result.axes[2][k] *= scale.z;
    }
    return result;
}

static inline dvec3 rst_affine_axis(const rst_affine *affine, int axis)
{
    return (dvec3){affine->axes[axis][0], affine->axes[axis][1], affine->axes[axis][2]};
}

static inline dvec3 rst_affine_point(const rst_affine *affine, dvec3 point)
{
    dvec3 sum = dvec3_scale(rst_affine_axis(affine, 0), point.x);
    sum = dvec3_add(sum, dvec3_scale(rst_affine_axis(affine, 1), point.y));
    sum = dvec3_add(sum, dvec3_scale(rst_affine_axis(affine, 2), point.z));
    return dvec3_add(sum, rst_affine_axis(affine, 3));
}

static inline double rst_affine_mean_scale(const rst_affine *a)
{
    return (dvec3_length(rst_affine_axis(a, 0)) + dvec3_length(rst_affine_axis(a, 1)) +
            dvec3_length(rst_affine_axis(a, 2))) /
           3;
}

static inline double rst_affine_determinant(const rst_affine *affine)
{
    return dvec3_dot(rst_affine_axis(affine, 0),
                     dvec3_cross(rst_affine_axis(affine, 1), rst_affine_axis(affine, 2)));
}

/* The vector that the linear part takes to `v`, times the determinant: Cramer's rule. */
static inline dvec3 rst_affine_adjugate(const rst_affine *affine, dvec3 v)
{
    const dvec3 x = rst_affine_axis(affine, 0), y = rst_affine_axis(affine, 1),
                z = rst_affine_axis(affine, 2);
    return (dvec3){dvec3_dot(v, dvec3_cross(y, z)), dvec3_dot(v, dvec3_cross(z, x)),
                   dvec3_dot(v, dvec3_cross(x, y))};
}

static inline bool rst_mat4_mirrors(const rst_mat4 *matrix)
{
    const rst_affine affine = rst_affine_from_mat4(matrix);
    return rst_affine_determinant(&affine) < 0;
}

#endif
