/* Pictures, outputs and animations: as files, compared, and on a sheet. */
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

/* A context for one call, which no other thread can reach. */
static bool open_own(shared_context *own)
{
    const bool opened = context_open(own, 0);
    own->unshared = true;
    return opened;
}

static bool describe_output(const char *name, const Py_buffer *values, rst_output_desc *desc)
{
    desc->output = rst_output_find(name);
    desc->values = values->buf;
    const bool fits = desc->output && desc->width > 0 && desc->height > 0 &&
                      (uint64_t)values->len / desc->output->pixel_bytes ==
                          (uint64_t)desc->width * (uint64_t)desc->height;
    return fits || PyErr_Format(PyExc_ValueError, "the array does not suit the output %s", name);
}

/* After a success, release `values`. */
static bool read_output(PyObject *arguments, Py_buffer *values, rst_output_desc *desc)
{
    const char *name;
    if (!PyArg_ParseTuple(arguments, "sy*(ii)yid", &name, values, &desc->width, &desc->height,
                          &desc->path, &desc->quality, &desc->depth_scale)) {
        return false;
    }
    const bool valid = describe_output(name, values, desc);
    if (!valid) {
        PyBuffer_Release(values);
    }
    return valid;
}

static PyObject *encode_output(PyObject *module, PyObject *arguments)
{
    (void)module;
    Py_buffer values;
    rst_output_desc desc;
    if (!read_output(arguments, &values, &desc)) {
        return NULL;
    }
    shared_context own = {0};
    rst_bytes bytes;
    const bool encoded = open_own(&own) && context_enter(&own) &&
                         context_leave(&own, rst_output_encode(own.ctx, &desc, &bytes), desc.path);
    PyObject *file = encoded ? bytes_object(own.ctx, bytes) : NULL;
    context_close(&own);
    PyBuffer_Release(&values);
    return file;
}

static rst_result write_output(rst_context *ctx, const rst_output_desc *desc)
{
    rst_pending_file *file;
    TRY(rst_output_prepare(ctx, desc, NULL, &file));
    return rst_file_commit(ctx, file);
}

static PyObject *save_output(PyObject *module, PyObject *arguments)
{
    (void)module;
    Py_buffer values;
    rst_output_desc desc;
    if (!read_output(arguments, &values, &desc)) {
        return NULL;
    }
    shared_context own = {0};
    const bool saved = open_own(&own) && context_enter(&own) &&
                       context_leave(&own, write_output(own.ctx, &desc), NULL);
    context_close(&own);
    PyBuffer_Release(&values);
    return none_if(saved);
}

static PyObject *output_to_image(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *name;
    Py_buffer values, view = {0};
    PyObject *array;
    if (!PyArg_ParseTuple(arguments, "sy*O", &name, &values, &array)) {
        return NULL;
    }
    rst_image image = {0};
    bool done = borrow_image(array, &view, &image);
    rst_output_desc desc = {NULL, image.width, image.height};
    done = done && describe_output(name, &values, &desc) &&
           succeeded(rst_output_to_image(message_context(), desc.output, values.buf, &image));
    PyBuffer_Release(&view);
    PyBuffer_Release(&values);
    return none_if(done);
}

static PyObject *output_table(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    static const char *const types[] = {"float32", "uint32", "int32", "uint8"};
    size_t count = 0;
    while (rst_output_at(count)) {
        count++;
    }
    PyObject *list = PyList_New((Py_ssize_t)count);
    for (size_t i = 0; list && i < count; i++) {
        const rst_output_info *at = rst_output_at(i);
        list = with_item(list, i, Py_BuildValue("ssi", at->name, types[at->type], at->channels));
    }
    return list;
}

static PyObject *write_file(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *path, *data;
    Py_ssize_t size;
    shared_context own = {0};
    const bool written =
        PyArg_ParseTuple(arguments, "yy#", &path, &data, &size) && open_own(&own) &&
        context_enter(&own) &&
        context_leave(&own, rst_file_write(own.ctx, path, data, (size_t)size), NULL);
    context_close(&own);
    return none_if(written);
}

static PyObject *load_image(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *path;
    shared_context own = {0};
    rst_image image;
    PyObject *loaded = NULL;
    if (PyArg_ParseTuple(arguments, "y", &path) && open_own(&own) && context_enter(&own) &&
        context_leave(&own, rst_image_load(own.ctx, path, &image), NULL)) {
        const rst_bytes pixels = {image.pixels, 4 * (size_t)image.width * (size_t)image.height};
        loaded = Py_BuildValue("Nii", bytes_object(own.ctx, pixels), image.height, image.width);
    }
    context_close(&own);
    return loaded;
}

static PyObject *compare_images(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *arrays[3], *found = NULL;
    Py_buffer views[3] = {0};
    rst_image images[3];
    int tolerance;
    bool valid =
        PyArg_ParseTuple(arguments, "OOOi", &arrays[0], &arrays[1], &arrays[2], &tolerance);
    for (size_t i = 0; i < COUNT(views); i++) {
        valid = valid && borrow_image(arrays[i], &views[i], &images[i]);
    }
    rst_comparison c;
    if (valid && succeeded(rst_image_compare(message_context(), &images[0], &images[1], tolerance,
                                             &images[2], &c))) {
        found = Py_BuildValue("nnid", c.pixels, c.different, c.largest, c.psnr);
    }
    for (size_t i = 0; i < COUNT(views); i++) {
        PyBuffer_Release(&views[i]);
    }
    return found;
}

static PyObject *contact_sheet(PyObject *module, PyObject *arguments)
{
    (void)module;
    rst_context *ctx = message_context();
    PyObject *arrays;
    rst_sheet_desc desc = {0};
    if (!PyArg_ParseTuple(arguments, "O!(ii)iI", &PyTuple_Type, &arrays, &desc.width, &desc.height,
                          &desc.columns, &desc.background)) {
        return NULL;
    }
    desc.count = (size_t)PyTuple_Size(arrays);
    rst_image sheet = {0}, picture;
    bool valid = succeeded(rst_sheet_create(ctx, &desc, &sheet));
    for (size_t i = 0; valid && i < desc.count; i++) {
        Py_buffer view = {0};
        valid = borrow_image(PyTuple_GetItem(arrays, (Py_ssize_t)i), &view, &picture) &&
                succeeded(rst_sheet_place(ctx, &sheet, i, &picture));
        PyBuffer_Release(&view);
    }
    const size_t size = 4 * (size_t)sheet.width * (size_t)sheet.height;
    PyObject *made =
        valid ? Py_BuildValue("y#ii", sheet.pixels, size, sheet.height, sheet.width) : NULL;
    rst_free(ctx, sheet.pixels);
    return made;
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

static PyObject *save_movie(PyObject *module, PyObject *arguments)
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
    bool going = open_own(&own);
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

PyMethodDef image_functions[] = {
    {"output_table", output_table, METH_NOARGS},
    {"encode_output", encode_output, METH_VARARGS},
    {"save_output", save_output, METH_VARARGS},
    {"output_to_image", output_to_image, METH_VARARGS},
    {"write_file", write_file, METH_VARARGS},
    {"load_image", load_image, METH_VARARGS},
    {"compare_images", compare_images, METH_VARARGS},
    {"contact_sheet", contact_sheet, METH_VARARGS},
    {"save_movie", save_movie, METH_VARARGS},
    {NULL},
};
