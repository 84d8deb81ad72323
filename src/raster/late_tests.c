/* The tests that wait for a fragment's colour: discards, sample masks and the alpha test, and
 * then stencil and depth. They take the samples that fail out of the spans. */
#include "raster/depth_stencil.h"

/* A fragment's `survivors` is twice the number of samples that stay, plus 1 if the centre does. */
enum {
    ALL_SURVIVE = 9
};

RST_INLINE vint alpha_bytes(const tile_fragments *fragments, color_kind kind, size_t at)
{
    if (kind == COLOR_FLOAT) {
        return vi_round(vf_clamp(vf_load(fragments->color[3] + at), 0, 1) * 255.0f);
    }
    return (vint)((vuint)vi_load(fragments->color[kind == COLOR_LINEAR] + at) >> 24);
}

/* floor(alpha * samples + threshold), where the thresholds are Bayer's 4 x 4 matrix. */
RST_INLINE vint alpha_to_coverage(vint alpha, vint pixels, int samples)
{
    vint y = pixels >> 16;
    vint mixed = pixels ^ y;
    vint rank = (mixed & 1) << 3 | (y & 1) << 2 | (mixed & 2) | (y & 2) >> 1;
    vint count = vi_truncate(vf_from_int(alpha * samples) * (1.0f / 255) +
                             (vf_from_int(rank) + 0.5f) * (1.0f / 16));
    return count * 2 + (alpha >> 7);
}

/* False if all samples stay. */
static bool find_survivors(raster_tile *tile, const raster_state *state)
{
    tile_fragments *fragments = &tile->fragments;
    const bool has_discards = state->shade && state->given.shader->discards;
    const vfloat reference = vf_splat((float)state->given.alpha_reference);
    vint lost = vi_splat(0);
    for (size_t i = 0; i < fragments->count; i += RST_LANES) {
        vint alpha = alpha_bytes(fragments, tile->target->color, i);
        vmask kept = comparison_passes(vf_from_int(alpha), reference, state->alpha_passes);
        if (has_discards) {
            kept = vm_and(kept, vi_equal(vi_load(fragments->discard + i), vi_splat(0)));
        }
        vint survivors = state->given.flags & RST_STATE_ALPHA_TO_COVERAGE
                             ? alpha_to_coverage(alpha, vi_load(fragments->pixel + i),
                                                 tile->target->desc.samples)
                             : vi_splat(ALL_SURVIVE);
        survivors = vi_select(kept, survivors, vi_splat(0));
        vi_store(fragments->survivors + i, survivors);
        lost |= survivors ^ ALL_SURVIVE;
    }
    return !vm_all(vi_equal(lost, vi_splat(0)));
}

RST_INLINE void test_spans(raster_tile *tile, depth_mode mode, int samples, bool tests,
                           bool has_depths, tile_span *spans, size_t count)
{
    const tile_fragments *fragments = &tile->fragments;
    size_t at = 0;
    for (tile_span *span = spans; span < spans + count; span++) {
        const uint32_t bits = span->lanes;
        const size_t triangle = span->source - tile->setup.first;
        const vint survivors = vi_expand(vi_load(fragments->survivors + at), bits);
        vfloat z = vf_splat(0);
        if (tests) {
            z = has_depths
                    ? (vfloat)(vi_expand(vi_load(fragments->depth + at), bits) ^ tile->depth_sign)
                    : block_depth(tile, triangle, span->block);
        }
        for (int s = 0; s < samples; s++) {
            vmask lanes = vm_and(vm_from_bits(span->samples[s]),
                                 s == CENTER_SAMPLE ? vi_less(vi_splat(0), survivors & 1)
                                                    : vi_less(vi_splat(2 * s + 1), survivors));
            if (tests) {
                vfloat sample_z =
                    samples > 1 && !has_depths ? z + tile->setup.z_to_sample[s][triangle] : z;
                lanes = test_samples(tile, mode, tile->depths, triangle,
                                     (size_t)span->block * samples + s, s, sample_z,
                                     vi_select(lanes, vi_splat(0), vi_splat(-1)));
            }
            span->samples[s] = (uint16_t)vm_bits(lanes);
        }
        at += (size_t)__builtin_popcount(bits);
    }
}

void RST_KERNEL(rst_tile_test_late)(raster_tile *tile, const tile_run *run, tile_span *spans,
                                    size_t count)
{
    const raster_state *state = run->state;
    const int samples = tile->target->samples;
    const bool has_depths = shader_writes_depth(state);
    const bool loses_samples = find_survivors(tile, state);
    for (size_t i = 0; i < count && state->given.keep & RST_KEEP_SAMPLES; i++) {
        for (int s = 0; s < RST_MIN(samples, CENTER_SAMPLE); s++) {
            spans[i].samples[s] =
                state->given.keep & RST_KEEP_SAMPLE_0 << s ? 0 : spans[i].samples[s];
        }
    }
    /* Without a write or anything else to do, the test before shading has settled it. */
    if (!test_has_effects(&state->coverage) && !has_depths) {
        test_spans(tile, (depth_mode){0}, samples, false, false, spans, loses_samples ? count : 0);
        return;
    }
    const depth_mode mode = run_depth_mode(tile);
    if (samples == 1 && mode.less_wins && !mode.extended && !has_depths) {
        test_spans(tile, (depth_mode){mode.passes, true, true}, 1, true, false, spans, count);
    } else {
        test_spans(tile, mode, samples, true, has_depths, spans, count);
    }
}
