/* The part of simd/x86.h that is particular to eight lanes. */
#ifndef RASTRUM_SIMD_AVX2_H
#define RASTRUM_SIMD_AVX2_H

#define X86_EACH_GROUP(...) __VA_ARGS__, __VA_ARGS__

RST_INLINE __m128i x86_half(vint a, int half)
{
    return half ? _mm256_extracti128_si256((__m256i)a, 1) : _mm256_castsi256_si128((__m256i)a);
}

RST_INLINE vdouble vd_from_int(vint a, int half)
{
    return _mm256_cvtepi32_pd(x86_half(a, half));
}

RST_INLINE vdouble vd_from_float(vfloat a, int half)
{
    return _mm256_cvtps_pd((__m128)x86_half((vint)a, half));
}

RST_INLINE vfloat vf_from_doubles(vdouble low, vdouble high)
{
    return _mm256_setr_m128(_mm256_cvtpd_ps(low), _mm256_cvtpd_ps(high));
}

RST_INLINE vint vi_truncate_doubles(vdouble low, vdouble high)
{
    return (vint)_mm256_setr_m128i(_mm256_cvttpd_epi32(low), _mm256_cvttpd_epi32(high));
}

RST_INLINE vint x86_reorder(vint a, const uint8_t lanes[8])
{
    __m256i order = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)lanes));
    return (vint)_mm256_permutevar8x32_epi32((__m256i)a, order);
}

RST_INLINE vint vi_lookup16(const int32_t table[16], vint index)
{
    __m256 low = _mm256_permutevar8x32_ps(vf_load(table), (__m256i)index);
    __m256 high = _mm256_permutevar8x32_ps(vf_load(table + 8), (__m256i)index);
    return (vint)_mm256_blendv_ps(low, high, (__m256)((vuint)index << 28));
}

RST_INLINE vint vi_lookup8(const int32_t table[8], vint index)
{
    return (vint)_mm256_permutevar8x32_ps(vf_load(table), (__m256i)index);
}

RST_INLINE vint vi_load_each(vaddresses from)
{
    return (vint)_mm256_setr_m128i(x86_load_four(from, 0), x86_load_four(from, 4));
}

/* A broadcast from memory needs no shuffle unit, and a blend runs on any. */
RST_INLINE vint vi_load_pairs(vaddresses from, size_t first)
{
    __m256i low = _mm256_blend_epi32(_mm256_set1_epi64x(x86_load_64(from, first)),
                                     _mm256_set1_epi64x(x86_load_64(from, first + 1)), 0x0c);
    __m256i high = _mm256_blend_epi32(_mm256_set1_epi64x(x86_load_64(from, first + 4)),
                                      _mm256_set1_epi64x(x86_load_64(from, first + 5)), 0xc0);
    return (vint)_mm256_blend_epi32(low, high, 0xf0);
}

RST_INLINE vint vi_load_groups(vaddresses from, size_t first)
{
    return (vint)_mm256_setr_m128i(x86_load_group(from, first), x86_load_group(from, first + 4));
}

RST_INLINE void vi_load_two_groups(vint out[2], vaddresses from, size_t first)
{
    out[0] = vi_load_groups(from, first);
    from.base = (const char *)from.base + 16;
    out[1] = vi_load_groups(from, first);
}

RST_INLINE void vi_store_groups(void *to, size_t stride, vint a)
{
    _mm_storeu_si128((__m128i *)to, x86_half(a, 0));
    _mm_storeu_si128((__m128i *)((char *)to + stride), x86_half(a, 1));
}

RST_INLINE vint vi_load_masked(const void *from, vmask mask)
{
    return (vint)_mm256_maskload_epi32(from, (__m256i)mask);
}

RST_INLINE void vi_store_masked(void *to, vmask mask, vint a)
{
    _mm256_maskstore_epi32(to, (__m256i)mask, (__m256i)a);
}

RST_INLINE vint vi_gather(const uint32_t *table, vint index, int count)
{
    (void)count;
    return (vint)x86_gather_eight(table, (__m256i)index);
}

#endif
