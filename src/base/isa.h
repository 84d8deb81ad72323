/* Run-time choice among the builds of a kernel source.
 *
 * A module gathers its kernels in a struct of function pointers:
 *
 *     RST_DECLARE_KERNELS(rst_foo_kernels, rst_foo);         in a header
 *     const rst_foo_kernels RST_KERNEL(rst_foo) = {...};     in the kernel source
 *     RST_SELECT_KERNELS(rst_foo, isa)->draw(...);           anywhere else
 *
 * Kernel sources that call each other wrap those names in RST_KERNEL too. */
#ifndef RST_BASE_ISA_H
#define RST_BASE_ISA_H

#include <rastrum/simd/variants.h>

#define RST_DECLARE_KERNELS(type, name) RST_DECLARE_VARIANTS(const type, name)

/* The build defines RST_WITH_... as 1 for the instruction sets that it holds, and as 0 for the
 * rest, whose kernels must not be named. */
#define RST_CASE_0(test, kernels, otherwise) (otherwise)
#define RST_CASE_1(test, kernels, otherwise) ((test) ? &(kernels) : (otherwise))
#define RST_CASE(with, ...) RST_JOIN(RST_CASE, with)(__VA_ARGS__)

/* clang-format off */
#define RST_SELECT_KERNELS(name, isa)                                 \
    RST_CASE(RST_WITH_AVX512, (isa) == RST_ISA_AVX512, name##_avx512, \
    RST_CASE(RST_WITH_AVX2, (isa) == RST_ISA_AVX2, name##_avx2,       \
    RST_CASE(RST_WITH_SSE41, (isa) == RST_ISA_SSE41, name##_sse41,    \
    RST_CASE(RST_WITH_NEON, (isa) == RST_ISA_NEON, name##_neon,       \
    RST_CASE(RST_WITH_WASM, (isa) == RST_ISA_WASM, name##_wasm,       \
    ((void)(isa), &name##_portable))))))
/* clang-format on */

/* Resolves RST_ISA_AUTO; false when the choice is not available. */
bool rst_isa_choose(rst_isa wanted, rst_isa *chosen);

#endif
