/* The suites of the benchmark. Each takes the arguments after its name, and returns an exit
 * status: not 0 when a result was wrong. Being slow is never a failure. */
#ifndef BENCH_SUITES_H
#define BENCH_SUITES_H

typedef int bench_suite(int argc, char **argv);
bench_suite bench_arrays, bench_formats, bench_frames, bench_palette, bench_pbr, bench_pick,
    bench_scaling, bench_splats;

#endif
