#include "job/views.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define DEFAULT_OUTPUT_PIXELS ((uint64_t)16 << 30)
#define SECONDS_A_TURN 3.0
#define FASTEST_RATE 50.0 /* browsers slow down frames that are much shorter */

static rst_result check_amount(rst_context *ctx, const view_plan *plan)
{
    if (plan->cameras > MOST_VIEWS / plan->frames) {
        return rst_fail(ctx, RST_ERR_LIMIT, "%zu cameras at %zu moments are more than %d views",
                        plan->cameras, plan->frames, MOST_VIEWS);
    }
    const settings *given = plan->given;
    const uint64_t limit = given->output_pixels ? given->output_pixels : DEFAULT_OUTPUT_PIXELS;
    uint64_t pixels = 0;
    for (size_t i = 0; i < plan->cameras; i++) {
        const rst_shot *shot = plan->listed.count ? &plan->listed.cameras[i].shot : &given->shot;
        pixels += (uint64_t)shot->width * (uint64_t)shot->height * plan->frames;
    }
    if (pixels > limit) {
        return rst_fail(ctx, RST_ERR_LIMIT,
                        "%s: %" PRIu64 " pixels are more than the limit of %" PRIu64
                        " (--max-output-pixels)",
                        given->output ? given->output : "the output", pixels, limit);
    }
    return RST_OK;
}

rst_result plan_views(rst_context *ctx, const settings *given, view_plan *out)
{
    *out = (view_plan){given, .cameras = given->views ? (size_t)given->views : 1,
                       .frames = given->frames ? (size_t)given->frames : 1};
    if (given->cameras) {
        TRY(read_cameras(ctx, given, &out->listed));
        out->cameras = out->listed.count;
    }
    out->count = out->cameras * out->frames;
    out->is_series = given->views || given->frames || out->listed.is_array;
    return check_amount(ctx, out);
}

void release_views(view_plan *plan)
{
    free(plan->listed.cameras);
}

static void animate(const rst_model *model, rst_shot *shot)
{
    if (!shot->pose.animation && model->animation_count) {
        shot->pose.animation = model->animations;
    }
}

/* A camera that looks at the model's middle would follow it about. This fixes it where it stands
 * for the model at rest. */
static rst_result pin_camera(const loaded_model *loaded, rst_shot *shot)
{
    rst_shot at_rest = *shot;
    at_rest.pose.animation = NULL;
    shot->aim = RST_AIM_CAMERA;
    return name_failure(loaded, rst_renderer_camera(loaded->renderer, &at_rest, &shot->camera));
}

static rst_result set_frame_time(const view_plan *plan, const loaded_model *loaded, size_t frame,
                                 rst_shot *shot)
{
    animate(loaded->model, shot);
    if (!shot->pose.animation) {
        return rst_fail(loaded->ctx, RST_ERR_ARGUMENT, "%s: there is no animation for --frames",
                        loaded->path);
    }
    shot->hold |= RST_HOLD_ANIMATION;
    shot->pose.time =
        (float)(shot->pose.animation->duration * (double)frame / (double)plan->frames);
    const bool follows = shot->aim == RST_AIM_LOOK && !(shot->has_eye && shot->has_target);
    return follows ? pin_camera(loaded, shot) : RST_OK;
}

rst_result shot_of_view(const view_plan *plan, const loaded_model *loaded, size_t index,
                        rst_shot *shot)
{
    const size_t camera = index / plan->frames;
    *shot = loaded->shot;
    if (plan->listed.count) {
        const viewpoint *listed = &plan->listed.cameras[camera];
        *shot = listed->shot;
        shot->pose = loaded->shot.pose;
        if (listed->has_time) {
            shot->pose.time = listed->shot.pose.time;
            animate(loaded->model, shot);
        }
    } else if (plan->cameras > 1) {
        shot->hold |= RST_HOLD_TURNTABLE;
        shot->azimuth += 360 * (double)camera / (double)plan->cameras;
    }
    return plan->given->frames ? set_frame_time(plan, loaded, index % plan->frames, shot) : RST_OK;
}

double views_per_second(const view_plan *plan, const rst_shot *shot)
{
    if (plan->given->frames_per_second > 0) {
        return plan->given->frames_per_second;
    }
    const double rate = plan->given->frames ? (double)plan->frames / shot->pose.animation->duration
                                            : (double)plan->cameras / SECONDS_A_TURN;
    return fmax(fmin(rate, FASTEST_RATE), 0.01);
}
