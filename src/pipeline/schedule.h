/* A queue of draws, while it is cut into chunks of work. */
#ifndef RST_PIPELINE_SCHEDULE_H
#define RST_PIPELINE_SCHEDULE_H

#include "pipeline/vertex_cache.h"

enum {
    /* Larger chunks share fewer vertices with their neighbours; smaller ones balance better. */
    MIN_CHUNK_CORNERS = 3 << 10,
};

typedef struct schedule {
    rst_context *ctx;
    rst_draw_queue *queue;
    const rst_geometry_kernels *kernels;
    draw_record **records;
    size_t record_count, primitive_count;
    vertex_cache *caches;
    size_t open_corners; /* in the last chunk, if that can take more records */
} schedule;

/* These add chunks: for a record in its own order, and for some of the queue's sorted items. */
rst_result rst_schedule_record(schedule *self, uint32_t number);
rst_result rst_schedule_items(schedule *self, size_t first, size_t count);

/* For a record of an exact view. */
rst_result rst_schedule_exact_record(schedule *self, uint32_t number);

#endif
