/* glBegin and glEnd (section 2.6). Vertices gather in one array for each attribute that varies, and
 * primitives of one kind share a draw until some other command comes. */
#include "gl/vertices/immediate.h"

enum {
    BATCH_VERTICES = 4096
};

size_t gl_whole_vertices(GLenum mode, size_t count)
{
    switch (mode) {
    case GL_POINTS:
        return count;
    case GL_LINES:
        return count - count % 2;
    case GL_LINE_STRIP:
    case GL_LINE_LOOP:
        return count < 2 ? 0 : count;
    case GL_TRIANGLES:
        return count - count % 3;
    case GL_QUADS:
        return count - count % 4;
    case GL_QUAD_STRIP:
        return count < 4 ? 0 : count - count % 2;
    default:
        return count < 3 ? 0 : count;
    }
}

static bool resize_array(gl_context *gl, int attribute, size_t capacity)
{
    float(*array)[4] = realloc(gl->immediate.arrays[attribute], capacity * sizeof *array);
    GL_CHECK(gl, array, GL_OUT_OF_MEMORY, false);
    gl->immediate.arrays[attribute] = array;
    return true;
}

static bool grow(gl_context *gl)
{
    gl_immediate *batch = &gl->immediate;
    size_t capacity = 2 * batch->capacity + 256;
    GL_CHECK(gl, capacity <= INT32_MAX, GL_OUT_OF_MEMORY, false);
    for (int i = 0; i < ATTRIBUTE_COUNT; i++) {
        if ((i == ATTRIBUTE_POSITION || batch->arrays[i]) && !resize_array(gl, i, capacity)) {
            return false;
        }
    }
    batch->capacity = capacity;
    return true;
}

void gl_add_vertex(gl_context *gl, rst_vec4 position)
{
    gl_immediate *batch = &gl->immediate;
    if (!batch->inside || (batch->count == batch->capacity && !grow(gl))) {
        return;
    }
    size_t index = batch->count++;
    memcpy(batch->arrays[ATTRIBUTE_POSITION][index], &position, sizeof position);
    for (uint32_t rest = batch->varying; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);
        memcpy(batch->arrays[i][index], gl->state.attributes[i], sizeof position);
    }
}

void gl_start_varying(gl_context *gl, int attribute, rst_vec4 value)
{
    gl_immediate *batch = &gl->immediate;
    const float *current = gl->state.attributes[attribute];
    if (memcmp(current, &value, sizeof value) == 0 ||
        (!batch->arrays[attribute] && !resize_array(gl, attribute, batch->capacity))) {
        return;
    }
    for (size_t i = 0; i < batch->count; i++) {
        memcpy(batch->arrays[attribute][i], current, sizeof value);
    }
    batch->varying |= 1u << attribute;
}

static bool has_fourth_component(float (*array)[4], size_t count)
{
    bool found = false;
    for (size_t i = 0; i < count; i++) {
        found |= array[i][3] != 1;
    }
    return found;
}

void gl_flush_vertices(gl_context *gl)
{
    gl_immediate *batch = &gl->immediate;
    gl_source sources[ATTRIBUTE_COUNT];
    gl_primitives primitives = {batch->mode, batch->count, batch->varying | 1, .sources = sources};
    for (uint32_t rest = primitives.varying; rest; rest &= rest - 1) {
        int i = __builtin_ctz(rest);
        sources[i] = (gl_source){RST_FLOAT, 4, batch->arrays[i], sizeof(rst_vec4), batch->count};
        unsigned unit = (unsigned)(i - ATTRIBUTE_TEXCOORD);
        if (unit < MAX_UNITS && has_fourth_component(batch->arrays[i], batch->count)) {
            primitives.projective |= 1u << unit;
        }
    }
    if (batch->joins) {
        primitives.mode = gl_corner_count(batch->mode) == 3 ? GL_TRIANGLES : GL_LINES;
        primitives.indices = batch->indices.data;
        primitives.index_size = sizeof(uint32_t);
        primitives.index_count = batch->indices.size / sizeof(uint32_t);
        primitives.strip_ends = (const uint32_t *)batch->strip_ends.data;
        primitives.strip_count = batch->strip_ends.size / sizeof(uint32_t);
    }
    batch->count = batch->indices.size = batch->strip_ends.size = 0;
    batch->varying = 0;
    gl_draw(gl, &primitives);
}

static bool is_independent(GLenum mode)
{
    return mode == GL_POINTS || mode == GL_LINES || mode == GL_TRIANGLES || mode == GL_QUADS;
}

void gl_begin(gl_context *gl, GLenum mode)
{
    gl_immediate *batch = &gl->immediate;
    GL_CHECK(gl, !batch->inside, GL_INVALID_OPERATION);
    GL_CHECK(gl, mode <= GL_POLYGON, GL_INVALID_ENUM);
    const int corners = gl_corner_count(mode);
    const bool joins = !is_independent(mode) &&
                       (corners == 3 ? gl_can_triangulate(gl) : gl->render_mode != GL_FEEDBACK);
    const bool is_alike =
        joins ? batch->joins && gl_corner_count(batch->mode) == corners : batch->mode == mode;
    if (batch->count && !is_alike) {
        gl_flush_vertices(gl);
    }
    if (gl_can_draw(gl)) {
        batch->inside = true;
        batch->mode = mode;
        batch->joins = joins;
        batch->first = batch->count;
    }
}

/* The corner that the device starts that triangle with when it draws the mode itself. Rounding
 * depends on that, and a program may lay glDrawArrays over glBegin with GL_EQUAL. */
static int first_corner(const gl_context *gl, GLenum mode, uint32_t triangle)
{
    if (gl->state.lighting.shade_model == GL_FLAT ||
        (mode == GL_TRIANGLE_STRIP && triangle % 2 == 0)) {
        return 0;
    }
    return mode == GL_TRIANGLE_FAN ? 1 : 2;
}

/* These two return false after GL_OUT_OF_MEMORY. */

static bool index_triangles(gl_context *gl, uint32_t first, uint32_t count)
{
    gl_immediate *batch = &gl->immediate;
    const GLenum mode = batch->mode;
    const uint32_t triangles = gl_triangle_count(mode, count);
    uint32_t *next = gl_append(gl, &batch->indices, triangles * (3 * sizeof *next));
    for (uint32_t i = 0; next && i < triangles; i++) {
        uint32_t corners[3];
        gl_triangle_corners(mode, i, corners);
        const int start = first_corner(gl, mode, i);
        for (int k = start; k < start + 3; k++) {
            *next++ = first + corners[k < 3 ? k : k - 3];
        }
    }
    return next;
}

static bool index_lines(gl_context *gl, uint32_t first, uint32_t count)
{
    gl_immediate *batch = &gl->immediate;
    const uint32_t lines = count - (batch->mode == GL_LINE_STRIP);
    uint32_t *end = gl_append(gl, &batch->strip_ends, sizeof *end);
    uint32_t *next = end ? gl_append(gl, &batch->indices, lines * (2 * sizeof *next)) : NULL;
    if (!next) {
        batch->strip_ends.size -= end ? sizeof *end : 0;
        return false;
    }
    for (uint32_t i = 0; i < lines; i++) {
        *next++ = first + i;
        *next++ = i + 1 < count ? first + i + 1 : first;
    }
    *end = (uint32_t)(batch->indices.size / sizeof *next);
    return true;
}

void gl_end(gl_context *gl)
{
    gl_immediate *batch = &gl->immediate;
    GL_CHECK(gl, batch->inside, GL_INVALID_OPERATION);
    batch->inside = false;
    size_t count = gl_whole_vertices(batch->mode, batch->count - batch->first);
    if (count && batch->joins &&
        !(gl_corner_count(batch->mode) == 3 ? index_triangles : index_lines)(
            gl, (uint32_t)batch->first, (uint32_t)count)) {
        count = 0;
    }
    batch->count = batch->first + count;
    if (batch->count == 0) {
        batch->varying = 0;
    } else if (batch->count >= BATCH_VERTICES || !(batch->joins || is_independent(batch->mode))) {
        gl_flush_vertices(gl);
    }
}

/* Section 2.10. The point holds x1, y1, x2 and y2. */
void gl_rect(gl_context *gl, rst_vec4 point)
{
    GL_CHECK(gl, !gl->immediate.inside, GL_INVALID_OPERATION);
    gl_begin(gl, GL_POLYGON);
    gl_add_vertex(gl, (rst_vec4){point.x, point.y, 0, 1});
    gl_add_vertex(gl, (rst_vec4){point.z, point.y, 0, 1});
    gl_add_vertex(gl, (rst_vec4){point.z, point.w, 0, 1});
    gl_add_vertex(gl, (rst_vec4){point.x, point.w, 0, 1});
    gl_end(gl);
}
