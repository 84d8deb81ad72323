/* Finds what a frame shows at a place, with the same sides and cut-outs. */
#ifndef RST_RENDER_PICKING_H
#define RST_RENDER_PICKING_H

#include "render/view.h"

#include <rastrum/pick.h>

/* The BVH of a draw list, scaled so that the scene fits the unit sphere. All zeros is empty. */
typedef struct rst_picker {
    rst_bvh *bvh;
    uint64_t serial;
    bool two_sided;
} rst_picker;

/* The list must be measured, and the resources of RST_PASS_GBUFFER loaded. */
rst_result rst_picker_pick(rst_picker *picker, const rst_scene_view *view, size_t count,
                           const rst_vec2 *pixels, rst_frame_hit *hits);

#endif
