#include "shaders.h"

#include <rastrum/simd.h>

RST_INLINE void load_attribute(const rst_vertices *v, int attribute, size_t at, vfloat out[4])
{
    RST_UNROLL
    for (int k = 0; k < 4; k++) {
        out[k] = vf_load(v->attribute[attribute][k] + at);
    }
}

RST_INLINE void store_transformed(const rst_mat4 *matrix, const vfloat point[3], int rows,
                                  float out[][RST_MAX_VERTICES], size_t at)
{
    const float *m = matrix->m;
    RST_UNROLL
    for (int k = 0; k < rows; k++) {
        vf_store(out[k] + at,
                 point[0] * m[k] + point[1] * m[4 + k] + point[2] * m[8 + k] + m[12 + k]);
    }
}

void RST_KERNEL(shadow_vertices)(rst_vertices *v)
{
    for (size_t at = 0; at < v->count; at += RST_LANES) {
        vfloat position[4];
        load_attribute(v, RST_ATTRIBUTE_POSITION, at, position);
        store_transformed(v->uniforms, position, 3, v->varying, at);
    }
}

void RST_KERNEL(shadow_pixels)(const rst_fragments *f)
{
    static const rst_sampler compare = {.address_u = RST_ADDRESS_CLAMP,
                                        .address_v = RST_ADDRESS_CLAMP,
                                        .compare = RST_COMPARE_LESS_EQUAL};
    const shadow_maps *maps = f->uniforms;
    float lit[RST_MAX_FRAGMENTS];
    rst_sample(f, maps->color, NULL, &f->uv[0],
               (float *[4]){f->color[0], f->color[1], f->color[2]});
    rst_sample(f, maps->depths, &compare,
               &(rst_coords){f->varying[0], f->varying[1], .w = f->varying[2]}, (float *[4]){lit});
    for (size_t at = 0; at < f->count; at += RST_LANES) {
        const vfloat light = vf_load(lit + at) * 0.5f + 0.5f;
        RST_UNROLL
        for (int k = 0; k < 3; k++) {
            vf_store(f->color[k] + at,
                     vf_load(f->color[k] + at) * vf_load(f->diffuse[k] + at) * light);
        }
    }
}

void RST_KERNEL(skin_vertices)(rst_vertices *v)
{
    const skin_uniforms *uniforms = v->uniforms;
    for (size_t at = 0; at < v->count; at += RST_LANES) {
        vfloat position[4], normal[4], joints[4], weights[4];
        load_attribute(v, RST_ATTRIBUTE_POSITION, at, position);
        load_attribute(v, RST_ATTRIBUTE_NORMAL, at, normal);
        load_attribute(v, ATTRIBUTE_FIRST, at, joints);
        load_attribute(v, ATTRIBUTE_SECOND, at, weights);
        uint32_t numbers[4][RST_LANES];
        RST_UNROLL
        for (int j = 0; j < 4; j++) {
            vi_store(numbers[j], vi_truncate(joints[j]) & (JOINTS - 1));
        }
        vfloat moved[3], turned[3];
        for (int row = 0; row < 3; row++) {
            vfloat m[4] = {{0}};
            RST_UNROLL
            for (int j = 0; j < 4; j++) {
                vfloat fields[4];
                vf_load_records(fields, (vaddresses){&uniforms->rows[0][row],
                                                     sizeof uniforms->rows[0], numbers[j], 1});
                RST_UNROLL
                for (int k = 0; k < 4; k++) {
                    m[k] += fields[k] * weights[j];
                }
            }
            moved[row] = m[0] * position[0] + m[1] * position[1] + m[2] * position[2] + m[3];
            turned[row] = m[0] * normal[0] + m[1] * normal[1] + m[2] * normal[2];
        }
        store_transformed(&uniforms->to_clip, moved, 4, v->position, at);
        const vfloat length =
            vf_sqrt(turned[0] * turned[0] + turned[1] * turned[1] + turned[2] * turned[2]);
        const vfloat facing = (turned[0] * 0.48f - turned[1] * 0.6f + turned[2] * 0.64f) / length;
        const vfloat light = vf_max(facing, vf_splat(0)) * 0.75f + 0.25f;
        RST_UNROLL
        for (int k = 0; k < 4; k++) {
            vf_store(v->diffuse[k] + at, k < 3 ? light : vf_splat(1));
        }
    }
}

void RST_KERNEL(place_instances)(rst_vertices *v)
{
    for (size_t at = 0; at < v->count; at += RST_LANES) {
        vfloat p[4], place[4], turn[4];
        load_attribute(v, RST_ATTRIBUTE_POSITION, at, p);
        load_attribute(v, ATTRIBUTE_FIRST, at, place);
        load_attribute(v, ATTRIBUTE_SECOND, at, turn);
        const vfloat placed[3] = {(p[0] * turn[0] + p[2] * turn[1]) * place[3] + place[0],
                                  p[1] * place[3] + place[1],
                                  (p[2] * turn[0] - p[0] * turn[1]) * place[3] + place[2]};
        store_transformed(v->uniforms, placed, 4, v->position, at);
    }
}
