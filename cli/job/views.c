#include "job/views.h"

#include "hash.h"
#include "text_file.h"

#include <inttypes.h>
#include <stdlib.h>

#define DEFAULT_OUTPUT_PIXELS ((uint64_t)16 << 30)

static rst_result check_amount(rst_context *ctx, const view_plan *plan, size_t each)
{
    if (each > RST_MAX_VIEWS / plan->camera_count) {
        return rst_fail(ctx, RST_ERR_LIMIT, "%.0f views are more than the limit of %d",
                        (double)plan->camera_count * (double)each, RST_MAX_VIEWS);
    }
    const settings *given = plan->given;
    const uint64_t limit = given->output_pixels ? given->output_pixels : DEFAULT_OUTPUT_PIXELS;
    uint64_t pixels = 0;
    for (size_t i = 0; i < plan->camera_count; i++) {
        const rst_shot *shot = &plan->cameras[i].shot;
        pixels += (uint64_t)shot->width * (uint64_t)shot->height * each;
    }
    if (pixels > limit) {
        const char *name = given->folder ? given->folder : given->outputs[OUTPUT_COLOR];
        return rst_fail(ctx, RST_ERR_LIMIT,
                        "%s: %" PRIu64 " pixels are more than the limit of %" PRIu64
                        " (--max-output-pixels)",
                        name ? name : "the output", pixels, limit);
    }
    return RST_OK;
}

static rst_result read_cameras(rst_context *ctx, const rst_options *options, view_plan *into)
{
    char *text;
    size_t size;
    rst_result result = read_text_file(ctx, options->cameras, &text, &size);
    if (result == RST_OK) {
        into->listed_hash = hash_text(HASH_START, text);
        result = name_file(ctx, options->cameras,
                           rst_cameras_decode(ctx, text, size, options, &into->listed));
    }
    free(text);
    return result;
}

rst_result plan_views(rst_context *ctx, const settings *given, view_plan *out)
{
    const rst_options *options = &given->options;
    *out = (view_plan){given, .cameras = options, .camera_count = 1};
    if (options->cameras) {
        TRY(read_cameras(ctx, options, out));
        out->cameras = out->listed.cameras;
        out->camera_count = out->listed.count;
    }
    const size_t each = rst_options_view_count(options);
    out->count = out->camera_count * each;
    out->is_series = options->views || options->random_views || options->frames ||
                     out->listed.kind != RST_CAMERA_FILE_ONE;
    return check_amount(ctx, out, each);
}

void release_views(rst_context *ctx, view_plan *plan)
{
    rst_free(ctx, plan->listed.cameras);
}

const rst_options *options_of_view(const view_plan *plan, size_t index)
{
    return &plan->cameras[index / (plan->count / plan->camera_count)];
}

rst_result shot_of_view(const view_plan *plan, const loaded_model *loaded, size_t index,
                        rst_shot *shot)
{
    return shot_of(loaded, options_of_view(plan, index), index % (plan->count / plan->camera_count),
                   shot);
}
