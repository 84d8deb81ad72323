/* Finds the triangles of a batch of fragments, and where each fragment lies in its own. */
#include "raster/interpolate.h"

RST_INLINE void find_groups(const raster_tile *tile, size_t vector_count, bool with_triangles,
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
                if (with_triangles) {
                    group->triangles[lane] = tile->triangles[(uint32_t)numbers[lane]];
                }
            }
        }
        out->groups[count - 1].end = i + 1;
        out->group_of[i] = (uint8_t)(count - 1);
    }
    out->vector_count = vector_count;
    out->group_count = count;
}

void RST_KERNEL(rst_group_fragments)(const raster_tile *tile, size_t vector_count,
                                     bool with_triangles, fragment_locations *out)
{
    if (with_triangles) {
        find_groups(tile, vector_count, true, out);
    } else {
        find_groups(tile, vector_count, false, out);
    }
}

RST_INLINE void locate(const raster_tile *tile, bool multisampled, bool affine,
                       fragment_locations *out)
{
    const size_t count = out->vector_count;
    vfloat per_total[BATCH_VECTORS];
    for (size_t i = 0; affine && i < out->group_count; i++) {
        per_total[i] = 1.0f / out->groups[i].planes.total_at_corner;
    }
    for (size_t i = 0; i < count; i++) {
        const size_t group = out->group_of[i];
        const vplanes *planes = &out->groups[group].planes;
        const vpoint offset =
            find_offset(planes, vi_load(tile->fragments.pixel + i * RST_LANES), multisampled);
        out->per_total[i] = affine ? per_total[group] : 1.0f / total_weight(planes, offset);
        out->offsets[i] = offset;
    }
}

void RST_KERNEL(rst_locate_fragments)(const raster_tile *tile, const raster_state *state,
                                      bool affine, fragment_locations *out)
{
    if (tile->target->samples > 1 && !(state->given.flags & RST_STATE_SHADE_AT_CENTER)) {
        locate(tile, true, false, out);
    } else if (affine) {
        locate(tile, false, true, out);
    } else {
        locate(tile, false, false, out);
    }
}
