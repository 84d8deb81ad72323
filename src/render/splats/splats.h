/* The pass that draws Gaussian splats: Kerbl et al., "3D Gaussian Splatting for Real-Time Radiance
 * Field Rendering", 2023.
 *
 * project_kernel.c turns each splat into an ellipse on the screen, with a colour for this view.
 * bins.c lists the ellipses of each tile, and sorts them by depth. blend_kernel.c blends a tile's
 * list from front to back until nothing more shows. tile.c moves its pixels in and out, and
 * surfaces.c writes the depths and the other outputs.
 *
 * Splats are trained by blending sRGB values, so the pass comes after the tone map. What the other
 * passes drew is one more layer in each pixel, at its own depth. */
#ifndef RST_RENDER_SPLATS_H
#define RST_RENDER_SPLATS_H

#include "render/view.h"

/* Kept from frame to frame. All zeros is empty. */
typedef struct rst_splat_buffers {
    rst_buffer clouds, ellipses, depths, boxes, counts, starts, entries, sorting;
} rst_splat_buffers;

typedef struct rst_splat_desc {
    uint32_t outputs; /* RST_OUTPUT_ bits */
    rst_frame_arrays arrays;
    /* The arrays hold the rest of the scene: its colour over a transparent background, and its
     * depth even if that is no output. Otherwise every pixel is written. */
    bool over_meshes;
    uint32_t background;
    bool camera_normals;
    const rst_frame_camera *previous_camera; /* optional; for the flow */
    float *scratch;                          /* over meshes: a float for each pixel */
} rst_splat_desc;

/* Sets *seen if any splat reaches into the picture. */
rst_result rst_splat_pass(rst_splat_buffers *buffers, const rst_scene_view *view,
                          const rst_splat_desc *desc, bool *seen);
void rst_splat_buffers_release(const rst_context *ctx, rst_splat_buffers *buffers);

#endif
