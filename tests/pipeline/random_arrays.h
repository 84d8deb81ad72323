/* A seeded frame of array draws that uses every part of <rastrum/draw.h>. */
#ifndef TEST_PIPELINE_RANDOM_ARRAYS_H
#define TEST_PIPELINE_RANDOM_ARRAYS_H

#include "pipeline/fixture.h"

typedef struct random_arrays random_arrays;

/* Release it with free. */
random_arrays *random_arrays_create(uint32_t seed);

/* Draws a whole pass, and gives its first error. */
rst_result random_arrays_frame(const random_arrays *frame, rst_view *view);

#endif
