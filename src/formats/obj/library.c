/* Finds and parses an OBJ file's material libraries, and looks materials up by name. */
#include "formats/obj/mtl.h"
#include "formats/read/textures.h"
#include "formats/read/whole_text.h"

#include <rastrum/math.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_LIBRARIES = 1000,
    IMAGES_PER_MATERIAL = 10, /* seven files, and three derived from them */
    HEADER_BYTES = 512,
};

size_t rst_obj_before_comment(const char *text, size_t length, bool glued)
{
    for (size_t i = 1; i < length; i++) {
        bool alone = i + 1 == length || rst_ends_word(text[i + 1]);
        if (text[i] == '#' && rst_ends_word(text[i - 1]) &&
            (alone || (glued && !rst_is_digit(text[i + 1])))) {
            length = i;
        }
    }
    while (length && rst_ends_word(text[length - 1])) {
        length--;
    }
    return length;
}

char *rst_mtl_unquoted(rst_reader *reader, const char *text, size_t length)
{
    bool quoted = length >= 2 && text[0] == '"' && text[length - 1] == '"';
    return rst_scratch_text(reader, text + quoted, length - 2 * (size_t)quoted);
}

/* Programs name themselves in the comments that open a file. */
static void note_exporter(mtl_dialect *dialect, const char *text, const char *end)
{
    const char *at = rst_skip_blanks(rst_skip_mark(text), end);
    for (; at < end && *at == '#'; at = rst_next_line(at, end)) {
        size_t length = rst_rest_of_line(at);
        bool blender = rst_after_word(rst_skip_spaces(at + 1), "Blender") != NULL;
        dialect->blender |= blender;
        dialect->map_replaces_color |= blender || memmem(at, length, "SketchUp", 8) ||
                                       memmem(at, length, "3ds Max", 7) ||
                                       memmem(at, length, "Rhino", 5);
    }
}

/* A colour that was picked in 8 bits and then made linear is known by its digits. */
static void note_levels(mtl_dialect *dialect, const char *at)
{
    const float *linear = rst_srgb_table();
    double values[3];
    size_t count = rst_parse_numbers(&at, values, 3);
    for (size_t k = 0; k < count && !dialect->other_levels; k++) {
        bool found = false;
        for (int level = 0; level < 256 && !found; level++) {
            found = fabs(values[k] - linear[level]) < 6e-6;
        }
        dialect->linear_levels |= found && values[k] > 0 && values[k] < 1;
        dialect->other_levels |= !found;
    }
}

static void record_property(mtl_definition *material, mtl_dialect *dialect, const char *line)
{
    static const struct {
        const char *keyword;
        mtl_property property;
    } keywords[] = {
        {"Ka", KA},
        {"Kd", KD},
        {"Ks", KS},
        {"Ke", KE},
        {"Tf", TF},
        {"Kt", TF},
        {"Ns", NS},
        {"Ni", NI},
        {"d", D},
        {"Tr", TR},
        {"illum", ILLUM},
        {"Pr", PR},
        {"Pm", PM},
        {"Ps", PS},
        {"Pc", PC},
        {"Pcr", PCR},
        {"map_Ka", MAP_KA},
        {"map_Kd", MAP_KD},
        {"map_Ks", MAP_KS},
        {"map_Ke", MAP_KE},
        {"map_Ns", MAP_NS},
        {"map_d", MAP_D},
        {"map_refl", MAP_REFL},
        {"refl", MAP_REFL},
        {"map_bump", MAP_BUMP},
        {"bump", MAP_BUMP},
        {"norm", MAP_BUMP},
        {"map_Kn", MAP_BUMP},
        {"map_Pr", MAP_PR},
        {"map_Pm", MAP_PM},
    };
    for (size_t i = 0; i < RST_COUNT(keywords); i++) {
        const char *rest = rst_after_word(line, keywords[i].keyword);
        if (!rest || rst_is_line_end(*rest) || *rest == '#') {
            continue;
        }
        mtl_property property = keywords[i].property;
        double value = 1;
        material->lines[property] = rest;
        if (property == KD) {
            note_levels(dialect, rest);
        }
        dialect->has_pbr |=
            property == PR || property == PM || property == MAP_PR || property == MAP_PM;
        dialect->has_zero_tr |= property == TR && rst_parse_numbers(&rest, &value, 1) && value == 0;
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
    mtl_dialect *dialect = rst_scratch(reader, 1, sizeof *dialect);
    char header[HEADER_BYTES + 1 + RST_TEXT_PADDING];
    size_t header_size = (size_t)RST_MIN(reader->source.size, HEADER_BYTES);
    char *text = rst_scratch(reader, size + 1 + RST_TEXT_PADDING, 1);
    RST_NEED(reader,
             text && dialect && (dialect->folder = rst_scratch_text(reader, path, folder_length)));
    RST_EXPECT(reader, rst_source_read(source, 0, size, text), "cannot read all of the file");
    memset(text + size, '\n', 1 + RST_TEXT_PADDING);
    const char *end = text + size + 1;
    memset(header, '\n', sizeof header);
    rst_source_read(&reader->source, 0, header_size, header);
    note_exporter(dialect, header, header + header_size);
    note_exporter(dialect, text, end);

    mtl_definition *current = NULL;
    for (const char *at = rst_skip_blanks(rst_skip_mark(text), end); at < end;
         at = rst_next_line(at, end)) {
        const char *name = rst_after_word(at, "newmtl");
        if (name) {
            name = rst_scratch_text(reader, name, rst_rest_of_line(name));
            current = rst_buffer_push(reader->ctx, &library->definitions, sizeof *current);
            RST_NEED(reader, name && current);
            *current = (mtl_definition){name, dialect, .order = library->definitions.size};
        } else if (current) {
            record_property(current, dialect, at);
        }
    }
    return RST_OK;
}

/* RST_ERR_IO if the file is not to be had. */
static rst_result read_file(obj_library *library, const char *name, size_t length)
{
    const char *path = rst_mtl_unquoted(library->reader, name, length);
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
    for (const char *name = names, *at = names; *name && (*name != '#' || name == names); count++) {
        if (count >= MAX_LIBRARIES) {
            return RST_FAIL(library->reader, RST_ERR_LIMIT,
                            "the model exceeds the limit of %d material libraries", MAX_LIBRARIES);
        }
        const char *end = NULL;
        for (; *at && !((end = rst_after_prefix(at, ".mtl")) && rst_ends_word(*end)); at++) {
        }
        at = *at ? end : at;
        RST_TRY(
            read_or_warn(library, name, rst_obj_before_comment(name, (size_t)(at - name), false)));
        name = at += strspn(at, " \t");
    }
    return RST_OK;
}

static int compare_definitions(const void *a, const void *b)
{
    const mtl_definition *first = a;
    const mtl_definition *second = b;
    int by_name = strcmp(first->name, second->name);
    return by_name ? by_name : (first->order > second->order) - (first->order < second->order);
}

/* The place of the definition whose name is the same but for quotes, a comment and letter case. */
static mtl_definition **find_alike(rst_reader *reader, const char *name)
{
    const char *bare =
        rst_mtl_unquoted(reader, name, rst_obj_before_comment(name, strlen(name), true));
    return bare ? rst_memo_get_name(reader, RST_MEMO_MATERIAL, bare, sizeof(void *)) : NULL;
}

rst_result rst_obj_close_library(obj_library *library)
{
    rst_reader *reader = library->reader;
    mtl_definition *all = library->definitions.data;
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
    for (size_t i = distinct; i-- > 0;) {
        mtl_definition **alike = find_alike(reader, all[i].name);
        RST_NEED(reader, alike);
        *alike = &all[i];
    }
    library->definitions.size = distinct * sizeof *all;
    reader->model->materials =
        rst_model_alloc(reader->model, (distinct + 1) * MTL_VARIANTS, sizeof(rst_model_material));
    RST_NEED(reader, reader->model->materials);
    return rst_reserve_images(reader, count * IMAGES_PER_MATERIAL);
}

static int compare_name(const void *name, const void *candidate)
{
    return strcmp(name, ((const mtl_definition *)candidate)->name);
}

rst_result rst_obj_find_material(obj_library *library, const char *name, mtl_definition **out)
{
    size_t count = library->definitions.size / sizeof(mtl_definition);
    *out = count ? bsearch(name, library->definitions.data, count, sizeof(mtl_definition),
                           compare_name)
                 : NULL;
    if (*out || (!count && !library->files.size)) {
        return RST_OK;
    }
    mtl_definition **alike = find_alike(library->reader, name);
    RST_NEED(library->reader, alike);
    *out = *alike;
    bool expected = *out || library->incomplete || !*name || rst_same_name(name, "(null)") ||
                    rst_same_name(name, "none");
    return expected ? RST_OK
                    : rst_warn(library->reader, "the material \"%.300s\" is not defined", name);
}
