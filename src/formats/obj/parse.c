/* Parses OBJ in three parallel passes: one counts, so that the next can write vertices straight to
 * their places, and the last, which then has all positions, triangulates faces. */
#include "formats/obj/obj.h"
#include "formats/read/parts.h"
#include "model/triangulate.h"

typedef struct face_parser {
    const obj_file *obj;
    rst_chunk *text;
    obj_chunk *out;
    size_t seen[OBJ_ARRAYS]; /* negative indices count back from these */
    rst_buffer polygon[OBJ_ARRAYS], scratch;
    bool has[OBJ_ARRAYS]; /* every corner of the polygon has it */
    size_t count;
} face_parser;

static obj_statement classify_slowly(const char **at)
{
    static const char *const keywords[OBJ_OTHER] = {"v", "vt", "vn", "f",      "l",      "p",
                                                    "o", "g",  "s",  "usemtl", "mtllib", "surf"};
    const char *word = rst_skip_mark(*at); /* of files that were joined */
    for (int i = 0; i < OBJ_OTHER; i++) {
        const char *rest = rst_after_word(word, keywords[i]);
        if (rest) {
            *at = rest;
            return (obj_statement)i;
        }
    }
    const char *rest = rst_after_word(*at, "fo"); /* the old word for a face */
    *at = rest ? rest : *at;
    return rest ? OBJ_F : OBJ_OTHER;
}

/* Moves *at past the keyword. */
RST_INLINE obj_statement classify(const char **at)
{
    const char *line = *at;
    if ((line[0] == 'v' || line[0] == 'f') && line[1] == ' ') {
        *at += 2;
        return line[0] == 'v' ? OBJ_V : OBJ_F;
    }
    if (line[0] == 'v' && (line[1] == 't' || line[1] == 'n') && line[2] == ' ') {
        *at += 3;
        return line[1] == 't' ? OBJ_VT : OBJ_VN;
    }
    return classify_slowly(at);
}

/* Blanks out each backslash that ends a line, and that line's end. Comments and names, which may
 * end with a Windows folder, are left alone. Returns the chunk's first word. */
static const char *join_lines(const rst_chunk *chunk)
{
    const char *line = rst_skip_blanks(chunk->start, chunk->end);
    const char *first = line;
    while (line < chunk->end && memchr(line, '\\', (size_t)(chunk->end - line))) {
        const char *backslash = memchr(line, '\\', (size_t)(chunk->end - line));
        for (; line <= backslash; line = rst_next_line(line, chunk->end)) {
            const char *rest = line;
            bool joins = classify(&rest) <= OBJ_P;
            for (size_t length = 0; joins && (length = rst_rest_of_line(rest));) {
                char *last = (char *)rest + length - 1;
                rest = rst_line_end(rest, chunk->end);
                rest += 1 + (rest[0] == '\r' && rest[1] == '\n');
                joins = *last == '\\' && rest < chunk->end;
                memset(last, ' ', joins ? (size_t)(rest - last) : *last == '\\');
            }
        }
    }
    return first;
}

static rst_result count_lines(void *argument, rst_chunk *chunk)
{
    size_t *lines = ((obj_file *)argument)->chunks[chunk->index].lines;
    for (const char *at = join_lines(chunk); at < chunk->end; at = rst_next_line(at, chunk->end)) {
        lines[classify(&at)]++;
    }
    return RST_OK;
}

RST_INLINE void store_position(const obj_file *obj, size_t i, const double *v, size_t count)
{
    const double *origin = obj->reader->origin;
    obj->positions[i] =
        (rst_vec3){(float)(v[0] - origin[0]), (float)(v[1] - origin[1]), (float)(v[2] - origin[2])};
    if (obj->colors) {
        obj->colors[i] =
            count < 6 ? (rst_vec4){.w = -1} : (rst_vec4){(float)v[3], (float)v[4], (float)v[5], 1};
    }
}

static rst_result parse_vertices(void *argument, rst_chunk *chunk)
{
    const obj_file *obj = argument;
    obj_chunk *out = &obj->chunks[chunk->index];
    size_t next[OBJ_ARRAYS] = {out->firsts[0], out->firsts[1], out->firsts[2]};
    for (const char *at = join_lines(chunk); at < chunk->end; at = rst_next_line(at, chunk->end)) {
        obj_statement statement = classify(&at);
        if (statement > OBJ_VN) {
            continue;
        }
        double v[6];
        v[1] = 0;
        size_t count = rst_parse_numbers(&at, v, 6);
        if (count < (statement == OBJ_VT ? 1 : 3)) {
            return rst_chunk_expected(chunk, at, "a number");
        }
        size_t i = next[statement]++;
        if (i - out->firsts[statement] >= out->lines[statement]) {
            return RST_ERR_IO; /* the file has changed */
        }
        if (statement == OBJ_VT) {
            obj->uvs[i] = (rst_vec2){(float)v[0], (float)(1 - v[1])};
        } else if (statement == OBJ_VN) {
            obj->normals[i] = (rst_vec3){(float)v[0], (float)v[1], (float)v[2]};
        } else if (count == 6 && !obj->colors) {
            out->needs_colors = true;
            break;
        } else {
            store_position(obj, i, v, count);
        }
    }
    return RST_OK;
}

RST_INLINE bool resolve(const face_parser *p, int array, int64_t number, uint32_t *index)
{
    int64_t resolved = number < 0 ? (int64_t)p->seen[array] + number : number - 1;
    *index = (uint32_t)resolved;
    return (uint64_t)resolved < p->obj->counts[array];
}

static bool grow_polygon(face_parser *p)
{
    for (int k = 0; k < OBJ_ARRAYS; k++) {
        p->polygon[k].size = p->count * sizeof(uint32_t);
        if (!rst_buffer_reserve(p->obj->reader->ctx, &p->polygon[k], p->polygon[k].size + 1)) {
            return false;
        }
    }
    return true;
}

/* Reads v, v/vt, v//vn or v/vt/vn. */
RST_INLINE rst_result parse_corner(face_parser *p, const char **word)
{
    int64_t number = 0;
    const char *at = rst_parse_integer(*word, &number);
    uint32_t *position = (uint32_t *)p->polygon[OBJ_POSITION].data + p->count;
    if (RST_UNLIKELY(at && !resolve(p, OBJ_POSITION, number, position))) {
        return rst_chunk_fail(p->text, at, "vertex %" PRId64 " does not exist; there are %zu",
                              number, number < 0 ? p->seen[0] : p->obj->counts[0]);
    }
    RST_UNROLL
    for (int k = OBJ_UV; k < OBJ_ARRAYS; k++) {
        const char *end = at && *at == '/' ? rst_parse_integer(++at, &number) : NULL;
        bool valid = end && resolve(p, k, number, (uint32_t *)p->polygon[k].data + p->count);
        if (RST_UNLIKELY(end && !valid && number)) {
            p->out->lacks_attribute = true;
        }
        p->has[k] &= valid;
        at = end ? end : at;
    }
    if (RST_UNLIKELY(!at || (!rst_ends_word(*at) && *at != '#'))) {
        return rst_chunk_expected(p->text, *word, "an index");
    }
    *word = rst_skip_spaces(at);
    return RST_OK;
}

static obj_event *push_event(face_parser *p, obj_statement statement, size_t first)
{
    obj_event *event = rst_buffer_push(p->obj->reader->ctx, &p->out->events, sizeof *event);
    if (event) {
        *event = (obj_event){statement, {true, p->has[OBJ_UV], p->has[OBJ_NORMAL]}, first};
    }
    return event;
}

RST_INLINE bool extend_run(face_parser *p, obj_statement statement, size_t count)
{
    const rst_buffer *events = &p->out->events;
    obj_event *run = events->size ? (obj_event *)((char *)events->data + events->size) - 1 : NULL;
    if (!run || run->statement != statement || run->has[OBJ_UV] != p->has[OBJ_UV] ||
        run->has[OBJ_NORMAL] != p->has[OBJ_NORMAL]) {
        run = push_event(p, statement, p->out->corners[OBJ_POSITION].size / sizeof(uint32_t));
    }
    if (run) {
        run->count += count;
    }
    return run;
}

/* Gives UVs or normals indices of their own, which so far equal those of the positions. */
static bool separate(face_parser *p, int array)
{
    const rst_buffer *positions = &p->out->corners[OBJ_POSITION];
    rst_buffer *own = &p->out->corners[array];
    if (!rst_buffer_reserve(p->obj->reader->ctx, own, positions->capacity)) {
        return false;
    }
    own->size = positions->size;
    memcpy(own->data, positions->data, own->size);
    return true;
}

/* Appends the polygon's corners in the given order. */
RST_INLINE bool emit(face_parser *p, obj_statement statement, const uint32_t *order, size_t count)
{
    if (!extend_run(p, statement, count)) {
        return false;
    }
    const uint32_t *positions = p->polygon[OBJ_POSITION].data;
    RST_UNROLL
    for (int k = OBJ_NORMAL; k >= OBJ_POSITION; k--) {
        rst_buffer *corners = &p->out->corners[k];
        const uint32_t *from = p->has[k] ? p->polygon[k].data : positions;
        bool differs = false;
        for (size_t i = 0; i < count && !corners->data && p->has[k]; i++) {
            differs |= from[order[i]] != positions[order[i]];
        }
        if (differs && !separate(p, k)) {
            return false;
        }
        if (corners->data) {
            uint32_t *to = rst_buffer_push(p->obj->reader->ctx, corners, count * sizeof *to);
            if (!to) {
                return false;
            }
            for (size_t i = 0; i < count; i++) {
                to[i] = from[order[i]];
            }
        }
    }
    return true;
}

static bool emit_other(face_parser *p, obj_statement statement)
{
    if (statement == OBJ_F && p->count < 3) {
        p->out->has_short_face = true;
        return true;
    }
    if (statement == OBJ_F) {
        const uint32_t *order = rst_triangulate(p->obj->reader->ctx, p->obj->positions,
                                                p->polygon[0].data, p->count, &p->scratch);
        return order && emit(p, OBJ_F, order, (p->count - 2) * 3);
    }
    uint32_t size = statement == OBJ_L ? 2 : 1;
    for (uint32_t i = 0; i + size <= p->count; i++) {
        if (!emit(p, statement, (uint32_t[]){i, i + 1}, size)) {
            return false;
        }
    }
    return true;
}

RST_INLINE rst_result parse_element(face_parser *p, obj_statement statement, const char **rest)
{
    static const uint32_t triangle[] = {0, 1, 2};
    const char *at = rst_skip_spaces(*rest);
    p->has[OBJ_UV] = p->has[OBJ_NORMAL] = true;
    for (p->count = 0; !rst_is_line_end(*at) && *at != '#'; p->count++) {
        if (p->count * sizeof(uint32_t) >= p->polygon[OBJ_NORMAL].capacity && !grow_polygon(p)) {
            return RST_ERR_MEMORY;
        }
        RST_TRY(parse_corner(p, &at));
    }
    *rest = at;
    bool emitted = statement == OBJ_F && p->count == 3 ? emit(p, OBJ_F, triangle, 3)
                                                       : emit_other(p, statement);
    return emitted ? RST_OK : RST_ERR_MEMORY;
}

static rst_result note_name(face_parser *p, obj_statement statement, const char *name)
{
    size_t length = rst_rest_of_line(name);
    obj_event *event = push_event(p, statement, p->out->names.size);
    char *copy = event ? rst_buffer_push(p->obj->reader->ctx, &p->out->names, length + 1) : NULL;
    if (!copy) {
        return RST_ERR_MEMORY;
    }
    memcpy(copy, name, length);
    copy[length] = '\0';
    event->count = length;
    return RST_OK;
}

static rst_result parse_statements(face_parser *p)
{
    const rst_chunk *chunk = p->text;
    size_t bytes_if_triangles = p->out->lines[OBJ_F] * 3 * sizeof(uint32_t);
    if (!rst_buffer_reserve(p->obj->reader->ctx, &p->out->corners[0], bytes_if_triangles + 1)) {
        return RST_ERR_MEMORY;
    }
    for (const char *at = join_lines(chunk); at < chunk->end; at = rst_next_line(at, chunk->end)) {
        obj_statement statement = classify(&at);
        if (statement <= OBJ_VN) {
            p->seen[statement]++;
        } else if (statement <= OBJ_P) {
            RST_TRY(parse_element(p, statement, &at));
        } else if (statement <= OBJ_MTLLIB) {
            RST_TRY(note_name(p, statement, at));
        }
    }
    return RST_OK;
}

static rst_result parse_faces(void *argument, rst_chunk *chunk)
{
    const obj_file *obj = argument;
    face_parser p = {obj, chunk, &obj->chunks[chunk->index], .has[OBJ_POSITION] = true};
    memcpy(p.seen, p.out->firsts, sizeof p.seen);
    rst_result result = parse_statements(&p);
    for (int k = 0; k < OBJ_ARRAYS; k++) {
        rst_buffer_free(obj->reader->ctx, &p.polygon[k]);
    }
    rst_buffer_free(obj->reader->ctx, &p.scratch);
    return result;
}

static void select_chunks(const obj_file *obj, const rst_chunks *chunks, int first, int last)
{
    for (size_t i = 0; i < chunks->count; i++) {
        chunks->items[i].skip = true;
        for (int statement = first; statement <= last; statement++) {
            chunks->items[i].skip &= !obj->chunks[i].lines[statement];
        }
    }
}

static rst_result allocate_vertices(obj_file *obj)
{
    rst_reader *reader = obj->reader;
    uint64_t faces = 0;
    for (size_t i = 0; i < obj->chunk_count; i++) {
        faces += obj->chunks[i].lines[OBJ_F];
        for (int k = 0; k < OBJ_ARRAYS; k++) {
            obj->chunks[i].firsts[k] = obj->counts[k];
            obj->counts[k] += obj->chunks[i].lines[k];
            if (obj->counts[k] > INT32_MAX) {
                return RST_FAIL(reader, RST_ERR_LIMIT, "the file has 2^31 vertices or more");
            }
        }
    }
    /* An early refusal; the true number is charged when it is known. */
    RST_TRY(RST_CHARGE(reader, triangles, faces));
    reader->used.triangles -= faces;
    obj->positions = rst_alloc(reader->ctx, obj->counts[OBJ_POSITION], sizeof(rst_vec3));
    obj->uvs = rst_alloc(reader->ctx, obj->counts[OBJ_UV], sizeof(rst_vec2));
    obj->normals = rst_alloc(reader->ctx, obj->counts[OBJ_NORMAL], sizeof(rst_vec3));
    RST_NEED(reader, obj->positions && obj->uvs && obj->normals);
    return RST_OK;
}

static rst_result read_vertices(obj_file *obj, const rst_chunks *chunks)
{
    rst_reader *reader = obj->reader;
    select_chunks(obj, chunks, OBJ_V, OBJ_VN);
    RST_TRY(rst_for_each_chunk(reader, chunks, parse_vertices, obj));
    for (size_t i = 0; i < obj->chunk_count && !obj->colors; i++) {
        if (obj->chunks[i].needs_colors) {
            obj->colors = rst_alloc(reader->ctx, obj->counts[OBJ_POSITION], sizeof(rst_vec4));
            RST_NEED(reader, obj->colors);
            RST_TRY(rst_for_each_chunk(reader, chunks, parse_vertices, obj));
            rst_linearize_colors(obj->colors, obj->counts[OBJ_POSITION]);
        }
    }
    if (obj->colors && rst_is_all_black(obj->colors, obj->counts[OBJ_POSITION])) {
        rst_free(reader->ctx, obj->colors);
        obj->colors = NULL;
    }
    return RST_OK;
}

rst_result rst_obj_parse(obj_file *obj)
{
    rst_reader *reader = obj->reader;
    rst_chunks chunks;
    RST_TRY(rst_split_lines(reader, 0, &chunks));
    RST_NEED(reader, obj->chunks = rst_scratch(reader, chunks.count, sizeof *obj->chunks));
    obj->chunk_count = chunks.count;
    RST_TRY(rst_for_each_chunk(reader, &chunks, count_lines, obj));
    RST_TRY(allocate_vertices(obj));
    RST_TRY(read_vertices(obj, &chunks));
    select_chunks(obj, &chunks, OBJ_F, OBJ_MTLLIB);
    return rst_for_each_chunk(reader, &chunks, parse_faces, obj);
}

void rst_obj_free(obj_file *obj)
{
    const rst_context *ctx = obj->reader->ctx;
    for (size_t i = 0; i < obj->chunk_count; i++) {
        for (int k = 0; k < OBJ_ARRAYS; k++) {
            rst_buffer_free(ctx, &obj->chunks[i].corners[k]);
        }
        rst_buffer_free(ctx, &obj->chunks[i].events);
        rst_buffer_free(ctx, &obj->chunks[i].names);
    }
    rst_free(ctx, obj->positions);
    rst_free(ctx, obj->uvs);
    rst_free(ctx, obj->normals);
    rst_free(ctx, obj->colors);
}
