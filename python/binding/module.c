/* The module: its types, constants and functions. */
#include "binding.h"
#include "classic.h"

#include <rastrum/math.h>

#include <pthread.h>

PyTypeObject *renderer_type, *options_type, *object_type;

void free_object(PyObject *self)
{
    PyTypeObject *type = Py_TYPE(self);
    PyObject_Free(self);
    Py_DECREF(type);
}

/* NumPy's own differ in their last bits from one processor to another. */
static PyObject *cos_sin(PyObject *module, PyObject *radians)
{
    (void)module;
    const double angle = PyFloat_AsDouble(radians);
    return PyErr_Occurred() ? NULL : Py_BuildValue("dd", rst_cos(angle), rst_sin(angle));
}

static PyMethodDef functions[] = {
    {"cancel_thread", cancel_thread, METH_O},
    {"before_fork", before_fork, METH_NOARGS},
    {"after_fork", after_fork, METH_NOARGS},
    {"cos_sin", cos_sin, METH_O},
    {NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "rastrum._core", NULL, -1, functions};

static bool add_type(PyObject *module, PyType_Spec *spec, PyTypeObject **type)
{
    *type = (PyTypeObject *)PyType_FromSpec(spec);
    return *type && PyModule_AddType(module, *type) == 0;
}

static bool add_constants(PyObject *module)
{
    PyObject *table =
        PyBytes_FromStringAndSize((const char *)rst_srgb_table(), 256 * sizeof(float));
    bool added = PyModule_AddObjectRef(module, "SRGB_TO_LINEAR", table) == 0;
    Py_XDECREF(table);
    PyObject *fov = PyFloat_FromDouble(rst_shot_default().fov);
    added = added && PyModule_AddObjectRef(module, "DEFAULT_FOV", fov) == 0;
    Py_XDECREF(fov);
    return added && PyModule_AddIntConstant(module, "MAX_SIZE", RST_MAX_SIZE) == 0 &&
           PyModule_AddStringConstant(module, "VERSION", RST_VERSION) == 0;
}

PyMODINIT_FUNC PyInit__core(void);

PyMODINIT_FUNC PyInit__core(void)
{
    PyObject *module = message_context() ? PyModule_Create(&definition) : NULL;
    if (!module || !add_constants(module) || !add_type(module, &renderer_spec, &renderer_type) ||
        !add_type(module, &options_spec, &options_type) ||
        !add_type(module, &object_spec, &object_type) ||
        PyModule_AddFunctions(module, renderer_functions) < 0 ||
        PyModule_AddFunctions(module, options_functions) < 0 ||
        PyModule_AddFunctions(module, camera_functions) < 0 ||
        PyModule_AddFunctions(module, image_functions) < 0 || !add_classic_module(module)) {
        Py_XDECREF(module);
        return NULL;
    }
    pthread_atfork(NULL, NULL, reset_in_child);
    return module;
}
