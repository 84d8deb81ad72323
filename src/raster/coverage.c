/* Finds the samples that triangles cover, and tests their stencil and depth.
 *
 * Blocks are listed first (block_lists.c) and visited after, in flat loops: nested loops of
 * ever-changing length would spend more time on mispredicted branches than on pixels.
 *
 * MSAA: coverage and depth are per sample, but a triangle is shaded once for each pixel. A span
 * holds the lanes of a block that are shaded, and for each sample those that receive the result. */
#include "raster/block_lists.h"
#include "raster/depth_stencil.h"

enum {
    ENOUGH_SPANS = 128,                  /* to shade at once */
    VISITS_PER_MEASUREMENT = 2 * STAMPS, /* of hierarchical Z, which costs far less than those */
};

typedef enum cover_output {
    OUTPUT_IDS, /* into the visibility buffer */
    OUTPUT_SPANS,
    OUTPUT_NOTHING,
} cover_output;

/* What a run does with a covered block. Constant fields select a specialised copy of the loops. */
typedef struct cover_mode {
    int samples;
    cover_output output;
    bool boxed; /* the box cuts through stamps */
    depth_mode depth;
    bool unrolls;
} cover_mode;

/* What every block of a triangle needs, in all lanes. */
typedef struct triangle_lanes {
    vdepth depth;
    vint id;
} triangle_lanes;

RST_INLINE triangle_lanes splat_triangle(const tile_setup *setup, size_t triangle)
{
    return (triangle_lanes){splat_depth(setup, triangle),
                            vi_load_splat(&setup->visibility_id[triangle])};
}

/* `edges` lacks the constants c; NULL means that the block is wholly inside. */
RST_INLINE tile_span *visit_block(raster_tile *tile, cover_mode mode, vfloat *depths,
                                  size_t triangle, const triangle_lanes *lanes_of, size_t block,
                                  vfloat x, vfloat y, const vint *edges, tile_span *span)
{
    const tile_setup *setup = &tile->setup;
    vfloat z = depth_at(&lanes_of->depth, x, y);
    const vint outside_box =
        mode.boxed ? pixels_outside(block_pixels(tile, block), setup->first_pixel[triangle],
                                    setup->last_pixel[triangle])
                   : vi_splat(0);
    uint32_t lanes = 0;
    for (int s = 0; s < mode.samples; s++) {
        vint missed = outside_box; /* negative where it is */
        if (edges) {
            missed |= (vint)(((vuint)edges[0] + (uint32_t)setup->c[s][0][triangle]) |
                             ((vuint)edges[1] + (uint32_t)setup->c[s][1][triangle]) |
                             ((vuint)edges[2] + (uint32_t)setup->c[s][2][triangle]));
        }
        size_t at = block * mode.samples + s;
        vfloat sample_z = mode.samples > 1 ? z + setup->z_to_sample[s][triangle] : z;
        const vmask covered =
            test_samples(tile, mode.depth, depths, triangle, at, s, sample_z, missed);
        if (mode.output == OUTPUT_IDS) {
            tile->visibility[at] = vi_select(covered, lanes_of->id, tile->visibility[at]);
        } else if (mode.output == OUTPUT_SPANS) {
            span->samples[s] = (uint16_t)vm_bits(covered);
            lanes |= vm_bits(covered);
        }
    }
    if (mode.output == OUTPUT_SPANS) {
        span->block = (uint16_t)block;
        span->source = (uint16_t)setup->visibility_id[triangle];
        span->lanes = (uint16_t)lanes;
    }
    return span + (lanes != 0);
}

RST_INLINE void visit_small(raster_tile *tile, cover_mode mode, const uint32_t *visits,
                            size_t count)
{
    vfloat *depths = tile->depths;
    tile_span *span = tile->spans + tile->span_count;
    for (size_t i = 0; i < count; i++) {
        size_t triangle = visits[i] >> 10;
        size_t block = visits[i] & 1023;
        vshort pixels = (vshort)block_pixels(tile, block);
        vint edges[3];
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            edges[k] = vi_dot_shorts(pixels, (vshort)vi_splat(tile->setup.short_ab[k][triangle]));
        }
        const triangle_lanes lanes = splat_triangle(&tile->setup, triangle);
        span = visit_block(tile, mode, depths, triangle, &lanes, block,
                           tile->column_x[block % BLOCK_COLUMNS],
                           tile->row_y[block / BLOCK_COLUMNS], edges, span);
    }
    tile->span_count = (size_t)(span - tile->spans);
}

/* Whether hierarchical Z can serve, once it has any tolerance that the run needs. */
RST_INLINE bool may_skip_hidden(const raster_tile *tile, depth_mode mode)
{
    return mode.less_wins &&
           !(mode.extended && tile->run.state->coverage.features & COVER_STENCIL_HIDDEN);
}

RST_INLINE bool skips_hidden(const raster_tile *tile, depth_mode mode)
{
    return may_skip_hidden(tile, mode) &&
           (!mode.extended || !has_line_tolerance(tile) || tile->hi_z_state.has_tolerance);
}

static hi_z_use choose_hi_z_use(const raster_tile *tile, cover_mode mode)
{
    const bool may_fail = mode.boxed || (mode.depth.extended && tile->run.state->coverage.features &
                                                                    COVER_STENCIL_REJECTS);
    return !skips_hidden(tile, mode.depth)  ? HI_Z_UNUSED
           : mode.depth.writes && !may_fail ? HI_Z_LOWERED
                                            : HI_Z_TESTED;
}

RST_INLINE void step_edges(vint *edges, const vint *steps)
{
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        if (edges) {
            edges[k] = (vint)((vuint)edges[k] + (vuint)steps[k]);
        }
    }
}

/* `edges` are for the first block. The commonest modes have the loop unrolled. */
RST_INLINE tile_span *visit_stamp(raster_tile *tile, cover_mode mode, vfloat *depths,
                                  size_t triangle, const triangle_lanes *lanes, size_t first,
                                  vint *edges, const vint *steps, tile_span *span)
{
    const vfloat x = tile->column_x[first % BLOCK_COLUMNS];
    const vfloat *y = &tile->row_y[first / BLOCK_COLUMNS];
    if (mode.unrolls) {
        RST_UNROLL
        for (size_t i = 0; i < STAMP_BLOCKS; i++) {
            span = visit_block(tile, mode, depths, triangle, lanes, first + i * BLOCK_COLUMNS, x,
                               y[i], edges, span);
            step_edges(edges, steps);
        }
        return span;
    }
    size_t count = STAMP_BLOCKS;
    if (count > 1) {
        RST_FORGET(count);
    }
    for (size_t i = 0; i < count; i++) {
        span = visit_block(tile, mode, depths, triangle, lanes, first + i * BLOCK_COLUMNS, x, y[i],
                           edges, span);
        step_edges(edges, steps);
    }
    return span;
}

RST_INLINE void visit_large(raster_tile *tile, cover_mode mode, size_t triangle,
                            const stamp_lists *lists)
{
    const tile_setup *setup = &tile->setup;
    const triangle_lanes lanes = splat_triangle(setup, triangle);
    vfloat *depths = tile->depths;
    tile_span *span = tile->spans + tile->span_count;
    for (size_t i = 0, count = lists->inside_count; i < count; i++) {
        span =
            visit_stamp(tile, mode, depths, triangle, &lanes, lists->inside[i], NULL, NULL, span);
    }
    vuint a[3];
    vuint b[3];
    vint steps[3];
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        a[k] = (vuint)vi_splat(setup->a[k][triangle]);
        b[k] = (vuint)vi_splat(setup->b[k][triangle]);
        steps[k] = (vint)(b[k] * BLOCK_HEIGHT);
    }
    for (size_t i = 0, count = lists->crossed_count; i < count; i++) {
        const size_t block = lists->crossed[i];
        const vuint x = (vuint)tile->column_pixels[block % BLOCK_COLUMNS];
        const vuint y = (vuint)tile->row_pixels[block / BLOCK_COLUMNS] >> 16;
        vint edges[3];
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            edges[k] = (vint)(x * a[k] + y * b[k]);
        }
        span = visit_stamp(tile, mode, depths, triangle, &lanes, block, edges, steps, span);
    }
    tile->span_count = (size_t)(span - tile->spans);
}

static void shade_listed(raster_tile *tile)
{
    if (tile->run.shading == SHADE_SORTED) {
        RST_KERNEL(rst_tile_collect_spans)(tile);
    } else if (tile->span_count) {
        RST_KERNEL(rst_tile_store_planes)
        (tile, tile->run.state, tile->setup.first, tile->setup.count,
         tile->span_count * RST_LANES / 2);
        RST_KERNEL(rst_tile_shade)
        (tile, &tile->run, SPANS_OF_TRIANGLES, tile->spans, tile->span_count);
    }
    tile->span_count = 0;
}

RST_INLINE void cover_group(raster_tile *tile, cover_mode mode, hi_z_use use)
{
    const tile_setup *setup = &tile->setup;
    uint32_t visits[MAX_SMALL_VISITS];
    stamp_lists lists;
    for (size_t triangle = 0, count = setup->count; triangle < count;) {
        if (setup->block_count[triangle] >= 0) {
            visit_small(tile, mode, visits, RST_KERNEL(rst_list_small)(setup, &triangle, visits));
        }
        if (triangle < count) {
            RST_KERNEL(rst_list_large)(tile, triangle, use, &lists);
            tile->hi_z_state.visits +=
                lists.crossed_count + (mode.depth.writes ? 0 : lists.inside_count);
            visit_large(tile, mode, triangle++, &lists);
        }
        /* The spans of discarding triangles need this group's set-up for their depth. */
        if (mode.output == OUTPUT_SPANS &&
            (tile->span_count >= ENOUGH_SPANS || triangle == count)) {
            shade_listed(tile);
        }
    }
}

static bool cuts_stamps(int32_t edge, int32_t tile_start)
{
    return edge % STAMP_SIZE != 0 && edge > tile_start && edge < tile_start + TILE_SIZE;
}

/* Past the target's edges, a stamp's pixels may be drawn on unless they would be counted. */
static bool scissor_cuts_stamps(const raster_tile *tile, const coverage_state *coverage)
{
    const rst_rect scissor = coverage->scissor;
    const bool counts = coverage->features & COVER_COUNTS;
    return cuts_stamps(scissor.left, tile->left) || cuts_stamps(scissor.top, tile->top) ||
           (cuts_stamps(scissor.right, tile->left) &&
            (counts || scissor.right < tile->target->desc.width)) ||
           (cuts_stamps(scissor.bottom, tile->top) &&
            (counts || scissor.bottom < tile->target->desc.height)) ||
           cuts_stamps(tile->part.top, 0) || cuts_stamps(tile->part.bottom, 0);
}

/* What can be tested before a shader that may discard. late_tests.c tests again, and writes. */
static depth_mode early_depth_mode(const raster_tile *tile, depth_mode mode)
{
    const raster_state *state = tile->run.state;
    const uint32_t features = state->coverage.features;
    const bool is_tolerant = has_line_tolerance(tile);
    /* The writes that are pending can only make the test stricter, unless both directions pass. */
    if (shader_writes_depth(state) || features & COVER_STENCIL_HIDDEN ||
        (is_tolerant && features & (COVER_STENCIL | COVER_COUNTS)) ||
        (mode.writes &&
         (is_tolerant ? !mode.less_wins : mode.passes == (PASS_LESS | PASS_GREATER)))) {
        return (depth_mode){PASS_ALWAYS};
    }
    return (depth_mode){mode.passes, mode.less_wins, false, is_tolerant};
}

static cover_mode choose_mode(const raster_tile *tile)
{
    const tile_run *run = &tile->run;
    const depth_mode depth = run_depth_mode(tile);
    return (cover_mode){
        .samples = tile->target->samples,
        .output = run->shading == SHADE_DEFERRED ? OUTPUT_IDS
                  : run->shading == SHADE_NEVER  ? OUTPUT_NOTHING
                                                 : OUTPUT_SPANS,
        .boxed = run->parallelograms || scissor_cuts_stamps(tile, &run->state->coverage),
        .depth = run->shading == SHADE_LATE_Z ? early_depth_mode(tile, depth) : depth,
    };
}

/* The copies of the loops. Each fixes the fields that it names, and takes the rest from `mode`. */
#define COVER_COPY(name, ...)                                                       \
    static RST_NOINLINE void name(raster_tile *tile, cover_mode mode, hi_z_use use) \
    {                                                                               \
        (void)mode;                                                                 \
        cover_group(tile, (cover_mode){__VA_ARGS__}, use);                          \
    }
#define NEARER(writes, extended)                  \
    {                                             \
        mode.depth.passes, true, writes, extended \
    }
#define ANY_DEPTH(extended)                                                  \
    {                                                                        \
        mode.depth.passes, mode.depth.less_wins, mode.depth.writes, extended \
    }

COVER_COPY(cover_opaque, 1, OUTPUT_IDS, false, NEARER(true, false), true)
COVER_COPY(cover_opaque_4x, 4, OUTPUT_IDS, false, NEARER(true, false))
COVER_COPY(cover_opaque_5x, MAX_SAMPLES, OUTPUT_IDS, false, NEARER(true, false))
COVER_COPY(cover_depth_only, 1, OUTPUT_NOTHING, false, NEARER(true, false), true)
COVER_COPY(cover_blended, 1, OUTPUT_SPANS, false, NEARER(false, false), true)
COVER_COPY(cover_blended_4x, 4, OUTPUT_SPANS, false, NEARER(mode.depth.writes, false))
COVER_COPY(cover_without_depth, 1, OUTPUT_SPANS, false, {PASS_ALWAYS}, true)
COVER_COPY(cover_shadow_volumes, 1, OUTPUT_NOTHING, false, NEARER(false, true))
COVER_COPY(cover_plain, 1, mode.output, mode.boxed, ANY_DEPTH(false))
COVER_COPY(cover_extended, 1, mode.output, mode.boxed, ANY_DEPTH(true))
COVER_COPY(cover_lines_4x, 4, OUTPUT_SPANS, mode.boxed, NEARER(false, mode.depth.extended))
COVER_COPY(cover_any, mode.samples, mode.output, mode.boxed, mode.depth)

typedef void cover_fn(raster_tile *tile, cover_mode mode, hi_z_use use);

/* For LESS or LESS_EQUAL alone. NULL if there is none. */
static cover_fn *choose_usual_copy(cover_mode mode)
{
    const bool writes = mode.depth.writes;
    if (mode.output == OUTPUT_SPANS) {
        return mode.samples == 4              ? cover_blended_4x
               : mode.samples == 1 && !writes ? cover_blended
                                              : NULL;
    }
    if (mode.output == OUTPUT_NOTHING) {
        return mode.samples == 1 && writes ? cover_depth_only : NULL;
    }
    return !writes             ? NULL
           : mode.samples == 1 ? cover_opaque
           : mode.samples == 4 ? cover_opaque_4x
                               : cover_opaque_5x;
}

static cover_fn *choose_copy(cover_mode mode)
{
    const depth_mode depth = mode.depth;
    const bool is_plain = !mode.boxed && !depth.extended;
    const bool only_tests = depth.less_wins && !depth.writes;
    cover_fn *usual = is_plain && depth.less_wins ? choose_usual_copy(mode) : NULL;
    if (usual) {
        return usual;
    }
    if (mode.samples > 1) {
        return mode.samples == 4 && mode.output == OUTPUT_SPANS && only_tests ? cover_lines_4x
                                                                              : cover_any;
    }
    if (is_plain && mode.output == OUTPUT_SPANS && depth.passes == PASS_ALWAYS && !depth.writes) {
        return cover_without_depth;
    }
    if (!depth.extended) {
        return cover_plain;
    }
    return !mode.boxed && mode.output == OUTPUT_NOTHING && only_tests ? cover_shadow_volumes
                                                                      : cover_extended;
}

static void update_hi_z(raster_tile *tile, depth_mode mode)
{
    const hi_z_state *state = &tile->hi_z_state;
    if (state->visits >= VISITS_PER_MEASUREMENT && may_skip_hidden(tile, mode) &&
        (state->is_stale || !skips_hidden(tile, mode))) {
        RST_KERNEL(rst_tile_measure_hi_z)(tile, has_line_tolerance(tile));
    }
}

void RST_KERNEL(rst_tile_cover)(raster_tile *tile, size_t end)
{
    if (tile->covered_count == end) {
        return;
    }
    const depth_mode depth = run_depth_mode(tile);
    if (depth.writes && depth.passes & PASS_GREATER) {
        reset_hi_z(tile, __builtin_inff());
    }
    tile->hi_z_state.has_tolerance &= !depth.writes || has_line_tolerance(tile);
    const cover_mode mode = choose_mode(tile);
    cover_fn *cover = choose_copy(mode);
    while (tile->covered_count < end) {
        size_t count = RST_MIN(end - tile->covered_count, GROUP_TRIANGLES);
        RST_KERNEL(rst_tile_set_up)(tile, tile->covered_count, count);
        update_hi_z(tile, mode.depth);
        cover(tile, mode, choose_hi_z_use(tile, mode));
        tile->hi_z_state.is_stale |= depth.writes;
        tile->covered_count += count;
    }
    if (tile->passed_samples) {
        __atomic_fetch_add(tile->run.state->coverage.passed_samples, tile->passed_samples,
                           __ATOMIC_RELAXED);
        tile->passed_samples = 0;
    }
}
