/* Lists the blocks that triangles may touch, for coverage.c to visit.
 *
 * A small triangle's come from a table. A large one's are found a stamp of 4 x 4 pixels at a time,
 * with hierarchical Z (Greene, Kass and Miller, 1993): `hi_z` bounds the depths of each stamp from
 * above. The triangle skips a stamp if its own least depth there is greater, and lowers the bound
 * to its greatest depth if it fills the stamp. Both are at corners of the stamp, as Z is linear. */
#include "raster/block_lists.h"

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
RST_INLINE uint32_t *list_one_small(const tile_setup *setup, size_t triangle, bool all,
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

size_t RST_KERNEL(rst_list_small)(const tile_setup *setup, size_t *next, uint32_t *restrict visits)
{
    const size_t count = setup->count;
    uint32_t *end = visits;
    size_t triangle = *next;
    if (setup->mostly_tiny) {
        for (; triangle < count && setup->block_count[triangle] >= 0; triangle++) {
            end = list_one_small(setup, triangle, true, end);
        }
    } else {
        for (; triangle < count && setup->block_count[triangle] >= 0; triangle++) {
            end = list_one_small(setup, triangle, false, end);
        }
    }
    *next = triangle;
    return (size_t)(end - visits);
}

/* The least or the greatest depth of a triangle in a vector of stamps, row after row. It is the
 * value at one corner, worked out as for that pixel, plus the change to one sample. */
typedef struct depth_bound {
    vfloat along_x, y, to_sample;
} depth_bound;

RST_INLINE depth_bound start_bound(const tile_setup *setup, size_t triangle, int samples,
                                   bool greatest, vint x, int32_t y)
{
    const vdepth plane = splat_depth(setup, triangle);
    const int32_t flip = greatest ? -1 : 0;
    x += (((vint)plane.dx >> 31) ^ flip) & (STAMP_SIZE - 1);
    const vint corner_y = y + ((((vint)plane.dy >> 31) ^ flip) & (STAMP_SIZE - 1));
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
    bound->y += STAMP_SIZE;
    return samples > 1 ? z + bound->to_sample : z;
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

/* The box around some cells, in stamps. */
RST_INLINE rst_rect stamps_of_cells(uint32_t cells)
{
    const int32_t stamps = CELL_SIZE / STAMP_SIZE;
    const uint32_t columns = (cells | cells >> 4 | cells >> 8 | cells >> 12) & 15;
    return (rst_rect){__builtin_ctz(columns) * stamps, __builtin_ctz(cells) / CELLS_ACROSS * stamps,
                      (32 - __builtin_clz(columns)) * stamps,
                      ((31 - __builtin_clz(cells)) / CELLS_ACROSS + 1) * stamps};
}

/* Tests a strip of stamps from top to bottom, a lane for each column. */
RST_INLINE void list_strip(raster_tile *tile, size_t triangle, hi_z_use use, int samples,
                           rst_rect box, int32_t column, stamp_lists *restrict lists)
{
    const tile_setup *setup = &tile->setup;
    const vint columns = vi_ramp() + column;
    const vint x = columns * STAMP_SIZE;
    const vint outside_box = (columns - box.left) | (box.right - 1 - columns);
    vuint least[3];
    vuint spread[3]; /* from the least value in a stamp to the greatest */
    vuint step[3];
    RST_UNROLL
    for (size_t k = 0; k < 3; k++) {
        const vint b = vi_splat(setup->b[k][triangle]);
        const vint to_last_block = b * (STAMP_SIZE - BLOCK_HEIGHT);
        step[k] = (vuint)b * STAMP_SIZE;
        least[k] = (vuint)x * (uint32_t)setup->a[k][triangle] + step[k] * (uint32_t)box.top +
                   (uint32_t)setup->least_c[k][triangle];
        spread[k] =
            (vuint)vi_splat(setup->greatest_c[k][triangle]) - (uint32_t)setup->least_c[k][triangle];
        if (STAMP_BLOCKS > 1) {
            least[k] += (vuint)vi_min(to_last_block, vi_splat(0));
            spread[k] += (vuint)vi_abs(to_last_block);
        }
    }
    const vdepth plane = splat_depth(setup, triangle);
    depth_bound nearest = start_bound(setup, triangle, samples, false, x, box.top * STAMP_SIZE);
    depth_bound farthest = start_bound(setup, triangle, samples, true, x, box.top * STAMP_SIZE);
    vint blocks = columns + box.top * STAMP_BLOCKS * BLOCK_COLUMNS;
    float *hi_z = &tile->hi_z[box.top * STAMPS_ACROSS + column];
    size_t inside_count = lists->inside_count;
    size_t crossed_count = lists->crossed_count;
    for (int32_t row = box.top; row < box.bottom; row++, hi_z += STAMPS_ACROSS) {
        const vint misses = outside_box | (vint)((least[0] + spread[0]) | (least[1] + spread[1]) |
                                                 (least[2] + spread[2]));
        const vmask not_inside =
            vi_less(misses | (vint)(least[0] | least[1] | least[2]), vi_splat(0));
        uint32_t touched = vm_bits(vi_less(misses, vi_splat(0))) ^ RST_ALL_LANES;
        if (use != HI_Z_UNUSED) {
            const vfloat limit = vf_load(hi_z);
            touched &= ~vm_bits(vf_less(limit, next_bound(&nearest, &plane, samples)));
            if (use == HI_Z_LOWERED) {
                const vfloat lowered = vf_min(next_bound(&farthest, &plane, samples), limit);
                vf_store(hi_z, vf_select(not_inside, limit, lowered));
            }
        }
        const uint32_t crossed = touched & vm_bits(not_inside);
        vi_store(lists->inside + inside_count, vi_compress(blocks, touched ^ crossed));
        vi_store(lists->crossed + crossed_count, vi_compress(blocks, crossed));
        inside_count += (size_t)__builtin_popcount(touched ^ crossed);
        crossed_count += (size_t)__builtin_popcount(crossed);
        blocks += STAMP_BLOCKS * BLOCK_COLUMNS;
        RST_UNROLL
        for (size_t k = 0; k < 3; k++) {
            least[k] += step[k];
        }
    }
    lists->inside_count = inside_count;
    lists->crossed_count = crossed_count;
}

void RST_KERNEL(rst_list_large)(raster_tile *tile, size_t triangle, hi_z_use use,
                                stamp_lists *restrict out)
{
    const int samples = tile->target->samples;
    const uint32_t first = (uint32_t)tile->setup.first_pixel[triangle];
    const uint32_t last = (uint32_t)tile->setup.last_pixel[triangle];
    rst_rect box = {(int32_t)((first & 0xffff) / STAMP_SIZE), (int32_t)((first >> 16) / STAMP_SIZE),
                    (int32_t)((last & 0xffff) / STAMP_SIZE + 1),
                    (int32_t)((last >> 16) / STAMP_SIZE + 1)};
    out->inside_count = out->crossed_count = 0;
    if (tile->hi_z_state.has_cells && use != HI_Z_UNUSED) {
        const uint32_t cells = find_visible_cells(tile, triangle, samples);
        if (!cells) {
            return;
        }
        box = rst_rect_intersect(box, stamps_of_cells(cells));
    }
    int32_t column = RST_MIN(box.left, STAMPS_ACROSS - RST_LANES);
    do {
        if (use == HI_Z_UNUSED) {
            list_strip(tile, triangle, HI_Z_UNUSED, 1, box, column, out);
        } else if (use == HI_Z_LOWERED && samples == 1) {
            list_strip(tile, triangle, HI_Z_LOWERED, 1, box, column, out);
        } else {
            list_strip(tile, triangle, use, samples, box, column, out);
        }
    } while (RST_LANES < STAMPS_ACROSS && (column += RST_LANES) < box.right);
}
