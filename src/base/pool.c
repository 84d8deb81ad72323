#include "base/pool.h"

#include "base/common.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* Waking a sleeper costs as much as a small frame, so a thread spins for about 0.1 ms first. */
enum {
    SPIN_COUNT = 4000
};

/* The job state is one word, so that joining a job and closing it cannot cross. */
#define STATE_ACTIVE 0xffffu /* workers at work */
#define STATE_OPEN 0x10000u
#define STATE_NEXT_JOB 0x20000u /* the bits from here up count jobs */

struct rst_pool {
    _Alignas(64) atomic_uint state;
    atomic_int next_worker;
    atomic_bool stopping;
    int threads, wanted;
    void (*work)(void *argument, int worker);
    void *argument;

    _Alignas(64) atomic_int sleepers;
    atomic_int started;
    atomic_bool caller_sleeps;
    atomic_int spin_slots; /* spare cores; more spinners than that would slow the workers */
    pthread_mutex_t lock;
    pthread_cond_t job_opened, job_done;
    int cores, worker_limit, worker_count;
    pthread_t workers[];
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

static void cpu_relax(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

static bool has_new_job(rst_pool *pool, unsigned last_job)
{
    return atomic_load(&pool->state) / STATE_NEXT_JOB != last_job || atomic_load(&pool->stopping);
}

static void wait_for_job(rst_pool *pool, unsigned last_job)
{
    if (atomic_fetch_sub(&pool->spin_slots, 1) > 0) {
        for (int i = 0; i < SPIN_COUNT && !has_new_job(pool, last_job); i++) {
            cpu_relax();
        }
    }
    atomic_fetch_add(&pool->spin_slots, 1);
    if (has_new_job(pool, last_job)) {
        return;
    }
    pthread_mutex_lock(&pool->lock);
    atomic_fetch_add(&pool->sleepers, 1);
    while (!has_new_job(pool, last_job)) {
        pthread_cond_wait(&pool->job_opened, &pool->lock);
    }
    atomic_fetch_sub(&pool->sleepers, 1);
    pthread_mutex_unlock(&pool->lock);
}

static void join_job(rst_pool *pool, int own_number)
{
    /* A worker keeps its number when all are wanted, so that it finds its data in its cache. */
    int worker =
        pool->wanted == pool->threads ? own_number : atomic_fetch_add(&pool->next_worker, 1);
    if (worker < pool->wanted) {
        pool->work(pool->argument, worker);
    }
    unsigned before = atomic_fetch_sub(&pool->state, 1);
    if ((before & STATE_ACTIVE) == 1 && atomic_load(&pool->caller_sleeps)) {
        pthread_mutex_lock(&pool->lock);
        pthread_cond_signal(&pool->job_done);
        pthread_mutex_unlock(&pool->lock);
    }
}

static void *thread_main(void *argument)
{
    rst_pool *pool = argument;
    const int own_number = atomic_fetch_add(&pool->started, 1) + 1;
    while (!atomic_load(&pool->stopping)) {
        unsigned state = atomic_load(&pool->state);
        if (state & STATE_OPEN) {
            if (!atomic_compare_exchange_weak(&pool->state, &state, state + 1)) {
                continue;
            }
            join_job(pool, own_number);
        }
        wait_for_job(pool, state / STATE_NEXT_JOB);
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
        pool->worker_limit = threads - 1;
        atomic_store(&pool->spin_slots, pool->cores - 1);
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
    for (int i = 0; i < pool->worker_count; i++) {
        pthread_join(pool->workers[i], NULL);
    }
    pthread_cond_destroy(&pool->job_done);
    pthread_cond_destroy(&pool->job_opened);
    pthread_mutex_destroy(&pool->lock);
    rst_free(ctx, pool);
}

static void wake_threads(rst_pool *pool, int wanted)
{
    int sleepers = atomic_load(&pool->sleepers);
    int missing = RST_MIN(wanted, pool->cores - 1) - (pool->worker_count - sleepers);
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
    while (pool->worker_count < RST_MIN(wanted, pool->worker_limit)) {
        if (pthread_create(&pool->workers[pool->worker_count], NULL, thread_main, pool) == 0) {
            pool->worker_count++;
        } else {
            pool->worker_limit = pool->worker_count; /* fewer threads give the same result */
        }
    }
}

static void wait_for_threads(rst_pool *pool)
{
    for (int i = 0; i < SPIN_COUNT; i++) {
        if (!(atomic_load(&pool->state) & STATE_ACTIVE)) {
            return;
        }
        cpu_relax();
    }
    pthread_mutex_lock(&pool->lock);
    atomic_store(&pool->caller_sleeps, true);
    while (atomic_load(&pool->state) & STATE_ACTIVE) {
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
    atomic_fetch_add(&pool->state, STATE_NEXT_JOB | STATE_OPEN);
    wake_threads(pool, wanted - 1);
    work(argument, 0);
    atomic_fetch_and(&pool->state, ~STATE_OPEN);
    wait_for_threads(pool);
}
