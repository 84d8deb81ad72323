/* The device's own shader: two texture stages, specular and fog. */
#include "raster/color.h"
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

RST_INLINE void combine_all(rst_stage_mode mode, const vtexels *texels, vint *colors,
                            uint32_t factor, size_t vector_count)
{
    vcolor gray = color_gray(vs_splat((int16_t)factor));
    for (size_t i = 0; i < vector_count; i++) {
        colors[i] = color_pack(
            combine(mode, color_unpack(texels_to_bytes(texels[i])), color_unpack(colors[i]), gray));
    }
}

static void run_stage(const rst_state *state, int number, const sample_points *points, vint *colors,
                      size_t vector_count)
{
    const rst_stage *stage = &state->stages[number];
    vtexels texels[BATCH_VECTORS];
    RST_KERNEL(rst_sample_texels)(stage->texture, &stage->sampler, points, vector_count, texels);
    if (stage->mode == RST_STAGE_MODULATE) {
        combine_all(RST_STAGE_MODULATE, texels, colors, 0, vector_count);
    } else {
        combine_all(stage->mode, texels, colors, state->texture_factor, vector_count);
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

static void linearize(tile_fragments *fragments)
{
    for (size_t i = 0; i < fragments->count; i += RST_LANES) {
        vcolor wide = color_linearize(vi_load(fragments->color[0] + i));
        vi_store(fragments->color[0] + i, (vint)wide.blue_red);
        vi_store(fragments->color[1] + i, (vint)wide.green_alpha);
    }
}

void RST_KERNEL(rst_run_stages)(raster_tile *tile, const raster_state *state)
{
    const raster_device *raster = tile->raster;
    const rst_state *given = &state->given;
    tile_fragments *fragments = &tile->fragments;
    const size_t vector_count = (fragments->count + RST_LANES - 1) / RST_LANES;
    vint *colors = (vint *)fragments->color[0];
    stage_inputs inputs;
    RST_KERNEL(rst_interpolate_stage_inputs)(tile, state, vector_count, &inputs);
    for (int i = 0; i < state->stage_count; i++) {
        run_stage(given, i, &inputs.points[i], colors, vector_count);
    }
    if (given->shade == RST_SHADE_SPECULAR) {
        add_specular(inputs.specular, colors, vector_count);
    }
    if (given->fog.mode != RST_FOG_OFF) {
        add_fog(given->fog, &inputs, colors, vector_count);
    }
    if (raster->distance_output >= 0) {
        memcpy(fragments->outputs[raster->distance_output], inputs.distance,
               vector_count * sizeof(vfloat));
    }
    if (raster->desc.linear) {
        linearize(fragments);
    }
}
