/* Turns a material into weighted lobes, layer by layer as glTF defines it:
 *
 *     clearcoat over (emission + sheen over mix(specular over body, metal, metallic))
 *     body = mix(mix(diffuse, diffuse transmission), transmission)
 *
 * The body gets one minus the Fresnel term, averaged over the specular lobe. Sheen and clearcoat
 * pass on what they do not reflect. So no material returns more light than it gets; white metal
 * returns all of it, and a white non-metal 96% or more. */
#include "render/shading/surface.h"
#include "render/shading/thin_film.h"

#define CLEARCOAT_F0 0.04f

#define read_property RST_KERNEL(rst_read_property)

/* The inputs of the base layer, besides the base colour. */
typedef struct base_inputs {
    channel metallic;
    channel specular, dielectric_f0[3], metal_f0[3]; /* only if they are `varied` */
    bool varied;
} base_inputs;

static void find_n_dot_v(const surface *s, ggx_lobe *lobe)
{
    EACH_VECTOR(i, s->count)
    {
        put(&lobe->n_dot_v, i, vf_saturate(v3_dot(get3(lobe->normal, i), get3(s->to_eye, i))));
    }
}

static float reflectance_of(const rst_material_uniforms *material)
{
    const float ior = material->factors[RST_PROPERTY_IOR][0], amplitude = (ior - 1) / (ior + 1);
    return amplitude * amplitude;
}

/* The f0 at which Schlick's formula gives that reflectance, so that a film fits the other terms. */
RST_INLINE vvec3 equivalent_f0(vvec3 reflectance, vfloat n_dot_v)
{
    const vfloat weight = vf_min(schlick_weight(n_dot_v), vf_splat(0.9999f));
    return v3_clamp(v3_scale(v3_subtract(reflectance, v3_grey(weight)), 1.0f / (1.0f - weight)), 0,
                    1);
}

static void add_iridescence(const surface *s, base_inputs *base)
{
    const rst_material_uniforms *material = s->material;
    channel amount, thickness;
    read_property(s->fragments, RST_PROPERTY_IRIDESCENCE, &amount);
    read_property(s->fragments, RST_PROPERTY_IRIDESCENCE_THICKNESS_MAX, &thickness);
    const float least = material->factors[RST_PROPERTY_IRIDESCENCE_THICKNESS_MIN][0];
    const float most = material->factors[RST_PROPERTY_IRIDESCENCE_THICKNESS_MAX][0];
    EACH_VECTOR(i, s->count)
    {
        const vfloat n_dot_v = get(&s->specular.n_dot_v, i), mix = get(&amount, i);
        const vfloat nanometres = least + get(&thickness, i) * ((most - least) / most);
        const thin_film film =
            enter_film(n_dot_v, material->factors[RST_PROPERTY_IRIDESCENCE_IOR][0], nanometres);
        channel *const bases[2] = {base->dielectric_f0, base->metal_f0};
        for (int k = 0; k < 2; k++) {
            const vvec3 f0 = get3(bases[k], i);
            put3(bases[k], i,
                 v3_mix(f0, equivalent_f0(fresnel_thin_film(&film, f0), n_dot_v), mix));
        }
        put(&base->specular, i, vf_mix(get(&base->specular, i), vf_splat(1), mix));
    }
}

/* KHR_materials_specular, _ior and _iridescence. */
static void read_reflectances(const surface *s, base_inputs *base)
{
    const rst_material_uniforms *material = s->material;
    const float *tint = material->factors[RST_PROPERTY_SPECULAR_COLOR];
    const bool iridescent = has_factor(material, RST_PROPERTY_IRIDESCENCE);
    base->varied = iridescent || has_map(material, RST_PROPERTY_SPECULAR) ||
                   has_map(material, RST_PROPERTY_SPECULAR_COLOR) || tint[0] != 1 || tint[1] != 1 ||
                   tint[2] != 1 || material->factors[RST_PROPERTY_SPECULAR][0] != 1;
    if (!base->varied) {
        return;
    }
    read_property(s->fragments, RST_PROPERTY_SPECULAR, &base->specular);
    read_property(s->fragments, RST_PROPERTY_SPECULAR_COLOR, base->dielectric_f0);
    const vfloat reflectance = vf_splat(reflectance_of(material));
    EACH_VECTOR(i, s->count)
    {
        const vvec3 f0 = v3_clamp(v3_scale(get3(base->dielectric_f0, i), reflectance), 0, 1);
        put3(base->dielectric_f0, i, v3_scale(f0, get(&base->specular, i)));
        put3(base->metal_f0, i, v3_clamp(v3_reload(s->fragments->color, i), 0, 1));
    }
    if (iridescent) {
        add_iridescence(s, base);
    }
}

/* Schlick's two ends, raised for multiple scattering. */
typedef struct fresnel_ends {
    vvec3 f0, f90;
} fresnel_ends;

RST_INLINE fresnel_ends scatter(vvec3 f0, vfloat f90, split_albedo albedo)
{
    const vvec3 gain = {multiple_scattering(f0.x, f90, albedo),
                        multiple_scattering(f0.y, f90, albedo),
                        multiple_scattering(f0.z, f90, albedo)};
    return (fresnel_ends){v3_multiply(f0, gain), v3_scale(gain, f90)};
}

RST_INLINE vvec3 reflected(fresnel_ends ends, split_albedo albedo)
{
    return v3_add_scaled(v3_scale(ends.f0, albedo.total - albedo.grazing), ends.f90,
                         albedo.grazing);
}

RST_INLINE void put_lobe(const surface *s, ggx_lobe *lobe, size_t i, fresnel_ends ends,
                         split_albedo albedo)
{
    put3(lobe->albedo, i, reflected(ends, albedo));
    if (s->material->lighting->light_count) {
        put3(lobe->f0, i, ends.f0);
        put3(lobe->f90, i, ends.f90);
    }
}

/* Compiled for each use of the flags: a plain non-metal needs only one channel. Leaves in
 * `metallic` the weight of the body. */
RST_INLINE void weigh_base(surface *s, base_inputs *base, bool varied, bool has_metal)
{
    const vvec3 plain_f0 = v3_grey(vf_splat(reflectance_of(s->material)));
    EACH_VECTOR(i, s->count)
    {
        const split_albedo albedo =
            albedo_ggx(get(&s->specular.n_dot_v, i), get(&s->specular.roughness, i));
        const vvec3 color = v3_clamp(v3_reload(s->fragments->color, i), 0, 1);
        const vfloat metallic = get(&base->metallic, i), one = vf_splat(1);
        const fresnel_ends metal = scatter(varied ? get3(base->metal_f0, i) : color, one, albedo);
        const vvec3 f0 = varied ? get3(base->dielectric_f0, i) : plain_f0;
        const vfloat f90 = varied ? get(&base->specular, i) : one;
        const fresnel_ends dielectric = scatter(f0, f90, albedo);
        const fresnel_ends mixed = {v3_mix(dielectric.f0, metal.f0, metallic),
                                    v3_mix(dielectric.f90, metal.f90, metallic)};
        put_lobe(s, &s->specular, i, has_metal ? mixed : dielectric, albedo);
        const vfloat mean_fresnel = vf_mix(v3_max(f0), f90, albedo.grazing / albedo.total);
        const vfloat body = (1.0f - metallic) * (1.0f - mean_fresnel);
        put(&base->metallic, i, body);
        put3(s->diffuse, i, v3_scale(color, body));
    }
}

static void split_body(surface *s, channel *body)
{
    channel amount;
    if (s->has_transmission) {
        read_property(s->fragments, RST_PROPERTY_TRANSMISSION, &amount);
        EACH_VECTOR(i, s->count)
        {
            const vfloat passed = get(&amount, i);
            put3(s->transmission, i, v3_scale(get3(s->diffuse, i), passed));
            put3(s->diffuse, i, v3_scale(get3(s->diffuse, i), 1.0f - passed));
            put(body, i, get(body, i) * (1.0f - passed));
        }
    }
    if (s->has_diffuse_transmission) {
        read_property(s->fragments, RST_PROPERTY_DIFFUSE_TRANSMISSION, &amount);
        read_property(s->fragments, RST_PROPERTY_DIFFUSE_TRANSMISSION_COLOR,
                      s->diffuse_transmission);
        EACH_VECTOR(i, s->count)
        {
            const vfloat passed = get(&amount, i);
            put3(s->diffuse_transmission, i,
                 v3_scale(get3(s->diffuse_transmission, i), passed * get(body, i)));
            put3(s->diffuse, i, v3_scale(get3(s->diffuse, i), 1.0f - passed));
        }
    }
}

static void dim(const surface *s, channel weights[3], const channel *passed)
{
    EACH_VECTOR(i, s->count)
    {
        put3(weights, i, v3_scale(get3(weights, i), get(passed, i)));
    }
}

/* Dims the lobes of the base layer by what a layer above it lets through. */
static void cover_base(surface *s, const channel *passed)
{
    dim(s, s->diffuse, passed);
    dim(s, s->specular.albedo, passed);
    if (s->material->lighting->light_count) {
        dim(s, s->specular.f0, passed);
        dim(s, s->specular.f90, passed);
    }
    if (s->has_transmission) {
        dim(s, s->transmission, passed);
    }
    if (s->has_diffuse_transmission) {
        dim(s, s->diffuse_transmission, passed);
    }
}

static void add_sheen(surface *s)
{
    channel passed;
    read_property(s->fragments, RST_PROPERTY_SHEEN_COLOR, s->sheen);
    read_property(s->fragments, RST_PROPERTY_SHEEN_ROUGHNESS, &s->sheen_roughness);
    EACH_VECTOR(i, s->count)
    {
        const vfloat roughness =
            vf_max(get(&s->sheen_roughness, i), vf_splat(LEAST_SHEEN_ROUGHNESS));
        const vfloat albedo = albedo_charlie(get(&s->specular.n_dot_v, i), roughness);
        put(&s->sheen_roughness, i, roughness);
        put(&s->sheen_albedo, i, albedo);
        put(&passed, i, 1.0f - v3_max(get3(s->sheen, i)) * albedo);
    }
    cover_base(s, &passed);
}

static void add_clearcoat(surface *s)
{
    ggx_lobe *lobe = &s->clearcoat;
    channel passed;
    read_property(s->fragments, RST_PROPERTY_CLEARCOAT, &passed);
    read_property(s->fragments, RST_PROPERTY_CLEARCOAT_ROUGHNESS, &lobe->roughness);
    RST_KERNEL(rst_map_normals)
    (s->fragments, RST_PROPERTY_CLEARCOAT_NORMAL_SCALE, s->vertex_normal, lobe->normal);
    find_n_dot_v(s, lobe);
    EACH_VECTOR(i, s->count)
    {
        const split_albedo albedo = albedo_ggx(get(&lobe->n_dot_v, i), get(&lobe->roughness, i));
        const vfloat amount = get(&passed, i);
        const fresnel_ends full = scatter(v3_grey(vf_splat(CLEARCOAT_F0)), vf_splat(1), albedo);
        put_lobe(s, lobe, i, (fresnel_ends){v3_scale(full.f0, amount), v3_scale(full.f90, amount)},
                 albedo);
        put(&passed, i, 1.0f - get(lobe->albedo, i));
    }
    cover_base(s, &passed);
    dim(s, s->radiance, &passed);
    if (s->has_sheen) {
        dim(s, s->sheen, &passed);
    }
}

void RST_KERNEL(rst_build_lobes)(surface *s)
{
    const rst_fragments *fragments = s->fragments;
    const rst_material_uniforms *material = s->material;
    s->count = fragments->count;
    s->has_clearcoat = has_factor(material, RST_PROPERTY_CLEARCOAT);
    s->has_sheen = has_factor(material, RST_PROPERTY_SHEEN_COLOR);
    s->has_anisotropy = has_factor(material, RST_PROPERTY_ANISOTROPY);
    s->has_transmission = has_factor(material, RST_PROPERTY_TRANSMISSION);
    s->has_diffuse_transmission = has_factor(material, RST_PROPERTY_DIFFUSE_TRANSMISSION);

    EACH_VECTOR(i, s->count)
    {
        put3(s->to_eye, i, v3_unit(fragment_to_eye(fragments, &material->lighting->eye, i)));
    }
    RST_KERNEL(rst_read_normals)(fragments, s->vertex_normal);
    RST_KERNEL(rst_map_normals)
    (fragments, RST_PROPERTY_NORMAL_SCALE, s->vertex_normal, s->specular.normal);
    find_n_dot_v(s, &s->specular);
    read_property(fragments, RST_PROPERTY_EMISSIVE, s->radiance);

    base_inputs base;
    RST_KERNEL(rst_read_metallic_roughness)
    (fragments, &base.metallic, &s->specular.roughness, &s->occlusion);
    read_reflectances(s, &base);
    if (base.varied) {
        weigh_base(s, &base, true, true);
    } else if (has_factor(material, RST_PROPERTY_METALLIC)) {
        weigh_base(s, &base, false, true);
    } else {
        weigh_base(s, &base, false, false);
    }
    split_body(s, &base.metallic);
    if (s->has_anisotropy) {
        RST_KERNEL(rst_read_anisotropy)(s);
    }
    if (s->has_sheen) {
        add_sheen(s);
    }
    if (s->has_clearcoat) {
        add_clearcoat(s);
    }
}
