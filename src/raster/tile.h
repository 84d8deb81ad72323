/* A tile while one thread draws it.
 *
 * Its pixels lie in blocks of one vector: four across, and as many down as the lanes allow.
 * coverage.c finds the samples that triangles take. For triangles that replace what is there, it
 * only writes their ids into a visibility buffer, and visibility.c later lists what is still
 * visible. shade.c packs such lists into full vectors, runs stages.c or shader.c on them, and hands
 * the colours to blend.c. target.c moves pixels in and out. */
#ifndef RST_RASTER_TILE_H
#define RST_RASTER_TILE_H

#include "raster/triangle.h"
#include "texture/sample.h"

enum {
    BLOCK_WIDTH = 4,
    BLOCK_HEIGHT = RST_LANES / BLOCK_WIDTH,
    BLOCK_COLUMNS = TILE_SIZE / BLOCK_WIDTH,
    BLOCK_ROWS = TILE_SIZE / BLOCK_HEIGHT,
    BLOCKS = BLOCK_COLUMNS * BLOCK_ROWS,

    MAX_TRIANGLES = 16384, /* in a tile while the visibility buffer waits */
    GROUP_TRIANGLES = 64,  /* set up at a time */
    SMALL_COLUMNS = 4,     /* the largest box of blocks that is listed from a table */
    SMALL_BLOCKS = RST_LANES == 16 ? 16 : 32,
    STATE_SLOTS = 256, /* a hash table of the states in the visibility buffer */
    MAX_SPANS = TILE_PIXELS * MAX_SAMPLES,

    /* A visibility id is a triangle's number, with its state's slot in the high half. */
    NO_TRIANGLE = -1,
    VISIBILITY_SLOT_SHIFT = 16,
};

/* A tile's own copy of an entry. */
typedef struct tile_triangle {
    uint32_t vertices[3];
    int32_t visibility_id;
} tile_triangle;

/* Some lanes of a block, to be shaded. */
typedef struct tile_span {
    uint16_t block;
    uint16_t source; /* a triangle's number; if deferred, the sample whose visibility ids count */
    uint16_t lanes;
    uint16_t samples[MAX_SAMPLES]; /* with several samples, the lanes that reach each */
} tile_span;

/* A group of triangles, relative to the tile. A sample of pixel (x, y) is inside when
 * a * x + b * y + c is not negative for all three edges. */
typedef struct tile_setup {
    _Alignas(64) int32_t a[3][GROUP_TRIANGLES];
    int32_t b[3][GROUP_TRIANGLES];
    int32_t short_ab[3][GROUP_TRIANGLES]; /* both in one word, where they fit */
    int32_t c[MAX_SAMPLES][3][GROUP_TRIANGLES];
    /* Instead of c at a block's first pixel: for the least and the greatest value in the block. */
    int32_t least_c[3][GROUP_TRIANGLES], greatest_c[3][GROUP_TRIANGLES];
    float x[GROUP_TRIANGLES], y[GROUP_TRIANGLES], z[GROUP_TRIANGLES]; /* corner 0 */
    float z_dx[GROUP_TRIANGLES], z_dy[GROUP_TRIANGLES];
    float z_to_sample[MAX_SAMPLES][GROUP_TRIANGLES];
    int32_t first_pixel[GROUP_TRIANGLES], last_pixel[GROUP_TRIANGLES]; /* x | y << 16 */
    int32_t visibility_id[GROUP_TRIANGLES];
    int32_t first_visit[GROUP_TRIANGLES]; /* its number in the group << 10 | its first block */
    int32_t columns[GROUP_TRIANGLES];
    int32_t block_count[GROUP_TRIANGLES]; /* in its box; -1 if it is too large to visit them all */
    bool mostly_tiny;                     /* so that testing blocks first would not pay */
    size_t first;                         /* the number of the group's first triangle */
} tile_setup;

/* A batch of fragments, in full vectors. */
typedef struct tile_fragments {
    _Alignas(64) int32_t pixel[RST_MAX_FRAGMENTS + 16]; /* x | y << 16 */
    int32_t triangle[RST_MAX_FRAGMENTS + 16];
    int32_t color[2][RST_MAX_FRAGMENTS + 16]; /* 0xAARRGGBB, or the two halves of a wide vcolor */
    int32_t discard[RST_MAX_FRAGMENTS + 16];
    float outputs[MAX_OUTPUTS][RST_MAX_FRAGMENTS + 16];
    size_t count;
} tile_fragments;

/* The arrays behind an rst_fragments. */
typedef struct shader_arrays {
    _Alignas(64) float position[3][RST_MAX_FRAGMENTS];
    float facing[RST_MAX_FRAGMENTS];
    float colors[2][4][RST_MAX_FRAGMENTS];
    float values[4 + RST_MAX_VARYINGS][3][RST_MAX_FRAGMENTS]; /* uv sets, then varyings */
    float result[4][RST_MAX_FRAGMENTS];
} shader_arrays;

/* Triangles that are covered alike and, unless that happens later, shaded alike. */
typedef struct tile_run {
    const raster_state *state;
    shading_order shading;
    bool parallelograms;
} tile_run;

typedef struct raster_tile {
    /* By block column and row: each lane's pixel, as x | y << 16 and as floats. */
    vint column_pixels[BLOCK_COLUMNS], row_pixels[BLOCK_ROWS];
    vfloat column_x[BLOCK_COLUMNS], row_y[BLOCK_ROWS];

    const raster_device *raster;
    const char *wave;
    tile_contents *contents;
    int32_t left, top;
    float origin[2]; /* the same */
    rst_rect area;   /* the pass's, relative to the tile */
    vfloat *depths;
    vint *colors, *outputs;
    bool visibility_is_clear, depths_are_open;

    tile_run run;
    size_t triangle_count, covered_count, span_count;
    int32_t prefetched_rows; /* of the caller's pixels */
    int32_t first_deferred_row, end_deferred_row;
    uint32_t slot_states[STATE_SLOTS]; /* each state's number, plus 1 */
    uint16_t used_slots[STATE_SLOTS];
    size_t used_slot_count;

    _Alignas(64) float hi_z[BLOCKS]; /* hierarchical Z: no depth in the block is greater */
    tile_setup setup;
    tile_fragments fragments;
    vint bytes[BLOCKS]; /* 0xAARRGGBB; on the plainest target, `colors` itself */
    vint visibility[BLOCKS * MAX_SAMPLES];
    vfloat transient_depths[BLOCKS * MAX_SAMPLES];
    vint transient_colors[BLOCKS * 4 * 2];
    shader_arrays shader;
    tile_triangle triangles[MAX_TRIANGLES + RST_LANES];
    uint32_t object_ids[MAX_TRIANGLES];
    tile_span spans[MAX_SPANS + 1];
    tile_span unsorted_spans[MAX_SPANS + 1];
    uint16_t span_slots[MAX_SPANS + 1];
} raster_tile;

RST_INLINE vint block_pixels(const raster_tile *tile, size_t block)
{
    return tile->column_pixels[block % BLOCK_COLUMNS] | tile->row_pixels[block / BLOCK_COLUMNS];
}

/* The lanes from one packed pixel to another, both included. */
RST_INLINE vmask pixels_within(vint pixels, int32_t first, int32_t last)
{
    vshort outside =
        ((vshort)pixels - (vshort)vi_splat(first)) | ((vshort)vi_splat(last) - (vshort)pixels);
    return vi_equal((vint)((vuint)outside & 0x80008000), vi_splat(0));
}

/* Depth depends on the pixel's position alone. Rounding keeps it monotonic along each axis, so its
 * values at a block's corners bound those inside. */
RST_INLINE vfloat depth_at(const tile_setup *setup, size_t triangle, vfloat x, vfloat y)
{
    vfloat in_row = (y - setup->y[triangle]) * setup->z_dy[triangle] + setup->z[triangle];
    return (x - setup->x[triangle]) * setup->z_dx[triangle] + in_row;
}

RST_INLINE vfloat block_depth(const raster_tile *tile, size_t triangle, size_t block)
{
    return depth_at(&tile->setup, triangle, tile->column_x[block % BLOCK_COLUMNS],
                    tile->row_y[block / BLOCK_COLUMNS]);
}

RST_INLINE vmask comparison_passes(vfloat value, vfloat reference, uint32_t passes)
{
    switch (passes) {
    case PASS_LESS | PASS_EQUAL:
        return vf_less_equal(value, reference);
    case PASS_LESS:
        return vf_less(value, reference);
    case PASS_EQUAL:
        return vf_equal(value, reference);
    case PASS_GREATER:
        return vf_less(reference, value);
    case PASS_GREATER | PASS_EQUAL:
        return vf_less_equal(reference, value);
    case PASS_LESS | PASS_GREATER:
        return vm_not(vf_equal(value, reference));
    default:
        return vm_from_bits(passes ? RST_ALL_LANES : 0);
    }
}

RST_INLINE bool uses_depth(const coverage_state *coverage)
{
    return coverage->depth_passes != PASS_ALWAYS || coverage->depth_writes;
}

RST_INLINE bool nearer_passes(uint32_t passes)
{
    return (passes & ~(uint32_t)PASS_EQUAL) == PASS_LESS;
}

RST_INLINE vmask test_depth(vfloat *stored, vfloat z, vmask covered, uint32_t passes, bool writes)
{
    if (passes == PASS_ALWAYS && !writes) {
        return covered;
    }
    vmask passed = vm_and(covered, comparison_passes(z, *stored, passes));
    if (writes && nearer_passes(passes)) {
        /* Neighbouring triangles meet in a block, and so need not wait for each other's test. */
        *stored = vf_min(vf_select(covered, z, vf_splat(__builtin_inff())), *stored);
    } else if (writes) {
        *stored = vf_select(passed, z, *stored);
    }
    return passed;
}

/* setup.c: sets up the run's triangles from `first` on, GROUP_TRIANGLES at most. */
void RST_KERNEL(rst_tile_set_up)(raster_tile *tile, size_t first, size_t count);

/* coverage.c: rasterizes the triangles of the run that are not covered yet, up to `end`. */
void RST_KERNEL(rst_tile_cover)(raster_tile *tile, size_t end);

/* visibility.c: shades what the visibility buffer holds, and clears it. */
void RST_KERNEL(rst_tile_shade_visible)(raster_tile *tile);

/* shade.c */
void RST_KERNEL(rst_tile_shade)(raster_tile *tile, const raster_state *state, shading_order shading,
                                const tile_span *spans, size_t count);

/* stages.c and shader.c: fill in the fragments' colours and outputs. */
void RST_KERNEL(rst_run_stages)(raster_tile *tile, const raster_state *state);
void RST_KERNEL(rst_run_shader)(raster_tile *tile, const raster_state *state);

/* blend.c: spreads the fragments over the spans they were packed from. */
void RST_KERNEL(rst_tile_blend)(raster_tile *tile, const raster_state *state, shading_order shading,
                                const tile_span *spans, size_t count);

/* target.c */
void RST_KERNEL(rst_tile_clear_depths)(raster_tile *tile);
void RST_KERNEL(rst_tile_open_depths)(raster_tile *tile);
void RST_KERNEL(rst_tile_clear_colors)(raster_tile *tile); /* of a tile with nothing to draw */
void RST_KERNEL(rst_tile_load_colors)(raster_tile *tile);
void RST_KERNEL(rst_tile_store_colors)(raster_tile *tile);

/* Asks for a few more rows of the pixels, so that they arrive while the tile is shaded. */
void RST_KERNEL(rst_tile_prefetch_pixels)(raster_tile *tile);

#endif
