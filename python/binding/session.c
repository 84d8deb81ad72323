#include "binding.h"

/* A context that is used only for its threads. */
typedef struct crew {
    rst_context *ctx;
    struct crew *next;
} crew;

static crew *idle_crews; /* guarded by the GIL */

void forget_crews(void)
{
    idle_crews = NULL;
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

static crew *hire_crew(void)
{
    crew *hired = idle_crews;
    if (hired) {
        idle_crews = hired->next;
        return hired;
    }
    hired = malloc(sizeof *hired);
    if (!hired) {
        PyErr_NoMemory();
    } else if (!create_context(NULL, &hired->ctx)) {
        free(hired);
        return NULL;
    }
    return hired;
}

typedef struct crew_job {
    void (*task)(void *argument, int index);
    void *argument;
} crew_job;

static void run_task(void *argument, size_t index, int worker)
{
    (void)worker;
    const crew_job *job = argument;
    job->task(job->argument, (int)index);
}

static void run_on_crew(void *user, int count, void (*task)(void *argument, int index),
                        void *argument)
{
    const session *self = user;
    rst_parallel_for(self->crew->ctx, (size_t)count, run_task, &(crew_job){task, argument});
}

bool session_open(session *self, int threads)
{
    *self = (session){.lock = PyThread_allocate_lock()};
    if (!self->lock) {
        PyErr_NoMemory();
        return false;
    }
    return create_context(&(rst_context_desc){.threads = threads, .tasks = {run_on_crew, self}},
                          &self->ctx);
}

void session_close(session *self)
{
    rst_context_destroy(self->ctx);
    if (self->lock) {
        PyThread_free_lock(self->lock);
    }
}

bool session_enter(session *self)
{
    if (!PyThread_acquire_lock(self->lock, NOWAIT_LOCK)) {
        PyThreadState *python = PyEval_SaveThread();
        PyThread_acquire_lock(self->lock, WAIT_LOCK);
        PyEval_RestoreThread(python);
    }
    self->crew = hire_crew();
    if (!self->crew) {
        PyThread_release_lock(self->lock);
        return false;
    }
    self->python = PyEval_SaveThread();
    return true;
}

void session_take_gil(session *self)
{
    if (self->python) {
        PyEval_RestoreThread(self->python);
        self->python = NULL;
    }
}

bool session_leave(session *self, rst_result result, const char *name)
{
    session_take_gil(self);
    self->crew->next = idle_crews;
    idle_crews = self->crew;
    self->crew = NULL;
    if (result != RST_OK) {
        raise_failure(result, name, rst_error_message(self->ctx));
    }
    PyThread_release_lock(self->lock);
    return result == RST_OK;
}
