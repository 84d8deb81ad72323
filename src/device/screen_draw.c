/* Drawing in screen space, without the pipeline. */
#include "base/float_mode.h"
#include "device/device.h"
#include "device/primitives.h"

#include <math.h>

enum {
    BATCH_PRIMITIVES = 64,
    BATCH_VERTICES = 4 * BATCH_PRIMITIVES,
    CHUNK_PRIMITIVES = 16 * BATCH_PRIMITIVES,
};

typedef struct screen_job {
    const rst_screen_draw *draw;
    size_t primitive_count;
    uint32_t state;
    float depth_bias;
} screen_job;

/* A copy of each corner of a few primitives. */
typedef struct screen_batch {
    size_t vertex_count;
    rst_vertex vertices[BATCH_VERTICES];
    float positions[BATCH_VERTICES + RST_BATCH_PADDING][4];
    float varyings[BATCH_VERTICES][RST_MAX_VARYINGS];
    uint32_t indices[6 * BATCH_PRIMITIVES + RST_BATCH_PADDING];
} screen_batch;

static bool is_finite(const rst_vertex *vertex)
{
    return isfinite(vertex->x) && isfinite(vertex->y) && isfinite(vertex->z) &&
           isfinite(vertex->rhw);
}

static uint32_t copy_vertex(const screen_job *job, size_t element, screen_batch *copy)
{
    const rst_screen_draw *draw = job->draw;
    size_t from = draw->indices ? draw->indices[element] : element;
    size_t to = copy->vertex_count++;
    const rst_vertex *vertex = &draw->vertices[from];
    copy->vertices[to] = *vertex;
    copy->positions[to][0] = vertex->x;
    copy->positions[to][1] = vertex->y;
    copy->positions[to][2] = vertex->z + job->depth_bias;
    copy->positions[to][3] = vertex->rhw == 0 ? 1 : vertex->rhw;
    if (draw->varying_count) {
        memcpy(copy->varyings[to], draw->varyings + from * draw->varying_count,
               draw->varying_count * sizeof(float));
    }
    return (uint32_t)to;
}

static void emit_batch(const screen_job *job, size_t first, size_t end, rst_sink *sink)
{
    const rst_screen_draw *draw = job->draw;
    size_t corner_count = rst_corner_count(draw->primitive);
    screen_batch copy;
    copy.vertex_count = 0;
    uint32_t *next_index = copy.indices;
    for (size_t number = first; number < end; number++) {
        uint32_t corners[4];
        bool finite = true;
        for (size_t i = 0; i < corner_count; i++) {
            corners[i] = copy_vertex(job, rst_corner_element(draw->primitive, number, i), &copy);
            finite &= is_finite(&copy.vertices[corners[i]]);
        }
        if (finite) {
            next_index = rst_append_primitive(next_index, corners, corner_count);
        }
    }
    memset(next_index, 0, RST_BATCH_PADDING * sizeof *next_index);

    const rst_vertex *vertex = copy.vertices;
    rst_primitive primitive = rst_batch_primitive(draw->primitive);
    rst_batch batch = {
        .primitive = primitive,
        .primitive_count = rst_primitive_count(primitive, next_index - copy.indices),
        .indices = copy.indices,
        .id = draw->id,
        .vertex_count = copy.vertex_count,
        .positions = (const float *)copy.positions,
        .diffuse = {&vertex->diffuse, sizeof *vertex},
        .specular = {&vertex->specular, sizeof *vertex},
        .uv = {{&vertex->u, sizeof *vertex}, {&vertex->u2, sizeof *vertex}},
        .varyings = {{copy.varyings, sizeof copy.varyings[0]}},
        .varying_counts = {draw->varying_count},
    };
    rst_sink_emit(sink, &batch, job->state);
}

static void emit_chunk(void *argument, size_t chunk, rst_sink *sink)
{
    const screen_job *job = argument;
    size_t end = RST_MIN((chunk + 1) * CHUNK_PRIMITIVES, job->primitive_count);
    for (size_t first = chunk * CHUNK_PRIMITIVES; first < end; first += BATCH_PRIMITIVES) {
        emit_batch(job, first, RST_MIN(first + BATCH_PRIMITIVES, end), sink);
    }
}

static rst_result check_elements(const rst_device *device, const rst_screen_draw *draw,
                                 size_t element_count)
{
    rst_rect band = device->desc.guard_band;
    for (size_t i = 0; i < element_count; i++) {
        size_t index = draw->indices ? draw->indices[i] : i;
        RST_REQUIRE(device->ctx, index < draw->vertex_count,
                    "indices[%zu] is %zu, but the draw has %zu vertices", i, index,
                    draw->vertex_count);
        const rst_vertex *v = &draw->vertices[index];
        bool inside = v->x >= (float)band.left && v->x <= (float)band.right &&
                      v->y >= (float)band.top && v->y <= (float)band.bottom;
        RST_REQUIRE(device->ctx, inside || !is_finite(v),
                    "vertex %zu lies beyond the guard band, which is (%d, %d) to (%d, %d)", index,
                    band.left, band.top, band.right, band.bottom);
    }
    return RST_OK;
}

rst_result rst_device_draw(rst_device *device, const rst_state *state, const rst_screen_draw *draw)
{
    RST_FLOAT_SCOPE;
    static const rst_state default_state;
    if (!device) {
        return RST_ERR_ARGUMENT;
    }
    rst_context *ctx = device->ctx;
    state = state ? state : &default_state;
    RST_REQUIRE(ctx, device->owner == device, "rst_device_draw needs rst_device_begin");
    RST_REQUIRE(ctx, draw && (draw->vertices || !draw->vertex_count), "the draw has no vertices");
    RST_REQUIRE(ctx, draw->indices || !draw->index_count, "the draw counts indices but has none");
    RST_REQUIRE(ctx, rst_primitive_is_valid(draw->primitive), "%d is not a kind of primitive",
                (int)draw->primitive);
    RST_REQUIRE(ctx,
                (unsigned)draw->varying_count <= RST_MAX_VARYINGS &&
                    (draw->varyings || !draw->varying_count),
                "a draw takes an array of 0 to %d varyings for each vertex", RST_MAX_VARYINGS);
    RST_REQUIRE(ctx, !state->shader || state->shader->varyings <= draw->varying_count,
                "the shader reads %d varyings, but the draw has %d", state->shader->varyings,
                draw->varying_count);
    size_t element_count = draw->indices ? draw->index_count : draw->vertex_count;
    RST_TRY(check_elements(device, draw, element_count));

    screen_job screen = {.draw = draw,
                         .primitive_count = rst_primitive_count(draw->primitive, element_count),
                         .depth_bias = state->depth_bias * RST_DEPTH_BIAS_UNIT};
    RST_TRY(rst_device_number_state(device, state, &screen.state));
    rst_job job = {.chunk_count =
                       (screen.primitive_count + CHUNK_PRIMITIVES - 1) / CHUNK_PRIMITIVES,
                   .primitive_count = screen.primitive_count,
                   .run = emit_chunk,
                   .argument = &screen};
    return rst_device_run(device, &job);
}
