/* The steps of building a tree that touch every item. */
#ifndef RST_PICK_SPLIT_H
#define RST_PICK_SPLIT_H

#include "base/isa.h"
#include "pick/tree.h"

typedef struct rst_split_kernels {
    /* Whether every coordinate is within RST_TREE_MAX_COORDINATE. */
    bool (*in_range)(const rst_tree_item *items, uint32_t count);

    /* Sorts the items into two groups that are cheap to trace, and returns the size of the first.
     * Returns 0 if it finds no way to tell them apart. */
    uint32_t (*split)(rst_tree_item *items, uint32_t count, uint32_t leaf_size);

    /* The same, for a few items that span much of the whole, such as a floor: they go last. A
     * sample would overlook them, and they would swell the boxes all the way down. */
    uint32_t (*split_off_large_items)(rst_tree_item *items, uint32_t count);

    /* Transposes a leaf and gives its box. */
    void (*finish_leaf)(rst_tree_item *items, uint32_t count, rst_tree_box *box);
} rst_split_kernels;

RST_DECLARE_KERNELS(rst_split_kernels, rst_split);

#endif
