/* Keywords become an rst_options, by the library's table. */
#include "binding.h"

enum {
    MAX_NUMBERS = 8
};

int read_options(PyObject *object, void *into)
{
    if (!PyObject_TypeCheck(object, options_type)) {
        PyErr_SetString(PyExc_TypeError, "options must come from _core.options");
        return 0;
    }
    *(const rst_options **)into = &((options_object *)object)->options;
    return 1;
}

int read_point(PyObject *point, void *into)
{
    double *to = into;
    return PyArg_Parse(point, "(ddd)", &to[0], &to[1], &to[2]);
}

Py_ssize_t read_numbers(PyObject *value, const char *name, double *numbers, Py_ssize_t most)
{
    const bool may_be_list = PySequence_Check(value) && !PyUnicode_Check(value);
    const Py_ssize_t length = may_be_list ? PySequence_Size(value) : -1;
    PyErr_Clear(); /* an array of no dimensions has no length */
    const Py_ssize_t count = length < 0 ? 1 : length < most ? length : most;
    for (Py_ssize_t i = 0; i < count && !PyErr_Occurred(); i++) {
        PyObject *item = length < 0 ? Py_NewRef(value) : PySequence_GetItem(value, i);
        numbers[i] = item ? PyFloat_AsDouble(item) : 0;
        Py_XDECREF(item);
    }
    if (PyErr_Occurred() && PyErr_ExceptionMatches(PyExc_TypeError)) {
        PyErr_Clear();
        PyErr_Format(PyExc_TypeError, "%s takes numbers, not %R", name, value);
    }
    return PyErr_Occurred() ? -1 : count;
}

static bool takes_text(const rst_option *option, PyObject *value)
{
    const bool is_text = PyUnicode_Check(value) || PyBytes_Check(value);
    return option->type == RST_OPTION_WORD || option->type == RST_OPTION_TEXT ||
           ((option->type == RST_OPTION_COLOR || option->type == RST_OPTION_NAME) && is_text);
}

static bool set_option(rst_options *options, const char *name, PyObject *value)
{
    rst_context *ctx = message_context();
    const rst_option *option = rst_option_find(name);
    double numbers[MAX_NUMBERS];
    Py_ssize_t count = 1;
    if (strcmp(name, "lights") == 0) { /* from pack_lights */
        options->lights = (const rst_light *)(void *)PyBytes_AsString(value);
        options->light_count =
            options->lights ? (size_t)PyBytes_Size(value) / sizeof(rst_light) : 0;
        return options->lights != NULL;
    }
    if (option && takes_text(option, value)) {
        const char *text;
        if (!PyUnicode_Check(value) && !PyBytes_Check(value)) {
            return PyErr_Format(PyExc_TypeError, "%s takes a string, not %R", name, value);
        }
        return PyArg_Parse(value, PyBytes_Check(value) ? "y" : "s", &text) &&
               succeeded(rst_options_set(ctx, options, name, text));
    }
    if (option && option->type == RST_OPTION_FLAG) {
        numbers[0] = PyObject_IsTrue(value);
    } else {
        count = read_numbers(value, name, numbers, MAX_NUMBERS);
    }
    return !PyErr_Occurred() &&
           succeeded(rst_options_set_numbers(ctx, options, name, (size_t)count, numbers));
}

static options_object *wrap_options(const rst_options *options, PyObject *borrowed)
{
    options_object *self = (options_object *)PyType_GenericAlloc(options_type, 0);
    if (self) {
        self->options = *options;
        self->borrowed = Py_NewRef(borrowed);
    }
    return self;
}

/* The dictionary must not change afterwards. */
static PyObject *make_options(PyObject *module, PyObject *values)
{
    (void)module;
    rst_options options = rst_options_default();
    PyObject *key, *value;
    for (Py_ssize_t at = 0; PyDict_Next(values, &at, &key, &value);) {
        const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
        if (!name || (value != Py_None && !set_option(&options, name, value))) {
            return NULL;
        }
    }
    return succeeded(rst_options_check(message_context(), &options))
               ? (PyObject *)wrap_options(&options, values)
               : NULL;
}

static PyObject *with_camera(options_object *self, PyObject *fields)
{
    rst_context *ctx = message_context();
    rst_options options = self->options;
    rst_frame_camera camera;
    return read_camera(fields, &camera) &&
                   succeeded(rst_options_set_camera(ctx, &options, &camera)) &&
                   succeeded(rst_options_check(ctx, &options))
               ? (PyObject *)wrap_options(&options, self->borrowed)
               : NULL;
}

static PyObject *with_camera_file(options_object *self, PyObject *arguments)
{
    rst_context *ctx = message_context();
    const char *text;
    Py_ssize_t size;
    rst_camera_list found;
    if (!PyArg_ParseTuple(arguments, "y#", &text, &size) ||
        !succeeded(rst_cameras_decode(ctx, text, (size_t)size, &self->options, &found))) {
        return NULL;
    }
    PyObject *list = PyList_New((Py_ssize_t)found.count);
    for (size_t i = 0; list && i < found.count; i++) {
        list = with_item(list, i, (PyObject *)wrap_options(&found.cameras[i], self->borrowed));
    }
    rst_free(ctx, found.cameras);
    return list;
}

static PyObject *check_blank(options_object *self, PyObject *arguments)
{
    rst_context *ctx = message_context();
    const char *name;
    Py_ssize_t blank, count;
    if (!PyArg_ParseTuple(arguments, "ynn", &name, &blank, &count)) {
        return NULL;
    }
    const rst_result result =
        rst_options_check_blank(ctx, &self->options, (size_t)blank, (size_t)count);
    if (result != RST_OK) {
        raise_failure(result, name, rst_error_message(ctx));
    }
    return none_if(result == RST_OK);
}

static PyObject *warning(options_object *self, PyObject *renderer)
{
    if (!PyObject_TypeCheck(renderer, renderer_type)) {
        return PyErr_Format(PyExc_TypeError, "options are judged for a renderer");
    }
    return Py_BuildValue("z",
                         rst_options_warning(&self->options, ((renderer_object *)renderer)->model));
}

static PyObject *get_size(options_object *self, void *unused)
{
    (void)unused;
    return Py_BuildValue("ii", self->options.shot.width, self->options.shot.height);
}

static PyObject *get_count(options_object *self, void *unused)
{
    (void)unused;
    return PyLong_FromSize_t(rst_options_view_count(&self->options));
}

static PyObject *get_camera(options_object *self, void *unused)
{
    (void)unused;
    const rst_shot *shot = &self->options.shot;
    return shot->aim == RST_AIM_CAMERA ? camera_fields(&shot->camera) : none_if(true);
}

static PyObject *get_time(options_object *self, void *unused)
{
    (void)unused;
    return rst_options_given(&self->options, "time")
               ? PyFloat_FromDouble(self->options.shot.pose.time)
               : none_if(true);
}

static void destroy_options(options_object *self)
{
    Py_XDECREF(self->borrowed);
    free_object((PyObject *)self);
}

static PyObject *option_table(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    size_t count = 0;
    while (rst_option_at(count)) {
        count++;
    }
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        const rst_option *option = rst_option_at(i);
        list = with_item(list, i, Py_BuildValue("ss", option->name, option->help));
    }
    return list;
}

static PyMethodDef methods[] = {
    {"with_camera", (PyCFunction)with_camera, METH_O},
    {"with_camera_file", (PyCFunction)with_camera_file, METH_VARARGS},
    {"warning", (PyCFunction)warning, METH_O},
    {"check_blank", (PyCFunction)check_blank, METH_VARARGS},
    {NULL},
};

static PyGetSetDef properties[] = {
    {"size", (getter)get_size},
    {"count", (getter)get_count},
    {"camera", (getter)get_camera},
    {"time", (getter)get_time},
    {NULL},
};

PyType_Spec options_spec = {
    .name = "rastrum._core.Options",
    .basicsize = sizeof(options_object),
    .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION,
    .slots = (PyType_Slot[]){{Py_tp_dealloc, destroy_options},
                             {Py_tp_methods, methods},
                             {Py_tp_getset, properties},
                             {0}},
};

PyMethodDef options_functions[] = {
    {"options", make_options, METH_O},
    {"option_table", option_table, METH_NOARGS},
    {NULL},
};
