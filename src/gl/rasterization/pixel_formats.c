/* Formats and types, and where a pixel lies in a program's memory. */
#include "gl/context.h"

static const gl_pixel_format formats[] = {
    {GL_RGBA, 4, {0, 1, 2, 3}},
    {GL_RGB, 3, {0, 1, 2}},
    {GL_BGRA, 4, {2, 1, 0, 3}},
    {GL_BGR, 3, {2, 1, 0}},
    {GL_RED, 1, {0}},
    {GL_GREEN, 1, {1}},
    {GL_BLUE, 1, {2}},
    {GL_ALPHA, 1, {3}},
    {GL_LUMINANCE, 1, {CHANNEL_LUMINANCE}},
    {GL_LUMINANCE_ALPHA, 2, {CHANNEL_LUMINANCE, 3}},
    {GL_COLOR_INDEX, 1},
    {GL_STENCIL_INDEX, 1},
    {GL_DEPTH_COMPONENT, 1},
    {GL_DEPTH_STENCIL, 2},
};

/* Table 3.8. */
static const gl_packed_type packed_types[] = {
    {GL_UNSIGNED_BYTE_3_3_2, GL_UNSIGNED_BYTE, 3, {3, 3, 2}},
    {GL_UNSIGNED_BYTE_2_3_3_REV, GL_UNSIGNED_BYTE, 3, {3, 3, 2}, true},
    {GL_UNSIGNED_SHORT_5_6_5, GL_UNSIGNED_SHORT, 3, {5, 6, 5}},
    {GL_UNSIGNED_SHORT_5_6_5_REV, GL_UNSIGNED_SHORT, 3, {5, 6, 5}, true},
    {GL_UNSIGNED_SHORT_4_4_4_4, GL_UNSIGNED_SHORT, 4, {4, 4, 4, 4}},
    {GL_UNSIGNED_SHORT_4_4_4_4_REV, GL_UNSIGNED_SHORT, 4, {4, 4, 4, 4}, true},
    {GL_UNSIGNED_SHORT_5_5_5_1, GL_UNSIGNED_SHORT, 4, {5, 5, 5, 1}},
    {GL_UNSIGNED_SHORT_1_5_5_5_REV, GL_UNSIGNED_SHORT, 4, {5, 5, 5, 1}, true},
    {GL_UNSIGNED_INT_8_8_8_8, GL_UNSIGNED_INT, 4, {8, 8, 8, 8}},
    {GL_UNSIGNED_INT_8_8_8_8_REV, GL_UNSIGNED_INT, 4, {8, 8, 8, 8}, true},
    {GL_UNSIGNED_INT_10_10_10_2, GL_UNSIGNED_INT, 4, {10, 10, 10, 2}},
    {GL_UNSIGNED_INT_2_10_10_10_REV, GL_UNSIGNED_INT, 4, {10, 10, 10, 2}, true},
    {GL_UNSIGNED_INT_24_8, GL_UNSIGNED_INT, 2, {24, 8}},
};

gl_layout gl_layout_of(const gl_pixels *pixels)
{
    gl_layout l = {.type = pixels->type, .swaps = pixels->storage.swap_bytes};
    for (size_t i = 0; i < RST_COUNT(formats) && !l.format; i++) {
        l.format = formats[i].name == pixels->format ? &formats[i] : NULL;
    }
    for (size_t i = 0; i < RST_COUNT(packed_types) && !l.packed; i++) {
        l.packed = packed_types[i].name == pixels->type ? &packed_types[i] : NULL;
    }
    if (l.packed) {
        l.type = l.packed->word;
    } else if (l.type == GL_FLOAT_32_UNSIGNED_INT_24_8_REV) {
        l.type = GL_FLOAT;
    }
    l.pixel_bytes = gl_type_size(l.type) * (size_t)(l.packed || !l.format ? 1 : l.format->count);
    return l;
}

gl_pixels gl_client_pixels(const gl_pixel_storage *storage, gl_size size, bool is_3d, GLenum format,
                           GLenum type, const void *data)
{
    gl_pixels pixels = {data, size, format, type, *storage};
    if (!is_3d) {
        pixels.storage.image_height = pixels.storage.skip_images = 0;
    }
    return pixels;
}

GLenum gl_pixels_error(const gl_pixels *pixels)
{
    gl_layout l = gl_layout_of(pixels);
    GLenum format = pixels->format, type = pixels->type;
    if (pixels->size.width < 0 || pixels->size.height < 0 || pixels->size.depth < 0) {
        return GL_INVALID_VALUE;
    }
    if (type == GL_BITMAP) {
        return format == GL_COLOR_INDEX || format == GL_STENCIL_INDEX ? GL_NO_ERROR
                                                                      : GL_INVALID_ENUM;
    }
    if (!l.format || l.type < GL_BYTE || l.type > GL_FLOAT) {
        return l.packed ? GL_INVALID_OPERATION : GL_INVALID_ENUM;
    }
    if (type == GL_UNSIGNED_INT_24_8 || type == GL_FLOAT_32_UNSIGNED_INT_24_8_REV) {
        return format == GL_DEPTH_STENCIL ? GL_NO_ERROR : GL_INVALID_OPERATION;
    }
    if (l.packed && (l.packed->count != l.format->count || format == GL_BGR)) {
        return GL_INVALID_OPERATION;
    }
    return format == GL_DEPTH_STENCIL ? GL_INVALID_ENUM : GL_NO_ERROR;
}

bool gl_format_has_plane(GLenum format, gl_plane plane)
{
    bool depth = format == GL_DEPTH_COMPONENT || format == GL_DEPTH_STENCIL;
    bool stencil = format == GL_STENCIL_INDEX || format == GL_DEPTH_STENCIL;
    return plane == PLANE_DEPTH ? depth : plane == PLANE_STENCIL ? stencil : !depth && !stencil;
}

static size_t bytes_of(const gl_layout *l, size_t pixel_count)
{
    return l->pixel_bytes ? pixel_count * l->pixel_bytes : (pixel_count + 7) / 8;
}

uint8_t *gl_pixel_address(const gl_pixels *pixels, const gl_layout *l, gl_offset at)
{
    const gl_pixel_storage *s = &pixels->storage;
    size_t alignment = (size_t)s->alignment;
    size_t row_bytes = bytes_of(l, (size_t)(s->row_length ? s->row_length : pixels->size.width));
    row_bytes = (row_bytes + alignment - 1) & ~(alignment - 1);
    size_t rows = (size_t)(s->image_height ? s->image_height : pixels->size.height);
    size_t row = ((size_t)s->skip_images + at.z) * rows + (size_t)s->skip_rows + at.y;
    size_t x = (size_t)s->skip_pixels + at.x;
    return (uint8_t *)pixels->data + row * row_bytes +
           (l->pixel_bytes ? x * l->pixel_bytes : x / 8);
}

uint8_t gl_pixel_bit(const gl_pixels *pixels, int x)
{
    unsigned number = ((unsigned)pixels->storage.skip_pixels + (unsigned)x) % 8;
    return (uint8_t)(pixels->storage.lsb_first ? 1u << number : 128u >> number);
}

/* A bitmap keeps the bits before its first. */
static size_t compact_row_pixels(const gl_pixels *pixels)
{
    return (size_t)pixels->size.width +
           (pixels->type == GL_BITMAP ? pixels->storage.skip_pixels % 8 : 0);
}

size_t gl_compact_size(const gl_pixels *pixels)
{
    gl_layout l = gl_layout_of(pixels);
    size_t bytes = 0;
    return __builtin_mul_overflow(bytes_of(&l, compact_row_pixels(pixels)),
                                  (size_t)pixels->size.height * (size_t)pixels->size.depth, &bytes)
               ? SIZE_MAX
               : bytes;
}

void gl_compact_pixels(gl_pixels *pixels, void *to)
{
    gl_layout l = gl_layout_of(pixels);
    size_t row_pixels = compact_row_pixels(pixels), row_bytes = bytes_of(&l, row_pixels);
    uint8_t *next = to;
    for (int z = 0; z < pixels->size.depth && row_bytes; z++) {
        for (int y = 0; y < pixels->size.height; y++, next += row_bytes) {
            memcpy(next, gl_pixel_address(pixels, &l, (gl_offset){0, y, z}), row_bytes);
        }
    }
    pixels->data = to;
    pixels->storage = (gl_pixel_storage){
        pixels->storage.swap_bytes, pixels->storage.lsb_first, .row_length = (GLint)row_pixels,
        .skip_pixels = (GLint)row_pixels - pixels->size.width, .alignment = 1};
}
