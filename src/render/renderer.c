/* The public calls of a renderer. */
#include "base/float_mode.h"
#include "options/options.h"
#include "render/frame.h"
#include "render/framing.h"
#include "render/picking.h"

enum {
    GROUP = 64, /* shots that are set up together, and then drawn a thread each */
    LARGEST_SMALL_FRAME = 400 * 400 /* pixels; a larger one keeps all threads busy by itself */
};

/* A shot that is ready to be drawn. */
typedef struct job {
    rst_scene_view view;
    rst_buffer textures;
    rst_result result;
} job;

struct rst_renderer {
    rst_context *ctx;
    rst_scene *scene;
    bool owns_scene; /* it was made for a model, which is the first object */
    rst_draw_list list;
    rst_fit_cache fit;
    rst_frame_passes *passes; /* for each thread */
    job jobs[GROUP];
    rst_picker picker;

    /* Of the latest frame; 0 before the first. */
    uint64_t list_serial;
    double camera_pose[16];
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
        .environment_strength = 1,
        .edge_color = 0xff202428,
    };
}

rst_result rst_renderer_create_for_scene(rst_scene *scene, rst_renderer **out)
{
    RST_REQUIRE(scene ? scene->ctx : NULL, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(NULL, scene, "scene is NULL");
    rst_context *ctx = scene->ctx;
    rst_renderer *renderer = rst_alloc(ctx, 1, sizeof *renderer);
    rst_frame_passes *passes =
        rst_alloc_zeroed(ctx, (size_t)rst_context_threads(ctx), sizeof *passes);
    if (!renderer || !passes) {
        rst_free(ctx, renderer);
        rst_free(ctx, passes);
        return rst_out_of_memory(ctx);
    }
    for (int i = 0; i < rst_context_threads(ctx); i++) {
        passes[i].submitter.ctx = ctx;
    }
    *renderer = (rst_renderer){ctx, scene, .list = {ctx, scene}, .passes = passes};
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
    for (int i = 0; i < rst_context_threads(renderer->ctx); i++) {
        rst_frame_passes_release(&renderer->passes[i]);
    }
    for (size_t i = 0; i < GROUP; i++) {
        rst_buffer_free(renderer->ctx, &renderer->jobs[i].textures);
    }
    rst_free(renderer->ctx, renderer->passes);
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
    RST_REQUIRE(ctx, shot->outputs && !(shot->outputs & ~RST_ALL_OUTPUTS),
                "outputs must hold RST_OUTPUT_ bits, at least one");
    RST_REQUIRE(ctx, !shot->icon || shot->style == RST_STYLE_PALETTE,
                "an icon needs the palette style");
    RST_REQUIRE(ctx, (unsigned)shot->aim <= RST_AIM_CAMERA, "the aim is unknown");
    RST_REQUIRE(ctx, shot->supersample * RST_MAX(shot->width, shot->height) <= RST_MAX_SIZE,
                "supersampled %d times, the picture would be over %d pixels a side",
                shot->supersample, RST_MAX_SIZE);
    if (shot->previous_camera) {
        rst_frame_camera previous = *shot->previous_camera;
        previous.width = previous.height = 1;
        RST_TRY(rst_frame_camera_check(ctx, &previous));
    }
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

/* Whether the frame follows another, and something has moved. A repeated one must not allocate. */
static bool continues_series(rst_renderer *renderer, const rst_scene_view *view)
{
    bool moved = renderer->list_serial != view->list->serial;
    for (size_t i = 0; i < RST_COUNT(renderer->camera_pose); i++) {
        moved |= renderer->camera_pose[i] != view->camera.pose[i];
        renderer->camera_pose[i] = view->camera.pose[i];
    }
    const bool first = renderer->list_serial == 0;
    renderer->list_serial = view->list->serial;
    return moved && !first;
}

/* Ends the job's requests even if they failed, so that none is left for the next. */
static rst_result choose_textures(rst_renderer *renderer, job *work, rst_result requested)
{
    work->view.textures = &work->textures;
    const rst_result chosen = rst_textures_choose(&renderer->scene->textures, &work->textures);
    return requested != RST_OK ? requested : chosen;
}

typedef struct group {
    rst_renderer *renderer;
    const rst_shot *shots;
    const rst_frame_arrays *arrays;
    rst_frame *frames; /* optional */
} group;

static void draw_job(void *argument, size_t index, int worker)
{
    const group *g = argument;
    job *work = &g->renderer->jobs[index];
    const rst_object *first = rst_scene_object(g->renderer->scene, 0);
    rst_frame frame = {.width = g->shots[index].width,
                       .height = g->shots[index].height,
                       .camera = rst_camera_from_upright(work->view.list->up, work->view.camera),
                       .pose = first ? first->pose : NULL};
    work->result = rst_context_is_cancelled(g->renderer->ctx)
                       ? rst_out_of_memory(g->renderer->ctx)
                       : rst_frame_draw(&g->renderer->passes[worker], &work->view, &g->shots[index],
                                        g->arrays[index], &frame);
    if (g->frames && work->result == RST_OK) {
        g->frames[index] = frame;
    }
}

/* The shots must share a draw list. */
static rst_result draw_group(group g, size_t count)
{
    rst_renderer *renderer = g.renderer;
    for (size_t i = 0; i < count; i++) {
        job *work = &renderer->jobs[i];
        RST_TRY(set_up(renderer, &g.shots[i], &work->view));
        const bool in_series = continues_series(renderer, &work->view);
        RST_TRY(choose_textures(renderer, work,
                                rst_frame_request(&work->view, &g.shots[i], in_series)));
    }
    RST_TRY(rst_resources_load(&renderer->list));
    if (count == 1) {
        draw_job(&g, 0, 0);
        return renderer->jobs[0].result;
    }
    rst_parallel_for(renderer->ctx, count, draw_job, &g);
    for (size_t i = 0; i < count; i++) {
        if (renderer->jobs[i].result != RST_OK) { /* tasks leave no message */
            return rst_fail(renderer->ctx, renderer->jobs[i].result, "%s",
                            rst_result_name(renderer->jobs[i].result));
        }
    }
    return RST_OK;
}

static bool can_join(const rst_shot *first, const rst_shot *shot)
{
    const rst_pose_desc *a = &first->pose, *b = &shot->pose;
    return (int64_t)shot->width * shot->height <= LARGEST_SMALL_FRAME && shot->up == first->up &&
           !(shot->hold & RST_HOLD_ANIMATION) &&
           memcmp(&shot->material, &first->material, sizeof shot->material) == 0 &&
           a->scene == b->scene && a->animation == b->animation && a->time == b->time &&
           a->variant == b->variant && a->node_pose_count == b->node_pose_count &&
           a->node_poses == b->node_poses;
}

rst_result rst_renderer_draw_many(rst_renderer *renderer, size_t count, const rst_shot *shots,
                                  const rst_frame_arrays *arrays, rst_frame *frames)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(renderer ? renderer->ctx : NULL, renderer && (count == 0 || (shots && arrays)),
                "drawing needs a renderer, shots and arrays");
    for (size_t i = 0; i < count; i++) {
        RST_TRY(check_shot(renderer->ctx, &shots[i]));
        RST_REQUIRE(renderer->ctx, !(shots[i].outputs & ~rst_outputs_given(&arrays[i])),
                    "shot %zu has an output without an array", i);
    }
    for (size_t first = 0, size; first < count; first += size) {
        size = 0;
        while (size < GROUP && first + size < count &&
               can_join(&shots[first], &shots[first + size])) {
            size++;
        }
        /* With fewer frames than half the threads, more of them work if they share each frame. */
        size = 2 * size > (size_t)rst_context_threads(renderer->ctx) ? size : 1;
        RST_TRY(draw_group(
            (group){renderer, shots + first, arrays + first, frames ? frames + first : NULL},
            size));
    }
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
    const rst_shot chosen = shot ? *shot : rst_shot_default();
    return draw_group((group){renderer, &chosen, arrays ? arrays : &(rst_frame_arrays){0}, frame},
                      1);
}

rst_result rst_renderer_camera(rst_renderer *renderer, const rst_shot *shot,
                               rst_frame_camera *camera)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(renderer ? renderer->ctx : NULL, renderer && camera, "renderer or camera is NULL");
    const rst_shot chosen = shot ? *shot : rst_shot_default();
    rst_scene_view view;
    RST_TRY(set_up(renderer, &chosen, &view));
    *camera = rst_camera_from_upright(view.list->up, view.camera);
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
    job *work = renderer->jobs;
    RST_TRY(set_up(renderer, &chosen, &work->view));
    RST_TRY(rst_draw_list_measure(&renderer->list));
    RST_TRY(
        choose_textures(renderer, work, rst_resources_request(&work->view, RST_PASS_GBUFFER, 0)));
    RST_TRY(rst_resources_load(&renderer->list));
    return rst_picker_pick(&renderer->picker, &work->view, count, pixels, hits);
}

bool rst_renderer_image_failed(const rst_renderer *renderer, size_t image)
{
    return rst_object_image_failed(renderer ? rst_scene_object(renderer->scene, 0) : NULL, image);
}
