#include "binding.h"

#include <unistd.h>

enum {
    SIGNAL_CHECK_MICROSECONDS = 50000,
    FORK_POLL_MICROSECONDS = 200,
};

/* A context that is used only for its threads. */
typedef struct thread_pool {
    rst_context *ctx;
    struct thread_pool *next;
} thread_pool;

/* The GIL guards all of these. */
static thread_pool *idle_pools;
static shared_context *held_contexts;
static int forks_under_way;
static unsigned generation; /* counts the forks that led to this process */

void raise_failure(rst_result result, const char *name, const char *message)
{
    /* The import may let another thread run, and overwrite the message. */
    PyObject *arguments = Py_BuildValue("iyy", result, name, message);
    PyObject *errors = arguments ? PyImport_ImportModule("rastrum._errors") : NULL;
    PyObject *error = errors ? PyObject_CallMethod(errors, "from_result", "O", arguments) : NULL;
    Py_XDECREF(arguments);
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
    *self = (shared_context){.lock = PyThread_allocate_lock(), .generation = generation};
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

static void sleep_briefly(void)
{
    PyThreadState *python = PyEval_SaveThread();
    usleep(FORK_POLL_MICROSECONDS);
    PyEval_RestoreThread(python);
}

static bool acquire_lock(shared_context *self)
{
    if (self->generation != generation) { /* a thread that is gone may hold the old lock */
        PyThread_type_lock fresh = PyThread_allocate_lock();
        if (!fresh) {
            return PyErr_NoMemory();
        }
        self->lock = fresh;
        self->generation = generation;
    }
    for (bool held = PyThread_acquire_lock(self->lock, NOWAIT_LOCK); !held;) {
        if (PyErr_CheckSignals() < 0) {
            return false;
        }
        PyThreadState *python = PyEval_SaveThread();
        held = PyThread_acquire_lock_timed(self->lock, SIGNAL_CHECK_MICROSECONDS, 0) ==
               PY_LOCK_ACQUIRED;
        PyEval_RestoreThread(python);
    }
    return true;
}

bool context_hold(shared_context *self)
{
    if (!acquire_lock(self)) {
        return false;
    }
    while (forks_under_way && !self->unshared) {
        sleep_briefly();
    }
    self->pool = acquire_pool();
    if (!self->pool) {
        PyThread_release_lock(self->lock);
        return false;
    }
    self->holder = PyThread_get_thread_ident();
    self->next_held = held_contexts;
    held_contexts = self;
    return true;
}

bool context_enter(shared_context *self)
{
    if (!context_hold(self)) {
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
    shared_context **link = &held_contexts;
    while (*link != self) {
        link = &(*link)->next_held;
    }
    *link = self->next_held;
    rst_context_set_cancelled(self->ctx, false);
    if (result != RST_OK && !PyErr_Occurred()) {
        raise_failure(result, name, rst_error_message(self->ctx));
    }
    PyThread_release_lock(self->lock);
    return result == RST_OK;
}

rst_context *message_context(void)
{
    static rst_context *ctx;
    if (!ctx) {
        create_context(&(rst_context_desc){1, RST_ISA_PORTABLE}, &ctx);
    }
    return ctx;
}

bool succeeded(rst_result result)
{
    if (result != RST_OK) {
        raise_failure(result, NULL, rst_error_message(message_context()));
    }
    return result == RST_OK;
}

PyObject *cancel_thread(PyObject *module, PyObject *thread)
{
    (void)module;
    const unsigned long holder = PyLong_AsUnsignedLong(thread);
    for (shared_context *held = held_contexts; held; held = held->next_held) {
        if (held->holder == holder) {
            rst_context_set_cancelled(held->ctx, true);
        }
    }
    return none_if(!PyErr_Occurred());
}

static bool is_any_shared_context_held(void)
{
    const shared_context *held = held_contexts;
    while (held && held->unshared) {
        held = held->next_held;
    }
    return held != NULL;
}

PyObject *before_fork(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    forks_under_way++;
    while (is_any_shared_context_held()) {
        sleep_briefly();
    }
    return none_if(true);
}

PyObject *after_fork(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    forks_under_way--;
    return none_if(true);
}

void reset_in_child(void)
{
    idle_pools = NULL;
    held_contexts = NULL;
    forks_under_way = 0;
    generation++;
}
