/* The passes of a frame, in order. rst_frame_draw is the list. */
#include "render/frame.h"

#include "render/lighting.h"

#include <stdlib.h>

#define EDGE_WIDTH_PER_SIDE (1.0f / 512) /* by default; and one pixel at least */

/* What a shot and its scene need. */
typedef struct frame_plan {
    rst_pass_kind kind; /* of the colour pass */
    int supersample;
    bool skybox, eye_dome, refracts;
    bool hdr;       /* surfaces are blended before the tone map */
    bool composite; /* the backdrop is laid under the finished picture, and not drawn over */
    uint32_t gbuffer_outputs;
    bool fused; /* the colour pass writes them */
    uint32_t splat_outputs;
    bool only_splats; /* no other pass has anything to draw */
} frame_plan;

static frame_plan plan_frame(const rst_draw_list *list, const rst_shot *shot)
{
    static const rst_pass_kind kinds[] = {[RST_STYLE_PBR] = RST_PASS_PBR,
                                          [RST_STYLE_CLASSIC] = RST_PASS_CLASSIC,
                                          [RST_STYLE_PALETTE] = RST_PASS_PALETTE,
                                          [RST_STYLE_WIRE] = RST_PASS_CLAY};
    const rst_draw_traits *has = &list->has;
    const bool color = shot->outputs & RST_OUTPUT_COLOR,
               pbr = color && shot->style == RST_STYLE_PBR;
    const bool palette = shot->style == RST_STYLE_PALETTE;
    frame_plan plan = {
        .kind = kinds[shot->style],
        .supersample = shot->icon ? 1 : RST_MAX(shot->supersample, 1),
        .skybox = shot->skybox && !palette,
        .eye_dome = color && (shot->depth_shading || (!palette && rst_needs_eye_dome(list))),
        .refracts = pbr && has->glass,
        /* What is unlit bypasses the tone map, so with any of it the tone map must come first. */
        .hdr = pbr && has->blended && !has->unlit && !shot->edges,
    };
    plan.composite = color && !plan.skybox &&
                     (shot->background_picture || shot->has_gradient ||
                      ((plan.hdr || plan.refracts) && shot->background >> 24));
    plan.gbuffer_outputs =
        (shot->outputs & RST_GBUFFER_OUTPUTS) |
        (plan.eye_dome || shot->outputs & RST_OUTPUT_POSITIONS ? RST_OUTPUT_DEPTH : 0) |
        (shot->outputs & RST_OUTPUT_CLASSES ? RST_OUTPUT_IDS : 0);
    if (has->splats) { /* the palette style draws them as points */
        plan.splat_outputs =
            (shot->outputs | plan.gbuffer_outputs) & ~(palette ? RST_OUTPUT_COLOR : 0);
        plan.only_splats = !has->meshes && !palette && !plan.skybox && !shot->shadow;
        plan.gbuffer_outputs |= plan.only_splats ? 0 : RST_OUTPUT_DEPTH;
    }
    plan.gbuffer_outputs |= plan.gbuffer_outputs && has->blended ? RST_OUTPUT_DEPTH : 0;
    /* Those surfaces have other outlines in colour than they have for depths and picks. */
    plan.fused = pbr && plan.gbuffer_outputs && plan.supersample == 1 && !has->cutouts &&
                 !list->primitives[RST_MODEL_POINTS];
    return plan;
}

static rst_scene_view color_view(const rst_scene_view *view, const frame_plan *plan)
{
    const int n = plan->supersample;
    return rst_scene_view_resample(view, n, n * view->camera.width, n * view->camera.height, 0);
}

rst_result rst_frame_request(const rst_scene_view *view, const rst_shot *shot)
{
    const frame_plan plan = plan_frame(view->list, shot);
    if (shot->outputs & RST_OUTPUT_COLOR) {
        const rst_scene_view large = color_view(view, &plan);
        RST_TRY(rst_resources_request(&large, plan.kind, plan.fused ? plan.gbuffer_outputs : 0));
        RST_TRY(shot->edges && plan.kind != RST_PASS_PALETTE ? rst_request_edges(view->list)
                                                             : RST_OK);
    }
    if (shot->outputs & RST_OUTPUT_LINEAR) {
        RST_TRY(rst_resources_request(view, RST_PASS_PBR, 0));
    }
    /* Shadows and flow need only cut-outs, which this has too. */
    return plan.fused ? RST_OK
                      : rst_resources_request(view, RST_PASS_GBUFFER, plan.gbuffer_outputs);
}

/* What the PBR shader reads: lights, their shadow maps, the ambient occlusion, and what lies behind
 * glass. */
static rst_result prepare_light(rst_frame_passes *passes, const rst_shot *shot,
                                const rst_color_desc *color, const rst_texture *backdrop,
                                rst_lighting *lighting)
{
    rst_submitter *submitter = &passes->submitter;
    const rst_scene_view *view = color->pass.view;
    RST_TRY(rst_place_lights(submitter, view, shot, lighting));
    const bool ambient = lighting->environment.strength > 0;
    const bool key_light = shot->shadow && ambient && !lighting->environment.picture;
    RST_TRY(rst_shadow_map_pass(submitter, view, key_light, &passes->shadows, lighting));
    if (!shot->no_ao && view->list->has.lit_triangles && ambient) {
        RST_TRY(rst_occlusion_pass(submitter, view, &passes->occlusion, lighting));
    }
    lighting->behind.backdrop = backdrop;
    return view->list->has.glass
               ? rst_refraction_pass(submitter, color, &passes->refraction, lighting)
               : RST_OK;
}

static rst_color_desc describe_color(const rst_scene_view *view, const rst_shot *shot,
                                     const frame_plan *plan, const rst_lighting *lighting,
                                     uint8_t *pixels)
{
    const float side = (float)RST_MIN(shot->width, shot->height);
    const float edge_width =
        shot->edge_width > 0 ? shot->edge_width : RST_MAX(side * EDGE_WIDTH_PER_SIDE, 1);
    rst_color_desc color = {
        .pass = {plan->kind, view, lighting},
        .target = {view->camera.width, view->camera.height, pixels, .samples = shot->samples,
                   .linear = !plan->hdr, .hdr = plan->hdr},
        .background = plan->composite || plan->skybox || plan->splat_outputs & RST_OUTPUT_COLOR
                          ? 0
                          : shot->background,
        .sky = plan->skybox ? lighting : NULL,
        .edge_color = shot->edge_color,
        .edge_width = shot->edges ? edge_width * (float)plan->supersample : 0,
    };
    if (plan->hdr) {
        color.target.tone_map = (rst_tone_map){
            RST_SELECT_KERNELS(rst_scene_fragments, rst_context_isa(view->list->ctx))->tone_map,
            lighting};
    }
    return color;
}

static rst_result draw_color(rst_frame_passes *passes, const rst_scene_view *view,
                             const rst_shot *shot, const frame_plan *plan,
                             const rst_gbuffer_desc *gbuffer, uint8_t *pixels)
{
    rst_submitter *submitter = &passes->submitter;
    rst_lighting lighting = rst_basic_lighting(view, shot);
    rst_color_desc color = describe_color(view, shot, plan, &lighting, pixels);
    if (view->has_ground) {
        RST_TRY(rst_ground_shadow_pass(submitter, view, &passes->ground));
        color.ground = &passes->ground;
    }
    if (plan->kind == RST_PASS_PALETTE) {
        return rst_palette_style_draw(&passes->palette, &color, shot->icon);
    }
    if (plan->kind == RST_PASS_PBR) {
        RST_TRY(prepare_light(passes, shot, &color,
                              plan->composite ? passes->backdrop.texture : NULL, &lighting));
        lighting.maps_tones = !plan->hdr;
    }
    rst_lighting sky; /* the other styles have no use for the environment but this */
    if (plan->skybox && plan->kind != RST_PASS_PBR) {
        RST_TRY(rst_place_lights(submitter, view, shot, &sky));
        color.sky = &sky;
    }
    RST_TRY(plan->fused ? rst_gbuffer_attach(&passes->gbuffer, gbuffer, &color.pass, &color.target)
                        : RST_OK);
    RST_TRY(rst_color_pass(submitter, &color));
    return plan->fused ? rst_gbuffer_resolve(submitter, view, &lighting, gbuffer, &passes->gbuffer)
                       : RST_OK;
}

static rst_result draw_supersampled(rst_frame_passes *passes, const rst_scene_view *view,
                                    const rst_shot *shot, const frame_plan *plan, uint8_t *pixels)
{
    const rst_scene_view large = color_view(view, plan);
    if (!rst_buffer_reserve(view->list->ctx, &passes->supersampled,
                            4 * (size_t)large.camera.width * large.camera.height)) {
        return rst_out_of_memory(view->list->ctx);
    }
    RST_TRY(draw_color(passes, &large, shot, plan, NULL, passes->supersampled.data));
    rst_downsample_pass(view->list->ctx, passes->supersampled.data, plan->supersample, shot->width,
                        shot->height, pixels);
    return RST_OK;
}

static rst_result draw_linear(rst_frame_passes *passes, const rst_scene_view *view,
                              const rst_shot *shot, rst_vec4 *out)
{
    rst_lighting lighting;
    const rst_color_desc color = {
        .pass = {RST_PASS_PBR, view, &lighting},
        .target = {shot->width, shot->height, out, .format = RST_FORMAT_RGBA32F,
                   .samples = shot->samples, .hdr = true},
        .sky = shot->skybox ? &lighting : NULL,
    };
    RST_TRY(prepare_light(passes, shot, &color, NULL, &lighting));
    lighting.maps_tones = false;
    return rst_color_pass(&passes->submitter, &color);
}

/* A background that is partly transparent may come back a little rounded. */
static bool differs_from_background(const uint8_t *pixels, size_t count, uint32_t background)
{
    if (memcmp(pixels, pixels + 4, 4 * (count - 1)) != 0) {
        return true;
    }
    int difference = abs(pixels[3] - (int)(background >> 24));
    for (int c = 0; c < 3; c++) {
        difference += abs(pixels[c] - (int)(background >> (16 - 8 * c) & 255)) * pixels[3] / 255;
    }
    return difference > 1;
}

/* Before the backdrop is composited. Where no output can tell, as when a model may have the very
 * colour of the background, it draws ids. */
static rst_result find_blank(rst_frame_passes *passes, const rst_scene_view *view,
                             const rst_shot *shot, const frame_plan *plan, rst_frame_arrays arrays,
                             bool *blank)
{
    const size_t count = (size_t)shot->width * shot->height;
    const uint32_t background = plan->composite ? 0 : shot->background;
    const bool color_tells = shot->outputs & RST_OUTPUT_COLOR && !plan->skybox;
    uint32_t telling =
        plan->gbuffer_outputs & (RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS | RST_OUTPUT_IDS);
    *blank = !(color_tells && differs_from_background(arrays.pixels, count, background));
    if (*blank && !telling && !(color_tells && background >> 24 == 0)) {
        telling = RST_OUTPUT_IDS;
        RST_TRY(rst_outputs_provide(view->list->ctx, &passes->outputs, shot, telling, &arrays));
        RST_TRY(rst_gbuffer_pass(&passes->submitter, view, NULL,
                                 &(rst_gbuffer_desc){telling, false, &arrays}, &passes->gbuffer));
    }
    *blank = *blank && !(telling && rst_output_shows(&arrays, telling, count));
    return RST_OK;
}

static rst_result draw_meshes(rst_frame_passes *passes, const rst_scene_view *view,
                              const rst_shot *shot, const frame_plan *plan, rst_frame_arrays arrays)
{
    rst_submitter *submitter = &passes->submitter;
    const rst_lighting unlit = rst_basic_lighting(view, shot);
    const rst_gbuffer_desc gbuffer = {plan->gbuffer_outputs, shot->camera_normals, &arrays,
                                      view->list->has.blended};
    if (shot->outputs & RST_OUTPUT_COLOR) {
        RST_TRY(plan->supersample > 1
                    ? draw_supersampled(passes, view, shot, plan, arrays.pixels)
                    : draw_color(passes, view, shot, plan, &gbuffer, arrays.pixels));
    }
    if (shot->outputs & RST_OUTPUT_LINEAR) {
        RST_TRY(draw_linear(passes, view, shot, arrays.linear));
    }
    if (plan->gbuffer_outputs && !plan->fused) {
        RST_TRY(rst_gbuffer_pass(submitter, view, &unlit, &gbuffer, &passes->gbuffer));
    }
    if (shot->outputs & RST_OUTPUT_FLOW) {
        RST_TRY(rst_flow_pass(submitter, view, &unlit, shot->previous_camera, arrays.flow));
    }
    return RST_OK;
}

rst_result rst_frame_draw(rst_frame_passes *passes, const rst_scene_view *view,
                          const rst_shot *shot, rst_frame_arrays arrays, rst_frame *frame)
{
    rst_submitter *submitter = &passes->submitter;
    rst_context *ctx = submitter->ctx;
    const frame_plan plan = plan_frame(view->list, shot);
    rst_arena_reset(&submitter->arena);
    RST_TRY(rst_outputs_provide(ctx, &passes->outputs, shot, shot->outputs | plan.gbuffer_outputs,
                                &arrays));

    if (plan.composite) {
        RST_TRY(rst_backdrop_pass(ctx, shot, plan.refracts, &passes->backdrop));
    }
    RST_TRY(plan.only_splats ? RST_OK : draw_meshes(passes, view, shot, &plan, arrays));
    bool splats_seen = false;
    if (plan.splat_outputs) {
        const rst_splat_desc splats = {
            plan.splat_outputs,   arrays,
            !plan.only_splats,    plan.composite || plan.skybox ? 0 : shot->background,
            shot->camera_normals, shot->previous_camera};
        RST_TRY(rst_splat_pass(&passes->splats, view, &splats, &splats_seen));
    }
    if (plan.eye_dome) {
        rst_eye_dome_pass(&view->camera, arrays.depth, arrays.pixels);
    }
    RST_TRY(splats_seen ? RST_OK : find_blank(passes, view, shot, &plan, arrays, &frame->blank));
    if (plan.composite) {
        rst_composite_pass(ctx, &passes->backdrop, shot->width, shot->height, arrays.pixels);
    }
    rst_outputs_publish(&arrays, shot->outputs, frame);
    return RST_OK;
}

void rst_frame_passes_release(rst_frame_passes *passes)
{
    const rst_context *ctx = passes->submitter.ctx;
    rst_shadow_maps_release(ctx, &passes->shadows);
    rst_ground_shadow_release(ctx, &passes->ground);
    rst_occlusion_release(ctx, &passes->occlusion);
    rst_refraction_release(ctx, &passes->refraction);
    rst_gbuffer_release(ctx, &passes->gbuffer);
    rst_splat_buffers_release(ctx, &passes->splats);
    rst_backdrop_release(ctx, &passes->backdrop);
    rst_palette_style_release(ctx, &passes->palette);
    rst_buffer_free(ctx, &passes->supersampled);
    rst_outputs_release(ctx, &passes->outputs);
    rst_submitter_release(&passes->submitter);
}
