/* Which passes a shot and its scene need, and in how many regions. */
#ifndef RST_RENDER_PLAN_H
#define RST_RENDER_PLAN_H

#include "render/passes/passes.h"
#include "render/regions.h"

typedef struct rst_frame_plan {
    uint32_t outputs;   /* RST_OUTPUT_LINEAR alone, or any of the others */
    rst_pass_kind kind; /* of the colour pass, which also draws the linear output */
    int supersample;
    bool skybox, eye_dome, refracts;
    bool hdr;       /* surfaces are blended before the tone map */
    bool composite; /* the backdrop is laid under the finished picture, and not drawn over */
    uint32_t gbuffer_outputs; /* with those that only other passes read */
    bool fused;               /* the colour pass writes them */
    uint32_t splat_outputs;
    bool only_splats; /* no other pass has anything to draw */

    rst_regions regions;
    /* For each of a region's pixels: bytes of scratch memory beside its arrays. */
    size_t supersampled_bytes, gbuffer_bytes, splat_bytes;
} rst_frame_plan;

/* The linear output has lighting of its own, so it is planned and drawn apart from the rest. Either
 * plan may have no outputs. */
void rst_plan_frame(const rst_scene_view *view, const rst_shot *shot, rst_frame_plan plans[2]);

#endif
