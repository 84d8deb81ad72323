/* Perspective-correct values for a vector of fragments, each of which may have its own triangle.
 *
 * The planes come straight from the vertices, without a division, so that a triangle which is
 * hidden or has a few pixels costs nothing beforehand. */
#ifndef RST_RASTER_INTERPOLATE_H
#define RST_RASTER_INTERPOLATE_H

#include "raster/color.h"
#include "raster/tile.h"

#define MOST_EXTRAPOLATION 1e4f /* of a barycentric */

/* Whether fragments may lie outside their triangles. */
RST_INLINE bool extrapolates(const raster_tile *tile, const raster_state *state)
{
    return tile->target->samples > 1 && state->given.flags & RST_STATE_SHADE_AT_CENTER;
}

/* The triangles of a vector of fragments. */
typedef struct lane_triangles {
    const char *wave;
    const tile_triangle *each; /* one for each lane, or just one if `shared` */
    bool shared;
} lane_triangles;

/* 1, 2, 4 or 8 words of each corner's record. */
typedef struct vcorners {
    vfloat words[3][8];
} vcorners;

RST_INLINE void load_corners(vcorners *corners, lane_triangles triangles, size_t offset,
                             size_t count)
{
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        vaddresses records = {triangles.wave + offset, 1, &triangles.each->vertices[k], 4};
        if (triangles.shared) {
            RST_UNROLL
            for (size_t i = 0; i < count; i++) {
                int32_t word = 0;
                memcpy(&word, (const char *)vaddress(records, 0) + i * sizeof word, sizeof word);
                corners->words[k][i] = (vfloat)vi_splat(word);
            }
        } else if (count == 8) {
            vf_load_long_records(corners->words[k], records);
        } else if (count == 4) {
            vf_load_records(corners->words[k], records);
        } else if (count == 2) {
            vf_load_short_records(corners->words[k], records);
        } else {
            corners->words[k][0] = (vfloat)vi_load_each(records);
        }
    }
}

/* The words that every record starts with. */
enum {
    WORD_X,
    WORD_Y,
    WORD_Z,
    WORD_RHW,
    WORD_DIFFUSE,
    WORD_SPECULAR,
    WORD_U,
    WORD_V
};

typedef struct vpoint {
    vfloat x, y;
} vpoint;

RST_INLINE vfloat dot(vpoint a, vpoint b)
{
    return a.x * b.x + a.y * b.y;
}

/* Corners 1 and 2 have a weight that is linear on the screen and 0 at corner 0: their screen-space
 * barycentric, times their rhw. Dividing by the total of all three weights gives their true
 * barycentric. */
typedef struct vplanes {
    vpoint corner; /* the first, relative to the tile */
    vpoint weight_slopes[2], total_slope;
    vfloat total_at_corner, area;
} vplanes;

RST_INLINE vplanes find_planes(const raster_tile *tile, const vcorners *corners)
{
    const float unit =
        1.0f / SUBPIXELS; /* sides stay in subpixels, which scales all weights alike */
    const vfloat *a = corners->words[0];
    const vfloat *b = corners->words[1];
    const vfloat *c = corners->words[2];
    vpoint snapped[3];
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        snapped[k] =
            (vpoint){vf_round(corners->words[k][WORD_X]), vf_round(corners->words[k][WORD_Y])};
    }
    vpoint first = {snapped[2].y - snapped[0].y, snapped[0].x - snapped[2].x};
    vpoint second = {snapped[0].y - snapped[1].y, snapped[1].x - snapped[0].x};
    vpoint gains = {b[WORD_RHW] - a[WORD_RHW], c[WORD_RHW] - a[WORD_RHW]};
    vfloat area = (second.y * first.x - first.y * second.x) * unit;
    return (vplanes){
        .corner = {snapped[0].x * unit - tile->origin[0], snapped[0].y * unit - tile->origin[1]},
        .weight_slopes = {{first.x * b[WORD_RHW], first.y * b[WORD_RHW]},
                          {second.x * c[WORD_RHW], second.y * c[WORD_RHW]}},
        .total_slope = {dot((vpoint){first.x, second.x}, gains),
                        dot((vpoint){first.y, second.y}, gains)},
        .total_at_corner = area * a[WORD_RHW],
        .area = area,
    };
}

/* The weights of the three corners, with the sign that makes them positive inside. */
typedef struct vweights {
    vfloat of[3];
} vweights;

RST_INLINE vweights signed_weights(const vplanes *planes, vpoint offset, vfloat total_at_corner)
{
    vint sign = (vint)planes->area & INT32_MIN;
    vfloat first = dot(planes->weight_slopes[0], offset);
    vfloat second = dot(planes->weight_slopes[1], offset);
    vfloat rest = dot(planes->total_slope, offset) + total_at_corner - (first + second);
    return (vweights){
        {(vfloat)((vint)rest ^ sign), (vfloat)((vint)first ^ sign), (vfloat)((vint)second ^ sign)}};
}

RST_INLINE vfloat least_weight(vweights at, vweights step, bool forwards)
{
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        at.of[k] = forwards ? at.of[k] + step.of[k] : at.of[k] - step.of[k];
    }
    return vf_min(vf_min(at.of[0], at.of[1]), at.of[2]);
}

/* A triangle that covers samples of a pixel may miss its centre, where its values could be
 * anything. Such a fragment moves to the sample that lies deepest inside. */
RST_INLINE vpoint centroid_offset(const vplanes *planes, vpoint offset)
{
    vweights center = signed_weights(planes, offset, planes->total_at_corner);
    vfloat best = vf_min(vf_min(center.of[0], center.of[1]), center.of[2]);
    vmask outside = vf_less(best, vf_abs(planes->total_at_corner) * -0x1p-18f);
    if (!vm_any(outside)) {
        return offset;
    }
    vpoint chosen = offset;
    RST_UNROLL
    for (int s = 0; s < 4; s++) {
        int pair = s < 2 ? s : 3 - s; /* samples 3 and 2 lie opposite 0 and 1 */
        vpoint step = {vf_splat((float)sample_x[pair] / 8), vf_splat((float)sample_y[pair] / 8)};
        vfloat least = least_weight(center, signed_weights(planes, step, vf_splat(-0.0f)), s < 2);
        vmask better = vm_and(outside, vf_less(best, least));
        best = vf_max(least, best);
        chosen.x = vf_select(better, offset.x + (float)sample_x[s] / 8, chosen.x);
        chosen.y = vf_select(better, offset.y + (float)sample_y[s] / 8, chosen.y);
    }
    return chosen;
}

RST_INLINE vpoint pixel_position(vint pixels)
{
    return (vpoint){vf_from_int(pixels & 0xffff), vf_from_int(pixels >> 16)};
}

/* From corner 0 to where the fragments are shaded. */
RST_INLINE vpoint find_offset(const vplanes *planes, vint pixels, bool multisampled)
{
    vpoint position = pixel_position(pixels);
    vpoint offset = {position.x - planes->corner.x, position.y - planes->corner.y};
    return multisampled ? centroid_offset(planes, offset) : offset;
}

RST_INLINE vfloat total_weight(const vplanes *planes, vpoint offset)
{
    return dot(planes->total_slope, offset) + planes->total_at_corner;
}

/* 1 / rhw. */
RST_INLINE vfloat distance_from_total(vfloat area, vfloat total)
{
    return vf_max(area / total, vf_splat(0));
}

/* Vectors of a batch that lie in one triangle, or else one vector with a triangle for each lane. */
typedef struct fragment_group {
    vplanes planes;
    tile_triangle triangles[RST_LANES];
    uint32_t first, end;
    bool shared;
} fragment_group;

/* Where a batch's fragments lie in their triangles. */
typedef struct fragment_locations {
    fragment_group groups[BATCH_VECTORS];
    vpoint offsets[BATCH_VECTORS];
    vfloat per_total[BATCH_VECTORS];
    uint8_t group_of[BATCH_VECTORS];
    size_t vector_count, group_count;
} fragment_locations;

RST_INLINE void load_group_corners(vcorners *corners, const raster_tile *tile,
                                   const fragment_group *group, size_t offset, size_t count)
{
    if (group->shared) {
        load_corners(corners, (lane_triangles){tile->wave, group->triangles, true}, offset, count);
    } else {
        load_corners(corners, (lane_triangles){tile->wave, group->triangles, false}, offset, count);
    }
}

/* locate.c: finds the groups, but not their planes or offsets. */
void RST_KERNEL(rst_group_fragments)(const raster_tile *tile, size_t vector_count,
                                     fragment_locations *out);

/* locate.c: finds all. */
void RST_KERNEL(rst_locate_fragments)(const raster_tile *tile, const raster_state *state,
                                      size_t vector_count, fragment_locations *out);

/* shader.c: fills in the inputs that the state lists. */
void RST_KERNEL(rst_interpolate_inputs)(raster_tile *tile, const raster_state *state,
                                        size_t vector_count, rst_fragments *out);

/* One float of the vertices: at_corner + slope . offset / total. */
typedef struct vvarying {
    vfloat at_corner;
    vpoint slope;
} vvarying;

RST_INLINE vpoint corner_changes(const vcorners *corners, size_t word)
{
    return (vpoint){corners->words[1][word] - corners->words[0][word],
                    corners->words[2][word] - corners->words[0][word]};
}

RST_INLINE vvarying make_varying(const vplanes *planes, const vcorners *corners, size_t word)
{
    const vpoint *slopes = planes->weight_slopes;
    vpoint changes = corner_changes(corners, word);
    return (vvarying){corners->words[0][word],
                      {dot((vpoint){slopes[0].x, slopes[1].x}, changes),
                       dot((vpoint){slopes[0].y, slopes[1].y}, changes)}};
}

/* The derivatives where a value differs from corner 0's by `change`, by the quotient rule. `scale`
 * is 1 / total, times any unit. */
RST_INLINE vpoint varying_gradient(const vvarying *varying, vpoint total_slope, vfloat change,
                                   vfloat scale)
{
    return (vpoint){(varying->slope.x - change * total_slope.x) * scale,
                    (varying->slope.y - change * total_slope.y) * scale};
}

#endif
