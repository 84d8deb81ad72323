#include "render/splats/bins.h"

enum {
    ENTRIES_PER_SPLAT = 6, /* the budget */
    LEAST_BUDGET = 1 << 20,
    LEAST_SLICE = 16384,
    MAX_DIGIT_BITS = 11,
};

/* Grids have a spare row and column. `counts` holds one for each slice; `starts` is a single one,
 * of each tile's count and then, once it is listed, of where its list starts. */
static size_t grid_size(const rst_splat_bins *bins)
{
    return (bins->columns + 1) * (bins->rows + 1);
}

static size_t cell(const rst_splat_bins *bins, size_t column, size_t row)
{
    return row * (bins->columns + 1) + column;
}

static uint32_t *slice_grid(const rst_splat_bins *bins, size_t slice)
{
    return (uint32_t *)bins->buffers->counts.data + slice * grid_size(bins);
}

static size_t slice_start(const rst_splat_bins *bins, size_t slice)
{
    return (size_t)((uint64_t)bins->ellipse_count * slice / bins->slices);
}

/* Marks the four corners of each box; the summed-area table of those marks is the counts. */
static void count_slice(void *argument, size_t slice, int worker)
{
    (void)worker;
    const rst_splat_bins *bins = argument;
    const rst_tile_box *boxes = bins->buffers->boxes.data;
    const size_t stride = bins->columns + 1, size = grid_size(bins);
    uint32_t *grid = memset(slice_grid(bins, slice), 0, size * sizeof *grid);
    for (size_t i = slice_start(bins, slice), end = slice_start(bins, slice + 1); i < end; i++) {
        const rst_tile_box box = boxes[i];
        if (box.right) {
            grid[box.top * stride + box.left]++;
            grid[box.top * stride + box.right]--;
            grid[box.bottom * stride + box.left]--;
            grid[box.bottom * stride + box.right]++;
        }
    }
    for (size_t i = 1; i < size; i++) { /* each row sums to zero */
        grid[i] += grid[i - 1];
    }
    for (size_t i = stride; i < size; i++) {
        grid[i] += grid[i - stride];
    }
}

rst_result rst_splat_bins_count(rst_splat_bins *bins)
{
    const size_t threads = (size_t)rst_context_threads(bins->ctx), size = grid_size(bins);
    bins->slices = RST_MIN(bins->ellipse_count / RST_MAX(LEAST_SLICE, size) + 1, 2 * threads);
    rst_splat_buffers *buffers = bins->buffers;
    if (!rst_buffer_reserve(bins->ctx, &buffers->counts, bins->slices * size * sizeof(uint32_t)) ||
        !rst_buffer_reserve(bins->ctx, &buffers->starts, size * sizeof(uint32_t))) {
        return rst_out_of_memory(bins->ctx);
    }
    rst_parallel_for(bins->ctx, bins->slices, count_slice, bins);
    uint32_t *totals = memset(buffers->starts.data, 0, size * sizeof *totals);
    for (size_t slice = 0; slice < bins->slices; slice++) {
        const uint32_t *grid = slice_grid(bins, slice);
        for (size_t i = 0; i < size; i++) {
            totals[i] += grid[i];
        }
    }
    return RST_OK;
}

/* As many whole rows as fit the budget, or else a part of one row. Any one tile fits. */
static rst_tile_box choose_tiles(const rst_splat_bins *bins)
{
    const uint32_t *totals = bins->buffers->starts.data;
    const uint64_t budget =
        RST_CLAMP((uint64_t)bins->ellipse_count * ENTRIES_PER_SPLAT, LEAST_BUDGET, UINT32_MAX);
    const bool within_row = bins->tiles.right % bins->columns != 0;
    const uint16_t left = within_row ? bins->tiles.right : 0;
    const uint16_t top = within_row ? bins->tiles.top : bins->tiles.bottom;
    const size_t most_rows = within_row ? top + 1u : bins->rows;
    uint64_t sum = 0;
    for (uint16_t row = top; row < most_rows; row++) {
        for (uint16_t column = left; column < bins->columns; column++) {
            sum += totals[cell(bins, column, row)];
            if (sum > budget) {
                return row > top ? (rst_tile_box){0, (uint16_t)bins->columns, top, row}
                                 : (rst_tile_box){left, column, top, (uint16_t)(top + 1)};
            }
        }
    }
    return (rst_tile_box){left, (uint16_t)bins->columns, top, (uint16_t)most_rows};
}

/* Turns each slice's counts into the places where it writes. Returns the number of entries. */
static size_t place_lists(rst_splat_bins *bins)
{
    uint32_t *starts = bins->buffers->starts.data, place = 0;
    bins->longest = 0;
    for (size_t row = bins->tiles.top; row < bins->tiles.bottom; row++) {
        for (size_t column = bins->tiles.left; column < bins->tiles.right; column++) {
            const size_t at = cell(bins, column, row);
            bins->longest = RST_MAX(bins->longest, starts[at]);
            starts[at] = place;
            for (size_t slice = 0; slice < bins->slices; slice++) {
                uint32_t *count = &slice_grid(bins, slice)[at];
                place += *count;
                *count = place - *count;
            }
        }
    }
    return place;
}

static void fill_slice(void *argument, size_t slice, int worker)
{
    (void)worker;
    const rst_splat_bins *bins = argument;
    const rst_tile_box *boxes = bins->buffers->boxes.data, tiles = bins->tiles;
    const float *depths = bins->buffers->depths.data;
    rst_splat_entry *entries = bins->buffers->entries.data;
    uint32_t *places = slice_grid(bins, slice);
    const size_t stride = bins->columns + 1;
    for (size_t i = slice_start(bins, slice), end = slice_start(bins, slice + 1); i < end; i++) {
        const rst_tile_box box = boxes[i];
        const size_t left = RST_MAX(box.left, tiles.left), right = RST_MIN(box.right, tiles.right);
        const size_t top = RST_MAX(box.top, tiles.top), bottom = RST_MIN(box.bottom, tiles.bottom);
        for (size_t row = top; row < bottom; row++) {
            for (size_t at = row * stride + left; at < row * stride + right; at++) {
                entries[places[at]++] = (rst_splat_entry){rst_float_bits(depths[i]), (uint32_t)i};
            }
        }
    }
}

rst_result rst_splat_bins_fill(rst_splat_bins *bins)
{
    bins->tiles = choose_tiles(bins);
    const size_t count = place_lists(bins);
    /* A worker's own room for sorting stays in its cache, but may not outgrow the lists. */
    const uint64_t for_workers = (uint64_t)bins->longest * (size_t)rst_context_threads(bins->ctx);
    bins->sorts_by_worker = for_workers <= count;
    if (count >= SIZE_MAX / sizeof(rst_splat_entry) ||
        !rst_buffer_reserve(bins->ctx, &bins->buffers->entries,
                            (count + 1) * sizeof(rst_splat_entry)) ||
        !rst_buffer_reserve(bins->ctx, &bins->buffers->sorting,
                            ((size_t)RST_MIN(for_workers, count) + 1) * sizeof(rst_splat_entry))) {
        return rst_out_of_memory(bins->ctx);
    }
    rst_parallel_for(bins->ctx, bins->slices, fill_slice, bins);
    return RST_OK;
}

/* A least-significant-digit radix sort, over only the bits in which the depths differ. */
static const rst_splat_entry *sort(rst_splat_entry *from, rst_splat_entry *to, size_t count)
{
    uint32_t least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        least = RST_MIN(least, from[i].depth);
        most = RST_MAX(most, from[i].depth);
    }
    if (most <= least) {
        return from;
    }
    const int bits = 32 - __builtin_clz(most - least);
    const int widest = RST_CLAMP(32 - __builtin_clz((uint32_t)count), 4, MAX_DIGIT_BITS);
    const int passes = (bits + widest - 1) / widest, digit = (bits + passes - 1) / passes;
    const uint32_t mask = (1u << digit) - 1;
    for (int shift = 0; shift < bits; shift += digit) {
        uint32_t places[1 << MAX_DIGIT_BITS];
        memset(places, 0, sizeof *places << digit);
        for (size_t i = 0; i < count; i++) {
            places[(from[i].depth - least) >> shift & mask]++;
        }
        for (uint32_t i = 0, place = 0; i <= mask; i++) {
            const uint32_t size = places[i];
            places[i] = place;
            place += size;
        }
        for (size_t i = 0; i < count; i++) {
            to[places[(from[i].depth - least) >> shift & mask]++] = from[i];
        }
        rst_splat_entry *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

const rst_splat_entry *rst_splat_bins_sort(const rst_splat_bins *bins, size_t column, size_t row,
                                           int worker, size_t *count)
{
    const size_t at = cell(bins, column, row);
    const size_t start = ((const uint32_t *)bins->buffers->starts.data)[at];
    *count = slice_grid(bins, bins->slices - 1)[at] - start;
    rst_splat_entry *room = bins->buffers->sorting.data;
    return sort((rst_splat_entry *)bins->buffers->entries.data + start,
                room + (bins->sorts_by_worker ? (size_t)worker * bins->longest : start), *count);
}
