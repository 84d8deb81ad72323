/* What --seed chooses for one model. In a batch, each model has a seed of its own. */
#ifndef CLI_VARIATION_H
#define CLI_VARIATION_H

#include "command.h"

typedef struct variation {
    uint32_t seed;
    const char *environment; /* from --random-environment; else NULL */
    float rotation;
} variation;

/* Lists the folder of --random-environment, if that was given. Release the list either way. */
rst_result list_panoramas(rst_context *ctx, settings *into);
void release_panoramas(settings *given);

/* It borrows from the settings. */
variation choose_variation(const settings *given, uint32_t seed);

/* A copy of the options, with the variation's choices. */
rst_options vary(const rst_options *options, const variation *varied);

#endif
