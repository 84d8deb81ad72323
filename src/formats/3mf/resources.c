/* Gathers objects, colours and textures from a 3MF package's XML. */
#include "formats/3mf/3mf.h"
#include "formats/read/text.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_EXTENSIONS = 64,
    FAR = 65536 /* units; from here on a mesh is kept relative to its first vertex */
};

typedef struct document {
    mf_file *mf;
    rst_reader *reader;
    int64_t entry;
    bool is_root;
    mf_resource *current;
    uint32_t first_triangle, last_triangle; /* of a slicer's current volume */
} document;

static const char *skip_space(const char *text)
{
    while (*text && rst_ends_word(*text)) {
        text++;
    }
    return text;
}

/* MF_NONE if the attribute is missing or no index. */
static uint32_t index_of(const char **attributes, const char *name)
{
    const char *text = rst_attribute(attributes, name);
    int64_t value = 0;
    text = text ? rst_parse_integer(skip_space(text), &value) : NULL;
    return text && rst_ends_word(*text) && value >= 0 && value < MF_NONE ? (uint32_t)value
                                                                         : MF_NONE;
}

static rst_result read_numbers(document *d, const char **attributes, const char *name, double *out,
                               size_t count)
{
    const char *text = rst_attribute(attributes, name);
    for (size_t i = 0; i < count && text; i++) {
        text = rst_parse_number(skip_space(text), &out[i]);
    }
    RST_EXPECT(d->reader, text, "\"%s\" is missing or not a number", name);
    return RST_OK;
}

static rst_result append(document *d, rst_buffer *buffer, const void *value, size_t size)
{
    void *slot = rst_buffer_push(d->reader->ctx, buffer, size);
    RST_NEED(d->reader, slot);
    memcpy(slot, value, size);
    return RST_OK;
}

static rst_result read_vertex(document *d, const char **attributes)
{
    static const char *const names[] = {"x", "y", "z"};
    double v[3];
    for (int k = 0; k < 3; k++) {
        RST_TRY(read_numbers(d, attributes, names[k], &v[k], 1));
    }
    double *origin = d->current->origin;
    double distance = fabs(v[0]) + fabs(v[1]) + fabs(v[2]);
    if (!d->current->positions.size && distance > FAR && isfinite(distance)) {
        memcpy(origin, v, sizeof v);
    }
    rst_vec3 position = {(float)(v[0] - origin[0]), (float)(v[1] - origin[1]),
                         (float)(v[2] - origin[2])};
    return append(d, &d->current->positions, &position, sizeof position);
}

static rst_result read_triangle(document *d, const char **attributes)
{
    static const char *const vertices[] = {"v1", "v2", "v3"};
    static const char *const property_names[] = {"p1", "p2", "p3"};
    mf_resource *object = d->current;
    size_t count = object->positions.size / sizeof(rst_vec3);
    uint32_t indices[3];
    for (int k = 0; k < 3; k++) {
        indices[k] = index_of(attributes, vertices[k]);
        RST_EXPECT(d->reader, indices[k] < count, "\"%s\" is not one of the %zu vertices",
                   vertices[k], count);
    }
    RST_TRY(RST_CHARGE(d->reader, triangles, 1));
    if (attributes[6]) { /* there are more than three */
        mf_properties properties = {index_of(attributes, "pid"),
                                    .triangle = (uint32_t)(object->indices.size / sizeof indices)};
        properties.group =
            properties.group == MF_NONE ? object->properties.group : properties.group;
        for (int k = 0; k < 3; k++) {
            uint32_t property = index_of(attributes, property_names[k]);
            properties.corners[k] = property == MF_NONE && k ? properties.corners[0] : property;
        }
        if (properties.corners[0] != MF_NONE) {
            RST_TRY(append(d, &object->triangle_properties, &properties, sizeof properties));
        }
    }
    return append(d, &object->indices, indices, sizeof indices);
}

static rst_result queue_document(mf_file *mf, int64_t entry)
{
    bool *queued =
        rst_memo_get(mf->reader, RST_MEMO_DOCUMENT, &entry, sizeof entry, sizeof *queued);
    RST_NEED(mf->reader, queued);
    if (*queued) {
        return RST_OK;
    }
    *queued = true;
    int64_t *entries = rst_buffer_push(mf->reader->ctx, &mf->documents, sizeof entry);
    RST_NEED(mf->reader, entries);
    *entries = entry;
    return RST_OK;
}

static rst_result read_instance(document *d, const char **attributes, rst_buffer *list)
{
    const char *path = rst_attribute(attributes, "path");
    int64_t entry = d->entry;
    RST_TRY(path && *path ? rst_package_find(&d->mf->package, path, &entry) : RST_OK);
    RST_EXPECT(d->reader, entry >= 0, "the archive lacks %.300s", path);
    RST_TRY(queue_document(d->mf, entry));
    RST_TRY(RST_CHARGE(d->reader, instances, 1));
    mf_instance instance = {mf_key_of(entry, index_of(attributes, "objectid")),
                            {1, 0, 0, 0, 1, 0, 0, 0, 1}};
    const char *transform = rst_attribute(attributes, "transform");
    if (transform && *transform) {
        RST_TRY(read_numbers(d, attributes, "transform", instance.transform, 12));
    }
    return append(d, list, &instance, sizeof instance);
}

/* #RRGGBB; an alpha after it is ignored, as many exporters write 00 for opaque. */
static rst_result read_color(document *d, const char *text)
{
    char digits[7] = "";
    strncat(digits, text && *text == '#' ? text + 1 : "", 6);
    bool valid = strspn(digits, "0123456789abcdefABCDEF") == 6;
    long rgb = valid ? strtol(digits, NULL, 16) : 0xcbcbcb;
    rst_vec4 color = {(float)(rgb >> 16) / 255, (float)(rgb >> 8 & 255) / 255,
                      (float)(rgb & 255) / 255, 1};
    return append(d, &d->current->values, &color, sizeof color);
}

static rst_result read_uv(document *d, const char **attributes)
{
    double u = 0;
    double v = 0;
    RST_TRY(read_numbers(d, attributes, "u", &u, 1));
    RST_TRY(read_numbers(d, attributes, "v", &v, 1));
    return append(d, &d->current->values, &(rst_vec2){(float)u, (float)(1 - v)}, sizeof(rst_vec2));
}

static bool attribute_is(const char **attributes, const char *name, const char *value)
{
    const char *text = rst_attribute(attributes, name);
    return text && strcmp(text, value) == 0;
}

static rst_model_wrap wrap_of(const char **attributes, const char *name)
{
    return attribute_is(attributes, name, "mirror") ? RST_MODEL_MIRROR
           : attribute_is(attributes, name, "clamp") || attribute_is(attributes, name, "none")
               ? RST_MODEL_CLAMP
               : RST_MODEL_REPEAT;
}

static rst_result begin_resource(document *d, mf_kind kind, const char **attributes)
{
    const char *name = rst_attribute(attributes, kind == MF_TEXTURE ? "path" : "name");
    uint32_t property = index_of(attributes, "pindex");
    property = property == MF_NONE ? 0 : property;
    mf_resource resource = {
        .key = mf_key_of(d->entry, index_of(attributes, "id")),
        .kind = kind,
        .name = rst_keep_name(d->reader, name, name ? strlen(name) : 0),
        .link = index_of(attributes, kind == MF_LAYERS ? "pids" : "texid"),
        .map.sampler = {wrap_of(attributes, "tilestyleu"), wrap_of(attributes, "tilestylev")},
        .properties = {index_of(attributes, "pid"), {property, property, property}},
        /* Slicers keep modifiers, blockers and negative parts as such objects. */
        .hidden = attribute_is(attributes, "type", "other"),
    };
    RST_NEED(d->reader, resource.name);
    RST_TRY(RST_CHARGE(d->reader, unpacked_bytes, sizeof resource));
    rst_buffer *all = &d->mf->resources;
    RST_TRY(append(d, all, &resource, sizeof resource));
    d->current = (mf_resource *)((char *)all->data + all->size) - 1;
    return RST_OK;
}

static rst_result check_extensions(document *d, const char **attributes)
{
    const char *prefix = rst_attribute(attributes, "requiredextensions");
    for (size_t length = 0, count = 0; prefix && *(prefix = skip_space(prefix)); prefix += length) {
        RST_EXPECT(d->reader, ++count <= MAX_EXTENSIONS, "it requires more than %d extensions",
                   MAX_EXTENSIONS);
        length = (size_t)(rst_skip_word(prefix) - prefix);
        char name[64] = "";
        strncat(name, prefix, RST_MIN(length, sizeof name - 1));
        const char *uri = rst_attribute(attributes, name);
        if (uri && !strstr(uri, "/production/") && !strstr(uri, "/material/") &&
            !strstr(uri, "/slice/") && !strstr(uri, "/trianglesets/")) {
            return RST_FAIL(d->reader, RST_ERR_UNSUPPORTED,
                            "it requires the 3MF extension %.200s, which is not supported", uri);
        }
    }
    return RST_OK;
}

static rst_result read_root_tag(document *d, const char **attributes)
{
    static const struct {
        const char *name;
        double meters;
    } units[] = {
        {"micron", 1e-6}, {"centimeter", 0.01}, {"inch", 0.0254}, {"foot", 0.3048}, {"meter", 1}};
    for (size_t i = 0; i < RST_COUNT(units) && d->is_root; i++) {
        if (attribute_is(attributes, "unit", units[i].name)) {
            d->reader->model->meters_per_unit = units[i].meters;
        }
    }
    return check_extensions(d, attributes);
}

static rst_result read_member(document *d, const char *tag, const char **attributes, bool *known)
{
    mf_kind kind = d->current->kind;
    if (kind == MF_OBJECT && strcmp(tag, "triangle") == 0) {
        return read_triangle(d, attributes);
    }
    if (kind == MF_OBJECT && strcmp(tag, "vertex") == 0) {
        return read_vertex(d, attributes);
    }
    if (kind == MF_OBJECT && strcmp(tag, "component") == 0) {
        return read_instance(d, attributes, &d->current->components);
    }
    if (kind == MF_COLORS && (strcmp(tag, "base") == 0 || strcmp(tag, "color") == 0)) {
        return read_color(d, rst_attribute(attributes, *tag == 'b' ? "displaycolor" : "color"));
    }
    if (kind == MF_UVS && strcmp(tag, "tex2coord") == 0) {
        return read_uv(d, attributes);
    }
    if (kind == MF_LAYERS && strcmp(tag, "multi") == 0) {
        uint32_t index = index_of(attributes, "pindices");
        return append(d, &d->current->values, &index, sizeof index);
    }
    *known = false;
    return RST_OK;
}

static rst_result on_model_tag(void *argument, const char *tag, const char **attributes)
{
    static const struct {
        const char *tag;
        mf_kind kind;
    } resources[] = {{"object", MF_OBJECT},     {"basematerials", MF_COLORS},
                     {"colorgroup", MF_COLORS}, {"texture2dgroup", MF_UVS},
                     {"texture2d", MF_TEXTURE}, {"multiproperties", MF_LAYERS}};
    document *d = argument;
    bool known = d->current != NULL;
    RST_TRY(known ? read_member(d, tag, attributes, &known) : RST_OK);
    if (known) {
        return RST_OK;
    }
    for (size_t i = 0; i < RST_COUNT(resources); i++) {
        if (strcmp(tag, resources[i].tag) == 0) {
            return begin_resource(d, resources[i].kind, attributes);
        }
    }
    if (strcmp(tag, "slicestack") == 0) {
        d->current = NULL; /* it has vertices of its own */
    }
    if (strcmp(tag, "item") == 0 && d->is_root) {
        return read_instance(d, attributes, &d->mf->items);
    }
    return strcmp(tag, "model") == 0 ? read_root_tag(d, attributes) : RST_OK;
}

/* PrusaSlicer keeps modifiers in the object's mesh, and lists them in a file of its own. */
static rst_result on_volume_tag(void *argument, const char *tag, const char **attributes)
{
    document *d = argument;
    if (strcmp(tag, "object") == 0) {
        d->current = rst_3mf_find(d->mf, mf_key_of(d->entry, index_of(attributes, "id")));
    } else if (strcmp(tag, "volume") == 0) {
        d->first_triangle = index_of(attributes, "firstid");
        d->last_triangle = index_of(attributes, "lastid");
    } else if (d->current && attribute_is(attributes, "key", "volume_type") &&
               !attribute_is(attributes, "value", "ModelPart")) {
        uint32_t *indices = d->current->indices.data;
        size_t count = d->current->indices.size / (3 * sizeof *indices);
        for (size_t i = d->first_triangle; i <= d->last_triangle && i < count; i++) {
            if (indices[3 * i] == MF_NONE) {
                break; /* volumes do not overlap */
            }
            indices[3 * i] = MF_NONE;
        }
    }
    return RST_OK;
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const mf_key *)a > *(const mf_key *)b) - (*(const mf_key *)a < *(const mf_key *)b);
}

mf_resource *rst_3mf_find(const mf_file *mf, mf_key key)
{
    size_t count = mf->resources.size / sizeof(mf_resource);
    return count ? bsearch(&key, mf->resources.data, count, sizeof(mf_resource), compare_keys)
                 : NULL;
}

rst_result rst_3mf_read_resources(mf_file *mf, int64_t root)
{
    RST_TRY(queue_document(mf, root));
    for (size_t i = 0; i < mf->documents.size / sizeof root; i++) {
        document d = {mf, mf->reader, ((const int64_t *)mf->documents.data)[i], i == 0};
        RST_TRY(rst_package_parse(&mf->package, d.entry, on_model_tag, &d));
    }
    mf_resource *all = mf->resources.data;
    size_t count = mf->resources.size / sizeof *all;
    RST_EXPECT(mf->reader, count, "the file holds no geometry");
    qsort(all, count, sizeof *all, compare_keys);
    for (size_t i = 1; i < count; i++) {
        RST_EXPECT(mf->reader, all[i - 1].key != all[i].key, "two resources have the id %" PRIu32,
                   (uint32_t)all[i].key);
    }
    int64_t volumes = -1;
    RST_TRY(rst_package_find(&mf->package, "Metadata/Slic3r_PE_model.config", &volumes));
    document d = {mf, mf->reader, root, .first_triangle = MF_NONE};
    rst_result result =
        volumes < 0 ? RST_OK : rst_package_parse(&mf->package, volumes, on_volume_tag, &d);
    return result == RST_ERR_FORMAT ? rst_warn(mf->reader, "%s", rst_error_message(mf->reader->ctx))
                                    : result;
}
