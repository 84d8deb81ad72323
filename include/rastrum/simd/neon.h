/* The functions of simd/emulated.h, which states their rules, for AArch64. */
#ifndef RASTRUM_SIMD_NEON_H
#define RASTRUM_SIMD_NEON_H

#include <rastrum/simd/tables.h>

#include <arm_neon.h>

RST_INLINE uint32_t vm_bits(vmask mask)
{
    return vaddvq_u32((vuint)mask & (vuint){1, 2, 4, 8});
}

/* NEON's own min and max have other rules for NaN and zeros. */
RST_INLINE vfloat vf_min(vfloat a, vfloat b)
{
    return vbslq_f32(vcltq_f32(a, b), a, b);
}

RST_INLINE vfloat vf_max(vfloat a, vfloat b)
{
    return vbslq_f32(vcgtq_f32(a, b), a, b);
}

RST_INLINE vint vi_min(vint a, vint b)
{
    return vminq_s32(a, b);
}

RST_INLINE vint vi_max(vint a, vint b)
{
    return vmaxq_s32(a, b);
}

RST_INLINE vint vi_abs(vint a)
{
    return vabsq_s32(a);
}

RST_INLINE vfloat vf_sqrt(vfloat a)
{
    return vsqrtq_f32(a);
}

RST_INLINE vfloat vf_round(vfloat a)
{
    return vrndnq_f32(a);
}

RST_INLINE vfloat vf_floor(vfloat a)
{
    return vrndmq_f32(a);
}

RST_INLINE vdouble vd_from_int(vint a, int half)
{
    return vcvtq_f64_s64(half ? vmovl_high_s32(a) : vmovl_s32(vget_low_s32(a)));
}

RST_INLINE vdouble vd_from_float(vfloat a, int half)
{
    return half ? vcvt_high_f64_f32(a) : vcvt_f64_f32(vget_low_f32(a));
}

RST_INLINE vfloat vf_from_doubles(vdouble low, vdouble high)
{
    return vcvt_high_f32_f64(vcvt_f32_f64(low), high);
}

RST_INLINE int32x2_t neon_truncate_doubles(vdouble a)
{
    uint64x2_t fits = vcaltq_f64(a, vd_splat(0x1p31));
    return vmovn_s64(vcvtq_s64_f64(vbslq_f64(fits, a, vd_splat(-0x1p31))));
}

RST_INLINE vint vi_truncate_doubles(vdouble low, vdouble high)
{
    return vcombine_s32(neon_truncate_doubles(low), neon_truncate_doubles(high));
}

RST_INLINE vdouble vd_floor(vdouble a)
{
    return vrndmq_f64(a);
}

RST_INLINE vint vi_compress(vint a, uint32_t bits)
{
    return (vint)vqtbl1q_u8((vbyte)a, vld1q_u8(RST_KERNEL(rst_lane_orders).compress[bits]));
}

RST_INLINE vint vi_expand(vint a, uint32_t bits)
{
    return (vint)vqtbl1q_u8((vbyte)a, vld1q_u8(RST_KERNEL(rst_lane_orders).expand[bits]));
}

RST_INLINE vshort vs_min(vshort a, vshort b)
{
    return vminq_s16(a, b);
}

RST_INLINE vshort vs_max(vshort a, vshort b)
{
    return vmaxq_s16(a, b);
}

RST_INLINE vbyte vb_narrow(vshort low, vshort high)
{
    return vqmovun_high_s16(vqmovun_s16(low), high);
}

RST_INLINE vshort vs_add_saturated(vshort a, vshort b)
{
    return (vshort)vqaddq_u16((vushort)a, (vushort)b);
}

RST_INLINE vshort vs_multiply_high(vshort a, vshort b)
{
    vuint low = vmull_u16(vget_low_u16((vushort)a), vget_low_u16((vushort)b));
    vuint high = vmull_high_u16((vushort)a, (vushort)b);
    return vuzp2q_s16((vshort)low, (vshort)high);
}

RST_INLINE vshort vs_multiply_fraction(vshort a, vshort b)
{
    return vqrdmulhq_s16(a, b);
}

RST_INLINE vint vi_dot_shorts(vshort a, vshort b)
{
    return vpaddq_s32(vmull_s16(vget_low_s16(a), vget_low_s16(b)), vmull_high_s16(a, b));
}

#endif
