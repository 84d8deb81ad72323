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

static void finish_triangles(raster_tile *tile)
{
    RST_KERNEL(rst_tile_cover)(tile, tile->triangle_count);
    RST_KERNEL(rst_tile_shade_visible)(tile);
    tile->triangle_count = tile->covered_count = 0;
}

/* Whether the run leaves the visibility buffer waiting. */
static bool shades_later(const tile_run *run)
{
    return run->shading == SHADE_DEFERRED || run->shading == SHADE_NEVER;
}

static bool continues_run(const tile_run *run, const tile_run *next)
{
    if (!run->state || run->shading != next->shading ||
        run->parallelograms != next->parallelograms) {
        return false;
    }
    if (shades_later(run)) {
        return run->state == next->state ||
               same_coverage(&run->state->coverage, &next->state->coverage);
    }
    return run->state == next->state && run->uniforms == next->uniforms;
}

static void start_run(raster_tile *tile, tile_run run)
{
    if (shades_later(&run) && shades_later(&tile->run)) {
        RST_KERNEL(rst_tile_cover)(tile, tile->triangle_count);
    } else {
        finish_triangles(tile);
    }
    tile->run = run;
    RST_KERNEL(rst_tile_open_buffers)(tile, run.state);
}

/* Makes room for at least one triangle of a batch, and returns the high half of its visibility id.
 */
static int32_t start_batch(raster_tile *tile, const raster_header *header)
{
    const tile_run run = run_of(tile, header);
    if (!continues_run(&tile->run, &run)) {
        start_run(tile, run);
    }
    if (visibility_is_full(tile)) {
        finish_triangles(tile);
    }
    return run.shading == SHADE_DEFERRED ? RST_KERNEL(rst_tile_find_slot)(tile, &run) : 0;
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

/* The entry after the one at `at`, or `end`. */
RST_INLINE uint32_t next_entry(const char *wave, uint32_t at, uint32_t end)
{
    at += (uint32_t)sizeof(raster_entry);
    if (RST_UNLIKELY(at % SEGMENT_BYTES == 0) && at != end) {
        memcpy(&at, wave + at - SEGMENT_BYTES, sizeof at);
        prefetch_next_segment(wave, at, end);
        at += (uint32_t)sizeof(raster_entry);
    }
    return at;
}

/* Whether a clear leaves nothing of the buffers that it touches. */
static bool clears_tile(const raster_tile *tile, const raster_state *state)
{
    const rst_rect area = whole_tile_area(tile);
    const rst_rect pixels = {tile->left, tile->top, tile->left + area.right,
                             tile->top + area.bottom};
    return rst_rect_equal(rst_rect_intersect(pixels, state->coverage.scissor), pixels) &&
           !(state->writes_color && state->given.keep & RST_KEEP_COLOR) &&
           !state->given.stencil.kept_bits;
}

/* Takes an entry that is not rasterized now. */
static bool take_other_entry(raster_tile *tile, const raster_entry *entry)
{
    const raster_header *header = header_at(tile, entry->header);
    const raster_state *state = raster_state_at(tile->raster, header->state);
    if (header->shading == SHADE_SORTED) {
        RST_KERNEL(rst_tile_add_sorted)(tile, entry);
        return true;
    }
    if (header->uniforms != &rst_raster_clear_mark || !clears_tile(tile, state)) {
        return false;
    }
    finish_triangles(tile);
    tile->run = (tile_run){0};
    RST_KERNEL(rst_tile_clear)(tile, state, (const float *)(tile->wave + entry->vertices[0]));
    return true;
}

/* Copies entries for as long as they share a header, up to the end of a group. False at the end of
 * the bin. */
static bool read_batch(raster_tile *tile, bin_reader *reader)
{
    const char *wave = tile->wave;
    const uint32_t header = entry_at(tile, reader->at)->header;
    if (RST_UNLIKELY(take_other_entry(tile, entry_at(tile, reader->at)))) {
        reader->at = next_entry(wave, reader->at, reader->end);
        return reader->at != reader->end;
    }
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
        at = next_entry(wave, at, end);
    } while (at != end && ((const raster_entry *)(wave + at))->header == header && count < limit);

    const bool needs_ids =
        tile->target->id_output >= 0 ||
        raster_state_at(tile->raster, header_at(tile, header)->state)->inputs & RST_INPUT_ID;
    for (size_t i = first; needs_ids && i < count; i++) {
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

/* Each bin is in order already, and a chunk lies in one bin alone. NULL at the end of the wave. */
static bin_reader *next_reader(const raster_tile *tile, bin_reader *readers, size_t count)
{
    size_t first = 0;
    for (size_t i = 1; i < count; i++) {
        first = readers[i].order < readers[first].order ? i : first;
    }
    return count && readers[first].order < tile->raster->end_order ? &readers[first] : NULL;
}

static void merge_bins(raster_tile *tile, bin_reader *readers, size_t count)
{
    for (bin_reader *reader; (reader = next_reader(tile, readers, count));) {
        for (const uint32_t order = reader->order; reader->order == order;) {
            if (!read_batch(tile, reader)) {
                *reader = readers[--count];
                break;
            }
            read_order(tile, reader);
        }
    }
}

/* Copies the entries in drawing order. Returns more than `most` if they do not fit. */
static size_t list_entries(const raster_tile *tile, const bin_reader *bins, size_t bin_count,
                           raster_entry *entries, size_t most)
{
    bin_reader readers[RST_MAX_THREADS];
    memcpy(readers, bins, bin_count * sizeof *bins);
    size_t count = 0;
    for (bin_reader *reader; (reader = next_reader(tile, readers, bin_count)); count++) {
        if (count == most) {
            return most + 1;
        }
        entries[count] = *entry_at(tile, reader->at);
        reader->at = next_entry(tile->wave, reader->at, reader->end);
        if (reader->at == reader->end) {
            *reader = readers[--bin_count];
        } else {
            read_order(tile, reader);
        }
    }
    return count;
}

static bool try_to_compress(raster_tile *tile, const bin_reader *readers, size_t reader_count)
{
    raster_entry entries[COMPRESSED_TRIANGLES];
    const size_t count = list_entries(tile, readers, reader_count, entries, RST_COUNT(entries));
    return count <= RST_COUNT(entries) && RST_KERNEL(rst_tile_compress)(tile, entries, count);
}

/* With more triangles than this, covering them twice costs more than the shading that it saves. */
static void try_prepass(raster_tile *tile, const bin_reader *readers, size_t reader_count)
{
    raster_entry entries[512];
    const size_t count = list_entries(tile, readers, reader_count, entries, RST_COUNT(entries));
    if (count <= RST_COUNT(entries)) {
        RST_KERNEL(rst_tile_prepass)(tile, entries, count);
    }
}

static void open_tile(raster_tile *tile, int column, int row, rst_rect area)
{
    const raster_device *raster = tile->raster;
    tile->wave = raster->wave;
    tile->contents =
        (tile_contents *)raster->contents.data + row * tile->target->tiles_across + column;
    tile->left = column * TILE_SIZE;
    tile->top = row * TILE_SIZE;
    tile->origin[0] = (float)tile->left;
    tile->origin[1] = (float)tile->top;
    tile->part = (rst_rect){0, 0, TILE_SIZE, TILE_SIZE};
    tile->area = rst_rect_intersect(tile->part,
                                    (rst_rect){area.left - tile->left, area.top - tile->top,
                                               area.right - tile->left, area.bottom - tile->top});
    tile->depths = (vfloat *)tile->visibility; /* never read, but addresses are formed from it */
    tile->tolerances = NULL;
    tile->stencils = tile->colors = tile->outputs = NULL;
    tile->depth_sign = 0;
    tile->depths_are_open = false;
    tile->hi_z_state = (hi_z_state){0};
    tile->prefetched_rows = tile->area.top;
    tile->run = (tile_run){0};
}

static void draw_tile(void *scratch, int column, int row)
{
    raster_tile *tile = scratch;
    const raster_device *raster = tile->raster;
    bin_reader readers[RST_MAX_THREADS];
    size_t reader_count = 0;
    for (int i = 0; i < raster->worker_count; i++) {
        const raster_bin *bins = raster->workers[i].bins.data;
        const raster_bin bin = bins[row * tile->target->tiles_across + column];
        if (bin.first) {
            prefetch_next_segment(raster->wave, bin.first, bin.next_entry);
            readers[reader_count++] =
                (bin_reader){bin.first + (uint32_t)sizeof(raster_entry), bin.next_entry};
        }
    }
    if (!reader_count && raster->end_order != ALL_ORDERS) {
        return;
    }
    open_tile(tile, column, row, raster->pass.area);
    for (size_t i = 0; i < reader_count; i++) {
        read_order(tile, &readers[i]);
    }
    if (raster->compressed) {
        tile->contents->texels_are_clear = false;
        raster->compressed->tiles[row * tile->target->tiles_across + column].is_compressed = false;
        if (try_to_compress(tile, readers, reader_count)) {
            return;
        }
    }
    if (tile->contents->pass != raster->pass_number) {
        RST_KERNEL(rst_tile_begin_pass)(tile);
    }
    if (reader_count) {
        if (raster->wants_prepass) {
            try_prepass(tile, readers, reader_count);
        }
        merge_bins(tile, readers, reader_count);
        finish_triangles(tile);
        RST_KERNEL(rst_tile_draw_sorted)(tile);
    }
    RST_KERNEL(rst_tile_output)(tile);
}

static void copy_plane(void *scratch, int column, int row, const plane_copy *copy)
{
    open_tile(scratch, column, row, copy->area);
    RST_KERNEL(rst_tile_copy_plane)(scratch, copy);
}

static void prepare_worker(const raster_device *raster, raster_worker *worker)
{
    raster_tile *tile = worker->tile_scratch;
    memset(tile, 0, offsetof(raster_tile, hi_z));
    tile->raster = raster;
    tile->target = &raster->target;
    tile->worker = worker;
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

const rst_raster_kernels RST_KERNEL(rst_raster) = {
    sizeof(raster_tile), prepare_worker, draw_tile, copy_plane, {RST_KERNEL(rst_fetch_compressed)}};
