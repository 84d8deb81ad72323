/* Reads STL, binary and text. Its normals are often zero or wrong and say nothing that the
 * vertices do not, so they are left out. */
#include "formats/stl/stl.h"

#include "formats/read/chunks.h"
#include "formats/read/format.h"
#include "formats/read/parts.h"

#include <math.h>

RST_DECLARE_READER(stl);

enum {
    RECORD_BYTES = 50,
    NORMAL_BYTES = 12,
    TRIANGLE_BYTES = 36,
    MAX_NAME_BYTES = 256,
};

static rst_result allocate_triangles(rst_reader *reader, uint64_t count, rst_vec3 **out)
{
    reader->model->up = RST_MODEL_Z_UP;
    RST_TRY(RST_CHARGE(reader, triangles, count));
    *out = rst_model_alloc(reader->model, (size_t)RST_MIN(count, SIZE_MAX), TRIANGLE_BYTES);
    RST_NEED(reader, *out);
    return RST_OK;
}

static bool read_count(const rst_source *source, uint64_t *count)
{
    uint8_t bytes[4];
    if (!rst_source_read(source, RST_STL_HEADER_BYTES - 4, 4, bytes)) {
        return false;
    }
    *count = rst_le32(bytes);
    return true;
}

static bool size_matches(const rst_source *source)
{
    uint64_t count = 0;
    return read_count(source, &count) &&
           source->size == RST_STL_HEADER_BYTES + count * RECORD_BYTES;
}

/* Padding repeats one byte, and other data rarely gives nine numbers of ordinary size. */
static bool is_plausible_record(const rst_source *source, uint64_t index)
{
    float values[9];
    uint64_t offset = RST_STL_HEADER_BYTES + index * RECORD_BYTES + NORMAL_BYTES;
    if (!rst_source_read(source, offset, sizeof values, values)) {
        return false;
    }
    for (int i = 0; i < 9; i++) {
        if (values[i] != 0 && !(fabsf(values[i]) > 1e-25f && fabsf(values[i]) < 1e10f)) {
            return false;
        }
    }
    return memcmp(values, values + 3, 6 * sizeof *values) != 0;
}

static bool is_plausible(const rst_source *source)
{
    uint64_t records =
        (RST_MAX(source->size, RST_STL_HEADER_BYTES) - RST_STL_HEADER_BYTES) / RECORD_BYTES;
    uint64_t tried = RST_MIN(records, 16);
    uint64_t plausible = 0;
    for (uint64_t i = 0; i < tried; i++) {
        plausible += is_plausible_record(source, i);
    }
    return tried && plausible * 4 >= tried * 3;
}

static bool is_padding(const rst_source *source, uint64_t index)
{
    uint8_t record[RECORD_BYTES];
    return rst_source_read(source, RST_STL_HEADER_BYTES + index * RECORD_BYTES, RECORD_BYTES,
                           record) &&
           memcmp(record, record + 1, RECORD_BYTES - 1) == 0;
}

static rst_result count_records(rst_reader *reader, uint64_t *count)
{
    const rst_source *source = &reader->source;
    RST_EXPECT(reader, read_count(source, count), "the file is truncated within the STL header");
    uint64_t held = (source->size - RST_STL_HEADER_BYTES) / RECORD_BYTES;
    uint64_t spare = (source->size - RST_STL_HEADER_BYTES) % RECORD_BYTES;
    /* Writers that stream never go back to the count; some write it in the other byte order. */
    bool unset = *count == 0 || *count == UINT32_MAX || __builtin_bswap32((uint32_t)*count) == held;
    if (unset) {
        *count = held;
        while (*count && held - *count < 100 && is_padding(source, *count - 1)) {
            --*count;
        }
    } else if (*count < held && !spare && is_plausible_record(source, held - 1)) {
        RST_TRY(rst_warn(reader, "the header counts %" PRIu64 " triangles, but %" PRIu64 " follow",
                         *count, held));
        *count = held;
    }
    RST_EXPECT(reader, *count <= held,
               "the file is truncated: it holds %" PRIu64 " of %" PRIu64 " triangles", held,
               *count);
    return RST_OK;
}

typedef struct binary_stl {
    rst_vec3 *positions;
    uint16_t *attributes;
} binary_stl;

static rst_result copy_records(void *argument, rst_chunk *chunk)
{
    const binary_stl *stl = argument;
    size_t i = chunk->index * rst_records_per_chunk(RECORD_BYTES);
    for (size_t at = 0; at < chunk->size; at += RECORD_BYTES, i++) {
        memcpy(stl->positions + 3 * i, chunk->start + at + NORMAL_BYTES, TRIANGLE_BYTES);
        memcpy(stl->attributes + i, chunk->start + at + NORMAL_BYTES + TRIANGLE_BYTES, 2);
    }
    return RST_OK;
}

static rst_result read_binary(rst_reader *reader)
{
    uint64_t count = 0;
    binary_stl stl = {0};
    rst_chunks chunks;
    RST_TRY(count_records(reader, &count));
    RST_TRY(allocate_triangles(reader, count, &stl.positions));
    RST_NEED(reader, stl.attributes = rst_scratch(reader, (size_t)count, sizeof *stl.attributes));
    RST_TRY(rst_split_records(reader, RST_STL_HEADER_BYTES, (size_t)count, RECORD_BYTES, &chunks));
    RST_TRY(rst_for_each_chunk(reader, &chunks, copy_records, &stl));
    rst_model_part part = {.vertex_count = (size_t)count * 3, .positions = stl.positions};
    RST_TRY(rst_stl_colors(reader, stl.attributes, (size_t)count, &part.colors));
    return rst_set_only_part(reader, part);
}

typedef struct text_stl {
    const double *origin;
    size_t *firsts; /* of each chunk's vertices, and the total; while counting, their numbers */
    rst_vec3 *positions;
} text_stl;

/* Whether a word belongs to a solid's name: going back, "solid" comes before the line's start, and
 * before the "loop" that a file without line breaks would have. */
static bool is_in_name(const rst_chunk *chunk, const char *word)
{
    for (const char *at = word; at > chunk->start && word - at < MAX_NAME_BYTES;) {
        at--;
        if (*at == ' ') {
            continue;
        }
        if (rst_is_line_end(*at) || rst_after_word(at, "loop")) {
            return false;
        }
        if (rst_after_word(at, "solid")) {
            return true;
        }
    }
    return false;
}

/* What follows the next "vertex", the only keyword with an x; NULL if there is none. */
static const char *next_vertex(const rst_chunk *chunk, const char *at)
{
    while ((at = rst_find_either(at, chunk->end, 'x', 'X') + 1) < chunk->end) {
        if (at - chunk->start < 6 || !rst_after_word(at - 6, "vertex") ||
            (at - chunk->start > 6 && !rst_ends_word(at[-7]))) {
            continue;
        }
        if (!is_in_name(chunk, at - 6)) {
            return at;
        }
    }
    return NULL;
}

/* The last keyword must end a solid, or at least a facet. */
static rst_result check_ending(rst_reader *reader, size_t vertices)
{
    char tail[4096] = "";
    size_t size = 0;
    /* Padding may fill more than one tail. */
    for (uint64_t end = reader->source.size, blanks = 1; blanks; end -= blanks) {
        size = (size_t)RST_MIN(end, sizeof tail - 1);
        rst_source_read(&reader->source, end - size, size, tail);
        for (blanks = 0; blanks < size && rst_ends_word(tail[size - 1 - blanks]); blanks++) {
        }
    }
    bool ends_solid = false;
    bool ends_facet = false;
    for (const char *at = tail; at < tail + size; at++) {
        if (rst_after_prefix(at, "endsolid") || rst_after_prefix(at, "end solid")) {
            ends_solid = true;
        } else if (rst_after_prefix(at, "facet")) {
            ends_solid &= !rst_after_prefix(at, "facet normal");
            ends_facet = rst_skip_blanks(at + 5, tail + size) == tail + size && at > tail &&
                         rst_lower(at[-1]) == 'd';
        }
    }
    RST_EXPECT(reader, vertices % 3 == 0 && (ends_solid || ends_facet),
               "the file is truncated after %zu triangles", vertices / 3);
    return ends_solid ? RST_OK
                      : rst_warn(reader, "the file has no \"endsolid\", and may be truncated");
}

static rst_result count_vertices(void *argument, rst_chunk *chunk)
{
    text_stl *stl = argument;
    size_t count = 0;
    for (const char *at = chunk->start; (at = next_vertex(chunk, at));) {
        count++;
    }
    stl->firsts[chunk->index] = count;
    return RST_OK;
}

static rst_result parse_vertices(void *argument, rst_chunk *chunk)
{
    text_stl *stl = argument;
    const char *rest = chunk->start;
    size_t i = stl->firsts[chunk->index];
    for (const char *at = NULL; i < stl->firsts[chunk->index + 1]; i++, rest = at) {
        double v[3];
        if (!(at = next_vertex(chunk, rest))) {
            return RST_ERR_IO; /* the file has changed */
        }
        if (rst_parse_numbers(&at, v, 3) < 3) {
            return rst_chunk_expected(chunk, at, "a number");
        }
        stl->positions[i] =
            (rst_vec3){(float)(v[0] - stl->origin[0]), (float)(v[1] - stl->origin[1]),
                       (float)(v[2] - stl->origin[2])};
        const char *next = rst_skip_blanks(at, chunk->end);
        if (next < chunk->end && rst_lower(*next) == (i % 3 == 2 ? 'v' : 'e')) {
            return rst_chunk_fail(chunk, next, "the facet does not have three vertices");
        }
    }
    return RST_OK;
}

static rst_result read_text(rst_reader *reader)
{
    reader->rounds = true;
    rst_chunks chunks;
    RST_TRY(rst_split_lines(reader, 0, &chunks));
    text_stl stl = {reader->origin, rst_scratch(reader, chunks.count + 1, sizeof(size_t))};
    RST_NEED(reader, stl.firsts);
    RST_TRY(rst_for_each_chunk(reader, &chunks, count_vertices, &stl));
    size_t total = 0;
    for (size_t i = 0; i <= chunks.count; i++) {
        size_t count = stl.firsts[i];
        stl.firsts[i] = total;
        total += count;
    }
    RST_TRY(allocate_triangles(reader, (total + 2) / 3, &stl.positions));
    RST_TRY(rst_for_each_chunk(reader, &chunks, parse_vertices, &stl));
    RST_TRY(check_ending(reader, total));
    return rst_set_only_part(reader,
                             (rst_model_part){.vertex_count = total, .positions = stl.positions});
}

/* Binary STL has no signature, so it is known by its shape. */
rst_match rst_match_stl(const rst_file_head *head)
{
    bool named = rst_same_name(head->extension, "stl");
    if (size_matches(head->source)) {
        return RST_MATCH_SIZES;
    }
    if (!head->is_text) {
        return named                        ? RST_MATCH_EXTENSION
               : is_plausible(head->source) ? RST_MATCH_GUESS
                                            : RST_MATCH_NONE;
    }
    for (const char *at = head->first_word; at < head->end; at = rst_next_line(at, head->end)) {
        if (rst_after_prefix(at, "solid") || rst_after_word(at, "facet")) {
            return RST_MATCH_CONTENT;
        }
        if (*at != '#' && !named) {
            break;
        }
    }
    return RST_MATCH_NONE;
}

rst_result rst_read_stl(rst_reader *reader)
{
    return reader->is_text && !size_matches(&reader->source) ? read_text(reader)
                                                             : read_binary(reader);
}
