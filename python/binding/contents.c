/* What a model holds, as Python values. */
#include "binding.h"

/* Puts `item` at `index` and returns the list. If the item is NULL, it releases the list. */
static PyObject *with_item(PyObject *list, size_t index, PyObject *item)
{
    if (!item || PyList_SetItem(list, (Py_ssize_t)index, item) < 0) {
        Py_CLEAR(list);
    }
    return list;
}

/* The names lie `stride` bytes apart. */
static PyObject *list_names(const char *const *first, size_t count, size_t stride)
{
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        const char *name = *(const char *const *)((const char *)first + i * stride);
        list = with_item(list, i, text_object(name));
    }
    return list;
}

#define NAMES(array, count) list_names((count) ? &(array)->name : NULL, count, sizeof *(array))

static PyObject *list_durations(const rst_model *model)
{
    PyObject *list = PyList_New((Py_ssize_t)model->animation_count);
    for (size_t i = 0; list && i < model->animation_count; i++) {
        list = with_item(list, i, PyFloat_FromDouble(model->animations[i].duration));
    }
    return list;
}

PyObject *model_describe(model_object *self, PyObject *unused)
{
    (void)unused;
    const rst_model *model = self->model;
    /* clang-format off */
    return Py_BuildValue("{sNsNsNsNsNsNsNsNsN}",
        "scene", NAMES(model->scenes, model->scene_count),
        "animation", NAMES(model->animations, model->animation_count),
        "variant", list_names(model->variants, model->variant_count, sizeof(char *)),
        "camera", NAMES(model->cameras, model->camera_count),
        "node", NAMES(model->nodes, model->node_count),
        "mesh", NAMES(model->meshes, model->mesh_count),
        "image", NAMES(model->images, model->image_count),
        "warning", list_names(model->warnings, model->warning_count, sizeof(char *)),
        "duration", list_durations(model));
    /* clang-format on */
}

static PyObject *list_objects(const rst_pose *pose)
{
    PyObject *names = PyDict_New();
    for (size_t i = 0; names && i < pose->instance_count; i++) {
        const rst_pose_instance *instance = &pose->instances[i];
        const char *name = instance->node ? instance->node->name : NULL;
        PyObject *id = PyLong_FromSize_t(instance->object + 1);
        PyObject *text = id ? text_object(name && *name ? name : instance->mesh->name) : NULL;
        if (!text || PyDict_SetItem(names, id, text) < 0) {
            Py_CLEAR(names);
        }
        Py_XDECREF(id);
        Py_XDECREF(text);
    }
    return names;
}

PyObject *model_bounds_and_objects(model_object *self, PyObject *scene)
{
    const rst_model *model = self->model;
    Py_ssize_t index = PyLong_AsSsize_t(scene);
    if (PyErr_Occurred() || !context_enter(&self->context)) {
        return NULL;
    }
    const rst_pose_desc desc = {(size_t)index < model->scene_count ? model->scenes + index : NULL};
    rst_pose *pose;
    rst_vec3 low, high;
    PyObject *found = NULL;
    rst_result result = rst_pose_create(self->context.ctx, model, &desc, &pose);
    if (result == RST_OK) {
        rst_pose_bounds(pose, &low, &high);
        context_take_gil(&self->context);
        const double *at = model->origin;
        found = Py_BuildValue("((ddd)(ddd))N", at[0] + low.x, at[1] + low.y, at[2] + low.z,
                              at[0] + high.x, at[1] + high.y, at[2] + high.z, list_objects(pose));
        rst_pose_destroy(pose);
    }
    context_leave(&self->context, result, self->name);
    return found;
}

PyObject *list_damaged_images(const model_object *self)
{
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < self->model->image_count; i++) {
        if (rst_renderer_image_failed(self->renderer, i)) {
            PyObject *index = PyLong_FromSize_t(i);
            if (!index || PyList_Append(list, index) < 0) {
                Py_CLEAR(list);
            }
            Py_XDECREF(index);
        }
    }
    return list;
}
