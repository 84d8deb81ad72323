/* Three-component vectors in double, whose range holds any product of a few floats. */
#ifndef RST_MATH_DVEC3_H
#define RST_MATH_DVEC3_H

#include "base/common.h"

#include <rastrum/vector.h>

#include <math.h>

typedef struct dvec3 {
    double x, y, z;
} dvec3;

RST_INLINE dvec3 dvec3_from(rst_vec3 a)
{
    return (dvec3){a.x, a.y, a.z};
}

RST_INLINE rst_vec3 dvec3_round(dvec3 a)
{
    return (rst_vec3){(float)a.x, (float)a.y, (float)a.z};
}

RST_INLINE dvec3 dvec3_add(dvec3 a, dvec3 b)
{
    return (dvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

RST_INLINE dvec3 dvec3_subtract(dvec3 a, dvec3 b)
{
    return (dvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

RST_INLINE dvec3 dvec3_scale(dvec3 a, double factor)
{
    return (dvec3){a.x * factor, a.y * factor, a.z * factor};
}

RST_INLINE double dvec3_dot(dvec3 a, dvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

RST_INLINE dvec3 dvec3_cross(dvec3 a, dvec3 b)
{
    return (dvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

RST_INLINE double dvec3_length(dvec3 a)
{
    return sqrt(dvec3_dot(a, a));
}

RST_INLINE dvec3 dvec3_unit(dvec3 a)
{
    return dvec3_scale(a, 1 / dvec3_length(a));
}

/* The first three weights that give one output of a matrix. */
RST_INLINE dvec3 dvec3_row(const rst_mat4 *matrix, int row)
{
    return (dvec3){matrix->m[row], matrix->m[4 + row], matrix->m[8 + row]};
}

#endif
