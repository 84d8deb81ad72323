/* Sums the texels under taps. For each mip level (and slice) that takes part, one loop finds the
 * 2 x 2 texels and their weights, and a second one, for the type of texel, fetches them. */
#include "texture/address.h"
#include "texture/half.h"
#include "texture/quads.h"
#include "texture/taps.h"

enum {
    WEIGHT_BITS = 14, /* the four weights add up to exactly WEIGHT_ONE */
    WEIGHT_ONE = 1 << WEIGHT_BITS,
};

typedef struct footprint {
    vint offsets[2]; /* of the left texel in the top and the bottom row */
    vint weights[2]; /* of the left and the right texel of each row, in 16 bits each */
    vfloat share;    /* of the tap */
} footprint;

/* Vectors whose taps have no share in the level are left out. */
typedef struct footprints {
    footprint each[BATCH_VECTORS];
    uint8_t vectors[BATCH_VECTORS];
    size_t count;
} footprints;

typedef struct tap_levels {
    vint lod[BATCH_VECTORS];      /* from level 0, clamped; whole numbers unless `trilinear` */
    vmask nearest[BATCH_VECTORS]; /* lanes with the point filter, if `some_nearest` */
    int shared;                   /* the level that all taps start from, or -1 */
    bool trilinear, some_nearest;
} tap_levels;

RST_INLINE void find_levels(const rst_texture *texture, const rst_sampler *sampler,
                            const tap_list *taps, size_t vector_count, tap_levels *restrict out)
{
    const int32_t base = sampler_base_level(sampler, texture) * LOD_ONE;
    const int32_t last = sampler_last_level(sampler, texture) * LOD_ONE;
    const bool clamps = sampler->flags & RST_SAMPLER_CLAMP_LOD;
    const bool rounds = sampler->mip != RST_MIP_LINEAR;
    const vint bias = lod_to_fixed(vf_splat(sampler->lod_bias));
    const vint min_lod = lod_to_fixed(vf_splat(sampler->min_lod));
    const vint max_lod = lod_to_fixed(vf_splat(sampler->max_lod));
    const bool far_nearest = sampler->filter == RST_FILTER_POINT;
    const bool near_nearest = sampler_magnify_filter(sampler) == RST_FILTER_POINT;
    const vmask when_far = vm_first(far_nearest ? RST_LANES : 0);
    const vmask when_near = vm_first(near_nearest ? RST_LANES : 0);
    out->some_nearest = far_nearest || near_nearest;
    vint least = vi_splat(last), greatest = vi_splat(base);
    for (size_t i = 0; i < vector_count; i++) {
        vint lod = taps->points.lod[i] + bias;
        lod = clamps ? vi_min(vi_max(lod, min_lod), max_lod) : lod;
        if (far_nearest || near_nearest) {
            vmask minified = vi_less(vi_splat(0), lod);
            out->nearest[i] =
                vm_or(vm_and(minified, when_far), vm_and(vm_not(minified), when_near));
        }
        lod = vi_clamp((rounds ? (lod + LOD_ONE / 2) & -LOD_ONE : lod) + base, base, last);
        least = vi_min(least, lod);
        greatest = vi_max(greatest, lod);
        out->lod[i] = lod;
    }
    const int32_t level = vi_reduce_min(least) >> TEXTURE_LOD_BITS;
    const int32_t top = vi_reduce_max(greatest);
    out->shared = top >> TEXTURE_LOD_BITS == level ? level : -1;
    out->trilinear = !rounds && top != level * LOD_ONE;
}

/* How the axes are addressed. The common cases have it constant. */
typedef struct address_plan {
    rst_texture_type type;
    rst_address modes[3];
    bool seamless; /* a cube's filter reaches into the border, as a wrapping one does */
    bool some_nearest, has_border;
} address_plan;

/* The position along one axis, counted from the border. The border colour takes from `share`. */
RST_INLINE vint find_position(address_plan plan, int axis, vfloat coordinate, vint size,
                              vmask nearest, vfloat *share)
{
    const rst_address mode = plan.modes[axis];
    const vfloat scale = vf_from_int(size << WEIGHT_BITS);
    const vfloat addressed = apply_address(coordinate, mode);
    vint position =
        bilinear_position(addressed, scale, plan.seamless || mode == RST_ADDRESS_WRAP, WEIGHT_BITS);
    if (plan.some_nearest) {
        position = vi_select(
            nearest, nearest_position(addressed, scale, WEIGHT_BITS) << WEIGHT_BITS, position);
    }
    if (plan.has_border) {
        const vfloat inside = share_inside(coordinate, size, mode, false);
        *share *= plan.some_nearest
                      ? vf_select(nearest, share_inside(coordinate, size, mode, true), inside)
                      : inside;
    }
    return position;
}

/* The nearer (0) or the further (1) slice of a 3D texture. Slices have no border, so they wrap. */
RST_INLINE vint find_slice(vint position, vint depth, int side, vfloat *share)
{
    const vint fraction = position & (WEIGHT_ONE - 1);
    *share *= vf_from_int(side ? fraction : WEIGHT_ONE - fraction) * (1.0f / WEIGHT_ONE);
    const vint slice = (position >> WEIGHT_BITS) + (side - 1);
    return vi_select(vi_less(slice, vi_splat(0)), depth - 1,
                     vi_select(vi_less(slice, depth), slice, vi_splat(0)));
}

/* (WEIGHT_ONE - fx, fx) in each lane, split between the rows by fy. */
RST_INLINE void find_weights(vint x, vint y, vint weights[2])
{
    const vushort fx = (vushort)VB_SHUFFLE(x & (WEIGHT_ONE - 1), 0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9,
                                           12, 13, 12, 13);
    const vushort fy = (vushort)VB_SHUFFLE(y & (WEIGHT_ONE - 1), 0, 1, 0, 1, 4, 5, 4, 5, 8, 9, 8, 9,
                                           12, 13, 12, 13);
    const vshort across = (vshort)(fx * (vushort)vi_splat(0x1ffff) + (vushort)vi_splat(WEIGHT_ONE));
    const vshort bottom = vs_multiply_fraction(across, (vshort)(fy + fy));
    weights[0] = (vint)(across - bottom);
    weights[1] = (vint)bottom;
}

/* For the first (0) or the second (1) level of each tap, and one side in depth. */
RST_INLINE void find_footprints(const rst_texture *texture, address_plan plan, const tap_list *taps,
                                const tap_levels *levels, size_t vector_count, int second, int side,
                                footprints *restrict out)
{
    const int shared = levels->shared >= 0 ? levels->shared + second : -1;
    size_t count = 0;
    for (size_t i = 0; i < vector_count; i++) {
        const vint fraction = levels->lod[i] & (LOD_ONE - 1);
        if (second && vm_all(vi_equal(fraction, vi_splat(0)))) {
            continue;
        }
        vfloat share = vf_from_int(second ? fraction : LOD_ONE - fraction) * (1.0f / LOD_ONE);
        const vint level = (levels->lod[i] >> TEXTURE_LOD_BITS) + second;
        const vmask nearest = plan.some_nearest ? levels->nearest[i] : vm_first(0);
        const vint width = level_entry(texture->width, shared, level);
        const vint height =
            plan.type == RST_TEXTURE_CUBE ? width : level_entry(texture->height, shared, level);
        const vint x = find_position(plan, 0, taps->points.u[i], width, nearest, &share);
        const vint y = find_position(plan, 1, taps->points.v[i], height, nearest, &share);
        vint row = y >> WEIGHT_BITS;
        if (plan.type == RST_TEXTURE_CUBE) {
            row += taps->face[i] * (height + 2);
        } else if (plan.type == RST_TEXTURE_3D) {
            const vint depth = level_entry(texture->layers, shared, level);
            const vint z = find_position(plan, 2, taps->w[i], depth, nearest, &share);
            row += find_slice(z, depth, side, &share) * (height + 2);
        }
        footprint *found = &out->each[count];
        out->vectors[count++] = (uint8_t)i;
        found->offsets[0] =
            level_entry(texture->offset, shared, level) + row * (width + 2) + (x >> WEIGHT_BITS);
        found->offsets[1] = found->offsets[0] + (width + 2);
        find_weights(x, y, found->weights);
        found->share = share;
    }
    out->count = count;
}

RST_INLINE vaddresses row_addresses(const rst_texture *texture, const footprint *at, int row,
                                    size_t size)
{
    return (vaddresses){texture->texels, size, (const uint32_t *)&at->offsets[row], 1};
}

RST_INLINE void load_byte_row(vaddresses from, int row, byte_quad *out)
{
    set_quad_row(out, row, vi_load_pairs(from, 0), vi_load_pairs(from, 2));
}

static void add_alphas(const rst_texture *texture, const footprints *found, const byte_quad *quads,
                       float cutoff, vfloat *restrict sums)
{
    const int32_t level_0_end = texture->pitch[0] * (texture->height[0] + 2);
    for (size_t n = 0; n < found->count; n++) {
        const footprint *at = &found->each[n];
        const vbyte *rows = quads[n].red_alpha;
        vfloat alpha =
            vf_from_int(weighted_sum(widen(rows[0], 1), widen(rows[1], 1), at->weights)) *
            (1.0f / (BYTE_ONE * WEIGHT_ONE));
        if (cutoff > 0) {
            vfloat visible = vf_select(vf_less(alpha, vf_splat(cutoff)), vf_splat(0), vf_splat(1));
            alpha = vf_select(vi_less(at->offsets[0], vi_splat(level_0_end)), visible, alpha);
        }
        sums[found->vectors[n]] += alpha * at->share;
    }
}

/* Scales each texel's weight by its alpha, and sums those weights. */
static void weight_by_alpha(footprints *found, const byte_quad *quads, vfloat *restrict sums)
{
    for (size_t n = 0; n < found->count; n++) {
        footprint *at = &found->each[n];
        const vbyte *rows = quads[n].red_alpha;
        const vshort top = vs_multiply_fraction((vshort)at->weights[0], widen(rows[0], 1));
        const vshort bottom = vs_multiply_fraction((vshort)at->weights[1], widen(rows[1], 1));
        const vint total = vi_dot_shorts(top + bottom, vs_splat(1));
        const vmask invisible = vi_equal(total, vi_splat(0));
        at->weights[0] = vi_select(invisible, at->weights[0], (vint)top);
        at->weights[1] = vi_select(invisible, at->weights[1], (vint)bottom);
        at->share *= vf_select(invisible, vf_splat(LEAST_OPACITY), vf_splat(32768.0f / BYTE_ONE));
        sums[found->vectors[n]] += vf_from_int(vi_select(invisible, vi_splat(WEIGHT_ONE), total)) *
                                   (at->share * (1.0f / WEIGHT_ONE));
    }
}

RST_INLINE void add_color(const footprints *found, const byte_quad *quads, int channel, bool srgb,
                          vfloat *restrict sums)
{
    const float unit =
        srgb ? 1.0f / (QUICK_LINEAR_ONE * WEIGHT_ONE) : 1.0f / (BYTE_ONE * WEIGHT_ONE);
    for (size_t n = 0; n < found->count; n++) {
        const footprint *at = &found->each[n];
        const vbyte *rows = channel == 0 ? quads[n].red_alpha : quads[n].blue_green;
        const vshort top = widen(rows[0], channel % 2), bottom = widen(rows[1], channel % 2);
        const vint sum =
            srgb ? weighted_sum(decode_srgb(top, false), decode_srgb(bottom, false), at->weights)
                 : weighted_sum(top, bottom, at->weights);
        sums[found->vectors[n]] += vf_from_int(sum) * (at->share * unit);
    }
}

/* In several short loops, whose iterations the CPU can overlap. */
static void add_bytes(const rst_texture *texture, const rst_sampler *sampler, footprints *found,
                      uint32_t wanted, tap_sums *restrict out)
{
    byte_quad quads[BATCH_VECTORS];
    for (size_t n = 0; n < found->count; n++) {
        load_byte_row(row_addresses(texture, &found->each[n], 0, 4), 0, &quads[n]);
        load_byte_row(row_addresses(texture, &found->each[n], 1, 4), 1, &quads[n]);
    }
    if (wanted & ALPHA_BIT) {
        const float cutoff = sampler->flags & RST_SAMPLER_RAW ? 0 : texture->alpha_cutoff / 255;
        add_alphas(texture, found, quads, cutoff, out->sums[3]);
    }
    if (wanted >> SUM_COLOR_WEIGHT & 1) {
        weight_by_alpha(found, quads, out->sums[SUM_COLOR_WEIGHT]);
    }
    const bool srgb = sampler_decodes_srgb(sampler, texture);
    RST_UNROLL
    for (int k = 0; k < 3; k++) {
        if (wanted >> k & 1 && srgb) {
            add_color(found, quads, k, true, out->sums[k]);
        } else if (wanted >> k & 1) {
            add_color(found, quads, k, false, out->sums[k]);
        }
    }
}

RST_INLINE vfloat texel_value(texel_type texel, vfloat word, int channel)
{
    return texel == TEXEL_FLOAT ? word : vf_from_half_unscaled((vint)word, channel % 2);
}

RST_INLINE void add_floats(const rst_texture *texture, texel_type texel, const footprints *found,
                           uint32_t wanted, tap_sums *restrict out)
{
    const int channels = texel == TEXEL_FLOAT ? 1 : texel == TEXEL_HALF2 ? 2 : 4;
    const size_t words = texel_words(texel);
    const float unit = (texel == TEXEL_FLOAT ? 1 : HALF_SCALE) / WEIGHT_ONE;
    for (size_t n = 0; n < found->count; n++) {
        const footprint *at = &found->each[n];
        const vfloat share = at->share * unit;
        vfloat rows[2][4];
        RST_UNROLL
        for (int row = 0; row < 2; row++) {
            vfloat pair[4];
            if (texel == TEXEL_HALF4) {
                vf_load_records(pair, row_addresses(texture, at, row, 8));
            } else {
                vf_load_short_records(pair, row_addresses(texture, at, row, 4));
            }
            const vfloat left = vf_from_int(at->weights[row] & 0xffff) * share;
            const vfloat right = vf_from_int(at->weights[row] >> 16) * share;
            RST_UNROLL
            for (int k = 0; k < channels; k++) {
                rows[row][k] = texel_value(texel, pair[k / 2], k) * left +
                               texel_value(texel, pair[words + k / 2], k) * right;
            }
        }
        RST_UNROLL
        for (int k = 0; k < channels; k++) {
            if (wanted >> k & 1) {
                out->sums[k][found->vectors[n]] += rows[0][k] + rows[1][k];
            }
        }
    }
}

RST_INLINE void add_comparisons(const rst_texture *texture, rst_compare compare,
                                const footprints *found, const tap_list *taps,
                                tap_sums *restrict out)
{
    for (size_t n = 0; n < found->count; n++) {
        const footprint *at = &found->each[n];
        const size_t i = found->vectors[n];
        vint passed = vi_splat(0); /* the left texels' weights, and the right ones' above them */
        RST_UNROLL
        for (int row = 0; row < 2; row++) {
            vfloat pair[2];
            vf_load_short_records(pair, row_addresses(texture, at, row, 4));
            const vint left = vi_select(compare_passes(compare, taps->reference[i], pair[0]),
                                        vi_splat(0xffff), vi_splat(0));
            const vint right = vi_select(compare_passes(compare, taps->reference[i], pair[1]),
                                         vi_splat(~0xffff), vi_splat(0));
            passed += at->weights[row] & (left | right);
        }
        out->sums[0][i] += vf_from_int(vi_dot_shorts((vshort)passed, vs_splat(1))) *
                           (at->share * (1.0f / WEIGHT_ONE));
    }
}

static RST_NOINLINE void add_texels(const rst_texture *texture, const rst_sampler *sampler,
                                    footprints *found, const tap_list *taps, uint32_t wanted,
                                    tap_sums *restrict out)
{
    if (texture->texel == TEXEL_BYTES) {
        add_bytes(texture, sampler, found, wanted, out);
    } else if (texture->texel == TEXEL_HALF4 && !(wanted & ALPHA_BIT)) {
        add_floats(texture, TEXEL_HALF4, found, wanted & COLOR_BITS, out);
    } else if (texture->texel == TEXEL_HALF4) {
        add_floats(texture, TEXEL_HALF4, found, wanted, out);
    } else if (texture->texel == TEXEL_HALF2) {
        add_floats(texture, TEXEL_HALF2, found, wanted, out);
    } else if (!(wanted & 1)) {
        return;
    } else if (sampler->compare == RST_COMPARE_LESS_EQUAL) {
        add_comparisons(texture, RST_COMPARE_LESS_EQUAL, found, taps, out);
    } else if (sampler->compare) {
        add_comparisons(texture, sampler->compare, found, taps, out);
    } else {
        add_floats(texture, TEXEL_FLOAT, found, 1, out);
    }
}

/* Fetches the footprints of compressed texels, and filters them as a small texture. */
static RST_NOINLINE void add_compressed(const rst_texture *texture, const rst_sampler *sampler,
                                        footprints *found, const tap_list *taps, uint32_t wanted,
                                        tap_sums *restrict out)
{
    float quads[RST_MAX_FRAGMENTS][4];
    for (size_t n = 0; n < found->count; n++) {
        vint *offsets = found->each[n].offsets;
        texture->compressed->fetch_quads(texture, (const int32_t *)offsets, RST_LANES,
                                         quads + n * RST_LANES);
        offsets[0] = (vi_ramp() + (int32_t)(n * RST_LANES)) * 4;
        offsets[1] = offsets[0] + 2;
    }
    rst_texture fetched = *texture;
    fetched.texels = (uint32_t *)quads;
    add_texels(&fetched, sampler, found, taps, wanted, out);
}

static RST_NOINLINE void find_any_footprints(const rst_texture *texture, const address_plan *plan,
                                             const tap_list *taps, const tap_levels *levels,
                                             size_t vector_count, int second, int side,
                                             footprints *restrict out)
{
    static const address_plan repeating = {RST_TEXTURE_2D};
    static const address_plan cube = {
        RST_TEXTURE_CUBE, {RST_ADDRESS_CLAMP, RST_ADDRESS_CLAMP}, .seamless = true};
    if (!plan->some_nearest && plan->seamless) {
        find_footprints(texture, cube, taps, levels, vector_count, second, 0, out);
    } else if (!plan->some_nearest && plan->type == RST_TEXTURE_2D &&
               plan->modes[0] == RST_ADDRESS_WRAP && plan->modes[1] == RST_ADDRESS_WRAP) {
        find_footprints(texture, repeating, taps, levels, vector_count, second, 0, out);
    } else {
        find_footprints(texture, *plan, taps, levels, vector_count, second, side, out);
    }
}

void RST_KERNEL(rst_add_taps)(const rst_texture *texture, const rst_sampler *sampler,
                              const tap_list *taps, size_t vector_count, uint32_t wanted,
                              tap_sums *out)
{
    tap_levels levels;
    find_levels(texture, sampler, taps, vector_count, &levels);
    address_plan plan = {texture->type,
                         {sampler->address_u, sampler->address_v, sampler->address_w},
                         .some_nearest = levels.some_nearest,
                         .has_border = wanted >> SUM_INSIDE & 1};
    if (plan.type == RST_TEXTURE_CUBE) {
        plan.modes[0] = plan.modes[1] = RST_ADDRESS_CLAMP;
        plan.seamless = !(sampler->flags & RST_SAMPLER_CUBE_SEAMS);
    }
    for (int second = 0; second <= levels.trilinear; second++) {
        for (int side = 0; side <= (plan.type == RST_TEXTURE_3D); side++) {
            footprints found;
            find_any_footprints(texture, &plan, taps, &levels, vector_count, second, side, &found);
            for (size_t n = 0; plan.has_border && n < found.count; n++) {
                out->sums[SUM_INSIDE][found.vectors[n]] += found.each[n].share;
            }
            (texture->compressed ? add_compressed : add_texels)(texture, sampler, &found, taps,
                                                                wanted, out);
        }
    }
}
