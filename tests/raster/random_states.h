/* Random values for what a state does to each sample. Most keep their defaults, so that the
 * device's shortcuts are met as well. */
#ifndef TEST_RASTER_RANDOM_STATES_H
#define TEST_RASTER_RANDOM_STATES_H

#include "support/support.h"

static inline uint32_t sometimes(test_random *random, uint32_t last)
{
    return random_below(random, 3) ? 0 : random_below(random, last + 1);
}

static inline rst_blend_function random_blend_function(test_random *random)
{
    rst_blend_function function = {random_below(random, RST_FACTOR_ALPHA_SATURATE + 1)};
    function.destination = random_below(random, RST_FACTOR_ALPHA_SATURATE + 1);
    function.equation = sometimes(random, RST_EQUATION_MAX);
    return function;
}

static inline rst_stencil random_stencil(test_random *random)
{
    rst_stencil stencil = {sometimes(random, RST_COMPARE_ALWAYS)};
    stencil.on_fail = sometimes(random, RST_STENCIL_DECREMENT_WRAP);
    stencil.on_depth_fail = sometimes(random, RST_STENCIL_DECREMENT_WRAP);
    stencil.on_pass = random_below(random, RST_STENCIL_DECREMENT_WRAP + 1);
    stencil.reference = (uint8_t)(random_below(random, 5) - 2);
    stencil.ignored_bits = (uint8_t)sometimes(random, 255);
    stencil.kept_bits = (uint8_t)sometimes(random, 255);
    return stencil;
}

/* Stencil, blend functions, the colour mask and the flags that bear on them. */
static inline void choose_sample_operations(test_random *random, bool blends_bytes, bool may_sort,
                                            rst_state *state)
{
    static const uint32_t flags[] = {RST_STATE_CLOCKWISE_FRONT, RST_STATE_TWO_SIDED_STENCIL,
                                     RST_STATE_ALPHA_TO_COVERAGE, RST_STATE_ALPHA_TO_ONE,
                                     RST_STATE_NO_MULTISAMPLE};
    for (size_t i = 0; i < COUNT(flags); i++) {
        state->flags |= random_below(random, i < 2 ? 2 : 8) ? 0 : flags[i];
    }
    if (!random_below(random, 6)) {
        state->blend = RST_BLEND_FUNCTIONS;
        state->color_function = random_blend_function(random);
        state->alpha_function = random_blend_function(random);
    }
    state->blend_color = random_bits(random);
    state->keep = random_below(random, 10) ? 0 : RST_KEEP_COLOR | RST_KEEP_PLANES;
    state->keep |= random_below(random, 6) ? 0 : random_below(random, 2 * RST_KEEP_PLANES);
    state->logic_op = blends_bytes && !random_below(random, 8) ? 1 + random_below(random, 16) : 0;
    const uint32_t kind = random_below(random, 6);
    if (kind < 2) {
        state->stencil = random_stencil(random);
        state->back_stencil = random_stencil(random);
    } else if (kind == 2 && may_sort) {
        state->flags |= RST_STATE_SORT_FRAGMENTS;
    }
}

#endif
