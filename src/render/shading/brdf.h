/* The terms of glTF's material model (glTF 2.0, appendix B, and its KHR_materials extensions).
 * n is the normal, v and l the directions to the eye and the light, and h lies halfway between
 * them. alpha is the square of the roughness. */
#ifndef RST_RENDER_BRDF_H
#define RST_RENDER_BRDF_H

#include "math/vvec3.h"
#include "render/shading/uniforms.h"

#define PI_F ((float)RST_PI)
#define LOG2_E 1.442695f

/* Below this, the peak of a highlight is lost in the rounding of n.h. */
#define LEAST_ALPHA 0.002f
/* Below this, the sheen lobe is a line at the outline, and its fitted shadowing does not hold. */
#define LEAST_SHEEN_ROUGHNESS 0.07f

RST_INLINE vfloat vf_pow(vfloat base, vfloat exponent)
{
    return vf_exp2(vf_log2(base) * exponent);
}

/* Schlick 1994: F = f0 + (f90 - f0) * this. */
RST_INLINE vfloat schlick_weight(vfloat v_dot_h)
{
    const vfloat x = 1.0f - v_dot_h, squared = x * x;
    return squared * squared * x;
}

RST_INLINE vvec3 fresnel_schlick(vvec3 f0, vvec3 f90, vfloat v_dot_h)
{
    return v3_mix(f0, f90, schlick_weight(v_dot_h));
}

/* The reflectance head on, between two indices of refraction. */
RST_INLINE vfloat ior_to_f0(vfloat inner, vfloat outer)
{
    const vfloat amplitude = (inner - outer) / (inner + outer);
    return amplitude * amplitude;
}

/* Trowbridge and Reitz 1975; Walter et al. 2007. */
RST_INLINE vfloat distribution_ggx(vfloat n_dot_h, vfloat alpha)
{
    const vfloat squared = alpha * alpha;
    const vfloat d = vf_positive(1.0f - n_dot_h * n_dot_h) * (1.0f - squared) + squared;
    return squared / (PI_F * d * d);
}

/* Height-correlated Smith masking and shadowing, over 4 n.l n.v (Heitz 2014). */
RST_INLINE vfloat visibility_ggx(vfloat n_dot_l, vfloat n_dot_v, vfloat alpha)
{
    const vfloat squared = alpha * alpha;
    const vfloat sum = n_dot_l * vf_sqrt(n_dot_v * n_dot_v * (1.0f - squared) + squared) +
                       n_dot_v * vf_sqrt(n_dot_l * n_dot_l * (1.0f - squared) + squared);
    return 0.5f / vf_max(sum, vf_splat(1e-6f));
}

/* KHR_materials_anisotropy. The vectors are in the frame of grain, cross grain and normal. */
RST_INLINE vfloat distribution_anisotropic(vvec3 h, vfloat along, vfloat across)
{
    const vvec3 stretched = {h.x / along, h.y / across, h.z};
    const vfloat d = v3_dot(stretched, stretched);
    return 1.0f / (PI_F * along * across * vf_max(d * d, vf_splat(1e-12f)));
}

RST_INLINE vfloat visibility_anisotropic(vvec3 l, vvec3 v, vfloat along, vfloat across)
{
    const vvec3 a = {v.x * along, v.y * across, v.z}, b = {l.x * along, l.y * across, l.z};
    const vfloat sum = l.z * vf_sqrt(v3_dot(a, a)) + v.z * vf_sqrt(v3_dot(b, b));
    return 0.5f / vf_max(sum, vf_splat(1e-6f));
}

/* Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF", as KHR_materials_sheen has
 * it: the distribution, and their fit of Smith's lambda for it. */
RST_INLINE vfloat distribution_charlie(vfloat n_dot_h, vfloat alpha)
{
    const vfloat inverse = 1.0f / alpha, sine_squared = vf_positive(1.0f - n_dot_h * n_dot_h);
    return (2.0f + inverse) * vf_pow(sine_squared, 0.5f * inverse) / (2 * PI_F);
}

RST_INLINE vfloat charlie_exponent(vfloat x, vfloat alpha)
{
    const vfloat t = (1.0f - alpha) * (1.0f - alpha);
    const vfloat a = 21.5473f + (25.3245f - 21.5473f) * t, b = 3.82987f + (3.32435f - 3.82987f) * t;
    const vfloat c = 0.19823f + (0.16801f - 0.19823f) * t, d = -1.9776f + (1.9776f - 1.27393f) * t;
    const vfloat e = -4.32054f + (4.32054f - 4.85967f) * t;
    return a / (1.0f + b * vf_pow(x, c)) + d * x + e;
}

RST_INLINE vfloat lambda_charlie(vfloat cosine, vfloat alpha)
{
    const vfloat near = charlie_exponent(vf_min(cosine, 1.0f - cosine), alpha);
    const vfloat mirrored = 2.0f * charlie_exponent(vf_splat(0.5f), alpha) - near;
    return vf_exp2(LOG2_E * vf_select(vf_less(cosine, vf_splat(0.5f)), near, mirrored));
}

RST_INLINE vfloat visibility_charlie(vfloat n_dot_l, vfloat n_dot_v, vfloat alpha)
{
    const vfloat masking = 1.0f + lambda_charlie(n_dot_l, alpha) + lambda_charlie(n_dot_v, alpha);
    return 1.0f / (masking * vf_max(4.0f * n_dot_l * n_dot_v, vf_splat(1e-3f)));
}

/* A place between four entries of an albedo table. */
typedef struct table_place {
    uint32_t entries[RST_LANES];
    vfloat across, down;
} table_place;

RST_INLINE void find_table_place(vfloat n_dot_v, vfloat roughness, table_place *place)
{
    const float last = RST_ALBEDO_STEPS - 1.001f;
    const vfloat x = vf_clamp(vf_sqrt(n_dot_v) * (RST_ALBEDO_STEPS - 1.0f), 0, last);
    const vfloat y = vf_clamp(roughness * (RST_ALBEDO_STEPS - 1.0f), 0, last);
    const vint column = vi_truncate(x), row = vi_truncate(y);
    vi_store(place->entries, row * RST_ALBEDO_STEPS + column);
    place->across = x - vf_from_int(column);
    place->down = y - vf_from_int(row);
}

/* Bilinear interpolation, in thousandths. */
RST_INLINE vfloat mix_entries(const table_place *place, vint a, vint b, vint c, vint d)
{
    const vfloat upper = vf_mix(vf_from_int(a), vf_from_int(b), place->across);
    const vfloat lower = vf_mix(vf_from_int(c), vf_from_int(d), place->across);
    return vf_mix(upper, lower, place->down) * 0.001f;
}

/* The GGX lobe reflects f0 * (total - grazing) + f90 * grazing of uniform light. */
typedef struct split_albedo {
    vfloat total, grazing;
} split_albedo;

RST_INLINE split_albedo albedo_ggx(vfloat n_dot_v, vfloat roughness)
{
    table_place place;
    find_table_place(n_dot_v, roughness, &place);
    vfloat pairs[4];
    vf_load_short_records(pairs, (vaddresses){rst_ggx_albedo[0], 4, place.entries, 1});
    vf_load_short_records(pairs + 2, (vaddresses){rst_ggx_albedo[1], 4, place.entries, 1});
    const vint a = (vint)pairs[0], b = (vint)pairs[1], c = (vint)pairs[2], d = (vint)pairs[3];
    return (split_albedo){mix_entries(&place, a & 0xffff, b & 0xffff, c & 0xffff, d & 0xffff),
                          mix_entries(&place, a >> 16, b >> 16, c >> 16, d >> 16)};
}

RST_INLINE vfloat albedo_charlie(vfloat n_dot_v, vfloat roughness)
{
    table_place place;
    find_table_place(n_dot_v, roughness, &place);
    const vint upper = vi_load_each((vaddresses){rst_sheen_albedo[0], 2, place.entries, 1});
    const vint lower = vi_load_each((vaddresses){rst_sheen_albedo[1], 2, place.entries, 1});
    return mix_entries(&place, upper & 0xffff, upper >> 16, lower & 0xffff, lower >> 16);
}

/* The lobe loses the light that would bounce between facets, up to 70% of it. This factor puts it
 * back as a geometric series, each bounce tinted by the mean Fresnel term (Fdez-Aguera 2019, "A
 * Multiple-Scattering Microfacet Model for Real-Time Image-based Lighting"). */
RST_INLINE vfloat multiple_scattering(vfloat f0, vfloat f90, split_albedo albedo)
{
    const vfloat mean_fresnel = f0 + (f90 - f0) * (1.0f / 21);
    return 1.0f / (1.0f - mean_fresnel * (1.0f - albedo.total));
}

#endif
