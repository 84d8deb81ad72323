/* A raster device with its pixels and a view, kept from frame to frame. */
#ifndef RST_SCENE_CANVAS_H
#define RST_SCENE_CANVAS_H

#include "scene/framing.h"

#include <rastrum/raster.h>
#include <rastrum/view.h>

typedef struct rst_canvas_desc {
    int samples;
    uint32_t planes;
    uint32_t background;
    bool linear;
    void *pixels; /* NULL: the canvas's own */
} rst_canvas_desc;

/* All zeros is empty. */
typedef struct rst_canvas {
    rst_raster_desc raster;
    rst_device *device;
    rst_view *view;
    rst_buffer pixels, plane;
    bool sees_stage;      /* if not, nothing should be drawn */
    double near_z, far_z; /* on the stage */
} rst_canvas;

/* Opens the view, with the sight's size and camera. */
rst_result rst_canvas_begin(rst_canvas *canvas, const rst_scene_stage *stage,
                            const rst_sight *sight, const rst_canvas_desc *desc);

/* Ends the view, and returns the first of `recorded` and its own result that is an error. */
rst_result rst_canvas_end(rst_canvas *canvas, rst_result recorded);

/* Reads a plane into a buffer. */
rst_result rst_canvas_read(rst_context *ctx, const rst_canvas *canvas, rst_plane plane,
                           rst_buffer *to);

void rst_canvas_release(const rst_context *ctx, rst_canvas *canvas);

/* From stage space to the camera's. */
rst_mat4 rst_sight_view(const rst_scene_stage *stage, const rst_sight *sight);

#endif
