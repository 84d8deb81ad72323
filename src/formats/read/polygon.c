/* Triangulates polygons by clipping ears. */
#include "formats/read/parts.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Tests for each corner, past which the rest becomes a fan. Only tangled outlines get there. */
    PATIENCE = 2000
};

typedef struct corner {
    double x, y;
    uint32_t previous, next;
    bool clipped;
} corner;

/* Only a corner that turns inwards can lie inside an ear. */
typedef struct dent {
    double x;
    uint32_t corner;
} dent;

typedef struct outline {
    corner *corners;
    dent *dents; /* by rising x */
    size_t dent_count;
    int64_t patience;
} outline;

static double turn(const corner *a, const corner *b, const corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static void offset_of(const rst_vec3 *positions, const uint32_t *polygon, size_t i, double out[3])
{
    rst_vec3 first = positions[polygon[0]];
    rst_vec3 p = positions[polygon[i]];
    out[0] = (double)p.x - first.x;
    out[1] = (double)p.y - first.y;
    out[2] = (double)p.z - first.z;
}

/* Drops the axis nearest to the normal, leaving an outline that runs counter-clockwise. */
static bool flatten(const rst_vec3 *positions, const uint32_t *polygon, size_t count, corner *out)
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
        out[i] = (corner){a[x], a[y], (uint32_t)(i ? i - 1 : count - 1),
                          (uint32_t)(i + 1 < count ? i + 1 : 0)};
    }
    return isfinite(normal[0] + normal[1] + normal[2]);
}

static int compare_dents(const void *a, const void *b)
{
    double left = ((const dent *)a)->x;
    double right = ((const dent *)b)->x;
    uint32_t first = ((const dent *)a)->corner;
    uint32_t second = ((const dent *)b)->corner;
    return left != right ? (left > right) - (left < right) : (first > second) - (first < second);
}

static size_t first_dent_from(const outline *o, double x)
{
    size_t low = 0;
    for (size_t high = o->dent_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        low = o->dents[middle].x < x ? middle + 1 : low;
        high = o->dents[middle].x < x ? high : middle;
    }
    return low;
}

static bool coincide(const corner *a, const corner *b)
{
    return a->x == b->x && a->y == b->y;
}

static bool is_ear(outline *o, const corner *b)
{
    const corner *a = &o->corners[b->previous];
    const corner *c = &o->corners[b->next];
    o->patience--;
    if (turn(a, b, c) <= 0) {
        return turn(a, b, c) == 0; /* no area is lost with a straight corner */
    }
    double right = RST_MAX(RST_MAX(a->x, b->x), c->x);
    for (size_t i = first_dent_from(o, RST_MIN(RST_MIN(a->x, b->x), c->x));
         i < o->dent_count && o->dents[i].x <= right; i++, o->patience--) {
        const corner *p = &o->corners[o->dents[i].corner];
        /* The two sides of a bridge to a hole share their ends. */
        if (!p->clipped && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 &&
            !coincide(p, a) && !coincide(p, b) && !coincide(p, c)) {
            return false;
        }
    }
    return true;
}

static void find_dents(outline *o, size_t count)
{
    bool convex = true;
    for (uint32_t i = 0; i < count; i++) {
        const corner *b = &o->corners[i];
        double turned = turn(&o->corners[b->previous], b, &o->corners[b->next]);
        /* A corner that is given twice may hide a dent. */
        convex &= turned >= 0 && !coincide(b, &o->corners[b->next]);
        if (turned <= 0) {
            o->dents[o->dent_count++] = (dent){b->x, i};
        }
    }
    if (!convex) {
        qsort(o->dents, o->dent_count, sizeof *o->dents, compare_dents);
        o->patience = (int64_t)count * PATIENCE;
    }
}

const uint32_t *rst_triangulate(const rst_context *ctx, const rst_vec3 *positions,
                                const uint32_t *polygon, size_t count, rst_buffer *scratch)
{
    size_t each = sizeof(corner) + sizeof(dent) + 3 * sizeof(uint32_t);
    if (count > INT32_MAX / each || !rst_buffer_reserve(ctx, scratch, count * each)) {
        return NULL;
    }
    outline o = {scratch->data, (dent *)((corner *)scratch->data + count)};
    uint32_t *triangles = (uint32_t *)(o.dents + count);
    if (flatten(positions, polygon, count, o.corners)) {
        find_dents(&o, count);
    }
    uint32_t *out = triangles;
    uint32_t at = 1;
    for (size_t left = count, misses = 0; left > 2;) {
        corner *b = &o.corners[at];
        bool searching = o.patience > 0 && misses < left;
        if (searching && !is_ear(&o, b)) {
            misses++;
            at = b->next;
            continue;
        }
        *out++ = b->previous;
        *out++ = at;
        *out++ = b->next;
        b->clipped = true;
        o.corners[b->previous].next = b->next;
        o.corners[b->next].previous = b->previous;
        /* Passing over a corner keeps ears small, and so quick to test. */
        at = searching ? o.corners[b->next].next : b->next;
        misses = 0;
        left--;
    }
    return triangles;
}
