/* rastrum icon: the exact item icons of RuneScape models. */
#include "icon/icon.h"

#include "job/pending_files.h"
#include "json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct icon_settings {
    item_settings item; /* first, so that its rows also serve a list's items */
    const char *output, *list, *textures;
    double brightness;
    int threads;
} icon_settings;

static icon_settings own = {DEFAULT_ITEM, .brightness = 0.6};

#define OWN(kind, member) FIELD_OF(icon_settings, kind, member)
#define ANY_INTEGER INT32_MIN, INT32_MAX, .expects = "a whole number"

/* clang-format off */
static const rst_option own_options[] = {
    {"distance", "N", OPTIONS_ITEM, "at 512, a unit of the model is a pixel (2000)",
     OWN(INTEGER, item.distance), ANY_INTEGER},
    {"pitch", "N", OPTIONS_ITEM, "of the camera; a full turn is 2048 (0)",
     OWN(INTEGER, item.pitch), ANY_INTEGER},
    {"yaw", "N", OPTIONS_ITEM, "of the model, around its up axis (0)",
     OWN(INTEGER, item.yaw), ANY_INTEGER},
    {"roll", "N", OPTIONS_ITEM, "of the model, before its yaw (0)",
     OWN(INTEGER, item.roll), ANY_INTEGER},
    {"shift", "X,Y", OPTIONS_ITEM, "right and down, in the model's units (0,0)",
     OWN(DOUBLES, item.shift), INT32_MIN, INT32_MAX, .expects = "two whole numbers like 3,-8"},
    {"resize", "X,Y,Z", OPTIONS_ITEM, "along each axis, in 128ths (128,128,128)",
     OWN(DOUBLES, item.resize), 1, 65535, .expects = "three whole numbers from 1 to 65535"},
    {"recolor", "FROM:TO,...", OPTIONS_ITEM, "replace palette indices, in turn",
     OWN(TEXT, item.recolor)},
    {"retexture", "FROM:TO,...", OPTIONS_ITEM, "replace texture numbers, in turn",
     OWN(TEXT, item.retexture)},
    {"ambient", "N", OPTIONS_ITEM, "added to the light's 64 (0)",
     OWN(INTEGER, item.ambient), ANY_INTEGER},
    {"contrast", "N", OPTIONS_ITEM, "added to 768; more makes the light flatter (0)",
     OWN(INTEGER, item.contrast), ANY_INTEGER},
    {"outline", NULL, OPTIONS_ITEM, "draw a black outline", OWN(FLAG, item.outline)},
    {"highlight", NULL, OPTIONS_ITEM, "draw a white line around that", OWN(FLAG, item.highlight)},
    {"shadow", "RRGGBB", OPTIONS_ITEM, "draw a drop shadow; an inventory's is 302020",
     OWN(COLOR, item.shadow), .expects = "a colour like 302020"},

    {"textures", "DIR", RST_OPTIONS_LOOK, "where texture 12 is 12.png", OWN(TEXT, textures)},
    {"brightness", "B", RST_OPTIONS_LOOK, "0.6, the brightest, to 1, in tenths (0.6)",
     OWN(DOUBLES, brightness), 0.6, 1},

    {"list", "FILE", OPTIONS_BATCH, "a JSON list of items, in place of MODEL; - is stdin",
     OWN(TEXT, list)},
    {"threads", "N", OPTIONS_BATCH, "how many to use; the result is the same (all cores)",
     OWN(INTEGER, threads), 1, RST_MAX_THREADS},

    {"output", "FILE", OPTIONS_OUTPUT, ".png or .webp; - is stdout; with --list, a folder",
     OWN(TEXT, output), .letter = 'o'},
    {0},
};
/* clang-format on */

static rst_result print_hash(rst_context *ctx, const uint32_t *pixels, bool as_json)
{
    char hash[17];
    snprintf(hash, sizeof hash, "%016" PRIx64, rst_palette_hash(pixels, ICON_PIXELS));
    if (!as_json) {
        puts(hash);
        return RST_OK;
    }
    cJSON *json = json_document();
    cJSON_AddStringToObject(json, "hash", hash);
    return json_print(ctx, json);
}

static rst_result draw_one(rst_context *ctx, const settings *given,
                           const rst_item_renderer_desc *desc)
{
    own.item.model = strcmp(given->operands[0], "-") == 0 ? "/dev/stdin" : given->operands[0];
    uint32_t pixels[ICON_PIXELS];
    rst_item_renderer *renderer;
    TRY(rst_item_renderer_create(ctx, desc, &renderer));
    const rst_result result = draw_item(ctx, renderer, &own.item, NULL, NULL, pixels);
    rst_item_renderer_destroy(renderer);
    TRY(result);
    TRY(own.output ? write_icon(ctx, own.output, pixels) : RST_OK);
    return given->json || !own.output ? print_hash(ctx, pixels, given->json) : RST_OK;
}

static int times_given(const settings *given, const char *option)
{
    int times = 0;
    for (char **argument = given->arguments; argument < given->operands; argument++) {
        times += strncmp(*argument, option, strlen(option)) == 0;
    }
    return times;
}

static exit_status check_usage(const settings *given)
{
    const command *self = &icon_command;
    if (!own.list == !given->operand_count) {
        return report_usage(self, "icon expects either MODEL or --list");
    }
    if (fabs(own.brightness * 10 - round(own.brightness * 10)) > 1e-6) {
        return report_usage(self, "--brightness must be 0.6, 0.7, 0.8, 0.9 or 1");
    }
    if (times_given(given, "--recolor") > 1 || times_given(given, "--retexture") > 1) {
        return report_usage(self, "give all pairs at once, like --recolor 952:43960,61:90");
    }
    if (own.output && strcmp(own.output, "-") == 0 && (own.list || given->json)) {
        return report_usage(self, "the hashes go to stdout, so the icons cannot");
    }
    if (own.output && !own.list && rst_image_format_of(own.output) == RST_IMAGE_JPEG) {
        return report_usage(self, "JPEG would change the pixels; write a .png or .webp file");
    }
    if (own.output && !own.list && is_same_file(own.output, given->operands[0])) {
        return report_usage(self, "the icon would replace %s", own.output);
    }
    return STATUS_DONE;
}

static exit_status run(const settings *given)
{
    exit_status status = check_usage(given);
    if (status != STATUS_DONE) {
        return status;
    }
    rst_context *ctx = create_context(own.list ? own.threads : 1);
    if (!ctx) {
        return STATUS_FAILED;
    }
    const rst_item_renderer_desc desc = {own.textures, (int)round(own.brightness * 10)};
    if (check_item(ctx, &own.item) != RST_OK) {
        status = report_usage(&icon_command, "%s", rst_error_message(ctx));
    } else if (own.list) {
        status = draw_list(ctx, &(icon_list){own.list, own.output, own.item, desc});
    } else if (draw_one(ctx, given, &desc) != RST_OK) {
        status = report_failure("%s", rst_error_message(ctx));
    }
    rst_context_destroy(ctx);
    return status;
}

const command icon_command = {
    .name = "icon",
    .operands = "MODEL",
    .most_operands = 1,
    .summary = "draw the exact item icon of a RuneScape model",
    .details =
        "Draws the 36x32 inventory icon of an Old School RuneScape model file (.ob2 or .dat),\n"
        "exactly as the game does. Without -o it prints the icon's hash. With --list it draws\n"
        "a JSON array of items, whose keys are \"model\", \"name\" and the item options, and\n"
        "prints all their hashes. Defaults are in brackets.\n\n"
        "  rastrum icon 2426.dat -o icon.png --distance 1200 --pitch 280 --outline\n"
        "  rastrum icon --list items.json -o icons --outline --shadow 302020 >hashes.json\n",
    .groups = OPTIONS_JSON,
    .run = run,
    .own_options = own_options,
    .own_fields = &own,
};
