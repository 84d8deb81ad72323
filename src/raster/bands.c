/* Draws a pass in bands of rows, when neither its triangles nor its samples fit in memory.
 *
 * That takes a pass whose draws all come at its end, so that they can be run again. Each band is a
 * pass of its own over fewer pixels, and bins only what touches them. A pixel depends on nothing
 * but the triangles over it, so the result has the same bits. The first band is the whole area;
 * when one overflows, it starts again with fewer rows. */
#include "raster/raster.h"

static size_t state_count(const raster_device *raster)
{
    return raster->states.size / sizeof(raster_state);
}

static raster_bands survey_pass(const raster_device *raster)
{
    const rst_clear *clear = &raster->pass.clear;
    raster_bands bands = {.may_redraw =
                              !clear->keep_color && !clear->keep_depth && !clear->keep_stencil};
    for (uint32_t i = 0; i < state_count(raster); i++) {
        const rst_state *state = &raster_state_at(raster, i)->given;
        bands.sorts |= (state->flags & RST_STATE_SORT_FRAGMENTS) != 0;
        bands.may_redraw &= !state->passed_samples;
    }
    return bands;
}

/* The states hold the area as their scissor. */
static rst_result begin_band(raster_device *raster, rst_rect area)
{
    const size_t count = state_count(raster);
    rst_pass pass = raster->pass;
    pass.area = area;
    RST_TRY(rst_raster_begin(raster, &pass));
    for (uint32_t i = 0; i < count; i++) {
        const rst_state state = raster_state_at(raster, i)->given;
        RST_TRY(rst_raster_add_state(raster, &state));
    }
    return RST_OK;
}

/* `done` is the part of the draws that fitted. */
static int32_t fewer_rows(const raster_device *raster, double done)
{
    const int32_t rows = raster->pass.area.bottom - raster->pass.area.top;
    const int32_t by_triangles = (int32_t)(rows * RST_CLAMP(0.75 * done, 0.125, 0.5));
    const uint64_t tile_rows = (uint64_t)(raster->tiles.bottom - raster->tiles.top);
    const uint64_t spill = raster->bands.sorts ? 0 : rst_raster_spill_bytes(raster);
    const int32_t by_samples =
        spill > WORKING_BYTES ? (int32_t)(tile_rows * WORKING_BYTES / spill) * TILE_SIZE : 0;
    return RST_CLAMP(RST_MAX(by_triangles, by_samples), 1, RST_MAX(rows - 1, 1));
}

/* A band ends with a row of tiles, if it reaches the end of any. */
static int32_t band_bottom(int32_t top, int32_t rows, int32_t last)
{
    const int32_t aligned = (top + rows) / TILE_SIZE * TILE_SIZE;
    return top + rows >= last ? last : aligned > top ? aligned : top + rows;
}

rst_result rst_raster_run_pass(rst_device *device, const rst_job *job)
{
    raster_device *raster = device->desc.user;
    raster_bands *bands = &raster->bands;
    if (raster->spills) { /* it has been flushed */
        return rst_device_run(device, job);
    }
    const rst_rect whole = raster->pass.area;
    const raster_bands pass = survey_pass(raster);
    rst_rect band = whole;
    if (pass.sorts) {
        rst_raster_trim_samples(raster, SPARE_BYTES);
    }
    for (int32_t rows = whole.bottom - whole.top;;) {
        *bands = pass;
        bands->may_narrow = band.bottom - band.top > 1;
        device->next_order = 0;
        rst_result result = rst_device_run(device, job);
        const bool is_light = !raster->spills && raster->wave_used < WAVE_BYTES / 4;
        const bool is_binned = result == RST_OK;
        result = is_binned ? rst_raster_end(raster) : result;
        if (bands->overflowed) {
            rows = fewer_rows(raster, is_binned ? 1 : raster->end_order / (double)job->chunk_count);
        } else if (result != RST_OK || band.bottom == whole.bottom) {
            *bands = (raster_bands){.ended = is_binned};
            return result;
        } else {
            band.top = band.bottom;
            rows = is_light ? RST_MIN(2 * rows, RST_MAX_SIZE) : rows;
        }
        band.bottom = band_bottom(band.top, rows, whole.bottom);
        RST_TRY(begin_band(raster, band));
    }
}
