/* Each id's box and area. Runs of pixels are gathered, and merged by sorting when they pile up. */
#include "image/image.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 1024
};

typedef struct region_list {
    rst_region *regions;
    size_t count, capacity;
} region_list;

static int by_id(const void *a, const void *b)
{
    const uint32_t first = ((const rst_region *)a)->id, second = ((const rst_region *)b)->id;
    return (first > second) - (first < second);
}

static rst_region join(rst_region a, rst_region b)
{
    const int32_t x = RST_MIN(a.x, b.x), y = RST_MIN(a.y, b.y);
    return (rst_region){a.id,
                        x,
                        y,
                        RST_MAX(a.x + a.width, b.x + b.width) - x,
                        RST_MAX(a.y + a.height, b.y + b.height) - y,
                        a.area + b.area};
}

static void merge(region_list *list)
{
    rst_region *regions = list->regions;
    qsort(regions, list->count, sizeof *regions, by_id);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const bool is_same = kept && regions[kept - 1].id == regions[i].id;
        kept += !is_same;
        regions[kept - 1] = is_same ? join(regions[kept - 1], regions[i]) : regions[i];
    }
    list->count = kept;
}

static bool add_run(const rst_context *ctx, region_list *list, rst_region run)
{
    if (list->count == list->capacity) {
        merge(list);
        if (list->count > list->capacity / 2) {
            rst_region *larger = rst_alloc(ctx, 2 * list->capacity, sizeof *larger);
            if (!larger) {
                return false;
            }
            memcpy(larger, list->regions, list->count * sizeof *larger);
            rst_free(ctx, list->regions);
            *list = (region_list){larger, list->count, 2 * list->capacity};
        }
    }
    list->regions[list->count++] = run;
    return true;
}

rst_result rst_find_regions(rst_context *ctx, const uint32_t *ids, int32_t width, int32_t height,
                            rst_region **out, size_t *count)
{
    RST_REQUIRE(ctx, out && count, "out or count is NULL");
    *out = NULL;
    *count = 0;
    RST_REQUIRE(ctx, ctx && ids && rst_size_is_valid(width, height),
                "ctx, ids or the size is not valid");
    region_list list = {rst_alloc(ctx, FIRST_CAPACITY, sizeof(rst_region)), 0, FIRST_CAPACITY};
    bool added = list.regions != NULL;
    for (int32_t y = 0; added && y < height; y++, ids += width) {
        for (int32_t x = 0, end = 0; added && x < width; x = end) {
            while (end < width && ids[end] == ids[x]) {
                end++;
            }
            const rst_region run = {ids[x], x, y, end - x, 1, (uint32_t)(end - x)};
            added = !run.id || add_run(ctx, &list, run);
        }
    }
    if (!added) {
        rst_free(ctx, list.regions);
        return rst_out_of_memory(ctx);
    }
    merge(&list);
    *out = list.regions;
    *count = list.count;
    return RST_OK;
}
