/* A material once it is bound: each layer knows its stream slots and where its inputs come from. */
#ifndef RST_PIPELINE_MATERIAL_H
#define RST_PIPELINE_MATERIAL_H

#include "base/isa.h"
#include "pipeline/record.h"

enum {
    NO_LAYER = -1
};

/* What a draw layer takes from the layers before it. */
typedef struct draw_plan {
    vertex_layout layout;
    int8_t sources[MAX_SOURCES], textures[2]; /* layers */
    bool transformed;                         /* the positions are work vertices */
    bool sorts, two_stage;
} draw_plan;

typedef struct bound_layer {
    rst_layer layer;
    uint32_t type; /* a built-in one, or 0 */
    uint32_t id;
    int stage;
    rst_state_change states;
    int slot, stream_count, dependency_count;
    int8_t dependencies[RST_MAX_DEPENDENCIES];
    bool is_read_whole;  /* by another layer, so it cannot wait for the view's end */
    bool is_transformed; /* its positions are drawn, or read as work vertices */
    bool may_stop_chain; /* in an exact view, if they are all out of sight */
    bool is_plain;       /* it only passes one stream on */
    draw_plan plan;      /* of a draw layer */
} bound_layer;

struct rst_material {
    rst_context *ctx;
    int layer_count;
    bound_layer layers[];
};

static inline bool is_draw_layer(const bound_layer *layer)
{
    return layer->type == RST_LAYER_DRAW || layer->type == RST_LAYER_DRAW_TWO_STAGE;
}

/* Describes a built-in layer. RST_ERR_UNSUPPORTED, without a message, for any other type. */
rst_result rst_builtin_layer(rst_context *ctx, const rst_layer_desc *desc, rst_layer *layer);

typedef struct rst_layer_kernels {
    void (*normals)(const rst_layer_call *call);
    void (*environment)(const rst_layer_call *call);
} rst_layer_kernels;
RST_DECLARE_KERNELS(rst_layer_kernels, rst_layers);

#endif
