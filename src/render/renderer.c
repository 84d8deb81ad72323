/* The renderer's life, and the order of a frame's steps. */
#include "render/renderer.h"

#include "base/float_mode.h"

#include <stdlib.h>

#define EDGE_LIFT 2.0 /* pixels by which lines come forward, to clear the surface they lie on */

enum {
    SURFACE_OUTPUTS = RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS | RST_OUTPUT_IDS
};

rst_shot rst_shot_default(void)
{
    return (rst_shot){
        .width = 512,
        .height = 512,
        .samples = 4,
        .outputs = RST_OUTPUT_COLOR,
        .azimuth = 30,
        .elevation = 22,
        .fov = 30,
    };
}

rst_result rst_renderer_create(rst_context *ctx, const rst_model *model, rst_renderer **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && model, "a renderer needs a context and a model");
    rst_renderer *renderer = rst_alloc_zeroed(ctx, 1, sizeof *renderer);
    struct rst_material_variant **variants =
        rst_alloc(ctx, model->material_count + 1, sizeof(void *));
    if (!renderer || !variants) {
        rst_free(ctx, renderer);
        rst_free(ctx, variants);
        return rst_out_of_memory(ctx);
    }
    renderer->ctx = renderer->list.ctx = renderer->textures.ctx = ctx;
    renderer->model = renderer->list.model = renderer->textures.model = model;
    renderer->variants = variants;
    *out = renderer;
    return RST_OK;
}

void rst_renderer_destroy(rst_renderer *renderer)
{
    if (!renderer) {
        return;
    }
    rst_context *ctx = renderer->ctx;
    rst_target_release(ctx, &renderer->color);
    rst_target_release(ctx, &renderer->surface);
    rst_target_release(ctx, &renderer->key_shadow);
    rst_target_release(ctx, &renderer->ground.target);
    for (size_t i = 0; i < RST_COUNT(renderer->chains); i++) {
        rst_material_destroy(renderer->chains[i]);
    }
    rst_material_destroy(renderer->ground.material);
    rst_texture_destroy(renderer->ground.texture);
    rst_buffer_free(ctx, &renderer->ground.scratch);
    rst_buffer_free(ctx, &renderer->pixels);
    rst_buffer_free(ctx, &renderer->normals);
    rst_buffer_free(ctx, &renderer->ids);
    rst_palette_style_destroy(ctx, renderer->palette);
    rst_bvh_destroy(renderer->picking.bvh);
    rst_arena_free(ctx, &renderer->variant_memory);
    rst_textures_release(&renderer->textures);
    rst_draw_list_release(&renderer->list);
    rst_free(ctx, renderer->variants);
    rst_free(ctx, renderer);
}

static rst_result check_shot(rst_context *ctx, const rst_shot *shot)
{
    RST_REQUIRE(ctx,
                shot->width >= 1 && shot->width <= RST_MAX_SIZE && shot->height >= 1 &&
                    shot->height <= RST_MAX_SIZE,
                "the size is %dx%d, but each side must be from 1 to %d", (int)shot->width,
                (int)shot->height, RST_MAX_SIZE);
    RST_REQUIRE(ctx, shot->samples == 1 || shot->samples == 4, "samples is %d, but must be 1 or 4",
                shot->samples);
    RST_REQUIRE(ctx, shot->outputs && !(shot->outputs & ~(RST_OUTPUT_COLOR | SURFACE_OUTPUTS)),
                "outputs must hold RST_OUTPUT_ bits, at least one");
    RST_REQUIRE(ctx, !(shot->hold & ~(RST_HOLD_TURNTABLE | RST_HOLD_ANIMATION)),
                "hold must hold RST_HOLD_ bits");
    RST_REQUIRE(ctx, (unsigned)shot->style <= RST_STYLE_WIRE, "the style is unknown");
    RST_REQUIRE(ctx, !shot->icon || shot->style == RST_STYLE_PALETTE,
                "an icon needs the palette style");
    RST_REQUIRE(ctx, (unsigned)shot->up <= RST_UP_MINUS_Z, "the up axis is unknown");
    RST_REQUIRE(ctx, (unsigned)shot->aim <= RST_AIM_CAMERA, "the aim is unknown");
    RST_REQUIRE(ctx, isfinite(shot->azimuth), "the azimuth is not finite");
    RST_REQUIRE(ctx, fabs(shot->elevation) <= 90, "the elevation is %g, but must be from -90 to 90",
                shot->elevation);
    RST_REQUIRE(ctx, shot->fov > 0 && shot->fov < 180,
                "the field of view is %g, but must be between 0 and 180", shot->fov);
    return RST_OK;
}

rst_result rst_renderer_set_up(rst_renderer *renderer, const rst_shot *shot)
{
    renderer->shot = shot ? *shot : rst_shot_default();
    RST_TRY(check_shot(renderer->ctx, &renderer->shot));
    RST_TRY(rst_frame_shot(&renderer->list, &renderer->shot, &renderer->fit, &renderer->camera));
    return rst_textures_reset_requests(&renderer->textures);
}

static rst_pass_kind color_pass_kind(rst_style style)
{
    return style == RST_STYLE_PBR    ? RST_PASS_PBR
           : style == RST_STYLE_WIRE ? RST_PASS_CLAY
                                     : RST_PASS_CLASSIC;
}

static rst_result prepare(rst_renderer *renderer)
{
    const rst_shot *shot = &renderer->shot;
    if (shot->outputs & RST_OUTPUT_COLOR) {
        rst_pass_request(renderer, color_pass_kind(shot->style));
        if (shot->shadow) {
            rst_pass_request(renderer, RST_PASS_SHADOW);
        }
    }
    if (shot->outputs & SURFACE_OUTPUTS) {
        rst_pass_request(renderer,
                         shot->outputs & RST_OUTPUT_NORMALS ? RST_PASS_NORMALS : RST_PASS_SURFACE);
    }
    RST_TRY(rst_draw_list_generate_normals(&renderer->list));
    RST_TRY(rst_textures_load(&renderer->textures));
    rst_arena_reset(&renderer->variant_memory);
    memset(renderer->variants, 0, (renderer->model->material_count + 1) * sizeof(void *));
    rst_place_lights(renderer);
    return RST_OK;
}

/* Moves what is drawn next along the lines of sight, so that it lands on the same pixels. */
static rst_result lift_toward_eye(const rst_renderer *renderer, rst_view *view)
{
    const rst_viewpoint *camera = &renderer->camera;
    const double lift =
        RST_MIN(EDGE_LIFT / camera->fy / (camera->orthographic ? renderer->list.radius : 1), 0.05);
    rst_mat4 matrix = rst_viewpoint_view(&renderer->list, camera);
    if (camera->orthographic) {
        matrix.m[14] += (float)lift;
    } else {
        for (int i = 0; i < 16; i++) {
            matrix.m[i] *= i % 4 == 3 ? 1 : (float)(1 - lift);
        }
    }
    return rst_stack_load(rst_view_camera(view), &matrix);
}

static rst_result record_color(rst_renderer *renderer, rst_render_target *target)
{
    RST_TRY(rst_pass_draw(renderer, color_pass_kind(renderer->shot.style), target));
    if (renderer->shot.shadow) {
        RST_TRY(rst_draw_ground(renderer, target));
    }
    if (renderer->shot.style == RST_STYLE_WIRE) {
        RST_TRY(lift_toward_eye(renderer, target->view));
        RST_TRY(rst_pass_draw(renderer, RST_PASS_EDGES, target));
    }
    return RST_OK;
}

static rst_result draw_color(rst_renderer *renderer, rst_frame *frame)
{
    const rst_shot *shot = &renderer->shot;
    if (!renderer->arrays.pixels) {
        const size_t bytes = 4 * (size_t)shot->width * shot->height;
        if (!rst_buffer_reserve(renderer->ctx, &renderer->pixels, bytes)) {
            return rst_out_of_memory(renderer->ctx);
        }
        renderer->arrays.pixels = renderer->pixels.data;
    }
    frame->pixels = renderer->arrays.pixels;
    if (shot->shadow) {
        RST_TRY(rst_cast_ground_shadow(renderer));
    }
    if (shot->style == RST_STYLE_PALETTE) {
        return rst_palette_style_draw(renderer);
    }
    if (shot->shadow && shot->style == RST_STYLE_PBR) {
        RST_TRY(rst_cast_key_shadow(renderer));
    }
    rst_render_target *target = &renderer->color;
    const rst_target_desc desc = {shot->samples, 0, shot->background, true, frame->pixels};
    RST_TRY(rst_target_begin(target, &renderer->list, &renderer->camera, &desc));
    RST_TRY(rst_target_end(target, record_color(renderer, target)));
    return rst_eye_dome_pass(renderer, frame);
}

/* A background that is partly transparent may come back a little rounded. */
static bool differs_from_background(const rst_frame *frame, uint32_t background)
{
    const uint8_t *pixels = frame->pixels;
    if (memcmp(pixels, pixels + 4, 4 * ((size_t)frame->width * frame->height - 1)) != 0) {
        return true;
    }
    int difference = abs(pixels[3] - (int)(background >> 24));
    for (int c = 0; c < 3; c++) {
        difference += abs(pixels[c] - (int)(background >> (16 - 8 * c) & 255)) * pixels[3] / 255;
    }
    return difference > 1;
}

static rst_result draw(rst_renderer *renderer, const rst_shot *shot, rst_frame *frame)
{
    RST_TRY(rst_renderer_set_up(renderer, shot));
    RST_TRY(prepare(renderer));
    shot = &renderer->shot;
    frame->width = shot->width;
    frame->height = shot->height;
    frame->camera = rst_viewpoint_export(&renderer->list, &renderer->camera);
    frame->pose = renderer->list.pose;
    bool seen = false;
    if (shot->outputs & RST_OUTPUT_COLOR) {
        RST_TRY(draw_color(renderer, frame));
        seen = differs_from_background(frame, shot->background);
    }
    /* A model may have the very colour of the background. */
    if (shot->outputs & SURFACE_OUTPUTS || (!seen && shot->background >> 24)) {
        RST_TRY(rst_draw_surfaces(renderer, shot->outputs, frame, &seen));
    }
    frame->blank = !seen;
    return RST_OK;
}

rst_result rst_renderer_draw(rst_renderer *renderer, const rst_shot *shot, rst_frame *frame)
{
    return rst_renderer_draw_into(renderer, shot, NULL, frame);
}

rst_result rst_renderer_draw_into(rst_renderer *renderer, const rst_shot *shot,
                                  const rst_frame_arrays *arrays, rst_frame *frame)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(renderer ? renderer->ctx : NULL, frame, "frame is NULL");
    *frame = (rst_frame){0};
    RST_REQUIRE(NULL, renderer, "renderer is NULL");
    renderer->arrays = arrays ? *arrays : (rst_frame_arrays){0};
    rst_result result = draw(renderer, shot, frame);
    if (result != RST_OK) {
        *frame = (rst_frame){0};
    }
    return result;
}

rst_result rst_renderer_camera(rst_renderer *renderer, const rst_shot *shot,
                               rst_frame_camera *camera)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(renderer ? renderer->ctx : NULL, renderer && camera, "renderer or camera is NULL");
    RST_TRY(rst_renderer_set_up(renderer, shot));
    *camera = rst_viewpoint_export(&renderer->list, &renderer->camera);
    return RST_OK;
}

bool rst_renderer_image_failed(const rst_renderer *renderer, size_t image)
{
    return renderer && rst_textures_failed(&renderer->textures, image);
}
