#include "loaded_model.h"

#include <stdlib.h>
#include <string.h>

rst_result open_model(rst_context *ctx, const char *path, const settings *given,
                      rst_file_watcher watcher, loaded_model *out)
{
    const bool piped = strcmp(path, "-") == 0;
    *out = (loaded_model){.path = piped ? "standard input" : path, .ctx = ctx};
    const rst_load_desc desc = {.root = given->root,
                                .name = out->path,
                                .limits = given->limits,
                                .watcher = watcher,
                                .textures = given->textures};
    rst_result result = piped ? rst_model_load_stdin(ctx, &desc, &out->model)
                              : rst_model_load(ctx, path, &desc, &out->model);
    TRY(result);
    TRY(name_failure(out, rst_options_pose(ctx, &given->options, out->model, &out->pose)));
    return name_failure(out, rst_renderer_create(ctx, out->model, &out->renderer));
}

void close_model(loaded_model *loaded)
{
    rst_renderer_destroy(loaded->renderer);
    rst_picture_cache_destroy(loaded->own_pictures);
    rst_model_destroy(loaded->model);
}

rst_result set_up_scene(loaded_model *loaded, const settings *given, variation varied,
                        rst_picture_cache *pictures)
{
    rst_context *ctx = loaded->ctx;
    loaded->varied = varied;
    if (!pictures) {
        TRY(rst_picture_cache_create(ctx, &loaded->own_pictures));
    }
    const rst_options options = vary(&given->options, &loaded->varied);
    loaded->warning = rst_options_warning(&options, loaded->model);
    TRY(name_failure(loaded,
                     rst_options_set_scene(ctx, &options, loaded->model, loaded->renderer)));
    return rst_options_load_files(pictures ? pictures : loaded->own_pictures, &options,
                                  rst_renderer_scene(loaded->renderer), &loaded->background);
}

rst_result name_failure(const loaded_model *loaded, rst_result result)
{
    return name_file(loaded->ctx, loaded->path, result);
}

rst_result shot_of(const loaded_model *loaded, const rst_options *options, size_t view,
                   rst_shot *shot)
{
    const rst_options varied = vary(options, &loaded->varied);
    TRY(name_failure(loaded, rst_options_shot(loaded->ctx, &varied, loaded->model, loaded->renderer,
                                              view, shot)));
    shot->background_picture = loaded->background;
    return RST_OK;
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
    if (loaded->warning) {
        take(user, loaded->warning);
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

rst_result open_operand(rst_context *ctx, const settings *given, loaded_model *out)
{
    TRY(open_model(ctx, given->operands[0], given, (rst_file_watcher){0}, out));
    return set_up_scene(out, given, choose_variation(given, given->options.seed), NULL);
}

exit_status run_on_model(const settings *given,
                         rst_result (*work)(const loaded_model *loaded, const settings *given))
{
    rst_context *ctx = create_context(given->threads);
    if (!ctx) {
        return STATUS_FAILED;
    }
    loaded_model loaded;
    const bool done = open_operand(ctx, given, &loaded) == RST_OK && work(&loaded, given) == RST_OK;
    const exit_status status = done ? STATUS_DONE : report_failure("%s", rst_error_message(ctx));
    close_model(&loaded);
    rst_context_destroy(ctx);
    return status;
}
