/* Makes a picture in the palette style look like an item icon. */
#include "base/common.h"
#include "render/styles/palette.h"

#include <rastrum/palette_model.h>

enum {
    MIN_ICON_SIDE = 96,
    /* The pixels are RGBA8, so these words are 0xBBGGRR. */
    OUTLINE = 0x010000,
    SHADOW = 0x202030
};

int32_t rst_palette_icon_scale(const rst_scene_view *view)
{
    return RST_MAX(RST_MIN(view->whole_width, view->whole_height) / MIN_ICON_SIDE, 1);
}

/* Porter and Duff's "over", for colours with straight alpha. */
static uint32_t over(uint32_t front, uint32_t back)
{
    const uint32_t front_weight = (front >> 24) * 255;
    const uint32_t back_weight = (back >> 24) * (255 - (front >> 24));
    if (front_weight == 0 || back_weight == 0) {
        return front_weight ? front : back;
    }
    const uint32_t total = front_weight + back_weight;
    uint32_t result = (total + 127) / 255;
    for (int shift = 16; shift >= 0; shift -= 8) {
        const uint32_t sum =
            (front >> shift & 255) * front_weight + (back >> shift & 255) * back_weight;
        result = result << 8 | (sum + total / 2) / total;
    }
    return result;
}

void rst_palette_finish_icon(rst_palette *palette, uint32_t *icon, const rst_color_desc *color)
{
    const rst_scene_view *view = color->pass.view;
    const rst_frame_camera *camera = &view->camera;
    uint8_t *pixels = color->target.pixels;
    const int32_t scale = rst_palette_icon_scale(view);
    const int32_t width = (view->whole_width + scale - 1) / scale;
    rst_palette_set_buffer(palette, icon, width, (view->whole_height + scale - 1) / scale);
    rst_palette_draw_outline(palette, OUTLINE);
    rst_palette_draw_shadow(palette, SHADOW);

    const uint32_t argb = color->background;
    const uint32_t background = (argb & 0xff00ff00) | (argb >> 16 & 255) | (argb & 255) << 16;
    const size_t row_bytes = 4 * (size_t)camera->width;
    for (int32_t y = 0; y < camera->height; y++, pixels += row_bytes) {
        if (y > 0 && (view->top + y) % scale != 0) {
            memcpy(pixels, pixels - row_bytes, row_bytes);
            continue;
        }
        const uint32_t *row = icon + (view->top + y) / scale * width;
        for (int32_t x = 0; x < camera->width; x++) {
            const uint32_t pixel = over(row[(view->left + x) / scale], background);
            memcpy(pixels + 4 * x, &pixel, sizeof pixel);
        }
    }
}
