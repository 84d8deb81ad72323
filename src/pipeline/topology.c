#include "pipeline/topology.h"

#include "base/common.h"

/* Corner k of primitive i is element i * step + offsets[i % 2][k]. */
typedef struct corner_pattern {
    uint8_t step;
    uint8_t offsets[2][4]; /* for even and odd primitives */
    int8_t fixed_corner;   /* the one that is element 0 throughout, or -1 */
} corner_pattern;

/* With the first vertex first, and with the last. */
static const corner_pattern patterns[][2] = {
    [RST_TRIANGLES] = {{3, {{0, 1, 2}, {0, 1, 2}}, -1}, {3, {{2, 0, 1}, {2, 0, 1}}, -1}},
    [RST_TRIANGLE_STRIP] = {{1, {{0, 1, 2}, {2, 1, 0}}, -1}, {1, {{2, 0, 1}, {2, 1, 0}}, -1}},
    [RST_TRIANGLE_FAN] = {{1, {{1, 2, 0}, {1, 2, 0}}, 2}, {1, {{2, 0, 1}, {2, 0, 1}}, 1}},
    [RST_POLYGON] = {{1, {{0, 1, 2}, {0, 1, 2}}, 0}, {1, {{0, 1, 2}, {0, 1, 2}}, 0}},
    [RST_QUADS] = {{4, {{0, 1, 2, 3}, {0, 1, 2, 3}}, -1}, {4, {{3, 0, 1, 2}, {3, 0, 1, 2}}, -1}},
    [RST_QUAD_STRIP] = {{2, {{0, 1, 3, 2}, {0, 1, 3, 2}}, -1},
                        {2, {{3, 2, 0, 1}, {3, 2, 0, 1}}, -1}},
    [RST_LINES] = {{2, {{0, 1}, {0, 1}}, -1}, {2, {{0, 1}, {0, 1}}, -1}},
    [RST_LINE_STRIP] = {{1, {{0, 1}, {0, 1}}, -1}, {1, {{0, 1}, {0, 1}}, -1}},
    [RST_LINE_LOOP] = {{1, {{0, 1}, {0, 1}}, -1}, {1, {{0, 1}, {0, 1}}, -1}},
    [RST_POINTS] = {{1, {{0}, {0}}, -1}, {1, {{0}, {0}}, -1}},
};

typedef uint32_t four_corners __attribute__((vector_size(16)));

uint32_t *rst_list_corners(const primitive_run *run, uint32_t *out)
{
    const corner_pattern *pattern = &patterns[run->primitive][run->last_vertex_first];
    const size_t corner_count = corner_count_of(run->primitive);
    const uint32_t end = run->first + run->count;
    four_corners offsets[2], follows;
    for (int k = 0; k < 4; k++) {
        offsets[0][k] = pattern->offsets[0][k];
        offsets[1][k] = pattern->offsets[1][k];
        follows[k] = k == pattern->fixed_corner ? 0 : UINT32_MAX;
    }
    for (uint32_t i = run->first, step = pattern->step; i < end; i++, out += corner_count) {
        four_corners corners = (follows & i * step) + offsets[i & 1];
        memcpy(out, &corners, sizeof corners);
    }
    if (run->primitive == RST_LINE_LOOP && run->count && end == run->element_count) {
        out[-1] = 0;
    }
    return out;
}
