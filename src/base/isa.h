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

#include <rastrum/base.h>

#define RST_JOIN_(name, isa) name##_##isa
#define RST_JOIN(name, isa) RST_JOIN_(name, isa)
#define RST_KERNEL(name) RST_JOIN(name, RST_KERNEL_ISA)

#if defined(__x86_64__)

#define RST_DECLARE_KERNELS(type, name) \
    extern const type name##_portable, name##_sse41, name##_avx2, name##_avx512
#define RST_SELECT_KERNELS(name, isa)          \
    ((isa) == RST_ISA_AVX512  ? &name##_avx512 \
     : (isa) == RST_ISA_AVX2  ? &name##_avx2   \
     : (isa) == RST_ISA_SSE41 ? &name##_sse41  \
                              : &name##_portable)

#else

#define RST_DECLARE_KERNELS(type, name) extern const type name##_portable
#define RST_SELECT_KERNELS(name, isa) ((void)(isa), &name##_portable)

#endif

/* Resolves RST_ISA_AUTO; false when the choice is not available. */
bool rst_isa_choose(rst_isa wanted, rst_isa *chosen);

#endif
