/* The `scaling` suite: start-up, growth with the size of a frame, and the use of threads. */
#include "frames/calls.h"
#include "frames/catalog.h"
#include "frames/harness.h"
#include "frames/llvmpipe.h"
#include "frames/ours.h"
#include "suites.h"
#include "support/counting_allocator.h"
#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    BUDGET = 100, /* milliseconds for each measurement */
    THREADS = 2
};

static void *pixels_for(const scene *s)
{
    return bench_need(calloc((size_t)s->width * s->height, 4));
}

static scene make_scene(void (*build)(scene *s))
{
    scene s = scene_start();
    build(&s);
    return s;
}

static bool time_first_frame(const void *argument, void *out)
{
    double start = bench_now();
    void *pixels = pixels_for(argument);
    ours renderer = ours_open(argument, &(rst_context_desc){THREADS}, pixels);
    ours_frame(&renderer);
    *(double *)out = bench_now() - start;
    ours_close(&renderer);
    free(pixels);
    return true;
}

/* Both start in a new process, where no memory is warm. */
static bool report_start(void)
{
    scene s = make_scene(build_icon);
    double best = 1e9;
    double peer_best = 1e9;
    bool measured = true;
    for (int i = 0; i < 5 && measured; i++) {
        double time = 0;
        llvmpipe_result *peer = llvmpipe_measure(&s, THREADS, 0);
        measured = peer && bench_in_child(time_first_frame, &s, &time, sizeof time);
        best = time < best ? time : best;
        peer_best = peer && peer->first < peer_best ? peer->first : peer_best;
        free(peer);
    }
    if (measured) {
        printf(
            "From nothing to the first icon frame, best of 5: %.2f ms; llvmpipe %.1f ms; %.0fx\n",
            best, peer_best, peer_best / best);
    }
    scene_free(&s);
    return measured;
}

typedef struct cost {
    double time, megabytes;
} cost;

/* Prints a row, compared with the one before if there is one, and frees the scene. */
static cost report_cost(scene *s, size_t count, const char *unit, cost before)
{
    counting_allocator counter = {0};
    void *pixels = pixels_for(s);
    const rst_context_desc desc = counting_context_desc(&counter, THREADS);
    ours renderer = ours_open(s, &desc, pixels);
    double time = bench_measure(ours_frame, &renderer, BUDGET).median;
    long calls = counter.calls;
    ours_frame(&renderer);
    cost now = {time, (double)counter.peak / 1e6};
    printf("%9zu %-10s %9.2f %9.2f %12ld", count, unit, now.time, now.megabytes,
           counter.calls - calls);
    if (before.time > 0) {
        printf(" %7.1fx %7.1fx", now.time / before.time, now.megabytes / before.megabytes);
    }
    puts("");
    ours_close(&renderer);
    free(pixels);
    scene_free(s);
    return now;
}

static bool report_growth(void)
{
    printf("%-20s %9s %9s %12s %8s %8s\n", "Ten times the work", "ms", "peak MB", "allocs/frame",
           "time", "memory");
    static const int tori[][2] = {{100, 100}, {400, 250}, {1000, 1000}, {4000, 2500}};
    cost last = {0};
    for (size_t i = 0; i < 4; i++) {
        scene s = scene_start();
        build_torus(&s, tori[i][0], tori[i][1], NO_TEXTURE);
        last = report_cost(&s, scene_primitives(&s), "triangles", last);
    }
    static const int sides[] = {32, 100, 316};
    last = (cost){0};
    for (size_t i = 0; i < 3; i++) {
        scene s = scene_start();
        build_boxes(&s, sides[i]);
        last = report_cost(&s, s.draw_count, "draws", last);
    }
    static const int32_t sizes[][2] = {{608, 342}, {1920, 1080}, {6072, 3415}};
    last = (cost){0};
    for (size_t i = 0; i < 3; i++) {
        scene s = make_scene(build_model);
        s.width = sizes[i][0];
        s.height = sizes[i][1];
        last = report_cost(&s, (size_t)s.width * s.height, "pixels", last);
    }
    return true;
}

/* A task system that runs everything on the caller's thread, and times it. */
typedef struct stopwatch {
    double parallel; /* milliseconds inside `run` */
    double shared;   /* the same, with each run divided among as many cores as it had tasks */
} stopwatch;

static void run_timed(void *user, int count, void (*task)(void *, int), void *argument)
{
    stopwatch *watch = user;
    double start = bench_now();
    for (int i = 0; i < count; i++) {
        task(argument, i);
    }
    double time = bench_now() - start;
    watch->parallel += time;
    watch->shared += time / count;
}

typedef struct scaling_estimate {
    double flush_share, frame_share; /* serial, from 0 to 1 */
    double speedup;
} scaling_estimate;

/* Of the frame with the least serial time among a few, since noise only adds to it. */
static scaling_estimate estimate_scaling(const scene *s, int cores, void *pixels)
{
    stopwatch watch;
    ours renderer = ours_open(s, &(rst_context_desc){cores, .tasks = {run_timed, &watch}}, pixels);
    scaling_estimate best = {0};
    double least = 1e9;
    for (int i = 0; i < 5; i++) {
        watch = (stopwatch){0};
        double start = bench_now();
        ours_record(&renderer);
        double recorded = bench_now();
        bench_check(renderer.ctx, rst_view_end(renderer.view));
        double frame = bench_now() - start;
        double flush = frame - (recorded - start);
        double serial = frame - watch.parallel;
        if (serial < least) {
            least = serial;
            best = (scaling_estimate){(flush - watch.parallel) / flush, serial / frame,
                                      frame / (serial + watch.shared)};
        }
    }
    ours_close(&renderer);
    return best;
}

static int usable_cores(void)
{
    rst_context *ctx = NULL;
    bench_check(NULL, rst_context_create(NULL, &ctx));
    int cores = rst_context_threads(ctx);
    rst_context_destroy(ctx);
    return cores;
}

static bool report_threads(void)
{
    int cores = usable_cores();
    int oversubscribed = 4 * cores < RST_MAX_THREADS ? 4 * cores : RST_MAX_THREADS;
    printf("%-10s %-13s %-17s %-17s %s\n", "Threads", "speed-up", "extra time", "serial share of",
           "forecast speed-up, without");
    printf("%-10s of 2 over 1   of %3d over %-3d   flush    frame    imbalance: 16, 64 cores\n", "",
           oversubscribed, cores);
    for (const catalog_entry *entry = scene_catalog; entry->core; entry++) {
        scene s = make_scene(entry->build);
        void *pixels = pixels_for(&s);
        const int threads[4] = {1, 2, cores, oversubscribed};
        double times[4];
        for (int i = 0; i < 4; i++) {
            times[i] = ours_measure(&s, &(rst_context_desc){threads[i]}, BUDGET, pixels);
        }
        scaling_estimate few = estimate_scaling(&s, 16, pixels);
        scaling_estimate many = estimate_scaling(&s, 64, pixels);
        printf("%-10s %10.2fx %+16.0f%% %6.1f%% %7.1f%% %15.1fx %7.1fx\n", entry->name,
               times[0] / times[1], 100 * (times[3] / times[2] - 1), 100 * few.flush_share,
               100 * few.frame_share, few.speedup, many.speedup);
        free(pixels);
        scene_free(&s);
    }
    return true;
}

static bool report_idle(void)
{
    scene s = make_scene(build_icon);
    void *pixels = pixels_for(&s);
    ours renderer = ours_open(&s, &(rst_context_desc){8}, pixels);
    ours_frame(&renderer);
    clock_t before = clock();
    nanosleep(&(struct timespec){.tv_nsec = 250000000}, NULL);
    printf("CPU time of 8 idle threads in the 250 ms after a frame: %.2f ms\n",
           1e3 * (double)(clock() - before) / CLOCKS_PER_SEC);
    ours_close(&renderer);
    free(pixels);
    scene_free(&s);
    return true;
}

int bench_scaling(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*report)(void);
    } parts[] = {{"start", report_start},
                 {"growth", report_growth},
                 {"threads", report_threads},
                 {"idle", report_idle},
                 {"calls", report_calls}};
    int reported = 0;
    bool passed = true;
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        if (argc == 0 || (argc == 1 && strcmp(argv[0], parts[i].name) == 0)) {
            printf("%s", reported++ ? "\n" : "");
            passed &= parts[i].report();
        }
    }
    if (!reported) {
        fputs("usage: bench scaling [start | growth | threads | idle | calls]\n", stderr);
        return 2;
    }
    return !passed;
}
