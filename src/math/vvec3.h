/* Three-component vectors and colours, one in each lane. */
#ifndef RST_MATH_VVEC3_H
#define RST_MATH_VVEC3_H

#include "base/simd.h"

#include <rastrum/vector.h>

typedef struct vvec3 {
    vfloat x, y, z;
} vvec3;

RST_INLINE vvec3 v3_splat(rst_vec3 a)
{
    return (vvec3){vf_splat(a.x), vf_splat(a.y), vf_splat(a.z)};
}

RST_INLINE vvec3 v3_grey(vfloat a)
{
    return (vvec3){a, a, a};
}

RST_INLINE vvec3 v3_load(const float *const arrays[3], size_t i)
{
    return (vvec3){vf_load(arrays[0] + i), vf_load(arrays[1] + i), vf_load(arrays[2] + i)};
}

RST_INLINE vvec3 v3_reload(float *const arrays[3], size_t i)
{
    return v3_load((const float *const *)arrays, i);
}

/* Whole records load fastest, but that of the last vertex would end past the array. */
RST_INLINE vvec3 v3_gather(const rst_vec3 *array, const uint32_t *vertices, bool holds_last)
{
    if (RST_UNLIKELY(holds_last)) {
        return (vvec3){(vfloat)vi_load_each((vaddresses){&array->x, sizeof *array, vertices, 1}),
                       (vfloat)vi_load_each((vaddresses){&array->y, sizeof *array, vertices, 1}),
                       (vfloat)vi_load_each((vaddresses){&array->z, sizeof *array, vertices, 1})};
    }
    vfloat fields[4];
    vf_load_records(fields, (vaddresses){array, sizeof *array, vertices, 1});
    return (vvec3){fields[0], fields[1], fields[2]};
}

RST_INLINE void v3_store(float *const arrays[3], size_t i, vvec3 a)
{
    vf_store(arrays[0] + i, a.x);
    vf_store(arrays[1] + i, a.y);
    vf_store(arrays[2] + i, a.z);
}

RST_INLINE vvec3 v3_add(vvec3 a, vvec3 b)
{
    return (vvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

RST_INLINE vvec3 v3_subtract(vvec3 a, vvec3 b)
{
    return (vvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

RST_INLINE vvec3 v3_multiply(vvec3 a, vvec3 b)
{
    return (vvec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

RST_INLINE vvec3 v3_scale(vvec3 a, vfloat factor)
{
    return v3_multiply(a, v3_grey(factor));
}

/* a + b * factor */
RST_INLINE vvec3 v3_add_scaled(vvec3 a, vvec3 b, vfloat factor)
{
    return v3_add(a, v3_scale(b, factor));
}

RST_INLINE vfloat v3_dot(vvec3 a, vvec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

RST_INLINE vvec3 v3_cross(vvec3 a, vvec3 b)
{
    return (vvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

RST_INLINE vfloat v3_min(vvec3 a)
{
    return vf_min(vf_min(a.x, a.y), a.z);
}

RST_INLINE vfloat v3_max(vvec3 a)
{
    return vf_max(vf_max(a.x, a.y), a.z);
}

RST_INLINE vvec3 v3_select(vmask mask, vvec3 chosen, vvec3 otherwise)
{
    return (vvec3){vf_select(mask, chosen.x, otherwise.x), vf_select(mask, chosen.y, otherwise.y),
                   vf_select(mask, chosen.z, otherwise.z)};
}

/* Zero stays zero. */
RST_INLINE vvec3 v3_unit(vvec3 a)
{
    return v3_scale(a, 1.0f / vf_sqrt(vf_max(v3_dot(a, a), vf_splat(1e-37f))));
}

RST_INLINE vvec3 v3_rotate(const rst_mat4 *matrix, vvec3 a)
{
    const float *m = matrix->m;
    return (vvec3){a.x * m[0] + a.y * m[4] + a.z * m[8], a.x * m[1] + a.y * m[5] + a.z * m[9],
                   a.x * m[2] + a.y * m[6] + a.z * m[10]};
}

RST_INLINE vvec3 v3_transform(const rst_mat4 *matrix, vvec3 a)
{
    rst_vec3 offset = {matrix->m[12], matrix->m[13], matrix->m[14]};
    return v3_add(v3_rotate(matrix, a), v3_splat(offset));
}

/* `a`, negated in the lanes where `sign` is negative. */
RST_INLINE vvec3 v3_flip(vvec3 a, vfloat sign)
{
    vint bit = vi_select(vf_less(sign, vf_splat(0)), vi_splat(INT32_MIN), vi_splat(0));
    return (vvec3){(vfloat)((vint)a.x ^ bit), (vfloat)((vint)a.y ^ bit), (vfloat)((vint)a.z ^ bit)};
}

RST_INLINE vfloat vf_positive(vfloat a)
{
    return vf_max(a, vf_splat(0));
}

RST_INLINE vfloat vf_saturate(vfloat a)
{
    return vf_clamp(a, 0, 1);
}

/* The w that v3_transform leaves out. */
RST_INLINE vfloat v3_transform_w(const rst_mat4 *matrix, vvec3 a)
{
    const float *m = matrix->m;
    return a.x * m[3] + a.y * m[7] + a.z * m[11] + m[15];
}

RST_INLINE vvec3 v3_clamp(vvec3 a, float low, float high)
{
    return (vvec3){vf_clamp(a.x, low, high), vf_clamp(a.y, low, high), vf_clamp(a.z, low, high)};
}

/* `a` at 0, and `b` at 1. */
RST_INLINE vfloat vf_mix(vfloat a, vfloat b, vfloat t)
{
    return a + (b - a) * t;
}

RST_INLINE vvec3 v3_mix(vvec3 a, vvec3 b, vfloat t)
{
    return v3_add_scaled(a, v3_subtract(b, a), t);
}

RST_INLINE vfloat vf_smooth_step(vfloat x)
{
    x = vf_saturate(x);
    return x * x * (3.0f - (x + x));
}

#endif
