/* A tile while one thread draws it.
 *
 * Its pixels lie in blocks of one vector: four across, and as many down as the lanes allow.
 *
 *   tile.c -> setup.c -> block_lists.c -> coverage.c -> shade.c -> blend.c, outputs.c -> target.c
 *
 * coverage.c finds the samples that triangles take. Those of opaque ones wait in the visibility
 * buffer (visibility.c), those to be sorted wait in sorted.c, and the rest are shaded at once.
 * shade.c packs spans into full vectors, and runs stages.c or shader.c and then late_tests.c on
 * them. target.c keeps the tile's buffers; on their way out, resolve.c turns samples into pixels
 * and rows.c turns blocks into rows. hi_z.c, prepass.c and compressed_depth.c only save work. */
#ifndef RST_RASTER_TILE_H
#define RST_RASTER_TILE_H

#include "raster/triangle.h"
#include "texture/half.h"
#include "texture/sample.h"

enum {
    BLOCK_WIDTH = 4,
    BLOCK_HEIGHT = RST_LANES / BLOCK_WIDTH,
    BLOCK_COLUMNS = TILE_SIZE / BLOCK_WIDTH,
    BLOCK_ROWS = TILE_SIZE / BLOCK_HEIGHT,
    BLOCKS = BLOCK_COLUMNS * BLOCK_ROWS,

    STAMP_SIZE =
        4, /* pixels; large triangles are listed, and hierarchical Z kept, by these squares */
    STAMP_BLOCKS = STAMP_SIZE / BLOCK_HEIGHT,
    STAMPS_ACROSS = TILE_SIZE / STAMP_SIZE,
    STAMPS = STAMPS_ACROSS * STAMPS_ACROSS,

    CELL_SIZE = 16, /* pixels, for the coarser level of hierarchical Z */
    CELLS_ACROSS = TILE_SIZE / CELL_SIZE,
    CELLS = CELLS_ACROSS * CELLS_ACROSS,

    MAX_TRIANGLES = 16384,    /* in a tile while the visibility buffer waits */
    GROUP_TRIANGLES = 64,     /* set up at a time */
    MAX_STORED_PLANES = 1024, /* triangles; see stage_planes.h */
    STORED_WORDS = 20,
    SMALL_COLUMNS = 4, /* the largest box of blocks that is listed from a table */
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
    uint16_t source; /* a triangle's number; or the sample whose visibility ids count */
    uint16_t lanes;
    uint16_t samples[MAX_SAMPLES]; /* the lanes that reach each */
} tile_span;

typedef enum span_kind {
    SPANS_OF_TRIANGLES,
    SPANS_OF_IDS, /* their lanes have the triangles that the visibility buffer names */
    SPANS_WHOLE,  /* of triangles, and with all lanes and samples */
} span_kind;

/* A group of triangles, relative to the tile. A sample of pixel (x, y) is inside when
 * a * x + b * y + c is not negative for all three edges. */
typedef struct tile_setup {
    _Alignas(64) int32_t a[3][GROUP_TRIANGLES];
    int32_t b[3][GROUP_TRIANGLES];
    int32_t short_ab[3][GROUP_TRIANGLES]; /* both in one word, where they fit */
    int32_t c[MAX_SAMPLES][3][GROUP_TRIANGLES];
    /* Instead of c at a block's first pixel: for the least and the greatest value in the block. */
    int32_t least_c[3][GROUP_TRIANGLES], greatest_c[3][GROUP_TRIANGLES];
    float x[GROUP_TRIANGLES], y[GROUP_TRIANGLES],
        z[GROUP_TRIANGLES]; /* a point of the depth plane */
    float z_dx[GROUP_TRIANGLES], z_dy[GROUP_TRIANGLES];
    float z_to_sample[MAX_SAMPLES][GROUP_TRIANGLES];
    int32_t is_back[GROUP_TRIANGLES]; /* this and the next only for states with features */
    float tolerance[GROUP_TRIANGLES];
    int32_t first_pixel[GROUP_TRIANGLES], last_pixel[GROUP_TRIANGLES]; /* x | y << 16 */
    int32_t visibility_id[GROUP_TRIANGLES];
    int32_t first_visit[GROUP_TRIANGLES]; /* its number in the group << 10 | its first block */
    int32_t columns[GROUP_TRIANGLES];
    int32_t block_count[GROUP_TRIANGLES]; /* in its box; -1 if it is too large to visit them all */
    bool mostly_tiny;                     /* so that testing blocks first would not pay */
    size_t first, count;                  /* among the tile's triangles */
} tile_setup;

/* A batch of fragments, in full vectors. */
typedef struct tile_fragments {
    _Alignas(64) int32_t pixel[RST_MAX_FRAGMENTS + 16]; /* x | y << 16 */
    int32_t triangle[RST_MAX_FRAGMENTS + 16];
    int32_t color[4][RST_MAX_FRAGMENTS + 16]; /* words; see color_kind */
    uint32_t discard[RST_MAX_FRAGMENTS + 16];
    int32_t survivors[RST_MAX_FRAGMENTS + 16];
    float depth[RST_MAX_FRAGMENTS + 16];
    float outputs[MAX_OUTPUTS][RST_MAX_FRAGMENTS + 16];
    size_t count;
    const tile_span *spans; /* that they came from */
    span_kind kind;
} tile_fragments;

/* The arrays behind an rst_fragments. */
typedef struct shader_arrays {
    _Alignas(64) float position[3][RST_MAX_FRAGMENTS];
    float facing[RST_MAX_FRAGMENTS];
    uint32_t ids[RST_MAX_FRAGMENTS];
    float colors[2][4][RST_MAX_FRAGMENTS];
    float values[4 + RST_MAX_VARYINGS][3][RST_MAX_FRAGMENTS]; /* uv sets, then varyings */
    float result[4][RST_MAX_FRAGMENTS];
} shader_arrays;

/* Triangles that are covered alike and, unless that happens later, shaded alike. */
typedef struct tile_run {
    const raster_state *state;
    const void *uniforms;
    shading_order shading;
    bool parallelograms;
} tile_run;

typedef struct hi_z_state {
    size_t visits;      /* of stamps that might have been skipped, since the bounds were measured */
    bool is_stale;      /* depths have been written since */
    bool has_cells;     /* `cell_hi_z` holds */
    bool has_tolerance; /* the bounds hold for lines and points with a tolerance too */
} hi_z_state;

typedef struct raster_tile {
    /* By block column and row: each lane's pixel, as x | y << 16 and as floats. */
    vint column_pixels[BLOCK_COLUMNS], row_pixels[BLOCK_ROWS];
    vfloat column_x[BLOCK_COLUMNS], row_y[BLOCK_ROWS];

    const raster_device *raster;
    const raster_target *target;
    raster_worker *worker;
    const char *wave;
    tile_contents *contents;
    int32_t left, top;
    float origin[2]; /* the same */
    rst_rect area;   /* the pass's, relative to the tile */
    rst_rect part;   /* the blocks being rasterized */

    /* The buffers that are open; the others are NULL. With reversed Z, all depths in the tile have
     * their sign flipped. Less is then nearer again, and one set of fast loops serves both. */
    vfloat *depths, *tolerances;
    vint *stencils, *colors, *outputs;
    int32_t depth_sign;
    bool depths_are_open;
    int clear_visibility_samples; /* for so many, the visibility buffer holds no ids */

    hi_z_state hi_z_state;
    int stored_plane_sets; /* 0 to 2, for the triangles being shaded */
    bool stored_colors_vary;
    size_t first_stored_planes; /* a triangle's number */
    tile_run run;
    size_t triangle_count, covered_count, span_count;
    int32_t prefetched_rows; /* of the caller's pixels */
    int32_t first_deferred_row, end_deferred_row;
    uint64_t passed_samples; /* not yet added to the run's count */
    size_t first_sorted;     /* the number in sorted.c of the first triangle */
    tile_run slots[STATE_SLOTS];
    uint16_t used_slots[STATE_SLOTS];
    size_t used_slot_count;

    _Alignas(
        64) float hi_z[STAMPS + RST_LANES]; /* hierarchical Z: no depth in the stamp is greater */
    float cell_hi_z[CELLS];
    tile_setup setup;
    tile_fragments fragments;
    vint pixels[BLOCKS * 4]; /* resolved; on the plainest target, `colors` itself */
    vint loaded[BLOCKS * 4];
    vint visibility[BLOCKS * MAX_SAMPLES];
    _Alignas(64) float stored_planes[2][MAX_STORED_PLANES][STORED_WORDS];
    shader_arrays shader;
    tile_triangle triangles[MAX_TRIANGLES + RST_LANES];
    uint32_t object_ids[MAX_TRIANGLES];
    tile_span spans[MAX_SPANS + 1];
    tile_span unsorted_spans[MAX_SPANS + 1];
    uint16_t span_slots[MAX_SPANS + 1];
} raster_tile;

/* All that the target has of the tile. */
RST_INLINE rst_rect whole_tile_area(const raster_tile *tile)
{
    const rst_raster_desc *desc = &tile->target->desc;
    return (rst_rect){0, 0, RST_MIN(TILE_SIZE, desc->width - tile->left),
                      RST_MIN(TILE_SIZE, desc->height - tile->top)};
}

RST_INLINE vint block_pixels(const raster_tile *tile, size_t block)
{
    return tile->column_pixels[block % BLOCK_COLUMNS] | tile->row_pixels[block / BLOCK_COLUMNS];
}

/* Columns and rows for a caller's function, which may index its own arrays with them. So lanes past
 * the target's edges, whose results are never output, repeat the last pixel. */
RST_INLINE void store_pixel_positions(const raster_tile *tile, vint pixels, float *x, float *y)
{
    const rst_raster_desc *desc = &tile->target->desc;
    vf_store(x, vf_from_int(vi_min((pixels & 0xffff) + tile->left, vi_splat(desc->width - 1))));
    vf_store(y, vf_from_int(vi_min((pixels >> 16) + tile->top, vi_splat(desc->height - 1))));
}

/* Negative in the lanes outside the box from one packed pixel to another, both included. */
RST_INLINE vint pixels_outside(vint pixels, int32_t first, int32_t last)
{
    vuint signs = (vuint)(((vshort)pixels - (vshort)vi_splat(first)) |
                          ((vshort)vi_splat(last) - (vshort)pixels));
    return (vint)(signs | signs << 16);
}

RST_INLINE vmask not_negative(vint lanes)
{
    return vi_equal(lanes >> 31, vi_splat(0));
}

/* Z at a point of the tile, and its slopes for one pixel. */
typedef struct vdepth {
    vfloat x, y, z, dx, dy;
} vdepth;

RST_INLINE vdepth splat_depth(const tile_setup *setup, size_t triangle)
{
    return (vdepth){vf_splat(setup->x[triangle]), vf_splat(setup->y[triangle]),
                    vf_splat(setup->z[triangle]), vf_splat(setup->z_dx[triangle]),
                    vf_splat(setup->z_dy[triangle])};
}

/* Depth depends on the pixel's position alone. Rounding keeps it monotonic along each axis, so its
 * values at a block's corners bound those inside. */
RST_INLINE vfloat depth_at(const vdepth *plane, vfloat x, vfloat y)
{
    return (x - plane->x) * plane->dx + ((y - plane->y) * plane->dy + plane->z);
}

RST_INLINE vfloat depth_in_block(const raster_tile *tile, const vdepth *plane, size_t block)
{
    return depth_at(plane, tile->column_x[block % BLOCK_COLUMNS],
                    tile->row_y[block / BLOCK_COLUMNS]);
}

RST_INLINE vfloat block_depth(const raster_tile *tile, size_t triangle, size_t block)
{
    const vdepth plane = splat_depth(&tile->setup, triangle);
    return depth_in_block(tile, &plane, block);
}

/* A depth as a texture keeps it: finite, and with one kind of zero. */
RST_INLINE vfloat depth_texel(vfloat depth)
{
    return vf_finite(depth, FLT_MAX) + 0.0f;
}

RST_INLINE void reset_hi_z(raster_tile *tile, float farthest)
{
    for (size_t stamp = 0; stamp < STAMPS; stamp += RST_LANES) {
        vf_store(&tile->hi_z[stamp], vf_splat(farthest));
    }
    tile->hi_z_state = (hi_z_state){.is_stale = farthest == __builtin_inff()};
}

RST_INLINE const raster_header *header_at(const raster_tile *tile, uint32_t offset)
{
    return (const raster_header *)(tile->wave + offset);
}

RST_INLINE tile_run run_of(const raster_tile *tile, const raster_header *header)
{
    return (tile_run){raster_state_at(tile->raster, header->state), header->uniforms,
                      (shading_order)header->shading, header->parallelograms};
}

/* setup.c: sets up the run's triangles from `first` on, GROUP_TRIANGLES at most. */
void RST_KERNEL(rst_tile_set_up)(raster_tile *tile, size_t first, size_t count);

/* coverage.c: rasterizes the triangles of the run that are not covered yet, up to `end`. */
void RST_KERNEL(rst_tile_cover)(raster_tile *tile, size_t end);

/* compressed_depth.c: false, with nothing done, if the triangles must be drawn. */
bool RST_KERNEL(rst_tile_compress)(raster_tile *tile, const raster_entry *entries, size_t count);
void RST_KERNEL(rst_fetch_compressed)(const rst_texture *texture, const int32_t *offsets,
                                      size_t count, float (*quads)[4]);

/* prepass.c: before the entries are drawn. */
void RST_KERNEL(rst_tile_prepass)(raster_tile *tile, const raster_entry *entries, size_t count);

/* hi_z.c */
void RST_KERNEL(rst_tile_measure_hi_z)(raster_tile *tile, bool with_tolerance);

/* visibility.c */

RST_INLINE bool visibility_is_full(const raster_tile *tile)
{
    return tile->triangle_count == MAX_TRIANGLES || tile->used_slot_count >= STATE_SLOTS * 3 / 4;
}

/* The high half of the visibility ids of a run's triangles. */
int32_t RST_KERNEL(rst_tile_find_slot)(raster_tile *tile, const tile_run *run);

/* Shades what the visibility buffer holds, and clears it. */
void RST_KERNEL(rst_tile_shade_visible)(raster_tile *tile);

/* sorted.c: notes a triangle, takes the spans that coverage.c lists, and draws them all at last. */
void RST_KERNEL(rst_tile_add_sorted)(raster_tile *tile, const raster_entry *entry);
void RST_KERNEL(rst_tile_collect_spans)(raster_tile *tile);
void RST_KERNEL(rst_tile_draw_sorted)(raster_tile *tile);

/* shade.c */
void RST_KERNEL(rst_tile_shade)(raster_tile *tile, const tile_run *run, span_kind kind,
                                tile_span *spans, size_t count);

/* stage_planes.c: for `count` triangles, if that pays for about so many fragments. */
void RST_KERNEL(rst_tile_store_planes)(raster_tile *tile, const raster_state *state, size_t first,
                                       size_t count, size_t fragments);

RST_INLINE bool tile_stores_planes_for(const raster_tile *tile, const raster_state *state)
{
    return !state->shade && tile->stored_plane_sets >= plane_sets(state);
}

/* stages.c and shader.c: fill in the fragments' colours. */
void RST_KERNEL(rst_run_stages)(raster_tile *tile, const raster_state *state);
void RST_KERNEL(rst_run_shader)(raster_tile *tile, const tile_run *run);

/* late_tests.c, blend.c and outputs.c: each takes the spans that the fragments were packed from. */
void RST_KERNEL(rst_tile_test_late)(raster_tile *tile, const tile_run *run, tile_span *spans,
                                    size_t count);
void RST_KERNEL(rst_tile_blend)(raster_tile *tile, const tile_run *run, const tile_span *spans,
                                size_t count);
void RST_KERNEL(rst_tile_write_outputs)(raster_tile *tile, const tile_span *spans, size_t count);
void RST_KERNEL(rst_tile_find_ids)(const raster_tile *tile, void *ids);

/* target.c */
void RST_KERNEL(rst_tile_begin_pass)(raster_tile *tile);
void RST_KERNEL(rst_tile_clear)(raster_tile *tile, const raster_state *state, const float *vertex);
void RST_KERNEL(rst_tile_open_buffers)(raster_tile *tile, const raster_state *state);
void RST_KERNEL(rst_tile_output)(raster_tile *tile); /* all that is due after this wave */
void RST_KERNEL(rst_tile_copy_plane)(raster_tile *tile, const plane_copy *copy);

/* resolve.c: for the first `count` blocks. */
void RST_KERNEL(rst_tile_resolve)(raster_tile *tile, const vint *colors, size_t count,
                                  vint *pixels);

/* rows.c: each is for the tile's area. */

/* `count` words for each pixel, among a block's vectors. */
typedef struct tile_words {
    vint *first;
    size_t per_block, count;
    bool swaps; /* red and blue, in pixels of one word */
} tile_words;

void RST_KERNEL(rst_tile_write_rows)(const raster_tile *tile, tile_words from, raster_rows rows);

/* Up to four words. Lanes outside the area become 0. */
void RST_KERNEL(rst_tile_read_rows)(const raster_tile *tile, tile_words to, raster_rows rows);

/* The rows repeat the four words. */
void RST_KERNEL(rst_tile_fill_rows)(const raster_tile *tile, const uint32_t pixel[4], size_t words,
                                    raster_rows rows);

/* Asks for a few more rows of the pixels, so that they arrive while the tile is shaded. */
void RST_KERNEL(rst_tile_prefetch_pixels)(raster_tile *tile);

#endif
