/* Vectors of RST_LANES lanes, for shaders and the library's own kernels. It needs C on GCC or
 * Clang, and -ffp-contract=off for the same bits everywhere. Its names are short, so
 * <rastrum/rastrum.h> leaves it out. The compiler's flags choose the width;
 * <rastrum/simd/variants.h> tells how to build a source for every width.
 *
 * Arithmetic, bitwise and shift operators apply directly, and a cast reinterprets the bits. All
 * else is a function that gives the same bits on every CPU; simd/portable.h states each one's rule
 * in plain C. A "group" is 128 bits, so four lanes: shuffles never leave their group.
 *
 *   vf_ vfloat   vi_ vint   vs_ vshort   vb_ vbyte   vd_ vdouble   vm_ vmask */
#ifndef RASTRUM_SIMD_H
#define RASTRUM_SIMD_H

#include <rastrum/simd/variants.h>

#include <string.h>

#ifndef RST_KERNEL_ISA
#if defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__) && defined(__BMI2__)
#define RST_KERNEL_ISA avx512
#define RST_FOR_AVX512
#elif defined(__AVX2__) && defined(__BMI2__)
#define RST_KERNEL_ISA avx2
#define RST_FOR_AVX2
#elif defined(__SSE4_1__)
#define RST_KERNEL_ISA sse41
#define RST_FOR_SSE41
#elif defined(__aarch64__)
#define RST_KERNEL_ISA neon
#define RST_FOR_NEON
#elif defined(__wasm_simd128__)
#define RST_KERNEL_ISA wasm
#define RST_FOR_WASM
#else
#define RST_KERNEL_ISA portable
#define RST_FOR_PORTABLE
#endif
#endif

#if defined(RST_FOR_AVX512)
#define RST_LANES 16
#elif defined(RST_FOR_AVX2)
#define RST_LANES 8
#else
#define RST_LANES 4
#endif

#define RST_GROUPS (RST_LANES / 4)
#define RST_ALL_LANES ((1u << RST_LANES) - 1)

#define RST_VECTOR __attribute__((vector_size(RST_LANES * 4)))
typedef float vfloat RST_VECTOR;
typedef int32_t vint RST_VECTOR;
typedef uint32_t vuint RST_VECTOR; /* for wrapping arithmetic and shifts that fill with zeros */
typedef int16_t vshort RST_VECTOR;
typedef uint16_t vushort RST_VECTOR;
typedef uint8_t vbyte RST_VECTOR;
typedef double vdouble RST_VECTOR; /* half as many lanes */

/* Where each lane's record lies: base + index[lane * step] * scale, or base + lane * scale
 * without an index. */
typedef struct vaddresses {
    const void *base;
    size_t scale;
    const uint32_t *index;
    size_t step;
} vaddresses;

/* The address of one lane's record. The loads below that take a vaddresses read from these, and
 * need no alignment. */
RST_INLINE const void *vaddress(vaddresses addresses, size_t lane)
{
    size_t record = addresses.index ? addresses.index[lane * addresses.step] : lane;
    return (const char *)addresses.base + record * addresses.scale;
}

/* Loads and stores need no alignment. */

RST_INLINE vint vi_load(const void *from)
{
    vint value;
    memcpy(&value, from, sizeof value);
    return value;
}

RST_INLINE vfloat vf_load(const void *from)
{
    return (vfloat)vi_load(from);
}

RST_INLINE void vi_store(void *to, vint value)
{
    memcpy(to, &value, sizeof value);
}

RST_INLINE void vf_store(void *to, vfloat value)
{
    memcpy(to, &value, sizeof value);
}

RST_INLINE vint vi_splat(int32_t value)
{
    return (vint){0} + value;
}

RST_INLINE vshort vs_splat(int16_t value)
{
    return (vshort){0} + value;
}

/* Subtracting +0 keeps the sign of a zero; adding it would not. */
RST_INLINE vfloat vf_splat(float value)
{
    return value - (vfloat){0};
}

RST_INLINE vdouble vd_splat(double value)
{
    return value - (vdouble){0};
}

/* 0, 1, 2, ... */
RST_INLINE vint vi_ramp(void)
{
    static const int32_t ramp[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vi_load(ramp);
}

RST_INLINE vfloat vf_from_int(vint value)
{
    return __builtin_convertvector(value, vfloat);
}

#if defined(RST_FOR_SSE41) || defined(RST_FOR_AVX2) || defined(RST_FOR_AVX512)
#include <rastrum/simd/x86.h>
#else
#include <rastrum/simd/portable.h>
#endif

RST_INLINE vmask vm_and(vmask a, vmask b)
{
    return a & b;
}

RST_INLINE vmask vm_or(vmask a, vmask b)
{
    return a | b;
}

RST_INLINE vmask vm_not(vmask a)
{
    return (vmask)~a;
}

#if RST_LANES < 16 /* AVX-512 tests its mask registers directly. */

RST_INLINE bool vm_any(vmask mask)
{
    return vm_bits(mask) != 0;
}

RST_INLINE bool vm_all(vmask mask)
{
    return vm_bits(mask) == RST_ALL_LANES;
}

#endif

/* The first `count` lanes. */
RST_INLINE vmask vm_first(int count)
{
    return vi_less(vi_ramp(), vi_splat(count));
}

RST_INLINE vfloat vf_abs(vfloat value)
{
    return (vfloat)((vint)value & INT32_MAX);
}

/* NaN gives `low`. */
RST_INLINE vfloat vf_clamp(vfloat value, float low, float high)
{
    return vf_min(vf_max(value, vf_splat(low)), vf_splat(high));
}

RST_INLINE vint vi_clamp(vint value, int32_t low, int32_t high)
{
    return vi_min(vi_max(value, vi_splat(low)), vi_splat(high));
}

/* Combines all lanes by an operation whose order does not matter. */
#if RST_LANES == 16
#define VI_FOLD_GROUPS(v, op)                                                                      \
    (v) = op(v,                                                                                    \
             __builtin_shufflevector(v, v, 8, 9, 10, 11, 12, 13, 14, 15, 0, 1, 2, 3, 4, 5, 6, 7)); \
    (v) = op(v, __builtin_shufflevector(v, v, 4, 5, 6, 7, 0, 1, 2, 3, 12, 13, 14, 15, 8, 9, 10, 11))
#elif RST_LANES == 8
#define VI_FOLD_GROUPS(v, op) (v) = op(v, __builtin_shufflevector(v, v, 4, 5, 6, 7, 0, 1, 2, 3))
#else
#define VI_FOLD_GROUPS(v, op)
#endif

#define VI_REDUCTION(name, op)                              \
    RST_INLINE int32_t name(vint lanes)                     \
    {                                                       \
        VI_FOLD_GROUPS(lanes, op);                          \
        lanes = op(lanes, vi_zip_high_pairs(lanes, lanes)); \
        return op(lanes, vi_unzip_odd(lanes, lanes))[0];    \
    }

#define VI_OR(a, b) ((a) | (b))
VI_REDUCTION(vi_reduce_min, vi_min)
VI_REDUCTION(vi_reduce_max, vi_max)
VI_REDUCTION(vi_reduce_or, VI_OR)

/* Transposes the 4x4 matrix in each group. */
RST_INLINE void vf_transpose4(vfloat rows[4])
{
    vint low01 = vi_zip_low((vint)rows[0], (vint)rows[1]);
    vint high01 = vi_zip_high((vint)rows[0], (vint)rows[1]);
    vint low23 = vi_zip_low((vint)rows[2], (vint)rows[3]);
    vint high23 = vi_zip_high((vint)rows[2], (vint)rows[3]);
    rows[0] = (vfloat)vi_zip_low_pairs(low01, low23);
    rows[1] = (vfloat)vi_zip_high_pairs(low01, low23);
    rows[2] = (vfloat)vi_zip_low_pairs(high01, high23);
    rows[3] = (vfloat)vi_zip_high_pairs(high01, high23);
}

/* Reads four 32-bit fields from each lane's record. */
RST_INLINE void vf_load_records(vfloat fields[4], vaddresses from)
{
    RST_UNROLL
    for (size_t i = 0; i < 4; i++) {
        fields[i] = (vfloat)vi_load_groups(from, i);
    }
    vf_transpose4(fields);
}

/* Reads two. */
RST_INLINE void vf_load_short_records(vfloat fields[2], vaddresses from)
{
    vint low = vi_load_pairs(from, 0);
    vint high = vi_load_pairs(from, 2);
    fields[0] = (vfloat)vi_unzip_even(low, high);
    fields[1] = (vfloat)vi_unzip_odd(low, high);
}

/* Reads eight. */
RST_INLINE void vf_load_long_records(vfloat fields[8], vaddresses from)
{
    RST_UNROLL
    for (size_t i = 0; i < 4; i++) {
        vint halves[2];
        vi_load_two_groups(halves, from, i);
        fields[i] = (vfloat)halves[0];
        fields[4 + i] = (vfloat)halves[1];
    }
    vf_transpose4(fields);
    vf_transpose4(fields + 4);
}

/* Writes four 32-bit fields to each of RST_LANES records that lie `stride` bytes apart. */
RST_INLINE void vf_store_records(void *to, size_t stride, const vfloat fields[4])
{
    vfloat rows[4] = {fields[0], fields[1], fields[2], fields[3]};
    vf_transpose4(rows);
    RST_UNROLL
    for (size_t i = 0; i < 4; i++) {
        vi_store_groups((char *)to + i * stride, 4 * stride, (vint)rows[i]);
    }
}

#if RST_LANES == 4 /* The wider builds have instructions for these. */

/* Lanes outside the mask give 0, and their memory is not touched. */
RST_INLINE vint vi_load_masked(const void *from, vmask mask)
{
    int32_t lanes[4] = {0};
    RST_UNROLL
    for (size_t i = 0; i < 4; i++) {
        if (vm_bits(mask) >> i & 1) {
            memcpy(&lanes[i], (const char *)from + 4 * i, 4);
        }
    }
    return (vint){lanes[0], lanes[1], lanes[2], lanes[3]};
}

RST_INLINE void vi_store_masked(void *to, vmask mask, vint a)
{
    RST_UNROLL
    for (size_t i = 0; i < 4; i++) {
        if (vm_bits(mask) >> i & 1) {
            memcpy((char *)to + 4 * i, &(int32_t){a[i]}, 4);
        }
    }
}

/* table[index] in the first `count` lanes; the others hold that or 0. Every index must be valid. */
RST_INLINE vint vi_gather(const uint32_t *table, vint index, int count)
{
    (void)count;
    vuint at = (vuint)index;
    return (vint)(vuint){table[at[0]], table[at[1]], table[at[2]], table[at[3]]};
}

#endif

#include <rastrum/simd/math.h>

#endif
