/* Clipping by Sutherland and Hodgman's method: each plane in turn cuts the polygon.
 *
 * It works before the division by w, where positions and attributes are both linear along an edge,
 * and points behind the eye need no special care. If the ends a and b of an edge have the signed
 * distances da and db from a plane, the edge meets it at
 *
 *     a + t * (b - a),   t = da / (da - db).
 *
 * Two triangles run along their shared edge in opposite directions, and would round t differently.
 * So `a` is always the end inside, which makes their new vertices equal and leaves no crack. An
 * edge may be kilometres long and meet the near plane within a millimetre of the eye, so
 * homogeneous positions are kept in double. */
#include "pipeline/clip.h"

#include "base/float_mode.h"
#include "pipeline/classic_clip.h"
#include "pipeline/classic_transform.h"
#include "pipeline/record.h"

#include <math.h>

static bool is_classic(const clip_job *job)
{
    return job->setup->kind == SETUP_CLASSIC;
}

/* `number` is the place of the plane's bit in a clip code. */
static clip_plane find_plane(const clip_job *job, uint32_t number)
{
    static const clip_plane sides[] = {{CLIP_Z, CLIP_W, -1}, {CLIP_Z, CLIP_W, 1},
                                       {CLIP_Y, CLIP_W, 1},  {CLIP_Y, CLIP_W, -1},
                                       {CLIP_X, CLIP_W, -1}, {CLIP_X, CLIP_W, 1}};
    if (number >= RST_COUNT(sides)) {
        int distance = (int)number - __builtin_ctz(CLIP_FIRST_DISTANCE);
        return (clip_plane){CLIP_DISTANCE + distance, -1, -1, 0};
    }
    clip_plane plane = sides[number];
    if (is_classic(job)) {
        return classic_plane(&job->setup->volume, plane);
    }
    const clip_box *box = &job->setup->guard_band;
    plane.limit = plane.sign > 0 ? box->high[plane.axis] : -box->low[plane.axis];
    return plane;
}

static double limit_at(const clip_job *job, const clip_plane *plane, const double *position)
{
    if (is_classic(job)) {
        return classic_limit(plane, position);
    }
    return plane->scaled_by < 0 ? plane->limit : plane->limit * position[plane->scaled_by];
}

/* 1 outside, -1 inside, 0 on the plane. */
static int side_of(const clip_job *job, const clip_plane *plane, const clip_vertex *vertex)
{
    double value = plane->sign * vertex->position[plane->axis];
    double limit = limit_at(job, plane, vertex->position);
    return (value > limit) - (value < limit);
}

/* Writes the point where an edge meets the plane, exactly on it, and returns t. */
static float intersect(const clip_job *job, const clip_plane *plane, const double *from,
                       const double *to, double *out)
{
    double start = plane->sign * from[plane->axis] - limit_at(job, plane, from);
    double end = plane->sign * to[plane->axis] - limit_at(job, plane, to);
    double t = start / (start - end);
    for (size_t i = 0; i < CLIP_DISTANCE + job->distance_count; i++) {
        out[i] = (to[i] - from[i]) * t + from[i];
    }
    out[plane->axis] = plane->sign * limit_at(job, plane, out);
    return (float)t;
}

static uint32_t mix_colors(uint32_t from, uint32_t to, float t)
{
    uint32_t mixed = 0;
    for (int shift = 0; shift < 32; shift += 8) {
        int32_t start = (int32_t)(from >> shift & 255);
        float change = (float)((int32_t)(to >> shift & 255) - start) * t;
        int32_t rounded = fabsf(change) < 0x1p22f ? (int32_t)(change + 0x1.8p23f - 0x1.8p23f) : 0;
        mixed |= ((uint32_t)(start + rounded) & 255) << shift;
    }
    return mixed;
}

static void split_edge(const clip_job *job, const clip_plane *plane, const clip_vertex *from,
                       const clip_vertex *to, clip_vertex *out)
{
    float t = is_classic(job) ? classic_intersect(&job->setup->volume, plane, from->position,
                                                  to->position, out->position)
                              : intersect(job, plane, from->position, to->position, out->position);
    out->slot = NEW_VERTEX;
    for (size_t i = 0; i < RST_COUNT(out->colors); i++) {
        out->colors[i] = mix_colors(from->colors[i], to->colors[i], t);
    }
    for (size_t i = 0; i < job->value_count; i++) {
        out->values[i] = (to->values[i] - from->values[i]) * t + from->values[i];
    }
}

static bool any_outside(const clip_job *job, const clip_plane *plane, const clip_vertex *polygon,
                        size_t count)
{
    bool outside = false;
    for (size_t i = 0; i < count; i++) {
        outside |= side_of(job, plane, &polygon[i]) > 0;
    }
    return outside;
}

static size_t clip_to_plane(const clip_job *job, const clip_plane *plane,
                            const clip_vertex *polygon, size_t count, clip_vertex *out)
{
    size_t made = 0;
    const clip_vertex *previous = &polygon[count - 1];
    int previous_side = side_of(job, plane, previous);
    for (const clip_vertex *current = polygon;
         current < polygon + count && made + 2 <= MAX_POLYGON_VERTICES; previous = current++) {
        int side = side_of(job, plane, current);
        if (side * previous_side < 0) {
            bool forwards = job->setup->exact || side > 0;
            split_edge(job, plane, forwards ? previous : current, forwards ? current : previous,
                       &out[made++]);
        }
        if (side <= 0) {
            out[made++] = *current;
        }
        previous_side = side;
    }
    return made;
}

const clip_vertex *rst_clip(clip_job *job, size_t *count)
{
    size_t current = 0;
    size_t left = 3;
    FOR_EACH_BIT (number, job->planes & CLIP_NEEDED) {
        clip_plane plane = find_plane(job, number);
        if (any_outside(job, &plane, job->polygons[current], left)) {
            left =
                clip_to_plane(job, &plane, job->polygons[current], left, job->polygons[!current]);
            current = !current;
        }
    }
    /* Without a near plane in front of the eye, a polygon may pass through the eye itself. */
    for (size_t i = 0; i < left && !is_classic(job); i++) {
        left = job->polygons[current][i].position[CLIP_W] >= FLT_MIN ? left : 0;
    }
    *count = left < 3 ? 0 : left;
    return job->polygons[current];
}

rst_result rst_clip_triangle(const rst_volume *volume, uint32_t planes, bool exact,
                             const rst_vertex triangle[3],
                             rst_vertex polygon[RST_MAX_CLIP_VERTICES], int *count)
{
    RST_FLOAT_SCOPE;
    if (!volume || !rst_volume_is_valid(volume) || !triangle || !polygon || !count) {
        return RST_ERR_ARGUMENT;
    }
    const geometry_setup setup = {SETUP_CLASSIC, .volume = *volume, .exact = exact};
    clip_job job;
    job.setup = &setup;
    job.planes = planes & RST_CLIP_NEEDED;
    job.distance_count = 0;
    job.value_count = CLIP_UV_VALUES;
    for (uint32_t i = 0; i < 3; i++) {
        const rst_vertex *v = &triangle[i];
        job.polygons[0][i] = (clip_vertex){
            {v->x, v->y, v->z, v->rhw}, i, {v->diffuse, v->specular}, {v->u, v->v, v->u2, v->v2}};
    }
    size_t left = 0;
    const clip_vertex *clipped = rst_clip(&job, &left);
    for (size_t i = 0; i < left; i++) {
        const clip_vertex *v = &clipped[i];
        const double *p = v->position;
        polygon[i] =
            (rst_vertex){(float)p[0],  (float)p[1],  (float)p[2],  (float)p[3],  v->colors[0],
                         v->colors[1], v->values[0], v->values[1], v->values[2], v->values[3]};
    }
    *count = (int)left;
    return RST_OK;
}
