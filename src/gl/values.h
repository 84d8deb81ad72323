/* Arguments and results of any of OpenGL's types, and the conversions between them (sections 2.3
 * and 6.1.2). */
#ifndef RST_GL_VALUES_H
#define RST_GL_VALUES_H

#include "base/common.h"

#include <rastrum/rastrum.h>

#include <GL/gl.h>
#include <GL/glext.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct gl_size {
    int width, height, depth;
} gl_size;

typedef struct gl_offset {
    int x, y, z;
} gl_offset;

/* A program's array of numbers. */
typedef struct gl_input {
    GLenum type;
    const void *data;
} gl_input;

typedef struct gl_output {
    GLenum type;
    void *data;
} gl_output;

/* The value of glLight and its like. */
typedef struct gl_parameter {
    float v[4];
    GLint integer; /* the first number again, rounded: an enum or a count */
    bool fits;     /* false if a scalar command was given the name of a vector */
} gl_parameter;

/* NaN gives `low`. */
static inline double gl_clamp(double value, double low, double high)
{
    return value > low ? (value < high ? value : high) : low;
}

static inline float gl_saturate(double value)
{
    const float number = (float)value, positive = number > 0 ? number : 0;
    return positive < 1 ? positive : 1;
}

static inline GLint gl_round(double value)
{
    return (GLint)floor(gl_clamp(value, INT32_MIN, INT32_MAX) + 0.5);
}

/* The integer that stands for 1. */
static inline double gl_type_scale(GLenum type)
{
    switch (type) {
    case GL_BYTE:
        return INT8_MAX;
    case GL_UNSIGNED_BYTE:
        return UINT8_MAX;
    case GL_SHORT:
        return INT16_MAX;
    case GL_UNSIGNED_SHORT:
        return UINT16_MAX;
    case GL_INT:
        return INT32_MAX;
    case GL_UNSIGNED_INT:
        return UINT32_MAX;
    default:
        return 1;
    }
}

/* A colour or normal component. Signed integers map as the device's arrays do, so that 0 is 0. */
static inline float gl_fraction(GLenum type, double value)
{
    if (type == GL_FLOAT || type == GL_DOUBLE) {
        return (float)value;
    }
    return (float)RST_MAX(value / gl_type_scale(type), -1);
}

static inline uint32_t gl_byte(float fraction)
{
    return (uint32_t)(int)(gl_saturate(fraction) * 255 + 0.5f);
}

/* Where red, green, blue or alpha lies in 0xAARRGGBB. */
static inline int gl_channel_shift(int channel)
{
    return channel == 3 ? 24 : 16 - 8 * channel;
}

/* To and from the word 0xAARRGGBB. */
static inline uint32_t gl_pack_color(const float rgba[4])
{
    return gl_byte(rgba[3]) << 24 | gl_byte(rgba[0]) << 16 | gl_byte(rgba[1]) << 8 |
           gl_byte(rgba[2]);
}

static inline void gl_unpack_color(uint32_t color, float rgba[4])
{
    rgba[0] = (float)(color >> 16 & 255) / 255;
    rgba[1] = (float)(color >> 8 & 255) / 255;
    rgba[2] = (float)(color & 255) / 255;
    rgba[3] = (float)(color >> 24) / 255;
}

static inline void gl_saturate_color(float to[4], const float from[4])
{
    for (int i = 0; i < 4; i++) {
        to[i] = gl_saturate(from[i]);
    }
}

static inline bool gl_is_among(GLenum value, const GLenum *choices, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (choices[i] == value) {
            return true;
        }
    }
    return false;
}

#define IS_ONE_OF(value, ...)                                   \
    gl_is_among((GLenum)(value), (const GLenum[]){__VA_ARGS__}, \
                sizeof((const GLenum[]){__VA_ARGS__}) / sizeof(GLenum))

static inline bool gl_is_comparison(GLenum function)
{
    return function >= GL_NEVER && function <= GL_ALWAYS;
}

/* Bytes; 0 if it is not the type of a single number. */
size_t gl_type_size(GLenum type);

/* These two need no alignment. Integers are rounded, and clamped to their type. */
double gl_read_number(gl_input in, size_t index);
void gl_write_number(gl_output out, size_t index, double value);

gl_parameter gl_read_parameter(GLenum name, GLenum type, const void *data, bool is_vector);
rst_mat4 gl_read_matrix(GLenum type, const void *data, bool transposed);

/* A query's results. Fractions spread over the whole range of an integer type. */
void gl_put(gl_output out, double value);
void gl_put_floats(gl_output out, const float *values, size_t count);
void gl_put_fractions(gl_output out, const float *values, size_t count);

#endif
