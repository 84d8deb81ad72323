/* glTexEnv (section 3.8.13). */
#include "gl/context.h"

/* The field that holds an enum, and whether `value` may go there. */
static GLenum *enum_parameter(gl_texture_unit *unit, GLenum name, GLenum value, bool *fits)
{
    if (name == GL_TEXTURE_ENV_MODE) {
        *fits = IS_ONE_OF(value, GL_MODULATE, GL_REPLACE, GL_DECAL, GL_BLEND, GL_ADD, GL_COMBINE);
        return &unit->mode;
    }
    if (name == GL_COMBINE_RGB || name == GL_COMBINE_ALPHA) {
        *fits = IS_ONE_OF(value, GL_REPLACE, GL_MODULATE, GL_ADD, GL_ADD_SIGNED, GL_INTERPOLATE,
                          GL_SUBTRACT) ||
                (name == GL_COMBINE_RGB && IS_ONE_OF(value, GL_DOT3_RGB, GL_DOT3_RGBA));
        return &unit->combiners[name == GL_COMBINE_ALPHA].function;
    }
    /* The sources' and the operands' names come in four groups, eight apart. */
    GLenum group = (name - GL_SRC0_RGB) / 8, number = (name - GL_SRC0_RGB) % 8;
    if (group >= 4 || number >= 3) {
        return NULL;
    }
    gl_combiner *combiner = &unit->combiners[group % 2];
    if (group < 2) {
        *fits = IS_ONE_OF(value, GL_TEXTURE, GL_CONSTANT, GL_PRIMARY_COLOR, GL_PREVIOUS) ||
                value - GL_TEXTURE0 < MAX_UNITS;
        return &combiner->sources[number];
    }
    *fits = value >= (group == 2 ? GL_SRC_COLOR : GL_SRC_ALPHA) && value <= GL_ONE_MINUS_SRC_ALPHA;
    return &combiner->operands[number];
}

static bool is_lod_bias(GLenum target, GLenum name)
{
    return target == GL_TEXTURE_FILTER_CONTROL && name == GL_TEXTURE_LOD_BIAS;
}

static bool is_coord_replace(GLenum target, GLenum name)
{
    return target == GL_POINT_SPRITE && name == GL_COORD_REPLACE;
}

void gl_tex_env(gl_context *gl, GLenum target, GLenum pname, gl_parameter value)
{
    gl_texture_unit *unit = gl_active_unit(gl);
    float number = value.v[0];
    GL_CHECK(gl, value.fits, GL_INVALID_ENUM);
    if (is_lod_bias(target, pname)) {
        unit->lod_bias = number;
    } else if (is_coord_replace(target, pname)) {
        GL_CHECK(gl, number == 0 || number == 1, GL_INVALID_VALUE);
        gl->state.point.replaces_coords[gl->state.texture.active] = number == 1;
    } else if (target != GL_TEXTURE_ENV) {
        gl_error(gl, GL_INVALID_ENUM);
    } else if (pname == GL_TEXTURE_ENV_COLOR) {
        gl_saturate_color(unit->color, value.v);
    } else if (pname == GL_RGB_SCALE || pname == GL_ALPHA_SCALE) {
        GL_CHECK(gl, number == 1 || number == 2 || number == 4, GL_INVALID_VALUE);
        unit->combiners[pname == GL_ALPHA_SCALE].scale = number;
    } else {
        bool fits = false;
        GLenum *choice = enum_parameter(unit, pname, (GLenum)value.integer, &fits);
        GL_CHECK(gl, choice && fits, GL_INVALID_ENUM);
        *choice = (GLenum)value.integer;
    }
}

void gl_get_tex_env(gl_context *gl, GLenum target, GLenum pname, gl_output out)
{
    gl_texture_unit *unit = gl_active_unit(gl);
    if (is_lod_bias(target, pname)) {
        gl_put(out, unit->lod_bias);
    } else if (is_coord_replace(target, pname)) {
        gl_put(out, gl->state.point.replaces_coords[gl->state.texture.active]);
    } else if (target != GL_TEXTURE_ENV) {
        gl_error(gl, GL_INVALID_ENUM);
    } else if (pname == GL_TEXTURE_ENV_COLOR) {
        gl_put_fractions(out, unit->color, 4);
    } else if (pname == GL_RGB_SCALE || pname == GL_ALPHA_SCALE) {
        gl_put(out, unit->combiners[pname == GL_ALPHA_SCALE].scale);
    } else {
        bool fits = false;
        const GLenum *choice = enum_parameter(unit, pname, GL_NONE, &fits);
        GL_CHECK(gl, choice, GL_INVALID_ENUM);
        gl_put(out, *choice);
    }
}
