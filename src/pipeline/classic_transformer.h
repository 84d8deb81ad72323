/* Transforms, clip-codes and projects a vector of points, with the original's rounding. */
#ifndef RST_PIPELINE_CLASSIC_TRANSFORMER_H
#define RST_PIPELINE_CLASSIC_TRANSFORMER_H

#include "pipeline/classic_transform.h"
#include "pipeline/setup.h"
#include "pipeline/vertex_loads.h"

RST_INLINE vfloat transform_component(const vfloat point[4], const float *column, bool has_w,
                                      bool backwards)
{
    vfloat x = point[0] * column[0];
    vfloat y = point[1] * column[4];
    vfloat z = point[2] * column[8];
    vfloat w = has_w ? point[3] * column[12] : vf_splat(column[12]);
    if (!backwards) {
        return x + y + z + w;
    }
    return has_w ? w + z + y + x : z + y + x + w;
}

/* As a draw does it: the fourth component is rhw. */
RST_INLINE void transform_for_draw(vfloat point[4], const rst_mat4 *matrix, bool orthographic)
{
    const vfloat source[4] = {point[0], point[1], point[2]};
    RST_UNROLL
    for (size_t c = 0; c < 3; c++) {
        point[c] = transform_component(source, &matrix->m[c], false, orthographic);
    }
    point[3] = orthographic ? vf_splat(1) : 1.0f / point[2];
}

/* The codes of positions.c, with z in place of w. Magnitudes are compared as integers, where adding
 * to the exponent widens the guard band. Behind the eye, a point between an axis's two planes is
 * outside both. */
RST_INLINE vint side_codes(vfloat value, int32_t plus, int32_t minus, vint limit, vuint guard,
                           vint behind)
{
    const int32_t both_bytes = 1 | 1 << RST_CLIP_FRUSTUM_SHIFT;
    vint size = (vint)vf_abs(value);
    vint beyond = ((limit - size) >> 31 & 0xff00) | ((vint)(guard - (vuint)size) >> 31 & 0xff);
    vint own = ((vint)value >> 31 & (plus ^ minus) * both_bytes) ^ plus * both_bytes;
    return (own & beyond) | (behind & (plus | minus) * both_bytes & ~beyond);
}

RST_INLINE vint clip_codes(const vfloat point[4], rst_volume volume)
{
    vint z = (vint)point[2];
    vint negative = z >> 31;
    vint limit = volume.orthographic ? (vint)vf_splat(1) : z & INT32_MAX;
    vint behind = volume.orthographic ? vi_splat(0) : negative;
    vuint guard = (vuint)limit + ((uint32_t)volume.guard_shift << 23);
    vuint too_near = (vuint)z | ((vuint)z - rst_float_bits(volume.near_z));
    vuint too_far = ~(vuint)z & (rst_float_bits(volume.far_z) - (vuint)z);
    return (vint)(too_near >> 31 | (too_far >> 30 & RST_CLIP_FAR)) |
           side_codes(point[0], RST_CLIP_PLUS_X, RST_CLIP_MINUS_X, limit, guard, behind) |
           side_codes(point[1], RST_CLIP_PLUS_Y, RST_CLIP_MINUS_Y, limit, guard, behind);
}

RST_INLINE vint finiteness_code(const vfloat point[4])
{
    vint largest =
        vi_max(vi_max((vint)vf_abs(point[0]), (vint)vf_abs(point[1])), (vint)vf_abs(point[2]));
    return (0x7f7fffff - largest) >> 31 & CLIP_NOT_FINITE;
}

/* In a perspective volume: true only if every code is 0 and every point finite, and much cheaper.
 */
RST_INLINE bool all_inside(const vfloat point[4], rst_volume volume)
{
    const uint32_t farthest = rst_float_bits(RST_MIN(volume.far_z, 0x1p100f));
    const vuint z = (vuint)point[2];
    const vuint widest = (vuint)vi_max((vint)vf_abs(point[0]), (vint)vf_abs(point[1]));
    const vuint signs = z | (z - rst_float_bits(volume.near_z)) | (farthest - z) | (z - widest);
    return !vm_any(vi_less((vint)signs, vi_splat(0)));
}

RST_INLINE void project(vfloat point[4], const screen_map *map, float bias)
{
    point[0] = point[0] * map->scale[0] * point[3] + map->offset[0];
    point[1] = point[1] * map->scale[1] * point[3] + map->offset[1];
    point[2] = (point[2] * map->scale[2] + map->offset[2]) * point[3] + bias;
}

#endif
