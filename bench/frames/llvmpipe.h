/* The peer: Mesa's llvmpipe, through surfaceless EGL, with the scene in vertex buffers. */
#ifndef BENCH_FRAMES_LLVMPIPE_H
#define BENCH_FRAMES_LLVMPIPE_H

#include "frames/scene.h"

typedef struct llvmpipe_result {
    double first;     /* milliseconds from nothing to the first finished frame */
    double median;    /* milliseconds for a later frame */
    char name[128];   /* the driver and its version */
    uint8_t pixels[]; /* RGBA8, the top row first */
} llvmpipe_result;

/* Measures in a new process, since Mesa reads its thread count once. The caller frees the result.
 * NULL if llvmpipe is missing or fails. */
llvmpipe_result *llvmpipe_measure(const scene *s, int threads, double budget);

/* For a scene's own program. A missing fragment shader leaves the fixed function in its place. */
unsigned llvmpipe_program(const char *vertex_source, const char *fragment_source);
void llvmpipe_set_camera(const scene *s);
void llvmpipe_draw(const scene *s, const scene_draw *draw);

#endif
