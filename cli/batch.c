/* rastrum batch: what render does, for many models. */
#include "batch/records.h"
#include "batch/supervisor.h"

#include <string.h>
#include <strings.h>

enum {
    SUFFIX_BYTES = 48
};

/* What follows the model's name: .png, .007.depth.npy and so on. NULL for a wrong extension. */
static const char *make_suffix(const view_plan *views, output_kind what, const char *extension,
                               char suffix[SUFFIX_BYTES])
{
    static const char *const labels[OUTPUT_COUNT] = {"", ".depth", ".normals", ".ids", ".camera"};
    const settings *given = views->given;
    extension += *extension == '.';
    const bool is_array = strcasecmp(extension, "npy") == 0;
    const bool joined = given->join || given->columns || given->frames_per_second > 0;
    char mark[16] = "";
    if (views->is_series && what != OUTPUT_CAMERA && (is_array || !joined)) {
        snprintf(mark, sizeof mark, ".%%0%dd", 3 + (views->count > 1000) + (views->count > 10000));
    }
    snprintf(suffix, SUFFIX_BYTES, "%s%s.%.8s", mark, labels[what], extension);
    const bool known = what == OUTPUT_CAMERA ? strcasecmp(extension, "json") == 0
                                             : is_array || rst_image_format_of(suffix);
    return known && !strpbrk(extension, "./%") ? suffix : NULL;
}

static exit_status plan_suffixes(char suffixes[OUTPUT_COUNT][SUFFIX_BYTES], plan *wanted)
{
    static const char *const formats[] = {[RST_IMAGE_AUTO] = "png",
                                          [RST_IMAGE_PNG] = "png",
                                          [RST_IMAGE_JPEG] = "jpg",
                                          [RST_IMAGE_WEBP] = "webp"};
    const settings *given = wanted->views.given;
    const char *names[OUTPUT_COUNT] = {formats[given->encoding.format], given->depth,
                                       given->normals, given->ids, given->camera_out};
    for (int what = 0; what < OUTPUT_COUNT; what++) {
        const char *extension = names[what];
        if (!extension) {
            continue;
        }
        names[what] = make_suffix(&wanted->views, (output_kind)what, extension, suffixes[what]);
        if (!names[what]) {
            return report_usage(&batch_command, "a batch names its own files: give %s, not '%s'",
                                what == OUTPUT_CAMERA ? "json" : "npy, png, jpg or webp",
                                extension);
        }
    }
    return plan_outputs(&batch_command, names, wanted);
}

static exit_status run_batch(rst_context *ctx, plan *wanted)
{
    const settings *given = wanted->views.given;
    char suffixes[OUTPUT_COUNT][SUFFIX_BYTES];
    exit_status status = plan_suffixes(suffixes, wanted);
    if (status != STATUS_DONE) {
        return status;
    }
    task_list list;
    if (find_tasks(ctx, given, &list) == RST_OK && start_records(ctx, given->output) == RST_OK) {
        status = supervise(wanted, &list, rst_context_threads(ctx));
    } else {
        status = report_failure("%s", rst_error_message(ctx));
    }
    release_tasks(&list);
    return status;
}

static exit_status run(const settings *given)
{
    if (!given->operand_count && !given->list) {
        return report_usage(&batch_command, "batch expects folders, models or --list");
    }
    if (!given->output || strcmp(given->output, "-") == 0) {
        return report_usage(&batch_command, "batch needs a folder to fill, such as -o pictures");
    }
    /* It holds messages and counts the cores, but never starts its threads. */
    rst_context *ctx = create_context(given->threads);
    if (!ctx) {
        return STATUS_FAILED;
    }
    plan wanted = {0};
    exit_status status = plan_views(ctx, given, &wanted.views) == RST_OK
                             ? run_batch(ctx, &wanted)
                             : report_failure("%s", rst_error_message(ctx));
    release_views(&wanted.views);
    rst_context_destroy(ctx);
    return status;
}

const command batch_command = {
    .name = "batch",
    .operands = "FOLDER|MODEL... -o DIR",
    .most_operands = INT_MAX,
    .summary = "draw many models, on all cores",
    .details =
        "Draws every model under the folders as 'rastrum render' would: in/a/b.obj becomes\n"
        "DIR/a/b.obj.png. It prints a line of JSON for each. A bad model fails alone, and makes\n"
        "the exit status 1. Run again, it does only what is missing or out of date.\n"
        "Defaults are in brackets.\n\n"
        "  rastrum batch models -o thumbnails --size 256 > log.jsonl\n"
        "  rastrum batch --list all.txt -o data --views 24 --depth npy --shard 3/8\n",
    .groups = OPTIONS_BATCH | OPTIONS_BATCH_OUTPUT | OPTIONS_PICTURES | OPTIONS_LIMITS |
              OPTIONS_OUTPUT_LIMIT | OPTIONS_GENERAL,
    .run = run,
};
