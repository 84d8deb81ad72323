#include "render/passes/passes.h"

/* One triangle that covers the picture, behind everything. */
static rst_result submit_sky(rst_submitter *submitter, const rst_lighting *lighting,
                             rst_view *target)
{
    static const rst_vec2 corners[3] = {{-1, -1}, {3, -1}, {-1, 3}};
    static const rst_mat4 in_place = RST_MAT4_IDENTITY;
    rst_shader *shader = rst_arena_alloc(submitter->ctx, &submitter->pass_arena, sizeof *shader);
    if (!shader) {
        return rst_out_of_memory(submitter->ctx);
    }
    *shader =
        (rst_shader){RST_SELECT_KERNELS(rst_scene_fragments, rst_context_isa(submitter->ctx))->sky,
                     .inputs = RST_INPUT_POSITION, .opaque = true};
    const rst_state state = {.shader = shader,
                             .uniforms = lighting,
                             .cull = RST_CULL_NONE,
                             .depth = RST_DEPTH_OFF,
                             .blend = RST_BLEND_OFF,
                             .keep = RST_KEEP_PLANES};
    const rst_vertex_array positions = {RST_ATTRIBUTE_POSITION, RST_FLOAT, 2, corners};
    RST_TRY(rst_view_set_state(target, &state));
    return rst_view_draw_arrays(
        target, &(rst_array_draw){RST_TRIANGLES, 3, &positions, 1, .matrix = &in_place});
}

static rst_result record(rst_submitter *submitter, const rst_color_desc *desc, rst_view *target)
{
    rst_scene_pass pass = desc->pass;
    const rst_scene_view *view = pass.view;
    const bool wires = pass.kind == RST_PASS_CLAY;
    const bool lines = wires || view->list->primitives[RST_MODEL_LINES];
    const bool points =
        view->list->primitives[RST_MODEL_POINTS] && view->list->primitives[RST_MODEL_TRIANGLES];
    const float widest = RST_MAX(
        RST_MAX(lines ? view->line_width : 0, points ? rst_point_size(view) : 0), desc->edge_width);
    pass.state.line_tolerance = widest > 0 ? 0.5f * widest + 0.5f : 0;
    if (desc->sky) {
        RST_TRY(submit_sky(submitter, desc->sky, target));
    }
    RST_TRY(rst_submit(submitter, &pass, target));
    if (desc->ground) {
        RST_TRY(rst_ground_shadow_draw(
            desc->ground, view, view->list->has.blended ? RST_STATE_SORT_FRAGMENTS : 0, target));
    }
    if (wires) {
        pass.kind = RST_PASS_WIRES;
        RST_TRY(rst_submit(submitter, &pass, target));
    }
    return desc->edge_width > 0
               ? rst_submit_edges(&pass, desc->edge_color, desc->edge_width, target)
               : RST_OK;
}

rst_result rst_color_pass(rst_submitter *submitter, const rst_color_desc *desc)
{
    rst_render_target *target = &submitter->target;
    RST_TRY(rst_target_configure(submitter->ctx, target, desc->target));
    RST_TRY(rst_begin_pass(submitter, (rst_viewport){0}, desc->background));
    return rst_target_end(target, record(submitter, desc, target->view));
}
