/* The functions of simd/emulated.h, which states their rules, for WebAssembly SIMD. */
#ifndef RASTRUM_SIMD_WASM_H
#define RASTRUM_SIMD_WASM_H

#include <rastrum/simd/tables.h>

#include <wasm_simd128.h>

#define WASM_FUNCTION(result, name, operand, intrinsic)        \
    RST_INLINE result name(operand a, operand b)               \
    {                                                          \
        return (result)wasm_##intrinsic((v128_t)a, (v128_t)b); \
    }

WASM_FUNCTION(vint, vi_min, vint, i32x4_min)
WASM_FUNCTION(vint, vi_max, vint, i32x4_max)
WASM_FUNCTION(vint, vi_dot_shorts, vshort, i32x4_dot_i16x8)
WASM_FUNCTION(vshort, vs_min, vshort, i16x8_min)
WASM_FUNCTION(vshort, vs_max, vshort, i16x8_max)
WASM_FUNCTION(vshort, vs_add_saturated, vshort, u16x8_add_sat)
WASM_FUNCTION(vshort, vs_multiply_fraction, vshort, i16x8_q15mulr_sat)
WASM_FUNCTION(vbyte, vb_narrow, vshort, u8x16_narrow_i16x8)

RST_INLINE uint32_t vm_bits(vmask mask)
{
    return wasm_i32x4_bitmask(mask);
}

/* With a NaN or two zeros, these instructions give their first operand. */
RST_INLINE vfloat vf_min(vfloat a, vfloat b)
{
    return (vfloat)wasm_f32x4_pmin((v128_t)b, (v128_t)a);
}

RST_INLINE vfloat vf_max(vfloat a, vfloat b)
{
    return (vfloat)wasm_f32x4_pmax((v128_t)b, (v128_t)a);
}

RST_INLINE vint vi_abs(vint a)
{
    return wasm_i32x4_abs(a);
}

RST_INLINE vfloat vf_sqrt(vfloat a)
{
    return (vfloat)wasm_f32x4_sqrt((v128_t)a);
}

RST_INLINE vfloat vf_round(vfloat a)
{
    return (vfloat)wasm_f32x4_nearest((v128_t)a);
}

RST_INLINE vfloat vf_floor(vfloat a)
{
    return (vfloat)wasm_f32x4_floor((v128_t)a);
}

RST_INLINE vdouble vd_from_int(vint a, int half)
{
    return (vdouble)wasm_f64x2_convert_low_i32x4(half ? wasm_i64x2_shuffle(a, a, 1, 1) : a);
}

RST_INLINE vdouble vd_from_float(vfloat a, int half)
{
    v128_t pair = half ? wasm_i64x2_shuffle(a, a, 1, 1) : (v128_t)a;
    return (vdouble)wasm_f64x2_promote_low_f32x4(pair);
}

RST_INLINE vfloat vf_from_doubles(vdouble low, vdouble high)
{
    return (vfloat)wasm_i64x2_shuffle(wasm_f32x4_demote_f64x2_zero((v128_t)low),
                                      wasm_f32x4_demote_f64x2_zero((v128_t)high), 0, 2);
}

RST_INLINE v128_t wasm_truncate_doubles(vdouble a)
{
    v128_t fits = (v128_t)(a < 0x1p31); /* what is too low stops at INT32_MIN by itself */
    return wasm_i32x4_trunc_sat_f64x2_zero(
        wasm_v128_bitselect((v128_t)a, wasm_f64x2_splat(-0x1p31), fits));
}

RST_INLINE vint vi_truncate_doubles(vdouble low, vdouble high)
{
    return wasm_i64x2_shuffle(wasm_truncate_doubles(low), wasm_truncate_doubles(high), 0, 2);
}

RST_INLINE vdouble vd_floor(vdouble a)
{
    return (vdouble)wasm_f64x2_floor((v128_t)a);
}

RST_INLINE vint vi_compress(vint a, uint32_t bits)
{
    return wasm_i8x16_swizzle(a, vi_load(RST_KERNEL(rst_lane_orders).compress[bits]));
}

RST_INLINE vint vi_expand(vint a, uint32_t bits)
{
    return wasm_i8x16_swizzle(a, vi_load(RST_KERNEL(rst_lane_orders).expand[bits]));
}

RST_INLINE vshort vs_multiply_high(vshort a, vshort b)
{
    v128_t low = wasm_u32x4_extmul_low_u16x8((v128_t)a, (v128_t)b);
    v128_t high = wasm_u32x4_extmul_high_u16x8((v128_t)a, (v128_t)b);
    return (vshort)wasm_i16x8_shuffle(low, high, 1, 3, 5, 7, 9, 11, 13, 15);
}

#endif
