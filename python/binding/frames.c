/* Drawing and picking. */
#include "binding.h"

enum {
    MAX_OUTPUTS = 32, /* one for each bit */
};

/* Views of one size, and the arrays in which their outputs lie one after another. */
typedef struct draw_job {
    size_t count;
    struct view {
        const rst_options *options;
        Py_ssize_t index;  /* in the options' series */
        rst_object **only; /* optional */
        bool has_previous;
        rst_frame_camera previous; /* for optical flow */
    } * views;
    Py_buffer stacks[MAX_OUTPUTS];
    uint32_t outputs;
    rst_shot *shots;
    rst_frame_arrays *arrays;
    rst_frame *frames;
} draw_job;

static bool read_views(PyObject *views, draw_job *job)
{
    job->count = (size_t)PyTuple_Size(views);
    if (!job->count) {
        PyErr_SetString(PyExc_ValueError, "there is no view to draw");
        return false;
    }
    job->views = calloc(job->count, sizeof *job->views);
    job->shots = calloc(job->count, sizeof *job->shots);
    job->arrays = calloc(job->count, sizeof *job->arrays);
    job->frames = calloc(job->count, sizeof *job->frames);
    bool valid = allocated(job->views && job->shots && job->arrays && job->frames);
    for (size_t i = 0; valid && i < job->count; i++) {
        struct view *view = &job->views[i];
        PyObject *previous = Py_None;
        valid = PyArg_ParseTuple(PyTuple_GetItem(views, (Py_ssize_t)i), "O&n|OO&", read_options,
                                 &view->options, &view->index, &previous, read_object, &view->only);
        view->has_previous = previous != Py_None;
        valid = valid && (!view->has_previous || read_camera(previous, &view->previous));
    }
    return valid;
}

static bool borrow_stack(const rst_output_info *output, PyObject *array, Py_buffer *stack,
                         draw_job *job)
{
    if (PyObject_GetBuffer(array, stack, PyBUF_WRITABLE) < 0) {
        return false;
    }
    uint64_t offset = 0;
    for (size_t i = 0; i < job->count && offset <= (uint64_t)stack->len; i++) {
        const rst_shot *shot = &job->views[i].options->shot;
        const char *start = (char *)stack->buf + offset;
        memcpy((char *)&job->arrays[i] + output->arrays_offset, &start, sizeof start);
        offset += (uint64_t)output->pixel_bytes * (uint64_t)shot->width * (uint64_t)shot->height;
    }
    job->outputs |= output->bit;
    return offset == (uint64_t)stack->len ||
           PyErr_Format(PyExc_ValueError, "an array does not have the pictures' size");
}

/* `arrays` maps the names of outputs to arrays. */
static bool borrow_stacks(PyObject *arrays, draw_job *job)
{
    PyObject *key, *array;
    Py_buffer *stack = job->stacks;
    for (Py_ssize_t at = 0; PyDict_Next(arrays, &at, &key, &array);) {
        const rst_output_info *output = rst_output_find(PyUnicode_AsUTF8AndSize(key, NULL));
        if (!output) {
            return PyErr_Format(PyExc_ValueError, "there is no output %R", key);
        }
        if (!borrow_stack(output, array, stack++, job)) {
            return false;
        }
    }
    return true;
}

static void release_job(draw_job *job)
{
    for (size_t i = 0; i < MAX_OUTPUTS; i++) {
        PyBuffer_Release(&job->stacks[i]);
    }
    free(job->views);
    free(job->shots);
    free(job->arrays);
    free(job->frames);
}

/* Nothing stays from the options of an earlier call. */
static rst_result set_scene(renderer_object *self, const rst_options *options)
{
    static const double identity[16] = {[0] = 1, [5] = 1, [10] = 1, [15] = 1};
    if (self->normalized && !options->normalize) {
        TRY(rst_object_set_transform(rst_scene_object(rst_renderer_scene(self->renderer), 0),
                                     identity));
    }
    self->normalized = self->model && options->normalize;
    return rst_options_set_scene(self->context.ctx, options, self->model, self->renderer);
}

/* A model's flow is measured from the view before in its series; a scene's from its last mark. */
static rst_result mark_previous_view(renderer_object *self, struct view *view)
{
    rst_shot before;
    rst_frame_camera camera;
    TRY(rst_options_shot(self->context.ctx, view->options, self->model, self->renderer,
                         (size_t)(view->index - (view->index > 0)), &before));
    TRY(rst_renderer_camera(self->renderer, &before, &camera));
    if (!view->has_previous && view->index > 0) {
        view->previous = camera;
        view->has_previous = true;
    }
    return self->model ? rst_scene_mark_previous(rst_renderer_scene(self->renderer)) : RST_OK;
}

static rst_result draw_views(renderer_object *self, draw_job *job)
{
    rst_context *ctx = self->context.ctx;
    const rst_texture *background;
    TRY(set_scene(self, job->views->options));
    TRY(rst_options_load_files(self->pictures, job->views->options,
                               rst_renderer_scene(self->renderer), &background));
    const bool marks = job->outputs & RST_OUTPUT_FLOW && (self->model || job->views->index > 0);
    for (size_t i = 0; i < job->count; i++) {
        struct view *view = &job->views[i];
        rst_shot *shot = &job->shots[i];
        if (view->only && !*view->only) {
            return rst_fail(ctx, RST_ERR_ARGUMENT, "the object was removed from its scene");
        }
        TRY(marks ? mark_previous_view(self, view) : RST_OK);
        TRY(rst_options_shot(ctx, view->options, self->model, self->renderer, (size_t)view->index,
                             shot));
        shot->outputs = job->outputs;
        shot->background_picture = background;
        shot->only = view->only ? *view->only : NULL;
        shot->previous_camera = view->has_previous ? &view->previous : NULL;
        TRY(marks ? rst_renderer_draw_into(self->renderer, shot, &job->arrays[i], &job->frames[i])
                  : RST_OK);
    }
    return marks ? RST_OK
                 : rst_renderer_draw_many(self->renderer, job->count, job->shots, job->arrays,
                                          job->frames);
}

/* Appends the object's address and the index of each image that frames went without. */
static bool add_damaged_images(PyObject *list, const rst_object *object, const rst_model *model)
{
    bool added = true;
    for (size_t i = 0; added && i < model->image_count; i++) {
        if (rst_object_image_failed(object, i)) {
            PyObject *pair = Py_BuildValue("Nn", PyLong_FromVoidPtr((void *)object), i);
            added = pair && PyList_Append(list, pair) == 0;
            Py_XDECREF(pair);
        }
    }
    return added;
}

static PyObject *list_damaged_images(const renderer_object *self)
{
    PyObject *list = PyList_New(0), *address, *model;
    bool valid = list != NULL;
    if (valid && self->model) {
        const rst_object *object = rst_scene_object(rst_renderer_scene(self->renderer), 0);
        valid = add_damaged_images(list, object, self->model);
    }
    for (Py_ssize_t at = 0;
         valid && self->scene && PyDict_Next(self->borrowed, &at, &address, &model);) {
        const rst_model *shown = ((renderer_object *)model)->model;
        valid = !shown->image_count || add_damaged_images(list, PyLong_AsVoidPtr(address), shown);
    }
    if (!valid) {
        Py_CLEAR(list);
    }
    return list;
}

/* ViewFields in _core.pyi. */
static PyObject *list_views(const draw_job *job)
{
    PyObject *list = PyList_New((Py_ssize_t)job->count);
    for (size_t i = 0; list && i < job->count; i++) {
        const rst_frame *frame = &job->frames[i];
        list = with_item(
            list, i,
            Py_BuildValue("NO", camera_fields(&frame->camera), frame->blank ? Py_True : Py_False));
    }
    return list;
}

PyObject *renderer_draw(renderer_object *self, PyObject *arguments)
{
    PyObject *views, *arrays, *drawn = NULL;
    draw_job job = {0};
    if (PyArg_ParseTuple(arguments, "O!O!", &PyTuple_Type, &views, &PyDict_Type, &arrays) &&
        read_views(views, &job) && borrow_stacks(arrays, &job) && context_enter(&self->context)) {
        const rst_result result = draw_views(self, &job);
        context_take_gil(&self->context);
        drawn = result ? NULL : Py_BuildValue("NN", list_views(&job), list_damaged_images(self));
        context_leave(&self->context, result, self->name);
    }
    release_job(&job);
    return drawn;
}

/* An element of an array of HIT_TYPE in _frame.py. */
typedef struct hit_record {
    int64_t id, node, mesh, material, part, triangle;
    double distance, depth, position[3], normal[3], barycentrics[3];
    int64_t object; /* its address */
} hit_record;

/* NULL for a material that is not among the model's. */
static const rst_model_material *own_material(const rst_model *model,
                                              const rst_pose_instance *instance)
{
    const uintptr_t offset = (uintptr_t)instance->material - (uintptr_t)model->materials;
    return offset < model->material_count * sizeof *model->materials ? instance->material : NULL;
}

static hit_record record_hit(const renderer_object *self, const rst_frame_hit *hit)
{
    const rst_pose_instance *instance = hit->instance;
    const rst_model *model = instance ? model_of(self, hit->object) : NULL;
    if (!model) {
        return (hit_record){0, -1, -1, -1, -1, -1};
    }
    const rst_model_material *material = own_material(model, instance);
    hit_record record = {
        .id = hit->id,
        .node = instance->node ? instance->node - model->nodes : -1,
        .mesh = instance->mesh - model->meshes,
        .material = material ? material - model->materials : -1,
        .part = instance->part - instance->mesh->parts,
        .triangle = (int64_t)hit->triangle,
        .distance = hit->distance,
        .depth = hit->depth,
        .object = (intptr_t)hit->object,
    };
    memcpy(record.position, hit->position, sizeof record.position);
    memcpy(record.normal, hit->normal, sizeof record.normal);
    memcpy(record.barycentrics, hit->barycentrics, sizeof record.barycentrics);
    return record;
}

static rst_result pick(renderer_object *self, const rst_options *options, size_t count,
                       const rst_vec2 *pixels, hit_record *records)
{
    rst_context *ctx = self->context.ctx;
    rst_frame_hit *hits = rst_alloc(ctx, count + 1, sizeof *hits);
    if (!hits) {
        return rst_fail(ctx, RST_ERR_MEMORY, "%s", rst_result_name(RST_ERR_MEMORY));
    }
    rst_shot shot;
    rst_result result = set_scene(self, options);
    result =
        result ? result : rst_options_shot(ctx, options, self->model, self->renderer, 0, &shot);
    result = result ? result : rst_renderer_pick(self->renderer, &shot, count, pixels, hits);
    context_take_gil(&self->context);
    for (size_t i = 0; result == RST_OK && i < count; i++) {
        records[i] = record_hit(self, &hits[i]);
    }
    rst_free(ctx, hits);
    return result;
}

PyObject *renderer_pick(renderer_object *self, PyObject *arguments)
{
    const rst_options *options;
    Py_buffer pixels, records;
    if (!PyArg_ParseTuple(arguments, "O&y*w*", read_options, &options, &pixels, &records)) {
        return NULL;
    }
    const size_t count = (size_t)pixels.len / sizeof(rst_vec2);
    if ((size_t)records.len != count * sizeof(hit_record)) {
        PyErr_SetString(PyExc_ValueError, "there must be one record for each pixel");
    } else if (context_enter(&self->context)) {
        context_leave(&self->context, pick(self, options, count, pixels.buf, records.buf),
                      self->name);
    }
    PyBuffer_Release(&pixels);
    PyBuffer_Release(&records);
    return none_if(!PyErr_Occurred());
}
