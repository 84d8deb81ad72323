/* Half-floats (IEEE 754 binary16), two to a lane. Textures hold only finite ones. */
#ifndef RST_TEXTURE_HALF_H
#define RST_TEXTURE_HALF_H

#include "base/simd.h"

#define HALF_MAX 65504.0f

/* A half's fields, moved to their places in a float, give its value divided by this. */
#define HALF_SCALE 0x1p112f

/* The low (0) or high (1) half of each lane, divided by HALF_SCALE. The multiply-add picks the half
 * and shifts it left by 13; the mask clears the copies of its sign. */
RST_INLINE vfloat vf_from_half_unscaled(vint halves, int which)
{
    vint shifted = vi_dot_shorts((vshort)halves, (vshort)vi_splat(1 << (13 + 16 * which)));
    return (vfloat)((vuint)shifted & 0x8fffffffu);
}

RST_INLINE vfloat vf_from_half(vint halves, int which)
{
    return vf_from_half_unscaled(halves, which) * HALF_SCALE;
}

/* Into -limit..limit; NaN gives 0. */
RST_INLINE vfloat vf_finite(vfloat value, float limit)
{
    return vf_select(vf_equal(value, value), vf_clamp(value, -limit, limit), vf_splat(0));
}

/* The nearest finite half, in the low 16 bits; NaN gives 0. Adding 2^13 times the value's power of
 * two (of 2^-14 at least, for subnormals) makes the FPU round to 11 bits, which end the sum. */
RST_INLINE vint vi_to_half(vfloat value)
{
    vfloat size = vf_min(vf_max(vf_abs(value), vf_splat(0)), vf_splat(HALF_MAX));
    vint power = vi_max((vint)size & 0x7f800000, vi_splat(113 << 23));
    vint magic = power + (13 << 23);
    vint bits = ((vint)(size + (vfloat)magic) - magic) + ((power >> 13) - (113 << 10));
    return vi_select(vf_less(value, vf_splat(0)), bits | 0x8000, bits);
}

RST_INLINE vint vi_to_halves(vfloat low, vfloat high)
{
    return vi_to_half(low) | (vint)((vuint)vi_to_half(high) << 16);
}

#endif
