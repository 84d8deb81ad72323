/* Derives the device's state for rasterization and the per-fragment operations. */
#include "gl/context.h"

static rst_compare comparison(GLenum function)
{
    return (rst_compare)(RST_COMPARE_NEVER + function - GL_NEVER);
}

/* A colour buffer without alpha reads as 1 there, whatever its memory holds. */
static rst_factor blend_factor(GLenum factor, bool has_alpha)
{
    switch (factor) {
    case GL_ZERO:
        return RST_FACTOR_ZERO;
    case GL_ONE:
        return RST_FACTOR_ONE;
    case GL_SRC_COLOR:
        return RST_FACTOR_SOURCE_COLOR;
    case GL_ONE_MINUS_SRC_COLOR:
        return RST_FACTOR_INVERSE_SOURCE_COLOR;
    case GL_DST_COLOR:
        return RST_FACTOR_DESTINATION_COLOR;
    case GL_ONE_MINUS_DST_COLOR:
        return RST_FACTOR_INVERSE_DESTINATION_COLOR;
    case GL_SRC_ALPHA:
        return RST_FACTOR_SOURCE_ALPHA;
    case GL_ONE_MINUS_SRC_ALPHA:
        return RST_FACTOR_INVERSE_SOURCE_ALPHA;
    case GL_DST_ALPHA:
        return has_alpha ? RST_FACTOR_DESTINATION_ALPHA : RST_FACTOR_ONE;
    case GL_ONE_MINUS_DST_ALPHA:
        return has_alpha ? RST_FACTOR_INVERSE_DESTINATION_ALPHA : RST_FACTOR_ZERO;
    case GL_SRC_ALPHA_SATURATE:
        return has_alpha ? RST_FACTOR_ALPHA_SATURATE : RST_FACTOR_ZERO;
    default:
        return (rst_factor)(RST_FACTOR_CONSTANT_COLOR + factor - GL_CONSTANT_COLOR);
    }
}

static rst_equation blend_equation(GLenum equation)
{
    switch (equation) {
    case GL_FUNC_SUBTRACT:
        return RST_EQUATION_SUBTRACT;
    case GL_FUNC_REVERSE_SUBTRACT:
        return RST_EQUATION_REVERSE_SUBTRACT;
    case GL_MIN:
        return RST_EQUATION_MIN;
    case GL_MAX:
        return RST_EQUATION_MAX;
    default:
        return RST_EQUATION_ADD;
    }
}

static void set_blending(const gl_color_state *color, bool has_alpha, rst_state *out)
{
    if (color->color_logic) {
        out->logic_op = (rst_logic_op)(RST_LOGIC_CLEAR + color->logic_op - GL_CLEAR);
        return;
    }
    if (!color->blend) {
        return;
    }
    rst_equation equation = blend_equation(color->equation);
    rst_blend_function rgb = {blend_factor(color->source_rgb, has_alpha),
                              blend_factor(color->destination_rgb, has_alpha), equation};
    rst_blend_function alpha = {blend_factor(color->source_alpha, has_alpha),
                                blend_factor(color->destination_alpha, has_alpha), equation};
    out->blend_color = gl_pack_color(color->blend_color);
    if (equation != RST_EQUATION_ADD || (has_alpha && memcmp(&rgb, &alpha, sizeof rgb) != 0)) {
        out->blend = RST_BLEND_FUNCTIONS;
        out->color_function = rgb;
        out->alpha_function = alpha;
    } else if (rgb.source != RST_FACTOR_ONE || rgb.destination != RST_FACTOR_ZERO) {
        out->blend = RST_BLEND_FACTORS;
        out->source_factor = rgb.source;
        out->destination_factor = rgb.destination;
    }
}

static rst_stencil_op stencil_op(GLenum operation)
{
    switch (operation) {
    case GL_ZERO:
        return RST_STENCIL_ZERO;
    case GL_REPLACE:
        return RST_STENCIL_REPLACE;
    case GL_INCR:
        return RST_STENCIL_INCREMENT;
    case GL_DECR:
        return RST_STENCIL_DECREMENT;
    case GL_INVERT:
        return RST_STENCIL_INVERT;
    case GL_INCR_WRAP:
        return RST_STENCIL_INCREMENT_WRAP;
    case GL_DECR_WRAP:
        return RST_STENCIL_DECREMENT_WRAP;
    default:
        return RST_STENCIL_KEEP;
    }
}

static rst_stencil stencil_test(const gl_stencil_state *stencil)
{
    return (rst_stencil){comparison(stencil->function),
                         stencil_op(stencil->on_fail),
                         stencil_op(stencil->on_depth_fail),
                         stencil_op(stencil->on_pass),
                         (uint16_t)gl_clamp(stencil->reference, 0, 255),
                         (uint8_t)~stencil->value_mask,
                         (uint8_t)~stencil->write_mask};
}

rst_depth_offset gl_depth_offset(const gl_context *gl, GLenum polygon_mode,
                                 const gl_buffers *buffers)
{
    const gl_polygon_state *polygon = &gl->state.polygon;
    const gl_image *depth = buffers->slices[PLANE_DEPTH].image;
    bool applies = polygon_mode == GL_FILL   ? polygon->offset_fill
                   : polygon_mode == GL_LINE ? polygon->offset_line
                                             : polygon->offset_point;
    if (!applies || !depth || !gl->state.depth.enabled) {
        return (rst_depth_offset){0};
    }
    float slope = (float)gl_clamp(polygon->offset_factor, -1e9, 1e9);
    float units = (float)gl_clamp(polygon->offset_units, -1e9, 1e9);
    /* Fixed-point depths are floats too. Just below 1, two of their steps always show. */
    return depth->format->has_float_depth ? (rst_depth_offset){slope, .ulps = units}
                                          : (rst_depth_offset){slope, .constant = units * 0x1p-23f};
}

bool gl_multisamples(gl_context *gl)
{
    return gl->state.multisample.enabled && gl_peek_draw_buffers(gl).samples;
}

static void set_multisampling(const gl_context *gl, rst_state *out)
{
    const gl_multisample_state *multisample = &gl->state.multisample;
    out->flags |= RST_STATE_SHADE_AT_CENTER;
    if (!multisample->enabled) {
        out->flags |= RST_STATE_NO_MULTISAMPLE;
        return;
    }
    out->flags |= (multisample->alpha_to_coverage ? RST_STATE_ALPHA_TO_COVERAGE : 0) |
                  (multisample->alpha_to_one ? RST_STATE_ALPHA_TO_ONE : 0);
    if (multisample->coverage) {
        const uint32_t covered =
            (RST_KEEP_SAMPLE_0 << (int)(4 * multisample->value + 0.5f)) - RST_KEEP_SAMPLE_0;
        out->keep |= multisample->invert ? covered : RST_KEEP_SAMPLES & ~covered;
    }
}

uint32_t gl_kept_channels(const gl_context *gl, const gl_buffers *buffers)
{
    const gl_image *image = buffers->slices[PLANE_COLOR].image;
    uint32_t keep = image ? 0 : RST_KEEP_COLOR;
    for (int i = 0; i < 4; i++) {
        keep |= (uint32_t)!gl->state.color.writes[i] << i;
    }
    /* Alpha that nobody reads goes with the rest, which is faster. */
    if (image && !gl_format_bits(image->format, GL_ALPHA)) {
        keep = (keep | RST_KEEP_ALPHA) == RST_KEEP_COLOR ? RST_KEEP_COLOR : keep & ~RST_KEEP_ALPHA;
    }
    return keep;
}

rst_cull gl_cull_state(const gl_context *gl, const rst_geometry_state *geometry)
{
    const gl_polygon_state *polygon = &gl->state.polygon;
    if (!polygon->cull || geometry->space == RST_SPACE_WINDOW) {
        return RST_CULL_NONE;
    }
    return (polygon->cull_face == GL_FRONT) == geometry->clockwise_front
               ? RST_CULL_CLOCKWISE
               : RST_CULL_COUNTERCLOCKWISE;
}

rst_state gl_fragment_state(gl_context *gl, gl_draw_kind kind, const gl_buffers *buffers)
{
    const gl_state *state = &gl->state;
    const gl_image *color = buffers->slices[PLANE_COLOR].image;
    const gl_image *depth = buffers->slices[PLANE_DEPTH].image;
    rst_state out = gl_plain_state(gl_drawable_area(gl, buffers));
    if (state->lighting.shade_model == GL_FLAT) {
        out.shade = RST_SHADE_FLAT;
    }
    float width = (float)gl_clamp(state->line.width, 0, MAX_POINT_SIZE);
    bool multisamples = buffers->samples && state->multisample.enabled;
    out.line_width = multisamples ? width : RST_MAX(floorf(width + 0.5f), 1);
    out.flags |= multisamples ? RST_STATE_PERPENDICULAR_WIDTH : 0;
    if (state->color.alpha_test && state->color.alpha_function != GL_ALWAYS) {
        out.alpha_compare = comparison(state->color.alpha_function);
        out.alpha_reference = gl_byte(state->color.alpha_reference);
    }
    if (state->stencil.enabled && buffers->slices[PLANE_STENCIL].image) {
        out.stencil = stencil_test(&state->stencil);
    }
    if (state->depth.enabled && depth) {
        out.depth = state->depth.writes ? RST_DEPTH_TEST_AND_WRITE : RST_DEPTH_TEST_ONLY;
        out.depth_compare = comparison(state->depth.function);
        out.flags |= RST_STATE_TRIANGLE_ULPS;
    }
    for (GLenum mode = GL_POINT; mode <= GL_FILL && kind.corners == 3 && !kind.in_window_space;
         mode++) {
        if (gl_rasterizes_as(gl, kind, mode)) {
            out.depth_offset = gl_depth_offset(gl, mode, buffers);
        }
    }
    out.keep = gl_kept_channels(gl, buffers);
    if (out.keep != RST_KEEP_COLOR) {
        set_blending(&state->color, gl_format_bits(color->format, GL_ALPHA), &out);
    }
    if (buffers->samples) {
        set_multisampling(gl, &out);
    }
    if (gl->query && !gl->draws_on_front) {
        out.passed_samples = &gl->query->samples;
        gl->query->used_in = gl->group->pass.number;
    }
    return out;
}
