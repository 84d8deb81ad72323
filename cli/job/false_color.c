#include "job/false_color.h"

#include <math.h>

enum {
    DEPTH_LEVELS = 223 /* the farthest surface still stands out from black */
};

static size_t pixel_count(const rst_frame *frame)
{
    return (size_t)frame->width * (size_t)frame->height;
}

static void put(uint8_t *pixel, bool seen, uint32_t red, uint32_t green, uint32_t blue)
{
    pixel[0] = seen ? (uint8_t)red : 0;
    pixel[1] = seen ? (uint8_t)green : 0;
    pixel[2] = seen ? (uint8_t)blue : 0;
    pixel[3] = seen ? 255 : 0;
}

void false_color_depth(const rst_frame *frame, uint8_t *pixels)
{
    const size_t count = pixel_count(frame);
    float nearest = INFINITY, farthest = 0;
    for (size_t i = 0; i < count; i++) {
        const float depth = frame->depth[i];
        nearest = depth > 0 && depth < nearest ? depth : nearest;
        farthest = depth > farthest && isfinite(depth) ? depth : farthest;
    }
    /* The rounding errors of a wall that faces the camera are not worth showing. */
    const double scale = DEPTH_LEVELS / fmax((double)farthest - nearest, 1e-3 * farthest);
    for (size_t i = 0; i < count; i++) {
        const bool seen = frame->depth[i] > 0 && frame->depth[i] <= farthest;
        const uint32_t grey = seen ? (uint32_t)(255.5 - (frame->depth[i] - nearest) * scale) : 0;
        put(pixels + 4 * i, seen, grey, grey, grey);
    }
}

static uint32_t level(float component)
{
    return (uint32_t)(component * 127.5f + 128);
}

void false_color_normals(const rst_frame *frame, uint8_t *pixels)
{
    const size_t count = pixel_count(frame);
    for (size_t i = 0; i < count; i++) {
        const rst_vec3 n = frame->normals[i];
        put(pixels + 4 * i, n.x != 0 || n.y != 0 || n.z != 0, level(n.x), level(n.y), level(n.z));
    }
}

void false_color_ids(const rst_frame *frame, uint8_t *pixels)
{
    const size_t count = pixel_count(frame);
    for (size_t i = 0; i < count; i++) {
        const uint32_t color = frame->ids[i] * 0x9e3779u;
        put(pixels + 4 * i, frame->ids[i] != 0, color >> 16, color >> 8, color);
    }
}
