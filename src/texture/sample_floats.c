/* Samples any texture with any sampler: finds the taps, sums them, and finishes the sums. */
#include "texture/taps.h"
#include "texture/texels.h"

/* Where an output comes from: one of the four channels, or a constant. */
enum {
    SOURCE_ZERO = 4,
    SOURCE_ONE
};

typedef struct sample_plan {
    int sources[4];  /* for red, green, blue and alpha */
    uint32_t wanted; /* the sums that those need */
} sample_plan;

static int channel_source(const rst_texture *texture, int channel, bool border, bool compares)
{
    if (texture->texel == TEXEL_BYTES) {
        return channel == 3 && texture->least_alpha == 255 && !border ? SOURCE_ONE : channel;
    }
    if (channel == 0 || texture->texel == TEXEL_HALF4) {
        return channel;
    }
    if (channel == 3) {
        return SOURCE_ONE;
    }
    if (texture->format == RST_FORMAT_DEPTH || compares) {
        return 0;
    }
    return channel == 1 && texture->texel == TEXEL_HALF2 ? 1 : SOURCE_ZERO;
}

static sample_plan plan_sums(const rst_texture *texture, const rst_sampler *sampler,
                             float *const rgba[4])
{
    const bool border = sampler_has_border(sampler, texture);
    /* The byte filter mixes the border in by itself. */
    sample_plan plan = {.wanted = (border && !rst_sampler_filters_bytes(sampler, texture))
                                  << SUM_INSIDE};
    for (int k = 0; k < 4; k++) {
        const int picked = sampler->swizzle[k] ? sampler->swizzle[k] - RST_SWIZZLE_RED : k;
        plan.sources[k] = picked < SOURCE_ZERO ? channel_source(texture, picked, border,
                                                                sampler_compares(sampler, texture))
                                               : picked;
        plan.wanted |= rgba[k] && plan.sources[k] < SOURCE_ZERO ? 1u << plan.sources[k] : 0;
    }
    if (plan.wanted & COLOR_BITS && sampler_weights_by_alpha(sampler, texture)) {
        plan.wanted |= 1 << SUM_COLOR_WEIGHT;
    }
    return plan;
}

/* Each tap by itself. */
static void filter_taps(const rst_texture *texture, const rst_sampler *sampler,
                        const tap_list *taps, size_t vector_count, uint32_t wanted, tap_sums *out)
{
    if (rst_sampler_filters_bytes(sampler, texture)) {
        vtexels texels[BATCH_VECTORS];
        float *rgba[4];
        for (int k = 0; k < 4; k++) {
            rgba[k] = wanted >> k & 1 ? (float *)out->sums[k] : NULL;
        }
        RST_KERNEL(rst_sample_layer_texels)
        (texture, sampler, &taps->points, NULL, vector_count, texels);
        RST_KERNEL(rst_texels_to_floats)(texels, vector_count, rgba);
        return;
    }
    for (uint32_t rest = wanted; rest; rest &= rest - 1) {
        memset(out->sums[__builtin_ctz(rest)], 0, vector_count * sizeof(vfloat));
    }
    RST_KERNEL(rst_add_taps)(texture, sampler, taps, vector_count, wanted, out);
}

/* The taps after each sample's first are packed into full vectors, so a sample costs only its own
 * taps. A run is the same tap of some lanes in one vector. */
typedef struct packed_taps {
    tap_list taps;
    size_t count, run_count;
    uint16_t lanes[RST_MAX_FRAGMENTS];
    uint8_t vectors[RST_MAX_FRAGMENTS];
} packed_taps;

RST_INLINE void pack_run(packed_taps *packed, size_t vector, uint32_t lanes, vfloat u, vfloat v,
                         vint lod)
{
    sample_points *points = &packed->taps.points;
    const size_t count = packed->count;
    vi_store((float *)points->u + count, vi_compress((vint)u, lanes));
    vi_store((float *)points->v + count, vi_compress((vint)v, lanes));
    vi_store((int32_t *)points->lod + count, vi_compress(lod, lanes));
    packed->count = count + (size_t)__builtin_popcount(lanes);
    packed->lanes[packed->run_count] = (uint16_t)lanes;
    packed->vectors[packed->run_count++] = (uint8_t)vector;
}

static void add_packed_taps(const rst_texture *texture, const rst_sampler *sampler,
                            packed_taps *packed, uint32_t wanted, tap_sums *restrict out)
{
    sample_points *points = &packed->taps.points;
    const size_t last = (packed->count - 1) / RST_LANES; /* its spare lanes repeat its first */
    const vmask used = vm_first((int)(packed->count - last * RST_LANES));
    points->u[last] = vf_select(used, points->u[last], vf_splat(points->u[last][0]));
    points->v[last] = vf_select(used, points->v[last], vf_splat(points->v[last][0]));
    points->lod[last] = vi_select(used, points->lod[last], vi_splat(points->lod[last][0]));
    tap_sums results;
    filter_taps(texture, sampler, &packed->taps, last + 1, wanted, &results);
    for (size_t run = 0, at = 0; run < packed->run_count; run++) {
        const uint32_t lanes = packed->lanes[run];
        RST_UNROLL
        for (int k = 0; k < SUM_COUNT; k++) {
            if (wanted >> k & 1) {
                vfloat *sum = &out->sums[k][packed->vectors[run]];
                const vint tap = vi_expand(vi_load((const float *)results.sums[k] + at), lanes);
                *sum = vf_select(vm_from_bits(lanes), *sum + (vfloat)tap, *sum);
            }
        }
        at += (size_t)__builtin_popcount(lanes);
    }
    packed->count = packed->run_count = 0;
}

static void add_lines(const rst_texture *texture, const rst_sampler *sampler,
                      const sample_points *firsts, const tap_lines *lines, size_t vector_count,
                      uint32_t wanted, tap_sums *out)
{
    packed_taps packed;
    packed.count = packed.run_count = 0;
    for (size_t i = 0; i < vector_count; i++) {
        for (int tap = 1;; tap++) {
            const uint32_t lanes = vm_bits(vi_less(vi_splat(tap), lines->count[i]));
            if (!lanes) {
                break;
            }
            if (packed.count + RST_LANES > RST_MAX_FRAGMENTS) {
                add_packed_taps(texture, sampler, &packed, wanted, out);
            }
            pack_run(&packed, i, lanes, firsts->u[i] + lines->step_u[i] * (float)tap,
                     firsts->v[i] + lines->step_v[i] * (float)tap, firsts->lod[i]);
        }
    }
    add_packed_taps(texture, sampler, &packed, wanted, out);
    for (size_t i = 0; i < vector_count; i++) {
        const vfloat per_count = 1.0f / vf_from_int(lines->count[i]);
        RST_UNROLL
        for (int k = 0; k < SUM_COUNT; k++) {
            if (wanted >> k & 1) {
                out->sums[k][i] *= per_count;
            }
        }
    }
}

static void add_border(const rst_texture *texture, const rst_sampler *sampler, const tap_list *taps,
                       size_t vector_count, uint32_t wanted, tap_sums *out)
{
    vfloat color[SUM_INSIDE];
    unpack_texels(TEXEL_BYTES, (vint[2]){vi_splat((int32_t)sampler->border_color)}, color);
    color[SUM_COLOR_WEIGHT] = vf_max(color[3], vf_splat(LEAST_OPACITY));
    for (int k = 0; wanted >> SUM_COLOR_WEIGHT & 1 && k < 3; k++) {
        color[k] *= color[SUM_COLOR_WEIGHT];
    }
    const bool compares = sampler_compares(sampler, texture);
    for (uint32_t rest = wanted & ~(1u << SUM_INSIDE); rest; rest &= rest - 1) {
        const int k = __builtin_ctz(rest);
        for (size_t i = 0; i < vector_count; i++) {
            const vfloat value =
                compares ? vf_select(compare_passes(sampler->compare, taps->reference[i], color[0]),
                                     vf_splat(1), vf_splat(0))
                         : color[k];
            out->sums[k][i] += value * vf_max(1.0f - out->sums[SUM_INSIDE][i], vf_splat(0));
        }
    }
}

static void divide_by_alpha(size_t vector_count, uint32_t wanted, tap_sums *out)
{
    for (size_t i = 0; i < vector_count; i++) {
        const vfloat scale = 1.0f / out->sums[SUM_COLOR_WEIGHT][i];
        RST_UNROLL
        for (int k = 0; k < 3; k++) {
            if (wanted >> k & 1) {
                out->sums[k][i] *= scale;
            }
        }
    }
}

static void filter_batch(const rst_texture *texture, const rst_sampler *sampler,
                         const tap_list *taps, const tap_lines *lines, size_t vector_count,
                         uint32_t wanted, tap_sums *out)
{
    if (pcf_serves(sampler, texture)) {
        RST_KERNEL(rst_filter_pcf)(texture, sampler, taps, vector_count, out->sums[0]);
        return;
    }
    filter_taps(texture, sampler, taps, vector_count, wanted, out);
    if (lines->longest > 1) {
        add_lines(texture, sampler, &taps->points, lines, vector_count, wanted, out);
    }
    if (wanted >> SUM_INSIDE & 1) {
        add_border(texture, sampler, taps, vector_count, wanted, out);
    }
    if (wanted >> SUM_COLOR_WEIGHT & 1) {
        divide_by_alpha(vector_count, wanted, out);
    }
}

static void store_channel(const tap_sums *sums, int source, float limit, bool encode,
                          size_t vector_count, float *out)
{
    if (source >= SOURCE_ZERO) {
        for (size_t i = 0; i < vector_count; i++) {
            vf_store(out + i * RST_LANES, vf_splat(source == SOURCE_ZERO ? 0.0f : 1.0f));
        }
        return;
    }
    for (size_t i = 0; i < vector_count; i++) {
        vf_store(out + i * RST_LANES, vf_min(sums->sums[source][i], vf_splat(limit)));
    }
    for (size_t i = 0; encode && source < 3 && i < vector_count; i++) {
        vf_store(out + i * RST_LANES, vf_srgb_encode(vf_load(out + i * RST_LANES)));
    }
}

static void sample_floats(const rst_texture *texture, const rst_sampler *sampler,
                          const rst_coords *coords, size_t vector_count, bool encode,
                          float *const rgba[4])
{
    tap_list taps;
    tap_lines lines;
    RST_KERNEL(rst_find_taps)(texture, sampler, coords, vector_count, &taps, &lines);
    const sample_plan plan = plan_sums(texture, sampler, rgba);
    tap_sums sums;
    filter_batch(texture, sampler, &taps, &lines, vector_count, plan.wanted, &sums);
    const float limit = texture->texel == TEXEL_BYTES ? 1 : FLT_MAX; /* sums round upwards too */
    for (int k = 0; k < 4; k++) {
        if (rgba[k]) {
            store_channel(&sums, plan.sources[k], limit, encode, vector_count, rgba[k]);
        }
    }
}

/* False, with nothing done, if the sampler needs floats. */
static bool sample_bytes(const rst_texture *texture, const rst_sampler *sampler,
                         const rst_coords *coords, size_t vector_count, vtexels *out)
{
    if (!rst_sampler_filters_bytes(sampler, texture) || sampler_is_anisotropic(sampler, texture)) {
        return false;
    }
    tap_list taps;
    tap_lines lines;
    RST_KERNEL(rst_find_taps)(texture, sampler, coords, vector_count, &taps, &lines);
    const vint *faces = texture->type == RST_TEXTURE_CUBE ? taps.face : NULL;
    RST_KERNEL(rst_sample_layer_texels)(texture, sampler, &taps.points, faces, vector_count, out);
    return true;
}

void RST_KERNEL(rst_sample_stage)(const rst_texture *texture, const rst_sampler *sampler,
                                  const rst_coords *coords, size_t vector_count, vint *out)
{
    vtexels texels[BATCH_VECTORS];
    if (sample_bytes(texture, sampler, coords, vector_count, texels)) {
        for (size_t i = 0; i < vector_count; i++) {
            out[i] = texels_to_bytes(texels[i]);
        }
        return;
    }
    vfloat rgba[4][BATCH_VECTORS];
    const bool encode =
        sampler_decodes_srgb(sampler, texture) && !(sampler->flags & RST_SAMPLER_LINEAR_STAGE);
    sample_floats(
        texture, sampler, coords, vector_count, encode,
        (float *[4]){(float *)rgba[0], (float *)rgba[1], (float *)rgba[2], (float *)rgba[3]});
    for (size_t i = 0; i < vector_count; i++) {
        out[i] = pack_argb((vfloat[4]){rgba[0][i], rgba[1][i], rgba[2][i], rgba[3][i]});
    }
}

static void sample(const rst_texture *texture, const rst_sampler *sampler, const rst_coords *coords,
                   size_t count, float *const rgba[4])
{
    vtexels texels[BATCH_VECTORS];
    if (sample_bytes(texture, sampler, coords, count / RST_LANES, texels)) {
        RST_KERNEL(rst_texels_to_floats)(texels, count / RST_LANES, rgba);
    } else {
        sample_floats(texture, sampler, coords, count / RST_LANES, false, rgba);
    }
}

const rst_sample_kernels RST_KERNEL(rst_sampling) = {sample};
