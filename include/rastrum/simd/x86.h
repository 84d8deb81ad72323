/* The functions of simd.h for SSE4.1, AVX2 and AVX-512. simd/portable.h states their rules. */
#ifndef RASTRUM_SIMD_X86_H
#define RASTRUM_SIMD_X86_H

#if RST_LANES == 16
#include <immintrin.h>
#define X86(name) _mm512_##name
typedef __m512i x86_int;
#elif RST_LANES == 8
#include <immintrin.h>
#define X86(name) _mm256_##name
typedef __m256i x86_int;
#else
#include <smmintrin.h>
#define X86(name) _mm_##name
typedef __m128i x86_int;
#endif

#define X86_INT_FUNCTION(result, name, operand, intrinsic)     \
    RST_INLINE result name(operand a, operand b)               \
    {                                                          \
        return (result)X86(intrinsic)((x86_int)a, (x86_int)b); \
    }

X86_INT_FUNCTION(vint, vi_min, vint, min_epi32)
X86_INT_FUNCTION(vint, vi_max, vint, max_epi32)
X86_INT_FUNCTION(vint, vi_zip_low, vint, unpacklo_epi32)
X86_INT_FUNCTION(vint, vi_zip_high, vint, unpackhi_epi32)
X86_INT_FUNCTION(vint, vi_zip_low_pairs, vint, unpacklo_epi64)
X86_INT_FUNCTION(vint, vi_zip_high_pairs, vint, unpackhi_epi64)
X86_INT_FUNCTION(vint, vi_dot_shorts, vshort, madd_epi16)
X86_INT_FUNCTION(vshort, vs_min, vshort, min_epi16)
X86_INT_FUNCTION(vshort, vs_max, vshort, max_epi16)
X86_INT_FUNCTION(vshort, vs_add_saturated, vshort, adds_epu16)
X86_INT_FUNCTION(vshort, vs_multiply_high, vshort, mulhi_epu16)
X86_INT_FUNCTION(vshort, vs_multiply_fraction, vshort, mulhrs_epi16)
X86_INT_FUNCTION(vshort, vs_dot_bytes, vbyte, maddubs_epi16)
X86_INT_FUNCTION(vbyte, vb_narrow, vshort, packus_epi16)

RST_INLINE vfloat vf_min(vfloat a, vfloat b)
{
    return X86(min_ps)(a, b);
}

RST_INLINE vfloat vf_max(vfloat a, vfloat b)
{
    return X86(max_ps)(a, b);
}

RST_INLINE vint vi_abs(vint a)
{
    return (vint)X86(abs_epi32)((x86_int)a);
}

RST_INLINE vfloat vf_sqrt(vfloat a)
{
    return X86(sqrt_ps)(a);
}

RST_INLINE vfloat vf_floor(vfloat a)
{
    return X86(floor_ps)(a);
}

RST_INLINE vdouble vd_floor(vdouble a)
{
    return X86(floor_pd)(a);
}

RST_INLINE vint vi_truncate(vfloat a)
{
    return (vint)X86(cvttps_epi32)(a);
}

RST_INLINE vint vi_round(vfloat a)
{
    return (vint)X86(cvtps_epi32)(a);
}

RST_INLINE vint vi_unzip_even(vint a, vint b)
{
    return (vint)X86(shuffle_ps)((vfloat)a, (vfloat)b, 0x88);
}

RST_INLINE vint vi_unzip_odd(vint a, vint b)
{
    return (vint)X86(shuffle_ps)((vfloat)a, (vfloat)b, 0xdd);
}

RST_INLINE vshort vs_widen_low(vbyte a)
{
    return (vshort)X86(unpacklo_epi8)((x86_int)a, (x86_int){0});
}

RST_INLINE vshort vs_widen_high(vbyte a)
{
    return (vshort)X86(unpackhi_epi8)((x86_int)a, (x86_int){0});
}

/* As a float, or GCC may take the word through a general register. */
RST_INLINE vint vi_load_splat(const void *from)
{
    float word;
    memcpy(&word, from, sizeof word);
    return (vint)X86(set1_ps)(word);
}

#define VB_SHUFFLE(bytes, ...) \
    ((vbyte)X86(shuffle_epi8)((x86_int)(bytes), (x86_int)(vbyte){X86_EACH_GROUP(__VA_ARGS__)}))

RST_INLINE __m128i x86_load_group(vaddresses from, size_t lane)
{
    return _mm_loadu_si128((const __m128i *)vaddress(from, lane));
}

RST_INLINE int32_t x86_load_32(vaddresses from, size_t lane)
{
    int32_t value;
    memcpy(&value, vaddress(from, lane), sizeof value);
    return value;
}

RST_INLINE int64_t x86_load_64(vaddresses from, size_t lane)
{
    int64_t value;
    memcpy(&value, vaddress(from, lane), sizeof value);
    return value;
}

RST_INLINE __m128i x86_load_four(vaddresses from, size_t lane)
{
    return _mm_setr_epi32(x86_load_32(from, lane), x86_load_32(from, lane + 1),
                          x86_load_32(from, lane + 2), x86_load_32(from, lane + 3));
}

#if RST_LANES >= 8

/* Faster than the gather instruction on AMD CPUs, and on Intel's with recent microcode. */
RST_INLINE __m256i x86_gather_eight(const uint32_t *table, __m256i index)
{
    const uint64_t pairs[4] = {_mm256_extract_epi64(index, 0), _mm256_extract_epi64(index, 1),
                               _mm256_extract_epi64(index, 2), _mm256_extract_epi64(index, 3)};
    __m256i each[8];
    RST_UNROLL
    for (int i = 0; i < 8; i++) {
        each[i] = _mm256_set1_epi32((int32_t)table[(uint32_t)(pairs[i / 2] >> i % 2 * 32)]);
    }
    __m256i low = _mm256_blend_epi32(_mm256_blend_epi32(each[0], each[1], 0x02),
                                     _mm256_blend_epi32(each[2], each[3], 0x08), 0x0c);
    __m256i high = _mm256_blend_epi32(_mm256_blend_epi32(each[4], each[5], 0x20),
                                      _mm256_blend_epi32(each[6], each[7], 0x80), 0xc0);
    return _mm256_blend_epi32(low, high, 0xf0);
}

#endif

#if RST_LANES == 16
#include <rastrum/simd/avx512.h>
#else
#include <rastrum/simd/tables.h>

typedef vint vmask;

RST_INLINE uint32_t vm_bits(vmask mask)
{
    return (uint32_t)X86(movemask_ps)((vfloat)mask);
}

RST_INLINE vmask vm_from_bits(uint32_t bits)
{
    static const int32_t lane_bits[8] = {1, 2, 4, 8, 16, 32, 64, 128};
    return (vi_splat((int32_t)bits) & vi_load(lane_bits)) == vi_load(lane_bits);
}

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

RST_INLINE vfloat vf_select(vmask mask, vfloat chosen, vfloat otherwise)
{
    return X86(blendv_ps)(otherwise, chosen, (vfloat)mask);
}

RST_INLINE vint vi_select(vmask mask, vint chosen, vint otherwise)
{
    return (vint)vf_select(mask, (vfloat)chosen, (vfloat)otherwise);
}

RST_INLINE vfloat vf_round(vfloat a)
{
    return X86(round_ps)(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

#if RST_LANES == 8
#include <rastrum/simd/avx2.h>
#else
#include <rastrum/simd/sse41.h>
#endif

RST_INLINE vint vi_compress(vint a, uint32_t bits)
{
    return x86_reorder(a, RST_KERNEL(rst_lane_orders).compress[bits]);
}

RST_INLINE vint vi_expand(vint a, uint32_t bits)
{
    return x86_reorder(a, RST_KERNEL(rst_lane_orders).expand[bits]);
}

#endif

#endif
