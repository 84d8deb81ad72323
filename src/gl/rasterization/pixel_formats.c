#include "gl/context.h"

enum {
    LUMINANCE = 4 /* beside red, green, blue and alpha */
};

typedef struct format_info {
    GLenum name;
    int count;
    uint8_t channels[4];
} format_info;

static const format_info formats[] = {
    {GL_RGBA, 4, {0, 1, 2, 3}},
    {GL_RGB, 3, {0, 1, 2}},
    {GL_BGRA, 4, {2, 1, 0, 3}},
    {GL_BGR, 3, {2, 1, 0}},
    {GL_RED, 1, {0}},
    {GL_GREEN, 1, {1}},
    {GL_BLUE, 1, {2}},
    {GL_ALPHA, 1, {3}},
    {GL_LUMINANCE, 1, {LUMINANCE}},
    {GL_LUMINANCE_ALPHA, 2, {LUMINANCE, 3}},
    {GL_COLOR_INDEX, 1},
    {GL_STENCIL_INDEX, 1},
    {GL_DEPTH_COMPONENT, 1},
    {GL_DEPTH_STENCIL, 2},
};

/* Table 3.8. Components start at the high bits, unless the type is reversed. */
typedef struct packed_type {
    GLenum name, word;
    int count;
    uint8_t bits[4];
    bool reversed;
} packed_type;

static const packed_type packed_types[] = {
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

/* How a pixel's components lie in memory. */
typedef struct layout {
    const format_info *format;
    const packed_type *packed;
    GLenum type;        /* of an element */
    size_t pixel_bytes; /* 0 in a bitmap */
    bool swaps;
} layout;

static layout layout_of(const gl_pixels *pixels)
{
    layout l = {.type = pixels->type, .swaps = pixels->storage.swap_bytes};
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
    layout l = layout_of(pixels);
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

static size_t bytes_of(const layout *l, size_t pixel_count)
{
    return l->pixel_bytes ? pixel_count * l->pixel_bytes : (pixel_count + 7) / 8;
}

/* In a bitmap, the byte that holds the pixel. */
static uint8_t *address_of(const gl_pixels *pixels, const layout *l, gl_offset at)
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

static uint8_t bit_of(const gl_pixels *pixels, int x)
{
    unsigned number = ((unsigned)pixels->storage.skip_pixels + (unsigned)x) % 8;
    return (uint8_t)(pixels->storage.lsb_first ? 1u << number : 128u >> number);
}

bool gl_read_bit(const gl_pixels *pixels, gl_offset at)
{
    return *address_of(pixels, &(layout){0}, at) & bit_of(pixels, at.x);
}

/* A bitmap keeps the bits before its first. */
static size_t compact_row_pixels(const gl_pixels *pixels)
{
    return (size_t)pixels->size.width +
           (pixels->type == GL_BITMAP ? pixels->storage.skip_pixels % 8 : 0);
}

size_t gl_compact_size(const gl_pixels *pixels)
{
    layout l = layout_of(pixels);
    size_t bytes = 0;
    return __builtin_mul_overflow(bytes_of(&l, compact_row_pixels(pixels)),
                                  (size_t)pixels->size.height * (size_t)pixels->size.depth, &bytes)
               ? SIZE_MAX
               : bytes;
}

void gl_compact_pixels(gl_pixels *pixels, void *to)
{
    layout l = layout_of(pixels);
    size_t row_pixels = compact_row_pixels(pixels), row_bytes = bytes_of(&l, row_pixels);
    uint8_t *next = to;
    for (int z = 0; z < pixels->size.depth && row_bytes; z++) {
        for (int y = 0; y < pixels->size.height; y++, next += row_bytes) {
            memcpy(next, address_of(pixels, &l, (gl_offset){0, y, z}), row_bytes);
        }
    }
    pixels->data = to;
    pixels->storage = (gl_pixel_storage){
        pixels->storage.swap_bytes, pixels->storage.lsb_first, .row_length = (GLint)row_pixels,
        .skip_pixels = (GLint)row_pixels - pixels->size.width, .alignment = 1};
}

static void copy_element(uint8_t *to, const uint8_t *from, size_t size, bool swaps)
{
    for (size_t i = 0; i < size; i++) {
        to[i] = from[swaps ? size - 1 - i : i];
    }
}

static double read_element(const layout *l, GLenum type, const uint8_t *pixel, int index)
{
    uint8_t bytes[sizeof(double)] = {0};
    size_t size = gl_type_size(type);
    copy_element(bytes, pixel + size * index, size, l->swaps);
    return gl_read_number((gl_input){type, bytes}, 0);
}

static void write_element(const layout *l, GLenum type, uint8_t *pixel, int index, double value)
{
    uint8_t bytes[sizeof(double)] = {0};
    size_t size = gl_type_size(type);
    gl_write_number((gl_output){type, bytes}, 0, value);
    copy_element(pixel + size * index, bytes, size, l->swaps);
}

static int field_shift(const packed_type *type, int index)
{
    int shift = 0;
    for (int i = 0; i < type->count; i++) {
        shift += (type->reversed ? i < index : i > index) ? type->bits[i] : 0;
    }
    return shift;
}

/* The number that stands for 1. */
static double component_scale(const layout *l, int index)
{
    return l->packed ? (1u << l->packed->bits[index]) - 1 : gl_type_scale(l->type);
}

static bool is_stencil_word(const layout *l, int index)
{
    return l->format->name == GL_DEPTH_STENCIL && index == 1;
}

static double read_component(const layout *l, const uint8_t *pixel, int index)
{
    if (!l->packed) {
        return read_element(l, is_stencil_word(l, index) ? GL_UNSIGNED_INT : l->type, pixel, index);
    }
    uint32_t word = (uint32_t)read_element(l, l->type, pixel, 0);
    return word >> field_shift(l->packed, index) & (uint32_t)component_scale(l, index);
}

/* In a packed type, the first component clears the others. */
static void write_component(const layout *l, uint8_t *pixel, int index, double value)
{
    if (!l->packed) {
        write_element(l, is_stencil_word(l, index) ? GL_UNSIGNED_INT : l->type, pixel, index,
                      value);
        return;
    }
    uint32_t word = index ? (uint32_t)read_element(l, l->type, pixel, 0) : 0;
    uint32_t field = (uint32_t)gl_round(value) & (uint32_t)component_scale(l, index);
    write_element(l, l->type, pixel, 0, word | field << field_shift(l->packed, index));
}

static uint32_t swap_red_and_blue(uint32_t color)
{
    return (color & 0xff00ff00) | (color >> 16 & 255) | (color & 255) << 16;
}

/* Whether the pixels are three or four bytes of colour, which need no arithmetic. */
static bool is_plain_bytes(const gl_context *gl, const gl_pixels *pixels, const layout *l)
{
    return l->format->count >= 3 && !gl_transfers(gl, PLANE_COLOR) &&
           (pixels->type == GL_UNSIGNED_BYTE ||
            (pixels->type == GL_UNSIGNED_INT_8_8_8_8_REV && !l->swaps));
}

static void unpack_bytes(const layout *l, const uint8_t *from, size_t count, uint32_t *colors)
{
    if (l->pixel_bytes == 4) {
        memcpy(colors, from, 4 * count);
    } else {
        for (size_t i = 0; i < count; i++, from += 3) {
            colors[i] = 0xff000000 | (uint32_t)from[2] << 16 | (uint32_t)from[1] << 8 | from[0];
        }
    }
    if (l->format->channels[0] == 0) {
        for (size_t i = 0; i < count; i++) {
            colors[i] = swap_red_and_blue(colors[i]);
        }
    }
}

static void pack_bytes(const layout *l, uint8_t *to, size_t count, const uint32_t *colors)
{
    bool red_first = l->format->channels[0] == 0;
    if (l->pixel_bytes == 4) {
        for (size_t i = 0; i < count; i++) {
            uint32_t word = red_first ? swap_red_and_blue(colors[i]) : colors[i];
            memcpy(to + 4 * i, &word, 4);
        }
        return;
    }
    /* Each word's fourth byte is overwritten by the next pixel. */
    for (size_t i = 0; i < count; i++) {
        uint32_t word = red_first ? __builtin_bswap32(colors[i]) >> 8 : colors[i];
        if (i + 1 < count) {
            memcpy(to + 3 * i, &word, 4);
        } else {
            memcpy(to + 3 * i, &word, 3);
        }
    }
}

static uint32_t unpack_color(const gl_context *gl, const layout *l, const uint8_t *pixel,
                             bool transfers)
{
    float rgba[5] = {0, 0, 0, 1};
    for (int i = 0; i < l->format->count; i++) {
        rgba[l->format->channels[i]] = (float)(read_component(l, pixel, i) / component_scale(l, i));
    }
    if (l->format->channels[0] == LUMINANCE) {
        rgba[0] = rgba[1] = rgba[2] = rgba[LUMINANCE];
    }
    if (transfers) {
        gl_transfer_color(gl, rgba);
    }
    return gl_pack_color(rgba);
}

void gl_unpack_row(const gl_context *gl, const gl_pixels *pixels, gl_offset at, int count,
                   gl_plane plane, uint32_t *values)
{
    layout l = layout_of(pixels);
    const uint8_t *pixel = address_of(pixels, &l, at);
    if (is_plain_bytes(gl, pixels, &l)) {
        unpack_bytes(&l, pixel, (size_t)count, values);
        return;
    }
    bool transfers = gl_transfers(gl, plane);
    for (int i = 0; i < count; i++, at.x++, pixel += l.pixel_bytes) {
        if (plane == PLANE_DEPTH) {
            double depth = read_component(&l, pixel, 0) / component_scale(&l, 0);
            values[i] = rst_float_bits((float)gl_transfer_depth(gl, depth));
        } else if (plane == PLANE_COLOR && pixels->format != GL_COLOR_INDEX) {
            values[i] = unpack_color(gl, &l, pixel, transfers);
        } else {
            double index = l.pixel_bytes ? read_component(&l, pixel, l.format->count - 1)
                                         : gl_read_bit(pixels, at);
            float rgba[4];
            gl_transfer_color_index(gl, index, rgba);
            values[i] =
                plane == PLANE_COLOR ? gl_pack_color(rgba) : gl_transfer_stencil(gl, index) & 255;
        }
    }
}

static void pack_color(const gl_context *transfers, const layout *l, uint8_t *pixel, uint32_t color)
{
    float rgba[5];
    gl_unpack_color(color, rgba);
    if (transfers) {
        gl_transfer_color(transfers, rgba);
    }
    rgba[LUMINANCE] = gl_saturate(rgba[0] + rgba[1] + rgba[2]);
    for (int i = 0; i < l->format->count; i++) {
        write_component(l, pixel, i, rgba[l->format->channels[i]] * component_scale(l, i));
    }
}

void gl_pack_row(const gl_context *gl, const gl_pixels *pixels, gl_offset at, int count,
                 gl_plane plane, const uint32_t *values)
{
    layout l = layout_of(pixels);
    uint8_t *pixel = address_of(pixels, &l, at);
    const gl_context *transfers = gl_transfers(gl, plane) ? gl : NULL;
    if (is_plain_bytes(gl, pixels, &l)) {
        pack_bytes(&l, pixel, (size_t)count, values);
        return;
    }
    if (plane == PLANE_DEPTH && pixels->type == GL_FLOAT && !transfers && !l.swaps) {
        memcpy(pixel, values, 4 * (size_t)count);
        return;
    }
    for (int i = 0; i < count; i++, at.x++, pixel += l.pixel_bytes) {
        if (plane == PLANE_COLOR) {
            pack_color(transfers, &l, pixel, values[i]);
            continue;
        }
        if (plane == PLANE_DEPTH) {
            double depth = rst_bits_float(values[i]);
            depth = transfers ? gl_transfer_depth(gl, depth) : depth;
            write_component(&l, pixel, 0, depth * component_scale(&l, 0));
            continue;
        }
        uint32_t index = transfers ? gl_transfer_stencil(gl, values[i]) : values[i];
        if (l.pixel_bytes) {
            uint32_t mask = l.type == GL_FLOAT ? UINT32_MAX : (uint32_t)gl_type_scale(l.type);
            write_component(&l, pixel, l.format->count - 1, index & mask);
        } else {
            uint8_t *byte = address_of(pixels, &l, at), bit = bit_of(pixels, at.x);
            *byte = (uint8_t)(index & 1 ? *byte | bit : *byte & ~bit);
        }
    }
}
