/* glEnable, glDisable and glIsEnabled. */
#include "gl/textures/texture.h"
#include "gl/vertices/immediate.h"

/* Those that there is one of. */
#define CAPABILITIES(X)                                           \
    X(GL_ALPHA_TEST, color.alpha_test)                            \
    X(GL_AUTO_NORMAL, eval.auto_normal)                           \
    X(GL_BLEND, color.blend)                                      \
    X(GL_COLOR_LOGIC_OP, color.color_logic)                       \
    X(GL_COLOR_MATERIAL, lighting.color_material)                 \
    X(GL_COLOR_SUM, fog.color_sum)                                \
    X(GL_CULL_FACE, polygon.cull)                                 \
    X(GL_DEPTH_TEST, depth.enabled)                               \
    X(GL_DITHER, color.dither)                                    \
    X(GL_FOG, fog.enabled)                                        \
    X(GL_INDEX_LOGIC_OP, color.index_logic)                       \
    X(GL_LIGHTING, lighting.enabled)                              \
    X(GL_LINE_SMOOTH, line.smooth)                                \
    X(GL_LINE_STIPPLE, line.stipple)                              \
    X(GL_MULTISAMPLE, multisample.enabled)                        \
    X(GL_NORMALIZE, transform.normalize)                          \
    X(GL_POINT_SMOOTH, point.smooth)                              \
    X(GL_POINT_SPRITE, point.sprite)                              \
    X(GL_POLYGON_OFFSET_FILL, polygon.offset_fill)                \
    X(GL_POLYGON_OFFSET_LINE, polygon.offset_line)                \
    X(GL_POLYGON_OFFSET_POINT, polygon.offset_point)              \
    X(GL_POLYGON_SMOOTH, polygon.smooth)                          \
    X(GL_POLYGON_STIPPLE, polygon.stipple)                        \
    X(GL_RESCALE_NORMAL, transform.rescale_normal)                \
    X(GL_SAMPLE_ALPHA_TO_COVERAGE, multisample.alpha_to_coverage) \
    X(GL_SAMPLE_ALPHA_TO_ONE, multisample.alpha_to_one)           \
    X(GL_SAMPLE_COVERAGE, multisample.coverage)                   \
    X(GL_SCISSOR_TEST, scissor.enabled)                           \
    X(GL_STENCIL_TEST, stencil.enabled)                           \
    X(GL_TEXTURE_CUBE_MAP_SEAMLESS, seamless_cube_maps)

bool *gl_capability(gl_context *gl, GLenum name)
{
    gl_state *state = &gl->state;
    switch (name) {
#define FIND(capability, field) \
    case capability:            \
        return &state->field;
        CAPABILITIES(FIND)
    default:
        break;
    }
    int target = gl_texture_target(name);
    return target >= 0                     ? &gl_active_unit(gl)->enabled[target]
           : name - GL_TEXTURE_GEN_S < 4   ? &gl_active_unit(gl)->generates[name - GL_TEXTURE_GEN_S]
           : name - GL_LIGHT0 < MAX_LIGHTS ? &state->lighting.lights[name - GL_LIGHT0].enabled
           : name - GL_CLIP_PLANE0 < MAX_CLIP_PLANES
               ? &state->transform.clips[name - GL_CLIP_PLANE0]
           : name - GL_MAP1_COLOR_4 < MAP_COUNT ? &state->eval.map1[name - GL_MAP1_COLOR_4]
           : name - GL_MAP2_COLOR_4 < MAP_COUNT ? &state->eval.map2[name - GL_MAP2_COLOR_4]
                                                : gl_client_capability(gl, name);
}

#define COPY(capability, field) memcpy(&to->field, &from->field, sizeof to->field);

void gl_copy_capabilities(gl_state *to, const gl_state *from)
{
    CAPABILITIES(COPY)
    COPY(GL_CLIP_PLANE0, transform.clips)
    COPY(GL_MAP1_COLOR_4, eval.map1)
    COPY(GL_MAP2_COLOR_4, eval.map2)
    for (int i = 0; i < MAX_LIGHTS; i++) {
        COPY(GL_LIGHT0, lighting.lights[i].enabled)
    }
    for (int i = 0; i < MAX_UNITS; i++) {
        COPY(GL_TEXTURE_1D, texture.units[i].enabled)
        COPY(GL_TEXTURE_GEN_S, texture.units[i].generates)
    }
}

static void set_capability(gl_context *gl, GLenum name, bool enabled)
{
    bool *flag = gl_capability(gl, name);
    GL_CHECK(gl, flag, GL_INVALID_ENUM);
    if (name == GL_COLOR_MATERIAL) {
        gl_update_tracked_materials(gl);
    }
    if (*flag != enabled) {
        *flag = enabled;
        gl_invalidate(gl->group);
    }
}

void gl_enable(gl_context *gl, GLenum cap)
{
    set_capability(gl, cap, true);
}

void gl_disable(gl_context *gl, GLenum cap)
{
    set_capability(gl, cap, false);
}

GLboolean gl_is_enabled(gl_context *gl, GLenum cap)
{
    const bool *flag = gl_capability(gl, cap);
    GL_CHECK(gl, flag, GL_INVALID_ENUM, GL_FALSE);
    return *flag;
}
