/* The steps that all kinds of draw share while they are recorded. They are inline, as a frame may
 * take them ten thousand times on one thread. */
#ifndef RST_PIPELINE_RECORDING_H
#define RST_PIPELINE_RECORDING_H

#include "pipeline/prepared.h"
#include "pipeline/record.h"
#include "pipeline/topology.h"

/* Afterwards index_count counts the elements in any case, and a prepared mesh's indices are in. */
RST_INLINE rst_result check_elements(rst_context *ctx, draw_elements *elements)
{
    const rst_prepared *mesh = elements->prepared;
    const size_t size = elements->index_size;
    RST_REQUIRE(ctx, primitive_is_valid(elements->primitive), "%d is not a kind of primitive",
                (int)elements->primitive);
    RST_REQUIRE(ctx, (uint64_t)(elements->vertex_count | elements->index_count) >> 32 == 0,
                "a draw must have fewer than 2^32 vertices and indices");
    RST_REQUIRE(ctx, elements->indices || !elements->index_count,
                "the draw counts indices but has none");
    if (mesh) {
        RST_REQUIRE(ctx, elements->primitive == RST_TRIANGLES && !elements->indices,
                    "a prepared mesh is drawn as RST_TRIANGLES, without other indices");
        RST_REQUIRE(ctx, elements->vertex_count >= mesh->vertex_count,
                    "the draw has %zu vertices, but its prepared mesh has %zu",
                    elements->vertex_count, mesh->vertex_count);
        elements->indices = mesh->indices;
        elements->index_size = mesh->index_size;
        elements->index_count = mesh->index_count;
    } else if (elements->indices) {
        RST_REQUIRE(ctx, size == 1 || size == 2 || size == 4,
                    "indices take 1, 2 or 4 bytes, not %zu", size);
        RST_REQUIRE(ctx, ((uintptr_t)elements->indices & (size - 1)) == 0,
                    "the draw's indices are not aligned to their size");
    } else {
        elements->index_count = elements->vertex_count;
    }
    return RST_OK;
}

/* A record with room for these sources, which is not yet in the queue. It has no program, one
 * instance and no sources. NULL when out of memory. */
RST_INLINE draw_record *create_record(rst_device *device, const draw_context *context,
                                      const draw_elements *elements, uint32_t sources)
{
    const size_t source_count = 32 - (size_t)__builtin_clz(sources | 1);
    draw_record *record = queue_alloc(device, sizeof *record + source_count * sizeof(draw_source));
    if (!record) {
        return NULL;
    }
    const rst_state *state = context->state;
    const geometry_setup *setup = context->setup;
    const uint32_t primitives =
        (uint32_t)count_primitives(elements->primitive, elements->index_count);
    /* Lines and points have a width, so they can show from just outside the frustum. */
    const bool has_width = corner_count_of(elements->primitive) < 3 ||
                           state->fill == RST_FILL_WIREFRAME || setup->modes[0] || setup->modes[1];
    record->setup = setup;
    record->program = NULL;
    record->matrix = context->matrix;
    record->planes = context->planes;
    record->indices = elements->indices;
    record->bounds = NULL;
    record->uniforms = NULL;
    record->element_count = (uint32_t)elements->index_count;
    record->vertex_count = record->readable_count = (uint32_t)elements->vertex_count;
    record->primitive_count = record->instance_primitives = primitives;
    record->number = device->queue.draw_count;
    record->id_step = 0;
    record->state = context->state_number;
    record->reject = has_width && !setup->exact ? CLIP_NEEDED : CLIP_REJECT;
    record->depth_bias = state->depth_bias * RST_DEPTH_BIAS_UNIT;
    record->primitive = (uint8_t)elements->primitive;
    record->index_size = (uint8_t)elements->index_size;
    record->cull = (uint8_t)state->cull;
    record->transformed = record->computes_attributes = false;
    record->is_filled = !has_width;
    record->spreads_first_color = state->shade == RST_SHADE_FLAT && !setup->exact;
    record->greater_is_nearer = state->depth_compare == RST_COMPARE_GREATER ||
                                state->depth_compare == RST_COMPARE_GREATER_EQUAL;
    return record;
}

/* Lets the record use the mesh's bounds, if they apply. False if all of it is out of sight. */
bool rst_record_take_bounds(draw_record *record, const rst_prepared *prepared);

/* `prepared` is optional. */
RST_INLINE rst_result enqueue_record(rst_device *device, draw_record *record,
                                     const rst_prepared *prepared)
{
    if (prepared && !rst_record_take_bounds(record, prepared)) {
        return RST_OK;
    }
    draw_record **place =
        rst_buffer_push(device->ctx, &device->queue.records, sizeof(draw_record *));
    if (!place) {
        return rst_out_of_memory(device->ctx);
    }
    *place = record;
    return RST_OK;
}

/* Copies elements `first` to `end` into the queue's memory. The result is indexed
 * as the original is, and has no data when out of memory. */
rst_attribute rst_copy_elements(rst_device *device, rst_attribute from, size_t size, size_t first,
                                size_t end);

#endif
