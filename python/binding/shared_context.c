#include "binding.h"

/* A context that is used only for its threads. */
typedef struct thread_pool {
    rst_context *ctx;
    struct thread_pool *next;
} thread_pool;

static thread_pool *idle_pools; /* guarded by the GIL */

void forget_thread_pools(void)
{
    idle_pools = NULL;
}

static void raise_failure(rst_result result, const char *name, const char *message)
{
    PyObject *errors = PyImport_ImportModule("rastrum._errors");
    PyObject *error =
        errors ? PyObject_CallMethod(errors, "from_result", "iyy", result, name, message) : NULL;
    if (error) {
        PyErr_SetObject((PyObject *)Py_TYPE(error), error);
    }
    Py_XDECREF(error);
    Py_XDECREF(errors);
}

static bool create_context(const rst_context_desc *desc, rst_context **out)
{
    rst_result result = rst_context_create(desc, out);
    if (result != RST_OK) {
        raise_failure(result, NULL,
                      result == RST_ERR_ARGUMENT ? "threads must be from 1 to 256"
                      : result == RST_ERR_UNSUPPORTED
                          ? "this build or processor cannot run what RASTRUM_ISA names"
                          : rst_result_name(result));
    }
    return result == RST_OK;
}

static thread_pool *acquire_pool(void)
{
    thread_pool *pool = idle_pools;
    if (pool) {
        idle_pools = pool->next;
        return pool;
    }
    pool = malloc(sizeof *pool);
    if (!pool) {
        PyErr_NoMemory();
    } else if (!create_context(NULL, &pool->ctx)) {
        free(pool);
        return NULL;
    }
    return pool;
}

typedef struct pool_job {
    void (*task)(void *argument, int index);
    void *argument;
} pool_job;

static void run_task(void *argument, size_t index, int worker)
{
    (void)worker;
    const pool_job *job = argument;
    job->task(job->argument, (int)index);
}

static void run_on_pool(void *user, int count, void (*task)(void *argument, int index),
                        void *argument)
{
    const shared_context *self = user;
    rst_parallel_for(self->pool->ctx, (size_t)count, run_task, &(pool_job){task, argument});
}

bool context_open(shared_context *self, int threads)
{
    *self = (shared_context){.lock = PyThread_allocate_lock()};
    if (!self->lock) {
        PyErr_NoMemory();
        return false;
    }
    return create_context(&(rst_context_desc){.threads = threads, .tasks = {run_on_pool, self}},
                          &self->ctx);
}

void context_close(shared_context *self)
{
    rst_context_destroy(self->ctx);
    if (self->lock) {
        PyThread_free_lock(self->lock);
    }
}

bool context_enter(shared_context *self)
{
    if (!PyThread_acquire_lock(self->lock, NOWAIT_LOCK)) {
        PyThreadState *python = PyEval_SaveThread();
        PyThread_acquire_lock(self->lock, WAIT_LOCK);
        PyEval_RestoreThread(python);
    }
    self->pool = acquire_pool();
    if (!self->pool) {
        PyThread_release_lock(self->lock);
        return false;
    }
    self->python = PyEval_SaveThread();
    return true;
}

void context_take_gil(shared_context *self)
{
    if (self->python) {
        PyEval_RestoreThread(self->python);
        self->python = NULL;
    }
}

bool context_leave(shared_context *self, rst_result result, const char *name)
{
    context_take_gil(self);
    self->pool->next = idle_pools;
    idle_pools = self->pool;
    self->pool = NULL;
    if (result != RST_OK) {
        raise_failure(result, name, rst_error_message(self->ctx));
    }
    PyThread_release_lock(self->lock);
    return result == RST_OK;
}
