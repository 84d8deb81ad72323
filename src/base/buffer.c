#include "base/buffer.h"

bool rst_buffer_reserve(const rst_context *ctx, rst_buffer *buffer, size_t bytes)
{
    if (bytes <= buffer->capacity) {
        return true;
    }
    size_t doubled = buffer->capacity <= SIZE_MAX / 2 ? buffer->capacity * 2 : 0;
    size_t capacity = RST_MAX(RST_MAX(bytes, doubled), 256);
    void *data = rst_alloc(ctx, capacity, 1);
    if (!data) {
        return false;
    }
    if (buffer->size) {
        memcpy(data, buffer->data, buffer->size);
    }
    rst_free(ctx, buffer->data);
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

bool rst_buffer_reserve_exactly(const rst_context *ctx, rst_buffer *buffer, uint64_t bytes)
{
    if (bytes <= buffer->capacity) {
        return true;
    }
    rst_buffer_free(ctx, buffer);
    return bytes < SIZE_MAX && rst_buffer_reserve(ctx, buffer, (size_t)bytes);
}

void rst_buffer_free(const rst_context *ctx, rst_buffer *buffer)
{
    rst_free(ctx, buffer->data);
    *buffer = (rst_buffer){0};
}

typedef struct rst_arena_block {
    struct rst_arena_block *next;
    size_t capacity;
    _Alignas(16) char bytes[];
} rst_arena_block;

#ifndef RST_ARENA_BLOCK_BYTES
#define RST_ARENA_BLOCK_BYTES (64 * 1024)
#endif

void *rst_arena_alloc_slowly(const rst_context *ctx, rst_arena *arena, size_t bytes)
{
    if (bytes > SIZE_MAX / 2) {
        return NULL;
    }
    bytes = rst_round_up(bytes, 16);
    rst_arena_block **link = arena->current ? &arena->current->next : &arena->first;
    if (!*link || (*link)->capacity < bytes) {
        /* Blocks start small, as a scene has an arena for each of its objects. */
        const size_t grown =
            arena->current ? 4 * RST_MIN(arena->current->capacity, 1u << 20) : 1024;
        const size_t capacity = RST_MAX(bytes, RST_MIN(grown, (size_t){RST_ARENA_BLOCK_BYTES}));
        rst_arena_block *block = rst_alloc(ctx, 1, sizeof *block + capacity);
        if (!block) {
            return NULL;
        }
        /* It replaces the block that was too small, or changing frames would pile them up. */
        block->next = *link ? (*link)->next : NULL;
        block->capacity = capacity;
        rst_free(ctx, *link);
        *link = block;
    }
    arena->current = *link;
    arena->next = arena->current->bytes + bytes;
    arena->end = arena->current->bytes + arena->current->capacity;
    return arena->current->bytes;
}

void rst_arena_reset(rst_arena *arena)
{
    *arena = (rst_arena){.first = arena->first};
}

void rst_arena_free(const rst_context *ctx, rst_arena *arena)
{
    for (rst_arena_block *block = arena->first, *next = NULL; block; block = next) {
        next = block->next;
        rst_free(ctx, block);
    }
    *arena = (rst_arena){0};
}
