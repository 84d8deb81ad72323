#include "render/framing.h"

#include <rastrum/math.h>

#define RADIANS (RST_PI / 180)
#define FILL 0.92             /* of the picture's tighter side */
#define FILL_WITH_SHADOW 0.88 /* the shadow fades out beyond its footprint */
#define FILL_AS_ICON 0.875    /* leaves two of 32 pixels each side for outline and shadow */
#define FOOTPRINT_MARGIN 0.12 /* radii */

enum {
    HELD_AZIMUTHS = 36,
    HELD_TIMES = 33,
};

_Static_assert(RST_FIT_DIRECTIONS == RST_MAX_DIRECTIONS, "a fit takes one query of the support");

typedef struct framing {
    rst_draw_list *list;
    rst_object *posed;
    const rst_shot *shot;
} framing;

/* A simulator's frames, from a camera that is given, are spared the cost of the scene's bounds. */
static bool needs_bounds(const rst_draw_list *list, const rst_shot *shot)
{
    const bool placed = shot->aim == RST_AIM_LOOK
                            ? shot->has_eye && shot->has_target && !shot->orthographic
                            : shot->aim == RST_AIM_CAMERA && !shot->camera.orthographic;
    return !placed || shot->shadow || list->model_lights || list->has.thin;
}

static rst_result collect_at(const framing *f, float time)
{
    if (f->posed) {
        rst_pose_desc pose = f->shot->pose;
        pose.time = time;
        RST_TRY(rst_object_set_pose(f->posed, &pose));
    }
    RST_TRY(rst_draw_list_collect(f->list, f->shot->up, &f->shot->material));
    return needs_bounds(f->list, f->shot) ? rst_draw_list_measure(f->list) : RST_OK;
}

static rst_result no_geometry(rst_context *ctx)
{
    return rst_fail(ctx, RST_ERR_FORMAT,
                    "nothing is visible: the scene holds no geometry, or none with an area");
}

static void set_focal_length(rst_frame_camera *camera, double pixels)
{
    camera->fx = camera->fy = pixels;
}

static double focal_length(const rst_frame_camera *camera, double fov)
{
    return 0.5 * camera->height / rst_tan(0.5 * fov);
}

/* The support function of the ellipse of ground under the scene. */
static double footprint_support(const rst_draw_list *list, dvec3 pivot, dvec3 direction)
{
    double margin = FOOTPRINT_MARGIN * list->radius;
    dvec3 middle = {list->middle.x, list->middle.y - list->half.y, list->middle.z};
    dvec3 spread = {direction.x * (list->half.x + margin), 0,
                    direction.z * (list->half.z + margin)};
    return dvec3_dot(dvec3_subtract(middle, pivot), direction) + dvec3_length(spread);
}

static void hold_azimuth(const rst_draw_list *list, rst_fit_cache *cache, double azimuth)
{
    rst_frame_camera turned;
    rst_camera_turn_to(&turned, azimuth, cache->key.elevation);
    dvec3 directions[RST_FIT_DIRECTIONS];
    double support[RST_FIT_DIRECTIONS];
    rst_fit_directions(&cache->fit, &turned, directions);
    rst_draw_list_support(list, cache->pivot, directions, support);
    for (int k = 0; k < RST_FIT_DIRECTIONS; k++) {
        const double ground =
            cache->key.shadow ? footprint_support(list, cache->pivot, directions[k]) : -INFINITY;
        cache->fit.support[k] = RST_MAX(cache->fit.support[k], RST_MAX(support[k], ground));
    }
}

static void hold_pose(const rst_draw_list *list, rst_fit_cache *cache)
{
    if (!list->item_count) {
        return;
    }
    if (cache->fit.radius == 0) {
        cache->pivot = list->middle;
    }
    const double offset = dvec3_length(dvec3_subtract(list->middle, cache->pivot));
    cache->fit.radius = RST_MAX(cache->fit.radius, offset + list->radius);
    cache->floor = RST_MIN(cache->floor, list->middle.y - list->half.y);
    const int azimuths = cache->key.hold & RST_HOLD_TURNTABLE ? HELD_AZIMUTHS : 1;
    for (int i = 0; i < azimuths; i++) {
        hold_azimuth(list, cache, cache->key.azimuth + 360.0 * i / azimuths);
    }
}

static bool holds_animation(const rst_shot *shot)
{
    return shot->pose.animation && shot->hold & RST_HOLD_ANIMATION;
}

static rst_result measure_support(const framing *f, rst_fit_cache *cache)
{
    cache->floor = INFINITY;
    for (int k = 0; k < RST_FIT_DIRECTIONS; k++) {
        cache->fit.support[k] = -INFINITY;
    }
    if (!holds_animation(f->shot)) {
        hold_pose(f->list, cache);
        return RST_OK;
    }
    for (int i = 0; i < HELD_TIMES; i++) {
        RST_TRY(collect_at(f, f->shot->pose.animation->duration * ((float)i / (HELD_TIMES - 1))));
        hold_pose(f->list, cache);
    }
    return RST_OK;
}

static rst_result update_fit(const framing *f, const rst_frame_camera *camera, rst_fit_cache *cache)
{
    const rst_shot *shot = f->shot;
    const double fill = shot->has_margin ? 1 - 2 * shot->margin
                        : shot->icon     ? FILL_AS_ICON
                        : shot->shadow   ? FILL_WITH_SHADOW
                                         : FILL;
    const struct rst_fit_key key = {
        .serial = f->list->scene->serial - (holds_animation(shot) ? f->posed->time_changes : 0),
        .azimuth = shot->hold & RST_HOLD_TURNTABLE ? 0 : shot->azimuth,
        .elevation = shot->elevation,
        .slopes = {fill * camera->cx / camera->fx, fill * camera->cy / camera->fy},
        .hold = (uint16_t)shot->hold,
        .up = (uint16_t)f->list->up,
        .shadow = shot->shadow,
        .orthographic = shot->orthographic,
    };
    if (cache->valid && memcmp(&key, &cache->key, sizeof key) == 0) {
        return RST_OK;
    }
    *cache =
        (rst_fit_cache){.key = key, .fit = {shot->orthographic, {key.slopes[0], key.slopes[1]}}};
    RST_TRY(measure_support(f, cache));
    if (cache->fit.radius == 0) {
        return no_geometry(f->list->ctx);
    }
    for (int i = 0; i < rst_fit_refinements(&cache->fit); i++) {
        rst_fit_refine(&cache->fit);
        RST_TRY(measure_support(f, cache));
    }
    cache->valid = true;
    return collect_at(f, shot->pose.time);
}

/* A lone wall or sign that faces away would give an empty picture. */
static bool all_face_away(const rst_draw_list *list, const rst_frame_camera *camera)
{
    for (size_t i = 0; i < list->item_count; i++) {
        const rst_draw_item *item = &list->items[i];
        const rst_mesh_view *mesh = &item->geometry->mesh;
        if (item->geometry->topology != RST_MODEL_TRIANGLES || item->material->double_sided) {
            return false;
        }
        for (size_t triangle = 0; triangle < rst_mesh_corners(mesh) / 3; triangle++) {
            dvec3 corner;
            const dvec3 normal = rst_mesh_face(mesh, triangle, &item->world, &corner);
            const dvec3 to_eye = camera->orthographic
                                     ? rst_camera_column(camera, RST_BACK)
                                     : dvec3_subtract(rst_camera_column(camera, RST_EYE), corner);
            if (dvec3_dot(normal, to_eye) * (item->mirrored ? -1 : 1) > 0) {
                return false;
            }
        }
    }
    return true;
}

static rst_result aim_fit(const framing *f, rst_fit_cache *cache, rst_scene_view *view)
{
    rst_frame_camera *camera = &view->camera;
    rst_camera_turn_to(camera, f->shot->azimuth, f->shot->elevation);
    set_focal_length(camera, focal_length(camera, f->shot->fov * RADIANS));
    RST_TRY(update_fit(f, camera, cache));
    rst_fit_place(&cache->fit, cache->pivot, camera);
    if (!isfinite(dvec3_length(rst_camera_column(camera, RST_EYE)))) {
        return rst_fail(f->list->ctx, RST_ERR_FORMAT, "the scene is too large to fit a camera to");
    }
    view->floor = f->shot->shadow ? cache->floor : view->floor;
    view->two_sided = all_face_away(f->list, camera);
    return RST_OK;
}

static dvec3 upright_point(const rst_draw_list *list, const double point[3])
{
    return rst_to_upright(list->up, (dvec3){point[0], point[1], point[2]});
}

static rst_result aim_look(const rst_draw_list *list, const rst_shot *shot,
                           rst_frame_camera *camera)
{
    const dvec3 target = shot->has_target ? upright_point(list, shot->target) : list->middle;
    rst_camera_turn_to(camera, shot->azimuth, shot->elevation);
    set_focal_length(camera, focal_length(camera, shot->fov * RADIANS));
    const double radius = list->radius + dvec3_length(dvec3_subtract(target, list->middle));
    const double slope = RST_MIN(camera->cx, camera->cy) / camera->fy;
    const double whole = radius * sqrt(1 + slope * slope) / slope;
    const dvec3 eye =
        shot->has_eye ? upright_point(list, shot->eye)
                      : dvec3_add(target, dvec3_scale(rst_camera_column(camera, RST_BACK), whole));
    rst_camera_set_column(camera, RST_EYE, eye);
    const dvec3 back = dvec3_subtract(eye, target);
    const double distance = dvec3_length(back);
    RST_REQUIRE(list->ctx, distance > 0 && isfinite(distance),
                "the eye and the target must be finite and apart");
    if (shot->has_eye && !rst_camera_turn_along(camera, back, (dvec3){0, 1, 0})) {
        rst_camera_turn_to(camera, 0, back.y > 0 ? 90 : -90);
    }
    if (camera->orthographic) {
        set_focal_length(camera, camera->fy / distance);
    }
    return RST_OK;
}

/* Finds the first place of one of the models' cameras, and returns its lens as it is in the pose;
 * or NULL. */
static const rst_model_camera *find_camera(const rst_draw_list *list, const rst_model_camera *lens,
                                           rst_affine *world)
{
    for (size_t i = 0; lens && i < rst_scene_object_count(list->scene); i++) {
        const rst_object *object = rst_scene_object(list->scene, i);
        for (size_t k = 0; k < object->pose->camera_count; k++) {
            const rst_pose_camera *placed = &object->pose->cameras[k];
            if (placed->node->camera == lens) {
                const rst_affine to_upright = rst_pose_to_upright(list->up, object);
                *world = rst_affine_multiply(&to_upright, rst_affine_from_mat4(&placed->world));
                return placed->camera;
            }
        }
    }
    return NULL;
}

static rst_result aim_model(const rst_draw_list *list, const rst_model_camera *lens,
                            rst_frame_camera *camera)
{
    rst_affine world;
    lens = find_camera(list, lens, &world);
    RST_REQUIRE(list->ctx, lens, "the camera is not in the scene");
    rst_camera_set_column(camera, RST_EYE, rst_affine_axis(&world, 3));
    RST_REQUIRE(
        list->ctx,
        rst_camera_turn_along(camera, rst_affine_axis(&world, 2), rst_affine_axis(&world, 1)),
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

static rst_result aim_camera(const rst_draw_list *list, const rst_shot *shot,
                             rst_frame_camera *camera)
{
    *camera = shot->camera;
    camera->width = shot->width;
    camera->height = shot->height;
    RST_TRY(rst_frame_camera_check(list->ctx, camera));
    *camera = rst_camera_to_upright(list->up, *camera);
    return RST_OK;
}

rst_result rst_frame_shot(rst_draw_list *list, rst_object *posed, const rst_shot *shot,
                          rst_fit_cache *cache, rst_scene_view *view)
{
    const framing f = {list, posed, shot};
    RST_TRY(collect_at(&f, shot->pose.time));
    /* A camera may well look into an empty scene, but a model must have something to show. */
    if (!list->item_count && posed && !shot->pose.animation) {
        return no_geometry(list->ctx);
    }
    *view = (rst_scene_view){
        .list = list,
        .camera = {.width = shot->width,
                   .height = shot->height,
                   .orthographic = shot->orthographic,
                   .cx = 0.5 * shot->width,
                   .cy = 0.5 * shot->height},
        .only = shot->only,
        .has_ground = shot->shadow && !shot->icon && list->item_count,
        .floor = list->middle.y - list->half.y,
        .point_size = shot->point_size,
        .line_width = 1,
    };
    rst_frame_camera *camera = &view->camera;
    RST_TRY(shot->aim == RST_AIM_FIT     ? aim_fit(&f, cache, view)
            : shot->aim == RST_AIM_LOOK  ? aim_look(list, shot, camera)
            : shot->aim == RST_AIM_MODEL ? aim_model(list, shot->model_camera, camera)
                                         : aim_camera(list, shot, camera));
    RST_TRY(rst_frame_camera_check(list->ctx, camera));
    rst_scene_view_prepare(view);
    return RST_OK;
}
