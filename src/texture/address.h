/* From texture coordinates to texel positions, along one axis. `scale` is the level's size in the
 * positions' fixed point, which has `bits` fraction bits. */
#ifndef RST_TEXTURE_ADDRESS_H
#define RST_TEXTURE_ADDRESS_H

#include "base/simd.h"

#include <rastrum/texture.h>

/* Into 0..1, whatever the input. */
RST_INLINE vfloat apply_address(vfloat coordinate, rst_address address)
{
    if (address == RST_ADDRESS_WRAP) {
        return vf_max(coordinate - vf_floor(coordinate), vf_splat(0));
    }
    if (address == RST_ADDRESS_MIRROR) {
        coordinate = vf_abs(coordinate - vf_round(coordinate * 0.5f) * 2.0f);
    }
    return vf_clamp(coordinate, 0, 1);
}

/* The first texel of a pair, counted from the border, in fixed point. */
RST_INLINE vint bilinear_position(vfloat addressed, vfloat scale, bool wraps, int bits)
{
    const float texel = (float)(1 << bits);
    vfloat position = addressed * scale + texel / 2;
    if (!wraps) {
        position = vf_min(vf_max(position, vf_splat(texel)), scale);
    }
    return vi_round(position);
}

RST_INLINE vint nearest_position(vfloat addressed, vfloat scale, int bits)
{
    return (vi_truncate(vf_min(addressed * scale, scale - (float)(1 << bits))) >> bits) + 1;
}

/* The share of a filter that does not fall on the border colour. Filtering with a border gives the
 * edge-clamped result times this, plus the colour times the rest. */
RST_INLINE vfloat share_inside(vfloat coordinate, vint size, rst_address address, bool nearest)
{
    const bool half = address == RST_ADDRESS_HALF_BORDER;
    if (address < RST_ADDRESS_BORDER || (half && nearest)) {
        return vf_splat(1);
    }
    if (nearest) {
        vmask hits =
            vm_and(vf_less_equal(vf_splat(0), coordinate), vf_less(coordinate, vf_splat(1)));
        return vf_select(hits, vf_splat(1), vf_splat(0));
    }
    const vfloat from_edge = vf_min(coordinate, 1.0f - coordinate) * vf_from_int(size);
    return vf_clamp(from_edge + 0.5f, half ? 0.5f : 0, 1);
}

#endif
