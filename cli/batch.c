/* rastrum batch: what render does, for many models. */
#include "batch/records.h"
#include "batch/supervisor.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    SUFFIX_BYTES = 48,
    MAX_SHARDS = 1000000,
};

/* clang-format off */
#define OUTPUT_OPTION(kind, option, name, help) \
    {option, "FORMAT", OPTIONS_OUTPUT, help ": npy, exr, png, jpg or webp", \
     SETTING(TEXT, outputs[OUTPUT_##kind]), .words = "npy exr png jpg webp"},
#define OUTPUT_LABEL(kind, option, name, help) "." option,

static const rst_option own_options[] = {
    {"output", "DIR", OPTIONS_BATCH, "the folder to fill", SETTING(TEXT, folder), .letter = 'o'},
    {"list", "FILE", OPTIONS_BATCH, "models or folders, one a line; - is stdin",
     SETTING(TEXT, list)},
    {"shard", "I/N", OPTIONS_BATCH, "do only the Ith of N parts", SETTING(TEXT, shard_text)},
    {"timeout", "SECONDS", OPTIONS_BATCH, "after which a model fails (600)",
     SETTING(DOUBLES, timeout), 0, 1e308, .open = true, .expects = "seconds, above 0"},
    {"jobs", "N", OPTIONS_BATCH, "models at a time (one for each thread)",
     SETTING(INTEGER, jobs), 1, RST_MAX_THREADS, .letter = 'j'},
    {"force", NULL, OPTIONS_BATCH, "draw again even what is up to date", SETTING(FLAG, force)},

    DATA_OUTPUTS(OUTPUT_OPTION)
    {"camera-out", "json", OPTIONS_OUTPUT, "also write the cameras",
     SETTING(TEXT, outputs[OUTPUT_CAMERA]), .words = "json"},
    {"transforms", "json", OPTIONS_OUTPUT, "also write them as NeRF's transforms",
     SETTING(TEXT, outputs[OUTPUT_TRANSFORMS]), .words = "json"},
    {"boxes", "json", OPTIONS_OUTPUT, "also write each object's box and area",
     SETTING(TEXT, outputs[OUTPUT_BOXES]), .words = "json"},
    {"join", NULL, OPTIONS_OUTPUT, "put the views on a sheet, or in an animated WebP",
     SETTING(FLAG, join)},
    {0},
};
/* clang-format on */

/* What follows the model's name: .png, .007.depth.npy and so on. NULL for a wrong extension. */
static const char *make_suffix(const view_plan *views, output_kind what, const char *extension,
                               char suffix[SUFFIX_BYTES])
{
    static const char *const labels[OUTPUT_COUNT] = {"", DATA_OUTPUTS(OUTPUT_LABEL) ".camera",
                                                     ".transforms", ".boxes"};
    const settings *given = views->given;
    extension += *extension == '.';
    const bool is_array = holds_values(given, what, extension);
    const bool joined = given->join || given->options.columns || given->options.fps > 0;
    char mark[16] = "";
    if (views->is_series && !is_json(what) && (is_array || !joined)) {
        snprintf(mark, sizeof mark, ".%%0%dd", 3 + (views->count > 1000) + (views->count > 10000));
    }
    snprintf(suffix, SUFFIX_BYTES, "%s%s.%.8s", mark, labels[what], extension);
    const bool known = is_json(what) ? strcasecmp(extension, "json") == 0
                                     : is_array || rst_image_format_of(suffix);
    return known && !strpbrk(extension, "./%") ? suffix : NULL;
}

static exit_status plan_suffixes(rst_context *ctx, char suffixes[OUTPUT_COUNT][SUFFIX_BYTES],
                                 plan *wanted)
{
    static const char *const formats[] = {[RST_IMAGE_AUTO] = "png",
                                          [RST_IMAGE_PNG] = "png",
                                          [RST_IMAGE_JPEG] = "jpg",
                                          [RST_IMAGE_WEBP] = "webp"};
    const settings *given = wanted->views.given;
    const char *names[OUTPUT_COUNT] = {0};
    for (int what = 0; what < OUTPUT_COUNT; what++) {
        const char *extension =
            what == OUTPUT_COLOR ? formats[chosen_format(given)] : given->outputs[what];
        if (!extension) {
            continue;
        }
        names[what] = make_suffix(&wanted->views, (output_kind)what, extension, suffixes[what]);
        if (!names[what]) {
            return report_usage(&batch_command, "a batch names its own files: give %s, not '%s'",
                                is_json((output_kind)what) ? "json" : "npy, exr, png, jpg or webp",
                                extension);
        }
    }
    return plan_outputs(ctx, &batch_command, names, wanted);
}

/* A missing one would fail each model with the same message. */
static rst_result check_pictures(rst_context *ctx, const settings *given)
{
    const char *const paths[] = {given->options.environment, given->options.background_image};
    for (size_t i = 0; i < COUNT(paths); i++) {
        if (paths[i] && access(paths[i], R_OK) != 0) {
            return fail_errno(ctx, paths[i], "open");
        }
    }
    return RST_OK;
}

static exit_status run_batch(rst_context *ctx, plan *wanted)
{
    const settings *given = wanted->views.given;
    char suffixes[OUTPUT_COUNT][SUFFIX_BYTES];
    exit_status status = plan_suffixes(ctx, suffixes, wanted);
    if (status != STATUS_DONE) {
        return status;
    }
    task_list list;
    if (find_tasks(ctx, given, &list) == RST_OK && check_pictures(ctx, given) == RST_OK &&
        start_records(ctx, given->folder) == RST_OK) {
        status = supervise(wanted, &list, rst_context_threads(ctx));
    } else {
        status = report_failure("%s", rst_error_message(ctx));
    }
    release_tasks(&list);
    return status;
}

/* N/N is 0/N, so that jobs may count from 0 or from 1. */
static bool parse_shard(const char *text, settings *into)
{
    char *slash, *end = NULL;
    const long shard = strtol(text, &slash, 10);
    const long shards = slash != text && *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (shards < 1 || shards > MAX_SHARDS || *end || shard < 0 || shard > shards) {
        return false;
    }
    into->shard = (int)(shard % shards);
    into->shards = (int)shards;
    return true;
}

static exit_status run(const settings *parsed)
{
    settings completed = *parsed;
    const settings *given = &completed;
    if (given->shard_text && !parse_shard(given->shard_text, &completed)) {
        return report_usage(&batch_command,
                            "--shard is '%s', but must be I/N, such as 3/8, with I from 0 to N",
                            given->shard_text);
    }
    if (!given->operand_count && !given->list) {
        return report_usage(&batch_command, "batch expects folders, models or --list");
    }
    if (!given->folder || strcmp(given->folder, "-") == 0) {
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
    release_views(ctx, &wanted.views);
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
    .groups = OPTIONS_PICTURES | OPTIONS_LIMITS | OPTIONS_OUTPUT_LIMIT | OPTIONS_GENERAL,
    .run = run,
    .own_options = own_options,
};
