/* A model from arrays. It copies them, and borrows only images, which are immutable bytes. So
 * nothing can change it behind the renderer. */
#include "binding.h"

#include <rastrum/math.h>

#include <float.h>

enum {
    POSITIONS,
    INDICES,
    NORMALS,
    UVS,
    COLORS, /* linear floats, or sRGB bytes */
    MATRIX,
    ARRAY_COUNT,
};

/* MeshFields in _core.pyi. */
typedef struct mesh_fields {
    const char *name;
    int topology;
    Py_buffer arrays[ARRAY_COUNT];
    double origin[3], translation[3];
} mesh_fields;

typedef struct builder {
    rst_model *model;
    rst_model_mesh *meshes;
    rst_model_part *parts;
    rst_model_node *nodes;
    rst_model_material *materials;
    rst_model_image *images;
    bool out_of_memory;
} builder;

static void *allocate(builder *b, size_t count, size_t size)
{
    void *memory = rst_model_alloc(b->model, count, size);
    b->out_of_memory |= !memory;
    return memory;
}

static const void *keep(builder *b, const void *data, size_t size)
{
    void *copy = size ? allocate(b, size, 1) : NULL;
    return copy ? memcpy(copy, data, size) : NULL;
}

static const void *keep_array(builder *b, const mesh_fields *from, int which)
{
    return keep(b, from->arrays[which].buf, (size_t)from->arrays[which].len);
}

static size_t vertex_count(const mesh_fields *from)
{
    return (size_t)from->arrays[POSITIONS].len / sizeof(rst_vec3);
}

static const rst_vec4 *keep_colors(builder *b, const mesh_fields *from)
{
    const size_t count = vertex_count(from);
    if (!count || (size_t)from->arrays[COLORS].len != 4 * count) {
        return keep_array(b, from, COLORS);
    }
    const float *linear = rst_srgb_table();
    const uint8_t *rgba = from->arrays[COLORS].buf;
    rst_vec4 *kept = allocate(b, count, sizeof *kept);
    for (size_t i = 0; kept && i < count; i++, rgba += 4) {
        kept[i] =
            (rst_vec4){linear[rgba[0]], linear[rgba[1]], linear[rgba[2]], (float)rgba[3] / 255};
    }
    return kept;
}

static void add_mesh(builder *b, const mesh_fields *from, size_t index)
{
    b->parts[index] = (rst_model_part){
        .topology = (rst_model_topology)from->topology,
        .vertex_count = vertex_count(from),
        .positions = keep_array(b, from, POSITIONS),
        .normals = keep_array(b, from, NORMALS),
        .uvs = {keep_array(b, from, UVS)},
        .colors = keep_colors(b, from),
        .index_count = (size_t)from->arrays[INDICES].len / sizeof(uint32_t),
        .indices = keep_array(b, from, INDICES),
        .material = &b->materials[index],
    };
    rst_model_mesh *mesh = &b->meshes[index];
    *mesh = (rst_model_mesh){keep(b, from->name, strlen(from->name) + 1), 1, &b->parts[index]};
    memcpy(mesh->origin, from->origin, sizeof mesh->origin);

    rst_model_node *node = &b->nodes[index];
    *node = (rst_model_node)RST_MODEL_NODE_DEFAULT;
    node->name = mesh->name;
    node->mesh = mesh;
    node->matrix = keep_array(b, from, MATRIX);
    memcpy(node->translation, from->translation, sizeof node->translation);
}

static bool has_size(const Py_buffer *array, size_t size)
{
    return array->len == 0 || (size_t)array->len == size;
}

static bool sizes_agree(const mesh_fields *from)
{
    const Py_buffer *arrays = from->arrays;
    const size_t count = vertex_count(from);
    const bool agree = has_size(&arrays[NORMALS], count * sizeof(rst_vec3)) &&
                       has_size(&arrays[UVS], count * sizeof(rst_vec2)) &&
                       (has_size(&arrays[COLORS], count * 4) ||
                        has_size(&arrays[COLORS], count * sizeof(rst_vec4))) &&
                       has_size(&arrays[MATRIX], sizeof(rst_mat4));
    return agree || PyErr_Format(PyExc_ValueError, "the sizes of a mesh's arrays do not agree");
}

/* By the name of its factor, or of its map. */
static const rst_property_info *find_property(PyObject *key, bool is_map)
{
    const char *name = PyUnicode_AsUTF8AndSize(key, NULL);
    for (rst_property i = 0; name && i < RST_PROPERTY_COUNT; i++) {
        const rst_property_info *info = rst_property_describe(i);
        const char *known = is_map ? info->map_name : info->count ? info->name : NULL;
        if (known && strcmp(known, name) == 0) {
            return info;
        }
    }
    if (name) {
        succeeded(rst_fail(message_context(), RST_ERR_ARGUMENT, "a material has no %s '%.100s'",
                           is_map ? "map" : "factor", name));
    }
    return NULL;
}

static rst_result set_factor(const rst_property_info *info, Py_ssize_t count, const double *values,
                             rst_model_material *material)
{
    rst_context *ctx = message_context();
    if (count != info->count) {
        return rst_fail(ctx, RST_ERR_ARGUMENT, "%s takes %d number%s", info->name, info->count,
                        info->count > 1 ? "s" : "");
    }
    for (int i = 0; i < info->count; i++) {
        if (values[i] >= info->low && values[i] <= info->high) {
            ((float *)((char *)material + info->offset))[i] = (float)values[i];
        } else if (info->high < FLT_MAX) {
            return rst_fail(ctx, RST_ERR_ARGUMENT, "%s is %g, but must be from %g to %g",
                            info->name, values[i], info->low, info->high);
        } else {
            return rst_fail(ctx, RST_ERR_ARGUMENT, "%s is %g, but must be finite%s", info->name,
                            values[i], info->low >= 0 ? ", and not negative" : "");
        }
    }
    return RST_OK;
}

/* MaterialFields in _core.pyi. */
static bool read_material(const builder *b, PyObject *fields, rst_model_material *material)
{
    PyObject *factors, *maps, *key, *value;
    int colored, alpha_mode, unlit, double_sided;
    if (!PyArg_ParseTuple(fields, "pO!O!ipp", &colored, &PyDict_Type, &factors, &PyDict_Type, &maps,
                          &alpha_mode, &unlit, &double_sided)) {
        return false;
    }
    *material = rst_model_plain_material(colored);
    material->alpha_mode = (rst_alpha_mode)alpha_mode;
    material->unlit = unlit;
    material->double_sided = double_sided;
    for (Py_ssize_t at = 0; PyDict_Next(factors, &at, &key, &value);) {
        double values[5];
        const rst_property_info *info = find_property(key, false);
        const Py_ssize_t count = info ? read_numbers(value, info->name, values, COUNT(values)) : -1;
        if (count < 0 || !succeeded(set_factor(info, count, values, material))) {
            return false;
        }
    }
    for (Py_ssize_t at = 0; PyDict_Next(maps, &at, &key, &value);) {
        const rst_property_info *info = find_property(key, true);
        Py_ssize_t image;
        int is_table;
        if (!info || !PyArg_ParseTuple(value, "np", &image, &is_table)) {
            return false;
        }
        const rst_model_sampler table = {RST_MODEL_CLAMP, RST_MODEL_CLAMP, true, true,
                                         RST_MODEL_MIPMAPS_NONE};
        material->maps[info->map] =
            (rst_model_map){&b->images[image], is_table ? table : (rst_model_sampler){0}};
    }
    return true;
}

static bool read_mesh(builder *b, PyObject *fields, size_t index)
{
    mesh_fields from;
    Py_buffer *arrays = from.arrays;
    PyObject *material;
    if (!PyArg_ParseTuple(fields, "siz*z*z*z*z*z*O&O&O!", &from.name, &from.topology,
                          &arrays[POSITIONS], &arrays[INDICES], &arrays[NORMALS], &arrays[UVS],
                          &arrays[COLORS], &arrays[MATRIX], read_point, from.origin, read_point,
                          from.translation, &PyTuple_Type, &material)) {
        return false;
    }
    const bool valid = sizes_agree(&from) && read_material(b, material, &b->materials[index]);
    if (valid) {
        PyThreadState *python = PyEval_SaveThread();
        add_mesh(b, &from, index);
        PyEval_RestoreThread(python);
    }
    for (int i = 0; i < ARRAY_COUNT; i++) {
        PyBuffer_Release(&arrays[i]);
    }
    return valid;
}

static bool read_image(PyObject *fields, rst_model_image *image)
{
    PyObject *pixels;
    int opaque;
    *image = (rst_model_image){.name = ""};
    if (!PyArg_ParseTuple(fields, "Siip", &pixels, &image->height, &image->width, &opaque)) {
        return false;
    }
    image->pixels = (const uint8_t *)PyBytes_AsString(pixels);
    image->opaque = opaque;
    return PyBytes_Size(pixels) / 4 == (int64_t)image->width * image->height ||
           PyErr_Format(PyExc_ValueError, "an image's size does not agree with its pixels");
}

bool build_model(renderer_object *self, PyObject *meshes, PyObject *images, const double origin[3])
{
    if (rst_model_create(self->context.ctx, &self->model) != RST_OK) {
        return PyErr_NoMemory();
    }
    rst_model *model = self->model;
    builder b = {model};
    const size_t count = (size_t)PyTuple_Size(meshes);
    self->borrowed = Py_NewRef(images);
    memcpy(model->origin, origin, sizeof model->origin);
    model->mesh_count = model->node_count = model->material_count = count;
    model->image_count = (size_t)PyTuple_Size(images);
    model->meshes = b.meshes = allocate(&b, count, sizeof *b.meshes);
    model->nodes = b.nodes = allocate(&b, count, sizeof *b.nodes);
    model->materials = b.materials = allocate(&b, count, sizeof *b.materials);
    model->images = b.images = allocate(&b, model->image_count + 1, sizeof *b.images);
    b.parts = allocate(&b, count, sizeof *b.parts);
    bool valid = true;
    for (size_t i = 0; valid && i < model->image_count && !b.out_of_memory; i++) {
        valid = read_image(PyTuple_GetItem(images, (Py_ssize_t)i), &b.images[i]);
    }
    for (size_t i = 0; valid && i < count && !b.out_of_memory; i++) {
        valid = read_mesh(&b, PyTuple_GetItem(meshes, (Py_ssize_t)i), i);
    }
    return valid && allocated(!b.out_of_memory) && context_enter(&self->context) &&
           context_leave(&self->context, rst_model_validate(self->context.ctx, model), self->name);
}
