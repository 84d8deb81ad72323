#include "render/passes/passes.h"

static rst_result record(rst_submitter *submitter, const rst_color_desc *desc,
                         rst_render_target *target)
{
    RST_TRY(rst_submit(submitter, &desc->pass, target));
    if (desc->ground) {
        RST_TRY(rst_ground_shadow_draw(submitter->ctx, desc->ground, target));
    }
    return desc->overlay ? desc->overlay(submitter, &desc->pass, target) : RST_OK;
}

rst_result rst_color_pass(rst_submitter *submitter, const rst_color_desc *desc,
                          rst_render_target *target)
{
    const rst_target_desc linear = {desc->samples, 0, desc->background, true, desc->pixels};
    RST_TRY(rst_target_begin(target, desc->pass.view, &linear));
    return rst_target_end(target, record(submitter, desc, target));
}
