/* Shadow maps: the depths of what stops light, as the light sees them. */
#include "render/passes/passes.h"

rst_result rst_render_shadow_depths(rst_submitter *submitter, const rst_draw_list *list,
                                    int32_t size, double half_width, rst_frame_camera *camera,
                                    rst_render_target *target)
{
    const dvec3 back = rst_camera_column(camera, RST_BACK);
    rst_camera_set_column(camera, RST_UP, dvec3_cross(back, rst_camera_column(camera, RST_RIGHT)));
    rst_camera_set_column(camera, RST_EYE,
                          dvec3_add(list->middle, dvec3_scale(back, 2 * list->radius)));
    camera->orthographic = true;
    camera->width = camera->height = size;
    camera->cx = camera->cy = 0.5 * size;
    camera->fx = camera->fy = 0.5 * size / (half_width * list->radius);
    const rst_scene_view view = {list, *camera, list->middle.y - list->half.y};
    const rst_scene_pass pass = {RST_PASS_SHADOW, &view};
    RST_TRY(rst_target_begin(target, &view, &(rst_target_desc){1, RST_PLANE_DEPTH}));
    RST_TRY(rst_target_end(target, rst_submit(submitter, &pass, target)));
    return rst_target_read(list->ctx, target, RST_PLANE_DEPTH, &target->plane);
}

rst_result rst_shadow_map_pass(rst_submitter *submitter, const rst_scene_view *view,
                               rst_vec3 to_light, rst_render_target *target, rst_shadow_map *map)
{
    const double half_width = 1.03;
    const int32_t size = RST_CLAMP(RST_MAX(view->camera.width, view->camera.height), 512, 4096);
    const dvec3 back = dvec3_from(to_light);
    rst_frame_camera light = {0};
    rst_camera_set_column(&light, RST_BACK, back);
    rst_camera_set_column(&light, RST_RIGHT, dvec3_unit(dvec3_cross((dvec3){0, 1, 0}, back)));
    RST_TRY(rst_render_shadow_depths(submitter, view->list, size, half_width, &light, target));

    const double texels = 0.5 * size / half_width, depths = 1 / (target->far_z - target->near_z);
    const double scales[3] = {texels, -texels, -depths};
    const double offsets[3] = {light.cx - 0.5, light.cy - 0.5, -target->near_z * depths};
    rst_mat4 matrix = target->matrices.view;
    for (int i = 0; i < 12; i++) {
        float *element = &matrix.m[i / 3 * 4 + i % 3];
        *element = (float)(*element * scales[i % 3] + (i >= 9 ? offsets[i % 3] : 0));
    }
    *map = (rst_shadow_map){target->plane.data, size, (float)(1 / texels), matrix};
    return RST_OK;
}
