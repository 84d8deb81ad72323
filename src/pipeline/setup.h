/* The way from a draw's positions to the screen.
 *
 * There are two clip spaces. The general one is homogeneous: (x, y, z, w), from any matrix or
 * shader. The classic one is (x, y, distance, 1 / distance), and serves layer chains under ordinary
 * cameras, where it has the original pipeline's bits (classic_*). */
#ifndef RST_PIPELINE_SETUP_H
#define RST_PIPELINE_SETUP_H

#include "device/device.h"

#include <rastrum/camera.h>
#include <rastrum/draw.h>

/* Clip codes beside the RST_CLIP_ bits, in draws only. */
enum {
    CLIP_NOT_FINITE = 0x80,
    CLIP_FIRST_DISTANCE = 1 << 16, /* bit 16 + i: clip distance i is negative */
    CLIP_DISTANCES = (CLIP_FIRST_DISTANCE << RST_MAX_CLIP_PLANES) - CLIP_FIRST_DISTANCE,
    CLIP_NEEDED = RST_CLIP_NEEDED | CLIP_DISTANCES,
    CLIP_REJECT = RST_CLIP_REJECT | CLIP_DISTANCES,
};

/* X = x / w * scale[0] + offset[0], and Y and Z alike. In classic clip space w is z, and
 * Z = (z * scale[2] + offset[2]) / z. */
typedef struct screen_map {
    float scale[3], offset[3];
} screen_map;

/* The points with low[i] * w <= position[i] <= high[i] * w. */
typedef struct clip_box {
    float low[3], high[3];
} clip_box;

typedef enum setup_kind {
    SETUP_CLASSIC,
    SETUP_HOMOGENEOUS,
    SETUP_ON_SCREEN, /* positions are X, Y, Z and rhw, and the boxes are in pixels */
} setup_kind;

typedef struct geometry_setup {
    setup_kind kind;
    screen_map screen;
    clip_box visible;    /* what lies outside one of its planes is rejected */
    clip_box guard_band; /* what crosses one of its planes is clipped */
    rst_volume volume;   /* instead of the guard band, if classic */
    bool exact;          /* classic, with the original's quirks */

    bool last_vertex_provokes, clockwise_front;
    rst_polygon_mode modes[2]; /* front and back */
    float outline_slope;
} geometry_setup;

/* For screen-space draws anywhere on the device. */
geometry_setup rst_screen_setup(const rst_device *device);

/* The visible volume in the space that `to_clip` starts from. No draw keeps a primitive that is
 * wholly outside a plane, as long as no coordinate exceeds `extent`. */
rst_frustum rst_setup_frustum(const geometry_setup *setup, const rst_mat4 *to_clip,
                              rst_vec3 extent);

#endif
