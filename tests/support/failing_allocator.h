/* A context on one thread in which a chosen allocation fails. */
#ifndef TEST_FAILING_ALLOCATOR_H
#define TEST_FAILING_ALLOCATOR_H

#include "support/support.h"

static inline void *allocate_while_allowed(void *allowed, size_t bytes)
{
    return (*(int *)allowed)-- == 0 ? NULL : malloc(bytes);
}

static inline void release_allowed(void *allowed, void *memory)
{
    (void)allowed;
    free(memory);
}

/* Each allocation counts *allowed down, and the one that finds it at 0 fails. Start it at -1. */
static inline rst_context *create_failing_context(int *allowed)
{
    rst_context *ctx = NULL;
    const rst_context_desc desc = {.threads = 1,
                                   .allocator = {allocate_while_allowed, release_allowed, allowed}};
    CHECK_OK(ctx, rst_context_create(&desc, &ctx));
    return ctx;
}

#endif
