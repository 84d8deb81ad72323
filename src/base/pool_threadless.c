/* The pool where there are no threads: the caller is the only worker, and takes every task. */
#include "base/pool.h"

struct rst_pool {
    char unused;
};

int rst_usable_cores(void)
{
    return 1;
}

rst_pool *rst_pool_create(const rst_context *ctx, int threads)
{
    (void)threads;
    return rst_alloc(ctx, 1, sizeof(rst_pool));
}

void rst_pool_destroy(const rst_context *ctx, rst_pool *pool)
{
    rst_free(ctx, pool);
}

void rst_pool_run(rst_pool *pool, int wanted, void (*work)(void *argument, int worker),
                  void *argument)
{
    (void)pool;
    (void)wanted;
    work(argument, 0);
}
