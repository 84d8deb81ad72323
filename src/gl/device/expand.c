/* Primitives that the device does not have, made of those that it has: a stippled line is its
 * dashes (section 3.4.2), and a smooth line or point is a quad whose pixels get their coverage from
 * the pixel shader. */
#include "gl/context.h"

typedef struct expansion {
    bool smooths_lines;
    bool restarts_stipple; /* at each segment, and not only where one starts afresh */
    int stipple_count;
    float line_end[2];
    gl_bytes triangles, lines, points;
} expansion;

enum {
    VERTEX_FLOATS = sizeof(gl_window_vertex) / sizeof(float)
};

static void append(gl_context *gl, gl_bytes *to, const gl_window_vertex *vertices, size_t count)
{
    void *room = gl_append(gl, to, count * sizeof *vertices);
    if (room) {
        memcpy(room, vertices, count * sizeof *vertices);
    }
}

/* `t` runs along the line on the screen. Attributes are linear in t once divided by w. */
static gl_window_vertex interpolate(const gl_window_vertex ends[2], float t)
{
    float a[VERTEX_FLOATS], b[VERTEX_FLOATS];
    memcpy(a, &ends[0], sizeof a);
    memcpy(b, &ends[1], sizeof b);
    float w = 1 / ((1 - t) / a[3] + t / b[3]), perspective_t = t / b[3] * w;
    for (size_t i = 0; i < VERTEX_FLOATS; i++) {
        a[i] += (i < 3 ? t : perspective_t) * (b[i] - a[i]);
    }
    a[3] = w;
    gl_window_vertex out;
    memcpy(&out, a, sizeof out);
    return out;
}

static void set_coverage(gl_window_vertex *vertex, const float values[4])
{
    for (int i = 0; i < 4; i++) {
        vertex->coverage[i] = values[i] * vertex->position[3];
    }
}

static void add_segment(gl_context *gl, expansion *e, const gl_window_vertex ends[2])
{
    if (!e->smooths_lines) {
        append(gl, &e->lines, ends, 2);
        return;
    }
    float dx = ends[1].position[0] - ends[0].position[0];
    float dy = ends[1].position[1] - ends[0].position[1];
    float length = sqrtf(dx * dx + dy * dy);
    float half_width = (float)gl_clamp(gl->state.line.width, 0, MAX_POINT_SIZE) / 2;
    if (!(length > 0)) {
        return;
    }
    gl_window_vertex quad[4];
    for (int i = 0; i < 4; i++) {
        int end = i / 2;
        float across = (i == 0 || i == 3 ? -1 : 1) * (half_width + 0.5f),
              along = end ? 0.5f : -0.5f;
        float from_start = along + (end ? length : 0);
        quad[i] = ends[end];
        quad[i].position[0] += (along * dx - across * dy) / length;
        quad[i].position[1] += (along * dy + across * dx) / length;
        set_coverage(&quad[i], (float[]){half_width + across, half_width - across, from_start,
                                         length - from_start});
    }
    append(gl, &e->lines, quad, 4);
}

static bool stipple_bit(const gl_line_state *line, int count)
{
    return line->stipple_pattern >> (count / line->stipple_repeat % 16) & 1;
}

/* The counter goes up by one for each pixel along the longer axis. */
static void add_dashes(gl_context *gl, expansion *e, const gl_window_vertex ends[2])
{
    const gl_line_state *line = &gl->state.line;
    const float *from = ends[0].position, *to = ends[1].position;
    if (e->restarts_stipple || from[0] != e->line_end[0] || from[1] != e->line_end[1]) {
        e->stipple_count = 0;
    }
    memcpy(e->line_end, to, sizeof e->line_end);
    float length = RST_MAX(fabsf(to[0] - from[0]), fabsf(to[1] - from[1]));
    int steps = gl_round(gl_clamp(length, 0, 2 * RST_MAX_SIZE));
    for (int start = 0, end = 0; start < steps; start = end) {
        bool on = stipple_bit(line, e->stipple_count + start);
        while (end < steps && stipple_bit(line, e->stipple_count + end) == on) {
            end++;
        }
        if (on) {
            add_segment(gl, e,
                        (gl_window_vertex[]){
                            interpolate(ends, (float)start / length),
                            end == steps ? ends[1] : interpolate(ends, (float)end / length)});
        }
    }
    e->stipple_count = (e->stipple_count + steps) % (16 * line->stipple_repeat);
}

static bool smooths_points(const gl_point_state *point)
{
    return point->smooth && !point->sprite;
}

static void add_point(gl_context *gl, expansion *e, const gl_window_vertex *center)
{
    const gl_point_state *point = &gl->state.point;
    float radius = center->point_size / 2;
    float reach = smooths_points(point) ? radius + 0.5f : RST_MAX(radius, 0.5f);
    gl_window_vertex quad[4];
    for (int i = 0; i < 4; i++) {
        float s = i == 1 || i == 2 ? 1 : 0, t = i < 2 ? 1 : 0;
        float x = (2 * s - 1) * reach, y = (1 - 2 * t) * reach;
        quad[i] = *center;
        quad[i].position[0] += x;
        quad[i].position[1] += y;
        set_coverage(&quad[i], (float[]){x, y, radius, 0});
        for (int unit = 0; unit < MAX_UNITS; unit++) {
            if (point->sprite && point->replaces_coords[unit]) {
                memcpy(quad[i].texcoord[unit], (float[]){s, t, 0, 1}, sizeof(rst_vec4));
            }
        }
    }
    append(gl, &e->points, quad, 4);
}

static void receive(gl_context *gl, void *user, const gl_window_vertex *vertices, int count)
{
    expansion *e = user;
    if (count == 3) {
        append(gl, &e->triangles, vertices, 3);
    } else if (count == 1) {
        add_point(gl, e, vertices);
    } else if (gl->state.line.stipple) {
        add_dashes(gl, e, vertices);
    } else {
        add_segment(gl, e, vertices);
    }
}

static void draw_and_free(gl_context *gl, GLenum mode, gl_coverage coverage, gl_bytes vertices)
{
    gl_primitives primitives = {mode, .is_pixel_rectangle = mode != GL_TRIANGLES,
                                .coverage = coverage};
    gl_draw_window_vertices(gl, primitives, (gl_window_vertex *)vertices.data,
                            vertices.size / sizeof(gl_window_vertex));
    free(vertices.data);
}

void gl_draw_expanded(gl_context *gl, const gl_primitives *primitives)
{
    bool multisamples = gl->state.multisample.enabled && gl_peek_draw_buffers(gl).samples;
    expansion e = {.smooths_lines = gl->state.line.smooth && !multisamples,
                   .restarts_stipple = primitives->mode == GL_LINES};
    gl_capture_primitives(gl, primitives, (gl_capture){receive, &e});
    draw_and_free(gl, GL_TRIANGLES, COVERAGE_NONE, e.triangles);
    draw_and_free(gl, e.smooths_lines ? GL_QUADS : GL_LINES,
                  e.smooths_lines ? COVERAGE_LINE : COVERAGE_NONE, e.lines);
    draw_and_free(gl, GL_QUADS, smooths_points(&gl->state.point) ? COVERAGE_POINT : COVERAGE_NONE,
                  e.points);
}
