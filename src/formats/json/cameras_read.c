/* Reads camera files: Rastrum's own, whose keys without a matrix are options of the table, and
 * NeRF's transforms.json. */
#include "base/common.h"
#include "base/float_mode.h"

#include <rastrum/math.h>
#include <rastrum/views.h>

#include <cJSON.h>

#include <math.h>

/* Values. A member that is absent or null leaves *out alone. */

static const cJSON *member(const cJSON *object, const char *key)
{
    const cJSON *item = cJSON_GetObjectItem(object, key);
    return cJSON_IsNull(item) ? NULL : item;
}

static rst_result expect(rst_context *ctx, bool holds, const char *key, const char *what)
{
    return holds ? RST_OK : rst_fail(ctx, RST_ERR_FORMAT, "\"%.60s\" %s", key, what);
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

static rst_result read_number(rst_context *ctx, const cJSON *item, double *out)
{
    *out = item ? cJSON_GetNumberValue(item) : *out;
    return item ? expect(ctx, isfinite(*out), item->string, "must be a number") : RST_OK;
}

static rst_result read_side(rst_context *ctx, const cJSON *item, int32_t *side)
{
    if (item) {
        const double value = cJSON_GetNumberValue(item);
        RST_TRY(expect(ctx, value >= 1 && value <= RST_MAX_SIZE && value == floor(value),
                       item->string, "must be a whole number from 1 to 16384"));
        *side = (int32_t)value;
    }
    return RST_OK;
}

static rst_result read_flag(rst_context *ctx, const cJSON *item, bool *out)
{
    *out = item ? cJSON_IsTrue(item) : *out;
    return item ? expect(ctx, cJSON_IsBool(item), item->string, "must be true or false") : RST_OK;
}

/* The last row of a matrix that was inverted in single precision is not exact. */
static rst_result read_pose(rst_context *ctx, const cJSON *rows, int least_rows, double pose[16])
{
    const int count = cJSON_GetArraySize(rows);
    bool valid = cJSON_IsArray(rows) && count >= least_rows && count <= 4;
    pose[3] = pose[7] = pose[11] = 0;
    pose[15] = 1;
    for (int i = 0; valid && i < count; i++) {
        valid = get_numbers(cJSON_GetArrayItem(rows, i), 4, pose + i, 4);
    }
    valid &= fabs(pose[3]) + fabs(pose[7]) + fabs(pose[11]) + fabs(pose[15] - 1) < 1e-5;
    return expect(ctx, valid, rows->string,
                  "must be four rows of four numbers, the last being 0, 0, 0, 1");
}

static rst_result read_option(rst_context *ctx, const cJSON *entry, const char *key,
                              rst_options *options)
{
    const cJSON *item = member(entry, key);
    if (!item) {
        return RST_OK;
    }
    double numbers[3] = {cJSON_GetNumberValue(item)};
    const int count = cJSON_IsArray(item) ? cJSON_GetArraySize(item) : 1;
    const bool valid = cJSON_IsNumber(item) || (count <= 3 && get_numbers(item, count, numbers, 1));
    RST_TRY(expect(ctx, valid, key, "must be a number, or three for a point"));
    return rst_options_set_numbers(ctx, options, key, (size_t)count, numbers);
}

/* Rastrum's own */

static const char *const common_keys[] = {"width", "height", "ortho", "time", "name", NULL};
static const char *const aim_keys[] = {"azimuth", "elevation", "fov", "eye", "target", NULL};
static const char *const lens_keys[] = {
    "camera_to_world", "fx", "fy", "cx", "cy", "skew", "near", "far", NULL};

/* A key that comes twice is found only the first time, so it is refused too. */
static bool is_among(const cJSON *entry, const cJSON *item, const char *const *keys)
{
    while (*keys && cJSON_GetObjectItem(entry, *keys) != item) {
        keys++;
    }
    return *keys != NULL;
}

static rst_result read_matrix_camera(rst_context *ctx, const cJSON *entry, rst_frame_camera *camera)
{
    RST_TRY(read_pose(ctx, member(entry, "camera_to_world"), 4, camera->pose));
    RST_TRY(expect(ctx, member(entry, "fx"), "fx", "is missing"));
    RST_TRY(read_number(ctx, member(entry, "fx"), &camera->fx));
    camera->fy = camera->fx;
    camera->cx = 0.5 * camera->width;
    camera->cy = 0.5 * camera->height;
    RST_TRY(read_number(ctx, member(entry, "fy"), &camera->fy));
    RST_TRY(read_number(ctx, member(entry, "cx"), &camera->cx));
    RST_TRY(read_number(ctx, member(entry, "cy"), &camera->cy));
    RST_TRY(read_number(ctx, member(entry, "skew"), &camera->skew));
    RST_TRY(read_number(ctx, member(entry, "near"), &camera->near_z));
    return read_number(ctx, member(entry, "far"), &camera->far_z);
}

/* The keys must go together, but may take the place of options that would not go with them. */
static rst_result read_aim(rst_context *ctx, const cJSON *entry, const rst_frame_camera *lens,
                           rst_options *options)
{
    rst_options alone = rst_options_default();
    alone.spelling = RST_SPELL_JSON;
    for (const char *const *key = aim_keys; *key; key++) {
        RST_TRY(read_option(ctx, entry, *key, &alone));
        RST_TRY(read_option(ctx, entry, *key, options));
    }
    RST_TRY(rst_options_check(ctx, &alone));
    if (!rst_options_given(options, "size")) {
        options->shot.width = lens->width;
        options->shot.height = lens->height;
    }
    return rst_options_set_numbers(ctx, options, "ortho", 1, &(double){lens->orthographic});
}

static rst_result read_camera(rst_context *ctx, const cJSON *entry, rst_options *options)
{
    const bool has_matrix = member(entry, "camera_to_world");
    for (const cJSON *item = entry->child; item; item = item->next) {
        RST_TRY(expect(ctx,
                       is_among(entry, item, common_keys) ||
                           is_among(entry, item, has_matrix ? lens_keys : aim_keys),
                       item->string, "is unknown, or does not go with the other keys"));
    }
    if (!rst_options_given(options, "time")) {
        RST_TRY(read_option(ctx, entry, "time", options));
    }
    const rst_shot *shot = &options->shot;
    rst_frame_camera camera = {
        .orthographic = shot->orthographic, .width = shot->width, .height = shot->height};
    RST_TRY(read_side(ctx, member(entry, "width"), &camera.width));
    RST_TRY(read_side(ctx, member(entry, "height"), &camera.height));
    RST_TRY(read_flag(ctx, member(entry, "ortho"), &camera.orthographic));
    if (!has_matrix) {
        return read_aim(ctx, entry, &camera, options);
    }
    RST_TRY(read_matrix_camera(ctx, entry, &camera));
    return rst_options_set_camera(ctx, options, &camera);
}

/* NeRF's. Its matrices and pixel centres follow our conventions. Keys of other tools are ignored.
 */

typedef struct nerf_frame {
    const cJSON *file, *frame;
} nerf_frame;

static const cJSON *inherited(nerf_frame from, const char *key)
{
    const cJSON *own = member(from.frame, key);
    return own ? own : member(from.file, key);
}

static rst_result check_pinhole(rst_context *ctx, nerf_frame from)
{
    static const char *const keys[] = {"k1", "k2", "k3", "k4", "p1", "p2", "is_fisheye"};
    for (size_t i = 0; i < RST_COUNT(keys); i++) {
        const cJSON *item = inherited(from, keys[i]);
        if (cJSON_IsTrue(item) || (cJSON_IsNumber(item) && item->valuedouble != 0)) {
            return rst_fail(ctx, RST_ERR_UNSUPPORTED,
                            "\"%s\" distorts the lens, and only pinhole cameras are drawn; remove "
                            "it to get undistorted pictures",
                            keys[i]);
        }
    }
    const char *model = cJSON_GetStringValue(inherited(from, "camera_model"));
    if (model && strcmp(model, "OPENCV") != 0 && !strstr(model, "PINHOLE")) {
        return rst_fail(ctx, RST_ERR_UNSUPPORTED,
                        "the camera model is %.40s, and only pinhole cameras are drawn", model);
    }
    return RST_OK;
}

/* A frame's own angle comes before the file's focal length. *focal stays 0 without either. */
static rst_result read_focal_length(rst_context *ctx, nerf_frame from, const char *length_key,
                                    const char *angle_key, int32_t side, double *focal)
{
    const cJSON *holder =
        member(from.frame, length_key) || member(from.frame, angle_key) ? from.frame : from.file;
    double angle = 0;
    RST_TRY(read_number(ctx, member(holder, angle_key), &angle));
    *focal = angle != 0 ? 0.5 * side / rst_tan(0.5 * angle) : 0;
    return read_number(ctx, member(holder, length_key), focal);
}

static rst_result read_nerf_camera(rst_context *ctx, nerf_frame from, rst_options *options)
{
    rst_frame_camera camera = {.width = options->shot.width, .height = options->shot.height};
    const cJSON *matrix = member(from.frame, "transform_matrix");
    RST_TRY(expect(ctx, matrix, "transform_matrix", "is missing"));
    RST_TRY(read_pose(ctx, matrix, 3, camera.pose));
    RST_TRY(check_pinhole(ctx, from));
    RST_TRY(read_side(ctx, inherited(from, "w"), &camera.width));
    RST_TRY(read_side(ctx, inherited(from, "h"), &camera.height));
    double fx, fy;
    RST_TRY(read_focal_length(ctx, from, "fl_x", "camera_angle_x", camera.width, &fx));
    RST_TRY(read_focal_length(ctx, from, "fl_y", "camera_angle_y", camera.height, &fy));
    RST_TRY(expect(ctx, fx != 0 || fy != 0, "camera_angle_x", "or \"fl_x\" is missing"));
    camera.fx = fx != 0 ? fx : fy;
    camera.fy = fy != 0 ? fy : fx;
    camera.cx = 0.5 * camera.width;
    camera.cy = 0.5 * camera.height;
    RST_TRY(read_number(ctx, inherited(from, "cx"), &camera.cx));
    RST_TRY(read_number(ctx, inherited(from, "cy"), &camera.cy));
    return rst_options_set_camera(ctx, options, &camera);
}

/* The file */

static rst_result read_entries(rst_context *ctx, const cJSON *json, const rst_options *base,
                               rst_camera_list *out)
{
    const cJSON *frames = cJSON_IsObject(json) ? member(json, "frames") : NULL;
    const bool is_nerf = cJSON_IsArray(frames);
    const cJSON *list = is_nerf ? frames : cJSON_IsArray(json) ? json : NULL;
    out->kind = is_nerf ? RST_CAMERA_FILE_NERF : list ? RST_CAMERA_FILE_LIST : RST_CAMERA_FILE_ONE;
    out->count = list ? (size_t)cJSON_GetArraySize(list) : 1;
    if (out->count < 1 || out->count > RST_MAX_VIEWS) {
        return rst_fail(ctx, RST_ERR_FORMAT, "there are %zu cameras, not 1 to %d", out->count,
                        RST_MAX_VIEWS);
    }
    out->cameras = rst_alloc(ctx, out->count, sizeof *out->cameras);
    if (!out->cameras) {
        return rst_out_of_memory(ctx);
    }
    const cJSON *entry = list ? list->child : json;
    for (size_t i = 0; i < out->count; i++, entry = entry->next) {
        rst_options *options = &out->cameras[i];
        *options = *base;
        options->spelling = RST_SPELL_JSON;
        const rst_result result =
            !cJSON_IsObject(entry) ? rst_fail(ctx, RST_ERR_FORMAT, "it is not an object")
            : is_nerf              ? read_nerf_camera(ctx, (nerf_frame){json, entry}, options)
                                   : read_camera(ctx, entry, options);
        if (result != RST_OK) {
            return rst_fail(ctx, result == RST_ERR_ARGUMENT ? RST_ERR_FORMAT : result,
                            "camera %zu: %s", i, rst_error_message(ctx));
        }
        options->spelling = base->spelling;
    }
    return RST_OK;
}

rst_result rst_cameras_decode(rst_context *ctx, const char *text, size_t size,
                              const rst_options *base, rst_camera_list *out)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = (rst_camera_list){0};
    RST_REQUIRE(ctx, ctx && text, "ctx or text is NULL");
    if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0)) {
        return rst_fail(ctx, RST_ERR_FORMAT, "the text is UTF-16; save it as UTF-8");
    }
    const char *end = text;
    cJSON *json = cJSON_ParseWithLengthOpts(text, size, &end, false);
    while (json && end < text + size && (unsigned char)*end <= ' ') {
        end++;
    }
    const rst_options defaults = rst_options_default();
    const rst_result result =
        json && end == text + size
            ? read_entries(ctx, json, base ? base : &defaults, out)
            : rst_fail(ctx, RST_ERR_FORMAT, "the JSON is broken at byte %td", end - text);
    cJSON_Delete(json);
    if (result != RST_OK) {
        rst_free(ctx, out->cameras);
        *out = (rst_camera_list){0};
    }
    return result;
}
