#include "job/json_outputs.h"

#include "paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* This view's picture, as a path from the folder of the camera file. */
static rst_result name_picture(rst_context *ctx, const output *out, const json_view *view,
                               rst_camera_record *record)
{
    const output *color = view->plan->outputs;
    char picture[PATH_MAX], file[PATH_MAX];
    if (color->kind != OUTPUT_COLOR || strcmp(color->name, "-") == 0) {
        return RST_OK;
    }
    if (file_name(color, view->prefix, view->index, picture) &&
        file_name(out, view->prefix, view->index, file)) {
        record->image = path_from(file, picture);
    }
    return record->image ? RST_OK : rst_fail(ctx, RST_ERR_IO, "cannot write: %s", strerror(errno));
}

static rst_result add_camera(rst_context *ctx, const output *out, const json_view *view,
                             json_output *into)
{
    if (!into->cameras) {
        const size_t count = out->layout == LAYOUT_LIST ? view->plan->views.count : 1;
        into->cameras = rst_alloc(ctx, count, sizeof *into->cameras);
    }
    if (!into->cameras) {
        return fail_memory(ctx);
    }
    const rst_pose_desc *pose = &view->shot->pose;
    rst_camera_record *record = &into->cameras[into->camera_count++];
    *record = (rst_camera_record){view->frame->camera, pose->animation != NULL, pose->time};
    return out->kind == OUTPUT_TRANSFORMS ? name_picture(ctx, out, view, record) : RST_OK;
}

static rst_result add_boxes(rst_context *ctx, const rst_frame *frame, json_output *into)
{
    rst_region *regions;
    size_t count;
    TRY(rst_find_regions(ctx, frame->ids, frame->width, frame->height, &regions, &count));
    into->boxes = into->boxes ? into->boxes : json_list();
    cJSON *list = json_append(into->boxes, cJSON_CreateArray());
    for (const rst_region *r = regions; r < regions + count; r++) {
        cJSON *entry = json_append(list, cJSON_CreateObject());
        cJSON_AddNumberToObject(entry, "id", r->id);
        json_add_numbers(entry, "box", (double[]){r->x, r->y, r->width, r->height}, 4);
        cJSON_AddNumberToObject(entry, "area", r->area);
    }
    rst_free(ctx, regions);
    return list ? RST_OK : fail_memory(ctx);
}

rst_result add_json_view(rst_context *ctx, const output *out, const json_view *view,
                         json_output *into)
{
    return out->kind == OUTPUT_BOXES ? add_boxes(ctx, view->frame, into)
                                     : add_camera(ctx, out, view, into);
}

static rst_result finish_boxes(rst_context *ctx, bool is_list, json_output *gathered,
                               rst_bytes *bytes)
{
    char *text =
        json_finish(is_list ? gathered->boxes : cJSON_DetachItemFromArray(gathered->boxes, 0));
    gathered->boxes = is_list ? NULL : gathered->boxes;
    const size_t size = text ? strlen(text) : 0;
    *bytes = (rst_bytes){text ? rst_alloc(ctx, size + 1, 1) : NULL, size};
    if (text && bytes->data) {
        memcpy(bytes->data, text, size + 1);
    }
    free(text);
    return bytes->data ? RST_OK : fail_memory(ctx);
}

rst_result finish_json(rst_context *ctx, const output *out, json_output *gathered, rst_bytes *bytes)
{
    const bool is_list = out->layout == LAYOUT_LIST;
    const rst_camera_file_kind kind = out->kind == OUTPUT_TRANSFORMS ? RST_CAMERA_FILE_NERF
                                      : is_list                      ? RST_CAMERA_FILE_LIST
                                                                     : RST_CAMERA_FILE_ONE;
    const rst_result result =
        out->kind == OUTPUT_BOXES
            ? finish_boxes(ctx, is_list, gathered, bytes)
            : rst_cameras_encode(ctx, kind, gathered->camera_count, gathered->cameras, bytes);
    release_json(ctx, gathered);
    return result;
}

void release_json(rst_context *ctx, json_output *gathered)
{
    for (size_t i = 0; i < gathered->camera_count; i++) {
        free((char *)gathered->cameras[i].image);
    }
    rst_free(ctx, gathered->cameras);
    cJSON_Delete(gathered->boxes);
    *gathered = (json_output){0};
}
