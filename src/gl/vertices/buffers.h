/* Buffer objects (section 2.9). */
#ifndef RST_GL_BUFFERS_H
#define RST_GL_BUFFERS_H

#include "gl/context.h"

/* What is known of a run of indices in a buffer, while the buffer does not change. */
typedef struct gl_index_run {
    size_t offset, count, index_size;
    uint32_t least, greatest;

    /* The positions that it was last drawn with, and from the second time on its mesh. */
    uint64_t positions_version;
    const void *positions;
    size_t stride;
    rst_prepared *prepared;
} gl_index_run;

enum {
    INDEX_RUN_SLOTS = 251
};

struct gl_buffer {
    gl_object object;
    char *data;
    size_t size;
    GLenum usage, access;
    bool mapped;
    bool streams;       /* it has changed while a pass borrowed it, so draws now copy from it */
    uint64_t version;   /* no two contents in a group have the same */
    uint64_t used_in;   /* the number of the last pass that borrowed it */
    gl_index_run *runs; /* a hash table; may be NULL */
};

void gl_finalize_buffer(gl_group *group, gl_object *object);

void gl_retain_bound_buffers(const gl_vertex_arrays *arrays);
void gl_release_bound_buffers(gl_group *group, const gl_vertex_arrays *arrays);

static inline size_t gl_array_stride(const gl_array *array)
{
    return array->stride ? (size_t)array->stride : (size_t)array->size * gl_type_size(array->type);
}

#endif
