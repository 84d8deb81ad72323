/* The Draco decoder, which is C++, as one C function. */
#ifndef RST_FORMATS_DRACO_H
#define RST_FORMATS_DRACO_H

#include <rastrum/base.h>

RST_BEGIN_DECLS

typedef struct rst_draco_attribute {
    uint32_t id;
    float divisor; /* for integers */
    size_t width;  /* this and `values` are results */
    const float *values;
} rst_draco_attribute;

typedef struct rst_draco_mesh {
    size_t attribute_count;
    rst_draco_attribute *attributes;
    size_t vertex_count, index_count;
    uint32_t *memory; /* from rst_alloc: the indices, then the attributes' values */
} rst_draco_mesh;

/* Safe in parallel tasks. RST_ERR_FORMAT, RST_ERR_MEMORY, or RST_ERR_LIMIT if the result would
 * take more than `most_bytes`. The caller frees mesh->memory whatever the result. */
rst_result rst_draco_decode(const rst_context *ctx, const uint8_t *data, size_t size,
                            uint64_t most_bytes, rst_draco_mesh *mesh);

RST_END_DECLS

#endif
