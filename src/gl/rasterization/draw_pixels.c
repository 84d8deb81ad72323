/* Pixel rectangles and bitmaps (sections 3.6.6, 3.7 and 4.3). Plain colours are one textured quad.
 * Anything else is a quad for each run of equal pixels, which every fragment operation can take. */
#include "gl/context.h"

enum {
    BATCH_VERTICES = 1024
};

/* Values to draw, with the corner and the size of a pixel in the window. */
typedef struct rectangle {
    gl_size size;
    double origin[2], zoom[2];
    uint32_t *planes[PLANE_COUNT];
} rectangle;

typedef struct quads {
    size_t count;
    gl_window_vertex vertices[BATCH_VERTICES];
} quads;

static void flush_quads(gl_context *gl, quads *batch)
{
    gl_draw_window_vertices(gl, (gl_primitives){GL_QUADS, .is_pixel_rectangle = true},
                            batch->vertices, batch->count);
    batch->count = 0;
}

static float edge(const rectangle *r, int axis, int index)
{
    return (float)(r->origin[axis] + r->zoom[axis] * index);
}

/* Returns the corners, which start as the raster position. */
static gl_window_vertex *add_run(gl_context *gl, quads *batch, const rectangle *r, int y, int start,
                                 int end)
{
    if (batch->count == BATCH_VERTICES) {
        flush_quads(gl, batch);
    }
    gl_window_vertex *corners = batch->vertices + batch->count;
    batch->count += 4;
    for (int i = 0; i < 4; i++) {
        corners[i] = gl->state.raster.vertex;
        corners[i].position[0] = edge(r, 0, i == 1 || i == 2 ? end : start);
        corners[i].position[1] = edge(r, 1, y + i / 2);
        corners[i].position[3] = 1;
    }
    return corners;
}

static quads *create_quads(gl_context *gl)
{
    quads *batch = malloc(sizeof *batch);
    GL_CHECK(gl, batch, GL_OUT_OF_MEMORY, NULL);
    batch->count = 0;
    return batch;
}

static void draw_runs(gl_context *gl, const rectangle *r, gl_plane plane)
{
    quads *batch = create_quads(gl);
    for (int y = 0; batch && y < r->size.height; y++) {
        const uint32_t *row = r->planes[plane] + (size_t)y * r->size.width;
        for (int start = 0, end = 0; start < r->size.width; start = end) {
            while (end < r->size.width && row[end] == row[start]) {
                end++;
            }
            gl_window_vertex *corners = add_run(gl, batch, r, y, start, end);
            for (int i = 0; i < 4; i++) {
                if (plane == PLANE_COLOR) {
                    gl_unpack_color(row[start], corners[i].color);
                } else {
                    corners[i].position[2] = rst_bits_float(row[start]);
                }
            }
        }
    }
    if (batch) {
        flush_quads(gl, batch);
    }
    free(batch);
}

static bool changes_colors(const gl_state *state)
{
    bool changes = state->fog.enabled || state->fog.color_sum;
    for (int i = 0; i < MAX_UNITS * TARGET_COUNT; i++) {
        changes |= state->texture.units[i / TARGET_COUNT].enabled[i % TARGET_COUNT];
    }
    return changes;
}

static void draw_colors(gl_context *gl, const rectangle *r, const gl_buffers *buffers)
{
    if (changes_colors(&gl->state) || gl_draws_on_both(gl) ||
        RST_MAX(r->size.width, r->size.height) > RST_MAX_SIZE) {
        draw_runs(gl, r, PLANE_COLOR);
    } else if (gl_begin_pass(gl, buffers)) {
        gl_draw_kind kind = {3, .in_window_space = true, .is_pixel_rectangle = true};
        gl_quad quad = {
            r->planes[PLANE_COLOR],
            r->size,
            {0, 0, (float)r->size.width, (float)r->size.height},
            {edge(r, 0, 0), edge(r, 1, 0), edge(r, 0, r->size.width), edge(r, 1, r->size.height)},
            gl->state.raster.vertex.position[2],
            RST_FILTER_POINT};
        gl_draw_quad(gl, gl_fragment_state(gl, kind, buffers), &quad);
        gl_limit_pass(gl->group);
    }
}

/* The window's pixels whose centres lie in the rectangle, along one axis. */
static void covered(const rectangle *r, int axis, int count, int *low, int *high)
{
    double a = r->origin[axis], b = a + r->zoom[axis] * count;
    *low = gl_round(ceil(RST_MIN(a, b) - 0.5));
    *high = gl_round(ceil(RST_MAX(a, b) - 0.5));
}

static size_t source_index(const rectangle *r, int axis, int pixel, int count)
{
    return (size_t)gl_clamp((pixel + 0.5 - r->origin[axis]) / r->zoom[axis], 0, count - 1);
}

/* Stencil values, and the depths that come with them, pass only the scissor and the masks. */
static void write_masked(gl_context *gl, const rectangle *r, const gl_buffers *buffers,
                         gl_plane plane, uint32_t mask)
{
    rst_rect area;
    covered(r, 0, r->size.width, &area.left, &area.right);
    covered(r, 1, r->size.height, &area.top, &area.bottom);
    area = gl_intersect(area, gl_drawable_area(gl, buffers));
    uint32_t *values =
        gl_rect_is_empty(area) ? NULL : gl_copy_area(gl, buffers->slices[plane], plane, area);
    if (!values) {
        return;
    }
    uint32_t *next = values;
    for (int y = area.top; y < area.bottom; y++) {
        const uint32_t *row =
            r->planes[plane] + source_index(r, 1, y, r->size.height) * r->size.width;
        for (int x = area.left; x < area.right; x++, next++) {
            *next = (*next & ~mask) | (row[source_index(r, 0, x, r->size.width)] & mask);
        }
    }
    gl_write_area(gl, buffers->slices[plane], plane, area, values, area.right - area.left);
    free(values);
}

static void draw_and_free(gl_context *gl, rectangle *r, const gl_buffers *buffers)
{
    if (gl->error == GL_OUT_OF_MEMORY) {
        /* a plane may be missing */
    } else if (r->planes[PLANE_STENCIL]) {
        write_masked(gl, r, buffers, PLANE_STENCIL, (uint32_t)gl->state.stencil.write_mask & 255);
        if (r->planes[PLANE_DEPTH] && gl->state.depth.writes) {
            write_masked(gl, r, buffers, PLANE_DEPTH, UINT32_MAX);
        }
    } else if (r->planes[PLANE_DEPTH]) {
        draw_runs(gl, r, PLANE_DEPTH);
    } else if (r->planes[PLANE_COLOR]) {
        draw_colors(gl, r, buffers);
    }
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        free(r->planes[plane]);
    }
}

/* Places an image, cut down to `part` of it and to what can show. Returns that part. */
static rst_rect place(const gl_context *gl, const gl_buffers *buffers, rst_rect part, rectangle *r)
{
    rst_rect area = gl_drawable_area(gl, buffers);
    const int lows[2] = {area.left, area.top}, highs[2] = {area.right, area.bottom};
    int *starts[2] = {&part.left, &part.top}, *ends[2] = {&part.right, &part.bottom};
    if (gl_rect_is_empty(area) || gl_rect_is_empty(part)) {
        return (rst_rect){0};
    }
    for (int axis = 0; axis < 2; axis++) {
        double a = (lows[axis] - r->origin[axis]) / r->zoom[axis];
        double b = (highs[axis] - r->origin[axis]) / r->zoom[axis];
        if (!isfinite(a) || !isfinite(b) || !isfinite(r->zoom[axis])) {
            return (rst_rect){0};
        }
        *starts[axis] = (int)gl_clamp(floor(RST_MIN(a, b)), *starts[axis], *ends[axis]);
        *ends[axis] = (int)gl_clamp(ceil(RST_MAX(a, b)), *starts[axis], *ends[axis]);
        r->origin[axis] += r->zoom[axis] * *starts[axis];
    }
    r->size = gl_rect_size(part);
    return part;
}

static rectangle at_raster_position(const gl_context *gl)
{
    const float *position = gl->state.raster.vertex.position, *zoom = gl->state.pixel.zoom;
    rectangle r = {.origin = {position[0], position[1]}, .zoom = {zoom[0], zoom[1]}};
    for (int axis = 0; axis < 2; axis++) {
        /* On whole pixels, no centre lies on an edge between two of the image's. */
        if (r.zoom[axis] == floor(r.zoom[axis])) {
            r.origin[axis] = ceil(r.origin[axis] - 0.5);
        }
    }
    return r;
}

/* Whether there is anything to rasterize. */
static bool start_rectangle(gl_context *gl, GLenum format, GLenum token, gl_buffers *buffers)
{
    if (!gl_get_draw_buffers(gl, buffers)) {
        return false;
    }
    for (gl_plane plane = PLANE_DEPTH; plane < PLANE_COUNT; plane++) {
        GL_CHECK(gl, !gl_format_has_plane(format, plane) || buffers->slices[plane].image,
                 GL_INVALID_OPERATION, false);
    }
    if (gl->state.raster.valid && gl->render_mode == GL_FEEDBACK) {
        gl_feed_back_raster_position(gl, token);
    }
    return gl->state.raster.valid && gl->render_mode == GL_RENDER;
}

void gl_draw_pixels(gl_context *gl, gl_pixels image)
{
    GLenum error = gl_pixels_error(&image);
    GL_CHECK(gl, error == GL_NO_ERROR, error);
    gl_buffers buffers;
    if (!start_rectangle(gl, image.format, GL_DRAW_PIXEL_TOKEN, &buffers) || !image.data) {
        return;
    }
    rectangle r = at_raster_position(gl);
    rst_rect part = place(gl, &buffers, (rst_rect){0, 0, image.size.width, image.size.height}, &r);
    for (gl_plane plane = 0; plane < PLANE_COUNT && !gl_rect_is_empty(part); plane++) {
        if (gl_format_has_plane(image.format, plane)) {
            r.planes[plane] = gl_allocate(gl, gl_volume(r.size), sizeof(uint32_t));
        }
        for (int y = 0; r.planes[plane] && y < r.size.height; y++) {
            gl_unpack_row(gl, &image, (gl_offset){part.left, part.top + y}, r.size.width, plane,
                          r.planes[plane] + (size_t)y * r.size.width);
        }
    }
    draw_and_free(gl, &r, &buffers);
}

void gl_copy_pixels(gl_context *gl, GLint x, GLint y, GLsizei width, GLsizei height, GLenum type)
{
    GL_CHECK(gl, width >= 0 && height >= 0, GL_INVALID_VALUE);
    GL_CHECK(gl, IS_ONE_OF(type, GL_COLOR, GL_DEPTH, GL_STENCIL, GL_DEPTH_STENCIL),
             GL_INVALID_ENUM);
    GLenum format = type == GL_DEPTH     ? GL_DEPTH_COMPONENT
                    : type == GL_STENCIL ? GL_STENCIL_INDEX
                                         : type;
    gl_slice from[PLANE_COUNT] = {0};
    rst_rect source = gl_rect_at(x, y, width, height);
    for (gl_plane plane = 0; plane < PLANE_COUNT; plane++) {
        if (gl_format_has_plane(format, plane)) {
            from[plane] = gl_readable_slice(gl, plane);
            if (!from[plane].image) {
                return;
            }
            source = gl_intersect(source, gl_image_area(from[plane].image));
        }
    }
    gl_buffers buffers;
    if (!start_rectangle(gl, format, GL_COPY_PIXEL_TOKEN, &buffers) || gl_rect_is_empty(source)) {
        return;
    }
    rectangle r = at_raster_position(gl);
    rst_rect part =
        place(gl, &buffers,
              (rst_rect){source.left - x, source.top - y, source.right - x, source.bottom - y}, &r);
    for (gl_plane plane = 0; plane < PLANE_COUNT && !gl_rect_is_empty(part); plane++) {
        if (from[plane].image) {
            source = gl_rect_at(x + part.left, y + part.top, r.size.width, r.size.height);
            r.planes[plane] = gl_copy_area(gl, from[plane], plane, source);
        }
        if (r.planes[plane]) {
            gl_transfer_values(gl, plane, r.planes[plane], gl_volume(r.size));
        }
    }
    draw_and_free(gl, &r, &buffers);
}

static void draw_bits(gl_context *gl, const rectangle *r, const gl_pixels *image, rst_rect part)
{
    quads *batch = gl_rect_is_empty(part) ? NULL : create_quads(gl);
    if (!batch) {
        return;
    }
    for (int y = 0; y < r->size.height; y++) {
        for (int start = 0, end = 0; start < r->size.width; start = ++end) {
            while (end < r->size.width &&
                   gl_read_bit(image, (gl_offset){part.left + end, part.top + y})) {
                end++;
            }
            if (end > start) {
                add_run(gl, batch, r, y, start, end);
            }
        }
    }
    flush_quads(gl, batch);
    free(batch);
}

void gl_bitmap(gl_context *gl, GLfloat xorig, GLfloat yorig, GLfloat xmove, GLfloat ymove,
               gl_pixels image)
{
    GL_CHECK(gl, image.size.width >= 0 && image.size.height >= 0, GL_INVALID_VALUE);
    float *position = gl->state.raster.vertex.position;
    gl_buffers buffers = {0};
    if (start_rectangle(gl, GL_COLOR, GL_BITMAP_TOKEN, &buffers) && image.data) {
        /* A position that is meant to be whole may come out of its matrices just short of that. */
        const double slack = 1e-4;
        rectangle r = {
            .origin = {floor(position[0] - xorig + slack), floor(position[1] - yorig + slack)},
            .zoom = {1, 1}};
        rst_rect part =
            place(gl, &buffers, (rst_rect){0, 0, image.size.width, image.size.height}, &r);
        draw_bits(gl, &r, &image, part);
    }
    if (gl->state.raster.valid && buffers.target) {
        position[0] += xmove;
        position[1] += ymove;
    }
}
