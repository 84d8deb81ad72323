/* Work on vertices: the varyings of a material. */
#include "math/dvec3.h"
#include "render/shading/studio.h"

RST_INLINE void put_vec3(vfloat *fields, vvec3 value)
{
    fields[0] = value.x;
    fields[1] = value.y;
    fields[2] = value.z;
}

/* The columns, scaled alike so that a unit vector stays within the range of floats. */
static rst_mat4 scaled_columns(const dvec3 columns[3], double sign)
{
    double squares = 0;
    for (int i = 0; i < 3; i++) {
        squares += dvec3_dot(columns[i], columns[i]);
    }
    double scale = squares > 0 ? sign / sqrt(squares) : 0;
    rst_mat4 result = {{0}};
    for (int i = 0; i < 3; i++) {
        rst_vec3 column = dvec3_round(dvec3_scale(columns[i], scale));
        memcpy(&result.m[4 * i], &column, sizeof column);
    }
    return result;
}

typedef struct direction_maps {
    rst_mat4 normals, tangents;
    float handedness;
} direction_maps;

static direction_maps map_directions(const rst_mat4 *object, float normal_sign)
{
    const float *m = object->m;
    const dvec3 axes[3] = {{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}};
    const dvec3 cofactors[3] = {dvec3_cross(axes[1], axes[2]), dvec3_cross(axes[2], axes[0]),
                                dvec3_cross(axes[0], axes[1])};
    float handedness = dvec3_dot(axes[0], cofactors[0]) < 0 ? -1 : 1;
    return (direction_maps){scaled_columns(cofactors, handedness * normal_sign),
                            scaled_columns(axes, 1), handedness};
}

RST_INLINE vfloat vertex_brightness(const rst_material_uniforms *uniforms, vvec3 normal,
                                    vvec3 position)
{
    switch (uniforms->vertex_light) {
    case RST_VERTEX_STUDIO:
        return CLASSIC_EXPOSURE * studio_diffuse(uniforms->lighting, normal, vf_splat(1));
    case RST_VERTEX_DEPTH_CUE:
        return 0.42f - 0.25f * v3_dot(position, v3_splat(uniforms->lighting->back));
    default:
        return vf_splat(1);
    }
}

static void make_varyings(const rst_layer_call *call)
{
    const rst_material_uniforms *uniforms = call->streams[RST_STREAM_UNIFORMS].data;
    const rst_mesh_view *mesh = call->streams[RST_STREAM_MESH].data;
    const direction_maps maps = map_directions(call->object, uniforms->normal_sign);
    const bool normals = uniforms->normal >= 0 || uniforms->vertex_light == RST_VERTEX_STUDIO;
    const bool positions =
        uniforms->position >= 0 || uniforms->vertex_light == RST_VERTEX_DEPTH_CUE;
    const size_t width = rst_round_up((size_t)uniforms->varyings, 4);
    const vint last = vi_splat((int32_t)(mesh->vertex_count - 1));

    vfloat fields[RST_MAX_VARYINGS];
    memset(fields, 0, width * sizeof *fields);
    for (size_t i = 0; i < call->count; i += RST_LANES) {
        const uint32_t *vertices = call->vertices + i;
        bool holds_last = vm_any(vi_equal(vi_load(vertices), last));
        vvec3 normal = v3_grey(vf_splat(0));
        vvec3 position = normal;
        if (normals) {
            normal = v3_gather(mesh->normals, vertices, holds_last);
            normal = v3_unit(v3_rotate(&maps.normals, normal));
        }
        if (positions) {
            position = v3_gather(mesh->positions, vertices, holds_last);
            position = v3_transform(call->object, position);
        }
        if (uniforms->normal >= 0) {
            put_vec3(fields + uniforms->normal, normal);
        }
        if (uniforms->position >= 0) {
            put_vec3(fields + uniforms->position, position);
        }
        if (uniforms->tangent >= 0) {
            vfloat *t = fields + uniforms->tangent;
            vf_load_records(t, (vaddresses){mesh->tangents, sizeof(rst_vec4), vertices, 1});
            put_vec3(t, v3_unit(v3_rotate(&maps.tangents, (vvec3){t[0], t[1], t[2]})));
            t[3] *= maps.handedness;
        }
        if (uniforms->color >= 0) {
            vfloat *c = fields + uniforms->color;
            c[0] = c[1] = c[2] = c[3] = vf_splat(1);
            if (uniforms->has_colors) {
                vf_load_records(c, (vaddresses){mesh->colors, sizeof(rst_vec4), vertices, 1});
            }
            vfloat brightness = vertex_brightness(uniforms, normal, position);
            put_vec3(c, v3_scale((vvec3){c[0], c[1], c[2]}, brightness));
        }
        for (size_t k = 0; k < width; k += 4) {
            vf_store_records((float *)call->output + i * width + k, width * sizeof(float),
                             fields + k);
        }
    }
}

const rst_vertex_kernels RST_KERNEL(rst_scene_vertices) = {make_varyings};
