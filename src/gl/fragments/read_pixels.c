/* glReadPixels (section 4.3.2). */
#include "gl/context.h"

/* `at` is where the area's corner goes. */
static void read_plane(gl_context *gl, gl_slice from, gl_plane plane, rst_rect area,
                       const gl_pixels *out, gl_offset at)
{
    gl_pixel_rows rows = {at, gl_rect_size(area), plane};
    const gl_pixel_format *format = gl_layout_of(out).format;
    bool reads_alpha = format->channels[format->count - 1] == 3;
    if (plane == PLANE_COLOR && (from.image->format->base == GL_RGBA || !reads_alpha)) {
        gl_finish_image(gl->group, from.image);
        rows.values = gl_image_row(from.image, plane, area.top, from.layer) + area.left;
        rows.pitch = gl_image_pitch(from.image, plane);
        gl_pack_rows(gl->group, gl, out, rows);
        return;
    }
    rows.values = gl_copy_area(gl, from, plane, area);
    rows.pitch = rows.size.width;
    if (rows.values) {
        gl_pack_rows(gl->group, gl, out, rows);
    }
    free(rows.values);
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
