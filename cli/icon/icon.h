/* rastrum icon: item.c goes from an item's settings to its icon, and list.c does so for a JSON list
 * on all threads. */
#ifndef CLI_ICON_ICON_H
#define CLI_ICON_ICON_H

#include "command.h"

#include <rastrum/classic_model.h>

enum {
    ICON_PIXELS = RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT
};

/* The options of the group OPTIONS_ITEM, which are also the keys of a list's items. */
typedef struct item_settings {
    const char *model;
    int distance, pitch, yaw, roll, ambient, contrast;
    double shift[2], resize[3];
    bool outline, highlight;
    uint32_t shadow;
    const char *recolor, *retexture;
} item_settings;

/* clang-format off */
#define DEFAULT_ITEM {.distance = 2000, .resize = {128, 128, 128}}
/* clang-format on */

/* What the option rows cannot check by themselves. RST_ERR_ARGUMENT. */
rst_result check_item(rst_context *ctx, const item_settings *item);

/* Loads the models and draws. `note_of` and `placeholder_of` are optional. */
rst_result draw_item(rst_context *ctx, rst_item_renderer *renderer, const item_settings *item,
                     const item_settings *note_of, const item_settings *placeholder_of,
                     uint32_t pixels[ICON_PIXELS]);

/* "-" is standard output. */
rst_result write_icon(rst_context *ctx, const char *path, const uint32_t pixels[ICON_PIXELS]);

typedef struct icon_list {
    const char *path;
    const char *folder; /* for the icons; optional */
    item_settings defaults;
    rst_item_renderer_desc renderer;
} icon_list;

/* Prints the hashes, and a message for each item that fails. */
exit_status draw_list(rst_context *ctx, const icon_list *list);

#endif
