/* Turns a state into what the kernels need, and proves draws opaque. */
#include "raster/raster.h"

static uint32_t product(uint32_t a, uint32_t b)
{
    return (a * b + 127) / 255;
}

/* A lower bound on a stage's alpha, from those on the texel's and the colour's. */
static uint32_t least_after_stage(const rst_stage *stage, uint32_t color, uint32_t factor)
{
    uint32_t texel = stage->texture->least_alpha;
    switch (stage->mode) {
    case RST_STAGE_MODULATE:
        return product(texel, color);
    case RST_STAGE_MODULATE_2X:
        return 2 * product(texel, color);
    case RST_STAGE_MODULATE_4X:
        return 4 * product(texel, color);
    case RST_STAGE_DECAL:
        return color;
    case RST_STAGE_ADD:
        return texel + color;
    case RST_STAGE_ADD_SIGNED:
        return RST_MAX(texel + color, 128) - 128;
    case RST_STAGE_ALPHA_SIGNED:
        return RST_MAX(color, 128) - 128;
    case RST_STAGE_ADD_FACTOR:
        return product(texel, factor) + product(factor, 255 - factor);
    default:
        return texel;
    }
}

static uint32_t least_result_alpha(const raster_state *state, uint32_t least)
{
    if (state->shade) {
        return state->given.shader->opaque ? 255 : 0;
    }
    for (int i = 0; i < state->stage_count; i++) {
        least = least_after_stage(&state->given.stages[i], least, state->given.texture_factor);
        least = RST_MIN(least, 255);
    }
    return least;
}

shading_order rst_raster_shading_order(const raster_state *state, uint32_t least_alpha)
{
    uint32_t least = least_result_alpha(state, least_alpha);
    uint32_t reference = state->given.alpha_reference;
    uint32_t possible = (least < reference ? PASS_LESS : 0) |
                        (least <= reference ? PASS_EQUAL : 0) |
                        (reference < 255 ? PASS_GREATER : 0);
    if (possible & ~state->alpha_passes || (state->shade && state->given.shader->discards)) {
        return SHADE_LATE_Z;
    }
    bool solid = least == 255;
    bool keeps_source =
        state->source == RST_FACTOR_ONE || (solid && state->source == RST_FACTOR_SOURCE_ALPHA);
    bool drops_destination = state->destination == RST_FACTOR_ZERO ||
                             (solid && state->destination == RST_FACTOR_INVERSE_SOURCE_ALPHA);
    return keeps_source && drops_destination ? SHADE_DEFERRED : SHADE_EARLY_Z;
}

static uint32_t passes(rst_compare compare, uint32_t by_default)
{
    return compare == RST_COMPARE_DEFAULT ? by_default : (uint32_t)(compare - RST_COMPARE_NEVER);
}

static void compile_blend(raster_state *state, bool linear)
{
    static const rst_factor presets[][2] = {
        [RST_BLEND_OVER] = {RST_FACTOR_SOURCE_ALPHA, RST_FACTOR_INVERSE_SOURCE_ALPHA},
        [RST_BLEND_ALPHA] = {RST_FACTOR_SOURCE_ALPHA, RST_FACTOR_INVERSE_SOURCE_ALPHA},
        [RST_BLEND_OFF] = {RST_FACTOR_ONE, RST_FACTOR_ZERO},
        [RST_BLEND_PREMULTIPLIED] = {RST_FACTOR_ONE, RST_FACTOR_INVERSE_SOURCE_ALPHA},
        [RST_BLEND_ADD] = {RST_FACTOR_SOURCE_ALPHA, RST_FACTOR_ONE},
        [RST_BLEND_DARKEN] = {RST_FACTOR_ZERO, RST_FACTOR_INVERSE_SOURCE_ALPHA},
        [RST_BLEND_MULTIPLY] = {RST_FACTOR_DESTINATION_COLOR, RST_FACTOR_ZERO},
        [RST_BLEND_MULTIPLY_2X] = {RST_FACTOR_DESTINATION_COLOR, RST_FACTOR_SOURCE_COLOR},
    };
    const rst_state *given = &state->given;
    bool preset = given->blend != RST_BLEND_FACTORS;
    state->source = preset ? presets[given->blend][0] : given->source_factor;
    state->destination = preset ? presets[given->blend][1] : given->destination_factor;
    state->premultiplies =
        linear && (state->source == RST_FACTOR_SOURCE_ALPHA ||
                   (state->source == RST_FACTOR_ONE && state->destination == RST_FACTOR_ZERO));
    if (state->premultiplies) {
        state->source = RST_FACTOR_ONE;
    }
}

static void compile_shading(raster_state *state, rst_isa isa)
{
    const rst_shader *shader = state->given.shader;
    const rst_stage *stages = state->given.stages;
    if (shader) {
        state->shade = shader->variants[isa] ? shader->variants[isa] : shader->shade;
        state->varying_count = (uint32_t)shader->varyings;
        state->has_second_uv = shader->inputs & RST_INPUT_UV1;
    } else {
        while (state->stage_count < 2 && stages[state->stage_count].texture &&
               stages[state->stage_count].mode != RST_STAGE_DISABLE) {
            state->stage_count++;
        }
        state->has_second_uv = state->stage_count == 2;
    }
    state->varying_offset = VERTEX_SECOND_UV + (state->has_second_uv ? 16 : 0);
    state->vertex_bytes =
        state->varying_offset + (uint32_t)rst_round_up(state->varying_count * sizeof(float), 16);
}

raster_state rst_raster_compile(const raster_device *raster, const rst_state *state)
{
    raster_state compiled = {.given = *state};
    compiled.coverage = (coverage_state){
        .scissor = rst_rect_is_unset(state->scissor)
                       ? raster->pass.area
                       : rst_rect_intersect(state->scissor, raster->pass.area),
        .depth_passes = state->depth == RST_DEPTH_OFF
                            ? PASS_ALWAYS
                            : passes(state->depth_compare, PASS_LESS | PASS_EQUAL),
        .depth_writes = state->depth == RST_DEPTH_TEST_AND_WRITE,
    };
    compiled.alpha_passes =
        passes(state->alpha_compare, state->alpha_reference ? PASS_GREATER : PASS_ALWAYS);
    compile_blend(&compiled, raster->desc.linear);
    compile_shading(&compiled, rst_context_isa(raster->ctx));
    compiled.opaque_shading = rst_raster_shading_order(&compiled, 255);
    return compiled;
}
