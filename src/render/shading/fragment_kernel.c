/* The scene's pixel shaders. */
#include "render/shading/studio.h"
#include "render/shading/surface.h"
#include "render/shading/tone_map.h"

#define read_base_color RST_KERNEL(rst_read_base_color)
#define read_property RST_KERNEL(rst_read_property)

static void copy_channels(const rst_fragments *fragments, int first, const channel *from, int count)
{
    for (int c = 0; first >= 0 && c < count; c++) {
        memcpy(fragments->extra[first + c], from[c].at, fragments->count * sizeof(float));
    }
}

static void write_normals(const rst_fragments *fragments, const rst_gbuffer_layout *layout,
                          int first, const channel normals[3])
{
    EACH_VECTOR(i, first >= 0 ? fragments->count : 0)
    {
        const vvec3 turned = v3_rotate(&layout->normal_space, get3(normals, i));
        v3_store(fragments->extra + first, i, v3_add(turned, v3_grey(vf_splat(0)))); /* no -0 */
    }
}

/* After read_base_color. */
static void write_gbuffer(const rst_fragments *fragments)
{
    const rst_material_uniforms *material = fragments->uniforms;
    const rst_gbuffer_layout *layout = material->gbuffer;
    if (!layout) {
        return;
    }
    channel values[3], mapped[3];
    if (layout->normal >= 0 || layout->shading_normal >= 0) {
        RST_KERNEL(rst_read_normals)(fragments, values);
        write_normals(fragments, layout, layout->normal, values);
    }
    if (layout->shading_normal >= 0) {
        RST_KERNEL(rst_map_normals)(fragments, RST_PROPERTY_NORMAL_SCALE, values, mapped);
        write_normals(fragments, layout, layout->shading_normal, mapped);
    }
    if (layout->roughness_metallic >= 0) {
        RST_KERNEL(rst_read_metallic_roughness)(fragments, values + 1, values, NULL);
        copy_channels(fragments, layout->roughness_metallic, values, 2);
    }
    for (int c = 0; layout->albedo >= 0 && c < 3; c++) {
        memcpy(fragments->extra[layout->albedo + c], fragments->color[c],
               fragments->count * sizeof(float));
    }
}

/* Depth peeling (Everitt 2001): discards what does not lie behind the layer that an earlier pass
 * drew. Z is linear in the closeness. */
static void peel(const rst_fragments *fragments, const rst_lighting *lighting)
{
    const rst_eye_uniforms *eye = &lighting->eye;
    EACH_VECTOR(i, fragments->count)
    {
        uint32_t pixels[RST_LANES];
        vi_store(pixels, vi_truncate(vf_load(fragments->y + i)) * (int32_t)eye->width +
                             vi_truncate(vf_load(fragments->x + i)));
        const vfloat nearest =
            (vfloat)vi_load_each((vaddresses){lighting->peeled, sizeof(float), pixels, 1});
        const vmask behind =
            vf_less(fragment_closeness(fragments, eye, i) * eye->z_scale + eye->z_offset, nearest);
        vi_store(fragments->discard + i,
                 vi_select(behind, vi_load(fragments->discard + i), vi_splat(1)));
    }
}

/* A premultiplied colour that is brighter than its alpha, as a highlight on clear glass is, hides
 * what lies behind it. */
RST_INLINE vfloat covering_alpha(vfloat alpha, vvec3 mapped)
{
    return vf_max(alpha, v3_max(mapped));
}

static void shade_pbr(const rst_fragments *fragments)
{
    const rst_material_uniforms *material = fragments->uniforms;
    const rst_lighting *lighting = material->lighting;
    surface s;
    s.fragments = fragments;
    s.material = material;
    read_base_color(fragments);
    write_gbuffer(fragments);
    RST_KERNEL(rst_build_lobes)(&s);
    if (s.has_transmission) {
        RST_KERNEL(rst_add_transmitted_light)(&s);
    }
    if (s.has_transmission && lighting->peeled) {
        peel(fragments, lighting);
    }
    RST_KERNEL(rst_add_ambient_light)(&s);
    RST_KERNEL(rst_add_direct_light)(&s);

    EACH_VECTOR(i, s.count)
    {
        const vvec3 color = lighting->maps_tones ? tone_map(lighting->tone_map, get3(s.radiance, i))
                                                 : v3_clamp(get3(s.radiance, i), 0, BRIGHTEST);
        const vfloat coverage = vf_saturate(vf_load(fragments->color[3] + i));
        v3_store(fragments->color, i, material->blended ? v3_scale(color, coverage) : color);
        if (s.has_transmission) {
            const vfloat alpha = 1.0f - get(&s.see_through, i);
            vf_store(fragments->color[3] + i,
                     (material->blended ? coverage : vf_splat(1)) *
                         (lighting->maps_tones ? covering_alpha(alpha, color) : alpha));
        }
    }
}

static void map_tones(const rst_tone_batch *batch)
{
    const rst_lighting *lighting = batch->uniforms;
    EACH_VECTOR(i, batch->count)
    {
        /* What is mapped is the surface's own colour, whatever part of the sample it covers. Glass
         * adds light without covering, and that is mapped as it is. */
        const vvec3 color = v3_reload(batch->color, i);
        const vfloat alpha = vf_load(batch->color[3] + i);
        const vfloat weight = lighting->has_glass ? vf_splat(1) : vf_clamp(alpha, 1e-6f, 1);
        const vvec3 mapped =
            v3_scale(tone_map(lighting->tone_map, v3_scale(color, 1.0f / weight)), weight);
        v3_store(batch->color, i, mapped);
        vf_store(batch->color[3] + i, covering_alpha(alpha, mapped));
    }
}

static void shade_sky(const rst_fragments *fragments)
{
    const rst_lighting *lighting = fragments->uniforms;
    channel directions[3], light[3];
    EACH_VECTOR(i, fragments->count)
    {
        put3(directions, i,
             v3_scale(v3_unit(fragment_to_eye(fragments, &lighting->eye, i)), vf_splat(-1)));
    }
    RST_KERNEL(rst_sample_sky)(lighting, fragments->count, directions, light);
    EACH_VECTOR(i, fragments->count)
    {
        const vvec3 color = get3(light, i);
        v3_store(fragments->color, i,
                 lighting->maps_tones ? tone_map(lighting->tone_map, color) : color);
    }
}

/* A material that keeps its colour in its reflectance, as specular-glossiness metals do, would be
 * black without highlights. So the reflectance is added to its colour. */
static void add_reflectance(const rst_fragments *fragments)
{
    const rst_material_uniforms *material = fragments->uniforms;
    if (!has_factor(material, RST_PROPERTY_SPECULAR_COLOR)) {
        return;
    }
    channel f0[3];
    read_property(fragments, RST_PROPERTY_SPECULAR_COLOR, f0);
    EACH_VECTOR(i, fragments->count)
    {
        const vvec3 reflected = v3_clamp(get3(f0, i), 0, 1);
        v3_store(
            fragments->color, i,
            v3_add_scaled(reflected, v3_reload(fragments->color, i), 1.0f - v3_max(reflected)));
    }
}

/* Multiplies by `light`, which is optional; adds emission; and multiplies by alpha. */
static void finish_plain(const rst_fragments *fragments, const channel *light)
{
    const rst_material_uniforms *material = fragments->uniforms;
    channel emissive[3];
    add_reflectance(fragments);
    read_property(fragments, RST_PROPERTY_EMISSIVE, emissive);
    EACH_VECTOR(i, fragments->count)
    {
        vvec3 color = v3_reload(fragments->color, i);
        color = v3_add(light ? v3_scale(color, get(light, i)) : color, get3(emissive, i));
        if (material->blended) {
            const vfloat alpha =
                vf_saturate(vf_load(fragments->color[3] + i)) *
                (1 - RST_GLASS_CLARITY * material->factors[RST_PROPERTY_TRANSMISSION][0]);
            color = v3_scale(v3_clamp(color, 0, 1), alpha);
            vf_store(fragments->color[3] + i, alpha);
        }
        v3_store(fragments->color, i, color);
    }
}

static void shade_plain(const rst_fragments *fragments)
{
    const rst_material_uniforms *material = fragments->uniforms;
    read_base_color(fragments);
    write_gbuffer(fragments);
    finish_plain(fragments, material->light >= 0
                                ? (const channel *)fragments->varying[material->light]
                                : NULL);
}

static void shade_facets(const rst_fragments *fragments)
{
    const rst_material_uniforms *material = fragments->uniforms;
    channel normals[3], light;
    read_base_color(fragments);
    RST_KERNEL(rst_read_normals)(fragments, normals);
    EACH_VECTOR(i, fragments->count)
    {
        put(&light, i,
            studio_diffuse(material->lighting->environment.softboxes, get3(normals, i),
                           vf_splat(1)));
    }
    finish_plain(fragments, &light);
}

static void shade_gbuffer(const rst_fragments *fragments)
{
    read_base_color(fragments);
    write_gbuffer(fragments);
}

static void add_sunlight(const surface *s, const rst_light_uniforms *sun, channel light[3])
{
    channel visibility;
    if (sun->shadow) {
        RST_KERNEL(rst_sample_shadow)(s, sun->shadow, NULL, &visibility);
    }
    EACH_VECTOR(i, s->count)
    {
        const vfloat cosine =
            vf_positive(-v3_dot(get3(s->vertex_normal, i), v3_splat(sun->direction)));
        add3(light, i,
             v3_scale(v3_splat(sun->color), sun->shadow ? cosine * get(&visibility, i) : cosine));
    }
}

/* The colour is the light that it sends, as a part of RST_OCCLUDER_RANGE times the environment's
 * mean; alpha is its albedo. */
static void shade_occluder(const rst_fragments *fragments)
{
    const rst_material_uniforms *material = fragments->uniforms;
    const rst_environment_uniforms *environment = &material->lighting->environment;
    surface s;
    s.fragments = fragments;
    s.material = material;
    s.count = fragments->count;
    channel light[3];
    read_base_color(fragments);
    add_reflectance(fragments);
    RST_KERNEL(rst_read_normals)(fragments, s.vertex_normal);
    RST_KERNEL(rst_sample_environment)(environment, s.count, s.vertex_normal, NULL, NULL, light);
    if (material->lighting->has_sun) {
        add_sunlight(&s, material->lighting->lights, light);
    }
    if (material->scale >= 0) { /* a volume passes on what it does not absorb */
        channel path;
        RST_KERNEL(rst_cross_volume)(fragments, &path, light);
    }
    const vfloat bounce = vf_splat(environment->picture ? 1 : STUDIO_BOUNCE);
    const rst_vec3 mean = environment->mean;
    const vvec3 scale =
        v3_splat((rst_vec3){1 / (RST_OCCLUDER_RANGE * mean.x), 1 / (RST_OCCLUDER_RANGE * mean.y),
                            1 / (RST_OCCLUDER_RANGE * mean.z)});
    EACH_VECTOR(i, fragments->count)
    {
        const vvec3 albedo = v3_scale(v3_reload(fragments->color, i), bounce);
        v3_store(fragments->color, i, v3_multiply(v3_multiply(albedo, get3(light, i)), scale));
        vf_store(fragments->color[3] + i, (albedo.x + albedo.y + albedo.z) * (1.0f / 3));
    }
}

/* The varyings are x, y and w in the previous frame's clip space, then in this one's. */
static void shade_flow(const rst_fragments *fragments)
{
    const rst_material_uniforms *material = fragments->uniforms;
    const rst_eye_uniforms *eye = &material->lighting->eye;
    read_base_color(fragments);
    EACH_VECTOR(i, fragments->count)
    {
        const vvec3 then = v3_load(fragments->varying + material->previous, i);
        const vvec3 now = v3_load(fragments->varying + material->previous + 3, i);
        const vmask seen = vf_less(vf_splat(0), then.z);
        const vfloat dx = (now.x / now.z - then.x / then.z) * (0.5f * eye->width);
        const vfloat dy = (then.y / then.z - now.y / now.z) * (0.5f * eye->height);
        vf_store(fragments->extra[0] + i, vf_select(seen, dx, vf_splat(0)));
        vf_store(fragments->extra[1] + i, vf_select(seen, dy, vf_splat(0)));
    }
}

const rst_fragment_kernels RST_KERNEL(rst_scene_fragments) = {
    shade_pbr,      shade_facets, shade_plain, shade_gbuffer,
    shade_occluder, shade_flow,   shade_sky,   map_tones};
