/* How a run of vertices forms primitives. A polygon counts as its triangles. */
#ifndef RST_PIPELINE_TOPOLOGY_H
#define RST_PIPELINE_TOPOLOGY_H

#include <rastrum/device.h>

static inline bool primitive_is_valid(rst_primitive primitive)
{
    return (unsigned)primitive <= RST_POLYGON;
}

static inline size_t corner_count_of(rst_primitive primitive)
{
    static const uint8_t corners[] = {
        [RST_TRIANGLES] = 3,  [RST_TRIANGLE_STRIP] = 3, [RST_QUADS] = 4,      [RST_LINES] = 2,
        [RST_POINTS] = 1,     [RST_TRIANGLE_FAN] = 3,   [RST_LINE_STRIP] = 2, [RST_LINE_LOOP] = 2,
        [RST_QUAD_STRIP] = 4, [RST_POLYGON] = 3};
    return corners[primitive];
}

/* Whether its corners are simply the elements in order. */
static inline bool primitive_is_list(rst_primitive primitive)
{
    return primitive <= RST_POINTS && primitive != RST_TRIANGLE_STRIP;
}

static inline size_t count_primitives(rst_primitive primitive, size_t elements)
{
    switch (primitive) {
    case RST_TRIANGLES:
        return elements / 3;
    case RST_QUADS:
        return elements / 4;
    case RST_LINES:
        return elements / 2;
    case RST_POINTS:
        return elements;
    case RST_LINE_STRIP:
        return elements < 2 ? 0 : elements - 1;
    case RST_LINE_LOOP:
        return elements < 2 ? 0 : elements;
    case RST_QUAD_STRIP:
        return elements < 4 ? 0 : elements / 2 - 1;
    default:
        return elements < 3 ? 0 : elements - 2;
    }
}

/* Some primitives of a run of `element_count` vertices. */
typedef struct primitive_run {
    rst_primitive primitive;
    uint32_t element_count, first, count;

    /* A device shades flat with the first corner, so this turns triangles and quads until they
     * start with their last vertex. Lines keep their direction. */
    bool last_vertex_first;
} primitive_run;

/* Writes the place in the run of each corner, and returns the end of those. It may write three
 * more. */
uint32_t *rst_list_corners(const primitive_run *run, uint32_t *out);

/* Appends the batch indices of one primitive, and returns their end. */
static inline uint32_t *append_primitive(uint32_t *indices, const uint32_t *corners,
                                         size_t corner_count)
{
    for (size_t i = 0; i < corner_count && i < 3; i++) {
        *indices++ = corners[i];
    }
    if (corner_count == 4) {
        *indices++ = corners[0];
        *indices++ = corners[2];
        *indices++ = corners[3];
    }
    return indices;
}

#endif
