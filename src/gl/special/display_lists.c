/* Display lists (section 5.4). */
#include "gl/vertices/immediate.h"

void gl_finalize_list(gl_group *group, gl_object *object)
{
    gl_list *list = (gl_list *)object;
    gl_free_meshes(group, list->meshes);
    free(list->commands.data);
    list->meshes = NULL;
    list->commands = (gl_bytes){0};
}

void *gl_add_record(gl_context *gl, gl_bytes *commands, gl_replay_fn *replay, size_t size)
{
    GL_CHECK(gl, size < INT32_MAX, GL_OUT_OF_MEMORY, NULL);
    size = sizeof(gl_list_command) + ((size + 7) & ~(size_t)7);
    gl_list_command *command = gl_append(gl, commands, size);
    if (!command) {
        return NULL;
    }
    *command = (gl_list_command){replay, (uint32_t)size};
    return command + 1;
}

void gl_record(gl_context *gl, gl_replay_fn *replay, const void *record, size_t size,
               gl_pixels *image)
{
    if (image && gl_pixels_error(image) != GL_NO_ERROR) {
        image->data = NULL;
    }
    size_t image_bytes = image && image->data ? RST_MIN(gl_compact_size(image), INT32_MAX) : 0;
    char *copy = gl_add_record(gl, &gl->compiler.commands, replay, size + image_bytes);
    if (copy && image_bytes) {
        gl_compact_pixels(image, copy + size);
    }
    if (copy) {
        memcpy(copy, record, size);
    }
}

void gl_attribute_replay(gl_context *gl, const void *record)
{
    gl_set_attribute(gl, (int)((const gl_list_command *)record)[-1].attribute, gl_vec4(record));
}

void gl_record_attribute(gl_context *gl, int attribute, rst_vec4 value)
{
    void *record = gl_add_record(gl, &gl->compiler.commands, gl_attribute_replay, sizeof value);
    if (record) {
        ((gl_list_command *)record)[-1].attribute = (uint32_t)attribute;
        memcpy(record, &value, sizeof value);
    }
    if (gl->compiler.mode == GL_COMPILE_AND_EXECUTE) {
        gl_set_attribute(gl, attribute, value);
    }
}

void gl_submit_record(gl_context *gl, gl_replay_fn *replay, const void *record, size_t size)
{
    if (gl->compiler.mode) {
        gl_record(gl, replay, record, size, NULL);
    }
    if (gl->compiler.mode != GL_COMPILE) {
        replay(gl, record);
    }
}

static void replay_error(gl_context *gl, const void *record)
{
    gl_error(gl, gl->immediate.inside ? GL_INVALID_OPERATION : *(const GLenum *)record);
}

void gl_submit_error(gl_context *gl, GLenum error)
{
    gl_submit_record(gl, replay_error, &error, sizeof error);
}

void gl_new_list(gl_context *gl, GLuint list, GLenum mode)
{
    GL_CHECK(gl, list, GL_INVALID_VALUE);
    GL_CHECK(gl, mode == GL_COMPILE || mode == GL_COMPILE_AND_EXECUTE, GL_INVALID_ENUM);
    GL_CHECK(gl, !gl->compiler.mode, GL_INVALID_OPERATION);
    gl->compiler = (gl_list_compiler){mode, list};
}

void gl_end_list(gl_context *gl)
{
    GL_CHECK(gl, gl->compiler.mode, GL_INVALID_OPERATION);
    gl_list *list = gl_find_or_add(gl, &gl->group->lists, gl->compiler.name);
    if (list) {
        gl_finalize_list(gl->group, &list->object);
        gl_compile_meshes(gl, &gl->compiler.commands, list);
    }
    free(gl->compiler.commands.data);
    gl->compiler = (gl_list_compiler){0};
}

/* No command in a list can change or delete one. */
void gl_call_list(gl_context *gl, GLuint list)
{
    const gl_list *called = gl_find(&gl->group->lists, list);
    if (!called || gl->compiler.nesting == MAX_LIST_NESTING) {
        return;
    }
    gl->compiler.nesting++;
    for (size_t at = 0; at < called->commands.size;) {
        const gl_list_command *command = (const gl_list_command *)(called->commands.data + at);
        command->replay(gl, command + 1);
        at += command->size;
    }
    gl->compiler.nesting--;
}

static GLuint list_offset(GLenum type, const void *lists, size_t index)
{
    if (type < GL_2_BYTES) {
        double offset = gl_read_number((gl_input){type, lists}, index);
        return (GLuint)(int64_t)gl_clamp(offset, INT32_MIN, UINT32_MAX);
    }
    size_t size = 2 + type - GL_2_BYTES;
    GLuint offset = 0;
    for (size_t i = 0; i < size; i++) {
        offset = offset << 8 | ((const GLubyte *)lists)[index * size + i];
    }
    return offset;
}

/* The record is a count and that many offsets. */
static void replay_calls(gl_context *gl, const void *record)
{
    const GLuint *words = record;
    GLuint base = gl->state.list_base;
    for (GLuint i = 1; i <= words[0]; i++) {
        gl_call_list(gl, base + words[i]);
    }
}

void gl_call_lists(gl_context *gl, GLsizei n, GLenum type, const void *lists)
{
    if (n < 0 || type < GL_BYTE || type > GL_4_BYTES) {
        gl_submit_error(gl, n < 0 ? GL_INVALID_VALUE : GL_INVALID_ENUM);
        return;
    }
    GLuint *words = lists ? gl_allocate(gl, (size_t)n + 1, sizeof *words) : NULL;
    if (words) {
        words[0] = (GLuint)n;
        for (size_t i = 0; i < (size_t)n; i++) {
            words[i + 1] = list_offset(type, lists, i);
        }
        gl_submit_record(gl, replay_calls, words, ((size_t)n + 1) * sizeof *words);
        free(words);
    }
}

void gl_list_base(gl_context *gl, GLuint base)
{
    gl->state.list_base = base;
}

GLuint gl_gen_lists(gl_context *gl, GLsizei range)
{
    GL_CHECK(gl, range >= 0, GL_INVALID_VALUE, 0);
    return range ? gl_add_range(gl, &gl->group->lists, (GLuint)range) : 0;
}

GLboolean gl_is_list(gl_context *gl, GLuint list)
{
    return gl_find(&gl->group->lists, list) != NULL;
}

void gl_delete_lists(gl_context *gl, GLuint list, GLsizei range)
{
    GL_CHECK(gl, range >= 0, GL_INVALID_VALUE);
    uint64_t names_left = (uint64_t)UINT32_MAX + 1 - list;
    gl_remove_range(gl->group, &gl->group->lists, list,
                    (GLuint)RST_MIN((uint64_t)range, names_left));
}
