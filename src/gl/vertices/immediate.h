/* Vertex specification (section 2.7). These run for every vertex, without the group's lock. */
#ifndef RST_GL_IMMEDIATE_H
#define RST_GL_IMMEDIATE_H

#include "gl/context.h"

void gl_add_vertex(gl_context *gl, rst_vec4 position);

/* Gives an attribute an array, as it is about to change while vertices wait. */
void gl_start_varying(gl_context *gl, int attribute, rst_vec4 value);

/* A position makes a vertex. */
static inline void gl_set_attribute(gl_context *gl, int attribute, rst_vec4 value)
{
    GL_CHECK(gl, attribute < ATTRIBUTE_COUNT, GL_INVALID_ENUM);
    if (attribute == ATTRIBUTE_POSITION) {
        gl_add_vertex(gl, value);
        return;
    }
    if (gl->immediate.count && !(gl->immediate.varying >> attribute & 1)) {
        gl_start_varying(gl, attribute, value);
    }
    memcpy(gl->state.attributes[attribute], &value, sizeof value);
}

/* The same as a command, which may join a display list. */
static inline void gl_attribute_command(gl_context *gl, int attribute, rst_vec4 value)
{
    if (gl->compiler.mode) {
        gl_record_attribute(gl, attribute, value);
    } else {
        gl_set_attribute(gl, attribute, value);
    }
}

static inline rst_vec4 gl_vec4(const float v[4])
{
    return (rst_vec4){v[0], v[1], v[2], v[3]};
}

/* How many of `count` vertices make whole primitives. */
size_t gl_whole_vertices(GLenum mode, size_t count);

/* For polygons of that many whole vertices. */
static inline uint32_t gl_triangle_count(GLenum mode, uint32_t count)
{
    return mode == GL_TRIANGLES ? count / 3 : mode == GL_QUADS ? count / 2 : count - 2;
}

/* The vertices of triangle i, with its polygon's provoking one last. Quads are split along the
 * diagonal that the device takes for them. */
static inline void gl_triangle_corners(GLenum mode, uint32_t i, uint32_t corners[3])
{
    const uint32_t odd = i % 2, quad = mode == GL_QUADS ? 2 * (i - odd) : i - odd;
    const uint32_t *chosen = mode == GL_TRIANGLE_STRIP ? (uint32_t[]){i + odd, i + 1 - odd, i + 2}
                             : mode == GL_TRIANGLE_FAN ? (uint32_t[]){0, i + 1, i + 2}
                             : mode == GL_POLYGON      ? (uint32_t[]){i + 1, i + 2, 0}
                             : mode == GL_QUAD_STRIP
                                 ? (uint32_t[]){quad + 2 - 2 * odd, quad + odd, quad + 3}
                             : mode == GL_QUADS ? (uint32_t[]){quad + odd, quad + 1 + odd, quad + 3}
                                                : (uint32_t[]){3 * i, 3 * i + 1, 3 * i + 2};
    for (int k = 0; k < 3; k++) {
        corners[k] = chosen[k];
    }
}

/* Bits of the material attributes that follow the current colour. */
uint32_t gl_tracked_materials(const gl_lighting_state *lighting);

/* Draws read those from the colour. This copies it to them, for whatever else needs them. */
void gl_update_tracked_materials(gl_context *gl);

/* A plane in eye space, from one in object space. */
rst_vec4 gl_plane_to_eye_space(const gl_context *gl, rst_vec4 plane);

static inline rst_vec4 gl_plane_times_matrix(rst_vec4 p, const rst_mat4 *matrix)
{
    float out[4];
    for (int i = 0; i < 4; i++) {
        const float *column = &matrix->m[4 * i];
        out[i] = p.x * column[0] + p.y * column[1] + p.z * column[2] + p.w * column[3];
    }
    return gl_vec4(out);
}

#endif
