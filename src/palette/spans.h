/* The edge walk, a vector of rows at a time, and access to the pixels of its spans. */
#ifndef RST_PALETTE_SPANS_H
#define RST_PALETTE_SPANS_H

#include "base/simd.h"
#include "palette/rasterizer.h"

/* One clipped span in each lane. Empty ones start inside the region too. */
typedef struct spans {
    vint x, length;
    vint offset; /* of the first pixel from the region's corner */
    vuint shade; /* at that pixel */
} spans;

RST_INLINE vuint evaluate(const uint32_t *walk, int base, vuint y)
{
    return walk[base] + y * walk[base + 1];
}

/* The spans of the rows from `top` on; those below the walk's bottom are empty. */
RST_INLINE spans walk_rows(const palette_target *target, const uint32_t *walk, int32_t top)
{
    vint y = vi_ramp() + top;
    vint major = (vint)evaluate(walk, WALK_MAJOR_BASE, (vuint)y);
    vint minor = vi_select(vi_less(y, vi_splat((int32_t)walk[WALK_MIDDLE])),
                           (vint)evaluate(walk, WALK_UPPER_BASE, (vuint)y),
                           (vint)evaluate(walk, WALK_LOWER_BASE, (vuint)y));
    vint swap = (major ^ minor) & (int32_t)walk[WALK_MINOR_IS_LEFT];
    vint left = vi_max((major ^ swap) >> 14, vi_splat(0));
    vint right = vi_min((minor ^ swap) >> 14, vi_splat(target->width));
    vmask drawn = vm_and(vi_less(y, vi_splat((int32_t)walk[WALK_BOTTOM])), vi_less(left, right));
    vint x = vi_min(left, vi_splat(target->width - 1));
    return (spans){x, vi_select(drawn, right - left, vi_splat(0)), y * target->stride + x,
                   walk[WALK_SHADE] + (vuint)y * walk[WALK_SHADE_PER_ROW] +
                       (vuint)x * walk[WALK_SHADE_PER_COLUMN]};
}

/* The spans whose last vector may stick out of the region. */
RST_INLINE vmask spans_at_edge(const palette_target *target, spans rows)
{
    return vi_less(vi_splat(target->width - RST_LANES), rows.x + rows.length);
}

/* Masked stores are slow on many CPUs without mask registers. Away from the region's edge, where
 * the whole vector is this thread's, the other pixels are written back instead. */
RST_INLINE bool needs_masking(bool at_edge)
{
    return RST_LANES == 16 || at_edge;
}

RST_INLINE vint load_pixels(const uint32_t *from, vmask wanted, bool at_edge)
{
    return needs_masking(at_edge) ? vi_load_masked(from, wanted) : vi_load(from);
}

RST_INLINE void store_pixels(uint32_t *to, vmask wanted, vint pixels, bool at_edge)
{
    if (needs_masking(at_edge)) {
        vi_store_masked(to, wanted, pixels);
    } else {
        vi_store(to, vi_select(wanted, pixels, vi_load(to)));
    }
}

/* The light is not clamped, and one channel may spill into the next. */
RST_INLINE vint light_texels(vuint texels, vuint light)
{
    vuint sum =
        (((texels & 0xff00ff) * light) & 0xff00ff00) + (((texels & 0xff00) * light) & 0xff0000);
    return (vint)(sum >> 8 | PALETTE_DRAWN);
}

/* Which of a vector of ranges overlap the band. */
RST_INLINE vmask overlaps_band(const palette_y_range *y_ranges, palette_band band)
{
    vint both = vi_load(y_ranges);
    return vi_less(vi_max(both & 0xffff, vi_splat(band.top)),
                   vi_min(both >> 16, vi_splat(band.bottom)));
}

#endif
