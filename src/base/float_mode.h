/* Shields arithmetic from the host's rounding, flush-to-zero and trap settings. */
#ifndef RST_BASE_FLOAT_MODE_H
#define RST_BASE_FLOAT_MODE_H

#include <stdint.h>

#if defined(__x86_64__)

#define RST_FLOAT_DEFAULT 0x1f80u
#define RST_FLOAT_STICKY_FLAGS 0x3fu

static inline uint32_t rst_float_mode_read(void)
{
    uint32_t mode = 0;
    __asm__ volatile("stmxcsr %0" : "=m"(mode) : : "memory");
    return mode;
}

static inline void rst_float_mode_write(uint32_t mode)
{
    __asm__ volatile("ldmxcsr %0" : : "m"(mode) : "memory");
}

#elif defined(__aarch64__)

#define RST_FLOAT_DEFAULT 0u
#define RST_FLOAT_STICKY_FLAGS 0u

static inline uint32_t rst_float_mode_read(void)
{
    uint64_t mode = 0;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode) : : "memory");
    return (uint32_t)mode;
}

static inline void rst_float_mode_write(uint32_t mode)
{
    __asm__ volatile("msr fpcr, %0" : : "r"((uint64_t)mode) : "memory");
}

#elif defined(__wasm__) /* has one mode only */

#define RST_FLOAT_DEFAULT 0u
#define RST_FLOAT_STICKY_FLAGS 0u

static inline uint32_t rst_float_mode_read(void)
{
    return RST_FLOAT_DEFAULT;
}

static inline void rst_float_mode_write(uint32_t mode)
{
    (void)mode;
}

#else

#include <fenv.h>

#define RST_FLOAT_DEFAULT ((uint32_t)FE_TONEAREST)
#define RST_FLOAT_STICKY_FLAGS 0u

static inline uint32_t rst_float_mode_read(void)
{
    return (uint32_t)fegetround();
}

static inline void rst_float_mode_write(uint32_t mode)
{
    fesetround((int)mode);
}

#endif

static inline uint32_t rst_float_mode_enter(void)
{
    uint32_t host = rst_float_mode_read() & ~RST_FLOAT_STICKY_FLAGS;
    if (__builtin_expect(host != RST_FLOAT_DEFAULT, 0)) {
        rst_float_mode_write(RST_FLOAT_DEFAULT);
    }
    return host;
}

static inline void rst_float_mode_leave(const uint32_t *host)
{
    if (__builtin_expect(*host != RST_FLOAT_DEFAULT, 0)) {
        rst_float_mode_write(*host);
    }
}

/* The first statement of a public function that computes with floats. The compiler orders memory
 * accesses against it, but not arithmetic on values that arrive or leave in registers: keep that
 * in a function that is not inlined, or pass the values through RST_FLOAT_PIN. */
#define RST_FLOAT_SCOPE                                                                     \
    const uint32_t host_float_mode __attribute__((cleanup(rst_float_mode_leave), unused)) = \
        rst_float_mode_enter()

#define RST_FLOAT_PIN(variable) __asm__ volatile("" : : "r"(&(variable)) : "memory")

#endif
