/* The raster device: a sort-middle, tiled rasterizer.
 *
 *   batches -> cull.c, bin.c -> a wave of binned triangles -> tile.c -> the caller's pixels
 *              (all threads)    (wave.c)                      (a thread for each tile; see tile.h)
 *
 * A pass is drawn in as few waves as memory allows. Everything in a wave lies in one block of
 * memory and is named by its byte offset. bands.c splits a pass that would need too much memory.
 * raster.c makes devices, state.c compiles states, and planes.c and clear.c serve the calls between
 * draws. */
#ifndef RST_RASTER_RASTER_H
#define RST_RASTER_RASTER_H

#include "device/device.h"
#include "raster/state.h"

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

    MAX_SAMPLES = 5,                         /* four with colour, and the centre for the planes */
    MAX_OUTPUTS = 3 + RST_MAX_EXTRA_OUTPUTS, /* distance, surface Z, id and the shader's */
    CENTER_SAMPLE = 4,
    PLANE_COUNT = 6,
};

/* Precedes a batch's vertices. */
typedef struct raster_header {
    uint32_t order, state, id;
    uint16_t shading;
    uint16_t parallelograms; /* lines and points: the fourth corner is implied; see triangle.h */
    const void *uniforms;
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

/* What a pass that can be drawn in bands keeps to. */
enum {
    WAVE_BYTES = 64 << 20,
    WORKING_BYTES = 48 << 20,   /* for samples between waves, or else for sorting fragments */
    SPARE_BYTES = 8 << 20,      /* of the one that may stay allocated while the other is used */
    LEAST_SORT_BYTES = 6 << 20, /* of a worker, however many there are */
};

typedef struct raster_bands {
    bool may_narrow; /* the band can start again with fewer rows... */
    bool may_redraw; /* ...even after some of it has been drawn */
    bool sorts;      /* some state sorts its fragments */
    bool overflowed; /* it must start again */
    bool ended;      /* the last band has been drawn */
} raster_bands;

typedef struct raster_page {
    uint32_t next, end;
} raster_page;

/* The memory of sorted.c. */
typedef enum sort_buffer {
    SORT_TRIANGLES,
    SORT_SPANS,
    SORT_SPANS_BY_BLOCK,
    SORT_LAYERS,
    SORT_DEPTHS,
    SORT_BUFFER_COUNT
} sort_buffer;

typedef struct raster_worker {
    _Alignas(64) rst_buffer bins; /* a raster_bin for each tile */
    raster_page vertex_page, segment_page;
    bool binned_sorted;                 /* these three are of this wave */
    uint32_t first_shaded, last_opaque; /* orders, plus 1, of batches shaded at once and deferred */
    bool out_of_memory;
    bool sorts_too_much; /* that is why */
    void *bin_scratch, *tile_scratch;
    rst_buffer tile_samples; /* for the buffers that need not outlast a tile */
    rst_buffer sorting[SORT_BUFFER_COUNT];
} raster_worker;

/* What is kept for each sample, by tile, then block, plane and lane. */
typedef enum sample_buffer {
    BUFFER_COLOR,
    BUFFER_OUTPUTS,
    BUFFER_DEPTH,
    BUFFER_STENCIL,
    BUFFER_TOLERANCE, /* how far behind the depth a line or point may lie */
    BUFFER_COUNT
} sample_buffer;

/* What a tile's buffers hold. Cleared ones are not written until needed. */
typedef struct tile_contents {
    uint32_t pass;      /* the number of the last that began on the tile */
    int32_t depth_sign; /* see raster_tile */
    bool is_clear[BUFFER_COUNT];
    bool color_is_outside, depth_is_outside; /* in the pixels or the texture, and not yet loaded */
    bool color_changed, depth_changed, planes_changed; /* since they were output */
    bool was_output;                                   /* in that pass */
    bool texels_are_clear; /* the depth texture has `texel` all over the tile */
    uint32_t texel;
    uint32_t cleared[BUFFER_COUNT][4]; /* the words that a buffer's vectors repeat */
} tile_contents;

/* A sample's colour, by the number of its words. */
typedef enum color_kind {
    COLOR_NONE = 0,
    COLOR_BYTES = 1,  /* 0xAARRGGBB */
    COLOR_LINEAR = 2, /* the two halves of a wide vcolor */
    COLOR_FLOAT = 4,  /* red, green, blue and alpha */
} color_kind;

/* Rows in the caller's memory. */
typedef struct raster_rows {
    char *start; /* of the pixel (left, top); NULL for none */
    ptrdiff_t row_bytes;
    int32_t left, top;
} raster_rows;

/* Where a plane lies among the samples. */
typedef struct raster_plane {
    sample_buffer buffer;
    int first, count; /* among a block's vectors; the count is 0 if the target lacks the plane */
    raster_rows output;
} raster_plane;

/* A description, checked and worked out. */
typedef struct raster_target {
    rst_raster_desc desc; /* defaults filled in */
    int tiles_across, tiles_down;
    int samples; /* with a depth: 1, 4 or 5 */
    color_kind color;
    bool premultiplied;
    bool pixels_are_samples; /* one sample of bytes, which needs no buffer */
    int pixel_words;
    int output_count, distance_output, surface_z_output, id_output, extra_output; /* -1 if absent */
    raster_plane planes[PLANE_COUNT]; /* by the number of the rst_plane bit */
    bool has_arrays;                  /* some plane has an output */
    raster_rows depth_texels;
    int vectors[BUFFER_COUNT];   /* in a block */
    bool persists[BUFFER_COUNT]; /* from pass to pass */
} raster_target;

/* What a compressed depth texture holds; see compressed_depth.c. */
enum {
    COMPRESSED_TRIANGLES = 32, /* in a tile, at most */
    COMPRESSED_FIELDS = 14,
};

typedef struct compressed_tile {
    bool is_compressed; /* or else its texels are stored */
    bool is_reversed;
    uint8_t count;
    uint8_t left, top, width, height; /* the scissor, outside which texels are clear */
} compressed_tile;

typedef struct compressed_depth {
    compressed_texels head;
    size_t tiles_across;
    float clear_depth;
    int32_t *triangles; /* later in the same block */
    compressed_tile tiles[];
} compressed_depth;

#define ALL_ORDERS UINT32_MAX

/* A copy between a plane and the caller's memory. */
typedef struct plane_copy {
    const raster_plane *plane;
    rst_rect area;
    raster_rows rows;
    bool writes_plane;
} plane_copy;

typedef struct raster_device raster_device;

typedef struct rst_raster_kernels {
    size_t tile_scratch_bytes;
    void (*prepare_worker)(const raster_device *raster, raster_worker *worker);
    void (*draw_tile)(void *tile_scratch, int column, int row);
    void (*copy_plane)(void *tile_scratch, int column, int row, const plane_copy *copy);
    compressed_texels compressed_head;
} rst_raster_kernels;
RST_DECLARE_KERNELS(rst_raster_kernels, rst_raster);

typedef struct rst_bin_kernels {
    size_t scratch_bytes;
    bool (*submit)(void *raster, const rst_batch *batch, uint32_t state, const rst_sink *sink);
} rst_bin_kernels;
RST_DECLARE_KERNELS(rst_bin_kernels, rst_bin);

struct raster_device {
    rst_context *ctx;
    raster_target target;
    const rst_raster_kernels *kernels;
    rst_wave_device waves;
    int worker_count;
    raster_worker *workers;

    rst_buffer contents; /* a tile_contents for each tile */
    rst_buffer storage[BUFFER_COUNT];
    bool is_used[BUFFER_COUNT]; /* stencil and tolerance take memory only after their first use */

    compressed_depth *compressed; /* of the depth texture, if the wave being drawn may use it */
    uint32_t depth_revision;      /* of the depth texture, when the device last wrote it */

    rst_pass pass;
    uint32_t pass_number;
    rst_rect tiles; /* those that the pass touches */
    rst_buffer states;
    raster_bands bands;
    bool spills;        /* the pass takes several waves, so all buffers must outlast a tile */
    bool wants_prepass; /* the wave has opaque batches after some that are shaded at once */
    bool is_flushed;    /* nothing has been submitted since the pixels were finished */

    uint32_t end_order; /* of the wave being drawn; ALL_ORDERS if it finishes the pixels */
    char *wave;
    size_t wave_bytes;
    _Alignas(64) atomic_size_t wave_used;
};

static inline const raster_state *raster_state_at(const raster_device *raster, uint32_t number)
{
    return (const raster_state *)raster->states.data + number;
}

static inline size_t raster_tile_count(const raster_target *target)
{
    return (size_t)target->tiles_across * target->tiles_down;
}

static inline raster_rows pixel_rows(const raster_target *target)
{
    return (raster_rows){target->desc.pixels, target->desc.row_bytes};
}

static inline rst_rect tiles_under(rst_rect area)
{
    return (rst_rect){area.left >> TILE_SHIFT, area.top >> TILE_SHIFT,
                      (area.right + TILE_SIZE - 1) >> TILE_SHIFT,
                      (area.bottom + TILE_SIZE - 1) >> TILE_SHIFT};
}

static inline size_t rect_area(rst_rect rect)
{
    return (size_t)(rect.right - rect.left) * (size_t)(rect.bottom - rect.top);
}

/* Of one tile's share of a buffer. */
static inline size_t buffer_bytes(const raster_target *target, sample_buffer buffer)
{
    return (size_t)target->vectors[buffer] * TILE_PIXELS * sizeof(uint32_t);
}

/* NULL, with a message, for any other kind of device. */
raster_device *rst_raster_of(const rst_device *device, const char *caller);

/* wave.c: the functions of rst_device_desc and rst_wave_device. */
rst_result rst_raster_begin(void *user, const rst_pass *pass);
rst_result rst_raster_add_state(void *user, const rst_state *state);
rst_result rst_raster_expect(void *user, size_t primitives);
rst_result rst_raster_drain(void *user, uint32_t end_order, bool starved);
rst_result rst_raster_finish(void *user);
rst_result rst_raster_end(void *user);

/* bands.c and clear.c: the others. */
rst_result rst_raster_run_pass(rst_device *device, const rst_job *job);
rst_state rst_raster_clearing_state(const void *user, const rst_raster_clear_desc *clear,
                                    rst_rect area);

/* After someone else may have written the depth texture. */
void rst_raster_forget_texels(raster_device *raster);

/* Allocates the buffers that are in use, where they are missing. */
rst_result rst_raster_reserve_samples(raster_device *raster);

/* How much more the pass's samples would take if they had to outlast a wave. */
uint64_t rst_raster_spill_bytes(const raster_device *raster);

/* Frees the buffers that do not persist, if they take more than that. None may hold samples. */
void rst_raster_trim_samples(raster_device *raster, uint64_t most_bytes);

/* Makes room for `bytes` in one of a worker's sort buffers. On failure the worker says why. */
bool rst_raster_grow_sorting(const raster_device *raster, raster_worker *worker, rst_buffer *buffer,
                             uint64_t bytes);

#endif
