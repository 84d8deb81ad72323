/* The edges of a mesh that a drawing would show: creases, open borders and silhouettes. */
#ifndef RST_SCENE_EDGES_H
#define RST_SCENE_EDGES_H

#include "scene/geometry.h"

typedef struct rst_edge {
    uint32_t ends[2];
    uint32_t opposite[2]; /* the third corners of its two faces; alike on a border */
    bool forward[2];      /* that face runs along it from the first end to the second */
    bool crease;
    bool crowded; /* it has other faces too */
} rst_edge;

typedef struct rst_edge_list {
    size_t count;
    rst_edge edges[];
} rst_edge_list;

/* Makes the geometry's `edges` unless it has them. False when out of memory. */
bool rst_geometry_find_edges(const rst_context *ctx, rst_geometry *geometry);

/* Writes the ends of the edges that show, unless `indices` is NULL, and returns how many numbers
 * that is. `eye` is in the mesh's space: the point eye / eye_w, or a direction if that is 0.
 * With `culled`, those whose faces all turn away are left out. */
size_t rst_visible_edges(const rst_geometry *geometry, dvec3 eye, double eye_w, bool culled,
                         uint32_t *indices);

#endif
