/* Exact 32-bit division in vectors. */
#ifndef RST_PALETTE_DIVIDE_H
#define RST_PALETTE_DIVIDE_H

#include "base/simd.h"

typedef struct divisor {
    vdouble inverse[2];
    vmask zero;
} divisor;

/* A quotient that is not whole is at least 2^-31 of its size away from being so, and rounding
 * moves it by 2^-52 at most. Enlarged by 2^-40, it therefore truncates to the right number. */
RST_INLINE divisor make_divisor(vint value)
{
    vdouble one = vd_splat(1 + 0x1p-40);
    return (divisor){{one / vd_from_int(value, 0), one / vd_from_int(value, 1)},
                     vi_equal(value, vi_splat(0))};
}

/* As wrap_divide. */
RST_INLINE vint divide(vint value, divisor by)
{
    vint quotient = vi_truncate_doubles(vd_from_int(value, 0) * by.inverse[0],
                                        vd_from_int(value, 1) * by.inverse[1]);
    return vi_select(by.zero, vi_splat(0), quotient);
}

#endif
