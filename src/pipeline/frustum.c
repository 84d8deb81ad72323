/* The planes of a view's frustum, for the test in math/formulas.h.
 *
 * A clip coordinate is a linear function of the point: a row of the matrix. So the plane
 * x = high * w is (row x - high * row w) . (x, y, z, 1) = 0 (Gribb and Hartmann, "Fast Extraction
 * of Viewing Frustum Planes from the World-View-Projection Matrix"). The two rows may nearly
 * cancel, as at a distant far plane, while a draw rounds each on its own. So each plane moves
 * outward by a bound on that rounding: epsilon * (|row x| + |high * row w|) . (extent, 1). */
#include "pipeline/setup.h"

#include <math.h>

#define ROUNDING 0x1p-19f /* a few times that of a draw's sums and of these */

static rst_vec4 find_plane(const float coordinate[4], const float w[4], float limit, float sign,
                           const float extent[4])
{
    float plane[4];
    float margin = 0;
    for (size_t r = 0; r < 4; r++) {
        plane[r] = sign * (coordinate[r] - limit * w[r]);
        margin += (fabsf(coordinate[r]) + fabsf(limit * w[r])) * extent[r];
    }
    float squares = plane[0] * plane[0] + plane[1] * plane[1] + plane[2] * plane[2];
    float offset = plane[3] - margin * ROUNDING;
    if (!(squares > 0x1p-100f && squares < INFINITY && isfinite(offset))) {
        return (rst_vec4){0, 0, 0, -1}; /* a plane at infinity rejects nothing */
    }
    float scale = 1 / sqrtf(squares);
    return (rst_vec4){plane[0] * scale, plane[1] * scale, plane[2] * scale, offset * scale};
}

rst_frustum rst_setup_frustum(const geometry_setup *setup, const rst_mat4 *to_clip, rst_vec3 extent)
{
    static const float one[4] = {0, 0, 0, 1};
    const float extents[4] = {extent.x, extent.y, extent.z, 1};
    float rows[4][4];
    for (size_t i = 0; i < 16; i++) {
        rows[i % 4][i / 4] = to_clip->m[i];
    }
    rst_frustum frustum;
    for (size_t axis = 0; axis < 3; axis++) {
        const float *w = rows[3];
        if (setup->kind == SETUP_CLASSIC) {
            w = axis == 2 || setup->volume.orthographic ? one : rows[2];
        }
        frustum.planes[2 * axis] = find_plane(rows[axis], w, setup->visible.high[axis], 1, extents);
        frustum.planes[2 * axis + 1] =
            find_plane(rows[axis], w, setup->visible.low[axis], -1, extents);
    }
    return frustum;
}
