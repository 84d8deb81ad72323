/* Parses PLY records, as text or binary. */
#include "formats/ply/ply.h"
#include "model/triangulate.h"

typedef enum encoding {
    TEXT,
    LITTLE,
    BIG
} encoding;

typedef struct parse_job {
    const ply_file *ply;
    const ply_element *element;
    uint64_t first; /* the number of its first record */
} parse_job;

typedef struct record_parser {
    const ply_file *ply;
    const rst_context *ctx;
    rst_chunk *chunk;
    ply_chunk *out;
    double values[PLY_ROLES];
    rst_buffer indices, uvs, scratch; /* of the current record */
    size_t index_count, uv_count;
} record_parser;

#define STRIP_END UINT32_MAX
#define FAINTEST_SPLAT (-2.2) /* a tenth opaque */

/* Returns the place after the value, or NULL. */
RST_INLINE const char *read_value(const record_parser *p, const char *at, ply_type type,
                                  encoding coding, double *out)
{
    if (coding == TEXT) {
        at = rst_parse_number(at, out);
        return at ? rst_skip_spaces(at) : NULL;
    }
    *out = ply_binary_value(at, type, coding == BIG);
    at += ply_type_bytes(type);
    return at < p->chunk->end ? at : NULL;
}

static rst_result bad_index(const record_parser *p, const char *at, double index)
{
    return rst_chunk_fail(p->chunk, at, "vertex %.0f does not exist; there are %" PRIu64, index,
                          p->ply->vertices->count);
}

RST_INLINE rst_result read_list(record_parser *p, const char **cursor, ply_property property,
                                encoding coding)
{
    double value = 0;
    const char *at = read_value(p, *cursor, property.count_type, coding, &value);
    if (!at || !(value >= 0 && value <= (double)(p->chunk->end - at))) {
        return rst_chunk_expected(p->chunk, *cursor, "the length of a list");
    }
    size_t count = (size_t)(int64_t)value;
    rst_buffer *buffer = property.role == PLY_INDICES ? &p->indices : &p->uvs;
    if (count * 4 > buffer->capacity && property.role != PLY_UNUSED &&
        !rst_buffer_reserve(p->ctx, buffer, count * 4)) {
        return RST_ERR_MEMORY;
    }
    double vertices = (double)(int64_t)p->ply->vertices->count;
    for (size_t i = 0; i < count; i++) {
        const char *next = read_value(p, at, property.type, coding, &value);
        if (!next) {
            return rst_chunk_expected(p->chunk, at, "a number");
        }
        if (property.role == PLY_INDICES) {
            if (RST_UNLIKELY(!(value >= 0 && value < vertices)) &&
                (value != -1 || p->ply->primitives->kind != PLY_STRIPS)) {
                return bad_index(p, at, value);
            }
            ((uint32_t *)buffer->data)[i] = (uint32_t)(int64_t)value;
        } else if (property.role == PLY_CORNER_UVS) {
            ((float *)buffer->data)[i] = (float)(i % 2 ? 1 - value : value);
        }
        at = next;
    }
    p->index_count = property.role == PLY_INDICES ? count : p->index_count;
    p->uv_count = property.role == PLY_CORNER_UVS ? count / 2 : p->uv_count;
    *cursor = at;
    return RST_OK;
}

RST_INLINE rst_result read_record(record_parser *p, const char **at, const ply_element *element,
                                  encoding coding)
{
    for (size_t i = 0; i < element->property_count; i++) {
        ply_property property = element->properties[i];
        if (property.count_type) {
            RST_TRY(read_list(p, at, property, coding));
            continue;
        }
        const char *next = read_value(p, *at, property.type, coding, &p->values[property.role]);
        if (!next) {
            return rst_chunk_expected(p->chunk, *at, "a number");
        }
        *at = next;
    }
    return RST_OK;
}

RST_INLINE rst_vec4 color_of(const record_parser *p, const ply_element *element)
{
    float color[3];
    for (int k = 0; k < 3; k++) {
        double value = p->values[PLY_RED + k] * element->color_scale + element->color_offset;
        color[k] = (float)(element->color_scale < 1 ? RST_MIN(value, 1) : value);
    }
    return (rst_vec4){color[0], color[1], color[2], 1};
}

RST_INLINE void store_vertex(const record_parser *p, size_t i)
{
    const ply_file *ply = p->ply;
    const double *v = p->values;
    const double *origin = ply->reader->origin;
    ply->positions[i] = (rst_vec3){(float)(v[PLY_X] - origin[0]), (float)(v[PLY_Y] - origin[1]),
                                   (float)(v[PLY_Z] - origin[2])};
    if (ply->normals) {
        ply->normals[i] = (rst_vec3){(float)v[PLY_NX], (float)v[PLY_NY], (float)v[PLY_NZ]};
    }
    if (ply->uvs) {
        ply->uvs[i] = (rst_vec2){(float)v[PLY_U], (float)(1 - v[PLY_V])};
    }
    if (ply->colors) {
        ply->colors[i] = color_of(p, ply->vertices);
        ply->colors[i].w = v[PLY_OPACITY] < FAINTEST_SPLAT ? 0 : 1;
    }
}

/* `corners` is NULL for an edge. */
static bool add_face_attributes(record_parser *p, const uint32_t corners[3])
{
    ply_face_attributes *attributes =
        rst_buffer_push(p->ctx, &p->out->face_attributes, sizeof *attributes);
    if (!attributes) {
        return false;
    }
    /* MeshLab gives a face without a texture no UVs, or the number -1. */
    const ply_element *element = p->ply->primitives;
    double texture = p->values[PLY_TEXTURE];
    bool own_uvs = corners && element->has[PLY_CORNER_UVS] && p->uv_count >= p->index_count;
    bool textured =
        (own_uvs || (corners && p->ply->uvs)) && texture >= 0 && texture < PLY_MAX_TEXTURES;
    *attributes = (ply_face_attributes){.color = color_of(p, element),
                                        .texture = textured ? (uint32_t)texture : PLY_NO_TEXTURE};
    for (int k = 0; k < 3 && textured; k++) {
        attributes->uvs[k] = own_uvs ? ((const rst_vec2 *)p->uvs.data)[corners[k]]
                                     : p->ply->uvs[((const uint32_t *)p->indices.data)[corners[k]]];
    }
    return true;
}

/* `corners` are places in the record's list. */
RST_INLINE bool add_triangle(record_parser *p, const uint32_t corners[3])
{
    uint32_t *out = rst_buffer_push(p->ctx, &p->out->indices, 3 * sizeof *out);
    for (int k = 0; k < 3 && out; k++) {
        out[k] = ((const uint32_t *)p->indices.data)[corners[k]];
    }
    return out && (!p->ply->unwelded || add_face_attributes(p, corners));
}

static bool add_polygon(record_parser *p)
{
    if (p->index_count < 3) {
        return true;
    }
    const uint32_t *corners =
        rst_triangulate(p->ctx, p->ply->positions, p->indices.data, p->index_count, &p->scratch);
    bool added = corners != NULL;
    for (size_t i = 0; i < p->index_count - 2 && added; i++) {
        added = add_triangle(p, corners + 3 * i);
    }
    return added;
}

static bool add_strips(record_parser *p)
{
    const uint32_t *indices = p->indices.data;
    for (uint32_t i = 0, length = 0; i < p->index_count; i++) {
        length = indices[i] == STRIP_END ? 0 : length + 1;
        uint32_t odd = length % 2;
        if (length >= 3 && !add_triangle(p, (uint32_t[]){i - 1 - odd, i - 2 + odd, i})) {
            return false;
        }
    }
    return true;
}

static rst_result add_edge(record_parser *p, const char *at)
{
    uint32_t *out = rst_buffer_push(p->ctx, &p->out->indices, 2 * sizeof *out);
    for (int k = 0; k < 2 && out; k++) {
        double index = p->values[PLY_VERTEX1 + k];
        if (!(index >= 0 && index < (double)p->ply->vertices->count)) {
            return bad_index(p, at, index);
        }
        out[k] = (uint32_t)index;
    }
    return out && (!p->ply->unwelded || add_face_attributes(p, NULL)) ? RST_OK : RST_ERR_MEMORY;
}

RST_INLINE rst_result store_record(record_parser *p, ply_kind kind, size_t index, const char *at)
{
    static const uint32_t triangle[] = {0, 1, 2};
    switch (kind) {
    case PLY_VERTICES:
        store_vertex(p, index);
        return RST_OK;
    case PLY_FACES:
        return (p->index_count == 3 ? add_triangle(p, triangle) : add_polygon(p)) ? RST_OK
                                                                                  : RST_ERR_MEMORY;
    case PLY_STRIPS:
        return add_strips(p) ? RST_OK : RST_ERR_MEMORY;
    default:
        return add_edge(p, at);
    }
}

RST_INLINE rst_result parse_records(record_parser *p, const parse_job *job, encoding coding)
{
    const ply_element *element = job->element;
    const char *end = p->chunk->end;
    const char *at = coding == TEXT ? rst_skip_blanks(p->chunk->start, end) : p->chunk->start;
    uint64_t record = p->out->first;
    uint64_t last = RST_MIN(record + p->out->count, job->first + element->count);
    for (; record < job->first; record++) { /* only a chunk of text spans elements */
        at = rst_next_line(at, end);
    }
    if (element->kind == PLY_FACES &&
        !rst_buffer_reserve(p->ctx, &p->out->indices, (size_t)(last - record) * 12 + 1)) {
        return RST_ERR_MEMORY;
    }
    for (; record < last; record++) {
        RST_TRY(read_record(p, &at, element, coding));
        RST_TRY(store_record(p, element->kind, (size_t)(record - job->first), at));
        at = coding == TEXT ? rst_next_line(at, end) : at;
    }
    return RST_OK;
}

static rst_result parse_chunk(void *argument, rst_chunk *chunk)
{
    const parse_job *job = argument;
    const ply_file *ply = job->ply;
    record_parser p = {ply, ply->reader->ctx, chunk, &ply->chunks[chunk->index]};
    rst_result result = ply->header.text         ? parse_records(&p, job, TEXT)
                        : ply->header.big_endian ? parse_records(&p, job, BIG)
                                                 : parse_records(&p, job, LITTLE);
    rst_buffer_free(p.ctx, &p.indices);
    rst_buffer_free(p.ctx, &p.uvs);
    rst_buffer_free(p.ctx, &p.scratch);
    return result;
}

rst_result rst_ply_parse(ply_file *ply, const rst_chunks *chunks, const ply_element *element)
{
    parse_job job = {ply, element, rst_ply_select(ply, chunks, element)};
    return rst_for_each_chunk(ply->reader, chunks, parse_chunk, &job);
}
