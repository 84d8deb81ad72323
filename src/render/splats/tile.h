/* A tile's way from the frame's arrays to the kernels, and back. */
#ifndef RST_RENDER_SPLATS_TILE_H
#define RST_RENDER_SPLATS_TILE_H

#include "render/splats/kernels.h"
#include "render/splats/splats.h"

typedef struct rst_splat_frame {
    const rst_scene_view *view;
    rst_splat_desc desc;
    const rst_splat_cloud *clouds;
    size_t cloud_count;
    rst_splat_projection projection;
} rst_splat_frame;

/* Draws all outputs of a tile that has its place and its entries. */
void rst_splat_draw_tile(const rst_splat_frame *frame, rst_splat_tile *tile);

/* The cloud that an ellipse belongs to. */
const rst_splat_cloud *rst_splat_cloud_of(const rst_splat_frame *frame, uint32_t ellipse);

#endif
