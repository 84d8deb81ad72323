/* An allocator that measures a context's memory, and can make one allocation fail. For tests and
 * benchmarks. */
#ifndef TEST_COUNTING_ALLOCATOR_H
#define TEST_COUNTING_ALLOCATOR_H

#include <rastrum/base.h>

#include <stdatomic.h>
#include <stdlib.h>

/* Start it at zero. */
typedef struct counting_allocator {
    atomic_long calls, live;   /* allocations asked for, and blocks not yet released */
    atomic_size_t bytes, peak; /* in those blocks: now, and at most */
    long failing;              /* the call that fails, counted from 1; or 0 */
} counting_allocator;

typedef union block_header {
    size_t bytes;
    max_align_t alignment;
} block_header;

static inline void *allocate_counted(void *user, size_t bytes)
{
    counting_allocator *counter = user;
    block_header *header =
        ++counter->calls == counter->failing ? NULL : malloc(sizeof *header + bytes);
    if (!header) {
        return NULL;
    }
    header->bytes = bytes;
    counter->live++;
    const size_t now = atomic_fetch_add(&counter->bytes, bytes) + bytes;
    size_t peak = counter->peak;
    while (peak < now && !atomic_compare_exchange_weak(&counter->peak, &peak, now)) {
    }
    return header + 1;
}

static inline void release_counted(void *user, void *memory)
{
    counting_allocator *counter = user;
    block_header *header = (block_header *)memory - 1;
    counter->live--;
    counter->bytes -= header->bytes;
    free(header);
}

static inline rst_context_desc counting_context_desc(counting_allocator *counter, int threads)
{
    return (rst_context_desc){threads, .allocator = {allocate_counted, release_counted, counter}};
}

/* On one thread. Aborts if it cannot be made. */
static inline rst_context *create_counting_context(counting_allocator *counter)
{
    const rst_context_desc desc = counting_context_desc(counter, 1);
    rst_context *context = NULL;
    if (rst_context_create(&desc, &context) != RST_OK) {
        abort();
    }
    return context;
}

/* Makes the nth allocation from now fail, or none if that is 0. */
static inline void fail_allocation(counting_allocator *counter, long nth)
{
    counter->failing = nth ? counter->calls + nth : 0;
}

/* Whether that allocation has been reached. */
static inline bool allocation_failed(counting_allocator *counter)
{
    return counter->failing && counter->calls >= counter->failing;
}

#endif
