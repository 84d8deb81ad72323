/* The model that a command works on, loaded and with a renderer. */
#ifndef CLI_LOADED_MODEL_H
#define CLI_LOADED_MODEL_H

#include "command.h"

#include "variation.h"

#include <rastrum/views.h>

typedef struct loaded_model {
    const char *path;
    rst_context *ctx;
    rst_model *model;
    rst_renderer *renderer;
    rst_pose_desc pose; /* that the options ask for */
    size_t blank_views;

    /* From set_up_scene */
    variation varied;
    rst_picture_cache *own_pictures;
    const rst_texture *background;
    const char *warning;
} loaded_model;

/* These print nothing. A failure's message is in the context, and names the file. Close the model
 * even after a failure. */
rst_result open_model(rst_context *ctx, const char *path, const settings *given,
                      rst_file_watcher watcher, loaded_model *out);
void close_model(loaded_model *loaded);

/* Places and lights the model, before its first shot. Without `pictures`, it has its own cache. */
rst_result set_up_scene(loaded_model *loaded, const settings *given, variation varied,
                        rst_picture_cache *pictures);

/* open_model and set_up_scene, for the first operand and --seed. */
rst_result open_operand(rst_context *ctx, const settings *given, loaded_model *out);

/* rst_options_shot for this model. */
rst_result shot_of(const loaded_model *loaded, const rst_options *options, size_t view,
                   rst_shot *shot);

/* name_file, with the model's path. */
rst_result name_failure(const loaded_model *loaded, rst_result result);

/* What the reader skipped, the images that proved damaged, and the views that showed nothing. */
void list_warnings(const loaded_model *loaded, void (*take)(void *user, const char *text),
                   void *user);
void report_warnings(const loaded_model *loaded);

/* Opens the first operand, calls `work`, and reports a failure. Warnings are left to `work`. */
exit_status run_on_model(const settings *given,
                         rst_result (*work)(const loaded_model *loaded, const settings *given));

#endif
