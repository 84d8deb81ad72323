/* Finds the samples that triangles cover, and tests their stencil and depth.
 *
 * Blocks are listed first and visited after, in flat loops: nested loops of ever-changing length
 * would spend more time on mispredicted branches than on pixels.
 *
 * MSAA: coverage and depth are per sample, but a triangle is shaded once for each pixel. A span
 * holds the lanes of a block that are shaded, and for each sample those that receive the result.
 *
 * Hierarchical Z (Greene, Kass and Miller, 1993): `hi_z` bounds the depths of each block from
 * above. A large triangle skips a block if its own least depth there is greater, and lowers the
 * bound to its greatest depth if it fills the block. Both are at corners of the block, as Z is
 * linear. */
#include "raster/depth_stencil.h"

enum {
    ENOUGH_SPANS = 128, /* to shade at once */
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
    bool boxed; /* the box cuts through blocks */
    depth_mode depth;
} cover_mode;

/* `edges` lacks the constants c; NULL means that the block is wholly inside. */
RST_INLINE tile_span *visit_block(raster_tile *tile, cover_mode mode, vfloat *depths,
                                  size_t triangle, size_t block, const vint *edges, tile_span *span)
{
    const tile_setup *setup = &tile->setup;
    vfloat z = block_depth(tile, triangle, block);
    vmask in_box = mode.boxed
                       ? pixels_within(block_pixels(tile, block), setup->first_pixel[triangle],
                                       setup->last_pixel[triangle])
                       : vm_from_bits(RST_ALL_LANES);
    uint32_t lanes = 0;
    for (int s = 0; s < mode.samples; s++) {
        vmask covered = in_box;
        if (edges) {
            vuint signs = ((vuint)edges[0] + (uint32_t)setup->c[s][0][triangle]) |
                          ((vuint)edges[1] + (uint32_t)setup->c[s][1][triangle]) |
                          ((vuint)edges[2] + (uint32_t)setup->c[s][2][triangle]);
            covered = vm_and(covered, vi_less(vi_splat(-1), (vint)signs));
        }
        size_t at = block * mode.samples + s;
        vfloat sample_z = mode.samples > 1 ? z + setup->z_to_sample[s][triangle] : z;
        covered = test_samples(tile, mode.depth, depths, triangle, at, s, sample_z, covered);
        if (mode.output == OUTPUT_IDS) {
            tile->visibility[at] =
                vi_select(covered, vi_splat(setup->visibility_id[triangle]), tile->visibility[at]);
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
        span = visit_block(tile, mode, depths, triangle, block, edges, span);
    }
    tile->span_count = (size_t)(span - tile->spans);
}

/* The blocks that a large triangle touches and may be seen in. */
typedef struct block_lists {
    int32_t inside[BLOCKS + RST_LANES], crossed[BLOCKS + RST_LANES];
    size_t inside_count, crossed_count;
} block_lists;

/* From a block's first pixel to where a triangle is nearest and farthest in it: x, y, and the
 * change in depth to a sample. */
typedef struct depth_bounds {
    float nearest[3], farthest[3];
} depth_bounds;

RST_INLINE depth_bounds find_bounds(const tile_setup *setup, size_t triangle, int samples)
{
    depth_bounds bounds = {0};
    bounds.nearest[0] = setup->z_dx[triangle] < 0 ? BLOCK_WIDTH - 1 : 0;
    bounds.nearest[1] = setup->z_dy[triangle] < 0 ? BLOCK_HEIGHT - 1 : 0;
    bounds.farthest[0] = BLOCK_WIDTH - 1 - bounds.nearest[0];
    bounds.farthest[1] = BLOCK_HEIGHT - 1 - bounds.nearest[1];
    for (int s = 0; samples > 1 && s < samples; s++) {
        bounds.nearest[2] = RST_MIN(bounds.nearest[2], setup->z_to_sample[s][triangle]);
        bounds.farthest[2] = RST_MAX(bounds.farthest[2], setup->z_to_sample[s][triangle]);
    }
    return bounds;
}

/* Tests a vector of blocks at a time, a lane for each. */
RST_INLINE void list_blocks(raster_tile *tile, cover_mode mode, size_t triangle, block_lists *lists)
{
    const tile_setup *setup = &tile->setup;
    const depth_bounds bounds = find_bounds(setup, triangle, mode.samples);
    const uint32_t features = mode.depth.extended ? tile->run.state->coverage.features : 0;
    const bool skips_hidden = mode.depth.less_wins && !(features & COVER_STENCIL_HIDDEN) &&
                              !(features & COVER_TOLERANCE && tile->run.parallelograms);
    const bool lowers_bounds =
        mode.depth.writes && !mode.boxed && !(features & COVER_STENCIL_REJECTS);
    const int32_t first_column = (setup->first_pixel[triangle] & 0xffff) / BLOCK_WIDTH;
    const int32_t last_column = (setup->last_pixel[triangle] & 0xffff) / BLOCK_WIDTH;
    const int32_t first_row = (setup->first_pixel[triangle] >> 16) / BLOCK_HEIGHT;
    const int32_t last_row = (setup->last_pixel[triangle] >> 16) / BLOCK_HEIGHT;
    size_t inside_count = 0;
    size_t crossed_count = 0;
    for (int32_t row = first_row; row <= last_row; row++) {
        for (int32_t column = first_column & -RST_LANES; column <= last_column;
             column += RST_LANES) {
            vint columns = vi_ramp() + column;
            vuint least = {0};
            vuint greatest = (vuint)((columns - first_column) | (last_column - columns));
            RST_UNROLL
            for (size_t k = 0; k < 3; k++) {
                vuint value = (vuint)(columns * BLOCK_WIDTH) * (uint32_t)setup->a[k][triangle] +
                              (uint32_t)(row * BLOCK_HEIGHT * setup->b[k][triangle]);
                least |= value + (uint32_t)setup->least_c[k][triangle];
                greatest |= value + (uint32_t)setup->greatest_c[k][triangle];
            }
            vmask touched = vi_less(vi_splat(-1), (vint)greatest);
            vmask inside = vm_and(touched, vi_less(vi_splat(-1), (vint)least));
            if (skips_hidden) {
                float *farthest = &tile->hi_z[row * BLOCK_COLUMNS + column];
                vfloat limit = vf_load(farthest);
                vfloat x = vf_from_int(columns * BLOCK_WIDTH);
                vfloat y = vf_splat((float)(row * BLOCK_HEIGHT));
                vfloat near_z =
                    depth_at(setup, triangle, x + bounds.nearest[0], y + bounds.nearest[1]);
                touched = vm_and(touched, vm_not(vf_less(limit, near_z + bounds.nearest[2])));
                inside = vm_and(inside, touched);
                if (lowers_bounds) {
                    vfloat far_z =
                        depth_at(setup, triangle, x + bounds.farthest[0], y + bounds.farthest[1]);
                    vf_store(farthest,
                             vf_select(inside, vf_min(far_z + bounds.farthest[2], limit), limit));
                }
            }
            vint blocks = columns + row * BLOCK_COLUMNS;
            uint32_t inside_bits = vm_bits(inside);
            uint32_t crossed_bits = vm_bits(touched) & ~inside_bits;
            vi_store(lists->inside + inside_count, vi_compress(blocks, inside_bits));
            vi_store(lists->crossed + crossed_count, vi_compress(blocks, crossed_bits));
            inside_count += (size_t)__builtin_popcount(inside_bits);
            crossed_count += (size_t)__builtin_popcount(crossed_bits);
        }
    }
    lists->inside_count = inside_count;
    lists->crossed_count = crossed_count;
}

RST_INLINE void visit_large(raster_tile *tile, cover_mode mode, size_t triangle)
{
    block_lists lists;
    list_blocks(tile, mode, triangle, &lists);
    vfloat *depths = tile->depths;
    tile_span *span = tile->spans + tile->span_count;
    for (size_t i = 0; i < lists.inside_count; i++) {
        span = visit_block(tile, mode, depths, triangle, (size_t)lists.inside[i], NULL, span);
    }
    for (size_t i = 0; i < lists.crossed_count; i++) {
        size_t block = (size_t)lists.crossed[i];
        vuint x = (vuint)tile->column_pixels[block % BLOCK_COLUMNS];
        vuint y = (vuint)tile->row_pixels[block / BLOCK_COLUMNS] >> 16;
        vint edges[3];
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            edges[k] = (vint)(x * (uint32_t)tile->setup.a[k][triangle] +
                              y * (uint32_t)tile->setup.b[k][triangle]);
        }
        span = visit_block(tile, mode, depths, triangle, block, edges, span);
    }
    tile->span_count = (size_t)(span - tile->spans);
}

static void shade_listed(raster_tile *tile)
{
    if (tile->run.shading == SHADE_SORTED) {
        RST_KERNEL(rst_tile_collect_spans)(tile);
    } else {
        RST_KERNEL(rst_tile_shade)(tile, &tile->run, tile->spans, tile->span_count);
    }
    tile->span_count = 0;
}

/* Block i of a box that is so many blocks wide, from its first: as a number and as a pixel. */
/* clang-format off */
#define BLOCK_STEP(columns, i) ((i) / (columns) * BLOCK_COLUMNS + (i) % (columns))
#define PIXEL_STEP(columns, i) ((i) / (columns) * BLOCK_HEIGHT << 16 | (i) % (columns) * BLOCK_WIDTH)
#define STEPS4(f, n, i) f(n, i), f(n, (i) + 1), f(n, (i) + 2), f(n, (i) + 3)
#define STEPS16(f, n, i) STEPS4(f, n, i), STEPS4(f, n, (i) + 4), STEPS4(f, n, (i) + 8), STEPS4(f, n, (i) + 12)
#define STEPS(f, n) {STEPS16(f, n, 0), STEPS16(f, n, 16)}
#define STEP_TABLE(f) {{0}, STEPS(f, 1), STEPS(f, 2), STEPS(f, 3), STEPS(f, 4)}
/* clang-format on */
static const _Alignas(64) int32_t block_steps[SMALL_COLUMNS + 1][32] = STEP_TABLE(BLOCK_STEP);
static const _Alignas(64) int32_t pixel_steps[SMALL_COLUMNS + 1][32] = STEP_TABLE(PIXEL_STEP);

/* Appends the blocks of a small triangle's box: all, or those that it may touch. */
RST_INLINE uint32_t *list_small(const tile_setup *setup, size_t triangle, bool all,
                                uint32_t *visits)
{
    const int32_t count = setup->block_count[triangle];
    const int32_t columns = setup->columns[triangle];
    const int32_t to_block = ~((BLOCK_HEIGHT - 1) << 16 | (BLOCK_WIDTH - 1));
    int32_t first = 0;
    do {
        vint blocks = vi_load(&block_steps[columns][first]) + setup->first_visit[triangle];
        if (all) {
            vi_store(visits + first, blocks);
            continue;
        }
        vshort pixels = (vshort)(vi_load(&pixel_steps[columns][first]) +
                                 (setup->first_pixel[triangle] & to_block));
        vuint signs = (vuint)(count - 1 - first - vi_ramp());
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            signs |= (vuint)vi_dot_shorts(pixels, (vshort)vi_splat(setup->short_ab[k][triangle])) +
                     (uint32_t)setup->greatest_c[k][triangle];
        }
        uint32_t touched = vm_bits(vi_less(vi_splat(-1), (vint)signs));
        vi_store(visits, vi_compress(blocks, touched));
        visits += __builtin_popcount(touched);
    } while (SMALL_BLOCKS > RST_LANES && (first += RST_LANES) < count);
    return all ? visits + count : visits;
}

RST_INLINE void cover_group(raster_tile *tile, cover_mode mode, size_t count)
{
    const tile_setup *setup = &tile->setup;
    const bool mostly_tiny = setup->mostly_tiny;
    uint32_t visits[(GROUP_TRIANGLES + 1) * SMALL_BLOCKS];
    for (size_t triangle = 0; triangle < count;) {
        uint32_t *end = visits;
        for (; triangle < count && setup->block_count[triangle] >= 0; triangle++) {
            end = list_small(setup, triangle, mostly_tiny, end);
        }
        const size_t visit_count = (size_t)(end - visits);
        visit_small(tile, mode, visits, visit_count);
        if (triangle < count) {
            visit_large(tile, mode, triangle++);
        }
        /* The spans of discarding triangles need this group's set-up for their depth. */
        if (mode.output == OUTPUT_SPANS &&
            (tile->span_count >= ENOUGH_SPANS || triangle == count)) {
            shade_listed(tile);
        }
    }
}

static bool cuts_block(int32_t edge, int32_t tile_start, int32_t block_size)
{
    return edge % block_size != 0 && edge > tile_start && edge < tile_start + TILE_SIZE;
}

/* Past the target's edges, a block's lanes may be drawn on unless they would be counted. */
static bool scissor_cuts_blocks(const raster_tile *tile, const coverage_state *coverage)
{
    const rst_rect scissor = coverage->scissor;
    const bool counts = coverage->features & COVER_COUNTS;
    return cuts_block(scissor.left, tile->left, BLOCK_WIDTH) ||
           cuts_block(scissor.top, tile->top, BLOCK_HEIGHT) ||
           (cuts_block(scissor.right, tile->left, BLOCK_WIDTH) &&
            (counts || scissor.right < tile->target->desc.width)) ||
           (cuts_block(scissor.bottom, tile->top, BLOCK_HEIGHT) &&
            (counts || scissor.bottom < tile->target->desc.height));
}

/* What can be tested before a shader that may discard. late_tests.c tests again, and writes. */
static depth_mode early_depth_mode(const raster_tile *tile, depth_mode mode)
{
    const raster_state *state = tile->run.state;
    /* The writes that are pending can only make the test stricter, unless both directions pass. */
    if (shader_writes_depth(state) ||
        state->coverage.features & (COVER_STENCIL_HIDDEN | COVER_TOLERANCE) ||
        (mode.writes && mode.passes == (PASS_LESS | PASS_GREATER))) {
        return (depth_mode){PASS_ALWAYS};
    }
    return (depth_mode){mode.passes, mode.less_wins};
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
        .boxed = run->parallelograms || scissor_cuts_blocks(tile, &run->state->coverage),
        .depth = run->shading == SHADE_LATE_Z ? early_depth_mode(tile, depth) : depth,
    };
}

/* Covers with a copy of the loops for LESS or LESS_EQUAL, if that fits the mode. */
RST_INLINE bool try_cover(raster_tile *tile, cover_mode mode, int samples, cover_output output,
                          bool writes, size_t count)
{
    if (mode.samples != samples || mode.output != output || mode.depth.writes != writes) {
        return false;
    }
    cover_group(tile, (cover_mode){samples, output, false, {mode.depth.passes, true, writes}},
                count);
    return true;
}

static RST_NOINLINE bool cover_usual(raster_tile *tile, cover_mode mode, size_t count)
{
    const depth_mode usual = {PASS_LESS | PASS_EQUAL, true, true};
    if (mode.samples == 1 && mode.output == OUTPUT_IDS && mode.depth.writes &&
        mode.depth.passes == usual.passes) {
        cover_group(tile, (cover_mode){1, OUTPUT_IDS, false, usual}, count);
        return true;
    }
    return try_cover(tile, mode, 1, OUTPUT_IDS, true, count) ||
           try_cover(tile, mode, 4, OUTPUT_IDS, true, count) ||
           try_cover(tile, mode, MAX_SAMPLES, OUTPUT_IDS, true, count) ||
           try_cover(tile, mode, 1, OUTPUT_NOTHING, true, count) ||
           try_cover(tile, mode, 1, OUTPUT_SPANS, false, count) ||
           try_cover(tile, mode, 4, OUTPUT_SPANS, false, count) ||
           try_cover(tile, mode, 4, OUTPUT_SPANS, true, count);
}

static void cover_as(raster_tile *tile, cover_mode mode, size_t count)
{
    const depth_mode depth = mode.depth;
    const bool is_plain = !mode.boxed && !depth.extended;
    if (is_plain && depth.less_wins && cover_usual(tile, mode, count)) {
        return;
    }
    if (is_plain && mode.samples == 1 && mode.output == OUTPUT_SPANS &&
        depth.passes == PASS_ALWAYS && !depth.writes) {
        cover_group(tile, (cover_mode){1, OUTPUT_SPANS, false, {PASS_ALWAYS}}, count);
    } else if (mode.samples == 1 && !depth.extended) {
        mode.samples = 1;
        mode.depth.extended = false;
        cover_group(tile, mode, count);
    } else if (mode.samples == 1) {
        mode.samples = 1;
        mode.depth.extended = true;
        cover_group(tile, mode, count);
    } else {
        cover_group(tile, mode, count);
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
    const cover_mode mode = choose_mode(tile);
    while (tile->covered_count < end) {
        size_t count = RST_MIN(end - tile->covered_count, GROUP_TRIANGLES);
        RST_KERNEL(rst_tile_set_up)(tile, tile->covered_count, count);
        cover_as(tile, mode, count);
        tile->covered_count += count;
    }
    if (tile->passed_samples) {
        __atomic_fetch_add(tile->run.state->coverage.passed_samples, tile->passed_samples,
                           __ATOMIC_RELAXED);
        tile->passed_samples = 0;
    }
}
