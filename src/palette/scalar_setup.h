/* Triangle set-up for one triangle at a time. */
#ifndef RST_PALETTE_SCALAR_SETUP_H
#define RST_PALETTE_SCALAR_SETUP_H

#include "palette/wrapping.h"

typedef uint32_t lane_set;

RST_INLINE lane_set lanes_splat(int32_t a)
{
    return (lane_set)a;
}

RST_INLINE lane_set lanes_less(lane_set a, lane_set b)
{
    return 0 - (lane_set)((int32_t)a < (int32_t)b);
}

RST_INLINE lane_set lanes_equal(lane_set a, lane_set b)
{
    return 0 - (lane_set)(a == b);
}

RST_INLINE lane_set lanes_min(lane_set a, lane_set b)
{
    return (lane_set)RST_MIN((int32_t)a, (int32_t)b);
}

RST_INLINE lane_set lanes_max(lane_set a, lane_set b)
{
    return (lane_set)RST_MAX((int32_t)a, (int32_t)b);
}

RST_INLINE lane_set lanes_divide(lane_set a, lane_set b)
{
    return (lane_set)wrap_divide((int32_t)a, (int32_t)b);
}

#include "palette/setup.h"

/* The walk that covers [left, right) x [top, bottom), without shades. */
RST_INLINE void set_up_rectangle(int32_t left, int32_t right, int32_t top, int32_t bottom,
                                 uint32_t walk[WALK_FIELDS])
{
    memset(walk, 0, WALK_FIELDS * sizeof *walk);
    walk[WALK_TOP] = (uint32_t)top;
    walk[WALK_BOTTOM] = (uint32_t)bottom;
    walk[WALK_MAJOR_BASE] = (uint32_t)left << 14;
    walk[WALK_LOWER_BASE] = (uint32_t)right << 14;
}

#endif
