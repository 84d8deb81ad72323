/* The functions of simd.h in plain C with vector extensions, which the NEON and WebAssembly builds
 * share. With simd/emulated.h it states the rules: other builds give the same bits. */
#ifndef RASTRUM_SIMD_PORTABLE_H
#define RASTRUM_SIMD_PORTABLE_H

/* A choice of lanes. Its form differs between builds: use it through vm_ functions only. */
typedef vint vmask;

RST_INLINE vmask vm_from_bits(uint32_t bits)
{
    return (vi_splat((int32_t)bits) & (vint){1, 2, 4, 8}) != 0;
}

/* Comparisons with NaN are false. */
RST_INLINE vmask vf_less(vfloat a, vfloat b)
{
    return a < b;
}

RST_INLINE vmask vf_less_equal(vfloat a, vfloat b)
{
    return a <= b;
}

RST_INLINE vmask vf_equal(vfloat a, vfloat b)
{
    return a == b;
}

RST_INLINE vmask vi_less(vint a, vint b)
{
    return a < b;
}

RST_INLINE vmask vi_equal(vint a, vint b)
{
    return a == b;
}

RST_INLINE vint vi_select(vmask mask, vint chosen, vint otherwise)
{
    return (chosen & mask) | (otherwise & ~mask);
}

RST_INLINE vfloat vf_select(vmask mask, vfloat chosen, vfloat otherwise)
{
    return (vfloat)vi_select(mask, (vint)chosen, (vint)otherwise);
}

/* One word in every lane. */
RST_INLINE vint vi_load_splat(const void *from)
{
    int32_t word;
    memcpy(&word, from, sizeof word);
    return vi_splat(word);
}

#if defined(RST_FOR_NEON)
#include <rastrum/simd/neon.h>
#elif defined(RST_FOR_WASM)
#include <rastrum/simd/wasm.h>
#else
#include <rastrum/simd/emulated.h>
#endif

/* NaN and values out of range give INT32_MIN, here and in the other conversions. */
RST_INLINE vint vi_truncate(vfloat a)
{
    vmask fits = (vfloat)((vint)a & INT32_MAX) < 0x1p31f;
    return __builtin_convertvector(vf_select(fits, a, vf_splat(-0x1p31f)), vint);
}

RST_INLINE vint vi_round(vfloat a)
{
    return vi_truncate(vf_round(a));
}

/* In each group: a0 b0 a1 b1; a2 b2 a3 b3; a0 a1 b0 b1; a2 a3 b2 b3. */
RST_INLINE vint vi_zip_low(vint a, vint b)
{
    return __builtin_shufflevector(a, b, 0, 4, 1, 5);
}

RST_INLINE vint vi_zip_high(vint a, vint b)
{
    return __builtin_shufflevector(a, b, 2, 6, 3, 7);
}

RST_INLINE vint vi_zip_low_pairs(vint a, vint b)
{
    return __builtin_shufflevector(a, b, 0, 1, 4, 5);
}

RST_INLINE vint vi_zip_high_pairs(vint a, vint b)
{
    return __builtin_shufflevector(a, b, 2, 3, 6, 7);
}

/* In each group: a0 a2 b0 b2; a1 a3 b1 b3. */
RST_INLINE vint vi_unzip_even(vint a, vint b)
{
    return __builtin_shufflevector(a, b, 0, 2, 4, 6);
}

RST_INLINE vint vi_unzip_odd(vint a, vint b)
{
    return __builtin_shufflevector(a, b, 1, 3, 5, 7);
}

/* Rearranges the bytes of each group by 16 constants from 0 to 15. */
#define VB_SHUFFLE(bytes, ...) __builtin_shufflevector((vbyte)(bytes), (vbyte){0}, __VA_ARGS__)

/* table[index], for indices from 0 to 15. */
RST_INLINE vint vi_lookup16(const int32_t table[16], vint index)
{
    return (vint){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

/* The same from 0 to 7, which is cheaper with eight lanes. */
RST_INLINE vint vi_lookup8(const int32_t table[8], vint index)
{
    return (vint){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

/* 32 bits from each lane's place. */
RST_INLINE vint vi_load_each(vaddresses from)
{
    int32_t lanes[4];
    for (size_t i = 0; i < 4; i++) {
        memcpy(&lanes[i], vaddress(from, i), 4);
    }
    return (vint){lanes[0], lanes[1], lanes[2], lanes[3]};
}

/* Group g takes 64 bits from each of the places 4g + first and 4g + first + 1. */
RST_INLINE vint vi_load_pairs(vaddresses from, size_t first)
{
    typedef int64_t vlong RST_VECTOR;
    int64_t pairs[2];
    memcpy(&pairs[0], vaddress(from, first), 8);
    memcpy(&pairs[1], vaddress(from, first + 1), 8);
    return (vint)(vlong){pairs[0], pairs[1]};
}

/* Group g takes 128 bits from the place 4g + first. */
RST_INLINE vint vi_load_groups(vaddresses from, size_t first)
{
    return vi_load(vaddress(from, first));
}

/* The same for 256 bits; out[1] takes the second 128. */
RST_INLINE void vi_load_two_groups(vint out[2], vaddresses from, size_t first)
{
    out[0] = vi_load(vaddress(from, first));
    out[1] = vi_load((const char *)vaddress(from, first) + 16);
}

/* Group g goes to `to` + g * stride. */
RST_INLINE void vi_store_groups(void *to, size_t stride, vint a)
{
    (void)stride;
    vi_store(to, a);
}

/* The low or high eight bytes of each group, widened with zeros. */
RST_INLINE vshort vs_widen_low(vbyte a)
{
    return (vshort)__builtin_shufflevector(a, (vbyte){0}, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21,
                                           6, 22, 7, 23);
}

RST_INLINE vshort vs_widen_high(vbyte a)
{
    return (vshort)__builtin_shufflevector(a, (vbyte){0}, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13,
                                           29, 14, 30, 15, 31);
}

/* Unsigned bytes times signed bytes, neighbours added. The sums must fit. */
RST_INLINE vshort vs_dot_bytes(vbyte values, vbyte weights)
{
    vushort even = ((vushort)values & 0xff) * (vushort)((vshort)((vushort)weights << 8) >> 8);
    vushort odd = ((vushort)values >> 8) * (vushort)((vshort)weights >> 8);
    return (vshort)(even + odd);
}

#endif
