/* The pass that draws Gaussian splats: Kerbl et al., "3D Gaussian Splatting for Real-Time Radiance
 * Field Rendering", 2023.
 *
 * project_kernel.c turns each splat into an ellipse on the screen, with a colour for this view.
 * bins.c lists the ellipses of each tile, and sorts them by depth. blend_kernel.c blends a tile's
 * list from front to back until nothing more shows, and tile.c moves its pixels in and out.
 *
 * Splats are trained by blending sRGB values, so the pass comes after the tone map. What the other
 * passes drew is one more layer in each pixel, at its own depth. */
#ifndef RST_RENDER_SPLATS_H
#define RST_RENDER_SPLATS_H

#include "render/framing.h"

/* Kept from frame to frame. All zeros is empty. */
typedef struct rst_splat_buffers {
    rst_buffer clouds, ellipses, depths, boxes, counts, starts, entries, sorting, mesh_depth;
} rst_splat_buffers;

/* The arrays are laid out as in rst_frame, and any may be NULL. With `mesh_depth` they hold the
 * rest of the scene on entry, `pixels` over a transparent background. Without, all is written. */
typedef struct rst_splat_desc {
    rst_frame_arrays arrays;
    const float *mesh_depth; /* may be arrays.depth */
    uint32_t background;
    bool camera_normals;
} rst_splat_desc;

static inline bool rst_is_splat_cloud(const rst_draw_item *item)
{
    return item->instance->part->splats != NULL;
}

size_t rst_count_splat_clouds(const rst_draw_list *list);

rst_result rst_splat_pass(rst_splat_buffers *buffers, const rst_scene_view *view,
                          const rst_splat_desc *desc);
void rst_splat_buffers_release(const rst_context *ctx, rst_splat_buffers *buffers);

#endif
