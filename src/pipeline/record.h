/* A recorded draw. Layer chains (layer_draw.c), vertex arrays (array_draw.c) and screen-space
 * vertices (screen_draw.c) all become these, and wait in the device's queue for schedule.c. */
#ifndef RST_PIPELINE_RECORD_H
#define RST_PIPELINE_RECORD_H

#include "pipeline/setup.h"

/* The values that a vertex may have on its way to the device. */
enum {
    SOURCE_POSITIONS,
    SOURCE_DIFFUSE,
    SOURCE_SPECULAR,
    SOURCE_UV,
    SOURCE_SECOND_UV,
    SOURCE_VARYINGS, /* from here on they are optional */
    SOURCE_POINT_SIZE = SOURCE_VARYINGS + RST_MAX_VARYING_STREAMS,
    SOURCE_EDGE_FLAG, /* from here on they are not interpolated */
    SOURCE_BACK_DIFFUSE,
    SOURCE_BACK_SPECULAR,
    MAX_SOURCES,

    USUAL_SOURCES = (1 << SOURCE_VARYINGS) - 1,
    INTERPOLATED_SOURCES = (1 << SOURCE_EDGE_FLAG) - (1 << SOURCE_DIFFUSE),
    BACK_SOURCES = 1 << SOURCE_BACK_DIFFUSE | 1 << SOURCE_BACK_SPECULAR,
};

/* Runs the statement after it for the number of each set bit, from the lowest up. */
/* NOLINTBEGIN(bugprone-macro-parentheses): it declares `number` */
#define FOR_EACH_BIT(number, mask)                                                   \
    for (uint32_t number##_rest = (mask), number = 0;                                \
         number##_rest && ((number) = (uint32_t)__builtin_ctz(number##_rest), true); \
         number##_rest &= number##_rest - 1)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct vertex_layout {
    uint8_t sizes[16]; /* of a vertex's value, in bytes; 0 if absent */
    uint8_t varying_counts[RST_MAX_VARYING_STREAMS]; /* which their sizes may exceed */
    uint8_t varying_count;
    uint16_t present; /* a bit for each source */
} vertex_layout;
_Static_assert(MAX_SOURCES <= 16, "a layout has a size and a bit for each source");

/* A layer that runs with the draw, on the vertices that a thread is working on. */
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

/* What stands in for a colour or uv that a draw lacks. */
static inline draw_source absent_source(size_t source)
{
    static const uint32_t values[SOURCE_VARYINGS][2] = {
        [SOURCE_DIFFUSE] = {0xffffffff}, [SOURCE_SPECULAR] = {0xff000000}};
    return (draw_source){{values[source], 0}};
}

/* A vertex array that is read into rst_vertices, for the shader or to be converted. */
typedef struct array_reader {
    rst_attribute values;
    uint32_t count, divisor;
    uint8_t attribute, type, components, size;
} array_reader;

/* A source that is packed from consecutive arrays of rst_vertices. */
typedef struct program_output {
    uint8_t source, first_row;
} program_output;

/* What an array draw computes for its vertices. */
typedef struct vertex_program {
    vertex_layout layout;
    uint16_t computed;    /* the sources that come from here, and not from the record's */
    uint8_t rgba_sources; /* colours that are red, green, blue and alpha bytes */
    uint8_t array_count, output_count, distance_count, wanted_varyings;
    bool writes_positions;
    bool shapes_geometry; /* clip codes depend on it, so it cannot wait for them */
    program_output outputs[MAX_SOURCES];
    uint32_t constant_colors[2];
    rst_vertex_fn *shade; /* optional */
    const void *uniforms;
    array_reader arrays[];
} vertex_program;

/* Clip planes in the space of a draw's positions. */
typedef struct plane_list {
    int count;
    rst_vec4 planes[RST_MAX_CLIP_PLANES];
} plane_list;

/* An array draw, or one draw layer's part of a chain. */
typedef struct draw_record {
    const geometry_setup *setup;
    const vertex_layout *layout;
    const vertex_program *program; /* NULL for a layer chain */
    const rst_mat4 *matrix;        /* positions to clip space */
    const plane_list *planes;      /* optional */
    const void *indices;           /* optional */
    const rst_prepared *bounds;    /* optional: its clusters may be culled */
    const void *uniforms;          /* optional, for the batches */

    uint32_t element_count, vertex_count;
    uint32_t readable_count; /* positions in the stream, which may go on past the vertices */
    uint32_t primitive_count, instance_primitives; /* of all instances, and of one */
    uint32_t number;                               /* of the draw in its pass */
    uint32_t id, id_step, state;
    uint32_t reject; /* the clip codes that drop a primitive whose vertices share one */
    float depth_bias;
    uint8_t primitive, index_size, cull;
    int8_t position_layer;    /* passes of a chain that have the same can share the transform */
    bool transformed;         /* the positions are work vertices */
    bool spreads_first_color; /* before clipping, for flat shading */
    bool is_filled;           /* triangles that are drawn as such */
    bool computes_attributes;
    bool sorts, greater_is_nearer;
    draw_source sources[]; /* up to the last that is present and not computed */
} draw_record;

static inline uint32_t read_index(const void *indices, size_t size, size_t element)
{
    return size == 2   ? ((const uint16_t *)indices)[element]
           : size == 4 ? ((const uint32_t *)indices)[element]
                       : ((const uint8_t *)indices)[element];
}

static inline bool record_is_instanced(const draw_record *record)
{
    return record->primitive_count != record->instance_primitives;
}

/* Memory that lasts until the queue has run. NULL when there is none. */
static inline void *queue_alloc(rst_device *device, size_t bytes)
{
    return rst_arena_alloc(device->ctx, &device->queue.arena, bytes);
}

/* What a draw takes from its view, or from the device. */
typedef struct draw_context {
    const rst_state *state;
    uint32_t state_number;
    const geometry_setup *setup;
    const rst_mat4 *matrix;
    const plane_list *planes;
} draw_context;

/* The vertices that a draw takes, in order. */
typedef struct draw_elements {
    rst_primitive primitive;
    size_t vertex_count;
    const void *indices;
    size_t index_size, index_count;
    const rst_prepared *prepared;
} draw_elements;

/* Checks and records an array draw. */
rst_result rst_record_arrays(rst_device *device, const draw_context *context,
                             const rst_array_draw *draw);

/* Sends the recorded draws to the device, and empties the queue even if that fails. */
rst_result rst_queue_run(rst_device *device);

RST_INLINE void copy_sized(char *to, rst_attribute from, size_t size, const uint32_t *list,
                           size_t count)
{
    for (size_t i = 0; i < count; i++) {
        memcpy(to + i * size, (const char *)from.data + (list ? list[i] : i) * from.stride, size);
    }
}

/* Packs the listed elements, or the first `count`. */
static inline rst_attribute copy_values(char *to, rst_attribute from, size_t size,
                                        const uint32_t *list, size_t count)
{
    switch (size) {
    case 4:
        copy_sized(to, from, 4, list, count);
        break;
    case 8:
        copy_sized(to, from, 8, list, count);
        break;
    case 12:
        copy_sized(to, from, 12, list, count);
        break;
    case 16:
        copy_sized(to, from, 16, list, count);
        break;
    default:
        copy_sized(to, from, size, list, count);
    }
    return (rst_attribute){to, size};
}

#endif
