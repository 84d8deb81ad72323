/* A renderer's life: for a file, for arrays, or for a scene. */
#include "binding.h"

static void destroy_renderer(renderer_object *self)
{
    rst_renderer_destroy(self->renderer);
    rst_scene_destroy(self->scene);
    rst_picture_cache_destroy(self->pictures);
    rst_model_destroy(self->model);
    context_close(&self->context);
    Py_XDECREF(self->borrowed);
    free(self->name);
    free_object((PyObject *)self);
}

static renderer_object *start_renderer(const char *name, int threads)
{
    renderer_object *self = (renderer_object *)PyType_GenericAlloc(renderer_type, 0);
    if (self && !(self->name = strdup(name))) {
        PyErr_NoMemory();
    }
    if (self && !(self->name && context_open(&self->context, threads))) {
        Py_CLEAR(self);
    }
    if (self) {
        self->context.unshared = true;
    }
    return self;
}

static rst_result create_renderer(renderer_object *self)
{
    rst_context *ctx = self->context.ctx;
    rst_result result = rst_picture_cache_create(ctx, &self->pictures);
    if (self->model && result == RST_OK) {
        return rst_renderer_create(ctx, self->model, &self->renderer);
    }
    result = result == RST_OK ? rst_scene_create(ctx, &self->scene) : result;
    return result == RST_OK ? rst_renderer_create_for_scene(self->scene, &self->renderer) : result;
}

static PyObject *finish_renderer(renderer_object *self, bool filled)
{
    if (filled && context_hold(&self->context) &&
        context_leave(&self->context, create_renderer(self), self->name)) {
        self->context.unshared = false;
        return (PyObject *)self;
    }
    Py_XDECREF((PyObject *)self);
    return NULL;
}

/* Without data, the name is a path. */
static bool read_model(renderer_object *self, const Py_buffer *data, const rst_load_desc *desc)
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
    const char *name, *root, *textures;
    int threads;
    unsigned long long file, unpacked, triangles, instances, pixels;
    unsigned depth;
    if (!PyArg_ParseTuple(arguments, "yz*yyi(KKKKKI)", &name, &data, &root, &textures, &threads,
                          &file, &unpacked, &triangles, &instances, &pixels, &depth)) {
        return NULL;
    }
    const rst_load_desc desc = {
        .root = *root ? root : NULL,
        .textures = *textures ? textures : NULL,
        .name = data.obj ? name : NULL,
        .limits = {file, unpacked, triangles, instances, pixels, depth},
    };
    renderer_object *self = start_renderer(name, threads);
    bool filled = self && read_model(self, &data, &desc);
    PyBuffer_Release(&data);
    return finish_renderer(self, filled);
}

static PyObject *build(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name;
    PyObject *meshes, *images;
    double origin[3];
    int threads;
    if (!PyArg_ParseTuple(arguments, "yO!O!O&i", &name, &PyTuple_Type, &meshes, &PyTuple_Type,
                          &images, read_point, origin, &threads)) {
        return NULL;
    }
    renderer_object *self = start_renderer(name, threads);
    return finish_renderer(self, self && build_model(self, meshes, images, origin));
}

static PyObject *empty_scene(PyObject *module, PyObject *arguments)
{
    (void)module;
    int threads;
    renderer_object *self =
        PyArg_ParseTuple(arguments, "i", &threads) ? start_renderer("scene", threads) : NULL;
    return finish_renderer(self, self && (self->borrowed = PyDict_New()));
}

static PyObject *far_origin(PyObject *module, PyObject *arguments)
{
    (void)module;
    double low[3], high[3], origin[3];
    if (!PyArg_ParseTuple(arguments, "O&O&", read_point, low, read_point, high)) {
        return NULL;
    }
    return rst_model_far_origin(low, high, origin)
               ? Py_BuildValue("ddd", origin[0], origin[1], origin[2])
               : Py_NewRef(Py_None);
}

static PyMethodDef methods[] = {
    {"draw", (PyCFunction)renderer_draw, METH_VARARGS},
    {"pick", (PyCFunction)renderer_pick, METH_VARARGS},
    {"describe", (PyCFunction)model_describe, METH_NOARGS},
    {"info", (PyCFunction)model_info, METH_O},
    {"bounds_and_objects", (PyCFunction)model_bounds_and_objects, METH_O},
    {"parts", (PyCFunction)model_parts, METH_O},
    {"add", (PyCFunction)scene_add, METH_O},
    {"set_transforms", (PyCFunction)scene_set_transforms, METH_O},
    {"mark_previous", (PyCFunction)scene_mark_previous, METH_NOARGS},
    {NULL},
};

PyType_Spec renderer_spec = {
    .name = "rastrum._core.Renderer",
    .basicsize = sizeof(renderer_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, destroy_renderer}, {Py_tp_methods, methods}, {0}},
};

PyMethodDef renderer_functions[] = {
    {"load", load, METH_VARARGS},
    {"build", build, METH_VARARGS},
    {"empty_scene", empty_scene, METH_VARARGS},
    {"pack_lights", pack_lights, METH_O},
    {"far_origin", far_origin, METH_VARARGS},
    {NULL},
};
