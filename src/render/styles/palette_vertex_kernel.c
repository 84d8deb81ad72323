/* The palette style's vertex shader. */
#include "math/vvec3.h"
#include "render/styles/palette.h"

/* Light levels scale sRGB lightness, not linear light. The key light wraps all the way round, as
 * the original's one light does; these weights keep every side of a model readable. */
#define AMBIENT 0.58f
#define KEY_LIGHT 0.36f
#define SKY_LIGHT 0.13f
#define FILL_LIGHT 0.16f

RST_INLINE vfloat attribute(const rst_vertices *vertices, int number, int component, size_t i)
{
    return vf_load(vertices->attribute[number][component] + i);
}

RST_INLINE vfloat light_at(const rst_vertices *vertices, size_t i)
{
    const palette_uniforms *uniforms = vertices->uniforms;
    const vvec3 given = {attribute(vertices, RST_ATTRIBUTE_NORMAL, 0, i),
                         attribute(vertices, RST_ATTRIBUTE_NORMAL, 1, i),
                         attribute(vertices, RST_ATTRIBUTE_NORMAL, 2, i)};
    const vvec3 normal = v3_unit(v3_rotate(&uniforms->normal_matrix, given));
    return AMBIENT + KEY_LIGHT * v3_dot(normal, v3_splat(uniforms->to_key_light)) +
           SKY_LIGHT * normal.y +
           FILL_LIGHT * vf_positive(v3_dot(normal, v3_splat(uniforms->to_fill_light)));
}

static void shade(rst_vertices *vertices)
{
    const palette_uniforms *uniforms = vertices->uniforms;
    const float factors[4] = {uniforms->color.x, uniforms->color.y, uniforms->color.z,
                              uniforms->color.w};
    const float *t = uniforms->uv_transform;
    for (int c = 0; c < 4; c++) {
        const bool varies = uniforms->has_colors && (c < 3 || uniforms->uses_vertex_alpha);
        vfloat value = vf_splat(0);
        for (size_t i = 0; i < vertices->count; i += RST_LANES) {
            if (varies || i == 0) {
                value = vf_saturate(
                    factors[c] *
                    (varies ? attribute(vertices, RST_ATTRIBUTE_LINEAR_COLOR, c, i) : vf_splat(1)));
                value = c < 3 ? vf_srgb_encode(value) : value;
            }
            vf_store(vertices->diffuse[c] + i, value);
            vf_store(vertices->specular[c] + i, c < 3 ? vf_splat(0)
                                                : uniforms->has_normals
                                                    ? light_at(vertices, i)
                                                    : vf_splat(uniforms->constant_light));
        }
    }
    for (size_t i = 0; uniforms->has_uvs && i < vertices->count; i += RST_LANES) {
        const vfloat u = attribute(vertices, RST_ATTRIBUTE_UV0, 0, i),
                     v = attribute(vertices, RST_ATTRIBUTE_UV0, 1, i);
        vf_store(vertices->uv[0][0] + i, t[0] * u + t[2] * v + t[4]);
        vf_store(vertices->uv[0][1] + i, t[1] * u + t[3] * v + t[5]);
    }
}

const rst_vertex_kernels RST_KERNEL(rst_palette_vertices) = {shade};
