/* What a state asks of the vertices and of the blender, for the pipeline and every device. */
#ifndef RST_DEVICE_STATE_H
#define RST_DEVICE_STATE_H

#include <rastrum/state.h>

/* The stages that run: none with a shader, else those before the first that is off. */
static inline int rst_state_stage_count(const rst_state *state)
{
    int count = 0;
    while (!state->shader && count < RST_MAX_STAGES && state->stages[count].texture &&
           state->stages[count].mode != RST_STAGE_DISABLE) {
        count++;
    }
    return count;
}

/* How many varyings the shader or the stages read. */
int rst_state_varyings(const rst_state *state);

/* The RST_INPUT_ bits of what the shader or the stages read. */
uint32_t rst_state_inputs(const rst_state *state);

/* What `blend` stands for. The state must have been checked. */
void rst_state_blend_functions(const rst_state *state, rst_blend_function *color,
                               rst_blend_function *alpha);

#endif
