/* Cuts the recorded draws into chunks of work, sorts what must be, and runs them. */
#include "pipeline/schedule.h"

#include "pipeline/topology.h"

enum {
    CHUNKS_PER_DRAW = 64,
    DRAW_COST = 64, /* of starting one, in corners */
};

typedef enum chunk_kind {
    CHUNK_RECORDS,    /* whole ones, from `first` on */
    CHUNK_PRIMITIVES, /* of one record, counted through its instances */
    CHUNK_ITEMS,
} chunk_kind;

typedef struct chunk {
    chunk_kind kind;
    uint32_t record;
    size_t first, count;
    size_t first_item; /* where the depths of a sorted draw's primitives go */
} chunk;

static size_t primitives_per_chunk(const draw_record *record)
{
    const size_t corner_count = corner_count_of(record->primitive);
    uint64_t corners = (uint64_t)record->primitive_count * corner_count / CHUNKS_PER_DRAW;
    size_t primitives =
        (size_t)RST_CLAMP(corners, MIN_CHUNK_CORNERS, MAX_CACHE_CORNERS) / RST_MAX(corner_count, 3);
    const size_t instance = record->instance_primitives;
    return instance && instance < primitives ? primitives / instance * instance : primitives;
}

static bool sorts_far_to_near(const draw_record *record)
{
    return record->sorts && !record->setup->exact;
}

/* What a vertex cache must hold for the largest chunk. */
typedef struct cache_needs {
    size_t slots, clip_rows;
    uint8_t sizes[16];
    bool shades;
} cache_needs;

static cache_needs measure_records(schedule *self)
{
    cache_needs needs = {MIN_CHUNK_CORNERS / 3 * 4};
    for (size_t i = 0; i < self->record_count; i++) {
        const draw_record *record = self->records[i];
        const vertex_program *program = record->program;
        self->primitive_count += record->primitive_count;
        if (record->primitive_count > MIN_CHUNK_CORNERS) {
            needs.slots = RST_MAX(needs.slots, primitives_per_chunk(record) *
                                                   corner_count_of(record->primitive));
        }
        for (size_t k = 0; k < sizeof needs.sizes; k++) { /* one vector instruction */
            needs.sizes[k] = RST_MAX(needs.sizes[k], record->layout->sizes[k]);
        }
        if (program && (program->computed || program->shapes_geometry)) {
            needs.shades = true;
            needs.clip_rows =
                RST_MAX(needs.clip_rows, (size_t)CLIP_DISTANCE + program->distance_count);
        }
    }
    needs.slots = rst_round_up(needs.slots + CACHE_SLACK, 16);
    return needs;
}

/* Gives each thread a vertex cache. */
static rst_result allocate_caches(schedule *self)
{
    const cache_needs needs = measure_records(self);
    const size_t slots = needs.slots;
    const size_t index_words = 3; /* for each slot: outlines take 2, and clipped vertices 3 */
    size_t slot_bytes = (4 + 4 + 2 + index_words + needs.clip_rows) * sizeof(uint32_t);
    for (size_t k = 0; k < MAX_SOURCES; k++) {
        slot_bytes += needs.sizes[k];
    }
    const size_t batch_bytes = needs.shades ? rst_round_up(sizeof(rst_vertices), 64) : 0;
    const size_t workers = (size_t)rst_context_threads(self->ctx);
    if (!rst_buffer_reserve(self->ctx, &self->queue->workers,
                            workers * (sizeof(vertex_cache) + batch_bytes + slots * slot_bytes))) {
        return rst_out_of_memory(self->ctx);
    }
    self->caches = self->queue->workers.data;
    uint32_t *memory = (uint32_t *)(self->caches + workers);
    for (size_t i = 0; i < workers; i++) {
        vertex_cache *cache = &self->caches[i];
        *cache = (vertex_cache){.ctx = self->ctx,
                                .capacity = slots,
                                .corners = memory,
                                .vertices = memory + slots,
                                .instances = memory + 2 * slots,
                                .codes = memory + 3 * slots,
                                .points = (float(*)[4])(memory + 4 * slots),
                                .kept_vertices = memory + 8 * slots,
                                .kept_instances = memory + 9 * slots,
                                .indices = memory + 10 * slots,
                                .clip_rows = (float *)(memory + (10 + index_words) * slots),
                                .bad_draw = UINT32_MAX};
        memory += (10 + index_words + needs.clip_rows) * slots;
        for (size_t k = 0; k < MAX_SOURCES; k++) {
            cache->values[k] = (char *)memory;
            memory += slots * needs.sizes[k] / sizeof *memory;
        }
        cache->shader_batch = (rst_vertices *)memory;
        memory += batch_bytes / sizeof *memory;
    }
    return RST_OK;
}

static rst_result add_chunks(schedule *self, chunk whole, size_t step)
{
    for (size_t done = 0; done < whole.count; done += step) {
        chunk *part = rst_buffer_push(self->ctx, &self->queue->chunks, sizeof *part);
        if (!part) {
            return rst_out_of_memory(self->ctx);
        }
        *part = (chunk){whole.kind, whole.record, whole.first + done,
                        RST_MIN(step, whole.count - done), whole.first_item + done};
    }
    self->open_corners = 0;
    return RST_OK;
}

rst_result rst_schedule_items(schedule *self, size_t first, size_t count)
{
    return add_chunks(self, (chunk){CHUNK_ITEMS, 0, first, count}, MIN_CHUNK_CORNERS / 3);
}

rst_result rst_schedule_record(schedule *self, uint32_t number)
{
    const draw_record *record = self->records[number];
    uint64_t corners =
        (uint64_t)record->primitive_count * RST_MAX(corner_count_of(record->primitive), 3);
    if (corners > MIN_CHUNK_CORNERS) {
        return add_chunks(self, (chunk){CHUNK_PRIMITIVES, number, 0, record->primitive_count},
                          primitives_per_chunk(record));
    }
    rst_buffer *chunks = &self->queue->chunks;
    chunk *last = self->open_corners ? (chunk *)((char *)chunks->data + chunks->size) - 1 : NULL;
    /* The passes of a draw stay together, so that they share the transform. */
    bool joins = last && (self->open_corners < MIN_CHUNK_CORNERS ||
                          self->records[number - 1]->number == record->number);
    if (joins) {
        last->count++;
    } else {
        RST_TRY(add_chunks(self, (chunk){CHUNK_RECORDS, 0, number, 1}, 1));
    }
    self->open_corners += (size_t)corners + DRAW_COST;
    return RST_OK;
}

/* As many as the cache can take at once of `count` primitives from `first` on: some of one
 * instance, or whole instances. */
RST_INLINE primitive_range next_range(const draw_record *record, size_t first, size_t count)
{
    if (RST_LIKELY(!record_is_instanced(record))) {
        return (primitive_range){record, first, count};
    }
    const size_t each = record->instance_primitives;
    primitive_range range = {record, first % each, RST_MIN(count, each - first % each),
                             .instance = (uint32_t)(first / each)};
    if (range.count == each && !record->id_step) {
        range.more_instances = (uint32_t)(count / each - 1);
    }
    return range;
}

static size_t range_size(const primitive_range *range)
{
    return range->count * ((size_t)range->more_instances + 1);
}

static void find_depths(void *argument, size_t index, int worker)
{
    const schedule *self = argument;
    const chunk *part = (const chunk *)self->queue->chunks.data + index;
    sorted_item *items = (sorted_item *)self->queue->items.data + part->first_item;
    for (size_t i = 0; i < part->count; i++) {
        items[i] = (sorted_item){0, part->record, (uint32_t)(part->first + i), ALL_PIECES};
    }
    for (size_t done = 0; done < part->count;) {
        primitive_range range =
            next_range(self->records[part->record], part->first + done, part->count - done);
        self->kernels->find_depths(&self->caches[worker], &range, items + done);
        done += range_size(&range);
    }
}

/* Orders the primitives of all sorted draws. It borrows the chunk list, which must be empty. */
static rst_result sort_far_to_near(schedule *self, size_t *item_count)
{
    rst_draw_queue *queue = self->queue;
    size_t count = 0;
    for (uint32_t i = 0; i < self->record_count; i++) {
        const draw_record *record = self->records[i];
        if (sorts_far_to_near(record)) {
            RST_TRY(add_chunks(self,
                               (chunk){CHUNK_PRIMITIVES, i, 0, record->primitive_count, count},
                               primitives_per_chunk(record)));
            count += record->primitive_count;
        }
    }
    if (count) {
        queue->spare_items.size = 0;
        if (count > SIZE_MAX / sizeof(sorted_item) ||
            !rst_buffer_reserve(self->ctx, &queue->items, count * sizeof(sorted_item)) ||
            !rst_buffer_reserve(self->ctx, &queue->spare_items, count * sizeof(sorted_item))) {
            return rst_out_of_memory(self->ctx);
        }
        rst_parallel_for(self->ctx, queue->chunks.size / sizeof(chunk), find_depths, self);
        if (rst_sort_far_to_near(queue->items.data, queue->spare_items.data, count) !=
            queue->items.data) {
            const rst_buffer sorted = queue->spare_items;
            queue->spare_items = queue->items;
            queue->items = sorted;
        }
    }
    queue->items.size = count * sizeof(sorted_item);
    queue->chunks.size = 0;
    *item_count = count;
    return RST_OK;
}

RST_INLINE void draw_primitives(const schedule *self, const draw_record *record, size_t first,
                                size_t count, rst_sink *sink)
{
    for (size_t done = 0; done < count && !sink->stopped;) {
        primitive_range range = next_range(record, first + done, count - done);
        self->kernels->draw(&self->caches[sink->worker], &range, sink);
        done += range_size(&range);
    }
}

/* Items go to the device together for as long as they have one record and one id. */
static void draw_items(const schedule *self, const sorted_item *items, const sorted_item *end,
                       rst_sink *sink)
{
    while (items < end && !sink->stopped) {
        const draw_record *record = self->records[items->record];
        const uint32_t each = record->instance_primitives;
        primitive_range range = {record, 0, 1, items, items->primitive / each};
        for (const sorted_item *next = items + 1;
             next < end && next->record == items->record &&
             (!record->id_step || next->primitive / each == range.instance);
             next++) {
            range.count++;
        }
        self->kernels->draw(&self->caches[sink->worker], &range, sink);
        items += range.count;
    }
}

static void run_chunk(void *argument, size_t index, rst_sink *sink)
{
    const schedule *self = argument;
    const chunk *part = (const chunk *)self->queue->chunks.data + index;
    const size_t end = part->first + part->count;
    if (part->kind == CHUNK_RECORDS) {
        for (size_t at = part->first; at < end; at++) {
            rst_prefetch(self->records[RST_MIN(at + 4, end - 1)], 0,
                         sizeof(draw_record) + SOURCE_VARYINGS * sizeof(draw_source), false);
            draw_primitives(self, self->records[at], 0, self->records[at]->primitive_count, sink);
        }
    } else if (part->kind == CHUNK_PRIMITIVES) {
        draw_primitives(self, self->records[part->record], part->first, part->count, sink);
    } else {
        const sorted_item *items = self->queue->items.data;
        draw_items(self, items + part->first, items + end, sink);
    }
}

static rst_result report_bad_index(const schedule *self)
{
    uint32_t bad_draw = UINT32_MAX;
    for (int i = 0; i < rst_context_threads(self->ctx); i++) {
        bad_draw = RST_MIN(bad_draw, self->caches[i].bad_draw);
    }
    for (size_t i = 0; bad_draw != UINT32_MAX && i < self->record_count; i++) {
        const draw_record *record = self->records[i];
        for (size_t k = 0; record->number == bad_draw && k < record->element_count; k++) {
            uint32_t index = read_index(record->indices, record->index_size, k);
            RST_REQUIRE(self->ctx, index < record->vertex_count,
                        "draw %u: indices[%zu] is %u, but the draw has %u vertices", bad_draw, k,
                        index, record->vertex_count);
        }
    }
    return RST_OK;
}

static rst_result run_records(rst_device *device)
{
    rst_draw_queue *queue = &device->queue;
    schedule self = {.ctx = device->ctx,
                     .queue = queue,
                     .kernels = RST_SELECT_KERNELS(rst_geometry, rst_context_isa(device->ctx)),
                     .records = queue->records.data,
                     .record_count = queue->records.size / sizeof(draw_record *)};
    queue->chunks.size = queue->items.size = 0;
    size_t sorted_count = 0;
    RST_TRY(allocate_caches(&self));
    RST_TRY(sort_far_to_near(&self, &sorted_count));
    for (uint32_t i = 0; i < self.record_count; i++) {
        if (sorts_far_to_near(self.records[i])) {
            self.open_corners = 0;
        } else {
            RST_TRY(self.records[i]->setup->exact ? rst_schedule_exact_record(&self, i)
                                                  : rst_schedule_record(&self, i));
        }
    }
    RST_TRY(rst_schedule_items(&self, 0, sorted_count));
    rst_job job = {queue->chunks.size / sizeof(chunk), self.primitive_count, run_chunk, &self};
    RST_TRY(rst_device_run(device, &job));
    return report_bad_index(&self);
}

rst_result rst_queue_run(rst_device *device)
{
    rst_result result = device->queue.records.size ? run_records(device) : RST_OK;
    device->queue.records.size = 0;
    rst_arena_reset(&device->queue.arena);
    return result;
}
