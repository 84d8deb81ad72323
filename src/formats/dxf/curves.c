/* Arcs and splines, as polylines. */
#include "formats/dxf/dxf.h"

#include <rastrum/math.h>

enum {
    STEPS_PER_TURN = 96,
    STEPS_PER_SPAN = 12,
    MAX_DEGREE = 15,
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

rst_result rst_dxf_spline(dxf_pen *pen, const dxf_record *entity)
{
    const size_t most = (size_t)(entity->end - entity->first.value) / 4 + 1; /* pairs */
    pen->points->size = 0;
    RST_NEED(pen->reader,
             rst_buffer_reserve(pen->reader->ctx, pen->points, most * 5 * sizeof(double)));
    double *memory = pen->points->data;
    const spline empty = {(size_t)rst_dxf_integer(entity, 71), .knots = memory,
                          .weights = memory + most, .points = (dvec3 *)(memory + 2 * most)};
    spline s = empty;
    gather(&s, entity, 10);
    if (s.degree > MAX_DEGREE || s.point_count <= s.degree ||
        s.knot_count != s.point_count + s.degree + 1) {
        s = empty;
        gather(&s, entity, 11); /* it has only points to pass through */
        for (size_t i = 0; i < s.point_count; i++) {
            RST_TRY(rst_dxf_corner(pen, s.points[i]));
        }
        return RST_OK;
    }
    for (size_t span = s.degree; span < s.point_count; span++) {
        const double start = s.knots[span], length = s.knots[span + 1] - start;
        for (int i = pen->run_length > 0; length > 0 && i <= STEPS_PER_SPAN; i++) {
            RST_TRY(rst_dxf_corner(pen, evaluate(&s, span, start + length * i / STEPS_PER_SPAN)));
        }
    }
    return RST_OK;
}
