#include "scene/canvas.h"

#include <rastrum/camera.h>

static void destroy_device(rst_canvas *canvas)
{
    rst_view_destroy(canvas->view);
    rst_device_destroy(canvas->device);
    canvas->view = NULL;
    canvas->device = NULL;
}

static rst_result make_device(rst_context *ctx, rst_canvas *canvas, rst_raster_desc raster)
{
    if (!raster.pixels) {
        if (!rst_buffer_reserve(ctx, &canvas->pixels, 4 * (size_t)raster.width * raster.height)) {
            return rst_out_of_memory(ctx);
        }
        raster.pixels = canvas->pixels.data;
    }
    const rst_raster_desc *old = &canvas->raster;
    if (canvas->view && raster.width == old->width && raster.height == old->height &&
        raster.samples == old->samples && raster.planes == old->planes &&
        raster.linear == old->linear) {
        return rst_raster_set_pixels(canvas->device, raster.pixels);
    }
    destroy_device(canvas);
    raster.transient = true;
    canvas->raster = raster;
    RST_TRY(rst_raster_create(ctx, &raster, &canvas->device));
    return rst_view_create(canvas->device, NULL, &canvas->view);
}

rst_mat4 rst_sight_view(const rst_scene_stage *stage, const rst_sight *sight)
{
    const dvec3 eye = rst_stage_point(stage, sight->eye);
    const dvec3 rows[3] = {sight->right, sight->up, sight->back};
    rst_mat4 view = RST_MAT4_IDENTITY;
    for (int i = 0; i < 3; i++) {
        view.m[i] = (float)rows[i].x;
        view.m[4 + i] = (float)rows[i].y;
        view.m[8 + i] = (float)rows[i].z;
        view.m[12 + i] = (float)-dvec3_dot(rows[i], eye);
    }
    return view;
}

static rst_result project(const rst_canvas *canvas, const rst_scene_stage *stage,
                          const rst_sight *sight, rst_mat4 *projection)
{
    float near_z = (float)canvas->near_z, far_z = (float)canvas->far_z;
    if (!sight->orthographic) {
        rst_intrinsics lens = {(float)sight->fx, (float)sight->fy, (float)sight->cx,
                               (float)sight->cy, sight->width,     sight->height};
        return rst_perspective_from_intrinsics(stage->ctx, lens, near_z, far_z, projection);
    }
    double fx = sight->fx * stage->radius, fy = sight->fy * stage->radius;
    return rst_orthographic(stage->ctx, (float)(-sight->cx / fx),
                            (float)((sight->width - sight->cx) / fx),
                            (float)((sight->cy - sight->height) / fy), (float)(sight->cy / fy),
                            near_z, far_z, projection);
}

rst_result rst_canvas_begin(rst_canvas *canvas, const rst_scene_stage *stage,
                            const rst_sight *sight, const rst_canvas_desc *desc)
{
    RST_TRY(make_device(stage->ctx, canvas,
                        (rst_raster_desc){.width = sight->width,
                                          .height = sight->height,
                                          .pixels = desc->pixels,
                                          .samples = desc->samples,
                                          .planes = desc->planes,
                                          .linear = desc->linear}));
    rst_view_desc view = {.clear.color = desc->background};
    canvas->sees_stage = rst_sight_depths(stage, sight, &canvas->near_z, &canvas->far_z);
    canvas->near_z /= stage->radius;
    canvas->far_z /= stage->radius;
    if (canvas->sees_stage) {
        view.projection.kind = RST_PROJECTION_MATRIX;
        RST_TRY(project(canvas, stage, sight, &view.projection.matrix));
    }
    RST_TRY(rst_view_configure(canvas->view, &view));
    rst_mat4 camera = rst_sight_view(stage, sight);
    RST_TRY(rst_stack_load(rst_view_camera(canvas->view), &camera));
    return rst_view_begin(canvas->view);
}

rst_result rst_canvas_end(rst_canvas *canvas, rst_result recorded)
{
    rst_result ended = rst_view_end(canvas->view);
    return recorded != RST_OK ? recorded : ended;
}

rst_result rst_canvas_read(rst_context *ctx, const rst_canvas *canvas, rst_plane plane,
                           rst_buffer *to)
{
    uint64_t bytes = (uint64_t)canvas->raster.width * canvas->raster.height * 4 *
                     (plane == RST_PLANE_EXTRA ? RST_EXTRA_OUTPUTS : 1);
    if (bytes >= SIZE_MAX || !rst_buffer_reserve(ctx, to, (size_t)bytes)) {
        return rst_out_of_memory(ctx);
    }
    return rst_raster_read(canvas->device, plane, to->data);
}

void rst_canvas_release(const rst_context *ctx, rst_canvas *canvas)
{
    destroy_device(canvas);
    rst_buffer_free(ctx, &canvas->pixels);
    rst_buffer_free(ctx, &canvas->plane);
}
