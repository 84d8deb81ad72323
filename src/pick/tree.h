/* A 16-wide tree of boxes, over the triangles of a mesh or over instances. Its shape is the same
 * for every instruction set and thread count. */
#ifndef RST_PICK_TREE_H
#define RST_PICK_TREE_H

#include "base/common.h"

#include <rastrum/camera.h>

enum {
    RST_TREE_WIDTH = 16,
    RST_TREE_LEAF_SIZE = 16, /* at most */
    RST_TREE_PADDING = 2,    /* items after the last, which vector loads may touch */
    /* Splits below this depth halve by count, so no path is longer than RST_TREE_MAX_DEPTH. */
    RST_TREE_FREE_DEPTH = 48,
    RST_TREE_MAX_DEPTH = RST_TREE_FREE_DEPTH + 27,
};

/* Coordinates up to this size can be added and subtracted without overflow. */
#define RST_TREE_MAX_COORDINATE 1e36f

/* The triangle test moves a vertex by a few float roundings of its distance from the ray's origin.
 * Boxes grow by this fraction of their size, and rays widen by it into cones. Together they cover
 * that, so the tree never hides a triangle that the test would hit. */
#define RST_TREE_SLACK 0x1p-20f

/* A triangle, or an instance as three points that span its box. */
typedef struct rst_tree_item {
    float points[3][3];
    uint32_t index;
} rst_tree_item;

enum {
    RST_TREE_FIELDS = sizeof(rst_tree_item) / sizeof(float)
};

typedef struct rst_tree_box {
    float min[3], max[3];
} rst_tree_box;

/* A link is a node's index, or a leaf: a flag, its first item, and its item count less one. */
#define RST_TREE_LEAF 0x80000000u

static inline uint32_t rst_leaf_link(uint32_t first, uint32_t count)
{
    return RST_TREE_LEAF | first << 4 | (count - 1);
}

static inline size_t rst_leaf_first(uint32_t link)
{
    return (link & ~RST_TREE_LEAF) >> 4;
}

static inline size_t rst_leaf_count(uint32_t link)
{
    return (link & 15) + 1;
}

typedef struct rst_tree_node {
    float bounds[3][2][RST_TREE_WIDTH]; /* axis, min or max, child; unused ones are inside out */
    uint32_t links[RST_TREE_WIDTH];
} rst_tree_node;

/* Building sorts the items and then transposes each leaf where it lies: a leaf of n items holds n
 * values of the first field, n of the second, and so on. All zeros is an empty tree. */
typedef struct rst_tree {
    rst_tree_item *items;
    rst_tree_node *nodes;
    uint32_t count, root;
    rst_tree_box bounds;
} rst_tree;

/* Allocates `count` items for the caller to fill. False when out of memory. */
bool rst_tree_reserve(const rst_context *ctx, rst_tree *tree, size_t count);

/* Drops the items whose coordinates are out of range, and builds the nodes over the rest. False
 * when out of memory. Without `threaded` it is safe inside a parallel task. */
bool rst_tree_build(rst_context *ctx, rst_tree *tree, uint32_t leaf_size, bool threaded);

void rst_tree_free(const rst_context *ctx, rst_tree *tree);

#endif
