/* A device and a view on it, kept from frame to frame. */
#ifndef RST_RENDER_TARGET_H
#define RST_RENDER_TARGET_H

#include "base/common.h"

#include <rastrum/draw.h>
#include <rastrum/raster.h>

/* All zeros is empty. */
typedef struct rst_render_target {
    rst_device *device;
    rst_view *view;
} rst_render_target;

/* Gives the target a transient raster device of that description. */
rst_result rst_target_configure(rst_context *ctx, rst_render_target *target, rst_raster_desc desc);

/* Opens a pass with reversed Z on whatever device it has. All zeros is its whole area. */
rst_result rst_target_begin(rst_render_target *target, rst_viewport area, uint32_t background);

/* Ends the pass, and returns the first of `recorded` and its own result that is an error. */
rst_result rst_target_end(rst_render_target *target, rst_result recorded);

/* Replaces *texture with a new one, unless it has that size. */
rst_result rst_resize_texture(rst_context *ctx, const rst_texture_desc *desc,
                              rst_texture **texture);

void rst_target_release(rst_render_target *target);

#endif
