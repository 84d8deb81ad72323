/* The light that comes through glass (KHR_materials_transmission, _volume and _dispersion).
 *
 * The ray from the eye is refracted, and runs through the material's thickness. What lies behind
 * is looked up where it comes out, in a picture of the scene without this glass. Rough glass
 * scatters the ray in a cone, and so blurs that picture by the cone's width where it meets the
 * scene. Where it meets nothing, the environment or the backdrop shows. */
#include "render/shading/brdf.h"
#include "render/shading/surface.h"

#define LOBE_HALF_WIDTH 1.3f /* of the GGX lobe at half its height: radians for each alpha */
#define HIGHEST_IOR 1e3f     /* stands for an infinite one */
#define TAP_REACH 4.0f       /* radii: the offset of a tap, and the texels that its filter reads */

static const rst_sampler clamped = {.address_u = RST_ADDRESS_CLAMP, .address_v = RST_ADDRESS_CLAMP};

typedef struct refraction {
    channel direction[3];
    channel uv[2], depth; /* where the ray comes out, in the picture */
    channel alpha;        /* of a reflection that is as wide as its cone */
} refraction;

/* Snell's law. A thin wall does not bend the ray, but its facets spread it as they would a
 * reflection, at the usual index of 1.5. A facet of a solid bends it by about ior - 1 times its
 * tilt, where a mirror would by twice; and there are two faces. */
static void refract(const surface *s, float ior, const channel *path, refraction *out)
{
    const rst_eye_uniforms *eye = &s->material->lighting->behind.eye;
    const bool solid = has_factor(s->material, RST_PROPERTY_THICKNESS);
    const float ratio = solid ? 1 / ior : 1;
    const float spread = RST_MIN((ior - 1) * (solid ? 0.7071f : 2), 1);
    EACH_VECTOR(i, s->count)
    {
        const vvec3 normal = get3(s->specular.normal, i), to_eye = get3(s->to_eye, i);
        const vfloat cosine = vf_abs(v3_dot(normal, to_eye));
        const vfloat inside = vf_sqrt(vf_positive(1.0f - ratio * ratio * (1.0f - cosine * cosine)));
        const vvec3 direction =
            v3_add_scaled(v3_scale(to_eye, vf_splat(-ratio)), normal, ratio * cosine - inside);
        const vvec3 exit =
            v3_add_scaled(fragment_position(s->fragments, i), direction, get(path, i));
        const vvec3 clip = v3_transform(&eye->to_clip, exit);
        const vfloat half = 0.5f / vf_max(v3_transform_w(&eye->to_clip, exit), vf_splat(1e-20f));
        const vfloat roughness = get(&s->specular.roughness, i);
        put3(out->direction, i, direction);
        put(out->uv, i, 0.5f + clip.x * half);
        put(out->uv + 1, i, 0.5f - clip.y * half);
        put(&out->depth, i, -v3_dot(exit, v3_splat(eye->back)));
        put(&out->alpha, i, roughness * roughness * spread);
    }
}

/* The cone's radius in pixels, where it meets the mean depth of what it may cover. */
static void find_blur(const surface *s, const refraction *r, channel *radius)
{
    const rst_lighting *lighting = s->material->lighting;
    const rst_eye_uniforms *eye = &lighting->behind.eye;
    channel lod, sums[2];
    EACH_VECTOR(i, s->count)
    {
        put(radius, i, get(&r->alpha, i) * (LOBE_HALF_WIDTH * eye->focal_length));
        put(&lod, i, vf_log2(0.5f * get(radius, i) + 1e-3f) + lighting->behind.lod_bias);
    }
    rst_texture_sample(lighting->behind.depths, &clamped,
                       &(rst_coords){r->uv[0].at, r->uv[1].at, .lod = lod.at}, s->count,
                       (float *const[4]){sums[0].at, sums[1].at});
    EACH_VECTOR(i, s->count)
    {
        const vfloat depth = get(sums, i) / vf_max(get(sums + 1, i), vf_splat(1e-4f));
        const vfloat gap = vf_abs(depth - get(&r->depth, i));
        put(radius, i, get(radius, i) * (eye->orthographic ? gap : vf_saturate(gap / depth)));
    }
}

#define RGBA_OF(channels) \
    ((float *const[4]){(channels)[0].at, (channels)[1].at, (channels)[2].at, (channels)[3].at})

/* From a place in the whole picture, along one of its sides, to one in the detail. */
RST_INLINE vfloat to_detail(vfloat at, float size, float corner, float side)
{
    return (vf_clamp(at * size, 0.5f, size - 0.5f) - corner) / side;
}

/* `radius` is optional, and chooses the mip level. */
static void sample_once(const surface *s, bool detail, const channel uv[2], const channel *radius,
                        channel out[4])
{
    const rst_refraction_source *behind = &s->material->lighting->behind;
    channel lod, moved[2];
    EACH_VECTOR(i, radius ? s->count : 0)
    {
        put(&lod, i, vf_log2(get(radius, i) + 1e-3f) + (detail ? 0 : behind->lod_bias));
    }
    EACH_VECTOR(i, detail ? s->count : 0)
    {
        const rst_vec2 corner = behind->detail_corner;
        put(moved, i, to_detail(get(uv, i), behind->eye.width, corner.x, behind->detail_side));
        put(moved + 1, i,
            to_detail(get(uv + 1, i), behind->eye.height, corner.y, behind->detail_side));
    }
    uv = detail ? moved : uv;
    rst_texture_sample(detail ? behind->detail : behind->color, &clamped,
                       &(rst_coords){uv[0].at, uv[1].at, .lod = radius ? lod.at : NULL}, s->count,
                       RGBA_OF(out));
}

/* With a `radius`, four taps of a mip level hide its square texels. */
static void sample_picture(const surface *s, bool detail, const refraction *r,
                           const channel *radius, channel out[4])
{
    static const rst_vec2 offsets[4] = {{0.7f, 0.3f}, {-0.3f, 0.7f}, {-0.7f, -0.3f}, {0.3f, -0.7f}};
    const rst_eye_uniforms *eye = &s->material->lighting->behind.eye;
    if (!radius) {
        sample_once(s, detail, r->uv, NULL, out);
        return;
    }
    channel uv[2], tap[4];
    memset(out, 0, 4 * sizeof *out);
    for (size_t k = 0; k < RST_COUNT(offsets); k++) {
        EACH_VECTOR(i, s->count)
        {
            put(uv, i, get(r->uv, i) + get(radius, i) * (offsets[k].x / eye->width));
            put(uv + 1, i, get(r->uv + 1, i) + get(radius, i) * (offsets[k].y / eye->height));
        }
        sample_once(s, detail, uv, radius, tap);
        EACH_VECTOR(i, s->count)
        {
            add3(out, i, v3_scale(get3(tap, i), vf_splat(0.25f)));
            put(out + 3, i, get(out + 3, i) + 0.25f * get(tap + 3, i));
        }
    }
}

/* The weight of the smaller, whole picture: 0 where the taps stay within half of the detail's
 * reach, and 1 where they may leave it. Returns the least and the greatest. */
static rst_vec2 weigh_whole(const surface *s, const refraction *r, const channel *radius,
                            channel *weight)
{
    const rst_eye_uniforms *own = &s->material->lighting->eye,
                           *whole = &s->material->lighting->behind.eye;
    vfloat least = vf_splat(1), greatest = vf_splat(0);
    EACH_VECTOR(i, s->count)
    {
        const vfloat dx = get(r->uv, i) * whole->width - (vf_load(s->fragments->x + i) + own->left);
        const vfloat dy =
            get(r->uv + 1, i) * whole->height - (vf_load(s->fragments->y + i) + own->top);
        const vfloat spread = radius ? TAP_REACH * get(radius, i) : vf_splat(0);
        const vfloat reach = vf_sqrt(dx * dx + dy * dy) + spread + 2.0f;
        put(weight, i, vf_saturate(reach * (2.0f / RST_DETAIL_REACH) - 1.0f));
        least = vf_min(least, get(weight, i));
        greatest = vf_max(greatest, get(weight, i));
    }
    return (rst_vec2){rst_bits_float((uint32_t)vi_reduce_min((vint)least)),
                      rst_bits_float((uint32_t)vi_reduce_max((vint)greatest))};
}

static void sample_scene(const surface *s, const refraction *r, channel out[4])
{
    const rst_refraction_source *behind = &s->material->lighting->behind;
    channel blur, weight, whole[4];
    if (behind->depths) {
        find_blur(s, r, &blur);
    }
    const channel *radius = behind->depths ? &blur : NULL;
    const rst_vec2 range = !behind->detail  ? (rst_vec2){1, 1}
                           : !behind->color ? (rst_vec2){0, 0}
                                            : weigh_whole(s, r, radius, &weight);
    sample_picture(s, range.x < 1, r, radius, out);
    if (range.x == 1 || range.y == 0) {
        return;
    }
    sample_picture(s, false, r, radius, whole);
    for (int c = 0; c < 4; c++) {
        EACH_VECTOR(i, s->count)
        {
            const vfloat w = get(&weight, i);
            put(out + c, i, get(out + c, i) * (1.0f - w) + get(whole + c, i) * w);
        }
    }
}

/* Straight alpha. */
static void sample_backdrop(const surface *s, const refraction *r, channel out[4])
{
    const rst_lighting *lighting = s->material->lighting;
    if (lighting->environment.picture) {
        EACH_VECTOR(i, s->count)
        {
            put(out + 3, i, vf_sqrt(get(&r->alpha, i)));
        }
        RST_KERNEL(rst_sample_environment)
        (&lighting->environment, s->count, r->direction, out + 3, NULL, out);
        EACH_VECTOR(i, s->count)
        {
            put(out + 3, i, vf_splat(1));
        }
    } else if (lighting->behind.backdrop) {
        const rst_backdrop_source *backdrop = lighting->behind.backdrop;
        channel uv[2], lod;
        EACH_VECTOR(i, s->count)
        {
            put(uv, i, 0.5f + (vf_saturate(get(r->uv, i)) - 0.5f) * backdrop->size.x);
            put(uv + 1, i, 0.5f + (vf_saturate(get(r->uv + 1, i)) - 0.5f) * backdrop->size.y);
            put(&lod, i, vf_splat(backdrop->lod));
        }
        rst_texture_sample(backdrop->texture, &clamped,
                           &(rst_coords){uv[0].at, uv[1].at, .lod = lod.at}, s->count,
                           RGBA_OF(out));
    } else {
        memset(out, 0, 4 * sizeof *out);
    }
}

/* Premultiplied. */
static void look_behind(const surface *s, float ior, const channel *path, channel out[4])
{
    refraction r;
    channel backdrop[4];
    refract(s, ior, path, &r);
    sample_scene(s, &r, out);
    sample_backdrop(s, &r, backdrop);
    EACH_VECTOR(i, s->count)
    {
        const vfloat shown = vf_saturate(1.0f - get(out + 3, i)) * get(backdrop + 3, i);
        add3(out, i, v3_scale(get3(backdrop, i), shown));
        put(out + 3, i, get(out + 3, i) + shown);
    }
}

/* Red and blue take the indices half the Abbe spread below and above green's. */
static void disperse(const surface *s, float ior, const channel *path, channel seen[4])
{
    const float half_spread = (ior - 1) * 0.025f * s->material->factors[RST_PROPERTY_DISPERSION][0];
    channel other[4];
    look_behind(s, RST_MAX(ior - half_spread, 1), path, other);
    seen[0] = other[0];
    look_behind(s, RST_MIN(ior + half_spread, HIGHEST_IOR), path, other);
    seen[2] = other[2];
}

void RST_KERNEL(rst_cross_volume)(const rst_fragments *fragments, channel *path, channel passed[3])
{
    const rst_material_uniforms *material = fragments->uniforms;
    const size_t count = material->scale >= 0 ? fragments->count : 0;
    RST_KERNEL(rst_read_property)(fragments, RST_PROPERTY_THICKNESS, path);
    EACH_VECTOR(i, count)
    {
        put(path, i, get(path, i) * vf_load(fragments->varying[material->scale] + i));
    }
    const float *color = material->factors[RST_PROPERTY_ATTENUATION_COLOR];
    const float distance = material->factors[RST_PROPERTY_ATTENUATION_DISTANCE][0];
    for (int c = 0; c < 3 && distance > 0; c++) {
        const vfloat stops =
            vf_log2(vf_splat(color[c])) * RST_MIN(material->lighting->unit / distance, 1e30f);
        EACH_VECTOR(i, count)
        {
            put(passed + c, i, get(passed + c, i) * vf_exp2(stops * get(path, i)));
        }
    }
}

void RST_KERNEL(rst_add_transmitted_light)(surface *s)
{
    const rst_material_uniforms *material = s->material;
    const float given = material->factors[RST_PROPERTY_IOR][0];
    const float ior = given == 0 ? HIGHEST_IOR : RST_CLAMP(given, 1, HIGHEST_IOR);
    const bool solid = has_factor(material, RST_PROPERTY_THICKNESS);
    channel path, seen[4];
    RST_KERNEL(rst_cross_volume)(s->fragments, &path, s->transmission);
    look_behind(s, ior, &path, seen);
    if (solid && has_factor(material, RST_PROPERTY_DISPERSION)) {
        disperse(s, ior, &path, seen);
    }
    /* One alpha cannot tint the page that will lie behind the picture. So the grey part of the
     * transmittance becomes transparency, and the rest is added as a white page would show it. */
    EACH_VECTOR(i, s->count)
    {
        const vvec3 passed = get3(s->transmission, i);
        const vfloat page = vf_saturate(1.0f - get(seen + 3, i)), grey = v3_min(passed);
        add3(s->radiance, i,
             v3_add_scaled(v3_multiply(passed, get3(seen, i)), v3_subtract(passed, v3_grey(grey)),
                           page));
        put(&s->see_through, i, page * grey);
    }
}
