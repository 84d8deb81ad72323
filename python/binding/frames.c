/* Drawing and picking. */
#include "binding.h"

enum {
    OUTPUT_COUNT = 4,
};

/* Converters for "O&". */

static int read_point(PyObject *point, void *into)
{
    double *to = into;
    return PyArg_Parse(point, "(ddd)", &to[0], &to[1], &to[2]);
}

static int read_camera(PyObject *fields, void *into)
{
    rst_frame_camera *camera = into;
    const char *pose;
    Py_ssize_t size;
    int orthographic;
    if (!PyArg_ParseTuple(fields, "y#pdddddd", &pose, &size, &orthographic, &camera->fx,
                          &camera->fy, &camera->cx, &camera->cy, &camera->near_z, &camera->far_z)) {
        return 0;
    }
    if (size != sizeof camera->pose) {
        PyErr_SetString(PyExc_ValueError, "a camera's pose must be a 4x4 matrix");
        return 0;
    }
    memcpy(camera->pose, pose, sizeof camera->pose);
    camera->orthographic = orthographic;
    return 1;
}

static PyObject *camera_fields(const rst_frame_camera *camera)
{
    return Py_BuildValue("y#Odddddd", camera->pose, (Py_ssize_t)sizeof camera->pose,
                         camera->orthographic ? Py_True : Py_False, camera->fx, camera->fy,
                         camera->cx, camera->cy, camera->near_z, camera->far_z);
}

#define ELEMENT(model, kind, index) \
    ((size_t)(index) < (model)->kind##_count ? &(model)->kind##s[index] : NULL)

/* Keys that are left out keep the library's defaults. */
static bool read_shot(const rst_model *model, PyObject *fields, rst_shot *shot)
{
    static char *keys[] = {"width",     "height",       "samples",        "background", "style",
                           "shadow",    "fixed_lights", "camera_normals", "up",         "scene",
                           "animation", "time",         "variant",        "aim",        "azimuth",
                           "elevation", "fov",          "ortho",          "hold",       "eye",
                           "target",    "model_camera", "camera",         "icon",       NULL};
    *shot = rst_shot_default();
    int style = 0, up = 0, aim = 0;
    int shadow = 0, fixed_lights = 0, camera_normals = 0, ortho = 0, icon = 0;
    Py_ssize_t scene = -1, animation = -1, variant = -1, camera = -1;
    PyObject *nothing = PyTuple_New(0);
    bool valid =
        nothing &&
        PyArg_ParseTupleAndKeywords(
            nothing, fields, "|$iiiIipppinnfnidddpIO&O&nO&p:render", keys, &shot->width,
            &shot->height, &shot->samples, &shot->background, &style, &shadow, &fixed_lights,
            &camera_normals, &up, &scene, &animation, &shot->pose.time, &variant, &aim,
            &shot->azimuth, &shot->elevation, &shot->fov, &ortho, &shot->hold, read_point,
            shot->eye, read_point, shot->target, &camera, read_camera, &shot->camera, &icon);
    Py_XDECREF(nothing);
    if (!valid) {
        return false;
    }
    shot->style = (rst_style)style;
    shot->icon = icon;
    shot->shadow = shadow;
    shot->fixed_lights = fixed_lights;
    shot->camera_normals = camera_normals;
    shot->up = (rst_up)up;
    shot->aim = (rst_aim)aim;
    shot->orthographic = ortho;
    shot->has_eye = PyDict_GetItemString(fields, "eye");
    shot->has_target = PyDict_GetItemString(fields, "target");
    shot->pose.scene = ELEMENT(model, scene, scene);
    shot->pose.animation = ELEMENT(model, animation, animation);
    shot->pose.variant = (size_t)variant < model->variant_count ? model->variants[variant] : NULL;
    shot->model_camera = ELEMENT(model, camera, camera);
    return true;
}

/* `arrays` follows the order of the RST_OUTPUT_ bits, with None for what is not wanted. */
static bool borrow_outputs(PyObject *const *arrays, Py_buffer *views, rst_shot *shot)
{
    static const size_t pixel_bytes[OUTPUT_COUNT] = {4, sizeof(float), sizeof(rst_vec3), 4};
    shot->outputs = 0;
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        if (arrays[i] == Py_None) {
            continue;
        }
        if (PyObject_GetBuffer(arrays[i], &views[i], PyBUF_WRITABLE) < 0) {
            return false;
        }
        if ((size_t)views[i].len != pixel_bytes[i] * shot->width * shot->height) {
            PyErr_SetString(PyExc_ValueError, "an array does not have the picture's size");
            return false;
        }
        shot->outputs |= 1u << i;
    }
    return true;
}

static PyObject *draw(model_object *self, const rst_shot *shot, const Py_buffer *views)
{
    if (!context_enter(&self->context)) {
        return NULL;
    }
    rst_frame frame;
    PyObject *drawn = NULL;
    const rst_frame_arrays arrays = {views[0].buf, views[1].buf, views[2].buf, views[3].buf};
    rst_result result = rst_renderer_draw_into(self->renderer, shot, &arrays, &frame);
    if (result == RST_OK) {
        context_take_gil(&self->context);
        drawn = Py_BuildValue("NON", camera_fields(&frame.camera), frame.blank ? Py_True : Py_False,
                              list_damaged_images(self));
    }
    context_leave(&self->context, result, self->name);
    return drawn;
}

PyObject *model_draw(model_object *self, PyObject *arguments)
{
    PyObject *fields, *arrays[OUTPUT_COUNT], *drawn = NULL;
    Py_buffer views[OUTPUT_COUNT] = {0};
    rst_shot shot;
    if (PyArg_ParseTuple(arguments, "O!OOOO", &PyDict_Type, &fields, &arrays[0], &arrays[1],
                         &arrays[2], &arrays[3]) &&
        read_shot(self->model, fields, &shot) && borrow_outputs(arrays, views, &shot)) {
        drawn = draw(self, &shot, views);
    }
    for (int i = 0; i < OUTPUT_COUNT; i++) {
        PyBuffer_Release(&views[i]);
    }
    return drawn;
}

/* An element of an array of HIT_TYPE in _frame.py. */
typedef struct hit_record {
    int64_t id, node, mesh, material, part, triangle;
    double distance, depth, position[3], normal[3], barycentrics[3];
} hit_record;

static hit_record record_hit(const rst_model *model, const rst_frame_hit *hit)
{
    const rst_pose_instance *instance = hit->instance;
    if (!instance) {
        return (hit_record){0, -1, -1, -1, -1, -1};
    }
    const rst_model_material *material = instance->material;
    hit_record record = {
        .id = hit->id,
        .node = instance->node ? instance->node - model->nodes : -1,
        .mesh = instance->mesh - model->meshes,
        .material = material == rst_model_default_material() ? -1 : material - model->materials,
        .part = instance->part - instance->mesh->parts,
        .triangle = (int64_t)hit->triangle,
        .distance = hit->distance,
        .depth = hit->depth,
    };
    memcpy(record.position, hit->position, sizeof record.position);
    memcpy(record.normal, hit->normal, sizeof record.normal);
    memcpy(record.barycentrics, hit->barycentrics, sizeof record.barycentrics);
    return record;
}

static rst_result pick(const model_object *self, const rst_shot *shot, size_t count,
                       const rst_vec2 *pixels, hit_record *records)
{
    rst_context *ctx = self->context.ctx;
    rst_frame_hit *hits = rst_alloc(ctx, count + 1, sizeof *hits);
    if (!hits) {
        return rst_fail(ctx, RST_ERR_MEMORY, "%s", rst_result_name(RST_ERR_MEMORY));
    }
    rst_result result = rst_renderer_pick(self->renderer, shot, count, pixels, hits);
    for (size_t i = 0; result == RST_OK && i < count; i++) {
        records[i] = record_hit(self->model, &hits[i]);
    }
    rst_free(ctx, hits);
    return result;
}

PyObject *model_pick(model_object *self, PyObject *arguments)
{
    PyObject *fields;
    Py_buffer pixels, records;
    if (!PyArg_ParseTuple(arguments, "O!y*w*", &PyDict_Type, &fields, &pixels, &records)) {
        return NULL;
    }
    rst_shot shot;
    size_t count = (size_t)pixels.len / sizeof(rst_vec2);
    bool done = false;
    if ((size_t)records.len != count * sizeof(hit_record)) {
        PyErr_SetString(PyExc_ValueError, "there must be one record for each pixel");
    } else if (read_shot(self->model, fields, &shot) && context_enter(&self->context)) {
        rst_result result = pick(self, &shot, count, pixels.buf, records.buf);
        done = context_leave(&self->context, result, self->name);
    }
    PyBuffer_Release(&pixels);
    PyBuffer_Release(&records);
    return done ? Py_NewRef(Py_None) : NULL;
}
