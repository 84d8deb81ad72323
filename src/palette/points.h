/* Vector algebra on integer points, wrapping at 32 bits. */
#ifndef RST_PALETTE_POINTS_H
#define RST_PALETTE_POINTS_H

#include "palette/wrapping.h"

#include <rastrum/palette.h>

RST_INLINE rst_palette_point point_add(rst_palette_point a, rst_palette_point b)
{
    return (rst_palette_point){wrap_add(a.x, b.x), wrap_add(a.y, b.y), wrap_add(a.z, b.z)};
}

RST_INLINE rst_palette_point point_subtract(rst_palette_point a, rst_palette_point b)
{
    return (rst_palette_point){wrap_subtract(a.x, b.x), wrap_subtract(a.y, b.y),
                               wrap_subtract(a.z, b.z)};
}

RST_INLINE int32_t point_dot(rst_palette_point a, rst_palette_point b)
{
    return wrap_add(wrap_add(wrap_multiply(a.x, b.x), wrap_multiply(a.y, b.y)),
                    wrap_multiply(a.z, b.z));
}

RST_INLINE rst_palette_point point_cross(rst_palette_point a, rst_palette_point b)
{
    return (rst_palette_point){wrap_subtract(wrap_multiply(a.y, b.z), wrap_multiply(a.z, b.y)),
                               wrap_subtract(wrap_multiply(a.z, b.x), wrap_multiply(a.x, b.z)),
                               wrap_subtract(wrap_multiply(a.x, b.y), wrap_multiply(a.y, b.x))};
}

#endif
