/* The raster device's internals.
 *
 * Threads bin triangles into the tiles of a wave (bin.c); then each tile is drawn by one thread
 * (tile.c). Everything in a wave lies in one block of memory and is named by its byte offset. */
#ifndef RST_RASTER_RASTER_H
#define RST_RASTER_RASTER_H

#include "device/device.h"
#include "texture/texture.h"

#include <rastrum/raster.h>

#include <stdatomic.h>

enum {
    TILE_SHIFT = 6,
    TILE_SIZE = 1 << TILE_SHIFT,
    TILE_PIXELS = TILE_SIZE * TILE_SIZE,
    SUBPIXEL_BITS = 8,
    SUBPIXELS = 1 << SUBPIXEL_BITS,

    /* Differences of coordinates stay below 2^24 subpixels, so floats hold them exactly. */
    GUARD_LOW = -16384,
    GUARD_HIGH = 32768,

    MAX_SAMPLES = 5, /* four with colour, and the centre when planes are wanted */
    MAX_OUTPUTS = 2 + RST_EXTRA_OUTPUTS, /* distance, id and the shader's */
};

/* When a batch's pixels are shaded. */
typedef enum shading_order {
    SHADE_DEFERRED, /* they replace what is there, so only the visible ones, once per tile */
    SHADE_EARLY_Z,  /* at once, after the depth test and write */
    SHADE_LATE_Z,   /* at once, before the depth write */
} shading_order;

/* Which results of a comparison pass. */
enum {
    PASS_LESS = 1,
    PASS_EQUAL = 2,
    PASS_GREATER = 4,
    PASS_ALWAYS = 7
};

/* The part of a state that decides which samples a triangle takes. */
typedef struct coverage_state {
    rst_rect scissor; /* within the pass's area */
    uint32_t depth_passes, depth_writes;
} coverage_state;

typedef struct raster_state {
    rst_state given;
    coverage_state coverage;
    int stage_count;
    uint32_t alpha_passes;
    rst_factor source, destination;
    bool premultiplies;
    shading_order opaque_shading; /* for vertices whose alpha is 255 */
    rst_shader_fn *shade;

    /* A vertex record: x y z rhw, diffuse specular u v, then u2 v2 and varyings if they are read.
     */
    bool has_second_uv;
    uint32_t varying_count, varying_offset, vertex_bytes;
} raster_state;

enum {
    VERTEX_COLORS = 16,
    VERTEX_SECOND_UV = 32
};

/* Precedes a batch's vertices. */
typedef struct raster_header {
    uint32_t order, state, id;
    uint16_t shading;
    uint16_t parallelograms; /* lines and points: the fourth corner is implied; see triangle.h */
} raster_header;

typedef struct raster_entry {
    uint32_t vertices[3], header;
} raster_entry;

/* A worker's entries for a tile: a chain of segments, each starting with the next one's offset. */
typedef struct raster_bin {
    uint32_t first, next_entry;
} raster_bin;

enum {
    SEGMENT_BYTES = 512,
    PAGE_BYTES = 16384
};

typedef struct raster_page {
    uint32_t next, end;
} raster_page;

typedef struct raster_worker {
    _Alignas(64) raster_bin *bins;
    raster_page vertex_page, segment_page;
    void *bin_scratch, *tile_scratch;
} raster_worker;

/* What a tile's stored samples hold between waves. Cleared ones are not written until needed. */
typedef struct tile_contents {
    bool depth_is_clear, color_is_clear;
    float depth;
    uint32_t color;
} tile_contents;

#define LAST_WAVE UINT32_MAX

typedef struct raster_device raster_device;

typedef struct rst_raster_kernels {
    int block_height;
    size_t tile_scratch_bytes;
    void (*prepare_worker)(const raster_device *raster, void *tile_scratch);
    void (*draw_tile)(void *tile_scratch, size_t tile);
} rst_raster_kernels;
RST_DECLARE_KERNELS(rst_raster_kernels, rst_raster);

typedef struct rst_bin_kernels {
    size_t scratch_bytes;
    bool (*submit)(void *raster, const rst_batch *batch, uint32_t state, const rst_sink *sink);
} rst_bin_kernels;
RST_DECLARE_KERNELS(rst_bin_kernels, rst_bin);

struct raster_device {
    rst_context *ctx;
    rst_raster_desc desc; /* defaults filled in */
    const rst_raster_kernels *kernels;
    rst_wave_device waves;
    int tiles_across, tiles_down;
    int samples;     /* with a depth: 1, 4 or 5 */
    int color_words; /* 32-bit words of colour in each sample */
    int output_count, distance_output, id_output, extra_output; /* -1 where absent */
    int worker_count;
    raster_worker *workers;

    /* By tile, then block, sample and lane. `colors` is NULL when `pixels` holds all there is. */
    tile_contents *contents;
    float *depths;
    uint32_t *colors, *outputs;

    rst_pass pass;  /* what is still to be cleared */
    rst_rect tiles; /* those that the pass touches */
    rst_buffer states;
    uint32_t end_order; /* LAST_WAVE at the end of the pass */
    char *wave;
    size_t wave_bytes;
    _Alignas(64) atomic_size_t wave_used;
};

static inline const raster_state *raster_state_at(const raster_device *raster, uint32_t number)
{
    return (const raster_state *)raster->states.data + number;
}

/* Whether the last wave of a pass need not store these. */
static inline bool raster_drops_depths(const raster_device *raster)
{
    return raster->desc.transient && !(raster->desc.planes & RST_PLANE_DEPTH);
}

static inline bool raster_drops_colors(const raster_device *raster)
{
    return raster->desc.transient && raster->colors && raster->output_count == 0;
}

raster_state rst_raster_compile(const raster_device *raster, const rst_state *state);

/* For vertices whose diffuse alpha is no less than that. */
shading_order rst_raster_shading_order(const raster_state *state, uint32_t least_alpha);

#endif
