/* The outputs that are JSON: cameras, NeRF's transforms and boxes. Each gathers views, and then
 * becomes one file. */
#ifndef CLI_JSON_OUTPUTS_H
#define CLI_JSON_OUTPUTS_H

#include "job/plan.h"
#include "json.h"

/* All zeros is empty. */
typedef struct json_output {
    rst_camera_record *cameras;
    size_t camera_count;
    cJSON *boxes; /* a list for each view */
} json_output;

typedef struct json_view {
    const plan *plan;
    const char *prefix; /* of the outputs' names */
    size_t index;
    const rst_shot *shot;
    const rst_frame *frame;
} json_view;

rst_result add_json_view(rst_context *ctx, const output *out, const json_view *view,
                         json_output *into);

/* Gives the file of the views so far, and forgets them. */
rst_result finish_json(rst_context *ctx, const output *out, json_output *gathered,
                       rst_bytes *bytes);
void release_json(rst_context *ctx, json_output *gathered);

#endif
