/* Chapter 5: evaluators, selection, feedback and display lists. */
#ifndef RST_GL_SPECIAL_H
#define RST_GL_SPECIAL_H

#include "gl/device/pipeline.h"
#include "gl/rasterization/pixel_formats.h"

/* A one-dimensional map has an order of 1 along v. */
typedef struct gl_evaluator {
    int orders[2];
    float domain[4];
    float *points; /* by u, then v, then component */
} gl_evaluator;

void gl_create_evaluators(gl_context *gl);

typedef struct gl_selection {
    GLuint *buffer;
    GLint size;
    size_t count; /* goes on past the size */
    GLint hits, depth;
    GLuint names[MAX_NAMES];
    bool is_set, hit;
    float least_z, greatest_z;
} gl_selection;

typedef struct gl_feedback {
    GLfloat *buffer;
    GLint size;
    size_t count; /* goes on past the size */
    GLenum type;
    bool is_set;
} gl_feedback;

/* What takes the place of drawing in selection and feedback mode. */
void gl_select_or_feed_back(gl_context *gl, const gl_primitives *primitives);
void gl_select_depth(gl_context *gl, float z);
void gl_feed_back_raster_position(gl_context *gl, GLenum token);

/* A display list is a run of commands, each a header and a record. */
typedef void gl_replay_fn(gl_context *gl, const void *record);

typedef struct gl_list_command {
    gl_replay_fn *replay;
    uint32_t size;      /* with the record; a multiple of 8 */
    uint32_t attribute; /* for gl_attribute_replay */
} gl_list_command;

typedef struct gl_mesh gl_mesh;

typedef struct gl_list {
    gl_object object;
    gl_bytes commands;
    gl_mesh *meshes; /* a chain */
} gl_list;

typedef struct gl_list_compiler {
    GLenum mode; /* 0 unless a list is open */
    GLuint name;
    gl_bytes commands;
    size_t restores_end;  /* where `commands` ended after the last draw from arrays */
    uint32_t last_arrays; /* bits of those that it drew from */
    GLint nesting;        /* of the lists that are running */
} gl_list_compiler;

void gl_finalize_list(gl_group *group, gl_object *object);

/* Adds a command, and returns its record; NULL after GL_OUT_OF_MEMORY. */
void *gl_add_record(gl_context *gl, gl_bytes *commands, gl_replay_fn *replay, size_t size);

/* Adds a copy of a record to the open list. `image` is optional, and lies in that record. */
void gl_record(gl_context *gl, gl_replay_fn *replay, const void *record, size_t size,
               gl_pixels *image);
void gl_record_attribute(gl_context *gl, int attribute, rst_vec4 value);
gl_replay_fn gl_attribute_replay;

/* For commands that join a list by themselves: runs a record, or keeps it, or both. */
void gl_submit_record(gl_context *gl, gl_replay_fn *replay, const void *record, size_t size);
void gl_submit_error(gl_context *gl, GLenum error);

/* Sets a list's commands to a copy of these, with runs of polygons turned into meshes. */
void gl_compile_meshes(gl_context *gl, const gl_bytes *commands, gl_list *list);
void gl_free_meshes(gl_group *group, gl_mesh *meshes);

#endif
