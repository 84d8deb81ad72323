/* Sutherland-Hodgman clipping in clip space, for both kinds of projection. */
#include "pipeline/clip.h"

#include "base/float_mode.h"
#include "pipeline/transform.h"

#include <math.h>

enum {
    X,
    Y,
    Z,
    RHW
};

/* A point is outside when sign * position[axis] exceeds `limit`, times z for a sloping plane. */
typedef struct clip_plane {
    int axis;
    float sign, limit;
    bool slopes;
} clip_plane;

static clip_plane find_plane(const rst_volume *volume, uint32_t bit)
{
    bool flat = volume->orthographic;
    if (bit == RST_CLIP_NEAR) {
        return (clip_plane){Z, -1, flat ? -0.0f : -volume->near_z};
    }
    if (bit == RST_CLIP_FAR) {
        return (clip_plane){Z, 1, flat ? 1 : volume->far_z};
    }
    return (clip_plane){bit & (RST_CLIP_PLUS_X | RST_CLIP_MINUS_X) ? X : Y,
                        bit & (RST_CLIP_PLUS_X | RST_CLIP_PLUS_Y) ? 1 : -1,
                        (float)(1 << volume->guard_shift), !flat};
}

static float limit_at(const clip_plane *plane, const float *position)
{
    return plane->slopes ? plane->limit * position[Z] : plane->limit;
}

/* 1 outside, -1 inside, 0 on the plane. */
static int side_of(const clip_plane *plane, const clip_vertex *vertex)
{
    float value = plane->sign * vertex->position[plane->axis];
    float limit = limit_at(plane, vertex->position);
    return (value > limit) - (value < limit);
}

/* The original has a formula for each plane. Negating both sides of a quotient changes no bits, so
 * these two give the same. */
static float intersection_parameter(const clip_plane *plane, const float *from, const float *to)
{
    float start = plane->sign * from[plane->axis];
    float change = plane->sign * to[plane->axis] - start;
    float slope = plane->slopes ? (to[Z] - from[Z]) * plane->limit : 0;
    return (limit_at(plane, from) - start) / (change - slope);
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

static void intersect_edge(const clip_job *job, const clip_plane *plane, const clip_vertex *from,
                           const clip_vertex *to, clip_vertex *out)
{
    float t = intersection_parameter(plane, from->position, to->position);
    for (int i = X; i <= Z; i++) {
        out->position[i] = (to->position[i] - from->position[i]) * t + from->position[i];
    }
    out->position[plane->axis] = plane->sign * limit_at(plane, out->position);
    out->position[RHW] = job->volume.orthographic ? 1 : 1 / out->position[Z];
    for (size_t i = 0; i < RST_COUNT(out->colors); i++) {
        out->colors[i] = mix_colors(from->colors[i], to->colors[i], t);
    }
    for (size_t i = 0; i < job->value_count; i++) {
        out->values[i] = (to->values[i] - from->values[i]) * t + from->values[i];
    }
}

static bool any_outside(const clip_plane *plane, const clip_vertex *polygon, size_t count)
{
    bool outside = false;
    for (size_t i = 0; i < count; i++) {
        outside |= side_of(plane, &polygon[i]) > 0;
    }
    return outside;
}

static size_t clip_to_plane(const clip_job *job, const clip_plane *plane,
                            const clip_vertex *polygon, size_t count, clip_vertex *out)
{
    size_t made = 0;
    const clip_vertex *previous = &polygon[count - 1];
    int previous_side = side_of(plane, previous);
    for (const clip_vertex *current = polygon; current < polygon + count; previous = current++) {
        int side = side_of(plane, current);
        if (side * previous_side < 0) {
            bool forwards = job->exact || side > 0;
            intersect_edge(job, plane, forwards ? previous : current, forwards ? current : previous,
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
    for (uint32_t bit = RST_CLIP_NEAR; bit <= RST_CLIP_PLUS_X && left > 0; bit <<= 1) {
        clip_plane plane = find_plane(&job->volume, bit);
        if (job->planes & bit && any_outside(&plane, job->polygons[current], left)) {
            left =
                clip_to_plane(job, &plane, job->polygons[current], left, job->polygons[!current]);
            current = !current;
        }
    }
    *count = left < 3 ? 0 : left;
    return job->polygons[current];
}

rst_result rst_clip_triangle(const rst_volume *volume, uint32_t planes, bool exact,
                             const rst_vertex triangle[3],
                             rst_vertex polygon[RST_MAX_CLIP_VERTICES], int *count)
{
    RST_FLOAT_SCOPE;
    _Static_assert(offsetof(clip_vertex, values[CLIP_UV_VALUES]) == sizeof(rst_vertex),
                   "a clip_vertex starts like an rst_vertex");
    if (!volume || !rst_volume_is_valid(volume) || !triangle || !polygon || !count) {
        return RST_ERR_ARGUMENT;
    }
    clip_job job;
    job.volume = *volume;
    job.planes = planes;
    job.exact = exact;
    job.value_count = CLIP_UV_VALUES;
    for (size_t i = 0; i < 3; i++) {
        job.polygons[0][i] = (clip_vertex){0};
        memcpy(&job.polygons[0][i], &triangle[i], sizeof triangle[i]);
    }
    size_t left = 0;
    const clip_vertex *clipped = rst_clip(&job, &left);
    for (size_t i = 0; i < left; i++) {
        memcpy(&polygon[i], &clipped[i], sizeof polygon[i]);
    }
    *count = (int)left;
    return RST_OK;
}
