/* The context's thread pool. */
#ifndef RST_BASE_POOL_H
#define RST_BASE_POOL_H

#include <rastrum/base.h>

typedef struct rst_pool rst_pool;

/* The cores this process may run on; at least 1. */
int rst_usable_cores(void);

/* A pool of threads - 1 worker threads, which start on first use. NULL when out of memory. */
rst_pool *rst_pool_create(const rst_context *ctx, int threads);
void rst_pool_destroy(const rst_context *ctx, rst_pool *pool);

/* Calls work(argument, 0) on this thread, and work(argument, worker) on each thread that joins
 * before that call returns, `wanted` threads at most. Returns when all those calls have. A thread
 * that the system is slow to run is never waited for. */
void rst_pool_run(rst_pool *pool, int wanted, void (*work)(void *argument, int worker),
                  void *argument);

#endif
