/* A prepared mesh: its triangles in their own order, in clusters with bounds. */
#ifndef RST_PIPELINE_PREPARED_H
#define RST_PIPELINE_PREPARED_H

#include <rastrum/view.h>

enum {
    CLUSTER_TRIANGLES = 128
};

typedef struct cluster_box {
    float low[3], high[3];
} cluster_box;

struct rst_prepared {
    rst_context *ctx;
    rst_attribute positions; /* only compared with a draw's */
    size_t vertex_count, index_count;
    uint8_t index_size;
    void *indices;
    cluster_box whole, clusters[];
};

/* The visible volume in object space, as planes with what a draw's rounding could add. */
typedef struct object_frustum {
    float planes[6][4], errors[6][4];
} object_frustum;

typedef enum box_visibility {
    BOX_OUTSIDE,
    BOX_INTERSECTING,
    BOX_INSIDE
} box_visibility;

object_frustum rst_object_frustum(const rst_mat4 *to_clip, const rst_volume *volume);

/* BOX_OUTSIDE only if a draw would reject every triangle in the box. */
box_visibility rst_box_visibility(const object_frustum *frustum, const cluster_box *box);

#endif
