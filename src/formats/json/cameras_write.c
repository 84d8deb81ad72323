/* Writes camera files. */
#include "base/float_mode.h"
#include "formats/json/writer.h"

#include <rastrum/formats.h>
#include <rastrum/math.h>
#include <rastrum/views.h>

static void add_pose(rst_json_node object, const char *key, const rst_frame_camera *camera)
{
    const rst_json_node rows = rst_json_add(object, key, cJSON_CreateArray());
    for (int i = 0; i < 4; i++) {
        const rst_json_node row = rst_json_add(rows, NULL, cJSON_CreateArray());
        for (int k = 0; k < 4; k++) {
            rst_json_add_exact(row, NULL, i < 3 ? camera->pose[4 * k + i] : k == 3);
        }
    }
}

static void add_unless_zero(rst_json_node object, const char *key, double value)
{
    if (value != 0 && value <= DBL_MAX) {
        rst_json_add_exact(object, key, value);
    }
}

static void add_camera(rst_json_node object, const rst_camera_record *record)
{
    const rst_frame_camera *camera = &record->camera;
    rst_json_add_number(object, "width", camera->width);
    rst_json_add_number(object, "height", camera->height);
    rst_json_add_bool(object, "ortho", camera->orthographic);
    rst_json_add_exact(object, "fx", camera->fx);
    rst_json_add_exact(object, "fy", camera->fy);
    rst_json_add_exact(object, "cx", camera->cx);
    rst_json_add_exact(object, "cy", camera->cy);
    add_unless_zero(object, "skew", camera->skew);
    add_unless_zero(object, "near", camera->near_z);
    add_unless_zero(object, "far", camera->far_z);
    if (record->has_time) {
        rst_json_add_exact(object, "time", rst_json_shortest(record->time));
    }
    add_pose(object, "camera_to_world", camera);
}

/* The original NeRF reads only the angle; Instant NGP and Nerfstudio read the rest. */
static void add_nerf_lens(rst_json_node object, const rst_frame_camera *camera)
{
    rst_json_add_exact(object, "camera_angle_x", 2 * rst_atan2(0.5 * camera->width, camera->fx));
    rst_json_add_exact(object, "camera_angle_y", 2 * rst_atan2(0.5 * camera->height, camera->fy));
    rst_json_add_number(object, "w", camera->width);
    rst_json_add_number(object, "h", camera->height);
    rst_json_add_exact(object, "fl_x", camera->fx);
    rst_json_add_exact(object, "fl_y", camera->fy);
    rst_json_add_exact(object, "cx", camera->cx);
    rst_json_add_exact(object, "cy", camera->cy);
}

static bool have_one_lens(size_t count, const rst_camera_record *records)
{
    const rst_frame_camera *a = &records[0].camera;
    for (size_t i = 1; i < count; i++) {
        const rst_frame_camera *b = &records[i].camera;
        if (a->width != b->width || a->height != b->height || a->fx != b->fx || a->fy != b->fy ||
            a->cx != b->cx || a->cy != b->cy) {
            return false;
        }
    }
    return true;
}

static void add_nerf(rst_json_node root, size_t count, const rst_camera_record *records)
{
    const bool shared = have_one_lens(count, records);
    if (shared) {
        add_nerf_lens(root, &records[0].camera);
    }
    const rst_json_node frames = rst_json_add(root, "frames", cJSON_CreateArray());
    for (size_t i = 0; i < count; i++) {
        const rst_json_node frame = rst_json_add(frames, NULL, cJSON_CreateObject());
        if (records[i].image) {
            rst_json_add_text(frame, "file_path", records[i].image);
        }
        if (!shared) {
            add_nerf_lens(frame, &records[i].camera);
        }
        add_pose(frame, "transform_matrix", &records[i].camera);
    }
}

static rst_result check_record(rst_context *ctx, rst_camera_file_kind kind,
                               const rst_camera_record *record)
{
    RST_TRY(rst_frame_camera_check(ctx, &record->camera));
    RST_REQUIRE(ctx, !record->has_time || (record->time >= -FLT_MAX && record->time <= FLT_MAX),
                "the camera's time is not finite");
    if (kind != RST_CAMERA_FILE_NERF) {
        return RST_OK;
    }
    RST_REQUIRE(ctx,
                !record->image ||
                    !record->image[rst_utf8_valid_bytes(record->image, strlen(record->image))],
                "the picture's path is not UTF-8, so JSON cannot hold it");
    return record->camera.orthographic || record->camera.skew != 0
               ? rst_fail(ctx, RST_ERR_UNSUPPORTED,
                          "NeRF's transforms hold no orthographic or skewed camera")
               : RST_OK;
}

rst_result rst_cameras_encode(rst_context *ctx, rst_camera_file_kind kind, size_t count,
                              const rst_camera_record *records, rst_bytes *out)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_bytes){0};
    RST_REQUIRE(ctx, ctx && (unsigned)kind <= RST_CAMERA_FILE_NERF, "ctx or the kind is not valid");
    const size_t most = kind == RST_CAMERA_FILE_ONE ? 1 : RST_MAX_VIEWS;
    RST_REQUIRE(ctx, records && count >= 1 && count <= most, "there are %zu cameras, not 1 to %zu",
                count, most);
    for (size_t i = 0; i < count; i++) {
        RST_TRY(check_record(ctx, kind, &records[i]));
    }
    bool failed = false;
    const rst_json_node root = {
        kind == RST_CAMERA_FILE_LIST ? cJSON_CreateArray() : cJSON_CreateObject(), &failed};
    if (kind == RST_CAMERA_FILE_NERF) {
        add_nerf(root, count, records);
    } else if (kind == RST_CAMERA_FILE_ONE) {
        add_camera(root, records);
    } else {
        for (size_t i = 0; i < count; i++) {
            add_camera(rst_json_add(root, NULL, cJSON_CreateObject()), &records[i]);
        }
    }
    return rst_json_finish(ctx, root, out);
}
