/* A view, and the draws it has recorded. */
#ifndef RST_PIPELINE_VIEW_H
#define RST_PIPELINE_VIEW_H

#include "device/device.h"
#include "pipeline/material.h"
#include "pipeline/prepared.h"
#include "pipeline/transform.h"

#include <rastrum/view.h>

/* From camera space to the device. */
typedef struct view_mapping {
    rst_view_info info;
    screen_map screen;
    float center[2], pixel_offset; /* the two parts of screen.offset */
    float half_angles[2];          /* for the exact sphere test */
} view_mapping;

rst_result rst_view_map(const rst_device *device, const rst_view_desc *desc, view_mapping *out);

/* A layer that runs when the view ends, on the vertices that a thread is working on. */
typedef struct deferred_layer {
    void (*run)(const rst_layer_call *call);
    rst_layer_call call;
    rst_mat4 object, camera;
    rst_stream streams[]; /* its own, then its dependencies */
} deferred_layer;

typedef struct draw_source {
    rst_attribute values;
    const deferred_layer *layer; /* instead of the values */
} draw_source;

/* One draw layer's part of a draw. */
typedef struct draw_record {
    const draw_plan *plan;
    const rst_mat4 *matrix; /* object to clip space */
    const void *indices;
    const cluster_box *clusters; /* of a prepared mesh that is partly out of sight */
    size_t element_count, primitive_count;
    uint32_t vertex_count;
    uint32_t readable_count; /* positions in the stream, which may go on past the vertices */
    uint32_t number;         /* of the draw in its pass */
    uint32_t id, state;
    uint32_t reject; /* the clip codes that drop a primitive whose vertices share one */
    float depth_bias;
    rst_primitive primitive;
    uint8_t index_size;
    bool spreads_first_color; /* before clipping, for flat shading */
    draw_source sources[];
} draw_record;

static inline uint32_t record_vertex(const draw_record *record, size_t element)
{
    if (!record->indices) {
        return (uint32_t)element;
    }
    return record->index_size == 2 ? ((const uint16_t *)record->indices)[element]
                                   : ((const uint32_t *)record->indices)[element];
}

enum {
    STATE_CACHE_SIZE = 64
};

/* Draws mostly differ in their textures alone, which spares comparing whole states. */
typedef struct cached_state {
    const rst_texture *textures[2];
    uint64_t serial; /* of the view's state */
    uint32_t number;
} cached_state;

struct rst_view {
    rst_context *ctx;
    rst_device *device;
    rst_view_desc desc;
    view_mapping mapping;
    rst_state state;
    uint64_t state_serial;
    cached_state cached_states[STATE_CACHE_SIZE];

    rst_stack camera, object;
    uint64_t camera_seen, object_seen;
    rst_mat4 combined;
    const rst_mat4 *recorded_matrix; /* a copy of `combined` for the records, if one was made */

    uint32_t draw_count;
    rst_arena arena;
    rst_buffer records; /* draw_record pointers */

    /* The memory of flush.c. */
    rst_buffer chunks, items, spare_items, workers;
};

static inline bool view_is_open(const rst_view *view)
{
    return view->device->owner == view;
}

static inline const rst_mat4 *stack_top(const rst_stack *stack)
{
    return &stack->matrices[RST_CLAMP(stack->top, 0, RST_STACK_DEPTH - 1)];
}

void rst_view_recombine(rst_view *view);

/* Object to clip space. */
static inline const rst_mat4 *view_matrix(rst_view *view)
{
    if (view->camera_seen != view->camera.serial || view->object_seen != view->object.serial) {
        rst_view_recombine(view);
    }
    return &view->combined;
}

/* Sends the recorded draws to the device. */
rst_result rst_view_flush(rst_view *view);

#endif
