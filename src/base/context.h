/* The inside of a context, for src/base alone. */
#ifndef RST_BASE_CONTEXT_H
#define RST_BASE_CONTEXT_H

#include "base/pool.h"

#include <stdatomic.h>

enum {
    MESSAGE_BYTES = 1024
};

struct rst_context {
    rst_allocator allocator;
    rst_task_system tasks;
    rst_pool *pool; /* NULL with one thread or the host's tasks */
    rst_isa isa;
    int threads;
    bool in_parallel_loop;
    atomic_bool cancelled;
    char message[MESSAGE_BYTES];
};

#endif
