/* The built-in layers that compute: normals and environment colour. */
#include "pipeline/classic_transformer.h"
#include "pipeline/material.h"

#include <rastrum/math.h>

RST_INLINE vaddresses addresses(const rst_layer_call *call, const rst_stream *stream, size_t at)
{
    return (vaddresses){stream->data, stream->stride, call->vertices + at, 1};
}

RST_INLINE void transform_direction(vfloat direction[4], const rst_mat4 *matrix)
{
    const vfloat from[3] = {direction[0], direction[1], direction[2]};
    RST_UNROLL
    for (size_t c = 0; c < 4; c++) {
        direction[c] =
            from[1] * matrix->m[4 + c] + from[0] * matrix->m[c] + from[2] * matrix->m[8 + c];
    }
}

static void normals(const rst_layer_call *call)
{
    const rst_mat4 object = *call->object;
    rst_vec4 *out = call->output;
    for (size_t at = 0; at < call->count; at += RST_LANES) {
        vfloat normal[4];
        load_xyz(normal, addresses(call, &call->streams[0], at));
        transform_direction(normal, &object);
        vf_store_records(out + at, sizeof *out, normal);
    }
}

RST_INLINE vfloat dot(const vfloat a[3], const vfloat b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* Zero stays zero. */
RST_INLINE void normalize(vfloat v[3])
{
    vfloat length = vf_sqrt(dot(v, v));
    vfloat scale = vf_select(vf_less(vf_splat(0), length), 1.0f / length, vf_splat(0));
    RST_UNROLL
    for (size_t i = 0; i < 3; i++) {
        v[i] *= scale;
    }
}

typedef struct lit_vertices {
    vfloat position[4], normal[4];
    vfloat diffuse[4], specular[4]; /* with the ambient factor, and with the shininess */
} lit_vertices;

RST_INLINE vfloat highlight(const lit_vertices *v, const vfloat to_light[3], vfloat facing,
                            const vfloat forward[3])
{
    vfloat mirrored = dot(forward, to_light) - 2.0f * facing * dot(forward, v->normal);
    vmask shines = vm_and(vf_less(vf_splat(0), mirrored), vf_less(vf_splat(0), v->specular[3]));
    return vf_select(shines, vf_exp2(vf_log2(mirrored) * v->specular[3]), vf_splat(0));
}

RST_INLINE void add_light(vfloat sum[3], const lit_vertices *v, const rst_environment_light *light,
                          const vfloat forward[3])
{
    const float color[3] = {light->color.x, light->color.y, light->color.z};
    vfloat to_light[3] = {light->position.x - v->position[0], light->position.y - v->position[1],
                          light->position.z - v->position[2]};
    normalize(to_light);
    vfloat facing = dot(to_light, v->normal);
    vfloat shine = light->kind == RST_ENVIRONMENT_SPECULAR ? highlight(v, to_light, facing, forward)
                                                           : vf_splat(0);
    vfloat ambient = light->kind == RST_ENVIRONMENT_AMBIENT ? v->diffuse[3] : vf_splat(0);
    RST_UNROLL
    for (size_t i = 0; i < 3; i++) {
        sum[i] += (v->diffuse[i] * vf_max(facing, vf_splat(0)) + ambient) * color[i] +
                  v->specular[i] * shine;
    }
}

/* Normals go by the inverse of the object matrix, transposed. */
static rst_mat4 normal_matrix(const rst_mat4 *object)
{
    const float *m = object->m;
    rst_mat3 inverse =
        rst_mat3_inverse((rst_mat3){{m[0], m[4], m[8], m[1], m[5], m[9], m[2], m[6], m[10]}});
    rst_mat4 matrix;
    rst_mat4_join(inverse.m, (rst_vec3){0}, &matrix);
    return matrix;
}

RST_INLINE lit_vertices load_lit_vertices(const rst_layer_call *call, size_t at,
                                          const rst_mat4 *for_normals)
{
    lit_vertices v;
    load_xyz(v.position, addresses(call, &call->dependencies[0], at));
    transform_for_draw(v.position, call->object, true);
    load_xyz(v.normal, addresses(call, &call->streams[0], at));
    if (!call->exact) {
        transform_direction(v.normal, for_normals);
        normalize(v.normal);
    }
    vaddresses surfaces = addresses(call, &call->streams[2], at);
    vf_load_records(v.diffuse, surfaces);
    surfaces.base = (const char *)surfaces.base + offsetof(rst_surface, specular);
    vf_load_records(v.specular, surfaces);
    vmask as_diffuse = vf_equal(dot(v.specular, v.specular), vf_splat(0));
    RST_UNROLL
    for (size_t i = 0; i < 3; i++) {
        v.specular[i] = vf_select(as_diffuse, v.diffuse[i], v.specular[i]);
    }
    return v;
}

static void environment(const rst_layer_call *call)
{
    const rst_stream *table = &call->streams[1];
    rst_environment_light lights[RST_MAX_ENVIRONMENT_LIGHTS];
    for (size_t i = 0; i < table->count; i++) {
        memcpy(&lights[i], (const char *)table->data + i * table->stride, sizeof lights[i]);
        if (call->exact) {
            lights[i].position = rst_transform_point(*call->camera, lights[i].position);
        }
    }
    const float *camera = call->camera->m;
    vfloat forward[3] = {vf_splat(-camera[2]), vf_splat(-camera[6]), vf_splat(-camera[10])};
    normalize(forward);
    const rst_mat4 for_normals = normal_matrix(call->object);

    for (size_t at = 0; at < call->count; at += RST_LANES) {
        lit_vertices vertices = load_lit_vertices(call, at, &for_normals);
        vfloat sum[3] = {{0}};
        for (size_t i = 0; i < table->count; i++) {
            add_light(sum, &vertices, &lights[i], forward);
        }
        const rst_stream *colors = &call->dependencies[1];
        vuint base =
            (vuint)(colors->data ? vi_load_each(addresses(call, colors, at)) : vi_splat(-1));
        vuint lit = base & 0xff000000;
        RST_UNROLL
        for (int i = 0; i < 3; i++) {
            int shift = 16 - 8 * i;
            lit |=
                (vuint)vi_round(vf_clamp(vf_from_int((vint)(base >> shift & 255)) * sum[i], 0, 255))
                << shift;
        }
        vi_store((uint32_t *)call->output + at, (vint)lit);
    }
}

const rst_layer_kernels RST_KERNEL(rst_layers) = {normals, environment};
