#include "timing.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum {
    MIN_RUNS = 5,
    MAX_RUNS = 4000
};

double bench_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static int ascending(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

bench_time bench_measure(void (*work)(void *argument), void *argument, double budget)
{
    double times[MAX_RUNS];
    size_t runs = 0;
    work(argument);
    double deadline = bench_now() + budget;
    while (runs < MIN_RUNS || (runs < MAX_RUNS && bench_now() < deadline)) {
        double start = bench_now();
        work(argument);
        times[runs++] = bench_now() - start;
    }
    qsort(times, runs, sizeof *times, ascending);
    return (bench_time){times[0], times[runs / 2]};
}

double bench_geometric_mean(const double *values, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += log(values[i]);
    }
    return exp(sum / (double)count);
}
