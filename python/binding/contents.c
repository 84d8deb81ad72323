/* What a model holds, as Python values. */
#include "binding.h"

#include <rastrum/info.h>

PyObject *text_object(const char *text)
{
    text = text ? text : "";
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

PyObject *bytes_object(rst_context *ctx, rst_bytes bytes)
{
    PyObject *object = PyBytes_FromStringAndSize((const char *)bytes.data, (Py_ssize_t)bytes.size);
    rst_free(ctx, bytes.data);
    return object;
}

PyObject *with_item(PyObject *list, size_t index, PyObject *item)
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

PyObject *model_describe(renderer_object *self, PyObject *unused)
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

static PyObject *bounds_and_objects(const rst_pose *pose)
{
    rst_vec3 low, high;
    rst_pose_bounds(pose, &low, &high);
    const double *at = pose->model->origin;
    return Py_BuildValue("((ddd)(ddd))N", at[0] + low.x, at[1] + low.y, at[2] + low.z,
                         at[0] + high.x, at[1] + high.y, at[2] + high.z, list_objects(pose));
}

/* PartFields in _core.pyi. */
static PyObject *list_parts(const rst_pose *pose)
{
    const rst_model *model = pose->model;
    PyObject *list = PyList_New((Py_ssize_t)pose->instance_count);
    for (size_t i = 0; list && i < pose->instance_count; i++) {
        const rst_pose_instance *at = &pose->instances[i];
        const rst_model_part *part = at->part;
        double world[16];
        for (int k = 0; k < 16; k++) {
            world[k] = at->world.m[k] + (k >= 12 && k < 15 ? model->origin[k - 12] : 0);
        }
        list = with_item(
            list, i,
            Py_BuildValue("nnnny#y#y#i", at->object + 1, at->mesh - model->meshes,
                          part - at->mesh->parts, rst_model_topology_size(part->topology),
                          at->positions, part->vertex_count * sizeof(rst_vec3), part->indices,
                          part->index_count * sizeof(uint32_t), world, sizeof world, at->mirrored));
    }
    return list;
}

static PyObject *read_pose(renderer_object *self, PyObject *object,
                           PyObject *(*read)(const rst_pose *pose))
{
    const rst_options *options;
    if (!read_options(object, &options) || !context_enter(&self->context)) {
        return NULL;
    }
    rst_context *ctx = self->context.ctx;
    rst_pose_desc desc;
    rst_pose *pose = NULL;
    rst_result result = rst_options_pose(ctx, options, self->model, &desc);
    result = result == RST_OK ? rst_pose_create(ctx, self->model, &desc, &pose) : result;
    context_take_gil(&self->context);
    PyObject *found = pose ? read(pose) : NULL;
    rst_pose_destroy(pose);
    context_leave(&self->context, result, self->name);
    return found;
}

PyObject *model_bounds_and_objects(renderer_object *self, PyObject *options)
{
    return read_pose(self, options, bounds_and_objects);
}

PyObject *model_parts(renderer_object *self, PyObject *options)
{
    return read_pose(self, options, list_parts);
}

PyObject *model_info(renderer_object *self, PyObject *object)
{
    const rst_options *options;
    if (!read_options(object, &options) || !context_enter(&self->context)) {
        return NULL;
    }
    rst_context *ctx = self->context.ctx;
    rst_pose_desc desc;
    rst_bytes text = {0};
    rst_result result = rst_options_pose(ctx, options, self->model, &desc);
    result = result == RST_OK ? rst_model_info(ctx, self->model, &desc, &text) : result;
    return context_leave(&self->context, result, self->name) ? bytes_object(ctx, text) : NULL;
}
