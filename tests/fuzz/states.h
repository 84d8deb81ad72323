/* The device, textures and states of the targets that draw. */
#ifndef TEST_FUZZ_STATES_H
#define TEST_FUZZ_STATES_H

#include "fuzz/fuzz.h"

typedef struct fuzz_device {
    rst_raster_desc desc;
    rst_device *device;
    rst_texture *textures[2];   /* NULL where the description was refused */
    rst_texture *depth_texture; /* optional: the target's */
    rst_sampler depth_sampler;
    const float *depth_line; /* where it is sampled: a start and a direction in u, v and w */
    uint64_t hash, passed_samples;
    bool whole; /* after a bad index, which parts are missing is not promised */
} fuzz_device;

/* False if the device was refused. Close it either way; that gives the hash of all planes. */
bool fuzz_device_open(rst_context *ctx, fuzz_input *in, fuzz_device *out);
uint64_t fuzz_device_close(fuzz_device *run);

rst_state take_state(fuzz_input *in, fuzz_device *run);

/* All fields but the filters and the bias. */
void take_sampler_features(fuzz_input *in, rst_sampler *sampler);

rst_rect take_rect(fuzz_input *in);
rst_clear take_clear(fuzz_input *in);

#endif
