/* Fills the spans of a walk. The flat and Gouraud fills are one loop, specialised by inlining. */
#include "palette/spans.h"
#include "palette/textured.h"

enum {
    SPAN_QUEUE = 16, /* all of a small triangle, so that its loops take one turn */
    WINDOW = 16,
    RAMP = 128
};

typedef enum color_source {
    ONE_COLOR,
    NEARBY_ENTRIES, /* a vector's colours lie within a window of the palette: no gather, no clamp */
    ONE_RAMP, /* they share a hue and saturation, whose entries fill eight 16-lane registers */
    ANY_ENTRIES,
} color_source;

typedef struct span_constants {
    vint color;
    const uint32_t *entries, *ramp;
    vuint shade_in_lane; /* less that in lane 0 */
    uint32_t shade_per_vector;
    uint32_t least_in_vector; /* of shade_in_lane */
    vushort alpha, opacity;
} span_constants;

typedef struct span_queue {
    _Alignas(64) int32_t offset[SPAN_QUEUE];
    int32_t length[SPAN_QUEUE];
    uint32_t shade[SPAN_QUEUE];
    int count;
    bool at_edge;
    bool inside_palette; /* at both ends of each span, if the shade does not wrap between them */
} span_queue;

RST_INLINE void queue_spans(const palette_target *target, const uint32_t *walk, int32_t top,
                            span_queue *queue)
{
    vmask at_edge = vm_from_bits(0);
    vuint shade_bits = {0};
    RST_UNROLL
    for (int i = 0; i < SPAN_QUEUE; i += RST_LANES) {
        spans rows = walk_rows(target, walk, top + i);
        rows.shade &= (vuint)(rows.length > 0); /* that of an empty span may lie anywhere */
        vi_store(&queue->offset[i], rows.offset);
        vi_store(&queue->length[i], rows.length);
        vi_store(&queue->shade[i], (vint)rows.shade);
        at_edge = vm_or(at_edge, spans_at_edge(target, rows));
        shade_bits |= rows.shade | (rows.shade + (vuint)rows.length * walk[WALK_SHADE_PER_COLUMN]);
    }
    queue->count = RST_MIN((int32_t)walk[WALK_BOTTOM] - top, SPAN_QUEUE);
    queue->at_edge = vm_any(at_edge);
    queue->inside_palette = vm_all(vi_equal((vint)(shade_bits >> 24), vi_splat(0)));
}

/* Each channel times weight / 256, rounded down. */
RST_INLINE vuint scale_channels(vint pixels, vushort weight)
{
    vushort even = (((vushort)pixels & 0xff) * weight) >> 8;
    vushort odd = (((vushort)pixels >> 8) * weight) & 0xff00;
    return (vuint)(even | odd);
}

RST_INLINE vint blend(const span_constants *constants, vint source, vint destination)
{
    return (vint)((scale_channels(source, constants->opacity) +
                   scale_channels(destination, constants->alpha)) |
                  PALETTE_DRAWN);
}

/* ramp[index % 128], by halving the choice three times. */
RST_INLINE vint look_up_in_ramp(const uint32_t *ramp, vint index)
{
    vint found[RAMP / WINDOW];
    RST_UNROLL
    for (int i = 0; i < RAMP / WINDOW; i++) {
        found[i] = vi_lookup16((const int32_t *)ramp + i * WINDOW, index & (WINDOW - 1));
    }
    RST_UNROLL
    for (int apart = 1; apart < RAMP / WINDOW; apart *= 2) {
        vmask first = vi_equal(index & (apart * WINDOW), vi_splat(0));
        RST_UNROLL
        for (int i = 0; i < RAMP / WINDOW; i += 2 * apart) {
            found[i] = vi_select(first, found[i], found[i + apart]);
        }
    }
    return found[0];
}

/* Only the first `length` lanes are needed. */
RST_INLINE vint source_colors(const span_constants *constants, color_source source, uint32_t shade,
                              int length)
{
    if (source == ONE_COLOR) {
        return constants->color;
    }
    if (source == NEARBY_ENTRIES) {
        int32_t least = (int32_t)(shade + constants->least_in_vector);
        vint index = (vint)(constants->shade_in_lane + (shade - ((uint32_t)least & ~255u))) >> 8;
        return vi_lookup16((const int32_t *)constants->entries + (least >> 8), index);
    }
    if (source == ONE_RAMP) {
        return look_up_in_ramp(constants->ramp, (vint)(constants->shade_in_lane + shade) >> 8);
    }
    vint index = vi_clamp((vint)(constants->shade_in_lane + shade) >> 8, 0, RST_PALETTE_SIZE - 1);
    return vi_gather(constants->entries, index, length);
}

RST_INLINE void write_spans(uint32_t *pixels, const span_queue *queue,
                            const span_constants *constants, color_source source, bool blended)
{
    bool at_edge = queue->at_edge;
    int count = queue->count;
    for (int i = 0; i < count; i++) {
        uint32_t *to = pixels + queue->offset[i];
        int length = queue->length[i];
        uint32_t shade = queue->shade[i];
        for (; length > RST_LANES; length -= RST_LANES, to += RST_LANES) {
            vint colors = source_colors(constants, source, shade, RST_LANES);
            vi_store(to, blended ? blend(constants, colors, vi_load(to)) : colors);
            shade += constants->shade_per_vector;
        }
        vmask wanted = vm_first(length);
        vint colors = source_colors(constants, source, shade, length);
        if (blended) {
            colors = blend(constants, colors, load_pixels(to, wanted, at_edge));
        }
        store_pixels(to, wanted, colors, at_edge);
    }
}

RST_INLINE span_constants make_constants(uint8_t alpha)
{
    return (span_constants){.alpha = (vushort)vs_splat(alpha),
                            .opacity = (vushort)vs_splat((int16_t)(256 - alpha))};
}

RST_INLINE void fill_flat_as(const palette_target *target, const uint32_t *walk, uint32_t color,
                             uint8_t alpha, bool blended)
{
    span_constants constants = make_constants(alpha);
    constants.color = vi_splat((int32_t)color);
    for (int32_t top = (int32_t)walk[WALK_TOP]; top < (int32_t)walk[WALK_BOTTOM];
         top += SPAN_QUEUE) {
        span_queue queue;
        queue_spans(target, walk, top, &queue);
        write_spans(target->pixels, &queue, &constants, ONE_COLOR, blended);
    }
}

/* Rows go from the top down, because the last column reads the start of the next row. */
static RST_NOINLINE void smear(const palette_target *target, const uint32_t *walk)
{
    const uint32_t *last = target->buffer + target->stride * target->buffer_height - 1;
    for (int32_t top = (int32_t)walk[WALK_TOP]; top < (int32_t)walk[WALK_BOTTOM];
         top += SPAN_QUEUE) {
        span_queue queue;
        queue_spans(target, walk, top, &queue);
        for (int i = 0; i < queue.count; i++) {
            uint32_t *to = target->pixels + queue.offset[i];
            size_t length = (size_t)RST_MIN(queue.length[i], last - to);
            memmove(to, to + 1, length * sizeof *to);
        }
    }
}

static RST_NOINLINE void fill_flat(const palette_target *target, const uint32_t *walk,
                                   uint32_t color, uint8_t alpha)
{
    if (alpha == 0) {
        fill_flat_as(target, walk, color, 0, false);
    } else if (alpha == RST_PALETTE_SMEAR) {
        smear(target, walk);
    } else {
        fill_flat_as(target, walk, color, alpha, true);
    }
}

/* Whether both ends of each span lie on the ramp that starts at that index, and the shade does not
 * wrap between them. */
RST_INLINE bool stays_on_ramp(const span_queue *queue, uint32_t step, uint32_t ramp)
{
    vint length = vi_load(queue->length);
    vuint first = (vuint)vi_load(queue->shade) - (ramp << 8);
    vuint last = first + (vuint)(length - 1) * step;
    vmask off_ramp = vi_less(vi_splat(0), (vint)((first | last) / (RAMP << 8)));
    return !vm_any(vm_and(off_ramp, vi_less(vi_splat(0), length))) & (step + (1u << 16) < 2u << 16);
}

/* `likely_index` is one that the spans probably share a ramp with. */
RST_INLINE void fill_gouraud_as(const rst_palette *palette, const uint32_t *walk,
                                int32_t likely_index, uint8_t alpha, bool blended)
{
    const palette_target *target = &palette->target;
    uint32_t step = walk[WALK_SHADE_PER_COLUMN];
    span_constants constants = make_constants(alpha);
    const uint32_t ramp = (uint32_t)likely_index & (RST_PALETTE_SIZE - RAMP);
    constants.entries = palette_colors(palette);
    constants.ramp = constants.entries + ramp;
    constants.shade_in_lane = (vuint)(vi_ramp() & (target->low_res ? ~3 : ~0)) * step;
    constants.shade_per_vector = RST_LANES * step;
    constants.least_in_vector = (int32_t)step < 0 ? (RST_LANES - 1) * step : 0;
    const uint32_t max_window_step = (WINDOW - 1) * 256 / (RST_LANES - 1);
    bool fits_window = step + max_window_step <= 2 * max_window_step;
    for (int32_t top = (int32_t)walk[WALK_TOP]; top < (int32_t)walk[WALK_BOTTOM];
         top += SPAN_QUEUE) {
        span_queue queue;
        queue_spans(target, walk, top, &queue);
        if (fits_window && queue.inside_palette) {
            write_spans(target->pixels, &queue, &constants, NEARBY_ENTRIES, blended);
        } else if (RST_LANES == SPAN_QUEUE && stays_on_ramp(&queue, step, ramp)) {
            write_spans(target->pixels, &queue, &constants, ONE_RAMP, blended);
        } else {
            write_spans(target->pixels, &queue, &constants, ANY_ENTRIES, blended);
        }
    }
}

static RST_NOINLINE void fill_gouraud(const rst_palette *palette, const uint32_t *walk,
                                      int32_t likely_index, uint8_t alpha)
{
    if (alpha == 0) {
        fill_gouraud_as(palette, walk, likely_index, 0, false);
    } else {
        fill_gouraud_as(palette, walk, likely_index, alpha, true);
    }
}

RST_INLINE void fill_untextured(const rst_palette *palette, const uint32_t *walk, uint8_t fill,
                                int32_t shade, uint8_t alpha)
{
    if (fill == RST_PALETTE_GOURAUD) {
        fill_gouraud(palette, walk, shade, alpha);
    } else {
        uint32_t color = fill == RST_PALETTE_FLAT ? palette_color(palette, shade) : (uint32_t)shade;
        fill_flat(&palette->target, walk, color | PALETTE_DRAWN, alpha);
    }
}

static void fill_triangle(const rst_palette *palette, const uint32_t *walk,
                          const rst_palette_triangle *triangle)
{
    if (triangle->fill == RST_PALETTE_TEXTURED) {
        palette_plane planes[3];
        planes_from_mapping(triangle->mapping, palette->target.zoom, planes);
        fill_textured(&palette->target, walk, planes, triangle->mapping->texture);
    } else {
        fill_untextured(palette, walk, triangle->fill, triangle->shade[0], triangle->alpha);
    }
}

static void fill_span(const rst_palette *palette, const uint32_t *walk,
                      const rst_palette_span *span)
{
    if (span->fill == RST_PALETTE_TEXTURED) {
        const palette_plane planes[3] = {{span->u, 0, wrap_multiply(span->u_step, BLOCK)},
                                         {span->v, 0, wrap_multiply(span->v_step, BLOCK)},
                                         {span->w, 0, wrap_multiply(span->w_step, BLOCK)}};
        fill_textured(&palette->target, walk, planes, span->texture);
    } else {
        fill_untextured(palette, walk, span->fill, span->shade, span->alpha);
    }
}

const palette_fill_kernels RST_KERNEL(rst_palette_fills) = {fill_triangle, fill_span};
