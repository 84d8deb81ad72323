/* Finds the triangles of a band, and sets them up a vector at a time. */
#include "palette/divide.h"
#include "palette/spans.h"

typedef vuint lane_set;

RST_INLINE lane_set lanes_splat(int32_t a)
{
    return (lane_set)vi_splat(a);
}

RST_INLINE lane_set lanes_less(lane_set a, lane_set b)
{
    return (lane_set)((vint)a < (vint)b);
}

RST_INLINE lane_set lanes_equal(lane_set a, lane_set b)
{
    return (lane_set)(a == b);
}

RST_INLINE lane_set lanes_min(lane_set a, lane_set b)
{
    return (lane_set)vi_min((vint)a, (vint)b);
}

RST_INLINE lane_set lanes_max(lane_set a, lane_set b)
{
    return (lane_set)vi_max((vint)a, (vint)b);
}

RST_INLINE lane_set lanes_divide(lane_set a, lane_set b)
{
    return (lane_set)divide((vint)a, make_divisor((vint)b));
}

#include "palette/setup.h"

enum {
    QUEUE = 256 /* triangles found before any is drawn */
};

RST_INLINE void load_words(lane_set words[4], const void *first, const uint32_t *indices)
{
    vfloat loaded[4];
    vf_load_records(loaded, (vaddresses){first, sizeof(rst_palette_triangle), indices, 1});
    RST_UNROLL
    for (int i = 0; i < 4; i++) {
        words[i] = (lane_set)loaded[i];
    }
}

RST_INLINE setup_corners load_corners(const rst_palette_triangle *triangles,
                                      const uint32_t *indices)
{
    lane_set x[4];
    lane_set y[4];
    lane_set shade[4];
    load_words(x, triangles->x, indices);
    load_words(y, triangles->y, indices);
    load_words(shade, triangles->shade, indices); /* the fill is the byte after them */
    return (setup_corners){
        {x[0], x[1], x[2]}, {y[0], y[1], y[2]}, {shade[0], shade[1], shade[2]}, shade[3] & 255};
}

/* `indices` holds a whole vector of valid numbers, of which `count` are drawn. */
static void draw_vector(const rst_palette *palette, const rst_palette_triangle *triangles,
                        const uint32_t *indices, int count, palette_band band)
{
    setup_corners corners = load_corners(triangles, indices);
    bool any_shaded = vm_any(vi_less(vi_splat(RST_PALETTE_FLAT_RGB), (vint)corners.fill));
    lane_set fields[WALK_FIELDS] = {0};
    set_up_walk(&corners, any_shaded, palette->target.height, band, fields);
    _Alignas(64) uint32_t walks[RST_LANES][WALK_FIELDS];
    RST_UNROLL
    for (int i = 0; i < WALK_FIELDS; i += 4) {
        const vfloat four[4] = {(vfloat)fields[i], (vfloat)fields[i + 1], (vfloat)fields[i + 2],
                                (vfloat)fields[i + 3]};
        vf_store_records(&walks[0][i], sizeof walks[0], four);
    }
    vmask has_rows = vi_less((vint)fields[WALK_TOP], (vint)fields[WALK_BOTTOM]);
    for (uint32_t left = vm_bits(vm_and(has_rows, vm_first(count))); left; left &= left - 1) {
        int lane = __builtin_ctz(left);
        RST_KERNEL(rst_palette_fills).triangle(palette, walks[lane], &triangles[indices[lane]]);
    }
}

static void draw_band(const rst_palette *palette, const rst_palette_triangle *triangles,
                      const palette_y_range *y_ranges, uint32_t first, uint32_t end,
                      palette_band band)
{
    uint32_t queue[QUEUE + 2 * RST_LANES];
    for (uint32_t next = first; next < end;) {
        int count = 0;
        for (; next < end && count <= QUEUE - RST_LANES; next += RST_LANES) {
            uint32_t found =
                vm_bits(vm_and(overlaps_band(&y_ranges[next], band), vm_first((int)(end - next))));
            vi_store(&queue[count], vi_compress(vi_ramp() + (int32_t)next, found));
            count += __builtin_popcount(found);
        }
        vi_store(&queue[count], vi_splat((int32_t)first));
        for (int i = 0; i < count; i += RST_LANES) {
            for (int ahead = i + RST_LANES; ahead < RST_MIN(i + 2 * RST_LANES, count); ahead++) {
                __builtin_prefetch(&triangles[queue[ahead]]);
                __builtin_prefetch(&triangles[queue[ahead]].mapping);
            }
            draw_vector(palette, triangles, &queue[i], count - i, band);
        }
    }
}

const palette_batch_kernels RST_KERNEL(rst_palette_batches) = {draw_band};
