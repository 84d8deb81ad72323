/* How a run of vertices forms primitives. */
#ifndef RST_DEVICE_PRIMITIVES_H
#define RST_DEVICE_PRIMITIVES_H

#include <rastrum/device.h>

static inline bool rst_primitive_is_valid(rst_primitive primitive)
{
    return (unsigned)primitive <= RST_POINTS;
}

static inline size_t rst_corner_count(rst_primitive primitive)
{
    static const uint8_t corners[] = {[RST_TRIANGLES] = 3,
                                      [RST_TRIANGLE_STRIP] = 3,
                                      [RST_QUADS] = 4,
                                      [RST_LINES] = 2,
                                      [RST_POINTS] = 1};
    return corners[primitive];
}

static inline size_t rst_primitive_count(rst_primitive primitive, size_t elements)
{
    switch (primitive) {
    case RST_TRIANGLES:
        return elements / 3;
    case RST_TRIANGLE_STRIP:
        return elements < 3 ? 0 : elements - 2;
    case RST_QUADS:
        return elements / 4;
    case RST_LINES:
        return elements / 2;
    default:
        return elements;
    }
}

/* The place of a primitive's corner in the run. */
static inline size_t rst_corner_element(rst_primitive primitive, size_t number, size_t corner)
{
    if (primitive == RST_TRIANGLE_STRIP) {
        return number + (number & 1 ? 2 - corner : corner);
    }
    return number * rst_corner_count(primitive) + corner;
}

/* What a device receives: triangles, lines or points. */
static inline rst_primitive rst_batch_primitive(rst_primitive primitive)
{
    return primitive == RST_LINES || primitive == RST_POINTS ? primitive : RST_TRIANGLES;
}

/* Appends the batch indices of one primitive, and returns their end. */
static inline uint32_t *rst_append_primitive(uint32_t *indices, const uint32_t *corners,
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
