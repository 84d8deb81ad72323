/* One source, built once for each instruction set. CMake's rastrum_shader_sources does that, and
 * defines RST_KERNEL_ISA for each build:
 *
 *     void RST_KERNEL(wave)(rst_vertices *v) {...}                  in that source
 *
 *     RST_DECLARE_VARIANTS(rst_vertex_fn, wave);                    anywhere else
 *     const rst_vertex_shader shader = {wave_portable, RST_VARIANTS(wave), ...}; */
#ifndef RASTRUM_SIMD_VARIANTS_H
#define RASTRUM_SIMD_VARIANTS_H

#include <rastrum/base.h>

#define RST_JOIN_(name, isa) name##_##isa
#define RST_JOIN(name, isa) RST_JOIN_(name, isa)
#define RST_KERNEL(name) RST_JOIN(name, RST_KERNEL_ISA)

#define RST_DECLARE_VARIANTS(type, name) \
    extern type name##_portable, name##_sse41, name##_avx2, name##_avx512, name##_neon, name##_wasm

/* clang-format off */
#if defined(__x86_64__)
#define RST_VARIANTS(name) \
    {[RST_ISA_SSE41] = name##_sse41, [RST_ISA_AVX2] = name##_avx2, [RST_ISA_AVX512] = name##_avx512}
#elif defined(__aarch64__)
#define RST_VARIANTS(name) {[RST_ISA_NEON] = name##_neon}
#elif defined(__wasm__)
#define RST_VARIANTS(name) {[RST_ISA_WASM] = name##_wasm}
#else
#define RST_VARIANTS(name) {NULL}
#endif
/* clang-format on */

/* A build with RST_COMPACT puts size and compile time before speed, so it leaves inlining and
 * unrolling to the compiler. */
#ifdef RST_COMPACT
#define RST_INLINE static inline
#define RST_UNROLL
#else
#define RST_INLINE static inline __attribute__((always_inline))
#define RST_UNROLL _Pragma("GCC unroll 16")
#endif

#endif
