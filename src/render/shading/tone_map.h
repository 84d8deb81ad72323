/* From linear light to what a display can show, still linear. */
#ifndef RST_RENDER_TONE_MAP_H
#define RST_RENDER_TONE_MAP_H

#include "math/vvec3.h"

#include <rastrum/scene.h>

#define BRIGHTEST 65504.0f /* the largest half-float; its square is still a float */

/* Khronos PBR Neutral: under white light base colours come out as they went in, since the 4% that
 * a non-metal reflects is taken away. Above a knee, colours are compressed and turn white. */
RST_INLINE vvec3 tone_map_neutral(vvec3 color)
{
    const float knee = 0.76f, desaturation = 0.15f;
    const vfloat least = vf_min(v3_min(color), vf_splat(0.08f));
    color = v3_subtract(color, v3_grey(least - 6.25f * least * least));
    const vfloat peak = v3_max(color);
    const vmask bright = vf_less(vf_splat(knee), peak);
    if (!vm_any(bright)) {
        return color;
    }
    const vfloat lowered = 1.0f - (1 - knee) * (1 - knee) / (peak + (1 - 2 * knee));
    const vfloat excess = desaturation * (peak - lowered);
    const vfloat scale = lowered / (peak * (excess + 1.0f));
    return v3_select(bright, v3_add_scaled(v3_grey(scale * peak * excess), color, scale), color);
}

RST_INLINE vfloat aces_curve(vfloat v)
{
    return (v * (v + 0.0245786f) - 0.000090537f) / (v * (0.983729f * v + 0.432951f) + 0.238081f);
}

/* Stephen Hill's fit of the ACES rendering and output transforms. Dividing by 0.6 first is the
 * custom among glTF viewers. */
RST_INLINE vvec3 tone_map_aces(vvec3 color)
{
    static const rst_mat4 in = {{0.59719f, 0.076f, 0.0284f, 0, 0.35458f, 0.90834f, 0.13383f, 0,
                                 0.04823f, 0.01566f, 0.83777f}};
    static const rst_mat4 out = {{1.60475f, -0.10208f, -0.00327f, 0, -0.53108f, 1.10813f, -0.07276f,
                                  0, -0.07367f, -0.00605f, 1.07602f}};
    const vvec3 v = v3_rotate(&in, v3_scale(color, vf_splat(1 / 0.6f)));
    return v3_rotate(&out, (vvec3){aces_curve(v.x), aces_curve(v.y), aces_curve(v.z)});
}

/* The result is in 0..1. */
RST_INLINE vvec3 tone_map(rst_tone_curve curve, vvec3 color)
{
    color = v3_clamp(color, 0, BRIGHTEST);
    return v3_clamp(curve == RST_TONE_NEUTRAL ? tone_map_neutral(color)
                    : curve == RST_TONE_ACES  ? tone_map_aces(color)
                                              : color,
                    0, 1);
}

#endif
