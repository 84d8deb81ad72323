/* The palette rasterizer's state, and what passes between its stages:
 *
 *     setup.h          turns a triangle into an edge walk: edge slopes and shade gradients
 *     spans.h          walks the edges, which gives a span for each row
 *     fill_kernel.c    fills the spans, with textured.h for textures
 *
 * immediate.c runs them for one triangle, and batch.c for a list, on all threads. The model_ files
 * light, project and sort a model into such a list. device/ is a device with the same look. */
#ifndef RST_PALETTE_RASTERIZER_H
#define RST_PALETTE_RASTERIZER_H

#include "base/buffer.h"
#include "base/isa.h"

#include <rastrum/palette.h>

#define PALETTE_DRAWN 0xff000000u /* the top byte of a drawn pixel */

/* Without a palette there is no context to hold a message. */
#define PALETTE_REQUIRE(palette) RST_REQUIRE(NULL, palette, "there is no palette")

enum {
    PALETTE_MARGIN = 64 /* entries that vector loads may read on either side of the colours */
};

/* A walk is an array of these fields. An edge is at column (base + y * slope) >> 14. One side
 * is the major edge; the other changes from the upper minor edge to the lower on the middle row. */
enum {
    WALK_TOP,
    WALK_BOTTOM,
    WALK_MIDDLE,
    WALK_MINOR_IS_LEFT, /* all bits or none */
    WALK_MAJOR_BASE,
    WALK_MAJOR_SLOPE,
    WALK_UPPER_BASE,
    WALK_UPPER_SLOPE,
    WALK_LOWER_BASE,
    WALK_LOWER_SLOPE,
    WALK_SHADE, /* at column 0 of row 0 */
    WALK_SHADE_PER_COLUMN,
    WALK_SHADE_PER_ROW,
    WALK_FIELDS = 16
};

/* u, v or w of a texture mapping. */
typedef struct palette_plane {
    int32_t at_center, per_row, per_block;
} palette_plane;

/* Where drawing goes. */
typedef struct palette_target {
    uint32_t *buffer;
    int32_t stride, buffer_height; /* the stride is the buffer's width */
    uint32_t *pixels;              /* the region's corner */
    int32_t left, top;             /* of the region in the buffer */
    int32_t width, height;         /* of the region; both 0 when it is empty */
    int32_t center_x, center_y;
    int32_t zoom;
    bool low_res;
} palette_target;

/* The rows [top, bottom) of the region. */
typedef struct palette_band {
    int32_t top, bottom;
} palette_band;

/* The same in 32 bits, for the list that batches search. */
typedef struct palette_y_range {
    uint16_t top, bottom;
} palette_y_range;

typedef struct palette_fill_kernels {
    /* Both draw the walk's rows, which must be inside the region. */
    void (*triangle)(const rst_palette *palette, const uint32_t *walk,
                     const rst_palette_triangle *triangle);
    void (*span)(const rst_palette *palette, const uint32_t *walk, const rst_palette_span *span);
} palette_fill_kernels;

typedef struct palette_batch_kernels {
    /* Draws what the triangles [first, end) put in the band. `y_ranges` has one for each triangle,
     * and may be read for 16 more. */
    void (*draw_band)(const rst_palette *palette, const rst_palette_triangle *triangles,
                      const palette_y_range *y_ranges, uint32_t first, uint32_t end,
                      palette_band band);
} palette_batch_kernels;

RST_DECLARE_KERNELS(palette_fill_kernels, rst_palette_fills);
RST_DECLARE_KERNELS(palette_batch_kernels, rst_palette_batches);

struct rst_palette {
    rst_context *ctx;
    const palette_fill_kernels *fills;
    palette_target target;
    rst_buffer y_ranges, model_scratch;
    int brightness;
    uint8_t curve[256], inverse_curve[256];
    _Alignas(64) uint32_t padded_colors[RST_PALETTE_SIZE + 2 * PALETTE_MARGIN];
};

/* rst_palette_create at another brightness, which must be valid. */
rst_result rst_palette_create_at(rst_context *ctx, int brightness, rst_palette **out);

/* The entries as drawn pixels. */
RST_INLINE const uint32_t *palette_colors(const rst_palette *palette)
{
    return palette->padded_colors + PALETTE_MARGIN;
}

RST_INLINE uint32_t palette_color(const rst_palette *palette, int32_t index)
{
    return palette_colors(palette)[RST_CLAMP(index, 0, RST_PALETTE_SIZE - 1)];
}

/* Why the triangle cannot be drawn, or NULL. */
RST_INLINE const char *palette_triangle_error(const rst_palette_triangle *triangle)
{
    if (triangle->fill < RST_PALETTE_TEXTURED) {
        return NULL;
    }
    if (triangle->fill > RST_PALETTE_TEXTURED) {
        return "has an unknown fill";
    }
    return triangle->mapping && triangle->mapping->texture.texels ? NULL : "has no texels";
}

#endif
