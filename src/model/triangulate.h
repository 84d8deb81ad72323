/* Polygon triangulation. */
#ifndef RST_MODEL_TRIANGULATE_H
#define RST_MODEL_TRIANGULATE_H

#include "base/buffer.h"

#include <rastrum/vector.h>

/* Splits a polygon, concave or not, into count - 2 triangles of the same winding. Returns their
 * corners as places in `polygon`, in the memory of `scratch`; NULL when out of memory. Safe in
 * parallel tasks. */
const uint32_t *rst_triangulate(const rst_context *ctx, const rst_vec3 *positions,
                                const uint32_t *polygon, size_t count, rst_buffer *scratch);

#endif
