/* Devices take primitives in screen space: X and Y in pixels with y down and pixel centres on whole
 * numbers, Z from 0 (near) to 1. Views draw on a device, or you can do so directly. The device that
 * makes pixels is in <rastrum/raster.h>. */
#ifndef RASTRUM_DEVICE_H
#define RASTRUM_DEVICE_H

#include <rastrum/state.h>

RST_BEGIN_DECLS

#define RST_MAX_VARYING_STREAMS 4

typedef struct rst_device rst_device;

/* Vertices that are left over form no primitive. */
typedef enum rst_primitive {
    RST_TRIANGLES,
    RST_TRIANGLE_STRIP, /* triangle i is (i, i+1, i+2), or (i+2, i+1, i) when i is odd */
    RST_QUADS,          /* triangles (0, 1, 2) and (0, 2, 3) */
    RST_LINES,          /* pairs; one pixel per step of the longer axis, the last left out */
    RST_POINTS,
    RST_TRIANGLE_FAN, /* triangle i is (i+1, i+2, 0) */
    RST_LINE_STRIP,   /* line i is (i, i+1) */
    RST_LINE_LOOP,    /* a strip, and a line from its last vertex to its first */
    RST_QUAD_STRIP,   /* quad i is (2i, 2i+1, 2i+3, 2i+2) */
    RST_POLYGON,      /* one convex polygon; triangle i is (0, i+1, i+2) */
} rst_primitive;

typedef struct rst_vertex {
    float x, y, z, rhw; /* rhw is 1 / distance */
    uint32_t diffuse, specular;
    float u, v, u2, v2;
} rst_vertex;

/* What a pass clears first. All zeros clears to transparent black and depth 1. */
typedef struct rst_clear {
    uint32_t color; /* 0xAARRGGBB */
    bool keep_color, keep_depth;
    bool has_depth; /* use `depth` instead of 1 */
    float depth;
    uint8_t stencil;
    bool keep_stencil;
    bool has_float_color; /* use `float_color` instead of `color` */
    float float_color[4]; /* red, green, blue and alpha, as a shader would write them */
} rst_clear;

typedef struct rst_pass {
    rst_rect area; /* all that the pass clears and draws on; all zeros: the whole device */
    rst_clear clear;
    bool snapped_depth; /* interpolate Z between the snapped vertices, as exact views do */
} rst_pass;

/* Accepts NULL. Destroy the device's views first. */
RST_API void rst_device_destroy(rst_device *device);

/* Drawing in screen space. */

typedef struct rst_screen_draw {
    rst_primitive primitive;
    const rst_vertex *vertices; /* an rhw of 0 counts as 1 */
    size_t vertex_count;
    const uint32_t *indices; /* optional */
    size_t index_count;
    const float *varyings; /* optional: varying_count floats for each vertex */
    int varying_count;
    uint32_t id;               /* what RST_PLANE_ID receives */
    const uint16_t *indices16; /* instead of `indices` */
} rst_screen_draw;

/* Opens a pass; a device has one at a time. `pass` may be NULL. */
RST_API rst_result rst_device_begin(rst_device *device, const rst_pass *pass);

/* Draws in the device's own pass, or in an open view's after the draws that it has so far. The
 * arrays are not needed after the call. `state` may be NULL. Primitives are clipped to the device's
 * guard band, and dropped if a position is not finite. A bad index gives RST_ERR_ARGUMENT, and
 * nothing is drawn. For a vertex layout of your own, see RST_SPACE_WINDOW in <rastrum/draw.h>. */
RST_API rst_result rst_device_draw(rst_device *device, const rst_state *state,
                                   const rst_screen_draw *draw);

/* Finishes the pixels. The pass is over even if this fails. */
RST_API rst_result rst_device_end(rst_device *device);

/* Writing a device. */

/* Vertex i's value is at data + i * stride; the stride may be 0. */
typedef struct rst_attribute {
    const void *data;
    size_t stride;
} rst_attribute;

/* Primitives that share a state, clipped and projected but not yet culled. It is valid during the
 * call only. Vertices that no index names may hold anything. */
typedef struct rst_batch {
    rst_primitive primitive; /* RST_TRIANGLES, RST_LINES or RST_POINTS */
    size_t primitive_count;
    const uint32_t *indices; /* 3, 2 or 1 for each primitive */
    const rst_state *state;  /* its depth bias is already in Z */
    uint32_t id;
    size_t vertex_count;
    const float *positions; /* x, y, z, rhw for each vertex */
    rst_attribute diffuse, specular, uv[2];
    rst_attribute varyings[RST_MAX_VARYING_STREAMS];
    int varying_counts[RST_MAX_VARYING_STREAMS]; /* floats in each stream; 0 past the last */
    const void *uniforms;                        /* if not NULL, in place of the state's */
    rst_attribute point_sizes; /* if it has data, any float in place of the state's */
} rst_batch;

/* Gathers one vertex of a batch; all zeros if there is none. `varyings` may be NULL. */
RST_API rst_vertex rst_batch_vertex(const rst_batch *batch, uint32_t index,
                                    float varyings[RST_MAX_VARYINGS]);

/* The functions run on the thread that uses the context, and batches come in drawing order. Only
 * `draw` is required. An error (see rst_fail) stops the drawing and reaches the caller; `end` still
 * follows a `begin` that succeeded. */
typedef struct rst_device_desc {
    int32_t width, height; /* 1..RST_MAX_SIZE */
    rst_rect guard_band;   /* where X and Y may lie, around the pixels; default: +-2^24 */
    void *user;
    rst_result (*begin)(void *user, const rst_pass *pass); /* the area is filled in */
    rst_result (*draw)(void *user, const rst_batch *batch);
    rst_result (*end)(void *user);
    void (*destroy)(void *user);
} rst_device_desc;

/* On RST_ERR_ARGUMENT or RST_ERR_MEMORY, *out is NULL and `destroy` is not called. */
RST_API rst_result rst_device_create(rst_context *ctx, const rst_device_desc *desc,
                                     rst_device **out);

/* The recorder: a device that lists what reaches it, for tests and vector output. */

typedef struct rst_recorded {
    rst_primitive primitive; /* RST_TRIANGLES, RST_LINES or RST_POINTS */
    uint32_t id;
    uint32_t state;         /* an index into the recording's states */
    rst_vertex vertices[3]; /* the unused ones are zero */
} rst_recorded;

typedef struct rst_recording {
    rst_pass pass;
    const rst_recorded *primitives;
    size_t primitive_count;
    const rst_state *states;
    size_t state_count;
} rst_recording;

/* The size is in pixels. Release it with rst_device_destroy. It fails like rst_device_create. */
RST_API rst_result rst_recorder_create(rst_context *ctx, int32_t width, int32_t height,
                                       rst_device **out);

/* The latest pass, valid until the next begins. RST_ERR_ARGUMENT for any other kind of device. */
RST_API rst_result rst_recorder_read(const rst_device *device, rst_recording *out);

RST_END_DECLS

#endif
