/* The geometry pipeline, from a view's draws to the device's batches.
 *
 * A view holds matrices and state. Each draw is checked and becomes a record (record.h). When the
 * pass ends, the records are cut into chunks (schedule.c), and each thread takes its chunks through
 * vertex fetch, shading, clip codes and primitive assembly (vertex_cache.h). Files named classic_*
 * hold the original engine's exact arithmetic, and can be skipped on a first reading. */
#ifndef RST_PIPELINE_VIEW_H
#define RST_PIPELINE_VIEW_H

#include "pipeline/record.h"

/* What follows from a view's description. */
typedef struct view_mapping {
    rst_view_info info;
    rst_viewport viewport; /* before the device cut it */
    int32_t device_size[2];

    /* Camera to homogeneous clip space. Unless it is the caller's, its z runs from 0 to w. */
    rst_mat4 projection;

    bool has_classic_form;         /* otherwise it is oblique, or its depth is reversed */
    geometry_setup classic;        /* for info.projection */
    float center[2], pixel_offset; /* the two parts of classic.screen.offset */
    float half_angles[2];          /* for the exact sphere test */
} view_mapping;

rst_result rst_view_map(const rst_device *device, const rst_view_desc *desc, view_mapping *out);

/* The first pixel whose middle is not before the edge. */
static inline int32_t first_pixel_from(float edge)
{
    return (int32_t)__builtin_ceilf(edge - 0.5f);
}

/* Pixels from the centre, where floats still hold subpixels. */
#define WIDEST_DEFAULT_GUARD_BAND 32768.0f

enum {
    STATE_CACHE_SIZE = 64
};

/* Draws mostly differ in their textures alone, which spares comparing whole states. */
typedef struct cached_state {
    const rst_texture *textures[2];
    uint64_t serial; /* of the view's state */
    uint32_t number;
} cached_state;

/* The product of the stacks and the projection, made again when a stack has changed. */
typedef struct cached_matrix {
    uint64_t camera_serial, object_serial; /* 0: none yet */
    rst_mat4 matrix;
    const rst_mat4 *queued; /* a copy for the records, if one was made */
} cached_matrix;

struct rst_view {
    rst_context *ctx;
    rst_device *device;
    rst_view_desc desc;
    view_mapping mapping;

    rst_state state;
    uint64_t state_serial;
    cached_state cached_states[STATE_CACHE_SIZE];

    rst_geometry_state geometry;
    bool geometry_is_default;
    geometry_setup setup;
    const geometry_setup *queued_setup;
    rst_rect scissor; /* the geometry state's viewport; all zeros without one */

    rst_stack camera, object;
    cached_matrix classic, homogeneous;
    bool stacks_are_affine;   /* as of `classic` */
    double world_to_clip[16]; /* as of `homogeneous` */
};

static inline bool view_is_open(const rst_view *view)
{
    return view->device->owner == view;
}

static inline const rst_mat4 *stack_top(const rst_stack *stack)
{
    return &stack->matrices[RST_CLAMP(stack->top, 0, RST_STACK_DEPTH - 1)];
}

static inline bool is_current(const rst_view *view, const cached_matrix *cached)
{
    return cached->camera_serial == view->camera.serial &&
           cached->object_serial == view->object.serial;
}

void rst_view_update_classic(rst_view *view);

/* Whether a layer chain would now go through classic clip space, by view->classic.matrix. */
static inline bool view_is_classic(rst_view *view)
{
    if (!is_current(view, &view->classic)) {
        rst_view_update_classic(view);
    }
    return view->geometry_is_default && view->mapping.has_classic_form &&
           (view->stacks_are_affine || view->desc.exact);
}

#define NEEDS_CLASSIC_SPACE                                                                     \
    "need affine stacks, the default geometry state, and a projection that is neither oblique " \
    "nor reversed"

/* Object space to homogeneous clip space. It also brings view->world_to_clip up to date. */
const rst_mat4 *rst_view_clip_matrix(rst_view *view);

/* Derives view->setup and view->scissor from the geometry state and the mapping. */
void rst_view_derive_setup(rst_view *view);

/* Fills in the setup, the matrix and the planes for homogeneous clip space. `own` is optional. */
rst_result rst_view_homogeneous_context(rst_view *view, const rst_mat4 *own, draw_context *context);

/* The matrix, in memory that lasts until the queue has run. NULL when there is none. */
static inline const rst_mat4 *queue_matrix(rst_view *view, cached_matrix *cached)
{
    if (!cached->queued) {
        rst_mat4 *copy = queue_alloc(view->device, sizeof *copy);
        cached->queued = copy ? memcpy(copy, &cached->matrix, sizeof *copy) : NULL;
    }
    return cached->queued;
}

rst_result rst_view_add_state(rst_view *view, const rst_state *state,
                              const rst_texture *const textures[2], cached_state *cached);

static inline cached_state *state_slot(rst_view *view, const rst_texture *const textures[2])
{
    uint32_t hash =
        (uint32_t)(((uintptr_t)textures[0] ^ (uintptr_t)textures[1] << 1) >> 6) * 0x9e3779b9u;
    return &view->cached_states[hash / (UINT32_MAX / STATE_CACHE_SIZE + 1)];
}

/* Whether the open pass has had the view's state with these textures. */
static inline bool state_is_cached(rst_view *view, const rst_texture *const textures[2])
{
    const cached_state *cached = state_slot(view, textures);
    return cached->serial == view->state_serial && cached->textures[0] == textures[0] &&
           cached->textures[1] == textures[1];
}

/* The device's number for a state with these textures in its first two stages, cut to the
 * viewport. */
static inline rst_result view_number_state(rst_view *view, const rst_state *state,
                                           const rst_texture *const textures[2], uint32_t *number)
{
    cached_state *cached = state_slot(view, textures);
    if (state != &view->state || !state_is_cached(view, textures)) {
        RST_TRY(rst_view_add_state(view, state, textures, cached));
    }
    *number = cached->number;
    return RST_OK;
}

/* The original's sphere test, for exact views without a projection matrix. */
bool rst_classic_view_sees(const rst_view *view, rst_vec3 center, float radius);

#endif
