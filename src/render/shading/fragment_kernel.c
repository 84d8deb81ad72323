/* The scene's pixel shaders. Each makes a few short passes over its batch, so that the processor
 * can overlap the square roots and divisions of neighbouring vectors. */
#include "render/shading/direct_light.h"
#include "render/shading/studio.h"

#define EACH_VECTOR(i, fragments) for (size_t i = 0; (i) < (fragments)->count; (i) += RST_LANES)

typedef struct channel {
    _Alignas(64) float values[RST_MAX_FRAGMENTS];
} channel;

/* Three channels, as the sampler and v3_store take them. */
#define ARRAYS(channels) \
    ((float *const[4]){(channels)[0].values, (channels)[1].values, (channels)[2].values, NULL})

/* Maps the pair (u, v) by the linear part of a texture transform, then adds the offset. */
static void transform_pair(const rst_fragments *fragments, const float *t, rst_vec2 offset,
                           const float **u, const float **v, channel out[2])
{
    EACH_VECTOR(i, fragments)
    {
        vfloat x = vf_load(*u + i);
        vfloat y = vf_load(*v + i);
        vf_store(out[0].values + i, x * t[0] + y * t[2] + offset.x);
        vf_store(out[1].values + i, x * t[1] + y * t[3] + offset.y);
    }
    *u = out[0].values;
    *v = out[1].values;
}

static rst_coords map_coords(const rst_fragments *fragments, const rst_map_binding *map,
                             channel scratch[6])
{
    rst_coords coords = fragments->uv[map->uv];
    const float *t = map->transform;
    if (t) {
        transform_pair(fragments, t, (rst_vec2){t[4], t[5]}, &coords.u, &coords.v, scratch);
        transform_pair(fragments, t, (rst_vec2){0}, &coords.du_dx, &coords.dv_dx, scratch + 2);
        transform_pair(fragments, t, (rst_vec2){0}, &coords.du_dy, &coords.dv_dy, scratch + 4);
    }
    return coords;
}

/* False if the material has no such map. */
static bool sample_map(const rst_fragments *fragments, rst_model_map_kind kind,
                       float *const rgba[4])
{
    const rst_map_binding *map = &((const rst_material_uniforms *)fragments->uniforms)->maps[kind];
    if (!map->texture) {
        return false;
    }
    channel scratch[6];
    rst_coords coords = map_coords(fragments, map, scratch);
    rst_sample(fragments, map->texture, &map->sampler, &coords, rgba);
    return true;
}

/* Leaves the base colour and alpha in the output, and discards what is cut out. */
static void find_base_color(const rst_fragments *fragments)
{
    const rst_material_uniforms *uniforms = fragments->uniforms;
    float *const *out = fragments->color;
    float *const wanted[4] = {out[0], out[1], out[2], uniforms->has_alpha ? out[3] : NULL};
    bool textured = sample_map(fragments, RST_MAP_BASE_COLOR, wanted);
    for (int c = 0; c < 4; c++) {
        const bool used = c < 3 || uniforms->has_alpha;
        const bool mapped = used && textured, painted = used && uniforms->color >= 0;
        const float *vertices = fragments->varying[painted ? uniforms->color + c : 0];
        const vfloat factor = vf_splat(used ? uniforms->base_color[c] : 1);
        float *values = out[c];
        EACH_VECTOR(i, fragments)
        {
            vfloat value = mapped ? factor * vf_load(values + i) : factor;
            vf_store(values + i, painted ? value * vf_load(vertices + i) : value);
        }
    }
    if (fragments->discard) {
        EACH_VECTOR(i, fragments)
        {
            vmask cut = vf_less(vf_load(out[3] + i), vf_splat(uniforms->cutoff));
            vi_store(fragments->discard + i, vi_select(cut, vi_splat(1), vi_splat(0)));
        }
    }
}

RST_INLINE vvec3 to_eye(const rst_fragments *fragments, const rst_lighting *lighting, size_t i)
{
    vvec3 ray = v3_splat(lighting->to_eye);
    ray = v3_add_scaled(ray, v3_splat(lighting->to_eye_dx), vf_load(fragments->x + i));
    return v3_add_scaled(ray, v3_splat(lighting->to_eye_dy), vf_load(fragments->y + i));
}

/* Positive on front faces. */
RST_INLINE vfloat side(const rst_fragments *fragments, const rst_material_uniforms *uniforms,
                       size_t i)
{
    return vf_load(fragments->facing + i) * uniforms->front;
}

/* The unit normal on the side that is seen. Without vertex normals it is the triangle's own, which
 * any two steps across the triangle span. Points and lines have no sides, so theirs face the eye.
 */
static void find_normals(const rst_fragments *fragments, float *const normals[3])
{
    const rst_material_uniforms *uniforms = fragments->uniforms;
    EACH_VECTOR(i, fragments)
    {
        vvec3 normal;
        if (uniforms->normal >= 0) {
            normal = v3_load(fragments->varying + uniforms->normal, i);
        } else {
            normal = v3_cross(v3_load(fragments->varying_dy + uniforms->position, i),
                              v3_load(fragments->varying_dx + uniforms->position, i));
        }
        vfloat sign = uniforms->normal >= 0 && uniforms->front != 0
                          ? side(fragments, uniforms, i)
                          : v3_dot(normal, to_eye(fragments, uniforms->lighting, i));
        /* A normal that is zero, or that a morph or skin made overflow, faces the eye too. */
        vfloat squared = v3_dot(normal, normal);
        vmask usable =
            vm_and(vf_less(vf_splat(0), squared), vf_less(squared, vf_splat(__builtin_inff())));
        v3_store(
            normals, i,
            v3_select(usable, v3_unit(v3_flip(normal, sign)), v3_splat(uniforms->lighting->back)));
    }
}

typedef struct tangent_frame {
    vvec3 right, up; /* of the texture, on a front face */
} tangent_frame;

RST_INLINE tangent_frame given_frame(const float *const tangents[4], size_t i, vvec3 front_normal)
{
    vvec3 right = v3_load(tangents, i);
    return (tangent_frame){right, v3_flip(v3_cross(front_normal, right), vf_load(tangents[3] + i))};
}

/* The direction in which u grows across the triangle, and that in which v falls. */
RST_INLINE tangent_frame derived_frame(const rst_fragments *fragments, int position,
                                       const rst_coords *uv, size_t i, vvec3 normal)
{
    vvec3 dx = v3_load(fragments->varying_dx + position, i);
    vvec3 dy = v3_load(fragments->varying_dy + position, i);
    vfloat du_dx = vf_load(uv->du_dx + i), dv_dx = vf_load(uv->dv_dx + i);
    vfloat du_dy = vf_load(uv->du_dy + i), dv_dy = vf_load(uv->dv_dy + i);
    vfloat winding = du_dx * dv_dy - du_dy * dv_dx;
    vvec3 along_u = v3_flip(v3_subtract(v3_scale(dx, dv_dy), v3_scale(dy, dv_dx)), winding);
    vvec3 against_v = v3_flip(v3_subtract(v3_scale(dx, du_dy), v3_scale(dy, du_dx)), winding);
    vvec3 right = v3_unit(v3_add_scaled(along_u, normal, -v3_dot(along_u, normal)));
    vvec3 up = v3_cross(normal, right);
    return (tangent_frame){right, v3_flip(up, v3_dot(up, against_v))};
}

static void apply_normal_map(const rst_fragments *fragments, float *const normals[3])
{
    const rst_material_uniforms *uniforms = fragments->uniforms;
    channel texels[3];
    if (!sample_map(fragments, RST_MAP_NORMAL, ARRAYS(texels))) {
        return;
    }
    const rst_coords *uv = &fragments->uv[uniforms->maps[RST_MAP_NORMAL].uv];
    EACH_VECTOR(i, fragments)
    {
        vfloat front = side(fragments, uniforms, i);
        vvec3 normal = v3_reload(normals, i);
        tangent_frame frame =
            uniforms->tangent >= 0
                ? given_frame(fragments->varying + uniforms->tangent, i, v3_flip(normal, front))
                : derived_frame(fragments, uniforms->position, uv, i, normal);
        vvec3 texel = v3_subtract(v3_reload(ARRAYS(texels), i), v3_grey(vf_splat(0.5f)));
        vvec3 tilt = v3_add_scaled(v3_scale(frame.right, texel.x), frame.up, texel.y);
        normal = v3_add_scaled(v3_scale(normal, texel.z), tilt, front * uniforms->normal_scale);
        v3_store(normals, i, v3_unit(normal));
    }
}

/* Khronos PBR Neutral: base colours come out as they went in, and highlights roll off to white. It
 * takes away the sheen of a white room; this room is half as bright, and so is what is taken. */
RST_INLINE vvec3 tone_map(vvec3 color)
{
    const float knee = 0.76f;
    vfloat least = vf_min(v3_min(color), vf_splat(0.04f));
    color = v3_subtract(color, v3_grey(least - 12.5f * least * least));
    vfloat peak = v3_max(color);
    vmask bright = vf_less(vf_splat(knee), peak);
    if (!vm_any(bright)) {
        return color;
    }
    peak = vf_min(peak, vf_splat(1e6f));
    vfloat lowered = 1.0f - (1 - knee) * (1 - knee) / (peak + (1 - 2 * knee));
    vfloat excess = 0.15f * (peak - lowered);
    vfloat scale = lowered / (peak * (excess + 1.0f));
    return v3_add_scaled(v3_grey(vf_select(bright, scale * peak * excess, vf_splat(0))), color,
                         vf_select(bright, scale, vf_splat(1)));
}

typedef struct material_texels {
    channel packed[3]; /* occlusion, roughness, metalness */
    channel emissive[3];
    bool has_occlusion, has_roughness, has_emissive;
} material_texels;

typedef struct layer_texels {
    channel sheen[3], clearcoat, transmission;
    channel normals[3]; /* the clearcoat's: it fills the bumps of the normal map */
    bool has_sheen, has_clearcoat, has_transmission;
} layer_texels;

static void sample_material(const rst_fragments *fragments, material_texels *texels)
{
    const rst_material_uniforms *uniforms = fragments->uniforms;
    float *occlusion = texels->packed[0].values;
    float *const packed[4] = {uniforms->occlusion_is_packed ? occlusion : NULL,
                              texels->packed[1].values, texels->packed[2].values, NULL};
    texels->has_roughness = sample_map(fragments, RST_MAP_METALLIC_ROUGHNESS, packed);
    texels->has_occlusion = uniforms->occlusion_is_packed ||
                            sample_map(fragments, RST_MAP_OCCLUSION, (float *const[4]){occlusion});
    texels->has_emissive = sample_map(fragments, RST_MAP_EMISSIVE, ARRAYS(texels->emissive));
}

RST_INLINE vfloat factor_times_texel(float factor, bool mapped, const channel *texels, size_t i)
{
    return mapped ? factor * vf_load(texels->values + i) : vf_splat(factor);
}

RST_INLINE vvec3 color_times_texel(rst_vec3 color, bool mapped, const channel texels[3], size_t i)
{
    return (vvec3){factor_times_texel(color.x, mapped, &texels[0], i),
                   factor_times_texel(color.y, mapped, &texels[1], i),
                   factor_times_texel(color.z, mapped, &texels[2], i)};
}

/* A rough surface reflects around its normal more than around the mirror direction. */
RST_INLINE vfloat studio_reflection(const rst_lighting *lighting, const surface_point *point,
                                    vfloat key)
{
    vfloat alpha = point->roughness * point->roughness;
    vvec3 mirrored =
        v3_subtract(v3_scale(point->normal, point->cosine + point->cosine), point->to_eye);
    vvec3 direction = v3_unit(v3_add_scaled(mirrored, v3_subtract(point->normal, mirrored), alpha));
    return studio_specular(lighting, direction, point->roughness, key);
}

RST_INLINE vvec3 studio_light(const rst_lighting *lighting, const surface_point *point,
                              vfloat grazing, vfloat key)
{
    vvec3 fresnel = v3_add_scaled(v3_grey(grazing), point->specular, 1.0f - grazing);
    vvec3 color = v3_scale(fresnel, studio_reflection(lighting, point, key));
    return v3_add_scaled(color, point->diffuse,
                         (1.0f - grazing) * studio_diffuse(lighting, point->normal, key));
}

/* One alpha cannot tint what lies behind. So glass passes the grey part of its colour and scatters
 * the rest; frosted glass scatters more. Takes that share out of the diffuse colour. */
RST_INLINE vfloat let_through(vfloat transmission, surface_point *point, vfloat grazing)
{
    vfloat clear = transmission * (1.0f - 0.6f * point->roughness * point->roughness);
    vfloat grey = v3_min(point->diffuse);
    vvec3 tint = v3_subtract(point->diffuse, v3_grey(grey));
    point->diffuse = v3_add_scaled(v3_scale(point->diffuse, 1.0f - clear), tint, 0.25f * clear);
    return (grey + 0.3f * v3_max(tint)) * clear * (1.0f - grazing) * 0.9f;
}

/* Fibres scatter light widely, so sheen joins the diffuse colour. Its share grows towards the
 * outline, and the smoother it is, the more it keeps to there. */
RST_INLINE void add_sheen(surface_point *point, vvec3 sheen, float roughness)
{
    float head_on = roughness * (0.07f + 0.15f * roughness);
    vfloat slant = 1.0f - point->cosine;
    vfloat rim = slant * slant * (slant + (1.0f - slant) * roughness);
    vvec3 scattered = v3_scale(sheen, head_on + (0.75f - head_on) * rim);
    point->diffuse = v3_add_scaled(scattered, point->diffuse, 1.0f - v3_max(scattered));
}

/* The share of the light that the clearcoat reflects. Makes the point one of that coat. */
RST_INLINE vfloat enter_clearcoat(const rst_material_uniforms *uniforms, const layer_texels *layers,
                                  size_t i, surface_point *point)
{
    const channel *n = layers->normals;
    point->normal = v3_load((const float *const[3]){n[0].values, n[1].values, n[2].values}, i);
    point->cosine = vf_saturate(v3_dot(point->normal, point->to_eye));
    point->roughness = vf_splat(uniforms->clearcoat_roughness);
    return factor_times_texel(uniforms->clearcoat, layers->has_clearcoat, &layers->clearcoat, i) *
           (0.04f + 0.96f * schlick_weight(point->cosine) * (1.0f - point->roughness));
}

/* An occlusion map measures the room's light. The softboxes, and light that bounces, still reach
 * much of what it darkens. */
RST_INLINE vfloat studio_exposure(const rst_material_uniforms *uniforms,
                                  const material_texels *texels, size_t i)
{
    vfloat exposure = vf_splat(uniforms->lighting->studio);
    if (texels->has_occlusion) {
        vfloat open =
            1.0f + uniforms->occlusion_strength * (vf_load(texels->packed[0].values + i) - 1.0f);
        exposure *= open * (1.7f - 0.7f * open);
    }
    return exposure;
}

/* Fills in the point's colours and roughness, and returns the share that is mirrored for being
 * seen at a slant. */
RST_INLINE vfloat find_colors(const rst_fragments *fragments, const material_texels *texels,
                              const layer_texels *layers, size_t i, surface_point *point)
{
    const rst_material_uniforms *uniforms = fragments->uniforms;
    point->roughness =
        factor_times_texel(uniforms->roughness, texels->has_roughness && uniforms->maps_roughness,
                           &texels->packed[1], i);
    vfloat metallic =
        factor_times_texel(uniforms->metallic, texels->has_roughness && uniforms->maps_metallic,
                           &texels->packed[2], i);
    vvec3 base = v3_reload(fragments->color, i);
    vfloat reflectance = (1.0f - metallic) * uniforms->reflectance;
    vvec3 gloss = layers ? v3_scale(v3_splat(uniforms->tinted_reflectance), 1.0f - metallic)
                         : v3_grey(reflectance);
    point->specular = v3_add_scaled(gloss, base, metallic);
    point->diffuse = v3_scale(base, 1.0f - metallic - reflectance);
    vfloat grazing = schlick_weight(point->cosine) * (1.0f - point->roughness);
    return layers ? grazing * (uniforms->specular + (1 - uniforms->specular) * metallic) : grazing;
}

/* It is compiled with and without `layers`, so that they cost other materials nothing. */
RST_INLINE void light_fragments(const rst_fragments *fragments, float *const normals[3],
                                const material_texels *texels, const layer_texels *layers)
{
    const rst_material_uniforms *uniforms = fragments->uniforms;
    const rst_lighting *lighting = uniforms->lighting;
    EACH_VECTOR(i, fragments)
    {
        surface_point point;
        point.normal = v3_reload(normals, i);
        point.position = uniforms->position >= 0
                             ? v3_load(fragments->varying + uniforms->position, i)
                             : point.normal;
        point.to_eye = v3_unit(to_eye(fragments, lighting, i));
        point.cosine = vf_saturate(v3_dot(point.normal, point.to_eye));
        vfloat grazing = find_colors(fragments, texels, layers, i, &point);
        vfloat passed = vf_splat(0);
        if (uniforms->transmission > 0) {
            passed = let_through(layers ? factor_times_texel(uniforms->transmission,
                                                             layers->has_transmission,
                                                             &layers->transmission, i)
                                        : vf_splat(uniforms->transmission),
                                 &point, grazing);
        }
        if (layers) {
            add_sheen(&point,
                      color_times_texel(uniforms->sheen, layers->has_sheen, layers->sheen, i),
                      uniforms->sheen_roughness);
        }

        vfloat key = lighting->shadow.depths
                         ? key_visibility(&lighting->shadow, point.position, point.normal)
                         : vf_splat(1);
        vfloat exposure = studio_exposure(uniforms, texels, i);
        vvec3 color = v3_add_scaled(
            color_times_texel(uniforms->emissive, texels->has_emissive, texels->emissive, i),
            studio_light(lighting, &point, grazing, key), exposure);
        for (int light = 0; light < lighting->light_count; light++) {
            color = v3_add(color, direct_light(&lighting->lights[light], &point));
        }
        if (layers && uniforms->clearcoat > 0) {
            vfloat share = enter_clearcoat(uniforms, layers, i, &point);
            vfloat mirrored = share * exposure * studio_reflection(lighting, &point, key);
            color = v3_add_scaled(v3_grey(mirrored), color, 1.0f - share);
        }
        color = tone_map(color);
        if (uniforms->blended) {
            vfloat alpha = vf_saturate(vf_load(fragments->color[3] + i));
            vf_store(fragments->color[3] + i, alpha * vf_max(1.0f - passed, v3_max(color)));
            color = v3_scale(color, alpha);
        }
        v3_store(fragments->color, i, color);
    }
}

static void shade_pbr(const rst_fragments *fragments)
{
    channel normals[3];
    material_texels texels;
    find_base_color(fragments);
    find_normals(fragments, ARRAYS(normals));
    apply_normal_map(fragments, ARRAYS(normals));
    sample_material(fragments, &texels);
    light_fragments(fragments, ARRAYS(normals), &texels, NULL);
}

/* The solid pass of a material that is glass in places leaves those to the blended one. */
static void discard_glass(const rst_fragments *fragments, const channel *transmission)
{
    EACH_VECTOR(i, fragments)
    {
        vmask glass = vf_less(vf_splat(0.02f), vf_load(transmission->values + i));
        vi_store(fragments->discard + i,
                 vi_select(glass, vi_splat(1), vi_load(fragments->discard + i)));
    }
}

static void shade_layered(const rst_fragments *fragments)
{
    const rst_material_uniforms *uniforms = fragments->uniforms;
    channel normals[3];
    material_texels texels;
    layer_texels layers;
    find_base_color(fragments);
    find_normals(fragments, ARRAYS(normals));
    if (uniforms->clearcoat > 0) {
        memcpy(layers.normals, normals, sizeof normals);
    }
    apply_normal_map(fragments, ARRAYS(normals));
    sample_material(fragments, &texels);
    layers.has_sheen = sample_map(fragments, RST_MAP_SHEEN, ARRAYS(layers.sheen));
    layers.has_clearcoat =
        sample_map(fragments, RST_MAP_CLEARCOAT, (float *const[4]){layers.clearcoat.values});
    layers.has_transmission =
        sample_map(fragments, RST_MAP_TRANSMISSION, (float *const[4]){layers.transmission.values});
    if (layers.has_transmission && !uniforms->blended) {
        discard_glass(fragments, &layers.transmission);
    }
    light_fragments(fragments, ARRAYS(normals), &texels, &layers);
}

/* Adds emission to the output, and multiplies by alpha. */
static void finish_plain(const rst_fragments *fragments)
{
    const rst_material_uniforms *uniforms = fragments->uniforms;
    channel emissive[3];
    bool mapped = sample_map(fragments, RST_MAP_EMISSIVE, ARRAYS(emissive));
    EACH_VECTOR(i, fragments)
    {
        vvec3 color = v3_add(v3_reload(fragments->color, i),
                             color_times_texel(uniforms->emissive, mapped, emissive, i));
        if (uniforms->blended) {
            vfloat alpha = vf_saturate(vf_load(fragments->color[3] + i));
            alpha *= 1 - 0.75f * uniforms->transmission;
            color = (vvec3){vf_saturate(color.x), vf_saturate(color.y), vf_saturate(color.z)};
            color = v3_scale(color, alpha);
            vf_store(fragments->color[3] + i, alpha);
        }
        v3_store(fragments->color, i, color);
    }
}

static void shade_plain(const rst_fragments *fragments)
{
    find_base_color(fragments);
    finish_plain(fragments);
}

static void shade_facets(const rst_fragments *fragments)
{
    const rst_material_uniforms *uniforms = fragments->uniforms;
    channel normals[3];
    find_base_color(fragments);
    find_normals(fragments, ARRAYS(normals));
    EACH_VECTOR(i, fragments)
    {
        vfloat light =
            studio_diffuse(uniforms->lighting, v3_reload(ARRAYS(normals), i), vf_splat(1));
        v3_store(fragments->color, i,
                 v3_scale(v3_reload(fragments->color, i), CLASSIC_EXPOSURE * light));
    }
    finish_plain(fragments);
}

static void shade_surface(const rst_fragments *fragments)
{
    const rst_material_uniforms *uniforms = fragments->uniforms;
    find_base_color(fragments);
    if (!fragments->extra[0]) {
        return;
    }
    if (uniforms->normal >= 0 || uniforms->position >= 0) {
        find_normals(fragments, fragments->extra);
        return;
    }
    EACH_VECTOR(i, fragments)
    {
        v3_store(fragments->extra, i, v3_splat(uniforms->lighting->back));
    }
}

const rst_pixel_kernels RST_KERNEL(rst_scene_pixels) = {shade_pbr, shade_layered, shade_facets,
                                                        shade_plain, shade_surface};
