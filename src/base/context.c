#include "base/context.h"

#include "base/common.h"
#include "base/isa.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

enum {
    ALIGNMENT = 64
};

static void *default_allocate(void *user, size_t bytes)
{
    (void)user;
    void *memory = malloc(bytes);
#ifdef MADV_HUGEPAGE
    /* Tiles and textures are read across many pages at once; large pages spare the TLB. */
    const size_t huge_page = (size_t)2 << 20;
    size_t skip = -(uintptr_t)memory % huge_page;
    if (memory && bytes >= skip + huge_page) {
        madvise((char *)memory + skip, (bytes - skip) / huge_page * huge_page, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

static void default_release(void *user, void *memory)
{
    (void)user;
    free(memory);
}

rst_result rst_context_create(const rst_context_desc *desc, rst_context **out)
{
    if (!out) {
        return RST_ERR_ARGUMENT;
    }
    *out = NULL;
    rst_context_desc chosen = desc ? *desc : (rst_context_desc){0};
    if (chosen.threads < 0 || chosen.threads > RST_MAX_THREADS ||
        !chosen.allocator.allocate != !chosen.allocator.release) {
        return RST_ERR_ARGUMENT;
    }
    if (!rst_isa_choose(chosen.isa, &chosen.isa)) {
        return RST_ERR_UNSUPPORTED;
    }
    if (!chosen.allocator.allocate) {
        chosen.allocator = (rst_allocator){default_allocate, default_release, NULL};
    }
    if (!chosen.threads) {
        int cores = rst_usable_cores();
        chosen.threads = RST_MIN(cores, RST_MAX_THREADS);
    }

    rst_context *ctx = chosen.allocator.allocate(chosen.allocator.user, sizeof *ctx);
    if (!ctx) {
        return RST_ERR_MEMORY;
    }
    *ctx = (rst_context){.allocator = chosen.allocator,
                         .tasks = chosen.tasks,
                         .isa = chosen.isa,
                         .threads = chosen.threads};
    if (ctx->threads > 1 && !ctx->tasks.run) {
        ctx->pool = rst_pool_create(ctx, ctx->threads);
        if (!ctx->pool) {
            rst_context_destroy(ctx);
            return RST_ERR_MEMORY;
        }
    }
    *out = ctx;
    return RST_OK;
}

void rst_context_destroy(rst_context *ctx)
{
    if (ctx) {
        rst_pool_destroy(ctx, ctx->pool);
        ctx->allocator.release(ctx->allocator.user, ctx);
    }
}

void rst_context_set_cancelled(rst_context *ctx, bool cancelled)
{
    if (ctx) {
        atomic_store_explicit(&ctx->cancelled, cancelled, memory_order_relaxed);
    }
}

bool rst_context_is_cancelled(const rst_context *ctx)
{
    return ctx && atomic_load_explicit(&ctx->cancelled, memory_order_relaxed);
}

int rst_context_threads(const rst_context *ctx)
{
    return ctx ? ctx->threads : 0;
}

rst_isa rst_context_isa(const rst_context *ctx)
{
    return ctx ? ctx->isa : RST_ISA_AUTO;
}

const char *rst_error_message(const rst_context *ctx)
{
    return ctx ? ctx->message : "there is no context";
}

const char *rst_result_name(rst_result result)
{
    static const char *const names[] = {"no error",       "bad argument", "out of memory",
                                        "limit exceeded", "file error",   "bad file",
                                        "not supported"};
    return (size_t)result < RST_COUNT(names) ? names[result] : "unknown result";
}

rst_result rst_fail(rst_context *ctx, rst_result result, const char *format, ...)
{
    if (ctx && format && !ctx->in_parallel_loop) {
        char message[MESSAGE_BYTES] = "";
        va_list arguments;
        va_start(arguments, format);
        vsnprintf(message, sizeof message, format, arguments);
        va_end(arguments);
        /* Names from files end up here, and must not break the line or steer a terminal. */
        for (char *c = message; *c; c++) {
            if ((unsigned char)*c < ' ' || *c == 0x7f) {
                *c = '?';
            }
        }
        memcpy(ctx->message, message, sizeof message);
    }
    return result;
}

/* The byte before an allocation holds its distance from the allocator's block. */
void *rst_alloc(const rst_context *ctx, size_t count, size_t size)
{
    size_t bytes = 0;
    if (!ctx || rst_context_is_cancelled(ctx) || __builtin_mul_overflow(count, size, &bytes) ||
        bytes > PTRDIFF_MAX - ALIGNMENT) {
        return NULL;
    }
    unsigned char *block = ctx->allocator.allocate(ctx->allocator.user, bytes + ALIGNMENT);
    if (!block) {
        return NULL;
    }
    size_t skip = ALIGNMENT - (uintptr_t)block % ALIGNMENT;
    block[skip - 1] = (unsigned char)skip;
    return block + skip;
}

void *rst_alloc_zeroed(const rst_context *ctx, size_t count, size_t size)
{
    void *memory = rst_alloc(ctx, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void rst_free(const rst_context *ctx, void *memory)
{
    if (ctx && memory) {
        unsigned char *bytes = memory;
        ctx->allocator.release(ctx->allocator.user, bytes - bytes[-1]);
    }
}
