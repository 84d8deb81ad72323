/* Results, and the context that holds what other objects share: memory, threads, instruction set
 * and the last error message. */
#ifndef RASTRUM_BASE_H
#define RASTRUM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(RST_BUILDING_DLL)
#define RST_API __declspec(dllexport)
#elif defined(_WIN32)
#define RST_API
#else
#define RST_API __attribute__((visibility("default")))
#endif

#if defined(__MINGW32__) && !defined(__clang__)
#define RST_PRINTF(string, first) __attribute__((format(gnu_printf, string, first)))
#elif defined(__GNUC__)
#define RST_PRINTF(string, first) __attribute__((format(printf, string, first)))
#else
#define RST_PRINTF(string, first)
#endif

#ifdef __cplusplus
#define RST_BEGIN_DECLS extern "C" {
#define RST_END_DECLS }
#else
#define RST_BEGIN_DECLS
#define RST_END_DECLS
#endif

RST_BEGIN_DECLS

#define RST_VERSION "0.2.0"
#define RST_MAX_SIZE 16384 /* pixels along a side of a target or texture */
#define RST_MAX_THREADS 256

typedef enum rst_result {
    RST_OK,
    RST_ERR_ARGUMENT,    /* the caller broke the function's contract */
    RST_ERR_MEMORY,      /* an allocation failed */
    RST_ERR_LIMIT,       /* the input is larger than a stated limit */
    RST_ERR_IO,          /* a file could not be read or written */
    RST_ERR_FORMAT,      /* a file is damaged or holds nothing to draw */
    RST_ERR_UNSUPPORTED, /* a valid request or file that this build cannot serve */
} rst_result;

/* Every instruction set gives the same bits; they differ only in speed. */
typedef enum rst_isa {
    RST_ISA_AUTO, /* the one named by the environment variable RASTRUM_ISA, else the fastest */
    RST_ISA_PORTABLE,
    RST_ISA_SSE41,
    RST_ISA_AVX2,
    RST_ISA_AVX512,
    RST_ISA_NEON,
    RST_ISA_WASM,
    RST_ISA_COUNT,
} rst_isa;

/* Both functions may be called from several threads at once. `allocate` returns memory aligned
 * like malloc's, or NULL; `release` never receives NULL. */
typedef struct rst_allocator {
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *memory);
    void *user;
} rst_allocator;

/* A host's own task system. `run` calls task(argument, i) once for each i in [0, count), on any
 * threads and in any order, and returns when all calls have. Tasks never wait for each other. */
typedef struct rst_task_system {
    void (*run)(void *user, int count, void (*task)(void *argument, int index), void *argument);
    void *user;
} rst_task_system;

/* Fields left at zero take their defaults. */
typedef struct rst_context_desc {
    int threads;             /* 1..RST_MAX_THREADS, the caller's included; default: usable cores */
    rst_isa isa;             /* must be available */
    rst_allocator allocator; /* default: malloc and free */
    rst_task_system tasks;   /* default: the context's own threads, started on first use */
} rst_context_desc;

/* One thread at a time may use a context and the objects made from it. Contexts share nothing. */
typedef struct rst_context rst_context;

/* `desc` may be NULL. On failure *out is NULL: RST_ERR_ARGUMENT, RST_ERR_MEMORY, or
 * RST_ERR_UNSUPPORTED when the instruction set asked for (RASTRUM_ISA too) is not available. */
RST_API rst_result rst_context_create(const rst_context_desc *desc, rst_context **out);

/* Destroy the objects made from a context first. Like every destroy call, it accepts NULL. */
RST_API void rst_context_destroy(rst_context *ctx);

/* Any thread, or a signal handler, may cancel a running call. While a context is cancelled, all of
 * its allocations fail, so the call soon returns RST_ERR_MEMORY and leaves its objects usable.
 * Some long loops also check the flag, and fail in the same way. Set it to false to go on. */
RST_API void rst_context_set_cancelled(rst_context *ctx, bool cancelled);
RST_API bool rst_context_is_cancelled(const rst_context *ctx);

/* What the context chose; 0 for NULL. */
RST_API int rst_context_threads(const rst_context *ctx);
RST_API rst_isa rst_context_isa(const rst_context *ctx);

/* One line on the latest failure of a call that took this context or one of its objects. It is
 * never NULL, and stays valid until the next failure. */
RST_API const char *rst_error_message(const rst_context *ctx);

/* Static strings: "out of memory"; "avx2", as RASTRUM_ISA spells it. */
RST_API const char *rst_result_name(rst_result result);
RST_API const char *rst_isa_name(rst_isa isa);

/* Whether this build holds code for the instruction set and this CPU runs it. */
RST_API bool rst_isa_available(rst_isa isa);

/* The rest serves code that extends the library: layers, devices and file readers. */

/* Sets the error message, printf style, and returns `result`. The arguments may include the
 * current message. `ctx` may be NULL. Inside a parallel task it sets no message. */
RST_API rst_result rst_fail(rst_context *ctx, rst_result result, const char *format, ...)
    RST_PRINTF(3, 4);

/* count * size bytes from the context's allocator, aligned to 64, or NULL on overflow or failure.
 * They set no message, and are safe in parallel tasks. rst_free accepts NULL. */
RST_API void *rst_alloc(const rst_context *ctx, size_t count, size_t size);
RST_API void *rst_alloc_zeroed(const rst_context *ctx, size_t count, size_t size);
RST_API void rst_free(const rst_context *ctx, void *memory);

/* `worker` is below rst_context_threads, and no two tasks that run at once have the same. */
typedef void rst_task_fn(void *argument, size_t index, int worker);

/* Runs task for each index in [0, count) on the context's threads, and returns when all are done.
 * Indices are handed out in rising order. Tasks run with round-to-nearest and with denormals.
 * Called from inside a task, it runs on that thread alone, as worker 0. */
RST_API void rst_parallel_for(rst_context *ctx, size_t count, rst_task_fn *task, void *argument);

RST_END_DECLS

#endif
