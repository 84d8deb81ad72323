/* The views of a job: each camera in turn, with the series that its options ask for. */
#ifndef CLI_VIEWS_H
#define CLI_VIEWS_H

#include "loaded_model.h"

#include <rastrum/views.h>

typedef struct view_plan {
    const settings *given;
    rst_camera_list listed;
    uint64_t listed_hash;       /* of the file */
    const rst_options *cameras; /* those listed, or else the command line's one */
    size_t camera_count, count;
    bool is_series; /* several were asked for, even if there is just one */
} view_plan;

/* It needs no model. Release the plan even after a failure. */
rst_result plan_views(rst_context *ctx, const settings *given, view_plan *out);
void release_views(rst_context *ctx, view_plan *plan);

const rst_options *options_of_view(const view_plan *plan, size_t index);
rst_result shot_of_view(const view_plan *plan, const loaded_model *loaded, size_t index,
                        rst_shot *shot);

#endif
