/* The state of points, lines, polygons and fog (sections 3.3 to 3.5 and 3.10). */
#include "gl/context.h"

void gl_point_size(gl_context *gl, GLfloat size)
{
    GL_CHECK(gl, size > 0, GL_INVALID_VALUE);
    gl->state.point.size = size;
}

void gl_point_parameter(gl_context *gl, GLenum pname, gl_parameter value)
{
    gl_point_state *point = &gl->state.point;
    GL_CHECK(gl, value.fits && pname >= GL_POINT_SIZE_MIN && pname <= GL_POINT_DISTANCE_ATTENUATION,
             GL_INVALID_ENUM);
    if (pname == GL_POINT_DISTANCE_ATTENUATION) {
        memcpy(point->attenuation, value.v, sizeof point->attenuation);
        return;
    }
    GL_CHECK(gl, value.v[0] >= 0, GL_INVALID_VALUE);
    float *fields[] = {&point->min_size, &point->max_size, &point->fade_threshold};
    *fields[pname - GL_POINT_SIZE_MIN] = value.v[0];
}

void gl_line_width(gl_context *gl, GLfloat width)
{
    GL_CHECK(gl, width > 0, GL_INVALID_VALUE);
    gl->state.line.width = width;
}

void gl_line_stipple(gl_context *gl, GLint factor, GLushort pattern)
{
    gl->state.line.stipple_repeat = RST_MIN(RST_MAX(factor, 1), 256);
    gl->state.line.stipple_pattern = pattern;
}

static bool is_face(GLenum face)
{
    return IS_ONE_OF(face, GL_FRONT, GL_BACK, GL_FRONT_AND_BACK);
}

void gl_cull_face(gl_context *gl, GLenum mode)
{
    GL_CHECK(gl, is_face(mode), GL_INVALID_ENUM);
    gl->state.polygon.cull_face = mode;
}

void gl_polygon_mode(gl_context *gl, GLenum face, GLenum mode)
{
    GL_CHECK(gl, is_face(face) && mode >= GL_POINT && mode <= GL_FILL, GL_INVALID_ENUM);
    GLenum *modes = gl->state.polygon.modes;
    modes[0] = face == GL_BACK ? modes[0] : mode;
    modes[1] = face == GL_FRONT ? modes[1] : mode;
}

void gl_polygon_offset(gl_context *gl, GLfloat factor, GLfloat units)
{
    gl->state.polygon.offset_factor = factor;
    gl->state.polygon.offset_units = units;
}

void gl_polygon_stipple(gl_context *gl, gl_pixels image)
{
    if (!image.data) {
        return;
    }
    uint32_t bits[32 * 32];
    gl_unpack_rows(gl->group, NULL, &image,
                   (gl_pixel_rows){{0}, image.size, PLANE_STENCIL, bits, 32});
    memset(gl->state.polygon_stipple, 0, sizeof gl->state.polygon_stipple);
    for (int i = 0; i < 32 * 32; i++) {
        gl->state.polygon_stipple[i / 32] |= bits[i] << i % 32;
    }
}

void gl_get_polygon_stipple(gl_context *gl, GLubyte *mask)
{
    gl_pixels out = gl_client_pixels(&gl->client.pack, (gl_size){32, 32, 1}, false,
                                     GL_STENCIL_INDEX, GL_BITMAP, mask);
    uint32_t bits[32 * 32];
    for (int i = 0; i < 32 * 32; i++) {
        bits[i] = gl->state.polygon_stipple[i / 32] >> i % 32 & 1;
    }
    if (mask) {
        gl_pack_rows(gl->group, NULL, &out,
                     (gl_pixel_rows){{0}, out.size, PLANE_STENCIL, bits, 32});
    }
}

void gl_fog(gl_context *gl, GLenum pname, gl_parameter value)
{
    gl_fog_state *fog = &gl->state.fog;
    GL_CHECK(gl, value.fits, GL_INVALID_ENUM);
    switch (pname) {
    case GL_FOG_MODE:
        GL_CHECK(gl, IS_ONE_OF(value.integer, GL_LINEAR, GL_EXP, GL_EXP2), GL_INVALID_ENUM);
        fog->mode = (GLenum)value.integer;
        break;
    case GL_FOG_COORD_SRC:
        GL_CHECK(gl, IS_ONE_OF(value.integer, GL_FOG_COORD, GL_FRAGMENT_DEPTH), GL_INVALID_ENUM);
        fog->source = (GLenum)value.integer;
        break;
    case GL_FOG_DENSITY:
        GL_CHECK(gl, value.v[0] >= 0, GL_INVALID_VALUE);
        fog->density = value.v[0];
        break;
    case GL_FOG_START:
        fog->start = value.v[0];
        break;
    case GL_FOG_END:
        fog->end = value.v[0];
        break;
    case GL_FOG_INDEX:
        fog->index = value.v[0];
        break;
    case GL_FOG_COLOR:
        gl_saturate_color(fog->color, value.v);
        break;
    default:
        gl_error(gl, GL_INVALID_ENUM);
    }
}
