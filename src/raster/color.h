/* Arithmetic on a vector of colours. */
#ifndef RST_RASTER_COLOR_H
#define RST_RASTER_COLOR_H

#include "base/simd.h"

/* Two channels in each lane. They hold bytes, or all 16 bits on a linear target. */
typedef struct vcolor {
    vshort blue_red, green_alpha;
} vcolor;

RST_INLINE vcolor color_unpack(vint argb)
{
    return (vcolor){(vshort)argb & 0xff, (vshort)((vushort)argb >> 8)};
}

RST_INLINE vint color_pack(vcolor color)
{
    return (vint)((vushort)color.blue_red | (vushort)color.green_alpha << 8);
}

RST_INLINE vint swap_red_and_blue(vint pixels)
{
    return (vint)VB_SHUFFLE(pixels, 2, 1, 0, 3, 6, 5, 4, 7, 10, 9, 8, 11, 14, 13, 12, 15);
}

/* The low or the high half of each lane, in both halves. */
RST_INLINE vshort spread_low(vint lanes)
{
    return (vshort)VB_SHUFFLE(lanes, 0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9, 12, 13, 12, 13);
}

RST_INLINE vshort spread_high(vint lanes)
{
    return (vshort)VB_SHUFFLE(lanes, 2, 3, 2, 3, 6, 7, 6, 7, 10, 11, 10, 11, 14, 15, 14, 15);
}

RST_INLINE vcolor color_gray(vshort level)
{
    return (vcolor){level, level};
}

RST_INLINE vcolor color_alpha(vcolor color)
{
    return color_gray(spread_high((vint)color.green_alpha));
}

RST_INLINE vcolor color_with_alpha(vcolor rgb, vcolor alpha)
{
    vuint green_alpha = ((vuint)rgb.green_alpha & 0xffff) | ((vuint)alpha.green_alpha & 0xffff0000);
    return (vcolor){rgb.blue_red, (vshort)green_alpha};
}

RST_INLINE vcolor color_add(vcolor a, vcolor b)
{
    return (vcolor){a.blue_red + b.blue_red, a.green_alpha + b.green_alpha};
}

RST_INLINE vcolor color_subtract(vcolor a, vcolor b)
{
    return (vcolor){a.blue_red - b.blue_red, a.green_alpha - b.green_alpha};
}

RST_INLINE vcolor color_clamp(vcolor color)
{
    return (vcolor){vs_min(vs_max(color.blue_red, vs_splat(0)), vs_splat(255)),
                    vs_min(vs_max(color.green_alpha, vs_splat(0)), vs_splat(255))};
}

RST_INLINE vcolor color_invert(vcolor color, bool wide)
{
    vshort one = vs_splat(wide ? -1 : 255);
    return (vcolor){color.blue_red ^ one, color.green_alpha ^ one};
}

/* Bytes give (a * b + 127) / 255. Wide channels round up, which keeps 0 and 1 exact. */
RST_INLINE vshort channel_product(vshort a, vshort b, bool wide)
{
    vushort low = (vushort)a * (vushort)b;
    if (wide) {
        return (vshort)((vushort)vs_multiply_high(a, b) - (vushort)(low != 0));
    }
    return vs_multiply_high((vshort)(low + 128), vs_splat(257));
}

RST_INLINE vcolor color_product(vcolor a, vcolor b, bool wide)
{
    return (vcolor){channel_product(a.blue_red, b.blue_red, wide),
                    channel_product(a.green_alpha, b.green_alpha, wide)};
}

/* Red, green, blue and alpha in 0..1. */
RST_INLINE void color_to_floats(vcolor color, bool wide, vfloat rgba[4])
{
    const float unit = wide ? 1.0f / 65535 : 1.0f / 255;
    rgba[0] = vf_from_int((vint)((vuint)color.blue_red >> 16)) * unit;
    rgba[1] = vf_from_int((vint)color.green_alpha & 0xffff) * unit;
    rgba[2] = vf_from_int((vint)color.blue_red & 0xffff) * unit;
    rgba[3] = vf_from_int((vint)((vuint)color.green_alpha >> 16)) * unit;
}

RST_INLINE vcolor color_from_floats(const vfloat rgba[4], bool wide)
{
    vuint channels[4];
    RST_UNROLL
    for (int i = 0; i < 4; i++) {
        channels[i] = (vuint)vi_round(vf_clamp(rgba[i], 0, 1) * (wide ? 65535.0f : 255.0f));
    }
    return (vcolor){(vshort)(channels[2] | channels[0] << 16),
                    (vshort)(channels[1] | channels[3] << 16)};
}

RST_INLINE void decode_srgb(vfloat rgba[4])
{
    RST_UNROLL
    for (int i = 0; i < 3; i++) {
        rgba[i] = vf_srgb_decode(rgba[i]);
    }
}

RST_INLINE void encode_srgb(vfloat rgba[4])
{
    RST_UNROLL
    for (int i = 0; i < 3; i++) {
        rgba[i] = vf_srgb_encode(rgba[i]);
    }
}

RST_INLINE vcolor color_premultiply(vcolor wide_color)
{
    return color_with_alpha(color_product(wide_color, color_alpha(wide_color), true), wide_color);
}

#endif
