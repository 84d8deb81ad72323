/* Clearing (section 4.2.3). */
#include "gl/context.h"

void gl_clear_color(gl_context *gl, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha)
{
    gl_saturate_color(gl->state.color.clear, (float[]){red, green, blue, alpha});
}

void gl_clear_index(gl_context *gl, GLfloat c)
{
    gl->state.color.clear_index = c;
}

void gl_clear_depth(gl_context *gl, GLdouble depth)
{
    gl->state.depth.clear = gl_saturate(depth);
}

void gl_clear_stencil(gl_context *gl, GLint s)
{
    gl->state.stencil.clear = s;
}

/* Clears that come before a pass's first draw cost nothing, as the tiles start from them. */
static void join_first_clear(rst_clear *first, const rst_raster_clear_desc *clear)
{
    if (clear->clears_color) {
        first->keep_color = false;
        first->color = gl_pack_color(clear->color);
    }
    if (clear->clears_depth) {
        first->keep_depth = false;
        first->has_depth = true;
        first->depth = clear->depth;
    }
    if (clear->clears_stencil) {
        first->keep_stencil = false;
        first->stencil = clear->stencil;
    }
}

static void clear_buffers(gl_context *gl, GLbitfield mask, const gl_buffers *buffers, rst_rect area)
{
    const gl_state *state = &gl->state;
    rst_raster_clear_desc clear = {area, .keep = gl_kept_channels(gl, buffers),
                                   .depth = state->depth.clear,
                                   .stencil = (uint8_t)state->stencil.clear,
                                   .kept_stencil_bits = (uint8_t)~state->stencil.write_mask};
    memcpy(clear.color, state->color.clear, sizeof clear.color);
    clear.clears_color = mask & GL_COLOR_BUFFER_BIT && clear.keep != RST_KEEP_COLOR;
    clear.clears_depth =
        mask & GL_DEPTH_BUFFER_BIT && state->depth.writes && buffers->slices[PLANE_DEPTH].image;
    clear.clears_stencil = mask & GL_STENCIL_BUFFER_BIT && clear.kept_stencil_bits != 255 &&
                           buffers->slices[PLANE_STENCIL].image;
    if (!clear.clears_color && !clear.clears_depth && !clear.clears_stencil) {
        return;
    }
    gl_pass *pass = &gl->group->pass;
    bool is_whole = gl_volume(gl_rect_size(area)) == gl_volume(buffers->size) &&
                    !(clear.clears_color && clear.keep) &&
                    !(clear.clears_stencil && clear.kept_stencil_bits);
    if (!gl_open_pass(gl, buffers)) {
        return;
    }
    if (is_whole && !pass->begun) {
        join_first_clear(&pass->clear, &clear);
        return;
    }
    rst_view *view = gl_begin_pass(gl, buffers);
    if (view && gl_succeeds(gl, rst_view_submit(view))) {
        gl_succeeds(gl, rst_raster_clear(buffers->target->device, &clear));
    }
}

void gl_clear(gl_context *gl, GLbitfield mask)
{
    const GLbitfield all =
        GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT | GL_ACCUM_BUFFER_BIT;
    GL_CHECK(gl, !(mask & ~all), GL_INVALID_VALUE);
    gl_buffers buffers;
    if (!gl_get_draw_buffers(gl, &buffers) || gl->render_mode != GL_RENDER) {
        return;
    }
    rst_rect area = gl_drawable_area(gl, &buffers);
    if (gl_rect_is_empty(area)) {
        return;
    }
    if (mask & GL_ACCUM_BUFFER_BIT) {
        gl_clear_accumulation(gl, area);
    }
    FOR_EACH_COLOR_BUFFER(gl)
    {
        gl_get_draw_buffers(gl, &buffers);
        clear_buffers(gl, mask, &buffers, area);
    }
}
