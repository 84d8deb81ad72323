/* What --seed chooses for one model. In a batch, each model has a seed of its own. */
#ifndef CLI_VARIATION_H
#define CLI_VARIATION_H

#include "command.h"

#include <limits.h>

typedef struct variation {
    uint32_t seed;
    char environment[PATH_MAX]; /* from --random-environment; else empty */
    float rotation;
} variation;

rst_result choose_variation(rst_context *ctx, const settings *given, uint32_t seed, variation *out);

/* A copy of the options, which borrows from the variation. */
rst_options vary(const rst_options *options, const variation *varied);

#endif
