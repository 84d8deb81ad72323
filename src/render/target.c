#include "render/target.h"

#include <rastrum/camera.h>
#include <rastrum/palette_device.h>

static void destroy_device(rst_render_target *target)
{
    rst_view_destroy(target->view);
    rst_device_destroy(target->device);
    target->view = NULL;
    target->device = NULL;
}

static rst_result make_device(rst_context *ctx, rst_render_target *target, rst_raster_desc raster,
                              bool palette)
{
    if (!raster.pixels) {
        if (!rst_buffer_reserve(ctx, &target->pixels, 4 * (size_t)raster.width * raster.height)) {
            return rst_out_of_memory(ctx);
        }
        raster.pixels = target->pixels.data;
    }
    const rst_raster_desc *old = &target->raster;
    if (target->view && raster.width == old->width && raster.height == old->height &&
        raster.samples == old->samples && raster.planes == old->planes &&
        raster.linear == old->linear) {
        return palette ? rst_palette_device_set_pixels(target->device, raster.pixels)
                       : rst_raster_set_pixels(target->device, raster.pixels);
    }
    destroy_device(target);
    raster.transient = true;
    target->raster = raster;
    const rst_palette_device_desc palette_desc = {raster.width, raster.height, raster.pixels,
                                                  .samples = raster.samples, .transient = true};
    RST_TRY(palette ? rst_palette_device_create(ctx, &palette_desc, &target->device)
                    : rst_raster_create(ctx, &raster, &target->device));
    return rst_view_create(target->device, NULL, &target->view);
}

rst_mat4 rst_viewpoint_view(const rst_draw_list *list, const rst_viewpoint *camera)
{
    const dvec3 eye = rst_draw_list_normalize(list, camera->eye);
    const dvec3 rows[3] = {camera->right, camera->up, camera->back};
    rst_mat4 view = RST_MAT4_IDENTITY;
    for (int i = 0; i < 3; i++) {
        view.m[i] = (float)rows[i].x;
        view.m[4 + i] = (float)rows[i].y;
        view.m[8 + i] = (float)rows[i].z;
        view.m[12 + i] = (float)-dvec3_dot(rows[i], eye);
    }
    return view;
}

static rst_result project(const rst_render_target *target, const rst_draw_list *list,
                          const rst_viewpoint *camera, rst_mat4 *projection)
{
    float near_z = (float)target->near_z, far_z = (float)target->far_z;
    if (!camera->orthographic) {
        rst_intrinsics lens = {(float)camera->fx, (float)camera->fy, (float)camera->cx,
                               (float)camera->cy, camera->width,     camera->height};
        return rst_perspective_from_intrinsics(list->ctx, lens, near_z, far_z, projection);
    }
    double fx = camera->fx * list->radius, fy = camera->fy * list->radius;
    return rst_orthographic(list->ctx, (float)(-camera->cx / fx),
                            (float)((camera->width - camera->cx) / fx),
                            (float)((camera->cy - camera->height) / fy), (float)(camera->cy / fy),
                            near_z, far_z, projection);
}

rst_result rst_target_begin(rst_render_target *target, const rst_draw_list *list,
                            const rst_viewpoint *camera, const rst_target_desc *desc)
{
    RST_TRY(make_device(list->ctx, target,
                        (rst_raster_desc){.width = camera->width,
                                          .height = camera->height,
                                          .pixels = desc->pixels,
                                          .samples = desc->samples,
                                          .planes = desc->planes,
                                          .linear = desc->linear},
                        desc->palette));
    rst_view_desc view = {.clear.color = desc->background};
    target->sees_scene = rst_viewpoint_depths(list, camera, &target->near_z, &target->far_z);
    target->near_z /= list->radius;
    target->far_z /= list->radius;
    if (target->sees_scene) {
        view.projection.kind = RST_PROJECTION_MATRIX;
        RST_TRY(project(target, list, camera, &view.projection.matrix));
    }
    RST_TRY(rst_view_configure(target->view, &view));
    rst_mat4 matrix = rst_viewpoint_view(list, camera);
    RST_TRY(rst_stack_load(rst_view_camera(target->view), &matrix));
    return rst_view_begin(target->view);
}

rst_result rst_target_end(rst_render_target *target, rst_result recorded)
{
    rst_result ended = rst_view_end(target->view);
    return recorded != RST_OK ? recorded : ended;
}

rst_result rst_target_read(rst_context *ctx, const rst_render_target *target, rst_plane plane,
                           rst_buffer *to)
{
    uint64_t bytes = (uint64_t)target->raster.width * target->raster.height * 4 *
                     (plane == RST_PLANE_EXTRA ? RST_EXTRA_OUTPUTS : 1);
    if (bytes >= SIZE_MAX || !rst_buffer_reserve(ctx, to, (size_t)bytes)) {
        return rst_out_of_memory(ctx);
    }
    return rst_raster_read(target->device, plane, to->data);
}

void rst_target_release(const rst_context *ctx, rst_render_target *target)
{
    destroy_device(target);
    rst_buffer_free(ctx, &target->pixels);
    rst_buffer_free(ctx, &target->plane);
}
