/* A raster device with its pixels and a view, kept from frame to frame. */
#ifndef RST_RENDER_TARGET_H
#define RST_RENDER_TARGET_H

#include "render/framing.h"

#include <rastrum/raster.h>
#include <rastrum/view.h>

typedef struct rst_target_desc {
    int samples;
    uint32_t planes;
    uint32_t background;
    bool linear;
    void *pixels; /* NULL: the target's own */
    bool palette; /* on the palette device, without planes; always or never for a target */
} rst_target_desc;

/* All zeros is empty. */
typedef struct rst_render_target {
    rst_raster_desc raster;
    rst_device *device;
    rst_view *view;
    rst_buffer pixels, plane;
    rst_camera matrices;  /* from normalized space */
    bool sees_scene;      /* if not, nothing should be drawn */
    double near_z, far_z; /* in normalized space */
} rst_render_target;

/* Opens the view, with the size and camera of the scene's view. */
rst_result rst_target_begin(rst_render_target *target, const rst_scene_view *view,
                            const rst_target_desc *desc);

/* Ends the view, and returns the first of `recorded` and its own result that is an error. */
rst_result rst_target_end(rst_render_target *target, rst_result recorded);

/* Reads a plane into a buffer. */
rst_result rst_target_read(rst_context *ctx, const rst_render_target *target, rst_plane plane,
                           rst_buffer *to);

void rst_target_release(const rst_context *ctx, rst_render_target *target);

#endif
