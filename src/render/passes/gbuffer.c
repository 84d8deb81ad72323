#include "render/passes/passes.h"

typedef struct resolve_job {
    const rst_gbuffer *gbuffer;
    const rst_scene_view *view;
    rst_raster_desc blended;
} resolve_job;

/* One of the values that shaders write as extra outputs. */
typedef struct extra_output {
    int first, count;
    float *array;
} extra_output;

enum {
    EXTRA_KINDS = 4,
    ROWS_PER_TASK = 16,
    RUN = 16 /* a loop of fixed length is vectorised at -O2 too */
};

static void list_extras(const rst_gbuffer_layout *layout, const rst_frame_arrays *arrays,
                        extra_output extras[EXTRA_KINDS])
{
    extras[0] = (extra_output){layout->normal, 3, (float *)arrays->normals};
    extras[1] = (extra_output){layout->shading_normal, 3, (float *)arrays->shading_normals};
    extras[2] = (extra_output){layout->albedo, 3, (float *)arrays->albedo};
    extras[3] = (extra_output){layout->roughness_metallic, 2, (float *)arrays->roughness_metallic};
}

static int claim_extras(rst_gbuffer_layout *layout, uint32_t wanted, int count)
{
    layout->count += wanted ? count : 0;
    return wanted ? layout->count - count : RST_NONE;
}

static rst_gbuffer_layout lay_out(uint32_t outputs)
{
    rst_gbuffer_layout layout = {0};
    layout.normal = claim_extras(&layout, outputs & RST_OUTPUT_NORMALS, 3);
    layout.shading_normal = claim_extras(&layout, outputs & RST_OUTPUT_SHADING_NORMALS, 3);
    layout.albedo = claim_extras(&layout, outputs & RST_OUTPUT_ALBEDO, 3);
    layout.roughness_metallic = claim_extras(&layout, outputs & RST_OUTPUT_ROUGHNESS_METALLIC, 2);
    return layout;
}

static rst_mat4 normal_space(const rst_scene_view *view, bool of_camera)
{
    rst_mat4 rotation = {{0}};
    for (int axis = 0; axis < 3; axis++) {
        const rst_vec3 column =
            dvec3_round(of_camera ? rst_affine_axis(&view->to_camera, axis)
                                  : rst_from_upright(view->list->up, rst_box_directions[2 * axis]));
        memcpy(&rotation.m[4 * axis], &column, sizeof column);
    }
    return rotation;
}

/* The floats of a pixel that are drawn into the scratch. A lone value goes straight to its array.
 */
static size_t packed_extras(const rst_gbuffer_layout *layout)
{
    return layout->count > 3 ? (size_t)layout->count : 0;
}

/* After those come a depth, an id and the extras of the blended items. */
size_t rst_gbuffer_scratch_bytes(uint32_t outputs, bool blended_apart)
{
    const rst_gbuffer_layout layout = lay_out(outputs);
    const size_t blended = outputs && blended_apart ? 2 + (size_t)layout.count : 0;
    return (packed_extras(&layout) + blended) * sizeof(float);
}

static void attach(const rst_gbuffer_layout *layout, uint32_t outputs,
                   const rst_frame_arrays *arrays, rst_scene_pass *pass, rst_raster_desc *target)
{
    pass->outputs = outputs;
    pass->numbers_items = outputs & RST_OUTPUT_CLASSES;
    pass->gbuffer = layout->count ? layout : NULL;
    if (outputs & (RST_OUTPUT_DEPTH | RST_OUTPUT_POSITIONS)) {
        *(pass->view->camera.orthographic ? &target->surface_z : &target->distances) =
            arrays->depth;
    }
    target->ids = outputs & (RST_OUTPUT_IDS | RST_OUTPUT_CLASSES) ? arrays->ids : NULL;
    target->extra_outputs = layout->count;
}

void rst_gbuffer_attach(rst_gbuffer *gbuffer, rst_scene_pass *pass, rst_raster_desc *target)
{
    rst_gbuffer_layout *layout = &gbuffer->layout;
    *layout = lay_out(gbuffer->outputs);
    layout->normal_space = normal_space(pass->view, gbuffer->camera_normals);
    attach(layout, gbuffer->outputs, gbuffer->arrays, pass, target);

    extra_output extras[EXTRA_KINDS];
    list_extras(layout, gbuffer->arrays, extras);
    for (int k = 0; k < EXTRA_KINDS; k++) {
        if (extras[k].first == 0) {
            target->extras = packed_extras(layout) ? gbuffer->scratch : extras[k].array;
        }
    }
    gbuffer->extras = target->extras;
}

/* As drawn, a depth is 0 for nothing; else a distance or, if orthographic, a reversed Z. */
static void merge_blended(const resolve_job *job, size_t first, size_t end)
{
    const rst_raster_desc from = job->blended;
    const float *depths = from.surface_z ? from.surface_z : from.distances;
    const size_t count = (size_t)from.extra_outputs;
    float *to_depths = job->gbuffer->arrays->depth, *to_extras = job->gbuffer->extras;
    uint32_t *to_ids = job->gbuffer->arrays->ids;
    for (size_t i = first; i < end; i++) {
        const float depth = depths[i], other = to_depths[i];
        if (!(depth > 0) || (from.surface_z ? depth < other : other > 0 && depth > other)) {
            continue;
        }
        to_depths[i] = depth;
        if (from.ids) {
            to_ids[i] = from.ids[i];
        }
        for (size_t k = i * count; k < (i + 1) * count; k++) {
            to_extras[k] = from.extras[k];
        }
    }
}

static void resolve_depths(const rst_scene_view *view, float *depths, size_t count)
{
    const float unit = (float)view->unit;
    size_t i = 0;
    for (; !view->camera.orthographic && i + RUN <= count; i += RUN) {
        for (size_t k = 0; k < RUN; k++) {
            depths[i + k] *= unit;
        }
    }
    for (; i < count; i++) {
        depths[i] = !view->camera.orthographic ? depths[i] * unit
                    : depths[i] > 0            ? (float)rst_depth_of(view, depths[i])
                                               : 0;
    }
}

static void resolve_positions(const rst_scene_view *view, const rst_frame_arrays *arrays,
                              size_t first, size_t end)
{
    const rst_frame_camera camera = rst_camera_from_upright(view->list->up, view->camera);
    for (size_t i = first; i < end; i++) {
        const size_t row = i / camera.width;
        dvec3 origin, direction;
        rst_camera_ray(&camera, (double)(i % camera.width) + 0.5, (double)row + 0.5, &origin,
                       &direction);
        arrays->positions[i] =
            arrays->depth[i] > 0
                ? dvec3_round(dvec3_add(origin, dvec3_scale(direction, arrays->depth[i])))
                : (rst_vec3){0};
    }
}

/* The ids are 1 + the numbers of the items. */
static void resolve_classes(const rst_draw_list *list, const rst_frame_arrays *arrays, size_t first,
                            size_t end)
{
    for (size_t i = first; i < end; i++) {
        const rst_draw_item *item = arrays->ids[i] ? &list->items[arrays->ids[i] - 1] : NULL;
        arrays->classes[i] = item ? item->object->class_id : 0;
        arrays->ids[i] = item ? item->id : 0;
    }
}

static void resolve_extras(const resolve_job *job, size_t first, size_t end)
{
    const rst_gbuffer_layout *layout = &job->gbuffer->layout;
    const float *values = job->gbuffer->extras;
    extra_output extras[EXTRA_KINDS];
    list_extras(layout, job->gbuffer->arrays, extras);
    for (const extra_output *e = extras; e < extras + EXTRA_KINDS; e++) {
        for (size_t i = first; e->first >= 0 && e->count < layout->count && i < end; i++) {
            for (int c = 0; c < e->count; c++) {
                e->array[i * e->count + c] = values[i * layout->count + e->first + c];
            }
        }
    }
}

static void resolve_rows(void *argument, size_t task, int worker)
{
    (void)worker;
    const resolve_job *job = argument;
    const rst_scene_view *view = job->view;
    const rst_frame_arrays *arrays = job->gbuffer->arrays;
    const uint32_t outputs = job->gbuffer->outputs;
    const size_t first = task * ROWS_PER_TASK * view->camera.width;
    const size_t end =
        RST_MIN((task + 1) * ROWS_PER_TASK, (size_t)view->camera.height) * view->camera.width;
    if (job->gbuffer->blended_apart) {
        merge_blended(job, first, end);
    }
    if (outputs & (RST_OUTPUT_DEPTH | RST_OUTPUT_POSITIONS)) {
        resolve_depths(view, arrays->depth + first, end - first);
    }
    if (outputs & RST_OUTPUT_POSITIONS) {
        resolve_positions(view, arrays, first, end);
    }
    if (outputs & RST_OUTPUT_CLASSES) {
        resolve_classes(view->list, arrays, first, end);
    }
    resolve_extras(job, first, end);
}

static rst_result draw_blended(rst_submitter *submitter, const rst_lighting *lighting,
                               resolve_job *job)
{
    const rst_frame_camera *camera = &job->view->camera;
    const rst_gbuffer_layout *layout = &job->gbuffer->layout;
    const size_t count = (size_t)camera->width * camera->height;
    float *values = job->gbuffer->scratch + count * packed_extras(layout);
    rst_scene_pass pass = {RST_PASS_GBUFFER, job->view, lighting, .only_blended = true};
    job->blended = (rst_raster_desc){camera->width, camera->height, .no_color = true,
                                     .extras = layout->count ? values + 2 * count : NULL};
    attach(layout, job->gbuffer->outputs,
           &(rst_frame_arrays){.depth = values, .ids = (uint32_t *)(values + count)}, &pass,
           &job->blended);
    RST_TRY(rst_target_configure(submitter->ctx, &submitter->target, job->blended));
    return rst_draw_pass(submitter, &pass);
}

rst_result rst_gbuffer_resolve(rst_submitter *submitter, const rst_scene_view *view,
                               const rst_lighting *lighting, const rst_gbuffer *gbuffer)
{
    resolve_job job = {gbuffer, view};
    RST_TRY(gbuffer->blended_apart ? draw_blended(submitter, lighting, &job) : RST_OK);
    rst_parallel_for(view->list->ctx,
                     ((size_t)view->camera.height + ROWS_PER_TASK - 1) / ROWS_PER_TASK,
                     resolve_rows, &job);
    return RST_OK;
}

rst_result rst_gbuffer_pass(rst_submitter *submitter, const rst_scene_view *view,
                            const rst_lighting *lighting, rst_gbuffer *gbuffer)
{
    rst_scene_pass pass = {RST_PASS_GBUFFER, view, lighting,
                           .without_blended = gbuffer->blended_apart};
    rst_raster_desc target = {view->camera.width, view->camera.height, .no_color = true};
    rst_gbuffer_attach(gbuffer, &pass, &target);
    RST_TRY(rst_target_configure(submitter->ctx, &submitter->target, target));
    RST_TRY(rst_draw_pass(submitter, &pass));
    return rst_gbuffer_resolve(submitter, view, lighting, gbuffer);
}

rst_result rst_find_any_surface(rst_submitter *submitter, const rst_scene_view *view, bool *found)
{
    uint64_t samples = 0;
    const rst_scene_pass pass = {RST_PASS_GBUFFER, view, .state.passed_samples = &samples};
    const rst_raster_desc target = {view->camera.width, view->camera.height, .no_color = true};
    RST_TRY(rst_target_configure(submitter->ctx, &submitter->target, target));
    RST_TRY(rst_draw_pass(submitter, &pass));
    *found = samples > 0;
    return RST_OK;
}

rst_result rst_flow_pass(rst_submitter *submitter, const rst_scene_view *view,
                         const rst_lighting *lighting, const rst_frame_camera *previous,
                         rst_vec2 *flow)
{
    rst_scene_view then = *view;
    if (previous) {
        then.camera = rst_previous_camera(view, previous);
        rst_scene_view_prepare(&then);
    }
    const rst_scene_pass pass = {RST_PASS_FLOW, view, lighting, .previous = &then};
    const rst_raster_desc target = {view->camera.width, view->camera.height, .no_color = true,
                                    .extra_outputs = 2, .extras = (float *)flow};
    RST_TRY(rst_target_configure(submitter->ctx, &submitter->target, target));
    return rst_draw_pass(submitter, &pass);
}
