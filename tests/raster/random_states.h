/* Random values for what states and clears do to each sample. Most keep their defaults, so that the
 * device's fast paths are tested too. */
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

static inline uint32_t random_sample_mask(test_random *random)
{
    return sometimes(random, 15) * RST_KEEP_SAMPLE_0;
}

/* Not empty, and within a target of that size. */
static inline rst_rect random_rect(test_random *random, int32_t width, int32_t height)
{
    rst_rect rect = {(int32_t)random_below(random, width / 2)};
    rect.top = (int32_t)random_below(random, height / 2);
    rect.right = rect.left + 1 + (int32_t)random_below(random, width - rect.left);
    rect.bottom = rect.top + 1 + (int32_t)random_below(random, height - rect.top);
    return rect;
}

/* One of five, so that ties are common. */
static inline float random_depth(test_random *random)
{
    return (float)random_below(random, 5) / 4;
}

static inline rst_raster_clear_desc random_clear(test_random *random, int32_t width, int32_t height)
{
    const uint32_t bits = random_bits(random);
    rst_raster_clear_desc clear = {random_rect(random, width, height), bits & 1, bits & 2,
                                   bits & 4};
    clear.area = bits & 8 ? clear.area : (rst_rect){0, 0, width, height - (int32_t)(bits >> 4 & 1)};
    for (int i = 0; i < 4; i++) {
        clear.color[i] = (float)random_below(random, 256) / 255;
    }
    clear.keep = sometimes(random, RST_KEEP_COLOR);
    clear.depth = random_depth(random);
    clear.stencil = (uint8_t)(bits >> 8);
    clear.kept_stencil_bits = (uint8_t)sometimes(random, 255);
    return clear;
}

#endif
