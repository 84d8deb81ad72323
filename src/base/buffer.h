/* Memory that grows and is then reused, so that a steady frame allocates nothing. */
#ifndef RST_BASE_BUFFER_H
#define RST_BASE_BUFFER_H

#include "base/common.h"

/* A growing array of bytes, aligned to 64. All zeros is empty. Growth moves the contents. */
typedef struct rst_buffer {
    void *data;
    size_t size, capacity;
} rst_buffer;

/* Makes room for `bytes` in all, keeping the first `size`. False when out of memory. */
bool rst_buffer_reserve(const rst_context *ctx, rst_buffer *buffer, size_t bytes);

/* The same for a large buffer whose contents are not needed: it is not doubled, and the old memory
 * is freed first. */
bool rst_buffer_reserve_exactly(const rst_context *ctx, rst_buffer *buffer, uint64_t bytes);
void rst_buffer_free(const rst_context *ctx, rst_buffer *buffer);

/* Appends `bytes` uninitialised bytes and returns them, or NULL when out of memory. */
static inline void *rst_buffer_push(const rst_context *ctx, rst_buffer *buffer, size_t bytes)
{
    if (RST_UNLIKELY(bytes >= buffer->capacity - buffer->size) &&
        (bytes >= SIZE_MAX - buffer->size ||
         !rst_buffer_reserve(ctx, buffer, buffer->size + bytes + 1))) {
        return NULL;
    }
    void *pushed = (char *)buffer->data + buffer->size;
    buffer->size += bytes;
    return pushed;
}

/* Allocations that never move and are released together. All zeros is empty. */
typedef struct rst_arena {
    struct rst_arena_block *first, *current;
    char *next, *end;
} rst_arena;

void *rst_arena_alloc_slowly(const rst_context *ctx, rst_arena *arena, size_t bytes);

/* Uninitialised memory aligned to 16, or NULL when out of memory. */
static inline void *rst_arena_alloc(const rst_context *ctx, rst_arena *arena, size_t bytes)
{
    if (RST_UNLIKELY(!arena->next || bytes > (size_t)(arena->end - arena->next))) {
        return rst_arena_alloc_slowly(ctx, arena, bytes);
    }
    void *memory = arena->next;
    arena->next += rst_round_up(bytes, 16);
    return memory;
}

/* Forgets all allocations, and keeps their memory for the next ones. */
void rst_arena_reset(rst_arena *arena);
void rst_arena_free(const rst_context *ctx, rst_arena *arena);

#endif
