/* The support function of a set of vertices, in eight directions at once. */
#include "math/vvec3.h"
#include "scene/geometry.h"

/* The vertices from `first` on; the last of them repeats to fill the lanes. */
RST_INLINE vvec3 load_positions(const rst_support_query *query, size_t first)
{
    if (!query->indices && first + RST_LANES < query->count) {
        return v3_gather(query->positions + first, NULL, false);
    }
    uint32_t vertices[RST_LANES];
    for (size_t lane = 0; lane < RST_LANES; lane++) {
        size_t corner = RST_MIN(first + lane, query->count - 1);
        vertices[lane] = query->indices ? query->indices[corner] : (uint32_t)corner;
    }
    return v3_gather(query->positions, vertices, true);
}

static void support(const rst_support_query *query, float out[RST_MAX_DIRECTIONS])
{
    vfloat furthest[RST_MAX_DIRECTIONS];
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        furthest[k] = vf_splat(-INFINITY);
    }
    for (size_t i = 0; i < query->count; i += RST_LANES) {
        vvec3 p = load_positions(query, i);
        if (query->to_inliers) {
            vvec3 at = v3_transform(query->to_inliers, p);
            vmask inside = vf_less(v3_max(v3_multiply(at, at)), vf_splat(1));
            p.x = vf_select(inside, p.x, vf_splat(INFINITY));
        }
        p = v3_subtract(p, v3_splat(query->origin));
        p.x += v3_dot(p, v3_grey(vf_splat(0))); /* an infinity becomes NaN, which vf_max skips */
        RST_UNROLL
        for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
            furthest[k] = vf_max(v3_dot(p, v3_splat(query->directions[k])), furthest[k]);
        }
    }
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        out[k] = -INFINITY;
        for (int lane = 0; lane < RST_LANES; lane++) {
            out[k] = RST_MAX(out[k], furthest[k][lane] + 0.0f); /* the sum makes zeros alike */
        }
    }
}

const rst_geometry_kernels RST_KERNEL(rst_measure) = {support};
