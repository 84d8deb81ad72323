/* A model from arrays. It takes copies, so that nothing can change it behind the renderer. */
#include "binding.h"

#include <rastrum/math.h>

enum {
    POSITIONS,
    INDICES,
    NORMALS,
    UVS,
    COLORS,
    TEXTURE,
    MATRIX,
    ARRAY_COUNT,
};

/* MeshFields in _core.pyi. */
typedef struct mesh_fields {
    const char *name;
    Py_buffer arrays[ARRAY_COUNT];
    int topology, texture_width, texture_height, blend, unlit;
    rst_model_material material; /* the plain one, but for what the mesh says */
    double origin[3], translation[3];
} mesh_fields;

typedef struct builder {
    rst_model *model;
    rst_model_mesh *meshes;
    rst_model_part *parts;
    rst_model_node *nodes;
    rst_model_material *materials;
    rst_model_image *images;
    float linear[256]; /* by sRGB level */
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

static rst_vec4 linear_color(const builder *b, const uint8_t *rgba)
{
    return (rst_vec4){b->linear[rgba[0]], b->linear[rgba[1]], b->linear[rgba[2]],
                      (float)rgba[3] / 255};
}

static const rst_vec4 *keep_colors(builder *b, const Py_buffer *colors)
{
    size_t count = (size_t)colors->len / 4;
    rst_vec4 *kept = count ? allocate(b, count, sizeof *kept) : NULL;
    for (size_t i = 0; kept && i < count; i++) {
        kept[i] = linear_color(b, (const uint8_t *)colors->buf + 4 * i);
    }
    return kept;
}

static const rst_model_material *add_material(builder *b, const mesh_fields *from, size_t index)
{
    rst_model_material *material = &b->materials[index];
    *material = from->material;
    material->alpha_mode = from->blend ? RST_ALPHA_BLEND : RST_ALPHA_OPAQUE;
    material->unlit = from->unlit;
    if (from->arrays[TEXTURE].len) {
        rst_model_image *image = &b->images[b->model->image_count++];
        *image = (rst_model_image){.width = from->texture_width,
                                   .height = from->texture_height,
                                   .opaque = !from->blend,
                                   .pixels = keep_array(b, from, TEXTURE)};
        material->maps[RST_MAP_BASE_COLOR].image = image;
    }
    return material;
}

static void add_mesh(builder *b, const mesh_fields *from, size_t index)
{
    b->parts[index] = (rst_model_part){
        .topology = (rst_model_topology)from->topology,
        .vertex_count = (size_t)from->arrays[POSITIONS].len / sizeof(rst_vec3),
        .positions = keep_array(b, from, POSITIONS),
        .normals = keep_array(b, from, NORMALS),
        .uvs = {keep_array(b, from, UVS)},
        .colors = keep_colors(b, &from->arrays[COLORS]),
        .index_count = (size_t)from->arrays[INDICES].len / sizeof(uint32_t),
        .indices = keep_array(b, from, INDICES),
        .material = add_material(b, from, index),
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
    size_t count = (size_t)arrays[POSITIONS].len / sizeof(rst_vec3);
    return has_size(&arrays[NORMALS], count * sizeof(rst_vec3)) &&
           has_size(&arrays[UVS], count * sizeof(rst_vec2)) &&
           has_size(&arrays[COLORS], count * 4) && has_size(&arrays[MATRIX], sizeof(rst_mat4)) &&
           has_size(&arrays[TEXTURE], (size_t)4 * from->texture_width * from->texture_height);
}

/* Each may be None. */
static bool read_material(const builder *b, PyObject *color, PyObject *metallic,
                          PyObject *roughness, mesh_fields *into)
{
    rst_model_material *material = &into->material;
    *material = rst_model_plain_material(into->arrays[COLORS].len || into->arrays[TEXTURE].len);
    if (color != Py_None) {
        uint8_t rgba[4];
        if (!PyArg_Parse(color, "(bbbb)", &rgba[0], &rgba[1], &rgba[2], &rgba[3])) {
            return false;
        }
        material->base_color = linear_color(b, rgba);
    }
    return (metallic == Py_None || PyArg_Parse(metallic, "f", &material->metallic)) &&
           (roughness == Py_None || PyArg_Parse(roughness, "f", &material->roughness));
}

static bool read_mesh(builder *b, PyObject *fields, size_t index)
{
    mesh_fields from;
    Py_buffer *arrays = from.arrays;
    PyObject *color, *metallic, *roughness;
    if (!PyArg_ParseTuple(fields, "siz*z*z*z*z*z*z*(ii)OOOpp(ddd)(ddd)", &from.name, &from.topology,
                          &arrays[POSITIONS], &arrays[INDICES], &arrays[NORMALS], &arrays[UVS],
                          &arrays[COLORS], &arrays[TEXTURE], &arrays[MATRIX], &from.texture_height,
                          &from.texture_width, &color, &metallic, &roughness, &from.blend,
                          &from.unlit, &from.origin[0], &from.origin[1], &from.origin[2],
                          &from.translation[0], &from.translation[1], &from.translation[2])) {
        return false;
    }
    bool valid = sizes_agree(&from);
    if (!valid) {
        PyErr_SetString(PyExc_ValueError, "the sizes of a mesh's arrays do not agree");
    }
    valid = valid && read_material(b, color, metallic, roughness, &from);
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

static void start_model(builder *b, size_t count)
{
    rst_model *model = b->model;
    model->mesh_count = model->node_count = model->material_count = count;
    model->meshes = b->meshes = allocate(b, count, sizeof *b->meshes);
    model->nodes = b->nodes = allocate(b, count, sizeof *b->nodes);
    model->materials = b->materials = allocate(b, count, sizeof *b->materials);
    model->images = b->images = allocate(b, count, sizeof *b->images);
    b->parts = allocate(b, count, sizeof *b->parts);
    for (int i = 0; i < 256; i++) {
        b->linear[i] = (float)rst_srgb_to_linear(i / 255.0);
    }
}

bool build_model(model_object *self, PyObject *meshes, const double origin[3])
{
    if (rst_model_create(self->context.ctx, &self->model) != RST_OK) {
        return PyErr_NoMemory();
    }
    memcpy(self->model->origin, origin, sizeof self->model->origin);
    builder b = {self->model};
    size_t count = (size_t)PyTuple_Size(meshes);
    start_model(&b, count);
    for (size_t i = 0; i < count && !b.out_of_memory; i++) {
        if (!read_mesh(&b, PyTuple_GetItem(meshes, (Py_ssize_t)i), i)) {
            return false;
        }
    }
    if (b.out_of_memory) {
        return PyErr_NoMemory();
    }
    return context_enter(&self->context) &&
           context_leave(&self->context, rst_model_validate(self->context.ctx, self->model),
                         self->name);
}
