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
 * It owns no threads. Each call borrows a crew of them, so a thousand open models need no more
 * threads than one, and a model still works in the child of a fork. */
typedef struct session {
    rst_context *ctx;
    PyThread_type_lock lock;
    struct crew *crew;     /* during a call */
    PyThreadState *python; /* while the GIL is released */
} session;

/* Here and below, false or NULL means that a Python exception is set. */
bool session_open(session *self, int threads);
void session_close(session *self);

/* Between these two, the thread holds the session and not the GIL. */
bool session_enter(session *self);
/* Raises the context's message for a failure, after `name` unless that is NULL. */
bool session_leave(session *self, rst_result result, const char *name);

/* Takes the GIL back early and keeps the session, to read what the next call would overwrite. */
void session_take_gil(session *self);

/* For pthread_atfork: threads do not survive a fork. */
void forget_crews(void);

typedef struct model_object {
    PyObject ob_base;
    session session;
    rst_model *model;
    rst_renderer *renderer;
    char *name;
} model_object;

/* Library text is UTF-8, but a path in it need not be. */
PyObject *text_object(const char *text);

/* The indices of the images that frames went without. Hold the session and the GIL. */
PyObject *list_damaged_images(const model_object *self);

/* Methods of the model. */
PyObject *model_describe(model_object *self, PyObject *unused);
PyObject *model_survey(model_object *self, PyObject *scene);
PyObject *model_draw(model_object *self, PyObject *arguments);
PyObject *model_pick(model_object *self, PyObject *arguments);

/* Fills self->model from a tuple of mesh descriptions. */
bool build_model(model_object *self, PyObject *meshes, const double origin[3]);

PyObject *save_image(PyObject *module, PyObject *arguments);
PyObject *encode_image(PyObject *module, PyObject *arguments);
PyObject *save_movie(PyObject *module, PyObject *arguments);

#endif
