#include "render/view.h"

#include <rastrum/state.h>

/* The near plane lies at least this part of an item's far depth away, or floats could not clip it.
 */
#define NEAREST_PART 0x1p-20
#define FARTHEST_OUTLIER 50 /* radii, at which an orthographic camera still draws it */
#define GROUND_EXTENT 1.75  /* radii from the scene's middle to the ground's corners, at most */

rst_affine rst_camera_inverse_pose(const rst_frame_camera *camera)
{
    rst_affine inverse;
    for (int row = RST_RIGHT; row <= RST_BACK; row++) {
        const dvec3 axis = rst_camera_column(camera, (rst_pose_column)row);
        inverse.axes[0][row] = axis.x;
        inverse.axes[1][row] = axis.y;
        inverse.axes[2][row] = axis.z;
        inverse.axes[3][row] = -dvec3_dot(axis, rst_camera_column(camera, RST_EYE));
    }
    return inverse;
}

void rst_item_box(const rst_draw_item *item, const rst_affine *map, dvec3 *middle, dvec3 *half)
{
    rst_affine whole = rst_affine_multiply(map, item->world);
    *middle = rst_affine_point(&whole, item->geometry->middle);
    for (int i = 0; i < 12; i++) {
        whole.axes[i / 3][i % 3] = i < 9 ? fabs(whole.axes[i / 3][i % 3]) : 0;
    }
    *half = rst_affine_point(&whole, item->geometry->half);
}

static void include_depths(rst_scene_view *view, double middle, double extent)
{
    const double far = middle + extent;
    if (far > 0) {
        const double least = view->camera.orthographic ? 0 : NEAREST_PART * far;
        view->near_z = RST_MIN(view->near_z, RST_MAX(middle - extent, least));
        view->far_z = RST_MAX(view->far_z, far);
    }
}

static void find_depths(rst_scene_view *view)
{
    const rst_draw_list *list = view->list;
    const rst_frame_camera *camera = &view->camera;
    view->near_z = INFINITY;
    view->far_z = 0;
    for (size_t i = 0; i < list->item_count; i++) {
        dvec3 middle, half;
        rst_item_box(&list->items[i], &view->to_camera, &middle, &half);
        include_depths(view, -middle.z, half.z);
    }
    const double middle = -rst_affine_point(&view->to_camera, list->middle).z;
    if (view->has_ground) {
        const double drop = list->middle.y - list->half.y - view->floor;
        include_depths(view, middle, GROUND_EXTENT * list->radius + RST_MAX(drop, 0));
    }
    if (camera->orthographic && list->inliers.half > 0) { /* there, Z is linear */
        view->far_z = RST_MIN(view->far_z, middle + FARTHEST_OUTLIER * list->radius);
    }
    /* Nothing may lie on a plane, least of all a flat scene that faces the camera. */
    const double slack = 0x1p-10 * view->far_z;
    view->near_z = camera->orthographic ? RST_MAX(view->near_z - slack, 0) : 0.5 * view->near_z;
    view->near_z = RST_MAX(view->near_z, camera->near_z);
    view->far_z =
        camera->far_z > 0 ? RST_MIN(view->far_z + slack, camera->far_z) : view->far_z + slack;
    if (!(view->near_z < view->far_z)) {
        /* Nothing is in sight, so any range within the camera's own will do. */
        view->far_z = camera->far_z > 0 ? camera->far_z : 2 * camera->near_z + 1;
        view->near_z = RST_MAX(camera->near_z, 0.5 * view->far_z);
    }
}

/* A side plane lies `margin` pixels beyond the picture, as points and lines are wider than their
 * positions. A pixel's offset from (cx, cy) is `across` times the position, over its depth. */
static rst_vec4 side_plane(const rst_scene_view *view, dvec3 across, double pixels)
{
    const double margin = pixels + RST_MAX(rst_point_size(view), view->line_width);
    const dvec3 normal = {across.x, across.y, view->camera.orthographic ? 0 : margin};
    const double scale = 1 / dvec3_length(normal);
    const rst_vec3 unit = dvec3_round(dvec3_scale(normal, scale));
    return (rst_vec4){unit.x, unit.y, unit.z,
                      view->camera.orthographic ? (float)(-margin * scale / view->unit) : 0};
}

static void find_frustum(rst_scene_view *view)
{
    const rst_frame_camera *c = &view->camera;
    view->frustum = (rst_frustum){{
        side_plane(view, (dvec3){c->fx, -c->skew, 0}, c->width - c->cx),
        side_plane(view, (dvec3){-c->fx, c->skew, 0}, c->cx),
        side_plane(view, (dvec3){0, c->fy, 0}, c->cy),
        side_plane(view, (dvec3){0, -c->fy, 0}, c->height - c->cy),
        {0, 0, -1, (float)(-view->far_z / view->unit)},
        {0, 0, 1, (float)(view->near_z / view->unit)},
    }};
}

void rst_scene_view_prepare(rst_scene_view *view)
{
    view->whole_width = view->camera.width;
    view->whole_height = view->camera.height;
    view->to_camera = rst_camera_inverse_pose(&view->camera);
    find_depths(view);
    int exponent;
    frexp(view->far_z, &exponent);
    view->unit = ldexp(1, exponent);
    find_frustum(view);
}

rst_scene_view rst_scene_view_resample(const rst_scene_view *view, double scale, int32_t width,
                                       int32_t height, int32_t border)
{
    rst_scene_view result = *view;
    rst_frame_camera *camera = &result.camera;
    camera->width = result.whole_width = width;
    camera->height = result.whole_height = height;
    camera->fx *= scale;
    camera->fy *= scale;
    camera->skew *= scale;
    camera->cx = camera->cx * scale + border;
    camera->cy = camera->cy * scale + border;
    result.point_size = rst_point_size(view) * (float)scale;
    result.line_width *= (float)scale;
    find_frustum(&result);
    return result;
}

rst_scene_view rst_scene_view_resize(const rst_scene_view *view, int32_t width, int32_t height)
{
    const double across = (double)width / view->camera.width,
                 down = (double)height / view->camera.height;
    rst_scene_view result = rst_scene_view_resample(view, across, width, height, 0);
    result.camera.fy = view->camera.fy * down;
    result.camera.cy = view->camera.cy * down;
    find_frustum(&result);
    return result;
}

rst_scene_view rst_scene_view_crop(const rst_scene_view *view, int32_t left, int32_t top,
                                   int32_t width, int32_t height)
{
    rst_scene_view result = *view;
    result.left += left;
    result.top += top;
    result.camera.cx -= left;
    result.camera.cy -= top;
    result.camera.width = width;
    result.camera.height = height;
    find_frustum(&result);
    return result;
}

rst_frame_camera rst_previous_camera(const rst_scene_view *view, const rst_frame_camera *previous)
{
    if (!previous) {
        return view->camera;
    }
    rst_frame_camera camera = rst_camera_to_upright(view->list->up, *previous);
    camera.cx -= view->left;
    camera.cy -= view->top;
    camera.width = view->camera.width;
    camera.height = view->camera.height;
    return camera;
}

static rst_frame_camera turn_pose(rst_frame_camera camera, rst_up up, dvec3 (*turn)(rst_up, dvec3))
{
    for (rst_pose_column column = RST_RIGHT; column <= RST_EYE; column++) {
        rst_camera_set_column(&camera, column, turn(up, rst_camera_column(&camera, column)));
    }
    return camera;
}

rst_frame_camera rst_camera_from_upright(rst_up up, rst_frame_camera camera)
{
    return turn_pose(camera, up, rst_from_upright);
}

rst_frame_camera rst_camera_to_upright(rst_up up, rst_frame_camera camera)
{
    return turn_pose(camera, up, rst_to_upright);
}

bool rst_scene_view_sees(const rst_scene_view *view, const rst_draw_item *item)
{
    if (view->only && item->object != view->only) {
        return false;
    }
    dvec3 middle, half;
    rst_item_box(item, &view->to_camera, &middle, &half);
    const double scale = 1 / view->unit;
    return rst_frustum_sees_box(
        &view->frustum, (rst_box){dvec3_round(dvec3_scale(dvec3_subtract(middle, half), scale)),
                                  dvec3_round(dvec3_scale(dvec3_add(middle, half), scale))});
}

static bool has_far_plane(const rst_scene_view *view)
{
    return view->camera.orthographic || view->far_z == view->camera.far_z;
}

rst_mat4 rst_clip_matrix(const rst_scene_view *view, const rst_affine *to_upright)
{
    const rst_frame_camera *c = &view->camera;
    const rst_affine whole = rst_affine_multiply(&view->to_camera, *to_upright);
    const double near = view->near_z, far = view->far_z,
                 scale = c->orthographic ? 1 : 1 / view->unit;
    rst_mat4 result;
    for (int axis = 0; axis < 4; axis++) {
        const dvec3 v = rst_affine_axis(&whole, axis);
        const double one = axis == 3, w = c->orthographic ? one : -v.z;
        const double ahead = has_far_plane(view) ? (far * one + v.z) / (far - near) : one;
        float *column = &result.m[4 * axis];
        column[0] = (float)(scale * (2 * (c->fx * v.x - c->skew * v.y + c->cx * w) / c->width - w));
        column[1] = (float)(scale * (2 * (c->fy * v.y - c->cy * w) / c->height + w));
        column[2] = (float)(scale * (c->orthographic ? ahead : ahead * near));
        column[3] = (float)(scale * w);
    }
    return result;
}

double rst_depth_of(const rst_scene_view *view, double z)
{
    const double near = view->near_z, far = view->far_z;
    return view->camera.orthographic ? far - z * (far - near)
           : has_far_plane(view)     ? near * far / (near + z * (far - near))
                                     : near / z;
}

rst_mat4 rst_shading_matrix(const rst_scene_view *view, const rst_affine *to_upright)
{
    return rst_to_unit_sphere(to_upright, rst_camera_column(&view->camera, RST_EYE), view->unit);
}

rst_affine rst_shading_to_upright(const rst_scene_view *view)
{
    const dvec3 eye = rst_camera_column(&view->camera, RST_EYE);
    const double unit = view->unit;
    return (rst_affine){{{unit, 0, 0}, {0, unit, 0}, {0, 0, unit}, {eye.x, eye.y, eye.z}}};
}

float rst_point_size(const rst_scene_view *view)
{
    if (view->point_size > 0) {
        return RST_MIN(view->point_size, RST_MAX_POINT_SIZE);
    }
    const double side = RST_MIN(view->whole_width, view->whole_height);
    const double spacing = side / sqrt((double)view->list->primitives[RST_MODEL_POINTS] + 1);
    return (float)RST_CLAMP(2.5 * spacing, 1.5, RST_MAX(side / 90, 2));
}
