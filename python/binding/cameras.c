/* The library's camera, as a tuple: CameraFields in _core.pyi. */
#include "binding.h"

int read_camera(PyObject *fields, void *into)
{
    rst_frame_camera *c = into;
    const char *pose;
    Py_ssize_t size;
    int orthographic;
    if (!PyArg_Parse(fields, "(y#(ii)ddddpddd)", &pose, &size, &c->width, &c->height, &c->fx,
                     &c->fy, &c->cx, &c->cy, &orthographic, &c->near_z, &c->far_z, &c->skew)) {
        return 0;
    }
    if (size != sizeof c->pose) {
        PyErr_SetString(PyExc_ValueError, "a camera's pose must be a 4x4 matrix");
        return 0;
    }
    memcpy(c->pose, pose, sizeof c->pose);
    c->orthographic = orthographic;
    return 1;
}

PyObject *camera_fields(const rst_frame_camera *c)
{
    return Py_BuildValue("y#(ii)ddddOddd", c->pose, (Py_ssize_t)sizeof c->pose, c->width, c->height,
                         c->fx, c->fy, c->cx, c->cy, c->orthographic ? Py_True : Py_False,
                         c->near_z, c->far_z, c->skew);
}

static PyObject *fields_if(rst_result result, const rst_frame_camera *camera)
{
    return succeeded(result) ? camera_fields(camera) : NULL;
}

static PyObject *camera_from_fov(PyObject *module, PyObject *arguments)
{
    (void)module;
    int width, height;
    double fov;
    rst_frame_camera c;
    return PyArg_ParseTuple(arguments, "(ii)d", &width, &height, &fov)
               ? fields_if(rst_frame_camera_from_fov(message_context(), width, height, fov, &c), &c)
               : NULL;
}

static PyObject *camera_look_at(PyObject *module, PyObject *arguments)
{
    (void)module;
    rst_frame_camera c;
    double eye[3], target[3], up[3];
    return PyArg_ParseTuple(arguments, "O&O&O&O&", read_camera, &c, read_point, eye, read_point,
                            target, read_point, up)
               ? fields_if(rst_frame_camera_look_at(message_context(), &c, eye, target, up), &c)
               : NULL;
}

static PyObject *camera_on_sphere(PyObject *module, PyObject *arguments)
{
    (void)module;
    rst_context *ctx = message_context();
    rst_frame_camera c;
    double target[3], up[3], radius, low, high, azimuth, elevation;
    unsigned long long seed, index;
    if (!PyArg_ParseTuple(arguments, "O&O&O&d(dd)KK", read_camera, &c, read_point, target,
                          read_point, up, &radius, &low, &high, &seed, &index) ||
        !succeeded(rst_sample_sphere(ctx, seed, index, low, high, &azimuth, &elevation))) {
        return NULL;
    }
    return fields_if(rst_frame_camera_orbit(ctx, &c, target, up, azimuth, elevation, radius), &c);
}

/* In place, on an array of doubles in threes. */
static PyObject *camera_map(PyObject *module, PyObject *arguments)
{
    (void)module;
    rst_frame_camera c;
    Py_buffer points;
    int to_pixels;
    if (!PyArg_ParseTuple(arguments, "O&w*p", read_camera, &c, &points, &to_pixels)) {
        return NULL;
    }
    const rst_result result = (to_pixels ? rst_frame_camera_project : rst_frame_camera_unproject)(
        message_context(), &c, (size_t)points.len / (3 * sizeof(double)), points.buf, points.buf);
    PyBuffer_Release(&points);
    return none_if(succeeded(result));
}

static PyObject *encode_cameras(PyObject *module, PyObject *arguments)
{
    (void)module;
    rst_context *ctx = message_context();
    PyObject *list;
    int kind;
    if (!PyArg_ParseTuple(arguments, "iO!", &kind, &PyTuple_Type, &list)) {
        return NULL;
    }
    const size_t count = (size_t)PyTuple_Size(list);
    rst_camera_record *records = rst_alloc(ctx, count, sizeof *records);
    bool valid = allocated(records);
    for (size_t i = 0; valid && i < count; i++) {
        int has_time = 0;
        valid =
            PyArg_ParseTuple(PyTuple_GetItem(list, (Py_ssize_t)i), "O&pfz", read_camera,
                             &records[i].camera, &has_time, &records[i].time, &records[i].image);
        records[i].has_time = has_time;
    }
    rst_bytes text;
    valid = valid &&
            succeeded(rst_cameras_encode(ctx, (rst_camera_file_kind)kind, count, records, &text));
    rst_free(ctx, records);
    return valid ? bytes_object(ctx, text) : NULL;
}

PyMethodDef camera_functions[] = {
    {"camera_from_fov", camera_from_fov, METH_VARARGS},
    {"camera_look_at", camera_look_at, METH_VARARGS},
    {"camera_on_sphere", camera_on_sphere, METH_VARARGS},
    {"camera_map", camera_map, METH_VARARGS},
    {"encode_cameras", encode_cameras, METH_VARARGS},
    {NULL},
};
