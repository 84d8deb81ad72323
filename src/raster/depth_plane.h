/* Depth across a triangle.
 *
 * Coverage needs snapped corners, but their plane misses the true one by the slope times 1/512
 * pixel. So Z and distance come from the corners as given. A sliver is the exception: snapping can
 * make it cover a pixel many of its own widths away, where its plane says nothing about it. It
 * keeps the snapped plane, whose values lie between those of the corners. */
#ifndef RST_RASTER_DEPTH_PLANE_H
#define RST_RASTER_DEPTH_PLANE_H

#include "base/simd.h"

/* A value at each corner. X and Y are in subpixels. */
typedef struct vcorner_values {
    vfloat x[3], y[3], value[3];
} vcorner_values;

RST_INLINE vfloat corner_area(const vcorner_values *c)
{
    return (c->x[1] - c->x[0]) * (c->y[2] - c->y[0]) - (c->x[2] - c->x[0]) * (c->y[1] - c->y[0]);
}

/* Snapping changes twice the area by no more than the sum below. Slivers are the triangles with
 * less than twice that, so up to about 1/64 pixel wide. Returns the lanes that it snapped. */
RST_INLINE vmask snap_slivers(vcorner_values *c, bool snaps_all)
{
    vfloat sides = (vf_abs(c->x[1] - c->x[0]) + vf_abs(c->y[1] - c->y[0])) +
                   (vf_abs(c->x[2] - c->x[0]) + vf_abs(c->y[2] - c->y[0]));
    vmask snapped =
        vf_less_equal(vf_abs(corner_area(c)), sides * 2.0f + (snaps_all ? __builtin_inff() : 4.0f));
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        c->x[k] = vf_select(snapped, vf_round(c->x[k]), c->x[k]);
        c->y[k] = vf_select(snapped, vf_round(c->y[k]), c->y[k]);
    }
    return snapped;
}

typedef struct vplane {
    vfloat value, dx, dy; /* the slopes are for one subpixel */
} vplane;

/* The plane through the corners, with its value at (x, y). It works in doubles, because a floor's
 * reversed Z may be 1 at a corner and 1e-5 here. */
RST_INLINE vplane solve_plane(const vcorner_values *c, vfloat x, vfloat y)
{
    typedef double doubles __attribute__((vector_size(RST_LANES * sizeof(double))));
#define WIDEN(lanes) __builtin_convertvector(lanes, doubles)
    const doubles x1 = WIDEN(c->x[1]) - WIDEN(c->x[0]);
    const doubles y1 = WIDEN(c->y[1]) - WIDEN(c->y[0]);
    const doubles x2 = WIDEN(c->x[2]) - WIDEN(c->x[0]);
    const doubles y2 = WIDEN(c->y[2]) - WIDEN(c->y[0]);
    const doubles v1 = WIDEN(c->value[1]) - WIDEN(c->value[0]);
    const doubles v2 = WIDEN(c->value[2]) - WIDEN(c->value[0]);
    const doubles per_area = 1.0 / (x1 * y2 - x2 * y1);
    const doubles dx = (v1 * y2 - v2 * y1) * per_area;
    const doubles dy = (v2 * x1 - v1 * x2) * per_area;
    const doubles value =
        WIDEN(c->value[0]) + ((WIDEN(x) - WIDEN(c->x[0])) * dx + (WIDEN(y) - WIDEN(c->y[0])) * dy);
#undef WIDEN
    return (vplane){__builtin_convertvector(value, vfloat), __builtin_convertvector(dx, vfloat),
                    __builtin_convertvector(dy, vfloat)};
}

#endif
