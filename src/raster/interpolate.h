/* Perspective-correct values for a vector of fragments, each of which may have its own triangle.
 *
 * Nothing is stored per triangle: the planes come straight from the vertices. That takes no
 * division, and costs little more than loading stored planes would. */
#ifndef RST_RASTER_INTERPOLATE_H
#define RST_RASTER_INTERPOLATE_H

#include "raster/color.h"
#include "raster/tile.h"

/* The triangles of a vector of fragments. */
typedef struct lane_triangles {
    const char *wave;
    const tile_triangle *each; /* one for each lane, or just one if `shared` */
    bool shared;
} lane_triangles;

RST_INLINE bool lanes_share_triangle(const int32_t *numbers)
{
    return vm_all(vi_equal(vi_load(numbers), vi_splat(numbers[0])));
}

RST_INLINE lane_triangles one_triangle(const raster_tile *tile, const int32_t *numbers)
{
    return (lane_triangles){tile->wave, &tile->triangles[numbers[0]], true};
}

RST_INLINE lane_triangles many_triangles(const raster_tile *tile, const int32_t *numbers,
                                         tile_triangle copies[RST_LANES])
{
    RST_UNROLL
    for (size_t lane = 0; lane < RST_LANES; lane++) {
        copies[lane] = tile->triangles[(uint32_t)numbers[lane]];
    }
    return (lane_triangles){tile->wave, copies, false};
}

/* Four words of each corner's record. */
RST_INLINE void load_corners(vfloat corners[3][4], lane_triangles triangles, size_t offset)
{
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        if (triangles.shared) {
            const char *words = triangles.wave + triangles.each->vertices[k] + offset;
            RST_UNROLL
            for (size_t i = 0; i < 4; i++) {
                int32_t word = 0;
memcpy(&word, words + i * sizeof word, sizeof word);
corners[k][i] = (vfloat)vi_splat(word);
            }
        } else {
            vf_load_records(corners[k],
                            (vplaces){triangles.wave + offset, 1, &triangles.each->vertices[k], 4});
        }
    }
}

typedef struct vgradient {
    vfloat dx, dy;
} vgradient;

/* Corners 1 and 2 have a weight that is linear on the screen and 0 at corner 0: their share of the
 * area, times their rhw. Dividing by the total of all three weights gives their true share. */
typedef struct vplanes {
    vfloat x, y; /* corner 0, relative to the tile */
    vgradient weights[2], total;
    vfloat total_at_corner, area;
} vplanes;

RST_INLINE vplanes find_planes(const raster_tile *tile, lane_triangles triangles)
{
    vfloat corners[3][4];
    load_corners(corners, triangles, 0);
    vgradient first = {corners[2][1] - corners[0][1], corners[0][0] - corners[2][0]};
    vgradient second = {corners[0][1] - corners[1][1], corners[1][0] - corners[0][0]};
    vfloat first_gain = corners[1][3] - corners[0][3];
    vfloat second_gain = corners[2][3] - corners[0][3];
    vfloat area = second.dy * first.dx - first.dy * second.dx;
    return (vplanes){
        .x = corners[0][0] - (float)tile->left,
        .y = corners[0][1] - (float)tile->top,
        .weights = {{first.dx * corners[1][3], first.dy * corners[1][3]},
                    {second.dx * corners[2][3], second.dy * corners[2][3]}},
        .total = {first.dx * first_gain + second.dx * second_gain,
                  first.dy * first_gain + second.dy * second_gain},
        .total_at_corner = area * corners[0][3],
        .area = area,
    };
}

RST_INLINE vfloat rise(vgradient gradient, vfloat x, vfloat y)
{
    return gradient.dx * x + gradient.dy * y;
}

/* The weights of corners 1 and 2, and the total. */
typedef struct vweights {
    vfloat first, second, total;
} vweights;

RST_INLINE vweights weights_along(const vplanes *planes, vfloat x, vfloat y)
{
    return (vweights){rise(planes->weights[0], x, y), rise(planes->weights[1], x, y),
                      rise(planes->total, x, y)};
}

/* Negative outside the triangle. */
RST_INLINE vfloat least_weight(vweights at, vint sign)
{
    vfloat third = at.total - at.first - at.second;
    return vf_min(vf_min((vfloat)((vint)at.first ^ sign), (vfloat)((vint)at.second ^ sign)),
                  (vfloat)((vint)third ^ sign));
}

/* A triangle that covers samples of a pixel may miss its centre, where its values could be
 * anything. Such a fragment moves to the sample that lies deepest inside. */
RST_INLINE vweights move_inside(const vplanes *planes, vweights center)
{
    vint sign = (vint)planes->area & INT32_MIN;
    vfloat best = least_weight(center, sign);
    vmask outside = vf_less(best, vf_abs(center.total) * -0x1p-16f);
    if (!vm_any(outside)) {
        return center;
    }
    vweights chosen = center;
    RST_UNROLL
    for (int s = 0; s < 4; s++) {
        /* Samples 3 and 2 lie opposite 0 and 1. */
        int pair = s < 2 ? s : 3 - s;
        vweights step = weights_along(planes, vf_splat((float)sample_x[pair] / 8),
                                      vf_splat((float)sample_y[pair] / 8));
        vweights at = s < 2 ? (vweights){center.first + step.first, center.second + step.second,
                                         center.total + step.total}
                            : (vweights){center.first - step.first, center.second - step.second,
                                         center.total - step.total};
        vfloat least = least_weight(at, sign);
        vmask better = vm_and(outside, vf_less(best, least));
        best = vf_max(least, best);
        chosen = (vweights){vf_select(better, at.first, chosen.first),
                            vf_select(better, at.second, chosen.second),
                            vf_select(better, at.total, chosen.total)};
    }
    return chosen;
}

/* Where fragments lie in their triangles. */
typedef struct vshares {
    vfloat first, second; /* of corners 1 and 2 */
    vfloat total, per_total;
} vshares;

RST_INLINE vfloat pixel_x(vint pixels)
{
    return vf_from_int(pixels & 0xffff);
}

RST_INLINE vfloat pixel_y(vint pixels)
{
    return vf_from_int(pixels >> 16);
}

RST_INLINE vshares find_shares(const vplanes *planes, vint pixels, bool multisampled)
{
    vweights at = weights_along(planes, pixel_x(pixels) - planes->x, pixel_y(pixels) - planes->y);
    at.total += planes->total_at_corner;
    if (multisampled) {
        at = move_inside(planes, at);
    }
    vfloat per_total = 1.0f / at.total;
    return (vshares){at.first * per_total, at.second * per_total, at.total, per_total};
}

/* 1 / rhw. */
RST_INLINE vfloat find_distance(const vplanes *planes, vshares shares)
{
    return vf_max(planes->area / shares.total, vf_splat(0));
}

/* One float of the vertices. */
typedef struct vvarying {
    vfloat at_corner, to_first, to_second;
    vgradient weighted;
} vvarying;

RST_INLINE vvarying make_varying(const vplanes *planes, vfloat corners[3][4], size_t word)
{
    vfloat to_first = corners[1][word] - corners[0][word];
    vfloat to_second = corners[2][word] - corners[0][word];
    return (vvarying){corners[0][word],
                      to_first,
                      to_second,
                      {planes->weights[0].dx * to_first + planes->weights[1].dx * to_second,
                       planes->weights[0].dy * to_first + planes->weights[1].dy * to_second}};
}

RST_INLINE vfloat varying_change(const vvarying *varying, vshares shares)
{
    return varying->to_first * shares.first + varying->to_second * shares.second;
}

/* The derivatives, by the quotient rule; `scale` is per_total times any unit. */
RST_INLINE vgradient varying_gradient(const vvarying *varying, const vplanes *planes, vfloat change,
                                      vfloat scale)
{
    return (vgradient){(varying->weighted.dx - change * planes->total.dx) * scale,
                       (varying->weighted.dy - change * planes->total.dy) * scale};
}

#endif
