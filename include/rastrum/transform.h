/* The pipeline's parts, each usable alone: matrices, stacks, the transformer, the clipper and the
 * depth sort. Every operation rounds to a 32-bit float, in the order of EAGL2 (docs/porting.md).
 * Functions without a context return RST_ERR_ARGUMENT for a NULL or bad argument, and then write
 * nothing. */
#ifndef RASTRUM_TRANSFORM_H
#define RASTRUM_TRANSFORM_H

#include <rastrum/device.h>
#include <rastrum/vector.h>

RST_BEGIN_DECLS

/* The transform that applies `first`, then `second`. `out` may be either. rst_mat4_concat is the
 * same up to rounding. */
RST_API rst_result rst_mat4_concatenate(const rst_mat4 *first, const rst_mat4 *second,
                                        rst_mat4 *out);

/* The inverse of a rotation with a translation. `out` may be `matrix`. */
RST_API rst_result rst_mat4_invert_rigid(const rst_mat4 *matrix, rst_mat4 *out);

/* Joins and splits a 3x3 rotation, stored in the same order, and a translation. */
RST_API rst_result rst_mat4_join(const float rotation[9], rst_vec3 translation, rst_mat4 *out);
RST_API rst_result rst_mat4_split(const rst_mat4 *matrix, float rotation[9], rst_vec3 *translation);

#define RST_STACK_DEPTH 40

/* Read the fields freely, but change them through the functions below. */
typedef struct rst_stack {
    uint64_t serial; /* counts changes, so that results can be cached */
    int top;
    rst_mat4 matrices[RST_STACK_DEPTH];
} rst_stack;

/* Leaves one identity matrix. Start a stack of your own as all zeros, and call this. */
RST_API rst_result rst_stack_reset(rst_stack *stack);

/* Push copies the top. Pushing a full stack or popping the last matrix changes nothing, and
 * returns RST_ERR_LIMIT. */
RST_API rst_result rst_stack_push(rst_stack *stack);
RST_API rst_result rst_stack_pop(rst_stack *stack);
RST_API rst_result rst_stack_load(rst_stack *stack, const rst_mat4 *matrix);

/* As in OpenGL, the new transform applies to points first, then the old top. A rotation is
 * right-handed, about an axis of any length but zero. */
RST_API rst_result rst_stack_multiply(rst_stack *stack, const rst_mat4 *matrix);
RST_API rst_result rst_stack_translate(rst_stack *stack, float x, float y, float z);
RST_API rst_result rst_stack_scale(rst_stack *stack, float x, float y, float z);
RST_API rst_result rst_stack_rotate(rst_stack *stack, float radians, float x, float y, float z);

/* These parts work in classic clip space, which has the distance in z. What is visible has z from
 * near to far, and x and y within +-z, or within +-1 if orthographic. The guard band is
 * 2^guard_shift times as wide. */
typedef struct rst_volume {
    bool orthographic;
    int guard_shift; /* 0..16 */
    float near_z, far_z;
} rst_volume;

/* The planes that a vertex is outside of. The sides are those of the guard band; shifted left by
 * RST_CLIP_FRUSTUM_SHIFT, they are those of the visible volume. */
enum {
    RST_CLIP_NEAR = 0x01,
    RST_CLIP_FAR = 0x02,
    RST_CLIP_PLUS_Y = 0x04,
    RST_CLIP_MINUS_Y = 0x08,
    RST_CLIP_MINUS_X = 0x10,
    RST_CLIP_PLUS_X = 0x20,
    RST_CLIP_FRUSTUM_SHIFT = 8,
    RST_CLIP_NEEDED = 0x3f,   /* any of these in any vertex: the primitive must be clipped */
    RST_CLIP_REJECT = 0x3c03, /* one of these in every vertex: it cannot be seen */
};

/* A vertex in clip space, before it is projected. A draw trusts its code. */
typedef struct rst_work_vertex {
    rst_vec4 point; /* x, y, z and rhw */
    uint32_t code;  /* RST_CLIP_ bits */
} rst_work_vertex;

/* Derives rhw and the code from x, y and z. */
RST_API rst_result rst_work_vertex_update(const rst_volume *volume, rst_work_vertex *vertex);

typedef enum rst_fourth {
    RST_FOURTH_COMPUTED,
    RST_FOURTH_ONE,
    RST_FOURTH_RECIPROCAL, /* 1 / z */
} rst_fourth;

/* Strides are in bytes, and default to no padding. Outputs must not overlap the input, except that
 * `points` may be the input itself, with the same stride. */
typedef struct rst_transform_desc {
    const rst_mat4 *matrix; /* NULL copies */
    bool sum_backwards;     /* add the terms from z to x, as orthographic draws do */
    rst_fourth fourth;
    size_t count;
    const void *input; /* x, y, z floats */
    bool input_has_w;  /* and w, which is otherwise 1 */
    size_t input_stride;
    void *points; /* receives four floats for each */
    size_t point_stride;
    void *codes; /* optional; receives a uint32_t of RST_CLIP_ bits for each */
    size_t code_stride;
    rst_volume volume; /* for the codes */
} rst_transform_desc;

/* Runs on all of the context's threads. RST_ERR_ARGUMENT for a missing array, a bad `fourth` or
 * volume, or a stride that is shorter than its element. */
RST_API rst_result rst_transform(rst_context *ctx, const rst_transform_desc *desc);

/* Enough for any input; a triangle of ordinary numbers gives at most 9. */
#define RST_MAX_CLIP_VERTICES 28

/* Clips a triangle in clip space against the `planes` (RST_CLIP_ bits) of a volume; an orthographic
 * one has near 0 and far 1. `count` receives 0, or at least 3. Crossings are interpolated from the
 * inner vertex, so that neighbours agree; if `exact`, from the earlier one, as in an exact view. */
RST_API rst_result rst_clip_triangle(const rst_volume *volume, uint32_t planes, bool exact,
                                     const rst_vertex triangle[3],
                                     rst_vertex polygon[RST_MAX_CLIP_VERTICES], int *count);

typedef struct rst_sort_item {
    float key;
    uint32_t value;
} rst_sort_item;

/* Sorts by rising key, and leaves equal keys in the order that EAGL2 does. A NaN key is a
 * bad argument. */
RST_API rst_result rst_depth_sort(rst_sort_item *items, size_t count);

RST_END_DECLS

#endif
