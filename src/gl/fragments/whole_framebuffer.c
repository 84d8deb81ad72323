/* Clearing, the accumulation buffer and reading pixels (sections 4.2.3, 4.2.4 and 4.3.2). */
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

void gl_clear_accum(gl_context *gl, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha)
{
    const float color[4] = {red, green, blue, alpha};
    for (int i = 0; i < 4; i++) {
        gl->state.accum_clear[i] = (float)gl_clamp(color[i], -1, 1);
    }
}

static bool has_accum(const gl_context *gl)
{
    return !gl->draw_framebuffer && gl->draw_surface && gl->draw_surface->config.accum;
}

/* accum = accum * keep + add + colours * weight, within an area. `colors` may be NULL. */
static void accumulate(gl_context *gl, rst_rect area, float keep, const float add[4],
                       const uint32_t *colors, float weight)
{
    gl_surface *surface = gl->draw_surface;
    if (!surface->accum) {
        surface->accum = gl_allocate(gl, gl_volume(surface->front.size), sizeof *surface->accum);
    }
    for (int y = area.top; y < area.bottom && surface->accum; y++) {
        for (int x = area.left; x < area.right; x++) {
            float color[4], *sum = surface->accum[(size_t)y * surface->front.size.width + x];
            gl_unpack_color(colors ? *colors++ : 0, color);
            for (int i = 0; i < 4; i++) {
                sum[i] = (float)gl_clamp(sum[i] * keep + add[i] + color[i] * weight, -1, 1);
            }
        }
    }
}

static void return_accum(gl_context *gl, rst_rect area, float factor)
{
    const gl_surface *surface = gl->draw_surface;
    gl_size size = gl_rect_size(area);
    uint32_t *colors = gl_allocate(gl, gl_volume(size), sizeof *colors), *next = colors;
    if (!colors) {
        return;
    }
    for (int y = area.top; y < area.bottom && surface->accum; y++) {
        for (int x = area.left; x < area.right; x++) {
            const float *sum = surface->accum[(size_t)y * surface->front.size.width + x];
            *next++ = gl_pack_color(
                (float[]){sum[0] * factor, sum[1] * factor, sum[2] * factor, sum[3] * factor});
        }
    }
    gl_quad quad = {colors,
                    size,
                    {0, 0, (float)size.width, (float)size.height},
                    {(float)area.left, (float)area.top, (float)area.right, (float)area.bottom},
                    .filter = RST_FILTER_POINT};
    FOR_EACH_COLOR_BUFFER(gl)
    {
        gl_buffers buffers;
        if (gl_get_draw_buffers(gl, &buffers) && gl_begin_pass(gl, &buffers)) {
            rst_state state = gl_plain_state(area);
            state.keep = gl_kept_channels(gl, &buffers);
            gl_draw_quad(gl, state, &quad);
        }
    }
    gl_limit_pass(gl->group);
    free(colors);
}

void gl_accum(gl_context *gl, GLenum op, GLfloat value)
{
    GL_CHECK(gl, op >= GL_ACCUM && op <= GL_ADD, GL_INVALID_ENUM);
    GL_CHECK(gl, has_accum(gl), GL_INVALID_OPERATION);
    gl_buffers buffers = gl_peek_draw_buffers(gl);
    rst_rect area = gl_drawable_area(gl, &buffers);
    if (gl_rect_is_empty(area) || gl->render_mode != GL_RENDER) {
        return;
    }
    const float none[4] = {0};
    if (op == GL_RETURN) {
        return_accum(gl, area, value);
    } else if (op == GL_MULT) {
        accumulate(gl, area, value, none, NULL, 0);
    } else if (op == GL_ADD) {
        accumulate(gl, area, 1, (float[]){value, value, value, value}, NULL, 0);
    } else {
        gl_slice from = gl_readable_slice(gl, PLANE_COLOR);
        uint32_t *colors = from.image ? gl_copy_area(gl, from, PLANE_COLOR, area) : NULL;
        if (colors) {
            accumulate(gl, area, op == GL_ACCUM ? 1 : 0, none, colors, value);
        }
        free(colors);
    }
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
    if (mask & GL_ACCUM_BUFFER_BIT && has_accum(gl)) {
        accumulate(gl, area, 0, gl->state.accum_clear, NULL, 0);
    }
    FOR_EACH_COLOR_BUFFER(gl)
    {
        gl_get_draw_buffers(gl, &buffers);
        clear_buffers(gl, mask, &buffers, area);
    }
}

/* `at` is where the area's corner goes. */
static void read_plane(gl_context *gl, gl_slice from, gl_plane plane, rst_rect area,
                       const gl_pixels *out, gl_offset at)
{
    int width = area.right - area.left;
    if (plane == PLANE_COLOR && (from.image->format->base == GL_RGBA || out->format == GL_RGB)) {
        gl_finish_image(gl->group, from.image);
        for (int y = area.top; y < area.bottom; y++, at.y++) {
            gl_pack_row(gl, out, at, width, plane,
                        gl_image_row(from.image, plane, y, from.layer) + area.left);
        }
        return;
    }
    uint32_t *values = gl_copy_area(gl, from, plane, area);
    for (int y = 0; values && y < area.bottom - area.top; y++, at.y++) {
        gl_pack_row(gl, out, at, width, plane, values + (size_t)y * width);
    }
    free(values);
}

void gl_read_pixels(gl_context *gl, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                    GLenum type, void *pixels)
{
    gl_pixels out = gl_client_pixels(&gl->client.pack, (gl_size){width, height, 1}, false, format,
                                     type, pixels);
    GLenum error = gl_pixels_error(&out);
    GL_CHECK(gl, error == GL_NO_ERROR, error);
    GL_CHECK(gl, format != GL_COLOR_INDEX, GL_INVALID_OPERATION);
    gl_slice from[PLANE_COUNT] = {0};
    rst_rect area = gl_rect_at(x, y, width, height);
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        if (gl_format_has_plane(format, plane)) {
            from[plane] = gl_readable_slice(gl, plane);
            if (!from[plane].image) {
                return;
            }
            area = gl_intersect(area, gl_image_area(from[plane].image));
        }
    }
    for (gl_plane plane = 0; plane < PLANE_COUNT && pixels && !gl_rect_is_empty(area); plane++) {
        if (from[plane].image) {
            read_plane(gl, from[plane], plane, area, &out,
                       (gl_offset){area.left - x, area.top - y});
        }
    }
}
