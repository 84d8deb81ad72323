/* Hierarchical Z from the depths themselves. Filled stamps lower their bounds as they are drawn,
 * but slivers, cut-outs and lines fill none. So a tile that keeps getting more of them measures its
 * bounds now and then, also for cells of 16 x 16 pixels. That never changes the picture. */
#include "raster/tile.h"

/* A NaN passes no test, and is ignored. */
RST_INLINE vfloat farthest_samples(const raster_tile *tile, size_t stamp, bool with_tolerance)
{
    const size_t samples = (size_t)tile->target->samples;
    vfloat farthest = vf_splat(-__builtin_inff());
    size_t block = stamp / STAMPS_ACROSS * STAMP_BLOCKS * BLOCK_COLUMNS + stamp % STAMPS_ACROSS;
    for (size_t i = 0; i < STAMP_BLOCKS; i++, block += BLOCK_COLUMNS) {
        for (size_t at = block * samples; at < (block + 1) * samples; at++) {
            farthest = vf_max(tile->depths[at], farthest);
            if (with_tolerance) {
                farthest = vf_max(tile->depths[at] + tile->tolerances[at], farthest);
            }
        }
    }
    return farthest;
}

/* The greatest lane of each of RST_LANES stamps. */
RST_INLINE vfloat farthest_in_stamps(const raster_tile *tile, size_t first, bool with_tolerance)
{
    float by_group[RST_GROUPS][RST_LANES]; /* for each four stamps: group, then stamp */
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
        CELL_STAMPS = CELL_SIZE / STAMP_SIZE
    };
    for (size_t cell_row = 0; cell_row < CELLS_ACROSS; cell_row++) {
        float columns[STAMPS_ACROSS];
        for (size_t column = 0; column < STAMPS_ACROSS; column += RST_LANES) {
            vfloat farthest = vf_splat(-__builtin_inff());
            for (size_t row = cell_row * CELL_STAMPS; row < (cell_row + 1) * CELL_STAMPS; row++) {
                const size_t first = row * STAMPS_ACROSS + column;
                const vfloat bounds = farthest_in_stamps(tile, first, with_tolerance);
                vf_store(&tile->hi_z[first], bounds);
                farthest = vf_max(bounds, farthest);
            }
            vf_store(columns + column, farthest);
        }
        for (size_t i = 0; i < CELLS_ACROSS; i++) {
            const float *four = &columns[i * CELL_STAMPS];
            tile->cell_hi_z[cell_row * CELLS_ACROSS + i] =
                RST_MAX(RST_MAX(four[0], four[1]), RST_MAX(four[2], four[3]));
        }
    }
    tile->hi_z_state = (hi_z_state){.has_cells = true, .has_tolerance = with_tolerance};
}
