/* Ends the benchmark when something fails, and runs work in a process of its own. */
#ifndef BENCH_FRAMES_HARNESS_H
#define BENCH_FRAMES_HARNESS_H

#include <rastrum/base.h>

/* Returns `memory`, unless it is NULL. */
void *bench_need(void *memory) __attribute__((returns_nonnull));

/* `ctx` may be NULL. */
void bench_check(const rst_context *ctx, rst_result result);

/* How alike two RGBA8 pictures are in red, green and blue, in dB. */
double bench_psnr(const uint8_t *a, const uint8_t *b, size_t pixels);

/* Calls `work` in a child process, and copies back the `size` bytes that it wrote to `out`.
 * False if it failed. */
bool bench_in_child(bool (*work)(const void *argument, void *out), const void *argument, void *out,
                    size_t size);

#endif
