/* Finds what a frame shows at a place, with the same sides and cut-outs. */
#ifndef RST_RENDER_PICKING_H
#define RST_RENDER_PICKING_H

#include "render/framing.h"

#include <rastrum/pick.h>

/* The BVH of a draw list, in normalized space. All zeros is empty. */
typedef struct rst_picker {
    rst_bvh *bvh;
    uint64_t serial;
    bool two_sided;
} rst_picker;

/* The resources of RST_PASS_SURFACE must be loaded. */
rst_result rst_picker_pick(rst_picker *picker, const rst_scene_view *view, size_t count,
                           const rst_vec2 *pixels, rst_frame_hit *hits);

#endif
