/* The part of simd/x86.h that is particular to sixteen lanes and mask registers. */
#ifndef RASTRUM_SIMD_AVX512_H
#define RASTRUM_SIMD_AVX512_H

#define X86_EACH_GROUP(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__

typedef __mmask16 vmask;

RST_INLINE uint32_t vm_bits(vmask mask)
{
#ifndef __clang__
    /* GCC 12 may spill a widened mask with a 16-bit store, and then read 32 bits back. */
    if (!__builtin_constant_p(mask)) {
        uint32_t bits;
        __asm__("kmovw %1, %0" : "=r"(bits) : "k"(mask));
        return bits;
    }
#endif
    return mask;
}

RST_INLINE bool vm_any(vmask mask)
{
    return mask != 0;
}

RST_INLINE bool vm_all(vmask mask)
{
    return mask == RST_ALL_LANES;
}

RST_INLINE vmask vm_from_bits(uint32_t bits)
{
    return (vmask)bits;
}

RST_INLINE vmask vf_less(vfloat a, vfloat b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
}

RST_INLINE vmask vf_less_equal(vfloat a, vfloat b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_LE_OQ);
}

RST_INLINE vmask vf_equal(vfloat a, vfloat b)
{
    return _mm512_cmp_ps_mask(a, b, _CMP_EQ_OQ);
}

RST_INLINE vmask vi_less(vint a, vint b)
{
    return _mm512_cmplt_epi32_mask((__m512i)a, (__m512i)b);
}

RST_INLINE vmask vi_equal(vint a, vint b)
{
    return _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b);
}

RST_INLINE vfloat vf_select(vmask mask, vfloat chosen, vfloat otherwise)
{
    return _mm512_mask_blend_ps(mask, otherwise, chosen);
}

RST_INLINE vint vi_select(vmask mask, vint chosen, vint otherwise)
{
    return (vint)_mm512_mask_blend_epi32(mask, (__m512i)otherwise, (__m512i)chosen);
}

RST_INLINE vfloat vf_round(vfloat a)
{
    return _mm512_roundscale_ps(a, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC);
}

RST_INLINE __m256i x86_half(vint a, int half)
{
    return half ? _mm512_extracti64x4_epi64((__m512i)a, 1) : _mm512_castsi512_si256((__m512i)a);
}

RST_INLINE vint x86_join(__m256i low, __m256i high)
{
    return (vint)_mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

RST_INLINE vdouble vd_from_int(vint a, int half)
{
    return _mm512_cvtepi32_pd(x86_half(a, half));
}

RST_INLINE vdouble vd_from_float(vfloat a, int half)
{
    return _mm512_cvtps_pd((__m256)x86_half((vint)a, half));
}

RST_INLINE vfloat vf_from_doubles(vdouble low, vdouble high)
{
    return (vfloat)x86_join((__m256i)_mm512_cvtpd_ps(low), (__m256i)_mm512_cvtpd_ps(high));
}

RST_INLINE vint vi_truncate_doubles(vdouble low, vdouble high)
{
    return x86_join(_mm512_cvttpd_epi32(low), _mm512_cvttpd_epi32(high));
}

/* Merging into the input avoids a false dependency that the zeroing forms have on AMD CPUs. */
RST_INLINE vint vi_compress(vint a, uint32_t bits)
{
    return (vint)_mm512_mask_compress_epi32((__m512i)a, (vmask)bits, (__m512i)a);
}

RST_INLINE vint vi_expand(vint a, uint32_t bits)
{
    return (vint)_mm512_mask_expand_epi32((__m512i)a, (vmask)bits, (__m512i)a);
}

RST_INLINE vint vi_lookup16(const int32_t table[16], vint index)
{
    return (vint)_mm512_permutexvar_epi32((__m512i)index, (__m512i)vi_load(table));
}

RST_INLINE vint vi_lookup8(const int32_t table[8], vint index)
{
    __m256i eight = _mm256_loadu_si256((const __m256i *)table);
    return (vint)_mm512_permutexvar_epi32((__m512i)index, _mm512_zextsi256_si512(eight));
}

RST_INLINE vint vi_load_each(vaddresses from)
{
    return x86_join(_mm256_setr_m128i(x86_load_four(from, 0), x86_load_four(from, 4)),
                    _mm256_setr_m128i(x86_load_four(from, 8), x86_load_four(from, 12)));
}

RST_INLINE vint vi_load_pairs(vaddresses from, size_t first)
{
    __m512i all = _mm512_set1_epi64(x86_load_64(from, first));
    RST_UNROLL
    for (size_t i = 1; i < 8; i++) {
        __m128i pair = _mm_loadl_epi64(vaddress(from, first + i / 2 * 4 + i % 2));
        all = _mm512_mask_broadcastq_epi64(all, (__mmask8)(1 << i), pair);
    }
    return (vint)all;
}

RST_INLINE vint vi_load_groups(vaddresses from, size_t first)
{
    __m512i all = _mm512_castsi128_si512(x86_load_group(from, first));
    all = _mm512_inserti32x4(all, x86_load_group(from, first + 4), 1);
    all = _mm512_inserti32x4(all, x86_load_group(from, first + 8), 2);
    return (vint)_mm512_inserti32x4(all, x86_load_group(from, first + 12), 3);
}

RST_INLINE __m512i x86_load_two_records(vaddresses from, size_t first)
{
    return (__m512i)x86_join(_mm256_loadu_si256((const __m256i *)vaddress(from, first)),
                             _mm256_loadu_si256((const __m256i *)vaddress(from, first + 4)));
}

RST_INLINE void vi_load_two_groups(vint out[2], vaddresses from, size_t first)
{
    __m512i low = x86_load_two_records(from, first);
    __m512i high = x86_load_two_records(from, first + 8);
    out[0] = (vint)_mm512_shuffle_i32x4(low, high, 0x88);
    out[1] = (vint)_mm512_shuffle_i32x4(low, high, 0xdd);
}

RST_INLINE void vi_store_groups(void *to, size_t stride, vint a)
{
    char *at = to;
    _mm_storeu_si128((__m128i *)at, _mm512_castsi512_si128((__m512i)a));
    _mm_storeu_si128((__m128i *)(at + stride), _mm512_extracti32x4_epi32((__m512i)a, 1));
    _mm_storeu_si128((__m128i *)(at + 2 * stride), _mm512_extracti32x4_epi32((__m512i)a, 2));
    _mm_storeu_si128((__m128i *)(at + 3 * stride), _mm512_extracti32x4_epi32((__m512i)a, 3));
}

RST_INLINE vint vi_load_masked(const void *from, vmask mask)
{
    return (vint)_mm512_maskz_loadu_epi32(mask, from);
}

RST_INLINE void vi_store_masked(void *to, vmask mask, vint a)
{
    _mm512_mask_storeu_epi32(to, mask, (__m512i)a);
}

RST_INLINE vint vi_gather(const uint32_t *table, vint index, int count)
{
    __m256i low = x86_gather_eight(table, x86_half(index, 0));
    return count <= 8 ? (vint)_mm512_zextsi256_si512(low)
                      : x86_join(low, x86_gather_eight(table, x86_half(index, 1)));
}

#endif
