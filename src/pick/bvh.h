/* A two-level bounding volume hierarchy: one tree over the instances, and one for each mesh. bvh.c
 * copies the triangles, tree.c and split.c build the trees, and trace.c walks a ray through them.
 * The classic_ files are apart from all that, and test every face. */
#ifndef RST_PICK_BVH_H
#define RST_PICK_BVH_H

#include "base/isa.h"
#include "math/dvec3.h"
#include "pick/tree.h"

#include <rastrum/pick.h>

/* An instance as rays meet it. A point p of the world is to_local * (p - offset) in its tree. */
typedef struct rst_instance_node {
    dvec3 to_local[3], offset;
    const rst_tree *tree;
    uint32_t id;
    bool cull_back_faces;
    bool mirrored; /* its tree holds transformed triangles, whose winding is reversed */
} rst_instance_node;

typedef struct rst_trace_kernels {
    /* The ray must be valid. */
    void (*trace)(const rst_bvh *bvh, const rst_ray *ray, bool fronts_only, rst_hit *hit);
} rst_trace_kernels;

RST_DECLARE_KERNELS(rst_trace_kernels, rst_trace);

struct rst_bvh {
    rst_context *ctx;
    const rst_trace_kernels *kernels;
    rst_tree top;
    float top_slack; /* RST_TREE_SLACK, as the most distorting instance magnifies it */
    rst_instance_node *placements;
    rst_tree *trees;
    size_t tree_count;
};

#endif
