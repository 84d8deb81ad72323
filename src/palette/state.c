/* The rasterizer's lifetime, buffer, region and settings. */
#include "palette/rasterizer.h"
#include "palette/wrapping.h"

rst_result rst_palette_create_at(rst_context *ctx, int brightness, rst_palette **out)
{
    RST_REQUIRE(ctx, out, "there is no place for the palette");
    *out = NULL;
    RST_REQUIRE(ctx, ctx, "there is no context");
    rst_palette *palette = rst_alloc_zeroed(ctx, 1, sizeof *palette);
    if (!palette) {
        return rst_out_of_memory(ctx);
    }
    palette->ctx = ctx;
    palette->fills = RST_SELECT_KERNELS(rst_palette_fills, rst_context_isa(ctx));
    palette->target = (palette_target){.zoom = 512, .low_res = true};
    *out = palette;
    return rst_palette_set_brightness(palette, brightness);
}

rst_result rst_palette_create(rst_context *ctx, rst_palette **out)
{
    return rst_palette_create_at(ctx, 8, out);
}

void rst_palette_destroy(rst_palette *palette)
{
    if (palette) {
        rst_buffer_free(palette->ctx, &palette->y_ranges);
        rst_buffer_free(palette->ctx, &palette->model_scratch);
        rst_free(palette->ctx, palette);
    }
}

rst_result rst_palette_set_buffer(rst_palette *palette, uint32_t *pixels, int32_t width,
                                  int32_t height)
{
    PALETTE_REQUIRE(palette);
    RST_REQUIRE(palette->ctx,
                width >= 0 && height >= 0 && width <= RST_MAX_SIZE && height <= RST_MAX_SIZE,
                "the buffer is %dx%d, but its sides must be from 0 to %d", (int)width, (int)height,
                RST_MAX_SIZE);
    RST_REQUIRE(palette->ctx, pixels || width == 0 || height == 0, "the buffer has no pixels");
    palette->target.buffer = pixels;
    palette->target.buffer_height = height;
    palette->target.stride = width;
    return rst_palette_set_region(palette, 0, 0, width, height);
}

rst_result rst_palette_set_region(rst_palette *palette, int32_t left, int32_t top, int32_t right,
                                  int32_t bottom)
{
    PALETTE_REQUIRE(palette);
    palette_target *target = &palette->target;
    target->left = RST_MAX(left, 0);
    target->top = RST_MAX(top, 0);
    right = RST_MIN(right, target->stride);
    bottom = RST_MIN(bottom, target->buffer_height);
    target->center_x = wrap_subtract(right, target->left) / 2;
    target->center_y = wrap_subtract(bottom, target->top) / 2;
    bool empty = right <= target->left || bottom <= target->top;
    target->width = empty ? 0 : right - target->left;
    target->height = empty ? 0 : bottom - target->top;
    target->pixels = empty ? NULL : target->buffer + target->top * target->stride + target->left;
    return RST_OK;
}

rst_result rst_palette_set_offset(rst_palette *palette, int32_t x, int32_t y)
{
    PALETTE_REQUIRE(palette);
    palette->target.center_x = wrap_subtract(x, palette->target.left);
    palette->target.center_y = wrap_subtract(y, palette->target.top);
    return RST_OK;
}

rst_result rst_palette_center(const rst_palette *palette, int32_t *x, int32_t *y)
{
    PALETTE_REQUIRE(palette);
    RST_REQUIRE(palette->ctx, x && y, "there is no place for the centre");
    *x = palette->target.center_x;
    *y = palette->target.center_y;
    return RST_OK;
}

rst_result rst_palette_set_zoom(rst_palette *palette, int32_t zoom)
{
    PALETTE_REQUIRE(palette);
    RST_REQUIRE(palette->ctx, zoom >= 1, "the zoom is %d, but must be 1 or more", (int)zoom);
    palette->target.zoom = zoom;
    return RST_OK;
}

rst_result rst_palette_set_low_res(rst_palette *palette, bool low_res)
{
    PALETTE_REQUIRE(palette);
    palette->target.low_res = low_res;
    return RST_OK;
}
