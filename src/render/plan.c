#include "render/plan.h"

#include "render/outputs.h"

enum {
    /* The palette device may keep a colour and a depth for every sample. That style has no use for
     * the memory of shadows, occlusion and refraction. */
    MOST_PALETTE_SAMPLES = 1 << 24
};

static void plan_color(const rst_draw_list *list, const rst_shot *shot, rst_frame_plan *plan)
{
    static const rst_pass_kind kinds[] = {[RST_STYLE_PBR] = RST_PASS_PBR,
                                          [RST_STYLE_CLASSIC] = RST_PASS_CLASSIC,
                                          [RST_STYLE_PALETTE] = RST_PASS_PALETTE,
                                          [RST_STYLE_WIRE] = RST_PASS_CLAY};
    const rst_draw_traits *has = &list->has;
    const bool pbr = shot->style == RST_STYLE_PBR, palette = shot->style == RST_STYLE_PALETTE;
    plan->kind = kinds[shot->style];
    plan->supersample = shot->icon ? 1 : RST_MAX(shot->supersample, 1);
    plan->skybox = shot->skybox && !palette;
    plan->eye_dome = shot->depth_shading || (!palette && rst_needs_eye_dome(list));
    plan->refracts = pbr && has->glass;
    /* What is unlit bypasses the tone map, so with any of it the tone map must come first. */
    plan->hdr = pbr && has->blended && !has->unlit && !shot->edges;
    plan->composite = !plan->skybox && (shot->background_picture || shot->has_gradient ||
                                        ((plan->hdr || plan->refracts) && shot->background >> 24));
}

static void plan_surfaces(const rst_draw_list *list, const rst_shot *shot, rst_frame_plan *plan)
{
    const rst_draw_traits *has = &list->has;
    const uint32_t outputs = plan->outputs;
    const bool color = outputs & RST_OUTPUT_COLOR, palette = plan->kind == RST_PASS_PALETTE;
    plan->gbuffer_outputs =
        (outputs & RST_GBUFFER_OUTPUTS) |
        (plan->eye_dome || outputs & RST_OUTPUT_POSITIONS ? RST_OUTPUT_DEPTH : 0) |
        (outputs & RST_OUTPUT_CLASSES ? RST_OUTPUT_IDS : 0);
    if (has->splats) { /* the palette style draws them as points */
        plan->splat_outputs = (outputs | plan->gbuffer_outputs) & ~(palette ? RST_OUTPUT_COLOR : 0);
        plan->only_splats = !has->meshes && !palette && !plan->skybox && !(color && shot->shadow);
        plan->gbuffer_outputs |= plan->only_splats || !plan->splat_outputs ? 0 : RST_OUTPUT_DEPTH;
    }
    plan->gbuffer_outputs |= plan->gbuffer_outputs && has->blended ? RST_OUTPUT_DEPTH : 0;
    /* Those surfaces have other outlines in colour than they have for depths and picks. */
    plan->fused = color && plan->kind == RST_PASS_PBR && plan->gbuffer_outputs &&
                  plan->supersample == 1 && !has->cutouts && !list->primitives[RST_MODEL_POINTS];
}

static void plan_regions(const rst_scene_view *view, const rst_shot *shot, rst_frame_plan *plan)
{
    const int32_t width = view->camera.width, height = view->camera.height;
    const int n = plan->supersample;
    const bool over_meshes = plan->splat_outputs && !plan->only_splats;
    plan->supersampled_bytes = n > 1 && !plan->only_splats ? 4 * (size_t)n * n : 0;
    plan->gbuffer_bytes = plan->only_splats ? 0
                                            : rst_gbuffer_scratch_bytes(plan->gbuffer_outputs,
                                                                        view->list->has.blended);
    plan->splat_bytes = over_meshes ? sizeof(float) : 0;
    const size_t working = plan->supersampled_bytes + plan->gbuffer_bytes + plan->splat_bytes;
    const size_t hidden = rst_outputs_pixel_bytes(plan->gbuffer_outputs & ~plan->outputs);

    const double pixels = (double)width * height;
    const double palette_pixels = plan->kind == RST_PASS_PALETTE && !shot->icon
                                      ? (double)MOST_PALETTE_SAMPLES / (shot->samples * n * n)
                                      : pixels;
    const bool details = plan->refracts && rst_refraction_needs_detail(view->list, n * n * pixels);
    int32_t side = RST_MAX_SIZE;
    if (pixels * (double)(working + hidden) > RST_SCRATCH_BYTES || pixels > palette_pixels ||
        details) {
        const size_t bytes = working + hidden + rst_outputs_pixel_bytes(plan->outputs);
        side = (int32_t)sqrt(RST_MIN((double)RST_SCRATCH_BYTES / (double)bytes, palette_pixels));
        side = details ? RST_MIN(side, RST_MOST_DETAIL_SIDE / n) : side;
    }
    /* Splats look at the depths of a pixel's neighbours. */
    const int32_t overlap = (plan->eye_dome ? rst_eye_dome_reach(view) : 0) + over_meshes;
    plan->regions = rst_cut_regions(width, height, overlap, side);
}

void rst_plan_frame(const rst_scene_view *view, const rst_shot *shot, rst_frame_plan plans[2])
{
    plans[0] = (rst_frame_plan){shot->outputs & ~RST_OUTPUT_LINEAR, RST_PASS_PBR, 1};
    plans[1] = (rst_frame_plan){shot->outputs & RST_OUTPUT_LINEAR, RST_PASS_PBR, 1, shot->skybox,
                                .refracts = view->list->has.glass};
    if (shot->outputs & RST_OUTPUT_COLOR) {
        plan_color(view->list, shot, &plans[0]);
    }
    for (rst_frame_plan *plan = plans; plan < plans + 2; plan++) {
        if (plan->outputs) {
            plan_surfaces(view->list, shot, plan);
            plan_regions(view, shot, plan);
        }
    }
}
