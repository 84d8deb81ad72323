/* The blocks that the triangles of a group may touch. */
#ifndef RST_RASTER_BLOCK_LISTS_H
#define RST_RASTER_BLOCK_LISTS_H

#include "raster/tile.h"

typedef enum hi_z_use {
    HI_Z_UNUSED,
    HI_Z_TESTED,
    HI_Z_LOWERED, /* and tested */
} hi_z_use;

/* The stamps that a large triangle touches and may be seen in, each by its first block. */
typedef struct stamp_lists {
    uint32_t inside[STAMPS + RST_LANES], crossed[STAMPS + RST_LANES];
    size_t inside_count, crossed_count;
} stamp_lists;

enum {
    MAX_SMALL_VISITS = (GROUP_TRIANGLES + 1) * SMALL_BLOCKS
};

/* Lists the triangles from `*next` on, and stops at the first large one. A visit is a triangle's
 * number in the group << 10 | a block. Returns how many there are. */
size_t RST_KERNEL(rst_list_small)(const tile_setup *setup, size_t *next, uint32_t *restrict visits);

void RST_KERNEL(rst_list_large)(raster_tile *tile, size_t triangle, hi_z_use use,
                                stamp_lists *restrict out);

#endif
