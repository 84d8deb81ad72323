/* Passes, and the waves in which they are drawn.
 *
 * When a wave is full, its triangles are normally drawn, and the samples wait in memory for the
 * next one. It grows instead if it holds fragments to sort, which must all be known at once, or if
 * that takes less memory than the samples would. Where either would take too much, bands.c starts
 * the pass again on fewer rows, if it can. */
#include "base/parallel.h"
#include "raster/raster.h"

/* A wave starts small and grows with the frames that it sees, up to WAVE_BYTES. Only a pass that
 * cannot be drawn in bands takes it further. */
#define WAVE_LIMIT ((size_t)1 << 31)

enum {
    BYTES_PER_PRIMITIVE = 96,
    TASKS_PER_WORKER = 256,
    WAVE_GROWTH = 4
};

static bool wave_is_empty(const raster_device *raster)
{
    return raster->wave_used <= SEGMENT_BYTES;
}

static void empty_wave(raster_device *raster)
{
    raster->wave_used = SEGMENT_BYTES; /* offset 0 means none */
    for (int i = 0; i < raster->worker_count; i++) {
        raster_worker *worker = &raster->workers[i];
        /* A worker that made no entries has nothing to clear. */
        if (worker->segment_page.end) {
            memset(worker->bins.data, 0, raster_tile_count(&raster->target) * sizeof(raster_bin));
        }
        worker->vertex_page = worker->segment_page = (raster_page){0};
        worker->binned_sorted = false;
        worker->first_shaded = worker->last_opaque = 0;
    }
}

/* A wave that grows is copied, so no size is close below the greatest. */
static size_t usual_wave_size(size_t bytes)
{
    return bytes > WAVE_BYTES / 8 ? WAVE_BYTES : bytes;
}

static rst_result grow_empty_wave(raster_device *raster, size_t bytes)
{
    if (bytes <= raster->wave_bytes) {
        return RST_OK;
    }
    rst_free(raster->ctx, raster->wave);
    raster->wave = rst_alloc(raster->ctx, bytes, 1);
    raster->wave_bytes = raster->wave ? bytes : 0;
    return raster->wave ? RST_OK : rst_out_of_memory(raster->ctx);
}

static uint32_t entry_order(const char *wave, uint32_t entry)
{
    return ((const raster_header *)(wave + ((const raster_entry *)(wave + entry))->header))->order;
}

/* Drops the entries from `end_order` on, which are the bin's last. */
static void truncate_bin(const char *wave, raster_bin *bin, uint32_t end_order)
{
    const uint32_t size = sizeof(raster_entry);
    if (!bin->first || entry_order(wave, bin->next_entry - size) < end_order) {
        return;
    }
    uint32_t end = 0; /* of those that stay */
    for (uint32_t at = bin->first + size; entry_order(wave, at) < end_order;) {
        end = at += size;
        if (at % SEGMENT_BYTES == 0) {
            memcpy(&at, wave + at - SEGMENT_BYTES, sizeof at);
            at += size;
        }
    }
    *bin = (raster_bin){end ? bin->first : 0, end};
}

static void truncate_wave(raster_device *raster, uint32_t end_order)
{
    for (int i = 0; i < raster->worker_count; i++) {
        raster_bin *bins = raster->workers[i].bins.data;
        for (size_t tile = 0; tile < raster_tile_count(&raster->target); tile++) {
            truncate_bin(raster->wave, &bins[tile], end_order);
        }
    }
    raster->wave_used = rst_round_up(raster->wave_bytes, SEGMENT_BYTES);
}

static rst_result grow_full_wave(raster_device *raster, uint32_t end_order)
{
    truncate_wave(raster, end_order);
    if (raster->wave_bytes >= WAVE_LIMIT) {
        return rst_fail(raster->ctx, RST_ERR_LIMIT,
                        "a pass's triangles that sort their fragments take more than 2 GB");
    }
    const size_t bytes = raster->wave_bytes < WAVE_BYTES
                             ? usual_wave_size(raster->wave_bytes * WAVE_GROWTH)
                             : RST_MIN(raster->wave_bytes, WAVE_LIMIT / 2) * 2;
    char *wave = rst_alloc(raster->ctx, bytes, 1);
    if (!wave) {
        return rst_out_of_memory(raster->ctx);
    }
    memcpy(wave, raster->wave, raster->wave_bytes);
    rst_free(raster->ctx, raster->wave);
    raster->wave = wave;
    raster->wave_bytes = bytes;
    return RST_OK;
}

/* What a buffer takes outside the tiles being drawn. */
static uint64_t storage_bytes(const raster_device *raster, sample_buffer buffer, bool spills)
{
    const raster_target *target = &raster->target;
    uint64_t tiles = target->persists[buffer] ? raster_tile_count(target)
                     : spills                 ? rect_area(raster->tiles)
                                              : 0;
    return raster->is_used[buffer] ? tiles * buffer_bytes(target, buffer) : 0;
}

uint64_t rst_raster_spill_bytes(const raster_device *raster)
{
    uint64_t bytes = 0;
    for (sample_buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        bytes +=
            storage_bytes(raster, buffer, true) - storage_bytes(raster, buffer, raster->spills);
    }
    return bytes;
}

void rst_raster_trim_samples(raster_device *raster, uint64_t most_bytes)
{
    const bool *persists = raster->target.persists;
    uint64_t bytes = 0;
    for (sample_buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        bytes += persists[buffer] ? 0
                                  : RST_MAX(raster->storage[buffer].capacity,
                                            storage_bytes(raster, buffer, raster->spills));
    }
    for (sample_buffer buffer = 0; bytes > most_bytes && buffer < BUFFER_COUNT; buffer++) {
        if (!persists[buffer]) {
            rst_buffer_free(raster->ctx, &raster->storage[buffer]);
        }
    }
}

rst_result rst_raster_reserve_samples(raster_device *raster)
{
    bool fits = true;
    size_t tile_bytes = 0;
    for (sample_buffer buffer = 0; buffer < BUFFER_COUNT; buffer++) {
        fits = fits && rst_buffer_reserve_exactly(raster->ctx, &raster->storage[buffer],
                                                  storage_bytes(raster, buffer, raster->spills));
        if (raster->is_used[buffer] && !raster->target.persists[buffer]) {
            tile_bytes += buffer_bytes(&raster->target, buffer);
        }
    }
    for (int i = 0; fits && i < raster->worker_count; i++) {
        fits =
            rst_buffer_reserve_exactly(raster->ctx, &raster->workers[i].tile_samples, tile_bytes);
    }
    return fits ? RST_OK : rst_out_of_memory(raster->ctx);
}

/* Most tiles of a huge target take less time than handing out a task does. */
static size_t tiles_per_task(const raster_device *raster)
{
    return RST_CLAMP(rect_area(raster->tiles) / (TASKS_PER_WORKER * (size_t)raster->worker_count),
                     1, 16);
}

static void draw_tiles(void *argument, size_t task, int worker)
{
    const raster_device *raster = argument;
    const int across = raster->tiles.right - raster->tiles.left;
    const size_t count = tiles_per_task(raster);
    for (size_t i = task * count; i < RST_MIN((task + 1) * count, rect_area(raster->tiles)); i++) {
        raster->kernels->draw_tile(raster->workers[worker].tile_scratch,
                                   raster->tiles.left + (int)i % across,
                                   raster->tiles.top + (int)i / across);
    }
}

static uint64_t sorting_bytes(const raster_worker *worker)
{
    uint64_t bytes = 0;
    for (int kind = 0; kind < SORT_BUFFER_COUNT; kind++) {
        bytes += worker->sorting[kind].capacity;
    }
    return bytes;
}

/* Of one worker. */
static uint64_t sorting_limit(const raster_device *raster)
{
    return (uint64_t)RST_MAX(WORKING_BYTES / raster->worker_count, LEAST_SORT_BYTES);
}

bool rst_raster_grow_sorting(const raster_device *raster, raster_worker *worker, rst_buffer *buffer,
                             uint64_t bytes)
{
    const uint64_t added = RST_MAX(bytes, 2 * (uint64_t)buffer->capacity);
    worker->sorts_too_much |= raster->bands.may_narrow && raster->bands.may_redraw &&
                              sorting_bytes(worker) + added > sorting_limit(raster);
    const bool fits = !worker->sorts_too_much && bytes < SIZE_MAX &&
                      rst_buffer_reserve(raster->ctx, buffer, (size_t)bytes);
    worker->out_of_memory |= !fits;
    return fits;
}

/* Frees the sort buffers, if they take more than that. */
static void trim_sorting(raster_device *raster, uint64_t most_bytes)
{
    uint64_t bytes = 0;
    for (int i = 0; i < raster->worker_count; i++) {
        bytes += sorting_bytes(&raster->workers[i]);
    }
    for (int i = 0; bytes > most_bytes && i < raster->worker_count; i++) {
        for (int kind = 0; kind < SORT_BUFFER_COUNT; kind++) {
            rst_buffer_free(raster->ctx, &raster->workers[i].sorting[kind]);
        }
    }
}

/* Next time, any worker may get the tile that needed most. A steady frame then allocates nothing.
 */
static void level_sort_buffers(raster_device *raster)
{
    size_t most[SORT_BUFFER_COUNT] = {0};
    uint64_t total = 0;
    for (int kind = 0; kind < SORT_BUFFER_COUNT; kind++) {
        for (int i = 0; i < raster->worker_count; i++) {
            most[kind] = RST_MAX(most[kind], raster->workers[i].sorting[kind].capacity);
        }
        total += most[kind];
    }
    for (int i = 0; total <= sorting_limit(raster) && i < raster->worker_count; i++) {
        raster_worker *worker = &raster->workers[i];
        for (int kind = 0; kind < SORT_BUFFER_COUNT; kind++) {
            worker->out_of_memory |=
                !rst_buffer_reserve_exactly(raster->ctx, &worker->sorting[kind], most[kind]);
        }
    }
}

/* Ends the band's draws. bands.c takes the error back, so it needs no message. */
static rst_result overflow(raster_device *raster, uint32_t end_order)
{
    raster->bands.overflowed = true;
    raster->end_order = end_order;
    empty_wave(raster);
    return RST_ERR_LIMIT;
}

void rst_raster_forget_texels(raster_device *raster)
{
    tile_contents *contents = raster->contents.data;
    for (size_t i = 0; i < raster->contents.size / sizeof *contents; i++) {
        contents[i].texels_are_clear = false;
    }
}

static bool replaces_depth_texture(const raster_device *raster)
{
    const rst_texture *texture = raster->target.desc.depth_texture;
    return !raster->pass.clear.keep_depth &&
           rst_rect_equal(raster->pass.area,
                          (rst_rect){0, 0, texture->width[0], texture->height[0]});
}

static bool compresses_depth(const raster_device *raster)
{
    const raster_target *target = &raster->target;
    const rst_texture *texture = target->desc.depth_texture;
    return target->desc.compress_depth && texture && texture->type == RST_TEXTURE_2D &&
           texture->level_count == 1 && !target->color && !target->desc.planes &&
           !target->has_arrays && !raster->is_used[BUFFER_STENCIL] &&
           !raster->is_used[BUFFER_TOLERANCE] && !raster->spills && replaces_depth_texture(raster);
}

static rst_result compress_texture(raster_device *raster, rst_texture *texture)
{
    const size_t tiles = raster_tile_count(&raster->target);
    const size_t head_bytes =
        rst_round_up(sizeof(compressed_depth) + tiles * sizeof(compressed_tile), 64);
    if (!texture->compressed) {
        texture->compressed = rst_alloc(
            texture->ctx,
            head_bytes + tiles * COMPRESSED_TRIANGLES * COMPRESSED_FIELDS * sizeof(int32_t), 1);
    }
    raster->compressed = (compressed_depth *)texture->compressed;
    if (!raster->compressed) {
        return rst_out_of_memory(raster->ctx);
    }
    *raster->compressed = (compressed_depth){
        raster->kernels->compressed_head, (size_t)raster->target.tiles_across,
        raster->pass.clear.depth, (int32_t *)((char *)raster->compressed + head_bytes)};
    return RST_OK;
}

static rst_result prepare_depth_texture(raster_device *raster)
{
    rst_texture *texture = raster->target.desc.depth_texture;
    if (!texture) {
        return RST_OK;
    }
    if (texture->revision != raster->depth_revision) {
        rst_raster_forget_texels(raster);
    }
    if (compresses_depth(raster)) {
        return compress_texture(raster, texture);
    }
    if (replaces_depth_texture(raster)) {
        rst_free(texture->ctx, texture->compressed);
        texture->compressed = NULL;
    }
    rst_texture_expand(texture);
    return RST_OK;
}

static bool has_opaque_after_shaded(const raster_device *raster)
{
    uint32_t first_shaded = UINT32_MAX;
    uint32_t last_opaque = 0;
    for (int i = 0; i < raster->worker_count; i++) {
        const raster_worker *worker = &raster->workers[i];
        first_shaded =
            worker->first_shaded ? RST_MIN(worker->first_shaded, first_shaded) : first_shaded;
        last_opaque = RST_MAX(worker->last_opaque, last_opaque);
    }
    return first_shaded <= last_opaque;
}

static rst_result draw_wave(raster_device *raster, uint32_t end_order)
{
    raster->compressed = NULL;
    rst_result result = rst_raster_reserve_samples(raster);
    result = result == RST_OK ? prepare_depth_texture(raster) : result;
    if (result == RST_OK) {
        raster->end_order = end_order;
        raster->wants_prepass = has_opaque_after_shaded(raster);
        const size_t count = tiles_per_task(raster);
        rst_parallel_ranges(raster->ctx, (rect_area(raster->tiles) + count - 1) / count, draw_tiles,
                            raster);
        level_sort_buffers(raster);
    }
    bool out_of_memory = false, sorts_too_much = false;
    for (int i = 0; i < raster->worker_count; i++) {
        raster_worker *worker = &raster->workers[i];
        sorts_too_much |= worker->sorts_too_much;
        out_of_memory |= worker->out_of_memory && !worker->sorts_too_much;
        worker->out_of_memory = worker->sorts_too_much = false;
    }
    if (sorts_too_much && !out_of_memory) {
        trim_sorting(raster, 0);
        return overflow(raster, end_order);
    }
    empty_wave(raster);
    return out_of_memory ? rst_out_of_memory(raster->ctx) : result;
}

rst_result rst_raster_expect(void *user, size_t primitives)
{
    raster_device *raster = user;
    size_t overhead =
        (rect_area(raster->tiles) * SEGMENT_BYTES + 4 * PAGE_BYTES) * raster->worker_count;
    size_t bytes = overhead + RST_MIN(primitives, WAVE_BYTES / 32) * BYTES_PER_PRIMITIVE;
    raster->is_flushed = false;
    return wave_is_empty(raster) ? grow_empty_wave(raster, usual_wave_size(bytes)) : RST_OK;
}

static bool holds_sorted(const raster_device *raster)
{
    for (int i = 0; i < raster->worker_count; i++) {
        if (raster->workers[i].binned_sorted) {
            return true;
        }
    }
    return false;
}

rst_result rst_raster_drain(void *user, uint32_t end_order, bool starved)
{
    raster_device *raster = user;
    const bool compresses = compresses_depth(raster);
    const bool may_narrow =
        raster->bands.may_narrow && !compresses && (!raster->spills || raster->bands.may_redraw);
    /* A compressed texture would have to be drawn in full. */
    const uint64_t spilled = rst_raster_spill_bytes(raster) * (compresses ? 4 : 1);
    if (may_narrow && (raster->bands.sorts || spilled > WORKING_BYTES || starved)) {
        return raster->wave_bytes >= WAVE_BYTES ? overflow(raster, end_order)
                                                : grow_full_wave(raster, end_order);
    }
    if (holds_sorted(raster) || raster->wave_bytes < RST_MIN(spilled / 2, WAVE_LIMIT)) {
        return grow_full_wave(raster, end_order);
    }
    if (!raster->spills) {
        raster->spills = true;
        trim_sorting(raster, SPARE_BYTES);
        rst_raster_trim_samples(raster, WORKING_BYTES);
    }
    RST_TRY(draw_wave(raster, end_order));
    if (starved && raster->wave_bytes >= WAVE_LIMIT) {
        return rst_fail(raster->ctx, RST_ERR_LIMIT,
                        "a draw has too many triangles that each cover thousands of tiles");
    }
    const size_t grown = RST_MIN(raster->wave_bytes, WAVE_LIMIT / WAVE_GROWTH) * WAVE_GROWTH;
    return grow_empty_wave(raster, starved && grown > WAVE_BYTES ? grown : usual_wave_size(grown));
}

rst_result rst_raster_add_state(void *user, const rst_state *state)
{
    raster_device *raster = user;
    rst_buffer *states = &raster->states;
    if (!rst_buffer_reserve(raster->ctx, states, states->size + sizeof(raster_state))) {
        return rst_out_of_memory(raster->ctx);
    }
    raster_state *compiled = (raster_state *)((char *)states->data + states->size);
    RST_TRY(rst_raster_compile(raster, state, compiled));
    states->size += sizeof *compiled;
    raster->is_used[BUFFER_STENCIL] |= (compiled->coverage.features & COVER_STENCIL) != 0;
    raster->is_used[BUFFER_TOLERANCE] |= (compiled->coverage.features & COVER_TOLERANCE) != 0;
    return RST_OK;
}

rst_result rst_raster_begin(void *user, const rst_pass *pass)
{
    raster_device *raster = user;
    const rst_raster_desc *desc = &raster->target.desc;
    const rst_clear *clear = &pass->clear;
    RST_REQUIRE(raster->ctx,
                !desc->transient ||
                    ((!clear->keep_depth || desc->depth_texture) && !clear->keep_stencil),
                "a pass cannot keep the depth or stencil of a transient target");
    RST_REQUIRE(raster->ctx, !desc->transient || !desc->hdr || !clear->keep_color,
                "a pass cannot keep the colour of a transient hdr target");
    raster->pass = *pass;
    if (++raster->pass_number == 0) { /* the tiles' numbers would now mislead */
        for (size_t i = 0; i < raster_tile_count(&raster->target); i++) {
            ((tile_contents *)raster->contents.data)[i].pass = 0;
        }
        raster->pass_number = 1;
    }
    raster->tiles = tiles_under(pass->area);
    raster->states.size = 0;
    raster->spills = raster->is_flushed = false;
    raster->bands = (raster_bands){0};
    raster->is_used[BUFFER_STENCIL] |= !clear->keep_stencil && clear->stencil;
    return RST_OK;
}

/* The box around the tiles that the pass has written to the caller's memory. */
static rst_rect output_area(const raster_device *raster)
{
    const tile_contents *contents = raster->contents.data;
    rst_rect box = {RST_MAX_SIZE, RST_MAX_SIZE, 0, 0};
    for (int row = raster->tiles.top; row < raster->tiles.bottom; row++) {
        for (int column = raster->tiles.left; column < raster->tiles.right; column++) {
            const tile_contents *tile = &contents[row * raster->target.tiles_across + column];
            if (tile->pass == raster->pass_number && tile->was_output) {
                box = (rst_rect){
                    RST_MIN(box.left, column * TILE_SIZE), RST_MIN(box.top, row * TILE_SIZE),
                    RST_MAX(box.right, (column + 1) * TILE_SIZE), (row + 1) * TILE_SIZE};
            }
        }
    }
    return rst_rect_intersect(box, raster->pass.area);
}

static void update_texture(const raster_device *raster, rst_texture *texture, int level, int layer)
{
    const rst_rect area = texture ? output_area(raster) : (rst_rect){0};
    if (!rst_rect_is_empty(area)) {
        rst_texture_changed(texture,
                            (rst_texture_region){area.left, area.top, area.right - area.left,
                                                 area.bottom - area.top, level, layer, 1});
    }
}

rst_result rst_raster_end(void *user)
{
    raster_device *raster = user;
    const rst_raster_desc *desc = &raster->target.desc;
    if (raster->bands.ended) {
        return RST_OK;
    }
    rst_result result = draw_wave(raster, ALL_ORDERS);
    update_texture(raster, desc->texture, desc->level, desc->layer);
    if (raster->compressed) {
        desc->depth_texture->revision++;
    } else {
        update_texture(raster, desc->depth_texture, desc->depth_level, desc->depth_layer);
    }
    raster->depth_revision = desc->depth_texture ? desc->depth_texture->revision : 0;
    return result;
}

rst_result rst_raster_finish(void *user)
{
    raster_device *raster = user;
    raster->spills = true;
    RST_TRY(rst_raster_end(raster));
    raster->states.size = 0;
    raster->is_flushed = true;
    return RST_OK;
}
