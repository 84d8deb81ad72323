/* Depth, normals and ids. They get a pass of their own, so that no style, glass or shadow can
 * change what they mean. */
#include "render/passes/passes.h"

static void convert_depths(const rst_scene_view *view, const rst_render_target *target,
                           const uint32_t *ids, float *depths, size_t count)
{
    const bool from_z = view->camera.orthographic;
    const double start = from_z ? target->near_z * view->list->radius : 0;
    const double scale = (from_z ? target->far_z - target->near_z : 1) * view->list->radius;
    for (size_t i = 0; i < count; i++) {
        depths[i] = ids[i] ? (float)(start + depths[i] * scale) : 0;
    }
}

/* Packs the extra outputs, four floats to three; that may be done in place. */
static void convert_normals(const rst_gbuffer_desc *desc, const float *extras, float *values,
                            size_t count)
{
    rst_vec3 axes[3];
    for (int k = 0; k < 3; k++) {
        axes[k] = dvec3_round(
            desc->camera_normals ? rst_camera_column(&desc->view->camera, (rst_pose_column)k)
                                 : rst_to_upright(desc->view->list->up, rst_box_directions[2 * k]));
    }
    for (size_t i = 0; i < count; i++) {
        const float *extra = extras + i * RST_EXTRA_OUTPUTS;
        const rst_vec3 normal = {extra[0], extra[1], extra[2]};
        for (int k = 0; k < 3; k++) {
            values[3 * i + k] =
                normal.x * axes[k].x + normal.y * axes[k].y + normal.z * axes[k].z + 0.0f;
        }
    }
}

/* Reads a plane into the array if there is one, else into `spare`. */
static rst_result read_plane(rst_context *ctx, const rst_render_target *target, rst_plane plane,
                             rst_buffer *spare, void **array)
{
    if (*array) {
        return rst_raster_read(target->device, plane, *array);
    }
    RST_TRY(rst_target_read(ctx, target, plane, spare));
    *array = spare->data;
    return RST_OK;
}

rst_result rst_gbuffer_pass(rst_submitter *submitter, const rst_gbuffer_desc *desc,
                            rst_gbuffer *gbuffer, rst_frame_arrays *arrays)
{
    rst_context *ctx = submitter->ctx;
    const rst_scene_view *view = desc->view;
    const bool depth = desc->outputs & RST_OUTPUT_DEPTH,
               normals = desc->outputs & RST_OUTPUT_NORMALS;
    const rst_plane depth_plane = view->camera.orthographic ? RST_PLANE_DEPTH : RST_PLANE_DISTANCE;
    const rst_target_desc planes = {
        .samples = 1,
        .planes = RST_PLANE_ID | (depth ? depth_plane : 0) | (normals ? RST_PLANE_EXTRA : 0),
    };
    const rst_scene_pass pass = {normals ? RST_PASS_NORMALS : RST_PASS_SURFACE, view,
                                 desc->lighting};
    rst_render_target *target = &gbuffer->target;
    RST_TRY(rst_target_begin(target, view, &planes));
    RST_TRY(rst_target_end(target, rst_submit(submitter, &pass, target)));

    const size_t count = (size_t)view->camera.width * view->camera.height;
    void *ids = desc->outputs & RST_OUTPUT_IDS ? arrays->ids : NULL, *depths = arrays->depth;
    RST_TRY(read_plane(ctx, target, RST_PLANE_ID, &gbuffer->ids, &ids));
    arrays->ids = ids;
    if (depth) {
        RST_TRY(read_plane(ctx, target, depth_plane, &target->plane, &depths));
        arrays->depth = depths;
        convert_depths(view, target, ids, depths, count);
    }
    if (normals) {
        RST_TRY(rst_target_read(ctx, target, RST_PLANE_EXTRA, &gbuffer->normals));
        arrays->normals = arrays->normals ? arrays->normals : gbuffer->normals.data;
        convert_normals(desc, gbuffer->normals.data, (float *)arrays->normals, count);
    }
    return RST_OK;
}

void rst_gbuffer_release(const rst_context *ctx, rst_gbuffer *gbuffer)
{
    rst_target_release(ctx, &gbuffer->target);
    rst_buffer_free(ctx, &gbuffer->normals);
    rst_buffer_free(ctx, &gbuffer->ids);
}
