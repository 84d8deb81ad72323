/* OpenGL's vertex stage, but for positions: lighting (section 2.14.1), texture coordinates
 * (2.11.4), fog distance and point size. It is built once for each instruction set. */
#include "gl/device/shaders.h"

#include <rastrum/simd.h>
#include <rastrum/simd/math.h>

typedef struct vec3 {
    vfloat x, y, z;
} vec3;

/* RST_LANES vertices, and what several parts need of them. */
typedef struct vertex {
    rst_vertices *batch;
    size_t at;
    const gl_vertex_uniforms *uniforms;
    vfloat object[4], eye[4];
    vec3 point, normal; /* in eye space */
} vertex;

RST_INLINE vec3 splat3(const float v[3])
{
    return (vec3){vf_splat(v[0]), vf_splat(v[1]), vf_splat(v[2])};
}

RST_INLINE vec3 add(vec3 a, vec3 b)
{
    return (vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

RST_INLINE vec3 scale(vec3 a, vfloat factor)
{
    return (vec3){a.x * factor, a.y * factor, a.z * factor};
}

RST_INLINE vec3 multiply(vec3 a, vec3 b)
{
    return (vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

RST_INLINE vec3 negate(vec3 a)
{
    return (vec3){-a.x, -a.y, -a.z};
}

RST_INLINE vfloat dot(vec3 a, vec3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* The floor keeps a vector of length 0 from becoming NaN. */
RST_INLINE vfloat inverse_length(vfloat squared)
{
    return 1.0f / vf_sqrt(vf_max(squared, vf_splat(1e-37f)));
}

RST_INLINE vec3 normalize(vec3 a)
{
    return scale(a, inverse_length(dot(a, a)));
}

RST_INLINE vfloat dot4(const vfloat v[4], const float *weights, size_t step)
{
    return v[0] * weights[0] + v[1] * weights[step] + v[2] * weights[2 * step] +
           v[3] * weights[3 * step];
}

/* max(base, 0) to a power, with 0^0 = 1. Results too small to show are 0, never denormal. */
RST_INLINE vfloat power(vfloat base, vfloat exponent)
{
    vfloat zero = vf_splat(0), logarithm = exponent * vf_log2(base);
    vmask shows = vm_and(vf_less(zero, base), vf_less(vf_splat(-40), logarithm));
    return vf_select(vf_equal(exponent, zero), vf_splat(1),
                     vf_select(shows, vf_exp2(logarithm), zero));
}

RST_INLINE vfloat attribute(const vertex *v, int number, int component)
{
    return vf_load(&v->batch->attribute[number][component][v->at]);
}

RST_INLINE vfloat material(const vertex *v, int face, int term, int component)
{
    int source = v->uniforms->material_attributes[face][term];
    return source ? attribute(v, source, component)
                  : vf_splat(v->uniforms->materials[face][term][component]);
}

RST_INLINE vec3 material_color(const vertex *v, int face, int term)
{
    return (vec3){material(v, face, term, 0), material(v, face, term, 1),
                  material(v, face, term, 2)};
}

RST_INLINE void store_color(float (*to)[RST_MAX_VERTICES], size_t at, vec3 color, vfloat alpha)
{
    vf_store(to[0] + at, color.x);
    vf_store(to[1] + at, color.y);
    vf_store(to[2] + at, color.z);
    vf_store(to[3] + at, alpha);
}

RST_INLINE void move_to_eye_space(vertex *v, const gl_vertex_program *program)
{
    if (program->needs_eye) {
        RST_UNROLL
        for (int i = 0; i < 4; i++) {
            v->object[i] = attribute(v, ATTRIBUTE_POSITION, i);
        }
        RST_UNROLL
        for (int i = 0; i < 4; i++) {
            v->eye[i] = dot4(v->object, v->uniforms->modelview.m + i, 4);
        }
        v->point = (vec3){v->eye[0], v->eye[1], v->eye[2]};
        if (!vm_all(vf_equal(v->eye[3], vf_splat(1)))) {
            vmask at_infinity = vf_equal(v->eye[3], vf_splat(0));
            v->point = scale(v->point, vf_select(at_infinity, vf_splat(1), 1.0f / v->eye[3]));
        }
    }
    if (program->needs_normal) {
        vec3 given = {attribute(v, ATTRIBUTE_NORMAL, 0), attribute(v, ATTRIBUTE_NORMAL, 1),
                      attribute(v, ATTRIBUTE_NORMAL, 2)};
        const float(*rows)[3] = v->uniforms->normal_matrix;
        v->normal = (vec3){dot(given, splat3(rows[0])), dot(given, splat3(rows[1])),
                           dot(given, splat3(rows[2]))};
        if (program->normalizes) {
            v->normal = normalize(v->normal);
        }
    }
}

/* Attenuation times the spotlight's factor, and the unit vector towards the light. */
RST_INLINE vfloat light_strength(const gl_shader_light *light, vec3 point, vec3 *to_light)
{
    vfloat strength = vf_splat(1);
    *to_light = splat3(light->position);
    if (light->is_local) {
        vec3 offset = add(*to_light, negate(point));
        vfloat squared = dot(offset, offset), inverse = inverse_length(squared);
        *to_light = scale(offset, inverse);
        if (light->attenuates) {
            const float *k = light->attenuation;
            strength = 1.0f / (k[0] + k[1] * (squared * inverse) + k[2] * squared);
        }
    }
    if (light->is_spot) {
        vfloat cosine = -dot(*to_light, splat3(light->spot_direction));
        strength = vf_select(vf_less(cosine, vf_splat(light->spot_cosine)), vf_splat(0),
                             strength * power(cosine, vf_splat(light->spot_exponent)));
    }
    return strength;
}

/* Blinn-Phong. The lights' sums are multiplied by the material once, at the end. */
RST_INLINE void light_face(const vertex *v, const gl_vertex_program *program, int face)
{
    const vfloat zero = vf_splat(0);
    vec3 normal = face ? negate(v->normal) : v->normal;
    vec3 to_eye = {zero, zero, vf_splat(1)};
    if (program->local_viewer) {
        to_eye = negate(normalize(v->point));
    }
    vec3 ambient = splat3(program->ambient), diffuse = {0}, specular = {0};
    for (int i = 0; i < program->light_count; i++) {
        const gl_shader_light *light = &program->lights[i];
        vec3 to_light;
        vfloat strength = light_strength(light, v->point, &to_light);
        vfloat n_dot_l = dot(normal, to_light);
        vmask lit = vf_less(zero, n_dot_l);
        ambient = add(ambient, scale(splat3(light->ambient), strength));
        if (!vm_any(lit)) {
            continue;
        }
        diffuse =
            add(diffuse, scale(splat3(light->diffuse), vf_select(lit, strength * n_dot_l, zero)));
        if (light->has_specular) {
            vec3 half = add(to_light, to_eye);
            vfloat n_dot_h = dot(normal, half) * inverse_length(dot(half, half));
            vfloat highlight = strength * power(n_dot_h, material(v, face, MATERIAL_SHININESS, 0));
            specular =
                add(specular, scale(splat3(light->specular), vf_select(lit, highlight, zero)));
        }
    }
    vec3 color = add(add(material_color(v, face, MATERIAL_EMISSION),
                         multiply(ambient, material_color(v, face, MATERIAL_AMBIENT))),
                     multiply(diffuse, material_color(v, face, MATERIAL_DIFFUSE)));
    specular = multiply(specular, material_color(v, face, MATERIAL_SPECULAR));
    if (!program->separate_specular) {
        color = add(color, specular);
        specular = (vec3){0};
    }
    store_color(face ? v->batch->back_diffuse : v->batch->diffuse, v->at, color,
                material(v, face, MATERIAL_DIFFUSE, 3));
    store_color(face ? v->batch->back_specular : v->batch->specular, v->at, specular, vf_splat(1));
}

RST_INLINE vfloat component_of(vec3 v, int i)
{
    return i == 0 ? v.x : i == 1 ? v.y : v.z;
}

RST_INLINE vfloat generate(const vertex *v, GLenum mode, const float plane[4], int i)
{
    if (mode == GL_OBJECT_LINEAR) {
        return dot4(v->object, plane, 1);
    }
    if (mode == GL_EYE_LINEAR) {
        return dot4(v->eye, plane, 1);
    }
    if (mode == GL_NORMAL_MAP) {
        return component_of(v->normal, i);
    }
    vec3 u = normalize(v->point);
    vec3 reflected = add(u, scale(v->normal, -2.0f * dot(v->normal, u)));
    if (mode == GL_REFLECTION_MAP) {
        return component_of(reflected, i);
    }
    reflected.z += 1.0f;
    return component_of(reflected, i) * 0.5f * inverse_length(dot(reflected, reflected)) + 0.5f;
}

RST_INLINE void map_texture(const vertex *v, const gl_vertex_stage *stage, int number)
{
    vfloat given[4];
    RST_UNROLL
    for (int i = 0; i < 4; i++) {
        given[i] = stage->modes[i] ? generate(v, stage->modes[i], stage->planes[i], i)
                                   : attribute(v, ATTRIBUTE_TEXCOORD + number, i);
    }
    RST_UNROLL
    for (int i = 0; i < 4; i++) {
        if (i < (stage->out.count ? stage->out.count : 2)) {
            float *to = stage->out.count ? v->batch->varying[stage->out.first_varying + i]
                                         : v->batch->uv[number][i];
            vf_store(to + v->at,
                     stage->has_matrix ? dot4(given, stage->matrix.m + i, 4) : given[i]);
        }
    }
}

/* Section 3.3. With multisampling, a point below the threshold fades and does not shrink. */
RST_INLINE void size_points(const vertex *v, const gl_vertex_program *program)
{
    const float *k = program->point_attenuation;
    vfloat squared = dot(v->point, v->point);
    vfloat size =
        program->point_size * inverse_length(k[0] + k[1] * vf_sqrt(squared) + k[2] * squared);
    size = vf_clamp(size, program->point_limits[0], program->point_limits[1]);
    if (program->point_fade_threshold > 0) {
        vfloat fade = vf_min(size / program->point_fade_threshold, vf_splat(1));
        for (int i = 0; i < 4 && !program->lights_vertices; i++) {
            vf_store(v->batch->diffuse[i] + v->at, attribute(v, ATTRIBUTE_COLOR, i));
        }
        float *alpha = v->batch->diffuse[3] + v->at;
        vf_store(alpha, vf_load(alpha) * fade * fade);
        size = vf_max(size, vf_splat(program->point_fade_threshold));
    }
    if (program->point_size_varying >= 0) {
        vf_store(v->batch->varying[program->point_size_varying] + v->at, size);
    }
    if (program->rounds_point_size) {
        size = vf_max(vf_floor(size + 0.5f), vf_splat(1));
    }
    vf_store(v->batch->point_size + v->at, size);
}

void RST_KERNEL(gl_vertex_shader)(rst_vertices *vertices)
{
    const gl_vertex_uniforms *uniforms = vertices->uniforms;
    const gl_vertex_program *program = uniforms->program;
    for (size_t at = 0; at < vertices->count; at += RST_LANES) {
        vertex v = {vertices, at, uniforms};
        move_to_eye_space(&v, program);
        if (program->lights_vertices) {
            for (int face = 0; face <= program->two_side; face++) {
                light_face(&v, program, face);
            }
        }
        for (int i = 0; i < program->stage_count; i++) {
            if (program->stages[i].computes) {
                map_texture(&v, &program->stages[i], i);
            }
        }
        if (program->fog_varying >= 0) {
            /* The pixel shader takes the absolute value, after interpolation. */
            vf_store(vertices->varying[program->fog_varying] + at,
                     program->fog_from_attribute ? attribute(&v, ATTRIBUTE_FOG, 0) : -v.point.z);
        }
        for (int i = 0; i < 4 && program->coverage_varying >= 0; i++) {
            vf_store(vertices->varying[program->coverage_varying + i] + at,
                     attribute(&v, ATTRIBUTE_COVERAGE, i));
        }
        if (program->sizes_points) {
            size_points(&v, program);
        }
    }
}
