/* The classic Moller-Trumbore test. Its first half rejects nearly all of a mesh, so the pickers run
 * that on a vector of faces at a time, and the whole test on the few that remain. */
#ifndef RST_PICK_CLASSIC_TRIANGLE_H
#define RST_PICK_CLASSIC_TRIANGLE_H

#include "math/lanes.h"

#include <rastrum/classic_pick.h>

typedef struct first_half {
    lane_vec3 edge1, edge2, to_origin;
    lane_double determinant[LANE_PARTS], u[LANE_PARTS];
    lane_float reciprocal;
} first_half;

RST_INLINE lane_vec3 rounded_cross(lane_vec3 a, lane_vec3 b)
{
    lane_vec3 cross;
    LANE_ROUND(cross.x, WIDE(a.y) * WIDE(b.z) - WIDE(a.z) * WIDE(b.y));
    LANE_ROUND(cross.y, WIDE(a.z) * WIDE(b.x) - WIDE(a.x) * WIDE(b.z));
    LANE_ROUND(cross.z, WIDE(a.x) * WIDE(b.y) - WIDE(a.y) * WIDE(b.x));
    return cross;
}

RST_INLINE lane_double dot_zyx(lane_vec3 a, lane_vec3 b, int part)
{
    return WIDE(a.z) * WIDE(b.z) + WIDE(a.y) * WIDE(b.y) + WIDE(a.x) * WIDE(b.x);
}

RST_INLINE first_half start_test(rst_classic_ray ray, lane_vec3 v0, lane_vec3 v1, lane_vec3 v2)
{
    first_half out = {.edge1 = lane_vec3_subtract(v1, v0),
                      .edge2 = lane_vec3_subtract(v2, v0),
                      .to_origin = lane_vec3_subtract(lane_vec3_splat(ray.origin), v0)};
    lane_vec3 p = rounded_cross(lane_vec3_splat(ray.direction), out.edge2);
    RST_UNROLL
    for (int part = 0; part < LANE_PARTS; part++) {
        out.determinant[part] = dot_zyx(p, out.edge1, part);
    }
    LANE_ROUND(out.reciprocal, 1 / out.determinant[part]);
    RST_UNROLL
    for (int part = 0; part < LANE_PARTS; part++) {
        out.u[part] = dot_zyx(out.to_origin, p, part) * WIDE(out.reciprocal);
    }
    return out;
}

#endif
