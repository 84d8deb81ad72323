/* Cameras as JSON: what --camera-out writes and --cameras reads. */
#ifndef CLI_CAMERA_FILE_H
#define CLI_CAMERA_FILE_H

#include "command.h"
#include "json.h"

/* A shot without the parts that depend on the model. */
typedef struct viewpoint {
    rst_shot shot;
    bool has_time;
} viewpoint;

typedef struct camera_list {
    viewpoint *cameras; /* free it, even after a failure */
    size_t count;
    bool is_array;
    uint64_t hash; /* of the file */
} camera_list;

/* Reads given->cameras. What a camera does not say comes from the options. */
rst_result read_cameras(rst_context *ctx, const settings *given, camera_list *out);

void describe_camera(cJSON *object, const rst_shot *shot, const rst_frame_camera *camera);

#endif
