/* Cuts a large picture into regions, so that what the passes keep for each pixel has a bound.
 *
 * A region is drawn as a frame of its own, through a cropped camera and into scratch memory. It
 * overlaps its neighbours by as far as a pass looks around a pixel, and only its own pixels are
 * copied out. Most pictures are a single region, and are drawn straight into their arrays. */
#ifndef RST_RENDER_REGIONS_H
#define RST_RENDER_REGIONS_H

#include "base/common.h"

#include <rastrum/state.h>

typedef struct rst_regions {
    int32_t width, height; /* of the picture */
    int32_t overlap;
    int32_t step_x, step_y; /* the size of a region's own pixels */
    int32_t columns, count;
} rst_regions;

typedef struct rst_region {
    rst_rect own, drawn; /* the second has the overlap */
} rst_region;

/* With its overlap, no region is wider or higher than `most_side`. */
rst_regions rst_cut_regions(int32_t width, int32_t height, int32_t overlap, int32_t most_side);

rst_region rst_region_at(const rst_regions *regions, int32_t index);

#endif
