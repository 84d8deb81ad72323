/* What the texture stages, specular and fog start from. */
#ifndef RST_RASTER_STAGE_INPUTS_H
#define RST_RASTER_STAGE_INPUTS_H

#include "raster/tile.h"

typedef struct stage_inputs {
    sample_points points[2];
    vint specular[BATCH_VECTORS];
    vfloat distance[BATCH_VECTORS];
} stage_inputs;

/* Fills in those that the state uses. The diffuse colours go to the tile's fragments. */
void RST_KERNEL(rst_interpolate_stage_inputs)(raster_tile *tile, const raster_state *state,
                                              size_t vector_count, stage_inputs *out);

#endif
