/* rastrum render: one model, and any number of views of it. */
#include "job/pending_files.h"
#include "job/render_job.h"

#include <string.h>

/* clang-format off */
#define OUTPUT_OPTION(kind, option, name, help) \
    {option, "FILE", OPTIONS_OUTPUT, help ": .npy, .exr or a picture", \
     SETTING(TEXT, outputs[OUTPUT_##kind])},

static const rst_option own_options[] = {
    {"output", "FILE", OPTIONS_OUTPUT, "the picture: .png, .jpg, .webp or .exr; - is stdout",
     SETTING(TEXT, outputs[OUTPUT_COLOR]), .letter = 'o'},
    DATA_OUTPUTS(OUTPUT_OPTION)
    {"camera-out", "FILE", OPTIONS_OUTPUT, "the camera's intrinsics and pose, as JSON",
     SETTING(TEXT, outputs[OUTPUT_CAMERA])},
    {"transforms", "FILE", OPTIONS_OUTPUT, "the cameras as NeRF's transforms.json",
     SETTING(TEXT, outputs[OUTPUT_TRANSFORMS])},
    {"boxes", "FILE", OPTIONS_OUTPUT, "each object's box and area in the picture, as JSON",
     SETTING(TEXT, outputs[OUTPUT_BOXES])},
    {0},
};
/* clang-format on */

static exit_status protect_model(const plan *wanted, const char *model)
{
    char path[PATH_MAX];
    for (const output *out = wanted->outputs; out < wanted->outputs + wanted->output_count; out++) {
        for (size_t i = 0; i < file_count(wanted, out); i++) {
            if (file_name(out, "", i, path) && is_same_file(model, path)) {
                return report_usage(&render_command, "the output would replace the model, %s",
                                    path);
            }
        }
    }
    return STATUS_DONE;
}

static exit_status render(rst_context *ctx, const settings *given, plan *wanted)
{
    if (plan_views(ctx, given, &wanted->views) != RST_OK) {
        return report_failure("%s", rst_error_message(ctx));
    }
    exit_status status = plan_outputs(ctx, &render_command, given->outputs, wanted);
    status = status == STATUS_DONE ? protect_model(wanted, given->operands[0]) : status;
    if (status != STATUS_DONE) {
        return status;
    }
    loaded_model loaded;
    if (open_operand(ctx, given, &loaded) == RST_OK &&
        run_render_job(wanted, &loaded, "", NULL) == RST_OK) {
        report_warnings(&loaded);
    } else {
        status = report_failure("%s", rst_error_message(ctx));
    }
    close_model(&loaded);
    return status;
}

static exit_status run(const settings *given)
{
    bool has_output = false;
    for (int kind = 0; kind < OUTPUT_COUNT; kind++) {
        has_output |= given->outputs[kind] != NULL;
    }
    if (!has_output) {
        return report_usage(&render_command, "render needs a picture to write, such as -o out.png");
    }
    if (given->options.cameras && strcmp(given->options.cameras, "-") == 0 &&
        strcmp(given->operands[0], "-") == 0) {
        return report_usage(&render_command, "the model and the cameras cannot both be stdin");
    }
    rst_context *ctx = create_context(given->threads);
    plan wanted = {0};
    exit_status status = ctx ? render(ctx, given, &wanted) : STATUS_FAILED;
    release_views(ctx, &wanted.views);
    rst_context_destroy(ctx);
    return status;
}

const command render_command = {
    .name = "render",
    .operands = "MODEL -o OUT.png",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "draw a model as a picture",
    .details = "Draws a model, framed and lit like a product shot.\n"
               "A MODEL of - is stdin. Several views go to numbered files if a name holds %d or\n"
               "%03d, to an animation if it ends in .webp, and else to a contact sheet.\n"
               "Defaults are in brackets.\n\n"
               "  rastrum render chair.glb -o chair.png\n"
               "  rastrum render part.stl -o top.png --elevation 90 --azimuth 0 --ortho\n"
               "  rastrum render chair.glb --views 8 -o rgb%d.png --depth depth%d.npy\n"
               "  rastrum render fox.glb -o run.webp --animation Run --frames 30 --shadow\n",
    .groups = OPTIONS_PICTURES | OPTIONS_LIMITS | OPTIONS_OUTPUT_LIMIT | OPTIONS_GENERAL,
    .run = run,
    .own_options = own_options,
};
