/* GL_POLYGON_SMOOTH (section 3.5.6). Each pixel that a polygon touches gets one fragment, and the
 * pixel shader finds its coverage from all of the polygon's edges, so no diagonal shows.
 *
 * The polygon's own triangles reach the pixels whose centres it holds. The other centres lie in a
 * fringe: the polygon's Minkowski sum with a pixel, less the polygon. That is each edge swept by
 * (+-1/2, +-1/2), outwards, and a triangle at a corner for each change of those signs. The fringe
 * takes its attributes from the edge. */
#include "gl/device/expand.h"

typedef const gl_window_vertex *corner;

/* Twice the area, which is positive for a left turn. It is exact, as positions are snapped. */
static double turn(corner a, corner b, corner c)
{
    const double x = a->position[0], y = a->position[1];
    return (b->position[0] - x) * (c->position[1] - y) -
           (b->position[1] - y) * (c->position[0] - x);
}

static int compare_positions(corner a, corner b)
{
    const int axis = a->position[0] == b->position[0];
    return (a->position[axis] > b->position[axis]) - (a->position[axis] < b->position[axis]);
}

/* Equal positions keep their order, whatever the C library's sort does. */
static int compare_corners(const void *first, const void *second)
{
    corner a = *(const corner *)first, b = *(const corner *)second;
    const int order = compare_positions(a, b);
    return order ? order : (a > b) - (a < b);
}

/* The convex hull, counter-clockwise and with its first corner once more at the end, by Andrew's
 * monotone chain. `hull` has room for 3 * count. Returns the number of edges. */
static size_t find_hull(const gl_window_vertex *vertices, size_t count, corner *hull)
{
    corner *sorted = hull + 2 * count;
    for (size_t i = 0; i < count; i++) {
        sorted[i] = &vertices[i];
    }
    qsort(sorted, count, sizeof(corner), compare_corners);
    size_t distinct = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        if (distinct == 0 || compare_positions(sorted[distinct - 1], sorted[i]) != 0) {
            sorted[distinct++] = sorted[i];
        }
    }
    for (size_t i = 0, kept = 1; i < 2 * distinct - 1; i++) {
        corner next = sorted[i < distinct ? i : 2 * distinct - 2 - i];
        kept = i == distinct ? size : kept;
        while (size > kept && turn(hull[size - 2], hull[size - 1], next) < 0) {
            size--;
        }
        hull[size++] = next;
    }
    return size - 1;
}

/* Quadrants count counter-clockwise from +x +y. This is the one of the edge's outward normal. */
static int outward_quadrant(corner from, corner to)
{
    const float x = to->position[1] - from->position[1], y = from->position[0] - to->position[0];
    return x > 0 && y >= 0 ? 0 : y > 0 ? 1 : x < 0 ? 2 : 3;
}

enum {
    ON_EDGE = -1
};

/* Each corner is moved half a pixel towards its quadrant, unless that is ON_EDGE. */
static void add_triangle(gl_expansion *out, float first_edge, const corner corners[3],
                         const int quadrants[3])
{
    gl_window_vertex *added = gl_add_expanded(out, 3);
    for (int i = 0; added && i < 3; i++) {
        added[i] = *corners[i];
        added[i].coverage[0] = first_edge;
        if (quadrants[i] != ON_EDGE) {
            added[i].position[0] += quadrants[i] == 0 || quadrants[i] == 3 ? 0.5f : -0.5f;
            added[i].position[1] += quadrants[i] < 2 ? 0.5f : -0.5f;
        }
    }
}

static void add_convex(gl_expansion *out, const gl_window_vertex *triangles, size_t count,
                       const corner *hull, size_t edge_count)
{
    gl_start_expanded(out, GL_TRIANGLES, COVERAGE_POLYGON);
    const size_t edges_before = out->edges.size / sizeof(gl_edge);
    const float first_edge = (float)edges_before;
    gl_edge *edges = gl_append(out->gl, &out->edges, edge_count * sizeof *edges), *next = edges;
    if (!edges) {
        return;
    }
    for (corner v = triangles; v < triangles + count; v += 3) {
        add_triangle(out, first_edge, (corner[]){v, v + 1, v + 2},
                     (int[]){ON_EDGE, ON_EDGE, ON_EDGE});
    }
    int quadrant = outward_quadrant(hull[edge_count - 1], hull[0]);
    for (size_t i = 0; i < edge_count; i++) {
        corner a = hull[i], b = hull[i + 1];
        for (; quadrant != outward_quadrant(a, b); quadrant = (quadrant + 1) % 4) {
            add_triangle(out, first_edge, (corner[]){a, a, a},
                         (int[]){ON_EDGE, quadrant, (quadrant + 1) % 4});
        }
        add_triangle(out, first_edge, (corner[]){a, a, b}, (int[]){ON_EDGE, quadrant, quadrant});
        add_triangle(out, first_edge, (corner[]){a, b, b}, (int[]){ON_EDGE, quadrant, ON_EDGE});
        const float dx = b->position[0] - a->position[0], dy = b->position[1] - a->position[1];
        if (dy != 0) {
            *next++ = (gl_edge){{a->position[0], a->position[1]}, b->position[1], dx / dy};
        }
    }
    next[-1].is_last = true;
    out->edges.size = (size_t)((char *)next - out->edges.data);
}

/* False, and nothing is added, if the triangles do not make a convex polygon. */
static bool add_if_convex(gl_expansion *out, const gl_window_vertex *triangles, size_t count,
                          corner *hull)
{
    double area = 0, hull_area = 0, perimeter = 0;
    for (corner v = triangles; v < triangles + count; v += 3) {
        area += fabs(turn(v, v + 1, v + 2));
    }
    if (!(area > 0)) {
        return true;
    }
    const size_t edge_count = find_hull(triangles, count, hull);
    for (size_t i = 0; i < edge_count; i++) {
        hull_area += turn(hull[0], hull[i], hull[i + 1]);
        perimeter += fabsf(hull[i + 1]->position[0] - hull[i]->position[0]) +
                     fabsf(hull[i + 1]->position[1] - hull[i]->position[1]);
    }
    /* Snapping may leave a corner that lay on an edge just inside it. */
    const bool is_convex = fabs(hull_area - area) <= perimeter / 128;
    if (is_convex) {
        add_convex(out, triangles, count, hull, edge_count);
    }
    return is_convex;
}

void gl_add_smooth_polygon(gl_expansion *out, gl_window_vertex *corners, size_t count)
{
    /* As the device does, so that the edges are the ones that it draws. */
    for (size_t i = 0; i < 2 * count; i++) {
        float *coordinate = &corners[i / 2].position[i % 2];
        *coordinate =
            (float)gl_round(gl_clamp(*coordinate, -2 * RST_MAX_SIZE, 2 * RST_MAX_SIZE) * 256) / 256;
    }
    corner *hull = gl_allocate(out->gl, 3 * count, sizeof(corner));
    if (hull && !add_if_convex(out, corners, count, hull)) {
        for (size_t i = 0; i < count; i += 3) {
            add_if_convex(out, corners + i, 3, hull);
        }
    }
    free(hull);
}
