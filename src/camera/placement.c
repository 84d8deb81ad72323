/* Cameras that are placed by the caller: looking at a point, or on a sphere around one. */
#include "base/float_mode.h"
#include "camera/camera.h"
#include "camera/sampling.h"

#include <rastrum/math.h>

#define RADIANS (RST_PI / 180)

rst_result rst_frame_camera_from_fov(rst_context *ctx, int32_t width, int32_t height, double fov,
                                     rst_frame_camera *camera)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, camera, "the camera is NULL");
    RST_REQUIRE(ctx, fov > 0 && fov < 180, "fov is %g, but must be between 0 and 180", fov);
    const double focal = 0.5 * height / rst_tan(0.5 * (fov * RADIANS));
    const rst_frame_camera made = {
        .pose = {[0] = 1, [5] = 1, [10] = 1, [15] = 1},
        .fx = focal,
        .fy = focal,
        .cx = 0.5 * width,
        .cy = 0.5 * height,
        .width = width,
        .height = height,
    };
    RST_TRY(rst_frame_camera_check(ctx, &made));
    *camera = made;
    return RST_OK;
}

static bool has_direction(dvec3 vector)
{
    return dvec3_length(vector) > 0 && isfinite(dvec3_length(vector));
}

/* The side of azimuth 0: +z, or where that is the up axis, -y for +z and +y for -z. */
static dvec3 front_for(dvec3 up)
{
    const dvec3 axis = fabs(up.z) > 0.9 ? (dvec3){0, up.z > 0 ? -1 : 1, 0} : (dvec3){0, 0, 1};
    return dvec3_unit(dvec3_subtract(axis, dvec3_scale(up, dvec3_dot(axis, up))));
}

rst_result rst_frame_camera_look_at(rst_context *ctx, rst_frame_camera *camera, const double eye[3],
                                    const double target[3], const double up[3])
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, camera && eye && target && up, "camera, eye, target or up is NULL");
    const dvec3 back = dvec3_subtract(rst_dvec3_load(eye), rst_dvec3_load(target));
    RST_REQUIRE(ctx, has_direction(back), "the eye and the target must be finite and apart");
    RST_REQUIRE(ctx, has_direction(rst_dvec3_load(up)), "up must be finite, and not zero");
    const dvec3 above = dvec3_unit(rst_dvec3_load(up));
    if (!rst_camera_turn_along(camera, back, above)) {
        const double side = dvec3_dot(back, above) > 0 ? -1 : 1;
        rst_camera_turn_along(camera, back, dvec3_scale(front_for(above), side));
    }
    rst_camera_set_column(camera, RST_EYE, rst_dvec3_load(eye));
    return RST_OK;
}

rst_result rst_frame_camera_orbit(rst_context *ctx, rst_frame_camera *camera,
                                  const double target[3], const double up[3], double azimuth,
                                  double elevation, double distance)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, camera && target && up, "camera, target or up is NULL");
    RST_REQUIRE(ctx, has_direction(rst_dvec3_load(up)), "up must be finite, and not zero");
    RST_REQUIRE(ctx, isfinite(azimuth + elevation + dvec3_length(rst_dvec3_load(target))),
                "the angles and the target must be finite");
    RST_REQUIRE(ctx, distance > 0 && isfinite(distance),
                "the distance is %g, but must be finite and above 0", distance);
    const dvec3 y = dvec3_unit(rst_dvec3_load(up)), z = front_for(y), x = dvec3_cross(y, z);
    rst_camera_turn_to(camera, azimuth, elevation);
    for (int column = RST_RIGHT; column <= RST_BACK; column++) {
        const dvec3 v = rst_camera_column(camera, (rst_pose_column)column);
        rst_camera_set_column(
            camera, (rst_pose_column)column,
            dvec3_add(dvec3_add(dvec3_scale(x, v.x), dvec3_scale(y, v.y)), dvec3_scale(z, v.z)));
    }
    const dvec3 offset = dvec3_scale(rst_camera_column(camera, RST_BACK), distance);
    rst_camera_set_column(camera, RST_EYE, dvec3_add(rst_dvec3_load(target), offset));
    return RST_OK;
}

/* Archimedes: a zone of a sphere has an area in proportion to its height. So the sine of the
 * elevation is uniform. */
rst_result rst_sample_sphere(rst_context *ctx, uint64_t seed, uint64_t index, double low,
                             double high, double *azimuth, double *elevation)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, azimuth && elevation, "azimuth or elevation is NULL");
    RST_REQUIRE(ctx, low >= -90 && low <= high && high <= 90,
                "the elevations run from %g to %g, but must rise within -90 to 90", low, high);
    rst_random random = rst_random_stream(seed, index);
    *azimuth = 360 * rst_random_unit(&random);
    const double bottom = rst_sin(low * RADIANS), top = rst_sin(high * RADIANS);
    const double angle =
        90 - rst_acos(bottom + (top - bottom) * rst_random_unit(&random)) / RADIANS;
    *elevation = RST_CLAMP(angle, low, high);
    return RST_OK;
}
