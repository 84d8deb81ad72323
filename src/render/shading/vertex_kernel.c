/* The scene's vertex shader. It writes only varyings: the draw's matrix places the vertices. */
#include "render/shading/studio.h"

RST_INLINE vvec3 load_attribute(const rst_vertices *vertices, int attribute, size_t i)
{
    const float(*values)[RST_MAX_VERTICES] = vertices->attribute[attribute];
    return v3_load((const float *const[3]){values[0], values[1], values[2]}, i);
}

RST_INLINE void store_varyings(rst_vertices *vertices, int first, size_t i, vvec3 value)
{
    float(*values)[RST_MAX_VERTICES] = vertices->varying + first;
    v3_store((float *const[3]){values[0], values[1], values[2]}, i, value);
}

RST_INLINE vvec3 shading_normal(const rst_vertices *vertices, size_t i)
{
    const rst_item_uniforms *item = vertices->uniforms;
    return v3_unit(v3_rotate(&item->normals, load_attribute(vertices, RST_ATTRIBUTE_NORMAL, i)));
}

RST_INLINE vvec3 shading_position(const rst_vertices *vertices, size_t i)
{
    const rst_item_uniforms *item = vertices->uniforms;
    return v3_transform(&item->positions, load_attribute(vertices, RST_ATTRIBUTE_POSITION, i));
}

RST_INLINE vfloat vertex_light(const rst_vertices *vertices, size_t i)
{
    const rst_material_uniforms *material =
        ((const rst_item_uniforms *)vertices->uniforms)->material;
    const rst_lighting *lighting = material->lighting;
    if (material->vertex_light == RST_VERTEX_STUDIO) {
        return studio_diffuse(lighting->environment.softboxes, shading_normal(vertices, i),
                              vf_splat(1));
    }
    const rst_vec4 plane = lighting->depth_cue;
    const vvec3 axis = v3_splat((rst_vec3){plane.x, plane.y, plane.z});
    return 0.42f - 0.25f * (v3_dot(shading_position(vertices, i), axis) + plane.w);
}

/* x, y and w. */
RST_INLINE vvec3 project(const rst_mat4 *to_clip, vvec3 position)
{
    vvec3 clip = v3_transform(to_clip, position);
    clip.z = v3_transform_w(to_clip, position);
    return clip;
}

static void make_varyings(rst_vertices *vertices)
{
    const rst_item_uniforms *item = vertices->uniforms;
    const rst_material_uniforms *material = item->material;
    for (size_t i = 0; i < vertices->count; i += RST_LANES) {
        if (material->normal >= 0) {
            store_varyings(vertices, material->normal, i, shading_normal(vertices, i));
        }
        if (material->position >= 0) {
            store_varyings(vertices, material->position, i, shading_position(vertices, i));
        }
        if (material->tangent >= 0) {
            const vvec3 tangent = load_attribute(vertices, RST_ATTRIBUTE_TANGENT, i);
            store_varyings(vertices, material->tangent, i,
                           v3_unit(v3_rotate(&item->tangents, tangent)));
            vf_store(vertices->varying[material->tangent + 3] + i,
                     item->handedness * vf_load(vertices->attribute[RST_ATTRIBUTE_TANGENT][3] + i));
        }
        for (int c = 0; material->color >= 0 && c < 3 + material->has_alpha; c++) {
            vf_store(vertices->varying[material->color + c] + i,
                     vf_load(vertices->attribute[RST_ATTRIBUTE_LINEAR_COLOR][c] + i));
        }
        if (material->light >= 0) {
            vf_store(vertices->varying[material->light] + i, vertex_light(vertices, i));
        }
        if (material->scale >= 0) {
            vf_store(vertices->varying[material->scale] + i, vf_splat(item->scale));
        }
        if (material->previous >= 0) {
            const vvec3 then = load_attribute(vertices, RST_ATTRIBUTE_PREVIOUS_POSITION, i);
            const vvec3 now = load_attribute(vertices, RST_ATTRIBUTE_POSITION, i);
            store_varyings(vertices, material->previous, i, project(&item->previous, then));
            store_varyings(vertices, material->previous + 3, i, project(&item->current, now));
        }
    }
}

const rst_vertex_kernels RST_KERNEL(rst_scene_vertices) = {make_varyings};
