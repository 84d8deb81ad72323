#include "render/framing.h"

#include <rastrum/math.h>

#define RADIANS (RST_PI / 180)
#define FILL 0.92             /* of the picture's tighter side */
#define FILL_WITH_SHADOW 0.88 /* the shadow fades out beyond its footprint */
#define FILL_AS_ICON 0.875    /* leaves two of 32 pixels each side for outline and shadow */
#define FOOTPRINT_MARGIN 0.12 /* radii */
#define WIDE_SLOPE 0.3        /* of a frustum, above which one estimate does not centre the model */
#define FARTHEST_OUTLIER 50   /* radii, at which it is still drawn */
#define DEPTH_RATIO 3e-4      /* of near to far, below which a float's depth grows too coarse */

enum {
    HELD_AZIMUTHS = 36,
    HELD_TIMES = 33,
    CENTRING_ROUNDS = 3,
};

static void turn_to(rst_viewpoint *camera, double azimuth, double elevation)
{
    double a = (azimuth - 360 * floor(azimuth / 360)) * RADIANS, e = elevation * RADIANS;
    camera->right = (dvec3){rst_cos(a), 0, -rst_sin(a)};
    camera->back = (dvec3){rst_sin(a) * rst_cos(e), rst_sin(e), rst_cos(a) * rst_cos(e)};
    camera->up = dvec3_cross(camera->back, camera->right);
}

/* Looks along -back. False if `up` gives no roll. */
static bool turn_along(rst_viewpoint *camera, dvec3 back, dvec3 up)
{
    dvec3 right = dvec3_cross(dvec3_unit(up), dvec3_unit(back));
    camera->back = dvec3_unit(back);
    if (!(dvec3_length(right) > 1e-9)) {
        return false;
    }
    camera->right = dvec3_unit(right);
    camera->up = dvec3_cross(camera->back, camera->right);
    return true;
}

static void set_focal_length(rst_viewpoint *camera, double pixels)
{
    camera->fx = camera->fy = pixels;
}

static double focal_length(const rst_viewpoint *camera, double fov)
{
    return 0.5 * camera->height / rst_tan(0.5 * fov);
}

/* How far the ellipse of ground under the model reaches. */
static double footprint_support(const rst_draw_list *list, const rst_fit *fit, dvec3 direction)
{
    double margin = FOOTPRINT_MARGIN * list->radius;
    dvec3 middle = {list->middle.x, list->middle.y - list->half.y, list->middle.z};
    dvec3 spread = {direction.x * (list->half.x + margin), 0,
                    direction.z * (list->half.z + margin)};
    return dvec3_dot(dvec3_subtract(middle, fit->pivot), direction) + dvec3_length(spread);
}

/* For each of the picture's axes: how far the model reaches through the inner frustum's planes on
 * either side, then through those of the picture's, if the eye stands at the pivot. */
static void widen_fit(const rst_draw_list *list, rst_fit *fit, double azimuth)
{
    rst_viewpoint camera;
    turn_to(&camera, azimuth, fit->key.elevation);
    dvec3 directions[RST_MAX_DIRECTIONS];
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        dvec3 side = dvec3_scale(k < 4 ? camera.right : camera.up, k % 2 ? -1 : 1);
        directions[k] = dvec3_add(
            side, dvec3_scale(camera.back, (k & 2 ? fit->key.slopes : fit->inner_slopes)[k / 4]));
    }
    double support[RST_MAX_DIRECTIONS];
    rst_draw_list_support(list, fit->pivot, directions, support);
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        double ground = fit->key.shadow ? footprint_support(list, fit, directions[k]) : -INFINITY;
        fit->support[k] = RST_MAX(fit->support[k], RST_MAX(support[k], ground));
    }
}

static void fit_pose(const rst_draw_list *list, rst_fit *fit)
{
    if (!list->item_count) {
        return;
    }
    if (fit->radius == 0) {
        fit->pivot = list->middle;
    }
    double offset = dvec3_length(dvec3_subtract(list->middle, fit->pivot));
    fit->radius = RST_MAX(fit->radius, offset + list->radius);
    fit->floor = RST_MIN(fit->floor, list->middle.y - list->half.y);
    int azimuths = fit->key.hold & RST_HOLD_TURNTABLE ? HELD_AZIMUTHS : 1;
    for (int i = 0; i < azimuths; i++) {
        widen_fit(list, fit, fit->key.azimuth + 360.0 * i / azimuths);
    }
}

static rst_result no_geometry(rst_context *ctx)
{
    return rst_fail(ctx, RST_ERR_FORMAT,
                    "nothing is visible: the scene holds no geometry, or none with an area");
}

static rst_result visit_poses(rst_draw_list *list, const rst_shot *shot, rst_fit *fit)
{
    const rst_model_animation *animation = shot->pose.animation;
    const bool over_time = animation && shot->hold & RST_HOLD_ANIMATION;
    fit->floor = INFINITY;
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        fit->support[k] = -INFINITY;
    }
    for (int i = 0; i < (over_time ? HELD_TIMES : 1); i++) {
        rst_pose_desc pose = shot->pose;
        pose.time = over_time ? animation->duration * ((float)i / (HELD_TIMES - 1)) : pose.time;
        RST_TRY(rst_draw_list_pose(list, &pose, shot->up));
        fit_pose(list, fit);
    }
    return RST_OK;
}

static double fit_distance(const rst_fit *fit)
{
    double distance = 1e-3 * fit->radius; /* a lone point has no size to go by */
    for (int axis = 0; axis < 2; axis++) {
        const double *pair = fit->support + 4 * axis + (fit->key.orthographic ? 0 : 2);
        distance = RST_MAX(distance, 0.5 * (pair[0] + pair[1]) / fit->key.slopes[axis]);
    }
    return distance;
}

/* Margins are equal if the eye is at the tip of a frustum that touches the model on both sides.
 * Estimates where that frustum lies between the inner one (0) and the picture's (1). */
static double touching_share(const rst_fit *fit, int axis, double distance)
{
    const double *support = fit->support + 4 * axis;
    double inner = support[0] + support[1] - 2 * fit->inner_slopes[axis] * distance;
    double outer = support[2] + support[3] - 2 * fit->key.slopes[axis] * distance;
    return outer < RST_MIN(inner, 0) ? inner / (inner - outer) : 1;
}

static rst_result measure_fit(rst_draw_list *list, const rst_shot *shot,
                              const rst_viewpoint *camera, rst_fit *fit)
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
        .slopes = {fill * camera->cx / camera->fx, fill * camera->cy / camera->fy},
        .hold = shot->hold,
        .up = shot->up,
        .shadow = shot->shadow,
        .orthographic = shot->orthographic,
    };
    if (fit->valid && memcmp(&key, &fit->key, sizeof key) == 0) {
        return RST_OK;
    }
    *fit = (rst_fit){.key = key};
    RST_TRY(visit_poses(list, shot, fit));
    const bool wide = !shot->orthographic && RST_MAX(key.slopes[0], key.slopes[1]) > WIDE_SLOPE;
    for (int round = 0; round < CENTRING_ROUNDS && wide && fit->radius > 0; round++) {
        const double distance = fit_distance(fit);
        for (int axis = 0; axis < 2; axis++) {
            double gap = key.slopes[axis] - fit->inner_slopes[axis];
            fit->inner_slopes[axis] += gap * RST_MIN(touching_share(fit, axis, distance), 0.9);
        }
        RST_TRY(visit_poses(list, shot, fit));
    }
    fit->valid = fit->radius > 0;
    return fit->valid ? rst_draw_list_pose(list, &shot->pose, shot->up) : no_geometry(list->ctx);
}

static void stand_at_fit(const rst_fit *fit, rst_viewpoint *camera)
{
    double distance = fit_distance(fit);
    double offsets[2];
    for (int axis = 0; axis < 2; axis++) {
        const double *support = fit->support + 4 * axis;
        const double share = camera->orthographic ? 0 : touching_share(fit, axis, distance);
        offsets[axis] =
            0.5 * ((support[0] - support[1]) * (1 - share) + (support[2] - support[3]) * share);
    }
    if (camera->orthographic) {
        set_focal_length(camera, camera->fy / distance);
        distance = 2 * fit->radius;
    }
    dvec3 across =
        dvec3_add(dvec3_scale(camera->right, offsets[0]), dvec3_scale(camera->up, offsets[1]));
    camera->eye = dvec3_add(fit->pivot, dvec3_add(across, dvec3_scale(camera->back, distance)));
    camera->floor = fit->key.shadow ? fit->floor : camera->floor;
}

/* A lone wall or sign that faces away would give an empty picture. */
static bool all_face_away(const rst_draw_list *list, const rst_viewpoint *camera)
{
    dvec3 eye = rst_draw_list_normalize(list, camera->eye);
    for (size_t i = 0; i < list->item_count; i++) {
        const rst_draw_item *item = &list->items[i];
        const rst_mesh_view *shape = &item->geometry->shape;
        if (item->geometry->topology != RST_MODEL_TRIANGLES ||
            item->instance->material->double_sided) {
            return false;
        }
        for (size_t triangle = 0; triangle < rst_mesh_corners(shape) / 3; triangle++) {
            dvec3 corner;
            dvec3 normal = rst_mesh_face(shape, triangle, &item->object, &corner);
            dvec3 to_eye = camera->orthographic ? camera->back : dvec3_subtract(eye, corner);
            if (dvec3_dot(normal, to_eye) * (item->instance->mirrored ? -1 : 1) > 0) {
                return false;
            }
        }
    }
    return true;
}

static rst_result aim_fit(rst_draw_list *list, const rst_shot *shot, rst_fit *fit,
                          rst_viewpoint *camera)
{
    turn_to(camera, shot->azimuth, shot->elevation);
    set_focal_length(camera, focal_length(camera, shot->fov * RADIANS));
    RST_TRY(measure_fit(list, shot, camera, fit));
    stand_at_fit(fit, camera);
    camera->two_sided = all_face_away(list, camera);
    return RST_OK;
}

static dvec3 from_file(const rst_draw_list *list, const double point[3])
{
    const double *origin = list->model->origin;
    return rst_draw_list_upright(
        list, (dvec3){point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]});
}

static rst_result aim_look(const rst_draw_list *list, const rst_shot *shot, rst_viewpoint *camera)
{
    dvec3 target = shot->has_target ? from_file(list, shot->target) : list->middle;
    turn_to(camera, shot->azimuth, shot->elevation);
    set_focal_length(camera, focal_length(camera, shot->fov * RADIANS));
    double radius = list->radius + dvec3_length(dvec3_subtract(target, list->middle));
    double slope = RST_MIN(camera->cx, camera->cy) / camera->fy;
    double whole = radius * sqrt(1 + slope * slope) / slope;
    camera->eye = shot->has_eye ? from_file(list, shot->eye)
                                : dvec3_add(target, dvec3_scale(camera->back, whole));

    dvec3 back = dvec3_subtract(camera->eye, target);
    double distance = dvec3_length(back);
    RST_REQUIRE(list->ctx, distance > 0 && isfinite(distance),
                "the eye and the target must be finite and apart");
    if (shot->has_eye && !turn_along(camera, back, (dvec3){0, 1, 0})) {
        turn_to(camera, 0, back.y > 0 ? 90 : -90);
    }
    if (camera->orthographic) {
        set_focal_length(camera, camera->fy / distance);
    }
    return RST_OK;
}

static rst_result aim_model(const rst_draw_list *list, const rst_model_camera *lens,
                            rst_viewpoint *camera)
{
    const rst_pose_camera *placed = NULL;
    for (size_t i = list->pose->camera_count; i-- > 0;) {
        placed = list->pose->cameras[i].node->camera == lens ? &list->pose->cameras[i] : placed;
    }
    RST_REQUIRE(list->ctx, lens && placed, "the camera is not in the scene");
    camera->eye = rst_draw_list_upright(list, rst_mat4_axis(&placed->world, 3));
    RST_REQUIRE(list->ctx,
                turn_along(camera, rst_draw_list_upright(list, rst_mat4_axis(&placed->world, 2)),
                           rst_draw_list_upright(list, rst_mat4_axis(&placed->world, 1))),
                "the camera's node has a scale of zero");
    /* Pixels stay square: in a picture of another shape, all that the lens sees is shown. */
    camera->orthographic = lens->orthographic;
    if (lens->orthographic) {
        set_focal_length(camera, RST_MIN(camera->cx / fabsf(lens->half_width),
                                         camera->cy / fabsf(lens->half_height)));
    } else {
        double narrower = lens->aspect > 0 ? camera->cx / camera->cy / lens->aspect : 1;
        set_focal_length(camera, focal_length(camera, lens->fov_y) * RST_MIN(narrower, 1));
    }
    camera->near_z = lens->z_near;
    camera->far_z = lens->z_far;
    return RST_OK;
}

static rst_result aim_camera(const rst_draw_list *list, const rst_frame_camera *given,
                             rst_viewpoint *camera)
{
    const double *m = given->pose;
    camera->right = rst_draw_list_upright(list, (dvec3){m[0], m[1], m[2]});
    camera->up = rst_draw_list_upright(list, (dvec3){m[4], m[5], m[6]});
    camera->back = rst_draw_list_upright(list, (dvec3){m[8], m[9], m[10]});
    camera->eye = from_file(list, m + 12);
    dvec3 error = dvec3_subtract(dvec3_cross(camera->right, camera->up), camera->back);
    RST_REQUIRE(list->ctx,
                dvec3_length(error) + fabs(dvec3_length(camera->right) - 1) +
                        fabs(dvec3_length(camera->up) - 1) + fabs(dvec3_length(camera->back) - 1) +
                        fabs(m[3]) + fabs(m[7]) + fabs(m[11]) <
                    1e-2,
                "the camera's pose must be a rotation and a translation, stored by columns");
    camera->orthographic = given->orthographic;
    camera->fx = given->fx;
    camera->fy = given->fy;
    camera->cx = given->cx;
    camera->cy = given->cy;
    camera->near_z = given->near_z;
    camera->far_z = given->far_z;
    return RST_OK;
}

static rst_result check_camera(rst_context *ctx, const rst_viewpoint *camera)
{
    RST_REQUIRE(ctx, isfinite(dvec3_length(camera->eye)), "the camera's position is not finite");
    RST_REQUIRE(ctx, camera->fx > 0 && camera->fy > 0 && isfinite(camera->fx + camera->fy),
                "the camera's focal lengths are %g and %g, but must be finite and above 0",
                camera->fx, camera->fy);
    RST_REQUIRE(ctx, isfinite(camera->cx + camera->cy), "the camera's cx and cy must be finite");
    RST_REQUIRE(ctx, camera->near_z >= 0 && (camera->far_z == 0 || camera->far_z > camera->near_z),
                "the camera's depths run from %g to %g, but must rise from 0 or more",
                camera->near_z, camera->far_z);
    return RST_OK;
}

rst_result rst_frame_shot(rst_draw_list *list, const rst_shot *shot, rst_fit *fit,
                          rst_viewpoint *camera)
{
    RST_TRY(rst_draw_list_pose(list, &shot->pose, shot->up));
    if (!list->item_count && !shot->pose.animation) {
        return no_geometry(list->ctx);
    }
    *camera = (rst_viewpoint){
        .width = shot->width,
        .height = shot->height,
        .orthographic = shot->orthographic,
        .cx = 0.5 * shot->width,
        .cy = 0.5 * shot->height,
        .floor = list->middle.y - list->half.y,
    };
    RST_TRY(shot->aim == RST_AIM_FIT     ? aim_fit(list, shot, fit, camera)
            : shot->aim == RST_AIM_LOOK  ? aim_look(list, shot, camera)
            : shot->aim == RST_AIM_MODEL ? aim_model(list, shot->model_camera, camera)
                                         : aim_camera(list, &shot->camera, camera));
    if (shot->aim == RST_AIM_FIT && !isfinite(dvec3_length(camera->eye))) {
        return rst_fail(list->ctx, RST_ERR_FORMAT, "the scene is too large to fit a camera to");
    }
    return check_camera(list->ctx, camera);
}

rst_frame_camera rst_viewpoint_export(const rst_draw_list *list, const rst_viewpoint *camera)
{
    rst_frame_camera result = {
        .pose = {[15] = 1},
        .orthographic = camera->orthographic,
        .fx = camera->fx,
        .fy = camera->fy,
        .cx = camera->cx,
        .cy = camera->cy,
        .near_z = camera->near_z,
        .far_z = camera->far_z,
    };
    const dvec3 columns[4] = {camera->right, camera->up, camera->back, camera->eye};
    for (int i = 0; i < 4; i++) {
        dvec3 column = rst_draw_list_from_upright(list, columns[i]);
        memcpy(&result.pose[4 * i], &column, sizeof column);
    }
    for (int k = 0; k < 3; k++) {
        result.pose[12 + k] += list->model->origin[k];
    }
    return result;
}

void rst_viewpoint_ray(const rst_viewpoint *camera, double x, double y, dvec3 *origin,
                       dvec3 *direction)
{
    dvec3 across = dvec3_add(dvec3_scale(camera->right, (x - camera->cx) / camera->fx),
                             dvec3_scale(camera->up, (camera->cy - y) / camera->fy));
    *origin = camera->orthographic ? dvec3_add(camera->eye, across) : camera->eye;
    *direction = dvec3_subtract(camera->orthographic ? (dvec3){0, 0, 0} : across, camera->back);
}

bool rst_viewpoint_depths(const rst_draw_list *list, const rst_viewpoint *camera, double *near_z,
                          double *far_z)
{
    double middle = dvec3_dot(dvec3_subtract(camera->eye, list->middle), camera->back);
    double drop = list->middle.y - list->half.y - camera->floor;
    double support = 1.75 * list->radius + RST_MAX(drop, 0); /* the ground's corners too */
    if (list->inliers.half > 0) {
        support += RST_MIN(2 * list->whole_radius, FARTHEST_OUTLIER * list->radius);
    }
    double nearest = camera->orthographic ? 0 : (middle + support) * DEPTH_RATIO;
    *near_z = RST_MAX(middle - support, camera->near_z > 0 ? camera->near_z : nearest);
    *far_z = camera->far_z > 0 ? RST_MIN(middle + support, camera->far_z) : middle + support;
    return *near_z < *far_z * (1 - 1e-6);
}
