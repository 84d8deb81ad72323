/* The built-in layers, described as a user's are. */
#include "pipeline/material.h"

#include <math.h>

/* For layers that take indices, `user` points at the size of one. */
static const size_t index_sizes[] = {0, 1, 2, 0, 4};

static const void *element(const rst_stream *stream, size_t index)
{
    return (const char *)stream->data + index * stream->stride;
}

static size_t stream_index(const rst_layer_call *call, const rst_stream *indices, size_t vertex)
{
    const void *at = element(indices, vertex);
    uint16_t narrow = 0;
    uint32_t wide = 0;
    switch (*(const size_t *)call->user) {
    case 1:
        return *(const uint8_t *)at;
    case 2:
        memcpy(&narrow, at, sizeof narrow);
        return narrow;
    default:
        memcpy(&wide, at, sizeof wide);
        return wide;
    }
}

static rst_result check_indices(rst_context *ctx, const rst_layer_call *call,
                                const rst_stream *indices, size_t limit)
{
    for (size_t vertex = 0; vertex < call->vertex_count; vertex++) {
        size_t index = stream_index(call, indices, vertex);
        RST_REQUIRE(ctx, index < limit,
                    "the index of vertex %zu is %zu, but the table has %zu elements", vertex, index,
                    limit);
    }
    return RST_OK;
}

static rst_result check_index_coords(rst_context *ctx, const rst_layer_call *call, rst_state *state,
                                     bool *stop)
{
    (void)state;
    (void)stop;
    return check_indices(ctx, call, &call->streams[2],
                         RST_MIN(call->streams[0].count, call->streams[1].count));
}

static void gather_points(const rst_layer_call *call)
{
    rst_work_vertex *out = call->output;
    for (size_t i = 0; i < call->count; i++) {
        size_t index = stream_index(call, &call->streams[2], call->vertices[i]);
        memcpy(&out[i].point, element(&call->streams[0], index), sizeof out[i].point);
        memcpy(&out[i].code, element(&call->streams[1], index), sizeof out[i].code);
    }
}

static rst_result check_indexed_uv(rst_context *ctx, const rst_layer_call *call, rst_state *state,
                                   bool *stop)
{
    (void)state;
    (void)stop;
    return check_indices(ctx, call, &call->streams[0], call->dependencies[0].count);
}

static void gather_uv(const rst_layer_call *call)
{
    rst_vec2 *out = call->output;
    for (size_t i = 0; i < call->count; i++) {
        size_t index = stream_index(call, &call->streams[0], call->vertices[i]);
        memcpy(&out[i], element(&call->dependencies[0], index), sizeof out[i]);
    }
}

static rst_result check_lights(rst_context *ctx, const rst_layer_call *call, rst_state *state,
                               bool *stop)
{
    (void)state;
    (void)stop;
    RST_REQUIRE(ctx, call->streams[1].count <= RST_MAX_ENVIRONMENT_LIGHTS,
                "there are %zu lights; the most is %d", call->streams[1].count,
                RST_MAX_ENVIRONMENT_LIGHTS);
    return RST_OK;
}

static rst_result describe_indexed(rst_context *ctx, const rst_layer_desc *desc, rst_layer *layer)
{
    size_t size = desc->size ? desc->size : 1;
    RST_REQUIRE(ctx, size < RST_COUNT(index_sizes) && index_sizes[size],
                "indices take 1, 2 or 4 bytes, not %zu", size);
    if (desc->type == RST_LAYER_INDEX_COORDS) {
        *layer = (rst_layer){"index coords",
                             RST_ROLE_WORK_VERTICES,
                             sizeof(rst_work_vertex),
                             {{"points", sizeof(rst_vec4), true},
                              {"codes", sizeof(uint32_t), true},
                              {"indices", size}},
                             .prepare = check_index_coords,
                             .run = gather_points};
    } else {
        *layer = (rst_layer){"indexed uv",        RST_ROLE_UV,     0,
                             {{"indices", size}}, {{RST_ROLE_UV}}, .prepare = check_indexed_uv,
                             .run = gather_uv};
    }
    layer->works_on_ranges = true;
    layer->user = (void *)&index_sizes[size];
    return RST_OK;
}

static bool change_is_valid(const rst_state_change *change)
{
    return change->fields < 2 * RST_CHANGE_DEPTH_BIAS &&
           (unsigned)change->shade <= RST_SHADE_SPECULAR &&
           (unsigned)change->depth <= RST_DEPTH_OFF &&
           (unsigned)change->blend <= RST_BLEND_FACTORS && isfinite(change->depth_bias);
}

static rst_layer plain(const char *name, rst_role role, size_t size, bool table)
{
    return (rst_layer){name, role, size, {{name, size, table}}};
}

rst_result rst_builtin_layer(rst_context *ctx, const rst_layer_desc *desc, rst_layer *layer)
{
    const rst_layer_kernels *kernels = RST_SELECT_KERNELS(rst_layers, rst_context_isa(ctx));
    switch (desc->type) {
    case RST_LAYER_COORDS:
        *layer = plain("coords", RST_ROLE_POSITIONS, sizeof(rst_vec3), false);
        break;
    case RST_LAYER_COLORS:
        *layer = plain("colors", RST_ROLE_COLORS, sizeof(uint32_t), false);
        break;
    case RST_LAYER_SPECULAR:
        *layer = plain("specular", RST_ROLE_SPECULAR, sizeof(uint32_t), false);
        break;
    case RST_LAYER_UV:
        *layer = plain("uv", RST_ROLE_UV, sizeof(rst_vec2), false);
        break;
    case RST_LAYER_POINT_SIZES:
        *layer = plain("point sizes", RST_ROLE_POINT_SIZES, sizeof(float), false);
        break;
    case RST_LAYER_UV_TABLE:
        *layer = plain("uv table", RST_ROLE_DATA, sizeof(rst_vec2), true);
        break;
    case RST_LAYER_TEXTURE:
        *layer = plain("texture", RST_ROLE_TEXTURE, 1, true);
        break;
    case RST_LAYER_VARYINGS:
        RST_REQUIRE(ctx, desc->size >= 1 && desc->size <= RST_MAX_VARYINGS,
                    "a varyings layer needs a size of 1 to %d floats", RST_MAX_VARYINGS);
        *layer = plain("varyings", RST_ROLE_VARYINGS, desc->size * sizeof(float), false);
        break;
    case RST_LAYER_DATA:
        RST_REQUIRE(ctx, desc->size >= 1, "a data layer needs the size of an element");
        *layer = plain("data", RST_ROLE_DATA, desc->size, true);
        break;
    case RST_LAYER_INDEX_COORDS:
    case RST_LAYER_INDEXED_UV:
        return describe_indexed(ctx, desc, layer);
    case RST_LAYER_NORMALS:
        *layer = (rst_layer){"normals",
                             RST_ROLE_VARYINGS,
                             sizeof(rst_vec4),
                             {{"normals", sizeof(rst_vec3)}},
                             .run = kernels->normals,
                             .works_on_ranges = true};
        break;
    case RST_LAYER_ENVIRONMENT:
        *layer = (rst_layer){"environment",
                             RST_ROLE_COLORS,
                             0,
                             {{"normals", sizeof(rst_vec3)},
                              {"lights", sizeof(rst_environment_light), true},
                              {"surfaces", sizeof(rst_surface)}},
                             {{RST_ROLE_POSITIONS}, {RST_ROLE_COLORS, .optional = true}},
                             .prepare = check_lights,
                             .run = kernels->environment,
                             .works_on_ranges = true};
        break;
    case RST_LAYER_STATES:
        RST_REQUIRE(ctx, change_is_valid(&desc->states), "its state change is out of range");
        layer->name = "states";
        break;
    case RST_LAYER_SORT:
        layer->name = "sort";
        break;
    case RST_LAYER_DRAW:
    case RST_LAYER_DRAW_TWO_STAGE:
        layer->name = "draw";
        break;
    default:
        return RST_ERR_UNSUPPORTED;
    }
    return RST_OK;
}
