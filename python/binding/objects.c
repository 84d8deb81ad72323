/* A scene's objects and lights. */
#include "binding.h"

typedef struct object_handle {
    PyObject ob_base;
    renderer_object *owner;
    const rst_model *model;
    rst_object *object; /* NULL once it is removed; guarded by the owner's context */
} object_handle;

const rst_model *model_of(const renderer_object *self, const rst_object *object)
{
    if (self->model) {
        return self->model;
    }
    PyObject *key = PyLong_FromVoidPtr((void *)object);
    const PyObject *model = key ? PyDict_GetItem(self->borrowed, key) : NULL;
    Py_XDECREF(key);
    return model ? ((const renderer_object *)model)->model : NULL;
}

/* The scene keeps a model for as long as an object shows it. NULL forgets it. */
static bool keep_model(renderer_object *scene, rst_object *object, PyObject *model)
{
    PyObject *key = PyLong_FromVoidPtr(object);
    const bool kept = key && (model ? PyDict_SetItem(scene->borrowed, key, model)
                                    : PyDict_DelItem(scene->borrowed, key)) == 0;
    Py_XDECREF(key);
    return kept;
}

PyObject *scene_add(renderer_object *self, PyObject *model)
{
    if (!self->scene || !PyObject_TypeCheck(model, renderer_type)) {
        return PyErr_Format(PyExc_TypeError, "only a scene takes objects, and only of models");
    }
    object_handle *handle = (object_handle *)PyType_GenericAlloc(object_type, 0);
    if (!handle || !context_hold(&self->context)) {
        Py_XDECREF((PyObject *)handle);
        return NULL;
    }
    handle->owner = (renderer_object *)Py_NewRef((PyObject *)self);
    handle->model = ((renderer_object *)model)->model;
    rst_result result = rst_scene_add(self->scene, handle->model, &handle->object);
    if (result == RST_OK && !keep_model(self, handle->object, model)) {
        rst_object_destroy(handle->object);
        result = RST_ERR_MEMORY;
    }
    if (!context_leave(&self->context, result, NULL)) {
        Py_CLEAR(handle);
    }
    return (PyObject *)handle;
}

PyObject *scene_set_transforms(renderer_object *self, PyObject *matrices)
{
    char *data;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(matrices, &data, &size) < 0 || !context_hold(&self->context)) {
        return NULL;
    }
    const rst_result result = rst_scene_set_transforms(
        self->scene, (size_t)size / (16 * sizeof(double)), (const double *)(void *)data);
    return none_if(context_leave(&self->context, result, NULL));
}

static int read_vec3(PyObject *values, void *into)
{
    rst_vec3 *v = into;
    return PyArg_Parse(values, "(fff)", &v->x, &v->y, &v->z);
}

PyObject *scene_mark_previous(renderer_object *self, PyObject *unused)
{
    (void)unused;
    return none_if(context_hold(&self->context) &&
                   context_leave(&self->context, rst_scene_mark_previous(self->scene), NULL));
}

static rst_result check_lights(size_t count, const rst_light *lights)
{
    rst_context *ctx = message_context();
    const rst_model nothing = {0};
    rst_options options = rst_options_default();
    options.lights = lights;
    options.light_count = count;
    rst_renderer *renderer;
    TRY(rst_renderer_create(ctx, &nothing, &renderer));
    const rst_result result = rst_options_set_scene(ctx, &options, &nothing, renderer);
    rst_renderer_destroy(renderer);
    return result;
}

/* Gives an array of rst_light as bytes, for the option "lights". */
PyObject *pack_lights(PyObject *module, PyObject *lights)
{
    (void)module;
    const Py_ssize_t count = PyTuple_Size(lights);
    rst_light *list = count < 0 ? NULL : calloc((size_t)count + 1, sizeof *list);
    bool valid = count >= 0 && allocated(list);
    for (Py_ssize_t i = 0; valid && i < count; i++) {
        rst_light *light = &list[i];
        int kind = 0, shadow = 0;
        valid = PyArg_ParseTuple(PyTuple_GetItem(lights, i), "iO&O&O&ffffp", &kind, read_point,
                                 light->position, read_vec3, &light->direction, read_vec3,
                                 &light->color, &light->intensity, &light->range,
                                 &light->inner_angle, &light->outer_angle, &shadow);
        light->kind = (rst_model_light_kind)kind;
        light->shadow = shadow;
    }
    PyObject *packed =
        valid && succeeded(check_lights((size_t)count, list))
            ? PyBytes_FromStringAndSize((char *)list, count * (Py_ssize_t)sizeof *list)
            : NULL;
    free(list);
    return packed;
}

int read_object(PyObject *handle, void *into)
{
    if (handle != Py_None && !PyObject_TypeCheck(handle, object_type)) {
        PyErr_SetString(PyExc_TypeError, "an object must come from a scene");
        return 0;
    }
    *(rst_object ***)into = handle == Py_None ? NULL : &((object_handle *)handle)->object;
    return 1;
}

/* Between these two, the object exists and may be changed. */

static bool hold(object_handle *self)
{
    shared_context *context = &self->owner->context;
    return context_hold(context) &&
           (self->object || context_leave(context,
                                          rst_fail(context->ctx, RST_ERR_ARGUMENT,
                                                   "the object was removed from its scene"),
                                          NULL));
}

static PyObject *leave(object_handle *self, rst_result result)
{
    return none_if(context_leave(&self->owner->context, result, NULL));
}

static PyObject *remove_object(object_handle *self, PyObject *unused)
{
    (void)unused;
    if (!hold(self)) {
        return NULL;
    }
    rst_object *object = self->object;
    self->object = NULL;
    rst_object_destroy(object);
    return leave(self, keep_model(self->owner, object, NULL) ? RST_OK : RST_ERR_MEMORY);
}

static int read_matrix(PyObject *bytes, void *into)
{
    char *data;
    Py_ssize_t size;
    if (PyBytes_AsStringAndSize(bytes, &data, &size) < 0) {
        return 0;
    }
    if (size != 16 * sizeof(double)) {
        PyErr_SetString(PyExc_ValueError, "a pose must be a 4x4 matrix");
        return 0;
    }
    memcpy(into, data, 16 * sizeof(double));
    return 1;
}

static PyObject *set_transform(object_handle *self, PyObject *bytes)
{
    double matrix[16];
    return read_matrix(bytes, matrix) && hold(self)
               ? leave(self, rst_object_set_transform(self->object, matrix))
               : NULL;
}

static PyObject *set_visible(object_handle *self, PyObject *visible)
{
    return hold(self) ? leave(self, rst_object_set_visible(self->object, visible == Py_True))
                      : NULL;
}

static PyObject *set_label(object_handle *self, PyObject *arguments)
{
    unsigned id, class_id;
    return PyArg_ParseTuple(arguments, "II", &id, &class_id) && hold(self)
               ? leave(self, rst_object_set_label(self->object, id, class_id))
               : NULL;
}

static PyObject *set_material(object_handle *self, PyObject *arguments)
{
    rst_material_override m;
    return PyArg_ParseTuple(arguments, "I(ffff)fffO&", &m.fields, &m.color.x, &m.color.y,
                            &m.color.z, &m.color.w, &m.metallic, &m.roughness, &m.transmission,
                            read_vec3, &m.emissive) &&
                   hold(self)
               ? leave(self, rst_object_set_material(self->object, &m))
               : NULL;
}

static rst_result pose_object(const object_handle *self, const rst_options *options, size_t count,
                              rst_node_pose *nodes, const size_t *indices)
{
    rst_context *ctx = self->owner->context.ctx;
    for (size_t i = 0; i < count; i++) {
        if (indices[i] >= self->model->node_count) {
            return rst_fail(ctx, RST_ERR_ARGUMENT, "there is no node %zu", indices[i]);
        }
        nodes[i].node = &self->model->nodes[indices[i]];
    }
    rst_pose_desc pose;
    const rst_result result = rst_options_pose(ctx, options, self->model, &pose);
    pose.node_pose_count = count;
    pose.node_poses = nodes;
    return result == RST_OK ? rst_object_set_pose(self->object, &pose) : result;
}

static PyObject *set_pose(object_handle *self, PyObject *arguments)
{
    const rst_options *options;
    PyObject *pairs;
    if (!PyArg_ParseTuple(arguments, "O&O!", read_options, &options, &PyTuple_Type, &pairs)) {
        return NULL;
    }
    const size_t count = (size_t)PyTuple_Size(pairs);
    rst_node_pose *nodes = calloc(count + 1, sizeof *nodes);
    size_t *indices = calloc(count + 1, sizeof *indices);
    bool valid = allocated(nodes && indices);
    for (size_t i = 0; valid && i < count; i++) {
        valid = PyArg_ParseTuple(PyTuple_GetItem(pairs, (Py_ssize_t)i), "nO&", &indices[i],
                                 read_matrix, nodes[i].matrix);
    }
    PyObject *done =
        valid && hold(self) ? leave(self, pose_object(self, options, count, nodes, indices)) : NULL;
    free(nodes);
    free(indices);
    return done;
}

static rst_result replace_vertices(const object_handle *self, size_t mesh, size_t index,
                                   const Py_buffer *positions, const Py_buffer *normals)
{
    const rst_model *model = self->model;
    const rst_model_part *part = mesh < model->mesh_count && index < model->meshes[mesh].part_count
                                     ? &model->meshes[mesh].parts[index]
                                     : NULL;
    const size_t size = part ? part->vertex_count * sizeof(rst_vec3) : 0;
    if (!part || (positions->buf && (size_t)positions->len != size) ||
        (normals->buf && (size_t)normals->len != size)) {
        return rst_fail(self->owner->context.ctx, RST_ERR_ARGUMENT,
                        "the model has no part with that many vertices there");
    }
    return rst_object_set_vertices(self->object, part, positions->buf, normals->buf);
}

static PyObject *set_vertices(object_handle *self, PyObject *arguments)
{
    Py_ssize_t mesh, part;
    Py_buffer positions, normals;
    if (!PyArg_ParseTuple(arguments, "nnz*z*", &mesh, &part, &positions, &normals)) {
        return NULL;
    }
    PyObject *done =
        hold(self)
            ? leave(self, replace_vertices(self, (size_t)mesh, (size_t)part, &positions, &normals))
            : NULL;
    PyBuffer_Release(&positions);
    PyBuffer_Release(&normals);
    return done;
}

static PyObject *get_address(object_handle *self, void *unused)
{
    (void)unused;
    return PyLong_FromVoidPtr(self->object);
}

static void destroy_handle(object_handle *self)
{
    Py_XDECREF((PyObject *)self->owner);
    free_object((PyObject *)self);
}

static PyMethodDef methods[] = {
    {"remove", (PyCFunction)remove_object, METH_NOARGS},
    {"set_transform", (PyCFunction)set_transform, METH_O},
    {"set_visible", (PyCFunction)set_visible, METH_O},
    {"set_label", (PyCFunction)set_label, METH_VARARGS},
    {"set_material", (PyCFunction)set_material, METH_VARARGS},
    {"set_pose", (PyCFunction)set_pose, METH_VARARGS},
    {"set_vertices", (PyCFunction)set_vertices, METH_VARARGS},
    {NULL},
};

static PyGetSetDef properties[] = {{"address", (getter)get_address}, {NULL}};

PyType_Spec object_spec = {
    .name = "rastrum._core.Object",
    .basicsize = sizeof(object_handle),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, destroy_handle},
                             {Py_tp_methods, methods},
                             {Py_tp_getset, properties},
                             {0}},
};
