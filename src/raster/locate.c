/* Finds the triangles of a batch of fragments, and where each fragment lies in its own. */
#include "raster/interpolate.h"

void RST_KERNEL(rst_group_fragments)(const raster_tile *tile, size_t vector_count,
                                     fragment_locations *out)
{
    size_t count = 0;
    int32_t previous = -1; /* the triangle of the last vector, if it had only one */
    for (uint32_t i = 0; i < vector_count; i++) {
        const int32_t *numbers = tile->fragments.triangle + i * RST_LANES;
        if (!vm_all(vi_equal(vi_load(numbers), vi_splat(previous)))) {
            fragment_group *group = &out->groups[count++];
            group->first = i;
            group->shared = vm_all(vi_equal(vi_load(numbers), vi_splat(numbers[0])));
            previous = group->shared ? numbers[0] : -1;
            RST_UNROLL
            for (size_t lane = 0; lane < RST_LANES; lane++) {
                group->triangles[lane] = tile->triangles[(uint32_t)numbers[lane]];
            }
        }
        out->groups[count - 1].end = i + 1;
        out->group_of[i] = (uint8_t)(count - 1);
    }
    out->vector_count = vector_count;
    out->group_count = count;
}

RST_INLINE void locate(const raster_tile *tile, bool multisampled, fragment_locations *out)
{
    for (size_t i = 0, count = out->vector_count; i < count; i++) {
        const vplanes *planes = &out->groups[out->group_of[i]].planes;
        const vpoint offset =
            find_offset(planes, vi_load(tile->fragments.pixel + i * RST_LANES), multisampled);
        out->per_total[i] = 1.0f / total_weight(planes, offset);
        out->offsets[i] = offset;
    }
}

void RST_KERNEL(rst_locate_fragments)(const raster_tile *tile, const raster_state *state,
                                      size_t vector_count, fragment_locations *out)
{
    RST_KERNEL(rst_group_fragments)(tile, vector_count, out);
    for (size_t g = 0; g < out->group_count; g++) {
        vcorners corners;
        load_group_corners(&corners, tile, &out->groups[g], 0, 4);
        out->groups[g].planes = find_planes(tile, &corners);
    }
    if (tile->target->samples > 1 && !extrapolates(tile, state)) {
        locate(tile, true, out);
    } else {
        locate(tile, false, out);
    }
}
