/* Triangle set-up: turns corners into edge walks. The edge from corner i to corner j has
 *
 *     slope = ((xj - xi) << 14) / (yj - yi)      x(y) = ((xi << 14) + (y - yi) * slope) >> 14
 *
 * and shades lie on the plane through the three corners, whose gradients come from Cramer's rule.
 *
 * Written once for a single triangle and for a vector of them: the file that includes it first
 * defines `lane_set`, of unsigned 32-bit values, and these functions, which read them as signed:
 *
 *     lanes_splat(a)   lanes_min(a, b)   lanes_max(a, b)   lanes_divide(a, b), as wrap_divide
 *     lanes_less(a, b) and lanes_equal(a, b), giving all bits or none */
#ifndef RST_PALETTE_SETUP_H
#define RST_PALETTE_SETUP_H

#include "palette/rasterizer.h"

typedef struct setup_corners {
    lane_set x[3], y[3], shade[3], fill;
} setup_corners;

/* Which corner is on top: corner 0 when neither is set. */
typedef struct setup_top {
    lane_set is_1, is_2;
} setup_top;

RST_INLINE lane_set choose(lane_set mask, lane_set chosen, lane_set otherwise)
{
    return otherwise ^ ((chosen ^ otherwise) & mask);
}

/* The value of the corner `ahead` places after the top one. */
RST_INLINE lane_set after_top(setup_top top, const lane_set values[3], int ahead)
{
    return choose(top.is_2, values[(ahead + 2) % 3],
                  choose(top.is_1, values[(ahead + 1) % 3], values[ahead]));
}

RST_INLINE lane_set clamp_row(lane_set y, int32_t top, int32_t bottom)
{
    return lanes_min(lanes_max(y, lanes_splat(top)), lanes_splat(bottom));
}

/* Slope i belongs to the edge between corner i and the next. */
RST_INLINE void find_slopes(const setup_corners *in, lane_set slopes[3])
{
    const lane_set *x = in->x;
    const lane_set *y = in->y;
    /* Gouraud triangles measure the last edge backwards, which shows when a difference wraps. */
    lane_set back = lanes_equal(in->fill, lanes_splat(RST_PALETTE_GOURAUD));
    slopes[0] = lanes_divide((x[1] - x[0]) << 14, y[1] - y[0]);
    slopes[1] = lanes_divide((x[2] - x[1]) << 14, y[2] - y[1]);
    slopes[2] = lanes_divide((((x[0] - x[2]) ^ back) - back) << 14, ((y[0] - y[2]) ^ back) - back);
}

/* Corner a is the top one, and p and q follow it. The sides are chosen by the rows of the whole
 * region, `height`, however small the band. */
RST_INLINE void set_up_edges(const setup_corners *in, setup_top top, int32_t height,
                             palette_band band, lane_set walk[WALK_FIELDS])
{
    lane_set slopes[3];
    find_slopes(in, slopes);
    lane_set slope_ap = after_top(top, slopes, 0);
    lane_set slope_pq = after_top(top, slopes, 1);
    lane_set slope_aq = after_top(top, slopes, 2);
    lane_set xa = after_top(top, in->x, 0);
    lane_set ya = after_top(top, in->y, 0);
    lane_set yp = after_top(top, in->y, 1);
    lane_set yq = after_top(top, in->y, 2);
    lane_set p_is_middle = lanes_less(yp, yq);
    lane_set xm = choose(p_is_middle, after_top(top, in->x, 1), after_top(top, in->x, 2));
    lane_set ym = lanes_min(yp, yq);

    lane_set middle_follows_top = ~top.is_2 & (~top.is_1 | p_is_middle);
    lane_set flat_top = lanes_equal(clamp_row(ym, 0, height), clamp_row(ya, 0, height));
    lane_set last_of_p = choose(p_is_middle, slope_pq, slope_ap);
    lane_set last_of_q = choose(p_is_middle, slope_aq, slope_pq);
    lane_set q_is_left = choose(flat_top & middle_follows_top, lanes_less(last_of_p, last_of_q),
                                lanes_less(slope_aq, slope_ap));

    walk[WALK_TOP] = clamp_row(ya, band.top, band.bottom);
    walk[WALK_BOTTOM] = clamp_row(lanes_max(yp, yq), band.top, band.bottom);
    walk[WALK_MIDDLE] = ym;
    walk[WALK_MINOR_IS_LEFT] = q_is_left ^ p_is_middle;
    walk[WALK_MAJOR_SLOPE] = choose(p_is_middle, slope_aq, slope_ap);
    walk[WALK_MAJOR_BASE] = (xa << 14) - ya * walk[WALK_MAJOR_SLOPE];
    walk[WALK_UPPER_SLOPE] = choose(p_is_middle, slope_ap, slope_aq);
    walk[WALK_UPPER_BASE] = (xa << 14) - ya * walk[WALK_UPPER_SLOPE];
    walk[WALK_LOWER_SLOPE] = slope_pq;
    walk[WALK_LOWER_BASE] = (xm << 14) - ym * slope_pq;
}

/* Spreads the shades over a plane, and leaves no rows to a shaded triangle without area. */
RST_INLINE void set_up_shades(const setup_corners *in, setup_top top, lane_set walk[WALK_FIELDS])
{
    lane_set dx1 = in->x[1] - in->x[0];
    lane_set dy1 = in->y[1] - in->y[0];
    lane_set dx2 = in->x[2] - in->x[0];
    lane_set dy2 = in->y[2] - in->y[0];
    lane_set area = dx1 * dy2 - dx2 * dy1;
    lane_set textured = lanes_equal(in->fill, lanes_splat(RST_PALETTE_TEXTURED));
    lane_set fixed[3];
    RST_UNROLL
    for (int i = 0; i < 3; i++) {
        fixed[i] = (in->shade[i] + (in->shade[i] & textured)) << 8;
    }
    lane_set rise1 = fixed[1] - fixed[0];
    lane_set rise2 = fixed[2] - fixed[0];
    lane_set per_column = lanes_divide(rise1 * dy2 - rise2 * dy1, area);
    lane_set per_row = lanes_divide(rise2 * dx1 - rise1 * dx2, area);
    walk[WALK_SHADE] = after_top(top, fixed, 0) + (1 - after_top(top, in->x, 0)) * per_column -
                       after_top(top, in->y, 0) * per_row;
    walk[WALK_SHADE_PER_COLUMN] = per_column;
    walk[WALK_SHADE_PER_ROW] = per_row;
    lane_set shaded = lanes_less(lanes_splat(RST_PALETTE_FLAT_RGB), in->fill);
    walk[WALK_BOTTOM] &= ~(shaded & lanes_equal(area, lanes_splat(0)));
}

/* Flat fills need no shade fields. */
RST_INLINE void set_up_walk(const setup_corners *in, bool any_shaded, int32_t height,
                            palette_band band, lane_set walk[WALK_FIELDS])
{
    lane_set is_2 = lanes_less(in->y[2], lanes_min(in->y[0], in->y[1]));
    setup_top top = {lanes_less(in->y[1], in->y[0]) & ~is_2, is_2};
    set_up_edges(in, top, height, band, walk);
    if (any_shaded) {
        set_up_shades(in, top, walk);
    } else {
        walk[WALK_SHADE] = walk[WALK_SHADE_PER_COLUMN] = walk[WALK_SHADE_PER_ROW] = lanes_splat(0);
    }
}

#endif
