/* A context on one thread that measures its memory. */
#ifndef TEST_COUNTING_ALLOCATOR_H
#define TEST_COUNTING_ALLOCATOR_H

#include "support/support.h"

typedef struct counting_allocator {
    size_t bytes, peak;
} counting_allocator;

typedef union block_header {
    size_t bytes;
    max_align_t alignment;
} block_header;

static inline void *allocate_counted(void *user, size_t bytes)
{
    counting_allocator *counter = user;
    block_header *header = malloc(sizeof *header + bytes);
    if (!header) {
        return NULL;
    }
    header->bytes = bytes;
    counter->bytes += bytes;
    counter->peak = counter->bytes > counter->peak ? counter->bytes : counter->peak;
    return header + 1;
}

static inline void release_counted(void *user, void *memory)
{
    block_header *header = (block_header *)memory - 1;
    ((counting_allocator *)user)->bytes -= header->bytes;
    free(header);
}

static inline rst_context *create_counting_context(counting_allocator *counter)
{
    rst_context *ctx = NULL;
    const rst_context_desc desc = {.threads = 1,
                                   .allocator = {allocate_counted, release_counted, counter}};
    CHECK_OK(ctx, rst_context_create(&desc, &ctx));
    return ctx;
}

#endif
