/* Reads a PLY file's header. */
#include "formats/ply/ply.h"

enum {
    MAX_HEADER_BYTES = 4 * 1024 * 1024
};

typedef struct header_parser {
    rst_reader *reader;
    ply_header *header;
    ply_property *next_property;
    bool has_format;
} header_parser;

/* Moves *at past the type, if it is one. */
static ply_type parse_type(const char **at)
{
    static const char *const names[][2] = {
        {"char", "int8"},  {"uchar", "uint8"}, {"short", "int16"},   {"ushort", "uint16"},
        {"int", "int32"},  {"uint", "uint32"}, {"float", "float32"}, {"double", "float64"},
        {"long", "int64"}, {"ulong", "uint64"}};
    for (size_t i = 0; i < 2 * RST_COUNT(names); i++) {
        const char *rest = rst_after_word(*at, names[i / 2][i % 2]);
        if (rest) {
            *at = rest;
            return (ply_type)(PLY_INT8 + i / 2);
        }
    }
    return PLY_NO_TYPE;
}

static ply_role role_of(const char *name, bool list)
{
    static const char *const names[PLY_UNUSED][4] = {
        {"x"},
        {"y"},
        {"z"},
        {"nx", "normal_x"},
        {"ny", "normal_y"},
        {"nz", "normal_z"},
        {"s", "u", "texture_u", "texture_s"},
        {"t", "v", "texture_v", "texture_t"},
        {"red", "r", "diffuse_red", "f_dc_0"},
        {"green", "g", "diffuse_green", "f_dc_1"},
        {"blue", "b", "diffuse_blue", "f_dc_2"},
        {"opacity"},
        {"vertex1"},
        {"vertex2"},
        {"texnumber"},
        {"vertex_indices", "vertex_index"},
        {"texcoord"},
    };
    for (int role = list ? PLY_INDICES : 0; role < (list ? PLY_UNUSED : PLY_INDICES); role++) {
        for (int i = 0; i < 4 && names[role][i]; i++) {
            if (rst_after_word(name, names[role][i])) {
                return (ply_role)role;
            }
        }
    }
    return PLY_UNUSED;
}

static rst_result parse_property(header_parser *p, const char *at)
{
    RST_EXPECT(p->reader, p->header->element_count, "a property comes before any element");
    ply_element *element = &p->header->elements[p->header->element_count - 1];
    const char *list = rst_after_word(at, "list");
    at = list ? list : at;
    ply_property property = {.count_type = list ? parse_type(&at) : PLY_NO_TYPE};
    property.type = parse_type(&at);
    RST_EXPECT(p->reader, property.type && (!list || property.count_type),
               "the type \"%.*s\" is not known", (int)RST_MIN(rst_skip_word(at) - at, 40), at);
    property.name = at;
    property.role = role_of(at, list != NULL);
    property.role = element->has[property.role] ? PLY_UNUSED : property.role;
    if (property.role == PLY_RED) {
        /* Gaussian splats hold colour as the first spherical harmonic. */
        bool harmonic = rst_after_prefix(at, "f_dc") != NULL;
        element->color_offset = harmonic ? 0.5 : 0;
        element->color_scale = harmonic                             ? 0.28209479177387814
                               : ply_type_bytes(property.type) == 2 ? 1.0 / 65535
                               : property.type <= PLY_UINT32        ? 1.0 / 255
                                                                    : 1;
    }
    element->has[property.role] = true;
    element->has_lists |= list != NULL;
    element->least_bytes += ply_type_bytes(list ? property.count_type : property.type);
    element->property_count++;
    *p->next_property++ = property;
    return RST_OK;
}

static rst_result parse_element(header_parser *p, const char *at)
{
    static const char *const names[] = {[PLY_VERTICES] = "vertex",
                                        [PLY_FACES] = "face",
                                        [PLY_STRIPS] = "tristrips",
                                        [PLY_EDGES] = "edge"};
    RST_EXPECT(p->reader, p->header->element_count < PLY_MAX_ELEMENTS, "too many elements");
    ply_element *element = &p->header->elements[p->header->element_count++];
    for (int kind = PLY_VERTICES; kind <= PLY_EDGES; kind++) {
        element->kind = rst_after_word(at, names[kind]) ? (ply_kind)kind : element->kind;
    }
    int64_t count = 0;
    at = rst_parse_integer(rst_skip_spaces(rst_skip_word(at)), &count);
    RST_EXPECT(p->reader, at && rst_ends_word(*at) && count >= 0, "the element has no count");
    element->count = (uint64_t)count;
    element->properties = p->next_property;
    return RST_OK;
}

static rst_result parse_line(header_parser *p, const char *at)
{
    ply_header *header = p->header;
    const char *rest = NULL;
    if ((rest = rst_after_word(at, "property"))) {
        return parse_property(p, rest);
    }
    if ((rest = rst_after_word(at, "element"))) {
        return parse_element(p, rest);
    }
    if ((rest = rst_after_word(at, "format"))) {
        header->text = rst_after_word(rest, "ascii") != NULL;
        header->big_endian = rst_after_word(rest, "binary_big_endian") != NULL;
        p->has_format =
            header->text || header->big_endian || rst_after_word(rest, "binary_little_endian");
        RST_EXPECT(p->reader, p->has_format, "the format is not known");
    } else if ((rest = rst_after_word(at, "comment")) &&
               (rest = rst_after_word(rest, "TextureFile")) &&
               header->texture_count < PLY_MAX_TEXTURES) {
        const char *name = rst_scratch_text(p->reader, rest, rst_rest_of_line(rest));
        RST_NEED(p->reader, header->textures[header->texture_count++] = name);
    }
    header->from_blender |=
        rst_after_word(at, "comment") && !rest && memmem(at, rst_rest_of_line(at), "Blender", 7);
    /* Some writers leave out the word "comment", but a garbled declaration would shift the data. */
    bool remark = rst_after_prefix(at, "comment") || rst_after_prefix(at, "obj_info");
    size_t length = remark ? 0 : rst_rest_of_line(at);
    RST_EXPECT(p->reader, !memmem(at, length, "element", 7) && !memmem(at, length, "property", 8),
               "cannot make sense of \"%.*s\"", (int)RST_MIN(length, 40), at);
    return RST_OK;
}

/* Reads ever more of the file, until it holds the line "end_header". */
static rst_result read_text(rst_reader *reader, const char **text, const char **last_line)
{
    for (size_t most = 4096;; most *= 4) {
        size_t size = (size_t)RST_MIN(reader->source.size, most);
        char *bytes = rst_scratch(reader, size + 1 + RST_TEXT_PADDING, 1);
        RST_NEED(reader, bytes);
        RST_EXPECT(reader, rst_source_read(&reader->source, 0, size, bytes),
                   "cannot read the file");
        memset(bytes + size, '\n', 1 + RST_TEXT_PADDING);
        const char *end = bytes + size;
        *text = bytes;
        for (const char *at = bytes; at < end; at = rst_next_line(at, end)) {
            if (rst_after_word(at, "end_header") &&
                (size < most || rst_line_end(at, end) + 2 < end)) {
                *last_line = at;
                return RST_OK;
            }
        }
        RST_EXPECT(reader, size == most && most < MAX_HEADER_BYTES,
                   "the file is truncated: the PLY header has no \"end_header\"");
    }
}

rst_result rst_ply_read_header(rst_reader *reader, ply_header *header)
{
    const char *text = NULL;
    const char *last_line = NULL;
    RST_TRY(read_text(reader, &text, &last_line));
    size_t most_properties = (size_t)(last_line - text) / strlen("property ");
    header_parser p = {reader, header, rst_scratch(reader, most_properties, sizeof(ply_property))};
    RST_NEED(reader, p.next_property);
    bool crlf = true; /* so far, all lines end so */
    size_t line = 1;
    for (const char *at = text; rst_skip_spaces(at) < last_line; line++) {
        rst_result result = parse_line(&p, rst_skip_spaces(at));
        RST_EXPECT(reader, result != RST_ERR_FORMAT, "line %zu: %s", line,
                   rst_error_message(reader->ctx));
        RST_TRY(result);
        at = rst_line_end(at, last_line);
        crlf = at[0] == '\r' && at[1] == '\n';
        at += 1 + crlf;
    }
    RST_EXPECT(reader, p.has_format, "the PLY header names no format");
    /* In a file of CR line ends, an LF after the header is data. */
    const char *end = last_line;
    while (!rst_is_line_end(*end)) {
        end++;
    }
    bool lone_returns = !crlf && last_line[-1] == '\r';
    end += 1 + (end[0] == '\r' && end[1] == '\n' && !lone_returns);
    header->size = RST_MIN((uint64_t)(end - text), reader->source.size);
    return RST_OK;
}
