/* A tile's buffers: clears them, opens them for drawing, and moves them to and from the caller's
 * memory. A clear only sets a flag, and a buffer that no triangle needs is never opened. */
#include "raster/sample_color.h"
#include "raster/tile.h"
#include "texture/half.h"

static vmask lanes_in_area(const raster_tile *tile, size_t block)
{
    rst_rect area = tile->area;
    return not_negative(pixels_outside(block_pixels(tile, block), area.left | area.top << 16,
                                       (area.right - 1) | (area.bottom - 1) << 16));
}

/* What must outlast the tile lies in the device's storage, and the rest in the worker's cache. */
static vint *buffer_memory(raster_tile *tile, sample_buffer buffer)
{
    const raster_device *raster = tile->raster;
    const raster_target *target = tile->target;
    if (buffer == BUFFER_COLOR && target->pixels_are_samples) {
        return tile->pixels;
    }
    if (target->persists[buffer] || raster->spills) {
        const rst_rect tiles = target->persists[buffer]
                                   ? (rst_rect){0, 0, target->tiles_across, target->tiles_down}
                                   : raster->tiles;
        const int index = (tile->top / TILE_SIZE - tiles.top) * (tiles.right - tiles.left) +
                          tile->left / TILE_SIZE - tiles.left;
        return (vint *)((char *)raster->storage[buffer].data +
                        (size_t)index * buffer_bytes(target, buffer));
    }
    char *memory = tile->worker->tile_samples.data;
    for (sample_buffer before = 0; before < buffer; before++) {
        if (raster->is_used[before] && !target->persists[before]) {
            memory += buffer_bytes(target, before);
        }
    }
    return (vint *)memory;
}

static size_t block_vectors(const raster_tile *tile, sample_buffer buffer)
{
    return (size_t)RST_MAX(tile->target->vectors[buffer], 1);
}

/* A buffer's vectors repeat four words, of which some may be the same. */
static void fill(vint *vectors, size_t count, const uint32_t words[4], int32_t sign)
{
    const vint values[4] = {vi_splat((int32_t)words[0] ^ sign), vi_splat((int32_t)words[1] ^ sign),
                            vi_splat((int32_t)words[2] ^ sign), vi_splat((int32_t)words[3] ^ sign)};
    for (size_t i = 0; i < count; i += 4) {
        RST_UNROLL
        for (size_t k = 0; k < 4; k++) {
            vi_store(vectors + i + k, values[k]);
        }
    }
}

static int32_t buffer_sign(const raster_tile *tile, sample_buffer buffer)
{
    return buffer == BUFFER_DEPTH ? tile->contents->depth_sign : 0;
}

static vint *open_buffer(raster_tile *tile, sample_buffer buffer)
{
    tile_contents *contents = tile->contents;
    vint *vectors = buffer_memory(tile, buffer);
    if (contents->is_clear[buffer]) {
        fill(vectors, BLOCKS * block_vectors(tile, buffer), contents->cleared[buffer],
             buffer_sign(tile, buffer));
        contents->is_clear[buffer] = false;
    }
    return vectors;
}

static void clear_buffer(raster_tile *tile, sample_buffer buffer, const uint32_t words[4])
{
    tile_contents *contents = tile->contents;
    const size_t size = sizeof contents->cleared[buffer];
    if (!tile->target->persists[buffer] || rst_rect_equal(tile->area, whole_tile_area(tile))) {
        contents->is_clear[buffer] = true;
        memcpy(contents->cleared[buffer], words, size);
        return;
    }
    if (!tile->target->vectors[buffer] ||
        (contents->is_clear[buffer] && memcmp(contents->cleared[buffer], words, size) == 0)) {
        return;
    }
    if (buffer == BUFFER_DEPTH && contents->is_clear[buffer]) {
        contents->depth_sign = rst_bits_float(words[0]) <= 0 ? INT32_MIN : 0;
    }
    const size_t per_block = block_vectors(tile, buffer);
    const int32_t sign = buffer_sign(tile, buffer);
    vint *vectors = open_buffer(tile, buffer);
    for (size_t block = 0; block < BLOCKS; block++) {
        vmask lanes = lanes_in_area(tile, block);
        for (size_t i = 0; i < per_block; i++, vectors++) {
            vi_store(vectors,
                     vi_select(lanes, vi_splat((int32_t)words[i % 4] ^ sign), vi_load(vectors)));
        }
    }
}

static void clear_to_word(raster_tile *tile, sample_buffer buffer, uint32_t word)
{
    clear_buffer(tile, buffer, (const uint32_t[]){word, word, word, word});
}

/* To the floats, if there are any. */
static void clear_color(raster_tile *tile, uint32_t argb, const float *rgba)
{
    const raster_target *target = tile->target;
    vint vectors[4];
    if (rgba) {
        words_from_floats(target->color,
                          (const vfloat[]){vf_splat(rgba[0]), vf_splat(rgba[1]), vf_splat(rgba[2]),
                                           vf_splat(rgba[3])},
                          vectors);
    } else {
        words_from_bytes(target, vi_splat((int32_t)argb), vectors);
    }
    if (target->premultiplied) {
        premultiply_words(target->color, vectors);
    }
    uint32_t words[4];
    for (size_t i = 0; i < 4; i++) {
        words[i] = (uint32_t)vectors[i % target->color][0];
    }
    clear_buffer(tile, BUFFER_COLOR, words);
}

void RST_KERNEL(rst_tile_begin_pass)(raster_tile *tile)
{
    const raster_target *target = tile->target;
    const rst_clear *clear = &tile->raster->pass.clear;
    tile_contents *contents = tile->contents;
    contents->pass = tile->raster->pass_number;
    contents->was_output = false;
    contents->color_is_outside = clear->keep_color && !target->desc.hdr;
    contents->depth_is_outside = clear->keep_depth && target->desc.depth_texture;
    contents->color_changed = target->color && !contents->color_is_outside;
    contents->depth_changed = !clear->keep_depth;
    contents->planes_changed = true;
    if (!clear->keep_depth) {
        clear_to_word(tile, BUFFER_DEPTH, rst_float_bits(clear->depth));
    }
    if (!clear->keep_depth || !target->persists[BUFFER_TOLERANCE]) {
        clear_to_word(tile, BUFFER_TOLERANCE, 0);
    }
    if (!clear->keep_stencil) {
        clear_to_word(tile, BUFFER_STENCIL, clear->stencil);
    }
    if (!clear->keep_color || !target->persists[BUFFER_OUTPUTS]) {
        clear_to_word(tile, BUFFER_OUTPUTS, 0);
    }
    if (!clear->keep_color && target->color) {
        clear_color(tile, clear->color, clear->has_float_color ? clear->float_color : NULL);
    }
}

void RST_KERNEL(rst_tile_clear)(raster_tile *tile, const raster_state *state, const float *vertex)
{
    tile_contents *contents = tile->contents;
    if (state->writes_color) {
        clear_color(tile, rst_float_bits(vertex[VERTEX_COLORS / 4]),
                    state->shade ? vertex + state->varying_offset / 4 : NULL);
        contents->color_is_outside = false;
        contents->color_changed = true;
        tile->colors = NULL;
    }
    if (state->coverage.depth_writes) {
        clear_to_word(tile, BUFFER_DEPTH, rst_float_bits(vertex[2]));
        contents->depth_is_outside = tile->depths_are_open = false;
        contents->depth_changed = contents->planes_changed = true;
    }
    if (state->coverage.features & COVER_STENCIL) {
        clear_to_word(tile, BUFFER_STENCIL, state->given.stencil.reference);
        tile->stencils = NULL;
    }
}

/* Depth and stencil. */

/* Sets all samples of the pixels in the area. */
static void load_plane(raster_tile *tile, sample_buffer buffer, raster_rows rows, bool keeps_rest)
{
    const size_t samples = (size_t)tile->target->samples;
    const int32_t sign = buffer_sign(tile, buffer);
    const int32_t bits = buffer == BUFFER_STENCIL ? 255 : -1;
    tile->contents->is_clear[buffer] &= keeps_rest;
    vint *vectors = open_buffer(tile, buffer);
    RST_KERNEL(rst_tile_read_rows)(tile, (tile_words){tile->loaded, 1, 1}, rows);
    for (size_t block = 0; block < BLOCKS; block++) {
        vmask lanes = keeps_rest ? lanes_in_area(tile, block) : vm_from_bits(RST_ALL_LANES);
        for (size_t s = 0; s < samples; s++, vectors++) {
            vi_store(vectors,
                     vi_select(lanes, (tile->loaded[block] & bits) ^ sign, vi_load(vectors)));
        }
    }
}

static void open_depths(raster_tile *tile, bool greater_is_nearer)
{
    tile_contents *contents = tile->contents;
    float farthest = __builtin_inff();
    if (contents->is_clear[BUFFER_DEPTH] || contents->depth_is_outside) {
        contents->depth_sign = greater_is_nearer ? INT32_MIN : 0;
    }
    if (contents->depth_is_outside) {
        const rst_rect area = tile->area;
        tile->area = whole_tile_area(tile);
        load_plane(tile, BUFFER_DEPTH, tile->target->depth_texels, false);
        tile->area = area;
        contents->depth_is_outside = false;
    } else if (contents->is_clear[BUFFER_DEPTH]) {
        farthest =
            rst_bits_float(contents->cleared[BUFFER_DEPTH][0] ^ (uint32_t)contents->depth_sign);
    }
    tile->depths = (vfloat *)open_buffer(tile, BUFFER_DEPTH);
    tile->depth_sign = contents->depth_sign;
    reset_hi_z(tile, farthest);
    tile->depths_are_open = true;
}

/* Colour. */

static tile_words pixel_layout(const raster_target *target, vint *blocks)
{
    const size_t words = (size_t)target->pixel_words;
    return (tile_words){blocks, words, words, target->desc.format == RST_FORMAT_RGBA8};
}

/* The words of a sample that shows these pixels. */
static void words_from_pixels(const raster_target *target, const vint *pixels, vint words[4])
{
    if (target->color == COLOR_LINEAR) {
        words_from_bytes(target, pixels[0], words);
        premultiply_words(COLOR_LINEAR, words);
    } else if (target->pixel_words == 2) {
        for (int i = 0; i < 4; i++) {
            words[i] = (vint)vf_from_half(pixels[i / 2], i % 2);
        }
    } else {
        memcpy(words, pixels, (size_t)target->pixel_words * sizeof *pixels);
    }
}

/* Stored samples hold more than the pixels do, and count wherever they still show the same pixel.
 * Elsewhere the caller has drawn on the pixels, which then count instead. */
static void merge_pixels(raster_tile *tile)
{
    const raster_target *target = tile->target;
    const size_t per_block = block_vectors(tile, BUFFER_COLOR);
    const size_t pixel_words = (size_t)target->pixel_words;
    const bool has_samples = target->persists[BUFFER_COLOR];
    if (has_samples) {
        RST_KERNEL(rst_tile_resolve)(tile, tile->colors, BLOCKS, tile->pixels);
    }
    RST_KERNEL(rst_tile_read_rows)(tile, pixel_layout(target, tile->loaded), pixel_rows(target));
    for (size_t block = 0; block < BLOCKS; block++) {
        const vint *loaded = &tile->loaded[block * pixel_words];
        vmask changed = vm_from_bits(RST_ALL_LANES);
        if (has_samples) {
            vint differences = vi_splat(0);
            for (size_t i = 0; i < pixel_words; i++) {
                differences |= loaded[i] ^ tile->pixels[block * pixel_words + i];
            }
            changed =
                vm_and(vm_not(vi_equal(differences, vi_splat(0))), lanes_in_area(tile, block));
        }
        if (vm_any(changed)) {
            vint words[4];
            words_from_pixels(target, loaded, words);
            vint *stored = &tile->colors[block * per_block];
            for (size_t i = 0; i < per_block; i++) {
                stored[i] = vi_select(changed, words[i & (target->color - 1)], stored[i]);
            }
        }
    }
}

static void open_colors(raster_tile *tile)
{
    const raster_target *target = tile->target;
    tile_contents *contents = tile->contents;
    if (contents->color_is_outside && !target->persists[BUFFER_COLOR]) {
        contents->is_clear[BUFFER_COLOR] = false;
    }
    tile->colors = open_buffer(tile, BUFFER_COLOR);
    if (contents->color_is_outside && target->pixels_are_samples) {
        RST_KERNEL(rst_tile_read_rows)
        (tile, pixel_layout(target, tile->colors), pixel_rows(target));
    } else if (contents->color_is_outside) {
        merge_pixels(tile);
    }
    contents->color_is_outside = false;
    contents->color_changed = true;
}

void RST_KERNEL(rst_tile_open_buffers)(raster_tile *tile, const raster_state *state)
{
    const coverage_state *coverage = &state->coverage;
    if (!tile->depths_are_open &&
        (coverage->depth_passes != PASS_ALWAYS || coverage->depth_writes ||
         coverage->features & COVER_TOLERANCE)) {
        open_depths(tile, state->greater_is_nearer);
    }
    tile->contents->depth_changed |= coverage->depth_writes;
    tile->contents->planes_changed = true;
    if (!tile->stencils && coverage->features & COVER_STENCIL) {
        tile->stencils = open_buffer(tile, BUFFER_STENCIL);
    }
    if (!tile->tolerances && coverage->features & COVER_TOLERANCE) {
        tile->tolerances = (vfloat *)open_buffer(tile, BUFFER_TOLERANCE);
    }
    if (!tile->colors && state->writes_color) {
        open_colors(tile);
    }
    if (!tile->outputs && state->writes_outputs) {
        tile->outputs = open_buffer(tile, BUFFER_OUTPUTS);
    }
}

/* Output. */

static void output_cleared_color(raster_tile *tile)
{
    const raster_target *target = tile->target;
    vint samples[4 * COLOR_FLOAT];
    vint resolved[4];
    fill(samples, RST_COUNT(samples), tile->contents->cleared[BUFFER_COLOR], 0);
    RST_KERNEL(rst_tile_resolve)(tile, samples, 1, resolved);
    if (target->desc.format == RST_FORMAT_RGBA8) {
        resolved[0] = swap_red_and_blue(resolved[0]);
    }
    uint32_t pixel[4];
    for (int i = 0; i < 4; i++) {
        pixel[i] = (uint32_t)resolved[i % target->pixel_words][0];
    }
    RST_KERNEL(rst_tile_fill_rows)(tile, pixel, (size_t)target->pixel_words, pixel_rows(target));
}

static void output_color(raster_tile *tile)
{
    const raster_target *target = tile->target;
    tile_contents *contents = tile->contents;
    if (contents->is_clear[BUFFER_COLOR] && !target->desc.tone_map.uses_position) {
        output_cleared_color(tile);
    } else {
        const vint *colors = open_buffer(tile, BUFFER_COLOR);
        if (!target->pixels_are_samples) {
            const size_t rows = (size_t)(tile->area.bottom + BLOCK_HEIGHT - 1) / BLOCK_HEIGHT;
            RST_KERNEL(rst_tile_resolve)(tile, colors, rows * BLOCK_COLUMNS, tile->pixels);
        }
        RST_KERNEL(rst_tile_write_rows)
        (tile, pixel_layout(target, tile->pixels), pixel_rows(target));
    }
    contents->color_is_outside = target->pixels_are_samples;
    contents->color_changed = false;
    contents->was_output = true;
}

static void output_plane(raster_tile *tile, const raster_plane *plane, raster_rows rows,
                         bool to_texture)
{
    const tile_contents *contents = tile->contents;
    const size_t count = (size_t)plane->count;
    if (contents->is_clear[plane->buffer]) {
        const vfloat value = (vfloat)vi_splat((int32_t)contents->cleared[plane->buffer][0]);
        const uint32_t word = (uint32_t)((vint)(to_texture ? depth_texel(value) : value))[0];
        RST_KERNEL(rst_tile_fill_rows)
        (tile, (const uint32_t[]){word, word, word, word}, count, rows);
        return;
    }
    tile_words from = {buffer_memory(tile, plane->buffer) + plane->first,
                       block_vectors(tile, plane->buffer), count};
    if (count == 1) {
        const int32_t sign = buffer_sign(tile, plane->buffer);
        for (size_t block = 0; block < BLOCKS; block++) {
            vfloat value = (vfloat)(vi_load(from.first + block * from.per_block) ^ sign);
            value = plane->buffer == BUFFER_DEPTH ? value + 0.0f : value; /* -0 and 0 tie */
            tile->loaded[block] = (vint)(to_texture ? depth_texel(value) : value);
        }
        from = (tile_words){tile->loaded, 1, 1};
    }
    RST_KERNEL(rst_tile_write_rows)(tile, from, rows);
}

/* Most of a shadow map is often empty, and was so in the frame before. */
static void output_depth_texture(raster_tile *tile)
{
    tile_contents *contents = tile->contents;
    const bool is_clear = contents->is_clear[BUFFER_DEPTH];
    const uint32_t word = contents->cleared[BUFFER_DEPTH][0];
    contents->depth_changed = false;
    if (is_clear && contents->texels_are_clear && contents->texel == word) {
        return;
    }
    output_plane(tile, &tile->target->planes[__builtin_ctz(RST_PLANE_DEPTH)],
                 tile->target->depth_texels, true);
    contents->texels_are_clear = is_clear && rst_rect_equal(tile->area, whole_tile_area(tile));
    contents->texel = word;
    contents->was_output = true;
}

void RST_KERNEL(rst_tile_output)(raster_tile *tile)
{
    const raster_target *target = tile->target;
    tile_contents *contents = tile->contents;
    const bool finishes = tile->raster->end_order == ALL_ORDERS;
    if (contents->color_changed && (finishes || (target->pixels_are_samples && tile->colors))) {
        output_color(tile);
    }
    if (finishes && contents->depth_changed && target->desc.depth_texture) {
        output_depth_texture(tile);
    }
    if (finishes && contents->planes_changed && target->has_arrays) {
        if (contents->depth_is_outside && target->desc.depths) {
            open_depths(tile, false);
        }
        for (const raster_plane *plane = target->planes; plane < target->planes + PLANE_COUNT;
             plane++) {
            if (plane->output.start) {
                output_plane(tile, plane, plane->output, false);
            }
        }
        contents->planes_changed = false;
    }
}

void RST_KERNEL(rst_tile_copy_plane)(raster_tile *tile, const plane_copy *copy)
{
    if (copy->writes_plane) {
        load_plane(tile, copy->plane->buffer, copy->rows, true);
    } else {
        output_plane(tile, copy->plane, copy->rows, false);
    }
}
