#include "job/plan.h"

#include "paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Finds %d or %0Nd. A name never serves as a printf format. */
static void find_mark(output *out)
{
    for (const char *at = out->name; (at = strchr(at, '%')); at++) {
        const bool padded = at[1] == '0' && at[2] >= '1' && at[2] <= '9' && at[3] == 'd';
        if (padded || at[1] == 'd') {
            out->mark = at;
            out->after_mark = at + (padded ? 4 : 2);
            out->digits = padded ? at[2] - '0' : 1;
        }
    }
}

rst_image_format chosen_format(const settings *given)
{
    char name[16];
    const char *format = given->format ? given->format : "";
    snprintf(name, sizeof name, "a.%s", format + (*format == '.'));
    return rst_image_format_of(name);
}

bool holds_values(const settings *given, output_kind kind, const char *extension)
{
    return strcasecmp(extension, "npy") == 0 || strcasecmp(extension, "exr") == 0 ||
           (kind == OUTPUT_DEPTH && given->depth_scale > 0 && strcasecmp(extension, "png") == 0);
}

#define OUTPUT_NAME(kind, option, name, help) name,

static const rst_output_info *source_of(output_kind kind)
{
    static const char *const names[OUTPUT_COUNT] = {"color", DATA_OUTPUTS(OUTPUT_NAME) NULL, NULL,
                                                    "ids"};
    return rst_output_find(names[kind]);
}

static exit_status choose_format(const command *self, const settings *given, output *out)
{
    const char *extension = extension_of(out->name);
    const bool is_color = out->kind == OUTPUT_COLOR, is_forced = is_color && given->format;
    out->encoding.format = is_forced ? chosen_format(given) : rst_image_format_of(out->name);
    out->encoding.quality = is_color ? given->quality : 0;
    out->is_array =
        !is_forced && (*extension ? holds_values(given, out->kind, extension) : !is_color);
    if (is_color && out->is_array && strcasecmp(extension, "exr") == 0) {
        out->source = source_of(OUTPUT_LINEAR);
    }
    if (*extension && !out->encoding.format && !out->is_array) {
        return report_usage(self, "'%s' must end in .png, .jpg, .webp, .exr or .npy", out->name);
    }
    if (out->kind == OUTPUT_DEPTH && given->depth_scale > 0 &&
        out->encoding.format != RST_IMAGE_PNG) {
        return report_usage(self, "--depth-scale is for a PNG, and '%s' is none", out->name);
    }
    return STATUS_DONE;
}

static exit_status choose_layout(const command *self, const view_plan *views, output *out)
{
    if (out->mark || !views->is_series) {
        out->layout = LAYOUT_FILES;
    } else if (is_json(out->kind)) {
        out->layout = LAYOUT_LIST;
    } else if (out->is_array) {
        return report_usage(self, "'%s' can hold one view; number the files, as in %%03d.%s",
                            out->name, *extension_of(out->name) ? extension_of(out->name) : "npy");
    } else {
        const bool plays = out->encoding.format == RST_IMAGE_WEBP && !views->given->options.columns;
        out->layout = plays ? LAYOUT_MOVIE : LAYOUT_SHEET;
    }
    return STATUS_DONE;
}

/* With several cameras and frames, each camera gets a row. */
static rst_sheet_desc describe_sheet(const view_plan *views)
{
    const rst_options *first = views->cameras;
    const bool has_rows = first->frames > 1 && views->count > (size_t)first->frames;
    const int columns = first->columns || !has_rows ? first->columns : first->frames;
    return (rst_sheet_desc){views->count, first->shot.width, first->shot.height, columns};
}

static exit_status check_joined(rst_context *ctx, const command *self, const plan *into,
                                const output *out)
{
    for (size_t i = 1; i < into->views.camera_count; i++) {
        const rst_shot *shot = &into->views.cameras[i].shot;
        if (shot->width != into->sheet.width || shot->height != into->sheet.height) {
            return report_usage(self, "'%s' needs cameras of one size; give --size", out->name);
        }
    }
    rst_image sheet;
    if (out->layout == LAYOUT_SHEET && rst_sheet_measure(ctx, &into->sheet, &sheet) != RST_OK) {
        return report_usage(self, "%s", rst_error_message(ctx));
    }
    return STATUS_DONE;
}

static exit_status add_output(rst_context *ctx, const command *self, output_kind what,
                              const char *name, plan *into)
{
    for (size_t i = 0; i < into->output_count; i++) {
        if (strcmp(into->outputs[i].name, name) == 0) {
            return report_usage(self, "two outputs are both named '%s'", name);
        }
    }
    if (!is_json(what) && strcmp(name, "-") == 0 && isatty(STDOUT_FILENO)) {
        return report_usage(self, "standard output is a terminal; redirect it, or name a file");
    }
    output *out = &into->outputs[into->output_count++];
    *out = (output){.kind = what, .name = name, .source = source_of(what)};
    if (into->views.is_series) {
        find_mark(out);
    }
    exit_status status = is_json(what) ? STATUS_DONE : choose_format(self, into->views.given, out);
    status = status == STATUS_DONE ? choose_layout(self, &into->views, out) : status;
    const bool joined = out->layout == LAYOUT_SHEET || out->layout == LAYOUT_MOVIE;
    return status == STATUS_DONE && joined ? check_joined(ctx, self, into, out) : status;
}

exit_status plan_outputs(rst_context *ctx, const command *self,
                         const char *const names[OUTPUT_COUNT], plan *into)
{
    if (into->views.given->format && !chosen_format(into->views.given)) {
        return report_usage(self, "--format is '%s', but must be png, jpg or webp",
                            into->views.given->format);
    }
    if (into->views.given->depth_scale > 0 && !names[OUTPUT_DEPTH]) {
        return report_usage(self, "--depth-scale needs --depth");
    }
    into->sheet = describe_sheet(&into->views);
    exit_status status = STATUS_DONE;
    for (int what = 0; what < OUTPUT_COUNT && status == STATUS_DONE; what++) {
        status = names[what] ? add_output(ctx, self, (output_kind)what, names[what], into) : status;
    }
    if (status == STATUS_DONE && names[OUTPUT_TRANSFORMS] && names[OUTPUT_COLOR] &&
        into->outputs[0].layout != LAYOUT_FILES) {
        return report_usage(self, "--transforms needs a picture for each view, not one for all");
    }
    return status;
}

size_t file_count(const plan *self, const output *out)
{
    return out->mark ? self->views.count : 1;
}

bool file_name(const output *out, const char *prefix, size_t number, char path[PATH_MAX])
{
    int length =
        out->mark ? snprintf(path, PATH_MAX, "%s%.*s%0*zu%s", prefix, (int)(out->mark - out->name),
                             out->name, out->digits, number, out->after_mark)
                  : snprintf(path, PATH_MAX, "%s%s", prefix, out->name);
    errno = ENAMETOOLONG;
    return length < PATH_MAX;
}
