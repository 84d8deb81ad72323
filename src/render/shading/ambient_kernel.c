/* The light of the environment, less what nearby surfaces hide, plus what they send instead. */
#include "render/shading/brdf.h"
#include "render/shading/studio.h"
#include "render/shading/surface.h"

/* atan2(y, x) / 2 pi, within 1e-5: the polynomial of Abramowitz and Stegun 4.4.47 on one octant. */
RST_INLINE vfloat turns_of(vfloat y, vfloat x)
{
    const vfloat ax = vf_abs(x), ay = vf_abs(y), zero = vf_splat(0);
    const vfloat t = vf_min(ax, ay) / vf_max(vf_max(ax, ay), vf_splat(1e-30f)), s = t * t;
    vfloat turns =
        t * (0.999866f + s * (-0.3302995f + s * (0.180141f + s * (-0.085133f + s * 0.0208351f)))) *
        (0.5f / PI_F);
    turns = vf_select(vf_less(ax, ay), 0.25f - turns, turns);
    turns = vf_select(vf_less(x, zero), 0.5f - turns, turns);
    return vf_select(vf_less(y, zero), -turns, turns);
}

static void to_equirectangular(const rst_environment_uniforms *environment, size_t count,
                               const channel directions[3], channel uv[2])
{
    EACH_VECTOR(i, count)
    {
        const vvec3 d = v3_rotate(&environment->to_picture, get3(directions, i));
        put(uv, i, vf_saturate(0.5f + turns_of(d.z, d.x)));
        put(uv + 1, i, vf_saturate(2.0f * turns_of(vf_sqrt(d.x * d.x + d.z * d.z), d.y)));
    }
}

RST_INLINE vint roughness_level(const channel *roughness, size_t i)
{
    return vi_clamp(vi_truncate(get(roughness, i) * (RST_ENVIRONMENT_LEVELS - 1.0f)), 0,
                    RST_ENVIRONMENT_LEVELS - 2);
}

/* Samples the level `step` above that of each roughness; without any, the last. */
static void sample_level(const rst_environment *picture, size_t count, const channel uv[2],
                         const channel *roughness, int step, channel out[3])
{
    static const rst_sampler bilinear = {.mip = RST_MIP_NONE};
    const float per_column = 1 / picture->atlas_width, per_row = 1 / picture->atlas_height;
    channel at[2];
    EACH_VECTOR(i, count)
    {
        const vint level =
            roughness ? roughness_level(roughness, i) + step : vi_splat(RST_ENVIRONMENT_LEVELS - 1);
        const vfloat width = vf_from_int(vi_lookup16(picture->widths, level));
        const vfloat left = vf_from_int(vi_lookup16(picture->lefts, level));
        const vfloat top = vf_from_int(vi_lookup16(picture->tops, level));
        put(at, i, (left + get(uv, i) * width) * per_column);
        put(at + 1, i, (top + get(uv + 1, i) * (0.5f * width)) * per_row);
    }
    rst_texture_sample(picture->atlas, &bilinear, &(rst_coords){at[0].at, at[1].at}, count,
                       RGB_OF(out));
}

static void scale3(size_t count, channel values[3], float factor)
{
    EACH_VECTOR(i, count)
    {
        put3(values, i, v3_scale(get3(values, i), vf_splat(factor)));
    }
}

static void sample_picture(const rst_environment_uniforms *environment, size_t count,
                           const channel directions[3], const channel *roughness, channel out[3])
{
    const rst_environment *picture = environment->picture;
    channel uv[2], rougher[3];
    to_equirectangular(environment, count, directions, uv);
    sample_level(picture, count, uv, roughness, 0, out);
    if (roughness) {
        sample_level(picture, count, uv, roughness, 1, rougher);
        EACH_VECTOR(i, count)
        {
            const vfloat between = get(roughness, i) * (RST_ENVIRONMENT_LEVELS - 1.0f) -
                                   vf_from_int(roughness_level(roughness, i));
            put3(out, i, v3_mix(get3(out, i), get3(rougher, i), between));
        }
    }
    scale3(count, out, picture->scale * environment->strength);
}

void RST_KERNEL(rst_sample_environment)(const rst_environment_uniforms *environment, size_t count,
                                        const channel directions[3], const channel *roughness,
                                        const channel *key, channel out[3])
{
    if (environment->picture) {
        sample_picture(environment, count, directions, roughness, out);
        return;
    }
    EACH_VECTOR(i, count)
    {
        const vvec3 direction = get3(directions, i);
        const vfloat lit = key ? get(key, i) : vf_splat(1);
        const vfloat value =
            roughness ? studio_specular(environment->softboxes, direction, get(roughness, i), lit)
                      : studio_diffuse(environment->softboxes, direction, lit);
        put3(out, i, v3_grey(value * environment->strength));
    }
}

void RST_KERNEL(rst_sample_sky)(const rst_lighting *lighting, size_t count,
                                const channel directions[3], channel out[3])
{
    const rst_environment_uniforms *environment = &lighting->environment;
    const rst_environment *picture = environment->picture;
    channel uv[2], blur;
    if (!picture || environment->sky_blur > 0) {
        EACH_VECTOR(i, count)
        {
            put(&blur, i, vf_splat(environment->sky_blur));
        }
        RST_KERNEL(rst_sample_environment)(environment, count, directions, &blur, NULL, out);
        return;
    }
    rst_texture_level size;
    rst_texture_get_level(picture->sky, 0, &size);
    const vfloat lod =
        vf_log2(vf_splat((float)size.width / (2 * PI_F * lighting->eye.focal_length)));
    EACH_VECTOR(i, count)
    {
        put(&blur, i, lighting->eye.orthographic ? vf_splat(0) : lod);
    }
    static const rst_sampler sampler = {.address_v = RST_ADDRESS_CLAMP};
    to_equirectangular(environment, count, directions, uv);
    rst_texture_sample(picture->sky, &sampler, &(rst_coords){uv[0].at, uv[1].at, .lod = blur.at},
                       count, RGB_OF(out));
    scale3(count, out, picture->scale * environment->strength);
}

typedef struct ambient_occlusion {
    channel lit, indirect[3]; /* as in an rst_occlusion_texel */
    bool present;
} ambient_occlusion;

/* Bilinear weights, less the texels that lie off the fragment's surface or face another way (joint
 * bilateral upsampling: Kopf et al. 2007). A fragment that has none, as on glass or a hair, is
 * unoccluded. */
static void sample_occlusion(const surface *s, ambient_occlusion *out)
{
    const rst_fragments *fragments = s->fragments;
    const rst_eye_uniforms *eye = &s->material->lighting->eye;
    const rst_occlusion_map *map = &s->material->lighting->occlusion;
    const float texel = 1 / (map->scale * eye->focal_length), none = 1e-5f;
    EACH_VECTOR(i, s->count)
    {
        const vfloat x = (vf_load(fragments->x + i) + (eye->left + 0.5f)) * map->scale - 0.5f;
        const vfloat y = (vf_load(fragments->y + i) + (eye->top + 0.5f)) * map->scale - 0.5f;
        const vint left = vi_clamp(vi_truncate(x), 0, map->width - 2);
        const vint top = vi_clamp(vi_truncate(y), 0, map->height - 2);
        const vfloat across = vf_saturate(x - vf_from_int(left));
        const vfloat down = vf_saturate(y - vf_from_int(top));
        uint32_t corners[RST_LANES];
        vi_store(corners, top * map->stride + left);

        const vfloat closeness = fragment_closeness(fragments, eye, i);
        /* Over a texel or two, a slanted surface moves about 1 / n.v of their widths in depth. */
        const vfloat slant =
            vf_clamp(v3_dot(get3(s->vertex_normal, i), get3(s->to_eye, i)), 0.1f, 1);
        const vfloat per_step = slant / (2 * texel * (eye->orthographic ? vf_splat(1) : closeness));
        const vvec3 normal = get3(s->vertex_normal, i);
        const vvec3 facing = v3_unit((vvec3){v3_dot(normal, v3_splat(map->right)),
                                             v3_dot(normal, v3_splat(map->up)), slant});
        vfloat total = vf_splat(none), lit = 65535 * total;
        vvec3 indirect = v3_grey(vf_splat(0));
        RST_UNROLL
        for (int corner = 0; corner < 4; corner++) {
            vfloat fields[4];
            const rst_occlusion_texel *first = map->texels + corner / 2 * map->stride + corner % 2;
            vf_load_records(fields, (vaddresses){first, sizeof *first, corners, 1});
            const vfloat steps = (fields[0] - closeness) * per_step;
            const vfloat area =
                (corner % 2 ? across : 1.0f - across) * (corner / 2 ? down : 1.0f - down);
            const vuint packed = (vuint)fields[3];
            const vfloat turn_x =
                vf_from_int((vint)(packed >> 16 & 255) - 128) * (1.0f / 127) - facing.x;
            const vfloat turn_y = vf_from_int((vint)(packed >> 24) - 128) * (1.0f / 127) - facing.y;
            const vfloat alike =
                vf_max(1.0f - 2.0f * (turn_x * turn_x + turn_y * turn_y), vf_splat(0.01f));
            const vfloat weight =
                (area + 0.05f) * alike * vf_positive(1.0f - 0.25f * steps * steps);
            const vuint red_green = (vuint)fields[2];
            total += weight;
            lit += weight * vf_from_int((vint)fields[1]);
            const vvec3 light = {(vfloat)(red_green << 16), (vfloat)(red_green & 0xffff0000),
                                 (vfloat)(packed << 16)};
            indirect = v3_add_scaled(indirect, light, weight);
        }
        const vfloat inverse = 1.0f / total;
        put(&out->lit, i, lit * inverse * (1.0f / 65535));
        put3(out->indirect, i, v3_scale(indirect, inverse));
    }
}

/* Both the map and the screen measure the same occlusion, so the darker counts. Light bounces in
 * what the map darkens, which gives back v / (1 - albedo (1 - v)) of it. */
static void find_occlusion(const surface *s, ambient_occlusion *out)
{
    const bool on_screen = s->material->lighting->occlusion.texels && s->material->front != 0;
    const bool mapped = has_map(s->material, RST_PROPERTY_OCCLUSION_STRENGTH);
    out->present = on_screen || mapped;
    if (on_screen) {
        sample_occlusion(s, out);
    }
    EACH_VECTOR(i, mapped ? s->count : 0)
    {
        const vfloat baked = get(&s->occlusion, i), albedo = v3_max(get3(s->diffuse, i));
        const vfloat bounced = baked / vf_max(1.0f - albedo * (1.0f - baked), vf_splat(1e-3f));
        put(&out->lit, i, on_screen ? vf_min(get(&out->lit, i), bounced) : bounced);
        if (!on_screen) {
            put3(out->indirect, i, v3_grey(vf_splat(0)));
        }
    }
}

/* A smooth surface that faces the eye reflects past what hides it from the sides (Lagarde and de
 * Rousiers 2014, "Moving Frostbite to Physically Based Rendering", 4.10.2). */
RST_INLINE vfloat specular_occlusion(vfloat n_dot_v, vfloat visible, vfloat alpha)
{
    return vf_saturate(vf_pow(n_dot_v + visible, vf_exp2(-16.0f * alpha - 1.0f)) - 1.0f + visible);
}

/* The middle of a lobe: the mirror direction, drawn toward the normal as roughness grows (the same
 * paper, 4.9.3). Anisotropy bends the normal first, as KHR_materials_anisotropy suggests. */
static void find_reflections(const surface *s, const ggx_lobe *lobe, bool anisotropic,
                             channel out[3])
{
    EACH_VECTOR(i, s->count)
    {
        const vvec3 to_eye = get3(s->to_eye, i);
        const vfloat roughness = get(&lobe->roughness, i), alpha = roughness * roughness;
        vvec3 normal = get3(lobe->normal, i);
        if (anisotropic) {
            const vvec3 across = v3_cross(normal, get3(s->grain, i));
            const vvec3 bent = v3_add_scaled(to_eye, across, -v3_dot(to_eye, across));
            const vfloat kept = 1.0f - get(&s->anisotropy, i) * (1.0f - roughness);
            normal = v3_unit(v3_mix(bent, normal, kept * kept * kept * kept));
        }
        const vvec3 mirrored = v3_subtract(v3_scale(normal, 2.0f * v3_dot(normal, to_eye)), to_eye);
        const vfloat smooth = 1.0f - alpha;
        put3(out, i, v3_unit(v3_mix(normal, mirrored, smooth * (vf_sqrt(smooth) + alpha))));
    }
}

/* A normal map can turn a lobe toward the surface itself. The part of it that is not `above` the
 * horizon sees that surface, which gives back its albedo. This is part of the ambient occlusion. */
RST_INLINE vvec3 past_horizon(const surface *s, size_t i, vvec3 incoming, vfloat above)
{
    const vvec3 albedo = v3_add(get3(s->diffuse, i), get3(s->specular.albedo, i));
    return v3_multiply(incoming, v3_mix(albedo, v3_grey(vf_splat(1)), above));
}

static void add_reflection(surface *s, const ggx_lobe *lobe, const ambient_occlusion *occlusion,
                           const channel *key)
{
    const bool bumpy =
        s->material->lighting->occlusion.texels &&
        has_map(s->material, lobe == &s->specular ? RST_PROPERTY_NORMAL_SCALE
                                                  : RST_PROPERTY_CLEARCOAT_NORMAL_SCALE);
    channel directions[3], light[3];
    find_reflections(s, lobe, s->has_anisotropy && lobe == &s->specular, directions);
    RST_KERNEL(rst_sample_environment)
    (&s->material->lighting->environment, s->count, directions, &lobe->roughness, key, light);
    EACH_VECTOR(i, s->count)
    {
        vvec3 incoming = get3(light, i);
        if (bumpy) {
            const vfloat above =
                vf_saturate(1.0f + v3_dot(get3(directions, i), get3(s->vertex_normal, i)));
            incoming = past_horizon(s, i, incoming, above * above);
        }
        if (occlusion->present) {
            const vfloat roughness = get(&lobe->roughness, i), lit = get(&occlusion->lit, i);
            const vfloat visible =
                specular_occlusion(get(&lobe->n_dot_v, i), lit, roughness * roughness);
            const vfloat hidden = (1.0f - visible) / vf_max(1.0f - lit, vf_splat(0.01f));
            incoming = v3_add_scaled(v3_scale(incoming, visible), get3(occlusion->indirect, i),
                                     vf_min(hidden, vf_splat(2)));
        }
        add3(s->radiance, i, v3_multiply(incoming, get3(lobe->albedo, i)));
    }
}

/* Sheen scatters nearly as widely as the diffuse lobe, and takes the same light. */
static void add_diffuse(surface *s, const ambient_occlusion *occlusion, const channel *key)
{
    channel light[3];
    RST_KERNEL(rst_sample_environment)
    (&s->material->lighting->environment, s->count, s->specular.normal, NULL, key, light);
    EACH_VECTOR(i, s->count)
    {
        vvec3 incoming = get3(light, i), albedo = get3(s->diffuse, i);
        if (s->material->lighting->occlusion.texels &&
            has_map(s->material, RST_PROPERTY_NORMAL_SCALE)) {
            const vfloat tilt = v3_dot(get3(s->specular.normal, i), get3(s->vertex_normal, i));
            incoming = past_horizon(s, i, incoming, 0.5f + 0.5f * tilt);
        }
        if (occlusion->present) {
            incoming =
                v3_add_scaled(get3(occlusion->indirect, i), incoming, get(&occlusion->lit, i));
        }
        if (s->has_sheen) {
            albedo = v3_add_scaled(albedo, get3(s->sheen, i), get(&s->sheen_albedo, i));
        }
        add3(s->radiance, i, v3_multiply(incoming, albedo));
    }
}

static void add_diffuse_transmission(surface *s)
{
    channel backwards[3] = {0}, light[3]; /* GCC cannot tell that there is a fragment */
    EACH_VECTOR(i, s->count)
    {
        put3(backwards, i, v3_scale(get3(s->specular.normal, i), vf_splat(-1)));
    }
    RST_KERNEL(rst_sample_environment)
    (&s->material->lighting->environment, s->count, backwards, NULL, NULL, light);
    EACH_VECTOR(i, s->count)
    {
        add3(s->radiance, i, v3_multiply(get3(light, i), get3(s->diffuse_transmission, i)));
    }
}

void RST_KERNEL(rst_add_ambient_light)(surface *s)
{
    const rst_shadow_map *key_shadow = s->material->lighting->environment.key_shadow;
    channel key_visibility;
    if (key_shadow) {
        RST_KERNEL(rst_sample_shadow)(s, key_shadow, NULL, &key_visibility);
    }
    const channel *key = key_shadow ? &key_visibility : NULL;
    ambient_occlusion occlusion;
    find_occlusion(s, &occlusion);
    add_diffuse(s, &occlusion, key);
    add_reflection(s, &s->specular, &occlusion, key);
    if (s->has_clearcoat) {
        add_reflection(s, &s->clearcoat, &occlusion, key);
    }
    if (s->has_diffuse_transmission) {
        add_diffuse_transmission(s);
    }
}
