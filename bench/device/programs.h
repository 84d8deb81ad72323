/* Scenes that use the device's other features. Each file holds one: its geometry, the calls that
 * draw it with Rastrum, and those that draw the same with OpenGL. The harness in bench/frames has
 * by then loaded the scene's arrays, textures and camera into both. One scene runs at a time. */
#ifndef BENCH_DEVICE_PROGRAMS_H
#define BENCH_DEVICE_PROGRAMS_H

#include "frames/catalog.h"
#include "frames/harness.h"
#include "frames/llvmpipe.h"
#include "frames/ours.h"

#include <rastrum/draw.h>

#define GL_GLEXT_PROTOTYPES
#include <GL/gl.h>

enum {
    PART_ARRAYS = 6 /* position, colour and uv, and room for three more */
};

/* The draw of one of the scene's parts, whose arrays are put in `arrays`. */
rst_array_draw ours_part(const scene *s, size_t part, rst_vertex_array arrays[PART_ARRAYS]);

void ours_draw(const ours *renderer, const rst_state *state, const rst_array_draw *draw);

/* Parts from `first` up to `end`, each with its texture in stage 0. */
void ours_draw_parts(const ours *renderer, rst_state state, size_t first, size_t end);

/* The same; `textures` may be NULL. */
void peer_draw_parts(const scene *s, const GLuint *textures, size_t first, size_t end);

/* The locations of the GLSL attributes `first` and `second`. */
enum {
    PEER_FIRST = 6,
    PEER_SECOND
};

/* Makes a program and uses it. */
GLuint peer_use_program(const char *vertex_source, const char *fragment_source);

/* Uploads the array for one of those locations. */
void peer_attribute(GLuint location, const rst_vertex_array *array, size_t bytes);

#endif
