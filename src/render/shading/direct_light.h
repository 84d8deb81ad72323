/* Light that comes from one direction: the model's lights, and the key light's shadow. */
#ifndef RST_RENDER_DIRECT_LIGHT_H
#define RST_RENDER_DIRECT_LIGHT_H

#include "math/vvec3.h"
#include "render/shading/uniforms.h"

typedef struct surface_point {
    vvec3 position, normal, to_eye;
    vvec3 diffuse, specular;  /* colours; the second is the reflectance head on */
    vfloat roughness, cosine; /* of the angle between normal and eye */
} surface_point;

RST_INLINE vfloat schlick_weight(vfloat cosine)
{
    vfloat x = 1.0f - cosine;
    vfloat squared = x * x;
    return squared * squared * x;
}

/* The direction to a light, and the share of its light that arrives. */
RST_INLINE vfloat light_attenuation(const rst_light_uniforms *light, vvec3 position,
                                    vvec3 *to_light)
{
    vvec3 backwards = v3_scale(v3_splat(light->direction), vf_splat(-1));
    if (light->distant) {
        *to_light = backwards;
        return vf_splat(1);
    }
    vvec3 offset = v3_subtract(v3_splat(light->position), position);
    vfloat squared = vf_max(v3_dot(offset, offset), vf_splat(1e-8f));
    vfloat inverse = 1.0f / squared;
    *to_light = v3_scale(offset, vf_sqrt(inverse));
    vfloat far = squared * light->inverse_range_squared;
    vfloat cone =
        vf_saturate(v3_dot(*to_light, backwards) * light->cone_scale + light->cone_offset);
    return vf_saturate(1.0f - far * far) * cone * cone * inverse;
}

/* Lambert, and GGX with Hammon's approximation of Smith's visibility. */
RST_INLINE vvec3 direct_light(const rst_light_uniforms *light, const surface_point *point)
{
    vvec3 to_light;
    vfloat support = light_attenuation(light, point->position, &to_light);
    vvec3 half = v3_unit(v3_add(to_light, point->to_eye));
    vfloat incidence = vf_positive(v3_dot(point->normal, to_light));
    vfloat tilt = vf_saturate(v3_dot(point->normal, half));

    vfloat alpha = vf_max(point->roughness * point->roughness, vf_splat(0.02f));
    vfloat lobe = tilt * tilt * (alpha * alpha - 1.0f) + 1.0f;
    vfloat smooth = 2.0f * incidence * point->cosine;
    vfloat masking = smooth + (incidence + point->cosine - smooth) * alpha + 1e-5f;
    vfloat highlight = 0.5f * alpha * alpha / (lobe * lobe * masking);

    vfloat grazing = schlick_weight(vf_saturate(v3_dot(point->to_eye, half)));
    vvec3 fresnel = v3_add_scaled(v3_grey(grazing), point->specular, 1.0f - grazing);
    vvec3 color = v3_add_scaled(point->diffuse, fresnel, highlight);
    return v3_multiply(v3_scale(color, incidence * support), v3_splat(light->color));
}

/* The share of the key light that arrives: a box three texels wide, slid smoothly over the map. */
RST_INLINE vfloat key_visibility(const rst_shadow_map *map, vvec3 position, vvec3 normal)
{
    vvec3 lifted = v3_add_scaled(position, normal, vf_splat(2.5f * map->texel));
    vvec3 at = v3_transform(&map->to_texels, lifted);
    float limit = (float)(map->size - RST_SHADOW_TAPS);
    vfloat x = vf_clamp(at.x - 1.0f, 0, limit);
    vfloat y = vf_clamp(at.y - 1.0f, 0, limit);
    vfloat left = vf_floor(x);
    vfloat top = vf_floor(y);
    vfloat depth = at.z - 0.5f * map->texel;

    uint32_t corners[RST_LANES];
    vi_store(corners, vi_truncate(top) * map->size + vi_truncate(left));
    const vfloat one = vf_splat(1);
    const vfloat across[RST_SHADOW_TAPS] = {one - (x - left), one, one, x - left};
    const vfloat down[RST_SHADOW_TAPS] = {one - (y - top), one, one, y - top};
    vfloat sum = vf_splat(0);
    for (int row = 0; row < RST_SHADOW_TAPS; row++) {
        vfloat taps[RST_SHADOW_TAPS];
        vf_load_records(taps,
                        (vaddresses){map->depths + row * map->size, sizeof(float), corners, 1});
        vfloat lit = vf_splat(0);
        RST_UNROLL
        for (int column = 0; column < RST_SHADOW_TAPS; column++) {
            lit += vf_select(vf_less(depth, taps[column]), across[column], vf_splat(0));
        }
        sum += lit * down[row];
    }
    return sum * (1.0f / 9);
}

#endif
