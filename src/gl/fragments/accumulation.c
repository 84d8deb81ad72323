/* The accumulation buffer (section 4.2.4). A pixel is four floats, in the order of a colour's
 * bytes: blue, green, red and alpha. */
#include "gl/context.h"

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

/* sums = sums * keep + add + colours * weight, or for GL_RETURN colours = sums * weight. */
typedef struct operation {
    float keep, add[4], weight;
    uint32_t *colors; /* of the area, without padding; may be NULL */
    rst_rect area;
    const gl_surface *surface;
} operation;

static float *row_of_sums(const operation *op, int y)
{
    const gl_surface *surface = op->surface;
    return surface->accum[(size_t)(op->area.top + y) * surface->front.size.width + op->area.left];
}

static float limit(float sum)
{
    sum = sum > -1 ? sum : -1;
    return sum < 1 ? sum : 1;
}

static void accumulate_row(const void *job, int y)
{
    const operation op = *(const operation *)job;
    const size_t width = (size_t)gl_rect_size(op.area).width;
    float *restrict sums = row_of_sums(&op, y);
    if (op.colors) {
        const uint8_t *bytes = (const uint8_t *)(op.colors + y * width);
        const float weight = op.weight / 255;
        for (size_t i = 0; i < 4 * width; i++) {
            sums[i] = limit(sums[i] * op.keep + (float)bytes[i] * weight);
        }
        return;
    }
    for (size_t x = 0; x < width; x++) {
        for (size_t i = 0; i < 4; i++) {
            sums[4 * x + i] = limit(sums[4 * x + i] * op.keep + op.add[i]);
        }
    }
}

static void return_row(const void *job, int y)
{
    const operation op = *(const operation *)job;
    const size_t width = (size_t)gl_rect_size(op.area).width;
    const float *sums = row_of_sums(&op, y);
    uint8_t *restrict bytes = (uint8_t *)(op.colors + y * width);
    for (size_t i = 0; i < 4 * width; i++) {
        bytes[i] = (uint8_t)gl_byte(sums[i] * op.weight);
    }
}

static void apply(gl_context *gl, rst_rect area, void (*row)(const void *job, int y), operation op)
{
    gl_surface *surface = gl->draw_surface;
    if (!surface->accum) {
        surface->accum = gl_allocate(gl, gl_volume(surface->front.size), sizeof *surface->accum);
    }
    op.area = area;
    op.surface = surface;
    if (surface->accum) {
        gl_for_each_row(gl->group, gl_rect_size(area), row, &op);
    }
}

void gl_clear_accumulation(gl_context *gl, rst_rect area)
{
    const float *rgba = gl->state.accum_clear;
    if (has_accum(gl)) {
        apply(gl, area, accumulate_row, (operation){.add = {rgba[2], rgba[1], rgba[0], rgba[3]}});
    }
}

static void return_colors(gl_context *gl, rst_rect area, float factor)
{
    gl_size size = gl_rect_size(area);
    uint32_t *colors = gl_allocate(gl, gl_volume(size), sizeof *colors);
    if (!colors) {
        return;
    }
    apply(gl, area, return_row, (operation){.weight = factor, .colors = colors});
    gl_quad quad = {colors,
                    size,
                    {0, 0, (float)size.width, (float)size.height},
                    {(float)area.left, (float)area.top, (float)area.right, (float)area.bottom},
                    .filter = RST_FILTER_POINT};
    FOR_EACH_COLOR_BUFFER(gl)
    {
        gl_buffers buffers;
        gl_get_draw_buffers(gl, &buffers);
        rst_state state = gl_plain_state(area);
        state.keep = gl_kept_channels(gl, &buffers);
        if (!state.keep && !buffers.samples) {
            gl_write_area(gl, buffers.slices[PLANE_COLOR], PLANE_COLOR, area, colors, size.width);
        } else if (gl_begin_pass(gl, &buffers)) {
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
    if (op == GL_RETURN) {
        return_colors(gl, area, value);
    } else if (op == GL_MULT) {
        apply(gl, area, accumulate_row, (operation){.keep = value});
    } else if (op == GL_ADD) {
        apply(gl, area, accumulate_row, (operation){1, {value, value, value, value}});
    } else {
        gl_slice from = gl_readable_slice(gl, PLANE_COLOR);
        uint32_t *colors = from.image ? gl_copy_area(gl, from, PLANE_COLOR, area) : NULL;
        if (colors) {
            apply(gl, area, accumulate_row,
                  (operation){op == GL_ACCUM ? 1 : 0, .weight = value, .colors = colors});
        }
        free(colors);
    }
}
