/* The palette rasterizer, RuneScape models and items. */
#include "classic.h"

#include <rastrum/classic_model.h>

#include <stdatomic.h>

enum {
    TEXELS = RST_PALETTE_TEXTURE_SIZE * RST_PALETTE_TEXTURE_SIZE,
    ICON_PIXELS = RST_PALETTE_ICON_WIDTH * RST_PALETTE_ICON_HEIGHT,
    CHUNK = 4096 /* triangles in a task */
};

typedef struct rasterizer_object {
    PyObject ob_base;
    shared_context context;
    rst_item_renderer *items;
    rst_palette *palette;
    Py_buffer pixels;
    rst_palette_triangle *triangles; /* copies of textured ones, then as many mappings */
    size_t capacity;
} rasterizer_object;

/* Makes a call of the library without the GIL. False if it raised. */
#define RUN(self, call) \
    (context_enter(&(self)->context) && context_leave(&(self)->context, call, NULL))

static void destroy_rasterizer(rasterizer_object *self)
{
    rst_item_renderer_destroy(self->items);
    if (self->triangles) {
        rst_free(self->context.ctx, self->triangles);
    }
    context_close(&self->context);
    PyBuffer_Release(&self->pixels);
    free_object((PyObject *)self);
}

static rst_result start_rasterizer(rasterizer_object *self, const rst_item_renderer_desc *desc,
                                   int32_t width, int32_t height)
{
    rst_context *ctx = self->context.ctx;
    if ((int64_t)width * height != (int64_t)ELEMENTS(self->pixels, uint32_t)) {
        return rst_fail(ctx, RST_ERR_ARGUMENT, "the pixels do not have their shape's size");
    }
    const rst_result result = rst_item_renderer_create(ctx, desc, &self->items);
    self->palette = rst_item_renderer_palette(self->items);
    return result ? result : rst_palette_set_buffer(self->palette, self->pixels.buf, width, height);
}

static PyObject *create_rasterizer(PyTypeObject *type, PyObject *arguments, PyObject *keywords)
{
    (void)keywords;
    rasterizer_object *self = (rasterizer_object *)PyType_GenericAlloc(type, 0);
    rst_item_renderer_desc desc;
    int width, height, threads;
    if (self && !(PyArg_ParseTuple(arguments, "(ii)yiiw*", &height, &width, &desc.textures,
                                   &desc.brightness, &threads, &self->pixels) &&
                  context_open(&self->context, threads) &&
                  RUN(self, start_rasterizer(self, &desc, width, height)))) {
        Py_CLEAR(self);
    }
    return (PyObject *)self;
}

/* The methods that take only a few integers. */
#define INTEGER_METHOD(name, call)                                                     \
    static PyObject *name(rasterizer_object *self, PyObject *arguments)                \
    {                                                                                  \
        int v[4] = {0};                                                                \
        return none_if(PyArg_ParseTuple(arguments, "i|iii", v, v + 1, v + 2, v + 3) && \
                       RUN(self, call));                                               \
    }

INTEGER_METHOD(set_region, rst_palette_set_region(self->palette, v[0], v[1], v[2], v[3]))
INTEGER_METHOD(set_offset, rst_palette_set_offset(self->palette, v[0], v[1]))
INTEGER_METHOD(set_zoom, rst_palette_set_zoom(self->palette, v[0]))
INTEGER_METHOD(set_low_res, rst_palette_set_low_res(self->palette, v[0]))
INTEGER_METHOD(draw_outline, rst_palette_draw_outline(self->palette, (uint32_t)v[0]))
INTEGER_METHOD(draw_shadow, rst_palette_draw_shadow(self->palette, (uint32_t)v[0]))

static PyObject *center(rasterizer_object *self, PyObject *unused)
{
    (void)unused;
    int32_t x = 0, y = 0;
    return RUN(self, rst_palette_center(self->palette, &x, &y)) ? Py_BuildValue("ii", x, y) : NULL;
}

/* Replaces each word by its colour ('c'), brightened colour ('b'), match ('m') or index ('i'). */
static PyObject *map_colors(rasterizer_object *self, PyObject *arguments)
{
    int kind;
    Py_buffer buffer;
    if (!PyArg_ParseTuple(arguments, "Cw*", &kind, &buffer)) {
        return NULL;
    }
    uint32_t *words = buffer.buf;
    for (size_t i = 0; i < ELEMENTS(buffer, uint32_t); i++) {
        words[i] = kind == 'c'   ? rst_palette_color(self->palette, (int32_t)words[i])
                   : kind == 'b' ? rst_palette_brighten(self->palette, words[i])
                   : kind == 'm' ? rst_palette_match(self->palette, words[i])
                                 : rst_palette_index_from_rgb(words[i]);
    }
    PyBuffer_Release(&buffer);
    return Py_NewRef(Py_None);
}

/* Python's records hold indices where the library's hold pointers. */

typedef struct indexed_texture {
    uint32_t index, opaque;
} indexed_texture;

typedef struct indexed_mapping {
    indexed_texture texture;
    rst_palette_point origin, row_end, column_end;
} indexed_mapping;

typedef struct indexed_span {
    int32_t y, left, right, shade, shade_step, uvw[3], uvw_step[3];
    indexed_texture texture;
    uint8_t fill, alpha;
} indexed_span;

/* A bad index gives no texels, which the library refuses. */
static rst_palette_texture find_texture(const Py_buffer *textures, indexed_texture texture)
{
    const uint32_t *texels = textures->buf;
    const bool exists = texture.index < ELEMENTS(*textures, uint32_t[TEXELS]);
    return (rst_palette_texture){exists ? texels + (size_t)texture.index * TEXELS : NULL,
                                 texture.opaque != 0};
}

typedef struct triangle_job {
    rasterizer_object *self;
    Py_buffer triangles, mappings, textures;
    size_t count;
    atomic_bool any_textured;
} triangle_job;

static void find_textured(void *argument, size_t chunk, int worker)
{
    (void)worker;
    triangle_job *job = argument;
    const rst_palette_triangle *triangles = job->triangles.buf;
    const size_t end = job->count - chunk * CHUNK < CHUNK ? job->count : (chunk + 1) * CHUNK;
    for (size_t i = chunk * CHUNK; i < end; i++) {
        if (triangles[i].fill == RST_PALETTE_TEXTURED) {
            job->any_textured = true;
            return;
        }
    }
}

static void link_mappings(void *argument, size_t chunk, int worker)
{
    (void)worker;
    const triangle_job *job = argument;
    rst_palette_triangle *copies = job->self->triangles;
    rst_palette_mapping *mappings = (rst_palette_mapping *)(copies + job->count);
    const size_t end = job->count - chunk * CHUNK < CHUNK ? job->count : (chunk + 1) * CHUNK;
    for (size_t i = chunk * CHUNK; i < end; i++) {
        copies[i] = ((const rst_palette_triangle *)job->triangles.buf)[i];
        uint32_t index;
        memcpy(&index, (const void *)&copies[i].mapping, sizeof index);
        copies[i].mapping = NULL;
        if (copies[i].fill == RST_PALETTE_TEXTURED &&
            index < ELEMENTS(job->mappings, indexed_mapping)) {
            const indexed_mapping *from = (const indexed_mapping *)job->mappings.buf + index;
            mappings[i] = (rst_palette_mapping){find_texture(&job->textures, from->texture),
                                                from->origin, from->row_end, from->column_end};
            copies[i].mapping = &mappings[i];
        }
    }
}

/* Untextured triangles are drawn from the array itself, since no pointer of theirs is read. */
static rst_result run_triangle_job(triangle_job *job)
{
    rasterizer_object *self = job->self;
    rst_context *ctx = self->context.ctx;
    const size_t chunks = (job->count + CHUNK - 1) / CHUNK;
    rst_parallel_for(ctx, chunks, find_textured, job);
    if (!job->any_textured) {
        return rst_palette_draw_triangles(self->palette, job->triangles.buf, job->count);
    }
    if (job->count > self->capacity) {
        rst_free(ctx, self->triangles);
        self->triangles =
            rst_alloc(ctx, job->count, sizeof(rst_palette_triangle) + sizeof(rst_palette_mapping));
        self->capacity = self->triangles ? job->count : 0;
        if (!self->triangles) {
            return rst_fail(ctx, RST_ERR_MEMORY, "out of memory");
        }
    }
    rst_parallel_for(ctx, chunks, link_mappings, job);
    return rst_palette_draw_triangles(self->palette, self->triangles, job->count);
}

static PyObject *draw_triangles(rasterizer_object *self, PyObject *arguments)
{
    triangle_job job = {self};
    if (!PyArg_ParseTuple(arguments, "y*y*y*", &job.triangles, &job.mappings, &job.textures)) {
        return NULL;
    }
    job.count = ELEMENTS(job.triangles, rst_palette_triangle);
    const bool done = RUN(self, run_triangle_job(&job));
    PyBuffer_Release(&job.triangles);
    PyBuffer_Release(&job.mappings);
    PyBuffer_Release(&job.textures);
    return none_if(done);
}

static rst_result run_spans(rst_palette *palette, const Py_buffer *spans, const Py_buffer *textures)
{
    rst_result result = RST_OK;
    for (size_t i = 0; result == RST_OK && i < ELEMENTS(*spans, indexed_span); i++) {
        const indexed_span *s = (const indexed_span *)spans->buf + i;
        const rst_palette_span span = {
            s->y,           s->left,       s->right,      s->fill,
            s->alpha,       s->shade,      s->shade_step, find_texture(textures, s->texture),
            s->uvw[0],      s->uvw[1],     s->uvw[2],     s->uvw_step[0],
            s->uvw_step[1], s->uvw_step[2]};
        result = rst_palette_draw_span(palette, &span);
    }
    return result;
}

static PyObject *draw_spans(rasterizer_object *self, PyObject *arguments)
{
    Py_buffer spans, textures;
    if (!PyArg_ParseTuple(arguments, "y*y*", &spans, &textures)) {
        return NULL;
    }
    const bool done = RUN(self, run_spans(self->palette, &spans, &textures));
    PyBuffer_Release(&spans);
    PyBuffer_Release(&textures);
    return none_if(done);
}

static PyObject *set_texture(rasterizer_object *self, PyObject *arguments)
{
    unsigned short number;
    rst_image image = {0};
    Py_buffer pixels;
    if (!PyArg_ParseTuple(arguments, "H(ii)y*", &number, &image.height, &image.width, &pixels)) {
        return NULL;
    }
    image.pixels = (int64_t)image.width * image.height == pixels.len / 4 ? pixels.buf : NULL;
    const bool done = RUN(self, rst_item_renderer_set_texture(self->items, number, &image));
    PyBuffer_Release(&pixels);
    return none_if(done);
}

/* An item, and the buffers that it borrows. All zeros can be released. */
typedef struct borrowed_item {
    rst_item item;
    rst_classic_model model;
    Py_buffer buffers[4];
} borrowed_item;

static bool borrow_item(PyObject *fields, borrowed_item *out)
{
    rst_item *item = &out->item;
    rst_palette_icon_desc *icon = &item->icon;
    Py_buffer *b = out->buffers;
    int outline, highlight;
    if (!PyArg_ParseTuple(fields, "iiii(ii)ppI(iii)ii(iii)y*y*y*y*", &icon->distance, &icon->pitch,
                          &icon->yaw, &icon->roll, &icon->shift_x, &icon->shift_y, &outline,
                          &highlight, &icon->shadow, &item->resize.x, &item->resize.y,
                          &item->resize.z, &item->ambient, &item->contrast, &item->light.x,
                          &item->light.y, &item->light.z, b, b + 1, b + 2, b + 3)) {
        return false;
    }
    icon->outline = outline;
    icon->highlight = highlight;
    out->model = (rst_classic_model){ELEMENTS(b[0], rst_palette_point),
                                     ELEMENTS(b[1], rst_classic_face), b[0].buf, b[1].buf};
    item->model = &out->model;
    item->recolors = b[2].buf;
    item->recolor_count = ELEMENTS(b[2], rst_replacement);
    item->retextures = b[3].buf;
    item->retexture_count = ELEMENTS(b[3], rst_replacement);
    return true;
}

static void release_item(borrowed_item *item)
{
    for (int i = 0; i < 4; i++) {
        PyBuffer_Release(&item->buffers[i]);
    }
}

static rst_result run_model(rasterizer_object *self, const rst_item *item,
                            const rst_palette_placement *placement)
{
    rst_palette_model *model;
    rst_result result = rst_item_light(self->items, item, &model);
    result = result ? result : rst_palette_draw_model(self->palette, model, placement);
    rst_palette_model_destroy(model);
    return result;
}

static PyObject *draw_model(rasterizer_object *self, PyObject *arguments)
{
    PyObject *fields;
    rst_palette_placement placement;
    borrowed_item item = {0};
    const bool done = PyArg_ParseTuple(arguments, "OO&", &fields, FILLED(placement)) &&
                      borrow_item(fields, &item) &&
                      RUN(self, run_model(self, &item.item, &placement));
    release_item(&item);
    return none_if(done);
}

/* Takes the fields of an item, of its `note_of` and of its `placeholder_of`. */
static PyObject *draw_icon(rasterizer_object *self, PyObject *arguments)
{
    PyObject *fields[3];
    borrowed_item items[3] = {0};
    uint32_t pixels[ICON_PIXELS];
    bool done = PyArg_ParseTuple(arguments, "O!OO", &PyTuple_Type, fields, fields + 1, fields + 2);
    for (int i = 0; done && i < 3; i++) {
        done = fields[i] == Py_None || borrow_item(fields[i], &items[i]);
    }
    items[0].item.note_of = items[1].item.model ? &items[1].item : NULL;
    items[0].item.placeholder_of = items[2].item.model ? &items[2].item : NULL;
    done = done && RUN(self, rst_item_draw_icon(self->items, &items[0].item, pixels));
    for (int i = 0; i < 3; i++) {
        release_item(&items[i]);
    }
    return done ? PyByteArray_FromStringAndSize((const char *)pixels, sizeof pixels) : NULL;
}

static PyObject *model_arrays(const rst_classic_model *model)
{
    return Py_BuildValue("y#y#", model->vertices,
                         (Py_ssize_t)(model->vertex_count * sizeof *model->vertices), model->faces,
                         (Py_ssize_t)(model->face_count * sizeof *model->faces));
}

/* From a path, or without one from bytes. */
static PyObject *load_model(PyObject *module, PyObject *arguments)
{
    (void)module;
    const char *path;
    Py_buffer data;
    if (!PyArg_ParseTuple(arguments, "yz*", &path, &data)) {
        return NULL;
    }
    struct {
        shared_context context;
    } loader;
    rst_classic_model *model = NULL;
    PyObject *arrays = NULL;
    if (context_open(&loader.context, 1)) {
        rst_context *ctx = loader.context.ctx;
        if (RUN(&loader, data.obj
                             ? rst_classic_model_decode(ctx, data.buf, (size_t)data.len, &model)
                             : rst_classic_model_load(ctx, path, &model))) {
            arrays = model_arrays(model);
            rst_free(ctx, model);
        }
    }
    context_close(&loader.context);
    PyBuffer_Release(&data);
    return arrays;
}

static PyObject *hash(PyObject *module, PyObject *arguments)
{
    (void)module;
    Py_buffer pixels;
    if (!PyArg_ParseTuple(arguments, "y*", &pixels)) {
        return NULL;
    }
    const uint64_t value = rst_palette_hash(pixels.buf, ELEMENTS(pixels, uint32_t));
    PyBuffer_Release(&pixels);
    return PyLong_FromUnsignedLongLong(value);
}

/* clang-format off */
#define METHOD(name) {#name, (PyCFunction)(name), METH_VARARGS}

static PyMethodDef methods[] = {
    METHOD(set_region), METHOD(set_offset), METHOD(set_zoom), METHOD(set_low_res), METHOD(center),
    METHOD(map_colors), METHOD(draw_triangles), METHOD(draw_spans), METHOD(draw_outline),
    METHOD(draw_shadow), METHOD(set_texture), METHOD(draw_model), METHOD(draw_icon), {NULL},
};
/* clang-format on */

static PyMethodDef functions[] = {METHOD(load_model), METHOD(hash), {NULL}};

static PyType_Spec spec = {
    .name = "rastrum._core.classic.Rasterizer",
    .basicsize = sizeof(rasterizer_object),
    .flags = Py_TPFLAGS_DEFAULT,
    .slots = (PyType_Slot[]){{Py_tp_new, create_rasterizer},
                             {Py_tp_dealloc, destroy_rasterizer},
                             {Py_tp_methods, methods},
                             {0}},
};

bool add_rasterizer_type(PyObject *module)
{
    PyObject *type = PyType_FromSpec(&spec);
    const bool added =
        type && PyModule_AddType(module, (PyTypeObject *)type) == 0 &&
        PyModule_AddFunctions(module, functions) == 0 &&
        PyModule_AddIntConstant(module, "TRIANGLE_BYTES", sizeof(rst_palette_triangle)) == 0;
    Py_XDECREF(type);
    return added;
}
