/* Draws a scene with Rastrum, through the public API. A failure ends the program. */
#ifndef BENCH_FRAMES_OURS_H
#define BENCH_FRAMES_OURS_H

#include "frames/scene.h"

typedef struct ours {
    const scene *scene;
    rst_context *ctx;
    rst_device *device;
    rst_view *view;
    rst_material *material;
    rst_texture **textures;
    rst_prepared **meshes; /* one for each draw, or NULL */
} ours;

/* `pixels` receives RGBA8, the top row first. */
ours ours_open(const scene *s, const rst_context_desc *context, void *pixels);
void ours_close(ours *renderer);

/* Begins the view and records every draw. */
void ours_record(const ours *renderer);

/* From the clear to finished pixels. It takes an `ours`, in the form that bench_measure wants. */
void ours_frame(void *renderer);

/* The median time of a frame, in milliseconds. */
double ours_measure(const scene *s, const rst_context_desc *context, double budget, void *pixels);

#endif
