/* The original clipper's planes and intersections, rounded to float at every step. */
#ifndef RST_PIPELINE_CLASSIC_CLIP_H
#define RST_PIPELINE_CLASSIC_CLIP_H

#include "pipeline/clip.h"

/* `plane` has its axis and sign. */
static inline clip_plane classic_plane(const rst_volume *volume, clip_plane plane)
{
    const bool flat = volume->orthographic;
    plane.scaled_by = plane.axis == CLIP_Z || flat ? -1 : CLIP_Z;
    if (plane.axis != CLIP_Z) {
        plane.limit = (float)(1 << volume->guard_shift);
    } else if (plane.sign < 0) {
        plane.limit = flat ? -0.0f : -volume->near_z;
    } else {
        plane.limit = flat ? 1 : volume->far_z;
    }
    return plane;
}

static inline float classic_limit(const clip_plane *plane, const double *position)
{
    return plane->scaled_by < 0 ? plane->limit : plane->limit * (float)position[CLIP_Z];
}

/* Writes the point where an edge meets the plane, and returns its parameter t. The original has a
 * formula for each plane. Negating both sides of a quotient changes no bits, so this one serves. */
static inline float classic_intersect(const rst_volume *volume, const clip_plane *plane,
                                      const double *from, const double *to, double *out)
{
    float start = plane->sign * (float)from[plane->axis];
    float change = plane->sign * (float)to[plane->axis] - start;
    float slope =
        plane->scaled_by < 0 ? 0 : ((float)to[CLIP_Z] - (float)from[CLIP_Z]) * plane->limit;
    float t = (classic_limit(plane, from) - start) / (change - slope);
    for (int i = CLIP_X; i <= CLIP_Z; i++) {
        out[i] = ((float)to[i] - (float)from[i]) * t + (float)from[i];
    }
    out[plane->axis] = plane->sign * classic_limit(plane, out);
    out[CLIP_W] = volume->orthographic ? 1 : 1 / (float)out[CLIP_Z];
    return t;
}

#endif
