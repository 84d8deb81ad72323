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
    sample_plan plan = {.wanted = border << SUM_INSIDE};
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

static void clear_sums(tap_sums *sums, uint32_t wanted, size_t vector_count)
{
    for (; wanted; wanted &= wanted - 1) {
        memset(sums->sums[__builtin_ctz(wanted)], 0, vector_count * sizeof(vfloat));
    }
}

/* Packs tap number `tap` of the lines that have one. Returns how many vectors they fill. */
static size_t pack_taps(const tap_list *firsts, const tap_lines *lines, int tap,
                        size_t vector_count, uint32_t *restrict lanes, tap_list *restrict out)
{
    float *u = (float *)out->points.u, *v = (float *)out->points.v;
    int32_t *lod = (int32_t *)out->points.lod;
    size_t count = 0;
    for (size_t i = 0; i < vector_count; i++) {
        const uint32_t bits = lanes[i] = vm_bits(vi_less(vi_splat(tap), lines->count[i]));
        if (bits) {
            const vfloat tap_u = firsts->points.u[i] + lines->step_u[i] * (float)tap;
            const vfloat tap_v = firsts->points.v[i] + lines->step_v[i] * (float)tap;
            vi_store(u + count, vi_compress((vint)tap_u, bits));
            vi_store(v + count, vi_compress((vint)tap_v, bits));
            vi_store(lod + count, vi_compress(firsts->points.lod[i], bits));
            count += (size_t)__builtin_popcount(bits);
        }
    }
    if (count % RST_LANES) { /* the rest of the last vector repeats its first tap */
        const size_t last = count / RST_LANES;
        const vmask used = vm_first((int)(count % RST_LANES));
        sample_points *points = &out->points;
        points->u[last] = vf_select(used, points->u[last], vf_splat(points->u[last][0]));
        points->v[last] = vf_select(used, points->v[last], vf_splat(points->v[last][0]));
        points->lod[last] = vi_select(used, points->lod[last], vi_splat(points->lod[last][0]));
    }
    return (count + RST_LANES - 1) / RST_LANES;
}

static void add_packed(const vfloat *packed, const uint32_t *lanes, size_t vector_count,
                       vfloat *restrict sums)
{
    const float *next = (const float *)packed;
    for (size_t i = 0; i < vector_count; i++) {
        if (lanes[i] == RST_ALL_LANES) {
            sums[i] += vf_load(next);
            next += RST_LANES;
        } else if (lanes[i]) {
            const vfloat sum = sums[i] + (vfloat)vi_expand(vi_load(next), lanes[i]);
            sums[i] = vf_select(vm_from_bits(lanes[i]), sum, sums[i]);
            next += __builtin_popcount(lanes[i]);
        }
    }
}

/* The taps after the first are packed into full vectors, so a sample costs only its own taps. */
static void add_lines(const rst_texture *texture, const rst_sampler *sampler,
                      const tap_list *firsts, const tap_lines *lines, size_t vector_count,
                      uint32_t wanted, tap_sums *out)
{
    for (int tap = 1; tap < lines->longest; tap++) {
        uint32_t lanes[BATCH_VECTORS];
        tap_list taps;
        tap_sums packed;
        const size_t packed_count = pack_taps(firsts, lines, tap, vector_count, lanes, &taps);
        clear_sums(&packed, wanted, packed_count);
        RST_KERNEL(rst_add_taps)(texture, sampler, &taps, packed_count, wanted, &packed);
        for (uint32_t rest = wanted; rest; rest &= rest - 1) {
            const int k = __builtin_ctz(rest);
            add_packed(packed.sums[k], lanes, vector_count, out->sums[k]);
        }
    }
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
    clear_sums(out, wanted, vector_count);
    RST_KERNEL(rst_add_taps)(texture, sampler, taps, vector_count, wanted, out);
    if (lines->longest > 1) {
        add_lines(texture, sampler, taps, lines, vector_count, wanted, out);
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
    if (!rst_sampler_filters_bytes(sampler, texture)) {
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
