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
RST_INLINE vint bilinear_position(vfloat addressed, vfloat scale, rst_address address, int bits)
{
    const float texel = (float)(1 << bits);
    vfloat position = addressed * scale + texel / 2;
    if (address != RST_ADDRESS_WRAP) {
        position = vf_min(vf_max(position, vf_splat(texel)), scale);
    }
    return vi_round(position);
}

RST_INLINE vint nearest_position(vfloat addressed, vfloat scale, int bits)
{
    return (vi_truncate(vf_min(addressed * scale, scale - (float)(1 << bits))) >> bits) + 1;
}

#endif
