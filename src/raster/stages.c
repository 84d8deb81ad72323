/* The device's own shader: texture stages, specular and fog. */
#include "raster/sample_color.h"
#include "raster/stage_inputs.h"

RST_INLINE vcolor times(vcolor a, vcolor b)
{
    return color_product(a, b, false);
}

RST_INLINE vcolor mix_by(vcolor weight, vcolor chosen, vcolor rest)
{
    return color_add(times(chosen, weight), times(rest, color_invert(weight, false)));
}

RST_INLINE vcolor combine(rst_stage_mode mode, vcolor texel, vcolor color, vcolor factor)
{
    const vcolor half = color_gray(vs_splat(128));
    switch (mode) {
    case RST_STAGE_MODULATE:
        return times(texel, color);
    case RST_STAGE_MODULATE_2X:
    case RST_STAGE_MODULATE_4X: {
        vcolor product = times(texel, color);
        int shift = mode == RST_STAGE_MODULATE_2X ? 1 : 2;
        return color_clamp((vcolor){product.blue_red << shift, product.green_alpha << shift});
    }
    case RST_STAGE_DECAL:
        return color_with_alpha(color_clamp(mix_by(color_alpha(texel), texel, color)), color);
    case RST_STAGE_ADD:
        return color_clamp(color_add(texel, color));
    case RST_STAGE_ADD_SIGNED:
        return color_clamp(color_subtract(color_add(texel, color), half));
    case RST_STAGE_SUBTRACT:
        return color_with_alpha(color_clamp(color_subtract(texel, color)), texel);
    case RST_STAGE_ALPHA_SIGNED:
        return color_with_alpha(
            color, color_clamp(color_subtract(color_add(color_invert(texel, false), color), half)));
    case RST_STAGE_ADD_FACTOR:
        return color_clamp(
            color_with_alpha(color_add(texel, color), mix_by(factor, texel, factor)));
    case RST_STAGE_MIX_FACTOR:
        return color_with_alpha(color_clamp(mix_by(factor, texel, color)), texel);
    default:
        return texel;
    }
}

RST_INLINE vcolor choose_alpha(rst_stage_alpha alpha, vcolor result, vcolor texel, vcolor color)
{
    if (alpha == RST_STAGE_ALPHA_BY_MODE) {
        return result;
    }
    return color_with_alpha(result, alpha == RST_STAGE_ALPHA_KEEP       ? color
                                    : alpha == RST_STAGE_ALPHA_MODULATE ? times(texel, color)
                                                                        : texel);
}

/* Texels as either sampler gives them. */
typedef struct stage_texels {
    const vtexels *filtered;
    const vint *bytes;
} stage_texels;

/* The usual stage needs no change of layout. */
RST_INLINE vint modulate_filtered(vtexels texels, vbyte colors)
{
    return (vint)vb_narrow(
        channel_product(round_to_bytes(texels.low), vs_widen_low(colors), false),
        channel_product(round_to_bytes(texels.high), vs_widen_high(colors), false));
}

RST_INLINE void combine_all(rst_stage_mode mode, rst_stage_alpha alpha, uint32_t factor,
                            stage_texels texels, const vint *before, vint *colors,
                            size_t vector_count)
{
    const vcolor gray = color_gray(vs_splat((int16_t)factor));
    for (size_t i = 0; i < vector_count; i++) {
        if (mode == RST_STAGE_MODULATE && alpha == RST_STAGE_ALPHA_BY_MODE && texels.filtered) {
            colors[i] = modulate_filtered(texels.filtered[i], (vbyte)before[i]);
            continue;
        }
        const vint bytes = texels.filtered ? texels_to_bytes(texels.filtered[i]) : texels.bytes[i];
        if (mode == RST_STAGE_REPLACE && alpha == RST_STAGE_ALPHA_BY_MODE) {
            colors[i] = bytes;
            continue;
        }
        const vcolor texel = color_unpack(bytes);
        const vcolor color = color_unpack(before[i]);
        colors[i] =
            color_pack(choose_alpha(alpha, combine(mode, texel, color, gray), texel, color));
    }
}

RST_INLINE void combine_stage(const raster_state *state, int number, const stage_inputs *inputs,
                              stage_texels texels, vint *colors, size_t vector_count)
{
    const rst_stage *stage = &state->given.stages[number];
    const vint *before = number == 0 ? inputs->diffuse : colors;
    if (number == 0 && first_stage_replaces(state, inputs)) {
        combine_all(RST_STAGE_REPLACE, RST_STAGE_ALPHA_BY_MODE, 0, texels, before, colors,
                    vector_count);
    } else if (stage->mode == RST_STAGE_MODULATE && stage->alpha == RST_STAGE_ALPHA_BY_MODE) {
        combine_all(RST_STAGE_MODULATE, RST_STAGE_ALPHA_BY_MODE, 0, texels, before, colors,
                    vector_count);
    } else if (stage->mode == RST_STAGE_MODULATE) {
        combine_all(RST_STAGE_MODULATE, stage->alpha, 0, texels, before, colors, vector_count);
    } else {
        combine_all(stage->mode, stage->alpha, state->given.texture_factor, texels, before, colors,
                    vector_count);
    }
}

static rst_coords stage_coords(const rst_stage *stage, int number, const rst_fragments *inputs)
{
    if (!stage->varying_count) {
        return inputs->uv[number % 2];
    }
    const float *values[4][3] = {{NULL}};
    for (int i = 0; i < stage->varying_count; i++) {
        values[i][0] = inputs->varying[stage->first_varying + i];
        values[i][1] = inputs->varying_dx[stage->first_varying + i];
        values[i][2] = inputs->varying_dy[stage->first_varying + i];
    }
    return (rst_coords){values[0][0], values[1][0], values[0][1], values[1][1], values[0][2],
                        values[1][2], NULL,         values[2][0], values[2][1], values[2][2],
                        values[3][0], values[3][1], values[3][2]};
}

static void run_all_stages(raster_tile *tile, const raster_state *state, const stage_inputs *inputs,
                           vint *colors, size_t vector_count)
{
    if (!state->stage_count) {
        memcpy(colors, inputs->diffuse, vector_count * sizeof *colors);
    }
    rst_fragments others;
    if (has_other_stages(state)) {
        others = (rst_fragments){0};
        RST_KERNEL(rst_interpolate_inputs)(tile, state, vector_count, &others);
    }
    for (int i = 0; i < state->stage_count; i++) {
        const rst_stage *stage = &state->given.stages[i];
        if (state->basic_stages >> i & 1) {
            vtexels texels[BATCH_VECTORS];
            RST_KERNEL(rst_sample_texels)
            (stage->texture, &stage->sampler, &inputs->points[i], vector_count, texels);
            combine_stage(state, i, inputs, (stage_texels){texels}, colors, vector_count);
        } else {
            const rst_coords coords = stage_coords(stage, i, &others);
            vint texels[BATCH_VECTORS];
            RST_KERNEL(rst_sample_stage)
            (stage->texture, &stage->sampler, &coords, vector_count, texels);
            combine_stage(state, i, inputs, (stage_texels){NULL, texels}, colors, vector_count);
        }
    }
}

static void add_specular(const vint *specular, vint *colors, size_t vector_count)
{
    for (size_t i = 0; i < vector_count; i++) {
        colors[i] = color_pack(
            color_clamp(color_add(color_unpack(colors[i]), color_unpack(specular[i] & 0xffffff))));
    }
}

/* How much of the colour is left, as a byte. */
RST_INLINE vint fog_factor(const rst_fog *fog, const stage_inputs *inputs, size_t at)
{
    const float log2_e = 1.44269504f;
    if (fog->mode == RST_FOG_VERTEX) {
        return (vint)((vuint)inputs->specular[at] >> 24);
    }
    vfloat optical_depth = inputs->distance[at] * fog->density;
    vfloat factor =
        fog->mode == RST_FOG_LINEAR
            ? (fog->end - inputs->distance[at]) * (1 / (fog->end - fog->start))
            : vf_exp2((fog->mode == RST_FOG_EXP ? optical_depth : optical_depth * optical_depth) *
                      -log2_e);
    return vi_round(vf_clamp(factor, 0, 1) * 255.0f);
}

static void add_fog(rst_fog fog, const stage_inputs *inputs, vint *colors, size_t vector_count)
{
    vcolor fog_color = color_unpack(vi_splat((int32_t)fog.color));
    for (size_t i = 0; i < vector_count; i++) {
        vcolor color = color_unpack(colors[i]);
        vcolor factor = color_gray(spread_low(fog_factor(&fog, inputs, i)));
        colors[i] =
            color_pack(color_with_alpha(color_clamp(mix_by(factor, color, fog_color)), color));
    }
}

static void widen_colors(tile_fragments *fragments, const raster_target *target)
{
    for (size_t at = 0; at < fragments->count; at += RST_LANES) {
        vint words[4];
        words_from_bytes(target, vi_load(fragments->color[0] + at), words);
        for (size_t i = 0; i < (size_t)target->color; i++) {
            vi_store(fragments->color[i] + at, words[i]);
        }
    }
}

void RST_KERNEL(rst_run_stages)(raster_tile *tile, const raster_state *state)
{
    const rst_state *given = &state->given;
    tile_fragments *fragments = &tile->fragments;
    const size_t vector_count = (fragments->count + RST_LANES - 1) / RST_LANES;
    vint *colors = (vint *)fragments->color[0];
    stage_inputs inputs;
    RST_KERNEL(rst_interpolate_stage_inputs)(tile, state, vector_count, &inputs);
    run_all_stages(tile, state, &inputs, colors, vector_count);
    if (given->shade == RST_SHADE_SPECULAR) {
        add_specular(inputs.specular, colors, vector_count);
    }
    if (given->fog.mode != RST_FOG_OFF) {
        add_fog(given->fog, &inputs, colors, vector_count);
    }
    if (tile->target->color > COLOR_BYTES) {
        widen_colors(fragments, tile->target);
    }
}
