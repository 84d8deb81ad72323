/* Checks a camera, and maps between the world and its pixels. */
#include "base/float_mode.h"
#include "camera/camera.h"

#include <rastrum/math.h>

#define RADIANS (RST_PI / 180)
#define POSE_TOLERANCE 1e-2 /* admits a matrix that was printed with three decimals */

void rst_camera_turn_to(rst_frame_camera *camera, double azimuth, double elevation)
{
    const double a = (azimuth - 360 * floor(azimuth / 360)) * RADIANS, e = elevation * RADIANS;
    const dvec3 right = {rst_cos(a), 0, -rst_sin(a)};
    const dvec3 back = {rst_sin(a) * rst_cos(e), rst_sin(e), rst_cos(a) * rst_cos(e)};
    rst_camera_set_column(camera, RST_RIGHT, right);
    rst_camera_set_column(camera, RST_UP, dvec3_cross(back, right));
    rst_camera_set_column(camera, RST_BACK, back);
}

bool rst_camera_turn_along(rst_frame_camera *camera, dvec3 back, dvec3 up)
{
    back = dvec3_unit(back);
    dvec3 right = dvec3_cross(dvec3_unit(up), back);
    if (!(dvec3_length(right) > 1e-9)) {
        return false;
    }
    right = dvec3_unit(right);
    rst_camera_set_column(camera, RST_RIGHT, right);
    rst_camera_set_column(camera, RST_UP, dvec3_cross(back, right));
    rst_camera_set_column(camera, RST_BACK, back);
    return true;
}

void rst_camera_ray(const rst_frame_camera *camera, double x, double y, dvec3 *origin,
                    dvec3 *direction)
{
    const double up = (camera->cy - y) / camera->fy;
    const double right = (x - camera->cx + camera->skew * up) / camera->fx;
    const dvec3 across = dvec3_add(dvec3_scale(rst_camera_column(camera, RST_RIGHT), right),
                                   dvec3_scale(rst_camera_column(camera, RST_UP), up));
    const dvec3 eye = rst_camera_column(camera, RST_EYE);
    *origin = camera->orthographic ? dvec3_add(eye, across) : eye;
    *direction = dvec3_subtract(camera->orthographic ? (dvec3){0, 0, 0} : across,
                                rst_camera_column(camera, RST_BACK));
}

static rst_result check_size(rst_context *ctx, int32_t width, int32_t height)
{
    RST_REQUIRE(ctx, rst_size_is_valid(width, height),
                "the size is %dx%d, but each side must be from 1 to %d", (int)width, (int)height,
                RST_MAX_SIZE);
    return RST_OK;
}

static double distance_from_rigid(const rst_frame_camera *camera)
{
    const dvec3 right = rst_camera_column(camera, RST_RIGHT);
    const dvec3 up = rst_camera_column(camera, RST_UP);
    const dvec3 back = rst_camera_column(camera, RST_BACK);
    const double *m = camera->pose;
    return dvec3_length(dvec3_subtract(dvec3_cross(right, up), back)) +
           fabs(dvec3_length(right) - 1) + fabs(dvec3_length(up) - 1) +
           fabs(dvec3_length(back) - 1) + fabs(m[3]) + fabs(m[7]) + fabs(m[11]);
}

rst_result rst_frame_camera_check(rst_context *ctx, const rst_frame_camera *camera)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, camera, "the camera is NULL");
    RST_TRY(check_size(ctx, camera->width, camera->height));
    RST_REQUIRE(ctx, distance_from_rigid(camera) < POSE_TOLERANCE,
                "the camera's pose must be a rotation and a translation, stored by columns");
    RST_REQUIRE(ctx, isfinite(dvec3_length(rst_camera_column(camera, RST_EYE))),
                "the camera's position is not finite");
    RST_REQUIRE(ctx, camera->fx > 0 && camera->fy > 0 && isfinite(camera->fx + camera->fy),
                "the camera's focal lengths are %g and %g, but must be finite and above 0",
                camera->fx, camera->fy);
    RST_REQUIRE(ctx, isfinite(camera->cx + camera->cy), "the camera's cx and cy must be finite");
    RST_REQUIRE(ctx, isfinite(camera->skew), "the camera's skew must be finite");
    RST_REQUIRE(ctx, camera->near_z >= 0 && (camera->far_z == 0 || camera->far_z > camera->near_z),
                "the camera's depths run from %g to %g, but must rise from 0 or more",
                camera->near_z, camera->far_z);
    return RST_OK;
}

rst_result rst_frame_camera_resize(rst_context *ctx, rst_frame_camera *camera, int32_t width,
                                   int32_t height)
{
    RST_FLOAT_SCOPE;
    RST_TRY(rst_frame_camera_check(ctx, camera));
    RST_TRY(check_size(ctx, width, height));
    const double scale = RST_MIN((double)width / camera->width, (double)height / camera->height);
    camera->fx *= scale;
    camera->fy *= scale;
    camera->skew *= scale;
    camera->cx = camera->cx * scale + 0.5 * (width - camera->width * scale);
    camera->cy = camera->cy * scale + 0.5 * (height - camera->height * scale);
    camera->width = width;
    camera->height = height;
    return RST_OK;
}

rst_result rst_frame_camera_project(rst_context *ctx, const rst_frame_camera *camera, size_t count,
                                    const double *points, double *pixels)
{
    RST_FLOAT_SCOPE;
    RST_TRY(rst_frame_camera_check(ctx, camera));
    RST_REQUIRE(ctx, count == 0 || (points && pixels), "points or pixels is NULL");
    for (size_t i = 0; i < 3 * count; i += 3) {
        const dvec3 offset = dvec3_subtract((dvec3){points[i], points[i + 1], points[i + 2]},
                                            rst_camera_column(camera, RST_EYE));
        const double x = dvec3_dot(offset, rst_camera_column(camera, RST_RIGHT));
        const double y = dvec3_dot(offset, rst_camera_column(camera, RST_UP));
        const double depth = -dvec3_dot(offset, rst_camera_column(camera, RST_BACK));
        const double divisor = camera->orthographic ? 1 : depth > 0 ? depth : NAN;
        pixels[i] = camera->cx + (camera->fx * x - camera->skew * y) / divisor;
        pixels[i + 1] = camera->cy - camera->fy * y / divisor;
        pixels[i + 2] = depth;
    }
    return RST_OK;
}

rst_result rst_frame_camera_unproject(rst_context *ctx, const rst_frame_camera *camera,
                                      size_t count, const double *pixels, double *points)
{
    RST_FLOAT_SCOPE;
    RST_TRY(rst_frame_camera_check(ctx, camera));
    RST_REQUIRE(ctx, count == 0 || (points && pixels), "points or pixels is NULL");
    for (size_t i = 0; i < 3 * count; i += 3) {
        dvec3 origin, direction;
        rst_camera_ray(camera, pixels[i], pixels[i + 1], &origin, &direction);
        const dvec3 point = dvec3_add(origin, dvec3_scale(direction, pixels[i + 2]));
        memcpy(points + i, &point, sizeof point);
    }
    return RST_OK;
}

static rst_result project_lens(rst_context *ctx, const rst_frame_camera *c, float z_near,
                               float z_far, rst_mat4 *projection)
{
    if (!c->orthographic) {
        const rst_intrinsics lens = {(float)c->fx, (float)c->fy, (float)c->cx,
                                     (float)c->cy, c->width,     c->height};
        return rst_perspective_from_intrinsics(ctx, lens, z_near, z_far, projection);
    }
    return rst_orthographic(ctx, (float)(-c->cx / c->fx), (float)((c->width - c->cx) / c->fx),
                            (float)((c->cy - c->height) / c->fy), (float)(c->cy / c->fy), z_near,
                            z_far, projection);
}

rst_result rst_frame_camera_matrices(rst_context *ctx, const rst_frame_camera *camera, float z_near,
                                     float z_far, rst_camera *matrices)
{
    RST_FLOAT_SCOPE;
    RST_TRY(rst_frame_camera_check(ctx, camera));
    RST_REQUIRE(ctx, matrices, "matrices is NULL");
    rst_camera result = {RST_MAT4_IDENTITY, .width = camera->width, .height = camera->height};
    RST_TRY(project_lens(ctx, camera, camera->near_z > 0 ? (float)camera->near_z : z_near,
                         camera->far_z > 0 ? (float)camera->far_z : z_far, &result.projection));
    result.projection.m[4] -= (float)(2 * camera->skew / camera->width);
    for (int row = RST_RIGHT; row <= RST_BACK; row++) {
        const dvec3 axis = rst_camera_column(camera, (rst_pose_column)row);
        result.view.m[row] = (float)axis.x;
        result.view.m[4 + row] = (float)axis.y;
        result.view.m[8 + row] = (float)axis.z;
        result.view.m[12 + row] = (float)-dvec3_dot(axis, rst_camera_column(camera, RST_EYE));
    }
    *matrices = result;
    return RST_OK;
}
