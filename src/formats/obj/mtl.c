/* Reads MTL files, and maps their Phong materials onto metallic-roughness. */
#include "formats/obj/obj.h"
#include "formats/read/parts.h"
#include "formats/read/textures.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LIBRARIES = 1000,
    MAX_OPTION_BYTES = 200,     /* bytes after a file name */
    MAX_COMPARED_LOOSELY = 256, /* materials */
    IMAGES_PER_MATERIAL = 9     /* six files, and three derived from them */
};

typedef enum property {
    KD,
    KE,
    NS,
    NI,
    D,
    TR,
    PR,
    PM,
    MAP_KD,
    MAP_KA,
    MAP_D,
    MAP_KE,
    MAP_BUMP,
    MAP_PR,
    MAP_PM,
    PROPERTIES
} property;

typedef struct definition {
    const char *name;
    const char *folder;            /* of its file, as the model names it; "" or ends with a slash */
    const char *lines[PROPERTIES]; /* what follows the keyword, or NULL */
    size_t order;
    const rst_model_material *material; /* once used */
} definition;

/* The length of a line's text, without a comment. "Material #25" is a name, so only a lone # starts
 * one. */
static size_t length_before_comment(const char *text, size_t length)
{
    for (size_t i = 1; i + 1 < length; i++) {
        if (text[i] == '#' && rst_ends_word(text[i - 1]) && rst_ends_word(text[i + 1])) {
            length = i;
        }
    }
    while (length && rst_ends_word(text[length - 1])) {
        length--;
    }
    return length;
}

static void record_property(definition *material, const char *line)
{
    static const struct {
        const char *keyword;
        property property;
    } keywords[] = {
        {"Kd", KD},         {"Ke", KE},         {"Ns", NS},           {"Ni", NI},
        {"d", D},           {"Tr", TR},         {"Pr", PR},           {"Pm", PM},
        {"map_Kd", MAP_KD}, {"map_d", MAP_D},   {"map_Ke", MAP_KE},   {"map_bump", MAP_BUMP},
        {"bump", MAP_BUMP}, {"norm", MAP_BUMP}, {"map_Kn", MAP_BUMP}, {"map_Pr", MAP_PR},
        {"map_Pm", MAP_PM}, {"map_Ka", MAP_KA},
    };
    for (size_t i = 0; i < RST_COUNT(keywords); i++) {
        const char *rest = rst_after_word(line, keywords[i].keyword);
        if (rest && !rst_is_line_end(*rest)) {
            material->lines[keywords[i].property] = rest;
        }
    }
}

static rst_result parse_library(obj_library *library, rst_source *source, const char *path)
{
    rst_reader *reader = library->reader;
    bool *parsed = rst_memo_get(reader, RST_MEMO_LIBRARY, source->file.identity,
                                sizeof source->file.identity, sizeof *parsed);
    RST_NEED(reader, parsed);
    if (*parsed) {
        return RST_OK;
    }
    *parsed = true;
    RST_TRY(RST_CHARGE(reader, file_bytes, source->size));
    RST_TRY(rst_convert_utf16(reader, source));
    RST_NEED(reader, source->size < SIZE_MAX / 2);
    size_t size = (size_t)source->size;
    size_t folder_length = strlen(path);
    while (folder_length && !strchr("/\\", path[folder_length - 1])) {
        folder_length--;
    }
    const char *folder = rst_scratch_text(reader, path, folder_length);
    char *text = rst_scratch(reader, size + 1 + RST_TEXT_PADDING, 1);
    RST_NEED(reader, text && folder);
    RST_EXPECT(reader, rst_source_read(source, 0, size, text), "cannot read all of the file");
    memset(text + size, '\n', 1 + RST_TEXT_PADDING);
    const char *end = text + size + 1;
    const char *after_mark = rst_after_prefix(text, "\xef\xbb\xbf");

    definition *current = NULL;
    for (const char *at = rst_skip_blanks(after_mark ? after_mark : text, end); at < end;
         at = rst_next_line(at, end)) {
        const char *name = rst_after_word(at, "newmtl");
        if (name) {
            name = rst_scratch_text(reader, name, rst_rest_of_line(name));
            current = rst_buffer_push(reader->ctx, &library->definitions, sizeof *current);
            RST_NEED(reader, name && current);
            *current = (definition){name, folder, .order = library->definitions.size};
        } else if (current) {
            record_property(current, at);
        }
    }
    return RST_OK;
}

static bool is_quoted(const char *text, size_t length)
{
    return length >= 2 && text[0] == '"' && text[length - 1] == '"';
}

static char *unquoted(rst_reader *reader, const char *text, size_t length)
{
    bool quoted = is_quoted(text, length);
    return rst_scratch_text(reader, text + quoted, length - 2 * (size_t)quoted);
}

/* RST_ERR_IO if the file is not to be had. */
static rst_result read_file(obj_library *library, const char *name, size_t length)
{
    const char *path = unquoted(library->reader, name, length);
    RST_NEED(library->reader, path);
    rst_source source;
    rst_result result = rst_open_reference(library->reader, path, &source);
    if (result == RST_OK) {
        result =
            rst_name_failure(library->reader->ctx, parse_library(library, &source, path), path);
    }
    rst_source_close(library->reader->ctx, &source);
    return result == RST_ERR_FORMAT ? RST_ERR_IO : result;
}

static rst_result read_or_warn(obj_library *library, const char *name, size_t length)
{
    rst_result result = read_file(library, name, length);
    library->incomplete |= result == RST_ERR_IO;
    return result == RST_ERR_IO ? rst_warn(library->reader, "the material library %s",
                                           rst_error_message(library->reader->ctx))
                                : result;
}

static rst_result read_same_name_library(obj_library *library)
{
    const char *model = rst_base_name(library->reader->name);
    const char *dot = strrchr(model, '.');
    char name[512];
    snprintf(name, sizeof name, "%.*s.mtl", (int)(dot ? (size_t)(dot - model) : strlen(model)),
             model);
    rst_result result = read_file(library, name, strlen(name));
    return result == RST_ERR_IO ? RST_OK : result;
}

rst_result rst_obj_read_library(obj_library *library, const char *names)
{
    if (!names) {
        return read_same_name_library(library);
    }
    const char **files = library->files.data;
    size_t count = library->files.size / sizeof *files;
    for (size_t i = 0; i < count; i++) {
        if (strcmp(files[i], names) == 0) {
            return RST_OK;
        }
    }
    files = rst_buffer_push(library->reader->ctx, &library->files, sizeof *files);
    RST_NEED(library->reader, files);
    *files = names;
    /* Spaces part several names, but are also common within one: a name ends at ".mtl". */
    for (const char *name = names, *at = names; *name; count++) {
        if (count >= MAX_LIBRARIES) {
            return RST_FAIL(library->reader, RST_ERR_LIMIT,
                            "the model exceeds the limit of %d material libraries", MAX_LIBRARIES);
        }
        const char *end = NULL;
        for (; *at && !((end = rst_after_prefix(at, ".mtl")) && rst_ends_word(*end)); at++) {
        }
        at = *at ? end : at;
        RST_TRY(read_or_warn(library, name, (size_t)(at - name)));
        name = at += strspn(at, " \t");
    }
    return RST_OK;
}

static int compare_definitions(const void *a, const void *b)
{
    const definition *first = a;
    const definition *second = b;
    int by_name = strcmp(first->name, second->name);
    return by_name ? by_name : (first->order > second->order) - (first->order < second->order);
}

rst_result rst_obj_close_library(obj_library *library)
{
    rst_reader *reader = library->reader;
    definition *all = library->definitions.data;
    size_t count = library->definitions.size / sizeof *all;
    size_t distinct = 0;
    if (count) {
        qsort(all, count, sizeof *all, compare_definitions);
    }
    for (size_t i = 0; i < count; i++) {
        if (!distinct || strcmp(all[distinct - 1].name, all[i].name) != 0) {
            all[distinct++] = all[i];
        }
    }
    library->definitions.size = distinct * sizeof *all;
    reader->model->materials =
        rst_model_alloc(reader->model, count + 1, sizeof(rst_model_material));
    RST_NEED(reader, reader->model->materials);
    return rst_reserve_images(reader, count * IMAGES_PER_MATERIAL);
}

static bool read_number(const definition *from, property which, float *out)
{
    const char *at = from->lines[which];
    double value = 0;
    if (!at || !rst_parse_numbers(&at, &value, 1) || !isfinite(value)) {
        return false;
    }
    *out = (float)RST_CLAMP(value, 0, 1e6);
    return true;
}

/* One number is a grey. */
static rst_vec3 read_color(const definition *from, property which, rst_vec3 otherwise)
{
    const char *at = from->lines[which];
    double v[3] = {0};
    size_t count = at ? rst_parse_numbers(&at, v, 3) : 0;
    if (!count || !isfinite(v[0] + v[1] + v[2])) {
        return otherwise;
    }
    return (rst_vec3){(float)RST_CLAMP(v[0], 0, 1e6), (float)RST_CLAMP(v[count / 3], 0, 1e6),
                      (float)RST_CLAMP(v[count / 3 * 2], 0, 1e6)};
}

/* Reads the options before a map's file name, and returns the name. */
static const char *read_map_options(const char *at, rst_model_map *map, float *strength)
{
    static const char *const with_one_word[] = {"-blendu", "-blendv",    "-boost",  "-cc",
                                                "-clamp",  "-imfchan",   "-texres", "-type",
                                                "-bm",     "-colorspace"};
    double scale[3] = {1, 1};
    double offset[3] = {0};
    double ignored[3];
    for (const char *start = NULL; at != start;) {
        const char *rest = NULL;
        start = at;
        if ((rest = rst_after_word(at, "-clamp")) && rst_after_word(rest, "on")) {
            map->sampler.wrap_u = map->sampler.wrap_v = RST_MODEL_CLAMP;
        } else if ((rest = rst_after_word(at, "-bm")) && rst_parse_numbers(&rest, ignored, 1)) {
            *strength = isfinite((float)ignored[0]) ? (float)ignored[0] : 1;
        } else if ((rest = rst_after_word(at, "-s")) || (rest = rst_after_word(at, "-o")) ||
                   (rest = rst_after_word(at, "-t")) || (rest = rst_after_word(at, "-mm"))) {
            rst_parse_numbers(&rest, at[1] == 's' ? scale : at[1] == 'o' ? offset : ignored, 3);
            at = rest;
        }
        for (size_t i = 0; i < RST_COUNT(with_one_word) && at == start; i++) {
            rest = rst_after_word(at, with_one_word[i]);
            at = rest ? rst_skip_spaces(rst_skip_word(rest)) : at;
        }
    }
    if (scale[0] == 0 && scale[1] == 0) { /* written for "not set" */
        scale[0] = scale[1] = 1;
    }
    map->transformed = scale[0] != 1 || scale[1] != 1 || offset[0] != 0 || offset[1] != 0;
    if (map->transformed) { /* v runs upwards in the file */
        const float transform[6] = {(float)scale[0],
                                    0,
                                    0,
                                    (float)scale[1],
                                    (float)offset[0],
                                    (float)(1 - scale[1] - offset[1])};
        memcpy(map->transform, transform, sizeof transform);
    }
    return at;
}

static rst_result read_map(rst_reader *reader, const definition *from, property which,
                           rst_model_map *map, float *strength)
{
    *map = (rst_model_map){0};
    const char *name = from->lines[which];
    float unused = 0;
    strength = strength ? strength : &unused;
    name = name ? read_map_options(name, map, strength) : "\n";
    size_t length = length_before_comment(name, rst_rest_of_line(name));
    /* Some exporters put options after the name. */
    for (size_t i = length > MAX_OPTION_BYTES ? length - MAX_OPTION_BYTES : 1; i < length; i++) {
        rst_model_map later = *map;
        if (name[i] == '-' && rst_ends_word(name[i - 1]) &&
            read_map_options(name + i, &later, strength) >= name + length) {
            *map = map->transformed ? *map : later;
            length = length_before_comment(name, i);
        }
    }
    if (!length) {
        return RST_OK;
    }
    name = unquoted(reader, name, length);
    size_t size = strlen(from->folder) + length + 1;
    char *path = rst_scratch(reader, size, 1);
    RST_NEED(reader, name && path);
    snprintf(path, size, "%s%s", name[0] == '/' ? "" : from->folder, name);
    return rst_add_image_file(reader, path, &map->image);
}

/* Replaces the first map by one derived from both. */
static rst_result combine(rst_reader *reader, rst_derivation derivation, rst_model_map *first,
                          const rst_model_map *second)
{
    rst_recipe recipe = {derivation, first->image, second->image};
    *first = first->image ? *first : *second;
    return rst_add_derived_image(reader, &recipe, &first->image);
}

static rst_result read_base_color(const obj_library *library, const definition *from,
                                  rst_model_material *to)
{
    rst_reader *reader = library->reader;
    rst_model_map *map = &to->maps[RST_MAP_BASE_COLOR];
    rst_model_map mask;
    RST_TRY(read_map(reader, from, from->lines[MAP_KD] ? MAP_KD : MAP_KA, map, NULL));
    RST_TRY(read_map(reader, from, MAP_D, &mask, NULL));
    /* Beside a texture, exporters leave any colour in Kd: grey, or even black. */
    rst_vec3 plain = {to->base_color.x, to->base_color.y, to->base_color.z};
    rst_vec3 color =
        map->image && library->mapped ? (rst_vec3){1, 1, 1} : read_color(from, KD, plain);
    color = from->lines[MAP_KD] && color.x + color.y + color.z == 0 ? plain : color;
    float scale = RST_MAX(RST_MAX(color.x, color.y), color.z) >= 2 ? 1 / 255.0f : 1;

    float alpha = 1;
    if (!read_number(from, D, &alpha) && read_number(from, TR, &alpha)) {
        alpha = 1 - alpha;
    }
    /* Exporters disagree on which end is clear, and nobody means an invisible surface. */
    alpha = alpha > 0 ? RST_MIN(alpha, 1) : 1;
    to->base_color = (rst_vec4){RST_MIN(color.x * scale, 1), RST_MIN(color.y * scale, 1),
                                RST_MIN(color.z * scale, 1), alpha};
    bool masked = mask.image && !(mask.image == map->image && mask.image->opaque);
    to->alpha_mode = alpha < 1 || masked ? RST_ALPHA_BLEND : RST_ALPHA_OPAQUE;
    return masked && mask.image != map->image ? combine(reader, RST_DERIVE_ALPHA, map, &mask)
                                              : RST_OK;
}

static rst_result read_surface(rst_reader *reader, const definition *from, rst_model_material *to)
{
    rst_model_map *rough = &to->maps[RST_MAP_METALLIC_ROUGHNESS];
    rst_model_map metal;
    RST_TRY(read_map(reader, from, MAP_PR, rough, NULL));
    RST_TRY(read_map(reader, from, MAP_PM, &metal, NULL));
    float exponent = 0;
    if (!read_number(from, PR, &to->roughness) && read_number(from, NS, &exponent)) {
        to->roughness = sqrtf(sqrtf(2 / (exponent + 2))); /* the GGX lobe as wide as Blinn's */
    }
    read_number(from, PM, &to->metallic);
    to->roughness = rough->image ? 1 : RST_MIN(to->roughness, 1);
    to->metallic = metal.image ? 1 : RST_MIN(to->metallic, 1);
    float ior = 0;
    to->ior = read_number(from, NI, &ior) && ior > 1 && ior < 4 ? ior : to->ior;
    RST_TRY(combine(reader, RST_DERIVE_METAL_ROUGH, rough, &metal));

    RST_TRY(read_map(reader, from, MAP_BUMP, &to->maps[RST_MAP_NORMAL], &to->normal_scale));
    return combine(reader, RST_DERIVE_NORMALS, &to->maps[RST_MAP_NORMAL], &(rst_model_map){0});
}

static rst_result add_material(obj_library *library, const definition *from,
                               const rst_model_material **out)
{
    rst_reader *reader = library->reader;
    rst_model *model = reader->model;
    rst_model_material *to = (rst_model_material *)&model->materials[model->material_count++];
    *out = to;
    *to = rst_model_plain_material(library->colored);
    if (!from) {
        return RST_OK;
    }
    RST_NEED(reader, to->name = rst_keep_name(reader, from->name, strlen(from->name)));
    RST_TRY(read_base_color(library, from, to));
    RST_TRY(read_surface(reader, from, to));
    rst_model_map *emissive = &to->maps[RST_MAP_EMISSIVE];
    RST_TRY(read_map(reader, from, MAP_KE, emissive, NULL));
    if (emissive->image) {
        to->emissive = (rst_vec3){1, 1, 1};
    } else if (!from->lines[MAP_KE]) {
        /* White beside a texture is an exporter's default, and would hide it. */
        rst_vec3 color = read_color(from, KE, to->emissive);
        bool white = RST_MIN(RST_MIN(color.x, color.y), color.z) >= 1;
        to->emissive = white && to->maps[RST_MAP_BASE_COLOR].image ? to->emissive : color;
    }
    return RST_OK;
}

static int compare_name(const void *name, const void *candidate)
{
    return strcmp(name, ((const definition *)candidate)->name);
}

/* Compares names without their quotes, comments and letter case. */
static bool names_are_alike(const char *a, const char *b)
{
    const char *names[2] = {a, b};
    size_t lengths[2];
    for (int k = 0; k < 2; k++) {
        size_t length = length_before_comment(names[k], strlen(names[k]));
        bool quoted = is_quoted(names[k], length);
        names[k] += quoted;
        lengths[k] = length - 2 * (size_t)quoted;
    }
    size_t same = 0;
    while (same < RST_MIN(lengths[0], lengths[1]) &&
           rst_lower(names[0][same]) == rst_lower(names[1][same])) {
        same++;
    }
    return same == lengths[0] && same == lengths[1];
}

static definition *find_definition(const obj_library *library, const char *name, size_t count)
{
    definition *all = library->definitions.data;
    definition *found = bsearch(name, all, count, sizeof *all, compare_name);
    for (size_t i = 0; !found && i < count && count <= MAX_COMPARED_LOOSELY; i++) {
        found = names_are_alike(name, all[i].name) ? &all[i] : NULL;
    }
    return found;
}

rst_result rst_obj_material(obj_library *library, const char *name, const rst_model_material **out)
{
    size_t count = library->definitions.size / sizeof(definition);
    definition *found = name && count ? find_definition(library, name, count) : NULL;
    if (!found && name && count && !library->incomplete && !rst_same_name(name, "(null)") &&
        !rst_same_name(name, "none") && *name) {
        RST_TRY(rst_warn(library->reader, "the material \"%.300s\" is not defined", name));
    }
    const rst_model_material **material = found ? &found->material : &library->plain;
    if (!*material) {
        RST_TRY(add_material(library, found, material));
    }
    *out = *material;
    return RST_OK;
}
