/* Depth, normals and ids. They get a pass of their own, so that no style, glass or shadow can
 * change what they mean. */
#include "render/renderer.h"

static void convert_depths(const rst_renderer *renderer, const uint32_t *ids, float *depths,
                           size_t count)
{
    const rst_render_target *target = &renderer->surface;
    const bool from_z = renderer->camera.orthographic;
    const double start = from_z ? target->near_z * renderer->list.radius : 0;
    const double scale = (from_z ? target->far_z - target->near_z : 1) * renderer->list.radius;
    for (size_t i = 0; i < count; i++) {
        depths[i] = ids[i] ? (float)(start + depths[i] * scale) : 0;
    }
}

/* Packs the extra outputs, four floats to three; that may be done in place. */
static void convert_normals(const rst_renderer *renderer, const float *extras, float *values,
                            size_t count)
{
    const rst_viewpoint *camera = &renderer->camera;
    const dvec3 basis[3] = {camera->right, camera->up, camera->back};
    rst_vec3 axes[3];
    for (int k = 0; k < 3; k++) {
        axes[k] =
            dvec3_round(renderer->shot.camera_normals
                            ? basis[k]
                            : rst_draw_list_upright(&renderer->list, rst_box_directions[2 * k]));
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

/* Reads a plane into the caller's array if there is one for this output, else into `spare`. */
static rst_result read_plane(rst_renderer *renderer, rst_plane plane, uint32_t output,
                             rst_buffer *spare, void **array)
{
    if (*array && renderer->shot.outputs & output) {
        return rst_raster_read(renderer->surface.device, plane, *array);
    }
    RST_TRY(rst_target_read(renderer->ctx, &renderer->surface, plane, spare));
    *array = spare->data;
    return RST_OK;
}

rst_result rst_draw_surfaces(rst_renderer *renderer, uint32_t outputs, rst_frame *frame, bool *seen)
{
    const bool depth = outputs & RST_OUTPUT_DEPTH, normals = outputs & RST_OUTPUT_NORMALS;
    const rst_plane depth_plane =
        renderer->camera.orthographic ? RST_PLANE_DEPTH : RST_PLANE_DISTANCE;
    const rst_target_desc desc = {
        .samples = 1,
        .planes = RST_PLANE_ID | (depth ? depth_plane : 0) | (normals ? RST_PLANE_EXTRA : 0),
    };
    rst_render_target *target = &renderer->surface;
    RST_TRY(rst_target_begin(target, &renderer->list, &renderer->camera, &desc));
    RST_TRY(rst_target_end(
        target, rst_pass_draw(renderer, normals ? RST_PASS_NORMALS : RST_PASS_SURFACE, target)));

    const size_t count = (size_t)frame->width * frame->height;
    void *id_array = renderer->arrays.ids, *depth_array = renderer->arrays.depth;
    RST_TRY(read_plane(renderer, RST_PLANE_ID, RST_OUTPUT_IDS, &renderer->ids, &id_array));
    uint32_t *ids = id_array;
    frame->ids = outputs & RST_OUTPUT_IDS ? ids : NULL;
    for (size_t i = 0; i < count && !*seen; i++) {
        *seen = ids[i] != 0;
    }
    if (depth) {
        RST_TRY(read_plane(renderer, depth_plane, RST_OUTPUT_DEPTH, &target->plane, &depth_array));
        frame->depth = depth_array;
        convert_depths(renderer, ids, frame->depth, count);
    }
    if (normals) {
        RST_TRY(rst_target_read(renderer->ctx, target, RST_PLANE_EXTRA, &renderer->normals));
        void *extras = renderer->normals.data;
        frame->normals = renderer->arrays.normals ? renderer->arrays.normals : extras;
        convert_normals(renderer, extras, (float *)frame->normals, count);
    }
    return RST_OK;
}
