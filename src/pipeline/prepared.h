/* A prepared mesh: its triangles in their own order, in clusters with bounds. */
#ifndef RST_PIPELINE_PREPARED_H
#define RST_PIPELINE_PREPARED_H

#include <rastrum/camera.h>
#include <rastrum/view.h>

enum {
    CLUSTER_TRIANGLES = 128,
    CLUSTER_PADDING = 16, /* boxes after the last, which vector loads may touch */
};

struct rst_prepared {
    rst_context *ctx;
    rst_attribute positions; /* only compared with a draw's */
    size_t vertex_count, index_count;
    uint8_t index_size;
    void *indices;
    uint32_t index_range[2]; /* the least and the greatest */
    rst_vec3 extent;         /* the greatest magnitude of each coordinate */
    rst_box whole, clusters[];
};

#endif
