/* Which files to make of a model, and their names. render and batch differ only in those names. */
#ifndef CLI_PLAN_H
#define CLI_PLAN_H

#include "job/views.h"

#include <limits.h>

typedef enum layout {
    LAYOUT_FILES, /* one for each view */
    LAYOUT_SHEET,
    LAYOUT_MOVIE,
    LAYOUT_LIST, /* in JSON */
} layout;

typedef struct output {
    output_kind kind;
    layout layout;
    const char *name;
    const char *mark, *after_mark; /* the %d in the name, if it is numbered */
    int digits;
    const rst_output_info *source; /* of the frame; NULL for cameras */
    bool is_array;                 /* see holds_values */
    rst_encode_desc encoding;
} output;

typedef struct plan {
    view_plan views;
    output outputs[OUTPUT_COUNT];
    size_t output_count;
    rst_sheet_desc sheet;
} plan;

/* Adds outputs to a plan that has its views. A NULL name is not wanted. Reports bad usage. */
exit_status plan_outputs(rst_context *ctx, const command *self,
                         const char *const names[OUTPUT_COUNT], plan *into);

static inline bool is_json(output_kind kind)
{
    return kind >= OUTPUT_CAMERA;
}

/* Whether a file of that extension holds an output's values, and not a picture of them. */
bool holds_values(const settings *given, output_kind kind, const char *extension);

/* What --format names; RST_IMAGE_AUTO if it is absent or unknown. */
rst_image_format chosen_format(const settings *given);

size_t file_count(const plan *self, const output *out);

/* `prefix` and the output's name, with the number filled in. False, with errno set, if that is
 * too long. */
bool file_name(const output *out, const char *prefix, size_t number, char path[PATH_MAX]);

#endif
