/* From a shader's coordinates to taps: projection, cube faces, level of detail and anisotropy. */
#include "texture/taps.h"

/* A footprint up to this much longer than wide gets one tap, as wide as its length. */
#define ONE_TAP_RATIO 1.5f

/* How many of its widths each of several taps may stand for. A bilinear filter reaches over two, so
 * they still overlap: the strongest alias that passes between them keeps 13% of its contrast. */
#define TAP_STRETCH (4.0f / 3)

/* A coordinate, and its change from one pixel to the next. */
typedef struct vcoord {
    vfloat value, dx, dy;
} vcoord;

RST_INLINE vfloat load_or_zero(const float *array, size_t at)
{
    return array ? vf_load(array + at) : vf_splat(0);
}

/* `optional` is for w and q, whose arrays may be missing. */
RST_INLINE vcoord load_coord(const float *value, const float *dx, const float *dy, size_t at,
                             bool derivatives, bool optional)
{
    vcoord coord = {optional ? load_or_zero(value, at) : vf_load(value + at)};
    if (derivatives) {
        coord.dx = optional ? load_or_zero(dx, at) : vf_load(dx + at);
        coord.dy = optional ? load_or_zero(dy, at) : vf_load(dy + at);
    }
    return coord;
}

/* (a / b)' = (a' - (a / b) * b') / b */
RST_INLINE vcoord divide(vcoord a, vcoord b, vfloat per_b)
{
    vfloat value = a.value * per_b;
    return (vcoord){value, (a.dx - value * b.dx) * per_b, (a.dy - value * b.dy) * per_b};
}

/* Which axis of a direction is the major one, and the other two divided by it. */
typedef struct cube_projection {
    vmask on_x, on_y;
    vfloat s, t, per_major;
} cube_projection;

typedef struct cube_axes {
    vfloat s, t, major;
} cube_axes;

RST_INLINE cube_axes pick_cube_axes(vmask on_x, vmask on_y, vfloat x, vfloat y, vfloat z)
{
    return (cube_axes){vf_select(on_x, z, x), vf_select(on_y, z, y),
                       vf_select(on_x, x, vf_select(on_y, y, z))};
}

/* The face, and u and v on it (OpenGL 1.5, table 3.19). */
RST_INLINE cube_projection project_on_cube(const rst_coords *coords, size_t i, tap_list *taps)
{
    const size_t at = i * RST_LANES;
    const vfloat x = vf_load(coords->u + at), y = vf_load(coords->v + at);
    const vfloat z = load_or_zero(coords->w, at);
    const vmask on_x = vf_less_equal(vf_max(vf_abs(y), vf_abs(z)), vf_abs(x));
    const vmask on_y = vm_and(vm_not(on_x), vf_less_equal(vf_abs(z), vf_abs(y)));
    const cube_axes axes = pick_cube_axes(on_x, on_y, x, y, z);
    const vint minus = vi_splat(INT32_MIN), plus = vi_splat(0);
    const vint sign = vi_select(vf_less(axes.major, vf_splat(0)), minus, plus);
    const vfloat per_major = 1.0f / axes.major, s = axes.s * per_major, t = axes.t * per_major;
    const vint flip_s = vi_select(on_x, minus, vi_select(on_y, sign, plus));
    const vint flip_t = vi_select(on_y, plus, sign ^ minus);
    taps->points.u[i] = (vfloat)((vint)s ^ flip_s) * 0.5f + 0.5f;
    taps->points.v[i] = (vfloat)((vint)t ^ flip_t) * 0.5f + 0.5f;
    taps->face[i] = vi_select(on_x, plus, vi_select(on_y, vi_splat(2), vi_splat(4))) +
                    (vint)((vuint)sign >> 31);
    return (cube_projection){on_x, on_y, s, t, per_major};
}

/* The squared step on the face for a step of the direction, by the quotient rule. */
RST_INLINE vfloat cube_step(const cube_projection *p, const float *du, const float *dv,
                            const float *dw, size_t at, vfloat scale)
{
    const cube_axes step =
        pick_cube_axes(p->on_x, p->on_y, vf_load(du + at), vf_load(dv + at), load_or_zero(dw, at));
    const vfloat ds = (step.s - p->s * step.major) * scale,
                 dt = (step.t - p->t * step.major) * scale;
    return ds * ds + dt * dt;
}

static void find_cube_taps(const rst_coords coords, float size, bool derivatives,
                           size_t vector_count, tap_list *restrict taps)
{
    cube_projection projections[BATCH_VECTORS];
    for (size_t i = 0; i < vector_count; i++) {
        projections[i] = project_on_cube(&coords, i, taps);
    }
    for (size_t i = 0, at = 0; i < vector_count; i++, at += RST_LANES) {
        if (!derivatives) {
            taps->points.lod[i] = lod_to_fixed(load_or_zero(coords.lod, at));
            continue;
        }
        const cube_projection *p = &projections[i];
        const vfloat scale = p->per_major * (size / 2);
        taps->points.lod[i] = lod_from_square(
            vf_max(cube_step(p, coords.du_dx, coords.dv_dx, coords.dw_dx, at, scale),
                   cube_step(p, coords.du_dy, coords.dv_dy, coords.dw_dy, at, scale)));
    }
}

RST_INLINE vfloat as_reference(const rst_texture *texture, vfloat value)
{
    return texture->format == RST_FORMAT_DEPTH ? vf_clamp(value, 0, 1) : value;
}

RST_INLINE vcoord in_texels(vcoord a, float size)
{
    return (vcoord){a.value, a.dx * size, a.dy * size};
}

/* A pixel's footprint, in texels. Its squared axes are the eigenvalues of J * transpose(J), where J
 * holds the derivatives. */
typedef struct ellipse {
    vfloat major2, minor2;   /* the minor one is a texel at least */
    vfloat along_u, along_v; /* the major axis, of any length */
} ellipse;

RST_INLINE ellipse find_ellipse(vcoord u, vcoord v)
{
    const vfloat uu = u.dx * u.dx + u.dy * u.dy;
    const vfloat vv = v.dx * v.dx + v.dy * v.dy;
    const vfloat uv = u.dx * v.dx + u.dy * v.dy;
    const vfloat mean = (uu + vv) * 0.5f, skew = (uu - vv) * 0.5f;
    const vfloat radius = vf_sqrt(skew * skew + uv * uv);
    const vfloat larger = radius + vf_abs(skew);
    const vmask wide = vf_less(vf_splat(0), skew);
    return (ellipse){mean + radius, vf_max(mean - radius, vf_splat(1)), vf_select(wide, larger, uv),
                     vf_select(wide, uv, larger)};
}

/* Covers each ellipse with n taps along its major axis, each as wide as the minor one (McCormack et
 * al., "Feline", 1999). They are spaced so that together they have its variance:
 * major^2 = width^2 + (n^2 - 1) * spacing^2. The points move to the first tap. */
static void find_lines(const ellipse *ellipses, const float size[2], float max_count,
                       size_t vector_count, sample_points *restrict points,
                       tap_lines *restrict lines)
{
    vint longest = vi_splat(1);
    for (size_t i = 0; i < vector_count; i++) {
        const vfloat ratio = vf_sqrt(ellipses[i].major2 / ellipses[i].minor2);
        const vfloat wanted = vf_clamp(-vf_floor(ratio * (-1 / TAP_STRETCH)), 2, max_count);
        lines->count[i] =
            vi_select(vf_less(vf_splat(ONE_TAP_RATIO), ratio), vi_truncate(wanted), vi_splat(1));
        longest = vi_max(longest, lines->count[i]);
    }
    lines->longest = vi_reduce_max(longest);
    for (size_t i = 0; i < vector_count; i++) {
        const ellipse e = ellipses[i];
        const vmask several = vi_less(vi_splat(1), lines->count[i]);
        if (!vm_any(several)) {
            points->lod[i] = lod_from_square(e.major2);
            continue;
        }
        const vfloat count = vf_from_int(lines->count[i]);
        /* Only when the count is at its limit do the taps grow wider than the minor axis. */
        const float widest = 1 / (max_count * max_count * TAP_STRETCH * TAP_STRETCH);
        const vfloat width2 = vf_max(e.major2 * widest, e.minor2);
        points->lod[i] = lod_from_square(vf_select(several, width2, e.major2));
        const vfloat length2 = e.along_u * e.along_u + e.along_v * e.along_v;
        const vfloat scale = vf_sqrt((e.major2 - width2) / ((count * count - 1.0f) * length2));
        lines->step_u[i] = e.along_u * (1 / size[0]) * scale;
        lines->step_v[i] = e.along_v * (1 / size[1]) * scale;
        const vfloat back = (count - 1.0f) * 0.5f;
        points->u[i] = vf_select(several, points->u[i] - lines->step_u[i] * back, points->u[i]);
        points->v[i] = vf_select(several, points->v[i] - lines->step_v[i] * back, points->v[i]);
    }
}

/* With taps to pay for, two levels are blended only over the middle half of the way between them,
 * as GPUs do. That moves the level of detail by a quarter at most, and without a step. */
static void narrow_level_blends(float lod_bias, size_t vector_count, vint *lods)
{
    const vint bias = lod_to_fixed(vf_splat(lod_bias));
    for (size_t i = 0; i < vector_count; i++) {
        const vint fraction = (lods[i] + bias) & (LOD_ONE - 1);
        lods[i] += vi_clamp(2 * fraction - LOD_ONE / 2, 0, LOD_ONE) - fraction;
    }
}

/* What is the same for a whole batch. The common cases have it constant. */
typedef struct coord_plan {
    rst_texture_type type;
    bool derivatives, projective, anisotropic, compares;
} coord_plan;

RST_INLINE void find_taps(const rst_texture *texture, const rst_sampler *sampler,
                          const rst_coords coords, coord_plan plan, size_t vector_count,
                          tap_list *restrict taps, tap_lines *restrict lines)
{
    const int base = sampler_base_level(sampler, texture);
    const float size[3] = {(float)texture->width[base], (float)texture->height[base],
                           (float)texture->layers[base]};
    const float max_count = RST_MIN(sampler->max_anisotropy, RST_MAX_ANISOTROPY);
    ellipse ellipses[BATCH_VECTORS];
    for (size_t i = 0, at = 0; i < vector_count; i++, at += RST_LANES) {
        vcoord u = load_coord(coords.u, coords.du_dx, coords.du_dy, at, plan.derivatives, false);
        vcoord v = load_coord(coords.v, coords.dv_dx, coords.dv_dy, at, plan.derivatives, false);
        vcoord w = load_coord(coords.w, coords.dw_dx, coords.dw_dy, at, plan.derivatives, true);
        if (plan.projective) {
            const vcoord q =
                load_coord(coords.q, coords.dq_dx, coords.dq_dy, at, plan.derivatives, true);
            const vfloat per_q = 1.0f / q.value;
            u = divide(u, q, per_q);
            v = divide(v, q, per_q);
            w = divide(w, q, per_q);
        }
        if (plan.compares) {
            taps->reference[i] = as_reference(texture, w.value);
        }
        if (plan.type == RST_TEXTURE_3D) {
            taps->w[i] = w.value;
        } else if (plan.type == RST_TEXTURE_1D) {
            v = (vcoord){vf_splat(0.5f)};
        }
        u = in_texels(u, size[0]);
        v = in_texels(v, size[1]);
        w = in_texels(w, size[2]);
        if (!plan.derivatives) {
            taps->points.lod[i] = lod_to_fixed(load_or_zero(coords.lod, at));
        } else if (plan.anisotropic) {
            ellipses[i] = find_ellipse(u, v);
        } else if (plan.type == RST_TEXTURE_3D) {
            taps->points.lod[i] = lod_from_square(vf_max(u.dx * u.dx + v.dx * v.dx + w.dx * w.dx,
                                                         u.dy * u.dy + v.dy * v.dy + w.dy * w.dy));
        } else {
            taps->points.lod[i] = level_of_detail(u.dx, v.dx, u.dy, v.dy);
        }
        taps->points.u[i] = u.value;
        taps->points.v[i] = v.value;
    }
    lines->longest = 1;
    if (plan.anisotropic && vector_count > 0) {
        find_lines(ellipses, size, max_count, vector_count, &taps->points, lines);
        narrow_level_blends(sampler->lod_bias, vector_count, taps->points.lod);
    }
}

void RST_KERNEL(rst_find_taps)(const rst_texture *texture, const rst_sampler *sampler,
                               const rst_coords *coords, size_t vector_count, tap_list *taps,
                               tap_lines *lines)
{
    const bool derivatives = !coords->lod && coords->du_dx && coords->dv_dx && coords->du_dy &&
                             coords->dv_dy && rst_sampler_needs_derivatives(sampler, texture);
    const coord_plan plan = {
        .type = texture->type,
        .derivatives = derivatives,
        .projective = coords->q != NULL,
        .anisotropic = derivatives && sampler_is_anisotropic(sampler, texture),
        .compares = sampler_compares(sampler, texture),
    };
    const bool flat = plan.type == RST_TEXTURE_2D && !plan.projective;
    if (plan.type == RST_TEXTURE_CUBE) {
        const float size = (float)texture->width[sampler_base_level(sampler, texture)];
        find_cube_taps(*coords, size, derivatives, vector_count, taps);
        for (size_t i = 0; plan.compares && i < vector_count; i++) {
            taps->reference[i] = as_reference(texture, load_or_zero(coords->q, i * RST_LANES));
        }
        lines->longest = 1;
    } else if (flat && plan.anisotropic) {
        const coord_plan slanted = {RST_TEXTURE_2D, true, .anisotropic = true};
        find_taps(texture, sampler, *coords, slanted, vector_count, taps, lines);
    } else if (flat && derivatives && !plan.compares) {
        const coord_plan surface = {RST_TEXTURE_2D, true};
        find_taps(texture, sampler, *coords, surface, vector_count, taps, lines);
    } else if (plan.type == RST_TEXTURE_2D && !derivatives) {
        const coord_plan given_lod = {RST_TEXTURE_2D, false, plan.projective, false, plan.compares};
        find_taps(texture, sampler, *coords, given_lod, vector_count, taps, lines);
    } else {
        find_taps(texture, sampler, *coords, plan, vector_count, taps, lines);
    }
}
