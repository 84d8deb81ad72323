/* Work vertices for layer chains. The context's setup must be classic. */
#ifndef RST_PIPELINE_CLASSIC_WORK_H
#define RST_PIPELINE_CLASSIC_WORK_H

#include "pipeline/record.h"

/* Transforms `count` positions into a stream of rst_work_vertex, in the queue's memory. */
rst_result rst_make_work_vertices(rst_device *device, const draw_context *context,
                                  rst_stream positions, size_t count, rst_stream *out);

/* Whether all the vertices that a draw takes are outside one plane of the visible volume. */
bool rst_draw_is_rejected(const rst_context *ctx, const draw_context *context,
                          const draw_elements *elements, rst_stream positions);

#endif
