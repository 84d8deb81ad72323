/* Primitives that the device does not have, made of those that it has: a stippled line is its
 * dashes (section 3.4.2), and a smooth line or point is a quad whose pixels get their coverage from
 * the pixel shader. They are drawn in window space, so their polygon offset is added here. */
#include "gl/device/expand.h"

enum {
    VERTEX_FLOATS = sizeof(gl_window_vertex) / sizeof(float),
    BATCH_VERTICES = 768,
};

typedef struct expander {
    gl_expansion out;
    bool smooths_lines, smooths_polygons;
    rst_depth_offset offsets[3]; /* of points, lines and triangles */
    uint32_t part;
    gl_bytes polygon; /* the triangles of that part so far, if it is smooth */

    bool restarts_stipple; /* at each segment, and not only where one starts afresh */
    int stipple_count;
    float line_end[2];
} expander;

static void draw_waiting(gl_expansion *out)
{
    gl_primitives primitives = {out->mode, .is_not_polygon = out->mode != GL_TRIANGLES,
                                .coverage = out->coverage};
    const gl_pixel_uniforms uniforms = {.edges = (const gl_edge *)out->edges.data,
                                        .edge_count = (int)(out->edges.size / sizeof(gl_edge))};
    primitives.uniforms = out->coverage == COVERAGE_POLYGON ? &uniforms : NULL;
    gl_draw_window_vertices(out->gl, primitives, (gl_window_vertex *)out->vertices.data,
                            out->vertices.size / sizeof(gl_window_vertex));
    gl_retire(out->gl, (gl_retired){.memory = out->edges.data}, out->edges.capacity);
    out->edges = (gl_bytes){0};
    out->vertices.size = 0;
}

void gl_start_expanded(gl_expansion *out, GLenum mode, gl_coverage coverage)
{
    if (out->mode != mode || out->coverage != coverage ||
        out->vertices.size >= BATCH_VERTICES * sizeof(gl_window_vertex)) {
        draw_waiting(out);
        out->mode = mode;
        out->coverage = coverage;
    }
}

static void add(expander *e, GLenum mode, gl_coverage coverage, const gl_window_vertex *vertices,
                size_t count)
{
    gl_start_expanded(&e->out, mode, coverage);
    gl_window_vertex *room = gl_add_expanded(&e->out, count);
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

static void add_segment(expander *e, const gl_window_vertex ends[2])
{
    if (!e->smooths_lines) {
        add(e, GL_LINES, COVERAGE_NONE, ends, 2);
        return;
    }
    float dx = ends[1].position[0] - ends[0].position[0];
    float dy = ends[1].position[1] - ends[0].position[1];
    float length = sqrtf(dx * dx + dy * dy);
    float half_width = (float)gl_clamp(e->out.gl->state.line.width, 0, MAX_POINT_SIZE) / 2;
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
    add(e, GL_QUADS, COVERAGE_LINE, quad, 4);
}

static bool stipple_bit(const gl_line_state *line, int count)
{
    return line->stipple_pattern >> (count / line->stipple_repeat % 16) & 1;
}

/* The counter goes up by one for each pixel along the longer axis. */
static void add_dashes(expander *e, const gl_window_vertex ends[2])
{
    const gl_line_state *line = &e->out.gl->state.line;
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
            add_segment(e, (gl_window_vertex[]){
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

static void add_point(expander *e, const gl_window_vertex *center)
{
    const gl_point_state *point = &e->out.gl->state.point;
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
    add(e, GL_QUADS, smooths_points(point) ? COVERAGE_POINT : COVERAGE_NONE, quad, 4);
}

/* Section 3.5.5. Outlines have got their polygon's slope from the capture. */
static void offset_depths(rst_depth_offset offset, gl_window_vertex *v, int count)
{
    float greatest = 0, slope = 0;
    for (int i = 0; i < count; i++) {
        greatest = RST_MAX(greatest, v[i].position[2]);
    }
    if (count == 3) {
        float a[3], b[3];
        for (int i = 0; i < 3; i++) {
            a[i] = v[1].position[i] - v[0].position[i];
            b[i] = v[2].position[i] - v[0].position[i];
        }
        float area = fabsf(a[0] * b[1] - a[1] * b[0]);
        float along_x = fabsf(a[2] * b[1] - a[1] * b[2]),
              along_y = fabsf(a[0] * b[2] - a[2] * b[0]);
        slope = area > 0 ? RST_MAX(along_x, along_y) / area : 0;
    }
    for (int i = 0; i < count; i++) {
        v[i].position[2] +=
            offset.slope * slope + offset.ulps * 0x1p-23f * greatest + offset.constant;
    }
}

static void finish_part(expander *e)
{
    if (e->polygon.size) {
        gl_add_smooth_polygon(&e->out, (gl_window_vertex *)e->polygon.data,
                              e->polygon.size / sizeof(gl_window_vertex));
    }
    e->polygon.size = 0;
    e->stipple_count = 0;
}

static void receive(gl_context *gl, void *user, gl_window_vertex *vertices, int count,
                    uint32_t part)
{
    expander *e = user;
    if (part != e->part) {
        finish_part(e);
        e->part = part;
    }
    if (gl_offsets_depth(e->offsets[count - 1])) {
        offset_depths(e->offsets[count - 1], vertices, count);
    }
    if (count == 1) {
        add_point(e, vertices);
    } else if (count == 2) {
        (gl->state.line.stipple ? add_dashes : add_segment)(e, vertices);
    } else if (!e->smooths_polygons) {
        add(e, GL_TRIANGLES, COVERAGE_NONE, vertices, 3);
    } else {
        void *room = gl_append(gl, &e->polygon, 3 * sizeof *vertices);
        if (room) {
            memcpy(room, vertices, 3 * sizeof *vertices);
        }
    }
}

static gl_fragment_needs needs_of(const gl_state *state)
{
    gl_fragment_needs needs = {true, state->lighting.enabled || state->fog.color_sum,
                               state->fog.enabled};
    for (int unit = 0; unit < MAX_UNITS; unit++) {
        if (memchr(state->texture.units[unit].enabled, true, TARGET_COUNT)) {
            needs.stages[needs.stage_count].unit = unit;
            needs.stages[needs.stage_count++].coordinates = 4;
        }
    }
    return needs;
}

void gl_draw_expanded(gl_context *gl, const gl_primitives *primitives)
{
    const gl_state *state = &gl->state;
    const gl_buffers buffers = gl_peek_draw_buffers(gl);
    const gl_draw_kind kind = {(uint8_t)gl_corner_count(primitives->mode)};
    const bool smooths = !gl_multisamples(gl);
    expander e = {{gl, .vertices = gl->scratch_vertices},
                  smooths && state->line.smooth,
                  smooths && state->polygon.smooth && kind.corners == 3,
                  .restarts_stipple = primitives->mode == GL_LINES && !primitives->strip_count};
    for (int i = 0; i < 3 && kind.corners == 3; i++) {
        e.offsets[i] = gl_depth_offset(gl, GL_POINT + (GLenum)i, &buffers);
    }
    const gl_capture capture = {receive, &e, needs_of(state),
                                e.smooths_polygons ||
                                    (state->line.stipple && gl_rasterizes_as(gl, kind, GL_LINE)),
                                e.offsets[gl_rasterizes_as(gl, kind, GL_LINE)].slope};
    gl_capture_primitives(gl, primitives, &capture);
    finish_part(&e);
    draw_waiting(&e.out);
    gl->scratch_vertices = e.out.vertices;
    free(e.polygon.data);
}
