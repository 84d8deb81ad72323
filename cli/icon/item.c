/* One item, from its settings to its file. */
#include "icon/icon.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_REPLACEMENTS = 255 /* as many as an item's definition can hold */
};

typedef struct loaded_item {
    rst_item item;
    rst_classic_model *model;
    rst_replacement recolors[MAX_REPLACEMENTS], retextures[MAX_REPLACEMENTS];
} loaded_item;

/* Java's shorts are signed, so -1 stands for 65535. NULL if there is no such number. */
static const char *read_short(const char *text, uint16_t *out)
{
    char *end;
    const long value = strtol(text, &end, 10);
    *out = (uint16_t)value;
    return end != text && value >= INT16_MIN && value <= UINT16_MAX ? end : NULL;
}

static rst_result read_replacements(rst_context *ctx, const char *name, const char *text,
                                    rst_replacement out[MAX_REPLACEMENTS], size_t *count)
{
    *count = 0;
    for (const char *at = text; at && *at; at += *at == ',') {
        rst_replacement pair;
        at = read_short(at, &pair.from);
        at = at && *at == ':' ? read_short(at + 1, &pair.to) : NULL;
        if (!at || (*at && *at != ',') || *count == MAX_REPLACEMENTS) {
            return rst_fail(ctx, RST_ERR_ARGUMENT,
                            "%s is '%.100s', but must be up to %d pairs of 16-bit numbers, like "
                            "952:43960,61:90",
                            name, text, MAX_REPLACEMENTS);
        }
        out[(*count)++] = pair;
    }
    return RST_OK;
}

static bool are_whole(const double *values, size_t count)
{
    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        whole &= values[i] == floor(values[i]);
    }
    return whole;
}

/* Everything but the model. */
static rst_result describe_item(rst_context *ctx, const item_settings *from, loaded_item *out)
{
    if (!are_whole(from->shift, COUNT(from->shift)) ||
        !are_whole(from->resize, COUNT(from->resize))) {
        return rst_fail(ctx, RST_ERR_ARGUMENT, "shift and resize must be whole numbers");
    }
    if (from->shadow && from->shadow >> 24 != 255) {
        return rst_fail(ctx, RST_ERR_ARGUMENT, "an icon's shadow is opaque, so write it as RRGGBB");
    }
    rst_item *item = &out->item;
    *item = (rst_item){
        .icon = {from->distance, from->pitch, from->yaw, from->roll, (int32_t)from->shift[0],
                 (int32_t)from->shift[1], from->outline, from->highlight, from->shadow & 0xffffff},
        .resize = {(int32_t)from->resize[0], (int32_t)from->resize[1], (int32_t)from->resize[2]},
        .ambient = from->ambient,
        .contrast = from->contrast,
        .recolors = out->recolors,
        .retextures = out->retextures,
    };
    TRY(read_replacements(ctx, "recolor", from->recolor, out->recolors, &item->recolor_count));
    return read_replacements(ctx, "retexture", from->retexture, out->retextures,
                             &item->retexture_count);
}

rst_result check_item(rst_context *ctx, const item_settings *item)
{
    loaded_item unused;
    return describe_item(ctx, item, &unused);
}

static rst_result load_item(rst_context *ctx, const item_settings *from, loaded_item *out)
{
    TRY(describe_item(ctx, from, out));
    TRY(rst_classic_model_load(ctx, from->model, &out->model));
    out->item.model = out->model;
    return RST_OK;
}

rst_result draw_item(rst_context *ctx, rst_item_renderer *renderer, const item_settings *item,
                     const item_settings *note_of, const item_settings *placeholder_of,
                     uint32_t pixels[ICON_PIXELS])
{
    const char *path = item->model;
    const item_settings *wanted[] = {item, note_of, placeholder_of};
    loaded_item loaded[COUNT(wanted)];
    rst_result result = RST_OK;
    for (size_t i = 0; i < COUNT(wanted); i++) {
        loaded[i].model = NULL;
        result = result == RST_OK && wanted[i] ? load_item(ctx, wanted[i], &loaded[i]) : result;
    }
    if (result == RST_OK) {
        loaded[0].item.note_of = note_of ? &loaded[1].item : NULL;
        loaded[0].item.placeholder_of = placeholder_of ? &loaded[2].item : NULL;
        result = name_file(ctx, path, rst_item_draw_icon(renderer, &loaded[0].item, pixels));
    }
    for (size_t i = 0; i < COUNT(wanted); i++) {
        rst_free(ctx, loaded[i].model);
    }
    return result;
}

rst_result write_icon(rst_context *ctx, const char *path, const uint32_t pixels[ICON_PIXELS])
{
    uint32_t rgba[ICON_PIXELS];
    for (size_t i = 0; i < ICON_PIXELS; i++) {
        rgba[i] = (pixels[i] & 0xff00ff00) | (pixels[i] >> 16 & 255) | (pixels[i] & 255) << 16;
    }
    const rst_image image = {RST_PALETTE_ICON_WIDTH, RST_PALETTE_ICON_HEIGHT, (uint8_t *)rgba};
    if (strcmp(path, "-") != 0) {
        return rst_image_save(ctx, path, &image, NULL);
    }
    rst_bytes bytes;
    TRY(rst_image_encode(ctx, &image, NULL, &bytes));
    fwrite(bytes.data, 1, bytes.size, stdout); /* main reports a failure */
    rst_free(ctx, bytes.data);
    return RST_OK;
}
