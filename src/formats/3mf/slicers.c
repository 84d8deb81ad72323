/* Reads what Bambu Studio, OrcaSlicer and PrusaSlicer keep beside the model: which parts are
 * printed, in which filament, and on which plate. */
#include "formats/3mf/3mf.h"
#include "formats/gltf/json.h"
#include "formats/read/text.h"

#include <stdio.h>

enum {
    MAX_FILAMENTS = 256,
    MAX_PLATES = 1000,
    MAX_SETTINGS_BYTES = 8 * 1024 * 1024, /* a hundred times the usual */
    MAX_COMPONENTS_SEARCHED = 4096,
};

/* PrusaSlicer's is a range of its object's triangles, and Bambu Studio's one of its components. */
typedef struct volume {
    uint32_t id, first, last, filament;
    const char *name;
    bool hidden;
} volume;

typedef enum scope {
    IN_NOTHING,
    IN_OBJECT,
    IN_VOLUME,
    IN_PLATE,
    IN_PLATE_INSTANCE,
} scope;

typedef struct settings {
    mf_file *mf;
    scope scopes[4]; /* by depth */
    mf_resource *object;
    size_t volume_index, triangles_done;
    volume volume;
    uint32_t object_id, instance_id;
} settings;

static rst_result add_filament(mf_file *mf, const char *text)
{
    rst_vec4 color;
    rst_3mf_color(text, &color);
    color.w = 1;
    return mf->filaments.size < MAX_FILAMENTS * sizeof color
               ? rst_append(mf->reader, &mf->filaments, &color, sizeof color)
               : RST_OK;
}

static rst_result read_bambu_filaments(mf_file *mf, const char *text)
{
    cJSON *root = cJSON_Parse(text);
    rst_result result =
        root ? RST_OK : RST_FAIL(mf->reader, RST_ERR_FORMAT, "the project's settings are damaged");
    for (const cJSON *item = json_first(root, "filament_colour"); item && result == RST_OK;
         item = item->next) {
        result = add_filament(mf, item->valuestring);
    }
    cJSON_Delete(root);
    return result;
}

/* Moves past the next item of a list such as `"";#FF8000`, and returns it; NULL after the last. */
static const char *next_item(const char **list)
{
    const char *item = *list;
    if (item) {
        const char *end = item + strcspn(item, ";\r\n");
        *list = *end == ';' ? end + 1 : NULL;
        item += strspn(item, " \"");
    }
    return item;
}

static const char *find_setting(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    return found ? found + strlen(key) : NULL;
}

/* An extruder's colour, where it has one, overrides its filament's. */
static rst_result read_prusa_filaments(mf_file *mf, const char *text)
{
    const char *extruders = find_setting(text, "; extruder_colour =");
    const char *filaments = find_setting(text, "; filament_colour =");
    while (extruders || filaments) {
        const char *extruder = next_item(&extruders);
        const char *filament = next_item(&filaments);
        RST_TRY(add_filament(mf, extruder && *extruder == '#' ? extruder : filament));
    }
    return RST_OK;
}

static rst_result read_filaments(mf_file *mf, const char *path,
                                 rst_result (*read)(mf_file *, const char *))
{
    int64_t entry = -1;
    RST_TRY(rst_zip_find(&mf->zip, path, &entry));
    if (entry < 0 || mf->filaments.size) {
        return RST_OK;
    }
    rst_bytes text;
    RST_TRY(rst_zip_unpack(&mf->zip, entry, &text));
    rst_result result = text.size > MAX_SETTINGS_BYTES
                            ? RST_FAIL(mf->reader, RST_ERR_FORMAT, "%s is too large", path)
                            : read(mf, (const char *)text.data);
    rst_free(mf->reader->ctx, text.data);
    return result;
}

static rst_result apply_to_triangles(settings *s)
{
    const volume *v = &s->volume;
    mf_resource *object = s->object;
    size_t count = mf_triangle_count(object);
    size_t first = v->first == MF_NONE ? 0 : v->first;
    size_t end = RST_MIN((uint64_t)v->last + 1, count);
    if (first == 0 && end == count) {
        object->hidden |= v->hidden;
        object->filament = v->filament ? v->filament : object->filament;
        return RST_OK;
    }
    if (!v->hidden && !v->filament) {
        return RST_OK;
    }
    RST_TRY(rst_3mf_list_properties(s->mf, object));
    mf_properties *properties = object->properties.data;
    RST_EXPECT(s->mf->reader, first >= end || (s->triangles_done += end - first) <= count,
               "volumes overlap");
    for (size_t i = first; i < end; i++) {
        if (v->hidden || properties[i].group == MF_NONE) {
            properties[i] = (mf_properties){v->hidden ? MF_HIDDEN : MF_FILAMENT, {v->filament}};
        }
    }
    return RST_OK;
}

/* Parts that share a mesh share its id, so the place in the list counts first. */
static void apply_to_component(const settings *s)
{
    mf_instance *components = s->object->components.data;
    size_t count = s->object->components.size / sizeof *components;
    size_t i = s->volume_index;
    if (i >= count || (uint32_t)components[i].object != s->volume.id) {
        count = RST_MIN(count, MAX_COMPONENTS_SEARCHED);
        for (i = 0; i < count && (uint32_t)components[i].object != s->volume.id; i++) {
        }
    }
    if (i < count) {
        components[i].hidden = s->volume.hidden;
        components[i].filament = s->volume.filament;
        components[i].name = s->volume.name;
    }
}

/* Build items are numbered from 0 for each object; under MF_NONE lies their count. */
static size_t *build_item(mf_file *mf, uint32_t object_id, uint32_t instance_id)
{
    const uint32_t key[] = {object_id, instance_id};
    return rst_memo_get(mf->reader, RST_MEMO_BUILD_ITEM, key, sizeof key, sizeof(size_t));
}

static rst_result number_build_items(mf_file *mf)
{
    const mf_instance *items = mf->items.data;
    for (size_t i = 0; i < mf->items.size / sizeof *items; i++) {
        size_t *count = build_item(mf, (uint32_t)items[i].object, MF_NONE);
        size_t *place =
            count ? build_item(mf, (uint32_t)items[i].object, (uint32_t)(*count)++) : NULL;
        RST_NEED(mf->reader, place);
        *place = i + 1;
    }
    return RST_OK;
}

/* Ends the scopes from a depth on. */
static rst_result leave(settings *s, size_t depth)
{
    scope inner = s->scopes[3];
    for (size_t i = depth; i < RST_COUNT(s->scopes); i++) {
        s->scopes[i] = IN_NOTHING;
    }
    if (inner == IN_PLATE_INSTANCE && depth <= 3 && s->instance_id != MF_NONE) {
        const size_t *place = build_item(s->mf, s->object_id, s->instance_id);
        RST_NEED(s->mf->reader, place);
        if (*place) {
            ((mf_instance *)s->mf->items.data)[*place - 1].plate =
                (uint32_t)(s->mf->plates.size / sizeof(char *));
        }
    } else if (inner == IN_VOLUME && depth <= 3) {
        if (s->object->components.size) {
            apply_to_component(s);
        }
        s->volume_index++;
        return s->object->components.size ? RST_OK : apply_to_triangles(s);
    }
    return RST_OK;
}

static rst_result read_metadata(settings *s, scope in, const char *key, const char *value)
{
    rst_reader *reader = s->mf->reader;
    bool of_model = in == IN_OBJECT || in == IN_VOLUME;
    uint32_t number = rst_3mf_index(value);
    const char **name = NULL;
    if (of_model && strcmp(key, "extruder") == 0) {
        *(in == IN_OBJECT ? &s->object->filament : &s->volume.filament) =
            number == MF_NONE ? 0 : number;
    } else if (of_model && strcmp(key, "name") == 0) {
        name = in == IN_OBJECT ? &s->object->name : &s->volume.name;
    } else if (in == IN_VOLUME &&
               (strcmp(key, "volume_type") == 0 || strcmp(key, "part_type") == 0)) {
        s->volume.hidden = strcmp(value, "ModelPart") != 0 && strcmp(value, "normal_part") != 0;
    } else if (in == IN_VOLUME && strcmp(key, "modifier") == 0) {
        s->volume.hidden |= number == 1;
    } else if (in == IN_PLATE && strcmp(key, "plater_name") == 0) {
        name = (const char **)s->mf->plates.data + s->mf->plates.size / sizeof *name - 1;
    } else if (in == IN_PLATE_INSTANCE && strcmp(key, "object_id") == 0) {
        s->object_id = number;
    } else if (in == IN_PLATE_INSTANCE && strcmp(key, "instance_id") == 0) {
        s->instance_id = number;
    }
    RST_NEED(reader, !name || !*value || (*name = rst_keep_name(reader, value, strlen(value))));
    return RST_OK;
}

static rst_result begin_plate(mf_file *mf)
{
    size_t count = mf->plates.size / sizeof(char *);
    RST_EXPECT(mf->reader, count < MAX_PLATES, "there are more than %d plates", MAX_PLATES);
    char text[32];
    const char *name = rst_keep_name(mf->reader, text,
                                     (size_t)snprintf(text, sizeof text, "Plate %zu", count + 1));
    RST_NEED(mf->reader, name);
    return rst_append(mf->reader, &mf->plates, (const void *)&name, sizeof name);
}

static rst_result on_element(void *user, rst_xml_element *element)
{
    settings *s = user;
    const char *name = element->name;
    const char **attributes = element->attributes;
    size_t depth = element->depth;
    RST_TRY(leave(s, depth));
    scope parent = depth <= RST_COUNT(s->scopes) ? s->scopes[depth - 1] : IN_NOTHING;
    const char *key = rst_xml_attribute(attributes, "key");
    const char *value = rst_xml_attribute(attributes, "value");
    uint32_t id = rst_3mf_index(rst_xml_attribute(attributes, "id"));
    if (key && value) {
        return read_metadata(s, parent, key, value);
    }
    if (depth == 2 && strcmp(name, "object") == 0) {
        s->object = rst_3mf_find(s->mf, mf_key_of(s->mf->root, id));
        s->scopes[2] = s->object && s->object->kind == MF_OBJECT ? IN_OBJECT : IN_NOTHING;
        s->volume_index = s->triangles_done = 0;
    } else if (depth == 2 && strcmp(name, "plate") == 0) {
        s->scopes[2] = IN_PLATE;
        return begin_plate(s->mf);
    } else if (parent == IN_OBJECT && (strcmp(name, "volume") == 0 || strcmp(name, "part") == 0)) {
        const char *role = rst_xml_attribute(attributes, "subtype");
        s->scopes[3] = IN_VOLUME;
        s->volume = (volume){id, rst_3mf_index(rst_xml_attribute(attributes, "firstid")),
                             rst_3mf_index(rst_xml_attribute(attributes, "lastid")),
                             .hidden = role && strcmp(role, "normal_part") != 0};
    } else if (parent == IN_PLATE && strcmp(name, "model_instance") == 0) {
        s->scopes[3] = IN_PLATE_INSTANCE;
        s->object_id = MF_NONE;
        s->instance_id = 0;
    }
    return RST_OK;
}

static rst_result read_model_settings(mf_file *mf)
{
    int64_t entry = -1;
    RST_TRY(rst_zip_find(&mf->zip, "Metadata/model_settings.config", &entry));
    RST_TRY(entry < 0 ? rst_zip_find(&mf->zip, "Metadata/Slic3r_PE_model.config", &entry) : RST_OK);
    if (entry < 0) {
        return RST_OK;
    }
    settings s = {mf};
    RST_TRY(number_build_items(mf));
    RST_TRY(rst_xml_parse(&mf->zip, entry, &(rst_xml_handler){on_element, &s}));
    return leave(&s, 0);
}

/* The model is worth a picture without its settings. */
static rst_result warn_of_damage(mf_file *mf, rst_result result)
{
    return result == RST_ERR_FORMAT ? rst_warn(mf->reader, "%s", rst_error_message(mf->reader->ctx))
                                    : result;
}

rst_result rst_3mf_read_slicer_settings(mf_file *mf)
{
    RST_TRY(warn_of_damage(
        mf, read_filaments(mf, "Metadata/project_settings.config", read_bambu_filaments)));
    RST_TRY(
        warn_of_damage(mf, read_filaments(mf, "Metadata/Slic3r_PE.config", read_prusa_filaments)));
    return warn_of_damage(mf, read_model_settings(mf));
}
