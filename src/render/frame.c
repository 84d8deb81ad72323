/* The passes of a frame, in order: rst_frame_draw, then prepare_light and draw_region. */
#include "render/frame.h"

#include "render/lighting.h"
#include "render/plan.h"

#include <stdlib.h>

#define EDGE_WIDTH_PER_SIDE (1.0f / 512) /* by default; and one pixel at least */
#define LIT_OUTPUTS (RST_OUTPUT_COLOR | RST_OUTPUT_LINEAR)

/* One plan, being drawn. */
typedef struct frame_job {
    rst_frame_passes *passes;
    const rst_scene_view *view;
    const rst_shot *shot;
    const rst_frame_plan *plan;

    /* For the colour of the whole picture, which is larger if it is supersampled. */
    rst_scene_view large;
    rst_lighting lighting; /* the other styles than PBR have a use for it only as a skybox */
} frame_job;

/* Where one region is drawn. */
typedef struct region_memory {
    rst_frame_arrays arrays;
    uint8_t *supersampled;
    float *gbuffer, *splats;
} region_memory;

static rst_scene_view color_view(const rst_scene_view *view, const rst_frame_plan *plan)
{
    const int n = plan->supersample;
    return rst_scene_view_resample(view, n, n * view->camera.width, n * view->camera.height, 0);
}

static rst_result request(const rst_scene_view *view, const rst_frame_plan *plan)
{
    if (plan->outputs & LIT_OUTPUTS) {
        const rst_scene_view large = color_view(view, plan);
        RST_TRY(rst_resources_request(&large, plan->kind, plan->fused ? plan->gbuffer_outputs : 0));
    }
    /* Shadows and flow need only cut-outs, which this has too. */
    return plan->fused || !plan->outputs
               ? RST_OK
               : rst_resources_request(view, RST_PASS_GBUFFER, plan->gbuffer_outputs);
}

rst_result rst_frame_request(const rst_scene_view *view, const rst_shot *shot, bool in_series)
{
    rst_frame_plan plans[2];
    rst_plan_frame(view, shot, plans);
    RST_TRY(request(view, &plans[0]));
    RST_TRY(request(view, &plans[1]));
    const bool in_regions = plans[0].regions.count > 1 || plans[1].regions.count > 1;
    if (in_series || in_regions) {
        rst_resources_request_clusters(view, in_regions);
    }
    return shot->edges && shot->outputs & RST_OUTPUT_COLOR && shot->style != RST_STYLE_PALETTE
               ? rst_request_edges(view->list)
               : RST_OK;
}

/* All but where the pixels go. */
static rst_color_desc describe_color(const frame_job *job, const rst_scene_view *view,
                                     const rst_lighting *lighting)
{
    const rst_shot *shot = job->shot;
    const rst_frame_plan *plan = job->plan;
    rst_color_desc color = {
        .pass = {plan->kind, view, lighting},
        .target = {view->camera.width, view->camera.height, .samples = shot->samples},
        .sky = plan->skybox ? lighting : NULL,
    };
    if (plan->outputs & RST_OUTPUT_LINEAR) {
        color.target.format = RST_FORMAT_RGBA32F;
        color.target.hdr = true;
        return color;
    }
    const float side = (float)RST_MIN(shot->width, shot->height);
    const float edge_width =
        shot->edge_width > 0 ? shot->edge_width : RST_MAX(side * EDGE_WIDTH_PER_SIDE, 1);
    const bool clear = plan->composite || plan->skybox || plan->splat_outputs & RST_OUTPUT_COLOR;
    color.background = clear ? 0 : shot->background;
    color.ground = view->has_ground ? &job->passes->ground : NULL;
    color.edge_color = shot->edge_color;
    color.edge_width = shot->edges ? edge_width * (float)plan->supersample : 0;
    color.target.linear = !plan->hdr;
    color.target.hdr = plan->hdr;
    if (plan->hdr) {
        color.target.tone_map = (rst_tone_map){
            RST_SELECT_KERNELS(rst_scene_fragments, rst_context_isa(view->list->ctx))->tone_map,
            lighting};
    }
    return color;
}

/* What the colour of all regions reads: the shadow on the ground and, for the PBR shader, the
 * lights, their shadow maps, the ambient occlusion, and what lies behind glass. */
static rst_result prepare_light(frame_job *job)
{
    rst_frame_passes *passes = job->passes;
    rst_submitter *submitter = &passes->submitter;
    const rst_frame_plan *plan = job->plan;
    const rst_shot *shot = job->shot;
    const rst_scene_view *view = &job->large;
    rst_lighting *lighting = &job->lighting;
    job->large = color_view(job->view, plan);
    if (view->has_ground && plan->outputs & RST_OUTPUT_COLOR) {
        RST_TRY(rst_ground_shadow_pass(submitter, view, &passes->ground));
    }
    if (plan->kind != RST_PASS_PBR && !plan->skybox) {
        return RST_OK;
    }
    RST_TRY(rst_place_lights(submitter, view, shot, lighting));
    if (plan->kind != RST_PASS_PBR) {
        return RST_OK;
    }
    const bool ambient = lighting->environment.strength > 0;
    const bool key_light = shot->shadow && ambient && !lighting->environment.picture;
    lighting->maps_tones = !plan->hdr && plan->outputs & RST_OUTPUT_COLOR;
    RST_TRY(rst_shadow_map_pass(submitter, view, key_light, &passes->shadows, lighting));
    if (!shot->no_ao && view->list->has.lit_triangles && ambient) {
        RST_TRY(rst_occlusion_pass(submitter, view, &passes->occlusion, lighting));
    }
    if (plan->refracts) {
        const rst_color_desc color = describe_color(job, view, lighting);
        lighting->behind.backdrop = plan->composite ? &passes->backdrop.source : NULL;
        RST_TRY(rst_refraction_pass(submitter, &color, &passes->refraction, lighting));
    }
    return RST_OK;
}

static rst_result find_memory(const frame_job *job, const rst_scene_view *view,
                              const rst_frame_arrays *whole, region_memory *memory)
{
    const rst_frame_plan *plan = job->plan;
    const bool alone = plan->regions.count == 1;
    const uint32_t in_scratch =
        (plan->outputs | plan->gbuffer_outputs) & ~(alone ? plan->outputs : 0);
    const size_t pixels = rst_round_up((size_t)view->camera.width * view->camera.height, 16);
    const size_t working = plan->supersampled_bytes + plan->gbuffer_bytes + plan->splat_bytes;
    char *scratch = rst_pass_scratch(&job->passes->submitter,
                                     pixels * (working + rst_outputs_pixel_bytes(in_scratch)));
    if (!scratch) {
        return rst_out_of_memory(view->list->ctx);
    }
    *memory = (region_memory){
        *whole, (uint8_t *)scratch, (float *)(scratch + pixels * plan->supersampled_bytes),
        (float *)(scratch + pixels * (plan->supersampled_bytes + plan->gbuffer_bytes))};
    rst_outputs_place(in_scratch, pixels, scratch + pixels * working, &memory->arrays);
    return RST_OK;
}

static rst_result draw_color(const frame_job *job, rst_color_desc color, rst_gbuffer *gbuffer,
                             const region_memory *memory)
{
    rst_submitter *submitter = &job->passes->submitter;
    const rst_frame_plan *plan = job->plan;
    const int n = plan->supersample;
    color.target.pixels = plan->outputs & RST_OUTPUT_LINEAR ? (void *)memory->arrays.linear
                          : n > 1                           ? memory->supersampled
                                                            : memory->arrays.pixels;
    if (plan->fused) {
        rst_gbuffer_attach(gbuffer, &color.pass, &color.target);
    }
    RST_TRY(plan->kind == RST_PASS_PALETTE
                ? rst_palette_style_draw(&job->passes->palette, &color, job->shot->icon)
                : rst_color_pass(submitter, &color));
    if (n > 1) {
        rst_downsample_pass(submitter->ctx, memory->supersampled, n, color.target.width / n,
                            color.target.height / n, memory->arrays.pixels);
    }
    return plan->fused
               ? rst_gbuffer_resolve(submitter, color.pass.view, color.pass.lighting, gbuffer)
               : RST_OK;
}

/* Fills in `memory`, and draws all but the splats there. */
static rst_result draw_meshes(const frame_job *job, const rst_scene_view *view,
                              const rst_frame_arrays *whole, region_memory *memory)
{
    rst_submitter *submitter = &job->passes->submitter;
    const rst_frame_plan *plan = job->plan;
    const rst_shot *shot = job->shot;
    const int n = plan->supersample;
    rst_scene_view large;
    rst_lighting lighting, basic;
    rst_color_desc color = {0};
    if (plan->outputs & LIT_OUTPUTS) {
        large = rst_scene_view_crop(&job->large, n * view->left, n * view->top,
                                    n * view->camera.width, n * view->camera.height);
        lighting = job->lighting;
        lighting.eye = rst_place_eye(&large);
        color = describe_color(job, &large, &lighting);
        if (plan->kind != RST_PASS_PBR) {
            basic = rst_basic_lighting(&large, shot);
            color.pass.lighting = &basic;
        }
    }
    if (plan->refracts) {
        RST_TRY(rst_refraction_detail_pass(submitter, &color, &job->passes->refraction, &lighting));
    }
    RST_TRY(find_memory(job, view, whole, memory));
    rst_gbuffer gbuffer = {plan->gbuffer_outputs, shot->camera_normals, &memory->arrays,
                           view->list->has.blended, memory->gbuffer};
    RST_TRY(plan->outputs & LIT_OUTPUTS ? draw_color(job, color, &gbuffer, memory) : RST_OK);

    const rst_lighting unlit = rst_basic_lighting(view, shot);
    if (plan->gbuffer_outputs && !plan->fused) {
        RST_TRY(rst_gbuffer_pass(submitter, view, &unlit, &gbuffer));
    }
    return plan->outputs & RST_OUTPUT_FLOW
               ? rst_flow_pass(submitter, view, &unlit, shot->previous_camera, memory->arrays.flow)
               : RST_OK;
}

static rst_result draw_region(const frame_job *job, rst_region region,
                              const rst_frame_arrays *whole, bool *splats_seen)
{
    const rst_frame_plan *plan = job->plan;
    const rst_shot *shot = job->shot;
    const rst_rect area = region.drawn;
    const rst_scene_view view = rst_scene_view_crop(job->view, area.left, area.top,
                                                    area.right - area.left, area.bottom - area.top);
    region_memory memory = {0};
    RST_TRY(plan->only_splats ? find_memory(job, &view, whole, &memory)
                              : draw_meshes(job, &view, whole, &memory));
    if (plan->splat_outputs) {
        const rst_splat_desc splats = {
            plan->splat_outputs,  memory.arrays,
            !plan->only_splats,   plan->composite || plan->skybox ? 0 : shot->background,
            shot->camera_normals, shot->previous_camera,
            memory.splats};
        RST_TRY(rst_splat_pass(&job->passes->splats, &view, &splats, splats_seen));
    }
    if (plan->eye_dome) {
        rst_eye_dome_pass(&view, memory.arrays.depth, memory.arrays.pixels);
    }
    if (plan->regions.count > 1) {
        rst_outputs_copy(view.list->ctx, plan->outputs, &memory.arrays, region, whole, shot->width);
    }
    return RST_OK;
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
 * colour of the background, a pass looks for surfaces. */
static rst_result find_blank(rst_frame_passes *passes, const rst_scene_view *view,
                             const rst_shot *shot, const rst_frame_plan *plan,
                             const rst_frame_arrays *arrays, bool *blank)
{
    const size_t count = (size_t)shot->width * shot->height;
    const uint32_t background = plan->composite ? 0 : shot->background;
    const bool color_tells = shot->outputs & RST_OUTPUT_COLOR && !plan->skybox;
    const bool sure = shot->outputs & (RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS | RST_OUTPUT_IDS) ||
                      (color_tells && background >> 24 == 0);
    bool shows = (color_tells && differs_from_background(arrays->pixels, count, background)) ||
                 rst_outputs_show(arrays, shot->outputs & RST_GBUFFER_OUTPUTS, count);
    RST_TRY(shows || sure ? RST_OK : rst_find_any_surface(&passes->submitter, view, &shows));
    *blank = !shows;
    return RST_OK;
}

rst_result rst_frame_draw(rst_frame_passes *passes, const rst_scene_view *view,
                          const rst_shot *shot, rst_frame_arrays arrays, rst_frame *frame)
{
    rst_context *ctx = passes->submitter.ctx;
    rst_frame_plan plans[2];
    rst_plan_frame(view, shot, plans);
    RST_TRY(rst_outputs_provide(ctx, &passes->outputs, shot, &arrays));
    if (plans[0].composite) {
        RST_TRY(rst_backdrop_pass(ctx, shot, plans[0].refracts, &passes->backdrop));
    }
    bool splats_seen = false;
    for (const rst_frame_plan *plan = plans; plan < plans + 2; plan++) {
        frame_job job = {passes, view, shot, plan};
        rst_arena_reset(&passes->submitter.arena);
        RST_TRY(plan->outputs & LIT_OUTPUTS && !plan->only_splats ? prepare_light(&job) : RST_OK);
        for (int32_t i = 0; i < plan->regions.count; i++) {
            RST_TRY(draw_region(&job, rst_region_at(&plan->regions, i), &arrays, &splats_seen));
        }
    }
    RST_TRY(splats_seen ? RST_OK : find_blank(passes, view, shot, plans, &arrays, &frame->blank));
    if (plans[0].composite) {
        rst_composite_pass(ctx, &passes->backdrop, shot->width, shot->height, arrays.pixels);
    }
    rst_outputs_publish(&arrays, shot->outputs, frame);
    return RST_OK;
}

void rst_frame_passes_release(rst_frame_passes *passes)
{
    const rst_context *ctx = passes->submitter.ctx;
    rst_shadow_maps_release(ctx, &passes->shadows);
    rst_ground_shadow_release(&passes->ground);
    rst_occlusion_release(ctx, &passes->occlusion);
    rst_refraction_release(&passes->refraction);
    rst_splat_buffers_release(ctx, &passes->splats);
    rst_backdrop_release(ctx, &passes->backdrop);
    rst_palette_style_release(ctx, &passes->palette);
    rst_outputs_release(ctx, &passes->outputs);
    rst_submitter_release(&passes->submitter);
}
