/* Gathers objects and property groups from a 3MF package's XML. */
#include "formats/3mf/3mf.h"
#include "formats/read/text.h"

#include <rastrum/math.h>

#include <math.h>
#include <stdio.h>

enum {
    MAX_EXTENSIONS = 64,
    MAX_CONSTITUENTS = 64, /* of a composite material */
    FAR = 65536            /* units; from here on a mesh is kept relative to its first vertex */
};

typedef struct document {
    mf_file *mf;
    rst_reader *reader;
    int64_t entry;
    mf_resource *current;
    size_t current_depth;
    size_t constituent_count; /* of the current composite materials */
    rst_vec4 constituents[MAX_CONSTITUENTS];
} document;

typedef enum record_kind {
    VERTEX,
    TRIANGLE,
    COLOR,
    UV,
    NO_RECORD
} record_kind;

/* One of the elements that come in millions. */
typedef struct record {
    record_kind kind;
    uint32_t paint_length;
    union {
        double numbers[3];
        rst_vec4 color;
        struct {
            uint32_t vertices[3];
            mf_properties properties;
            const char *paint;
        };
    };
} record;

mf_resource *rst_3mf_find(const mf_file *mf, mf_key key)
{
    return rst_memo_find(mf->reader, RST_MEMO_RESOURCE, &key, sizeof key, sizeof(mf_resource));
}

mf_resource *rst_3mf_find_near(const mf_file *mf, const mf_resource *neighbour, uint32_t id,
                               mf_kind kind)
{
    mf_resource *found =
        id == MF_NONE ? NULL : rst_3mf_find(mf, mf_key_of((int64_t)(neighbour->key >> 32), id));
    return found && found->kind == kind ? found : NULL;
}

static const char *skip_space(const char *text)
{
    while (*text && rst_ends_word(*text)) {
        text++;
    }
    return text;
}

uint32_t rst_3mf_index(const char *text)
{
    int64_t value = 0;
    text = text ? rst_parse_integer(skip_space(text), &value) : NULL;
    return text && rst_ends_word(*text) && value >= 0 && value < MF_HIDDEN ? (uint32_t)value
                                                                           : MF_NONE;
}

static uint32_t index_of(const char **attributes, const char *name)
{
    return rst_3mf_index(rst_xml_attribute(attributes, name));
}

/* Reads up to `most` numbers from a list, and returns how many. */
static size_t read_list(const char **attributes, const char *name, double *out, size_t most)
{
    const char *text = rst_xml_attribute(attributes, name);
    size_t count = 0;
    while (count < most && text && (text = rst_parse_number(skip_space(text), &out[count]))) {
        count++;
    }
    return count;
}

static float number_of(const char **attributes, const char *name, float otherwise, float most)
{
    double value = 0;
    return read_list(attributes, name, &value, 1) && value >= 0 ? (float)RST_MIN(value, most)
                                                                : otherwise;
}

static uint32_t to_index(double value)
{
    return value >= 0 && value < MF_HIDDEN ? (uint32_t)value : MF_NONE;
}

bool rst_3mf_color(const char *text, rst_vec4 *out)
{
    uint8_t bytes[4] = {0};
    size_t count = 0;
    for (const char *at = text && *text == '#' ? text + 1 : ""; count < 8; count++) {
        char c = rst_lower(at[count]);
        if (!rst_is_digit(c) && (c < 'a' || c > 'f')) {
            break;
        }
        bytes[count / 2] =
            (uint8_t)(bytes[count / 2] << 4 | (rst_is_digit(c) ? c - '0' : c - 'a' + 10));
    }
    const float *linear = rst_srgb_table();
    *out = count < 6 ? rst_model_plain_material(false).base_color
                     : (rst_vec4){linear[bytes[0]], linear[bytes[1]], linear[bytes[2]],
                                  count == 8 ? (float)bytes[3] / 255 : 1};
    return count >= 6;
}

static record_kind kind_of(const char *name)
{
    static const char *const names[] = {"vertex", "triangle", "color", "tex2coord"};
    int kind = 0;
    while (kind < NO_RECORD && (*name != *names[kind] || strcmp(name, names[kind]) != 0)) {
        kind++;
    }
    return (record_kind)kind;
}

/* Reads the attributes whose names are the `count` letters from `first` on. */
static bool parse_coordinates(const char **attributes, char first, unsigned count, double *out)
{
    unsigned found = 0;
    for (; *attributes; attributes += 2) {
        unsigned k = (unsigned)(**attributes - first);
        if (k < count && !(*attributes)[1] &&
            rst_parse_number(skip_space(attributes[1]), &out[k])) {
            found |= 1u << k;
        }
    }
    return found + 1 == 1u << count;
}

static void parse_triangle(const char **attributes, record *r)
{
    r->vertices[0] = r->vertices[1] = r->vertices[2] = MF_NONE;
    r->properties = (mf_properties){MF_NONE, {MF_NONE, MF_NONE, MF_NONE}};
    r->paint_length = 0;
    for (; *attributes; attributes += 2) {
        const char *name = *attributes;
        unsigned corner = name[0] ? (unsigned)(name[1] - '1') : 3;
        if (corner < 3 && !name[2] && (name[0] == 'v' || name[0] == 'p')) {
            (name[0] == 'v' ? r->vertices : r->properties.corners)[corner] =
                rst_3mf_index(attributes[1]);
        } else if (strcmp(name, "pid") == 0) {
            r->properties.group = rst_3mf_index(attributes[1]);
        } else if (strcmp(name, "paint_color") == 0 ||
                   strcmp(rst_xml_local_name(name), "mmu_segmentation") == 0) {
            r->paint = attributes[1];
            r->paint_length = (uint32_t)strlen(r->paint);
        }
    }
}

static bool parse_record(const char *name, const char **attributes, void *out)
{
    record *r = out;
    r->kind = kind_of(name);
    switch (r->kind) {
    case VERTEX:
        return parse_coordinates(attributes, 'x', 3, r->numbers);
    case TRIANGLE:
        parse_triangle(attributes, r);
        return true;
    case COLOR:
        rst_3mf_color(rst_xml_attribute(attributes, "color"), &r->color);
        return true;
    case UV:
        return parse_coordinates(attributes, 'u', 2, r->numbers);
    default:
        return false;
    }
}

static rst_result add_vertex(document *d, const double v[3])
{
    double *origin = d->current->origin;
    if (!d->current->positions.size) {
        double distance = fabs(v[0]) + fabs(v[1]) + fabs(v[2]);
        for (int k = 0; k < 3; k++) {
            origin[k] = distance > FAR && isfinite(distance) ? v[k] : 0;
        }
    }
    rst_vec3 position = {(float)(v[0] - origin[0]), (float)(v[1] - origin[1]),
                         (float)(v[2] - origin[2])};
    return rst_append(d->reader, &d->current->positions, &position, sizeof position);
}

rst_result rst_3mf_list_properties(mf_file *mf, mf_resource *object)
{
    while (object->properties.size < mf_triangle_count(object) * sizeof object->usual) {
        RST_TRY(rst_append(mf->reader, &object->properties, &object->usual, sizeof object->usual));
    }
    return RST_OK;
}

rst_result rst_3mf_add_triangle(mf_file *mf, mf_resource *object, const uint32_t vertices[3],
                                const mf_properties *properties)
{
    RST_TRY(RST_CHARGE(mf->reader, triangles, 1));
    if (object->properties.size || memcmp(properties, &object->usual, sizeof *properties) != 0) {
        RST_TRY(rst_3mf_list_properties(mf, object));
        RST_TRY(rst_append(mf->reader, &object->properties, properties, sizeof *properties));
    }
    return rst_append(mf->reader, &object->indices, vertices, 3 * sizeof *vertices);
}

static rst_result add_triangle(document *d, const record *r)
{
    mf_resource *object = d->current;
    size_t count = object->positions.size / sizeof(rst_vec3);
    for (int k = 0; k < 3; k++) {
        RST_EXPECT(d->reader, r->vertices[k] < count, "\"v%d\" is not one of the %zu vertices",
                   k + 1, count);
    }
    if (r->paint_length) {
        mf_paint paint = {mf_triangle_count(object), object->paint_text.size, r->paint_length};
        RST_TRY(rst_append(d->reader, &object->paints, &paint, sizeof paint));
        RST_TRY(rst_append(d->reader, &object->paint_text, r->paint, r->paint_length));
    }
    if (r->properties.corners[0] == MF_NONE) {
        return rst_3mf_add_triangle(d->mf, object, r->vertices, &object->usual);
    }
    mf_properties own = r->properties;
    own.group = own.group == MF_NONE ? object->usual.group : own.group;
    for (int k = 1; k < 3; k++) {
        own.corners[k] = own.corners[k] == MF_NONE ? own.corners[0] : own.corners[k];
    }
    return rst_3mf_add_triangle(d->mf, object, r->vertices, &own);
}

static rst_result add_record(void *user, const void *parsed)
{
    document *d = user;
    const record *r = parsed;
    switch (r->kind) {
    case VERTEX:
        return add_vertex(d, r->numbers);
    case TRIANGLE:
        return add_triangle(d, r);
    case COLOR:
        return rst_append(d->reader, &d->current->values, &r->color, sizeof r->color);
    default:
        return rst_append(d->reader, &d->current->values,
                          &(rst_vec2){(float)r->numbers[0], (float)(1 - r->numbers[1])},
                          sizeof(rst_vec2));
    }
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
    return rst_append(mf->reader, &mf->documents, &entry, sizeof entry);
}

static rst_result read_instance(document *d, const char **attributes, rst_buffer *list)
{
    const char *path = rst_xml_attribute(attributes, "path");
    int64_t entry = d->entry;
    RST_TRY(path && *path ? rst_zip_find(&d->mf->zip, path, &entry) : RST_OK);
    RST_EXPECT(d->reader, entry >= 0, "the archive lacks %.300s", path);
    RST_TRY(queue_document(d->mf, entry));
    RST_TRY(RST_CHARGE(d->reader, instances, 1));
    mf_instance instance = {mf_key_of(entry, index_of(attributes, "objectid")),
                            {1, 0, 0, 0, 1, 0, 0, 0, 1},
                            .hidden = rst_xml_attribute_is(attributes, "printable", "0")};
    const char *transform = rst_xml_attribute(attributes, "transform");
    RST_EXPECT(d->reader,
               !transform || !*transform ||
                   read_list(attributes, "transform", instance.transform, 12) == 12,
               "\"transform\" is not twelve numbers");
    return rst_append(d->reader, list, &instance, sizeof instance);
}

static void read_sampler(const char **attributes, mf_resource *texture)
{
    rst_model_sampler *sampler = &texture->map.sampler;
    for (int k = 0; k < 2; k++) {
        const char *name = k ? "tilestylev" : "tilestyleu";
        texture->clear_outside[k] = rst_xml_attribute_is(attributes, name, "none");
        bool clamps = texture->clear_outside[k] || rst_xml_attribute_is(attributes, name, "clamp");
        *(k ? &sampler->wrap_v : &sampler->wrap_u) =
            clamps                                             ? RST_MODEL_CLAMP
            : rst_xml_attribute_is(attributes, name, "mirror") ? RST_MODEL_MIRROR
                                                               : RST_MODEL_REPEAT;
    }
    sampler->magnify_nearest = sampler->minify_nearest =
        rst_xml_attribute_is(attributes, "filter", "nearest");
}

static rst_result read_layers(document *d, const char **attributes)
{
    mf_resource *group = d->current;
    double ids[MF_MAX_LAYERS + 1];
    group->layer_count = read_list(attributes, "pids", ids, RST_COUNT(ids));
    if (group->layer_count > MF_MAX_LAYERS) {
        return RST_FAIL(d->reader, RST_ERR_LIMIT, "multi-properties exceed the limit of %d layers",
                        MF_MAX_LAYERS);
    }
    const char *method = rst_xml_attribute(attributes, "blendmethods");
    for (size_t i = 0; i < group->layer_count; i++) {
        group->layers[i] = to_index(ids[i]);
        if (i && method) {
            method = skip_space(method);
            group->multiplies[i] = rst_after_prefix(method, "multiply") != NULL;
            method = rst_skip_word(method);
        }
    }
    return RST_OK;
}

static void read_constituents(document *d, const char **attributes)
{
    const mf_resource *base =
        rst_3mf_find_near(d->mf, d->current, index_of(attributes, "matid"), MF_COLORS);
    double indices[MAX_CONSTITUENTS];
    d->constituent_count = read_list(attributes, "matindices", indices, MAX_CONSTITUENTS);
    for (size_t i = 0; i < d->constituent_count; i++) {
        uint32_t index = to_index(indices[i]);
        d->constituents[i] = base && index < base->values.size / sizeof(rst_vec4)
                                 ? ((const rst_vec4 *)base->values.data)[index]
                                 : rst_model_plain_material(false).base_color;
    }
}

/* The mean of the constituents' colours, by their shares; equal ones if those are all zero. */
static rst_vec4 mix_composite(const document *d, const char **attributes)
{
    double shares[MAX_CONSTITUENTS];
    size_t count = read_list(attributes, "values", shares, d->constituent_count);
    double total = 0;
    for (size_t i = 0; i < d->constituent_count; i++) {
        shares[i] = i < count && shares[i] > 0 ? RST_MIN(shares[i], 1e9) : 0;
        total += shares[i];
    }
    rst_vec4 mix = {.w = 1};
    for (size_t i = 0; i < d->constituent_count; i++) {
        float share = (float)(total > 0 ? shares[i] / total : 1 / (double)d->constituent_count);
        mix.x += d->constituents[i].x * share;
        mix.y += d->constituents[i].y * share;
        mix.z += d->constituents[i].z * share;
    }
    return d->constituent_count ? mix : rst_model_plain_material(false).base_color;
}

static rst_result begin_resource(document *d, mf_kind kind, const rst_xml_element *element)
{
    const char **attributes = element->attributes;
    mf_file *mf = d->mf;
    mf_key key = mf_key_of(d->entry, index_of(attributes, "id"));
    RST_EXPECT(d->reader, !rst_3mf_find(mf, key), "two resources have the id %" PRIu32,
               (uint32_t)key);
    RST_TRY(RST_CHARGE(d->reader, unpacked_bytes, sizeof(mf_resource)));
    mf_resource *resource =
        rst_memo_get(d->reader, RST_MEMO_RESOURCE, &key, sizeof key, sizeof *resource);
    RST_NEED(d->reader, resource);
    const char *name = rst_xml_attribute(attributes, kind == MF_TEXTURE ? "path" : "name");
    uint32_t property = index_of(attributes, "pindex");
    property = property == MF_NONE ? 0 : property;
    *resource = (mf_resource){
        .key = key,
        .kind = kind,
        .name = rst_keep_name(d->reader, name, name ? strlen(name) : 0),
        .link = index_of(attributes, "texid"),
        .display = index_of(attributes, "displaypropertiesid"),
        .is_material = strstr(element->name, "materials") != NULL,
        .usual = {index_of(attributes, "pid"), {property, property, property}},
        /* Slicers keep modifiers, blockers and negative parts as such objects. */
        .hidden = rst_xml_attribute_is(attributes, "type", "other"),
    };
    *(mf->last ? &mf->last->next : &mf->first) = resource;
    mf->last = d->current = resource;
    d->current_depth = element->depth;
    RST_NEED(d->reader, resource->name);
    if (kind == MF_TEXTURE) {
        read_sampler(attributes, resource);
    } else if (kind == MF_COLORS) {
        read_constituents(d, attributes);
    }
    return kind == MF_LAYERS ? read_layers(d, attributes) : RST_OK;
}

static rst_result check_extensions(document *d, const char **attributes)
{
    static const char *const supported[] = {"/production/",   "/material/",    "/slice/",
                                            "/trianglesets/", "/beamlattice/", "/core/"};
    const char *prefix = rst_xml_attribute(attributes, "requiredextensions");
    for (size_t length = 0, count = 0; prefix && *(prefix = skip_space(prefix)); prefix += length) {
        RST_EXPECT(d->reader, ++count <= MAX_EXTENSIONS, "it requires more than %d extensions",
                   MAX_EXTENSIONS);
        length = (size_t)(rst_skip_word(prefix) - prefix);
        char name[64];
        snprintf(name, sizeof name, "xmlns:%.*s", (int)RST_MIN(length, 50), prefix);
        const char *uri = rst_xml_attribute(attributes, name);
        bool known = !uri;
        for (size_t i = 0; i < RST_COUNT(supported) && !known; i++) {
            known = strstr(uri, supported[i]) != NULL;
        }
        if (!known) {
            return RST_FAIL(d->reader, RST_ERR_UNSUPPORTED,
                            "it requires the 3MF extension %.200s, which is not supported", uri);
        }
    }
    return RST_OK;
}

static rst_result read_root(document *d, const char **attributes)
{
    static const struct {
        const char *name;
        double meters;
    } units[] = {
        {"micron", 1e-6}, {"centimeter", 0.01}, {"inch", 0.0254}, {"foot", 0.3048}, {"meter", 1}};
    for (size_t i = 0; i < RST_COUNT(units) && d->entry == d->mf->root; i++) {
        if (rst_xml_attribute_is(attributes, "unit", units[i].name)) {
            d->reader->model->meters_per_unit = units[i].meters;
        }
    }
    return check_extensions(d, attributes);
}

static mf_display read_display(const char *name, const char **attributes)
{
    if (strcmp(name, "translucent") == 0) {
        return (mf_display){.roughness = number_of(attributes, "roughness", 0, 1),
                            .transmission = 1,
                            .ior = RST_MAX(number_of(attributes, "refractiveindex", 1, 4), 1)};
    }
    mf_display display = {
        strcmp(name, "pbspecular") == 0, number_of(attributes, "metallicness", 0, 1),
        number_of(attributes, "roughness", 1 - number_of(attributes, "glossiness", 0, 1), 1)};
    const char *specular = rst_xml_attribute(attributes, "specularcolor");
    rst_3mf_color(specular ? specular : "#383838", &display.specular);
    return display;
}

/* An element inside the current resource. */
static rst_result read_member(document *d, rst_xml_element *element)
{
    static const mf_kind owners[] = {
        [VERTEX] = MF_OBJECT, [TRIANGLE] = MF_OBJECT, [COLOR] = MF_COLORS, [UV] = MF_UVS};
    mf_resource *owner = d->current;
    const char *name = element->name;
    const char **attributes = element->attributes;
    record_kind kind = kind_of(name);
    if (kind != NO_RECORD && owners[kind] == owner->kind) {
        record r;
        RST_EXPECT(d->reader, parse_record(name, attributes, &r),
                   "a coordinate of the %s is missing or not a number", name);
        element->is_record = true;
        return add_record(d, &r);
    }
    if (owner->kind == MF_OBJECT) {
        return strcmp(name, "component") == 0 ? read_instance(d, attributes, &owner->components)
                                              : rst_3mf_read_lattice(d->mf, owner, element);
    }
    if (owner->kind == MF_COLORS && (strcmp(name, "base") == 0 || strcmp(name, "composite") == 0)) {
        rst_vec4 color = mix_composite(d, attributes);
        if (*name == 'b') {
            rst_3mf_color(rst_xml_attribute(attributes, "displaycolor"), &color);
        }
        /* The consortium's own samples name the display properties here. */
        owner->display = owner->display == MF_NONE ? index_of(attributes, "displaypropertiesid")
                                                   : owner->display;
        return rst_append(d->reader, &owner->values, &color, sizeof color);
    }
    if (owner->kind == MF_LAYERS && strcmp(name, "multi") == 0) {
        double given[MF_MAX_LAYERS];
        size_t count = read_list(attributes, "pindices", given, owner->layer_count);
        for (size_t i = 0; i < owner->layer_count; i++) {
            RST_TRY(rst_append(d->reader, &owner->values,
                               &(uint32_t){i < count ? to_index(given[i]) : 0}, sizeof(uint32_t)));
        }
    } else if (owner->kind == MF_DISPLAY) {
        mf_display display = read_display(name, attributes);
        return rst_append(d->reader, &owner->values, &display, sizeof display);
    }
    return RST_OK;
}

static rst_result on_element(void *user, rst_xml_element *element)
{
    static const struct {
        const char *name;
        mf_kind kind;
    } resources[] = {
        {"object", MF_OBJECT},
        {"basematerials", MF_COLORS},
        {"compositematerials", MF_COLORS},
        {"colorgroup", MF_COLORS},
        {"texture2dgroup", MF_UVS},
        {"texture2d", MF_TEXTURE},
        {"multiproperties", MF_LAYERS},
        {"pbmetallicdisplayproperties", MF_DISPLAY},
        {"pbspeculardisplayproperties", MF_DISPLAY},
        {"translucentdisplayproperties", MF_DISPLAY},
    };
    document *d = user;
    if (d->current && element->depth > d->current_depth) {
        return read_member(d, element);
    }
    d->current = NULL;
    for (size_t i = 0; i < RST_COUNT(resources); i++) {
        if (strcmp(element->name, resources[i].name) == 0) {
            return begin_resource(d, resources[i].kind, element);
        }
    }
    if (strcmp(element->name, "item") == 0 && d->entry == d->mf->root) {
        return read_instance(d, element->attributes, &d->mf->items);
    }
    return element->depth == 1 ? read_root(d, element->attributes) : RST_OK;
}

rst_result rst_3mf_read_resources(mf_file *mf)
{
    RST_TRY(queue_document(mf, mf->root));
    for (size_t i = 0; i < mf->documents.size / sizeof(int64_t); i++) {
        document d = {mf, mf->reader, ((const int64_t *)mf->documents.data)[i]};
        RST_TRY(rst_xml_parse(
            &mf->zip, d.entry,
            &(rst_xml_handler){on_element, &d, parse_record, add_record, sizeof(record)}));
    }
    return RST_OK;
}
