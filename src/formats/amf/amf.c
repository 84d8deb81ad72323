/* AMF (ISO/ASTM 52915): objects made of volumes, and constellations that place them. They are put
 * into X3D's graph, whose walk knows instances and limits. */
#include "formats/read/whole_text.h"
#include "formats/x3d/sax.h"
#include "formats/x3d/x3d.h"

#include <math.h>
#include <stdio.h>

#define UNCOLORED 0.8f /* what has no colour, beside something that has */

/* A colour's red is negative where there is none. */
static const rst_vec3 no_color = {-1};

typedef struct volume {
    x3d_node *shape, *geometry;
    const x3d_node *object;
    const char *material;
    rst_faces faces; /* with the vertices' colours */
    rst_face_attribute triangle_colors;
} volume;

typedef struct instance {
    x3d_node *transform;
    const char *target;
} instance;

typedef struct amf {
    x3d x;
    x3d_file objects, materials; /* two scopes of ids */
    x3d_node *item;              /* the open object, constellation or material */
    volume volume;               /* the open one, if it has a shape */
    instance instance;
    bool in_name;
    /* Of the open vertex, triangle or instance: by the order of `numbers`. */
    double values[6], channels[4];
    rst_vec3 color;
    rst_buffer positions, colors, corners, triangle_colors; /* of the open mesh and volume */
    rst_buffer items, volumes, instances;
    int owners[RST_SAX_MAX_DEPTH + 1]; /* the open elements */
} amf;

typedef enum element {
    OTHER,
    AMF,
    OBJECT,
    CONSTELLATION,
    MATERIAL,
    VERTICES,
    VERTEX,
    VOLUME,
    TRIANGLE,
    INSTANCE,
    COLOR,
    METADATA,
    TEXMAP,
} element;

static element element_of(const char *name)
{
    static const char *const names[] = {
        "",       "amf",      "object",   "constellation", "material", "vertices", "vertex",
        "volume", "triangle", "instance", "color",         "metadata", "texmap"};
    for (size_t i = AMF; i < RST_COUNT(names); i++) {
        if (rst_same_name(name, names[i])) {
            return (element)i;
        }
    }
    return OTHER;
}

static rst_result copy(amf *a, const char *text, const char **out)
{
    RST_NEED(a->x.reader, *out = rst_scratch_text(a->x.reader, text, strlen(text)));
    return RST_OK;
}

static rst_result set_text(amf *a, x3d_node *node, const char *field, const char *text)
{
    return rst_x3d_add_value(&a->x, node, field, text, strlen(text));
}

/* Fields are text. Whole millionths need no decimal point, which would depend on the locale. */
static rst_result set_numbers(amf *a, x3d_node *node, const char *field, const double *values,
                              size_t count)
{
    char text[4 * 32] = "";
    for (size_t i = 0; i < count; i++) {
        snprintf(text + strlen(text), 32, "%.0fe-6 ", RST_CLAMP(values[i], -1e15, 1e15) * 1e6);
    }
    return set_text(a, node, field, text);
}

static rst_result add_node(amf *a, x3d_node *parent, const char *type, x3d_node **out)
{
    RST_TRY(rst_x3d_new_node(&a->x, &a->objects, type, out));
    return rst_x3d_add_child(&a->x, parent, "children", *out);
}

static void read_unit(amf *a, const char *unit)
{
    static const struct {
        const char *name;
        double meters;
    } units[] = {{"inch", 0.0254}, {"feet", 0.3048}, {"meter", 1}, {"micron", 1e-6}};
    for (size_t i = 0; i < RST_COUNT(units); i++) {
        if (rst_same_name(unit, units[i].name)) {
            a->x.reader->model->meters_per_unit = units[i].meters;
        }
    }
}

static rst_result start_item(amf *a, element kind, const char *id)
{
    const bool material = kind == MATERIAL;
    RST_TRY(rst_x3d_new_node(&a->x, material ? &a->materials : &a->objects, "Group", &a->item));
    RST_TRY(rst_x3d_define(&a->x, a->item, id));
    a->item->name = "";
    return material ? RST_OK : rst_append(a->x.reader, &a->items, &a->item, sizeof(x3d_node *));
}

static rst_result start_element(void *user, const char *name, const char **attributes, size_t depth)
{
    amf *a = user;
    const element kind = a->owners[depth] = element_of(name);
    RST_EXPECT(a->x.reader, a->item || kind < VERTICES || kind > INSTANCE, "a <%s> is out of place",
               name);
    switch (kind) {
    case AMF:
        read_unit(a, rst_sax_attribute(attributes, "unit"));
        return RST_OK;
    case OBJECT:
    case CONSTELLATION:
    case MATERIAL:
        return start_item(a, kind, rst_sax_attribute(attributes, "id"));
    case VERTICES:
        a->positions.size = a->colors.size = 0;
        return RST_OK;
    case VOLUME:
        a->corners.size = a->triangle_colors.size = 0;
        RST_TRY(add_node(a, a->item, "Shape", &a->volume.shape));
        return copy(a, rst_sax_attribute(attributes, "materialid"), &a->volume.material);
    case INSTANCE:
        RST_TRY(copy(a, rst_sax_attribute(attributes, "objectid"), &a->instance.target));
        /* fall through */
    case VERTEX:
    case TRIANGLE:
        memset(a->values, 0, sizeof a->values);
        a->color = no_color;
        return RST_OK;
    case COLOR:
        memcpy(a->channels, (double[]){UNCOLORED, UNCOLORED, UNCOLORED, 1}, sizeof a->channels);
        return RST_OK;
    case METADATA:
        a->in_name = rst_same_name(rst_sax_attribute(attributes, "type"), "name");
        return RST_OK;
    case TEXMAP:
        return rst_warn(a->x.reader, "its textures are left out");
    default:
        return RST_OK;
    }
}

static rst_result read_number(amf *a, const char *name, const char *text, element owner)
{
    static const char *const numbers[] = {"x v1 deltax", "y v2 deltay", "z v3 deltaz",
                                          "rx",          "ry",          "rz"};
    static const char *const channels[] = {"r", "g", "b", "a"};
    for (size_t i = 0; owner == COLOR && i < RST_COUNT(channels); i++) {
        double value = 0; /* it may be a formula, and then stays as it is */
        const char *end = rst_same_name(name, channels[i]) ? rst_parse_number(text, &value) : NULL;
        a->channels[i] =
            end && !end[strspn(end, " \t\r\n")] ? RST_CLAMP(value, 0, 1) : a->channels[i];
    }
    for (size_t i = 0; owner != COLOR && i < RST_COUNT(numbers); i++) {
        RST_EXPECT(a->x.reader,
                   !rst_is_listed(numbers[i], name) || rst_parse_number(text, &a->values[i]),
                   "<%s> holds \"%.40s\", not a number", name, text);
    }
    return RST_OK;
}

static rst_result append(amf *a, rst_buffer *to, const void *value, size_t size)
{
    RST_TRY(RST_CHARGE(a->x.reader, unpacked_bytes, 2 * size)); /* it is copied once */
    return rst_append(a->x.reader, to, value, size);
}

/* A copy of records of three floats. It is empty if all are no_color. */
static rst_result freeze(amf *a, const rst_buffer *from, bool colors, rst_float_array *out)
{
    const rst_vec3 *records = from->data;
    const size_t count = from->size / sizeof *records;
    bool any = count && !colors;
    for (size_t i = 0; !any && i < count; i++) {
        any = records[i].x >= 0;
    }
    *out = (rst_float_array){.width = 3};
    if (any) {
        void *kept = rst_scratch(a->x.reader, count, sizeof *records);
        RST_NEED(a->x.reader, kept);
        *out = (rst_float_array){memcpy(kept, records, from->size), count, 3};
    }
    return RST_OK;
}

static rst_result end_triangle(amf *a)
{
    int32_t corners[4] = {0, 0, 0, -1};
    for (int k = 0; k < 3; k++) {
        RST_EXPECT(a->x.reader,
                   a->values[k] >= 0 && a->values[k] < (double)a->volume.faces.positions.count,
                   "a triangle names vertex %.0f of %zu", a->values[k],
                   a->volume.faces.positions.count);
        corners[k] = (int32_t)a->values[k];
    }
    RST_TRY(append(a, &a->corners, corners, sizeof corners));
    return append(a, &a->triangle_colors, &a->color, sizeof a->color);
}

static rst_result end_volume(amf *a)
{
    volume v = a->volume;
    a->volume.shape = NULL;
    if (!v.shape || !a->corners.size) {
        return RST_OK;
    }
    void *corners = rst_scratch(a->x.reader, a->corners.size, 1);
    RST_NEED(a->x.reader, corners);
    v.faces.corners = (rst_index_array){memcpy(corners, a->corners.data, a->corners.size),
                                        a->corners.size / sizeof(int32_t)};
    v.object = a->item;
    RST_TRY(freeze(a, &a->triangle_colors, true, &v.triangle_colors.values));
    RST_TRY(add_node(a, v.shape, "IndexedFaceSet", &v.geometry));
    return rst_append(a->x.reader, &a->volumes, &v, sizeof v);
}

/* It is turned about x, then y, then z, by degrees, and then moved. */
static rst_result end_instance(amf *a)
{
    x3d_node *node = NULL;
    RST_TRY(add_node(a, a->item, "Transform", &node));
    RST_TRY(set_numbers(a, node, "translation", a->values, 3));
    for (int axis = 2; axis >= 0; axis--) {
        if (a->values[3 + axis] != 0) {
            const double turn[4] = {axis == 0, axis == 1, axis == 2,
                                    a->values[3 + axis] * (M_PI / 180)};
            RST_TRY(add_node(a, node, "Transform", &node));
            RST_TRY(set_numbers(a, node, "rotation", turn, 4));
        }
    }
    a->instance.transform = node;
    return rst_append(a->x.reader, &a->instances, &a->instance, sizeof a->instance);
}

/* The volume or item that an element in `owner` describes, or NULL. */
static x3d_node *described(const amf *a, element owner)
{
    return owner == VOLUME                        ? a->volume.shape
           : owner >= OBJECT && owner <= MATERIAL ? a->item
                                                  : NULL;
}

static rst_result end_element(void *user, const char *name, const char *text, size_t depth)
{
    amf *a = user;
    const element owner = (element)a->owners[depth - 1];
    x3d_node *node = described(a, owner);
    switch (a->owners[depth]) {
    case VERTEX: {
        const rst_vec3 at = {(float)a->values[0], (float)a->values[1], (float)a->values[2]};
        RST_TRY(append(a, &a->positions, &at, sizeof at));
        return append(a, &a->colors, &a->color, sizeof a->color);
    }
    case VERTICES:
        RST_TRY(freeze(a, &a->positions, false, &a->volume.faces.positions));
        return freeze(a, &a->colors, true, &a->volume.faces.colors.values);
    case TRIANGLE:
        return end_triangle(a);
    case VOLUME:
        return end_volume(a);
    case INSTANCE:
        return end_instance(a);
    case COLOR:
        a->color = (rst_vec3){(float)a->channels[0], (float)a->channels[1], (float)a->channels[2]};
        return node ? set_numbers(a, node, "rgba", a->channels, 4) : RST_OK;
    case METADATA:
        RST_NEED(a->x.reader, !node || !a->in_name ||
                                  (node->name = rst_keep_name(a->x.reader, text, strlen(text))));
        return RST_OK;
    default:
        return read_number(a, name, text, owner);
    }
}

/* A triangle's colour wins over its vertices', and those over `rest`. Makes one for each corner. */
static rst_result paint(amf *a, volume *v, const double rest[3])
{
    const rst_index_array *corners = &v->faces.corners;
    const rst_float_array *by_vertex = &v->faces.colors.values,
                          *by_triangle = &v->triangle_colors.values;
    RST_TRY(RST_CHARGE(a->x.reader, unpacked_bytes, (uint64_t)corners->count * 16));
    float *colors = rst_scratch(a->x.reader, corners->count, 3 * sizeof(float));
    int32_t *indices = rst_scratch(a->x.reader, corners->count, sizeof(int32_t));
    RST_NEED(a->x.reader, colors && indices);
    const float otherwise[3] = {(float)rest[0], (float)rest[1], (float)rest[2]};
    for (size_t i = 0; i < corners->count; i++) {
        const size_t vertex = (size_t)corners->values[i];
        const float *color = otherwise;
        if (vertex < by_vertex->count && by_vertex->values[3 * vertex] >= 0) {
            color = by_vertex->values + 3 * vertex;
        }
        if (by_triangle->count && by_triangle->values[i / 4 * 3] >= 0) {
            color = by_triangle->values + i / 4 * 3;
        }
        memcpy(colors + 3 * i, color, 3 * sizeof *color);
        indices[i] = (int32_t)i;
    }
    v->faces.colors = (rst_face_attribute){{colors, corners->count, 3}, {indices, corners->count}};
    return RST_OK;
}

/* A volume's own colour wins over its object's, and that over its material's. */
static rst_result finish_volume(amf *a, volume *v)
{
    x3d_node *listed = NULL, *appearance = NULL, *material = NULL;
    RST_TRY(*v->material ? rst_x3d_find(&a->x, &a->materials, v->material, &listed) : RST_OK);
    double rgba[4] = {UNCOLORED, UNCOLORED, UNCOLORED, 1};
    if (rst_x3d_numbers(v->shape, "rgba", rgba, 4) || rst_x3d_numbers(v->object, "rgba", rgba, 4) ||
        rst_x3d_numbers(listed, "rgba", rgba, 4)) {
        RST_TRY(add_node(a, v->shape, "Appearance", &appearance));
        RST_TRY(add_node(a, appearance, "Material", &material));
        material->name = listed ? listed->name : "";
        RST_TRY(set_numbers(a, material, "diffuseColor", rgba, 3));
        /* Writers disagree on which end of alpha is clear, and nobody means an invisible part. */
        RST_TRY(
            set_numbers(a, material, "transparency", &(double){rgba[3] > 0 ? 1 - rgba[3] : 0}, 1));
    }
    v->geometry->faces = &v->faces;
    return v->faces.colors.values.count || v->triangle_colors.values.count ? paint(a, v, rgba)
                                                                           : RST_OK;
}

/* The scene is all that no constellation places. */
static rst_result build(amf *a)
{
    volume *volumes = a->volumes.data;
    for (size_t i = 0; i < a->volumes.size / sizeof *volumes; i++) {
        RST_TRY(finish_volume(a, &volumes[i]));
    }
    const instance *instances = a->instances.data;
    for (size_t i = 0; i < a->instances.size / sizeof *instances; i++) {
        x3d_node *target = NULL;
        RST_TRY(rst_x3d_find(&a->x, &a->objects, instances[i].target, &target));
        RST_TRY(target ? rst_x3d_add_child(&a->x, instances[i].transform, "children", target)
                       : RST_OK);
        RST_TRY(target && !*rst_x3d_text(target, "placed") ? set_text(a, target, "placed", "1")
                                                           : RST_OK);
    }
    x3d_node *root = NULL, *const *items = a->items.data;
    RST_TRY(rst_x3d_new_node(&a->x, &a->objects, "Group", &root));
    for (size_t i = 0; i < a->items.size / sizeof(x3d_node *); i++) {
        RST_TRY(*rst_x3d_text(items[i], "placed")
                    ? RST_OK
                    : rst_x3d_add_child(&a->x, root, "children", items[i]));
    }
    return rst_x3d_build(&a->x, root);
}

rst_read_fn rst_read_amf;

rst_result rst_read_amf(rst_reader *reader)
{
    char *text = NULL;
    size_t size = 0;
    RST_TRY(rst_read_whole_text(reader, &reader->source, &text, &size));
    reader->model->up = RST_MODEL_Z_UP;
    reader->model->meters_per_unit = 0.001;
    amf a = {{reader}};
    rst_result result =
        rst_sax_parse(reader, text, size, &(rst_sax_handler){start_element, end_element, &a});
    result = result == RST_OK ? build(&a) : result;
    rst_buffer *const buffers[] = {&a.positions, &a.colors,  &a.corners,  &a.triangle_colors,
                                   &a.items,     &a.volumes, &a.instances};
    for (size_t i = 0; i < RST_COUNT(buffers); i++) {
        rst_buffer_free(reader->ctx, buffers[i]);
    }
    return result;
}
