/* The functions of simd.h in plain C with vector extensions. Other builds give the same bits. */
#ifndef RST_BASE_SIMD_PORTABLE_H
#define RST_BASE_SIMD_PORTABLE_H

/* A choice of lanes. Its form differs between builds: use it through vm_ functions only. */
typedef vint vmask;

/* Bit i stands for lane i. */
RST_INLINE uint32_t vm_bits(vmask mask)
{
    vint bits = mask & (vint){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
}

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

/* With a NaN or two zeros, min and max give b. */
RST_INLINE vfloat vf_min(vfloat a, vfloat b)
{
    return vf_select(a < b, a, b);
}

RST_INLINE vfloat vf_max(vfloat a, vfloat b)
{
    return vf_select(a > b, a, b);
}

RST_INLINE vint vi_min(vint a, vint b)
{
    return vi_select(a < b, a, b);
}

RST_INLINE vint vi_max(vint a, vint b)
{
    return vi_select(a > b, a, b);
}

RST_INLINE vint vi_abs(vint a)
{
    return vi_select(a < 0, (vint)(0 - (vuint)a), a);
}

RST_INLINE vfloat vf_sqrt(vfloat a)
{
    return (vfloat){__builtin_sqrtf(a[0]), __builtin_sqrtf(a[1]), __builtin_sqrtf(a[2]),
                    __builtin_sqrtf(a[3])};
}

/* To the nearest whole number, ties to even. */
RST_INLINE vfloat vf_round(vfloat a)
{
    vfloat size = (vfloat)((vint)a & INT32_MAX);
    vint rounded = (vint)((size + 0x1p23f) - 0x1p23f) | ((vint)a & INT32_MIN);
    return vf_select(size < 0x1p23f, (vfloat)rounded, a);
}

RST_INLINE vfloat vf_floor(vfloat a)
{
    vfloat nearest = vf_round(a);
    return vf_select(nearest > a, nearest - 1.0f, nearest);
}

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

/* Doubles come in two halves: 0 holds the low lanes, 1 the high ones. */
RST_INLINE vdouble vd_from_int(vint a, int half)
{
    return half ? (vdouble){a[2], a[3]} : (vdouble){a[0], a[1]};
}

RST_INLINE vdouble vd_from_float(vfloat a, int half)
{
    return half ? (vdouble){a[2], a[3]} : (vdouble){a[0], a[1]};
}

RST_INLINE vfloat vf_from_doubles(vdouble low, vdouble high)
{
    return (vfloat){(float)low[0], (float)low[1], (float)high[0], (float)high[1]};
}

RST_INLINE vint vi_truncate_doubles(vdouble low, vdouble high)
{
    const double all[4] = {low[0], low[1], high[0], high[1]};
    vint result = {0};
    for (int i = 0; i < 4; i++) {
        result[i] = __builtin_fabs(all[i]) < 0x1p31 ? (int32_t)all[i] : INT32_MIN;
    }
    return result;
}

RST_INLINE vdouble vd_floor(vdouble a)
{
    return (vdouble){__builtin_floor(a[0]), __builtin_floor(a[1])};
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

/* Moves the lanes named by `bits` to the front. The other lanes hold any of the input's, or 0. */
RST_INLINE vint vi_compress(vint a, uint32_t bits)
{
    int32_t packed[4] = {0};
    for (uint32_t i = 0, count = 0; i < 4; i++) {
        packed[count] = a[i];
        count += bits >> i & 1;
    }
    return vi_load(packed);
}

/* The reverse: spreads the front lanes over those named by `bits`. */
RST_INLINE vint vi_expand(vint a, uint32_t bits)
{
    vint spread = {0};
    for (uint32_t i = 0, count = 0; i < 4; i++) {
        spread[i] = a[count];
        count += bits >> i & 1;
    }
    return spread;
}

/* table[index], for indices from 0 to 15. */
RST_INLINE vint vi_lookup16(const int32_t table[16], vint index)
{
    return (vint){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
}

/* 32 bits from each lane's place. */
RST_INLINE vint vi_load_each(vplaces from)
{
    int32_t lanes[4];
    for (size_t i = 0; i < 4; i++) {
        memcpy(&lanes[i], vplace(from, i), 4);
    }
    return (vint){lanes[0], lanes[1], lanes[2], lanes[3]};
}

/* Group g takes 64 bits from each of the places 4g + first and 4g + first + 1. */
RST_INLINE vint vi_load_pairs(vplaces from, size_t first)
{
    typedef int64_t vlong RST_VECTOR;
    int64_t pairs[2];
    memcpy(&pairs[0], vplace(from, first), 8);
    memcpy(&pairs[1], vplace(from, first + 1), 8);
    return (vint)(vlong){pairs[0], pairs[1]};
}

/* Group g takes 128 bits from the place 4g + first. */
RST_INLINE vint vi_load_groups(vplaces from, size_t first)
{
    return vi_load(vplace(from, first));
}

/* The same for 256 bits; out[1] takes the second 128. */
RST_INLINE void vi_load_two_groups(vint out[2], vplaces from, size_t first)
{
    out[0] = vi_load(vplace(from, first));
    out[1] = vi_load((const char *)vplace(from, first) + 16);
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

RST_INLINE vshort vs_min(vshort a, vshort b)
{
    vshort less = a < b;
    return (a & less) | (b & ~less);
}

RST_INLINE vshort vs_max(vshort a, vshort b)
{
    vshort more = a > b;
    return (a & more) | (b & ~more);
}

/* The reverse of widening; values are clamped to 0..255. */
RST_INLINE vbyte vb_narrow(vshort low, vshort high)
{
    vbyte a = (vbyte)vs_min(vs_max(low, vs_splat(0)), vs_splat(255));
    vbyte b = (vbyte)vs_min(vs_max(high, vs_splat(0)), vs_splat(255));
    return __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
}

/* Unsigned a + b, stopping at 65535. */
RST_INLINE vshort vs_add_saturated(vshort a, vshort b)
{
    vushort sum = (vushort)a + (vushort)b;
    return (vshort)sum | (sum < (vushort)a);
}

/* Unsigned (a * b) >> 16. */
RST_INLINE vshort vs_multiply_high(vshort a, vshort b)
{
    vuint even = ((vuint)a & 0xffff) * ((vuint)b & 0xffff);
    vuint odd = ((vuint)a >> 16) * ((vuint)b >> 16);
    return (vshort)(even >> 16 | (odd & 0xffff0000));
}

/* Signed (a * b + 0x4000) >> 15: a times the fraction b / 32768. Not for two -32768s. */
RST_INLINE vshort vs_multiply_fraction(vshort a, vshort b)
{
    vint even = (((vint)((vuint)a << 16) >> 16) * ((vint)((vuint)b << 16) >> 16) + 0x4000) >> 15;
    vint odd = (((vint)a >> 16) * ((vint)b >> 16) + 0x4000) >> 15;
    return (vshort)(((vuint)even & 0xffff) | (vuint)odd << 16);
}

/* Unsigned bytes times signed bytes, neighbours added. The sums must fit. */
RST_INLINE vshort vs_dot_bytes(vbyte values, vbyte weights)
{
    vushort even = ((vushort)values & 0xff) * (vushort)((vshort)((vushort)weights << 8) >> 8);
    vushort odd = ((vushort)values >> 8) * (vushort)((vshort)weights >> 8);
    return (vshort)(even + odd);
}

/* Signed products, neighbours added. */
RST_INLINE vint vi_dot_shorts(vshort a, vshort b)
{
    vint even = ((vint)((vuint)a << 16) >> 16) * ((vint)((vuint)b << 16) >> 16);
    return (vint)((vuint)even + (vuint)(((vint)a >> 16) * ((vint)b >> 16)));
}

#endif
