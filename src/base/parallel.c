#include "base/parallel.h"

#include "base/common.h"
#include "base/context.h"
#include "base/float_mode.h"

#include <stdatomic.h>

static int workers_for(const rst_context *ctx, size_t count)
{
    return ctx->in_parallel_loop ? 1 : (int)RST_CLAMP(count, 1, (size_t)ctx->threads);
}

static void run_workers(rst_context *ctx, int workers, void (*work)(void *argument, int worker),
                        void *argument)
{
    if (workers == 1) {
        work(argument, 0);
        return;
    }
    ctx->in_parallel_loop = true;
    if (ctx->pool) {
        rst_pool_run(ctx->pool, workers, work, argument);
    } else {
        ctx->tasks.run(ctx->tasks.user, workers, work, argument);
    }
    ctx->in_parallel_loop = false;
}

typedef struct ordered_loop {
    rst_task_fn *task;
    void *argument;
    size_t count;
    _Alignas(64) atomic_size_t next;
} ordered_loop;

static void work_in_order(void *argument, int worker)
{
    RST_FLOAT_SCOPE;
    ordered_loop *loop = argument;
    for (;;) {
        size_t index = atomic_fetch_add_explicit(&loop->next, 1, memory_order_relaxed);
        if (index >= loop->count) {
            return;
        }
        loop->task(loop->argument, index, worker);
    }
}

void rst_parallel_for(rst_context *ctx, size_t count, rst_task_fn *task, void *argument)
{
    if (ctx && task) {
        ordered_loop loop = {.task = task, .argument = argument, .count = count};
        run_workers(ctx, workers_for(ctx, count), work_in_order, &loop);
    }
}

typedef struct task_range {
    _Alignas(64) _Atomic uint64_t bounds; /* the first task, with the end in the high half */
} task_range;

typedef struct ranged_loop {
    rst_task_fn *task;
    void *argument;
    int workers;
    task_range ranges[RST_MAX_THREADS];
} ranged_loop;

static bool take_task(task_range *range, bool from_end, size_t *index)
{
    uint64_t bounds = atomic_load_explicit(&range->bounds, memory_order_relaxed);
    while ((uint32_t)bounds < bounds >> 32) {
        uint64_t rest = from_end ? bounds - ((uint64_t)1 << 32) : bounds + 1;
        if (atomic_compare_exchange_weak_explicit(&range->bounds, &bounds, rest,
                                                  memory_order_relaxed, memory_order_relaxed)) {
            *index = (uint32_t)(from_end ? rest >> 32 : bounds);
            return true;
        }
    }
    return false;
}

static void work_on_ranges(void *argument, int worker)
{
    RST_FLOAT_SCOPE;
    ranged_loop *loop = argument;
    for (int step = 0; step < loop->workers; step++) {
        task_range *range = &loop->ranges[(worker + step) % loop->workers];
        for (size_t index = 0; take_task(range, step > 0, &index);) {
            loop->task(loop->argument, index, worker);
        }
    }
}

void rst_parallel_ranges(rst_context *ctx, size_t count, rst_task_fn *task, void *argument)
{
    ranged_loop loop;
    loop.task = task;
    loop.argument = argument;
    loop.workers = workers_for(ctx, count);
    for (int i = 0; i < loop.workers; i++) {
        uint64_t first = (uint64_t)count * i / loop.workers;
        uint64_t end = (uint64_t)count * (i + 1) / loop.workers;
        atomic_init(&loop.ranges[i].bounds, first | end << 32);
    }
    run_workers(ctx, loop.workers, work_on_ranges, &loop);
}
