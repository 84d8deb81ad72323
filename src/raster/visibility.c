/* The visibility buffer (Burns and Hunt, 2013): deferred shading, so that overdraw costs little.
 *
 * An opaque triangle only writes its id into the samples where it passes the depth test. When a
 * blended triangle or the end of the tile needs the colours, the ids that are left become spans,
 * grouped by state. Blocks that show one triangle come first, as they need no packing. With MSAA,
 * the samples of a pixel that have one id share one fragment. */
#include "raster/tile.h"

enum {
    FEW_STATES = 4,

    /* A whole block is one word: from the top, its state's slot, its triangle and its number. */
    WHOLE_SLOT_SHIFT = 24,
    WHOLE_TRIANGLE_SHIFT = 10,
};

/* The blocks that hold ids. */
typedef struct visible_blocks {
    uint32_t whole[BLOCKS + RST_LANES], mixed[BLOCKS + RST_LANES];
    size_t whole_count, mixed_count;
} visible_blocks;

int32_t RST_KERNEL(rst_tile_find_slot)(raster_tile *tile, const tile_run *run)
{
    if (RST_UNLIKELY(tile->clear_visibility_samples < tile->target->samples)) {
        tile->clear_visibility_samples = tile->target->samples;
        memset(tile->visibility, NO_TRIANGLE,
               (size_t)BLOCKS * tile->target->samples * sizeof(vint));
    }
    const uint32_t key = (uint32_t)(uintptr_t)run->state + 3 * (uint32_t)(uintptr_t)run->uniforms;
    uint32_t slot = (key * 0x9e3779b1u >> 24) % STATE_SLOTS;
    while (tile->slots[slot].state &&
           (tile->slots[slot].state != run->state || tile->slots[slot].uniforms != run->uniforms)) {
        slot = (slot + 1) % STATE_SLOTS;
    }
    if (!tile->slots[slot].state) {
        tile->slots[slot] = *run;
        tile->used_slots[tile->used_slot_count++] = (uint16_t)slot;
    }
    return (int32_t)slot << VISIBILITY_SLOT_SHIFT;
}

RST_INLINE void classify_blocks(const raster_tile *tile, size_t first, size_t end, size_t samples,
                                visible_blocks *restrict out)
{
    int32_t first_ids[BLOCKS];
    uint32_t same_lanes[BLOCKS];
    for (size_t four = first; four < end; four += 4) {
        RST_UNROLL
        for (size_t block = four; block < four + 4; block++) {
            const vint *ids = &tile->visibility[block * samples];
            const vint id = vi_load_splat(ids);
            vmask same = vi_equal(ids[0], id);
            for (size_t s = 1; s < samples; s++) {
                same = vm_and(same, vi_equal(ids[s], id));
            }
            first_ids[block] = id[0];
            same_lanes[block] = vm_bits(same);
        }
    }
    size_t whole = 0;
    size_t mixed = 0;
    for (size_t block = first; block < end; block += RST_LANES) {
        const vuint ids = (vuint)vi_load(first_ids + block);
        const vint numbers = vi_ramp() + (int32_t)block;
        const uint32_t same =
            vm_bits(vi_equal(vi_load(same_lanes + block), vi_splat(RST_ALL_LANES)));
        const uint32_t drawn = same & vm_bits(not_negative((vint)ids));
        const vuint words = ids >> VISIBILITY_SLOT_SHIFT << WHOLE_SLOT_SHIFT |
                            (ids & 0xffff) << WHOLE_TRIANGLE_SHIFT | (vuint)numbers;
        vi_store(out->whole + whole, vi_compress((vint)words, drawn));
        vi_store(out->mixed + mixed, vi_compress(numbers, same ^ RST_ALL_LANES));
        whole += (size_t)__builtin_popcount(drawn);
        mixed += (size_t)__builtin_popcount(same ^ RST_ALL_LANES);
    }
    out->whole_count = whole;
    out->mixed_count = mixed;
}

/* Appends a span for each state among the lanes. */
RST_INLINE size_t split_by_state(raster_tile *tile, size_t count, tile_span span, vint ids,
                                 const int32_t *stored_ids, int samples)
{
    for (uint32_t rest = span.lanes; rest;) {
        int32_t slot = stored_ids[__builtin_ctz(rest)] >> VISIBILITY_SLOT_SHIFT;
        uint32_t lanes = rest & vm_bits(vi_equal(ids >> VISIBILITY_SLOT_SHIFT, vi_splat(slot)));
        tile_span *part = &tile->unsorted_spans[count];
        part->block = span.block;
        part->source = span.source;
        part->lanes = (uint16_t)lanes;
        for (int s = 0; s < samples; s++) {
            part->samples[s] = (uint16_t)(span.samples[s] & lanes);
        }
        tile->span_slots[count++] = (uint16_t)slot;
        rest &= ~lanes;
    }
    return count;
}

RST_INLINE size_t list_spans(raster_tile *tile, const visible_blocks *blocks, int samples,
                             bool one_state)
{
    size_t count = 0;
    for (size_t i = 0, end = blocks->mixed_count; i < end; i++) {
        const size_t block = blocks->mixed[i];
        const vint *ids = &tile->visibility[block * samples];
        uint32_t waiting[MAX_SAMPLES];
        for (int s = 0; s < samples; s++) {
            waiting[s] = vm_bits(vi_less(vi_splat(NO_TRIANGLE), ids[s]));
        }
        for (int s = 0; s < samples; s++) {
            uint32_t lanes = waiting[s];
            if (samples > 1 && !lanes) {
                continue;
            }
            tile_span local;
            tile_span *span = one_state ? &tile->spans[count] : &local;
            span->block = (uint16_t)block;
            span->source = (uint16_t)s;
            span->lanes = (uint16_t)lanes;
            span->samples[0] = (uint16_t)lanes;
            for (int other = 0; samples > 1 && other < samples; other++) {
                uint32_t same = other < s ? 0 : lanes & vm_bits(vi_equal(ids[s], ids[other]));
                span->samples[other] = (uint16_t)same;
                waiting[other] &= ~same;
            }
            count = one_state ? count + (lanes != 0)
                              : split_by_state(tile, count, local, ids[s], (const int32_t *)&ids[s],
                                               samples);
        }
    }
    return count;
}

RST_INLINE size_t list_multisampled_spans(raster_tile *tile, const visible_blocks *blocks,
                                          bool one_state)
{
    return tile->target->samples == 4 ? list_spans(tile, blocks, 4, one_state)
                                      : list_spans(tile, blocks, MAX_SAMPLES, one_state);
}

/* With one sample and a few states, a pass for each is quicker than sorting. */
static size_t list_spans_of_slot(raster_tile *tile, const visible_blocks *blocks, int32_t slot)
{
    tile_span *span = tile->spans;
    for (size_t i = 0, end = blocks->mixed_count; i < end; i++) {
        const size_t block = blocks->mixed[i];
        uint32_t lanes =
            vm_bits(vi_equal(tile->visibility[block] >> VISIBILITY_SLOT_SHIFT, vi_splat(slot)));
        span->block = (uint16_t)block;
        span->source = 0;
        span->lanes = span->samples[0] = (uint16_t)lanes;
        span += lanes != 0;
    }
    return (size_t)(span - tile->spans);
}

static void shade_slot(raster_tile *tile, const visible_blocks *blocks, size_t slot, span_kind kind,
                       tile_span *spans, size_t count)
{
    const size_t fragments = (blocks->whole_count + blocks->mixed_count) * RST_LANES;
    if (count) {
        RST_KERNEL(rst_tile_store_planes)
        (tile, tile->slots[slot].state, 0, tile->triangle_count, fragments);
        RST_KERNEL(rst_tile_shade)(tile, &tile->slots[slot], kind, spans, count);
    }
}

/* Takes those of one state after another out of the list. */
static void shade_whole_blocks(raster_tile *tile, visible_blocks *blocks)
{
    for (size_t left = blocks->whole_count; left > 0;) {
        const uint32_t slot = blocks->whole[0] >> WHOLE_SLOT_SHIFT;
        uint32_t taken[BLOCKS + RST_LANES];
        size_t count = 0;
        size_t kept = 0;
        for (size_t i = 0; i < left; i += RST_LANES) {
            const vint words = vi_load(blocks->whole + i);
            const uint32_t valid = vm_bits(vm_first((int)(left - i)));
            const uint32_t chosen =
                valid & vm_bits(vi_equal((vint)((vuint)words >> WHOLE_SLOT_SHIFT),
                                         vi_splat((int32_t)slot)));
            vi_store(taken + count, vi_compress(words, chosen));
            vi_store(blocks->whole + kept, vi_compress(words, valid ^ chosen));
            count += (size_t)__builtin_popcount(chosen);
            kept += (size_t)__builtin_popcount(valid ^ chosen);
        }
        for (size_t i = 0; i < count; i += RST_LANES) {
            const vuint words = (vuint)vi_load(taken + i);
            const vuint block = words % (1 << WHOLE_TRIANGLE_SHIFT);
            const vuint source = (words >> WHOLE_TRIANGLE_SHIFT) % MAX_TRIANGLES;
            const vfloat all = (vfloat)vi_splat((int32_t)(RST_ALL_LANES * 0x10001));
            vf_store_records(&tile->spans[i], sizeof(tile_span),
                             (const vfloat[]){(vfloat)(block | source << 16), all, all, all});
        }
        shade_slot(tile, blocks, slot, SPANS_WHOLE, tile->spans, count);
        left = kept;
    }
}

static void shade_by_state(raster_tile *tile, const visible_blocks *blocks, size_t count)
{
    uint32_t next[STATE_SLOTS];
    for (size_t i = 0; i < tile->used_slot_count; i++) {
        next[tile->used_slots[i]] = 0;
    }
    for (size_t i = 0; i < count; i++) {
        next[tile->span_slots[i]]++;
    }
    for (uint32_t i = 0, start = 0; i < tile->used_slot_count; i++) {
        uint32_t size = next[tile->used_slots[i]];
        next[tile->used_slots[i]] = start;
        start += size;
    }
    for (size_t i = 0; i < count; i++) {
        tile->spans[next[tile->span_slots[i]]++] = tile->unsorted_spans[i];
    }
    for (size_t i = 0, start = 0; i < tile->used_slot_count; i++) {
        size_t slot = tile->used_slots[i];
        shade_slot(tile, blocks, slot, SPANS_OF_IDS, tile->spans + start, next[slot] - start);
        start = next[slot];
    }
}

static void shade_mixed_blocks(raster_tile *tile, const visible_blocks *blocks)
{
    if (tile->target->samples == 1 && tile->used_slot_count <= FEW_STATES) {
        for (size_t i = 0; i < tile->used_slot_count; i++) {
            shade_slot(tile, blocks, tile->used_slots[i], SPANS_OF_IDS, tile->spans,
                       list_spans_of_slot(tile, blocks, tile->used_slots[i]));
        }
    } else if (tile->target->samples == 1) {
        shade_by_state(tile, blocks, list_spans(tile, blocks, 1, false));
    } else if (tile->used_slot_count == 1) {
        shade_slot(tile, blocks, tile->used_slots[0], SPANS_OF_IDS, tile->spans,
                   list_multisampled_spans(tile, blocks, true));
    } else {
        shade_by_state(tile, blocks, list_multisampled_spans(tile, blocks, false));
    }
}

void RST_KERNEL(rst_tile_shade_visible)(raster_tile *tile)
{
    size_t first = (size_t)tile->first_deferred_row * BLOCK_COLUMNS;
    size_t end = (size_t)tile->end_deferred_row * BLOCK_COLUMNS;
    tile->stored_plane_sets = 0;
    if (first < end) {
        visible_blocks blocks;
        if (tile->target->samples == 1) {
            classify_blocks(tile, first, end, 1, &blocks);
        } else {
            classify_blocks(tile, first, end, (size_t)tile->target->samples, &blocks);
        }
        shade_whole_blocks(tile, &blocks);
        shade_mixed_blocks(tile, &blocks);
        for (size_t i = first * tile->target->samples, stop = end * tile->target->samples; i < stop;
             i++) {
            tile->visibility[i] = vi_splat(NO_TRIANGLE);
        }
    }
    tile->first_deferred_row = tile->end_deferred_row = 0;
    while (tile->used_slot_count) {
        tile->slots[tile->used_slots[--tile->used_slot_count]].state = NULL;
    }
}
