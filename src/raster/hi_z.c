/* Hierarchical Z from the depths themselves. Filled blocks lower their bounds as they are drawn,
 * but slivers, cut-outs and lines fill none. So a tile that keeps getting more of them measures its
 * bounds now and then, also for cells of 16 x 16 pixels. That never changes the picture. */
#include "raster/tile.h"

/* A NaN passes no test, and is ignored. */
RST_INLINE vfloat farthest_samples(const raster_tile *tile, size_t block, bool with_tolerance)
{
    const size_t samples = (size_t)tile->target->samples;
    vfloat farthest = vf_splat(-__builtin_inff());
    for (size_t at = block * samples; at < (block + 1) * samples; at++) {
        farthest = vf_max(tile->depths[at], farthest);
        if (with_tolerance) {
            farthest = vf_max(tile->depths[at] + tile->tolerances[at], farthest);
        }
    }
    return farthest;
}

/* The greatest lane of each of RST_LANES blocks. */
RST_INLINE vfloat farthest_in_blocks(const raster_tile *tile, size_t first, bool with_tolerance)
{
    float by_group[RST_GROUPS][RST_LANES]; /* for each four blocks: group, then block */
    for (size_t i = 0; i < RST_GROUPS; i++) {
        vfloat rows[4];
        RST_UNROLL
        for (size_t k = 0; k < 4; k++) {
            rows[k] = farthest_samples(tile, first + 4 * i + k, with_tolerance);
        }
        vf_transpose4(rows);
        vf_store(by_group[i], vf_max(vf_max(rows[0], rows[1]), vf_max(rows[2], rows[3])));
    }
    vfloat farthest = vf_splat(-__builtin_inff());
    for (size_t group = 0; group < RST_GROUPS; group++) {
        const vaddresses rows = {&by_group[0][4 * group], sizeof by_group[0] / 4};
        farthest = vf_max((vfloat)vi_load_groups(rows, 0), farthest);
    }
    return farthest;
}

void RST_KERNEL(rst_tile_measure_hi_z)(raster_tile *tile, bool with_tolerance)
{
    enum {
        CELL_ROWS = CELL_SIZE / BLOCK_HEIGHT,
        CELL_COLUMNS = CELL_SIZE / BLOCK_WIDTH
    };
    for (size_t cell_row = 0; cell_row < CELLS_ACROSS; cell_row++) {
        float columns[BLOCK_COLUMNS];
        for (size_t column = 0; column < BLOCK_COLUMNS; column += RST_LANES) {
            vfloat farthest = vf_splat(-__builtin_inff());
            for (size_t row = cell_row * CELL_ROWS; row < (cell_row + 1) * CELL_ROWS; row++) {
                const size_t first = row * BLOCK_COLUMNS + column;
                const vfloat bounds = farthest_in_blocks(tile, first, with_tolerance);
                vf_store(&tile->hi_z[first], bounds);
                farthest = vf_max(bounds, farthest);
            }
            vf_store(columns + column, farthest);
        }
        for (size_t i = 0; i < CELLS_ACROSS; i++) {
            const float *four = &columns[i * CELL_COLUMNS];
            tile->cell_hi_z[cell_row * CELLS_ACROSS + i] =
                RST_MAX(RST_MAX(four[0], four[1]), RST_MAX(four[2], four[3]));
        }
    }
    tile->hi_z_state = (hi_z_state){.has_cells = true, .has_tolerance = with_tolerance};
}
