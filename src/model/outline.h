/* A polygon in the plane, as the two ways of triangulating it take it. */
#ifndef RST_MODEL_OUTLINE_H
#define RST_MODEL_OUTLINE_H

#include "base/common.h"

/* The corners are linked counter-clockwise. */
typedef struct rst_corner {
    double x, y;
    uint32_t previous, next;
    bool removed;
} rst_corner;

/* Twice the signed area: positive if a, b, c run counter-clockwise. */
static inline double rst_orientation(const rst_corner *a, const rst_corner *b, const rst_corner *c)
{
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static inline bool rst_coincide(const rst_corner *a, const rst_corner *b)
{
    return a->x == b->x && a->y == b->y;
}

/* Writes count - 2 triangles in O(n log n) time, and relinks the corners. RST_ERR_FORMAT if they do
 * not tile the outline, which then crosses itself; or RST_ERR_MEMORY. Sets no message. */
rst_result rst_sweep_outline(const rst_context *ctx, rst_corner *corners, size_t count,
                             uint32_t *triangles);

#endif
