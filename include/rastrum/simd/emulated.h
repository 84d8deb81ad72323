/* The part of simd/portable.h that vector extensions have no operator for, spelled out. The NEON
 * and WebAssembly builds replace it with instructions. */
#ifndef RASTRUM_SIMD_EMULATED_H
#define RASTRUM_SIMD_EMULATED_H

/* Bit i stands for lane i. */
RST_INLINE uint32_t vm_bits(vmask mask)
{
    vint bits = mask & (vint){1, 2, 4, 8};
    return (uint32_t)(bits[0] | bits[1] | bits[2] | bits[3]);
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
    vfloat rounded = {(float)low[0], (float)low[1], (float)high[0], (float)high[1]};
#if !defined(__clang__)
    __asm__("" : "+m"(rounded)); /* or GCC 12 skips the rounding when the result is widened again */
#endif
    return rounded;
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

/* Signed products, neighbours added. */
RST_INLINE vint vi_dot_shorts(vshort a, vshort b)
{
    vint even = ((vint)((vuint)a << 16) >> 16) * ((vint)((vuint)b << 16) >> 16);
    return (vint)((vuint)even + (vuint)(((vint)a >> 16) * ((vint)b >> 16)));
}

#endif
