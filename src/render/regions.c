#include "render/regions.h"

enum {
    ALIGNMENT = 64,   /* of a region's own pixels: a tile of the raster device */
    DITHER_PERIOD = 4 /* of alpha to coverage, whose pattern must not shift between regions */
};

static int32_t divide_up(int32_t length, int32_t by)
{
    return (length + by - 1) / by;
}

/* As few steps as there can be, and about equal. */
static int32_t find_step(int32_t length, int32_t overlap, int32_t most_side)
{
    const int32_t most = RST_MAX((most_side - 2 * overlap) / ALIGNMENT, 1) * ALIGNMENT;
    return length <= most_side
               ? length
               : divide_up(divide_up(length, divide_up(length, most)), ALIGNMENT) * ALIGNMENT;
}

rst_regions rst_cut_regions(int32_t width, int32_t height, int32_t overlap, int32_t most_side)
{
    overlap = divide_up(overlap, DITHER_PERIOD) * DITHER_PERIOD;
    rst_regions regions = {width, height, overlap, find_step(width, overlap, most_side),
                           find_step(height, overlap, most_side)};
    regions.columns = divide_up(width, regions.step_x);
    regions.count = regions.columns * divide_up(height, regions.step_y);
    return regions;
}

static rst_rect widen(const rst_regions *regions, rst_rect area, int32_t by)
{
    return (rst_rect){RST_MAX(area.left - by, 0), RST_MAX(area.top - by, 0),
                      RST_MIN(area.right + by, regions->width),
                      RST_MIN(area.bottom + by, regions->height)};
}

rst_region rst_region_at(const rst_regions *regions, int32_t index)
{
    const int32_t left = index % regions->columns * regions->step_x,
                  top = index / regions->columns * regions->step_y;
    const rst_rect own = {left, top, left + regions->step_x, top + regions->step_y};
    return (rst_region){widen(regions, own, 0), widen(regions, own, regions->overlap)};
}
