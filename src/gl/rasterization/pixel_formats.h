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

enum {
    CHANNEL_LUMINANCE = 4 /* beside red, green, blue and alpha */
};

typedef struct gl_pixel_format {
    GLenum name;
    int count;
    uint8_t channels[4];
} gl_pixel_format;

/* Components start at the high bits, unless the type is reversed. */
typedef struct gl_packed_type {
    GLenum name, word;
    int count;
    uint8_t bits[4];
    bool reversed;
} gl_packed_type;

/* How a pixel's components lie in memory. */
typedef struct gl_layout {
    const gl_pixel_format *format;
    const gl_packed_type *packed; /* may be NULL */
    GLenum type;                  /* of an element */
    size_t pixel_bytes;           /* 0 in a bitmap */
    bool swaps;
} gl_layout;

gl_layout gl_layout_of(const gl_pixels *pixels);

/* In a bitmap, the byte that holds the pixel, and its bit there. */
uint8_t *gl_pixel_address(const gl_pixels *pixels, const gl_layout *layout, gl_offset at);
uint8_t gl_pixel_bit(const gl_pixels *pixels, int x);

/* A rectangle of one plane's values, and the place of its corner among a program's pixels. */
typedef struct gl_pixel_rows {
    gl_offset at;
    gl_size size;
    gl_plane plane;
    uint32_t *values;
    ptrdiff_t pitch;
} gl_pixel_rows;

/* Both convert on the group's threads, with the transfer modes of `transfers` unless that is NULL.
 * For a depth-stencil format, pack the depths first. */
void gl_unpack_rows(gl_group *group, const gl_context *transfers, const gl_pixels *from,
                    gl_pixel_rows to);
void gl_pack_rows(gl_group *group, const gl_context *transfers, const gl_pixels *to,
                  gl_pixel_rows from);

/* Runs a function for each row of a rectangle, on all threads if that is large. */
void gl_for_each_row(gl_group *group, gl_size size, void (*run)(const void *job, int y),
                     const void *job);

/* The transfer modes. Colours and depths come out clamped. */
bool gl_transfers(const gl_context *gl, gl_plane plane);
double gl_transfer_channel(const gl_context *gl, int channel, double value);
void gl_transfer_color_index(const gl_context *gl, double index, float rgba[4]);
double gl_transfer_depth(const gl_context *gl, double depth);
uint32_t gl_transfer_stencil(const gl_context *gl, double index);
void gl_transfer_values(const gl_context *gl, gl_plane plane, uint32_t *values, size_t count);

/* Rounds down, modulo 2^32. */
static inline uint32_t gl_whole_index(double index)
{
    index = gl_clamp(index, -0x1p62, 0x1p62);
    const int64_t whole = (int64_t)index;
    return (uint32_t)(whole - ((double)whole > index));
}

#endif
