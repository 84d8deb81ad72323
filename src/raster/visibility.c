/* The visibility buffer (Burns and Hunt, 2013): deferred shading, so that overdraw costs little.
 *
 * An opaque triangle only writes its id into the samples where it passes the depth test. When a
 * blended triangle or the end of the tile needs the colours, the ids that are left become spans,
 * grouped by state. With MSAA, the samples of a pixel that have one id share one fragment. */
#include "raster/tile.h"

enum {
    FEW_STATES = 4
};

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

RST_INLINE size_t list_spans(raster_tile *tile, size_t first, size_t end, int samples,
                             bool one_state)
{
    size_t count = 0;
    for (size_t block = first; block < end; block++) {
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

RST_INLINE size_t list_multisampled_spans(raster_tile *tile, size_t first, size_t end,
                                          bool one_state)
{
    return tile->target->samples == 4 ? list_spans(tile, first, end, 4, one_state)
                                      : list_spans(tile, first, end, MAX_SAMPLES, one_state);
}

/* With one sample and a few states, a pass for each is quicker than sorting. */
static size_t list_spans_of_slot(raster_tile *tile, size_t first, size_t end, int32_t slot)
{
    tile_span *span = tile->spans;
    for (size_t block = first; block < end; block++) {
        uint32_t lanes =
            vm_bits(vi_equal(tile->visibility[block] >> VISIBILITY_SLOT_SHIFT, vi_splat(slot)));
        span->block = (uint16_t)block;
        span->source = 0;
        span->lanes = span->samples[0] = (uint16_t)lanes;
        span += lanes != 0;
    }
    return (size_t)(span - tile->spans);
}

static void shade_slot(raster_tile *tile, size_t slot, size_t first, size_t end)
{
    RST_KERNEL(rst_tile_store_planes)(tile, tile->slots[slot].state, (end - first) * RST_LANES);
    RST_KERNEL(rst_tile_shade)(tile, &tile->slots[slot], tile->spans + first, end - first);
}

static void shade_by_state(raster_tile *tile, size_t count)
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
        shade_slot(tile, slot, start, next[slot]);
        start = next[slot];
    }
}

void RST_KERNEL(rst_tile_shade_visible)(raster_tile *tile)
{
    size_t first = (size_t)tile->first_deferred_row * BLOCK_COLUMNS;
    size_t end = (size_t)tile->end_deferred_row * BLOCK_COLUMNS;
    if (first < end) {
        if (tile->target->samples == 1 && tile->used_slot_count <= FEW_STATES) {
            for (size_t i = 0; i < tile->used_slot_count; i++) {
                shade_slot(tile, tile->used_slots[i], 0,
                           list_spans_of_slot(tile, first, end, tile->used_slots[i]));
            }
        } else if (tile->target->samples == 1) {
            shade_by_state(tile, list_spans(tile, first, end, 1, false));
        } else if (tile->used_slot_count == 1) {
            shade_slot(tile, tile->used_slots[0], 0,
                       list_multisampled_spans(tile, first, end, true));
        } else {
            shade_by_state(tile, list_multisampled_spans(tile, first, end, false));
        }
        for (size_t i = first * tile->target->samples, stop = end * tile->target->samples; i < stop;
             i++) {
            tile->visibility[i] = vi_splat(NO_TRIANGLE);
        }
    }
    tile->has_stored_planes = false;
    tile->first_deferred_row = tile->end_deferred_row = 0;
    while (tile->used_slot_count) {
        tile->slots[tile->used_slots[--tile->used_slot_count]].state = NULL;
    }
}
