/* The planes beside colour, depth and stencil: their values for a batch of fragments. */
#include "raster/depth_plane.h"
#include "raster/interpolate.h"

/* A word of the vertices that is linear on the screen, at the pixels' centres. */
RST_INLINE vfloat surface_value(const raster_tile *tile, const vcorners *corners, size_t word,
                                vint pixels)
{
    vcorner_values values;
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        values.x[k] = corners->words[k][WORD_X];
        values.y[k] = corners->words[k][WORD_Y];
        values.value[k] = corners->words[k][word];
    }
    snap_slivers(&values, tile->raster->pass.snapped_depth);
    const vpoint position = pixel_position(pixels);
    return solve_plane(&values, (position.x + tile->origin[0]) * SUBPIXELS,
                       (position.y + tile->origin[1]) * SUBPIXELS)
        .value;
}

RST_INLINE vfloat surface_distance(const raster_tile *tile, const vcorners *corners, vint pixels)
{
    if (tile->raster->pass.snapped_depth) {
        const vplanes planes = find_planes(tile, corners);
        const vpoint offset = find_offset(&planes, pixels, tile->target->samples > 1);
        return distance_from_total(planes.area, total_weight(&planes, offset));
    }
    return vf_max(1.0f / surface_value(tile, corners, WORD_RHW, pixels), vf_splat(0));
}

static void find_depths(raster_tile *tile)
{
    const raster_target *target = tile->target;
    tile_fragments *fragments = &tile->fragments;
    fragment_locations locations;
    RST_KERNEL(rst_group_fragments)
    (tile, (fragments->count + RST_LANES - 1) / RST_LANES, &locations);
    for (size_t g = 0; g < locations.group_count; g++) {
        const fragment_group *group = &locations.groups[g];
        vcorners corners;
        load_group_corners(&corners, tile, group, 0, 4);
        for (size_t i = group->first * RST_LANES; i < group->end * RST_LANES; i += RST_LANES) {
            const vint pixels = vi_load(fragments->pixel + i);
            if (target->distance_output >= 0) {
                vf_store(fragments->outputs[target->distance_output] + i,
                         surface_distance(tile, &corners, pixels));
            }
            if (target->surface_z_output >= 0) {
                vf_store(fragments->outputs[target->surface_z_output] + i,
                         surface_value(tile, &corners, WORD_Z, pixels));
            }
        }
    }
}

void RST_KERNEL(rst_tile_find_ids)(const raster_tile *tile, void *ids)
{
    const tile_fragments *fragments = &tile->fragments;
    for (size_t i = 0; i < rst_round_up(fragments->count, 16); i += RST_LANES) {
        vaddresses from = {tile->object_ids, sizeof(uint32_t),
                           (const uint32_t *)fragments->triangle + i, 1};
        vi_store((uint32_t *)ids + i, vi_load_each(from));
    }
}

void RST_KERNEL(rst_tile_write_outputs)(raster_tile *tile, const tile_span *spans, size_t count)
{
    const raster_target *target = tile->target;
    tile_fragments *fragments = &tile->fragments;
    if (target->distance_output >= 0 || target->surface_z_output >= 0) {
        find_depths(tile);
    }
    if (target->id_output >= 0) {
        RST_KERNEL(rst_tile_find_ids)(tile, fragments->outputs[target->id_output]);
    }
    const size_t output_count = (size_t)target->output_count;
    const size_t center = (size_t)target->samples - 1;
    size_t at = 0;
    for (const tile_span *span = spans; span < spans + count; span++) {
        const uint32_t bits = span->lanes;
        const vmask lanes = vm_from_bits(span->samples[center]);
        vint *stored = &tile->outputs[span->block * output_count];
        for (size_t k = 0; k < output_count; k++) {
            stored[k] =
                vi_select(lanes, vi_expand(vi_load(fragments->outputs[k] + at), bits), stored[k]);
        }
        at += (size_t)__builtin_popcount(bits);
    }
}
