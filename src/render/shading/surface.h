/* A batch of fragments on its way through the shading kernels. Each step is a short loop over the
 * batch, so that the processor can overlap the square roots and divisions of neighbouring vectors.
 */
#ifndef RST_RENDER_SURFACE_H
#define RST_RENDER_SURFACE_H

#include "math/vvec3.h"
#include "render/shading/uniforms.h"

#define EACH_VECTOR(i, count) for (size_t i = 0; (i) < (size_t)(count); (i) += RST_LANES)

/* One value of each fragment. */
typedef struct channel {
    _Alignas(64) float at[RST_MAX_FRAGMENTS];
} channel;

/* Three channels, as the sampler takes them. */
#define RGB_OF(channels) ((float *const[4]){(channels)[0].at, (channels)[1].at, (channels)[2].at})

RST_INLINE vfloat get(const channel *from, size_t i)
{
    return vf_load(from->at + i);
}

RST_INLINE void put(channel *to, size_t i, vfloat value)
{
    vf_store(to->at + i, value);
}

RST_INLINE vvec3 get3(const channel from[3], size_t i)
{
    return (vvec3){get(from, i), get(from + 1, i), get(from + 2, i)};
}

RST_INLINE void put3(channel to[3], size_t i, vvec3 value)
{
    v3_store(RGB_OF(to), i, value);
}

RST_INLINE void add3(channel to[3], size_t i, vvec3 value)
{
    put3(to, i, v3_add(get3(to, i), value));
}

RST_INLINE bool has_factor(const rst_material_uniforms *material, rst_property property)
{
    const float *factor = material->factors[property];
    return factor[0] + factor[1] + factor[2] > 0;
}

RST_INLINE bool has_map(const rst_material_uniforms *material, rst_property property)
{
    return material->mapped >> property & 1;
}

typedef struct ggx_lobe {
    channel normal[3], n_dot_v, roughness;
    channel albedo[3];     /* all that it reflects of uniform light */
    channel f0[3], f90[3]; /* its Fresnel term, raised for multiple scattering; only with lights */
} ggx_lobe;

/* A material as a sum of lobes. The weight of each is what the layers above it let through. */
typedef struct surface {
    const rst_fragments *fragments;
    const rst_material_uniforms *material;
    size_t count;
    bool has_clearcoat, has_sheen, has_anisotropy, has_transmission, has_diffuse_transmission;

    channel to_eye[3], vertex_normal[3];
    channel occlusion; /* from its map, if there is one */
    channel diffuse[3];
    channel radiance[3]; /* the sum so far */
    ggx_lobe specular;

    ggx_lobe clearcoat;
    channel sheen[3], sheen_roughness, sheen_albedo;
    channel anisotropy, grain[3]; /* its strength, and the direction in which it is roughest */
    channel transmission[3], diffuse_transmission[3];
    channel see_through; /* the part of the page behind the picture that shows */
} surface;

/* inputs_kernel.c */

/* A property's factor times its map. */
void RST_KERNEL(rst_read_property)(const rst_fragments *fragments, rst_property property,
                                   channel *out);

/* Leaves the base colour and alpha in the fragments' colour, and discards what is cut out. */
void RST_KERNEL(rst_read_base_color)(const rst_fragments *fragments);

/* `occlusion` is optional, and is written only if the material has such a map. */
void RST_KERNEL(rst_read_metallic_roughness)(const rst_fragments *fragments, channel *metallic,
                                             channel *roughness, channel *occlusion);

/* The unit normal on the side that is seen, without normal maps. */
void RST_KERNEL(rst_read_normals)(const rst_fragments *fragments, channel normals[3]);

/* The same after the map of `property`, if there is one. */
void RST_KERNEL(rst_map_normals)(const rst_fragments *fragments, rst_property property,
                                 const channel normals[3], channel mapped[3]);

/* Fills in `anisotropy` and `grain`. */
void RST_KERNEL(rst_read_anisotropy)(surface *s);

/* lobes_kernel.c: fills in a surface from its first two fields, and starts with its emission. */
void RST_KERNEL(rst_build_lobes)(surface *s);

/* ambient_kernel.c */

/* The environment, prefiltered for each roughness; without `roughness`, the diffuse light of
 * surfaces that face that way. `key` is optional: the part of the studio's key light that arrives.
 */
void RST_KERNEL(rst_sample_environment)(const rst_environment_uniforms *environment, size_t count,
                                        const channel directions[3], const channel *roughness,
                                        const channel *key, channel out[3]);
void RST_KERNEL(rst_sample_sky)(const rst_lighting *lighting, size_t count,
                                const channel directions[3], channel out[3]);
void RST_KERNEL(rst_add_ambient_light)(surface *s);

/* direct_kernel.c */

/* The part of a light that its shadow map lets arrive; `to_light` may be NULL. */
void RST_KERNEL(rst_sample_shadow)(const surface *s, const rst_shadow_map *map,
                                   const channel to_light[3], channel *visibility);
void RST_KERNEL(rst_add_direct_light)(surface *s);

/* transmission_kernel.c */

/* Finds the length of the way through a volume, and dims `passed` by the Beer-Lambert law. */
void RST_KERNEL(rst_cross_volume)(const rst_fragments *fragments, channel *path, channel passed[3]);

/* Also fills in `see_through`. */
void RST_KERNEL(rst_add_transmitted_light)(surface *s);

RST_INLINE vvec3 fragment_position(const rst_fragments *fragments, size_t i)
{
    const rst_material_uniforms *material = fragments->uniforms;
    return v3_load(fragments->varying + material->position, i);
}

/* Of any length. */
RST_INLINE vvec3 fragment_to_eye(const rst_fragments *fragments, const rst_eye_uniforms *eye,
                                 size_t i)
{
    vvec3 ray = v3_splat(eye->to_eye);
    ray = v3_add_scaled(ray, v3_splat(eye->to_eye_dx), vf_load(fragments->x + i));
    return v3_add_scaled(ray, v3_splat(eye->to_eye_dy), vf_load(fragments->y + i));
}

RST_INLINE vfloat fragment_closeness(const rst_fragments *fragments, const rst_eye_uniforms *eye,
                                     size_t i)
{
    return eye->orthographic ? v3_dot(fragment_position(fragments, i), v3_splat(eye->back))
                             : vf_load(fragments->rhw + i);
}

#endif
