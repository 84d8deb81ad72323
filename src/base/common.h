/* Small macros used throughout the library. */
#ifndef RST_BASE_COMMON_H
#define RST_BASE_COMMON_H

#include <rastrum/simd/variants.h>

#include <float.h>
#include <string.h>

/* cmake/Options.cmake undoes a host project's options. This stops those that get past it. */
#if defined(__FAST_MATH__) || __FINITE_MATH_ONLY__ || defined(__ASSOCIATIVE_MATH__) || \
    defined(__RECIPROCAL_MATH__) || defined(__NO_SIGNED_ZEROS__)
#error "Rastrum cannot give the same bits with -ffast-math or any of its parts"
#endif
_Static_assert(FLT_EVAL_METHOD == 0 || FLT_EVAL_METHOD == 16,
               "Rastrum cannot give the same bits with x87 arithmetic: use -msse2 -mfpmath=sse");
_Static_assert(sizeof 1.0 == 8,
               "Rastrum cannot give the same bits with single-precision constants");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Rastrum needs a little-endian CPU");

#define RST_NOINLINE __attribute__((noinline))
#define RST_NO_UNROLL _Pragma("GCC unroll 1")
#define RST_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define RST_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Hides where a pointer came from, so that what it points to is read afresh and not kept in more
 * registers than there are. */
#define RST_FORGET(pointer) __asm__("" : "+r"(pointer))

#define RST_CACHE_LINE 64

/* Asks for the bytes that lie `distance` on, ahead of their use. They need not exist. */
RST_INLINE void rst_prefetch(const void *memory, size_t distance, size_t bytes, bool for_writing)
{
    for (size_t at = distance; at < distance + bytes; at += RST_CACHE_LINE) {
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): a pointer could not go past its array */
        const void *line = (const void *)((uintptr_t)memory + at);
        if (for_writing) {
            __builtin_prefetch(line, 1);
        } else {
            __builtin_prefetch(line, 0);
        }
    }
}

#define RST_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define RST_MIN(a, b) ((a) < (b) ? (a) : (b))
#define RST_MAX(a, b) ((a) > (b) ? (a) : (b))
#define RST_CLAMP(value, low, high) RST_MIN(RST_MAX(value, low), high)

/* Returns from the calling function if the expression gives an error. */
#define RST_TRY(expression)                    \
    do {                                       \
        const rst_result tried = (expression); \
        if (tried != RST_OK) {                 \
            return tried;                      \
        }                                      \
    } while (0)

/* Returns RST_ERR_ARGUMENT with a printf-style message unless the condition holds. */
#define RST_REQUIRE(ctx, condition, ...)                  \
    do {                                                  \
        if (RST_UNLIKELY(!(condition))) {                 \
            rst_fail(ctx, RST_ERR_ARGUMENT, __VA_ARGS__); \
            return RST_ERR_ARGUMENT;                      \
        }                                                 \
    } while (0)

static inline rst_result rst_out_of_memory(rst_context *ctx)
{
    rst_fail(ctx, RST_ERR_MEMORY, "out of memory");
    return RST_ERR_MEMORY;
}

static inline bool rst_size_is_valid(int32_t width, int32_t height)
{
    return width >= 1 && width <= RST_MAX_SIZE && height >= 1 && height <= RST_MAX_SIZE;
}

static inline size_t rst_round_up(size_t value, size_t multiple)
{
    return (value + multiple - 1) / multiple * multiple;
}

static inline uint32_t rst_float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float rst_bits_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
