/* Drawing with vertex arrays and vertex shaders, as on a GPU:
 *
 *     arrays -> matrix or vertex shader -> clipping -> viewport -> the state's pixel operations
 *
 * These draws, layer chains (rst_view_draw) and screen-space draws share a view's pass, and appear
 * in the order given. Calls fail as those of <rastrum/view.h> do. */
#ifndef RASTRUM_DRAW_H
#define RASTRUM_DRAW_H

#include <rastrum/vertex_shader.h>
#include <rastrum/view.h>

RST_BEGIN_DECLS

/* The type of an array's components. UNORM maps the type's range to 0..1, and SNORM to -1..1 by
 * max(c / greatest, -1); the other integers keep their value. */
typedef enum rst_component {
    RST_FLOAT,
    RST_DOUBLE,
    RST_INT8,
    RST_UINT8,
    RST_INT16,
    RST_UINT16,
    RST_INT32,
    RST_UINT32,
    RST_SNORM8,
    RST_UNORM8,
    RST_SNORM16,
    RST_UNORM16,
    RST_SNORM32,
    RST_UNORM32,
    RST_ARGB, /* four components in a uint32_t 0xAARRGGBB; read as red, green, blue, alpha */
} rst_component;

/* One attribute of a draw's vertices or instances. It needs no alignment, and nothing past its last
 * element is read. Missing components are those of (0, 0, 0, 1). */
typedef struct rst_vertex_array {
    int attribute; /* RST_ATTRIBUTE_..., or any number below RST_MAX_ATTRIBUTES */
    rst_component type;
    int components; /* 1..4; up to 32 for RST_FLOAT varyings that no vertex shader reads */
    const void *data;
    size_t stride;    /* bytes; default: no padding. RST_CONSTANT: one element serves all */
    size_t count;     /* optional: the number of elements, for checking the draw */
    uint32_t divisor; /* if not 0, instance i takes element i / divisor for all its vertices */
    bool copy;        /* copy the elements in use now; otherwise borrowed until the view ends */
} rst_vertex_array;

/* Optional fields left at zero take their defaults. Only what is said to be borrowed is needed
 * after the call. */
typedef struct rst_array_draw {
    rst_primitive primitive;
    size_t vertex_count; /* below 2^32 */
    const rst_vertex_array *arrays;
    size_t array_count;

    const void *indices; /* optional; aligned to their size, and borrowed unless copied */
    size_t index_size;   /* 1, 2 or 4 bytes */
    size_t index_count;
    bool copy_indices;

    /* Instead of indices, with RST_TRIANGLES. Its bounds cull only if the matrix transforms the
     * same array of positions that it was prepared from. */
    const rst_prepared *prepared;

    /* Takes RST_ATTRIBUTE_POSITION to clip space, unless the shader writes positions. Any matrix
     * works. Default: the view's object stack, camera stack and projection. */
    const rst_mat4 *matrix;

    const rst_vertex_shader *shader; /* optional */

    /* For the vertex shader, and for the pixel shader in place of the state's. With a size they are
     * copied, and aligned to 16 bytes; without one they are borrowed until the view ends. */
    const void *uniforms, *pixel_uniforms;
    size_t uniform_size, pixel_uniform_size;

    uint32_t instance_count; /* default 1. Times the primitives, it must be below 2^32 */
    uint32_t id, id_step;    /* RST_PLANE_ID receives id + instance * id_step */
    bool sort;               /* far to near with all sorted draws, after the others */
} rst_array_draw;

/* Records a draw with the view's current state and geometry state. Primitives with a position that
 * is not finite are dropped. An index past the vertices is never followed, and fails
 * rst_view_end. */
RST_API rst_result rst_view_draw_arrays(rst_view *view, const rst_array_draw *draw);

/* What a draw's positions mean, after its matrix or shader. */
typedef enum rst_space {
    RST_SPACE_CLIP,             /* x, y and z from -w to w, with y up, as in OpenGL */
    RST_SPACE_CLIP_ZERO_TO_ONE, /* z from 0 to w, which reversed Z needs for its precision */

    /* No matrix or depth range applies to these two, and Z is not clipped. */
    RST_SPACE_SCREEN, /* X, Y, Z and rhw as in <rastrum/device.h>; an rhw of 0 counts as 1 */
    RST_SPACE_WINDOW, /* the same from the viewport's top left corner, with pixel centres on halves,
                         as user interfaces count */
} rst_space;

typedef enum rst_polygon_mode {
    RST_POLYGON_FILL,
    RST_POLYGON_LINE,  /* the outline, without the diagonals of quads and polygons */
    RST_POLYGON_POINT, /* the corners */
} rst_polygon_mode;

/* How vertices become primitives on the screen. All zeros is the default. */
typedef struct rst_geometry_state {
    rst_space space;
    bool flip_y; /* clip space has y down. Triangles then wind the other way on the screen */

    /* Pixels of the device, with y down; all zeros: the view's. Nothing is drawn outside either. */
    rst_viewport viewport;

    /* Z at the least and the greatest clip z; 0 and 1 unless has_depth_range. */
    bool has_depth_range;
    float depth_range[2];

    /* Flat shading takes the colours of a primitive's last vertex, as in OpenGL, and not of its
     * first. RST_POLYGON always takes its first. */
    bool last_vertex_provokes;

    /* A front face is counter-clockwise on the screen, unless clockwise_front. That chooses the
     * mode, and a shader's back colours; culling is up to rst_state. */
    bool clockwise_front;
    rst_polygon_mode front_mode, back_mode;

    /* What is kept has plane . (x, y, z, 1) >= 0 in world space or, for a draw with a matrix of its
     * own, in the space of its positions. A shader that writes positions writes clip distances
     * instead. */
    int clip_plane_count;
    rst_vec4 clip_planes[RST_MAX_CLIP_PLANES];

    /* Lines and points of those modes add this times their face's max(|dZ/dX|, |dZ/dY|) to Z. */
    float outline_slope;
} rst_geometry_state;

/* Copies the state for later draws of both kinds, in or out of a pass. NULL is the default. */
RST_API rst_result rst_view_set_geometry(rst_view *view, const rst_geometry_state *geometry);

/* Uninitialised memory for arrays or uniforms, aligned to 16 bytes, that lasts until the view ends
 * or is flushed. NULL when out of memory, or if the view is not open. */
RST_API void *rst_view_allocate(rst_view *view, size_t bytes);

/* Runs the vertex work of the draws so far, sorted ones last, so that their arrays, indices and
 * vertex uniforms may change. Textures and pixel uniforms stay borrowed. It reports bad indices as
 * rst_view_end does, and the pass goes on. */
RST_API rst_result rst_view_submit(rst_view *view);

/* Also finishes their pixels, so that nothing stays borrowed. The pass goes on. */
RST_API rst_result rst_view_flush(rst_view *view);

RST_END_DECLS

#endif
