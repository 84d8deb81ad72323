/* Named objects with counted references: textures, buffers, display lists and the like. */
#ifndef RST_GL_OBJECTS_H
#define RST_GL_OBJECTS_H

#include "gl/values.h"

typedef struct gl_context gl_context;
typedef struct gl_group gl_group;
typedef struct gl_object gl_object;

/* The first member of every object. */
struct gl_object {
    GLuint name;
    bool exists;  /* it has been bound, and not only named by glGen... */
    bool deleted; /* it has lost its name, and lives on while something refers to it */
    size_t references;
    void (*finalize)(gl_group *group, gl_object *object);
    gl_object *next;
};

/* A hash table by name. It holds a reference to each of its objects. */
typedef struct gl_objects {
    size_t object_size;
    void (*finalize)(gl_group *group, gl_object *object); /* optional; frees all but the object */
    gl_object **buckets;
    size_t bucket_count, count;
    GLuint last_name;
} gl_objects;

/* NULL if the name is not in use. */
void *gl_find(const gl_objects *table, GLuint name);
bool gl_exists(const gl_objects *table, GLuint name);

/* A new object is all zeros. NULL after GL_OUT_OF_MEMORY. */
void *gl_find_or_add(gl_context *gl, gl_objects *table, GLuint name);

/* Adds objects with consecutive names, and returns the first; 0 after GL_OUT_OF_MEMORY. */
GLuint gl_add_range(gl_context *gl, gl_objects *table, GLuint count);

/* glGen... and glDelete... `unbind` takes an object out of the context's bindings. */
void gl_generate(gl_context *gl, gl_objects *table, GLsizei count, GLuint *names);
void gl_delete(gl_context *gl, gl_objects *table, GLsizei count, const GLuint *names,
               void (*unbind)(gl_context *gl, void *object));

void gl_remove_range(gl_group *group, gl_objects *table, GLuint first, GLuint count);
void gl_remove_all(gl_group *group, gl_objects *table);

/* Both accept NULL. */
void *gl_retain(void *object);
void gl_release(gl_group *group, void *object);

/* Points a counted reference at another object, or at NULL. */
#define gl_rebind(group, reference, object) \
    do {                                    \
        void *before = (reference);         \
        (reference) = gl_retain(object);    \
        gl_release(group, before);          \
    } while (0)

/* An array that grows. */
typedef struct gl_bytes {
    char *data;
    size_t size, capacity;
} gl_bytes;

/* Returns the new, uninitialised bytes; NULL after GL_OUT_OF_MEMORY. */
void *gl_append(gl_context *gl, gl_bytes *array, size_t bytes);

/* calloc, which gives GL_OUT_OF_MEMORY when it fails. */
void *gl_allocate(gl_context *gl, size_t count, size_t size);

#endif
