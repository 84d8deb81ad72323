/* A tile's way from the frame's arrays to the kernels, and back. */
#ifndef RST_RENDER_SPLATS_TILE_H
#define RST_RENDER_SPLATS_TILE_H

#include "render/splats/kernels.h"
#include "render/splats/splats.h"

typedef struct rst_splat_frame {
    const rst_scene_view *view;
    rst_splat_desc desc;
    const float *mesh_depth;          /* NULL unless it is drawn over meshes */
    rst_frame_camera previous_camera; /* in upright space */
    const rst_splat_cloud *clouds;
    size_t cloud_count;
    rst_splat_projection projection;
} rst_splat_frame;

/* The places of a tile's pixel in its own arrays, and in the frame's. */

static inline size_t rst_in_tile(int32_t x, int32_t y)
{
    const int32_t block =
        y / RST_SPLAT_BLOCK * (RST_SPLAT_TILE / RST_SPLAT_BLOCK) + x / RST_SPLAT_BLOCK;
    return (size_t)block * RST_SPLAT_BLOCK_PIXELS + y % RST_SPLAT_BLOCK * RST_SPLAT_BLOCK +
           x % RST_SPLAT_BLOCK;
}

static inline size_t rst_in_frame(const rst_splat_frame *frame, const rst_splat_tile *tile,
                                  int32_t x, int32_t y)
{
    return (size_t)(tile->y + y) * frame->view->camera.width + tile->x + x;
}

/* Draws all outputs of a tile that has its place and its entries. */
void rst_splat_draw_tile(const rst_splat_frame *frame, rst_splat_tile *tile);

/* surfaces.c */

/* Writes the outputs that describe the tile's `surface`. */
void rst_splat_write_surfaces(const rst_splat_frame *frame, const rst_splat_tile *tile);

/* The cloud that an ellipse belongs to. */
const rst_splat_cloud *rst_splat_cloud_of(const rst_splat_frame *frame, uint32_t ellipse);

#endif
