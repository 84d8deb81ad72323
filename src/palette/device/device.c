/* The palette device's memory, passes and waves. */
#include "palette/device/device.h"

#include <stdlib.h>

enum {
    MIN_BLOCKS = 16,
    MAX_BLOCKS = (16 << 20) / sizeof(triangle_block), /* unless one chunk needs more */
    ROW_PADDING = 32                                  /* a vector of pixels, of two samples each */
};

static size_t band_words(const palette_device *device)
{
    return 2 * (size_t)device->stride * BAND_ROWS;
}

static size_t bands_above(const palette_device *device, int32_t row)
{
    return (size_t)(row * device->scale + BAND_ROWS - 1) / BAND_ROWS;
}

static sample_band band_in(const palette_device *device, uint32_t *memory, size_t number)
{
    return (sample_band){(int32_t)number * BAND_ROWS, device->stride, memory,
                         (float *)memory + band_words(device) / 2};
}

static rst_result allocate_samples(palette_device *device)
{
    const size_t bands = bands_above(device, device->desc.height);
    const size_t words = band_words(device);
    device->samples = rst_alloc_zeroed(device->ctx, bands, words * sizeof(uint32_t));
    if (!device->samples) {
        return rst_out_of_memory(device->ctx);
    }
    for (size_t number = 0; !device->desc.transient && number < bands; number++) {
        float *depths = band_in(device, device->samples + number * words, number).depths;
        for (size_t i = 0; i < words / 2; i++) {
            depths[i] = 1;
        }
    }
    return RST_OK;
}

/* The wave must be empty. */
static rst_result reserve_blocks(palette_device *device, size_t count)
{
    if (count <= device->block_capacity) {
        return RST_OK;
    }
    rst_free(device->ctx, device->blocks);
    device->blocks = rst_alloc(device->ctx, count, sizeof(triangle_block) + sizeof(void *));
    device->block_capacity = device->blocks ? count : 0;
    if (!device->blocks) {
        return rst_out_of_memory(device->ctx);
    }
    device->ordered = (const triangle_block **)(device->blocks + count);
    return RST_OK;
}

static void empty_wave(palette_device *device)
{
    device->blocks_taken = 0;
    for (int i = 0; i < rst_context_threads(device->ctx); i++) {
        device->open_blocks[i] = NULL;
    }
}

/* A chunk takes its blocks one after the other, so their addresses order them. */
static int compare_blocks(const void *first, const void *second)
{
    const triangle_block *a = *(const triangle_block *const *)first;
    const triangle_block *b = *(const triangle_block *const *)second;
    return a->order != b->order ? (a->order < b->order ? -1 : 1) : (a > b) - (a < b);
}

static size_t first_band(const palette_device *device)
{
    return (size_t)(device->pass.area.top * device->scale / BAND_ROWS);
}

static void draw_band(void *argument, size_t index, int worker)
{
    const palette_device *device = argument;
    const size_t number = first_band(device) + index;
    const bool outlives_wave =
        !(device->desc.transient && device->is_first_wave && device->is_last_wave);
    uint32_t *memory = outlives_wave ? device->samples + number * band_words(device)
                                     : device->scratch + (size_t)worker * band_words(device);
    const sample_band band = band_in(device, memory, number);
    RST_SELECT_KERNELS(rst_palette_bands, rst_context_isa(device->ctx))->draw(device, &band);
}

static void draw_wave(palette_device *device, uint32_t end_order)
{
    const size_t taken = device->blocks_taken;
    device->ordered_count = 0;
    for (size_t i = 0; i < RST_MIN(taken, device->block_capacity); i++) {
        if (device->blocks[i].order < end_order) {
            device->ordered[device->ordered_count++] = &device->blocks[i];
        }
    }
    if (device->ordered_count > 1) {
        qsort((void *)device->ordered, device->ordered_count, sizeof(void *), compare_blocks);
    }
    rst_parallel_for(device->ctx,
                     bands_above(device, device->pass.area.bottom) - first_band(device), draw_band,
                     device);
    device->is_first_wave = false;
    empty_wave(device);
}

static rst_result expect(void *user, size_t primitives)
{
    palette_device *device = user;
    /* Twice as many: lines take two triangles, and each chunk leaves a block part empty. */
    const size_t blocks = MIN_BLOCKS + primitives / (BLOCK_TRIANGLES / 2);
    return device->blocks_taken ? RST_OK : reserve_blocks(device, RST_MIN(blocks, MAX_BLOCKS));
}

static rst_result drain(void *user, uint32_t end_order, bool starved)
{
    palette_device *device = user;
    if (!device->samples && allocate_samples(device) != RST_OK) {
        empty_wave(device);
        return RST_ERR_MEMORY;
    }
    draw_wave(device, end_order);
    const size_t doubled = 2 * device->block_capacity;
    return reserve_blocks(device, starved ? doubled : RST_MIN(doubled, MAX_BLOCKS));
}

static rst_result add_state(void *user, const rst_state *state)
{
    palette_device *device = user;
    palette_state compiled;
    RST_TRY(rst_palette_compile_state(device, state, &compiled));
    palette_state *kept = rst_buffer_push(device->ctx, &device->states, sizeof *kept);
    if (!kept) {
        return rst_out_of_memory(device->ctx);
    }
    *kept = compiled;
    return RST_OK;
}

static rst_result begin(void *user, const rst_pass *pass)
{
    palette_device *device = user;
    RST_REQUIRE(device->ctx, !device->desc.transient || !pass->clear.keep_depth,
                "a pass cannot keep the depth of a transient target");
    if (pass->clear.has_float_color) {
        return rst_fail(device->ctx, RST_ERR_UNSUPPORTED,
                        "the palette device has no float colours");
    }
    device->pass = *pass;
    device->states.size = 0;
    device->is_first_wave = true;
    device->is_last_wave = false;
    return RST_OK;
}

static rst_result end(void *user)
{
    palette_device *device = user;
    device->is_last_wave = true;
    draw_wave(device, UINT32_MAX);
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
    palette_device *device = user;
    rst_context *ctx = device->ctx;
    rst_palette_destroy(device->palette);
    rst_buffer_free(ctx, &device->states);
    rst_free(ctx, device->blocks);
    rst_free(ctx, (void *)device->open_blocks);
    rst_free(ctx, device->samples);
    rst_free(ctx, device->scratch);
    rst_free(ctx, device);
}

static rst_result complete_desc(rst_context *ctx, rst_palette_device_desc *desc)
{
    RST_REQUIRE(ctx, rst_size_is_valid(desc->width, desc->height),
                "a palette device is %d by %d pixels; each side must be from 1 to %d",
                (int)desc->width, (int)desc->height, RST_MAX_SIZE);
    RST_REQUIRE(ctx, desc->pixels, "a palette device needs pixels to draw into");
    const ptrdiff_t row_bytes = (ptrdiff_t)desc->width * 4;
    desc->row_bytes = desc->row_bytes ? desc->row_bytes : row_bytes;
    RST_REQUIRE(ctx, desc->row_bytes >= row_bytes || desc->row_bytes <= -row_bytes,
                "a palette device's row_bytes is %td, but its rows take %td", desc->row_bytes,
                row_bytes);
    RST_REQUIRE(ctx, desc->format == RST_FORMAT_RGBA8 || desc->format == RST_FORMAT_BGRA8,
                "a palette device's format must be RST_FORMAT_RGBA8 or RST_FORMAT_BGRA8");
    desc->samples = desc->samples ? desc->samples : 1;
    RST_REQUIRE(ctx, desc->samples == 1 || desc->samples == 4,
                "a palette device has %d samples; it must have 1 or 4", desc->samples);
    return RST_OK;
}

static rst_result start_device(palette_device *device, rst_device **out)
{
    rst_context *ctx = device->ctx;
    const size_t threads = (size_t)rst_context_threads(ctx);
    device->waves = (rst_wave_device){
        add_state, expect, RST_SELECT_KERNELS(rst_palette_binning, rst_context_isa(ctx))->submit,
        drain};
    device->scale = device->desc.samples == 4 ? 2 : 1;
    device->stride =
        (int32_t)rst_round_up((size_t)device->desc.width * device->scale, 16) + ROW_PADDING;
    device->open_blocks = (triangle_block **)rst_alloc_zeroed(ctx, threads, sizeof(void *));
    device->scratch = rst_alloc_zeroed(ctx, device->desc.transient ? threads : 0,
                                       band_words(device) * sizeof(uint32_t));
    if (!device->open_blocks || !device->scratch) {
        return rst_out_of_memory(ctx);
    }
    RST_TRY(device->desc.transient ? RST_OK : allocate_samples(device));
    RST_TRY(rst_palette_create_at(ctx, 10, &device->palette)); /* the colours are sRGB already */
    const rst_device_desc desc = {
        .width = device->desc.width,
        .height = device->desc.height,
        .guard_band = {PALETTE_GUARD_LOW, PALETTE_GUARD_LOW, PALETTE_GUARD_HIGH,
                       PALETTE_GUARD_HIGH},
        .user = device,
        .begin = begin,
        .draw = refuse_batch,
        .end = end,
        .destroy = destroy,
    };
    RST_TRY(rst_device_create(ctx, &desc, out));
    (*out)->waves = &device->waves;
    return RST_OK;
}

rst_result rst_palette_device_create(rst_context *ctx, const rst_palette_device_desc *desc,
                                     rst_device **out)
{
    RST_REQUIRE(ctx, out, "rst_palette_device_create needs a place for the device");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && desc, "a palette device needs a context and a description");
    rst_palette_device_desc completed = *desc;
    RST_TRY(complete_desc(ctx, &completed));
    palette_device *device = rst_alloc_zeroed(ctx, 1, sizeof *device);
    if (!device) {
        return rst_out_of_memory(ctx);
    }
    device->ctx = ctx;
    device->desc = completed;
    const rst_result result = start_device(device, out);
    if (result != RST_OK) {
        destroy(device);
    }
    return result;
}

rst_result rst_palette_device_set_pixels(rst_device *device, void *pixels)
{
    RST_REQUIRE(NULL, device, "device is NULL");
    RST_REQUIRE(device->ctx, device->desc.destroy == destroy && pixels,
                "rst_palette_device_set_pixels needs a palette device and pixels");
    RST_REQUIRE(device->ctx, !device->owner, "the pixels cannot be changed during a pass");
    ((palette_device *)device->desc.user)->desc.pixels = pixels;
    return RST_OK;
}
