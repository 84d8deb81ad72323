#include "subject.h"

#include <stdlib.h>
#include <string.h>

/* An array of the model whose elements each start with their name. */
typedef struct named_list {
    const char *kind;
    const void *elements;
    size_t count, size;
} named_list;

#define NAMED_LIST(kind, array, count) ((named_list){kind, array, count, sizeof *(array)})

static const char *name_at(named_list list, size_t index)
{
    return *(const char *const *)((const char *)list.elements + index * list.size);
}

/* By name, else by number. Without `wanted`, *found is NULL. */
static rst_result find_named(const subject *opened, named_list list, const char *wanted,
                             const void **found)
{
    *found = NULL;
    if (!wanted) {
        return RST_OK;
    }
    long index = 0;
    while ((size_t)index < list.count && strcmp(name_at(list, index), wanted) != 0) {
        index++;
    }
    if ((size_t)index == list.count && !parse_integer(wanted, 0, (long)list.count - 1, &index)) {
        return rst_fail(opened->ctx, RST_ERR_ARGUMENT, "%s: there is no %s '%s'; %s", opened->path,
                        list.kind, wanted,
                        list.count ? "'rastrum info' lists them" : "the model has none");
    }
    *found = (const char *)list.elements + index * list.size;
    return RST_OK;
}

static rst_result complete_shot(subject *opened, const settings *given)
{
    const rst_model *model = opened->model;
    const named_list lists[] = {
        NAMED_LIST("scene", model->scenes, model->scene_count),
        NAMED_LIST("animation", model->animations, model->animation_count),
        NAMED_LIST("variant", model->variants, model->variant_count),
        NAMED_LIST("camera", model->cameras, model->camera_count),
    };
    const char *wanted[] = {given->scene, given->animation, given->variant, given->camera};
    const void *found[COUNT(lists)];
    for (size_t i = 0; i < COUNT(lists); i++) {
        rst_result result = find_named(opened, lists[i], wanted[i], &found[i]);
        if (result != RST_OK) {
            return result;
        }
    }
    rst_shot *shot = &opened->shot;
    shot->pose.scene = found[0];
    shot->pose.animation = found[1];
    shot->pose.variant = found[2] ? *(const char *const *)found[2] : NULL;
    shot->model_camera = found[3];
    shot->aim = shot->model_camera ? RST_AIM_MODEL : shot->aim;
    if (given->has_time && !given->animation && model->animation_count) {
        shot->pose.animation = model->animations;
    }
    return RST_OK;
}

rst_result open_subject(rst_context *ctx, const char *path, const settings *given, subject *out)
{
    *out = (subject){.path = path, .ctx = ctx, .shot = given->shot};
    rst_result result =
        rst_model_load(ctx, path, &(rst_load_desc){.root = given->root}, &out->model);
    result = result == RST_OK ? complete_shot(out, given) : result;
    return result == RST_OK
               ? name_failure(out, rst_renderer_create(ctx, out->model, &out->renderer))
               : result;
}

void close_subject(subject *opened)
{
    rst_renderer_destroy(opened->renderer);
    rst_model_destroy(opened->model);
}

rst_result name_failure(const subject *opened, rst_result result)
{
    return result == RST_OK ? RST_OK
                            : rst_fail(opened->ctx, result, "%s: %s", opened->path,
                                       rst_error_message(opened->ctx));
}

rst_result draw_subject(const subject *opened, const rst_shot *shot, rst_frame *frame)
{
    rst_result result = rst_renderer_draw(opened->renderer, shot, frame);
    if (result == RST_OK && frame->blank && shot->aim == RST_AIM_FIT) {
        result = rst_fail(opened->ctx, RST_ERR_FORMAT,
                          "nothing is visible: the geometry is transparent, has no area or is "
                          "seen edge-on");
    }
    return name_failure(opened, result);
}

void report_warnings(const subject *opened)
{
    const rst_model *model = opened->model;
    for (size_t i = 0; i < model->warning_count; i++) {
        report_warning("%s: %s", opened->path, model->warnings[i]);
    }
    for (size_t i = 0; i < model->image_count; i++) {
        if (rst_renderer_image_failed(opened->renderer, i)) {
            report_warning("%s: image %zu '%s' is damaged, and was left out", opened->path, i,
                           model->images[i].name);
        }
    }
}

exit_status run_on_subject(const settings *given,
                           rst_result (*work)(const subject *opened, const settings *given))
{
    rst_context *ctx;
    rst_result result = rst_context_create(&(rst_context_desc){.threads = given->threads}, &ctx);
    if (result == RST_ERR_UNSUPPORTED) {
        return report_failure("RASTRUM_ISA is '%s', which this build or processor cannot run",
                              getenv("RASTRUM_ISA"));
    }
    if (result != RST_OK) {
        return report_failure("%s", rst_result_name(result));
    }
    subject opened;
    result = open_subject(ctx, given->operands[0], given, &opened);
    result = result == RST_OK ? work(&opened, given) : result;
    if (result == RST_OK) {
        report_warnings(&opened);
    } else {
        report_failure("%s", rst_error_message(ctx));
    }
    close_subject(&opened);
    rst_context_destroy(ctx);
    return result == RST_OK ? STATUS_DONE : STATUS_FAILED;
}
