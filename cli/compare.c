/* rastrum compare: whether two pictures are the same. */
#include "job/pending_files.h"
#include "json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct comparison {
    rst_image a, b;
    size_t pixels;
    size_t different; /* by more than the tolerance */
    int largest;
    double squares; /* the sum of all channels' squared differences */
} comparison;

/* Colours count as far as they are opaque. Rounding up makes any visible change at least 1. */
static int measure_pixel(const uint8_t *a, const uint8_t *b, double *squares)
{
    int largest = abs(a[3] - b[3]);
    *squares += largest * largest;
    for (int c = 0; c < 3; c++) {
        const int difference = (abs(a[c] * a[3] - b[c] * b[3]) + 254) / 255;
        *squares += difference * difference;
        largest = difference > largest ? difference : largest;
    }
    return largest;
}

/* Red past the tolerance, yellow within it, and elsewhere a pale copy to find one's way by. */
static void mark_pixel(uint8_t *pixel, int difference, int tolerance)
{
    const int darkness = (255 - (pixel[0] + 2 * pixel[1] + pixel[2]) / 4) * pixel[3] / 255;
    const uint8_t pale = (uint8_t)(255 - darkness / 3);
    const uint8_t marks[3][4] = {{pale, pale, pale, 255}, {255, 208, 0, 255}, {255, 0, 0, 255}};
    memcpy(pixel, marks[(difference > 0) + (difference > tolerance)], 4);
}

/* With --diff, picture A becomes the picture of the differences. */
static void measure(comparison *c, const settings *given)
{
    c->pixels = (size_t)c->a.width * (size_t)c->a.height;
    for (size_t i = 0; i < c->pixels; i++) {
        uint8_t *a = c->a.pixels + 4 * i, *b = c->b.pixels + 4 * i;
        const int difference = memcmp(a, b, 4) == 0 ? 0 : measure_pixel(a, b, &c->squares);
        c->different += difference > given->tolerance;
        c->largest = difference > c->largest ? difference : c->largest;
        if (given->difference) {
            mark_pixel(a, difference, given->tolerance);
        }
    }
}

static double percentage(const comparison *c)
{
    return 100 * (double)c->different / (double)c->pixels;
}

static bool matches(const comparison *c, const settings *given)
{
    return (given->allowed_is_percentage ? percentage(c) : (double)c->different) <= given->allowed;
}

static rst_result write_difference(rst_context *ctx, const rst_image *image, const char *path)
{
    rst_bytes bytes;
    TRY(rst_image_encode(ctx, image, &(rst_encode_desc){rst_image_format_of(path)}, &bytes));
    remove_pending_on_signal(false);
    rst_result result = finish_pending_files(ctx, write_pending_file(ctx, NULL, path, bytes));
    rst_free(ctx, bytes.data);
    return result;
}

static rst_result print_json(rst_context *ctx, const comparison *c, const settings *given)
{
    cJSON *json = json_document();
    cJSON_AddBoolToObject(json, "match", matches(c, given));
    cJSON_AddNumberToObject(json, "pixels", (double)c->pixels);
    cJSON_AddNumberToObject(json, "different", (double)c->different);
    cJSON_AddNumberToObject(json, "largest", c->largest);
    if (c->largest) {
        const double psnr = 10 * log10(255.0 * 255 * 4 * (double)c->pixels / c->squares);
        cJSON_AddNumberToObject(json, "psnr", round(100 * psnr) / 100);
    } else {
        cJSON_AddNullToObject(json, "psnr");
    }
    return json_print(ctx, json, true);
}

static rst_result load(rst_context *ctx, const char *path, rst_image *out)
{
    return rst_image_load(ctx, strcmp(path, "-") == 0 ? "/dev/stdin" : path, out);
}

static rst_result compare(rst_context *ctx, const settings *given, comparison *c)
{
    const char *a = given->operands[0], *b = given->operands[1];
    TRY(load(ctx, a, &c->a));
    TRY(load(ctx, b, &c->b));
    if (c->a.width != c->b.width || c->a.height != c->b.height) {
        return rst_fail(ctx, RST_ERR_FORMAT, "%s is %dx%d, but %s is %dx%d", a, (int)c->a.width,
                        (int)c->a.height, b, (int)c->b.width, (int)c->b.height);
    }
    measure(c, given);
    if (given->difference) {
        TRY(write_difference(ctx, &c->a, given->difference));
    }
    if (given->json) {
        TRY(print_json(ctx, c, given));
    }
    return matches(c, given)
               ? RST_OK
               : rst_fail(ctx, RST_ERR_FORMAT,
                          "%s and %s differ in %zu of %zu pixels (%.3g%%), by up to %d", a, b,
                          c->different, c->pixels, percentage(c), c->largest);
}

static exit_status check_difference(const settings *given)
{
    const char *path = given->difference;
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
    exit_status status = given->difference ? check_difference(given) : STATUS_DONE;
    if (status != STATUS_DONE) {
        return status;
    }
    rst_context *ctx = create_context(0);
    if (!ctx) {
        return STATUS_FAILED;
    }
    comparison c = {0};
    if (compare(ctx, given, &c) != RST_OK) {
        status = report_failure("%s", rst_error_message(ctx));
    }
    rst_free(ctx, c.a.pixels);
    rst_free(ctx, c.b.pixels);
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
    .groups = OPTIONS_COMPARE | OPTIONS_JSON,
    .run = run,
};
