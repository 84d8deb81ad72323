/* Pixels in a program's memory: unpacking (section 3.6.4), transfer (3.6.5) and packing (4.3.2). */
#ifndef RST_GL_PIXEL_FORMATS_H
#define RST_GL_PIXEL_FORMATS_H

#include "gl/framebuffers/image.h"

typedef struct gl_pixels {
    const void *data;
    gl_size size;
    GLenum format, type;
    gl_pixel_storage storage;
} gl_pixels;

typedef struct gl_pixel_table {
    GLint size;
    float values[MAX_PIXEL_MAP];
} gl_pixel_table;

gl_pixels gl_client_pixels(const gl_pixel_storage *storage, gl_size size, bool is_3d, GLenum format,
                           GLenum type, const void *data);

/* The error that the format, type and size earn, or GL_NO_ERROR. The rest need pixels without one.
 */
GLenum gl_pixels_error(const gl_pixels *pixels);

/* Whether a format carries values of that plane. */
bool gl_format_has_plane(GLenum format, gl_plane plane);

/* The bytes of a copy without padding, and the copy, which `pixels` then describes. */
size_t gl_compact_size(const gl_pixels *pixels);
void gl_compact_pixels(gl_pixels *pixels, void *to);

/* Both convert `count` pixels of a row from `at` on. With a context, they apply its transfer modes.
 * For a depth-stencil format, pack the depths first. */
void gl_unpack_row(const gl_context *gl, const gl_pixels *pixels, gl_offset at, int count,
                   gl_plane plane, uint32_t *values);
void gl_pack_row(const gl_context *gl, const gl_pixels *pixels, gl_offset at, int count,
                 gl_plane plane, const uint32_t *values);

/* Of a GL_BITMAP image. */
bool gl_read_bit(const gl_pixels *pixels, gl_offset at);

/* The transfer modes. Colours and depths come out clamped. */
bool gl_transfers(const gl_context *gl, gl_plane plane);
void gl_transfer_color(const gl_context *gl, float rgba[4]);
void gl_transfer_color_index(const gl_context *gl, double index, float rgba[4]);
double gl_transfer_depth(const gl_context *gl, double depth);
uint32_t gl_transfer_stencil(const gl_context *gl, double index);
void gl_transfer_values(const gl_context *gl, gl_plane plane, uint32_t *values, size_t count);

#endif
