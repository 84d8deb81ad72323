/* Converts between a program's pixels and an image's values (sections 3.6.4 and 4.3.2). Bytes of
 * colour are moved as they are. All else goes through doubles, one component of a span at a time,
 * so that each inner loop has one type. */
#include "gl/context.h"

enum {
    SPAN = 256,
    MAX_PIXEL_BYTES = 16,
    TASK_PIXELS = 1 << 14,
    LEAST_PARALLEL_PIXELS = 1 << 16,
};

typedef struct row_loop {
    void (*run)(const void *job, int y);
    const void *job;
    int height, rows_per_task;
} row_loop;

static void run_rows(void *argument, size_t task, int worker)
{
    (void)worker;
    const row_loop *loop = argument;
    const int first = (int)task * loop->rows_per_task;
    for (int i = 0; i < RST_MIN(loop->rows_per_task, loop->height - first); i++) {
        loop->run(loop->job, first + i);
    }
}

void gl_for_each_row(gl_group *group, gl_size size, void (*run)(const void *job, int y),
                     const void *job)
{
    row_loop loop = {run, job, size.height, size.height};
    if (gl_volume(size) < LEAST_PARALLEL_PIXELS) {
        run_rows(&loop, 0, 0);
        return;
    }
    loop.rows_per_task = TASK_PIXELS / size.width + 1;
    rst_parallel_for(group->ctx, (size_t)(size.height - 1) / loop.rows_per_task + 1, run_rows,
                     &loop);
}

typedef struct conversion {
    const gl_pixels *pixels;
    gl_layout layout;
    gl_pixel_rows rows;
    const gl_context *gl;
    bool transfers;
} conversion;

/* One component of every pixel. */
typedef struct component {
    GLenum type;
    size_t offset;
    int shift;
    uint32_t mask; /* 0 unless the type is packed */
    double one;
} component;

static component component_of(const gl_layout *l, int index)
{
    const gl_packed_type *packed = l->packed;
    if (!packed) {
        GLenum type = l->format->name == GL_DEPTH_STENCIL && index == 1 ? GL_UNSIGNED_INT : l->type;
        return (component){type, index * gl_type_size(type), .one = gl_type_scale(type)};
    }
    component c = {l->type, .mask = (1u << packed->bits[index]) - 1};
    for (int i = 0; i < packed->count; i++) {
        c.shift += (packed->reversed ? i < index : i > index) ? packed->bits[i] : 0;
    }
    c.one = c.mask;
    return c;
}

/* Runs the statements for each pixel i, with `element` as a variable of the component's type. */
#define FOR_EACH_OF(name, type, ...)      \
    case name:                            \
        for (int i = 0; i < count; i++) { \
            type element;                 \
            __VA_ARGS__;                  \
        }                                 \
        break;

#define UNSIGNED_CASES(...)                               \
    FOR_EACH_OF(GL_UNSIGNED_BYTE, GLubyte, __VA_ARGS__)   \
    FOR_EACH_OF(GL_UNSIGNED_SHORT, GLushort, __VA_ARGS__) \
    FOR_EACH_OF(GL_UNSIGNED_INT, GLuint, __VA_ARGS__)

#define INTEGER_CASES(...)                      \
    UNSIGNED_CASES(__VA_ARGS__)                 \
    FOR_EACH_OF(GL_BYTE, GLbyte, __VA_ARGS__)   \
    FOR_EACH_OF(GL_SHORT, GLshort, __VA_ARGS__) \
    FOR_EACH_OF(GL_INT, GLint, __VA_ARGS__)

#define LOAD memcpy(&element, pixels + c.offset + i * stride, sizeof element)
#define STORE(value)                        \
    element = (__typeof__(element))(value), \
    memcpy(pixels + c.offset + i * stride, &element, sizeof element)

/* Gives fractions if `scales`, and otherwise the numbers as they are. */
static void read_component(const gl_layout *l, int index, bool scales, const uint8_t *pixels,
                           int count, double *restrict numbers)
{
    const component c = component_of(l, index);
    const size_t stride = l->pixel_bytes;
    const double factor = scales ? 1 / c.one : 1;
    /* clang-format off */
    if (c.mask) {
        switch (c.type) {
            UNSIGNED_CASES(LOAD, numbers[i] = (int)(element >> c.shift & c.mask) * factor)
        default:
            break;
        }
        return;
    }
    switch (c.type) {
        INTEGER_CASES(LOAD, numbers[i] = element * factor)
        FOR_EACH_OF(GL_FLOAT, GLfloat, LOAD, numbers[i] = element)
    default:
        break;
    }
    /* clang-format on */
}

/* The numbers must fit, and not be negative. In a packed type, the first clears the others. */
static void write_component(const gl_layout *l, int index, bool scales, uint8_t *pixels, int count,
                            const double *restrict numbers)
{
    const component c = component_of(l, index);
    const size_t stride = l->pixel_bytes;
    const double factor = scales ? c.one : 1;
    const uint32_t kept = index ? UINT32_MAX : 0;
    /* clang-format off */
    if (c.mask) {
        switch (c.type) {
            UNSIGNED_CASES(LOAD, STORE((element & kept) |
                                       ((uint32_t)(numbers[i] * factor + 0.5) & c.mask) << c.shift))
        default:
            break;
        }
        return;
    }
    switch (c.type) {
        INTEGER_CASES(STORE(numbers[i] * factor + 0.5))
        FOR_EACH_OF(GL_FLOAT, GLfloat, STORE(numbers[i]))
    default:
        break;
    }
    /* clang-format on */
}

static void swap_elements(const gl_layout *l, uint8_t *pixels, int count)
{
    const size_t size = gl_type_size(l->type);
    for (size_t at = 0; at < count * l->pixel_bytes; at += size) {
        for (size_t low = at, high = at + size - 1; low < high; low++, high--) {
            const uint8_t byte = pixels[low];
            pixels[low] = pixels[high];
            pixels[high] = byte;
        }
    }
}

static uint32_t swap_red_and_blue(uint32_t color)
{
    return (color & 0xff00ff00) | (color >> 16 & 255) | (color & 255) << 16;
}

/* Whether the pixels are bytes of colour, which need no arithmetic. */
static bool is_plain_bytes(const conversion *c)
{
    const GLenum type = c->pixels->type;
    return c->rows.plane == PLANE_COLOR && c->pixels->format != GL_COLOR_INDEX && !c->transfers &&
           (type == GL_UNSIGNED_BYTE || (type == GL_UNSIGNED_INT_8_8_8_8_REV && !c->layout.swaps));
}

/* Missing colours are 0, and a missing alpha is 1. */
static void start_colors(const gl_pixel_format *format, int count, uint32_t *colors)
{
    const uint32_t start = format->channels[format->count - 1] == 3 ? 0 : 0xff000000;
    for (int i = 0; i < count; i++) {
        colors[i] = start;
    }
}

/* A byte times this lies where the channel does. */
static uint32_t channel_factor(int channel)
{
    return channel == CHANNEL_LUMINANCE ? 0x010101 : 1u << gl_channel_shift(channel);
}

static void unpack_bytes(const gl_pixel_format *format, const uint8_t *from, int count,
                         uint32_t *restrict colors)
{
    const size_t stride = (size_t)format->count;
    if (stride < 3) {
        start_colors(format, count, colors);
        for (size_t k = 0; k < stride; k++) {
            const uint32_t factor = channel_factor(format->channels[k]);
            for (int i = 0; i < count; i++) {
                colors[i] |= from[i * stride + k] * factor;
            }
        }
        return;
    }
    if (stride == 4) {
        memcpy(colors, from, 4 * (size_t)count);
    }
    for (int i = 0; i < count && stride == 3; i++, from += 3) {
        colors[i] = 0xff000000 | (uint32_t)from[2] << 16 | (uint32_t)from[1] << 8 | from[0];
    }
    if (format->channels[0] == 0) {
        for (int i = 0; i < count; i++) {
            colors[i] = swap_red_and_blue(colors[i]);
        }
    }
}

static uint32_t channel_byte(uint32_t color, int channel)
{
    return channel == CHANNEL_LUMINANCE
               ? RST_MIN((color >> 16 & 255) + (color >> 8 & 255) + (color & 255), 255)
               : color >> gl_channel_shift(channel) & 255;
}

static void pack_bytes(const gl_pixel_format *format, uint8_t *restrict to, int count,
                       const uint32_t *colors)
{
    const size_t stride = (size_t)format->count, last = (size_t)count - 1;
    const bool red_first = format->channels[0] == 0;
    if (stride == 4) {
        for (size_t i = 0; i <= last; i++) {
            const uint32_t word = red_first ? swap_red_and_blue(colors[i]) : colors[i];
            memcpy(to + 4 * i, &word, 4);
        }
    } else if (stride == 3) { /* each word's fourth byte is overwritten by the next pixel */
        for (size_t i = 0; i <= last; i++) {
            const uint32_t word = red_first ? __builtin_bswap32(colors[i]) >> 8 : colors[i];
            if (i < last) {
                memcpy(to + 3 * i, &word, 4);
            } else {
                memcpy(to + 3 * i, &word, 3);
            }
        }
    } else {
        for (size_t k = 0; k < stride; k++) {
            const int channel = format->channels[k];
            for (size_t i = 0; i <= last; i++) {
                to[i * stride + k] = (uint8_t)channel_byte(colors[i], channel);
            }
        }
    }
}

static void transfer_colors(const conversion *c, const uint8_t *from, int count, uint32_t *colors)
{
    const gl_pixel_format *format = c->layout.format;
    double numbers[SPAN];
    memset(colors, 0, count * sizeof *colors);
    for (int channel = 0; channel < 4; channel++) {
        int k = 0;
        while (k < format->count && format->channels[k] != channel &&
               (format->channels[k] != CHANNEL_LUMINANCE || channel == 3)) {
            k++;
        }
        if (k < format->count) {
            read_component(&c->layout, k, true, from, count, numbers);
        }
        for (int i = 0; i < count; i++) {
            const double given = k < format->count ? numbers[i] : channel == 3;
            colors[i] |= gl_byte((float)gl_transfer_channel(c->gl, channel, given))
                         << gl_channel_shift(channel);
        }
    }
}

/* A field of at most ten bits becomes a byte in fixed point, which vectorises well. */
static void add_field(component c, uint32_t factor, const uint8_t *pixels, int count,
                      uint32_t *restrict colors)
{
    const uint32_t scale = ((255u << 22) + c.mask / 2) / c.mask;
    /* clang-format off */
    switch (c.type) {
        UNSIGNED_CASES(
            memcpy(&element, pixels + i * sizeof element, sizeof element),
            colors[i] |= (((element >> c.shift & c.mask) * scale + (1 << 21)) >> 22) * factor)
    default:
        break;
    }
    /* clang-format on */
}

static void unpack_colors(const conversion *c, const uint8_t *from, int count,
                          uint32_t *restrict colors)
{
    const gl_pixel_format *format = c->layout.format;
    double numbers[SPAN];
    start_colors(format, count, colors);
    for (int k = 0; k < format->count; k++) {
        const uint32_t factor = channel_factor(format->channels[k]);
        if (c->layout.packed) {
            add_field(component_of(&c->layout, k), factor, from, count, colors);
            continue;
        }
        read_component(&c->layout, k, true, from, count, numbers);
        for (int i = 0; i < count; i++) {
            colors[i] |= gl_byte((float)numbers[i]) * factor;
        }
    }
}

static void unpack_depths(const conversion *c, const uint8_t *from, int count, uint32_t *values)
{
    double numbers[SPAN];
    read_component(&c->layout, 0, true, from, count, numbers);
    for (int i = 0; i < count && c->transfers; i++) {
        numbers[i] = gl_transfer_depth(c->gl, numbers[i]);
    }
    for (int i = 0; i < count; i++) {
        values[i] = rst_float_bits(gl_saturate(numbers[i]));
    }
}

static void unpack_indices(const conversion *c, const uint8_t *from, int x, int count,
                           uint32_t *values)
{
    const gl_layout *l = &c->layout;
    double numbers[SPAN];
    if (l->pixel_bytes) {
        read_component(l, l->format->count - 1, false, from, count, numbers);
    } else {
        const unsigned first = ((unsigned)c->pixels->storage.skip_pixels + x) % 8;
        const unsigned flip = c->pixels->storage.lsb_first ? 0 : 7;
        for (unsigned i = 0; i < (unsigned)count; i++) {
            values[i] = from[(first + i) / 8] >> ((first + i) % 8 ^ flip) & 1;
        }
        if (c->rows.plane == PLANE_STENCIL && !c->transfers) {
            return;
        }
    }
    for (int i = 0; i < count; i++) {
        const double index = l->pixel_bytes ? numbers[i] : values[i];
        if (c->rows.plane == PLANE_COLOR) {
            float rgba[4];
            gl_transfer_color_index(c->gl, index, rgba);
            values[i] = gl_pack_color(rgba);
        } else {
            values[i] =
                (c->transfers ? gl_transfer_stencil(c->gl, index) : gl_whole_index(index)) & 255;
        }
    }
}

static void unpack_row(const void *job, int y)
{
    const conversion *c = job;
    const gl_layout *l = &c->layout;
    gl_offset at = {c->rows.at.x, c->rows.at.y + y, c->rows.at.z};
    uint32_t *values = c->rows.values + y * c->rows.pitch;
    if (is_plain_bytes(c)) {
        unpack_bytes(l->format, gl_pixel_address(c->pixels, l, at), c->rows.size.width, values);
        return;
    }
    for (int left = c->rows.size.width, count = 0; left > 0;
         left -= count, at.x += count, values += count) {
        count = RST_MIN(left, SPAN);
        const uint8_t *from = gl_pixel_address(c->pixels, l, at);
        uint8_t swapped[SPAN * MAX_PIXEL_BYTES];
        if (l->swaps && l->pixel_bytes) {
            from = memcpy(swapped, from, count * l->pixel_bytes);
            swap_elements(l, swapped, count);
        }
        if (c->rows.plane == PLANE_DEPTH) {
            unpack_depths(c, from, count, values);
        } else if (c->rows.plane == PLANE_STENCIL || c->pixels->format == GL_COLOR_INDEX) {
            unpack_indices(c, from, at.x, count, values);
        } else {
            (c->transfers ? transfer_colors : unpack_colors)(c, from, count, values);
        }
    }
}

static double transferred_channel(const gl_context *gl, uint32_t color, int channel)
{
    const bool sums = channel == CHANNEL_LUMINANCE;
    double sum = 0;
    for (int k = sums ? 0 : channel; k <= (sums ? 2 : channel); k++) {
        sum += gl_transfer_channel(gl, k, channel_byte(color, k) / 255.0);
    }
    return RST_MIN(sum, 1);
}

static void pack_colors(const conversion *c, uint8_t *to, int count, const uint32_t *colors)
{
    const gl_pixel_format *format = c->layout.format;
    double numbers[SPAN];
    for (int k = 0; k < format->count; k++) {
        const int channel = format->channels[k];
        for (int i = 0; i < count; i++) {
            numbers[i] = (int)channel_byte(colors[i], channel) * (1.0 / 255);
        }
        for (int i = 0; i < count && c->transfers; i++) {
            numbers[i] = transferred_channel(c->gl, colors[i], channel);
        }
        write_component(&c->layout, k, true, to, count, numbers);
    }
}

static void pack_depths(const conversion *c, uint8_t *to, int count, const uint32_t *values)
{
    if (c->pixels->type == GL_FLOAT && !c->transfers) {
        memcpy(to, values, count * sizeof *values);
        return;
    }
    double numbers[SPAN];
    for (int i = 0; i < count; i++) {
        numbers[i] = rst_bits_float(values[i]);
    }
    for (int i = 0; i < count && c->transfers; i++) {
        numbers[i] = gl_transfer_depth(c->gl, numbers[i]);
    }
    write_component(&c->layout, 0, true, to, count, numbers);
}

static void pack_stencil(const conversion *c, uint8_t *to, int x, int count, const uint32_t *values)
{
    const gl_layout *l = &c->layout;
    uint32_t transferred[SPAN];
    if (c->transfers) {
        for (int i = 0; i < count; i++) {
            transferred[i] = gl_transfer_stencil(c->gl, values[i]);
        }
        values = transferred;
    }
    if (!l->pixel_bytes) {
        for (int i = 0; i < count; i++) {
            const uint8_t bit = gl_pixel_bit(c->pixels, x + i);
            *to = (uint8_t)(values[i] & 1 ? *to | bit : *to & ~bit);
            to += bit == (c->pixels->storage.lsb_first ? 128 : 1);
        }
        return;
    }
    const uint32_t mask = l->type == GL_FLOAT ? UINT32_MAX : (uint32_t)gl_type_scale(l->type);
    double numbers[SPAN];
    for (int i = 0; i < count; i++) {
        numbers[i] = values[i] & mask;
    }
    write_component(l, l->format->count - 1, false, to, count, numbers);
}

static void pack_row(const void *job, int y)
{
    const conversion *c = job;
    const gl_layout *l = &c->layout;
    gl_offset at = {c->rows.at.x, c->rows.at.y + y, c->rows.at.z};
    const uint32_t *values = c->rows.values + y * c->rows.pitch;
    if (is_plain_bytes(c)) {
        pack_bytes(l->format, gl_pixel_address(c->pixels, l, at), c->rows.size.width, values);
        return;
    }
    for (int left = c->rows.size.width, count = 0; left > 0;
         left -= count, at.x += count, values += count) {
        count = RST_MIN(left, SPAN);
        uint8_t *to = gl_pixel_address(c->pixels, l, at);
        if (c->rows.plane == PLANE_COLOR) {
            pack_colors(c, to, count, values);
        } else if (c->rows.plane == PLANE_DEPTH) {
            pack_depths(c, to, count, values);
        } else {
            pack_stencil(c, to, at.x, count, values);
        }
        /* With both, the stencil comes last. */
        if (l->swaps && (c->rows.plane != PLANE_DEPTH || c->pixels->format != GL_DEPTH_STENCIL)) {
            swap_elements(l, to, count);
        }
    }
}

static conversion describe(const gl_context *gl, const gl_pixels *pixels, gl_pixel_rows rows)
{
    rows.size.depth = 1;
    return (conversion){pixels, gl_layout_of(pixels), rows, gl, gl_transfers(gl, rows.plane)};
}

void gl_unpack_rows(gl_group *group, const gl_context *transfers, const gl_pixels *from,
                    gl_pixel_rows to)
{
    const conversion c = describe(transfers, from, to);
    if (to.size.width > 0) {
        gl_for_each_row(group, c.rows.size, unpack_row, &c);
    }
}

void gl_pack_rows(gl_group *group, const gl_context *transfers, const gl_pixels *to,
                  gl_pixel_rows from)
{
    const conversion c = describe(transfers, to, from);
    const int row_length = to->storage.row_length ? to->storage.row_length : to->size.width;
    /* Rows that may share a byte are written in order. */
    if (row_length < from.size.width || to->type == GL_BITMAP) {
        for (int y = 0; y < from.size.height; y++) {
            pack_row(&c, y);
        }
    } else if (from.size.width > 0) {
        gl_for_each_row(group, c.rows.size, pack_row, &c);
    }
}
