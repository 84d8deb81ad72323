/* A viewer's camera: it turns about a pivot, pans and zooms. */
#include "base/float_mode.h"
#include "camera/camera.h"

#include <rastrum/math.h>

#define NEAREST 1e-3 /* the zoom's range: half the picture's height, in radii */
#define FARTHEST 1e2

static dvec3 axis_of(const rst_orbit *orbit, rst_pose_column column)
{
    return rst_camera_column(&orbit->camera, column);
}

/* How far a point lies from the eye along one of the camera's axes. */
static double offset_along(const rst_orbit *orbit, rst_pose_column axis, const double point[3])
{
    return dvec3_dot(dvec3_subtract(rst_dvec3_load(point), axis_of(orbit, RST_EYE)),
                     axis_of(orbit, axis));
}

static void move_eye(rst_orbit *orbit, rst_pose_column axis, double length)
{
    const dvec3 step = dvec3_scale(axis_of(orbit, axis), length);
    rst_camera_set_column(&orbit->camera, RST_EYE, dvec3_add(axis_of(orbit, RST_EYE), step));
}

static void set_distance(rst_orbit *orbit, double distance)
{
    move_eye(orbit, RST_BACK, distance - orbit->distance);
    orbit->distance = distance;
}

/* At the pivot's depth. */
static double units_per_pixel(const rst_orbit *orbit)
{
    return (orbit->camera.orthographic ? 1 : orbit->distance) / orbit->camera.fy;
}

static void scale_lens(rst_frame_camera *camera, double factor)
{
    camera->fx *= factor;
    camera->fy *= factor;
    camera->skew *= factor;
}

/* An orthographic camera sees the same from further back, and there it cuts nothing away. */
static void back_away_if_orthographic(rst_orbit *orbit)
{
    if (orbit->camera.orthographic) {
        set_distance(orbit, RST_MAX(orbit->distance, 8 * orbit->radius));
    }
}

rst_result rst_orbit_start(rst_context *ctx, const rst_frame_camera *camera, const double center[3],
                           double radius, const double up[3], rst_orbit *orbit)
{
    RST_FLOAT_SCOPE;
    RST_TRY(rst_frame_camera_check(ctx, camera));
    RST_REQUIRE(ctx, center && up && orbit, "center, up or orbit is NULL");
    const dvec3 above = dvec3_unit(rst_dvec3_load(up));
    RST_REQUIRE(ctx, isfinite(dvec3_length(rst_dvec3_load(center)) + radius + dvec3_length(above)),
                "the sphere and up must be finite, and up not zero");
    *orbit = (rst_orbit){*camera, 0, radius > 0 ? radius : 1, {above.x, above.y, above.z}};
    orbit->camera.near_z = orbit->camera.far_z = 0;
    orbit->distance = RST_MAX(-offset_along(orbit, RST_BACK, center), 0.1 * orbit->radius);
    back_away_if_orthographic(orbit);
    return RST_OK;
}

/* Rodrigues: v' = v cos a + (k x v) sin a + k (k . v) (1 - cos a), for a unit axis k. */
static void rotate(rst_orbit *orbit, dvec3 axis, double angle)
{
    const double cosine = rst_cos(angle), sine = rst_sin(angle);
    for (int column = RST_RIGHT; column <= RST_BACK; column++) {
        const dvec3 v = axis_of(orbit, (rst_pose_column)column);
        const dvec3 across =
            dvec3_add(dvec3_scale(v, cosine), dvec3_scale(dvec3_cross(axis, v), sine));
        const dvec3 along = dvec3_scale(axis, dvec3_dot(axis, v) * (1 - cosine));
        /* Rounding would add up over many turns. */
        rst_camera_set_column(&orbit->camera, (rst_pose_column)column,
                              dvec3_unit(dvec3_add(across, along)));
    }
}

void rst_orbit_turn(rst_orbit *orbit, double around, double upward)
{
    RST_FLOAT_SCOPE;
    if (!orbit) {
        return;
    }
    const dvec3 up = rst_dvec3_load(orbit->up);
    const double elevation =
        rst_atan2(dvec3_dot(axis_of(orbit, RST_BACK), up), dvec3_dot(axis_of(orbit, RST_UP), up));
    const double limit = RST_MAX(RST_PI / 2, fabs(elevation)); /* a camera may start beyond */
    move_eye(orbit, RST_BACK, -orbit->distance);
    rotate(orbit, axis_of(orbit, RST_RIGHT),
           elevation - RST_CLAMP(elevation + upward, -limit, limit));
    rotate(orbit, up, around);
    move_eye(orbit, RST_BACK, orbit->distance);
}

void rst_orbit_pan(rst_orbit *orbit, double x, double y)
{
    RST_FLOAT_SCOPE;
    if (orbit) {
        const rst_frame_camera *camera = &orbit->camera;
        const double right = (x * camera->fy - y * camera->skew) / camera->fx;
        move_eye(orbit, RST_RIGHT, -right * units_per_pixel(orbit));
        move_eye(orbit, RST_UP, y * units_per_pixel(orbit));
    }
}

void rst_orbit_zoom(rst_orbit *orbit, double factor, double x, double y)
{
    RST_FLOAT_SCOPE;
    if (!orbit) {
        return;
    }
    rst_frame_camera *camera = &orbit->camera;
    const double seen = 0.5 * camera->height * units_per_pixel(orbit) / orbit->radius;
    factor = RST_CLAMP(factor, RST_MIN(seen / FARTHEST, 1), RST_MAX(seen / NEAREST, 1));
    rst_orbit_pan(orbit, camera->cx - x, camera->cy - y);
    if (camera->orthographic) {
        scale_lens(camera, factor);
    } else {
        set_distance(orbit, orbit->distance / factor);
    }
    rst_orbit_pan(orbit, x - camera->cx, y - camera->cy);
}

void rst_orbit_center(rst_orbit *orbit, const double point[3])
{
    RST_FLOAT_SCOPE;
    if (orbit && point) {
        move_eye(orbit, RST_RIGHT, offset_along(orbit, RST_RIGHT, point));
        move_eye(orbit, RST_UP, offset_along(orbit, RST_UP, point));
        orbit->distance = -offset_along(orbit, RST_BACK, point);
        back_away_if_orthographic(orbit);
    }
}

void rst_orbit_resize(rst_orbit *orbit, int32_t width, int32_t height)
{
    RST_FLOAT_SCOPE;
    if (orbit && rst_size_is_valid(width, height)) {
        rst_frame_camera *camera = &orbit->camera;
        const double scale = (double)height / camera->height;
        scale_lens(camera, scale);
        camera->cx = (camera->cx - 0.5 * camera->width) * scale + 0.5 * width;
        camera->cy *= scale;
        camera->width = width;
        camera->height = height;
    }
}
