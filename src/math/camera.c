/* Maps between world and pixels. They work in double from the two matrices themselves, since their
 * product in float loses the far plane. */
#include "math/dvec3.h"
#include "math/finite.h"
#include "math/pure.h"

#include <rastrum/camera.h>

/* The function dot(normal, p) + offset of a point in the world. */
typedef struct plane {
    dvec3 normal;
    double offset;
} plane;

/* Each clip coordinate, and the depth in front of the camera. */
typedef struct camera_planes {
    plane x, y, z, w, depth;
    bool perspective;
} camera_planes;

static double value_at(plane p, dvec3 point)
{
    return dvec3_dot(p.normal, point) + p.offset;
}

static plane add_scaled(plane a, plane b, double factor)
{
    return (plane){dvec3_add(a.normal, dvec3_scale(b.normal, factor)),
                   a.offset + b.offset * factor};
}

static plane view_row(const rst_camera *camera, int row)
{
    return (plane){dvec3_row(&camera->view, row), camera->view.m[12 + row]};
}

static plane clip_row(const rst_camera *camera, int row)
{
    plane sum = {0};
    for (int k = 0; k < 4; k++) {
        sum = add_scaled(sum, view_row(camera, k), camera->projection.m[4 * k + row]);
    }
    return sum;
}

static rst_result find_planes(rst_context *ctx, const rst_camera *camera, camera_planes *out)
{
    RST_REQUIRE(ctx, camera, "the camera is NULL");
    RST_REQUIRE(ctx,
                rst_all_finite(&camera->view, sizeof(rst_mat4)) &&
                    rst_all_finite(&camera->projection, sizeof(rst_mat4)),
                "the camera's matrices are not finite");
    const float *projection = camera->projection.m;
    *out = (camera_planes){clip_row(camera, 0), clip_row(camera, 1), clip_row(camera, 2),
                           clip_row(camera, 3), .perspective = projection[11] != 0};
    double forward = copysign(1, projection[out->perspective ? 11 : 10]);
    out->depth = add_scaled((plane){0}, view_row(camera, 2), forward);
    double volume = dvec3_dot(dvec3_cross(out->x.normal, out->y.normal), out->depth.normal);
    RST_REQUIRE(ctx, volume != 0, "the camera's view or projection is singular");
    return RST_OK;
}

static rst_result find_pixel_planes(rst_context *ctx, const rst_camera *camera, camera_planes *out)
{
    RST_TRY(find_planes(ctx, camera, out));
    RST_REQUIRE(ctx, camera->width > 0 && camera->height > 0,
                "the camera's image size is %dx%d, but must be above 0", (int)camera->width,
                (int)camera->height);
    return RST_OK;
}

rst_result rst_camera_world_to_pixel(rst_context *ctx, const rst_camera *camera, rst_vec3 point,
                                     rst_vec3 *pixel)
{
    RST_PURE_SCOPE(&point);
    camera_planes clip;
    RST_TRY(find_pixel_planes(ctx, camera, &clip));
    RST_REQUIRE(ctx, pixel, "the output for the pixel is NULL");
    RST_REQUIRE(ctx, rst_all_finite(&point, sizeof point), "the point is not finite");
    dvec3 at = dvec3_from(point);
    double w = value_at(clip.w, at);
    *pixel = (rst_vec3){NAN, NAN, (float)value_at(clip.depth, at)};
    if (w > 0) {
        pixel->x = (float)((1 + value_at(clip.x, at) / w) * 0.5 * camera->width);
        pixel->y = (float)((1 - value_at(clip.y, at) / w) * 0.5 * camera->height);
    }
    return RST_OK;
}

static dvec3 common_point(plane a, plane b, plane c)
{
    dvec3 across = dvec3_cross(b.normal, c.normal), sum = dvec3_scale(across, a.offset);
    sum = dvec3_add(sum, dvec3_scale(dvec3_cross(c.normal, a.normal), b.offset));
    sum = dvec3_add(sum, dvec3_scale(dvec3_cross(a.normal, b.normal), c.offset));
    return dvec3_scale(sum, -1 / dvec3_dot(a.normal, across));
}

/* Narrows a range of t to where the line is on the plane's positive side. */
static void clip_range(plane inside, dvec3 origin, dvec3 direction, double range[2])
{
    double rate = dvec3_dot(inside.normal, direction), crossing = -value_at(inside, origin) / rate;
    if (rate > 0) {
        range[0] = RST_MAX(range[0], crossing);
    } else if (rate < 0) {
        range[1] = RST_MIN(range[1], crossing);
    }
}

rst_result rst_camera_pixel_to_ray(rst_context *ctx, const rst_camera *camera, float x, float y,
                                   rst_ray *ray)
{
    RST_PURE_SCOPE(&x, &y);
    camera_planes clip;
    RST_TRY(find_pixel_planes(ctx, camera, &clip));
    plane column = add_scaled(clip.x, clip.w, 1 - 2.0 * x / camera->width);
    plane row = add_scaled(clip.y, clip.w, 2.0 * y / camera->height - 1);
    dvec3 origin = common_point(column, row, clip.depth);
    dvec3 along = dvec3_cross(column.normal, row.normal);
    dvec3 direction =
        dvec3_unit(dvec3_scale(along, copysign(1, dvec3_dot(along, clip.depth.normal))));

    double range[2] = {clip.perspective ? 0 : -INFINITY, INFINITY};
    clip_range(add_scaled(clip.w, clip.z, 1), origin, direction, range);
    clip_range(add_scaled(clip.w, clip.z, -1), origin, direction, range);
    double start = RST_MIN(range[0], 0);
    rst_ray found = {dvec3_round(dvec3_add(origin, dvec3_scale(direction, start))),
                     dvec3_round(direction), (float)(range[0] - start), 0};
    RST_TRY(rst_store_finite(ctx, "ray", ray, &found, sizeof found));
    ray->t_max = (float)(range[1] - start);
    return RST_OK;
}

rst_result rst_camera_frustum(rst_context *ctx, const rst_camera *camera, rst_frustum *frustum)
{
    RST_FLOAT_SCOPE;
    camera_planes clip;
    RST_TRY(find_planes(ctx, camera, &clip));
    const plane axes[3] = {clip.x, clip.y, clip.z};
    rst_frustum found;
    for (int i = 0; i < 6; i++) {
        plane inside = add_scaled(clip.w, axes[i / 2], i % 2 ? 1 : -1);
        double outwards = -1 / dvec3_length(inside.normal);
        rst_vec3 normal = dvec3_round(dvec3_scale(inside.normal, outwards));
        float offset = (float)(inside.offset * outwards);
        found.planes[i] = offset == -INFINITY ? (rst_vec4){0, 0, 0, -1}
                                              : (rst_vec4){normal.x, normal.y, normal.z, offset};
    }
    return rst_store_finite(ctx, "frustum", frustum, &found, sizeof found);
}
