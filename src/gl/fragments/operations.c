/* The state of the per-fragment operations and the write masks (sections 4.1 and 4.2.2). */
#include "gl/context.h"

void gl_scissor(gl_context *gl, GLint x, GLint y, GLsizei width, GLsizei height)
{
    GL_CHECK(gl, width >= 0 && height >= 0, GL_INVALID_VALUE);
    memcpy(gl->state.scissor.box, (GLint[]){x, y, width, height}, sizeof gl->state.scissor.box);
}

void gl_sample_coverage(gl_context *gl, GLfloat value, GLboolean invert)
{
    gl->state.multisample.value = gl_saturate(value);
    gl->state.multisample.invert = invert;
}

void gl_alpha_func(gl_context *gl, GLenum func, GLfloat ref)
{
    GL_CHECK(gl, gl_is_comparison(func), GL_INVALID_ENUM);
    gl->state.color.alpha_function = func;
    gl->state.color.alpha_reference = gl_saturate(ref);
}

void gl_stencil_func(gl_context *gl, GLenum func, GLint ref, GLuint mask)
{
    GL_CHECK(gl, gl_is_comparison(func), GL_INVALID_ENUM);
    gl->state.stencil.function = func;
    gl->state.stencil.reference = (GLint)gl_clamp(ref, 0, 255);
    gl->state.stencil.value_mask = (GLint)mask;
}

static bool is_stencil_op(GLenum operation)
{
    return IS_ONE_OF(operation, GL_KEEP, GL_ZERO, GL_REPLACE, GL_INCR, GL_DECR, GL_INVERT,
                     GL_INCR_WRAP, GL_DECR_WRAP);
}

void gl_stencil_op(gl_context *gl, GLenum fail, GLenum zfail, GLenum zpass)
{
    GL_CHECK(gl, is_stencil_op(fail) && is_stencil_op(zfail) && is_stencil_op(zpass),
             GL_INVALID_ENUM);
    gl->state.stencil.on_fail = fail;
    gl->state.stencil.on_depth_fail = zfail;
    gl->state.stencil.on_pass = zpass;
}

void gl_depth_func(gl_context *gl, GLenum func)
{
    GL_CHECK(gl, gl_is_comparison(func), GL_INVALID_ENUM);
    gl->state.depth.function = func;
}

void gl_blend_equation(gl_context *gl, GLenum mode)
{
    GL_CHECK(
        gl,
        IS_ONE_OF(mode, GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT, GL_MIN, GL_MAX),
        GL_INVALID_ENUM);
    gl->state.color.equation = mode;
}

static bool is_factor(GLenum factor, bool is_source)
{
    return factor <= GL_ONE || (factor >= GL_SRC_COLOR && factor <= GL_ONE_MINUS_DST_COLOR) ||
           (factor >= GL_CONSTANT_COLOR && factor <= GL_ONE_MINUS_CONSTANT_ALPHA) ||
           (factor == GL_SRC_ALPHA_SATURATE && is_source);
}

void gl_blend_func_separate(gl_context *gl, GLenum sfactorRGB, GLenum dfactorRGB,
                            GLenum sfactorAlpha, GLenum dfactorAlpha)
{
    GL_CHECK(gl,
             is_factor(sfactorRGB, true) && is_factor(dfactorRGB, false) &&
                 is_factor(sfactorAlpha, true) && is_factor(dfactorAlpha, false),
             GL_INVALID_ENUM);
    gl_color_state *color = &gl->state.color;
    color->source_rgb = sfactorRGB;
    color->destination_rgb = dfactorRGB;
    color->source_alpha = sfactorAlpha;
    color->destination_alpha = dfactorAlpha;
}

void gl_blend_func(gl_context *gl, GLenum sfactor, GLenum dfactor)
{
    gl_blend_func_separate(gl, sfactor, dfactor, sfactor, dfactor);
}

void gl_blend_color(gl_context *gl, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha)
{
    gl_saturate_color(gl->state.color.blend_color, (float[]){red, green, blue, alpha});
}

void gl_logic_op(gl_context *gl, GLenum opcode)
{
    GL_CHECK(gl, opcode >= GL_CLEAR && opcode <= GL_SET, GL_INVALID_ENUM);
    gl->state.color.logic_op = opcode;
}

void gl_color_mask(gl_context *gl, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha)
{
    memcpy(gl->state.color.writes, (bool[]){red, green, blue, alpha},
           sizeof gl->state.color.writes);
}

void gl_index_mask(gl_context *gl, GLuint mask)
{
    gl->state.color.index_mask = (GLint)mask;
}

void gl_depth_mask(gl_context *gl, GLboolean flag)
{
    gl->state.depth.writes = flag;
}

void gl_stencil_mask(gl_context *gl, GLuint mask)
{
    gl->state.stencil.write_mask = (GLint)mask;
}
