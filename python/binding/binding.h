/* rastrum._core: what its files share. _core.pyi describes the module as Python sees it.
 * Unless a function says otherwise, false or NULL means that a Python exception is set. */
#ifndef BINDING_H
#define BINDING_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

/* From 3.13 on, Python.h ignores that macro. But a wheel must also run on 3.11 and 3.12, which take
 * '#' formats only through these functions of the stable ABI. */
#if PY_VERSION_HEX >= 0x030d0000
PyAPI_FUNC(int) _PyArg_Parse_SizeT(PyObject *, const char *, ...);
PyAPI_FUNC(int) _PyArg_ParseTuple_SizeT(PyObject *, const char *, ...);
PyAPI_FUNC(PyObject *) _Py_BuildValue_SizeT(const char *, ...);
#define PyArg_Parse _PyArg_Parse_SizeT
#define PyArg_ParseTuple _PyArg_ParseTuple_SizeT
#define Py_BuildValue _Py_BuildValue_SizeT
#endif

#include <rastrum/formats.h>
#include <rastrum/views.h>

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Returns a failure to the caller. */
#define TRY(call)                        \
    do {                                 \
        const rst_result tried = (call); \
        if (tried != RST_OK) {           \
            return tried;                \
        }                                \
    } while (0)

/* Raises MemoryError unless it was. */
static inline bool allocated(bool was)
{
    if (!was) {
        PyErr_NoMemory();
    }
    return was;
}

static inline PyObject *none_if(bool done)
{
    return done ? Py_NewRef(Py_None) : NULL;
}

/* shared_context.c */

/* A context that any Python thread may use, one at a time, with the GIL released.
 *
 * It owns no threads. Each call borrows a pool of them, so a thousand open models need no more
 * threads than one. A fork waits for the calls under way, so the child finds every object whole. */
typedef struct shared_context {
    rst_context *ctx;
    bool unshared; /* no other thread can reach it, so a fork need not wait for it */
    PyThread_type_lock lock;
    unsigned generation;

    /* During a call */
    struct thread_pool *pool;
    unsigned long holder;
    struct shared_context *next_held;
    PyThreadState *python; /* while the GIL is released */
} shared_context;

bool context_open(shared_context *self, int threads);
void context_close(shared_context *self);

/* From either until context_leave, the thread holds the context. The first is for short calls, and
 * keeps the GIL. */
bool context_hold(shared_context *self);
bool context_enter(shared_context *self);

/* Raises the context's message for a failure, after `name` unless that is NULL. */
bool context_leave(shared_context *self, rst_result result, const char *name);

/* Takes the GIL back early and keeps the context, to read what the next call would overwrite. */
void context_take_gil(shared_context *self);

void raise_failure(rst_result result, const char *name, const char *message);

/* For short calls that hold the GIL and no object; succeeded raises its message. */
rst_context *message_context(void);
bool succeeded(rst_result result);

PyObject *cancel_thread(PyObject *module, PyObject *thread);
PyObject *before_fork(PyObject *module, PyObject *unused);
PyObject *after_fork(PyObject *module, PyObject *unused);
void reset_in_child(void); /* for pthread_atfork */

/* renderer.c */

/* A renderer, and either the one model or the scene that it draws. */
typedef struct renderer_object {
    PyObject ob_base;
    shared_context context;
    rst_model *model;
    rst_scene *scene;
    rst_renderer *renderer;
    rst_picture_cache *pictures;
    bool normalized; /* by the last call */
    char *name;
    PyObject *borrowed; /* a model's images; or for a scene, each object's address and model */
} renderer_object;

extern PyTypeObject *renderer_type, *options_type, *object_type;
extern PyType_Spec renderer_spec, options_spec, object_spec;
extern PyMethodDef renderer_functions[], options_functions[], camera_functions[], image_functions[];

/* For a type's tp_dealloc. */
void free_object(PyObject *self);

/* The model that an object of the renderer's scene shows. */
const rst_model *model_of(const renderer_object *self, const rst_object *object);

/* options.c */

typedef struct options_object {
    PyObject ob_base;
    rst_options options;
    PyObject *borrowed; /* what holds its texts */
} options_object;

/* Converters for "O&", to a const rst_options *, an rst_frame_camera and three doubles. */
int read_options(PyObject *object, void *into);
int read_camera(PyObject *fields, void *into);
int read_point(PyObject *point, void *into);

/* Up to `most` numbers of a sequence, or one that stands alone. Their count, or -1. */
Py_ssize_t read_numbers(PyObject *value, const char *name, double *numbers, Py_ssize_t most);

PyObject *camera_fields(const rst_frame_camera *camera);

/* contents.c */

/* Library text is UTF-8, but a path in it need not be. */
PyObject *text_object(const char *text);

/* Puts `item` at `index` and returns the list. If the item is NULL, it releases the list. */
PyObject *with_item(PyObject *list, size_t index, PyObject *item);

/* Takes the bytes, and releases them. */
PyObject *bytes_object(rst_context *ctx, rst_bytes bytes);

PyObject *model_describe(renderer_object *self, PyObject *unused);
PyObject *model_info(renderer_object *self, PyObject *object);
PyObject *model_bounds_and_objects(renderer_object *self, PyObject *options);
PyObject *model_parts(renderer_object *self, PyObject *options);

/* meshes.c: fills self->model from tuples of mesh and image descriptions. */
bool build_model(renderer_object *self, PyObject *meshes, PyObject *images, const double origin[3]);

/* frames.c */
PyObject *renderer_draw(renderer_object *self, PyObject *arguments);
PyObject *renderer_pick(renderer_object *self, PyObject *arguments);

/* objects.c */
PyObject *scene_add(renderer_object *self, PyObject *model);
PyObject *scene_set_transforms(renderer_object *self, PyObject *matrices);
PyObject *scene_mark_previous(renderer_object *self, PyObject *unused);
PyObject *pack_lights(PyObject *module, PyObject *lights);

/* For "O&": where a handle keeps its rst_object *, or NULL for None. Hold the scene to read it. */
int read_object(PyObject *handle, void *into);

#endif
