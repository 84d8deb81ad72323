/* Pictures and animations, as bytes or files. */
#include "binding.h"

/* The shape must be (height, width, 4). */
static bool borrow_image(PyObject *array, Py_buffer *view, rst_image *image)
{
    if (PyObject_GetBuffer(array, view, PyBUF_C_CONTIGUOUS) < 0) {
        return false;
    }
    if (view->itemsize != 1 || view->ndim != 3 || view->shape[2] != 4 ||
        view->shape[0] > RST_MAX_SIZE || view->shape[1] > RST_MAX_SIZE) {
        PyErr_SetString(PyExc_ValueError, "a picture must be RGBA8, at most 16384 pixels a side");
        PyBuffer_Release(view);
        return false;
    }
    *image = (rst_image){(int32_t)view->shape[1], (int32_t)view->shape[0], view->buf};
    return true;
}

/* Without a path, the result is the file's bytes. */
static PyObject *write_image(PyObject *array, const char *path, const rst_encode_desc *desc)
{
    Py_buffer view;
    rst_image image;
    if (!borrow_image(array, &view, &image)) {
        return NULL;
    }
    shared_context own;
    rst_bytes bytes = {0};
    PyObject *written = NULL;
    if (context_open(&own, 0) && context_enter(&own) &&
        context_leave(&own,
                      path ? rst_image_save(own.ctx, path, &image, desc)
                           : rst_image_encode(own.ctx, &image, desc, &bytes),
                      NULL)) {
        written = Py_BuildValue("y#", bytes.data, (Py_ssize_t)bytes.size);
        rst_free(own.ctx, bytes.data);
    }
    context_close(&own);
    PyBuffer_Release(&view);
    return written;
}

PyObject *save_image(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *array;
    const char *path;
    rst_encode_desc desc = {0};
    return PyArg_ParseTuple(arguments, "Oyi", &array, &path, &desc.quality)
               ? write_image(array, path, &desc)
               : NULL;
}

PyObject *encode_image(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *array;
    const char *name;
    rst_encode_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "Osi", &array, &name, &desc.quality)) {
        return NULL;
    }
    desc.format = rst_image_format_of(name);
    if (desc.format == RST_IMAGE_AUTO) {
        return PyErr_Format(PyExc_ValueError, "the format must be png, jpeg or webp");
    }
    return write_image(array, NULL, &desc);
}

/* The first frame gives the movie its size. */
static bool add_frame(shared_context *own, rst_movie **movie, rst_movie_desc desc, PyObject *array)
{
    Py_buffer view;
    rst_image image;
    if (!borrow_image(array, &view, &image)) {
        return false;
    }
    desc.width = image.width;
    desc.height = image.height;
    bool added = context_enter(own);
    if (added) {
        rst_result result = *movie ? RST_OK : rst_movie_create(own->ctx, &desc, movie);
        added = context_leave(own, result == RST_OK ? rst_movie_add(*movie, &image) : result, NULL);
    }
    PyBuffer_Release(&view);
    return added;
}

static rst_result write_movie(rst_context *ctx, rst_movie *movie, const char *path)
{
    if (!movie) {
        return rst_fail(ctx, RST_ERR_ARGUMENT, "an animation needs at least one frame");
    }
    rst_bytes bytes = {0};
    rst_result result = rst_movie_finish(movie, &bytes);
    result = result == RST_OK ? rst_file_write(ctx, path, bytes.data, bytes.size) : result;
    rst_free(ctx, bytes.data);
    return result;
}

PyObject *save_movie(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *frames;
    const char *path;
    rst_movie_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "Oydi", &frames, &path, &desc.frames_per_second,
                          &desc.quality)) {
        return NULL;
    }
    shared_context own;
    rst_movie *movie = NULL;
    bool going = context_open(&own, 0);
    PyObject *iterator = going ? PyObject_GetIter(frames) : NULL;
    for (PyObject *array; going && iterator && (array = PyIter_Next(iterator));) {
        going = add_frame(&own, &movie, desc, array) && PyErr_CheckSignals() == 0;
        Py_DECREF(array);
    }
    going = !PyErr_Occurred() && context_enter(&own) &&
            context_leave(&own, write_movie(own.ctx, movie, path), NULL);
    Py_XDECREF(iterator);
    rst_movie_destroy(movie);
    context_close(&own);
    return going ? Py_NewRef(Py_None) : NULL;
}
