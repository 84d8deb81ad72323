/* Keeps infinities and NaN out of results. */
#ifndef RST_MATH_FINITE_H
#define RST_MATH_FINITE_H

#include "base/common.h"

/* Whether every float of an object made of floats is finite. */
static inline bool rst_all_finite(const void *floats, size_t bytes)
{
    bool finite = true;
    for (size_t at = 0; at < bytes; at += sizeof(float)) {
        uint32_t bits;
        memcpy(&bits, (const char *)floats + at, sizeof bits);
        finite &= (bits & 0x7f800000) != 0x7f800000;
    }
    return finite;
}

/* Copies such an object to `out`, or fails and writes nothing. `what` names it in the message. */
static inline rst_result rst_store_finite(rst_context *ctx, const char *what, void *out,
                                          const void *floats, size_t bytes)
{
    RST_REQUIRE(ctx, out, "the output for the %s is NULL", what);
    RST_REQUIRE(ctx, rst_all_finite(floats, bytes), "the %s would not be finite", what);
    memcpy(out, floats, bytes);
    return RST_OK;
}

#endif
