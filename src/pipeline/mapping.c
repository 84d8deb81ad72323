/* Derives a view's viewport, projection and guard band from its description. */
#include "pipeline/classic_transform.h"
#include "pipeline/view.h"

#include <rastrum/math.h>

#include <math.h>

#define HALF_DEGREE 0.00872664626f       /* in radians */
#define EXACT_HALF_DEGREE 0x1.1df45cp-7f /* the original's is a little short */

enum {
    EXACT_GUARD_BAND_LIMIT = 2048
};

/* One axis of the viewport. If the device cuts it, clip space is stretched and shifted so that the
 * picture stays where it was. */
typedef struct viewport_axis {
    float start, size, half, center;
    float stretch, shift;
} viewport_axis;

static viewport_axis cut_axis(float start, float size, int32_t device_size)
{
    viewport_axis axis = {.start = RST_CLAMP(start, 0, (float)device_size), .stretch = 1};
    axis.size = RST_CLAMP(size + start, 0, (float)device_size) - axis.start;
    axis.half = axis.size * 0.5f;
    axis.center = axis.half + axis.start;
    return axis;
}

static void keep_in_place(viewport_axis *axis, float start, float size)
{
    float moved = size * 0.5f + start - axis->center;
    axis->stretch = size / axis->size;
    axis->shift = (moved + moved) / axis->size;
}

static void cut_viewport(const rst_device *device, const rst_viewport *asked, viewport_axis axes[2])
{
    axes[0] = cut_axis(asked->x, asked->width, device->desc.width);
    axes[1] = cut_axis(asked->y, asked->height, device->desc.height);
    if (axes[0].size * axes[1].size == 0) {
        axes[0] = axes[1] = (viewport_axis){.stretch = 1};
    } else if (axes[0].size != asked->width || axes[1].size != asked->height) {
        keep_in_place(&axes[0], asked->x, asked->width);
        keep_in_place(&axes[1], asked->y, asked->height);
    }
}

static int32_t first_pixel(float edge, bool exact)
{
    return exact ? (int32_t)edge : first_pixel_from(edge);
}

static void map_viewport(const viewport_axis axes[2], const rst_view_desc *desc, view_mapping *out)
{
    bool exact = desc->exact;
    out->info.viewport = (rst_viewport){axes[0].start, axes[1].start,        axes[0].size,
                                        axes[1].size,  desc->viewport.min_z, desc->viewport.max_z};
    out->info.scissor =
        (rst_rect){first_pixel(axes[0].start, exact), first_pixel(axes[1].start, exact),
                   first_pixel(axes[0].size + axes[0].start, exact),
                   first_pixel(axes[1].size + axes[1].start, exact)};
    out->pixel_offset = exact ? 0.01f : -0.5f;
    for (size_t i = 0; i < 2; i++) {
        out->center[i] = axes[i].center;
        out->classic.screen.scale[i] = axes[i].half;
        out->classic.screen.offset[i] = axes[i].center + out->pixel_offset;
    }
}

static rst_projection with_defaults(rst_projection projection, const rst_viewport *viewport)
{
    bool has_area = viewport->width > 0 && viewport->height > 0;
    float aspect = has_area ? viewport->width / viewport->height : 1;
    float near_z = projection.kind == RST_PROJECTION_PERSPECTIVE ? 0.1f : 0;
    projection.fov = projection.fov == 0 ? 60 : projection.fov;
    projection.aspect = projection.aspect == 0 ? aspect : projection.aspect;
    projection.near_z = projection.near_z == 0 ? near_z : projection.near_z;
    projection.far_z = projection.far_z == 0 ? 1000 : projection.far_z;
    return projection;
}

static void set_orthographic_depth(view_mapping *out)
{
    out->info.volume = (rst_volume){.orthographic = true, .near_z = 0, .far_z = 1};
    out->classic.screen.scale[2] = 1;
    out->classic.screen.offset[2] = 0;
}

static rst_result map_perspective(rst_context *ctx, const rst_projection *lens,
                                  const viewport_axis axes[2], bool exact, view_mapping *out)
{
    RST_REQUIRE(ctx, lens->fov > 0 && lens->fov < 180,
                "a field of view must be between 0 and 180 degrees");
    RST_REQUIRE(ctx, lens->near_z > 0 || (exact && lens->near_z == 0),
                "a perspective view's near_z must be positive");
    out->half_angles[0] = lens->fov * (exact ? EXACT_HALF_DEGREE : HALF_DEGREE);
    out->half_angles[1] = out->half_angles[0] * lens->aspect;
    float zoom = 1 / (float)rst_tan(out->half_angles[0]);
    float *m = out->info.projection.m;
    m[0] = zoom * axes[0].stretch;
    m[5] = -(zoom * axes[1].stretch * lens->aspect);
    m[8] = -axes[0].shift;
    m[9] = -axes[1].shift;
    m[10] = -1;
    out->info.volume = (rst_volume){.near_z = lens->near_z, .far_z = lens->far_z};
    out->classic.screen.scale[2] =
        isinf(lens->far_z) ? 1 : lens->far_z / (lens->far_z - lens->near_z);
    out->classic.screen.offset[2] = -(out->classic.screen.scale[2] * lens->near_z);
    const screen_map *map = &out->classic.screen;
    out->projection = (rst_mat4){{[0] = zoom,
                                  [5] = zoom * lens->aspect,
                                  [10] = -map->scale[2],
                                  [11] = -1,
                                  [14] = map->offset[2]}};
    return RST_OK;
}

static rst_result map_orthographic(rst_context *ctx, const rst_projection *lens,
                                   const viewport_axis axes[2], view_mapping *out)
{
    float depth = lens->far_z - lens->near_z;
    RST_REQUIRE(ctx, isfinite(depth), "an orthographic view's near_z and far_z must be finite");
    float *m = out->info.projection.m;
    m[0] = axes[0].stretch;
    m[5] = -(lens->aspect * axes[1].stretch);
    m[10] = -1 / depth;
    m[12] = axes[0].shift;
    m[13] = axes[1].shift;
    m[14] = -(lens->near_z / depth);
    set_orthographic_depth(out);
    out->projection =
        (rst_mat4){{[0] = 1, [5] = lens->aspect, [10] = m[10], [14] = m[14], [15] = 1}};
    return RST_OK;
}

/* The matrix gives z / w = a + b / w, which the device wants halved and moved to 0..1. False if
 * depth depends on x or y, does not grow with distance, or has no near plane in front of the eye.
 */
static bool derive_depth(const float m[16], view_mapping *out)
{
    out->info.volume = (rst_volume){.far_z = INFINITY};
    if (m[2] != 0 || m[3] != 0 || m[6] != 0 || m[7] != 0) {
        return false;
    }
    double a = (double)m[10] / m[11];
    double scale = (a + 1) / 2;
    double offset = (m[14] - a * m[15]) / 2;
    if (!(scale > 0 && offset < 0 && (float)(-offset / scale) > 0)) {
        return false;
    }
    out->info.volume = (rst_volume){.near_z = (float)(-offset / scale),
                                    .far_z = scale > 1 ? (float)(offset / (1 - scale)) : INFINITY};
    out->classic.screen.scale[2] = (float)scale;
    out->classic.screen.offset[2] = (float)offset;
    return true;
}

/* Classic clip space divides by z and has no w, so w moves into z; and y points down. */
static rst_result map_matrix(rst_context *ctx, const float m[16], const viewport_axis axes[2],
                             view_mapping *out)
{
    for (size_t i = 0; i < 16; i++) {
        RST_REQUIRE(ctx, isfinite(m[i]), "the projection matrix holds a number that is not finite");
    }
    bool affine = m[3] == 0 && m[7] == 0 && m[11] == 0;
    if (affine) {
        RST_REQUIRE(ctx, m[15] > 0, "the projection matrix gives no positive w");
        set_orthographic_depth(out);
    }
    out->has_classic_form = affine ? m[2] == 0 && m[6] == 0 : derive_depth(m, out);
    memcpy(&out->projection, m, sizeof out->projection);
    double unit = affine ? m[15] : 1;
    for (size_t r = 0; r < 4; r++) {
        const float *from = &m[4 * r];
        float *to = &out->info.projection.m[4 * r];
        double w = from[3];
        to[0] = (float)(((double)from[0] * axes[0].stretch + w * axes[0].shift) / unit);
        to[1] = (float)((w * axes[1].shift - (double)from[1] * axes[1].stretch) / unit);
        to[2] = (float)(affine ? (from[2] + w) / (2 * unit) : w);
    }
    return RST_OK;
}

static rst_result map_projection(rst_context *ctx, const rst_projection *lens,
                                 const viewport_axis axes[2], bool exact, view_mapping *out)
{
    out->info.projection = (rst_mat4)RST_MAT4_IDENTITY;
    RST_REQUIRE(ctx, (unsigned)lens->kind <= RST_PROJECTION_MATRIX,
                "%d is not a kind of projection", (int)lens->kind);
    if (lens->kind == RST_PROJECTION_MATRIX) {
        return map_matrix(ctx, lens->matrix.m, axes, out);
    }
    RST_REQUIRE(ctx, lens->aspect > 0 && isfinite(lens->aspect),
                "a view's aspect must be positive");
    RST_REQUIRE(ctx, lens->near_z < lens->far_z, "a view's near_z must be less than its far_z");
    return lens->kind == RST_PROJECTION_PERSPECTIVE ? map_perspective(ctx, lens, axes, exact, out)
                                                    : map_orthographic(ctx, lens, axes, out);
}

static bool guard_band_fits(rst_rect band, const viewport_axis axes[2], int shift, float widest)
{
    float x = axes[0].half * (float)(1 << shift) + 1;
    float y = axes[1].half * (float)(1 << shift) + 1;
    return shift == 0 ||
           (axes[0].center - x >= (float)band.left && axes[0].center + x <= (float)band.right &&
            axes[1].center - y >= (float)band.top && axes[1].center + y <= (float)band.bottom &&
            RST_MAX(x, y) <= widest);
}

static rst_result choose_guard_band(const rst_device *device, const rst_view_desc *desc,
                                    const viewport_axis axes[2], int *shift)
{
    rst_rect band = device->desc.guard_band;
    int asked = desc->guard_band;
    if (asked) {
        RST_REQUIRE(
            device->ctx, asked > 0 && asked <= 1 << MAX_GUARD_SHIFT && (asked & (asked - 1)) == 0,
            "a guard band must be a power of two up to %d, not %d", 1 << MAX_GUARD_SHIFT, asked);
        *shift = __builtin_ctz((unsigned)asked);
        RST_REQUIRE(device->ctx, guard_band_fits(band, axes, *shift, INFINITY),
                    "a guard band of %d viewports is wider than the device allows", asked);
        return RST_OK;
    }
    int32_t longest = RST_MAX(device->desc.width, device->desc.height);
    *shift = desc->exact ? 3 * longest < 2 * EXACT_GUARD_BAND_LIMIT : MAX_GUARD_SHIFT;
    while (!guard_band_fits(band, axes, *shift, WIDEST_DEFAULT_GUARD_BAND)) {
        --*shift;
    }
    return RST_OK;
}

rst_result rst_view_map(const rst_device *device, const rst_view_desc *desc, view_mapping *out)
{
    rst_viewport asked = desc->viewport;
    RST_REQUIRE(device->ctx,
                isfinite(asked.x + asked.width) && isfinite(asked.y + asked.height) &&
                    asked.width >= 0 && asked.height >= 0,
                "a viewport must be finite, and its size not negative");
    if (asked.x == 0 && asked.y == 0 && asked.width == 0 && asked.height == 0) {
        asked.width = (float)device->desc.width;
        asked.height = (float)device->desc.height;
    }
    viewport_axis axes[2];
    cut_viewport(device, &asked, axes);
    *out = (view_mapping){.viewport = asked,
                          .device_size = {device->desc.width, device->desc.height},
                          .has_classic_form = true};
    map_viewport(axes, desc, out);
    rst_projection lens = desc->exact ? desc->projection : with_defaults(desc->projection, &asked);
    RST_TRY(map_projection(device->ctx, &lens, axes, desc->exact, out));
    RST_REQUIRE(device->ctx, out->has_classic_form || !desc->exact,
                "an exact view's projection matrix cannot be oblique, and must map a near plane in "
                "front of the eye to -1, with depth that grows with distance");
    rst_volume *volume = &out->info.volume;
    RST_TRY(choose_guard_band(device, desc, axes, &volume->guard_shift));
    out->classic.volume = *volume;
    out->classic.visible = (clip_box){{-1, -1, volume->near_z}, {1, 1, volume->far_z}};
    out->classic.exact = desc->exact;
    return RST_OK;
}
