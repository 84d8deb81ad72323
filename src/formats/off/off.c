/* Geomview's OFF: a keyword, counts, a line for each vertex and a line for each face. The keyword
 * is [ST][C][N]OFF, for vertices that have texture coordinates, colours or normals. */
#include "formats/faces/faces.h"
#include "formats/read/format.h"
#include "formats/read/parts.h"
#include "formats/read/whole_text.h"

RST_DECLARE_READER(off);

#define UNCOLORED 0.8f /* a face without a colour, among others that have one */

typedef struct off {
    rst_reader *reader;
    const char *start, *at, *end;
    bool normals, colors;
    rst_faces faces;
    rst_buffer corners;
} off;

static const char *skip_comments(const char *at, const char *end)
{
    at = rst_skip_blanks(at, end);
    while (at < end && *at == '#') {
        at = rst_next_line(at, end);
    }
    return at;
}

/* What follows the keyword, or NULL. One well-known data set has no space there. */
static const char *after_keyword(const char *at)
{
    at = rst_after_prefix(at + strspn(at, "STCNstcn"), "OFF");
    return at && (rst_ends_word(*at) || rst_is_digit(*at)) ? at : NULL;
}

rst_match rst_match_off(const rst_file_head *head)
{
    const char *at = skip_comments(head->first_word, head->end);
    return at < head->end && after_keyword(at)     ? RST_MATCH_CONTENT
           : rst_same_name(head->extension, "off") ? RST_MATCH_EXTENSION
                                                   : RST_MATCH_NONE;
}

static rst_result expected(const off *o, const char *what)
{
    RST_EXPECT(o->reader, o->at < o->end, "the file is truncated");
    return RST_FAIL(o->reader, RST_ERR_FORMAT, "line %zu: expected %s",
                    rst_line_number(o->start, o->at), what);
}

static void next_record(off *o)
{
    o->at = skip_comments(rst_line_end(o->at, o->end), o->end);
}

/* Whole numbers are bytes, and others run to 1. */
static void store_color(float *to, const double *rgb)
{
    const bool bytes = rgb[0] > 1 || rgb[1] > 1 || rgb[2] > 1;
    for (int c = 0; c < 3; c++) {
        to[c] = (float)(bytes ? rgb[c] / 255 : rgb[c]);
    }
}

static rst_result read_vertices(off *o, size_t count)
{
    float *positions =
        rst_scratch(o->reader, count, 3 * sizeof(float) * (1 + o->normals + o->colors));
    RST_NEED(o->reader, positions);
    float *normals = positions + 3 * count, *colors = normals + 3 * count * o->normals;
    const size_t width = (size_t)3 * (1 + o->normals + o->colors);
    for (size_t i = 0; i < count; i++, next_record(o)) {
        double values[9];
        if (o->at >= o->end || rst_parse_numbers(&o->at, values, width) < width) {
            return expected(o, "the numbers of a vertex");
        }
        for (size_t k = 0; k < 3; k++) {
            positions[3 * i + k] = (float)(values[k] - o->reader->origin[k]);
        }
        for (size_t k = 0; o->normals && k < 3; k++) {
            normals[3 * i + k] = (float)values[3 + k];
        }
        if (o->colors) {
            store_color(colors + 3 * i, values + width - 3);
        }
    }
    o->faces.positions = (rst_float_array){positions, count, 3};
    o->faces.normals.values = (rst_float_array){normals, o->normals ? count : 0, 3};
    o->faces.colors.values = (rst_float_array){colors, o->colors ? count : 0, 3};
    return RST_OK;
}

static rst_result read_count(off *o, const char *what, size_t *out)
{
    int64_t value = -1;
    const char *end = o->at < o->end ? rst_parse_integer(o->at, &value) : NULL;
    if (!end || value < 0 || value > INT32_MAX) {
        return expected(o, what);
    }
    o->at = rst_skip_spaces(end);
    *out = (size_t)value;
    return RST_OK;
}

static rst_result add_corner(off *o, int32_t corner)
{
    return rst_append(o->reader, &o->corners, &corner, sizeof corner);
}

static rst_result read_faces(off *o, size_t count)
{
    float *colors = rst_scratch(o->reader, count, 3 * sizeof(float));
    RST_NEED(o->reader, colors);
    bool colored = false;
    for (size_t face = 0; face < count; face++, next_record(o)) {
        size_t corners = 0, vertex = 0;
        RST_TRY(read_count(o, "a face", &corners));
        for (size_t i = 0; i < corners; i++) {
            RST_TRY(read_count(o, "the number of a vertex", &vertex));
            RST_TRY(add_corner(o, (int32_t)vertex));
        }
        RST_TRY(add_corner(o, -1));
        RST_TRY(RST_CHARGE(o->reader, triangles, corners - RST_MIN(corners, 2)));
        double rgb[3];
        const bool has_color = rst_parse_numbers(&o->at, rgb, 3) == 3;
        store_color(colors + 3 * face,
                    has_color ? rgb : (double[]){UNCOLORED, UNCOLORED, UNCOLORED});
        colored |= has_color;
    }
    if (colored) {
        o->faces.colors = (rst_face_attribute){{colors, count, 3}, .per_face = true};
    }
    return RST_OK;
}

static rst_result read_file(off *o)
{
    const char *keyword = skip_comments(o->start, o->end);
    const char *rest = keyword < o->end ? after_keyword(keyword) : NULL; /* it is optional */
    for (const char *c = keyword; rest && c < rest; c++) {
        o->normals |= rst_lower(*c) == 'n';
        o->colors |= rst_lower(*c) == 'c';
    }
    o->at = rest ? skip_comments(rest, o->end) : keyword;
    size_t vertices = 0, faces = 0;
    RST_TRY(read_count(o, "the number of vertices, as text", &vertices));
    RST_TRY(read_count(o, "the number of faces", &faces));
    RST_EXPECT(o->reader, (uint64_t)vertices * 6 + (uint64_t)faces * 2 <= (size_t)(o->end - o->at),
               "the file is truncated");
    next_record(o);
    RST_TRY(read_vertices(o, vertices));
    RST_TRY(faces ? read_faces(o, faces) : RST_CHARGE(o->reader, triangles, vertices));
    for (size_t i = 0; !faces && i < vertices; i++) {
        RST_TRY(add_corner(o, (int32_t)i));
    }
    o->faces.topology = faces ? RST_MODEL_TRIANGLES : RST_MODEL_POINTS;
    o->faces.corners = (rst_index_array){o->corners.data, o->corners.size / sizeof(int32_t)};
    rst_model_part part;
    RST_TRY(rst_faces_to_part(o->reader, &o->faces, false, &part));
    RST_EXPECT(o->reader, part.vertex_count, "the file holds no geometry");
    return rst_set_only_part(o->reader, part);
}

rst_result rst_read_off(rst_reader *reader)
{
    char *text = NULL;
    size_t size = 0;
    RST_TRY(rst_read_whole_text(reader, &reader->source, &text, &size));
    reader->rounds = true;
    off o = {reader, text, text, text + size};
    const rst_result result = read_file(&o);
    rst_buffer_free(reader->ctx, &o.corners);
    return result;
}
