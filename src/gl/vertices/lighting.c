/* Lights and materials (section 2.14). A material's terms are vertex attributes. */
#include "gl/vertices/immediate.h"

/* Bits of attributes; 0 unless the face and the name are valid. */
static uint32_t material_attributes(GLenum face, GLenum name)
{
    uint32_t terms = 0;
    switch (name) {
    case GL_AMBIENT:
    case GL_DIFFUSE:
    case GL_SPECULAR:
        terms = 1u << (MATERIAL_AMBIENT + name - GL_AMBIENT);
        break;
    case GL_EMISSION:
    case GL_SHININESS:
        terms = 1u << (MATERIAL_EMISSION + name - GL_EMISSION);
        break;
    case GL_AMBIENT_AND_DIFFUSE:
        terms = 1u << MATERIAL_AMBIENT | 1u << MATERIAL_DIFFUSE;
        break;
    default:
        break;
    }
    uint32_t front = face == GL_FRONT || face == GL_FRONT_AND_BACK ? terms : 0;
    uint32_t back = face == GL_BACK || face == GL_FRONT_AND_BACK ? terms : 0;
    return (front | back << MATERIAL_TERMS) << ATTRIBUTE_MATERIAL;
}

uint32_t gl_tracked_materials(const gl_lighting_state *lighting)
{
    return lighting->color_material
               ? material_attributes(lighting->color_material_face, lighting->color_material_mode)
               : 0;
}

static void set_attributes(gl_context *gl, uint32_t attributes, const float value[4])
{
    for (; attributes; attributes &= attributes - 1) {
        gl_set_attribute(gl, __builtin_ctz(attributes), gl_vec4(value));
    }
}

void gl_update_tracked_materials(gl_context *gl)
{
    set_attributes(gl, gl_tracked_materials(&gl->state.lighting),
                   gl->state.attributes[ATTRIBUTE_COLOR]);
}

void gl_material(gl_context *gl, GLenum face, GLenum pname, gl_parameter value)
{
    gl_lighting_state *lighting = &gl->state.lighting;
    uint32_t attributes = material_attributes(face, pname == GL_COLOR_INDEXES ? GL_AMBIENT : pname);
    GL_CHECK(gl, attributes && value.fits, GL_INVALID_ENUM);
    GL_CHECK(gl, pname != GL_SHININESS || (value.v[0] >= 0 && value.v[0] <= 128), GL_INVALID_VALUE);
    if (pname != GL_COLOR_INDEXES) {
        set_attributes(gl, attributes & ~gl_tracked_materials(lighting), value.v);
        return;
    }
    for (int back = 0; back < 2; back++) {
        if (face != (back ? GL_FRONT : GL_BACK)) {
            memcpy(lighting->color_indexes[back], value.v, sizeof lighting->color_indexes[back]);
        }
    }
}

void gl_get_material(gl_context *gl, GLenum face, GLenum pname, gl_output out)
{
    GL_CHECK(gl, (face == GL_FRONT || face == GL_BACK) && pname != GL_AMBIENT_AND_DIFFUSE,
             GL_INVALID_ENUM);
    if (pname == GL_COLOR_INDEXES) {
        gl_put_floats(out, gl->state.lighting.color_indexes[face == GL_BACK], 3);
        return;
    }
    uint32_t attribute = material_attributes(face, pname);
    GL_CHECK(gl, attribute, GL_INVALID_ENUM);
    gl_update_tracked_materials(gl);
    const float *value = gl->state.attributes[__builtin_ctz(attribute)];
    if (pname == GL_SHININESS) {
        gl_put(out, value[0]);
    } else {
        gl_put_fractions(out, value, 4);
    }
}

void gl_color_material(gl_context *gl, GLenum face, GLenum mode)
{
    GL_CHECK(gl, material_attributes(face, mode) && mode != GL_SHININESS, GL_INVALID_ENUM);
    gl_update_tracked_materials(gl);
    gl->state.lighting.color_material_face = face;
    gl->state.lighting.color_material_mode = mode;
}

/* NULL after GL_INVALID_ENUM. */
static float *light_parameter(gl_context *gl, GLenum light, GLenum name, size_t *count)
{
    GL_CHECK(gl,
             light - GL_LIGHT0 < MAX_LIGHTS && name >= GL_AMBIENT &&
                 name <= GL_QUADRATIC_ATTENUATION,
             GL_INVALID_ENUM, NULL);
    gl_light_source *source = &gl->state.lighting.lights[light - GL_LIGHT0];
    float *fields[] = {source->ambient,        source->diffuse,         source->specular,
                       source->position,       source->spot_direction,  &source->spot_exponent,
                       &source->spot_cutoff,   &source->attenuation[0], &source->attenuation[1],
                       &source->attenuation[2]};
    *count = name <= GL_POSITION ? 4 : name == GL_SPOT_DIRECTION ? 3 : 1;
    return fields[name - GL_AMBIENT];
}

void gl_light(gl_context *gl, GLenum light, GLenum pname, gl_parameter value)
{
    size_t count = 0;
    float *field = light_parameter(gl, light, pname, &count);
    GL_CHECK(gl, field && value.fits, GL_INVALID_ENUM);
    float first = value.v[0];
    float greatest = pname == GL_SPOT_EXPONENT ? 128 : pname == GL_SPOT_CUTOFF ? 90 : INFINITY;
    GL_CHECK(gl,
             count > 1 || (first >= 0 && first <= greatest) ||
                 (pname == GL_SPOT_CUTOFF && first == 180),
             GL_INVALID_VALUE);
    rst_vec4 vector = gl_vec4(value.v);
    if (pname == GL_POSITION || pname == GL_SPOT_DIRECTION) {
        vector = rst_transform_vec4(*gl_top(&gl->modelview), vector);
    }
    memcpy(field, &vector, count * sizeof *field);
}

void gl_get_light(gl_context *gl, GLenum light, GLenum pname, gl_output out)
{
    size_t count = 0;
    const float *field = light_parameter(gl, light, pname, &count);
    if (field) {
        (pname <= GL_SPECULAR ? gl_put_fractions : gl_put_floats)(out, field, count);
    }
}

void gl_light_model(gl_context *gl, GLenum pname, gl_parameter value)
{
    gl_lighting_state *lighting = &gl->state.lighting;
    GL_CHECK(gl, value.fits, GL_INVALID_ENUM);
    switch (pname) {
    case GL_LIGHT_MODEL_AMBIENT:
        memcpy(lighting->ambient, value.v, sizeof value.v);
        break;
    case GL_LIGHT_MODEL_LOCAL_VIEWER:
        lighting->local_viewer = value.v[0] != 0;
        break;
    case GL_LIGHT_MODEL_TWO_SIDE:
        lighting->two_side = value.v[0] != 0;
        break;
    case GL_LIGHT_MODEL_COLOR_CONTROL:
        GL_CHECK(gl, IS_ONE_OF(value.integer, GL_SINGLE_COLOR, GL_SEPARATE_SPECULAR_COLOR),
                 GL_INVALID_ENUM);
        lighting->color_control = (GLenum)value.integer;
        break;
    default:
        gl_error(gl, GL_INVALID_ENUM);
    }
}

void gl_shade_model(gl_context *gl, GLenum mode)
{
    GL_CHECK(gl, mode == GL_FLAT || mode == GL_SMOOTH, GL_INVALID_ENUM);
    gl->state.lighting.shade_model = mode;
}

void gl_front_face(gl_context *gl, GLenum mode)
{
    GL_CHECK(gl, mode == GL_CW || mode == GL_CCW, GL_INVALID_ENUM);
    gl->state.polygon.front_face = mode;
}
