/* What the texture stages, specular and fog start from. */
#ifndef RST_RASTER_STAGE_INPUTS_H
#define RST_RASTER_STAGE_INPUTS_H

#include "raster/interpolate.h"

typedef struct stage_inputs {
    sample_points points[2];
    vint diffuse[BATCH_VECTORS], specular[BATCH_VECTORS];
    vfloat distance[BATCH_VECTORS];
    bool is_white; /* the diffuse colour */
} stage_inputs;

/* Whether its result is the texel. */
RST_INLINE bool first_stage_replaces(const raster_state *state, const stage_inputs *inputs)
{
    const rst_stage *stage = &state->given.stages[0];
    return state->stage_count && stage->alpha == RST_STAGE_ALPHA_BY_MODE &&
           (stage->mode == RST_STAGE_REPLACE ||
            (stage->mode == RST_STAGE_MODULATE && inputs->is_white));
}

/* Fills in those that the state uses. */
void RST_KERNEL(rst_interpolate_stage_inputs)(raster_tile *tile, const raster_state *state,
                                              size_t vector_count, stage_inputs *out);

#endif
