/* Exponentials and the sRGB curve for <rastrum/simd.h>. They are polynomials, so every CPU gives
 * the same bits. */
#ifndef RASTRUM_SIMD_MATH_H
#define RASTRUM_SIMD_MATH_H

/* The first coefficient is the constant term. */
RST_INLINE vfloat vf_polynomial(vfloat x, const float *coefficients, size_t count)
{
    vfloat sum = vf_splat(coefficients[count - 1]);
    RST_UNROLL
    for (size_t i = 2; i <= count; i++) {
        sum = sum * x + coefficients[count - i];
    }
    return sum;
}

/* For positive normal numbers, within 1e-6 plus the result's own rounding; 0 gives -127. */
RST_INLINE vfloat vf_log2(vfloat x)
{
    static const float curve[] = {1.44269643f, -0.72136404f,  0.480629147f, -0.359350653f,
                                  0.2956336f,  -0.269506274f, 0.172128731f};
    const uint32_t root_of_half = 0x3f3504f3;
    vint exponent = (vint)((vuint)x - root_of_half) >> 23;
    vfloat rest = (vfloat)((vuint)x - ((vuint)exponent << 23)) - 1.0f;
    return vf_from_int(exponent) + rest * vf_polynomial(rest, curve, sizeof curve / sizeof *curve);
}

/* Within 3e-7 relatively; x is clamped to -126..127. */
RST_INLINE vfloat vf_exp2(vfloat x)
{
    static const float curve[] = {1.0f,         0.693147188f,   0.240223489f,
                                  0.055503571f, 0.00966637369f, 0.00133908674f};
    x = vf_clamp(x, -126.0f, 127.0f);
    vint whole = vi_round(x);
    vfloat power = (vfloat)((whole + 127) << 23);
    return power * vf_polynomial(x - vf_from_int(whole), curve, sizeof curve / sizeof *curve);
}

/* Both ways take 0..1, and are within 0.011 of a step of the encoded byte. */
RST_INLINE vfloat vf_srgb_decode(vfloat encoded)
{
    static const float curve[] = {0.000876720182f, 0.0343102228f, 0.500328168f,  0.761548299f,
                                  -0.519013213f,   0.30178215f,   -0.0798540251f};
    vfloat curved = vf_polynomial(encoded, curve, sizeof curve / sizeof *curve);
    return vf_select(vf_less(encoded, vf_splat(0.04045f)), encoded * (1.0f / 12.92f), curved);
}

RST_INLINE vfloat vf_srgb_encode(vfloat linear)
{
    static const float curve[] = {-0.0648437802f, 0.198040777f, 1.117347f, -0.32937187f,
                                  0.0788557997f};
    vfloat curved = vf_polynomial(vf_sqrt(vf_sqrt(linear)), curve, sizeof curve / sizeof *curve);
    return vf_select(vf_less(linear, vf_splat(0.0031308f)), linear * 12.92f, curved);
}

#endif
