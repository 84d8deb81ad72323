/* From options to the shot of each view: names are looked up, and the camera and the clock move. */
#include "base/float_mode.h"
#include "options/options.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SECONDS_A_TURN 3.0
#define FASTEST_RATE 50.0 /* browsers slow down frames that are much shorter */
#define SLOWEST_RATE 0.01

/* An array of the model whose elements each start with their name. */
typedef struct named_list {
    const char *kind; /* also the option that chooses from it */
    const void *elements;
    size_t count, size;
} named_list;

#define NAMED_LIST(model, kind) \
    ((named_list){#kind, (model)->kind##s, (model)->kind##_count, sizeof *(model)->kind##s})

static const void *element_at(named_list list, size_t index)
{
    return (const char *)list.elements + index * list.size;
}

static const char *name_at(named_list list, size_t index)
{
    const char *name = *(const char *const *)element_at(list, index);
    return name ? name : "";
}

static int64_t index_of(named_list list, const char *text)
{
    for (size_t i = 0; i < list.count; i++) {
        if (strcmp(name_at(list, i), text) == 0) {
            return (int64_t)i;
        }
    }
    char *end;
    const long number = strtol(text, &end, 10);
    return *end ? -1 : number;
}

static rst_result refuse_name(rst_context *ctx, named_list list, rst_name wanted)
{
    char known[400] = "none", asked[128];
    size_t length = 0;
    for (size_t i = 0; i < list.count && length < sizeof known; i++) {
        const bool is_full = length + 80 > sizeof known;
        length += (size_t)snprintf(known + length, sizeof known - length, "%s%zu '%.48s'%s",
                                   i ? ", " : "", i, name_at(list, i),
                                   is_full && i + 1 < list.count ? " and more" : "");
        length = is_full ? sizeof known : length;
    }
    if (wanted.text) {
        snprintf(asked, sizeof asked, "'%.100s'", wanted.text);
    } else {
        snprintf(asked, sizeof asked, "%" PRId64, wanted.index);
    }
    return rst_fail(ctx, RST_ERR_ARGUMENT, "there is no %s %s; the model has %s", list.kind, asked,
                    known);
}

/* *found is NULL if the option was not given. */
static rst_result find_named(rst_context *ctx, const rst_options *options, named_list list,
                             rst_name wanted, const void **found)
{
    *found = NULL;
    if (!rst_options_given(options, list.kind)) {
        return RST_OK;
    }
    const int64_t index = wanted.text ? index_of(list, wanted.text) : wanted.index;
    if ((uint64_t)index >= list.count) {
        return refuse_name(ctx, list, wanted);
    }
    *found = element_at(list, (size_t)index);
    return RST_OK;
}

rst_result rst_options_pose(rst_context *ctx, const rst_options *options, const rst_model *model,
                            rst_pose_desc *pose)
{
    RST_REQUIRE(ctx, options && model && pose, "options, model or pose is NULL");
    const void *scene, *animation, *variant;
    RST_TRY(find_named(ctx, options, NAMED_LIST(model, scene), options->scene, &scene));
    RST_TRY(find_named(ctx, options, NAMED_LIST(model, animation), options->animation, &animation));
    RST_TRY(find_named(ctx, options, NAMED_LIST(model, variant), options->variant, &variant));
    const bool moves = options->frames || rst_options_given(options, "time");
    *pose = options->shot.pose;
    pose->scene = scene;
    pose->animation = !animation && moves && model->animation_count ? model->animations : animation;
    pose->variant = variant ? *(const char *const *)variant : NULL;
    return RST_OK;
}

static size_t frame_count(const rst_options *options)
{
    return (size_t)RST_MAX(options->frames, 1);
}

size_t rst_options_view_count(const rst_options *options)
{
    const uint64_t count =
        options ? (uint64_t)RST_MAX(RST_MAX(options->views, options->random_views), 1) *
                      frame_count(options)
                : 0;
    return (size_t)RST_MIN(count, SIZE_MAX);
}

static rst_aim choose_aim(const rst_options *options)
{
    if (options->shot.aim == RST_AIM_CAMERA) {
        return RST_AIM_CAMERA;
    }
    if (rst_options_given(options, "camera")) {
        return RST_AIM_MODEL;
    }
    const bool looks = options->random_views || rst_options_given(options, "eye") ||
                       rst_options_given(options, "target");
    return looks ? RST_AIM_LOOK : RST_AIM_FIT;
}

static rst_result look_up_names(rst_context *ctx, const rst_options *options,
                                const rst_model *model, rst_shot *shot)
{
    RST_TRY(rst_options_pose(ctx, options, model, &shot->pose));
    const void *camera = NULL;
    if (shot->aim == RST_AIM_MODEL) {
        RST_TRY(find_named(ctx, options, NAMED_LIST(model, camera), options->camera, &camera));
    }
    shot->model_camera = camera;
    return RST_OK;
}

static rst_result refuse_names(rst_context *ctx, const rst_options *options, const rst_shot *shot)
{
    RST_REQUIRE(ctx, shot->aim != RST_AIM_MODEL, "a scene has no cameras of its own to name");
    for (size_t row = 0; row < rst_option_count; row++) {
        const rst_option *option = &rst_option_table[row];
        RST_REQUIRE(ctx,
                    option->group != RST_OPTIONS_POSE || !rst_options_given(options, option->name),
                    "in a scene, each object has its own %s", option->name);
    }
    return RST_OK;
}

/* A camera that looks at the model's middle would follow it about. This fixes it where it stands
 * for the model at rest. */
static rst_result pin_camera(rst_renderer *renderer, rst_shot *shot)
{
    rst_shot at_rest = *shot;
    at_rest.pose.animation = NULL;
    shot->aim = RST_AIM_CAMERA;
    return rst_renderer_camera(renderer, &at_rest, &shot->camera);
}

static rst_result set_frame_time(rst_context *ctx, const rst_options *options,
                                 rst_renderer *renderer, size_t frame, rst_shot *shot)
{
    RST_REQUIRE(ctx, shot->pose.animation, "there is no animation for %s",
                rst_option_spell(rst_option_find("frames"), options->spelling).text);
    shot->hold |= RST_HOLD_ANIMATION;
    shot->pose.time = (float)(shot->pose.animation->duration * (double)frame / options->frames);
    const bool follows = shot->aim == RST_AIM_LOOK && !(shot->has_eye && shot->has_target);
    return follows ? pin_camera(renderer, shot) : RST_OK;
}

static void override_material(const rst_options *options, rst_material_override *material)
{
    /* In the order of the RST_OVERRIDE_ bits. */
    static const char *const names[] = {"color", "metallic", "roughness", "transmission",
                                        "emissive"};
    for (size_t i = 0; i < RST_COUNT(names); i++) {
        material->fields |= (uint32_t)rst_options_given(options, names[i]) << i;
    }
    const rst_vec4 emissive = rst_option_linear_color(options->emissive);
    material->color = rst_option_linear_color(options->color);
    material->emissive = (rst_vec3){emissive.x, emissive.y, emissive.z};
}

rst_result rst_options_shot(rst_context *ctx, const rst_options *options, const rst_model *model,
                            rst_renderer *renderer, size_t view, rst_shot *shot)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, options && renderer && shot, "options, renderer or shot is NULL");
    RST_REQUIRE(ctx, view < rst_options_view_count(options), "there is no view %zu", view);
    *shot = options->shot;
    shot->style = shot->icon ? RST_STYLE_PALETTE : shot->style;
    shot->aim = choose_aim(options);
    shot->has_eye = rst_options_given(options, "eye");
    override_material(options, &shot->material);
    shot->has_gradient = rst_options_given(options, "background-bottom");
    shot->skybox |= rst_options_given(options, "skybox-blur");
    shot->has_margin = rst_options_given(options, "margin");
    shot->has_target = rst_options_given(options, "target");
    RST_TRY(model ? look_up_names(ctx, options, model, shot) : refuse_names(ctx, options, shot));
    const size_t camera = view / frame_count(options), frame = view % frame_count(options);
    if (options->random_views) {
        RST_TRY(rst_sample_sphere(ctx, options->seed, camera, options->elevations[0],
                                  options->elevations[1], &shot->azimuth, &shot->elevation));
    } else if (options->views > 1) {
        shot->hold |= RST_HOLD_TURNTABLE;
        shot->azimuth += 360 * (double)camera / options->views;
    }
    return options->frames ? set_frame_time(ctx, options, renderer, frame, shot) : RST_OK;
}

rst_result rst_options_check_blank(rst_context *ctx, const rst_options *options, size_t blank,
                                   size_t count)
{
    RST_REQUIRE(ctx, options, "options is NULL");
    if (blank == count && choose_aim(options) == RST_AIM_FIT && !options->shot.hold) {
        return rst_fail(ctx, RST_ERR_FORMAT,
                        "nothing is visible: the geometry is transparent, has no area or is seen "
                        "edge-on");
    }
    return RST_OK;
}

double rst_options_frame_rate(const rst_options *options, const rst_shot *shot, size_t count)
{
    RST_FLOAT_SCOPE;
    if (!options || !shot || options->fps > 0) {
        return options ? options->fps : 0;
    }
    const double rate = options->frames && shot->pose.animation
                            ? options->frames / (double)shot->pose.animation->duration
                            : (double)count / SECONDS_A_TURN;
    return RST_CLAMP(rate, SLOWEST_RATE, FASTEST_RATE);
}
