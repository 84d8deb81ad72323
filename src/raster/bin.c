/* Stores the triangles that were kept: their vertices once each, and an entry in each tile. */
#include "raster/bin.h"

enum {
    OVERREAD_BYTES = 8 /* a second uv pair may be loaded from vertices that have none */
};

/* An offset in the wave, or 0 when it is full. Threads take pages so that they seldom meet. */
RST_INLINE uint32_t take_bytes(raster_device *raster, raster_page *page, size_t bytes)
{
    if (RST_UNLIKELY(bytes > page->end - page->next)) {
        size_t size = rst_round_up(RST_MAX(bytes, PAGE_BYTES), SEGMENT_BYTES);
        size_t start = atomic_fetch_add_explicit(&raster->wave_used, size, memory_order_relaxed);
        if (start + size + OVERREAD_BYTES > raster->wave_bytes) {
            return 0;
        }
        *page = (raster_page){(uint32_t)start, (uint32_t)(start + size)};
    }
    page->next += (uint32_t)bytes;
    return page->next - (uint32_t)bytes;
}

static size_t list_used_vertices(bin_scratch *scratch, const bin_shapes *shapes, size_t kept)
{
    uint32_t *marks = scratch->stored;
    const size_t vertex_count = shapes->vertex_count;
    const uint32_t *indices = shapes->indices;
    for (size_t i = 0; i < vertex_count; i += RST_LANES) {
        vi_store(marks + i, vi_splat(0));
    }
    for (size_t i = 0; i < kept; i++) {
        const uint32_t *corners = indices + scratch->kept[i];
        uint32_t a = corners[0];
        uint32_t b = corners[1];
        uint32_t c = corners[2];
        marks[a] = marks[b] = marks[c] = 1;
    }
    size_t used = 0;
    for (size_t i = 0; i < vertex_count; i += RST_LANES) {
        uint32_t bits = vm_bits(vi_less(vi_splat(0), vi_load(marks + i)));
        vi_store(scratch->used + used, vi_compress(vi_ramp() + (int32_t)i, bits));
        used += (size_t)__builtin_popcount(bits);
    }
    vi_store(scratch->used + used, vi_splat(0));
    return used;
}

/* May write a few records past the last. */
static void store_positions(char *to, size_t stride, const float *positions, const uint32_t *used,
                            size_t count)
{
    const vfloat scale =
        vf_select(vi_less(vi_ramp() & 3, vi_splat(2)), vf_splat(SUBPIXELS), vf_splat(1));
    for (size_t i = 0; i < count; i += RST_GROUPS) {
        uint32_t groups[RST_LANES];
        RST_UNROLL
        for (size_t g = 0; g < RST_GROUPS; g++) {
            groups[4 * g] = used[i + g];
        }
        vfloat position =
            (vfloat)vi_load_groups((vaddresses){positions, 4 * sizeof(float), groups, 1}, 0);
        rst_prefetch(to + i * stride, PAGE_BYTES / 8, RST_GROUPS * VERTEX_SECOND_UV, true);
        vi_store_groups(to + i * stride, stride, (vint)(position * scale));
    }
}

RST_INLINE const char *element(rst_attribute attribute, size_t vertex)
{
    return (const char *)attribute.data + vertex * attribute.stride;
}

/* Returns the least diffuse alpha. */
static uint32_t store_colors(char *to, size_t stride, const rst_batch *batch, const uint32_t *used,
                             size_t count)
{
    const rst_attribute diffuse = batch->diffuse;
    const rst_attribute specular = batch->specular;
    const rst_attribute uv = batch->uv[0];
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < count; i++, to += stride) {
        size_t vertex = used[i];
        uint32_t color = 0;
        memcpy(&color, element(diffuse, vertex), 4);
        least = RST_MIN(least, color);
        memcpy(to, &color, 4);
        memcpy(to + 4, element(specular, vertex), 4);
        memcpy(to + 8, element(uv, vertex), 8);
    }
    return least >> 24;
}

static void store_floats(char *to, size_t stride, rst_attribute from, size_t floats,
                         const uint32_t *used, size_t count)
{
    for (size_t i = 0; floats && i < count; i++, to += stride) {
        const char *source = element(from, used[i]);
        size_t at = 0;
        for (; at + 16 <= 4 * floats; at += 16) {
            memcpy(to + at, source + at, 16);
        }
        if (floats & 2) {
            memcpy(to + at, source + at, 8);
        }
        if (floats & 1) {
            memcpy(to + 4 * floats - 4, source + 4 * floats - 4, 4);
        }
    }
}

static void store_varyings(char *to, const binner *self, const uint32_t *used, size_t count)
{
    const raster_state *state = self->state;
    if (state->has_second_uv) {
        store_floats(to + VERTEX_SECOND_UV, state->vertex_bytes, self->batch->uv[1], 2, used,
                     count);
    }
    for (size_t done = 0, stream = 0; done < state->varying_count; stream++) {
        static const float zeros[RST_MAX_VARYINGS];
        const bool given = stream < RST_MAX_VARYING_STREAMS;
        size_t floats = state->varying_count - done;
        floats = given ? RST_MIN((size_t)self->batch->varying_counts[stream], floats) : floats;
        store_floats(to + state->varying_offset + 4 * done, state->vertex_bytes,
                     given ? self->batch->varyings[stream] : (rst_attribute){zeros}, floats, used,
                     count);
        done += floats;
    }
}

/* Each point has three records of its own: top left, top right and bottom left. */
static void store_sprite_uv(char *to, const raster_state *state, size_t count)
{
    const uint32_t flags = state->given.flags;
    const bool flips = flags & RST_STATE_SPRITE_BOTTOM_UP;
    for (size_t i = 0; i < count; i++, to += state->vertex_bytes) {
        const float uv[2] = {i % 3 == 1, (i % 3 == 2) != flips};
        if (flags & RST_STATE_SPRITE_UV0) {
            memcpy(to + VERTEX_UV, uv, sizeof uv);
        }
        if (flags & RST_STATE_SPRITE_UV1 && state->has_second_uv) {
            memcpy(to + VERTEX_SECOND_UV, uv, sizeof uv);
        }
    }
}

/* Returns the offset of the batch's header, or 0 when the wave is full. */
static uint32_t store_vertices(const binner *self, const bin_shapes *shapes, size_t kept)
{
    bin_scratch *scratch = self->scratch;
    const size_t count = list_used_vertices(scratch, shapes, kept);
    const uint32_t stride = self->state->vertex_bytes;
    const uint32_t header_bytes = 32; /* keeps the shortest records within cache lines */
    uint32_t header = take_bytes(self->raster, &self->worker->vertex_page,
                                 header_bytes + rst_round_up(count, RST_GROUPS) * stride);
    if (!header) {
        return 0;
    }
    char *records = self->raster->wave + header + header_bytes;
    uint32_t *used = scratch->used;
    store_positions(records, stride, shapes->positions, used, count);
    for (size_t i = 0; i < count; i++) {
        scratch->stored[used[i]] = header + header_bytes + (uint32_t)i * stride;
    }
    for (size_t i = 0; shapes->sources && i < count; i++) {
        used[i] = shapes->sources[used[i]];
    }
    if (self->sink->shade_kept && self->sink->shade_kept(self->sink->argument, used, count)) {
        for (size_t i = 0; i < count; i += RST_LANES) {
            vi_store(used + i, vi_ramp() + (int32_t)i);
        }
    }
    uint32_t least_alpha = store_colors(records + VERTEX_COLORS, stride, self->batch, used, count);
    store_varyings(records, self, used, count);
    const raster_state *state = self->state;
    if (self->batch->primitive == RST_POINTS &&
        state->given.flags & (RST_STATE_SPRITE_UV0 | RST_STATE_SPRITE_UV1)) {
        store_sprite_uv(records, state, count);
    }

    /* A texture's alpha may have fallen since the state was compiled. */
    raster_header filled = self->header;
    filled.shading = (uint16_t)(least_alpha == 255 && !state->stage_count
                                    ? state->opaque_shading
                                    : rst_raster_shading_order(state, least_alpha));
    raster_worker *worker = self->worker;
    worker->binned_sorted |= filled.shading == SHADE_SORTED;
    if (filled.shading == SHADE_DEFERRED) {
        worker->last_opaque = filled.order + 1;
    } else if (!worker->first_shaded && shades_at_once((shading_order)filled.shading)) {
        worker->first_shaded = filled.order + 1;
    }
    memcpy(self->raster->wave + header, &filled, sizeof filled);
    return header;
}

static RST_NOINLINE bool add_segment(const binner *self, raster_bin *bin)
{
    uint32_t segment = take_bytes(self->raster, &self->worker->segment_page, SEGMENT_BYTES);
    if (!segment) {
        return false;
    }
    rst_prefetch(self->raster->wave + segment, SEGMENT_BYTES, SEGMENT_BYTES, true);
    void *link =
        bin->first ? self->raster->wave + bin->next_entry - SEGMENT_BYTES : (void *)&bin->first;
    memcpy(link, &segment, sizeof segment);
    bin->next_entry = segment + (uint32_t)sizeof(raster_entry);
    return true;
}

RST_INLINE bool add_entry(const binner *self, char *wave, raster_bin *bin, raster_entry entry)
{
    if (RST_UNLIKELY(bin->next_entry % SEGMENT_BYTES == 0) && !add_segment(self, bin)) {
        return false;
    }
    uint32_t at = bin->next_entry;
    bin->next_entry = at + (uint32_t)sizeof entry;
    *(raster_entry *)(wave + at) = entry;
    return true;
}

/* Narrows a row of tiles to those within `margin` subpixels of the triangle. */
static void narrow_row(const char *wave, raster_entry entry, float margin, int row, int *first,
                       int *last)
{
    const int tile_subpixels = TILE_SIZE * SUBPIXELS;
    const float top = (float)(row * tile_subpixels) - margin;
    const float bottom = (float)((row + 1) * tile_subpixels) + margin;
    float least = GUARD_HIGH * SUBPIXELS;
    float greatest = 0;
    for (int k = 0; k < 3; k++) {
        const float *a = (const float *)(wave + entry.vertices[k]);
        const float *b = (const float *)(wave + entry.vertices[(k + 1) % 3]);
        if (RST_MAX(a[1], b[1]) < top || RST_MIN(a[1], b[1]) > bottom) {
            continue;
        }
        float slope = a[1] == b[1] ? 0 : (b[0] - a[0]) / (b[1] - a[1]);
        float from = a[0] + (RST_CLAMP(a[1], top, bottom) - a[1]) * slope;
        float to = b[0] + (RST_CLAMP(b[1], top, bottom) - b[1]) * slope;
        least = RST_MIN(least, RST_MIN(from, to));
        greatest = RST_MAX(greatest, RST_MAX(from, to));
    }
    *first = RST_MAX(*first, (int)(least - margin) / tile_subpixels);
    *last = RST_MIN(*last, (int)(greatest + margin) / tile_subpixels);
}

/* As a struct, the entry would be passed through memory, and stall the loads. */
static RST_NOINLINE bool add_to_tiles(const binner *self, uint32_t a, uint32_t b, uint32_t c,
                                      uint32_t header, uint32_t tiles)
{
    const raster_entry entry = {{a, b, c}, header};
    const int left = (int)(tiles & 255);
    const int top = (int)(tiles >> 8 & 255);
    const int right = (int)(tiles >> 16 & 255);
    const int bottom = (int)(tiles >> 24);
    const bool narrows = self->batch->primitive != RST_POINTS && right > left && bottom > top &&
                         right - left + bottom - top > 2;
    /* The triangle of a line's first three corners is within 1.5 widths of all of it. */
    const float margin =
        (2 + (self->header.parallelograms ? 1.5f * self->state->given.line_width : 0)) * SUBPIXELS;
    char *wave = self->raster->wave;
    for (int row = top; row <= bottom; row++) {
        int first = left;
        int last = right;
        if (narrows) {
            narrow_row(wave, entry, margin, row, &first, &last);
        }
        raster_bin *bins =
            (raster_bin *)self->worker->bins.data + (size_t)row * self->raster->target.tiles_across;
        for (int column = first; column <= last; column++) {
            if (!add_entry(self, wave, &bins[column], entry)) {
                return false;
            }
        }
    }
    return true;
}

bool RST_KERNEL(rst_bin_store)(const binner *self, const bin_shapes *shapes, size_t kept)
{
    const uint32_t header = store_vertices(self, shapes, kept);
    const bin_scratch *scratch = self->scratch;
    const uint32_t *indices = shapes->indices;
    const size_t across = (size_t)self->raster->target.tiles_across;
    raster_bin *bins = self->worker->bins.data;
    char *wave = self->raster->wave;
    if (!header) {
        return false;
    }
    for (size_t i = 0; i < kept; i++) {
        const uint32_t *corners = indices + scratch->kept[i];
        raster_entry entry = {
            {scratch->stored[corners[0]], scratch->stored[corners[1]], scratch->stored[corners[2]]},
            header};
        uint32_t tiles = scratch->kept_tiles[i];
        bool fits =
            RST_LIKELY(tiles >> 16 == (tiles & 0xffff))
                ? add_entry(self, wave, &bins[(tiles >> 24) * across + (tiles & 255)], entry)
                : add_to_tiles(self, entry.vertices[0], entry.vertices[1], entry.vertices[2],
                               header, tiles);
        if (RST_UNLIKELY(!fits)) {
            return false;
        }
    }
    return true;
}
