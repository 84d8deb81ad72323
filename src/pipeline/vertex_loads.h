/* Reads positions into vectors, without reading past the end of their array. */
#ifndef RST_PIPELINE_VERTEX_LOADS_H
#define RST_PIPELINE_VERTEX_LOADS_H

#include "base/simd.h"

/* Reads no further than z. */
RST_INLINE void load_xyz(vfloat point[4], vaddresses from)
{
    vf_load_short_records(point, from);
    from.base = (const float *)from.base + 2;
    point[2] = (vfloat)vi_load_each(from);
    point[3] = vf_splat(1);
}

/* Elements `first` onward of `count`; past the end, the last again. w is junk without `has_w`. */
RST_INLINE void load_points(vfloat point[4], const char *data, size_t stride, size_t first,
                            size_t count, bool has_w)
{
    const char *start = data + first * stride;
    if (RST_LIKELY(first + RST_LANES < count && stride != 0)) {
        vf_load_records(point, (vaddresses){start, stride});
        return;
    }
    uint32_t lanes[RST_LANES];
    vi_store(lanes, vi_min(vi_ramp(), vi_splat((int32_t)RST_MIN(count - first, RST_LANES) - 1)));
    if (has_w) {
        vf_load_records(point, (vaddresses){start, stride, lanes, 1});
    } else {
        load_xyz(point, (vaddresses){start, stride, lanes, 1});
    }
}

#endif
