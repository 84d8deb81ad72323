#include "batch/model_job.h"

#include "batch/fingerprint.h"
#include "batch/records.h"
#include "job/pending_files.h"
#include "job/render_job.h"
#include "json.h"
#include "paths.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct job {
    rst_context *ctx;
    const plan *plan;
    const settings *given;
    const task *model;
    char *prefix; /* of its files */
    rst_picture_cache *pictures;
    loaded_model loaded;
    bool skipped;
} job;

static cJSON *start_line(const task *model, const char *status)
{
    cJSON *line = json_document();
    cJSON_AddItemToObjectCS(line, "model", json_text(model->path));
    if (model->path[rst_utf8_valid_bytes(model->path, strlen(model->path))]) {
        char hex[2 * PATH_MAX + 1];
        for (size_t i = 0; i < PATH_MAX && model->path[i]; i++) {
            snprintf(hex + 2 * i, 3, "%02x", (unsigned char)model->path[i]);
        }
        cJSON_AddStringToObject(line, "model_hex", hex);
    }
    cJSON_AddStringToObject(line, "status", status);
    return line;
}

static char *error_line(const task *model, const char *message)
{
    cJSON *line = start_line(model, "failed");
    cJSON_AddItemToObjectCS(line, "error", json_text(message));
    if (is_disk_full()) {
        cJSON_AddTrueToObject(line, "disk_full");
    }
    return json_finish(line);
}

char *failure_line(const task *model, const char *cause)
{
    char message[PATH_MAX + 256];
    snprintf(message, sizeof message, "%.*s: %s", PATH_MAX, model->path, cause);
    return error_line(model, message);
}

static void add_text(void *array, const char *text)
{
    json_append(array, json_text(text));
}

static char *success_line(const job *j)
{
    cJSON *line = start_line(j->model, j->skipped ? "skipped" : "done");
    cJSON *files = cJSON_AddArrayToObject(line, "outputs");
    for (size_t k = 0; k < j->plan->output_count; k++) {
        char path[PATH_MAX];
        const output *out = &j->plan->outputs[k];
        for (size_t i = 0; i < file_count(j->plan, out) && file_name(out, j->prefix, i, path);
             i++) {
            add_text(files, path);
        }
    }
    const rst_options *options = &j->given->options;
    if (options->random_views || options->random_lights || j->given->environments) {
        cJSON_AddNumberToObject(line, "seed", j->model->varied.seed);
    }
    if (j->given->environments) {
        cJSON_AddItemToObjectCS(line, "environment", json_text(j->model->varied.environment));
    }
    if (!j->skipped) {
        list_warnings(&j->loaded, add_text, cJSON_AddArrayToObject(line, "warnings"));
    }
    return json_finish(line);
}

/* Beside a.obj, a file a.obj.png that we did not write may well be its texture. */
static rst_result protect_existing_files(const job *j, uint64_t key)
{
    if (j->given->force || !is_same_file(j->model->path, j->prefix) ||
        has_record(j->given->folder, key)) {
        return RST_OK;
    }
    for (size_t k = 0; k < j->plan->output_count; k++) {
        char path[PATH_MAX];
        const output *out = &j->plan->outputs[k];
        for (size_t i = 0; i < file_count(j->plan, out); i++) {
            if (file_name(out, j->prefix, i, path) && access(path, F_OK) == 0) {
                return rst_fail(j->ctx, RST_ERR_IO,
                                "%s: a batch did not make it, so only --force replaces it", path);
            }
        }
    }
    return RST_OK;
}

/* What a model's files are made from. Each input is fingerprinted before it is read, so that a
 * change meanwhile shows next time. */
typedef struct inputs {
    const job *job;
    uint64_t fingerprint;
    bool fingerprinted, has_side_files;
    FILE *paths; /* optional: takes those of the side files */
} inputs;

static void add_side_file(void *user, const char *path)
{
    inputs *in = user;
    in->fingerprinted =
        in->fingerprinted &&
        (in->has_side_files ||
         fingerprint_folders(in->job->model->path, in->job->given->root, &in->fingerprint)) &&
        fingerprint_side_file(path, &in->fingerprint) &&
        (!in->paths || fwrite(path, strlen(path) + 1, 1, in->paths) == 1);
    in->has_side_files = true;
}

static bool is_up_to_date(const job *j, const record *kept, inputs in)
{
    uint64_t recorded;
    path_list side_files;
    if (!read_record(kept, &recorded, &side_files)) {
        return false;
    }
    for (size_t i = 0; i < side_files.size; i += strlen(side_files.text + i) + 1) {
        add_side_file(&in, side_files.text + i);
    }
    free(side_files.text);
    return in.fingerprinted && fingerprint_outputs(j->plan, j->prefix, &in.fingerprint) &&
           in.fingerprint == recorded;
}

static rst_result draw(job *j, const record *kept, inputs *in)
{
    const rst_file_watcher watcher = {add_side_file, in};
    TRY(open_model(j->ctx, j->model->path, j->given, watcher, &j->loaded));
    TRY(set_up_scene(&j->loaded, j->given, j->model->varied, j->pictures));
    TRY(make_folders(j->ctx, j->prefix));
    return run_render_job(j->plan, &j->loaded, j->prefix, kept->stem);
}

static rst_result update(job *j, const record *kept)
{
    const rst_options options = vary(&j->given->options, &j->model->varied);
    inputs in = {j, fingerprint_options(j->plan)};
    in.fingerprinted = fingerprint_model(j->model->path, &in.fingerprint) &&
                       fingerprint_pictures(&options, &in.fingerprint);
    j->skipped = !j->given->force && is_up_to_date(j, kept, in);
    if (j->skipped) {
        return RST_OK;
    }
    path_list side_files = {0};
    in.paths = open_memstream(&side_files.text, &side_files.size);
    if (!in.paths) {
        return fail_memory(j->ctx);
    }
    const rst_result result = draw(j, kept, &in);
    if (fclose(in.paths) == 0 && result == RST_OK && in.fingerprinted &&
        fingerprint_outputs(j->plan, j->prefix, &in.fingerprint)) {
        write_record(kept, in.fingerprint, side_files);
    }
    free(side_files.text);
    return result;
}

static rst_result lock_and_update(job *j)
{
    const uint64_t key = key_of(j->model->name);
    record kept;
    TRY(protect_existing_files(j, key));
    TRY(open_record(j->ctx, j->given->folder, key, &kept));
    rst_result result = update(j, &kept);
    close_record(&kept);
    return result;
}

char *do_model(rst_context *ctx, rst_picture_cache *pictures, const plan *wanted, const task *model)
{
    if (model->fault) {
        return failure_line(model, model->fault);
    }
    const settings *given = wanted->views.given;
    job j = {ctx, wanted, given, model, join_path(given->folder, model->name), pictures};
    rst_result result = j.prefix ? lock_and_update(&j) : fail_memory(ctx);
    char *line = result == RST_OK ? success_line(&j) : error_line(model, rst_error_message(ctx));
    close_model(&j.loaded);
    free(j.prefix);
    return line;
}
