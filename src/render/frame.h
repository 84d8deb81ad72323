/* A scene and a camera become a frame.
 *
 * draw_list.c lists the scene's visible parts, and framing.c aims a camera at them: the two make a
 * view (view.h). plan.c chooses the passes (passes/), and frame.c runs them over that view, in
 * regions (regions.h) if it is large. A pass records its draws through submit.c, which compiles
 * each material into a variant (variants.c): a state, two of the shaders in shading/ and their
 * uniforms. styles/ has the style that draws on another device. */
#ifndef RST_RENDER_FRAME_H
#define RST_RENDER_FRAME_H

#include "render/outputs.h"
#include "render/passes/passes.h"
#include "render/splats/splats.h"
#include "render/styles/palette.h"

/* What the passes keep from frame to frame. Start with `submitter.ctx`, and zeros elsewhere. */
typedef struct rst_frame_passes {
    rst_submitter submitter;
    rst_shadow_maps shadows;
    rst_ground_shadow ground;
    rst_occlusion occlusion;
    rst_refraction refraction;
    rst_splat_buffers splats;
    rst_backdrop backdrop;
    rst_palette_style palette;
    rst_output_memory outputs;
} rst_frame_passes;

/* Requests the resources of the passes that the shot needs. `in_series` says that other frames came
 * before it, so that work which pays only over several is worth doing. */
rst_result rst_frame_request(const rst_scene_view *view, const rst_shot *shot, bool in_series);

/* Once they are loaded, fills in the frame's outputs and `blank`. */
rst_result rst_frame_draw(rst_frame_passes *passes, const rst_scene_view *view,
                          const rst_shot *shot, rst_frame_arrays arrays, rst_frame *frame);
void rst_frame_passes_release(rst_frame_passes *passes);

#endif
