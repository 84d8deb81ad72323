/* Parallel loops for the library's own use. */
#ifndef RST_BASE_PARALLEL_H
#define RST_BASE_PARALLEL_H

#include <rastrum/base.h>

/* Like rst_parallel_for, in no particular order, for fewer than 2^32 tasks. Each thread has a range
 * of its own, and takes from the far end of another's when that is done. So from frame to frame a
 * task tends to find its data in the same core's cache. */
void rst_parallel_ranges(rst_context *ctx, size_t count, rst_task_fn *task, void *argument);

#endif
