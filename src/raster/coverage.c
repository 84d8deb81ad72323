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
    ENOUGH_SPANS = 128,                  /* to shade at once */
    VISITS_PER_MEASUREMENT = 2 * BLOCKS, /* of hierarchical Z, which costs far less than those */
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

/* What every block of a triangle needs, in all lanes. */
typedef struct triangle_lanes {
    vdepth depth;
    vint id;
} triangle_lanes;

RST_INLINE triangle_lanes splat_triangle(const tile_setup *setup, size_t triangle)
{
    return (triangle_lanes){splat_depth(setup, triangle), vi_splat(setup->visibility_id[triangle])};
}

/* `edges` lacks the constants c; NULL means that the block is wholly inside. */
RST_INLINE tile_span *visit_block(raster_tile *tile, cover_mode mode, vfloat *depths,
                                  size_t triangle, const triangle_lanes *lanes_of, size_t block,
                                  const vint *edges, tile_span *span)
{
    const tile_setup *setup = &tile->setup;
    vfloat z = depth_in_block(tile, &lanes_of->depth, block);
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
        span = visit_block(tile, mode, depths, triangle, &lanes, block, edges, span);
    }
    tile->span_count = (size_t)(span - tile->spans);
}

/* The blocks that a large triangle touches and may be seen in. */
typedef struct block_lists {
    int32_t inside[BLOCKS + RST_LANES], crossed[BLOCKS + RST_LANES];
} block_lists;

/* The least or the greatest depth of a triangle in a vector of blocks, row after row. It is the
 * value at one corner, worked out as for that pixel, plus the change to one sample. */
typedef struct depth_bound {
    vfloat along_x, y, to_sample;
} depth_bound;

RST_INLINE depth_bound start_bound(const tile_setup *setup, size_t triangle, int samples,
                                   bool greatest, vint x, int32_t y)
{
    const vdepth plane = splat_depth(setup, triangle);
    const int32_t flip = greatest ? -1 : 0;
    x += (((vint)plane.dx >> 31) ^ flip) & (BLOCK_WIDTH - 1);
    const vint corner_y = y + ((((vint)plane.dy >> 31) ^ flip) & (BLOCK_HEIGHT - 1));
    vfloat to_sample = vf_splat(0);
    for (int s = 0; samples > 1 && s < samples; s++) {
        const vfloat change = vf_splat(setup->z_to_sample[s][triangle]);
        to_sample = greatest ? vf_max(change, to_sample) : vf_min(change, to_sample);
    }
    return (depth_bound){(vf_from_int(x) - plane.x) * plane.dx, vf_from_int(corner_y), to_sample};
}

RST_INLINE vfloat next_bound(depth_bound *bound, const vdepth *plane, int samples)
{
    const vfloat z = bound->along_x + ((bound->y - plane->y) * plane->dy + plane->z);
    bound->y += BLOCK_HEIGHT;
    return samples > 1 ? z + bound->to_sample : z;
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

/* A bit for each cell that the triangle may touch and be seen in. */
static uint32_t find_visible_cells(const raster_tile *tile, size_t triangle, int samples)
{
    const tile_setup *setup = &tile->setup;
    const vdepth plane = splat_depth(setup, triangle);
    const vshort first = (vshort)vi_splat(setup->first_pixel[triangle]);
    const vshort last = (vshort)vi_splat(setup->last_pixel[triangle]);
    const vfloat to_sample = start_bound(setup, triangle, samples, false, vi_splat(0), 0).to_sample;
    uint32_t visible = 0;
    for (int32_t cell = 0; cell < CELLS; cell += RST_LANES) {
        const vint x = ((vi_ramp() + cell) & (CELLS_ACROSS - 1)) * CELL_SIZE;
        const vint y = (vi_ramp() + cell) / CELLS_ACROSS * CELL_SIZE;

        /* The part of the triangle's box in the cell. */
        const vint low = (vint)vs_max((vshort)(x | y << 16), first);
        const vint high = (vint)vs_min((vshort)(x | y << 16) + (CELL_SIZE - 1), last);
        const vint xs[2] = {low & 0xffff, high & 0xffff};
        const vint ys[2] = {low >> 16, high >> 16};
        vuint misses = (vuint)((xs[1] - xs[0]) | (ys[1] - ys[0]));
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            const int32_t a = setup->a[k][triangle];
            const int32_t b = setup->b[k][triangle];
            misses |= (vuint)(x + (a > 0 ? CELL_SIZE - BLOCK_WIDTH : 0)) * (uint32_t)a +
                      (vuint)(y + (b > 0 ? CELL_SIZE - BLOCK_HEIGHT : 0)) * (uint32_t)b +
                      (uint32_t)setup->greatest_c[k][triangle];
        }
        const vfloat near_x = vf_from_int(vi_select(vf_less(plane.dx, vf_splat(0)), xs[1], xs[0]));
        const vfloat near_y = vf_from_int(vi_select(vf_less(plane.dy, vf_splat(0)), ys[1], ys[0]));
        const vfloat nearest = depth_at(&plane, near_x, near_y) + to_sample;
        const vmask hidden = vf_less(vf_load(&tile->cell_hi_z[cell]), nearest);
        visible |= vm_bits(vm_and(not_negative((vint)misses), vm_not(hidden))) << cell;
    }
    return visible;
}

/* Tests a strip of blocks from top to bottom, a lane for each column. */
RST_INLINE void list_strip(raster_tile *tile, cover_mode mode, size_t triangle, rst_rect box,
                           int32_t column, block_lists *lists, size_t counts[2])
{
    const tile_setup *setup = &tile->setup;
    const uint32_t features = mode.depth.extended ? tile->run.state->coverage.features : 0;
    const bool uses_hi_z = skips_hidden(tile, mode.depth);
    const bool lowers_bounds =
        mode.depth.writes && !mode.boxed && !(features & COVER_STENCIL_REJECTS);
    const int32_t first_row = box.top;
    const vint columns = vi_ramp() + column;
    const vint x = columns * BLOCK_WIDTH;
    const vint outside_box = (columns - box.left) | (box.right - 1 - columns);
    vuint least[3];
    vuint spread[3]; /* from the least value in a block to the greatest */
    vuint step[3];
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        step[k] = (vuint)vi_splat(setup->b[k][triangle]) * BLOCK_HEIGHT;
        least[k] = (vuint)x * (uint32_t)setup->a[k][triangle] + step[k] * (uint32_t)first_row +
                   (uint32_t)setup->least_c[k][triangle];
        spread[k] =
            (vuint)vi_splat(setup->greatest_c[k][triangle]) - (uint32_t)setup->least_c[k][triangle];
    }
    const vdepth plane = splat_depth(setup, triangle);
    depth_bound nearest =
        start_bound(setup, triangle, mode.samples, false, x, first_row * BLOCK_HEIGHT);
    depth_bound farthest =
        start_bound(setup, triangle, mode.samples, true, x, first_row * BLOCK_HEIGHT);
    vint blocks = vi_ramp() + (first_row * BLOCK_COLUMNS + column);
    float *hi_z = &tile->hi_z[first_row * BLOCK_COLUMNS + column];
    for (int32_t row = first_row; row < box.bottom; row++, hi_z += BLOCK_COLUMNS) {
        const vint misses = outside_box | (vint)((least[0] + spread[0]) | (least[1] + spread[1]) |
                                                 (least[2] + spread[2]));
        const vmask not_inside =
            vi_less(misses | (vint)(least[0] | least[1] | least[2]), vi_splat(0));
        uint32_t touched = vm_bits(vi_less(misses, vi_splat(0))) ^ RST_ALL_LANES;
        if (uses_hi_z) {
            const vfloat limit = vf_load(hi_z);
            touched &= ~vm_bits(vf_less(limit, next_bound(&nearest, &plane, mode.samples)));
            if (lowers_bounds) {
                const vfloat lowered = vf_min(next_bound(&farthest, &plane, mode.samples), limit);
                vf_store(hi_z, vf_select(not_inside, limit, lowered));
            }
        }
        const uint32_t crossed = touched & vm_bits(not_inside);
        vi_store(lists->inside + counts[0], vi_compress(blocks, touched ^ crossed));
        vi_store(lists->crossed + counts[1], vi_compress(blocks, crossed));
        counts[0] += (size_t)__builtin_popcount(touched ^ crossed);
        counts[1] += (size_t)__builtin_popcount(crossed);
        blocks += BLOCK_COLUMNS;
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            least[k] += step[k];
        }
    }
}

/* The box around some cells, in blocks. */
RST_INLINE rst_rect blocks_of_cells(uint32_t cells)
{
    const uint32_t columns = (cells | cells >> 4 | cells >> 8 | cells >> 12) & 15;
    return (rst_rect){__builtin_ctz(columns) * (CELL_SIZE / BLOCK_WIDTH),
                      __builtin_ctz(cells) / CELLS_ACROSS * (CELL_SIZE / BLOCK_HEIGHT),
                      (32 - __builtin_clz(columns)) * (CELL_SIZE / BLOCK_WIDTH),
                      ((31 - __builtin_clz(cells)) / CELLS_ACROSS + 1) *
                          (CELL_SIZE / BLOCK_HEIGHT)};
}

RST_INLINE void visit_large(raster_tile *tile, cover_mode mode, size_t triangle)
{
    const tile_setup *setup = &tile->setup;
    block_lists lists;
    size_t counts[2] = {0}; /* inside and crossed */
    const uint32_t first = (uint32_t)setup->first_pixel[triangle];
    const uint32_t last = (uint32_t)setup->last_pixel[triangle];
    rst_rect box = {
        (int32_t)((first & 0xffff) / BLOCK_WIDTH), (int32_t)((first >> 16) / BLOCK_HEIGHT),
        (int32_t)((last & 0xffff) / BLOCK_WIDTH + 1), (int32_t)((last >> 16) / BLOCK_HEIGHT + 1)};
    if (tile->hi_z_state.has_cells && skips_hidden(tile, mode.depth)) {
        const uint32_t cells = find_visible_cells(tile, triangle, mode.samples);
        if (!cells) {
            return;
        }
        box = rst_rect_intersect(box, blocks_of_cells(cells));
    }
    int32_t column = RST_MIN(box.left, BLOCK_COLUMNS - RST_LANES);
    do {
        list_strip(tile, mode, triangle, box, column, &lists, counts);
    } while (RST_LANES < BLOCK_COLUMNS && (column += RST_LANES) < box.right);
    tile->hi_z_state.visits += counts[1] + (mode.depth.writes ? 0 : counts[0]);

    const triangle_lanes lanes = splat_triangle(setup, triangle);
    vfloat *depths = tile->depths;
    tile_span *span = tile->spans + tile->span_count;
    for (size_t i = 0; i < counts[0]; i++) {
        span = visit_block(tile, mode, depths, triangle, &lanes, (uint32_t)lists.inside[i], NULL,
                           span);
    }
    for (size_t i = 0; i < counts[1]; i++) {
        size_t block = (uint32_t)lists.crossed[i];
        vuint x = (vuint)tile->column_pixels[block % BLOCK_COLUMNS];
        vuint y = (vuint)tile->row_pixels[block / BLOCK_COLUMNS] >> 16;
        vint edges[3];
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            edges[k] =
                (vint)(x * (uint32_t)setup->a[k][triangle] + y * (uint32_t)setup->b[k][triangle]);
        }
        span = visit_block(tile, mode, depths, triangle, &lanes, block, edges, span);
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
        uint32_t touched = vm_bits(vi_less((vint)signs, vi_splat(0))) ^ RST_ALL_LANES;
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
    } else if (mode.samples == 1 && !mode.boxed && mode.output == OUTPUT_NOTHING &&
               depth.less_wins && !depth.writes) { /* shadow volumes */
        cover_group(tile, (cover_mode){1, OUTPUT_NOTHING, false, {depth.passes, true, false, true}},
                    count);
    } else if (mode.samples == 1) {
        mode.samples = 1;
        mode.depth.extended = true;
        cover_group(tile, mode, count);
    } else if (mode.samples == 4 && mode.output == OUTPUT_SPANS && depth.less_wins &&
               !depth.writes) {
        cover_group(
            tile,
            (cover_mode){4, OUTPUT_SPANS, mode.boxed, {depth.passes, true, false, depth.extended}},
            count);
    } else {
        cover_group(tile, mode, count);
    }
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
    while (tile->covered_count < end) {
        size_t count = RST_MIN(end - tile->covered_count, GROUP_TRIANGLES);
        RST_KERNEL(rst_tile_set_up)(tile, tile->covered_count, count);
        update_hi_z(tile, mode.depth);
        cover_as(tile, mode, count);
        tile->hi_z_state.is_stale |= depth.writes;
        tile->covered_count += count;
    }
    if (tile->passed_samples) {
        __atomic_fetch_add(tile->run.state->coverage.passed_samples, tile->passed_samples,
                           __ATOMIC_RELAXED);
        tile->passed_samples = 0;
    }
}
