/* Drawing from vertex arrays (section 2.8). A draw that would read past the end of a buffer object
 * is GL_INVALID_OPERATION, and draws nothing. */
#include "gl/vertices/buffers.h"
#include "gl/vertices/immediate.h"

enum {
    LEAST_PREPARED_INDICES = 192
};

static bool holds_fractions(int attribute)
{
    return attribute == ATTRIBUTE_COLOR || attribute == ATTRIBUTE_SECONDARY_COLOR ||
           attribute == ATTRIBUTE_NORMAL;
}

static rst_component component_of(GLenum type, int attribute)
{
    if (type == GL_FLOAT || type == GL_DOUBLE) {
        return type == GL_FLOAT ? RST_FLOAT : RST_DOUBLE;
    }
    return (rst_component)((holds_fractions(attribute) ? RST_SNORM8 : RST_INT8) + type - GL_BYTE);
}

/* An array from its element `first` on. */
static gl_source source_of(const gl_array *array, int attribute, size_t first)
{
    gl_source source = {component_of(array->type, attribute), array->size,
                        .stride = gl_array_stride(array)};
    gl_buffer *buffer = array->buffer;
    if (!buffer) {
        if (array->pointer) {
            source.data = (const char *)array->pointer + first * source.stride;
            source.count = SIZE_MAX;
        }
        return source;
    }
    size_t offset = (uintptr_t)array->pointer;
    size_t element = (size_t)array->size * gl_type_size(array->type);
    if (!buffer->mapped && offset <= buffer->size && element <= buffer->size - offset) {
        size_t count = (buffer->size - offset - element) / source.stride + 1;
        if (first < count) {
            source.data = buffer->data + offset + first * source.stride;
            source.count = count - first;
            source.used_in = buffer->streams ? NULL : &buffer->used_in;
        }
    }
    return source;
}

static void set_sources(const gl_context *gl, size_t first, gl_source *sources, gl_primitives *out)
{
    const gl_array *arrays = gl->client.vertex.arrays;
    out->sources = sources;
    for (int i = 0; i < ARRAY_COUNT; i++) {
        if (arrays[i].enabled) {
            sources[i] = source_of(&arrays[i], i, first);
            out->varying |= 1u << i;
        }
    }
    for (int unit = 0; unit < MAX_UNITS; unit++) {
        out->projective |= (uint32_t)(arrays[ATTRIBUTE_TEXCOORD + unit].size == 4) << unit;
    }
}

/* The position comes last. False if an array has no such element. */
static bool send_element(gl_context *gl, size_t index)
{
    for (int i = ARRAY_COUNT - 1; i >= 0; i--) {
        const gl_array *array = &gl->client.vertex.arrays[i];
        if (!array->enabled) {
            continue;
        }
        gl_source source = source_of(array, i, index);
        GL_CHECK(gl, source.count, GL_INVALID_OPERATION, false);
        float value[4] = {0, 0, 0, 1};
        for (int c = 0; c < RST_MIN(array->size, 4); c++) {
            if (array->type == GL_FLOAT) {
                memcpy(&value[c], (const char *)source.data + c * sizeof *value, sizeof *value);
                continue;
            }
            double number = gl_read_number((gl_input){array->type, source.data}, (size_t)c);
            value[c] = holds_fractions(i) ? gl_fraction(array->type, number) : (float)number;
        }
        gl_attribute_command(gl, i, gl_vec4(value));
    }
    return true;
}

void gl_array_element(gl_context *gl, GLint i)
{
    GL_CHECK(gl, i >= 0, GL_INVALID_VALUE);
    send_element(gl, (size_t)i);
}

static void save_current(gl_context *gl, const void *record)
{
    (void)record;
    memcpy(gl->before_arrays, gl->state.attributes, sizeof gl->before_arrays);
}

static void restore_current(gl_context *gl, const void *record)
{
    (void)record;
    for (int i = ATTRIBUTE_POSITION + 1; i < ARRAY_COUNT; i++) {
        gl_set_attribute(gl, i, gl->before_arrays[i]);
    }
}

/* The specification leaves the current values open after a draw from arrays, but programs rely on
 * their staying. Draws in a row from the same arrays restore them once, and so can share a mesh. */
static void record_saving(gl_context *gl)
{
    gl_list_compiler *compiler = &gl->compiler;
    uint32_t enabled = 0;
    for (int i = 0; i < ARRAY_COUNT; i++) {
        enabled |= (uint32_t)gl->client.vertex.arrays[i].enabled << i;
    }
    if (compiler->restores_end == compiler->commands.size && compiler->last_arrays == enabled) {
        compiler->commands.size -= sizeof(gl_list_command);
    } else {
        gl_submit_record(gl, save_current, &enabled, 0);
    }
    compiler->last_arrays = enabled;
}

/* A display list keeps the values, and not the arrays. Without index data, they count up. */
static void record_elements(gl_context *gl, GLenum mode, gl_input indices, size_t first,
                            size_t count)
{
    record_saving(gl);
    gl_submit_record(gl, gl_begin_replay, &mode, sizeof mode);
    for (size_t i = 0; i < count; i++) {
        if (!send_element(gl, indices.data ? (size_t)gl_read_number(indices, i) : first + i)) {
            break;
        }
    }
    gl_submit_record(gl, gl_end_replay, &mode, 0);
    const size_t end = gl->compiler.commands.size + sizeof(gl_list_command);
    gl_submit_record(gl, restore_current, &mode, 0);
    gl->compiler.restores_end =
        gl->compiler.commands.size == end ? end : SIZE_MAX; /* out of memory */
}

/* Whether the draw should go on. `values_fit` is about its counts. */
static bool start_draw(gl_context *gl, GLenum mode, GLenum index_type, bool values_fit)
{
    bool enums_fit =
        mode <= GL_POLYGON && (index_type == GL_UNSIGNED_SHORT || index_type == GL_UNSIGNED_INT ||
                               index_type == GL_UNSIGNED_BYTE);
    if (!gl->compiler.mode && !gl_start_command(gl)) {
        return false;
    }
    if (!enums_fit || !values_fit) {
        gl_submit_error(gl, values_fit ? GL_INVALID_ENUM : GL_INVALID_VALUE);
        return false;
    }
    bool has_positions = gl->client.vertex.arrays[ATTRIBUTE_POSITION].enabled;
    if (!has_positions) {
        gl_submit_error(gl, GL_NO_ERROR); /* between glBegin and glEnd it is one all the same */
    }
    return (gl->compiler.mode || gl_can_draw(gl)) && has_positions;
}

static void draw_run(gl_context *gl, GLenum mode, size_t first, size_t count)
{
    if (gl->compiler.mode) {
        record_elements(gl, mode, (gl_input){0}, first, count);
        return;
    }
    gl_source sources[ARRAY_COUNT];
    gl_primitives primitives = {mode, gl_whole_vertices(mode, count)};
    if (primitives.vertex_count) {
        set_sources(gl, first, sources, &primitives);
        gl_draw(gl, &primitives);
    }
}

#define FIND_RANGE(type)                                              \
    do {                                                              \
        type least = (type)UINT32_MAX, greatest = 0;                  \
        for (size_t i = 0; i < run->count; i++) {                     \
            type index;                                               \
            memcpy(&index, indices + i * sizeof index, sizeof index); \
            least = RST_MIN(least, index);                            \
            greatest = RST_MAX(greatest, index);                      \
        }                                                             \
        run->least = least;                                           \
        run->greatest = greatest;                                     \
    } while (0)

static void find_range(gl_index_run *run, const char *indices)
{
    if (run->index_size == 1) {
        FIND_RANGE(uint8_t);
    } else if (run->index_size == 2) {
        FIND_RANGE(uint16_t);
    } else {
        FIND_RANGE(uint32_t);
    }
}

/* What the buffer remembers of a run; `run` itself if it cannot. */
static gl_index_run *look_up_run(gl_context *gl, gl_buffer *buffer, gl_index_run *run,
                                 const char *indices)
{
    if (buffer && !buffer->streams && !buffer->runs) {
        buffer->runs = calloc(INDEX_RUN_SLOTS, sizeof *buffer->runs);
    }
    if (buffer && buffer->runs) {
        gl_index_run *slot = &buffer->runs[(run->offset + run->count) % INDEX_RUN_SLOTS];
        if (slot->offset == run->offset && slot->count == run->count &&
            slot->index_size == run->index_size) {
            return slot;
        }
        gl_retire(gl, (gl_retired){.mesh = slot->prepared}, slot->count);
        *slot = *run;
        run = slot;
    }
    find_range(run, indices);
    return run;
}

/* Triangles that come from the same unchanged buffers a second time are worth preparing. */
static const rst_prepared *prepare(gl_context *gl, gl_index_run *run, const gl_primitives *draw)
{
    const gl_source *positions = &draw->sources[ATTRIBUTE_POSITION];
    if (draw->mode != GL_TRIANGLES || run->count < LEAST_PREPARED_INDICES || run->index_size == 1 ||
        !positions->used_in || positions->type != RST_FLOAT || positions->components != 3 ||
        ((uintptr_t)positions->data | positions->stride) % sizeof(float) ||
        positions->count < draw->vertex_count) {
        return NULL;
    }
    uint64_t version = gl->client.vertex.arrays[ATTRIBUTE_POSITION].buffer->version;
    if (run->positions_version != version || run->positions != positions->data ||
        run->stride != positions->stride) {
        gl_retire(gl, (gl_retired){.mesh = run->prepared}, run->count);
        run->prepared = NULL;
        run->positions_version = version;
        run->positions = positions->data;
        run->stride = positions->stride;
    } else if (!run->prepared) {
        rst_prepare_desc desc = {{positions->data, draw->vertex_count, positions->stride},
                                 run->index_size == 2 ? draw->indices : NULL,
                                 run->index_size == 4 ? draw->indices : NULL,
                                 run->count};
        rst_prepared_create(gl->group->ctx, &desc, &run->prepared); /* it draws without, too */
    }
    return run->prepared;
}

static bool borrows_all_arrays(const gl_context *gl)
{
    for (int i = 0; i < ARRAY_COUNT; i++) {
        const gl_array *array = &gl->client.vertex.arrays[i];
        if (array->enabled && (!array->buffer || array->buffer->streams)) {
            return false;
        }
    }
    return true;
}

/* Aligned indices that start at 0. NULL after GL_OUT_OF_MEMORY. */
static const uint32_t *rebase(gl_context *gl, gl_input indices, const gl_index_run *run)
{
    gl->scratch_indices.size = 0;
    uint32_t *rebased = gl_append(gl, &gl->scratch_indices, run->count * sizeof *rebased);
    for (size_t i = 0; rebased && i < run->count; i++) {
        rebased[i] = (uint32_t)gl_read_number(indices, i) - run->least;
    }
    return rebased;
}

static void draw_indexed(gl_context *gl, GLenum mode, GLenum type, const void *indices,
                         size_t count)
{
    gl_buffer *buffer = gl->client.vertex.element_buffer;
    gl_index_run given = {(uintptr_t)indices, gl_whole_vertices(mode, count), gl_type_size(type)};
    if (given.count == 0) {
        return;
    }
    if (buffer) {
        GL_CHECK(gl,
                 !buffer->mapped && given.offset <= buffer->size &&
                     given.count <= (buffer->size - given.offset) / given.index_size,
                 GL_INVALID_OPERATION);
        indices = buffer->data + given.offset;
    }
    GL_CHECK(gl, indices, GL_INVALID_OPERATION);
    if (gl->compiler.mode) {
        record_elements(gl, mode, (gl_input){type, indices}, 0, given.count);
        return;
    }

    gl_index_run *run = look_up_run(gl, buffer, &given, indices);
    GL_CHECK(gl, run->greatest < UINT32_MAX, GL_INVALID_OPERATION);
    gl_source sources[ARRAY_COUNT];
    gl_primitives draw = {mode, (size_t)run->greatest + 1, .indices = indices,
                          .index_size = run->index_size, .index_count = run->count};
    /* Copies must not take in the elements before the first that is used. */
    if ((uintptr_t)indices % run->index_size || (run->least && !borrows_all_arrays(gl))) {
        set_sources(gl, run->least, sources, &draw);
        draw.vertex_count -= run->least;
        draw.indices = rebase(gl, (gl_input){type, indices}, run);
        draw.index_size = sizeof(uint32_t);
    } else {
        set_sources(gl, 0, sources, &draw);
        if (run != &given) {
            draw.indices_used_in = &buffer->used_in;
            draw.prepared = prepare(gl, run, &draw);
        }
    }
    if (draw.indices) {
        gl_draw(gl, &draw);
    }
}

void gl_draw_arrays(gl_context *gl, GLenum mode, GLint first, GLsizei count)
{
    gl_multi_draw_arrays(gl, mode, &first, &count, 1);
}

void gl_draw_elements(gl_context *gl, GLenum mode, GLsizei count, GLenum type, const void *indices)
{
    gl_multi_draw_elements(gl, mode, &count, type, &indices, 1);
}

/* Programs get the range wrong, so it is not relied on. */
void gl_draw_range_elements(gl_context *gl, GLenum mode, GLuint start, GLuint end, GLsizei count,
                            GLenum type, const void *indices)
{
    gl_draw_elements(gl, mode, end < start ? -1 : count, type, indices);
}

static bool are_counts(const GLint *values, GLsizei count)
{
    for (GLsizei i = 0; i < count; i++) {
        if (!values || values[i] < 0) {
            return false;
        }
    }
    return count >= 0;
}

void gl_multi_draw_arrays(gl_context *gl, GLenum mode, const GLint *first, const GLsizei *count,
                          GLsizei drawcount)
{
    bool fits = are_counts(first, drawcount) && are_counts(count, drawcount);
    if (start_draw(gl, mode, GL_UNSIGNED_INT, fits)) {
        for (GLsizei i = 0; i < drawcount; i++) {
            draw_run(gl, mode, (size_t)first[i], (size_t)count[i]);
        }
    }
}

void gl_multi_draw_elements(gl_context *gl, GLenum mode, const GLsizei *count, GLenum type,
                            const void *const *indices, GLsizei drawcount)
{
    if (start_draw(gl, mode, type, are_counts(count, drawcount)) && indices) {
        for (GLsizei i = 0; i < drawcount; i++) {
            draw_indexed(gl, mode, type, indices[i], (size_t)count[i]);
        }
    }
}
