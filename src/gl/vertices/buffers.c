#include "gl/vertices/buffers.h"

static void forget_runs(gl_buffer *buffer)
{
    for (size_t i = 0; buffer->runs && i < INDEX_RUN_SLOTS; i++) {
        rst_prepared_destroy(buffer->runs[i].prepared);
    }
    free(buffer->runs);
    buffer->runs = NULL;
}

void gl_finalize_buffer(gl_group *group, gl_object *object)
{
    gl_buffer *buffer = (gl_buffer *)object;
    gl_end_pass_using(group, buffer->used_in);
    forget_runs(buffer);
    free(buffer->data);
}

static void prepare_to_change(gl_group *group, gl_buffer *buffer)
{
    buffer->streams |= group->pass.target && buffer->used_in == group->pass.number;
    gl_end_pass_using(group, buffer->used_in);
    forget_runs(buffer);
    buffer->version = ++group->buffer_versions;
}

void gl_retain_bound_buffers(const gl_vertex_arrays *arrays)
{
    gl_retain(arrays->array_buffer);
    gl_retain(arrays->element_buffer);
    for (int i = 0; i < ARRAY_COUNT; i++) {
        gl_retain(arrays->arrays[i].buffer);
    }
}

void gl_release_bound_buffers(gl_group *group, const gl_vertex_arrays *arrays)
{
    gl_release(group, arrays->array_buffer);
    gl_release(group, arrays->element_buffer);
    for (int i = 0; i < ARRAY_COUNT; i++) {
        gl_release(group, arrays->arrays[i].buffer);
    }
}

static gl_buffer **binding_of(gl_context *gl, GLenum target)
{
    GL_CHECK(gl, target == GL_ARRAY_BUFFER || target == GL_ELEMENT_ARRAY_BUFFER, GL_INVALID_ENUM,
             NULL);
    gl_vertex_arrays *arrays = &gl->client.vertex;
    return target == GL_ARRAY_BUFFER ? &arrays->array_buffer : &arrays->element_buffer;
}

static gl_buffer *bound_buffer(gl_context *gl, GLenum target)
{
    gl_buffer **binding = binding_of(gl, target);
    GL_CHECK(gl, binding && *binding, GL_INVALID_OPERATION, NULL);
    return *binding;
}

void gl_bind_buffer(gl_context *gl, GLenum target, GLuint buffer)
{
    gl_buffer **binding = binding_of(gl, target);
    if (!binding) {
        return;
    }
    gl_buffer *object = buffer ? gl_find_or_add(gl, &gl->group->buffers, buffer) : NULL;
    if (object && !object->object.exists) {
        object->object.exists = true;
        object->usage = GL_STATIC_DRAW;
        object->access = GL_READ_WRITE;
    }
    gl_rebind(gl->group, *binding, object);
}

void gl_gen_buffers(gl_context *gl, GLsizei n, GLuint *buffers)
{
    gl_generate(gl, &gl->group->buffers, n, buffers);
}

static void unbind(gl_context *gl, void *buffer)
{
    gl_vertex_arrays *arrays = &gl->client.vertex;
    if (arrays->array_buffer == buffer) {
        gl_bind_buffer(gl, GL_ARRAY_BUFFER, 0);
    }
    if (arrays->element_buffer == buffer) {
        gl_bind_buffer(gl, GL_ELEMENT_ARRAY_BUFFER, 0);
    }
    for (gl_array *array = arrays->arrays; array < arrays->arrays + ARRAY_COUNT; array++) {
        if (array->buffer == buffer) {
            gl_rebind(gl->group, array->buffer, NULL);
            array->pointer = NULL; /* an offset must not become an address */
        }
    }
}

void gl_delete_buffers(gl_context *gl, GLsizei n, const GLuint *buffers)
{
    gl_delete(gl, &gl->group->buffers, n, buffers, unbind);
}

GLboolean gl_is_buffer(gl_context *gl, GLuint buffer)
{
    return gl_exists(&gl->group->buffers, buffer);
}

void gl_buffer_data(gl_context *gl, GLenum target, GLsizeiptr size, const void *data, GLenum usage)
{
    gl_buffer *buffer = bound_buffer(gl, target);
    if (!buffer) {
        return;
    }
    GL_CHECK(gl, size >= 0, GL_INVALID_VALUE);
    GL_CHECK(gl, usage >= GL_STREAM_DRAW && usage <= GL_DYNAMIC_COPY && usage % 4 != 3,
             GL_INVALID_ENUM);
    char *memory = gl_allocate(gl, (size_t)size, 1);
    if (!memory) {
        return;
    }
    if (data) {
        memcpy(memory, data, (size_t)size);
    }
    prepare_to_change(gl->group, buffer);
    free(buffer->data);
    buffer->data = memory;
    buffer->size = (size_t)size;
    buffer->usage = usage;
    buffer->access = GL_READ_WRITE;
    buffer->mapped = false;
}

static gl_buffer *buffer_with_range(gl_context *gl, GLenum target, GLintptr offset, GLsizeiptr size)
{
    gl_buffer *buffer = bound_buffer(gl, target);
    GL_CHECK(gl, buffer && !buffer->mapped, GL_INVALID_OPERATION, NULL);
    GL_CHECK(gl, offset >= 0 && size >= 0 && (size_t)offset + (size_t)size <= buffer->size,
             GL_INVALID_VALUE, NULL);
    return buffer;
}

void gl_buffer_sub_data(gl_context *gl, GLenum target, GLintptr offset, GLsizeiptr size,
                        const void *data)
{
    gl_buffer *buffer = buffer_with_range(gl, target, offset, size);
    if (buffer && data && size) {
        prepare_to_change(gl->group, buffer);
        memcpy(buffer->data + offset, data, (size_t)size);
    }
}

void gl_get_buffer_sub_data(gl_context *gl, GLenum target, GLintptr offset, GLsizeiptr size,
                            void *data)
{
    const gl_buffer *buffer = buffer_with_range(gl, target, offset, size);
    if (buffer && data && size) {
        memcpy(data, buffer->data + offset, (size_t)size);
    }
}

void *gl_map_buffer(gl_context *gl, GLenum target, GLenum access)
{
    GL_CHECK(gl, IS_ONE_OF(access, GL_READ_ONLY, GL_WRITE_ONLY, GL_READ_WRITE), GL_INVALID_ENUM,
             NULL);
    gl_buffer *buffer = bound_buffer(gl, target);
    GL_CHECK(gl, buffer && !buffer->mapped, GL_INVALID_OPERATION, NULL);
    prepare_to_change(gl->group, buffer);
    buffer->mapped = true;
    buffer->access = access;
    return buffer->data;
}

GLboolean gl_unmap_buffer(gl_context *gl, GLenum target)
{
    gl_buffer *buffer = bound_buffer(gl, target);
    GL_CHECK(gl, buffer && buffer->mapped, GL_INVALID_OPERATION, GL_FALSE);
    buffer->mapped = false;
    return GL_TRUE;
}

void gl_get_buffer_parameter(gl_context *gl, GLenum target, GLenum pname, gl_output out)
{
    const gl_buffer *buffer = bound_buffer(gl, target);
    if (!buffer) {
        return;
    }
    switch (pname) {
    case GL_BUFFER_SIZE:
        gl_put(out, (double)buffer->size);
        break;
    case GL_BUFFER_USAGE:
        gl_put(out, buffer->usage);
        break;
    case GL_BUFFER_ACCESS:
        gl_put(out, buffer->access);
        break;
    case GL_BUFFER_MAPPED:
        gl_put(out, buffer->mapped);
        break;
    default:
        gl_error(gl, GL_INVALID_ENUM);
    }
}

void gl_get_buffer_pointerv(gl_context *gl, GLenum target, GLenum pname, void **params)
{
    GL_CHECK(gl, pname == GL_BUFFER_MAP_POINTER, GL_INVALID_ENUM);
    const gl_buffer *buffer = bound_buffer(gl, target);
    if (buffer && params) {
        *params = buffer->mapped ? buffer->data : NULL;
    }
}
