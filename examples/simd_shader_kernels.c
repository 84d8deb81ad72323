/* Written once over RST_LANES lanes. CMake builds it for every instruction set, with equal bits. */
#include "simd_shader.h"

#include <rastrum/simd.h>

/* The draw's matrix makes the positions, so this runs only for vertices that survive culling. */
void RST_KERNEL(light_vertices)(rst_vertices *v)
{
    const float *to_light = v->uniforms;
    for (size_t i = 0; i < v->count; i += RST_LANES) {
        vfloat n_dot_l = vf_splat(0);
        for (size_t c = 0; c < 3; c++) {
            n_dot_l += vf_load(v->attribute[RST_ATTRIBUTE_NORMAL][c] + i) * to_light[c];
        }
        vf_store(v->varying[0] + i, n_dot_l);
    }
}

void RST_KERNEL(shade_glossy)(const rst_fragments *f)
{
    for (size_t i = 0; i < f->count; i += RST_LANES) {
        const vfloat n_dot_l = vf_max(vf_load(f->varying[0] + i), vf_splat(0));
        const vfloat highlight = vf_exp2(vf_log2(n_dot_l) * 40.0f);
        vf_store(f->color[0] + i, highlight);
        vf_store(f->color[1] + i, highlight + n_dot_l * 0.5f);
        vf_store(f->color[2] + i, 0.2f + n_dot_l * 0.8f);
    }
}
