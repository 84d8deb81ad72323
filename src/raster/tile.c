/* Draws a tile: merges the workers' bins into drawing order, and cuts that into runs. */
#include "raster/tile.h"

/* A worker's bin, being read. */
typedef struct bin_reader {
    uint32_t at, end, order;
} bin_reader;

static const raster_entry *entry_at(const raster_tile *tile, uint32_t offset)
{
    return (const raster_entry *)(tile->wave + offset);
}

static const raster_header *header_at(const raster_tile *tile, uint32_t offset)
{
    return (const raster_header *)(tile->wave + offset);
}

static void finish_triangles(raster_tile *tile)
{
    RST_KERNEL(rst_tile_cover)(tile, tile->triangle_count);
    RST_KERNEL(rst_tile_shade_visible)(tile);
    tile->triangle_count = tile->covered_count = 0;
}

static bool continues_run(const tile_run *run, const tile_run *next)
{
    if (!run->state || run->shading != next->shading ||
        run->parallelograms != next->parallelograms) {
        return false;
    }
    return run->state == next->state ||
           (run->shading == SHADE_DEFERRED &&
            memcmp(&run->state->coverage, &next->state->coverage, sizeof(coverage_state)) == 0);
}

static void start_run(raster_tile *tile, tile_run run)
{
    if (run.shading == SHADE_DEFERRED && tile->run.shading == SHADE_DEFERRED) {
        RST_KERNEL(rst_tile_cover)(tile, tile->triangle_count);
    } else {
        finish_triangles(tile);
    }
    tile->run = run;
    if (uses_depth(&run.state->coverage) && !tile->depths_are_open) {
        RST_KERNEL(rst_tile_open_depths)(tile);
    }
    if (run.shading == SHADE_DEFERRED && !tile->visibility_is_clear) {
        memset(tile->visibility, NO_TRIANGLE,
               (size_t)BLOCKS * tile->raster->samples * sizeof(vint));
        tile->visibility_is_clear = true;
    }
}

static int32_t state_slot(raster_tile *tile, uint32_t state)
{
    uint32_t slot = state % STATE_SLOTS;
    while (tile->slot_states[slot] && tile->slot_states[slot] != state + 1) {
        slot = (slot + 1) % STATE_SLOTS;
    }
    if (!tile->slot_states[slot]) {
        tile->slot_states[slot] = state + 1;
        tile->used_slots[tile->used_slot_count++] = (uint16_t)slot;
    }
    return (int32_t)slot;
}

/* Makes room for at least one triangle of a batch, and returns the high half of its visibility id.
 */
static int32_t start_batch(raster_tile *tile, const raster_header *header)
{
    tile_run run = {raster_state_at(tile->raster, header->state), (shading_order)header->shading,
                    header->parallelograms};
    if (!continues_run(&tile->run, &run)) {
        start_run(tile, run);
    }
    if (tile->triangle_count == MAX_TRIANGLES || tile->used_slot_count >= STATE_SLOTS * 3 / 4) {
        finish_triangles(tile);
    }
    return run.shading == SHADE_DEFERRED ? state_slot(tile, header->state) << VISIBILITY_SLOT_SHIFT
                                         : 0;
}

/* Asks for a segment while the one before it is read. */
static void prefetch_next_segment(const char *wave, uint32_t segment, uint32_t end)
{
    if (end - segment > SEGMENT_BYTES) {
        uint32_t next = 0;
        memcpy(&next, wave + segment, sizeof next);
        rst_prefetch(wave, next, SEGMENT_BYTES, false);
    }
}

/* Copies entries for as long as they share a header, up to the end of a group. False at the end of
 * the bin. */
static bool read_batch(raster_tile *tile, bin_reader *reader)
{
    const char *wave = tile->wave;
    const uint32_t header = entry_at(tile, reader->at)->header;
    const int32_t slot = start_batch(tile, header_at(tile, header));
    const uint32_t end = reader->end;
    const size_t first = tile->triangle_count;
    const size_t limit = RST_MIN(tile->covered_count + 2 * GROUP_TRIANGLES, MAX_TRIANGLES);
    size_t count = first;
    uint32_t at = reader->at;
    do {
        const raster_entry *entry = (const raster_entry *)(wave + at);
        __builtin_prefetch(wave + entry->vertices[0]);
        __builtin_prefetch(wave + entry->vertices[1]);
        __builtin_prefetch(wave + entry->vertices[2]);
        memcpy(&tile->triangles[count], entry, sizeof *entry);
        tile->triangles[count].visibility_id = slot | (int32_t)count;
        count++;
        at += (uint32_t)sizeof *entry;
        if (at == end) {
            break;
        }
        if (RST_UNLIKELY(at % SEGMENT_BYTES == 0)) {
            memcpy(&at, wave + at - SEGMENT_BYTES, sizeof at);
            prefetch_next_segment(wave, at, end);
            at += (uint32_t)sizeof *entry;
        }
    } while (((const raster_entry *)(wave + at))->header == header && count < limit);

    for (size_t i = first; tile->raster->id_output >= 0 && i < count; i++) {
        tile->object_ids[i] = header_at(tile, header)->id;
    }
    tile->triangle_count = count;
    reader->at = at;
    /* Covering stays a group behind, which gives the vertices time to arrive. */
    if (count == tile->covered_count + 2 * GROUP_TRIANGLES) {
        RST_KERNEL(rst_tile_cover)(tile, tile->covered_count + GROUP_TRIANGLES);
    }
    return at != end;
}

static void read_order(const raster_tile *tile, bin_reader *reader)
{
    reader->order = header_at(tile, entry_at(tile, reader->at)->header)->order;
}

/* Each bin is in order already, and a chunk lies in one bin alone. */
static void merge_bins(raster_tile *tile, bin_reader *readers, size_t count)
{
    while (count) {
        size_t first = 0;
        for (size_t i = 1; i < count; i++) {
            first = readers[i].order < readers[first].order ? i : first;
        }
        bin_reader *reader = &readers[first];
        uint32_t order = reader->order;
        if (order >= tile->raster->end_order) {
            return;
        }
        while (reader->order == order) {
            if (!read_batch(tile, reader)) {
                *reader = readers[--count];
                break;
            }
            read_order(tile, reader);
        }
    }
}

static void draw_bins(raster_tile *tile, bin_reader *readers, size_t count)
{
    const raster_device *raster = tile->raster;
    tile_contents *contents = tile->contents;
    const bool last = raster->end_order == LAST_WAVE;
    const bool drops_depths = last && raster_drops_depths(raster) && contents->depth_is_clear;
    const bool drops_colors = last && raster_drops_colors(raster) && contents->color_is_clear;
    tile->depths = drops_depths ? tile->transient_depths : tile->depths;
    tile->colors = drops_colors ? tile->transient_colors : tile->colors;
    RST_KERNEL(rst_tile_load_colors)(tile);
    merge_bins(tile, readers, count);
    finish_triangles(tile);
    RST_KERNEL(rst_tile_store_colors)(tile);
    contents->depth_is_clear |= drops_depths;
    contents->color_is_clear |= drops_colors;
}

static void open_tile(raster_tile *tile, size_t index)
{
    const raster_device *raster = tile->raster;
    tile->wave = raster->wave;
    tile->contents = &raster->contents[index];
    tile->left = (int32_t)(index % raster->tiles_across) * TILE_SIZE;
    tile->top = (int32_t)(index / raster->tiles_across) * TILE_SIZE;
    tile->origin[0] = (float)tile->left;
    tile->origin[1] = (float)tile->top;
    rst_rect area = raster->pass.area;
    tile->area = rst_rect_intersect((rst_rect){0, 0, TILE_SIZE, TILE_SIZE},
                                    (rst_rect){area.left - tile->left, area.top - tile->top,
                                               area.right - tile->left, area.bottom - tile->top});
    size_t blocks = index * BLOCKS;
    tile->depths = (vfloat *)raster->depths + blocks * raster->samples;
    tile->outputs = (vint *)raster->outputs + blocks * raster->output_count;
    tile->colors = raster->colors ? (vint *)raster->colors +
                                        blocks * raster->desc.samples * raster->color_words
                                  : tile->bytes;
    tile->depths_are_open = false;
    tile->prefetched_rows = tile->area.top;
    tile->run = (tile_run){0};
}

static void draw_tile(void *scratch, size_t index)
{
    raster_tile *tile = scratch;
    const raster_device *raster = tile->raster;
    open_tile(tile, index);

    bin_reader readers[RST_MAX_THREADS];
    size_t reader_count = 0;
    for (int i = 0; i < raster->worker_count; i++) {
        raster_bin bin = raster->workers[i].bins[index];
        if (bin.first) {
            prefetch_next_segment(tile->wave, bin.first, bin.next_entry);
            readers[reader_count] =
                (bin_reader){bin.first + (uint32_t)sizeof(raster_entry), bin.next_entry};
            read_order(tile, &readers[reader_count++]);
        }
    }

    if (!raster->pass.clear.keep_depth) {
        RST_KERNEL(rst_tile_clear_depths)(tile);
    }
    if (reader_count) {
        draw_bins(tile, readers, reader_count);
    } else if (!raster->pass.clear.keep_color) {
        RST_KERNEL(rst_tile_clear_colors)(tile);
    }
}

static void prepare_worker(const raster_device *raster, void *scratch)
{
    raster_tile *tile = scratch;
    memset(tile, 0, offsetof(raster_tile, hi_z));
    tile->raster = raster;
    for (int32_t column = 0; column < BLOCK_COLUMNS; column++) {
        tile->column_pixels[column] = (vi_ramp() & (BLOCK_WIDTH - 1)) + column * BLOCK_WIDTH;
        tile->column_x[column] = vf_from_int(tile->column_pixels[column]);
    }
    for (int32_t row = 0; row < BLOCK_ROWS; row++) {
        vint y = vi_ramp() / BLOCK_WIDTH + row * BLOCK_HEIGHT;
        tile->row_pixels[row] = y << 16;
        tile->row_y[row] = vf_from_int(y);
    }
}

const rst_raster_kernels RST_KERNEL(rst_raster) = {BLOCK_HEIGHT, sizeof(raster_tile),
                                                   prepare_worker, draw_tile};
