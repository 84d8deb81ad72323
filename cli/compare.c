/* rastrum compare: whether two pictures are the same. */
#include "job/pending_files.h"
#include "json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct compare_settings {
    int tolerance;
    const char *allow, *difference;
    double allowed; /* pixels, or a percentage of them */
    bool allowed_is_percentage;
} compare_settings;

static compare_settings own;

/* clang-format off */
static const rst_option own_options[] = {
    {"tolerance", "0..255", OPTIONS_COMPARE, "by how much a channel may differ (0)",
     FIELD_OF(compare_settings, INTEGER, tolerance), 0, 255, .letter = 't'},
    {"allow", "N[%]", OPTIONS_COMPARE, "how many pixels may differ by more (0)",
     FIELD_OF(compare_settings, TEXT, allow)},
    {"diff", "FILE", OPTIONS_COMPARE, "write a picture with the differences in red",
     FIELD_OF(compare_settings, TEXT, difference), .letter = 'o'},
    {0},
};
/* clang-format on */

static bool parse_allowance(const char *text)
{
    char *end;
    own.allowed = strtod(text, &end);
    own.allowed_is_percentage = *end == '%';
    return end != text && !end[*end == '%'] && own.allowed >= 0 &&
           own.allowed <= (own.allowed_is_percentage ? 100 : 1e18);
}

static double percentage(const rst_comparison *c)
{
    return 100 * (double)c->different / (double)c->pixels;
}

static bool matches(const rst_comparison *c)
{
    return (own.allowed_is_percentage ? percentage(c) : (double)c->different) <= own.allowed;
}

static rst_result write_difference(rst_context *ctx, const rst_image *image, const char *path)
{
    rst_bytes bytes;
    TRY(rst_image_encode(ctx, image, &(rst_encode_desc){rst_image_format_of(path)}, &bytes));
    rst_result result = finish_pending_files(ctx, write_pending_file(ctx, NULL, path, bytes));
    rst_free(ctx, bytes.data);
    return result;
}

static rst_result print_json(rst_context *ctx, const rst_comparison *c)
{
    cJSON *json = json_document();
    cJSON_AddBoolToObject(json, "match", matches(c));
    cJSON_AddNumberToObject(json, "pixels", (double)c->pixels);
    cJSON_AddNumberToObject(json, "different", (double)c->different);
    cJSON_AddNumberToObject(json, "largest", c->largest);
    if (c->largest) {
        cJSON_AddNumberToObject(json, "psnr", round(100 * c->psnr) / 100);
    } else {
        cJSON_AddNullToObject(json, "psnr");
    }
    return json_print(ctx, json);
}

static rst_result load(rst_context *ctx, const char *path, rst_image *out)
{
    return rst_image_load(ctx, strcmp(path, "-") == 0 ? "/dev/stdin" : path, out);
}

/* With --diff, the first picture becomes that of the differences. */
static rst_result compare(rst_context *ctx, const settings *given, rst_image *first,
                          rst_image *second)
{
    const char *a = given->operands[0], *b = given->operands[1];
    TRY(load(ctx, a, first));
    TRY(load(ctx, b, second));
    rst_comparison c;
    if (rst_image_compare(ctx, first, second, own.tolerance, own.difference ? first : NULL, &c)) {
        return rst_fail(ctx, RST_ERR_FORMAT, "%s and %s: %s", a, b, rst_error_message(ctx));
    }
    if (own.difference) {
        TRY(write_difference(ctx, first, own.difference));
    }
    if (given->json) {
        TRY(print_json(ctx, &c));
    }
    return matches(&c) ? RST_OK
                       : rst_fail(ctx, RST_ERR_FORMAT,
                                  "%s and %s differ in %zu of %zu pixels (%.3g%%), by up to %d", a,
                                  b, c.different, c.pixels, percentage(&c), c.largest);
}

static exit_status check_difference(const settings *given)
{
    const char *path = own.difference;
    if (is_same_file(path, given->operands[0]) || is_same_file(path, given->operands[1])) {
        return report_usage(&compare_command, "the differences would replace %s", path);
    }
    if (strcmp(path, "-") == 0 ? given->json : !rst_image_format_of(path)) {
        return report_usage(&compare_command, "--diff expects a .png, .jpg or .webp file, not '%s'",
                            path);
    }
    return STATUS_DONE;
}

static exit_status run(const settings *given)
{
    if (own.allow && !parse_allowance(own.allow)) {
        return report_usage(&compare_command,
                            "--allow is '%s', but must be a count like 20, or a share like 0.1%%",
                            own.allow);
    }
    exit_status status = own.difference ? check_difference(given) : STATUS_DONE;
    if (status != STATUS_DONE) {
        return status;
    }
    rst_context *ctx = create_context(0);
    if (!ctx) {
        return STATUS_FAILED;
    }
    rst_image first = {0}, second = {0};
    if (compare(ctx, given, &first, &second) != RST_OK) {
        status = report_failure("%s", rst_error_message(ctx));
    }
    rst_free(ctx, first.pixels);
    rst_free(ctx, second.pixels);
    rst_context_destroy(ctx);
    return status;
}

const command compare_command = {
    .name = "compare",
    .operands = "A B",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "tell whether two pictures match",
    .details =
        "Compares the pixels of two pictures, in any formats; one may be - for stdin. The exit\n"
        "status is 0 if they match, and 1 if they differ or one cannot be read.\n"
        "Defaults are in brackets.\n\n"
        "  rastrum compare golden.png new.png --diff diff.png\n"
        "  rastrum compare golden.png new.jpg --tolerance 8 --allow 0.5%\n",
    .groups = OPTIONS_JSON,
    .run = run,
    .own_options = own_options,
    .own_fields = &own,
};
