/* Item icons, and the passes that finish them. */
#include "palette/model.h"
#include "palette/rasterizer.h"
#include "palette/wrapping.h"

enum {
    ICON_CENTER = 16, /* on both axes, although the icon is wider than 32 */
    OUTLINE_BLACK = 0x000001,
    HIGHLIGHT_WHITE = 0xffffff
};

rst_result rst_palette_draw_outline(rst_palette *palette, uint32_t rgb)
{
    PALETTE_REQUIRE(palette);
    const palette_target target = palette->target;
    bool was_drawn_above[RST_MAX_SIZE];
    memset(was_drawn_above, 0, (size_t)target.width);
    for (int32_t y = 0; y < target.height; y++) {
        uint32_t *row = target.pixels + y * target.stride;
        const uint32_t *below = y + 1 < target.height ? row + target.stride : row;
        bool was_drawn_left = false;
        for (int32_t x = 0; x < target.width; x++) {
            bool drawn = row[x] != 0;
            uint32_t ahead = below[x] | row[RST_MIN(x + 1, target.width - 1)];
            if (!drawn && (was_drawn_left || was_drawn_above[x] || ahead)) {
                row[x] = rgb | PALETTE_DRAWN;
            }
            was_drawn_left = was_drawn_above[x] = drawn;
        }
    }
    return RST_OK;
}

/* From the bottom up, so that a shadow casts none. */
rst_result rst_palette_draw_shadow(rst_palette *palette, uint32_t rgb)
{
    PALETTE_REQUIRE(palette);
    const palette_target target = palette->target;
    for (int32_t y = target.height - 1; y > 0; y--) {
        uint32_t *row = target.pixels + y * target.stride;
        const uint32_t *above = row - target.stride;
        for (int32_t x = 1; x < target.width; x++) {
            row[x] = row[x] == 0 && above[x - 1] != 0 ? rgb | PALETTE_DRAWN : row[x];
        }
    }
    return RST_OK;
}

static rst_palette_placement place_item(const rst_palette_model *model,
                                        const rst_palette_icon_desc *desc)
{
    int32_t distance = desc->distance;
    if (desc->highlight) {
        distance = wrap_add(distance, distance / 25 - (distance % 25 < 0));
    }
    palette_angle pitch = rst_palette_angle(desc->pitch);
    int32_t down = (int32_t)(model->height / 2) + (wrap_multiply(distance, pitch.sine) >> 16);
    int32_t away = wrap_multiply(distance, pitch.cosine) >> 16;
    return (rst_palette_placement){.roll = desc->roll,
                                   .yaw = desc->yaw,
                                   .translation = {desc->shift_x, wrap_add(down, desc->shift_y),
                                                   wrap_add(away, desc->shift_y)},
                                   .pitch = desc->pitch};
}

static rst_result draw_item(rst_palette *palette, const rst_palette_model *model,
                            const rst_palette_icon_desc *desc)
{
    rst_palette_set_offset(palette, ICON_CENTER, ICON_CENTER);
    rst_palette_set_low_res(palette, false);
    rst_palette_set_zoom(palette, 512);
    rst_palette_placement placement = place_item(model, desc);
    RST_TRY(rst_palette_draw_model(palette, model, &placement));
    if (desc->outline) {
        rst_palette_draw_outline(palette, OUTLINE_BLACK);
    }
    if (desc->highlight) {
        rst_palette_draw_outline(palette, HIGHLIGHT_WHITE);
    }
    return desc->shadow ? rst_palette_draw_shadow(palette, desc->shadow) : RST_OK;
}

rst_result rst_palette_draw_icon(rst_palette *palette, const rst_palette_model *model,
                                 const rst_palette_icon_desc *desc,
                                 uint32_t pixels[RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT])
{
    PALETTE_REQUIRE(palette);
    RST_REQUIRE(palette->ctx, model && desc && pixels, "an icon needs a model, a desc and pixels");
    uint32_t icon[RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT] = {0};
    if (desc->under) {
        memcpy(icon, desc->under, sizeof icon);
    }
    const palette_target saved = palette->target;
    rst_palette_set_buffer(palette, icon, RST_PALETTE_ICON_WIDTH, RST_PALETTE_ICON_HEIGHT);
    rst_result result = draw_item(palette, model, desc);
    palette->target = saved;
    RST_TRY(result);
    for (size_t i = 0; desc->over && i < RST_COUNT(icon); i++) {
        icon[i] = desc->over[i] ? desc->over[i] : icon[i];
    }
    memcpy(pixels, icon, sizeof icon);
    return RST_OK;
}

uint64_t rst_palette_hash(const uint32_t *pixels, size_t count)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325);
    for (size_t i = 0; pixels && i < count; i++) {
        for (int shift = 0; shift < 32; shift += 8) {
            hash = (hash ^ (pixels[i] >> shift & 255)) * UINT64_C(0x100000001b3);
        }
    }
    return hash;
}
