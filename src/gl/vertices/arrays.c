/* Where vertex arrays lie (section 2.8). */
#include "gl/vertices/buffers.h"

static int array_attribute(const gl_context *gl, GLenum name)
{
    switch (name) {
    case GL_VERTEX_ARRAY:
    case GL_VERTEX_ARRAY_POINTER:
        return ATTRIBUTE_POSITION;
    case GL_NORMAL_ARRAY:
    case GL_NORMAL_ARRAY_POINTER:
        return ATTRIBUTE_NORMAL;
    case GL_COLOR_ARRAY:
    case GL_COLOR_ARRAY_POINTER:
        return ATTRIBUTE_COLOR;
    case GL_SECONDARY_COLOR_ARRAY:
    case GL_SECONDARY_COLOR_ARRAY_POINTER:
        return ATTRIBUTE_SECONDARY_COLOR;
    case GL_INDEX_ARRAY:
    case GL_INDEX_ARRAY_POINTER:
        return ATTRIBUTE_INDEX;
    case GL_FOG_COORD_ARRAY:
    case GL_FOG_COORD_ARRAY_POINTER:
        return ATTRIBUTE_FOG;
    case GL_TEXTURE_COORD_ARRAY:
    case GL_TEXTURE_COORD_ARRAY_POINTER:
        return ATTRIBUTE_TEXCOORD + gl->client.vertex.active_unit;
    case GL_EDGE_FLAG_ARRAY:
    case GL_EDGE_FLAG_ARRAY_POINTER:
        return ATTRIBUTE_EDGE_FLAG;
    default:
        return -1;
    }
}

static bool names_pointer(GLenum name)
{
    return (name >= GL_VERTEX_ARRAY_POINTER && name <= GL_EDGE_FLAG_ARRAY_POINTER) ||
           name == GL_SECONDARY_COLOR_ARRAY_POINTER || name == GL_FOG_COORD_ARRAY_POINTER;
}

bool *gl_client_capability(gl_context *gl, GLenum name)
{
    int attribute = array_attribute(gl, name);
    return attribute < 0 || names_pointer(name) ? NULL
                                                : &gl->client.vertex.arrays[attribute].enabled;
}

static void set_enabled(gl_context *gl, GLenum array, bool enabled)
{
    bool *flag = gl_client_capability(gl, array);
    GL_CHECK(gl, flag, GL_INVALID_ENUM);
    *flag = enabled;
}

void gl_enable_client_state(gl_context *gl, GLenum array)
{
    set_enabled(gl, array, true);
}

void gl_disable_client_state(gl_context *gl, GLenum array)
{
    set_enabled(gl, array, false);
}

void gl_client_active_texture(gl_context *gl, GLenum texture)
{
    GL_CHECK(gl, texture - GL_TEXTURE0 < MAX_UNITS, GL_INVALID_ENUM);
    gl->client.vertex.active_unit = (int)(texture - GL_TEXTURE0);
}

void gl_get_pointerv(gl_context *gl, GLenum pname, void **params)
{
    const void *pointer = NULL;
    if (pname == GL_SELECTION_BUFFER_POINTER) {
        pointer = gl->selection.buffer;
    } else if (pname == GL_FEEDBACK_BUFFER_POINTER) {
        pointer = gl->feedback.buffer;
    } else {
        GL_CHECK(gl, names_pointer(pname), GL_INVALID_ENUM);
        pointer = gl->client.vertex.arrays[array_attribute(gl, pname)].pointer;
    }
    if (params) {
        *params = (void *)pointer;
    }
}

static bool is_real(GLenum type)
{
    return type == GL_FLOAT || type == GL_DOUBLE;
}

static bool is_coordinate(GLenum type)
{
    return is_real(type) || type == GL_SHORT || type == GL_INT;
}

static bool is_color(GLenum type)
{
    return is_real(type) || (type >= GL_BYTE && type <= GL_UNSIGNED_INT);
}

static void set_array(gl_context *gl, GLenum name, gl_array array, bool size_fits, bool type_fits)
{
    GL_CHECK(gl, size_fits && array.stride >= 0, GL_INVALID_VALUE);
    GL_CHECK(gl, type_fits, GL_INVALID_ENUM);
    gl_array *stored = &gl->client.vertex.arrays[array_attribute(gl, name)];
    array.enabled = stored->enabled;
    array.buffer = stored->buffer;
    if (array.buffer != gl->client.vertex.array_buffer) {
        gl_rebind(gl->group, array.buffer, gl->client.vertex.array_buffer);
    }
    *stored = array;
}

void gl_vertex_pointer(gl_context *gl, GLint size, GLenum type, GLsizei stride, const void *pointer)
{
    set_array(gl, GL_VERTEX_ARRAY, (gl_array){false, size, stride, type, pointer},
              size >= 2 && size <= 4, is_coordinate(type));
}

void gl_normal_pointer(gl_context *gl, GLenum type, GLsizei stride, const void *pointer)
{
    set_array(gl, GL_NORMAL_ARRAY, (gl_array){false, 3, stride, type, pointer}, true,
              is_coordinate(type) || type == GL_BYTE);
}

void gl_color_pointer(gl_context *gl, GLint size, GLenum type, GLsizei stride, const void *pointer)
{
    set_array(gl, GL_COLOR_ARRAY, (gl_array){false, size, stride, type, pointer},
              size == 3 || size == 4, is_color(type));
}

void gl_secondary_color_pointer(gl_context *gl, GLint size, GLenum type, GLsizei stride,
                                const void *pointer)
{
    set_array(gl, GL_SECONDARY_COLOR_ARRAY, (gl_array){false, size, stride, type, pointer},
              size == 3, is_color(type));
}

void gl_index_pointer(gl_context *gl, GLenum type, GLsizei stride, const void *pointer)
{
    set_array(gl, GL_INDEX_ARRAY, (gl_array){false, 1, stride, type, pointer}, true,
              is_coordinate(type) || type == GL_UNSIGNED_BYTE);
}

void gl_fog_coord_pointer(gl_context *gl, GLenum type, GLsizei stride, const void *pointer)
{
    set_array(gl, GL_FOG_COORD_ARRAY, (gl_array){false, 1, stride, type, pointer}, true,
              is_real(type));
}

void gl_tex_coord_pointer(gl_context *gl, GLint size, GLenum type, GLsizei stride,
                          const void *pointer)
{
    set_array(gl, GL_TEXTURE_COORD_ARRAY, (gl_array){false, size, stride, type, pointer},
              size >= 1 && size <= 4, is_coordinate(type));
}

void gl_edge_flag_pointer(gl_context *gl, GLsizei stride, const void *pointer)
{
    set_array(gl, GL_EDGE_FLAG_ARRAY, (gl_array){false, 1, stride, GL_UNSIGNED_BYTE, pointer}, true,
              true);
}

void gl_interleaved_arrays(gl_context *gl, GLenum format, GLsizei stride, const void *pointer)
{
    /* Table 2.5, from GL_V2F on: 32-bit words of each array. A colour of one word is four bytes. */
    static const uint8_t layouts[][4] = {{0, 0, 0, 2}, {0, 0, 0, 3}, {0, 1, 0, 2}, {0, 1, 0, 3},
                                         {0, 3, 0, 3}, {0, 0, 3, 3}, {0, 4, 3, 3}, {2, 0, 0, 3},
                                         {4, 0, 0, 4}, {2, 1, 0, 3}, {2, 3, 0, 3}, {2, 0, 3, 3},
                                         {2, 4, 3, 3}, {4, 4, 3, 4}};
    static const GLenum names[] = {GL_TEXTURE_COORD_ARRAY, GL_COLOR_ARRAY, GL_NORMAL_ARRAY,
                                   GL_VERTEX_ARRAY};
    GL_CHECK(gl, stride >= 0, GL_INVALID_VALUE);
    GL_CHECK(gl, format - GL_V2F < RST_COUNT(layouts), GL_INVALID_ENUM);
    const uint8_t *words = layouts[format - GL_V2F];
    stride = stride ? stride : 4 * (words[0] + words[1] + words[2] + words[3]);
    uintptr_t address = (uintptr_t)pointer;
    for (int i = 0; i < 4; i++) {
        set_enabled(gl, names[i], words[i]);
        if (words[i]) {
            gl_array array = {false, words[i] == 1 ? 4 : words[i], stride,
                              words[i] == 1 ? GL_UNSIGNED_BYTE : GL_FLOAT,
                              /* NOLINTNEXTLINE(performance-no-int-to-ptr): it may be an offset */
                              (const void *)address};
            set_array(gl, names[i], array, true, true);
        }
        address += 4 * (uintptr_t)words[i];
    }
    set_enabled(gl, GL_EDGE_FLAG_ARRAY, false);
    set_enabled(gl, GL_INDEX_ARRAY, false);
    set_enabled(gl, GL_SECONDARY_COLOR_ARRAY, false);
    set_enabled(gl, GL_FOG_COORD_ARRAY, false);
}

/* EXT_compiled_vertex_array is only a hint. */
void gl_lock_arrays(gl_context *gl, GLint first, GLsizei count)
{
    GL_CHECK(gl, first >= 0 && count > 0, GL_INVALID_VALUE);
    GL_CHECK(gl, gl->client.vertex.locked_count == 0, GL_INVALID_OPERATION);
    gl->client.vertex.locked_first = first;
    gl->client.vertex.locked_count = count;
}

void gl_unlock_arrays(gl_context *gl)
{
    GL_CHECK(gl, gl->client.vertex.locked_count, GL_INVALID_OPERATION);
    gl->client.vertex.locked_first = gl->client.vertex.locked_count = 0;
}
