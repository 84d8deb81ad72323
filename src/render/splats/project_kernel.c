/* Projects splats to ellipses, a vector of them at a time.
 *
 * A splat's covariance is M M', where the columns of M are its scaled axes. The projection is taken
 * to be linear around the centre, with Jacobian J, so the ellipse's covariance is (J M)(J M)':
 * Zwicker et al., "EWA Splatting", 2002. */
#include "base/simd.h"
#include "math/vvec3.h"
#include "render/splats/kernels.h"

/* These two are as in training. */
#define LOW_PASS 0.3f         /* a variance, in pixels, that is added to every splat */
#define JACOBIAN_MARGIN 0.15f /* of the picture; further out, J is that of the margin */

#define HALF_LOG2_E 0.72134752f /* e^(-x / 2) = 2^(-x * this) */

enum {
    MAX_HARMONICS = (RST_MAX_SPLAT_DEGREE + 1) * (RST_MAX_SPLAT_DEGREE + 1) - 1
};

typedef struct lanes {
    uint32_t index[RST_LANES]; /* past the end, the last splat again */
    bool holds_last;
} lanes;

RST_INLINE void load_fields(vfloat fields[4], const void *array, size_t stride, const lanes *at)
{
    vf_load_records(fields, (vaddresses){array, stride, at->index, 1});
}

/* The real spherical harmonics of degree 1 and up, with the Condon-Shortley phase. */
static void evaluate_harmonics(vfloat *y, vvec3 d, int degree)
{
    const vfloat xx = d.x * d.x, yy = d.y * d.y, zz = d.z * d.z;
    const vfloat xy = d.x * d.y, yz = d.y * d.z, xz = d.x * d.z;
    *y++ = -0.48860251f * d.y;
    *y++ = 0.48860251f * d.z;
    *y++ = -0.48860251f * d.x;
    if (degree >= 2) {
        *y++ = 1.09254843f * xy;
        *y++ = -1.09254843f * yz;
        *y++ = 0.31539157f * (3 * zz - 1);
        *y++ = -1.09254843f * xz;
        *y++ = 0.54627422f * (xx - yy);
    }
    if (degree >= 3) {
        *y++ = -0.59004359f * d.y * (3 * xx - yy);
        *y++ = 2.89061144f * xy * d.z;
        *y++ = -0.45704580f * d.y * (5 * zz - 1);
        *y++ = 0.37317633f * d.z * (5 * zz - 3);
        *y++ = -0.45704580f * d.x * (5 * zz - 1);
        *y++ = 1.44530572f * d.z * (xx - yy);
        *y++ = -0.59004359f * d.x * (xx - 3 * yy);
    }
    if (degree >= 4) {
        *y++ = 2.50334294f * xy * (xx - yy);
        *y++ = -1.77013077f * yz * (3 * xx - yy);
        *y++ = 0.94617470f * xy * (7 * zz - 1);
        *y++ = -0.66904654f * yz * (7 * zz - 3);
        *y++ = 0.10578555f * (zz * (35 * zz - 30) + 3);
        *y++ = -0.66904654f * xz * (7 * zz - 3);
        *y++ = 0.47308735f * (xx - yy) * (7 * zz - 1);
        *y++ = -1.77013077f * xz * (xx - 3 * yy);
        *y = 0.62583574f * (xx * (xx - 3 * yy) - yy * (3 * xx - yy));
    }
}

static vvec3 add_harmonics(vvec3 color, const rst_model_splats *splats, vvec3 direction,
                           const lanes *at)
{
    const size_t count = (size_t)(splats->degree + 1) * (splats->degree + 1) - 1;
    vfloat basis[MAX_HARMONICS], values[3 * MAX_HARMONICS];
    evaluate_harmonics(basis, direction, splats->degree);
    for (size_t i = 0; i < 3 * count; i += 4) {
        const size_t first = RST_MIN(i, 3 * count - 4); /* the last four may overlap */
        load_fields(values + first, (const float *)splats->harmonics + first,
                    count * sizeof(rst_vec3), at);
    }
    for (size_t i = 0; i < count; i++) {
        const vvec3 coefficient = {values[3 * i], values[3 * i + 1], values[3 * i + 2]};
        color = v3_add_scaled(color, coefficient, basis[i]);
    }
    return color;
}

/* The scaled axes, in the space of `to_screen`. */
RST_INLINE void find_axes(vvec3 axes[3], const rst_splat_cloud *cloud, const lanes *at)
{
    vfloat q[4];
    load_fields(q, cloud->splats.rotations, sizeof(rst_vec4), at);
    const vfloat x = q[0], y = q[1], z = q[2], w = q[3];
    const vfloat k = 2 / vf_max(x * x + y * y + z * z + w * w, vf_splat(1e-30f));
    const vvec3 own[3] = {
        {1 - k * (y * y + z * z), k * (x * y + w * z), k * (x * z - w * y)},
        {k * (x * y - w * z), 1 - k * (x * x + z * z), k * (y * z + w * x)},
        {k * (x * z + w * y), k * (y * z - w * x), 1 - k * (x * x + y * y)},
    };
    const vvec3 scale = v3_gather(cloud->splats.scales, at->index, at->holds_last);
    axes[0] = v3_rotate(&cloud->to_screen, v3_scale(own[0], scale.x));
    axes[1] = v3_rotate(&cloud->to_screen, v3_scale(own[1], scale.y));
    axes[2] = v3_rotate(&cloud->to_screen, v3_scale(own[2], scale.z));
}

/* The first tile and the one after the last, as two halves. */
RST_INLINE vint tile_range(vfloat center, vfloat reach, float size)
{
    const vint first = vi_truncate(vf_clamp(center - reach, 0, size - 1)) / RST_SPLAT_TILE;
    const vint last = vi_truncate(vf_clamp(center + reach, 0, size - 1)) / RST_SPLAT_TILE;
    return first | (last + 1) << 16;
}

RST_INLINE vmask overlaps(vfloat center, vfloat reach, float size)
{
    return vm_and(vf_less(-reach, center), vf_less(center - reach, vf_splat(size)));
}

RST_INLINE vuint to_fixed(vfloat channel)
{
    return (vuint)vi_round(vf_clamp(channel * RST_SPLAT_COLOR_UNIT, 0, UINT16_MAX));
}

static void project_vector(const rst_splat_projection *to, const rst_splat_cloud *cloud,
                           uint32_t first)
{
    const vint wanted = vi_ramp() + (int32_t)first, last = vi_splat((int32_t)cloud->count - 1);
    lanes at = {.holds_last = first + RST_LANES >= cloud->count};
    vi_store(at.index, vi_min(wanted, last));
    const vvec3 position = v3_gather(cloud->positions, at.index, at.holds_last);
    const vvec3 center = v3_transform(&cloud->to_screen, position);
    const vfloat shrink = to->orthographic ? vf_splat(1) : 1 / center.z;
    const vfloat x = center.x * shrink + to->center_x, y = center.y * shrink + to->center_y;

    /* The rows of J M. */
    vvec3 axes[3];
    find_axes(axes, cloud, &at);
    vvec3 u = {axes[0].x, axes[1].x, axes[2].x}, v = {axes[0].y, axes[1].y, axes[2].y};
    if (!to->orthographic) {
        const vvec3 away = {axes[0].z, axes[1].z, axes[2].z};
        const rst_vec4 whole = to->whole;
        const float low = -JACOBIAN_MARGIN, high = 1 + JACOBIAN_MARGIN;
        const vfloat slope_x =
            to->center_x - vf_clamp(x, whole.x + low * whole.z, whole.x + high * whole.z);
        const vfloat slope_y =
            to->center_y - vf_clamp(y, whole.y + low * whole.w, whole.y + high * whole.w);
        u = v3_scale(v3_add_scaled(u, away, slope_x), shrink);
        v = v3_scale(v3_add_scaled(v, away, slope_y), shrink);
    }
    /* By Lagrange's identity the determinant is |u x v|^2, in which nothing cancels. */
    const vvec3 normal = v3_cross(u, v);
    const vfloat sharp_determinant = v3_dot(normal, normal);
    const vfloat xx = v3_dot(u, u) + LOW_PASS, yy = v3_dot(v, v) + LOW_PASS, xy = v3_dot(u, v);
    const vfloat determinant = sharp_determinant + LOW_PASS * (xx + yy - LOW_PASS);

    vfloat rgba[4];
    load_fields(rgba, cloud->splats.colors, sizeof(rst_vec4), &at);
    vfloat opacity = vf_clamp(rgba[3], 0, 1);
    if (cloud->splats.antialiased) { /* the filter keeps the splat's integral: Mip-Splatting */
        opacity *= vf_sqrt(sharp_determinant / determinant);
    }
    const vfloat deviations2 = vf_log2(opacity * (1 / RST_SPLAT_LEAST_ALPHA)) * (1 / HALF_LOG2_E);
    const vfloat reach_x = vf_sqrt(deviations2 * xx), reach_y = vf_sqrt(deviations2 * yy);

    /* Each test fails for NaN. */
    vmask shows = vm_and(overlaps(x, reach_x, to->width), overlaps(y, reach_y, to->height));
    shows = vm_and(shows, vm_and(vf_less(vf_splat(to->near_z), center.z),
                                 vf_less_equal(center.z, vf_splat(to->far_z))));
    shows =
        vm_and(shows, vm_and(vf_less(determinant, vf_splat(FLT_MAX)), vi_less(wanted, last + 1)));
    shows = vm_and(shows, vf_less(vf_splat(RST_SPLAT_LEAST_ALPHA), opacity));

    const size_t place = (size_t)cloud->first + first;
    const vint columns = vi_select(shows, tile_range(x, reach_x, to->width), vi_splat(0));
    const vint rows = vi_select(shows, tile_range(y, reach_y, to->height), vi_splat(0));
    vi_store_groups(to->boxes + place, 4 * sizeof(rst_tile_box), vi_zip_low(columns, rows));
    vi_store_groups(to->boxes + place + 2, 4 * sizeof(rst_tile_box), vi_zip_high(columns, rows));
    if (!vm_any(shows)) {
        return;
    }
    vvec3 color = {rgba[0], rgba[1], rgba[2]};
    if (cloud->splats.degree) {
        const vvec3 eye = v3_splat(cloud->eye);
        const vvec3 direction = v3_unit(to->orthographic ? eye : v3_subtract(position, eye));
        color = add_harmonics(color, &cloud->splats, direction, &at);
    }
    const vfloat p = vf_sqrt(HALF_LOG2_E * yy / determinant);
    const vfloat fields[8] = {x,
                              y,
                              p,
                              -p * xy / yy,
                              vf_sqrt(HALF_LOG2_E / yy),
                              opacity,
                              (vfloat)(to_fixed(color.x) | to_fixed(color.y) << 16),
                              (vfloat)to_fixed(color.z)};
    vf_store_records(&to->ellipses[place].x, sizeof(rst_ellipse), fields);
    vf_store_records(&to->ellipses[place].s, sizeof(rst_ellipse), fields + 4);
    vf_store(to->depths + place, center.z);
}

static void project(const rst_splat_projection *to, const rst_splat_cloud *cloud, uint32_t first,
                    uint32_t end)
{
    for (; first < end; first += RST_LANES) {
        project_vector(to, cloud, first);
    }
}

const rst_splat_projector RST_KERNEL(rst_splat_project) = {project};
