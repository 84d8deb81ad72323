/* From OpenGL's state to Rastrum's, and the one way to draw.
 *
 * The device's matrix makes the positions. Whatever else a vertex needs, one vertex shader does
 * (vertex_shader.c), and it is left out if nothing is needed. Fragments go through the device's
 * texture stages where those can do the job, and otherwise through pixel_shader.c. */
#ifndef RST_GL_PIPELINE_H
#define RST_GL_PIPELINE_H

#include "gl/device/pass.h"
#include "gl/device/shaders.h"

/* An attribute's array. */
typedef struct gl_source {
    rst_component type;
    int components;
    const void *data;
    size_t stride;
    size_t count;      /* the elements that may be read */
    uint64_t *used_in; /* if not NULL it is borrowed, and this gets the number of the pass */
} gl_source;

typedef struct gl_primitives {
    GLenum mode;
    size_t vertex_count;
    uint32_t varying;         /* bits of the attributes that have sources; the others are current */
    uint32_t projective;      /* bits of the texture units whose source may have a q other than 1 */
    const gl_source *sources; /* by attribute */

    const void *indices; /* optional; all are below vertex_count */
    size_t index_size, index_count;
    uint64_t *indices_used_in;
    const rst_prepared *prepared; /* optional: the same indices */

    /* Optional, with GL_LINES and 32-bit indices: where each strip that they came from ends. */
    const uint32_t *strip_ends;
    size_t strip_count;
    uint32_t part; /* see gl_capture */

    /* The vertices are transformed and lit already, and have 1 / w in place of w. The rest is for
     * such draws only. */
    bool in_window_space;
    bool is_not_polygon; /* to OpenGL, so it takes no polygon stipple */
    gl_coverage coverage;
    gl_rectangle_kind rectangle;
    const gl_pixel_uniforms *uniforms; /* optional; what they point to must outlast the pass */
} gl_primitives;

void gl_draw(gl_context *gl, const gl_primitives *primitives);

/* False after GL_INVALID_FRAMEBUFFER_OPERATION. */
bool gl_can_draw(gl_context *gl);

/* `primitives` gives the mode and the last four fields. The vertices' w is replaced. */
void gl_draw_window_vertices(gl_context *gl, gl_primitives primitives, gl_window_vertex *vertices,
                             size_t count);

/* Whether polygons may be drawn as plain triangles, which forgets their outlines. */
bool gl_can_triangulate(gl_context *gl);

/* What the fragments need of the vertices. */
typedef struct gl_fragment_needs {
    bool color, secondary_color, fog;
    bool expands_sprites; /* the device's point sprites reach only its two uv sets */
    int stage_count;
    struct {
        int unit;
        int coordinates; /* 2 to 4; 0 if a point sprite supplies them */
        bool ignores_q;
    } stages[MAX_UNITS];
} gl_fragment_needs;

/* Transforms and clips primitives, and hands those that are not culled to a function: 1, 2 or 3
 * vertices at a time, in order. The function may draw. */
typedef struct gl_capture {
    void (*receive)(gl_context *gl, void *user, gl_window_vertex *vertices, int count,
                    uint32_t part);
    void *user;
    gl_fragment_needs needs; /* its stages must have four coordinates */
    bool numbers_parts;      /* each polygon, and each of `strip_ends`, gets a number of its own */
    float outline_slope;     /* see rst_geometry_state */
} gl_capture;

void gl_capture_primitives(gl_context *gl, const gl_primitives *primitives,
                           const gl_capture *capture);

/* What the device cannot draw as it is: captured, and drawn again as other primitives. */
void gl_draw_expanded(gl_context *gl, const gl_primitives *primitives);

/* All but the position of the vertex that the current attributes make. False after an error. */
bool gl_shade_vertex(gl_context *gl, rst_vec4 position, gl_window_vertex *out);

/* The colour mask, as RST_KEEP_ bits. */
uint32_t gl_kept_channels(const gl_context *gl, const gl_buffers *buffers);

/* The rest is shared by the files of this folder. */

/* What the derived state depends on, beside OpenGL's. */
typedef struct gl_draw_kind {
    uint8_t corners; /* 1, 2 or 3 */
    uint8_t projective, coverage, rectangle;
    bool in_window_space, is_not_polygon, has_quads;
    bool w_is_distance; /* the projection makes w = -z, so the device's fog is right */
} gl_draw_kind;

/* What the vertex shader does, and the attributes that the device needs for it. */
typedef struct gl_vertex_setup {
    gl_vertex_program program;
    rst_vertex_shader shader; /* `shade` is NULL if there is nothing to do */
    uint32_t passed;          /* bits of the attributes that go to the device as they are */
} gl_vertex_setup;

typedef struct gl_pipeline {
    gl_draw_kind kind;
    bool is_expanded;
    rst_view *view;
    rst_geometry_state geometry;
    gl_vertex_setup vertex;
    const gl_vertex_program *program; /* these two are copies that last as long as the pass */
    const gl_pixel_program *pixel_program;
} gl_pipeline;

/* A captured point's size is a varying too. */
void gl_set_up_vertices(gl_context *gl, gl_draw_kind kind, const gl_fragment_needs *needs,
                        bool is_captured, gl_vertex_setup *out);

/* Fills in what changes from draw to draw, and returns the attributes that the shader reads. */
uint32_t gl_set_vertex_uniforms(gl_context *gl, const gl_vertex_setup *setup, uint32_t varying,
                                gl_vertex_uniforms *out);

rst_geometry_state gl_geometry_state(const gl_context *gl, gl_draw_kind kind);

/* Records a draw on a view whose state is set. `program` is the setup's, or a copy. */
void gl_record_draw(gl_context *gl, rst_view *view, const gl_vertex_setup *setup,
                    const gl_vertex_program *program, rst_geometry_state *geometry,
                    const gl_primitives *primitives);

/* Rasterization and the per-fragment operations: all but texturing, colour sum and fog. The pass
 * must have begun. */
rst_state gl_fragment_state(gl_context *gl, gl_draw_kind kind, const gl_buffers *buffers);
rst_cull gl_cull_state(const gl_context *gl, const rst_geometry_state *geometry);

/* What polygons take when drawn as GL_POINT, GL_LINE or GL_FILL. */
rst_depth_offset gl_depth_offset(const gl_context *gl, GLenum polygon_mode,
                                 const gl_buffers *buffers);

static inline bool gl_offsets_depth(rst_depth_offset offset)
{
    return offset.slope != 0 || offset.ulps != 0 || offset.constant != 0;
}

/* Whether draws cover samples, and not pixels. Points, lines and polygons then need no smoothing.
 */
bool gl_multisamples(gl_context *gl);

/* Texturing, colour sum and fog. The first call brings textures up to date, which may end the pass;
 * the second adds them to a state, once the pass has begun and the vertices' layout is known. */
void gl_set_up_texturing(gl_context *gl, gl_draw_kind kind, const gl_buffers *buffers,
                         gl_pixel_program *program, gl_fragment_needs *needs);
bool gl_add_texturing(gl_context *gl, rst_view *view, gl_pixel_program *program,
                      const gl_vertex_setup *vertices, rst_state *state);

static inline int gl_corner_count(GLenum mode)
{
    return mode == GL_POINTS ? 1 : mode <= GL_LINE_STRIP ? 2 : 3;
}

static inline bool gl_has_quads(GLenum mode)
{
    return mode == GL_QUADS || mode == GL_QUAD_STRIP;
}

/* Whether primitives with that many corners may come out as GL_POINT, GL_LINE or GL_FILL. */
bool gl_rasterizes_as(const gl_context *gl, gl_draw_kind kind, GLenum polygon_mode);

#endif
