/* How every suite of the benchmark measures. */
#ifndef BENCH_TIMING_H
#define BENCH_TIMING_H

#include <stddef.h>

/* Milliseconds on a steady clock. */
double bench_now(void);

typedef struct bench_time {
    double best, median; /* milliseconds */
} bench_time;

/* Runs `work` once to warm up, then at least five times and for about `budget` milliseconds. */
bench_time bench_measure(void (*work)(void *argument), void *argument, double budget);

double bench_geometric_mean(const double *values, size_t count);

#endif
