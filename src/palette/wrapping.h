/* 32-bit arithmetic that is defined for all operands. */
#ifndef RST_PALETTE_WRAPPING_H
#define RST_PALETTE_WRAPPING_H

#include "base/common.h"

RST_INLINE int32_t wrap_add(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a + (uint32_t)b);
}

RST_INLINE int32_t wrap_subtract(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a - (uint32_t)b);
}

RST_INLINE int32_t wrap_multiply(int32_t a, int32_t b)
{
    return (int32_t)((uint32_t)a * (uint32_t)b);
}

/* Toward zero; -2^31 / -1 wraps, and a / 0 is 0. Small triangles divide by 0 too often for a
 * branch. */
RST_INLINE int32_t wrap_divide(int32_t a, int32_t b)
{
    if (RST_UNLIKELY(a == INT32_MIN) && b == -1) {
        return a;
    }
    int32_t zero = b == 0;
    return (a / (b | zero)) & (zero - 1);
}

#endif
