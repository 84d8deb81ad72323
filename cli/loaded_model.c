#include "loaded_model.h"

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
static rst_result find_named(const loaded_model *loaded, named_list list, const char *wanted,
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
        return rst_fail(loaded->ctx, RST_ERR_ARGUMENT, "%s: there is no %s '%s'; %s", loaded->path,
                        list.kind, wanted,
                        list.count ? "'rastrum info' lists them" : "the model has none");
    }
    *found = (const char *)list.elements + index * list.size;
    return RST_OK;
}

static rst_result complete_shot(loaded_model *loaded, const settings *given)
{
    const rst_model *model = loaded->model;
    const named_list lists[] = {
        NAMED_LIST("scene", model->scenes, model->scene_count),
        NAMED_LIST("animation", model->animations, model->animation_count),
        NAMED_LIST("variant", model->variants, model->variant_count),
        NAMED_LIST("camera", model->cameras, model->camera_count),
    };
    const char *wanted[] = {given->scene, given->animation, given->variant, given->camera};
    const void *found[COUNT(lists)];
    for (size_t i = 0; i < COUNT(lists); i++) {
        rst_result result = find_named(loaded, lists[i], wanted[i], &found[i]);
        if (result != RST_OK) {
            return result;
        }
    }
    rst_shot *shot = &loaded->shot;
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

rst_result open_model(rst_context *ctx, const char *path, const settings *given, loaded_model *out)
{
    return open_watched_model(ctx, path, given, (rst_file_watcher){0}, out);
}

rst_result open_watched_model(rst_context *ctx, const char *path, const settings *given,
                              rst_file_watcher watcher, loaded_model *out)
{
    const bool piped = strcmp(path, "-") == 0;
    *out = (loaded_model){.path = piped ? "standard input" : path, .ctx = ctx, .shot = given->shot};
    const rst_load_desc desc = {
        .root = given->root, .name = out->path, .limits = given->limits, .watcher = watcher};
    rst_result result = piped ? rst_model_load_stdin(ctx, &desc, &out->model)
                              : rst_model_load(ctx, path, &desc, &out->model);
    result = result == RST_OK ? complete_shot(out, given) : result;
    return result == RST_OK
               ? name_failure(out, rst_renderer_create(ctx, out->model, &out->renderer))
               : result;
}

void close_model(loaded_model *loaded)
{
    rst_renderer_destroy(loaded->renderer);
    rst_model_destroy(loaded->model);
}

rst_result name_failure(const loaded_model *loaded, rst_result result)
{
    return result == RST_OK ? RST_OK
                            : rst_fail(loaded->ctx, result, "%s: %s", loaded->path,
                                       rst_error_message(loaded->ctx));
}

void list_warnings(const loaded_model *loaded, void (*take)(void *user, const char *text),
                   void *user)
{
    const rst_model *model = loaded->model;
    char text[512];
    for (size_t i = 0; i < model->warning_count; i++) {
        take(user, model->warnings[i]);
    }
    for (size_t i = 0; i < model->image_count; i++) {
        if (rst_renderer_image_failed(loaded->renderer, i)) {
            snprintf(text, sizeof text, "image %zu '%.400s' is damaged, and was left out", i,
                     model->images[i].name);
            take(user, text);
        }
    }
    if (loaded->blank_views) {
        snprintf(text, sizeof text, "the camera sees nothing of the model in %zu view%s",
                 loaded->blank_views, loaded->blank_views > 1 ? "s" : "");
        take(user, text);
    }
}

static void print_warning(void *path, const char *text)
{
    report_warning("%s: %s", (const char *)path, text);
}

void report_warnings(const loaded_model *loaded)
{
    list_warnings(loaded, print_warning, (void *)loaded->path);
}

exit_status run_on_model(const settings *given,
                         rst_result (*work)(const loaded_model *loaded, const settings *given))
{
    rst_context *ctx = create_context(given->threads);
    if (!ctx) {
        return STATUS_FAILED;
    }
    loaded_model loaded;
    rst_result result = open_model(ctx, given->operands[0], given, &loaded);
    result = result == RST_OK ? work(&loaded, given) : result;
    if (result == RST_OK) {
        report_warnings(&loaded);
    } else {
        report_failure("%s", rst_error_message(ctx));
    }
    close_model(&loaded);
    rst_context_destroy(ctx);
    return result == RST_OK ? STATUS_DONE : STATUS_FAILED;
}
