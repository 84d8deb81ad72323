/* Lets a formula be written once for a single call and for its array form, so that both have the
 * same bits. A `lane_float` is a vector in kernel sources and one float elsewhere. Its lanes widen
 * to LANE_PARTS values of `lane_double`. */
#ifndef RST_MATH_LANES_H
#define RST_MATH_LANES_H

#include "base/common.h"

#include <rastrum/vector.h>

#ifdef RST_KERNEL_ISA

#include "base/simd.h"

#define LANE_PARTS 2
typedef vfloat lane_float;
typedef vdouble lane_double;

#define lane_splat vf_splat
#define lane_abs vf_abs
#define lane_max vf_max
#define lane_widen vd_from_float
#define lane_narrow(parts) vf_from_doubles((parts)[0], (parts)[1])

#else

#define LANE_PARTS 1
typedef float lane_float;
typedef double lane_double;

#define lane_splat(value) (value)
#define lane_abs __builtin_fabsf
#define lane_max RST_MAX
#define lane_widen(value, part) ((void)(part), (double)(value))
#define lane_narrow(parts) ((float)(parts)[0])

#endif

/* Sets `result` to an expression in double, rounded to float. In it, WIDE(x) widens a lane_float.
 */
#define LANE_ROUND(result, expression)                  \
    do {                                                \
        lane_double parts[LANE_PARTS];                  \
        RST_UNROLL                                      \
        for (int part = 0; part < LANE_PARTS; part++) { \
            parts[part] = (expression);                 \
        }                                               \
        (result) = lane_narrow(parts);                  \
    } while (0)
#define WIDE(value) lane_widen(value, part)

typedef struct lane_vec3 {
    lane_float x, y, z;
} lane_vec3;

RST_INLINE lane_vec3 lane_vec3_splat(rst_vec3 a)
{
    return (lane_vec3){lane_splat(a.x), lane_splat(a.y), lane_splat(a.z)};
}

RST_INLINE lane_vec3 lane_vec3_subtract(lane_vec3 a, lane_vec3 b)
{
    return (lane_vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

#endif
