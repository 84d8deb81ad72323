/* Arcs and splines, as polylines. */
#include "formats/dxf/dxf.h"

#include <rastrum/math.h>

enum {
    STEPS_PER_TURN = 96,
    STEPS_PER_SPAN = 12,
    MAX_DEGREE = 15,
    SWEEPS = 24, /* each at least halves the error of a fitted spline's slopes */
};

rst_result rst_dxf_arc(dxf_pen *pen, dvec3 center, dvec3 u, dvec3 v, double start, double sweep)
{
    const int steps =
        1 + (int)RST_MIN(fabs(sweep) * (STEPS_PER_TURN / (2 * M_PI)), STEPS_PER_TURN - 1);
    for (int i = 0; i <= steps; i++) {
        const double t = start + sweep * i / steps;
        RST_TRY(rst_dxf_corner(pen, dvec3_add(center, dvec3_add(dvec3_scale(u, rst_cos(t)),
                                                                dvec3_scale(v, rst_sin(t))))));
    }
    return RST_OK;
}

/* The centre lies (1 / bulge - bulge) / 4 chords to the left of the chord's middle. */
rst_result rst_dxf_segment(dxf_pen *pen, dvec3 from, dvec3 to, double bulge)
{
    if (fabs(bulge) < 1e-6) {
        return rst_dxf_corner(pen, to);
    }
    const double aside = (1 / bulge - bulge) / 4;
    const dvec3 center = {(from.x + to.x) / 2 - aside * (to.y - from.y),
                          (from.y + to.y) / 2 + aside * (to.x - from.x), from.z};
    const dvec3 u = dvec3_subtract(from, center);
    return rst_dxf_arc(pen, center, u, (dvec3){-u.y, u.x, 0}, 0, 4 * rst_atan2(bulge, 1));
}

typedef struct spline {
    size_t degree, point_count, knot_count, weight_count;
    double *knots, *weights;
    dvec3 *points;
} spline;

/* De Boor's algorithm in homogeneous coordinates, for knots[span] <= t <= knots[span + 1]. */
static dvec3 evaluate(const spline *s, size_t span, double t)
{
    dvec3 points[MAX_DEGREE + 1];
    double weights[MAX_DEGREE + 1];
    const size_t p = s->degree, first = span - p;
    for (size_t j = 0; j <= p; j++) {
        weights[j] = s->weight_count == s->point_count ? s->weights[first + j] : 1;
        points[j] = dvec3_scale(s->points[first + j], weights[j]);
    }
    for (size_t r = 1; r <= p; r++) {
        for (size_t j = p; j >= r; j--) {
            const double low = s->knots[first + j],
                         a = (t - low) / (s->knots[span + 1 + j - r] - low);
            points[j] = dvec3_add(dvec3_scale(points[j - 1], 1 - a), dvec3_scale(points[j], a));
            weights[j] = weights[j - 1] * (1 - a) + weights[j] * a;
        }
    }
    return dvec3_scale(points[p], 1 / weights[p]);
}

static rst_result draw_spans(dxf_pen *pen, const spline *s)
{
    for (size_t span = s->degree; span < s->point_count; span++) {
        const double start = s->knots[span], length = s->knots[span + 1] - start;
        for (int i = pen->run_length > 0; length > 0 && i <= STEPS_PER_SPAN; i++) {
            RST_TRY(rst_dxf_corner(pen, evaluate(s, span, start + length * i / STEPS_PER_SPAN)));
        }
    }
    return RST_OK;
}

/* `code` is that of the points' x. The arrays must have room. */
static void gather(spline *s, const dxf_record *entity, int code)
{
    for (dxf_pair p = entity->first; (p = rst_dxf_pair(p.next, entity->end)).code > 0;) {
        if (p.code == 40) {
            s->knots[s->knot_count++] = rst_dxf_number(p);
        } else if (p.code == 41) {
            s->weights[s->weight_count++] = rst_dxf_number(p);
        } else if (p.code == code) {
            s->points[s->point_count++] = (dvec3){rst_dxf_number(p)};
        } else if (s->point_count && (p.code == code + 10 || p.code == code + 20)) {
            dvec3 *last = &s->points[s->point_count - 1];
            *(p.code == code + 10 ? &last->y : &last->z) = rst_dxf_number(p);
        }
    }
}

/* A cubic through its fit points, with the lengths of their chords as parameter. */
typedef struct fitted_spline {
    size_t count;
    bool closed;
    const dvec3 *points;
    dvec3 *slopes;
    double *lengths; /* of the chord that starts at each point */
} fitted_spline;

/* Drops points that repeat the one before them, and measures the chords. */
static fitted_spline measure_chords(spline *s, bool closed, dvec3 *slopes)
{
    fitted_spline f = {.points = s->points, .slopes = slopes, .lengths = s->knots};
    for (size_t i = 0; i < s->point_count; i++) {
        if (!f.count || dvec3_length(dvec3_subtract(s->points[i], f.points[f.count - 1])) > 0) {
            s->points[f.count++] = s->points[i];
        }
    }
    for (size_t i = 0; i < f.count; i++) {
        f.lengths[i] = dvec3_length(dvec3_subtract(f.points[(i + 1) % f.count], f.points[i]));
        f.slopes[i] = (dvec3){0};
    }
    f.closed = closed && f.count > 2;
    f.count -= f.closed && f.lengths[f.count - 1] == 0;
    return f;
}

/* The slope m at point i that makes the curvature continuous there. With chords of length h and
 * direction d before (0) and after (1) it (Farin, Curves and Surfaces for CAGD, chapter 9):
 *     2 (h0 + h1) m = h1 (3 d0 - m_before) + h0 (3 d1 - m_after).
 * A free end has no curvature, which leaves the term of its one chord. */
static dvec3 smooth_slope(const fitted_spline *f, size_t i)
{
    const size_t before = (i + f->count - 1) % f->count, after = (i + 1) % f->count;
    const size_t chords[2][3] = {{before, i, before}, {i, after, after}}; /* from, to, neighbour */
    const bool present[2] = {f->closed || i > 0, f->closed || after > 0};
    dvec3 sum = {0};
    double weights = 0;
    for (int side = 0; side < 2; side++) {
        if (present[side]) {
            const size_t *c = chords[side];
            const double weight = 1 / f->lengths[c[0]];
            const dvec3 chord = dvec3_subtract(f->points[c[1]], f->points[c[0]]);
            const dvec3 term = dvec3_subtract(dvec3_scale(chord, 3 * weight), f->slopes[c[2]]);
            sum = dvec3_add(sum, dvec3_scale(term, weight));
            weights += weight;
        }
    }
    return dvec3_scale(sum, 0.5 / weights);
}

/* Gauss-Seidel sweeps, which need no case for a closed curve. A tangent of 0 is a free end. */
static void solve_slopes(fitted_spline *f, dvec3 start_tangent, dvec3 end_tangent)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        for (size_t i = 0; i < f->count; i++) {
            const dvec3 given = i == 0                            ? start_tangent
                                : i == f->count - 1 && !f->closed ? end_tangent
                                                                  : (dvec3){0};
            const double length = dvec3_length(given);
            f->slopes[i] = length > 0 ? dvec3_scale(given, 1 / length) : smooth_slope(f, i);
        }
    }
}

/* Each span is a Bezier curve whose inner points lie a third of its chord along the slopes. */
static rst_result draw_fitted(dxf_pen *pen, const dxf_record *entity, fitted_spline f)
{
    if (f.count < 2) {
        return RST_OK;
    }
    solve_slopes(&f, rst_dxf_point(entity, 12), rst_dxf_point(entity, 13));
    for (size_t from = 0; from < f.count - !f.closed; from++) {
        const size_t to = (from + 1) % f.count;
        const double third = f.lengths[from] / 3;
        dvec3 points[] = {
            f.points[from], dvec3_add(f.points[from], dvec3_scale(f.slopes[from], third)),
            dvec3_subtract(f.points[to], dvec3_scale(f.slopes[to], third)), f.points[to]};
        double knots[] = {0, 0, 0, 0, 1, 1, 1, 1};
        RST_TRY(draw_spans(pen, &(spline){3, 4, 8, .knots = knots, .points = points}));
    }
    return RST_OK;
}

rst_result rst_dxf_spline(dxf_pen *pen, const dxf_record *entity)
{
    const size_t most = (size_t)(entity->end - entity->first.value) / 4 + 1; /* pairs */
    pen->points->size = 0;
    RST_NEED(pen->reader,
             rst_buffer_reserve(pen->reader->ctx, pen->points, most * 8 * sizeof(double)));
    double *memory = pen->points->data;
    const spline empty = {(size_t)rst_dxf_integer(entity, 71), .knots = memory,
                          .weights = memory + most, .points = (dvec3 *)(memory + 2 * most)};
    spline s = empty;
    gather(&s, entity, 10);
    if (s.degree > MAX_DEGREE || s.point_count <= s.degree ||
        s.knot_count != s.point_count + s.degree + 1) {
        s = empty;
        gather(&s, entity, 11); /* it has only points to pass through */
        const bool closed = rst_dxf_integer(entity, 70) & 1;
        return draw_fitted(pen, entity, measure_chords(&s, closed, s.points + most));
    }
    return draw_spans(pen, &s);
}
