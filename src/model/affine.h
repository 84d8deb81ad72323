/* Affine maps in double precision: large translations along a chain of nodes cancel exactly. */
#ifndef RST_MODEL_AFFINE_H
#define RST_MODEL_AFFINE_H

#include <rastrum/vector.h>

#include <stdbool.h>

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

static inline bool rst_mat4_mirrors(const rst_mat4 *matrix)
{
    rst_affine a = rst_affine_from_mat4(matrix);
    double determinant = 0;
    for (int k = 0; k < 3; k++) {
        determinant += a.axes[0][k] * (a.axes[1][(k + 1) % 3] * a.axes[2][(k + 2) % 3] -
                                       a.axes[1][(k + 2) % 3] * a.axes[2][(k + 1) % 3]);
    }
    return determinant < 0;
}

#endif
