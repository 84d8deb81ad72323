/* The module, and a model's life. */
#include "binding.h"

#include <pthread.h>

static PyTypeObject *model_type;

PyObject *text_object(const char *text)
{
    text = text ? text : "";
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

static void destroy_model(model_object *self)
{
    PyTypeObject *type = Py_TYPE((PyObject *)self);
    rst_renderer_destroy(self->renderer);
    rst_model_destroy(self->model);
    context_close(&self->context);
    free(self->name);
    PyObject_Free(self);
    Py_DECREF(type);
}

static model_object *empty_model(const char *name, int threads)
{
    model_object *self = (model_object *)PyType_GenericAlloc(model_type, 0);
    if (self && !(self->name = strdup(name))) {
        PyErr_NoMemory();
    }
    if (self && !(self->name && context_open(&self->context, threads))) {
        Py_CLEAR(self);
    }
    return self;
}

static PyObject *finish_model(model_object *self, bool filled)
{
    if (filled && context_enter(&self->context) &&
        context_leave(&self->context,
                      rst_renderer_create(self->context.ctx, self->model, &self->renderer),
                      self->name)) {
        return (PyObject *)self;
    }
    Py_XDECREF((PyObject *)self);
    return NULL;
}

/* Without data, the name is a path. */
static bool read_model(model_object *self, const Py_buffer *data, const rst_load_desc *desc)
{
    if (!context_enter(&self->context)) {
        return false;
    }
    rst_context *ctx = self->context.ctx;
    rst_result result =
        data->obj ? rst_model_load_memory(ctx, data->buf, (size_t)data->len, desc, &self->model)
                  : rst_model_load(ctx, self->name, desc, &self->model);
    return context_leave(&self->context, result, NULL);
}

static PyObject *load(PyObject *module, PyObject *arguments)
{
    (void)module;
    Py_buffer data;
    const char *name, *root;
    int threads;
    unsigned long long file, unpacked, triangles, instances, pixels;
    unsigned depth;
    if (!PyArg_ParseTuple(arguments, "yz*yi(KKKKKI)", &name, &data, &root, &threads, &file,
                          &unpacked, &triangles, &instances, &pixels, &depth)) {
        return NULL;
    }
    const rst_load_desc desc = {
        .root = *root ? root : NULL,
        .name = data.obj ? name : NULL,
        .limits = {file, unpacked, triangles, instances, pixels, depth},
    };
    model_object *self = empty_model(name, threads);
    bool filled = self && read_model(self, &data, &desc);
    PyBuffer_Release(&data);
    return finish_model(self, filled);
}

static PyObject *build(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name;
    PyObject *meshes;
    double origin[3];
    int threads;
    if (!PyArg_ParseTuple(arguments, "yO!(ddd)i", &name, &PyTuple_Type, &meshes, &origin[0],
                          &origin[1], &origin[2], &threads)) {
        return NULL;
    }
    model_object *self = empty_model(name, threads);
    return finish_model(self, self && build_model(self, meshes, origin));
}

static PyObject *far_origin(PyObject *module, PyObject *arguments)
{
    (void)module;
    double low[3], high[3], origin[3];
    if (!PyArg_ParseTuple(arguments, "(ddd)(ddd)", &low[0], &low[1], &low[2], &high[0], &high[1],
                          &high[2])) {
        return NULL;
    }
    return rst_model_far_origin(low, high, origin)
               ? Py_BuildValue("ddd", origin[0], origin[1], origin[2])
               : Py_NewRef(Py_None);
}

static PyMethodDef model_methods[] = {
    {"describe", (PyCFunction)model_describe, METH_NOARGS},
    {"bounds_and_objects", (PyCFunction)model_bounds_and_objects, METH_O},
    {"draw", (PyCFunction)model_draw, METH_VARARGS},
    {"pick", (PyCFunction)model_pick, METH_VARARGS},
    {NULL},
};

static PyType_Spec model_spec = {
    .name = "rastrum._core.Model",
    .basicsize = sizeof(model_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, destroy_model}, {Py_tp_methods, model_methods}, {0}},
};

static PyMethodDef functions[] = {
    {"load", load, METH_VARARGS},
    {"build", build, METH_VARARGS},
    {"far_origin", far_origin, METH_VARARGS},
    {"save_image", save_image, METH_VARARGS},
    {"encode_image", encode_image, METH_VARARGS},
    {"save_movie", save_movie, METH_VARARGS},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "rastrum._core", NULL, -1, functions};

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    const rst_shot shot = rst_shot_default();
    PyObject *module = PyModule_Create(&definition);
    model_type = module ? (PyTypeObject *)PyType_FromSpec(&model_spec) : NULL;
    if (!model_type || PyModule_AddType(module, model_type) < 0 ||
        PyModule_AddStringConstant(module, "VERSION", RST_VERSION) < 0 ||
        PyModule_AddIntConstant(module, "MAX_SIZE", RST_MAX_SIZE) < 0 ||
        PyModule_AddIntConstant(module, "DEFAULT_SIZE", shot.width) < 0 ||
        PyModule_AddIntConstant(module, "DEFAULT_AZIMUTH", (long)shot.azimuth) < 0) {
        Py_XDECREF(module);
        return NULL;
    }
    pthread_atfork(NULL, NULL, forget_thread_pools);
    return module;
}
