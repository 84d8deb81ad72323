/* The arithmetic of transforming, skinning and culling, for single calls and arrays alike.
 *
 * The classic math computes in double and rounds to float at set points. One operation on floats
 * gives the same bits as in double and then rounded, so those are written in float. */
#ifndef RST_MATH_FORMULAS_H
#define RST_MATH_FORMULAS_H

#include "math/lanes.h"

#include <rastrum/camera.h>

/* One output of the 16 entries `m` applied to v. The order of the sum decides its last bit: the
 * four hexadecimal digits of `order` name the terms, first to last. */
RST_INLINE lane_float weighted_sum(const lane_float *m, int output, const lane_float *v, int order)
{
    int a = order >> 12, b = order >> 8 & 3, c = order >> 4 & 3, d = order & 3;
    const lane_float *row = m + output;
    lane_float sum;
    LANE_ROUND(sum, WIDE(v[a]) * WIDE(row[4 * a]) + WIDE(v[b]) * WIDE(row[4 * b]) +
                        WIDE(v[c]) * WIDE(row[4 * c]) + WIDE(v[d]) * WIDE(row[4 * d]));
    return sum;
}

RST_INLINE lane_vec3 transformed_point(const lane_float *m, lane_vec3 point)
{
    const lane_float v[4] = {point.x, point.y, point.z, lane_splat(1)};
    return (lane_vec3){weighted_sum(m, 0, v, 0x2103), weighted_sum(m, 1, v, 0x2013),
                       weighted_sum(m, 2, v, 0x2013)};
}

RST_INLINE void transform_vec4(const lane_float *m, const lane_float v[4], lane_float out[4])
{
    RST_UNROLL
    for (int output = 0; output < 4; output++) {
        out[output] = weighted_sum(m, output, v, output == 0 ? 0x3210 : 0x3021);
    }
}

RST_INLINE lane_vec3 skin_first(lane_vec3 point, lane_float weight)
{
    return (lane_vec3){weight * point.x, weight * point.y, weight * point.z};
}

/* The original keeps the x product unrounded, and only that one. */
RST_INLINE lane_vec3 skin_add(lane_vec3 sum, lane_vec3 point, lane_float weight)
{
    LANE_ROUND(sum.x, WIDE(sum.x) + WIDE(weight) * WIDE(point.x));
    return (lane_vec3){sum.x, sum.y + weight * point.y, sum.z + weight * point.z};
}

RST_INLINE lane_vec3 skin_finish(lane_vec3 sum)
{
    return skin_first(sum, lane_splat(1.0f / 255));
}

/* Above 0 if a box around `center`, grown by `radius`, lies outside a plane. The slack covers the
 * rounding of the plane and of this sum. It is NaN for a shape that is. */
RST_INLINE lane_float distance_outside(const rst_frustum *frustum, lane_vec3 center,
                                       const lane_vec3 *half_size, lane_float radius)
{
    lane_float size = radius;
    if (half_size) {
        size += half_size->x + half_size->y + half_size->z;
    }
    lane_float slack =
        (lane_abs(center.x) + lane_abs(center.y) + lane_abs(center.z) + size) * 0x1p-20f;
    lane_float farthest = lane_splat(-__builtin_inff());
    RST_UNROLL
    for (int i = 0; i < 6; i++) {
        rst_vec4 p = frustum->planes[i];
        lane_float distance = center.x * p.x + center.y * p.y + center.z * p.z + p.w;
        if (half_size) {
            distance -= half_size->x * __builtin_fabsf(p.x) + half_size->y * __builtin_fabsf(p.y) +
                        half_size->z * __builtin_fabsf(p.z);
        }
        farthest = lane_max(distance, farthest);
    }
    return farthest - (radius + slack);
}

RST_INLINE lane_float sphere_outside(const rst_frustum *frustum, lane_vec3 center,
                                     lane_float radius)
{
    return distance_outside(frustum, center, NULL, radius);
}

RST_INLINE lane_float box_outside(const rst_frustum *frustum, lane_vec3 min, lane_vec3 max)
{
    lane_vec3 half = {(max.x - min.x) * 0.5f, (max.y - min.y) * 0.5f, (max.z - min.z) * 0.5f};
    lane_vec3 center = {min.x + half.x, min.y + half.y, min.z + half.z};
    return distance_outside(frustum, center, &half, lane_splat(0));
}

#endif
