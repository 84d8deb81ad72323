#include "base/pool.h"

#include "base/common.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* Waking a sleeper costs as much as a small frame, so a thread polls for about 0.1 ms first. */
enum {
    POLLS = 4000
};

/* The gate is one word, so that joining a job and closing it cannot cross. */
#define GATE_INSIDE 0xffffu /* helpers at work */
#define GATE_OPEN 0x10000u
#define GATE_NEXT_JOB 0x20000u /* the bits from here up count jobs */

struct rst_pool {
    _Alignas(64) atomic_uint gate;
    atomic_int next_worker;
    atomic_bool stopping;
    int threads, wanted;
    void (*work)(void *argument, int worker);
    void *argument;

    _Alignas(64) atomic_int sleepers;
    atomic_int started;
    atomic_bool caller_sleeps;
    atomic_int polling_places; /* spare cores; more pollers than that would slow the workers */
    pthread_mutex_t lock;
    pthread_cond_t job_opened, job_done;
    int cores, helper_limit, helper_count;
    pthread_t helpers[];
};

int rst_usable_cores(void)
{
#if defined(__linux__)
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return CPU_COUNT(&allowed);
    }
#endif
#if defined(_WIN32)
    long online = pthread_num_processors_np();
#else
    long online = sysconf(_SC_NPROCESSORS_ONLN);
#endif
    return online > 1 ? (int)online : 1;
}

static void relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static bool has_news(rst_pool *pool, unsigned last_job)
{
    return atomic_load(&pool->gate) / GATE_NEXT_JOB != last_job || atomic_load(&pool->stopping);
}

static void wait_for_news(rst_pool *pool, unsigned last_job)
{
    if (atomic_fetch_sub(&pool->polling_places, 1) > 0) {
        for (int i = 0; i < POLLS && !has_news(pool, last_job); i++) {
            relax();
        }
    }
    atomic_fetch_add(&pool->polling_places, 1);
    if (has_news(pool, last_job)) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(&pool->sleepers, 1);
    while (!has_news(pool, last_job)) {
        pthread_cond_wait(&pool->job_opened, &pool->lock);
    }
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->lock);
}

static void help_with_job(rst_pool *pool, int own_number)
{
    /* A helper keeps its number when all are wanted, so that it finds its data in its cache. */
    int worker =
        pool->wanted == pool->threads ? own_number : atomic_fetch_add(&pool->next_worker, 1);
    if (worker < pool->wanted) {
        pool->work(pool->argument, worker);
    }
    unsigned before = atomic_fetch_sub(&pool->gate, 1);
    if ((before & GATE_INSIDE) == 1 && atomic_load(&pool->caller_sleeps)) {
        pthread_mutex_lock(&pool->lock);
        pthread_cond_signal(&pool->job_done);
        pthread_mutex_unlock(&pool->lock);
    }
}

static void *helper_main(void *argument)
{
    rst_pool *pool = argument;
    const int own_number = atomic_fetch_add(&pool->started, 1) + 1;
    while (!atomic_load(&pool->stopping)) {
        unsigned gate = atomic_load(&pool->gate);
        if (gate & GATE_OPEN) {
            if (!atomic_compare_exchange_weak(&pool->gate, &gate, gate + 1)) {
                continue;
            }
            help_with_job(pool, own_number);
        }
        wait_for_news(pool, gate / GATE_NEXT_JOB);
    }
    return NULL;
}

rst_pool *rst_pool_create(const rst_context *ctx, int threads)
{
    rst_pool *pool = rst_alloc_zeroed(ctx, 1, sizeof *pool + (size_t)threads * sizeof(pthread_t));
    if (pool) {
        pthread_mutex_init(&pool->lock, NULL);
        pthread_cond_init(&pool->job_opened, NULL);
        pthread_cond_init(&pool->job_done, NULL);
        pool->cores = rst_usable_cores();
        pool->threads = threads;
        pool->helper_limit = threads - 1;
        atomic_store(&pool->polling_places, pool->cores - 1);
    }
    return pool;
}

void rst_pool_destroy(const rst_context *ctx, rst_pool *pool)
{
    if (!pool) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    atomic_store(&pool->stopping, true);
    pthread_cond_broadcast(&pool->job_opened);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 0; i < pool->helper_count; i++) {
        pthread_join(pool->helpers[i], NULL);
    }
    pthread_cond_destroy(&pool->job_done);
    pthread_cond_destroy(&pool->job_opened);
    pthread_mutex_destroy(&pool->lock);
    rst_free(ctx, pool);
}

static void summon_helpers(rst_pool *pool, int wanted)
{
    int sleepers = atomic_load(&pool->sleepers);
    int missing = RST_MIN(wanted, pool->cores - 1) - (pool->helper_count - sleepers);
    if (sleepers > 0 && missing > 0) {
        pthread_mutex_lock(&pool->lock);
        if (missing >= sleepers) {
            pthread_cond_broadcast(&pool->job_opened);
        } else {
            for (int i = 0; i < missing; i++) {
                pthread_cond_signal(&pool->job_opened);
            }
        }
        pthread_mutex_unlock(&pool->lock);
    }
    while (pool->helper_count < RST_MIN(wanted, pool->helper_limit)) {
        if (pthread_create(&pool->helpers[pool->helper_count], NULL, helper_main, pool) == 0) {
            pool->helper_count++;
        } else {
            pool->helper_limit = pool->helper_count; /* fewer threads give the same result */
        }
    }
}

static void wait_for_helpers(rst_pool *pool)
{
    for (int i = 0; i < POLLS; i++) {
        if (!(atomic_load(&pool->gate) & GATE_INSIDE)) {
            return;
        }
        relax();
    }
    pthread_mutex_lock(&pool->lock);
    atomic_store(&pool->caller_sleeps, true);
    while (atomic_load(&pool->gate) & GATE_INSIDE) {
        pthread_cond_wait(&pool->job_done, &pool->lock);
    }
    atomic_store(&pool->caller_sleeps, false);
    pthread_mutex_unlock(&pool->lock);
}

void rst_pool_run(rst_pool *pool, int wanted, void (*work)(void *argument, int worker),
                  void *argument)
{
    pool->wanted = wanted;
    pool->work = work;
    pool->argument = argument;
    atomic_store(&pool->next_worker, 1);
    atomic_fetch_add(&pool->gate, GATE_NEXT_JOB | GATE_OPEN);
    summon_helpers(pool, wanted - 1);
    work(argument, 0);
    atomic_fetch_and(&pool->gate, ~GATE_OPEN);
    wait_for_helpers(pool);
}
