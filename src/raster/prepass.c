/* A depth prepass within the tile.
 *
 * Games draw the sky first, and follow each wall with blended layers. Every such layer makes the
 * tile shade what is waiting, though much of it is painted over later. So the opaque triangles that
 * are still to come write their depths first. They pass LESS_EQUAL again when their turn comes, and
 * any test that now ends differently is at a sample that one of them will replace. The picture is
 * therefore the same, as long as all that write depth also replace the colour. */
#include "raster/tile.h"

static bool allows_prepass(const tile_run *run, const raster_state *first_writer)
{
    const raster_state *state = run->state;
    const uint32_t nearer = state->greater_is_nearer ? PASS_GREATER : PASS_LESS;
    if (state->coverage.features & COVER_EXTENDED || run->uniforms == &rst_raster_clear_mark) {
        return false;
    }
    return !state->coverage.depth_writes ||
           (state->coverage.depth_passes == (nearer | PASS_EQUAL) &&
            state->greater_is_nearer == first_writer->greater_is_nearer &&
            (run->shading == SHADE_DEFERRED ||
             (run->shading == SHADE_LATE_Z && state->always_replaces)));
}

static void write_depths(raster_tile *tile, const tile_run *run, const raster_entry *entry)
{
    if (!tile->run.state || run->parallelograms != tile->run.parallelograms ||
        (run->state != tile->run.state &&
         !same_coverage(&run->state->coverage, &tile->run.state->coverage))) {
        RST_KERNEL(rst_tile_cover)(tile, tile->triangle_count);
        tile->run = (tile_run){run->state, NULL, SHADE_NEVER, run->parallelograms};
        RST_KERNEL(rst_tile_open_buffers)(tile, run->state);
    }
    memcpy(&tile->triangles[tile->triangle_count++], entry, sizeof *entry);
}

void RST_KERNEL(rst_tile_prepass)(raster_tile *tile, const raster_entry *entries, size_t count)
{
    const raster_state *first_writer = NULL;
    bool has_shaded = false;
    for (const raster_entry *entry = entries; entry < entries + count; entry++) {
        const tile_run run = run_of(tile, header_at(tile, entry->header));
        const bool writes = run.state->coverage.depth_writes;
        first_writer = !first_writer && writes ? run.state : first_writer;
        if (!allows_prepass(&run, first_writer)) {
            break;
        }
        if (has_shaded && writes && run.shading == SHADE_DEFERRED) {
            write_depths(tile, &run, entry);
        }
        has_shaded |= shades_at_once(run.shading);
    }
    RST_KERNEL(rst_tile_cover)(tile, tile->triangle_count);
    tile->triangle_count = tile->covered_count = 0;
    tile->run = (tile_run){0};
}
