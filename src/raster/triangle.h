/* The exact geometry of a vector of triangles, in subpixels.
 *
 * A line or a point is a parallelogram with the corners 0, 1, 2 and 1 + 2 - 0. Its side from 0 to 2
 * is upright or level, so its box and two edges bound it. */
#ifndef RST_RASTER_TRIANGLE_H
#define RST_RASTER_TRIANGLE_H

#include "base/simd.h"
#include "raster/raster.h"

/* Where the samples lie, in eighths of a pixel from its centre. The fifth is the centre. */
static const int8_t sample_x[MAX_SAMPLES] = {-1, 3, -3, 1, 0};
static const int8_t sample_y[MAX_SAMPLES] = {-3, -1, 1, 3, 0};

enum {
    SAMPLE_UNIT = SUBPIXELS / 8,
    MAX_SAMPLE_OFFSET = 3 * SAMPLE_UNIT
};

typedef struct vtriangle {
    vint x[3], y[3];
} vtriangle;

/* Right and bottom are excluded. */
typedef struct vrect {
    vint left, top, right, bottom;
} vrect;

RST_INLINE vint to_subpixels(vfloat pixels)
{
    return vi_round(pixels * SUBPIXELS);
}

RST_INLINE vfloat snap(vfloat pixels)
{
    return vf_round(pixels * SUBPIXELS) * (1.0f / SUBPIXELS);
}

/* The first pixel whose centre is not before the position. */
RST_INLINE vint pixel_from(vint subpixels)
{
    return (subpixels + (SUBPIXELS - 1)) >> SUBPIXEL_BITS;
}

/* A number too large for a lane: low + high * 2^32, both parts signed. */
typedef struct vwide {
    vint low, high;
} vwide;

/* a * x + b * y + c, for factors below 2^25. The lanes wrap to the exact low part, and floats come
 * close enough to tell how often they did. */
RST_INLINE vwide wide_dot(vint a, vint x, vint b, vint y, vint c)
{
    vint low = (vint)((vuint)a * (vuint)x + (vuint)b * (vuint)y + (vuint)c);
    vfloat estimate = vf_from_int(a) * vf_from_int(x) + vf_from_int(b) * vf_from_int(y);
    return (vwide){low, vi_round((estimate - vf_from_int(low)) * 0x1p-32f)};
}

RST_INLINE vfloat wide_to_float(vwide number)
{
    return vf_from_int(number.high) * 0x1p32f + vf_from_int(number.low);
}

/* Twice the area, positive when clockwise on the screen. Its sign is exact. */
RST_INLINE vfloat triangle_area(const vtriangle *t)
{
    return wide_to_float(wide_dot(t->x[1] - t->x[0], t->y[2] - t->y[0], t->x[0] - t->x[2],
                                  t->y[1] - t->y[0], vi_splat(0)));
}

RST_INLINE vint least_of_three(const vint values[3])
{
    return vi_min(vi_min(values[0], values[1]), values[2]);
}

RST_INLINE vint greatest_of_three(const vint values[3])
{
    return vi_max(vi_max(values[0], values[1]), values[2]);
}

RST_INLINE vrect triangle_extent(const vtriangle *t)
{
    return (vrect){least_of_three(t->x), least_of_three(t->y), greatest_of_three(t->x),
                   greatest_of_three(t->y)};
}

RST_INLINE void pixel_range(const vint corners[3], bool parallelogram, int32_t margin, vint *first,
                            vint *end)
{
    vint least = least_of_three(corners) - margin;
    vint greatest = greatest_of_three(corners) + margin;
    if (parallelogram) {
        vint fourth = corners[1] + corners[2] - corners[0];
        /* Along a line, its first end counts and its last does not, whichever way it runs. */
        vmask along = vi_equal(corners[2], corners[0]);
        vint backwards = vi_select(vi_less(corners[1], corners[0]), vi_splat(1), vi_splat(0));
        least = vi_select(along, least + margin + backwards, vi_min(least, fourth - margin));
        greatest =
            vi_select(along, greatest - margin + backwards, vi_max(greatest, fourth + margin));
    }
    *first = pixel_from(least);
    *end = pixel_from(greatest);
}

/* The pixels within `limit` that may have a sample inside. */
RST_INLINE vrect triangle_pixels(const vtriangle *t, bool parallelogram, bool multisampled,
                                 rst_rect limit)
{
    int32_t margin = multisampled ? MAX_SAMPLE_OFFSET : 0;
    vrect box;
    pixel_range(t->x, parallelogram, margin, &box.left, &box.right);
    pixel_range(t->y, parallelogram, margin, &box.top, &box.bottom);
    return (vrect){vi_max(box.left, vi_splat(limit.left)), vi_max(box.top, vi_splat(limit.top)),
                   vi_min(box.right, vi_splat(limit.right)),
                   vi_min(box.bottom, vi_splat(limit.bottom))};
}

RST_INLINE vmask rect_has_pixels(vrect box)
{
    return vm_and(vi_less(box.left, box.right), vi_less(box.top, box.bottom));
}

#endif
