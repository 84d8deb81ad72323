/* Reads a material's factors and maps, and the normals and tangents under them. */
#include "render/shading/surface.h"

/* Maps the pair (u, v) by the linear part of a texture transform, then adds the offset. */
static void transform_pair(size_t count, const float *t, rst_vec2 offset, const float **u,
                           const float **v, channel out[2])
{
    EACH_VECTOR(i, count)
    {
        const vfloat x = vf_load(*u + i), y = vf_load(*v + i);
        put(out, i, x * t[0] + y * t[2] + offset.x);
        put(out + 1, i, x * t[1] + y * t[3] + offset.y);
    }
    *u = out[0].at;
    *v = out[1].at;
}

static rst_coords map_coords(const rst_fragments *fragments, const rst_map_binding *map,
                             channel scratch[6])
{
    rst_coords coords = fragments->uv[map->uv];
    const size_t count = fragments->count;
    const float *t = map->transform;
    if (t) {
        transform_pair(count, t, (rst_vec2){t[4], t[5]}, &coords.u, &coords.v, scratch);
        transform_pair(count, t, (rst_vec2){0}, &coords.du_dx, &coords.dv_dx, scratch + 2);
        transform_pair(count, t, (rst_vec2){0}, &coords.du_dy, &coords.dv_dy, scratch + 4);
    }
    return coords;
}

static const rst_map_binding *binding_of(const rst_fragments *fragments, rst_property property)
{
    const rst_material_uniforms *material = fragments->uniforms;
    return &material->maps[rst_property_describe(property)->map];
}

static void sample_map(const rst_fragments *fragments, const rst_map_binding *map,
                       float *const rgba[4])
{
    channel scratch[6];
    const rst_coords coords = map_coords(fragments, map, scratch);
    rst_sample(fragments, map->texture, &map->sampler, &coords, rgba);
}

/* Multiplies texels by the factor, or takes the factor alone. */
static void apply_factor(size_t count, float factor, bool mapped, float *values)
{
    EACH_VECTOR(i, count)
    {
        vf_store(values + i, mapped ? factor * vf_load(values + i) : vf_splat(factor));
    }
}

void RST_KERNEL(rst_read_property)(const rst_fragments *fragments, rst_property property,
                                   channel *out)
{
    const rst_material_uniforms *material = fragments->uniforms;
    const rst_property_info *info = rst_property_describe(property);
    const int channels = RST_MAX(info->count, 1);
    const bool mapped = has_map(material, property);
    if (mapped) {
        float *rgba[4] = {0};
        for (int c = 0; c < channels; c++) {
            rgba[info->channel + c] = out[c].at;
        }
        sample_map(fragments, &material->maps[info->map], rgba);
    }
    for (int c = 0; c < channels; c++) {
        apply_factor(fragments->count, material->factors[property][c], mapped, out[c].at);
    }
}

/* The second uv set runs across a point's square. Its rim fades over one pixel. */
static void round_points(const rst_fragments *fragments, float size)
{
    EACH_VECTOR(i, fragments->count)
    {
        const vfloat x = vf_load(fragments->uv[1].u + i) - 0.5f;
        const vfloat y = vf_load(fragments->uv[1].v + i) - 0.5f;
        const vfloat coverage = vf_saturate(0.5f + size * (0.5f - vf_sqrt(x * x + y * y)));
        vf_store(fragments->color[3] + i, coverage * vf_load(fragments->color[3] + i));
    }
}

void RST_KERNEL(rst_read_base_color)(const rst_fragments *fragments)
{
    const rst_material_uniforms *material = fragments->uniforms;
    float *const *out = fragments->color;
    const bool textured = has_map(material, RST_PROPERTY_BASE_COLOR);
    if (textured) {
        sample_map(fragments, &material->maps[RST_MAP_BASE_COLOR],
                   (float *const[4]){out[0], out[1], out[2], material->has_alpha ? out[3] : NULL});
    }
    for (int c = 0; c < 4; c++) {
        const bool used = c < 3 || material->has_alpha;
        const bool mapped = used && textured, painted = used && material->color >= 0;
        const float *vertices = fragments->varying[painted ? material->color + c : 0];
        const vfloat factor = vf_splat(used ? material->factors[RST_PROPERTY_BASE_COLOR][c] : 1);
        float *values = out[c];
        EACH_VECTOR(i, fragments->count)
        {
            const vfloat value = mapped ? factor * vf_load(values + i) : factor;
            vf_store(values + i, painted ? value * vf_load(vertices + i) : value);
        }
    }
    if (material->round_size > 0) {
        round_points(fragments, material->round_size);
    }
    if (fragments->discard) {
        EACH_VECTOR(i, fragments->count)
        {
            const vmask cut = vf_less(vf_load(out[3] + i), vf_splat(material->cutoff));
            vi_store(fragments->discard + i, vi_select(cut, vi_splat(1), vi_splat(0)));
        }
    }
}

/* The three usually share a texture, which is then sampled once. */
void RST_KERNEL(rst_read_metallic_roughness)(const rst_fragments *fragments, channel *metallic,
                                             channel *roughness, channel *occlusion)
{
    const rst_material_uniforms *material = fragments->uniforms;
    const size_t count = fragments->count;
    const bool maps_metallic = has_map(material, RST_PROPERTY_METALLIC);
    const bool maps_roughness = has_map(material, RST_PROPERTY_ROUGHNESS);
    occlusion = has_map(material, RST_PROPERTY_OCCLUSION_STRENGTH) ? occlusion : NULL;
    const bool packed = occlusion && material->occlusion_is_packed;
    if (maps_metallic || maps_roughness) {
        sample_map(fragments, &material->maps[RST_MAP_METALLIC_ROUGHNESS],
                   (float *const[4]){packed ? occlusion->at : NULL, roughness->at, metallic->at});
    }
    apply_factor(count, material->factors[RST_PROPERTY_METALLIC][0], maps_metallic, metallic->at);
    apply_factor(count, material->factors[RST_PROPERTY_ROUGHNESS][0], maps_roughness,
                 roughness->at);
    if (has_map(material, RST_PROPERTY_GLOSSINESS)) {
        channel glossiness;
        RST_KERNEL(rst_read_property)(fragments, RST_PROPERTY_GLOSSINESS, &glossiness);
        EACH_VECTOR(i, count)
        {
            put(roughness, i, 1.0f - (1.0f - get(roughness, i)) * get(&glossiness, i));
        }
    }
    if (occlusion && !packed) {
        sample_map(fragments, &material->maps[RST_MAP_OCCLUSION], (float *const[4]){occlusion->at});
    }
    const float strength = material->factors[RST_PROPERTY_OCCLUSION_STRENGTH][0];
    EACH_VECTOR(i, occlusion ? count : 0)
    {
        put(occlusion, i, 1.0f + strength * (get(occlusion, i) - 1.0f));
    }
}

/* Positive on front faces. */
RST_INLINE vfloat side(const rst_fragments *fragments, size_t i)
{
    const rst_material_uniforms *material = fragments->uniforms;
    return vf_load(fragments->facing + i) * material->front;
}

/* Without vertex normals it is the triangle's own, which any two steps across the triangle span.
 * Points and lines have no sides, so theirs face the eye. */
void RST_KERNEL(rst_read_normals)(const rst_fragments *fragments, channel normals[3])
{
    const rst_material_uniforms *material = fragments->uniforms;
    const rst_eye_uniforms *eye = &material->lighting->eye;
    EACH_VECTOR(i, fragments->count)
    {
        vvec3 normal = v3_splat(eye->back);
        if (material->normal >= 0) {
            normal = v3_load(fragments->varying + material->normal, i);
        } else if (material->front != 0) {
            /* A pixel's step is tiny beside the farthest depth, and its square would be lost. */
            const vvec3 down = v3_unit(v3_load(fragments->varying_dy + material->position, i));
            normal = v3_cross(down, v3_load(fragments->varying_dx + material->position, i));
        }
        const vfloat sign = material->normal >= 0 && material->front != 0
                                ? side(fragments, i)
                                : v3_dot(normal, fragment_to_eye(fragments, eye, i));
        /* A normal that is zero, or that a morph or skin made overflow, faces the eye too. */
        const vfloat squared = v3_dot(normal, normal);
        const vmask usable =
            vm_and(vf_less(vf_splat(1e-37f), squared), vf_less(squared, vf_splat(INFINITY)));
        put3(normals, i, v3_select(usable, v3_unit(v3_flip(normal, sign)), v3_splat(eye->back)));
    }
}

typedef struct tangent_frame {
    vvec3 right, up; /* of the texture */
} tangent_frame;

/* The vertices' tangents if there are any. Otherwise the direction in which u grows across the
 * triangle, and that in which v falls, from the derivatives of the position and of `uv` (Schueler
 * 2013, "Normal Mapping Without Precomputed Tangents"). Without uvs, u runs around the y axis. */
RST_INLINE tangent_frame find_tangents(const rst_fragments *fragments, const rst_coords *uv,
                                       size_t i, vvec3 normal)
{
    const rst_material_uniforms *material = fragments->uniforms;
    if (material->tangent >= 0) {
        const float *const *tangents = fragments->varying + material->tangent;
        const vvec3 right = v3_load(tangents, i);
        const vvec3 up = v3_cross(v3_flip(normal, side(fragments, i)), right);
        return (tangent_frame){right, v3_flip(up, vf_load(tangents[3] + i))};
    }
    if (!uv->u) {
        const vvec3 right = v3_unit((vvec3){normal.z, vf_splat(0), -normal.x});
        return (tangent_frame){right, v3_cross(normal, right)};
    }
    const vvec3 dx = v3_load(fragments->varying_dx + material->position, i);
    const vvec3 dy = v3_load(fragments->varying_dy + material->position, i);
    const vfloat du_dx = vf_load(uv->du_dx + i), dv_dx = vf_load(uv->dv_dx + i);
    const vfloat du_dy = vf_load(uv->du_dy + i), dv_dy = vf_load(uv->dv_dy + i);
    const vfloat winding = du_dx * dv_dy - du_dy * dv_dx;
    const vvec3 along_u = v3_flip(v3_subtract(v3_scale(dx, dv_dy), v3_scale(dy, dv_dx)), winding);
    const vvec3 against_v = v3_flip(v3_subtract(v3_scale(dx, du_dy), v3_scale(dy, du_dx)), winding);
    const vvec3 right = v3_unit(v3_add_scaled(along_u, normal, -v3_dot(along_u, normal)));
    const vvec3 up = v3_cross(normal, right);
    return (tangent_frame){right, v3_flip(up, v3_dot(up, against_v))};
}

void RST_KERNEL(rst_map_normals)(const rst_fragments *fragments, rst_property property,
                                 const channel normals[3], channel mapped[3])
{
    const rst_material_uniforms *material = fragments->uniforms;
    if (!has_map(material, property)) {
        EACH_VECTOR(i, fragments->count)
        {
            put3(mapped, i, get3(normals, i));
        }
        return;
    }
    const rst_map_binding *map = binding_of(fragments, property);
    channel scratch[6];
    const rst_coords uv = map_coords(fragments, map, scratch);
    rst_sample(fragments, map->texture, &map->sampler, &uv, RGB_OF(mapped));
    const float scale = material->factors[property][0];
    EACH_VECTOR(i, fragments->count)
    {
        const vvec3 normal = get3(normals, i);
        const tangent_frame frame = find_tangents(fragments, &uv, i, normal);
        const vvec3 texel = v3_subtract(get3(mapped, i), v3_grey(vf_splat(0.5f)));
        const vvec3 tilt = v3_add_scaled(v3_scale(frame.right, texel.x), frame.up, texel.y);
        const vvec3 sum =
            v3_add_scaled(v3_scale(normal, texel.z), tilt, side(fragments, i) * scale);
        put3(mapped, i, v3_unit(sum));
    }
}

void RST_KERNEL(rst_read_anisotropy)(surface *s)
{
    const rst_fragments *fragments = s->fragments;
    const rst_material_uniforms *material = s->material;
    const bool mapped = has_map(material, RST_PROPERTY_ANISOTROPY);
    const rst_map_binding *map = &material->maps[mapped ? RST_MAP_ANISOTROPY : RST_MAP_NORMAL];
    channel scratch[6], texels[3];
    const rst_coords uv = map_coords(fragments, map, scratch);
    if (mapped) {
        rst_sample(fragments, map->texture, &map->sampler, &uv, RGB_OF(texels));
    }
    const float *turn = material->factors[RST_PROPERTY_ANISOTROPY_ROTATION]; /* cosine and sine */
    EACH_VECTOR(i, s->count)
    {
        const vvec3 texel = mapped ? get3(texels, i) : v3_splat((rst_vec3){1, 0.5f, 1});
        const vfloat x = texel.x - 0.5f, y = texel.y - 0.5f;
        const tangent_frame frame = find_tangents(fragments, &uv, i, get3(s->vertex_normal, i));
        const vvec3 grain = v3_add_scaled(v3_scale(frame.right, x * turn[0] - y * turn[1]),
                                          frame.up, x * turn[1] + y * turn[0]);
        const vvec3 normal = get3(s->specular.normal, i);
        put3(s->grain, i, v3_unit(v3_add_scaled(grain, normal, -v3_dot(grain, normal))));
        put(&s->anisotropy, i, texel.z * material->factors[RST_PROPERTY_ANISOTROPY][0]);
    }
}
