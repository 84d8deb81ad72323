/* The views that the options ask for: each camera in turn, at each frame. */
#ifndef CLI_VIEWS_H
#define CLI_VIEWS_H

#include "loaded_model.h"
#include "shoot/camera_file.h"

typedef struct view_plan {
    const settings *given;
    camera_list listed;
    size_t cameras, frames, count;
    bool is_series; /* several were asked for, even if there is just one */
} view_plan;

/* It needs no model. Release the plan even after a failure. */
rst_result plan_views(rst_context *ctx, const settings *given, view_plan *out);
void release_views(view_plan *plan);

rst_result shot_of_view(const view_plan *plan, const loaded_model *loaded, size_t index,
                        rst_shot *shot);

/* The rate at which the views play as a movie. */
double views_per_second(const view_plan *plan, const rst_shot *shot);

#endif
