/* Questions to a view: is this seen, and where does it land? */
#include "base/float_mode.h"
#include "pipeline/view.h"

#include <rastrum/math.h>

#include <math.h>

#define EXACT_RIGHT_ANGLE 0x1.921fap+0f /* the original's is a little short */

/* The distance from an interval. */
static float gap(float value, float low, float high)
{
    return value < low ? low - value : value > high ? value - high : 0;
}

static bool beside_wedge(float across, float z, float half_angle, float radius)
{
    float half_width = z * (float)rst_tan(half_angle);
    float cosine = (float)rst_sin(EXACT_RIGHT_ANGLE - half_angle);
    if (half_width + across > 0) {
        return (half_width + across) * cosine > radius;
    }
    return across - half_width < 0 && -((across - half_width) * cosine) > radius;
}

static bool exact_view_sees(const rst_view *view, rst_vec3 c, float radius)
{
    const float *m = stack_top(&view->camera)->m;
    const rst_viewport *box = &view->mapping.info.viewport;
    float x = c.x * m[0] + c.y * m[4] + c.z * m[8] + m[12];
    float y = c.y * m[5] + c.z * m[9] + c.x * m[1] + m[13];
    float z = c.y * m[6] + c.z * m[10] + c.x * m[2] + m[14];
    if (view->mapping.info.volume.orthographic) {
        float dx = gap(x, -box->x, box->x);
        float dy = gap(y, -box->y, box->y);
        float dz = gap(z, box->min_z, box->max_z);
        return !(dz * dz + dx * dx + dy * dy > radius * radius);
    }
    float depth_gap = z + box->min_z <= 0 ? -(z + box->max_z) : z + box->min_z;
    return !(depth_gap > radius) && !beside_wedge(x, z, view->mapping.half_angles[0], radius) &&
           !beside_wedge(y, z, view->mapping.half_angles[1], radius);
}

/* Whether the sphere lies wholly where side . (x, y, z, 1) is negative, in clip space. The margin
 * covers the rounding of a draw's own arithmetic. */
static bool outside_plane(double to_clip[4][3], const double side[4], rst_vec3 center, float radius)
{
    const double point[4] = {center.x, center.y, center.z, 1};
    double distance = side[3];
    double magnitude = fabs(side[3]);
    double length_squared = 0;
    for (size_t r = 0; r < 4; r++) {
        double normal = 0;
        for (size_t c = 0; c < 3; c++) {
            normal += to_clip[r][c] * side[c];
            magnitude += fabs(to_clip[r][c] * side[c] * point[r]);
        }
        distance += normal * point[r];
        length_squared += r < 3 ? normal * normal : 0;
    }
    return distance + radius * sqrt(length_squared) * (1 + 0x1p-20) + magnitude * 0x1p-20 < 0;
}

static bool frustum_sees(const rst_view *view, rst_vec3 center, float radius)
{
    const rst_view_info *info = &view->mapping.info;
    const float *camera = stack_top(&view->camera)->m;
    double to_clip[4][3] = {{0}};
    for (size_t r = 0; r < 4; r++) {
        for (size_t i = 0; i < 12; i++) {
            to_clip[r][i % 3] +=
                (double)camera[4 * r + i / 3] * info->projection.m[i / 3 * 4 + i % 3];
        }
    }
    double by_z = !info->volume.orthographic;
    const double sides[6][4] = {{0, 0, 1, -info->volume.near_z}, {0, 0, -1, info->volume.far_z},
                                {1, 0, by_z, 1 - by_z},          {-1, 0, by_z, 1 - by_z},
                                {0, 1, by_z, 1 - by_z},          {0, -1, by_z, 1 - by_z}};
    for (size_t i = 0; i < RST_COUNT(sides); i++) {
        if (outside_plane(to_clip, sides[i], center, radius)) {
            return false;
        }
    }
    return true;
}

bool rst_view_sees_sphere(rst_view *view, rst_vec3 center, float radius)
{
    RST_FLOAT_SCOPE;
    RST_FLOAT_PIN(center);
    RST_FLOAT_PIN(radius);
    if (!view) {
        return false;
    }
    bool original = view->desc.exact && view->desc.projection.kind != RST_PROJECTION_MATRIX;
    bool seen =
        original ? exact_view_sees(view, center, radius) : frustum_sees(view, center, radius);
    RST_FLOAT_PIN(seen);
    return seen;
}

rst_result rst_view_project(rst_view *view, rst_vec3 point, rst_vec3 *out)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, out, "rst_view_project needs a place for the result");
    const view_mapping *map = &view->mapping;
    rst_vec4 clip;
    rst_transform_desc desc = {.matrix = view_matrix(view),
                               .fourth = map->info.volume.orthographic ? RST_FOURTH_ONE
                                                                       : RST_FOURTH_RECIPROCAL,
                               .count = 1,
                               .input = &point,
                               .points = &clip};
    RST_TRY(rst_transform(view->ctx, &desc));
    /* The original rounds this differently from a drawn vertex. */
    *out = (rst_vec3){clip.w * clip.x * map->screen.scale[0] + map->center[0] + map->pixel_offset,
                      clip.w * clip.y * map->screen.scale[1] + map->center[1] + map->pixel_offset,
                      (map->screen.scale[2] * clip.z + map->screen.offset[2]) * clip.w};
    return RST_OK;
}

rst_result rst_view_transform(rst_view *view, const rst_stream *positions, rst_vec4 *points,
                              uint32_t *codes)
{
    RST_FLOAT_SCOPE;
    if (!view) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(view->ctx, positions && points && codes,
                "rst_view_transform needs positions, points and codes");
    const rst_volume *volume = &view->mapping.info.volume;
    rst_transform_desc desc = {.matrix = view_matrix(view),
                               .sum_backwards = volume->orthographic,
                               .fourth =
                                   volume->orthographic ? RST_FOURTH_ONE : RST_FOURTH_RECIPROCAL,
                               .count = positions->count,
                               .input = positions->data,
                               .input_stride = positions->stride,
                               .points = points,
                               .codes = codes,
                               .volume = *volume};
    return rst_transform(view->ctx, &desc);
}
