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

static rst_result find_matrices(rst_render_target *target, const rst_scene_view *view)
{
    const rst_draw_list *list = view->list;
    target->sees_scene = rst_scene_view_depths(view, &target->near_z, &target->far_z);
    target->near_z = target->sees_scene ? target->near_z / list->radius : 1;
    target->far_z = target->sees_scene ? target->far_z / list->radius : 2;
    rst_frame_camera camera = view->camera;
    rst_camera_set_column(&camera, RST_EYE,
                          rst_draw_list_normalize(list, rst_camera_column(&camera, RST_EYE)));
    camera.near_z = camera.far_z = 0;
    if (camera.orthographic) {
        camera.fx *= list->radius;
        camera.fy *= list->radius;
        camera.skew *= list->radius;
    }
    return rst_frame_camera_matrices(list->ctx, &camera, (float)target->near_z,
                                     (float)target->far_z, &target->matrices);
}

rst_result rst_target_begin(rst_render_target *target, const rst_scene_view *view,
                            const rst_target_desc *desc)
{
    RST_TRY(make_device(view->list->ctx, target,
                        (rst_raster_desc){.width = view->camera.width,
                                          .height = view->camera.height,
                                          .pixels = desc->pixels,
                                          .samples = desc->samples,
                                          .planes = desc->planes,
                                          .linear = desc->linear},
                        desc->palette));
    RST_TRY(find_matrices(target, view));
    const rst_view_desc configured = {
        .projection = {RST_PROJECTION_MATRIX, .matrix = target->matrices.projection},
        .clear.color = desc->background,
    };
    RST_TRY(rst_view_configure(target->view, &configured));
    RST_TRY(rst_stack_load(rst_view_camera(target->view), &target->matrices.view));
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
