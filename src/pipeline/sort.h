/* The depth sort for transparency. */
#ifndef RST_PIPELINE_SORT_H
#define RST_PIPELINE_SORT_H

#include <rastrum/transform.h>

#define ALL_PIECES UINT32_MAX

/* A primitive of a sorted draw; in an exact view, one of the triangles that it is clipped into. */
typedef struct sorted_item {
    float depth;
    uint32_t record, primitive, piece;
} sorted_item;

/* Falling depth, with equal ones in their old order. Returns whichever array holds the result. */
sorted_item *rst_sort_far_to_near(sorted_item *items, sorted_item *spare, size_t count);

#endif
