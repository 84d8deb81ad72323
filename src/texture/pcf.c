/* Percentage-closer filtering. n x n bilinear comparisons, a texel apart, cover a window of
 * (n + 1) x (n + 1) texels with the weights (1 - f, 1, ..., 1, f) / n along each axis. So each
 * texel is compared once. */
#include "texture/address.h"
#include "texture/taps.h"

enum {
    MAX_WINDOW = RST_MAX_PCF_TAPS + 1,
    FRACTION_BITS = 10, /* so few that all sums are exact */
    ONE = 1 << FRACTION_BITS,
};

typedef struct pcf_map {
    const uint32_t *texels; /* from the first border texel on */
    int32_t size[2], pitch;
    rst_address modes[2];
    float border;
    const rst_texture *compressed; /* the texture, if its texels are */
} pcf_map;

typedef struct pcf_window {
    vint first[2]; /* column and row; they may lie outside */
    vfloat fraction[2];
    vint offset; /* of that texel, if `inside` */
    bool inside; /* the windows of all lanes are */
} pcf_window;

RST_INLINE void find_window(const pcf_map *map, int taps, const vfloat uv[2], pcf_window *out)
{
    vint outside = vi_splat(0);
    RST_UNROLL
    for (int axis = 0; axis < 2; axis++) {
        const rst_address mode = map->modes[axis];
        const vfloat bounded = mode == RST_ADDRESS_CLAMP || mode == RST_ADDRESS_BORDER
                                   ? vf_clamp(uv[axis], -MAX_WINDOW, MAX_WINDOW)
                                   : apply_address(uv[axis], mode);
        const vint position = vi_round(bounded * (float)(map->size[axis] * ONE)) - taps * (ONE / 2);
        out->first[axis] = position >> FRACTION_BITS;
        out->fraction[axis] = vf_from_int(position & (ONE - 1)) * (1.0f / ONE);
        outside |= out->first[axis] | (map->size[axis] - 1 - taps - out->first[axis]);
    }
    out->offset = (out->first[1] + 1) * map->pitch + (out->first[0] + 1);
    out->inside = !map->compressed && !vm_any(vi_less(outside, vi_splat(0)));
}

static RST_NOINLINE void find_windows(const pcf_map *map, int taps, const sample_points *points,
                                      size_t vector_count, pcf_window *restrict out)
{
    for (size_t i = 0; i < vector_count; i++) {
        find_window(map, taps, (vfloat[2]){points->u[i], points->v[i]}, &out[i]);
    }
}

/* Gives a map of those quads alone, and turns the offsets into its own. */
static RST_NOINLINE pcf_map fetch_compressed(const pcf_map *map, vint *offsets,
                                             float quads[RST_LANES][4])
{
    map->compressed->compressed->fetch_quads(map->compressed, (const int32_t *)offsets, RST_LANES,
                                             quads);
    *offsets = vi_ramp() * 4;
    return (pcf_map){(const uint32_t *)quads, .pitch = 2};
}

/* Near an edge, each texel is addressed by itself. */
static RST_NOINLINE void gather_window(const pcf_map *map, int taps, const pcf_window *window,
                                       vfloat out[MAX_WINDOW][MAX_WINDOW])
{
    vint places[2][MAX_WINDOW];
    vmask hits[2][MAX_WINDOW];
    for (int axis = 0; axis < 2; axis++) {
        const rst_address mode = RST_MIN(map->modes[axis], RST_ADDRESS_BORDER);
        const float size = (float)map->size[axis];
        for (int i = 0; i <= taps; i++) {
            const vfloat center = (vf_from_int(window->first[axis] + i) + 0.5f) / size;
            places[axis][i] = nearest_position(apply_address(center, mode), vf_splat(size), 0) *
                              (axis ? map->pitch : 1);
            hits[axis][i] =
                vf_less(vf_splat(0), share_inside(center, vi_splat(map->size[axis]), mode, true));
        }
    }
    for (int y = 0; y <= taps; y++) {
        for (int x = 0; x <= taps; x++) {
            const vmask hit = vm_and(hits[0][x], hits[1][y]);
            out[y][x] = vf_splat(map->border);
            if (vm_any(hit)) {
                vint offsets = places[0][x] + places[1][y];
                float quads[RST_LANES][4];
                const uint32_t *texels =
                    map->compressed ? fetch_compressed(map, &offsets, quads).texels : map->texels;
                const vint texel = vi_gather(texels, offsets, RST_LANES);
                out[y][x] = vf_select(hit, (vfloat)texel, out[y][x]);
            }
        }
    }
}

RST_INLINE vaddresses row_addresses(const pcf_map *map, const pcf_window *window, int y, int x)
{
    return (vaddresses){map->texels + y * map->pitch + x, sizeof(float),
                        (const uint32_t *)&window->offset, 1};
}

/* With two taps, the fourth texel is not needed, and may lie in the border. */
RST_INLINE void load_row(const pcf_map *map, int taps, const pcf_window *window, int y,
                         vfloat out[MAX_WINDOW])
{
    vf_load_records(out, row_addresses(map, window, y, 0));
    if (taps == 4) {
        out[4] = (vfloat)vi_load_each(row_addresses(map, window, y, 4));
    }
}

RST_INLINE vfloat window_weight(vfloat fraction, int i, int taps)
{
    return i == 0 ? 1.0f - fraction : i == taps ? fraction : vf_splat(1);
}

RST_INLINE vfloat sum_row(const vfloat texels[MAX_WINDOW], int taps, rst_compare compare,
                          vfloat reference, vfloat fraction)
{
    vfloat sum = vf_splat(0);
    RST_UNROLL
    for (int x = 0; x <= taps; x++) {
        const vfloat part = vf_select(compare_passes(compare, reference, texels[x]),
                                      window_weight(fraction, x, taps), vf_splat(0));
        sum = x ? sum + part : part;
    }
    return sum;
}

RST_INLINE void filter_windows(const pcf_map *map, int taps, rst_compare compare,
                               const pcf_window *windows, const vfloat *references,
                               size_t vector_count, vfloat *restrict out)
{
    for (size_t i = 0; i < vector_count; i++) {
        const pcf_window *window = &windows[i];
        vfloat gathered[MAX_WINDOW][MAX_WINDOW];
        if (!window->inside) {
            gather_window(map, taps, window, gathered);
        }
        vfloat sum = vf_splat(0);
        for (int y = 0; y <= taps; y++) {
            vfloat row[MAX_WINDOW];
            if (window->inside) {
                load_row(map, taps, window, y, row);
            } else {
                memcpy(row, gathered[y], (taps + 1) * sizeof *row);
            }
            sum += sum_row(row, taps, compare, references[i], window->fraction[0]) *
                   window_weight(window->fraction[1], y, taps);
        }
        out[i] = sum / (float)(taps * taps);
    }
}

/* One tap with clamping, as most shadow maps are sampled. Clamping the position itself leaves only
 * texels of no weight outside, so no window needs gathering. */
RST_INLINE void filter_clamped_taps(const pcf_map *map, rst_compare compare, const tap_list *taps,
                                    size_t vector_count, vfloat *restrict out)
{
    pcf_window windows[BATCH_VECTORS];
    for (size_t i = 0; i < vector_count; i++) {
        const vfloat uv[2] = {taps->points.u[i], taps->points.v[i]};
        vint positions[2];
        RST_UNROLL
        for (int axis = 0; axis < 2; axis++) {
            const float scale = (float)(map->size[axis] << FRACTION_BITS);
            positions[axis] = vi_round(vf_clamp(uv[axis] * scale + ONE / 2.0f, ONE, scale));
            windows[i].fraction[axis] = vf_from_int(positions[axis] & (ONE - 1)) * (1.0f / ONE);
        }
        windows[i].offset =
            vi_dot_shorts((vshort)(positions[1] >> FRACTION_BITS), (vshort)vi_splat(map->pitch)) +
            (positions[0] >> FRACTION_BITS);
    }
    for (size_t i = 0; i < vector_count; i++) {
        float quads[RST_LANES][4];
        const pcf_map from = RST_UNLIKELY(map->compressed)
                                 ? fetch_compressed(map, &windows[i].offset, quads)
                                 : (pcf_map){map->texels, .pitch = map->pitch};
        vfloat rows[2];
        RST_UNROLL
        for (int y = 0; y < 2; y++) {
            vfloat pair[MAX_WINDOW];
            vf_load_short_records(pair, row_addresses(&from, &windows[i], y, 0));
            rows[y] = sum_row(pair, 1, compare, taps->reference[i], windows[i].fraction[0]);
        }
        out[i] = rows[0] + (rows[1] - rows[0]) * windows[i].fraction[1];
    }
}

RST_INLINE void filter_with(const pcf_map *map, int count, rst_compare compare, bool specialise,
                            const tap_list *taps, size_t vector_count, vfloat *restrict out)
{
    if (count < 2) {
        filter_clamped_taps(map, compare, taps, vector_count, out);
        return;
    }
    pcf_window windows[BATCH_VECTORS];
    find_windows(map, count, &taps->points, vector_count, windows);
    if (specialise && count == 2) {
        filter_windows(map, 2, compare, windows, taps->reference, vector_count, out);
    } else if (specialise && count == 3) {
        filter_windows(map, 3, compare, windows, taps->reference, vector_count, out);
    } else {
        filter_windows(map, count, compare, windows, taps->reference, vector_count, out);
    }
}

void RST_KERNEL(rst_filter_pcf)(const rst_texture *texture, const rst_sampler *sampler,
                                const tap_list *taps, size_t vector_count, vfloat *out)
{
    const int level = sampler_base_level(sampler, texture);
    const int count = RST_MIN(sampler->pcf_taps, RST_MAX_PCF_TAPS);
    const pcf_map map = {texture->texels + texture->offset[level],
                         {texture->width[level], texture->height[level]},
                         texture->pitch[level],
                         {sampler->address_u, sampler->address_v},
                         (float)(sampler->border_color >> 16 & 255) * (1.0f / 255),
                         texture->compressed ? texture : NULL};
    /* Shadow maps use one of these two, for ordinary and for reversed Z. */
    if (sampler->compare == RST_COMPARE_LESS_EQUAL) {
        filter_with(&map, count, RST_COMPARE_LESS_EQUAL, true, taps, vector_count, out);
    } else if (sampler->compare == RST_COMPARE_GREATER_EQUAL) {
        filter_with(&map, count, RST_COMPARE_GREATER_EQUAL, true, taps, vector_count, out);
    } else {
        filter_with(&map, count, sampler->compare, false, taps, vector_count, out);
    }
}
