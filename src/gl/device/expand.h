/* Shared by the files that make other primitives of those that the device does not have. */
#ifndef RST_GL_EXPAND_H
#define RST_GL_EXPAND_H

#include "gl/context.h"

/* Primitives in window space, of one kind, that have not been drawn yet. */
typedef struct gl_expansion {
    gl_context *gl;
    GLenum mode;
    gl_coverage coverage;
    gl_bytes vertices;
    gl_bytes edges; /* with COVERAGE_POLYGON */
} gl_expansion;

/* Makes way for primitives of that kind. It draws what waits, if that differs or is much. */
void gl_start_expanded(gl_expansion *out, GLenum mode, gl_coverage coverage);

/* Returns room for vertices; NULL after GL_OUT_OF_MEMORY. */
static inline gl_window_vertex *gl_add_expanded(gl_expansion *out, size_t count)
{
    return gl_append(out->gl, &out->vertices, count * sizeof(gl_window_vertex));
}

/* Adds a polygon with GL_POLYGON_SMOOTH, from the corners of its triangles, which it may change. */
void gl_add_smooth_polygon(gl_expansion *out, gl_window_vertex *corners, size_t count);

#endif
