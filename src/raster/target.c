/* Moves a tile between the caller's pixels and its own samples, and clears it. */
#include "raster/color.h"
#include "raster/tile.h"

static bool area_is_whole(const raster_tile *tile)
{
    const rst_raster_desc *desc = &tile->raster->desc;
    rst_rect whole = {0, 0, RST_MIN(TILE_SIZE, desc->width - tile->left),
                      RST_MIN(TILE_SIZE, desc->height - tile->top)};
    return rst_rect_equal(tile->area, whole);
}

static void fill(void *vectors, size_t count, vint value)
{
    for (size_t i = 0; i < count; i++) {
        vi_store((vint *)vectors + i, value);
    }
}

static vmask lanes_in_area(const raster_tile *tile, size_t block)
{
    rst_rect area = tile->area;
    return pixels_within(block_pixels(tile, block), area.left | area.top << 16,
                         (area.right - 1) | (area.bottom - 1) << 16);
}

/* Sets the area's lanes in each block's vectors, which repeat `values`. */
static void fill_area(const raster_tile *tile, void *vectors, size_t per_block, const vint *values,
                      size_t value_count)
{
    for (size_t block = 0; block < BLOCKS; block++) {
        vmask lanes = lanes_in_area(tile, block);
        for (size_t i = 0; i < per_block; i++) {
            void *at = (vint *)vectors + block * per_block + i;
            vi_store(at, vi_select(lanes, values[i % value_count], vi_load(at)));
        }
    }
}

void RST_KERNEL(rst_tile_open_depths)(raster_tile *tile)
{
    tile_contents *contents = tile->contents;
    if (contents->depth_is_clear) {
        fill(tile->depths, (size_t)BLOCKS * tile->raster->samples, (vint)vf_splat(contents->depth));
    }
    fill(tile->hi_z, BLOCKS / RST_LANES,
         (vint)vf_splat(contents->depth_is_clear ? contents->depth : __builtin_inff()));
    contents->depth_is_clear = false;
    tile->depths_are_open = true;
}

void RST_KERNEL(rst_tile_clear_depths)(raster_tile *tile)
{
    float depth = tile->raster->pass.clear.depth;
    if (area_is_whole(tile)) {
        tile->contents->depth_is_clear = true;
        tile->contents->depth = depth;
        return;
    }
    vint value = (vint)vf_splat(depth);
    RST_KERNEL(rst_tile_open_depths)(tile);
    fill_area(tile, tile->depths, (size_t)tile->raster->samples, &value, 1);
    tile->depths_are_open = false; /* `hi_z` is out of date */
}

/* The words of one sample that shows these pixels. */
RST_INLINE void pixels_to_words(vint argb, bool wide, vint words[2])
{
    words[0] = words[1] = argb;
    if (wide) {
        vcolor color = color_premultiply(color_linearize(argb));
        words[0] = (vint)color.blue_red;
        words[1] = (vint)color.green_alpha;
    }
}

RST_INLINE vint average_bytes(const vint *samples)
{
    vcolor sum = color_gray(vs_splat(2));
    RST_UNROLL
    for (int s = 0; s < 4; s++) {
        sum = color_add(sum, color_unpack(samples[s]));
    }
    return color_pack((vcolor){sum.blue_red >> 2, sum.green_alpha >> 2});
}

RST_INLINE vint average_wide(const vint *words, size_t samples)
{
    vuint sums[4] = {{0}};
    for (size_t s = 0; s < samples; s++) {
        sums[0] += (vuint)words[2 * s] >> 16;
        sums[1] += (vuint)words[2 * s + 1] & 0xffff;
        sums[2] += (vuint)words[2 * s] & 0xffff;
        sums[3] += (vuint)words[2 * s + 1] >> 16;
    }
    vmask empty = vi_equal((vint)sums[3], vi_splat(0));
    if (vm_all(empty)) {
        return vi_splat(0);
    }
    vfloat alpha = vf_from_int((vint)sums[3]);
    vfloat per_alpha = vf_select(empty, vf_splat(0), 1.0f / alpha);
    vfloat rgba[4];
    RST_UNROLL
    for (size_t i = 0; i < 3; i++) {
        rgba[i] = vf_min(vf_from_int((vint)sums[i]) * per_alpha, vf_splat(1));
    }
    rgba[3] = alpha * (1.0f / (65535.0f * (float)samples));
    encode_srgb(rgba);
    return color_pack(color_from_floats(rgba, false));
}

RST_INLINE vint words_to_pixels(const vint *words, size_t samples, bool wide)
{
    if (wide) {
        return samples == 1 ? average_wide(words, 1) : average_wide(words, 4);
    }
    return samples == 1 ? words[0] : average_bytes(words);
}

static char *area_row(const raster_tile *tile, int32_t y)
{
    const rst_raster_desc *desc = &tile->raster->desc;
    return (char *)desc->pixels + (tile->top + y) * desc->row_bytes +
           (ptrdiff_t)(tile->left + tile->area.left) * 4;
}

void RST_KERNEL(rst_tile_prefetch_pixels)(raster_tile *tile)
{
    const int32_t end = RST_MIN(tile->prefetched_rows + 4, tile->area.bottom);
    for (; tile->prefetched_rows < end; tile->prefetched_rows++) {
        rst_prefetch(area_row(tile, tile->prefetched_rows), 0,
                     TILE_SIZE * sizeof(uint32_t) + RST_CACHE_LINE, true);
    }
}

/* Where row y starts in tile->bytes. */
static char *block_row(raster_tile *tile, int32_t y)
{
    return (char *)&tile->bytes[y / BLOCK_HEIGHT * BLOCK_COLUMNS] + y % BLOCK_HEIGHT * 16;
}

static void write_pixels(raster_tile *tile)
{
    const rst_rect area = tile->area;
    const bool swap = tile->raster->desc.format == RST_FORMAT_RGBA8;
    const size_t width = (size_t)(area.right - area.left);
    for (int32_t y = area.top; y < area.bottom; y++) {
        uint32_t whole_row[TILE_SIZE];
        const char *from = block_row(tile, y);
        char *to = width == TILE_SIZE ? area_row(tile, y) : (char *)whole_row;
        RST_UNROLL
        for (size_t i = 0; i < TILE_SIZE / RST_LANES; i++) {
            vint pixels = vi_load_groups(
                (vaddresses){from + i * RST_GROUPS * sizeof(vint), sizeof(vint) / 4}, 0);
            vi_store(to + i * sizeof(vint), swap ? swap_red_and_blue(pixels) : pixels);
        }
        if (width < TILE_SIZE) {
            memcpy(area_row(tile, y), whole_row + area.left, width * 4);
        }
    }
}

static void read_pixels(raster_tile *tile)
{
    const rst_rect area = tile->area;
    const bool swap = tile->raster->desc.format == RST_FORMAT_RGBA8;
    uint32_t whole_row[TILE_SIZE] = {0};
    fill(tile->bytes, BLOCKS, vi_splat(0));
    for (int32_t y = area.top; y < area.bottom; y++) {
        memcpy(whole_row + area.left, area_row(tile, y), (size_t)(area.right - area.left) * 4);
        for (size_t i = 0; i < TILE_SIZE / RST_LANES; i++) {
            vint pixels = vi_load(whole_row + i * RST_LANES);
            vi_store_groups(block_row(tile, y) + i * RST_GROUPS * sizeof(vint), sizeof(vint),
                            swap ? swap_red_and_blue(pixels) : pixels);
        }
    }
}

/* Stored samples hold more than the pixels do, and count wherever they still show the same pixel.
 * Elsewhere the caller has drawn on the pixels, which then count instead. */
static void merge_pixels(raster_tile *tile)
{
    const size_t samples = (size_t)tile->raster->desc.samples;
    const size_t word_count = (size_t)tile->raster->color_words;
    const bool wide = tile->raster->desc.linear;
    for (size_t block = 0; block < BLOCKS; block++) {
        vint *stored = &tile->colors[block * samples * word_count];
        vmask same = vi_equal(words_to_pixels(stored, samples, wide), tile->bytes[block]);
        vmask changed = vm_and(vm_not(same), lanes_in_area(tile, block));
        if (vm_any(changed)) {
            vint words[2];
            pixels_to_words(tile->bytes[block], wide, words);
            for (size_t i = 0; i < samples * word_count; i++) {
                stored[i] = vi_select(changed, words[i & 1], stored[i]);
            }
        }
    }
}

static void mark_cleared(raster_tile *tile)
{
    tile->contents->color_is_clear = true;
    tile->contents->color = tile->raster->pass.clear.color;
}

void RST_KERNEL(rst_tile_load_colors)(raster_tile *tile)
{
    const raster_device *raster = tile->raster;
    const rst_clear *clear = &raster->pass.clear;
    const size_t per_block = (size_t)raster->desc.samples * raster->color_words;
    const bool whole = area_is_whole(tile);
    vint words[2];
    if (!clear->keep_color && whole) {
        mark_cleared(tile);
    }
    if (tile->contents->color_is_clear) {
        pixels_to_words(vi_splat((int32_t)tile->contents->color), raster->desc.linear, words);
        for (size_t i = 0; i < BLOCKS * per_block; i += 2) {
            tile->colors[i] = words[0];
            tile->colors[i + 1] = words[1];
        }
        fill(tile->outputs, (size_t)BLOCKS * raster->output_count, vi_splat(0));
        tile->contents->color_is_clear = false;
    }
    if (clear->keep_color) {
        read_pixels(tile);
        if (raster->colors) {
            merge_pixels(tile);
        }
    } else if (!whole) {
        const vint zero = vi_splat(0);
        pixels_to_words(vi_splat((int32_t)clear->color), raster->desc.linear, words);
        fill_area(tile, tile->colors, per_block, words, 2);
        fill_area(tile, tile->outputs, (size_t)raster->output_count, &zero, 1);
    }
}

void RST_KERNEL(rst_tile_store_colors)(raster_tile *tile)
{
    const raster_device *raster = tile->raster;
    const size_t samples = (size_t)raster->desc.samples;
    const size_t per_block = samples * raster->color_words;
    const bool wide = raster->desc.linear;
    const vint *colors = tile->colors;
    for (size_t block = 0; per_block > 1 && block < BLOCKS; block++) {
        tile->bytes[block] = words_to_pixels(&colors[block * per_block], samples, wide);
    }
    write_pixels(tile);
}

void RST_KERNEL(rst_tile_clear_colors)(raster_tile *tile)
{
    const raster_device *raster = tile->raster;
    if (!area_is_whole(tile)) {
        RST_KERNEL(rst_tile_load_colors)(tile);
        RST_KERNEL(rst_tile_store_colors)(tile);
        return;
    }
    mark_cleared(tile);
    vint words[2];
    pixels_to_words(vi_splat((int32_t)raster->pass.clear.color), raster->desc.linear, words);
    vint pixels = words_to_pixels(words, 1, raster->desc.linear);
    pixels = raster->desc.format == RST_FORMAT_RGBA8 ? swap_red_and_blue(pixels) : pixels;
    const size_t row_bytes = (size_t)tile->area.right * 4;
    for (int32_t y = 0; y < tile->area.bottom; y++) {
        char *row = area_row(tile, y);
        size_t at = 0;
        for (; at + sizeof pixels <= row_bytes; at += sizeof pixels) {
            vi_store(row + at, pixels);
        }
        for (int32_t pixel = pixels[0]; at < row_bytes; at += sizeof pixel) {
            memcpy(row + at, &pixel, sizeof pixel);
        }
    }
}
