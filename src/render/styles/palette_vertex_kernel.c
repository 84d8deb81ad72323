/* The palette style's vertex layers. */
#include "math/simd_math.h"
#include "math/vvec3.h"
#include "render/styles/palette.h"

/* Light levels scale sRGB lightness, not linear light. The key light wraps all the way round, as
 * the original's one light does; these weights keep every side of a model readable. */
#define AMBIENT 0.58f
#define KEY_LIGHT 0.36f
#define SKY_LIGHT 0.13f
#define FILL_LIGHT 0.16f

RST_INLINE vuint to_byte(vfloat value)
{
    return (vuint)vi_round(vf_saturate(value) * 255);
}

RST_INLINE vint encode_colors(const vfloat rgba[4], rst_vec4 factor)
{
    return (vint)(to_byte(rgba[3] * factor.w) << 24 |
                  to_byte(vf_srgb_encode(vf_saturate(rgba[0] * factor.x))) << 16 |
                  to_byte(vf_srgb_encode(vf_saturate(rgba[1] * factor.y))) << 8 |
                  to_byte(vf_srgb_encode(vf_saturate(rgba[2] * factor.z))));
}

static void make_colors(const rst_layer_call *call)
{
    const palette_uniforms *uniforms = call->streams[0].data;
    vfloat rgba[4] = {vf_splat(1), vf_splat(1), vf_splat(1), vf_splat(1)};
    vint colors = encode_colors(rgba, uniforms->color);
    for (size_t i = 0; i < call->count; i += RST_LANES) {
        if (uniforms->colors) {
            vf_load_records(
                rgba, (vaddresses){uniforms->colors, sizeof(rst_vec4), call->vertices + i, 1});
            rgba[3] = uniforms->uses_vertex_alpha ? rgba[3] : vf_splat(1);
            colors = encode_colors(rgba, uniforms->color);
        }
        vi_store((uint32_t *)call->output + i, colors);
    }
}

RST_INLINE vfloat light_at(const palette_uniforms *uniforms, const uint32_t *vertices)
{
    const rst_vec3 *normals = uniforms->normals;
    vfloat xy[2];
    vf_load_short_records(xy, (vaddresses){normals, sizeof *normals, vertices, 1});
    const vfloat z = (vfloat)vi_load_each((vaddresses){&normals->z, sizeof *normals, vertices, 1});
    const vvec3 normal = v3_unit(v3_rotate(&uniforms->normal_matrix, (vvec3){xy[0], xy[1], z}));
    return AMBIENT + KEY_LIGHT * v3_dot(normal, v3_splat(uniforms->to_key_light)) +
           SKY_LIGHT * normal.y +
           FILL_LIGHT * vf_positive(v3_dot(normal, v3_splat(uniforms->to_fill_light)));
}

static void make_light(const rst_layer_call *call)
{
    const palette_uniforms *uniforms = call->streams[0].data;
    for (size_t i = 0; i < call->count; i += RST_LANES) {
        const vfloat light = uniforms->normals ? light_at(uniforms, call->vertices + i)
                                               : vf_splat(uniforms->constant_light);
        vi_store((uint32_t *)call->output + i, (vint)(to_byte(light) << 24));
    }
}

static void make_uvs(const rst_layer_call *call)
{
    const palette_uniforms *uniforms = call->streams[0].data;
    const float *t = uniforms->uv_transform;
    rst_vec2 *out = call->output;
    for (size_t i = 0; i < call->count; i++) {
        const rst_vec2 uv = uniforms->uvs[call->vertices[i]];
        out[i] = (rst_vec2){t[0] * uv.x + t[2] * uv.y + t[4], t[1] * uv.x + t[3] * uv.y + t[5]};
    }
}

const palette_vertex_kernels RST_KERNEL(rst_palette_vertices) = {make_colors, make_light, make_uvs};
