/* The planes of the values that the stages interpolate.
 *
 * Where triangles have more than a few pixels, each turns up in several vectors of fragments. Their
 * planes are then worked out once and stored in the tile. Otherwise each vector derives them from
 * the vertices. */
#ifndef RST_RASTER_STAGE_PLANES_H
#define RST_RASTER_STAGE_PLANES_H

#include "raster/interpolate.h"

enum {
    COLORS_VARY = 1,
    LOD_VARIES = 2, /* without it, a triangle has one total and one level of detail */
};

/* A triangle's planes, in the order of their use. */
typedef union first_planes {
    struct {
        vpoint corner, total_slope;
        vfloat total_at_corner;
        vvarying u, v;
        vint first_color;
        vpoint weight_slopes[2];
        vint other_colors[2];
        vfloat area;
        vint traits;
    };
    vfloat words[STORED_WORDS];
} first_planes;

/* Those that fewer states need. */
typedef union second_planes {
    struct {
        vvarying u, v;
        vint specular[3];
    };
    vfloat words[12];
} second_planes;

RST_INLINE vplanes planes_of(const first_planes *p)
{
    return (vplanes){p->corner,
                     {p->weight_slopes[0], p->weight_slopes[1]},
                     p->total_slope,
                     p->total_at_corner,
                     p->area};
}

RST_INLINE vint bit_unless_zero(vint lanes, int32_t bit)
{
    return vi_select(vi_equal(lanes, vi_splat(0)), vi_splat(0), vi_splat(bit));
}

RST_INLINE vint find_traits(const first_planes *p)
{
    const vint color_bits =
        (p->first_color ^ p->other_colors[0]) | (p->first_color ^ p->other_colors[1]);
    const vint perspective_bits = ((vint)p->total_slope.x | (vint)p->total_slope.y) & INT32_MAX;
    /* Steeper planes may overflow at some pixels, which changes their level of detail. */
    const vfloat steepness = (vf_abs(p->u.slope.x) + vf_abs(p->u.slope.y)) +
                             (vf_abs(p->v.slope.x) + vf_abs(p->v.slope.y));
    return bit_unless_zero(color_bits, COLORS_VARY) |
           vi_select(vf_less(steepness, vf_splat(1e30f)),
                     bit_unless_zero(perspective_bits, LOD_VARIES), vi_splat(LOD_VARIES));
}

RST_INLINE void derive_planes(const raster_tile *tile, const tile_triangle *triangles,
                              bool with_second, first_planes *first, second_planes *second)
{
    const lane_triangles lanes = {tile->wave, triangles, false};
    vcorners corners;
    load_corners(&corners, lanes, 0, 8);
    const vplanes planes = find_planes(tile, &corners);
    first->corner = planes.corner;
    first->total_slope = planes.total_slope;
    first->total_at_corner = planes.total_at_corner;
    first->u = make_varying(&planes, &corners, WORD_U);
    first->v = make_varying(&planes, &corners, WORD_V);
    first->first_color = (vint)corners.words[0][WORD_DIFFUSE];
    RST_UNROLL
    for (size_t k = 0; k < 2; k++) {
        first->weight_slopes[k] = planes.weight_slopes[k];
        first->other_colors[k] = (vint)corners.words[k + 1][WORD_DIFFUSE];
    }
    first->area = planes.area;
    first->traits = find_traits(first);
    if (with_second) {
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            second->specular[k] = (vint)corners.words[k][WORD_SPECULAR];
        }
        RST_FORGET(triangles);
        load_corners(&corners, (lane_triangles){tile->wave, triangles, false}, VERTEX_SECOND_UV, 2);
        second->u = make_varying(&planes, &corners, 0);
        second->v = make_varying(&planes, &corners, 1);
    }
}

/* Four or eight words, from the one at `first`. The offsets count pairs of words. */
RST_INLINE void gather_words(const float *stored, const uint32_t *offsets, size_t first,
                             size_t count, vfloat *words)
{
    if (RST_LANES == 16) { /* too many to keep in registers */
        RST_FORGET(offsets);
    }
    const vaddresses records = {stored + first, 2 * sizeof(float), offsets, 1};
    if (count == 8) {
        vf_load_long_records(words + first, records);
    } else {
        vf_load_records(words + first, records);
    }
}

#endif
