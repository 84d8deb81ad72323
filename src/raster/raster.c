/* The raster device: its memory, passes and waves. */
#include "raster/raster.h"

#include "base/parallel.h"

/* A wave starts small and grows with the frames that it sees, up to the usual limit. It goes
 * further only for a single chunk that does not fit. */
#define USUAL_WAVE_LIMIT ((size_t)64 << 20)
#define WAVE_LIMIT ((size_t)1 << 31)

enum {
    BYTES_PER_PRIMITIVE = 96,
    WAVE_GROWTH = 4
};

static size_t tile_count(const raster_device *raster)
{
    return (size_t)raster->tiles_across * raster->tiles_down;
}

static bool wave_is_empty(const raster_device *raster)
{
    return raster->wave_used <= SEGMENT_BYTES;
}

static void empty_wave(raster_device *raster)
{
    raster->wave_used = SEGMENT_BYTES; /* offset 0 means none */
    for (int i = 0; i < raster->worker_count; i++) {
        raster_worker *worker = &raster->workers[i];
        /* A worker that made no entries has nothing to clear. */
        if (worker->segment_page.end) {
            memset(worker->bins, 0, tile_count(raster) * sizeof *worker->bins);
        }
        worker->vertex_page = worker->segment_page = (raster_page){0};
    }
}

static rst_result grow_wave(raster_device *raster, size_t bytes)
{
    if (bytes <= raster->wave_bytes) {
        return RST_OK;
    }
    rst_free(raster->ctx, raster->wave);
    raster->wave = rst_alloc(raster->ctx, bytes, 1);
    raster->wave_bytes = raster->wave ? bytes : 0;
    return raster->wave ? RST_OK : rst_out_of_memory(raster->ctx);
}

static void draw_tile(void *argument, size_t index, int worker)
{
    const raster_device *raster = argument;
    size_t across = (size_t)(raster->tiles.right - raster->tiles.left);
    size_t column = raster->tiles.left + index % across;
    size_t row = raster->tiles.top + index / across;
    raster->kernels->draw_tile(raster->workers[worker].tile_scratch,
                               row * raster->tiles_across + column);
}

static void draw_wave(raster_device *raster, uint32_t end_order)
{
    rst_rect tiles = raster->tiles;
    raster->end_order = end_order;
    rst_parallel_ranges(raster->ctx,
                        (size_t)(tiles.right - tiles.left) * (tiles.bottom - tiles.top), draw_tile,
                        raster);
    raster->pass.clear.keep_color = raster->pass.clear.keep_depth = true;
    empty_wave(raster);
}

static rst_result expect(void *user, size_t primitives)
{
    raster_device *raster = user;
    size_t overhead = (tile_count(raster) * SEGMENT_BYTES + 4 * PAGE_BYTES) * raster->worker_count;
    size_t bytes = overhead + RST_MIN(primitives, USUAL_WAVE_LIMIT / 32) * BYTES_PER_PRIMITIVE;
    return wave_is_empty(raster) ? grow_wave(raster, RST_MIN(bytes, USUAL_WAVE_LIMIT)) : RST_OK;
}

static rst_result drain(void *user, uint32_t end_order, bool starved)
{
    raster_device *raster = user;
    draw_wave(raster, end_order);
    if (starved && raster->wave_bytes >= WAVE_LIMIT) {
        return rst_fail(raster->ctx, RST_ERR_LIMIT,
                        "a draw has too many triangles that each cover thousands of tiles");
    }
    size_t limit = starved ? WAVE_LIMIT : USUAL_WAVE_LIMIT;
    return grow_wave(raster, RST_MIN(raster->wave_bytes, limit / WAVE_GROWTH) * WAVE_GROWTH);
}

static rst_result add_state(void *user, const rst_state *state)
{
    raster_device *raster = user;
    const rst_texture *target = raster->desc.texture;
    RST_REQUIRE(raster->ctx,
                !target ||
                    (state->stages[0].texture != target && state->stages[1].texture != target),
                "a pass cannot sample the texture that it draws into");
    raster_state *compiled = rst_buffer_push(raster->ctx, &raster->states, sizeof *compiled);
    if (!compiled) {
        return rst_out_of_memory(raster->ctx);
    }
    *compiled = rst_raster_compile(raster, state);
    return RST_OK;
}

static rst_result begin(void *user, const rst_pass *pass)
{
    raster_device *raster = user;
    RST_REQUIRE(raster->ctx, !raster->desc.transient || !pass->clear.keep_depth,
                "a pass cannot keep the depth of a transient target");
    /* Whether an earlier pass left samples behind depends on its waves, and must not show. */
    for (size_t i = 0; raster_drops_colors(raster) && i < tile_count(raster); i++) {
        raster->contents[i].color_is_clear = true;
    }
    raster->pass = *pass;
    raster->tiles = (rst_rect){pass->area.left >> TILE_SHIFT, pass->area.top >> TILE_SHIFT,
                               (pass->area.right + TILE_SIZE - 1) >> TILE_SHIFT,
                               (pass->area.bottom + TILE_SIZE - 1) >> TILE_SHIFT};
    raster->states.size = 0;
    return RST_OK;
}

static rst_result end(void *user)
{
    raster_device *raster = user;
    draw_wave(raster, LAST_WAVE);
    if (raster->desc.texture) {
        rst_texture_refresh(raster->desc.texture);
    }
    return RST_OK;
}

/* Batches come through `waves` instead. */
static rst_result refuse_batch(void *user, const rst_batch *batch)
{
    (void)user;
    (void)batch;
    return RST_ERR_UNSUPPORTED;
}

static void destroy(void *user)
{
    raster_device *raster = user;
    rst_context *ctx = raster->ctx;
    for (int i = 0; raster->workers && i < raster->worker_count; i++) {
        rst_free(ctx, raster->workers[i].bins);
        rst_free(ctx, raster->workers[i].bin_scratch);
        rst_free(ctx, raster->workers[i].tile_scratch);
    }
    rst_free(ctx, raster->workers);
    rst_free(ctx, raster->contents);
    rst_free(ctx, raster->depths);
    rst_free(ctx, raster->colors);
    rst_free(ctx, raster->outputs);
    rst_free(ctx, raster->wave);
    rst_buffer_free(ctx, &raster->states);
    rst_free(ctx, raster);
}

static rst_result complete_desc(rst_context *ctx, rst_raster_desc *desc)
{
    if (desc->texture) {
        RST_REQUIRE(ctx, !desc->pixels && !desc->width && !desc->height,
                    "a raster device takes a texture or pixels, not both");
        texture_image image = rst_texture_image(desc->texture, 0);
        desc->width = image.width;
        desc->height = image.height;
        desc->pixels = image.texels;
        desc->row_bytes = (ptrdiff_t)(image.pitch * sizeof *image.texels);
        desc->format = RST_FORMAT_BGRA8;
    }
    RST_REQUIRE(ctx, rst_size_is_valid(desc->width, desc->height),
                "a target is %d by %d pixels; each side must be from 1 to %d", desc->width,
                desc->height, RST_MAX_SIZE);
    RST_REQUIRE(ctx, desc->pixels, "a raster device needs pixels or a texture to draw into");
    ptrdiff_t row_bytes = (ptrdiff_t)desc->width * 4;
    desc->row_bytes = desc->row_bytes ? desc->row_bytes : row_bytes;
    RST_REQUIRE(ctx, desc->row_bytes >= row_bytes || desc->row_bytes <= -row_bytes,
                "a target's row_bytes is %td, but its rows take %td", desc->row_bytes, row_bytes);
    RST_REQUIRE(ctx, desc->format == RST_FORMAT_RGBA8 || desc->format == RST_FORMAT_BGRA8,
                "a target's format must be RST_FORMAT_RGBA8 or RST_FORMAT_BGRA8");
    desc->samples = desc->samples ? desc->samples : 1;
    RST_REQUIRE(ctx, desc->samples == 1 || desc->samples == 4,
                "a target has %d samples; it must have 1 or 4", desc->samples);
    RST_REQUIRE(ctx, desc->planes < 2 * RST_PLANE_EXTRA, "a target's planes have an unknown bit");
    return RST_OK;
}

static int add_outputs(raster_device *raster, rst_plane plane, int count)
{
    if (!(raster->desc.planes & plane)) {
        return -1;
    }
    raster->output_count += count;
    return raster->output_count - count;
}

static bool allocate_samples(raster_device *raster)
{
    const size_t plane_bytes = TILE_PIXELS * sizeof(uint32_t);
    size_t tiles = tile_count(raster);
    size_t color_planes = (size_t)raster->desc.samples * raster->color_words;
    raster->contents = rst_alloc(raster->ctx, tiles, sizeof *raster->contents);
    raster->depths = rst_alloc(raster->ctx, tiles, raster->samples * plane_bytes);
    raster->outputs = rst_alloc(raster->ctx, tiles, raster->output_count * plane_bytes);
    if (color_planes > 1) {
        raster->colors = rst_alloc(raster->ctx, tiles, color_planes * plane_bytes);
    }
    for (size_t i = 0; raster->contents && i < tiles; i++) {
        raster->contents[i] =
            (tile_contents){.depth_is_clear = true, .color_is_clear = true, .depth = 1};
    }
    return raster->contents && raster->depths && raster->outputs &&
           (raster->colors || color_planes == 1);
}

static bool allocate_workers(raster_device *raster, const rst_bin_kernels *binning)
{
    raster->workers = rst_alloc_zeroed(raster->ctx, raster->worker_count, sizeof *raster->workers);
    for (int i = 0; raster->workers && i < raster->worker_count; i++) {
        raster_worker *worker = &raster->workers[i];
        worker->bins = rst_alloc_zeroed(raster->ctx, tile_count(raster), sizeof *worker->bins);
        worker->bin_scratch = rst_alloc(raster->ctx, 1, binning->scratch_bytes);
        worker->tile_scratch = rst_alloc(raster->ctx, 1, raster->kernels->tile_scratch_bytes);
        if (!worker->bins || !worker->bin_scratch || !worker->tile_scratch) {
            return false;
        }
        raster->kernels->prepare_worker(raster, worker->tile_scratch);
    }
    return raster->workers != NULL;
}

static raster_device *allocate_raster(rst_context *ctx, const rst_raster_desc *desc)
{
    raster_device *raster = rst_alloc(ctx, 1, sizeof *raster);
    if (!raster) {
        return NULL;
    }
    const rst_bin_kernels *binning = RST_SELECT_KERNELS(rst_bin, rst_context_isa(ctx));
    *raster = (raster_device){
        .ctx = ctx,
        .desc = *desc,
        .kernels = RST_SELECT_KERNELS(rst_raster, rst_context_isa(ctx)),
        .waves = {add_state, expect, binning->submit, drain},
        .tiles_across = (desc->width + TILE_SIZE - 1) >> TILE_SHIFT,
        .tiles_down = (desc->height + TILE_SIZE - 1) >> TILE_SHIFT,
        .samples = desc->samples > 1 && desc->planes ? MAX_SAMPLES : desc->samples,
        .color_words = desc->linear ? 2 : 1,
        .worker_count = rst_context_threads(ctx),
        .wave_used = SEGMENT_BYTES,
    };
    raster->distance_output = add_outputs(raster, RST_PLANE_DISTANCE, 1);
    raster->id_output = add_outputs(raster, RST_PLANE_ID, 1);
    raster->extra_output = add_outputs(raster, RST_PLANE_EXTRA, RST_EXTRA_OUTPUTS);
    if (!allocate_samples(raster) || !allocate_workers(raster, binning)) {
        destroy(raster);
        return NULL;
    }
    return raster;
}

rst_result rst_raster_create(rst_context *ctx, const rst_raster_desc *desc, rst_device **out)
{
    RST_REQUIRE(ctx, out, "rst_raster_create needs a place for the device");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && desc, "a raster device needs a context and a description");
    rst_raster_desc completed = *desc;
    RST_TRY(complete_desc(ctx, &completed));
    raster_device *raster = allocate_raster(ctx, &completed);
    if (!raster) {
        return rst_out_of_memory(ctx);
    }
    rst_device_desc device = {.width = completed.width,
                              .height = completed.height,
                              .guard_band = {GUARD_LOW, GUARD_LOW, GUARD_HIGH, GUARD_HIGH},
                              .user = raster,
                              .begin = begin,
                              .draw = refuse_batch,
                              .end = end,
                              .destroy = destroy};
    rst_result result = rst_device_create(ctx, &device, out);
    if (result != RST_OK) {
        destroy(raster);
        return result;
    }
    (*out)->waves = &raster->waves;
    return RST_OK;
}

rst_result rst_raster_set_pixels(rst_device *device, void *pixels)
{
    RST_REQUIRE(NULL, device, "device is NULL");
    RST_REQUIRE(device->ctx, device->waves && pixels,
                "rst_raster_set_pixels needs a raster device and pixels");
    RST_REQUIRE(device->ctx, !device->owner, "the pixels cannot be changed during a pass");
    raster_device *raster = device->desc.user;
    RST_REQUIRE(device->ctx, !raster->desc.texture, "the device draws into a texture");
    raster->desc.pixels = pixels;
    return RST_OK;
}
