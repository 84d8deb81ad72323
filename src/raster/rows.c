/* Copies between a tile's blocks and rows of pixels in the caller's memory. */
#include "raster/color.h"
#include "raster/tile.h"

/* The rows of one row of blocks, with room for a load or store that overshoots. */
typedef struct row_strip {
    uint32_t rows[BLOCK_HEIGHT][TILE_SIZE * RST_MAX_EXTRA_OUTPUTS + 4];
} row_strip;

static char *area_row(const raster_tile *tile, raster_rows rows, size_t words, int32_t y)
{
    return rows.start + (tile->top + y - rows.top) * rows.row_bytes +
           (ptrdiff_t)(tile->left + tile->area.left - rows.left) * (ptrdiff_t)(4 * words);
}

void RST_KERNEL(rst_tile_prefetch_pixels)(raster_tile *tile)
{
    const size_t words = (size_t)tile->target->pixel_words;
    const size_t row_bytes = TILE_SIZE * words * sizeof(uint32_t);
    const int32_t end = RST_MIN(tile->prefetched_rows + 4, tile->area.bottom);

    /* A pass that keeps the colour has read these already, and will soon read the next tile's. */
    const size_t distance =
        tile->raster->pass.clear.keep_color && !tile->target->desc.hdr ? row_bytes : 0;
    for (; words && tile->prefetched_rows < end; tile->prefetched_rows++) {
        rst_prefetch(area_row(tile, pixel_rows(tile->target), words, tile->prefetched_rows),
                     distance, row_bytes + RST_CACHE_LINE, true);
    }
}

/* Where a row starts. */
static char *first_group(tile_words blocks, int32_t y)
{
    return (char *)&blocks.first[(size_t)(y / BLOCK_HEIGHT * BLOCK_COLUMNS) * blocks.per_block] +
           y % BLOCK_HEIGHT * 16;
}

RST_INLINE void write_single_words(const raster_tile *tile, tile_words from, raster_rows rows)
{
    const rst_rect area = tile->area;
    const size_t width = (size_t)(area.right - area.left);
    const size_t block_bytes = from.per_block * sizeof(vint);
    for (int32_t y = area.top; y < area.bottom; y++) {
        uint32_t whole_row[TILE_SIZE];
        const char *groups = first_group(from, y);
        char *to = width == TILE_SIZE ? area_row(tile, rows, 1, y) : (char *)whole_row;
        RST_UNROLL
        for (size_t i = 0; i < TILE_SIZE / RST_LANES; i++) {
            vint pixels = vi_load_groups(
                (vaddresses){groups + i * RST_GROUPS * block_bytes, block_bytes / 4}, 0);
            vi_store(to + i * sizeof(vint), from.swaps ? swap_red_and_blue(pixels) : pixels);
        }
        if (width < TILE_SIZE) {
            memcpy(area_row(tile, rows, 1, y), whole_row + area.left, width * 4);
        }
    }
}

/* Four words at a time. Those past the last spill into the next pixel, which is written later. */
static void interleave_blocks(row_strip *strip, const vint *blocks, tile_words layout)
{
    for (size_t column = 0; column < BLOCK_COLUMNS; column++, blocks += layout.per_block) {
        for (size_t word = rst_round_up(layout.count, 4); word > 0;) {
            word -= 4;
            vfloat records[4];
            RST_UNROLL
            for (size_t i = 0; i < 4; i++) {
                records[i] = vf_load(&blocks[RST_MIN(word + i, layout.count - 1)]);
            }
            vf_transpose4(records);
            RST_UNROLL
            for (size_t i = 0; i < 4; i++) {
                vi_store_groups(&strip->rows[0][(4 * column + i) * layout.count + word],
                                sizeof strip->rows[0], (vint)records[i]);
            }
        }
    }
}

void RST_KERNEL(rst_tile_write_rows)(const raster_tile *tile, tile_words from, raster_rows rows)
{
    const rst_rect area = tile->area;
    if (from.count == 1 && from.per_block == 1) {
        write_single_words(tile, (tile_words){from.first, 1, 1, from.swaps}, rows);
        return;
    }
    row_strip strip;
    for (int32_t y = area.top; y < area.bottom; y++) {
        if (y == area.top || y % BLOCK_HEIGHT == 0) {
            interleave_blocks(&strip, (const vint *)first_group(from, y - y % BLOCK_HEIGHT), from);
        }
        memcpy(area_row(tile, rows, from.count, y),
               &strip.rows[y % BLOCK_HEIGHT][area.left * from.count],
               (size_t)(area.right - area.left) * from.count * 4);
    }
}

void RST_KERNEL(rst_tile_read_rows)(const raster_tile *tile, tile_words to, raster_rows rows)
{
    const rst_rect area = tile->area;
    const size_t width = (size_t)(area.right - area.left);
    const size_t block_bytes = to.per_block * sizeof(vint);
    uint32_t row[TILE_SIZE * 4 + 4];
    if (width < TILE_SIZE || area.bottom - area.top < TILE_SIZE) {
        memset(to.first, 0, BLOCKS * block_bytes);
    }
    memset(row, 0, (TILE_SIZE * to.count + 4) * sizeof *row);
    for (int32_t y = area.top; y < area.bottom; y++) {
        const char *from = area_row(tile, rows, to.count, y);
        if (width < TILE_SIZE || to.count > 1) {
            memcpy(row + area.left * to.count, from, width * to.count * 4);
            from = (const char *)row;
        }
        char *groups = first_group(to, y);
        for (size_t i = 0; i < TILE_SIZE / RST_LANES; i++, groups += RST_GROUPS * block_bytes) {
            if (to.count == 1) {
                vint pixels = vi_load(from + i * sizeof(vint));
                vi_store_groups(groups, block_bytes, to.swaps ? swap_red_and_blue(pixels) : pixels);
                continue;
            }
            vfloat words[4];
            vf_load_records(words, (vaddresses){from + i * to.count * sizeof(vint), to.count * 4});
            for (size_t k = 0; k < to.count; k++) {
                vi_store_groups(groups + k * sizeof(vint), block_bytes, (vint)words[k]);
            }
        }
    }
}

void RST_KERNEL(rst_tile_fill_rows)(const raster_tile *tile, const uint32_t pixel[4], size_t words,
                                    raster_rows rows)
{
    const size_t row_bytes = (size_t)(tile->area.right - tile->area.left) * words * 4;
    uint32_t lanes[RST_LANES];
    for (size_t i = 0; i < RST_LANES; i++) {
        lanes[i] = pixel[i % 4];
    }
    const vint pixels = vi_load(lanes);
    for (int32_t y = tile->area.top; y < tile->area.bottom; y++) {
        char *row = area_row(tile, rows, words, y);
        size_t at = 0;
        for (; at + sizeof pixels <= row_bytes; at += sizeof pixels) {
            vi_store(row + at, pixels);
        }
        for (; at < row_bytes; at += 4) {
            memcpy(row + at, &pixel[at / 4 % 4], 4);
        }
    }
}
