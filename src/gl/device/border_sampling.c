/* Sampling with border texels (section 3.8.8). A level of n texels and its border make a texture of
 * n + 2, where coordinate s lies at (s n + 1) / (n + 2). That differs from level to level, so the
 * levels are chosen here, and the device filters within each. */
#include "gl/device/pixel_shader.h"

typedef struct lookups {
    gl_values at[3]; /* over q; in a cube map over the major axis, so from -1 to 1 */
    gl_values major; /* that axis */
    gl_values lod, level;
} lookups;

/* A coordinate and its derivatives. */
typedef struct varying {
    vfloat value, dx, dy;
} varying;

static varying load(const float *value, const float *dx, const float *dy, size_t at, float missing)
{
    return value ? (varying){vf_load(value + at), vf_load(dx + at), vf_load(dy + at)}
                 : (varying){vf_splat(missing)};
}

static varying major_length(const varying c[3], vfloat *major)
{
    varying q = {vf_splat(-1)};
    for (int i = 0; i < 3; i++) {
        vmask is_longer = vf_less(q.value, vf_abs(c[i].value));
        vfloat sign = vf_select(vf_less(c[i].value, vf_splat(0)), vf_splat(-1), vf_splat(1));
        q = (varying){vf_select(is_longer, sign * c[i].value, q.value),
                      vf_select(is_longer, sign * c[i].dx, q.dx),
                      vf_select(is_longer, sign * c[i].dy, q.dy)};
        *major = vf_select(is_longer, vf_splat((float)i), *major);
    }
    return q;
}

static void locate(const gl_pixel_stage *stage, const rst_coords *in, size_t at, lookups *out)
{
    const gl_bordered_levels *levels = stage->bordered;
    const rst_sampler *sampler = &stage->sampler;
    const varying c[3] = {load(in->u, in->du_dx, in->du_dy, at, 0),
                          load(in->v, in->dv_dx, in->dv_dy, at, 0),
                          load(in->w, in->dw_dx, in->dw_dy, at, 0)};
    vfloat major = vf_splat(0), along_x = major, along_y = major;
    const varying q =
        levels->is_cube ? major_length(c, &major) : load(in->q, in->dq_dx, in->dq_dy, at, 1);
    for (int i = 0; i < 3; i++) {
        vfloat ratio = c[i].value / q.value;
        vf_store(out->at[i] + at, ratio);
        if (levels->is_cube || i < levels->dimensions) {
            vfloat texels =
                (levels->is_cube ? 0.5f * (float)levels->size[0] : (float)levels->size[i]) /
                q.value;
            vfloat dx = (c[i].dx - ratio * q.dx) * texels, dy = (c[i].dy - ratio * q.dy) * texels;
            along_x += dx * dx;
            along_y += dy * dy;
        }
    }
    vfloat lod =
        0.5f * vf_log2(vf_clamp(vf_max(along_x, along_y), 1e-30f, 1e30f)) + sampler->lod_bias;
    if (sampler->flags & RST_SAMPLER_CLAMP_LOD) {
        lod = vf_clamp(lod, sampler->min_lod, sampler->max_lod);
    }
    vfloat level = vf_clamp(lod, 0, sampler->mip == RST_MIP_NONE ? 0 : (float)(levels->count - 1));
    vf_store(out->major + at, major);
    vf_store(out->lod + at, lod);
    vf_store(out->level + at, sampler->mip == RST_MIP_NEAREST ? -vf_floor(0.5f - level) : level);
}

/* How near to the image's edge a coordinate may come, in texels. */
static vfloat least_distance(GLenum wrap, vmask filters)
{
    return wrap == GL_CLAMP_TO_BORDER ? vf_splat(-0.5f)
           : wrap == GL_CLAMP         ? vf_select(filters, vf_splat(0), vf_splat(0.5f))
                                      : vf_splat(0.5f);
}

static vfloat skip_border(vfloat s, float size, vfloat least)
{
    return (vf_min(vf_max(s * size, least), size - least) + 1.0f) / (size + 2);
}

static vfloat coordinate(const gl_pixel_stage *stage, const lookups *in, size_t at, int level,
                         int axis)
{
    const gl_bordered_levels *levels = stage->bordered;
    const rst_sampler *sampler = &stage->sampler;
    vfloat given = vf_load(in->at[axis] + at);
    if (!levels->is_cube && !gl_has_border_along(levels, axis)) {
        return given;
    }
    bool when_minified = sampler->filter == RST_FILTER_BILINEAR;
    bool when_magnified =
        sampler->magnify ? sampler->magnify == RST_MAGNIFY_BILINEAR : when_minified;
    vmask filters = vi_equal(vi_select(vf_less(vf_splat(0), vf_load(in->lod + at)),
                                       vi_splat(when_minified), vi_splat(when_magnified)),
                             vi_splat(1));
    float size = (float)RST_MAX(levels->size[levels->is_cube ? 0 : axis] >> level, 1);
    if (!levels->is_cube) {
        return skip_border(given, size, least_distance(levels->wrap[axis], filters));
    }
    /* Table 3.19: t runs along y, or along z on the two faces that y points to. */
    vfloat major = vf_load(in->major + at);
    vfloat t_axis = vf_select(vf_equal(major, vf_splat(1)), vf_splat(2), vf_splat(1));
    vfloat least =
        vf_select(vf_equal(t_axis, vf_splat((float)axis)), least_distance(levels->wrap[1], filters),
                  least_distance(levels->wrap[0], filters));
    return vf_select(vf_equal(major, vf_splat((float)axis)), given,
                     2.0f * skip_border(0.5f * given + 0.5f, size, least) - 1.0f);
}

static vfloat weight_of(const lookups *in, size_t at, int level)
{
    return vf_max(1.0f - vf_abs(vf_load(in->level + at) - (float)level), vf_splat(0));
}

static void add_level(const rst_fragments *f, const gl_pixel_stage *stage, const lookups *in,
                      int level, gl_values rgba[4])
{
    gl_values coordinates[3], texels[4];
    for (size_t at = 0; at < f->count; at += RST_LANES) {
        for (int axis = 0; axis < 3; axis++) {
            vf_store(coordinates[axis] + at, coordinate(stage, in, at, level, axis));
        }
    }
    rst_sampler sampler = stage->sampler;
    sampler.mip = RST_MIP_NONE;
    sampler.lod_bias = 0;
    sampler.max_anisotropy = 0;
    sampler.flags &= (uint8_t)~RST_SAMPLER_CLAMP_LOD;
    rst_sample(f, stage->bordered->textures[level], &sampler,
               &(rst_coords){coordinates[0], coordinates[1], .lod = in->lod, .w = coordinates[2]},
               (float *[]){texels[0], texels[1], texels[2], texels[3]});
    for (size_t at = 0; at < f->count; at += RST_LANES) {
        vfloat weight = weight_of(in, at, level);
        for (int i = 0; i < 4; i++) {
            vf_store(rgba[i] + at, vf_load(rgba[i] + at) + weight * vf_load(texels[i] + at));
        }
    }
}

void RST_KERNEL(gl_sample_with_border)(const rst_fragments *f, const gl_pixel_stage *stage,
                                       const rst_coords *coords, gl_values rgba[4])
{
    lookups in;
    for (size_t at = 0; at < f->count; at += RST_LANES) {
        locate(stage, coords, at, &in);
    }
    memset(rgba, 0, 4 * sizeof *rgba);
    for (int level = 0; level < stage->bordered->count; level++) {
        bool is_used = false;
        for (size_t at = 0; at < f->count; at += RST_LANES) {
            is_used |= vm_any(vf_less(vf_splat(0), weight_of(&in, at, level)));
        }
        if (is_used) {
            add_level(f, stage, &in, level, rgba);
        }
    }
}
