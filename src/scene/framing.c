#include "scene/framing.h"

#include <rastrum/math.h>

#define RADIANS (RST_PI / 180)
#define FILL 0.92             /* of the picture's tighter side */
#define FILL_WITH_SHADOW 0.88 /* the shadow fades out beyond its footprint */
#define FILL_AS_ICON 0.875    /* leaves two of 32 pixels each side for outline and shadow */
#define FOOTPRINT_MARGIN 0.12 /* radii */
#define WIDE_SLOPE 0.3        /* of a frustum, above which one estimate does not centre the model */
#define FARTHEST_STRAY 50     /* radii, at which it is still drawn */
#define DEPTH_RATIO 3e-4      /* of near to far, below which a float's depth grows too coarse */

enum {
    HELD_AZIMUTHS = 36,
    HELD_TIMES = 33,
    CENTRING_ROUNDS = 3,
};

static void turn_to(rst_sight *sight, double azimuth, double elevation)
{
    double a = (azimuth - 360 * floor(azimuth / 360)) * RADIANS, e = elevation * RADIANS;
    sight->right = (dvec3){rst_cos(a), 0, -rst_sin(a)};
    sight->back = (dvec3){rst_sin(a) * rst_cos(e), rst_sin(e), rst_cos(a) * rst_cos(e)};
    sight->up = dvec3_cross(sight->back, sight->right);
}

/* Looks along -back. False if `up` gives no roll. */
static bool turn_along(rst_sight *sight, dvec3 back, dvec3 up)
{
    dvec3 right = dvec3_cross(dvec3_unit(up), dvec3_unit(back));
    sight->back = dvec3_unit(back);
    if (!(dvec3_length(right) > 1e-9)) {
        return false;
    }
    sight->right = dvec3_unit(right);
    sight->up = dvec3_cross(sight->back, sight->right);
    return true;
}

static void set_focal_length(rst_sight *sight, double pixels)
{
    sight->fx = sight->fy = pixels;
}

static double focal_length(const rst_sight *sight, double fov)
{
    return 0.5 * sight->height / rst_tan(0.5 * fov);
}

/* How far the ellipse of ground under the model reaches. */
static double footprint_reach(const rst_scene_stage *stage, const rst_fit *fit, dvec3 direction)
{
    double margin = FOOTPRINT_MARGIN * stage->radius;
    dvec3 middle = {stage->middle.x, stage->middle.y - stage->half.y, stage->middle.z};
    dvec3 spread = {direction.x * (stage->half.x + margin), 0,
                    direction.z * (stage->half.z + margin)};
    return dvec3_dot(dvec3_subtract(middle, fit->pivot), direction) + dvec3_length(spread);
}

/* For each of the picture's axes: how far the model reaches through the inner frustum's planes on
 * either side, then through those of the picture's, if the eye stands at the pivot. */
static void widen_fit(const rst_scene_stage *stage, rst_fit *fit, double azimuth)
{
    rst_sight sight;
    turn_to(&sight, azimuth, fit->key.elevation);
    dvec3 directions[RST_MAX_DIRECTIONS];
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        dvec3 side = dvec3_scale(k < 4 ? sight.right : sight.up, k % 2 ? -1 : 1);
        directions[k] = dvec3_add(
            side, dvec3_scale(sight.back, (k & 2 ? fit->key.slopes : fit->inner_slopes)[k / 4]));
    }
    double reach[RST_MAX_DIRECTIONS];
    rst_stage_reach(stage, fit->pivot, directions, reach);
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        double ground = fit->key.shadow ? footprint_reach(stage, fit, directions[k]) : -INFINITY;
        fit->reach[k] = RST_MAX(fit->reach[k], RST_MAX(reach[k], ground));
    }
}

static void fit_pose(const rst_scene_stage *stage, rst_fit *fit)
{
    if (!stage->actor_count) {
        return;
    }
    if (fit->radius == 0) {
        fit->pivot = stage->middle;
    }
    double offset = dvec3_length(dvec3_subtract(stage->middle, fit->pivot));
    fit->radius = RST_MAX(fit->radius, offset + stage->radius);
    fit->floor = RST_MIN(fit->floor, stage->middle.y - stage->half.y);
    int azimuths = fit->key.hold & RST_HOLD_TURNTABLE ? HELD_AZIMUTHS : 1;
    for (int i = 0; i < azimuths; i++) {
        widen_fit(stage, fit, fit->key.azimuth + 360.0 * i / azimuths);
    }
}

static rst_result no_geometry(rst_context *ctx)
{
    return rst_fail(ctx, RST_ERR_FORMAT,
                    "nothing is visible: the scene holds no geometry, or none with an area");
}

static rst_result visit_poses(rst_scene_stage *stage, const rst_shot *shot, rst_fit *fit)
{
    const rst_model_animation *animation = shot->pose.animation;
    const bool over_time = animation && shot->hold & RST_HOLD_ANIMATION;
    fit->floor = INFINITY;
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        fit->reach[k] = -INFINITY;
    }
    for (int i = 0; i < (over_time ? HELD_TIMES : 1); i++) {
        rst_pose_desc pose = shot->pose;
        pose.time = over_time ? animation->duration * ((float)i / (HELD_TIMES - 1)) : pose.time;
        RST_TRY(rst_stage_pose(stage, &pose, shot->up));
        fit_pose(stage, fit);
    }
    return RST_OK;
}

static double fit_distance(const rst_fit *fit)
{
    double distance = 1e-3 * fit->radius; /* a lone point has no size to go by */
    for (int axis = 0; axis < 2; axis++) {
        const double *pair = fit->reach + 4 * axis + (fit->key.orthographic ? 0 : 2);
        distance = RST_MAX(distance, 0.5 * (pair[0] + pair[1]) / fit->key.slopes[axis]);
    }
    return distance;
}

/* Margins are equal if the eye is at the tip of a frustum that touches the model on both sides.
 * Estimates where that frustum lies between the inner one (0) and the picture's (1). */
static double touching_share(const rst_fit *fit, int axis, double distance)
{
    const double *reach = fit->reach + 4 * axis;
    double inner = reach[0] + reach[1] - 2 * fit->inner_slopes[axis] * distance;
    double outer = reach[2] + reach[3] - 2 * fit->key.slopes[axis] * distance;
    return outer < RST_MIN(inner, 0) ? inner / (inner - outer) : 1;
}

static rst_result measure_fit(rst_scene_stage *stage, const rst_shot *shot, const rst_sight *sight,
                              rst_fit *fit)
{
    const rst_model_animation *animation = shot->pose.animation;
    const bool over_time = animation && shot->hold & RST_HOLD_ANIMATION;
    const double fill = shot->icon ? FILL_AS_ICON : shot->shadow ? FILL_WITH_SHADOW : FILL;
    const struct rst_fit_key key = {
        .scene = shot->pose.scene,
        .animation = animation,
        .time = over_time ? 0 : shot->pose.time,
        .azimuth = shot->hold & RST_HOLD_TURNTABLE ? 0 : shot->azimuth,
        .elevation = shot->elevation,
        .slopes = {fill * sight->cx / sight->fx, fill * sight->cy / sight->fy},
        .hold = shot->hold,
        .up = shot->up,
        .shadow = shot->shadow,
        .orthographic = shot->orthographic,
    };
    if (fit->valid && memcmp(&key, &fit->key, sizeof key) == 0) {
        return RST_OK;
    }
    *fit = (rst_fit){.key = key};
    RST_TRY(visit_poses(stage, shot, fit));
    const bool wide = !shot->orthographic && RST_MAX(key.slopes[0], key.slopes[1]) > WIDE_SLOPE;
    for (int round = 0; round < CENTRING_ROUNDS && wide && fit->radius > 0; round++) {
        const double distance = fit_distance(fit);
        for (int axis = 0; axis < 2; axis++) {
            double gap = key.slopes[axis] - fit->inner_slopes[axis];
            fit->inner_slopes[axis] += gap * RST_MIN(touching_share(fit, axis, distance), 0.9);
        }
        RST_TRY(visit_poses(stage, shot, fit));
    }
    fit->valid = fit->radius > 0;
    return fit->valid ? rst_stage_pose(stage, &shot->pose, shot->up) : no_geometry(stage->ctx);
}

static void stand_at_fit(const rst_fit *fit, rst_sight *sight)
{
    double distance = fit_distance(fit);
    double offsets[2];
    for (int axis = 0; axis < 2; axis++) {
        const double *reach = fit->reach + 4 * axis;
        const double share = sight->orthographic ? 0 : touching_share(fit, axis, distance);
        offsets[axis] = 0.5 * ((reach[0] - reach[1]) * (1 - share) + (reach[2] - reach[3]) * share);
    }
    if (sight->orthographic) {
        set_focal_length(sight, sight->fy / distance);
        distance = 2 * fit->radius;
    }
    dvec3 across =
        dvec3_add(dvec3_scale(sight->right, offsets[0]), dvec3_scale(sight->up, offsets[1]));
    sight->eye = dvec3_add(fit->pivot, dvec3_add(across, dvec3_scale(sight->back, distance)));
    sight->floor = fit->key.shadow ? fit->floor : sight->floor;
}

/* A lone wall or sign that faces away would give an empty picture. */
static bool all_face_away(const rst_scene_stage *stage, const rst_sight *sight)
{
    dvec3 eye = rst_stage_point(stage, sight->eye);
    for (size_t i = 0; i < stage->actor_count; i++) {
        const rst_actor *actor = &stage->actors[i];
        const rst_shape *shape = &actor->geometry->shape;
        if (actor->geometry->topology != RST_MODEL_TRIANGLES ||
            actor->instance->material->double_sided) {
            return false;
        }
        for (size_t triangle = 0; triangle < rst_shape_corners(shape) / 3; triangle++) {
            dvec3 corner;
            dvec3 normal = rst_shape_face(shape, triangle, &actor->object, &corner);
            dvec3 to_eye = sight->orthographic ? sight->back : dvec3_subtract(eye, corner);
            if (dvec3_dot(normal, to_eye) * (actor->instance->mirrored ? -1 : 1) > 0) {
                return false;
            }
        }
    }
    return true;
}

static rst_result aim_fit(rst_scene_stage *stage, const rst_shot *shot, rst_fit *fit,
                          rst_sight *sight)
{
    turn_to(sight, shot->azimuth, shot->elevation);
    set_focal_length(sight, focal_length(sight, shot->fov * RADIANS));
    RST_TRY(measure_fit(stage, shot, sight, fit));
    stand_at_fit(fit, sight);
    sight->two_sided = all_face_away(stage, sight);
    return RST_OK;
}

static dvec3 from_file(const rst_scene_stage *stage, const double point[3])
{
    const double *origin = stage->model->origin;
    return rst_stage_upright(
        stage, (dvec3){point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]});
}

static rst_result aim_look(const rst_scene_stage *stage, const rst_shot *shot, rst_sight *sight)
{
    dvec3 target = shot->has_target ? from_file(stage, shot->target) : stage->middle;
    turn_to(sight, shot->azimuth, shot->elevation);
    set_focal_length(sight, focal_length(sight, shot->fov * RADIANS));
    double radius = stage->radius + dvec3_length(dvec3_subtract(target, stage->middle));
    double slope = RST_MIN(sight->cx, sight->cy) / sight->fy;
    double whole = radius * sqrt(1 + slope * slope) / slope;
    sight->eye = shot->has_eye ? from_file(stage, shot->eye)
                               : dvec3_add(target, dvec3_scale(sight->back, whole));

    dvec3 back = dvec3_subtract(sight->eye, target);
    double distance = dvec3_length(back);
    RST_REQUIRE(stage->ctx, distance > 0 && isfinite(distance),
                "the eye and the target must be finite and apart");
    if (shot->has_eye && !turn_along(sight, back, (dvec3){0, 1, 0})) {
        turn_to(sight, 0, back.y > 0 ? 90 : -90);
    }
    if (sight->orthographic) {
        set_focal_length(sight, sight->fy / distance);
    }
    return RST_OK;
}

static rst_result aim_model(const rst_scene_stage *stage, const rst_model_camera *lens,
                            rst_sight *sight)
{
    const rst_pose_camera *placed = NULL;
    for (size_t i = stage->pose->camera_count; i-- > 0;) {
        placed = stage->pose->cameras[i].node->camera == lens ? &stage->pose->cameras[i] : placed;
    }
    RST_REQUIRE(stage->ctx, lens && placed, "the camera is not in the scene");
    sight->eye = rst_stage_upright(stage, rst_mat4_axis(&placed->world, 3));
    RST_REQUIRE(stage->ctx,
                turn_along(sight, rst_stage_upright(stage, rst_mat4_axis(&placed->world, 2)),
                           rst_stage_upright(stage, rst_mat4_axis(&placed->world, 1))),
                "the camera's node has a scale of zero");
    /* Pixels stay square: in a picture of another shape, all that the lens sees is shown. */
    sight->orthographic = lens->orthographic;
    if (lens->orthographic) {
        set_focal_length(sight, RST_MIN(sight->cx / fabsf(lens->half_width),
                                        sight->cy / fabsf(lens->half_height)));
    } else {
        double narrower = lens->aspect > 0 ? sight->cx / sight->cy / lens->aspect : 1;
        set_focal_length(sight, focal_length(sight, lens->fov_y) * RST_MIN(narrower, 1));
    }
    sight->near_z = lens->z_near;
    sight->far_z = lens->z_far;
    return RST_OK;
}

static rst_result aim_camera(const rst_scene_stage *stage, const rst_frame_camera *camera,
                             rst_sight *sight)
{
    const double *m = camera->pose;
    sight->right = rst_stage_upright(stage, (dvec3){m[0], m[1], m[2]});
    sight->up = rst_stage_upright(stage, (dvec3){m[4], m[5], m[6]});
    sight->back = rst_stage_upright(stage, (dvec3){m[8], m[9], m[10]});
    sight->eye = from_file(stage, m + 12);
    dvec3 error = dvec3_subtract(dvec3_cross(sight->right, sight->up), sight->back);
    RST_REQUIRE(stage->ctx,
                dvec3_length(error) + fabs(dvec3_length(sight->right) - 1) +
                        fabs(dvec3_length(sight->up) - 1) + fabs(dvec3_length(sight->back) - 1) +
                        fabs(m[3]) + fabs(m[7]) + fabs(m[11]) <
                    1e-2,
                "the camera's pose must be a rotation and a translation, stored by columns");
    sight->orthographic = camera->orthographic;
    sight->fx = camera->fx;
    sight->fy = camera->fy;
    sight->cx = camera->cx;
    sight->cy = camera->cy;
    sight->near_z = camera->near_z;
    sight->far_z = camera->far_z;
    return RST_OK;
}

static rst_result check_sight(rst_context *ctx, const rst_sight *sight)
{
    RST_REQUIRE(ctx, isfinite(dvec3_length(sight->eye)), "the camera's position is not finite");
    RST_REQUIRE(ctx, sight->fx > 0 && sight->fy > 0 && isfinite(sight->fx + sight->fy),
                "the camera's focal lengths are %g and %g, but must be finite and above 0",
                sight->fx, sight->fy);
    RST_REQUIRE(ctx, isfinite(sight->cx + sight->cy), "the camera's cx and cy must be finite");
    RST_REQUIRE(ctx, sight->near_z >= 0 && (sight->far_z == 0 || sight->far_z > sight->near_z),
                "the camera's depths run from %g to %g, but must rise from 0 or more",
                sight->near_z, sight->far_z);
    return RST_OK;
}

rst_result rst_frame_shot(rst_scene_stage *stage, const rst_shot *shot, rst_fit *fit,
                          rst_sight *sight)
{
    RST_TRY(rst_stage_pose(stage, &shot->pose, shot->up));
    if (!stage->actor_count && !shot->pose.animation) {
        return no_geometry(stage->ctx);
    }
    *sight = (rst_sight){
        .width = shot->width,
        .height = shot->height,
        .orthographic = shot->orthographic,
        .cx = 0.5 * shot->width,
        .cy = 0.5 * shot->height,
        .floor = stage->middle.y - stage->half.y,
    };
    RST_TRY(shot->aim == RST_AIM_FIT     ? aim_fit(stage, shot, fit, sight)
            : shot->aim == RST_AIM_LOOK  ? aim_look(stage, shot, sight)
            : shot->aim == RST_AIM_MODEL ? aim_model(stage, shot->model_camera, sight)
                                         : aim_camera(stage, &shot->camera, sight));
    if (shot->aim == RST_AIM_FIT && !isfinite(dvec3_length(sight->eye))) {
        return rst_fail(stage->ctx, RST_ERR_FORMAT, "the scene is too large to fit a camera to");
    }
    return check_sight(stage->ctx, sight);
}

rst_frame_camera rst_sight_export(const rst_scene_stage *stage, const rst_sight *sight)
{
    rst_frame_camera camera = {
        .pose = {[15] = 1},
        .orthographic = sight->orthographic,
        .fx = sight->fx,
        .fy = sight->fy,
        .cx = sight->cx,
        .cy = sight->cy,
        .near_z = sight->near_z,
        .far_z = sight->far_z,
    };
    const dvec3 columns[4] = {sight->right, sight->up, sight->back, sight->eye};
    for (int i = 0; i < 4; i++) {
        dvec3 column = rst_stage_unturn(stage, columns[i]);
        memcpy(&camera.pose[4 * i], &column, sizeof column);
    }
    for (int k = 0; k < 3; k++) {
        camera.pose[12 + k] += stage->model->origin[k];
    }
    return camera;
}

void rst_sight_ray(const rst_sight *sight, double x, double y, dvec3 *origin, dvec3 *direction)
{
    dvec3 across = dvec3_add(dvec3_scale(sight->right, (x - sight->cx) / sight->fx),
                             dvec3_scale(sight->up, (sight->cy - y) / sight->fy));
    *origin = sight->orthographic ? dvec3_add(sight->eye, across) : sight->eye;
    *direction = dvec3_subtract(sight->orthographic ? (dvec3){0, 0, 0} : across, sight->back);
}

bool rst_sight_depths(const rst_scene_stage *stage, const rst_sight *sight, double *near_z,
                      double *far_z)
{
    double middle = dvec3_dot(dvec3_subtract(sight->eye, stage->middle), sight->back);
    double drop = stage->middle.y - stage->half.y - sight->floor;
    double reach = 1.75 * stage->radius + RST_MAX(drop, 0); /* the ground's corners too */
    if (stage->fence.half > 0) {
        reach += RST_MIN(2 * stage->whole_radius, FARTHEST_STRAY * stage->radius);
    }
    double nearest = sight->orthographic ? 0 : (middle + reach) * DEPTH_RATIO;
    *near_z = RST_MAX(middle - reach, sight->near_z > 0 ? sight->near_z : nearest);
    *far_z = sight->far_z > 0 ? RST_MIN(middle + reach, sight->far_z) : middle + reach;
    return *near_z < *far_z * (1 - 1e-6);
}
