/* Filters the stored bytes of a 2D texture or a cube map, all four channels at once in 16-bit
 * lanes. For each level, one loop finds the texels and another fetches them: apart, neither waits
 * on a long chain of results. */
#include "texture/address.h"
#include "texture/sample.h"

/* One level's part in a vector of samples. */
typedef struct footprint {
    vint top, bottom; /* texel offsets; `bottom` only if the lanes differ in their level */
    vint weights;     /* bytes -(128 - x fraction) and -(x fraction); then 15 bits of y fraction */
} footprint;

/* The points with u and v in 0..1, and the level of detail biased and clamped. */
typedef struct addressed_points {
    sample_points points;
    int first_level, last_level; /* that any sample starts from */
    bool two_levels;
} addressed_points;

typedef struct level_lanes {
    vint offset, pitch;
    vfloat x_scale, y_scale;
} level_lanes;

RST_INLINE void address_points(const sample_points *points, rst_address mode_u, rst_address mode_v,
                               size_t vector_count, sample_points *restrict out)
{
    for (size_t i = 0; i < vector_count; i++) {
        out->u[i] = apply_address(points->u[i], mode_u);
        out->v[i] = apply_address(points->v[i], mode_v);
    }
}

RST_INLINE void find_levels(const rst_texture *texture, const rst_sampler *sampler,
                            const sample_points *points, size_t vector_count,
                            addressed_points *restrict out)
{
    const bool trilinear = sampler->mip == RST_MIP_LINEAR;
    const int32_t last = sampler_last_level(sampler, texture) * LOD_ONE;
    const vint bias = lod_to_fixed(vf_splat(sampler->lod_bias)) + (trilinear ? 0 : LOD_ONE / 2);
    vint least = vi_splat(last);
    vint greatest = vi_splat(0);
    for (size_t i = 0; i < vector_count; i++) {
        vint lod = vi_clamp(points->lod[i] + bias, 0, last);
        least = vi_min(least, lod);
        greatest = vi_max(greatest, lod);
        out->points.lod[i] = lod;
    }
    const int32_t top = vi_reduce_max(greatest);
    out->first_level = vi_reduce_min(least) >> TEXTURE_LOD_BITS;
    out->last_level = top >> TEXTURE_LOD_BITS;
    out->two_levels = trilinear && top != out->first_level * LOD_ONE;
}

/* The offset is left to the fetch. */
RST_INLINE level_lanes one_level(const rst_texture *texture, int32_t level)
{
    return (level_lanes){vi_splat(0), vi_splat(texture->pitch[level]),
                         (vfloat)vi_splat(texture->x_scale[level]),
                         (vfloat)vi_splat(texture->y_scale[level])};
}

/* The first of eight levels that hold all of those, or -1. Only eight lanes gain by it. */
RST_INLINE int level_window(int first, int last)
{
    first = RST_MIN(first, TEXTURE_LEVELS - 8);
    return last < first + 8 && RST_LANES == 8 ? first : -1;
}

RST_INLINE vint window_entry(const int32_t table[TEXTURE_LEVELS], int window, vint level)
{
    return window >= 0 ? vi_lookup8(table + window, level - window) : vi_lookup16(table, level);
}

RST_INLINE level_lanes mixed_levels(const rst_texture *texture, int window, vint level)
{
    return (level_lanes){window_entry(texture->offset, window, level),
                         window_entry(texture->pitch, window, level),
                         (vfloat)window_entry(texture->x_scale, window, level),
                         (vfloat)window_entry(texture->y_scale, window, level)};
}

/* Rows and pitches fit in 15 bits, for which the multiply is cheaper. */
RST_INLINE vint texel_offset(level_lanes level, vint column, vint row)
{
    return vi_dot_shorts((vshort)row, (vshort)level.pitch) + (level.offset + column);
}

RST_INLINE void find_footprint(level_lanes level, vfloat u, vfloat v, rst_sampler sampler,
                               bool same_level, footprint *out)
{
    if (sampler.filter == RST_FILTER_POINT) {
        out->top = texel_offset(level, nearest_position(u, level.x_scale, TEXTURE_X_BITS),
                                nearest_position(v, level.y_scale, TEXTURE_Y_BITS));
        return;
    }
    vint x = bilinear_position(u, level.x_scale, sampler.address_u, TEXTURE_X_BITS);
    vint y = bilinear_position(v, level.y_scale, sampler.address_v, TEXTURE_Y_BITS);
    out->top = texel_offset(level, x >> TEXTURE_X_BITS, y >> TEXTURE_Y_BITS);
    if (!same_level) {
        out->bottom = out->top + level.pitch;
    }
    /* One multiply-add forms both x weights in the low half, and leaves the high half alone. */
    vushort fractions = (vushort)(((vuint)x & 127) | ((vuint)y << 16 & 0x7fff0000));
    out->weights = (vint)(fractions * (vushort)vi_splat(0x1ff01) + (vushort)vi_splat(0x80));
}

/* In the first (0) or the second (1) level of each sample. */
RST_INLINE void find_footprints(const rst_texture *texture, rst_sampler sampler,
                                const addressed_points *from, int second, size_t vector_count,
                                footprint *restrict out)
{
    const sample_points *points = &from->points;
    if (from->first_level == from->last_level) {
        const level_lanes level = one_level(texture, from->first_level + second);
        for (size_t i = 0; i < vector_count; i++) {
            find_footprint(level, points->u[i], points->v[i], sampler, true, &out[i]);
        }
        return;
    }
    const int window = level_window(from->first_level + second, from->last_level + second);
    for (size_t i = 0; i < vector_count; i++) {
        const vint level = (points->lod[i] >> TEXTURE_LOD_BITS) + second;
        find_footprint(mixed_levels(texture, window, level), points->u[i], points->v[i], sampler,
                       false, &out[i]);
    }
}

RST_INLINE vshort lerp(vshort from, vshort to, vbyte fraction)
{
    return from + vs_multiply_fraction(to - from, (vshort)fraction);
}

/* Two bytes of lanes 0 and 1, or 2 and 3, for each of their four channels. */
#define FOUR_TIMES(byte) byte, (byte) + 1, byte, (byte) + 1, byte, (byte) + 1, byte, (byte) + 1
#define FOR_LOW(lanes, byte) VB_SHUFFLE(lanes, FOUR_TIMES(byte), FOUR_TIMES((byte) + 4))
#define FOR_HIGH(lanes, byte) VB_SHUFFLE(lanes, FOUR_TIMES((byte) + 8), FOUR_TIMES((byte) + 12))

RST_INLINE vaddresses texels_at(const uint32_t *texels, const vint *offsets)
{
    return (vaddresses){texels, sizeof *texels, (const uint32_t *)offsets, 1};
}

RST_INLINE vshort lerp_x(vaddresses row, size_t first_lane, vbyte weights)
{
    vint pairs = vi_load_pairs(row, first_lane);
    return vs_dot_bytes(VB_SHUFFLE(pairs, 0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15),
                        weights);
}

/* Lanes in the same level share its pitch, which halves the offsets to load. */
RST_INLINE vtexels fetch(const uint32_t *texels, const footprint *at, rst_filter filter,
                         bool same_level, size_t pitch)
{
    vaddresses top = texels_at(texels, &at->top);
    if (filter == RST_FILTER_POINT) {
        vbyte nearest = (vbyte)vi_load_each(top);
        return (vtexels){vs_widen_low(nearest) * -128, vs_widen_high(nearest) * -128};
    }
    vaddresses bottom =
        same_level ? texels_at(texels + pitch, &at->top) : texels_at(texels, &at->bottom);
    vbyte low = FOR_LOW(at->weights, 0);
    vbyte high = FOR_HIGH(at->weights, 0);
    return (vtexels){lerp(lerp_x(top, 0, low), lerp_x(bottom, 0, low), FOR_LOW(at->weights, 2)),
                     lerp(lerp_x(top, 2, high), lerp_x(bottom, 2, high), FOR_HIGH(at->weights, 2))};
}

RST_INLINE vtexels lerp_texels(vtexels from, vtexels to, vint fraction)
{
    return (vtexels){lerp(from.low, to.low, FOR_LOW(fraction, 0)),
                     lerp(from.high, to.high, FOR_HIGH(fraction, 0))};
}

/* With `blend`, the texels are mixed into `out` by the fraction of the level of detail. */
RST_INLINE void fetch_all(const uint32_t *texels, size_t pitch, const addressed_points *from,
                          const footprint *found, rst_filter filter, bool same_level, bool blend,
                          size_t vector_count, vtexels *restrict out)
{
    for (size_t i = 0; !blend && i < vector_count; i++) {
        out[i] = fetch(texels, &found[i], filter, same_level, pitch);
    }
    for (size_t i = 0; blend && i < vector_count; i++) {
        const vint fraction = from->points.lod[i] & (LOD_ONE - 1);
        if (!vm_all(vi_equal(fraction, vi_splat(0)))) {
            out[i] =
                lerp_texels(out[i], fetch(texels, &found[i], filter, same_level, pitch), fraction);
        }
    }
}

RST_INLINE void fetch_level(const rst_texture *texture, rst_filter filter,
                            const addressed_points *from, const footprint *found, int second,
                            bool blend, size_t vector_count, vtexels *restrict out)
{
    const bool same_level = from->first_level == from->last_level;
    const int level = from->first_level + second;
    const uint32_t *texels = texture->texels + (same_level ? texture->offset[level] : 0);
    const size_t pitch = (size_t)texture->pitch[level];
    if (filter == RST_FILTER_POINT) {
        fetch_all(texels, 0, from, found, RST_FILTER_POINT, true, blend, vector_count, out);
    } else if (same_level) {
        fetch_all(texels, pitch, from, found, RST_FILTER_BILINEAR, true, blend, vector_count, out);
    } else {
        fetch_all(texels, 0, from, found, RST_FILTER_BILINEAR, false, blend, vector_count, out);
    }
}

RST_INLINE void find_level_footprints(const rst_texture *texture, rst_filter filter,
                                      const rst_address modes[2], const addressed_points *from,
                                      int second, size_t vector_count, footprint *restrict out)
{
    static const rst_sampler repeating, nearest = {RST_FILTER_POINT};
    static const rst_sampler clamped = {.address_u = RST_ADDRESS_CLAMP,
                                        .address_v = RST_ADDRESS_CLAMP};
    const int wraps = (modes[0] == RST_ADDRESS_WRAP) + (modes[1] == RST_ADDRESS_WRAP);
    if (filter == RST_FILTER_POINT) {
        find_footprints(texture, nearest, from, second, vector_count, out);
    } else if (wraps == 2) {
        find_footprints(texture, repeating, from, second, vector_count, out);
    } else if (wraps == 0) {
        find_footprints(texture, clamped, from, second, vector_count, out);
    } else {
        const rst_sampler mixed = {.address_u = modes[0], .address_v = modes[1]};
        find_footprints(texture, mixed, from, second, vector_count, out);
    }
}

static void mix_in_border(const rst_texture *texture, const rst_sampler *sampler,
                          const sample_points *points, const addressed_points *from, int second,
                          size_t vector_count, vtexels *restrict out)
{
    const vshort color = vs_widen_low((vbyte)vi_splat((int32_t)sampler->border_color)) * -128;
    const bool nearest = sampler->filter == RST_FILTER_POINT;
    const int shared = from->first_level == from->last_level ? from->first_level + second : -1;
    for (size_t i = 0; i < vector_count; i++) {
        const vint level =
            shared >= 0 ? vi_splat(0) : (from->points.lod[i] >> TEXTURE_LOD_BITS) + second;
        const vfloat inside =
            share_inside(points->u[i], level_entry(texture->width, shared, level),
                         sampler->address_u, nearest) *
            share_inside(points->v[i], level_entry(texture->height, shared, level),
                         sampler->address_v, nearest);
        if (vm_any(vf_less(inside, vf_splat(1)))) {
            out[i] =
                lerp_texels(out[i], (vtexels){color, color}, vi_round((1.0f - inside) * INT16_MAX));
        }
    }
}

/* `out` holds the first level's texels. */
static RST_NOINLINE void finish_with_border(const rst_texture *texture, const rst_sampler *sampler,
                                            const sample_points *points,
                                            const addressed_points *from, const footprint *second,
                                            size_t vector_count, vtexels *restrict out)
{
    mix_in_border(texture, sampler, points, from, 0, vector_count, out);
    if (from->two_levels) {
        vtexels next[BATCH_VECTORS];
        fetch_level(texture, sampler->filter, from, second, 1, false, vector_count, next);
        mix_in_border(texture, sampler, points, from, 1, vector_count, next);
        for (size_t i = 0; i < vector_count; i++) {
            out[i] = lerp_texels(out[i], next[i], from->points.lod[i] & (LOD_ONE - 1));
        }
    }
}

static void move_to_faces(const rst_texture *texture, const addressed_points *from,
                          const vint *faces, int second, size_t vector_count,
                          footprint *restrict found)
{
    const int shared = from->first_level == from->last_level ? from->first_level + second : -1;
    for (size_t i = 0; i < vector_count; i++) {
        const vint level =
            shared >= 0 ? vi_splat(0) : (from->points.lod[i] >> TEXTURE_LOD_BITS) + second;
        const vint pitch = level_entry(texture->pitch, shared, level);
        found[i].top += faces[i] * vi_dot_shorts((vshort)pitch, (vshort)pitch);
        found[i].bottom = found[i].top + pitch;
    }
}

void RST_KERNEL(rst_sample_layer_texels)(const rst_texture *texture, const rst_sampler *sampler,
                                         const sample_points *points, const vint *faces,
                                         size_t vector_count, vtexels *out)
{
    addressed_points from;
    from.first_level = from.last_level = 0;
    from.two_levels = false;
    if (sampler_uses_lod(sampler, texture)) {
        find_levels(texture, sampler, points, vector_count, &from);
    }
    rst_address modes[2] = {sampler->address_u, sampler->address_v};
    if (faces) { /* a seamless filter reaches into the border, as a wrapping one does */
        address_points(points, RST_ADDRESS_CLAMP, RST_ADDRESS_CLAMP, vector_count, &from.points);
        modes[0] = modes[1] =
            sampler->flags & RST_SAMPLER_CUBE_SEAMS ? RST_ADDRESS_CLAMP : RST_ADDRESS_WRAP;
    } else if (modes[0] == RST_ADDRESS_WRAP && modes[1] == RST_ADDRESS_WRAP) {
        address_points(points, RST_ADDRESS_WRAP, RST_ADDRESS_WRAP, vector_count, &from.points);
    } else {
        address_points(points, modes[0], modes[1], vector_count, &from.points);
    }
    footprint found[2][BATCH_VECTORS];
    for (int second = 0; second <= from.two_levels; second++) {
        find_level_footprints(texture, sampler->filter, modes, &from, second, vector_count,
                              found[second]);
        if (faces) {
            move_to_faces(texture, &from, faces, second, vector_count, found[second]);
        }
    }
    fetch_level(texture, sampler->filter, &from, found[0], 0, false, vector_count, out);
    if (sampler_has_border(sampler, texture)) {
        finish_with_border(texture, sampler, points, &from, found[1], vector_count, out);
    } else if (from.two_levels) {
        fetch_level(texture, sampler->filter, &from, found[1], 1, true, vector_count, out);
    }
}

RST_INLINE bool is_constant(const void *vectors, size_t vector_count)
{
    const vint first = vi_splat(vi_load(vectors)[0]);
    for (size_t i = 0; i < vector_count; i++) {
        if (!vm_all(vi_equal(vi_load((const vint *)vectors + i), first))) {
            return false;
        }
    }
    return true;
}

/* User interfaces draw their plain panels from one place in the atlas, so a whole batch may need
 * only one sample. Other batches fail the test at their first vector. */
void RST_KERNEL(rst_sample_texels)(const rst_texture *texture, const rst_sampler *sampler,
                                   const sample_points *points, size_t vector_count, vtexels *out)
{
    const bool constant =
        vector_count > 1 && is_constant(points->u, vector_count) &&
        is_constant(points->v, vector_count) &&
        (!sampler_uses_lod(sampler, texture) || is_constant(points->lod, vector_count));
    RST_KERNEL(rst_sample_layer_texels)
    (texture, sampler, points, NULL, constant ? 1 : vector_count, out);
    for (size_t i = 1; constant && i < vector_count; i++) {
        out[i] = out[0];
    }
}

void RST_KERNEL(rst_texels_to_floats)(const vtexels *texels, size_t vector_count,
                                      float *const rgba[4])
{
    for (size_t i = 0; i < vector_count; i++) {
        vuint blue_green = (vuint)vi_unzip_even((vint)-texels[i].low, (vint)-texels[i].high);
        vuint red_alpha = (vuint)vi_unzip_odd((vint)-texels[i].low, (vint)-texels[i].high);
        const vuint channels[4] = {red_alpha & 0xffff, blue_green >> 16, blue_green & 0xffff,
                                   red_alpha >> 16};
        RST_UNROLL
        for (int k = 0; k < 4; k++) {
            if (rgba[k]) {
                vf_store(rgba[k] + i * RST_LANES,
                         vf_from_int((vint)channels[k]) * (1.0f / (255 * 128)));
            }
        }
    }
}
