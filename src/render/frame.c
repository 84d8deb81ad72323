/* The passes of a frame, in order. */
#include "render/frame.h"

#include "render/lighting.h"

#include <stdlib.h>

static rst_pass_kind color_kind(rst_style style)
{
    static const rst_pass_kind kinds[] = {[RST_STYLE_PBR] = RST_PASS_PBR,
                                          [RST_STYLE_CLASSIC] = RST_PASS_CLASSIC,
                                          [RST_STYLE_PALETTE] = RST_PASS_PALETTE,
                                          [RST_STYLE_WIRE] = RST_PASS_CLAY};
    return kinds[style];
}

void rst_frame_request(const rst_scene_view *view, const rst_shot *shot)
{
    if (shot->outputs & RST_OUTPUT_COLOR) {
        rst_resources_request(view, color_kind(shot->style));
    }
    if (shot->outputs & RST_OUTPUT_COLOR && shot->shadow) {
        rst_resources_request(view, RST_PASS_SHADOW);
    }
    if (shot->outputs & ~RST_OUTPUT_COLOR) {
        const bool normals = shot->outputs & RST_OUTPUT_NORMALS;
        rst_resources_request(view, normals ? RST_PASS_NORMALS : RST_PASS_SURFACE);
    }
}

static rst_result draw_color(rst_frame_passes *passes, const rst_scene_view *view,
                             const rst_shot *shot, rst_lighting *lighting, uint8_t *pixels)
{
    rst_submitter *submitter = &passes->submitter;
    const rst_color_desc color = {
        .pass = {color_kind(shot->style), view, lighting},
        .samples = shot->samples,
        .background = shot->background,
        .ground = shot->shadow && !shot->icon ? &passes->ground : NULL,
        .pixels = pixels,
        .overlay = shot->style == RST_STYLE_WIRE ? rst_wire_submit : NULL,
    };
    if (color.ground) {
        RST_TRY(rst_ground_shadow_pass(submitter, view, color.ground));
    }
    if (shot->style == RST_STYLE_PALETTE) {
        return rst_palette_style_draw(&passes->palette, &color, shot->icon);
    }
    if (shot->shadow && shot->style == RST_STYLE_PBR) {
        RST_TRY(rst_shadow_map_pass(submitter, view, lighting->softboxes[0], &passes->key_shadow,
                                    &lighting->shadow));
    }
    RST_TRY(rst_color_pass(submitter, &color, &passes->color));
    if (rst_needs_eye_dome(view->list)) {
        const rst_gbuffer_desc depth = {view, lighting, RST_OUTPUT_DEPTH};
        rst_frame_arrays arrays = {0};
        RST_TRY(rst_gbuffer_pass(submitter, &depth, &passes->gbuffer, &arrays));
        rst_eye_dome_pass(&view->camera, arrays.depth, pixels);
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

rst_result rst_frame_draw(rst_frame_passes *passes, const rst_scene_view *view,
                          const rst_shot *shot, rst_frame_arrays arrays, rst_frame *frame)
{
    rst_context *ctx = passes->submitter.ctx;
    const size_t count = (size_t)shot->width * shot->height;
    rst_arena_reset(&passes->submitter.variants);
    rst_lighting lighting;
    rst_place_lights(view, shot->fixed_lights, shot->style == RST_STYLE_PBR, &lighting);

    bool seen = false;
    if (shot->outputs & RST_OUTPUT_COLOR) {
        if (!arrays.pixels && !rst_buffer_reserve(ctx, &passes->pixels, 4 * count)) {
            return rst_out_of_memory(ctx);
        }
        frame->pixels = arrays.pixels ? arrays.pixels : passes->pixels.data;
        RST_TRY(draw_color(passes, view, shot, &lighting, frame->pixels));
        seen = differs_from_background(frame->pixels, count, shot->background);
    }
    /* A model may have the very colour of the background. */
    if (shot->outputs & ~RST_OUTPUT_COLOR || (!seen && shot->background >> 24)) {
        const rst_gbuffer_desc desc = {view, &lighting, shot->outputs, shot->camera_normals};
        RST_TRY(rst_gbuffer_pass(&passes->submitter, &desc, &passes->gbuffer, &arrays));
        frame->depth = shot->outputs & RST_OUTPUT_DEPTH ? arrays.depth : NULL;
        frame->normals = shot->outputs & RST_OUTPUT_NORMALS ? arrays.normals : NULL;
        frame->ids = shot->outputs & RST_OUTPUT_IDS ? arrays.ids : NULL;
        for (size_t i = 0; i < count && !seen; i++) {
            seen = arrays.ids[i] != 0;
        }
    }
    frame->blank = !seen;
    return RST_OK;
}

void rst_frame_passes_release(rst_frame_passes *passes)
{
    const rst_context *ctx = passes->submitter.ctx;
    rst_target_release(ctx, &passes->key_shadow);
    rst_target_release(ctx, &passes->color);
    rst_ground_shadow_release(ctx, &passes->ground);
    rst_gbuffer_release(ctx, &passes->gbuffer);
    rst_palette_style_release(ctx, &passes->palette);
    rst_buffer_free(ctx, &passes->pixels);
    rst_submitter_release(&passes->submitter);
}
