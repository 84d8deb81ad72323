/* Draws lists of triangles on all threads. Each thread takes a band of rows and draws into it, in
 * the list's order, whatever overlaps it. Tiles would move the left ends of spans, from which
 * low-res groups and texture blocks are counted. */
#include "palette/rasterizer.h"

#include <stdatomic.h>

enum {
    MAX_TRIANGLES = 1 << 29,
    PREPASS_CHUNK = 4096, /* triangles in a task of the first pass */
    SMEAR_RUN = 256,      /* triangles drawn whole from a smear on, as more are likely to follow */
    Y_RANGE_PADDING = 16,
    MIN_PARALLEL_ROWS = 4096, /* fewer spans take less time than waking a thread */
    BAND_BYTES = 512 * 1024,  /* stays in a core's own cache */
    BANDS_PER_THREAD = 4,
    MIN_BAND_ROWS = 8
};

typedef struct batch {
    const rst_palette *palette;
    const palette_batch_kernels *kernels;
    const rst_palette_triangle *triangles;
    palette_y_range *y_ranges;
    uint32_t count;
    atomic_bool invalid, smears;
    atomic_ullong rows; /* of all triangles together */

    uint32_t first, end; /* the triangles being drawn */
    int32_t band_rows;
} batch;

static bool smears(const rst_palette_triangle *triangle)
{
    return triangle->alpha == RST_PALETTE_SMEAR && triangle->fill <= RST_PALETTE_FLAT_RGB;
}

/* Checks a chunk of triangles, and notes the rows of each. */
static void measure_triangles(void *argument, size_t chunk, int worker)
{
    (void)worker;
    batch *job = argument;
    const rst_palette_triangle *triangles = job->triangles;
    palette_y_range *y_ranges = job->y_ranges;
    int32_t height = job->palette->target.height;
    size_t end = RST_MIN((chunk + 1) * PREPASS_CHUNK, job->count);
    uint32_t rows = 0;
    for (size_t i = chunk * PREPASS_CHUNK; i < end; i++) {
        const int32_t *y = triangles[i].y;
        int32_t top = RST_MIN(RST_MIN(y[0], y[1]), y[2]);
        int32_t bottom = RST_MAX(RST_MAX(y[0], y[1]), y[2]);
        top = RST_CLAMP(top, 0, height);
        bottom = RST_CLAMP(bottom, 0, height);
        y_ranges[i] = (palette_y_range){(uint16_t)top, (uint16_t)bottom};
        rows += (uint32_t)(bottom - top);
        if (RST_UNLIKELY(palette_triangle_error(&triangles[i]))) {
            atomic_store(&job->invalid, true);
        }
        if (RST_UNLIKELY(smears(&triangles[i]))) {
            atomic_store(&job->smears, true);
        }
    }
    atomic_fetch_add(&job->rows, rows);
}

static rst_result report_invalid_triangle(rst_context *ctx, const rst_palette_triangle *triangles)
{
    size_t i = 0;
    while (!palette_triangle_error(&triangles[i])) {
        i++;
    }
    return rst_fail(ctx, RST_ERR_ARGUMENT, "triangle %zu %s", i,
                    palette_triangle_error(&triangles[i]));
}

static void draw_band(void *argument, size_t band, int worker)
{
    (void)worker;
    const batch *job = argument;
    int32_t top = (int32_t)band * job->band_rows;
    palette_band rows = {top, RST_MIN(top + job->band_rows, job->palette->target.height)};
    job->kernels->draw_band(job->palette, job->triangles, job->y_ranges, job->first, job->end,
                            rows);
}

/* Draws the triangles from the last call's end up to `end`. */
static void draw_until(batch *job, uint32_t end, int32_t bands)
{
    int32_t height = job->palette->target.height;
    job->first = job->end;
    job->end = end;
    job->band_rows = (height + bands - 1) / bands;
    if (job->first < job->end) {
        size_t tasks = (size_t)((height + job->band_rows - 1) / job->band_rows);
        rst_parallel_for(job->palette->ctx, tasks, draw_band, job);
    }
}

static int32_t count_bands(const batch *job)
{
    const palette_target *target = &job->palette->target;
    if (atomic_load(&job->rows) < MIN_PARALLEL_ROWS) {
        return 1;
    }
    int32_t threads = rst_context_threads(job->palette->ctx);
    int32_t for_cache = target->width * target->height / (BAND_BYTES / 4) + 1;
    int32_t for_threads = threads > 1 ? threads * BANDS_PER_THREAD : 1;
    return RST_MIN(RST_MAX(for_cache, for_threads), target->height / MIN_BAND_ROWS + 1);
}

/* In the buffer's last column a smear reads the next row, which another band may own, so a
 * smear is never cut into bands. */
static void draw_batch(batch *job)
{
    int32_t bands = count_bands(job);
    for (uint32_t i = 0; bands > 1 && atomic_load(&job->smears) && i < job->count; i++) {
        if (smears(&job->triangles[i])) {
            draw_until(job, i, bands);
            draw_until(job, RST_MIN(i + SMEAR_RUN, job->count), 1);
            i = job->end - 1;
        }
    }
    draw_until(job, job->count, bands);
}

rst_result rst_palette_draw_triangles(rst_palette *palette, const rst_palette_triangle *triangles,
                                      size_t count)
{
    PALETTE_REQUIRE(palette);
    rst_context *ctx = palette->ctx;
    RST_REQUIRE(ctx, triangles || count == 0, "there are no triangles");
    if (count > MAX_TRIANGLES) {
        return rst_fail(ctx, RST_ERR_LIMIT, "%zu triangles are more than the %d of one batch",
                        count, MAX_TRIANGLES);
    }
    if (!rst_buffer_reserve(ctx, &palette->y_ranges,
                            (count + Y_RANGE_PADDING) * sizeof(palette_y_range))) {
        return rst_out_of_memory(ctx);
    }
    batch job = {.palette = palette,
                 .kernels = RST_SELECT_KERNELS(rst_palette_batches, rst_context_isa(ctx)),
                 .triangles = triangles,
                 .y_ranges = palette->y_ranges.data,
                 .count = (uint32_t)count};
    memset(job.y_ranges + count, 0, Y_RANGE_PADDING * sizeof(palette_y_range));
    rst_parallel_for(ctx, (count + PREPASS_CHUNK - 1) / PREPASS_CHUNK, measure_triangles, &job);
    if (atomic_load(&job.invalid)) {
        return report_invalid_triangle(ctx, triangles);
    }
    if (atomic_load(&job.rows) > 0) {
        draw_batch(&job);
    }
    return RST_OK;
}
