#include "shoot/camera_file.h"

#include "hash.h"
#include "text_file.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static void add_exact(cJSON *object, const char *key, double value)
{
    cJSON_AddItemToObjectCS(object, key, json_exact(value));
}

void describe_camera(cJSON *object, const rst_shot *shot, const rst_frame_camera *camera)
{
    cJSON_AddNumberToObject(object, "width", shot->width);
    cJSON_AddNumberToObject(object, "height", shot->height);
    cJSON_AddBoolToObject(object, "ortho", camera->orthographic);
    add_exact(object, "fx", camera->fx);
    add_exact(object, "fy", camera->fy);
    add_exact(object, "cx", camera->cx);
    add_exact(object, "cy", camera->cy);
    if (camera->near_z > 0) {
        add_exact(object, "near", camera->near_z);
    }
    if (camera->far_z > 0) {
        add_exact(object, "far", camera->far_z);
    }
    if (shot->pose.animation) {
        add_exact(object, "time", json_float(shot->pose.time));
    }
    cJSON *rows = cJSON_AddArrayToObject(object, "camera_to_world");
    for (int i = 0; rows && i < 4; i++) {
        cJSON *row = cJSON_CreateArray();
        for (int k = 0; row && k < 4; k++) {
            cJSON_AddItemToArray(row, json_exact(camera->pose[4 * k + i]));
        }
        cJSON_AddItemToArray(rows, row);
    }
}

/* Members are taken out as they are read, so that those left over are the unknown ones. */
typedef struct entry_reader {
    cJSON *object;
    char fault[160]; /* the first */
} entry_reader;

static void expect(entry_reader *reader, bool holds, const char *key, const char *what)
{
    if (!holds && !reader->fault[0]) {
        snprintf(reader->fault, sizeof reader->fault, "\"%.60s\" %s", key, what);
    }
}

static bool get_numbers(const cJSON *array, int count, double *out, int stride)
{
    bool valid = cJSON_IsArray(array) && cJSON_GetArraySize(array) == count;
    for (int i = 0; valid && i < count; i++) {
        out[i * stride] = cJSON_GetNumberValue(cJSON_GetArrayItem(array, i));
        valid = isfinite(out[i * stride]);
    }
    return valid;
}

static bool take_number(entry_reader *reader, const char *key, double *out)
{
    cJSON *item = cJSON_DetachItemFromObject(reader->object, key);
    const bool valid = isfinite(cJSON_GetNumberValue(item));
    expect(reader, valid || !item, key, "must be a number");
    *out = valid ? cJSON_GetNumberValue(item) : *out;
    cJSON_Delete(item);
    return valid;
}

static bool take_point(entry_reader *reader, const char *key, double out[3])
{
    cJSON *item = cJSON_DetachItemFromObject(reader->object, key);
    const bool valid = get_numbers(item, 3, out, 1);
    expect(reader, valid || !item, key, "must be three numbers");
    cJSON_Delete(item);
    return valid;
}

static void take_flag(entry_reader *reader, const char *key, bool *out)
{
    cJSON *item = cJSON_DetachItemFromObject(reader->object, key);
    expect(reader, !item || cJSON_IsBool(item), key, "must be true or false");
    *out = item ? cJSON_IsTrue(item) : *out;
    cJSON_Delete(item);
}

static void take_side(entry_reader *reader, const char *key, int32_t *side)
{
    double value = *side;
    take_number(reader, key, &value);
    const bool valid = value >= 1 && value <= RST_MAX_SIZE && value == floor(value);
    expect(reader, valid, key, "must be a whole number from 1 to 16384");
    *side = valid ? (int32_t)value : *side;
}

static bool take_pose(entry_reader *reader, double pose[16])
{
    cJSON *rows = cJSON_DetachItemFromObject(reader->object, "camera_to_world");
    bool valid = cJSON_GetArraySize(rows) == 4;
    for (int i = 0; valid && i < 4; i++) {
        valid = get_numbers(cJSON_GetArrayItem(rows, i), 4, pose + i, 4);
    }
    expect(reader,
           !rows || (valid && pose[3] == 0 && pose[7] == 0 && pose[11] == 0 && pose[15] == 1),
           "camera_to_world", "must be four rows of four numbers, the last being 0, 0, 0, 1");
    cJSON_Delete(rows);
    return valid;
}

static void take_intrinsics(entry_reader *reader, rst_shot *shot)
{
    rst_frame_camera *camera = &shot->camera;
    shot->aim = RST_AIM_CAMERA;
    camera->orthographic = shot->orthographic;
    expect(reader, take_number(reader, "fx", &camera->fx), "fx", "is missing");
    camera->fy = camera->fx;
    camera->cx = 0.5 * shot->width;
    camera->cy = 0.5 * shot->height;
    take_number(reader, "fy", &camera->fy);
    take_number(reader, "cx", &camera->cx);
    take_number(reader, "cy", &camera->cy);
    take_number(reader, "near", &camera->near_z);
    take_number(reader, "far", &camera->far_z);
}

static void take_aim(entry_reader *reader, rst_shot *shot)
{
    take_number(reader, "fov", &shot->fov);
    shot->has_target = take_point(reader, "target", shot->target);
    shot->has_eye = take_point(reader, "eye", shot->eye);
    if (!shot->has_eye) {
        take_number(reader, "azimuth", &shot->azimuth);
        take_number(reader, "elevation", &shot->elevation);
    }
    shot->aim = shot->has_eye || shot->has_target ? RST_AIM_LOOK : RST_AIM_FIT;
}

/* Pixels keep their shape, and all that the camera saw is still seen. */
static void resize(rst_shot *shot, int32_t width, int32_t height)
{
    rst_frame_camera *camera = &shot->camera;
    const double scale = fmin((double)width / shot->width, (double)height / shot->height);
    camera->fx *= scale;
    camera->fy *= scale;
    camera->cx = camera->cx * scale + 0.5 * (width - shot->width * scale);
    camera->cy = camera->cy * scale + 0.5 * (height - shot->height * scale);
    shot->width = width;
    shot->height = height;
}

static void read_camera(entry_reader *reader, const settings *given, viewpoint *out)
{
    rst_shot *shot = &out->shot;
    *shot = given->shot;
    take_side(reader, "width", &shot->width);
    take_side(reader, "height", &shot->height);
    take_flag(reader, "ortho", &shot->orthographic);
    if (take_pose(reader, shot->camera.pose)) {
        take_intrinsics(reader, shot);
    } else {
        take_aim(reader, shot);
    }
    if (given->has_size) {
        resize(shot, given->shot.width, given->shot.height);
    }
    double time = 0;
    out->has_time = take_number(reader, "time", &time) && !given->has_time;
    if (out->has_time) {
        shot->pose.time = (float)fmax(fmin(time, FLT_MAX), -FLT_MAX);
    }
    cJSON_DeleteItemFromObject(reader->object, "name");
    const cJSON *rest = reader->object->child;
    expect(reader, !rest, rest ? rest->string : "",
           "is unknown, or does not go with the other keys");
}

static rst_result read_entries(rst_context *ctx, const settings *given, cJSON *json,
                               camera_list *out)
{
    out->is_array = cJSON_IsArray(json);
    out->count = out->is_array ? (size_t)cJSON_GetArraySize(json) : 1;
    if (out->count < 1 || out->count > MOST_VIEWS) {
        return rst_fail(ctx, RST_ERR_FORMAT, "%s: there are %zu cameras, not 1 to %d",
                        given->cameras, out->count, MOST_VIEWS);
    }
    out->cameras = calloc(out->count, sizeof *out->cameras);
    if (!out->cameras) {
        return fail_memory(ctx);
    }
    cJSON *entry = out->is_array ? json->child : json;
    for (size_t i = 0; i < out->count; i++, entry = entry->next) {
        entry_reader reader = {entry};
        if (cJSON_IsObject(entry)) {
            read_camera(&reader, given, &out->cameras[i]);
        }
        if (!cJSON_IsObject(entry) || reader.fault[0]) {
            return rst_fail(ctx, RST_ERR_FORMAT, "%s: camera %zu: %s", given->cameras, i,
                            reader.fault[0] ? reader.fault : "it is not an object");
        }
    }
    return RST_OK;
}

rst_result read_cameras(rst_context *ctx, const settings *given, camera_list *out)
{
    char *text;
    size_t size;
    *out = (camera_list){0};
    rst_result result = read_text_file(ctx, given->cameras, &text, &size);
    if (result == RST_OK) {
        const char *end = text;
        cJSON *json = cJSON_ParseWithOpts(text, &end, true);
        out->hash = hash_text(HASH_START, text);
        result = json ? read_entries(ctx, given, json, out)
                      : rst_fail(ctx, RST_ERR_FORMAT, "%s: the JSON is broken at byte %td",
                                 given->cameras, end - text);
        cJSON_Delete(json);
    }
    free(text);
    return result;
}
