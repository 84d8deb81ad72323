/* Weighted sums over 2 x 2 four-byte texels in each lane, one channel at a time, in 16 bits. */
#ifndef RST_TEXTURE_QUADS_H
#define RST_TEXTURE_QUADS_H

#include "base/simd.h"

/* What the byte 255 becomes. */
enum {
    BYTE_ONE = 255 * 127, /* through widen */
    LINEAR_ONE = 29529,   /* and then through decode_srgb */
    QUICK_LINEAR_ONE = 28807,
};

/* The top and the bottom row. A lane holds two channels of the left texel, then those of the right
 * one. */
typedef struct byte_quad {
    vbyte blue_green[2], red_alpha[2];
} byte_quad;

/* In each group, `low` has the texel pairs of lanes 0 and 1, and `high` those of 2 and 3. */
RST_INLINE void set_quad_row(byte_quad *quad, int row, vint low, vint high)
{
    low = (vint)VB_SHUFFLE(low, 0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    high = (vint)VB_SHUFFLE(high, 0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15);
    quad->blue_green[row] = (vbyte)vi_zip_low_pairs(low, high);
    quad->red_alpha[row] = (vbyte)vi_zip_high_pairs(low, high);
}

/* The first or the second of a row's channels. */
RST_INLINE vshort widen(vbyte row, int second)
{
    return vs_dot_bytes(row, (vbyte)vs_splat(second ? 127 << 8 : 127));
}

/* The sRGB curve as a * x + t^2 * q(t), where t is how far x lies past the curve's straight part.
 * The minimax q leaves an error of 0.07 steps of the encoded byte with `precise`, else 0.32. */
RST_INLINE vshort decode_srgb(vshort x, bool precise)
{
    const vshort t = vs_max(x - vs_splat(precise ? 1343 : 1623), vs_splat(0));
    const vshort slope =
        precise ? vs_multiply_fraction(t, vs_splat(-3488)) + 15368 : vs_splat(9446);
    const vshort q = vs_multiply_fraction(slope, t) + vs_splat(precise ? 18922 : 21203);
    return vs_multiply_fraction(vs_multiply_fraction(q, t), t) +
           vs_multiply_fraction(x, vs_splat(precise ? 2318 : 2332));
}

RST_INLINE vint weighted_sum(vshort top, vshort bottom, const vint weights[2])
{
    return vi_dot_shorts(top, (vshort)weights[0]) + vi_dot_shorts(bottom, (vshort)weights[1]);
}

#endif
