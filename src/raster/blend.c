/* Writes shaded fragments into the tile's samples. */
#include "raster/color.h"
#include "raster/tile.h"

/* Constant fields select a specialised copy of the loop. */
typedef struct blend_mode {
    rst_factor source, destination;
    int samples, color_samples;
    bool wide, discards;
    int output_count;
    bool over; /* the source factor leaves alpha alone */
} blend_mode;

RST_INLINE vcolor apply_factor(vcolor value, rst_factor factor, vcolor source, vcolor destination,
                               bool wide)
{
    switch (factor) {
    case RST_FACTOR_ONE:
        return value;
    case RST_FACTOR_SOURCE_ALPHA:
        return color_product(value, color_alpha(source), wide);
    case RST_FACTOR_INVERSE_SOURCE_ALPHA:
        return color_product(value, color_invert(color_alpha(source), wide), wide);
    case RST_FACTOR_DESTINATION_ALPHA:
        return color_product(value, color_alpha(destination), wide);
    case RST_FACTOR_INVERSE_DESTINATION_ALPHA:
        return color_product(value, color_invert(color_alpha(destination), wide), wide);
    case RST_FACTOR_SOURCE_COLOR:
        return color_product(value, source, wide);
    case RST_FACTOR_DESTINATION_COLOR:
        return color_product(value, destination, wide);
    case RST_FACTOR_INVERSE_SOURCE_COLOR:
        return color_product(value, color_invert(source, wide), wide);
    case RST_FACTOR_INVERSE_DESTINATION_COLOR:
        return color_product(value, color_invert(destination, wide), wide);
    default:
        return color_gray(vs_splat(0));
    }
}

RST_INLINE vcolor as_color(const vint words[2], bool wide)
{
    return wide ? (vcolor){(vshort)words[0], (vshort)words[1]} : color_unpack(words[0]);
}

RST_INLINE void write_sample(blend_mode mode, vint *stored, const vint fragment[2], vmask lanes)
{
    vint words[2] = {fragment[0], fragment[1]};
    if (mode.source != RST_FACTOR_ONE || mode.destination != RST_FACTOR_ZERO) {
        vcolor source = as_color(fragment, mode.wide);
        vcolor destination = as_color(stored, mode.wide);
        vcolor a = apply_factor(source, mode.source, source, destination, mode.wide);
        a = mode.over ? color_with_alpha(a, source) : a;
        vcolor b = apply_factor(destination, mode.destination, source, destination, mode.wide);
        vcolor sum = {vs_add_saturated(a.blue_red, b.blue_red),
                      vs_add_saturated(a.green_alpha, b.green_alpha)};
        vcolor bytes = {vs_min(sum.blue_red, vs_splat(255)),
                        vs_min(sum.green_alpha, vs_splat(255))};
        words[0] = mode.wide ? (vint)sum.blue_red : color_pack(bytes);
        words[1] = (vint)sum.green_alpha;
    }
    stored[0] = vi_select(lanes, words[0], stored[0]);
    if (mode.wide) {
        stored[1] = vi_select(lanes, words[1], stored[1]);
    }
}

/* The depth test and write that had to wait for the discards. */
RST_INLINE vmask test_depth_late(raster_tile *tile, const coverage_state *coverage,
                                 const tile_span *span, int sample, int samples, vmask lanes)
{
    size_t triangle = span->source - tile->setup.first;
    vfloat z = block_depth(tile, triangle, span->block);
    if (samples > 1) {
        z += tile->setup.z_to_sample[sample][triangle];
    }
    return test_depth(&tile->depths[span->block * samples + sample], z, lanes,
                      coverage->depth_passes, true);
}

RST_INLINE void blend_spans(raster_tile *tile, const coverage_state *coverage, blend_mode mode,
                            const tile_span *spans, size_t count)
{
    const tile_fragments *fragments = &tile->fragments;
    const size_t words = mode.wide ? 2 : 1;
    vint *colors = tile->colors;
    size_t at = 0;
    for (const tile_span *span = spans; span < spans + count; span++) {
        const uint32_t bits = span->lanes;
        const size_t block = span->block;
        vint fragment[2] = {vi_expand(vi_load(fragments->color[0] + at), bits)};
        if (mode.wide) {
            fragment[1] = vi_expand(vi_load(fragments->color[1] + at), bits);
        }
        vmask kept = mode.discards
                         ? vi_equal(vi_expand(vi_load(fragments->discard + at), bits), vi_splat(0))
                         : vm_from_bits(RST_ALL_LANES);
        vmask lanes = kept;
        for (int s = 0; s < mode.samples; s++) {
            lanes = vm_and(kept, vm_from_bits(mode.samples > 1 ? span->samples[s] : bits));
            if (mode.discards && coverage->depth_writes) {
                lanes = test_depth_late(tile, coverage, span, s, mode.samples, lanes);
            }
            if (s < mode.color_samples) {
                write_sample(mode, &colors[(block * mode.color_samples + s) * words], fragment,
                             lanes);
            }
        }
        /* The last sample is the centre. */
        for (int k = 0; k < mode.output_count; k++) {
            vint *stored = &tile->outputs[block * mode.output_count + k];
            *stored =
                vi_select(lanes, vi_expand(vi_load(fragments->outputs[k] + at), bits), *stored);
        }
        at += (size_t)__builtin_popcount(bits);
    }
}

void RST_KERNEL(rst_tile_blend)(raster_tile *tile, const raster_state *state, shading_order shading,
                                const tile_span *spans, size_t count)
{
    const raster_device *raster = tile->raster;
    const coverage_state *coverage = &state->coverage;
    const rst_factor one = RST_FACTOR_ONE;
    const rst_factor zero = RST_FACTOR_ZERO;
    const rst_factor alpha = RST_FACTOR_SOURCE_ALPHA;
    const rst_factor rest = RST_FACTOR_INVERSE_SOURCE_ALPHA;
    const blend_mode mode = {.source = shading == SHADE_DEFERRED ? one : state->source,
                             .destination = shading == SHADE_DEFERRED ? zero : state->destination,
                             .samples = raster->samples,
                             .color_samples = raster->desc.samples,
                             .wide = raster->desc.linear,
                             .discards = shading == SHADE_LATE_Z,
                             .output_count = raster->output_count,
                             .over = state->given.blend == RST_BLEND_OVER};
    const bool plain = mode.samples == 1 && !mode.wide && !mode.output_count;
    if (plain && shading == SHADE_DEFERRED) {
        blend_spans(tile, coverage, (blend_mode){one, zero, 1, 1}, spans, count);
    } else if (plain && shading == SHADE_EARLY_Z && mode.source == alpha &&
               mode.destination == rest) {
        blend_spans(tile, coverage, (blend_mode){alpha, rest, 1, 1, .over = mode.over}, spans,
                    count);
    } else if (plain) {
        blend_spans(
            tile, coverage,
            (blend_mode){mode.source, mode.destination, 1, 1, false, mode.discards, 0, mode.over},
            spans, count);
    } else if (mode.samples == 4 && shading == SHADE_DEFERRED) {
        blend_spans(tile, coverage, (blend_mode){one, zero, 4, 4, mode.wide}, spans, count);
    } else {
        blend_spans(tile, coverage, mode, spans, count);
    }
}
