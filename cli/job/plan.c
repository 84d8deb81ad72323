#include "job/plan.h"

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

static const char *extension_of(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && !strchr(dot, '/') ? dot + 1 : "";
}

static exit_status choose_format(const command *self, const settings *given, output *out)
{
    const char *extension = extension_of(out->name);
    const rst_image_format by_name = rst_image_format_of(out->name);
    if (out->kind == OUTPUT_COLOR) {
        out->encoding = given->encoding;
        out->encoding.format = given->encoding.format ? given->encoding.format : by_name;
        out->is_array = !out->encoding.format && strcasecmp(extension, "npy") == 0;
    } else {
        out->encoding.format = by_name;
        out->is_array = !*extension || strcasecmp(extension, "npy") == 0;
    }
    if (*extension && !out->encoding.format && !out->is_array) {
        return report_usage(self, "'%s' must end in .png, .jpg, .webp or .npy", out->name);
    }
    return STATUS_DONE;
}

static exit_status choose_layout(const command *self, const view_plan *views, output *out)
{
    if (out->mark || !views->is_series) {
        out->layout = LAYOUT_FILES;
    } else if (out->kind == OUTPUT_CAMERA) {
        out->layout = LAYOUT_LIST;
    } else if (out->is_array) {
        return report_usage(self, "'%s' can hold one view; number the files, as in %%03d.npy",
                            out->name);
    } else {
        const bool plays = out->encoding.format == RST_IMAGE_WEBP && !views->given->columns;
        out->layout = plays ? LAYOUT_MOVIE : LAYOUT_SHEET;
    }
    return STATUS_DONE;
}

/* About square, and without a gap where that is possible. */
static size_t choose_columns(const view_plan *views)
{
    if (views->given->columns) {
        const size_t columns = (size_t)views->given->columns;
        return columns < views->count ? columns : views->count;
    }
    if (views->cameras > 1 && views->frames > 1) {
        return views->frames;
    }
    size_t square = 1;
    while (square * square < views->count) {
        square++;
    }
    for (size_t columns = square; 2 * columns <= 3 * square; columns++) {
        if (views->count % columns == 0) {
            return columns;
        }
    }
    return square;
}

static exit_status check_joined(const command *self, const plan *into, const output *out)
{
    const camera_list *listed = &into->views.listed;
    const rst_shot *first = listed->count ? &listed->cameras[0].shot : &into->views.given->shot;
    for (size_t i = 1; i < listed->count; i++) {
        const rst_shot *shot = &listed->cameras[i].shot;
        if (shot->width != first->width || shot->height != first->height) {
            return report_usage(self, "'%s' needs cameras of one size; give --size", out->name);
        }
    }
    const long long width = (long long)into->columns * first->width;
    const long long height = (long long)into->rows * first->height;
    if (out->layout == LAYOUT_SHEET && (width > RST_MAX_SIZE || height > RST_MAX_SIZE)) {
        return report_usage(self, "the sheet would be %lldx%lld, but a side is at most %d", width,
                            height, RST_MAX_SIZE);
    }
    return STATUS_DONE;
}

static exit_status add_output(const command *self, output_kind what, const char *name, plan *into)
{
    for (size_t i = 0; i < into->output_count; i++) {
        if (strcmp(into->outputs[i].name, name) == 0) {
            return report_usage(self, "two outputs are both named '%s'", name);
        }
    }
    if (what != OUTPUT_CAMERA && strcmp(name, "-") == 0 && isatty(STDOUT_FILENO)) {
        return report_usage(self, "standard output is a terminal; redirect it, or name a file");
    }
    output *out = &into->outputs[into->output_count++];
    *out = (output){.kind = what, .name = name};
    if (into->views.is_series) {
        find_mark(out);
    }
    exit_status status =
        what == OUTPUT_CAMERA ? STATUS_DONE : choose_format(self, into->views.given, out);
    status = status == STATUS_DONE ? choose_layout(self, &into->views, out) : status;
    const bool joined = out->layout == LAYOUT_SHEET || out->layout == LAYOUT_MOVIE;
    return status == STATUS_DONE && joined ? check_joined(self, into, out) : status;
}

exit_status plan_outputs(const command *self, const char *const names[OUTPUT_COUNT], plan *into)
{
    const size_t columns = choose_columns(&into->views);
    into->columns = (int32_t)columns;
    into->rows = (int32_t)((into->views.count + columns - 1) / columns);
    exit_status status = STATUS_DONE;
    for (int what = 0; what < OUTPUT_COUNT && status == STATUS_DONE; what++) {
        status = names[what] ? add_output(self, (output_kind)what, names[what], into) : status;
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
