/* The public calls of a renderer. */
#include "base/float_mode.h"
#include "options/options.h"
#include "render/frame.h"
#include "render/picking.h"

enum {
    SURFACE_OUTPUTS = RST_OUTPUT_DEPTH | RST_OUTPUT_NORMALS | RST_OUTPUT_IDS
};

struct rst_renderer {
    rst_context *ctx;
    rst_scene *scene;
    bool owns_scene; /* it was made for a model, which is the first object */
    rst_draw_list list;
    rst_fit_cache fit;
    rst_frame_passes passes;
    rst_picker picker;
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

rst_result rst_renderer_create_for_scene(rst_scene *scene, rst_renderer **out)
{
    RST_REQUIRE(scene ? scene->ctx : NULL, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(NULL, scene, "scene is NULL");
    rst_context *ctx = scene->ctx;
    rst_renderer *renderer = rst_alloc(ctx, 1, sizeof *renderer);
    if (!renderer) {
        return rst_out_of_memory(ctx);
    }
    *renderer = (rst_renderer){ctx, scene, .list = {ctx, scene}, .passes.submitter.ctx = ctx};
    *out = renderer;
    return RST_OK;
}

rst_result rst_renderer_create(rst_context *ctx, const rst_model *model, rst_renderer **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && model, "a renderer needs a context and a model");
    rst_scene *scene;
    RST_TRY(rst_scene_create(ctx, &scene));
    rst_result result = rst_scene_add(scene, model, NULL);
    result = result == RST_OK ? rst_renderer_create_for_scene(scene, out) : result;
    if (*out) {
        (*out)->owns_scene = true;
    } else {
        rst_scene_destroy(scene);
    }
    return result;
}

void rst_renderer_destroy(rst_renderer *renderer)
{
    if (!renderer) {
        return;
    }
    rst_frame_passes_release(&renderer->passes);
    rst_bvh_destroy(renderer->picker.bvh);
    rst_draw_list_release(&renderer->list);
    rst_scene_destroy(renderer->owns_scene ? renderer->scene : NULL);
    rst_free(renderer->ctx, renderer);
}

rst_scene *rst_renderer_scene(rst_renderer *renderer)
{
    return renderer ? renderer->scene : NULL;
}

static rst_result check_shot(rst_context *ctx, const rst_shot *shot)
{
    RST_TRY(rst_shot_check_ranges(ctx, shot));
    RST_REQUIRE(ctx, shot->outputs && !(shot->outputs & ~(RST_OUTPUT_COLOR | SURFACE_OUTPUTS)),
                "outputs must hold RST_OUTPUT_ bits, at least one");
    RST_REQUIRE(ctx, !shot->icon || shot->style == RST_STYLE_PALETTE,
                "an icon needs the palette style");
    RST_REQUIRE(ctx, (unsigned)shot->aim <= RST_AIM_CAMERA, "the aim is unknown");
    return rst_material_override_check(ctx, &shot->material);
}

/* Checks a shot, poses the scene and aims the camera. */
static rst_result set_up(rst_renderer *renderer, const rst_shot *shot, rst_scene_view *view)
{
    RST_TRY(check_shot(renderer->ctx, shot));
    rst_object *posed = renderer->owns_scene ? rst_scene_object(renderer->scene, 0) : NULL;
    RST_REQUIRE(renderer->ctx,
                posed || (!shot->pose.scene && !shot->pose.animation && !shot->pose.variant &&
                          !shot->pose.node_pose_count),
                "in a scene, each object has a pose of its own, and the shot has none");
    return rst_frame_shot(&renderer->list, posed, shot, &renderer->fit, view);
}

static rst_result draw(rst_renderer *renderer, const rst_shot *shot, rst_frame_arrays arrays,
                       rst_frame *frame)
{
    rst_scene_view view;
    RST_TRY(set_up(renderer, shot, &view));
    RST_TRY(rst_resources_reset(&renderer->list));
    rst_frame_request(&view, shot);
    RST_TRY(rst_resources_load(&renderer->list));
    const rst_object *first = rst_scene_object(renderer->scene, 0);
    *frame = (rst_frame){.width = shot->width,
                         .height = shot->height,
                         .camera = rst_scene_view_camera(&view),
                         .pose = first ? first->pose : NULL};
    return rst_frame_draw(&renderer->passes, &view, shot, arrays, frame);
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
    const rst_shot chosen = shot ? *shot : rst_shot_default();
    const rst_result result =
        draw(renderer, &chosen, arrays ? *arrays : (rst_frame_arrays){0}, frame);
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
    const rst_shot chosen = shot ? *shot : rst_shot_default();
    rst_scene_view view;
    RST_TRY(set_up(renderer, &chosen, &view));
    *camera = rst_scene_view_camera(&view);
    return RST_OK;
}

rst_result rst_renderer_pick(rst_renderer *renderer, const rst_shot *shot, size_t count,
                             const rst_vec2 *pixels, rst_frame_hit *hits)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(renderer ? renderer->ctx : NULL, renderer && (count == 0 || (pixels && hits)),
                "picking needs a renderer, pixels and hits");
    for (size_t i = 0; i < count; i++) {
        RST_REQUIRE(renderer->ctx, isfinite(pixels[i].x) && isfinite(pixels[i].y),
                    "pixels[%zu] is not finite", i);
    }
    const rst_shot chosen = shot ? *shot : rst_shot_default();
    rst_scene_view view;
    RST_TRY(set_up(renderer, &chosen, &view));
    RST_TRY(rst_resources_reset(&renderer->list));
    rst_resources_request(&view, RST_PASS_SURFACE);
    RST_TRY(rst_resources_load(&renderer->list));
    return rst_picker_pick(&renderer->picker, &view, count, pixels, hits);
}

bool rst_renderer_image_failed(const rst_renderer *renderer, size_t image)
{
    return rst_object_image_failed(renderer ? rst_scene_object(renderer->scene, 0) : NULL, image);
}
