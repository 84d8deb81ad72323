/* Cuts a view's recorded draws into chunks of work, sorts what must be, and runs them. */
#include "device/primitives.h"
#include "pipeline/vertex_cache.h"

enum {
    /* Larger chunks share fewer vertices with their neighbours; smaller ones balance better. */
    MIN_CHUNK_CORNERS = 3 << 10,
    CHUNKS_PER_DRAW = 64,
    DRAW_COST = 64, /* of starting one, in corners */
};

typedef enum chunk_kind {
    CHUNK_RECORDS,    /* whole ones, from `first` on */
    CHUNK_PRIMITIVES, /* of one record */
    CHUNK_ITEMS,
} chunk_kind;

typedef struct chunk {
    chunk_kind kind;
    uint32_t record;
    size_t first, count;
    size_t first_item; /* where the depths of a sorted draw's primitives go */
} chunk;

typedef struct flush {
    rst_view *view;
    const rst_geometry_kernels *kernels;
    draw_record **records;
    size_t record_count, primitive_count;
    vertex_cache *caches;
    sorted_item *items;
    size_t open_corners; /* in the last chunk, if that can take more records */
} flush;

static size_t primitives_per_chunk(const draw_record *record)
{
    size_t corners = record->primitive_count * rst_corner_count(record->primitive);
    size_t per_chunk = RST_CLAMP(corners / CHUNKS_PER_DRAW, MIN_CHUNK_CORNERS, MAX_CACHE_CORNERS);
    return per_chunk / RST_MAX(rst_corner_count(record->primitive), 3);
}

static bool sorts_far_to_near(const flush *self, const draw_record *record)
{
    return record->plan->sorts && !self->view->desc.exact;
}

/* Gives each thread a cache that fits the largest chunk. */
static rst_result allocate_caches(flush *self)
{
    size_t slots = MIN_CHUNK_CORNERS / 3 * 4;
    size_t sizes[MAX_SOURCES] = {0};
    const draw_plan *plan = NULL;
    for (size_t i = 0; i < self->record_count; i++) {
        const draw_record *record = self->records[i];
        self->primitive_count += record->primitive_count;
        if (record->primitive_count > MIN_CHUNK_CORNERS) {
            slots =
                RST_MAX(slots, primitives_per_chunk(record) * rst_corner_count(record->primitive));
        }
        for (size_t k = 0; record->plan != plan && k < MAX_SOURCES; k++) {
            sizes[k] = RST_MAX(sizes[k], record->plan->sizes[k]);
        }
        plan = record->plan;
    }
    slots = rst_round_up(slots + CACHE_SLACK, 16);
    const size_t index_words = 3; /* for each slot: quads take 1.5, and clipped vertices 3 */
    size_t slot_bytes = (3 + 4 + index_words) * sizeof(uint32_t);
    for (size_t k = 0; k < MAX_SOURCES; k++) {
        slot_bytes += sizes[k];
    }

    rst_view *view = self->view;
    size_t workers = (size_t)rst_context_threads(view->ctx);
    if (!rst_buffer_reserve(view->ctx, &view->workers,
                            workers * (sizeof(vertex_cache) + slots * slot_bytes))) {
        return rst_out_of_memory(view->ctx);
    }
    self->caches = view->workers.data;
    uint32_t *memory = (uint32_t *)(self->caches + workers);
    for (size_t i = 0; i < workers; i++) {
        vertex_cache *cache = &self->caches[i];
        *cache = (vertex_cache){.view = view,
                                .corners = memory,
                                .vertices = memory + slots,
                                .codes = memory + 2 * slots,
                                .points = (float(*)[4])(memory + 3 * slots),
                                .indices = memory + 7 * slots,
                                .bad_draw = UINT32_MAX};
        memory += (7 + index_words) * slots;
        for (size_t k = 0; k < MAX_SOURCES; k++) {
            cache->values[k] = (char *)memory;
            memory += slots * sizes[k] / sizeof *memory;
        }
    }
    return RST_OK;
}

static rst_result add_chunks(flush *self, chunk whole, size_t step)
{
    for (size_t done = 0; done < whole.count; done += step) {
        chunk *part = rst_buffer_push(self->view->ctx, &self->view->chunks, sizeof *part);
        if (!part) {
            return rst_out_of_memory(self->view->ctx);
        }
        *part = (chunk){whole.kind, whole.record, whole.first + done,
                        RST_MIN(step, whole.count - done), whole.first_item + done};
    }
    self->open_corners = 0;
    return RST_OK;
}

static rst_result add_item_chunks(flush *self, size_t first, size_t count)
{
    return add_chunks(self, (chunk){CHUNK_ITEMS, 0, first, count}, MIN_CHUNK_CORNERS / 3);
}

static rst_result add_record(flush *self, uint32_t number)
{
    const draw_record *record = self->records[number];
    size_t corners = record->primitive_count * RST_MAX(rst_corner_count(record->primitive), 3);
    if (corners > MIN_CHUNK_CORNERS) {
        return add_chunks(self, (chunk){CHUNK_PRIMITIVES, number, 0, record->primitive_count},
                          primitives_per_chunk(record));
    }
    rst_buffer *chunks = &self->view->chunks;
    chunk *last = self->open_corners ? (chunk *)((char *)chunks->data + chunks->size) - 1 : NULL;
    /* The passes of a draw stay together, so that they share the transform. */
    bool joins = last && (self->open_corners < MIN_CHUNK_CORNERS ||
                          self->records[number - 1]->number == record->number);
    if (joins) {
        last->count++;
    } else {
        RST_TRY(add_chunks(self, (chunk){CHUNK_RECORDS, 0, number, 1}, 1));
    }
    self->open_corners += corners + DRAW_COST;
    return RST_OK;
}

/* The original tests a draw as a whole, left-over vertices included. If none needs clipping and
 * they are not all outside one plane, it rejects no primitive. */
static bool is_all_inside(const flush *self, const draw_record *record, bool *rejected)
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
    return !(any & RST_CLIP_NEEDED) && !record->plan->transformed;
}

/* Lists the triangles that a draw is clipped into, nearest first. */
static rst_result add_exactly_sorted(flush *self, uint32_t number)
{
    rst_view *view = self->view;
    const draw_record *record = self->records[number];
    const size_t step = MIN_CHUNK_CORNERS / 4;
    view->spare_items.size = 0;
    self->caches->pieces = &view->spare_items;
    for (size_t first = 0; first < record->primitive_count; first += step) {
        primitive_range part = {record, first, RST_MIN(step, record->primitive_count - first)};
        self->kernels->draw(self->caches, &part, NULL);
    }
    self->caches->pieces = NULL;

    const sorted_item *pieces = view->spare_items.data;
    const size_t count = view->spare_items.size / sizeof *pieces;
    const size_t first_item = view->items.size / sizeof *pieces;
    rst_sort_item *keys = rst_arena_alloc(view->ctx, &view->arena, count * sizeof *keys);
    sorted_item *sorted = rst_buffer_push(view->ctx, &view->items, count * sizeof *sorted);
    if (self->caches->out_of_memory || !keys || !sorted) {
        return rst_out_of_memory(view->ctx);
    }
    for (size_t i = 0; i < count; i++) {
        keys[i] = (rst_sort_item){pieces[i].depth, (uint32_t)i};
    }
    rst_depth_sort(keys, count);
    for (size_t i = 0; i < count; i++) {
        sorted[i] = pieces[keys[i].value];
        sorted[i].record = number;
    }
    self->items = view->items.data;
    return add_item_chunks(self, first_item, count);
}

static rst_result add_exact_record(flush *self, uint32_t number)
{
    draw_record *record = self->records[number];
    bool rejected = false;
    bool all_inside = is_all_inside(self, record, &rejected);
    record->reject = all_inside && !rejected ? 0 : record->reject;
    bool sorts =
        record->primitive == RST_QUADS || (record->primitive == RST_TRIANGLES && !all_inside);
    return record->plan->sorts && sorts ? add_exactly_sorted(self, number)
                                        : add_record(self, number);
}

static void find_depths(void *argument, size_t index, int worker)
{
    const flush *self = argument;
    const chunk *part = (const chunk *)self->view->chunks.data + index;
    sorted_item *items = self->items + part->first_item;
    for (size_t i = 0; i < part->count; i++) {
        items[i] = (sorted_item){0, part->record, (uint32_t)(part->first + i), ALL_PIECES};
    }
    primitive_range range = {self->records[part->record], part->first, part->count};
    self->kernels->find_depths(&self->caches[worker], &range, items);
}

/* Orders the primitives of all sorted draws. It borrows the chunk list, which must be empty. */
static rst_result sort_far_to_near(flush *self, size_t *item_count)
{
    rst_view *view = self->view;
    size_t count = 0;
    for (uint32_t i = 0; i < self->record_count; i++) {
        const draw_record *record = self->records[i];
        if (sorts_far_to_near(self, record)) {
            RST_TRY(add_chunks(self,
                               (chunk){CHUNK_PRIMITIVES, i, 0, record->primitive_count, count},
                               primitives_per_chunk(record)));
            count += record->primitive_count;
        }
    }
    view->spare_items.size = 0;
    if (count > SIZE_MAX / sizeof(sorted_item) ||
        !rst_buffer_reserve(view->ctx, &view->items, count * sizeof(sorted_item)) ||
        !rst_buffer_reserve(view->ctx, &view->spare_items, count * sizeof(sorted_item))) {
        return rst_out_of_memory(view->ctx);
    }
    if (count) {
        self->items = view->items.data;
        rst_parallel_for(view->ctx, view->chunks.size / sizeof(chunk), find_depths, self);
        self->items = rst_sort_far_to_near(self->items, view->spare_items.data, count);
    }
    view->chunks.size = 0;
    *item_count = count;
    return RST_OK;
}

static void run_chunk(void *argument, size_t index, rst_sink *sink)
{
    const flush *self = argument;
    const chunk *part = (const chunk *)self->view->chunks.data + index;
    vertex_cache *cache = &self->caches[sink->worker];
    const size_t end = part->first + part->count;
    for (size_t at = part->first, taken = 0; at < end && !sink->stopped; at += taken) {
        primitive_range range;
        if (part->kind == CHUNK_RECORDS) {
            rst_prefetch(self->records[RST_MIN(at + 4, end - 1)], 0,
                         sizeof(draw_record) + SOURCE_VARYINGS * sizeof(draw_source), false);
            range = (primitive_range){self->records[at], 0, self->records[at]->primitive_count};
            taken = 1;
        } else if (part->kind == CHUNK_PRIMITIVES) {
            range = (primitive_range){self->records[part->record], at, part->count};
            taken = part->count;
        } else {
            const sorted_item *items = &self->items[at];
            for (taken = 1; at + taken < end && items[taken].record == items->record; taken++) {
            }
            range = (primitive_range){self->records[items->record], 0, taken, items};
        }
        if (range.count) {
            self->kernels->draw(cache, &range, sink);
        }
    }
}

static rst_result report_bad_index(const flush *self)
{
    uint32_t bad_draw = UINT32_MAX;
    for (int i = 0; i < rst_context_threads(self->view->ctx); i++) {
        bad_draw = RST_MIN(bad_draw, self->caches[i].bad_draw);
    }
    for (size_t i = 0; bad_draw != UINT32_MAX && i < self->record_count; i++) {
        const draw_record *record = self->records[i];
        for (size_t k = 0; record->number == bad_draw && k < record->element_count; k++) {
            uint32_t index = record_vertex(record, k);
            RST_REQUIRE(self->view->ctx, index < record->vertex_count,
                        "draw %u: indices[%zu] is %u, but the draw has %u vertices", bad_draw, k,
                        index, record->vertex_count);
        }
    }
    return RST_OK;
}

rst_result rst_view_flush(rst_view *view)
{
    flush self = {.view = view,
                  .kernels = RST_SELECT_KERNELS(rst_geometry, rst_context_isa(view->ctx)),
                  .records = view->records.data,
                  .record_count = view->records.size / sizeof(draw_record *)};
    view->chunks.size = view->items.size = 0;
    size_t sorted_count = 0;
    RST_TRY(allocate_caches(&self));
    RST_TRY(sort_far_to_near(&self, &sorted_count));
    for (uint32_t i = 0; i < self.record_count; i++) {
        if (sorts_far_to_near(&self, self.records[i])) {
            self.open_corners = 0;
        } else {
            RST_TRY(view->desc.exact ? add_exact_record(&self, i) : add_record(&self, i));
        }
    }
    RST_TRY(add_item_chunks(&self, 0, sorted_count));
    rst_job job = {view->chunks.size / sizeof(chunk), self.primitive_count, run_chunk, &self};
    RST_TRY(rst_device_run(view->device, &job));
    return report_bad_index(&self);
}
