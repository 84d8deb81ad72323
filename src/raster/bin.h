/* What the two halves of binning share: cull.c picks the primitives, and bin.c stores them. */
#ifndef RST_RASTER_BIN_H
#define RST_RASTER_BIN_H

#include "raster/triangle.h"

enum {
    PARALLELOGRAM_BATCH = 256 /* lines or points that become parallelograms at a time */
};

typedef struct bin_scratch {
    /* The parallelograms being binned, with the batch's vertex for each corner. */
    _Alignas(64) float corners[3 * PARALLELOGRAM_BATCH][4];
    uint32_t corner_sources[3 * PARALLELOGRAM_BATCH];
    uint32_t corner_indices[3 * PARALLELOGRAM_BATCH];
    uint32_t edges[2 * PARALLELOGRAM_BATCH + RST_BATCH_PADDING]; /* of wireframe triangles */

    /* The triangles that were kept: where their indices start, and their tiles as four bytes: first
     * column and row, last column and row. */
    uint32_t kept[RST_BATCH_MAX_PRIMITIVES + RST_LANES];
    uint32_t kept_tiles[RST_BATCH_MAX_PRIMITIVES + RST_LANES];
    uint32_t facing[RST_BATCH_MAX_PRIMITIVES + RST_LANES]; /* for wireframe */

    uint32_t used[RST_BATCH_MAX_VERTICES + RST_LANES];   /* the vertices of those */
    uint32_t stored[RST_BATCH_MAX_VERTICES + RST_LANES]; /* by vertex, its offset in the wave */
} bin_scratch;

/* One batch on its way into the bins. */
typedef struct binner {
    raster_device *raster;
    raster_worker *worker;
    bin_scratch *scratch;
    const rst_batch *batch;
    const raster_state *state;
    raster_header header;
    const rst_sink *sink;
} binner;

/* Triangles or parallelograms, by three indices each. */
typedef struct bin_shapes {
    const float *positions;
    size_t vertex_count;
    const uint32_t *sources; /* each position's vertex in the batch; NULL if they are the same */
    const uint32_t *indices;
    size_t count;
} bin_shapes;

/* Stores the first `kept` shapes that the scratch lists. False when the wave is full. */
bool RST_KERNEL(rst_bin_store)(const binner *self, const bin_shapes *shapes, size_t kept);

#endif
