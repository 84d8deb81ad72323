/* Triangulates polygons: convex ones as a fan, large ones by a sweep (sweep.c), and small or
 * tangled ones by clipping ears, which is quadratic at worst but copes with anything. */
#include "model/triangulate.h"

#include "model/outline.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_CORNERS_FOR_EARS = 32,
    /* Tests for each corner, past which the rest becomes a fan. Only tangled outlines get there. */
    TESTS_PER_VERTEX = 2000
};

/* Only a reflex vertex can lie inside an ear. */
typedef struct reflex_vertex {
    double x;
    uint32_t corner;
} reflex_vertex;

typedef struct outline {
    rst_corner *corners;
    reflex_vertex *reflex; /* by rising x */
    size_t reflex_count;
    int64_t budget;
} outline;

static void offset_of(const rst_vec3 *positions, const uint32_t *polygon, size_t i, double out[3])
{
    rst_vec3 first = positions[polygon[0]];
    rst_vec3 p = positions[polygon[i]];
    out[0] = (double)p.x - first.x;
    out[1] = (double)p.y - first.y;
    out[2] = (double)p.z - first.z;
}

/* Drops the axis nearest to the normal, leaving an outline that runs counter-clockwise. */
static bool project_to_plane(const rst_vec3 *positions, const uint32_t *polygon, size_t count,
                             rst_corner *out)
{
    double normal[3] = {0};
    double a[3] = {0};
    for (size_t i = 1; i < count; i++) {
        double b[3];
        offset_of(positions, polygon, i, b);
        normal[0] += a[1] * b[2] - a[2] * b[1];
        normal[1] += a[2] * b[0] - a[0] * b[2];
        normal[2] += a[0] * b[1] - a[1] * b[0];
        memcpy(a, b, sizeof a);
    }
    int axis = fabs(normal[1]) > fabs(normal[0]);
    axis = fabs(normal[2]) > fabs(normal[axis]) ? 2 : axis;
    int x = (axis + (normal[axis] < 0 ? 2 : 1)) % 3;
    int y = 3 - axis - x;
    for (size_t i = 0; i < count; i++) {
        offset_of(positions, polygon, i, a);
        out[i] = (rst_corner){a[x], a[y], (uint32_t)(i ? i - 1 : count - 1),
                              (uint32_t)(i + 1 < count ? i + 1 : 0)};
    }
    return isfinite(normal[0] + normal[1] + normal[2]);
}

static int compare_reflex(const void *a, const void *b)
{
    double left = ((const reflex_vertex *)a)->x;
    double right = ((const reflex_vertex *)b)->x;
    uint32_t first = ((const reflex_vertex *)a)->corner;
    uint32_t second = ((const reflex_vertex *)b)->corner;
    return left != right ? (left > right) - (left < right) : (first > second) - (first < second);
}

static size_t first_reflex_from(const outline *o, double x)
{
    size_t low = 0;
    for (size_t high = o->reflex_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        low = o->reflex[middle].x < x ? middle + 1 : low;
        high = o->reflex[middle].x < x ? high : middle;
    }
    return low;
}

static bool is_ear(outline *o, const rst_corner *b)
{
    const rst_corner *a = &o->corners[b->previous];
    const rst_corner *c = &o->corners[b->next];
    o->budget--;
    if (rst_orientation(a, b, c) <= 0) {
        return rst_orientation(a, b, c) == 0; /* no area is lost with a straight corner */
    }
    double right = RST_MAX(RST_MAX(a->x, b->x), c->x);
    for (size_t i = first_reflex_from(o, RST_MIN(RST_MIN(a->x, b->x), c->x));
         i < o->reflex_count && o->reflex[i].x <= right; i++, o->budget--) {
        const rst_corner *p = &o->corners[o->reflex[i].corner];
        /* The two sides of a bridge to a hole share their ends. */
        if (!p->removed && rst_orientation(a, b, p) >= 0 && rst_orientation(b, c, p) >= 0 &&
            rst_orientation(c, a, p) >= 0 && !rst_coincide(p, a) && !rst_coincide(p, b) &&
            !rst_coincide(p, c)) {
            return false;
        }
    }
    return true;
}

static void find_reflex_vertices(outline *o, size_t count)
{
    bool convex = true;
    for (uint32_t i = 0; i < count; i++) {
        const rst_corner *b = &o->corners[i];
        double sign = rst_orientation(&o->corners[b->previous], b, &o->corners[b->next]);
        /* A corner that is given twice may hide a reflex vertex. */
        convex &= sign >= 0 && !rst_coincide(b, &o->corners[b->next]);
        if (sign <= 0) {
            o->reflex[o->reflex_count++] = (reflex_vertex){b->x, i};
        }
    }
    if (!convex) {
        qsort(o->reflex, o->reflex_count, sizeof *o->reflex, compare_reflex);
        o->budget = (int64_t)count * TESTS_PER_VERTEX;
    }
}

const uint32_t *rst_triangulate(const rst_context *ctx, const rst_vec3 *positions,
                                const uint32_t *polygon, size_t count, rst_buffer *scratch)
{
    size_t each = sizeof(rst_corner) + sizeof(reflex_vertex) + 3 * sizeof(uint32_t);
    if (count > INT32_MAX / each || !rst_buffer_reserve(ctx, scratch, count * each)) {
        return NULL;
    }
    outline o = {scratch->data, (reflex_vertex *)((rst_corner *)scratch->data + count)};
    uint32_t *triangles = (uint32_t *)(o.reflex + count);
    if (project_to_plane(positions, polygon, count, o.corners)) {
        find_reflex_vertices(&o, count);
    }
    if (o.budget && count > MAX_CORNERS_FOR_EARS) {
        rst_result swept = rst_sweep_outline(ctx, o.corners, count, triangles);
        if (swept != RST_ERR_FORMAT) {
            return swept == RST_OK ? triangles : NULL;
        }
        project_to_plane(positions, polygon, count, o.corners);
    }
    uint32_t *out = triangles;
    uint32_t at = 1;
    for (size_t left = count, misses = 0; left > 2;) {
        rst_corner *b = &o.corners[at];
        bool searching = o.budget > 0 && misses < left;
        if (searching && !is_ear(&o, b)) {
            misses++;
            at = b->next;
            continue;
        }
        *out++ = b->previous;
        *out++ = at;
        *out++ = b->next;
        b->removed = true;
        o.corners[b->previous].next = b->next;
        o.corners[b->next].previous = b->previous;
        /* Passing over a corner keeps ears small, and so quick to test. */
        at = searching ? o.corners[b->next].next : b->next;
        misses = 0;
        left--;
    }
    return triangles;
}
