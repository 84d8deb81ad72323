/* Lists the ellipses of each tile, by a counting sort on all threads. A splat may cover every tile,
 * so only as many tiles are listed at once as fit a budget that grows with the splats. */
#ifndef RST_RENDER_SPLATS_BINS_H
#define RST_RENDER_SPLATS_BINS_H

#include "render/splats/kernels.h"
#include "render/splats/splats.h"

/* Start with the fields down to `rows`, and zeros elsewhere. */
typedef struct rst_splat_bins {
    rst_context *ctx;
    rst_splat_buffers *buffers;
    size_t ellipse_count, columns, rows;

    size_t slices;      /* runs of ellipses, a task each */
    rst_tile_box tiles; /* those that are listed now */
    size_t longest;     /* of their lists */
    bool sorts_by_worker;
} rst_splat_bins;

/* Counts each tile's ellipses, from the buffers' `boxes`. */
rst_result rst_splat_bins_count(rst_splat_bins *bins);

/* Lists the next tiles, until `tiles.bottom` is `rows` and `tiles.right` is `columns`. */
rst_result rst_splat_bins_fill(rst_splat_bins *bins);

/* Sorts the list of one of `tiles` by depth, and then by ellipse. The result lasts until that
 * worker sorts again. */
const rst_splat_entry *rst_splat_bins_sort(const rst_splat_bins *bins, size_t column, size_t row,
                                           int worker, size_t *count);

#endif
