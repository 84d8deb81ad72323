/* How the original rejects and sorts whole draws, for exact views. */
#include "pipeline/schedule.h"

/* The original tests a draw as a whole, left-over vertices included. If none needs clipping and
 * they are not all outside one plane, it rejects no primitive. */
static bool is_all_inside(const schedule *self, const draw_record *record, bool *rejected)
{
    _Alignas(draw_record) char memory[sizeof(draw_record) + sizeof(draw_source)];
    draw_record *points = memcpy(memory, record, sizeof memory);
    points->primitive = RST_POINTS;
    uint32_t any = 0;
    uint32_t all = RST_CLIP_REJECT;
    for (size_t first = 0; first < record->element_count; first += MIN_CHUNK_CORNERS) {
        primitive_range part = {points, first,
                                RST_MIN(MIN_CHUNK_CORNERS, record->element_count - first)};
        bool valid = self->kernels->transform(self->caches, &part);
        any |= valid ? self->caches->any_codes : RST_CLIP_NEEDED;
        all &= valid ? self->caches->all_codes : 0;
    }
    *rejected = all != 0;
    return !(any & RST_CLIP_NEEDED) && !record->transformed;
}

/* Lists the triangles that a draw is clipped into, nearest first. */
static rst_result add_exactly_sorted(schedule *self, uint32_t number)
{
    const draw_record *record = self->records[number];
    const size_t step = MIN_CHUNK_CORNERS / 4;
    self->queue->spare_items.size = 0;
    self->caches->pieces = &self->queue->spare_items;
    for (size_t first = 0; first < record->primitive_count; first += step) {
        primitive_range part = {record, first, RST_MIN(step, record->primitive_count - first)};
        self->kernels->draw(self->caches, &part, NULL);
    }
    self->caches->pieces = NULL;

    const sorted_item *pieces = self->queue->spare_items.data;
    const size_t count = self->queue->spare_items.size / sizeof *pieces;
    const size_t first_item = self->queue->items.size / sizeof *pieces;
    rst_sort_item *keys = rst_arena_alloc(self->ctx, &self->queue->arena, count * sizeof *keys);
    sorted_item *sorted = rst_buffer_push(self->ctx, &self->queue->items, count * sizeof *sorted);
    if (self->caches->out_of_memory || !keys || !sorted) {
        return rst_out_of_memory(self->ctx);
    }
    for (size_t i = 0; i < count; i++) {
        keys[i] = (rst_sort_item){pieces[i].depth, (uint32_t)i};
    }
    rst_depth_sort(keys, count);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = pieces[keys[i].value];
        sorted[i].record = number;
    }
    return rst_schedule_items(self, first_item, count);
}

rst_result rst_schedule_exact_record(schedule *self, uint32_t number)
{
    draw_record *record = self->records[number];
    bool rejected = false;
    bool all_inside = is_all_inside(self, record, &rejected);
    record->reject = all_inside && !rejected ? 0 : record->reject;
    bool sorts =
        record->primitive == RST_QUADS || (record->primitive == RST_TRIANGLES && !all_inside);
    return record->sorts && sorts ? add_exactly_sorted(self, number)
                                  : rst_schedule_record(self, number);
}
