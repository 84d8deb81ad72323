/* The light of directional, point and spot lights (KHR_lights_punctual), and their shadows. */
#include "render/shading/brdf.h"
#include "render/shading/surface.h"

#define PCF_TAPS 3
/* In texels; see find_lift. */
#define NORMAL_OFFSET 2.5f
#define EYE_OFFSET 4.0f

typedef struct incident_light {
    channel to_light[3];
    channel strength; /* the part of the light's colour that arrives */
} incident_light;

/* How far a point is moved before it is looked up, in texels. It must leave its surface by the
 * filter's reach, or that would shadow itself. In a corner it must leave the other wall too, or
 * light would leak under it. Any wall that leaves the point in sight faces the eye, so the point
 * also slides that way along its surface. */
RST_INLINE vvec3 find_lift(const rst_eye_uniforms *eye, vvec3 position, vvec3 normal)
{
    const vvec3 to_eye =
        eye->orthographic ? v3_splat(eye->back) : v3_scale(v3_unit(position), vf_splat(-1));
    return v3_add_scaled(v3_scale(to_eye, vf_splat(EYE_OFFSET)), normal,
                         NORMAL_OFFSET - EYE_OFFSET * v3_dot(normal, to_eye));
}

/* Percentage-closer filtering, in the first tile that holds each point. */
void RST_KERNEL(rst_sample_shadow)(const surface *s, const rst_shadow_map *map,
                                   const channel to_light[3], channel *visibility)
{
    static const rst_sampler sampler = {.mip = RST_MIP_NONE,
                                        .address_u = RST_ADDRESS_CLAMP,
                                        .address_v = RST_ADDRESS_CLAMP,
                                        .compare = RST_COMPARE_GREATER_EQUAL,
                                        .pcf_taps = PCF_TAPS};
    channel coords[3];
    EACH_VECTOR(i, s->count)
    {
        const vvec3 position = fragment_position(s->fragments, i);
        vvec3 normal = get3(s->vertex_normal, i);
        normal = to_light ? v3_flip(normal, v3_dot(normal, get3(to_light, i))) : normal;
        const vvec3 lift = find_lift(&s->material->lighting->eye, position, normal);
        vvec3 found = v3_splat((rst_vec3){0, 0, 1}); /* nothing is nearer, so it is lit */
        vmask wanted = vm_from_bits(RST_ALL_LANES);
        for (int k = 0; k < map->tile_count && vm_any(wanted); k++) {
            const rst_shadow_tile *tile = &map->tiles[k];
            const vfloat offset = v3_transform_w(&tile->to_clip, position) * tile->texel;
            const vvec3 lifted = v3_add_scaled(position, lift, offset);
            const vfloat w = v3_transform_w(&tile->to_clip, lifted);
            const vvec3 clip = v3_transform(&tile->to_clip, lifted);
            const vmask inside =
                vm_and(wanted, vf_less(vf_max(vf_abs(clip.x), vf_abs(clip.y)), w * map->inner));
            const vvec3 at = v3_scale(clip, 1.0f / w);
            found = v3_select(inside,
                              (vvec3){(0.5f + 0.5f * at.x) * map->tile_width,
                                      ((float)k + 0.5f - 0.5f * at.y) * map->tile_height, at.z},
                              found);
            wanted = vm_and(wanted, vm_not(inside));
        }
        put3(coords, i, found);
    }
    rst_texture_sample(map->depths, &sampler,
                       &(rst_coords){coords[0].at, coords[1].at, .w = coords[2].at}, s->count,
                       (float *const[4]){visibility->at});
}

/* False if none of it arrives. */
static bool find_incident_light(const surface *s, const rst_light_uniforms *light,
                                incident_light *in)
{
    const vvec3 backwards = v3_scale(v3_splat(light->direction), vf_splat(-1));
    bool any = light->distant;
    EACH_VECTOR(i, s->count)
    {
        if (light->distant) {
            put3(in->to_light, i, backwards);
            put(&in->strength, i, vf_splat(1));
            continue;
        }
        const vvec3 offset =
            v3_subtract(v3_splat(light->position), fragment_position(s->fragments, i));
        const vfloat squared = vf_max(v3_dot(offset, offset), vf_splat(1e-20f));
        const vfloat inverse = 1.0f / squared, far = squared * light->inverse_range_squared;
        const vvec3 to_light = v3_scale(offset, vf_sqrt(inverse));
        const vfloat cone =
            vf_saturate(v3_dot(to_light, backwards) * light->cone_scale + light->cone_offset);
        const vfloat strength = vf_saturate(1.0f - far * far) * cone * cone * inverse;
        put3(in->to_light, i, to_light);
        put(&in->strength, i, strength);
        any |= vm_any(vf_less(vf_splat(0), strength));
    }
    if (any && light->shadow) {
        channel visibility;
        RST_KERNEL(rst_sample_shadow)(s, light->shadow, in->to_light, &visibility);
        EACH_VECTOR(i, s->count)
        {
            put(&in->strength, i, get(&in->strength, i) * get(&visibility, i));
        }
    }
    return any;
}

/* A disc of light blurs a highlight as roughness does; half its angle is a slope of the facets. */
RST_INLINE vfloat widened_alpha(vfloat roughness, float radius)
{
    const vfloat alpha = roughness * roughness;
    return vf_clamp(vf_sqrt(alpha * alpha + 0.25f * radius * radius), LEAST_ALPHA, 1);
}

/* These give pi times the BRDF times n.l, as a light's colour has been divided by pi. */

RST_INLINE vvec3 reflect_ggx(const ggx_lobe *lobe, size_t i, vvec3 to_light, vvec3 half,
                             vfloat v_dot_h, float radius)
{
    const vvec3 normal = get3(lobe->normal, i);
    const vfloat n_dot_l = vf_saturate(v3_dot(normal, to_light));
    const vfloat alpha = widened_alpha(get(&lobe->roughness, i), radius);
    const vfloat lobe_value = distribution_ggx(v3_dot(normal, half), alpha) *
                              visibility_ggx(n_dot_l, get(&lobe->n_dot_v, i), alpha);
    return v3_scale(fresnel_schlick(get3(lobe->f0, i), get3(lobe->f90, i), v_dot_h),
                    PI_F * lobe_value * n_dot_l);
}

RST_INLINE vvec3 in_frame(vvec3 a, vvec3 grain, vvec3 across, vvec3 normal)
{
    return (vvec3){v3_dot(a, grain), v3_dot(a, across), vf_positive(v3_dot(a, normal))};
}

RST_INLINE vvec3 reflect_anisotropic(const surface *s, size_t i, vvec3 to_light, vvec3 half,
                                     vfloat v_dot_h, float radius)
{
    const ggx_lobe *lobe = &s->specular;
    const vvec3 normal = get3(lobe->normal, i), grain = get3(s->grain, i);
    const vvec3 across = v3_cross(normal, grain), l = in_frame(to_light, grain, across, normal);
    const vfloat alpha = widened_alpha(get(&lobe->roughness, i), radius);
    const vfloat along =
        vf_mix(alpha, vf_splat(1), get(&s->anisotropy, i) * get(&s->anisotropy, i));
    const vfloat lobe_value =
        distribution_anisotropic(in_frame(half, grain, across, normal), along, alpha) *
        visibility_anisotropic(l, in_frame(get3(s->to_eye, i), grain, across, normal), along,
                               alpha);
    return v3_scale(fresnel_schlick(get3(lobe->f0, i), get3(lobe->f90, i), v_dot_h),
                    PI_F * lobe_value * l.z);
}

RST_INLINE vvec3 reflect_sheen(const surface *s, size_t i, vfloat n_dot_l, vvec3 half)
{
    const vfloat alpha = get(&s->sheen_roughness, i) * get(&s->sheen_roughness, i);
    const vfloat lobe_value =
        distribution_charlie(v3_dot(get3(s->specular.normal, i), half), alpha) *
        visibility_charlie(n_dot_l, get(&s->specular.n_dot_v, i), alpha);
    return v3_scale(get3(s->sheen, i), PI_F * lobe_value * n_dot_l);
}

/* Light from behind a thin wall: the reflection of its mirror image (KHR_materials_transmission).
 */
RST_INLINE vvec3 transmit_ggx(const surface *s, size_t i, vvec3 to_light, vfloat behind,
                              float radius)
{
    const ggx_lobe *lobe = &s->specular;
    const vvec3 normal = get3(lobe->normal, i);
    const vvec3 half =
        v3_unit(v3_add(v3_add_scaled(to_light, normal, behind + behind), get3(s->to_eye, i)));
    const vfloat alpha = widened_alpha(get(&lobe->roughness, i), radius);
    const vfloat lobe_value = distribution_ggx(v3_dot(normal, half), alpha) *
                              visibility_ggx(behind, get(&lobe->n_dot_v, i), alpha);
    return v3_scale(get3(s->transmission, i), PI_F * lobe_value * behind);
}

static void add_light(surface *s, const rst_light_uniforms *light, const incident_light *in)
{
    EACH_VECTOR(i, s->count)
    {
        const vvec3 to_light = get3(in->to_light, i), to_eye = get3(s->to_eye, i);
        const vvec3 half = v3_unit(v3_add(to_light, to_eye));
        const vfloat v_dot_h = vf_saturate(v3_dot(to_eye, half));
        const vfloat cosine = v3_dot(get3(s->specular.normal, i), to_light);
        const vfloat n_dot_l = vf_saturate(cosine), behind = vf_saturate(-cosine);
        vvec3 sum = s->has_anisotropy
                        ? reflect_anisotropic(s, i, to_light, half, v_dot_h, light->radius)
                        : reflect_ggx(&s->specular, i, to_light, half, v_dot_h, light->radius);
        sum = v3_add_scaled(sum, get3(s->diffuse, i), n_dot_l);
        if (s->has_clearcoat) {
            sum =
                v3_add(sum, reflect_ggx(&s->clearcoat, i, to_light, half, v_dot_h, light->radius));
        }
        if (s->has_sheen) {
            sum = v3_add(sum, reflect_sheen(s, i, n_dot_l, half));
        }
        if (s->has_transmission) {
            sum = v3_add(sum, transmit_ggx(s, i, to_light, behind, light->radius));
        }
        if (s->has_diffuse_transmission) {
            sum = v3_add_scaled(sum, get3(s->diffuse_transmission, i), behind);
        }
        add3(s->radiance, i,
             v3_multiply(v3_scale(sum, get(&in->strength, i)), v3_splat(light->color)));
    }
}

void RST_KERNEL(rst_add_direct_light)(surface *s)
{
    const rst_lighting *lighting = s->material->lighting;
    for (size_t k = 0; k < lighting->light_count; k++) {
        incident_light in;
        if (find_incident_light(s, &lighting->lights[k], &in)) {
            add_light(s, &lighting->lights[k], &in);
        }
    }
}
