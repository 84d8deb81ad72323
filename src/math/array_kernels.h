/* The loops behind <rastrum/arrays.h>. Their arguments are valid. */
#ifndef RST_MATH_ARRAY_KERNELS_H
#define RST_MATH_ARRAY_KERNELS_H

#include "base/isa.h"

#include <rastrum/arrays.h>

typedef struct rst_wide_bone {
    _Alignas(32) double terms[4][4];
} rst_wide_bone;

typedef struct rst_array_kernels {
    void (*transform_points)(const rst_mat4 *matrix, const rst_vec3 *in, size_t count,
                             rst_vec3 *out);
    void (*transform_vec4s)(const rst_mat4 *matrix, const rst_vec4 *in, size_t count,
                            rst_vec4 *out);
    void (*see_spheres)(const rst_frustum *frustum, const rst_sphere *in, size_t count, bool *out);
    void (*see_boxes)(const rst_frustum *frustum, const rst_box *in, size_t count, bool *out);
    void (*widen_bones)(const rst_mat4 *bones, size_t count, rst_wide_bone *out);
    void (*skin)(const rst_wide_bone *bones, const rst_skinned_vertex *in, size_t count,
                 rst_vec3 *out);

    /* Among the bones that count. */
    size_t (*highest_bone)(const rst_skinned_vertex *vertices, size_t count);
} rst_array_kernels;

RST_DECLARE_KERNELS(rst_array_kernels, rst_arrays);

#endif
