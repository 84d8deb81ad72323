/* The palette device. Clipped batches arrive from all threads:
 *
 *     bin_kernel.c       culls them, and stores the survivors in the blocks of a wave
 *     device.c           when the wave is full or the pass ends, hands each thread a band of rows
 *     triangle_kernel.c  draws a triangle into a band, by the exact rasterizer's edge walk
 *     band_kernel.c      clears a band, finds its triangles, and resolves it into the pixels
 *
 * All of it works on a grid of samples, 1 or 2x2 for each pixel, where sample (i, j) has its centre
 * at (i + 0.5, j + 0.5). */
#ifndef RST_PALETTE_DEVICE_DEVICE_H
#define RST_PALETTE_DEVICE_DEVICE_H

#include "device/device.h"
#include "palette/rasterizer.h"

#include <rastrum/palette_device.h>

#include <stdatomic.h>

enum {
    BAND_ROWS = 32,
    BLOCK_TRIANGLES = 128,
    MAX_LEVELS = 8, /* from 128x128 to one texel */
    /* In pixels. At two samples each, an edge stays shorter than the 2^17 at which slopes wrap. */
    PALETTE_GUARD_LOW = -RST_MAX_SIZE,
    PALETTE_GUARD_HIGH = 2 * RST_MAX_SIZE,
};

/* The outcomes of a comparison that pass a test. */
enum {
    ACCEPT_LESS = 1,
    ACCEPT_EQUAL = 2,
    ACCEPT_GREATER = 4,
    ACCEPT_ALL = 7,
};

typedef struct palette_state {
    rst_rect scissor; /* in samples, within the pass's area */
    uint8_t depth_accepts, alpha_accepts, alpha_reference;
    bool writes_depth, blends, lit;
    uint32_t ignored_color, ignored_texel; /* the bits of their channels that count as 255 */
    rst_factor source_factor, destination_factor;
    int level_count; /* 0 without a texture */
    rst_texture_level levels[MAX_LEVELS];
    rst_address address_u, address_v;
} palette_state;

typedef struct palette_vertex {
    float x, y, z, rhw; /* x and y in samples, before snapping */
    float u, v;
    float light; /* 0..128 */
    uint32_t color;
} palette_vertex;

typedef struct binned_triangle {
    palette_vertex corners[3];
    uint32_t state;
    bool is_square; /* a point: the corners are its top left, top right and bottom left */
} binned_triangle;

/* Consecutive triangles of one chunk of the pipeline's work. */
typedef struct triangle_block {
    _Alignas(RST_CACHE_LINE) uint32_t order;
    uint32_t count;
    palette_y_range all_bands, bands[BLOCK_TRIANGLES]; /* by their numbers */
    binned_triangle triangles[BLOCK_TRIANGLES];
} triangle_block;

/* BAND_ROWS rows of samples, each padded by a whole vector. */
typedef struct sample_band {
    int32_t top, stride;
    uint32_t *colors; /* 0xAARRGGBB, premultiplied */
    float *depths;
} sample_band;

typedef struct palette_device {
    rst_context *ctx;
    rst_palette_device_desc desc;
    rst_wave_device waves;
    rst_palette *palette;
    int32_t scale;  /* samples along a pixel */
    int32_t stride; /* of a band */
    rst_pass pass;
    rst_buffer states;

    triangle_block *blocks;
    const triangle_block **ordered; /* the blocks that are being drawn */
    size_t block_capacity, ordered_count;
    atomic_size_t blocks_taken;
    triangle_block **open_blocks; /* for each thread, the one that it is filling */

    uint32_t *samples; /* all bands; a transient device needs them only between waves */
    uint32_t *scratch; /* a band for each thread */
    bool is_first_wave, is_last_wave;
} palette_device;

/* To the nearest corner of a sample. */
RST_INLINE int32_t palette_snap(float coordinate)
{
    const int32_t bias = 1 << 17; /* truncation then rounds down */
    return (int32_t)((double)(coordinate + 0.5f) + bias) - bias;
}

typedef struct palette_bin_kernels {
    bool (*submit)(void *device, const rst_batch *batch, uint32_t state, const rst_sink *sink);
} palette_bin_kernels;

typedef struct palette_triangle_kernels {
    void (*draw)(const palette_device *device, const binned_triangle *triangle,
                 const sample_band *band);
} palette_triangle_kernels;

typedef struct palette_band_kernels {
    void (*draw)(const palette_device *device, const sample_band *band);
} palette_band_kernels;

RST_DECLARE_KERNELS(palette_bin_kernels, rst_palette_binning);
RST_DECLARE_KERNELS(palette_triangle_kernels, rst_palette_triangles);
RST_DECLARE_KERNELS(palette_band_kernels, rst_palette_bands);

/* RST_ERR_UNSUPPORTED for what the device cannot draw. */
rst_result rst_palette_compile_state(const palette_device *device, const rst_state *state,
                                     palette_state *out);

#endif
