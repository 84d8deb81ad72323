/* The wire style's lines, over the clay surfaces that hide those behind. */
#include "render/styles/styles.h"

#define EDGE_LIFT 2.0 /* pixels by which lines come forward, to clear the surface they lie on */

/* Moves what is drawn next along the lines of sight, so that it lands on the same pixels. */
static rst_result lift_toward_eye(const rst_scene_view *view, rst_render_target *target)
{
    const rst_frame_camera *camera = &view->camera;
    const double lift =
        RST_MIN(EDGE_LIFT / camera->fy / (camera->orthographic ? view->list->radius : 1), 0.05);
    rst_mat4 matrix = target->matrices.view;
    if (camera->orthographic) {
        matrix.m[14] += (float)lift;
    } else {
        for (int i = 0; i < 16; i++) {
            matrix.m[i] *= i % 4 == 3 ? 1 : (float)(1 - lift);
        }
    }
    return rst_stack_load(rst_view_camera(target->view), &matrix);
}

rst_result rst_wire_submit(rst_submitter *submitter, const rst_scene_pass *surfaces,
                           rst_render_target *target)
{
    const rst_scene_pass edges = {RST_PASS_EDGES, surfaces->view, surfaces->lighting};
    RST_TRY(lift_toward_eye(edges.view, target));
    return rst_submit(submitter, &edges, target);
}
