/* What the longer examples share: a view on a picture, and a sphere to draw. */
#ifndef EXAMPLES_EXAMPLE_H
#define EXAMPLES_EXAMPLE_H

#include "ppm.h"

#include <rastrum/rastrum.h>

#include <math.h>
#include <stdlib.h>

typedef struct example {
    rst_context *ctx;
    rst_device *device;
    rst_view *view;
    rst_raster_desc target;
} example;

/* Ends the program on any failure. */
static inline void check(const rst_context *ctx, rst_result result)
{
    if (result != RST_OK) {
        fprintf(stderr, "%s: %s\n", rst_result_name(result), rst_error_message(ctx));
        exit(1);
    }
}

/* An anti-aliased picture, seen from three units in front of the origin. */
static inline example example_open(int width, int height)
{
    example e = {.target = {width, height, calloc((size_t)width * height, 4), .samples = 4}};
    check(NULL, rst_context_create(NULL, &e.ctx));
    check(e.ctx, rst_raster_create(e.ctx, &e.target, &e.device));
    check(e.ctx, rst_view_create(e.device, NULL, &e.view));
    rst_stack_translate(rst_view_camera(e.view), 0, 0, -3);
    return e;
}

/* Saves the picture, and returns an exit status. */
static inline int example_close(example *e, const char *path)
{
    rst_view_destroy(e->view);
    rst_device_destroy(e->device);
    rst_context_destroy(e->ctx);
    bool saved = save_ppm(path, e->target.width, e->target.height, e->target.pixels);
    free(e->target.pixels);
    return !saved;
}

enum {
    SPHERE_ROWS = 24,
    SPHERE_COLUMNS = 48,
    SPHERE_VERTICES = (SPHERE_ROWS + 1) * (SPHERE_COLUMNS + 1),
    SPHERE_INDICES = SPHERE_ROWS * SPHERE_COLUMNS * 4,
};

/* A unit sphere in quads. Its points serve as its normals too. */
typedef struct sphere {
    rst_vec3 points[SPHERE_VERTICES];
    rst_vec2 uvs[SPHERE_VERTICES];
    uint16_t indices[SPHERE_INDICES];
} sphere;

/* Fills in the sphere, and returns a draw of it whose first stream is the points. */
static inline rst_draw sphere_build(sphere *s)
{
    const int stride = SPHERE_COLUMNS + 1;
    for (int i = 0; i < SPHERE_VERTICES; i++) {
        int row = i / stride;
        s->uvs[i] = (rst_vec2){(float)(i % stride) / SPHERE_COLUMNS, (float)row / SPHERE_ROWS};
        float around = 6.2831853f * s->uvs[i].x;
        float down = 3.1415927f * s->uvs[i].y;
        s->points[i] =
            (rst_vec3){-sinf(down) * sinf(around), cosf(down), -sinf(down) * cosf(around)};
    }
    const int corners[4] = {0, stride, stride + 1, 1};
    for (int i = 0; i < SPHERE_INDICES; i++) {
        int quad = i / 4;
        s->indices[i] = (uint16_t)(quad + quad / SPHERE_COLUMNS + corners[i % 4]);
    }
    return (rst_draw){RST_QUADS,
                      SPHERE_VERTICES,
                      {{s->points, SPHERE_VERTICES}},
                      .indices16 = s->indices,
                      .index_count = SPHERE_INDICES};
}

#endif
