/* What the splat pass shares with its kernels. Tiles, blocks and batches have one size on every
 * instruction set, so all skip the same work, and give the same bits. */
#ifndef RST_RENDER_SPLATS_KERNELS_H
#define RST_RENDER_SPLATS_KERNELS_H

#include "base/isa.h"

#include <rastrum/model.h>

enum {
    RST_SPLAT_TILE = 32, /* pixels a side: 8 x 8 blocks, one for each bit of a mask */
    RST_SPLAT_BLOCK = 4,
    RST_SPLAT_BLOCK_PIXELS = RST_SPLAT_BLOCK * RST_SPLAT_BLOCK,
    RST_SPLAT_TILE_PIXELS = RST_SPLAT_TILE * RST_SPLAT_TILE,
    RST_SPLAT_PADDING = 16, /* each cloud's ellipses fill whole vectors */
};

#define RST_SPLAT_LEAST_ALPHA (1.0f / 255) /* a splat ends where it is fainter */
#define RST_SPLAT_COLOR_UNIT 4096.0f
#define RST_NO_SPLAT UINT32_MAX

/* At (dx, dy) from the centre, alpha = opacity * 2^-t, with t = (p dx + r dy)^2 + (s dy)^2. That is
 * the Cholesky form of the inverse covariance, which stays accurate for a needle. */
typedef struct rst_ellipse {
    float x, y, p, r, s, opacity;
    uint32_t red_green, blue; /* 16 bits each, in RST_SPLAT_COLOR_UNITs */
} rst_ellipse;

/* The tiles from `left` and `top` up to, and without, `right` and `bottom`. */
typedef struct rst_tile_box {
    uint16_t left, right, top, bottom;
} rst_tile_box;

/* A draw item's splats, seen by the camera. Depths are in the view's unit. */
typedef struct rst_splat_cloud {
    const struct rst_draw_item *item;
    const rst_vec3 *positions;
    rst_model_splats splats;
    uint32_t first, count; /* its place among all ellipses */
    /* Gives (X, Y, depth); the pixel is center + (X, Y) / depth, or + (X, Y) if orthographic. */
    rst_mat4 to_screen;
    rst_vec3 eye; /* in the cloud's own space; if orthographic, the direction of the view */
} rst_splat_cloud;

typedef struct rst_splat_projection {
    bool orthographic;
    float width, height, center_x, center_y, near_z, far_z;
    rst_vec4 whole; /* the corner and size of the picture that this is a part of */
    rst_ellipse *ellipses;
    float *depths;
    rst_tile_box *boxes; /* all zeros for a splat that does not show */
} rst_splat_projection;

typedef struct rst_splat_entry {
    uint32_t depth; /* the bits of a positive float, which sort as it does */
    uint32_t ellipse;
} rst_splat_entry;

/* Pixels lie block by block. */
typedef struct rst_splat_tile {
    /* RGBA8: the meshes' on entry, if there are any. */
    _Alignas(64) uint32_t pixels[RST_SPLAT_TILE_PIXELS];
    float mesh_depth[RST_SPLAT_TILE_PIXELS]; /* FLT_MAX where there is none */
    uint32_t surface[RST_SPLAT_TILE_PIXELS]; /* an ellipse, or RST_NO_SPLAT */
    int32_t x, y, width, height;
    uint32_t background; /* RGBA8 */
    bool has_meshes;
    const rst_ellipse *ellipses;
    const rst_splat_entry *entries; /* from near to far */
    size_t entry_count;
} rst_splat_tile;

/* `first` is a multiple of RST_SPLAT_PADDING. */
typedef struct rst_splat_projector {
    void (*project)(const rst_splat_projection *to, const rst_splat_cloud *cloud, uint32_t first,
                    uint32_t end);
} rst_splat_projector;

typedef struct rst_splat_blender {
    /* Fills `pixels`, and spoils `mesh_depth`. */
    void (*blend)(rst_splat_tile *tile);
    /* Fills `pixels` with only the splats in front of the meshes, over nothing. */
    void (*blend_front)(rst_splat_tile *tile);
    /* Fills `surface` with the splat that makes each pixel half opaque, in front of the meshes. */
    void (*find_surface)(rst_splat_tile *tile);
} rst_splat_blender;

RST_DECLARE_KERNELS(rst_splat_projector, rst_splat_project);
RST_DECLARE_KERNELS(rst_splat_blender, rst_splat_blend);

#endif
