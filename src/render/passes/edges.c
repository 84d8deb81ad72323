#include "scene/edges.h"
#include "render/passes/passes.h"

rst_result rst_request_edges(const rst_draw_list *list)
{
    for (size_t i = 0; i < list->item_count; i++) {
        rst_geometry *geometry = list->items[i].geometry;
        if (geometry->topology == RST_MODEL_TRIANGLES &&
            !rst_geometry_find_edges(list->ctx, geometry)) {
            return rst_out_of_memory(list->ctx);
        }
    }
    return RST_OK;
}

/* The eye in an item's own space: the point (x, y, z) / w, or a direction if w is 0. */
static dvec3 local_eye(const rst_frame_camera *camera, const rst_affine *world, double *w)
{
    const dvec3 eye = camera->orthographic ? rst_camera_column(camera, RST_BACK)
                                           : dvec3_subtract(rst_camera_column(camera, RST_EYE),
                                                            rst_affine_axis(world, 3));
    const double determinant = rst_affine_determinant(world);
    *w = camera->orthographic ? 0 : fabs(determinant);
    return dvec3_scale(rst_affine_adjugate(world, eye), determinant < 0 ? -1 : 1);
}

static rst_result submit_item(const rst_scene_view *view, const rst_draw_item *item, uint32_t color,
                              rst_view *target)
{
    const rst_geometry *geometry = item->geometry;
    double w;
    const dvec3 eye = local_eye(&view->camera, &item->world, &w);
    const bool culled = !item->material->double_sided && !view->two_sided &&
                        item->mirrored == (rst_affine_determinant(&item->world) < 0);
    const size_t count = rst_visible_edges(geometry, eye, w, culled, NULL);
    if (count == 0) {
        return RST_OK;
    }
    uint32_t *indices = rst_view_allocate(target, count * sizeof *indices);
    if (!indices) {
        return rst_out_of_memory(view->list->ctx);
    }
    rst_visible_edges(geometry, eye, w, culled, indices);
    const rst_mat4 matrix = rst_clip_matrix(view, &item->world);
    const rst_vertex_array arrays[] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, geometry->mesh.positions},
        {RST_ATTRIBUTE_DIFFUSE, RST_ARGB, 4, &color, RST_CONSTANT, .copy = true}};
    const rst_array_draw draw = {RST_LINES, geometry->mesh.vertex_count,
                                 arrays,    RST_COUNT(arrays),
                                 indices,   sizeof *indices,
                                 count,     .matrix = &matrix};
    return rst_view_draw_arrays(target, &draw);
}

rst_result rst_submit_edges(const rst_scene_pass *pass, uint32_t color, float width,
                            rst_view *target)
{
    const rst_draw_list *list = pass->view->list;
    rst_state state = pass->state;
    state.depth = RST_DEPTH_TEST_ONLY;
    state.depth_compare = RST_NEARER_WINS;
    state.keep = RST_KEEP_PLANES;
    state.line_width = width;
    RST_TRY(rst_view_set_state(target, &state));
    rst_scene_view wide = *pass->view; /* the lines of an item just outside reach into it */
    wide.line_width = width;
    wide = rst_scene_view_crop(&wide, 0, 0, wide.camera.width, wide.camera.height);
    for (size_t i = 0; i < list->item_count; i++) {
        const rst_draw_item *item = &list->items[i];
        if (item->geometry->topology == RST_MODEL_TRIANGLES && rst_scene_view_sees(&wide, item)) {
            RST_TRY(submit_item(pass->view, item, color, target));
        }
    }
    return RST_OK;
}
