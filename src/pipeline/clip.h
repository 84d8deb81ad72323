/* The clipper, for every kind of draw. */
#ifndef RST_PIPELINE_CLIP_H
#define RST_PIPELINE_CLIP_H

#include "pipeline/setup.h"

enum {
    CLIP_UV_VALUES = 4,
    /* Both uv sets, the varyings with each stream padded, and the point size. */
    MAX_CLIP_VALUES = CLIP_UV_VALUES + RST_MAX_VARYINGS + 3 * RST_MAX_VARYING_STREAMS + 1,
    /* Each plane adds one vertex to a convex polygon. Rounding may add more. */
    MAX_POLYGON_VERTICES = RST_MAX_CLIP_VERTICES + RST_MAX_CLIP_PLANES,
};

/* The coordinates of a clip_vertex. In classic clip space the fourth is rhw. */
enum {
    CLIP_X,
    CLIP_Y,
    CLIP_Z,
    CLIP_W,
    CLIP_DISTANCE,
    MAX_CLIP_COORDINATES = CLIP_DISTANCE + RST_MAX_CLIP_PLANES,
};

#define NEW_VERTEX UINT32_MAX

typedef struct clip_vertex {
    double position[MAX_CLIP_COORDINATES];
    uint32_t slot; /* the caller's number for a vertex, or NEW_VERTEX for one that clipping made */
    uint32_t colors[2];
    float values[MAX_CLIP_VALUES];
} clip_vertex;

typedef struct clip_job {
    const geometry_setup *setup;
    uint32_t planes; /* clip codes */
    size_t distance_count, value_count;
    clip_vertex polygons[2][MAX_POLYGON_VERTICES]; /* the first starts as the triangle */
} clip_job;

/* Returns the polygon that is left; *count is 0, or at least 3. */
const clip_vertex *rst_clip(clip_job *job, size_t *count);

/* A point is outside when sign * position[axis] exceeds limit * position[scaled_by], or just the
 * limit if scaled_by is negative. */
typedef struct clip_plane {
    int axis, scaled_by;
    float sign, limit;
} clip_plane;

#endif
