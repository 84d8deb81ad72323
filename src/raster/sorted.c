/* Order-independent transparency: an A-buffer (Carpenter, 1984) that is sorted before it is shaded.
 *
 * Once the rest of a tile is drawn, the waiting triangles are rasterized into spans. In each block
 * and sample, every lane stacks its fragments, and a sorting network orders all stacks at once from
 * far to near. Layer k of the stacks is then a visibility buffer, so the layers are shaded and
 * blended one after another like any other. No colours are stored, and no fragment is dropped: a
 * tile with too many spans is done in parts. */
#include "raster/tile.h"

#include <float.h>

enum {
    LEAST_SPAN_LIMIT = 16384
};

typedef struct sorted_triangle {
    raster_entry entry;
    float x, y, z, z_dx, z_dy; /* its depth plane, with the sign that makes greater farther */
    float sample_step;         /* in pixels, for a unit of sample_x and sample_y */
    int32_t visibility_id;
    uint32_t generation; /* of the visibility buffer in which that id holds */
} sorted_triangle;

typedef struct sorted_span {
    uint32_t triangle;
    uint16_t block;
    uint16_t samples[MAX_SAMPLES];
} sorted_span;

/* A block's stacks: vectors of triangle numbers, by layer and then sample. */
typedef struct block_stacks {
    size_t block, first_vector, layer_count;
} block_stacks;

static bool reserve(raster_tile *tile, rst_buffer *buffer, size_t count, size_t size)
{
    const uint64_t bytes = buffer->size + (uint64_t)count * size;
    return bytes <= buffer->capacity ||
           rst_raster_grow_sorting(tile->raster, tile->worker, buffer, bytes);
}

void RST_KERNEL(rst_tile_add_sorted)(raster_tile *tile, const raster_entry *entry)
{
    rst_buffer *buffer = &tile->worker->sorting[SORT_TRIANGLES];
    if (reserve(tile, buffer, 1, sizeof(sorted_triangle))) {
        ((sorted_triangle *)((char *)buffer->data + buffer->size))->entry = *entry;
        buffer->size += sizeof(sorted_triangle);
    }
}

/* Rasterizing. */

static size_t collected_spans(const raster_tile *tile)
{
    return tile->worker->sorting[SORT_SPANS].size / sizeof(sorted_span);
}

void RST_KERNEL(rst_tile_collect_spans)(raster_tile *tile)
{
    rst_buffer *buffer = &tile->worker->sorting[SORT_SPANS];
    if (!tile->span_count || !reserve(tile, buffer, tile->span_count, sizeof(sorted_span))) {
        return;
    }
    sorted_span *to = (sorted_span *)buffer->data + collected_spans(tile);
    for (size_t i = 0; i < tile->span_count; i++) {
        to[i].triangle = (uint32_t)(tile->first_sorted + tile->spans[i].source);
        to[i].block = tile->spans[i].block;
        memcpy(to[i].samples, tile->spans[i].samples, sizeof to[i].samples);
    }
    buffer->size += tile->span_count * sizeof *to;
}

static bool covers_alike(const tile_run *a, const tile_run *b)
{
    return a->parallelograms == b->parallelograms &&
           (a->state == b->state || (a->state->greater_is_nearer == b->state->greater_is_nearer &&
                                     same_coverage(&a->state->coverage, &b->state->coverage)));
}

/* Returns how many of the triangles it took. */
static size_t rasterize_group(raster_tile *tile, sorted_triangle *triangles, size_t most)
{
    tile->run = run_of(tile, header_at(tile, triangles->entry.header));
    size_t count = 0;
    for (uint32_t header = 0; count < most; count++) {
        if (triangles[count].entry.header != header) {
            header = triangles[count].entry.header;
            const tile_run run = run_of(tile, header_at(tile, header));
            if (!covers_alike(&tile->run, &run)) {
                break;
            }
            RST_KERNEL(rst_tile_open_buffers)(tile, run.state);
        }
        memcpy(&tile->triangles[count], &triangles[count].entry, sizeof(raster_entry));
        tile->triangles[count].visibility_id = (int32_t)count;
    }
    RST_KERNEL(rst_tile_cover)(tile, count);
    tile->covered_count = 0;

    const tile_setup *setup = &tile->setup;
    const bool is_centered = tile->run.state->coverage.features & COVER_CENTERED;
    const float sign = (tile->depth_sign != 0) == tile->run.state->greater_is_nearer ? 1.0f : -1.0f;
    for (size_t i = 0; i < count; i++) {
        triangles[i] =
            (sorted_triangle){triangles[i].entry,      setup->x[i],           setup->y[i],
                              setup->z[i] * sign,      setup->z_dx[i] * sign, setup->z_dy[i] * sign,
                              is_centered ? 0 : 0.125f};
    }
    return count;
}

/* False if the tile's part has too many spans. One block never has: it gets one from a triangle. */
static bool rasterize(raster_tile *tile)
{
    rst_buffer *buffers = tile->worker->sorting;
    const size_t count = buffers[SORT_TRIANGLES].size / sizeof(sorted_triangle);
    const size_t limit = RST_MAX(2 * count, LEAST_SPAN_LIMIT);
    buffers[SORT_SPANS].size = 0;
    for (tile->first_sorted = 0; tile->first_sorted < count && collected_spans(tile) <= limit;) {
        const size_t first = tile->first_sorted;
        tile->first_sorted +=
            rasterize_group(tile, (sorted_triangle *)buffers[SORT_TRIANGLES].data + first,
                            RST_MIN(count - first, GROUP_TRIANGLES));
    }
    return collected_spans(tile) <= limit;
}

/* Sorting. */

/* One sample's stacks, of which every `stride`th vector of triangle numbers is a layer. */
typedef struct sample_stacks {
    vfloat *depths;
    vint *triangles;
    size_t stride, layer_count;
} sample_stacks;

RST_INLINE void order_layers(sample_stacks stacks, size_t lower, size_t upper)
{
    vint *triangles[2] = {&stacks.triangles[lower * stacks.stride],
                          &stacks.triangles[upper * stacks.stride]};
    const vfloat a = stacks.depths[lower];
    const vfloat b = stacks.depths[upper];
    const vint first = *triangles[0];
    const vint second = *triangles[1];
    const vmask swaps = vm_or(vf_less(a, b), vm_and(vf_equal(a, b), vi_less(second, first)));
    stacks.depths[lower] = vf_max(a, b);
    stacks.depths[upper] = vf_min(a, b);
    *triangles[0] = vi_select(swaps, second, first);
    *triangles[1] = vi_select(swaps, first, second);
}

/* Batcher's merge exchange: Knuth, The Art of Computer Programming, algorithm 5.2.2M. */
static void sort_layers(sample_stacks stacks)
{
    const size_t count = stacks.layer_count;
    size_t top = 1;
    while (2 * top < count) {
        top *= 2;
    }
    for (size_t p = top; p > 0; p /= 2) {
        for (size_t q = top, r = 0, distance = p; q >= p; distance = q - p, q /= 2, r = p) {
            for (size_t start = r; start + distance < count; start += 2 * p) {
                for (size_t i = start; i < RST_MIN(start + p, count - distance); i++) {
                    order_layers(stacks, i, i + distance);
                }
            }
        }
    }
}

static void stack_fragments(const raster_tile *tile, const sorted_span *spans, size_t count,
                            int sample, sample_stacks stacks)
{
    const sorted_triangle *triangles = tile->worker->sorting[SORT_TRIANGLES].data;
    const bool is_offset = tile->target->samples > 1;
    for (size_t layer = 0; layer < stacks.layer_count; layer++) {
        stacks.depths[layer] = vf_splat(-__builtin_inff());
        stacks.triangles[layer * stacks.stride] = vi_splat(NO_TRIANGLE);
    }
    vint heights = vi_splat(0);
    for (const sorted_span *span = spans; span < spans + count; span++) {
        const sorted_triangle *t = &triangles[span->triangle];
        const vdepth plane = {vf_splat(t->x), vf_splat(t->y), vf_splat(t->z), vf_splat(t->z_dx),
                              vf_splat(t->z_dy)};
        vfloat z = depth_in_block(tile, &plane, span->block);
        if (is_offset) {
            z += t->z_dx * ((float)sample_x[sample] * t->sample_step) +
                 t->z_dy * ((float)sample_y[sample] * t->sample_step);
        }
        z = vf_clamp(z, -FLT_MAX, FLT_MAX);
        const vmask lanes = vm_from_bits(span->samples[sample]);
        for (uint32_t rest = span->samples[sample]; rest;) {
            const int32_t layer = heights[__builtin_ctz(rest)];
            const vmask level = vm_and(lanes, vi_equal(heights, vi_splat(layer)));
            vint *numbers = &stacks.triangles[(size_t)layer * stacks.stride];
            stacks.depths[layer] = vf_select(level, z, stacks.depths[layer]);
            *numbers = vi_select(level, vi_splat((int32_t)span->triangle), *numbers);
            rest &= ~vm_bits(level);
        }
        heights = vi_select(lanes, heights + 1, heights);
    }
}

/* Appends the block's stacks to the layers. */
static block_stacks sort_block(raster_tile *tile, const sorted_span *spans, size_t count)
{
    rst_buffer *buffers = tile->worker->sorting;
    const size_t samples = (size_t)tile->target->samples;
    vint greatest = vi_splat(0);
    for (size_t s = 0; s < samples; s++) {
        vint heights = vi_splat(0);
        for (size_t i = 0; i < count; i++) {
            heights = vi_select(vm_from_bits(spans[i].samples[s]), heights + 1, heights);
        }
        greatest = vi_max(greatest, heights);
    }
    block_stacks block = {spans->block, buffers[SORT_LAYERS].size / sizeof(vint),
                          (size_t)vi_reduce_max(greatest)};
    if (!reserve(tile, &buffers[SORT_LAYERS], block.layer_count, samples * sizeof(vint)) ||
        !reserve(tile, &buffers[SORT_DEPTHS], block.layer_count, sizeof(vfloat))) {
        return (block_stacks){0};
    }
    buffers[SORT_LAYERS].size += block.layer_count * samples * sizeof(vint);
    for (size_t s = 0; s < samples; s++) {
        const sample_stacks stacks = {buffers[SORT_DEPTHS].data,
                                      (vint *)buffers[SORT_LAYERS].data + block.first_vector + s,
                                      samples, block.layer_count};
        stack_fragments(tile, spans, count, (int)s, stacks);
        sort_layers(stacks);
    }
    return block;
}

/* Returns how many blocks have fragments. */
static size_t sort_blocks(raster_tile *tile, block_stacks blocks[BLOCKS])
{
    rst_buffer *buffers = tile->worker->sorting;
    const size_t count = collected_spans(tile);
    if (!reserve(tile, &buffers[SORT_SPANS_BY_BLOCK], count, sizeof(sorted_span))) {
        return 0;
    }
    const sorted_span *spans = buffers[SORT_SPANS].data;
    sorted_span *by_block = buffers[SORT_SPANS_BY_BLOCK].data;
    size_t next[BLOCKS + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        next[spans[i].block + 1]++;
    }
    for (size_t block = 1; block < BLOCKS; block++) {
        next[block] += next[block - 1];
    }
    for (size_t i = 0; i < count; i++) {
        by_block[next[spans[i].block]++] = spans[i];
    }
    buffers[SORT_LAYERS].size = 0;
    size_t block_count = 0;
    for (size_t block = 0, start = 0; block < BLOCKS; start = next[block++]) {
        if (next[block] > start) {
            blocks[block_count] = sort_block(tile, by_block + start, next[block] - start);
            block_count += blocks[block_count].layer_count > 0;
        }
    }
    return block_count;
}

/* Shading. */

static void shade_layer(raster_tile *tile, uint32_t *generation)
{
    RST_KERNEL(rst_tile_shade_visible)(tile);
    tile->triangle_count = 0;
    ++*generation;
}

static int32_t find_visibility_id(raster_tile *tile, sorted_triangle *triangle,
                                  uint32_t *generation)
{
    if (triangle->generation != *generation) {
        if (visibility_is_full(tile)) {
            const int32_t rows[2] = {tile->first_deferred_row, tile->end_deferred_row};
            shade_layer(tile, generation);
            tile->first_deferred_row = rows[0];
            tile->end_deferred_row = rows[1];
        }
        const raster_header *header = header_at(tile, triangle->entry.header);
        const tile_run run = run_of(tile, header);
        const size_t number = tile->triangle_count++;
        triangle->generation = *generation;
        triangle->visibility_id = RST_KERNEL(rst_tile_find_slot)(tile, &run) | (int32_t)number;
        memcpy(&tile->triangles[number], &triangle->entry, sizeof triangle->entry);
        tile->object_ids[number] = header->id;
    }
    return triangle->visibility_id;
}

/* Turns a block's triangle numbers into visibility ids. */
RST_INLINE void load_layer(raster_tile *tile, size_t block, const vint *numbers, size_t samples,
                           uint32_t *generation)
{
    sorted_triangle *triangles = tile->worker->sorting[SORT_TRIANGLES].data;
    vint *ids = &tile->visibility[block * samples];
    uint32_t waiting[MAX_SAMPLES];
    for (size_t s = 0; s < samples; s++) {
        waiting[s] = vm_bits(vi_less(vi_splat(NO_TRIANGLE), numbers[s]));
    }
    for (size_t s = 0; s < samples; s++) {
        while (waiting[s]) {
            const int32_t number = numbers[s][__builtin_ctz(waiting[s])];
            const vint id = vi_splat(find_visibility_id(tile, &triangles[number], generation));
            for (size_t other = s; other < samples; other++) {
                const vmask same = vi_equal(numbers[other], vi_splat(number));
                ids[other] = vi_select(same, id, ids[other]);
                waiting[other] &= ~vm_bits(same);
            }
        }
    }
}

static void shade_layers(raster_tile *tile, block_stacks *blocks, size_t count)
{
    const vint *layers = tile->worker->sorting[SORT_LAYERS].data;
    const size_t samples = (size_t)tile->target->samples;
    uint32_t generation = 1;
    for (size_t layer = 0; count > 0; layer++) {
        tile->first_deferred_row = (int32_t)(blocks[0].block / BLOCK_COLUMNS);
        tile->end_deferred_row = (int32_t)(blocks[count - 1].block / BLOCK_COLUMNS) + 1;
        size_t deeper = 0;
        for (size_t i = 0; i < count; i++) {
            load_layer(tile, blocks[i].block, &layers[blocks[i].first_vector + layer * samples],
                       samples, &generation);
            blocks[deeper] = blocks[i];
            deeper += blocks[i].layer_count > layer + 1;
        }
        shade_layer(tile, &generation);
        count = deeper;
    }
}

/* The part is a rectangle of blocks. Its halves wait on a stack if it has too many spans. */
static void draw_in_parts(raster_tile *tile)
{
    rst_rect parts[16] = {{0, 0, TILE_SIZE, TILE_SIZE}};
    for (size_t count = 1; count > 0 && !tile->worker->out_of_memory;) {
        const rst_rect part = parts[--count];
        tile->part = part;
        if (rasterize(tile)) {
            block_stacks blocks[BLOCKS];
            shade_layers(tile, blocks, sort_blocks(tile, blocks));
            continue;
        }
        parts[count] = parts[count + 1] = part;
        if (part.bottom - part.top > BLOCK_HEIGHT) {
            parts[count].top = parts[count + 1].bottom = (part.top + part.bottom) / 2;
        } else {
            parts[count].left = parts[count + 1].right = (part.left + part.right) / 2;
        }
        count += 2;
    }
}

void RST_KERNEL(rst_tile_draw_sorted)(raster_tile *tile)
{
    rst_buffer *triangles = &tile->worker->sorting[SORT_TRIANGLES];
    if (triangles->size) {
        draw_in_parts(tile);
        triangles->size = 0;
    }
}
