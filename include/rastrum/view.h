/* A view is a viewport on a device, with a projection, a camera stack and an object stack. Draws
 * between begin and end are recorded, and run on all threads at the end. The camera looks down -z
 * with y up. Unless said otherwise, calls fail with RST_ERR_ARGUMENT or RST_ERR_MEMORY, leave a
 * message in the context, and change nothing. */
#ifndef RASTRUM_VIEW_H
#define RASTRUM_VIEW_H

#include <rastrum/material.h>
#include <rastrum/transform.h>

RST_BEGIN_DECLS

typedef enum rst_projection_kind {
    RST_PROJECTION_PERSPECTIVE,
    RST_PROJECTION_ORTHOGRAPHIC, /* x from -1 to 1, and y from -1 / aspect to 1 / aspect */
    RST_PROJECTION_MATRIX,
} rst_projection_kind;

/* An exact view takes the numbers as they are; elsewhere 0 means the default. */
typedef struct rst_projection {
    rst_projection_kind kind;
    float fov;           /* horizontal, in degrees; default 60 */
    float aspect;        /* width / height; default: the viewport's */
    float near_z, far_z; /* distances; default 0.1 to 1000, or 0 to 1000 if orthographic */

    /* For RST_PROJECTION_MATRIX: any matrix into OpenGL's clip space, or into the one that
     * rst_view_set_geometry names. An exact view refuses an oblique or reversed one. */
    rst_mat4 matrix;
} rst_projection;

/* Pixels. What lies off the device is cut away, and the rest stays where it was. */
typedef struct rst_viewport {
    float x, y, width, height; /* all zeros: the whole device */
    float min_z, max_z;        /* the distances that an exact view's sphere test uses */
} rst_viewport;

/* Fields left at zero take their defaults. */
typedef struct rst_view_desc {
    rst_viewport viewport;
    rst_projection projection;
    rst_clear clear; /* the background */

    /* Keep the original pipeline's bits, quirks and all: see docs/porting.md. */
    bool exact;

    /* How many viewports wide the band is in which triangles need no clipping: a power of two that
     * the device allows. Default: the widest; in an exact view 2, or 1 from 1366 pixels up. */
    int guard_band;
} rst_view_desc;

typedef struct rst_view rst_view;

/* `desc` may be NULL. On failure *out is NULL. */
RST_API rst_result rst_view_create(rst_device *device, const rst_view_desc *desc, rst_view **out);

/* A view that is still open ends without its draws. */
RST_API void rst_view_destroy(rst_view *view);

/* Changes the description; not while the view is open. Stacks and state stay. */
RST_API rst_result rst_view_configure(rst_view *view, const rst_view_desc *desc);

/* World to camera, and object to world; both start as the identity. NULL for NULL. */
RST_API rst_stack *rst_view_camera(rst_view *view);
RST_API rst_stack *rst_view_object(rst_view *view);

/* Copies the state for later draws. NULL restores the one the view began with: all zeros, or
 * rst_state_classic in an exact view. */
RST_API rst_result rst_view_set_state(rst_view *view, const rst_state *state);

/* A triangle list that is drawn again and again can be prepared: it gets compact indices, and
 * bounds by which draws skip it, or runs of it, when out of sight. The pixels are the same. */
typedef struct rst_prepared rst_prepared;

typedef struct rst_prepare_desc {
    rst_stream positions;      /* x, y, z floats; they must not change while the mesh lives */
    const uint16_t *indices16; /* one of these at most; copied */
    const uint32_t *indices32;
    size_t index_count;
} rst_prepare_desc;

/* On failure, a bad index included, *out is NULL. */
RST_API rst_result rst_prepared_create(rst_context *ctx, const rst_prepare_desc *desc,
                                       rst_prepared **out);

/* End the views that drew it first. */
RST_API void rst_prepared_destroy(rst_prepared *mesh);

typedef struct rst_draw {
    rst_primitive primitive;
    size_t vertex_count; /* below 2^32; every per-vertex stream must hold as many */
    rst_stream streams[RST_MAX_STREAMS];

    /* One kind of indices at most; without any, the vertices are taken in order. */
    const uint16_t *indices16;
    const uint32_t *indices32;
    size_t index_count;

    /* Optional: layers that compute do so for these vertices alone, and the rest read as zero. */
    const uint32_t *vertex_list;
    size_t vertex_list_count;

    uint32_t id; /* what RST_PLANE_ID receives */

    /* Instead of indices, with RST_TRIANGLES. Its bounds cull only if the draw's positions are the
     * stream that it was prepared from. */
    const rst_prepared *prepared;

    bool copy; /* copy the streams and indices now, so that they may change after the call */
} rst_draw;

/* Opens a pass on the device, which clears the viewport. Views of one device take turns. */
RST_API rst_result rst_view_begin(rst_view *view);

/* Records a draw with the current matrices and state. The material, streams and indices are
 * borrowed until the view ends. Primitives with a position that is not finite are dropped.
 *
 * Draws appear in order, except those behind a sort layer: their primitives come after all others,
 * far to near across all such draws. An exact view sorts each draw in place, nearest first. */
RST_API rst_result rst_view_draw(rst_view *view, const rst_material *material,
                                 const rst_draw *draw);

/* Draws everything and ends the pass, even if it fails. Indices are checked here: one past a draw's
 * vertices gives RST_ERR_ARGUMENT naming the draw, and a picture with parts missing. */
RST_API rst_result rst_view_end(rst_view *view);

/* The rest use the current matrices, and work whether or not the view is open. */

/* False when a sphere in world space is surely out of sight, and for a NULL view. */
RST_API bool rst_view_sees_sphere(rst_view *view, rst_vec3 center, float radius);

/* Where a point in object space lands: X, Y and Z as a device takes them. It must be in front of
 * the camera for them to mean anything. */
RST_API rst_result rst_view_project(rst_view *view, rst_vec3 point, rst_vec3 *out);

/* Transforms positions as a draw does, for RST_LAYER_INDEX_COORDS. Both outputs receive
 * positions->count elements. It needs affine stacks, the default geometry state, and a projection
 * that is neither oblique nor reversed. */
RST_API rst_result rst_view_transform(rst_view *view, const rst_stream *positions, rst_vec4 *points,
                                      uint32_t *codes);

/* What a view derived from its description. */
typedef struct rst_view_info {
    rst_viewport viewport; /* cut to the device */
    rst_rect scissor;
    rst_mat4 projection; /* camera to clip space, with y down and the distance in z */
    rst_volume volume;
} rst_view_info;

/* In or out of a pass. RST_ERR_ARGUMENT only for NULL. */
RST_API rst_result rst_view_get_info(const rst_view *view, rst_view_info *out);

RST_END_DECLS

#endif
