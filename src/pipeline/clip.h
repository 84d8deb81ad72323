/* The clipper. */
#ifndef RST_PIPELINE_CLIP_H
#define RST_PIPELINE_CLIP_H

#include <rastrum/transform.h>

enum {
    CLIP_UV_VALUES = 4
};

typedef struct clip_vertex {
    float position[4];
    uint32_t colors[2];
    float values[CLIP_UV_VALUES + RST_MAX_VARYINGS]; /* both uv sets, then the varyings */
} clip_vertex;

typedef struct clip_job {
    rst_volume volume;
    uint32_t planes;
    bool exact;
    size_t value_count;
    clip_vertex polygons[2][RST_MAX_CLIP_VERTICES]; /* the first starts as the triangle */
} clip_job;

/* Returns the polygon that is left; *count is 0, or at least 3. */
const clip_vertex *rst_clip(clip_job *job, size_t *count);

#endif
