/* Pixel rectangles and bitmaps (sections 3.6.6, 3.7 and 4.3). Each is one quad, whose fragments get
 * their colours, depths or bits from the pixel shader. */
#include "gl/context.h"

/* Values to draw, with the corner and the size of a pixel in the window. */
typedef struct rectangle {
    gl_size size;
    double origin[2], zoom[2];
    uint32_t *planes[PLANE_COUNT];
} rectangle;

/* The values go to the pass, which frees them. */
static void draw_quad(gl_context *gl, const rectangle *r, gl_rectangle_kind kind, uint32_t *values)
{
    const gl_pixel_uniforms uniforms = {.rectangle = {values,
                                                      r->size,
                                                      {(float)r->origin[0], (float)r->origin[1]},
                                                      {(float)r->zoom[0], (float)r->zoom[1]}}};
    gl_window_vertex corners[4];
    for (int i = 0; i < 4; i++) {
        corners[i] = gl->state.raster.vertex;
        corners[i].position[0] =
            (float)(r->origin[0] + (i == 1 || i == 2 ? r->zoom[0] * r->size.width : 0));
        corners[i].position[1] = (float)(r->origin[1] + (i >= 2 ? r->zoom[1] * r->size.height : 0));
        corners[i].position[3] = 1;
    }
    gl_draw_window_vertices(
        gl,
        (gl_primitives){GL_QUADS, .is_not_polygon = true, .rectangle = kind, .uniforms = &uniforms},
        corners, 4);
    gl_retire(gl, (gl_retired){.memory = values}, gl_volume(r->size) * sizeof *values);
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

/* A plane may be missing after GL_OUT_OF_MEMORY. */
static void draw_and_free(gl_context *gl, const rectangle *r, GLenum format,
                          const gl_buffers *buffers)
{
    uint32_t *const *planes = r->planes;
    if (gl_format_has_plane(format, PLANE_STENCIL)) {
        if (planes[PLANE_STENCIL]) {
            write_masked(gl, r, buffers, PLANE_STENCIL,
                         (uint32_t)gl->state.stencil.write_mask & 255);
        }
        if (planes[PLANE_DEPTH] && gl->state.depth.writes) {
            write_masked(gl, r, buffers, PLANE_DEPTH, UINT32_MAX);
        }
        free(planes[PLANE_STENCIL]);
        free(planes[PLANE_DEPTH]);
    } else if (planes[PLANE_DEPTH]) {
        draw_quad(gl, r, RECTANGLE_DEPTHS, planes[PLANE_DEPTH]);
    } else if (planes[PLANE_COLOR]) {
        draw_quad(gl, r, RECTANGLE_COLORS, planes[PLANE_COLOR]);
    }
}

/* A part of a program's pixels in new memory. NULL after GL_OUT_OF_MEMORY. */
static uint32_t *unpack(gl_context *gl, const gl_context *transfers, const gl_pixels *image,
                        rst_rect part, gl_plane plane)
{
    const gl_size size = gl_rect_size(part);
    uint32_t *values =
        gl_volume(size) <= INT32_MAX ? malloc(gl_volume(size) * sizeof *values) : NULL;
    GL_CHECK(gl, values, GL_OUT_OF_MEMORY, NULL);
    gl_unpack_rows(gl->group, transfers, image,
                   (gl_pixel_rows){{part.left, part.top}, size, plane, values, size.width});
    return values;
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
            r.planes[plane] = unpack(gl, gl, &image, part, plane);
        }
    }
    draw_and_free(gl, &r, image.format, &buffers);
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
    draw_and_free(gl, &r, format, &buffers);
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
        uint32_t *bits =
            gl_rect_is_empty(part) ? NULL : unpack(gl, NULL, &image, part, PLANE_STENCIL);
        if (bits) {
            draw_quad(gl, &r, RECTANGLE_BITS, bits);
        }
    }
    if (gl->state.raster.valid && buffers.target) {
        position[0] += xmove;
        position[1] += ymove;
    }
}
