#ifndef TEST_GL_FUZZ_CALLS_H
#define TEST_GL_FUZZ_CALLS_H

#include <stddef.h>
#include <stdint.h>

/* Runs the bytes as calls in a new context, and returns a hash of its pixels. */
uint64_t run_calls(const uint8_t *data, size_t size);

/* libFuzzer's entry point. It aborts unless the fastest and the portable kernels agree. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
