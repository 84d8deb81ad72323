/* The part of simd/x86.h that is particular to four lanes. */
#ifndef RASTRUM_SIMD_SSE41_H
#define RASTRUM_SIMD_SSE41_H

#define X86_EACH_GROUP(...) __VA_ARGS__

RST_INLINE vdouble vd_from_int(vint a, int half)
{
    return _mm_cvtepi32_pd((__m128i)(half ? vi_zip_high_pairs(a, a) : a));
}

RST_INLINE vdouble vd_from_float(vfloat a, int half)
{
    return _mm_cvtps_pd((__m128)(half ? vi_zip_high_pairs((vint)a, (vint)a) : (vint)a));
}

RST_INLINE vfloat vf_from_doubles(vdouble low, vdouble high)
{
    return _mm_movelh_ps(_mm_cvtpd_ps(low), _mm_cvtpd_ps(high));
}

RST_INLINE vint vi_truncate_doubles(vdouble low, vdouble high)
{
    return vi_zip_low_pairs((vint)_mm_cvttpd_epi32(low), (vint)_mm_cvttpd_epi32(high));
}

RST_INLINE vint x86_reorder(vint a, const uint8_t bytes[16])
{
    return (vint)_mm_shuffle_epi8((__m128i)a, (__m128i)vi_load(bytes));
}

RST_INLINE vint vi_lookup16(const int32_t table[16], vint index)
{
    return (vint){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

RST_INLINE vint vi_lookup8(const int32_t table[8], vint index)
{
    return (vint){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

RST_INLINE vint vi_load_each(vaddresses from)
{
    return (vint)x86_load_four(from, 0);
}

RST_INLINE vint vi_load_pairs(vaddresses from, size_t first)
{
    return (vint)_mm_set_epi64x(x86_load_64(from, first + 1), x86_load_64(from, first));
}

RST_INLINE vint vi_load_groups(vaddresses from, size_t first)
{
    return (vint)x86_load_group(from, first);
}

RST_INLINE void vi_load_two_groups(vint out[2], vaddresses from, size_t first)
{
    out[0] = vi_load(vaddress(from, first));
    out[1] = vi_load((const char *)vaddress(from, first) + 16);
}

RST_INLINE void vi_store_groups(void *to, size_t stride, vint a)
{
    (void)stride;
    vi_store(to, a);
}

#endif
