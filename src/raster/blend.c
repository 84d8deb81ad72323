/* Writes shaded fragments into the tile's samples: blending, logic operations and the colour mask.
 */
#include "raster/color.h"
#include "raster/tile.h"

/* Constant fields select a specialised copy of the loop. */
typedef struct blend_mode {
    color_kind kind;
    int samples;
    rst_blend_function color, alpha;
    bool merges;     /* with a mask or a logic operation */
    bool is_general; /* nothing is constant */
} blend_mode;

RST_INLINE bool same_function(rst_blend_function a, rst_blend_function b)
{
    return a.source == b.source && a.destination == b.destination && a.equation == b.equation;
}

RST_INLINE bool only_replaces(blend_mode mode)
{
    const rst_blend_function replace = {RST_FACTOR_ONE, RST_FACTOR_ZERO};
    return same_function(mode.color, replace) && same_function(mode.alpha, replace);
}

/* In integers. */

typedef struct blend_colors {
    vcolor source, destination, constant;
    bool wide;
} blend_colors;

/* These three are for unsigned channels. */
RST_INLINE vcolor color_add_saturated(vcolor a, vcolor b)
{
    return (vcolor){vs_add_saturated(a.blue_red, b.blue_red),
                    vs_add_saturated(a.green_alpha, b.green_alpha)};
}

RST_INLINE vcolor color_subtract_saturated(vcolor a, vcolor b)
{
    return color_invert(color_add_saturated(color_invert(a, true), b), true);
}

RST_INLINE vcolor color_min(vcolor a, vcolor b)
{
    return color_subtract(a, color_subtract_saturated(a, b));
}

RST_INLINE vcolor factor_color(rst_factor factor, const blend_colors *c)
{
    switch (factor) {
    case RST_FACTOR_SOURCE_ALPHA:
        return color_alpha(c->source);
    case RST_FACTOR_INVERSE_SOURCE_ALPHA:
        return color_invert(color_alpha(c->source), c->wide);
    case RST_FACTOR_DESTINATION_ALPHA:
        return color_alpha(c->destination);
    case RST_FACTOR_INVERSE_DESTINATION_ALPHA:
        return color_invert(color_alpha(c->destination), c->wide);
    case RST_FACTOR_SOURCE_COLOR:
        return c->source;
    case RST_FACTOR_DESTINATION_COLOR:
        return c->destination;
    case RST_FACTOR_INVERSE_SOURCE_COLOR:
        return color_invert(c->source, c->wide);
    case RST_FACTOR_INVERSE_DESTINATION_COLOR:
        return color_invert(c->destination, c->wide);
    case RST_FACTOR_CONSTANT_COLOR:
        return c->constant;
    case RST_FACTOR_INVERSE_CONSTANT_COLOR:
        return color_invert(c->constant, c->wide);
    case RST_FACTOR_CONSTANT_ALPHA:
        return color_alpha(c->constant);
    case RST_FACTOR_INVERSE_CONSTANT_ALPHA:
        return color_invert(color_alpha(c->constant), c->wide);
    default:
        return color_alpha(color_min(c->source, color_invert(c->destination, c->wide)));
    }
}

RST_INLINE vcolor apply_factor(vcolor value, rst_factor factor, const blend_colors *c)
{
    return factor == RST_FACTOR_ONE    ? value
           : factor == RST_FACTOR_ZERO ? color_gray(vs_splat(0))
                                       : color_product(value, factor_color(factor, c), c->wide);
}

RST_INLINE vcolor apply_function(rst_blend_function function, const blend_colors *c)
{
    if (function.equation == RST_EQUATION_MIN) {
        return color_min(c->source, c->destination);
    }
    if (function.equation == RST_EQUATION_MAX) {
        return color_add(c->destination, color_subtract_saturated(c->source, c->destination));
    }
    vcolor a = apply_factor(c->source, function.source, c);
    vcolor b = apply_factor(c->destination, function.destination, c);
    return function.equation == RST_EQUATION_ADD        ? color_add_saturated(a, b)
           : function.equation == RST_EQUATION_SUBTRACT ? color_subtract_saturated(a, b)
                                                        : color_subtract_saturated(b, a);
}

RST_INLINE vcolor as_color(const vint *words, bool wide)
{
    return wide ? (vcolor){(vshort)words[0], (vshort)words[1]} : color_unpack(words[0]);
}

/* Source alpha and its inverse, with 1 for the source's own alpha. The two rounded products cannot
 * exceed their factors, so the sum needs no clamp. */
RST_INLINE vint blend_over(vint source, vint destination)
{
    const vcolor color = color_unpack(source);
    const vcolor alpha = color_alpha(color);
    const vcolor factor = {alpha.blue_red, (vshort)((vint)alpha.green_alpha | 0xff0000)};
    return color_pack(
        color_add(color_product(color, factor, false),
                  color_product(color_unpack(destination), color_invert(alpha, false), false)));
}

RST_INLINE bool is_over(blend_mode mode)
{
    const rst_factor rest = RST_FACTOR_INVERSE_SOURCE_ALPHA;
    return mode.kind == COLOR_BYTES &&
           same_function(mode.color, (rst_blend_function){RST_FACTOR_SOURCE_ALPHA, rest}) &&
           same_function(mode.alpha, (rst_blend_function){RST_FACTOR_ONE, rest});
}

RST_INLINE void blend_integers(blend_mode mode, uint32_t constant, const vint *stored, vint *words)
{
    const bool wide = mode.kind == COLOR_LINEAR;
    blend_colors c = {as_color(words, wide), as_color(stored, wide),
                      color_unpack(vi_splat((int32_t)constant)), wide};
    if (wide) {
        c.constant = (vcolor){(vshort)((vushort)c.constant.blue_red * 257),
                              (vshort)((vushort)c.constant.green_alpha * 257)};
    }
    vcolor result = apply_function(mode.color, &c);
    if (!same_function(mode.color, mode.alpha)) {
        result = color_with_alpha(result, apply_function(mode.alpha, &c));
    }
    vcolor bytes = {vs_min(result.blue_red, vs_splat(255)),
                    vs_min(result.green_alpha, vs_splat(255))};
    words[0] = wide ? (vint)result.blue_red : color_pack(bytes);
    words[1] = (vint)result.green_alpha;
}

/* In floats. */

typedef struct blend_floats {
    const vint *source, *destination;
    uint32_t constant;
} blend_floats;

RST_INLINE vfloat constant_channel(uint32_t argb, size_t channel)
{
    return vf_splat((float)(argb >> (channel == 3 ? 24 : 16 - 8 * channel) & 255) / 255);
}

RST_INLINE vfloat factor_float(rst_factor factor, const blend_floats *c, size_t channel)
{
    switch (factor) {
    case RST_FACTOR_SOURCE_ALPHA:
        return (vfloat)c->source[3];
    case RST_FACTOR_INVERSE_SOURCE_ALPHA:
        return 1.0f - (vfloat)c->source[3];
    case RST_FACTOR_DESTINATION_ALPHA:
        return (vfloat)c->destination[3];
    case RST_FACTOR_INVERSE_DESTINATION_ALPHA:
        return 1.0f - (vfloat)c->destination[3];
    case RST_FACTOR_SOURCE_COLOR:
        return (vfloat)c->source[channel];
    case RST_FACTOR_DESTINATION_COLOR:
        return (vfloat)c->destination[channel];
    case RST_FACTOR_INVERSE_SOURCE_COLOR:
        return 1.0f - (vfloat)c->source[channel];
    case RST_FACTOR_INVERSE_DESTINATION_COLOR:
        return 1.0f - (vfloat)c->destination[channel];
    case RST_FACTOR_CONSTANT_COLOR:
        return constant_channel(c->constant, channel);
    case RST_FACTOR_INVERSE_CONSTANT_COLOR:
        return 1.0f - constant_channel(c->constant, channel);
    case RST_FACTOR_CONSTANT_ALPHA:
        return constant_channel(c->constant, 3);
    case RST_FACTOR_INVERSE_CONSTANT_ALPHA:
        return 1.0f - constant_channel(c->constant, 3);
    default:
        return vf_min((vfloat)c->source[3], 1.0f - (vfloat)c->destination[3]);
    }
}

RST_INLINE vfloat apply_float_factor(vfloat value, rst_factor factor, const blend_floats *c,
                                     size_t channel)
{
    return factor == RST_FACTOR_ONE    ? value
           : factor == RST_FACTOR_ZERO ? vf_splat(0)
                                       : value * factor_float(factor, c, channel);
}

RST_INLINE vfloat blend_channel(rst_blend_function function, const blend_floats *c, size_t channel)
{
    const vfloat source = (vfloat)c->source[channel];
    const vfloat destination = (vfloat)c->destination[channel];
    if (function.equation >= RST_EQUATION_MIN) {
        return function.equation == RST_EQUATION_MIN ? vf_min(source, destination)
                                                     : vf_max(source, destination);
    }
    vfloat a = apply_float_factor(source, function.source, c, channel);
    vfloat b = apply_float_factor(destination, function.destination, c, channel);
    return function.equation == RST_EQUATION_ADD        ? a + b
           : function.equation == RST_EQUATION_SUBTRACT ? a - b
                                                        : b - a;
}

static RST_NOINLINE vfloat blend_any_channel(rst_blend_function function, const blend_floats *c,
                                             size_t channel)
{
    return blend_channel(function, c, channel);
}

/* The operation's number, from 0, is its truth table. */
RST_INLINE vint apply_logic(rst_logic_op op, vint source, vint destination)
{
    const int32_t table = (int32_t)op - RST_LOGIC_CLEAR;
    return (source & destination & -(table & 1)) | (source & ~destination & -(table >> 1 & 1)) |
           (~source & destination & -(table >> 2 & 1)) | (~source & ~destination & -(table >> 3));
}

/* The bits of each word that the colour mask keeps. */
static void find_kept_bits(uint32_t keep, color_kind kind, int32_t kept[4])
{
    uint32_t rgba[4];
    for (size_t i = 0; i < 4; i++) {
        rgba[i] = keep >> i & 1 ? UINT32_MAX : 0;
        kept[i] = (int32_t)rgba[i];
    }
    if (kind == COLOR_BYTES) {
        kept[0] = (int32_t)((rgba[0] & 0xff0000) | (rgba[1] & 0xff00) | (rgba[2] & 0xff) |
                            (rgba[3] & 0xff000000));
    } else if (kind == COLOR_LINEAR) {
        kept[0] = (int32_t)(rgba[0] << 16 | rgba[2] >> 16);
        kept[1] = (int32_t)(rgba[3] << 16 | rgba[1] >> 16);
    }
}

RST_INLINE void write_sample(blend_mode mode, const rst_state *state, const int32_t kept[4],
                             vint *stored, const vint fragment[4], vmask lanes)
{
    vint words[4] = {fragment[0], fragment[1], fragment[2], fragment[3]};
    if (!only_replaces(mode) && mode.kind == COLOR_FLOAT) {
        const blend_floats c = {fragment, stored, state->blend_color};
        RST_UNROLL
        for (size_t i = 0; i < 4; i++) {
            words[i] = mode.is_general
                           ? (vint)blend_any_channel(i < 3 ? mode.color : mode.alpha, &c, i)
                           : (vint)blend_channel(i < 3 ? mode.color : mode.alpha, &c, i);
        }
    } else if (is_over(mode)) {
        words[0] = blend_over(words[0], stored[0]);
    } else if (!only_replaces(mode)) {
        blend_integers(mode, state->blend_color, stored, words);
    }
    if (mode.merges && state->logic_op) {
        words[0] = apply_logic(state->logic_op, words[0], stored[0]);
    }
    RST_UNROLL
    for (size_t i = 0; i < 4; i++) {
        if (i < (size_t)mode.kind) {
            vint word = mode.merges ? words[i] ^ ((words[i] ^ stored[i]) & kept[i]) : words[i];
            stored[i] = vi_select(lanes, word, stored[i]);
        }
    }
}

RST_INLINE void blend_spans(raster_tile *tile, const rst_state *state, blend_mode mode,
                            const tile_span *spans, size_t count)
{
    const tile_fragments *fragments = &tile->fragments;
    const size_t words = mode.kind;
    vint *colors = tile->colors;
    int32_t kept[4] = {0};
    if (mode.merges) {
        find_kept_bits(state->keep, mode.kind, kept);
    }
    size_t at = 0;
    for (const tile_span *span = spans; span < spans + count; span++) {
        const uint32_t bits = span->lanes;
        vint fragment[4] = {{0}};
        RST_UNROLL
        for (size_t i = 0; i < 4; i++) {
            if (i < words) {
                fragment[i] = vi_expand(vi_load(fragments->color[i] + at), bits);
            }
        }
        vint *stored = &colors[(size_t)span->block * mode.samples * words];
        for (int s = 0; s < mode.samples; s++) {
            write_sample(mode, state, kept, stored + s * words, fragment,
                         vm_from_bits(span->samples[s]));
        }
        at += (size_t)__builtin_popcount(bits);
    }
}

static void replace_blocks(raster_tile *tile, blend_mode mode, const tile_span *spans, size_t count)
{
    const size_t words = mode.kind;
    const size_t per_block = (size_t)mode.samples * words;
    for (size_t k = 0; k < per_block; k++) {
        const int32_t *from = tile->fragments.color[k & (words - 1)];
        vint *to = tile->colors + k;
        for (size_t i = 0; i < count; i++) {
            to[spans[i].block * per_block] = vi_load(from + i * RST_LANES);
        }
    }
}

/* Blends by constant functions, if they are the mode's. */
RST_INLINE bool try_blend(raster_tile *tile, const rst_state *state, blend_mode mode,
                          color_kind kind, rst_factor source, rst_factor alpha_source,
                          rst_factor destination, const tile_span *spans, size_t count)
{
    const rst_blend_function color = {source, destination};
    const rst_blend_function alpha = {alpha_source, destination};
    if (mode.kind != kind || !same_function(mode.color, color) ||
        !same_function(mode.alpha, alpha)) {
        return false;
    }
    if (mode.samples == 1) {
        blend_spans(tile, state, (blend_mode){kind, 1, color, alpha}, spans, count);
    } else {
        blend_spans(tile, state, (blend_mode){kind, 4, color, alpha}, spans, count);
    }
    return true;
}

void RST_KERNEL(rst_tile_blend)(raster_tile *tile, const tile_run *run, const tile_span *spans,
                                size_t count)
{
    const rst_state *state = &run->state->given;
    const rst_factor one = RST_FACTOR_ONE;
    const rst_factor zero = RST_FACTOR_ZERO;
    const rst_factor alpha = RST_FACTOR_SOURCE_ALPHA;
    const rst_factor rest = RST_FACTOR_INVERSE_SOURCE_ALPHA;
    const rst_factor color = RST_FACTOR_DESTINATION_COLOR;
    blend_mode mode = {tile->target->color, tile->target->desc.samples, run->state->color_function,
                       run->state->alpha_function, state->keep & RST_KEEP_COLOR || state->logic_op};
    if (run->shading == SHADE_DEFERRED) {
        if (tile->fragments.kind == SPANS_WHOLE && !mode.merges) {
            replace_blocks(tile, mode, spans, count);
            return;
        }
        mode.color = mode.alpha = (rst_blend_function){one, zero};
    }
    if (!mode.merges &&
        (try_blend(tile, state, mode, COLOR_BYTES, one, one, zero, spans, count) ||
         try_blend(tile, state, mode, COLOR_BYTES, alpha, one, rest, spans, count) ||
         try_blend(tile, state, mode, COLOR_BYTES, alpha, alpha, rest, spans, count) ||
         try_blend(tile, state, mode, COLOR_BYTES, one, one, one, spans, count) ||
         try_blend(tile, state, mode, COLOR_BYTES, color, color, zero, spans, count) ||
         try_blend(tile, state, mode, COLOR_LINEAR, one, one, zero, spans, count) ||
         try_blend(tile, state, mode, COLOR_LINEAR, one, one, rest, spans, count) ||
         try_blend(tile, state, mode, COLOR_FLOAT, one, one, zero, spans, count) ||
         try_blend(tile, state, mode, COLOR_FLOAT, one, one, rest, spans, count))) {
        return;
    }
    if (mode.kind == COLOR_BYTES && !mode.merges) {
        blend_spans(tile, state, (blend_mode){COLOR_BYTES, mode.samples, mode.color, mode.alpha},
                    spans, count);
    } else {
        mode.is_general = true;
        blend_spans(tile, state, mode, spans, count);
    }
}
