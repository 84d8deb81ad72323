#include "gl/values.h"

typedef union number {
    GLbyte i8;
    GLubyte u8;
    GLshort i16;
    GLushort u16;
    GLint i32;
    GLuint u32;
    GLfloat f32;
    GLdouble f64;
} number;

size_t gl_type_size(GLenum type)
{
    switch (type) {
    case GL_BOOL:
    case GL_BYTE:
    case GL_UNSIGNED_BYTE:
        return 1;
    case GL_SHORT:
    case GL_UNSIGNED_SHORT:
        return 2;
    case GL_INT:
    case GL_UNSIGNED_INT:
    case GL_FLOAT:
        return 4;
    case GL_DOUBLE:
        return 8;
    default:
        return 0;
    }
}

#define READ(member) \
    (memcpy(&n.member, (const char *)in.data + index * sizeof n.member, sizeof n.member), n.member)

double gl_read_number(gl_input in, size_t index)
{
    number n;
    switch (in.type) {
    case GL_BYTE:
        return READ(i8);
    case GL_SHORT:
        return READ(i16);
    case GL_UNSIGNED_SHORT:
        return READ(u16);
    case GL_INT:
        return READ(i32);
    case GL_UNSIGNED_INT:
        return READ(u32);
    case GL_FLOAT:
        return READ(f32);
    case GL_DOUBLE:
        return READ(f64);
    default:
        return READ(u8);
    }
}

void gl_write_number(gl_output out, size_t index, double value)
{
    number n;
    if (out.type == GL_FLOAT) {
        n.f32 = (float)value;
    } else if (out.type == GL_DOUBLE) {
        n.f64 = value;
    } else if (out.type == GL_BOOL) {
        n.u8 = value != 0;
    } else {
        double high = gl_type_scale(out.type);
        double low = IS_ONE_OF(out.type, GL_BYTE, GL_SHORT, GL_INT) ? -high - 1 : 0;
        n.u32 = (GLuint)llround(gl_clamp(value, low, high)); /* the low bytes come first */
    }
    size_t size = gl_type_size(out.type);
    memcpy((char *)out.data + index * size, &n, size);
}

static bool is_color(GLenum name)
{
    return IS_ONE_OF(name, GL_AMBIENT, GL_DIFFUSE, GL_SPECULAR, GL_EMISSION, GL_AMBIENT_AND_DIFFUSE,
                     GL_LIGHT_MODEL_AMBIENT, GL_FOG_COLOR, GL_TEXTURE_ENV_COLOR,
                     GL_TEXTURE_BORDER_COLOR);
}

gl_parameter gl_read_parameter(GLenum name, GLenum type, const void *data, bool is_vector)
{
    bool color = is_color(name);
    size_t count = 1;
    if (color || IS_ONE_OF(name, GL_POSITION, GL_OBJECT_PLANE, GL_EYE_PLANE)) {
        count = 4;
    } else if (IS_ONE_OF(name, GL_SPOT_DIRECTION, GL_COLOR_INDEXES,
                         GL_POINT_DISTANCE_ATTENUATION)) {
        count = 3;
    }
    gl_parameter parameter = {.fits = data && (is_vector || count == 1)};
    if (parameter.fits && type == GL_FLOAT && count == 4) { /* as glMaterialfv, at each vertex */
        memcpy(parameter.v, data, sizeof parameter.v);
        return parameter;
    }
    for (size_t i = 0; i < count && parameter.fits; i++) {
        double value = gl_read_number((gl_input){type, data}, i);
        parameter.v[i] = color ? gl_fraction(type, value) : (float)value;
        if (i == 0) {
            parameter.integer = gl_round(value);
        }
    }
    return parameter;
}

rst_mat4 gl_read_matrix(GLenum type, const void *data, bool transposed)
{
    rst_mat4 matrix = RST_MAT4_IDENTITY;
    if (data && type == GL_FLOAT && !transposed) {
        memcpy(&matrix, data, sizeof matrix);
        return matrix;
    }
    for (size_t i = 0; i < 16 && data; i++) {
        size_t from = transposed ? i % 4 * 4 + i / 4 : i;
        matrix.m[i] = (float)gl_read_number((gl_input){type, data}, from);
    }
    return matrix;
}

void gl_put(gl_output out, double value)
{
    if (out.data) {
        gl_write_number(out, 0, value);
    }
}

void gl_put_floats(gl_output out, const float *values, size_t count)
{
    for (size_t i = 0; i < count && out.data; i++) {
        gl_write_number(out, i, values[i]);
    }
}

void gl_put_fractions(gl_output out, const float *values, size_t count)
{
    for (size_t i = 0; i < count && out.data; i++) {
        gl_write_number(out, i, values[i] * gl_type_scale(out.type));
    }
}
