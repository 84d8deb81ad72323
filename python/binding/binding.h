/* rastrum._core: what its files share. _core.pyi describes the module as Python sees it. */
#ifndef BINDING_H
#define BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <rastrum/formats.h>
#include <rastrum/scene.h>

#include <stdlib.h>
#include <string.h>

/* A context that any Python thread may use, one at a time, with the GIL released.
 *
 * It owns no threads. Each call borrows a pool of them, so a thousand open models need no more
 * threads than one, and a model still works in the child of a fork. */
typedef struct shared_context {
    rst_context *ctx;
    PyThread_type_lock lock;
    struct thread_pool *pool; /* during a call */
    PyThreadState *python;    /* while the GIL is released */
} shared_context;

/* Here and below, false or NULL means that a Python exception is set. */
bool context_open(shared_context *self, int threads);
void context_close(shared_context *self);

/* Between these two, the thread holds the context and not the GIL. */
bool context_enter(shared_context *self);
/* Raises the context's message for a failure, after `name` unless that is NULL. */
bool context_leave(shared_context *self, rst_result result, const char *name);

/* Takes the GIL back early and keeps the context, to read what the next call would overwrite. */
void context_take_gil(shared_context *self);

/* For pthread_atfork: threads do not survive a fork. */
void forget_thread_pools(void);

typedef struct model_object {
    PyObject ob_base;
    shared_context context;
    rst_model *model;
    rst_renderer *renderer;
    char *name;
} model_object;

/* Library text is UTF-8, but a path in it need not be. */
PyObject *text_object(const char *text);

/* The indices of the images that frames went without. Hold the context and the GIL. */
PyObject *list_damaged_images(const model_object *self);

/* Methods of the model. */
PyObject *model_describe(model_object *self, PyObject *unused);
PyObject *model_bounds_and_objects(model_object *self, PyObject *scene);
PyObject *model_draw(model_object *self, PyObject *arguments);
PyObject *model_pick(model_object *self, PyObject *arguments);

/* Fills self->model from a tuple of mesh descriptions. */
bool build_model(model_object *self, PyObject *meshes, const double origin[3]);

PyObject *save_image(PyObject *module, PyObject *arguments);
PyObject *encode_image(PyObject *module, PyObject *arguments);
PyObject *save_movie(PyObject *module, PyObject *arguments);

#endif
