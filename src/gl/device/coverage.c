/* Anti-aliasing by a box filter (sections 3.3.1, 3.4.2 and 3.5.6). */
#include "gl/device/pixel_shader.h"

/* How much of a pixel a slab covers, from the distances to its two sides. */
static vfloat slab_coverage(vfloat a, vfloat b)
{
    return vf_max(vf_clamp(a + 0.5f, 0, 1) + vf_clamp(b + 0.5f, 0, 1) - 1.0f, vf_splat(0));
}

/* The mean of clamp(x, 0, 1) as x runs from a to b. */
static vfloat mean_clamped(vfloat a, vfloat b)
{
    vfloat low = vf_min(a, b), high = vf_max(a, b), length = high - low;
    vfloat from = vf_clamp(low, 0, 1), to = vf_clamp(high, 0, 1);
    vfloat beyond = vf_max(high - vf_max(low, vf_splat(1)), vf_splat(0));
    vfloat integral = (to - from) * (to + from) * 0.5f + beyond;
    return vf_select(vf_less(vf_splat(1e-6f), length), integral / length, from);
}

/* The exact area within the pixel at (x, y). By Green's theorem, with that pixel as the unit
 * square, it is the integral of clamp(x, 0, 1) dy around the polygon, where 0 <= y <= 1. */
static vfloat polygon_area(const gl_edge *edge, vfloat x, vfloat y)
{
    vfloat area = vf_splat(0);
    do {
        vfloat start_x = edge->from[0] - x, start_y = edge->from[1] - y;
        vfloat y0 = vf_clamp(start_y, 0, 1), y1 = vf_clamp(edge->to_y - y, 0, 1);
        vmask misses = vf_equal(y0, y1);
        if (!vm_all(misses)) {
            vfloat mean = mean_clamped(start_x + (y0 - start_y) * edge->dx_dy,
                                       start_x + (y1 - start_y) * edge->dx_dy);
            area = vf_select(misses, area, area + (y1 - y0) * mean);
        }
    } while (!edge++->is_last);
    /* Less than this is rounding, in a pixel that the polygon only touches. */
    return vf_select(vf_less(area, vf_splat(0x1p-14f)), vf_splat(0), vf_min(area, vf_splat(1)));
}

static vfloat polygon_coverage(const gl_pixel_uniforms *uniforms, vfloat number, vfloat x, vfloat y)
{
    vint first_edges = vi_round(vf_clamp(number, 0, (float)(uniforms->edge_count - 1)));
    vfloat coverage = vf_splat(0);
    for (uint32_t pending = RST_ALL_LANES; pending;) {
        int first = first_edges[__builtin_ctz(pending)];
        vmask same = vi_equal(first_edges, vi_splat(first));
        coverage = vf_select(same, polygon_area(uniforms->edges + first, x, y), coverage);
        pending &= ~vm_bits(same);
    }
    return coverage;
}

void RST_KERNEL(gl_find_coverage)(const rst_fragments *f, gl_values coverage)
{
    const gl_pixel_uniforms *uniforms = f->uniforms;
    const gl_coverage kind = uniforms->program->coverage;
    const float *const *given = f->varying + uniforms->program->coverage_varying;
    for (size_t at = 0; at < f->count; at += RST_LANES) {
        if (kind == COVERAGE_POLYGON) {
            vf_store(coverage + at, polygon_coverage(uniforms, vf_load(given[0] + at),
                                                     vf_load(f->x + at), vf_load(f->y + at)));
            continue;
        }
        vfloat c[4];
        for (int i = 0; i < 4; i++) {
            c[i] = vf_load(given[i] + at) * vf_load(f->rhw + at);
        }
        if (kind == COVERAGE_LINE) {
            vf_store(coverage + at, slab_coverage(c[0], c[1]) * slab_coverage(c[2], c[3]));
        } else {
            vfloat distance = vf_sqrt(c[0] * c[0] + c[1] * c[1]);
            vf_store(coverage + at, slab_coverage(c[2] - distance, c[2] + distance));
        }
    }
}
