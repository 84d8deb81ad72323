/* Normals for triangles that came without: smooth on curved surfaces, and crisp at edges. */
#ifndef RST_SCENE_NORMALS_H
#define RST_SCENE_NORMALS_H

#include "scene/geometry.h"

#define RST_CREASE_COSINE 0.848f /* 32 degrees */

/* Gives each vertex the number of the first in the same place. False when out of memory. */
bool rst_weld(const rst_context *ctx, const rst_mesh_view *mesh, uint32_t *points);

/* Gives the same triangles in the same order, with vertices split along creases; along all edges
 * unless `smooth`. `radius` is that of the mesh's bounds. The arrays of `out` lie in the returned
 * memory, which rst_free releases; NULL when out of memory. Safe in parallel tasks. */
void *rst_generate_normals(const rst_context *ctx, const rst_mesh_view *mesh, double radius,
                           bool smooth, rst_mesh_view *out);

#endif
