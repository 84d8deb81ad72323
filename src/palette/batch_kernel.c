/* Finds the triangles of a band, and sets them up a vector at a time. */
#include "palette/divide.h"
#include "palette/rasterizer.h"

typedef vuint lanes;

RST_INLINE lanes lanes_splat(int32_t a)
{
    return (lanes)vi_splat(a);
}

RST_INLINE lanes lanes_less(lanes a, lanes b)
{
    return (lanes)((vint)a < (vint)b);
}

RST_INLINE lanes lanes_equal(lanes a, lanes b)
{
    return (lanes)(a == b);
}

RST_INLINE lanes lanes_min(lanes a, lanes b)
{
    return (lanes)vi_min((vint)a, (vint)b);
}

RST_INLINE lanes lanes_max(lanes a, lanes b)
{
    return (lanes)vi_max((vint)a, (vint)b);
}

RST_INLINE lanes lanes_divide(lanes a, lanes b)
{
    return (lanes)divide((vint)a, make_divisor((vint)b));
}

#include "palette/setup.h"

enum {
    QUEUE = 256 /* triangles found before any is drawn */
};

RST_INLINE void load_words(lanes words[4], const void *first, const uint32_t *indices)
{
    vfloat loaded[4];
    vf_load_records(loaded, (vplaces){first, sizeof(rst_palette_triangle), indices, 1});
    RST_UNROLL
    for (int i = 0; i < 4; i++) {
        words[i] = (lanes)loaded[i];
    }
}

RST_INLINE setup_corners load_corners(const rst_palette_triangle *triangles,
                                      const uint32_t *indices)
{
    lanes x[4];
    lanes y[4];
    lanes shade[4];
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
    lanes fields[WALK_FIELDS] = {0};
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

RST_INLINE vmask overlaps_band(const palette_y_range *y_ranges, palette_band band)
{
    vint both = vi_load(y_ranges);
    return vi_less(vi_max(both & 0xffff, vi_splat(band.top)),
                   vi_min(both >> 16, vi_splat(band.bottom)));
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
