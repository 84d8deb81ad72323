#include "gl/context.h"

/* More names than this in one call are taken for a mistake, and not given gigabytes. */
#define MAX_NEW_NAMES (1u << 22)

static gl_object **link_to(const gl_objects *table, GLuint name)
{
    gl_object **link = &table->buckets[name % table->bucket_count];
    while (*link && (*link)->name != name) {
        link = &(*link)->next;
    }
    return link;
}

void *gl_find(const gl_objects *table, GLuint name)
{
    return table->count ? *link_to(table, name) : NULL;
}

bool gl_exists(const gl_objects *table, GLuint name)
{
    const gl_object *object = gl_find(table, name);
    return object && object->exists;
}

static bool grow(gl_context *gl, gl_objects *table)
{
    gl_objects larger = *table;
    larger.bucket_count = 2 * table->bucket_count + 63;
    larger.buckets = gl_allocate(gl, larger.bucket_count, sizeof(gl_object *));
    if (!larger.buckets) {
        return false;
    }
    for (size_t i = 0; i < table->bucket_count; i++) {
        while (table->buckets[i]) {
            gl_object *object = table->buckets[i];
            table->buckets[i] = object->next;
            object->next = NULL;
            *link_to(&larger, object->name) = object;
        }
    }
    free(table->buckets);
    *table = larger;
    return true;
}

void *gl_find_or_add(gl_context *gl, gl_objects *table, GLuint name)
{
    gl_object *object = gl_find(table, name);
    if (object || (table->count == table->bucket_count && !grow(gl, table))) {
        return object;
    }
    object = gl_allocate(gl, 1, table->object_size);
    if (object) {
        *object = (gl_object){.name = name, .references = 1, .finalize = table->finalize};
        *link_to(table, name) = object;
        table->count++;
    }
    return object;
}

GLuint gl_add_range(gl_context *gl, gl_objects *table, GLuint count)
{
    GL_CHECK(gl, count <= MAX_NEW_NAMES, GL_OUT_OF_MEMORY, 0);
    for (GLuint unused = 0; unused < count;) {
        table->last_name++;
        unused = table->last_name == 0 || gl_find(table, table->last_name) ? 0 : unused + 1;
    }
    GLuint first = table->last_name - count + 1;
    for (GLuint i = 0; i < count; i++) {
        if (!gl_find_or_add(gl, table, first + i)) {
            gl_remove_range(gl->group, table, first, i);
            return 0;
        }
    }
    return first;
}

void gl_generate(gl_context *gl, gl_objects *table, GLsizei count, GLuint *names)
{
    GL_CHECK(gl, count >= 0, GL_INVALID_VALUE);
    GLuint first = names ? gl_add_range(gl, table, (GLuint)count) : 0;
    for (GLuint i = 0; first && i < (GLuint)count; i++) {
        names[i] = first + i;
    }
}

static void unlink_object(gl_group *group, gl_objects *table, gl_object **link)
{
    gl_object *object = *link;
    *link = object->next;
    table->count--;
    object->deleted = true;
    gl_release(group, object);
}

void gl_delete(gl_context *gl, gl_objects *table, GLsizei count, const GLuint *names,
               void (*unbind)(gl_context *gl, void *object))
{
    GL_CHECK(gl, count >= 0, GL_INVALID_VALUE);
    for (GLsizei i = 0; names && i < count; i++) {
        gl_object *object = gl_find(table, names[i]);
        if (object) {
            unbind(gl, object);
            gl_remove_range(gl->group, table, names[i], 1);
        }
    }
}

void gl_remove_range(gl_group *group, gl_objects *table, GLuint first, GLuint count)
{
    if (count < table->bucket_count) {
        for (GLuint i = 0; i < count; i++) {
            gl_object **link = link_to(table, first + i);
            if (*link) {
                unlink_object(group, table, link);
            }
        }
        return;
    }
    for (size_t i = 0; i < table->bucket_count; i++) {
        for (gl_object **link = &table->buckets[i]; *link;) {
            if ((*link)->name - first < count) {
                unlink_object(group, table, link);
            } else {
                link = &(*link)->next;
            }
        }
    }
}

void gl_remove_all(gl_group *group, gl_objects *table)
{
    gl_remove_range(group, table, 1, UINT32_MAX);
    free(table->buckets);
}

void *gl_retain(void *object)
{
    if (object) {
        ((gl_object *)object)->references++;
    }
    return object;
}

void gl_release(gl_group *group, void *object)
{
    gl_object *header = object;
    if (header && --header->references == 0) {
        if (header->finalize) {
            header->finalize(group, header);
        }
        free(header);
    }
}

void *gl_append(gl_context *gl, gl_bytes *array, size_t bytes)
{
    if (!array->data || bytes > array->capacity - array->size) {
        GL_CHECK(gl, bytes < SIZE_MAX / 4 - array->size, GL_OUT_OF_MEMORY, NULL);
        size_t capacity = array->size + RST_MAX(bytes, array->size) + 64;
        char *data = realloc(array->data, capacity);
        GL_CHECK(gl, data, GL_OUT_OF_MEMORY, NULL);
        array->data = data;
        array->capacity = capacity;
    }
    array->size += bytes;
    return array->data + array->size - bytes;
}

void *gl_allocate(gl_context *gl, size_t count, size_t size)
{
    void *memory = calloc(RST_MAX(count, 1), size);
    GL_CHECK(gl, memory, GL_OUT_OF_MEMORY, NULL);
    return memory;
}
