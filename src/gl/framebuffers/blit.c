/* glBlitFramebuffer. Multisampled colours are resolved as each pass ends, so a resolve is a copy.
 */
#include "gl/context.h"

/* Along one axis, source = from + (destination - to) * scale. */
typedef struct mapping {
    double from, to, scale;
} mapping;

typedef struct blit {
    mapping x, y;
    rst_rect source; /* the texels that may be read */
    rst_rect area;   /* the pixels whose centres map into those */
    GLenum filter;
} blit;

static double map(mapping m, double destination)
{
    return m.from + (destination - m.to) * m.scale;
}

static void trim(mapping m, int source_low, int source_high, int *low, int *high)
{
    while (*low < *high &&
           !(map(m, *low + 0.5) >= source_low && map(m, *low + 0.5) < source_high)) {
        ++*low;
    }
    while (*low < *high &&
           !(map(m, *high - 0.5) >= source_low && map(m, *high - 0.5) < source_high)) {
        --*high;
    }
}

static rst_rect ordered(int x0, int y0, int x1, int y1)
{
    return (rst_rect){RST_MIN(x0, x1), RST_MIN(y0, y1), RST_MAX(x0, x1), RST_MAX(y0, y1)};
}

static void draw_colors(gl_context *gl, const blit *b, const gl_buffers *to, const uint32_t *colors)
{
    rst_rect area = b->area;
    gl_quad quad = {colors,
                    gl_rect_size(b->source),
                    {(float)(map(b->x, area.left) - b->source.left),
                     (float)(map(b->y, area.top) - b->source.top),
                     (float)(map(b->x, area.right) - b->source.left),
                     (float)(map(b->y, area.bottom) - b->source.top)},
                    {(float)area.left, (float)area.top, (float)area.right, (float)area.bottom},
                    .filter = b->filter == GL_LINEAR ? RST_FILTER_BILINEAR : RST_FILTER_POINT};
    if (gl_begin_pass(gl, to)) {
        gl_draw_quad(gl, gl_plain_state(area), &quad);
    }
}

static void copy_nearest(gl_context *gl, const blit *b, gl_slice to, gl_plane plane,
                         const uint32_t *values)
{
    gl_size size = gl_rect_size(b->area);
    uint32_t *scaled = gl_allocate(gl, gl_volume(size), sizeof *scaled);
    if (!scaled) {
        return;
    }
    uint32_t *next = scaled;
    for (int y = b->area.top; y < b->area.bottom; y++) {
        size_t row = (size_t)((int)map(b->y, y + 0.5) - b->source.top);
        const uint32_t *from = values + row * gl_rect_size(b->source).width;
        for (int x = b->area.left; x < b->area.right; x++) {
            *next++ = from[(int)map(b->x, x + 0.5) - b->source.left];
        }
    }
    gl_write_area(gl, to, plane, b->area, scaled, size.width);
    free(scaled);
}

static void blit_plane(gl_context *gl, blit b, gl_slice from, const gl_buffers *buffers,
                       gl_plane plane)
{
    gl_slice to = buffers->slices[plane];
    bool is_shift = b.x.scale == 1 && b.y.scale == 1;
    if (is_shift) {
        gl_size size = gl_rect_size(b.area);
        b.source = gl_rect_at((int)map(b.x, b.area.left), (int)map(b.y, b.area.top), size.width,
                              size.height);
    }
    bool draws = plane == PLANE_COLOR && (buffers->samples || (b.filter == GL_LINEAR && !is_shift));
    if (is_shift && plane == PLANE_COLOR && !draws && from.image != to.image &&
        (from.image->format->base == GL_RGBA || to.image->format->base == GL_RGB)) {
        gl_finish_image(gl->group, from.image);
        gl_write_area(gl, to, plane, b.area,
                      gl_image_row(from.image, plane, b.source.top, from.layer) + b.source.left,
                      gl_image_pitch(from.image, plane));
        return;
    }
    uint32_t *values = gl_copy_area(gl, from, plane, b.source);
    if (values && draws) {
        draw_colors(gl, &b, buffers, values);
    } else if (values && is_shift) {
        gl_write_area(gl, to, plane, b.area, values, gl_rect_size(b.area).width);
    } else if (values) {
        copy_nearest(gl, &b, to, plane, values);
    }
    free(values);
}

static const GLbitfield plane_bits[PLANE_COUNT] = {GL_COLOR_BUFFER_BIT, GL_DEPTH_BUFFER_BIT,
                                                   GL_STENCIL_BUFFER_BIT};

void gl_blit_framebuffer(gl_context *gl, GLint srcX0, GLint srcY0, GLint srcX1, GLint srcY1,
                         GLint dstX0, GLint dstY0, GLint dstX1, GLint dstY1, GLbitfield mask,
                         GLenum filter)
{
    gl_buffers from, to;
    if (!gl_get_read_buffers(gl, &from) || !gl_get_draw_buffers(gl, &to)) {
        return;
    }
    GL_CHECK(gl, filter == GL_NEAREST || filter == GL_LINEAR, GL_INVALID_ENUM);
    GL_CHECK(gl, !(mask & ~(plane_bits[0] | plane_bits[1] | plane_bits[2])), GL_INVALID_VALUE);
    GL_CHECK(gl, filter == GL_NEAREST || !(mask & ~GL_COLOR_BUFFER_BIT), GL_INVALID_OPERATION);
    const gl_image *depths[] = {from.slices[PLANE_DEPTH].image, to.slices[PLANE_DEPTH].image};
    GL_CHECK(gl,
             !(mask & GL_DEPTH_BUFFER_BIT) || !depths[0] || !depths[1] ||
                 depths[0]->format->has_float_depth == depths[1]->format->has_float_depth,
             GL_INVALID_OPERATION);
    if (srcX0 == srcX1 || srcY0 == srcY1 || dstX0 == dstX1 || dstY0 == dstY1) {
        return;
    }
    blit b = {{srcX0, dstX0, ((double)srcX1 - srcX0) / ((double)dstX1 - dstX0)},
              {srcY0, dstY0, ((double)srcY1 - srcY0) / ((double)dstY1 - dstY0)},
              {0, 0, from.size.width, from.size.height},
              gl_intersect(ordered(dstX0, dstY0, dstX1, dstY1), gl_drawable_area(gl, &to)),
              filter};
    GL_CHECK(gl, !(from.samples || to.samples) || (fabs(b.x.scale) == 1 && fabs(b.y.scale) == 1),
             GL_INVALID_OPERATION);
    trim(b.x, 0, from.size.width, &b.area.left, &b.area.right);
    trim(b.y, 0, from.size.height, &b.area.top, &b.area.bottom);
    if (gl_rect_is_empty(b.area)) {
        return;
    }
    FOR_EACH_COLOR_BUFFER(gl)
    {
        gl_get_draw_buffers(gl, &to);
        for (gl_plane plane = 0; plane < (gl->draws_on_front ? 1 : PLANE_COUNT); plane++) {
            if (mask & plane_bits[plane] && from.slices[plane].image && to.slices[plane].image) {
                blit_plane(gl, b, from.slices[plane], &to, plane);
            }
        }
    }
}
