/* Turns a state into what the kernels need, and proves draws opaque. */
#include "device/state.h"

#include "raster/raster.h"

static uint32_t product(uint32_t a, uint32_t b)
{
    return (a * b + 127) / 255;
}

/* A lower bound on a stage's alpha, from those on the texel's and the colour's. */
static uint32_t least_after_stage(const rst_stage *stage, uint32_t color, uint32_t factor)
{
    uint32_t texel = rst_sampler_least_alpha(&stage->sampler, stage->texture);
    if (stage->alpha != RST_STAGE_ALPHA_BY_MODE) {
        return stage->alpha == RST_STAGE_ALPHA_KEEP       ? color
               : stage->alpha == RST_STAGE_ALPHA_MODULATE ? product(texel, color)
                                                          : texel;
    }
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

static bool may_discard(const raster_state *state, uint32_t least_alpha)
{
    const rst_state *given = &state->given;
    uint32_t reference = given->alpha_reference;
    uint32_t possible = (least_alpha < reference ? PASS_LESS : 0) |
                        (least_alpha <= reference ? PASS_EQUAL : 0) |
                        (reference < 255 ? PASS_GREATER : 0);
    return possible & ~state->alpha_passes || (given->shader && given->shader->discards) ||
           (given->flags & RST_STATE_ALPHA_TO_COVERAGE && least_alpha < 255) ||
           given->keep & RST_KEEP_SAMPLES;
}

static bool replaces(rst_blend_function function, bool opaque)
{
    return function.equation == RST_EQUATION_ADD &&
           (function.source == RST_FACTOR_ONE ||
            (opaque && function.source == RST_FACTOR_SOURCE_ALPHA)) &&
           (function.destination == RST_FACTOR_ZERO ||
            (opaque && function.destination == RST_FACTOR_INVERSE_SOURCE_ALPHA));
}

shading_order rst_raster_shading_order(const raster_state *state, uint32_t least_alpha)
{
    const rst_state *given = &state->given;
    if (given->flags & RST_STATE_SORT_FRAGMENTS) {
        return SHADE_SORTED;
    }
    uint32_t least = least_result_alpha(state, least_alpha);
    if (may_discard(state, least) || shader_writes_depth(state)) {
        return SHADE_LATE_Z;
    }
    if (!state->writes_color && !state->writes_outputs) {
        return SHADE_NEVER;
    }
    bool opaque = least == 255 || given->flags & RST_STATE_ALPHA_TO_ONE;
    return !state->merges && replaces(state->color_function, opaque) &&
                   replaces(state->alpha_function, opaque)
               ? SHADE_DEFERRED
               : SHADE_EARLY_Z;
}

static uint32_t passes(rst_compare compare, uint32_t by_default)
{
    return compare == RST_COMPARE_DEFAULT ? by_default : (uint32_t)(compare - RST_COMPARE_NEVER);
}

static stencil_update compile_update(const rst_stencil *stencil, rst_stencil_op op, bool can_happen)
{
    static const stencil_update updates[] = {
        [RST_STENCIL_ZERO] = {0, 0, 0, 0, 255},
        [RST_STENCIL_REPLACE] = {0, 0, 0, 0, 255},
        [RST_STENCIL_INCREMENT] = {255, 0, 1, 0, 255},
        [RST_STENCIL_DECREMENT] = {255, 0, -1, 0, 255},
        [RST_STENCIL_INVERT] = {255, 255, 0, 0, 255},
        [RST_STENCIL_INCREMENT_WRAP] = {255, 0, 1, 0, 256},
        [RST_STENCIL_DECREMENT_WRAP] = {255, 0, -1, -1, 255},
    };
    stencil_update update = updates[op];
    update.flip = op == RST_STENCIL_REPLACE ? stencil->reference : update.flip;
    update.written = op != RST_STENCIL_KEEP && can_happen ? 255 - stencil->kept_bits : 0;
    return update;
}

static stencil_face compile_stencil(const rst_stencil *stencil)
{
    const int32_t mask = 255 - stencil->ignored_bits;
    const int32_t reference = stencil->reference & mask;
    const uint32_t passed = passes(stencil->compare, PASS_ALWAYS);

    /* From 0 up, stored values make the reference GREATER, EQUAL and then LESS. */
    const bool equal = passed & PASS_EQUAL;
    const bool less = passed & PASS_LESS;
    const bool greater = passed & PASS_GREATER;
    stencil_face face = {
        .mask = mask,
        .first = greater && !(less && !equal) ? 0 : reference + !equal,
        .count = equal + (less ? 255 - reference : 0) + (greater ? reference : 0),
    };
    face.on_fail = compile_update(stencil, stencil->on_fail, face.count < 256);
    face.on_depth_fail = compile_update(stencil, stencil->on_depth_fail, face.count > 0);
    face.on_pass = compile_update(stencil, stencil->on_pass, face.count > 0);
    return face;
}

static uint32_t stencil_features(const stencil_face *face)
{
    return (face->count < 256 ? COVER_STENCIL | COVER_STENCIL_REJECTS : 0) |
           (face->on_fail.written || face->on_depth_fail.written
                ? COVER_STENCIL | COVER_STENCIL_HIDDEN
                : 0) |
           (face->on_pass.written ? COVER_STENCIL : 0);
}

static bool moves_depth(rst_depth_offset offset)
{
    return offset.slope != 0 || offset.ulps != 0 || offset.constant != 0;
}

static void compile_coverage(coverage_state *out, const rst_state *state, rst_rect area)
{
    out->scissor =
        rst_rect_is_unset(state->scissor) ? area : rst_rect_intersect(state->scissor, area);
    out->depth_passes = state->depth == RST_DEPTH_OFF
                            ? PASS_ALWAYS
                            : passes(state->depth_compare, PASS_LESS | PASS_EQUAL);
    out->depth_writes =
        state->depth == RST_DEPTH_TEST_AND_WRITE && !(state->flags & RST_STATE_SORT_FRAGMENTS);

    const stencil_face faces[2] = {compile_stencil(&state->stencil),
                                   compile_stencil(state->flags & RST_STATE_TWO_SIDED_STENCIL
                                                       ? &state->back_stencil
                                                       : &state->stencil)};
    out->features = stencil_features(&faces[0]) | stencil_features(&faces[1]);
    if (out->features) {
        memcpy(out->stencil, faces, sizeof faces);
    }
    const rst_depth_offset all = state->depth_offset;
    const rst_depth_offset back = state->back_face_offset;
    if (moves_depth(all) || moves_depth(back)) {
        out->features |=
            COVER_OFFSETS | (state->flags & RST_STATE_TRIANGLE_ULPS ? COVER_TRIANGLE_ULPS : 0);
        out->offsets[0] = all;
        out->offsets[1] = (rst_depth_offset){all.slope + back.slope, all.ulps + back.ulps,
                                             all.constant + back.constant};
    }
    if (out->features && state->flags & RST_STATE_CLOCKWISE_FRONT) {
        out->features |= COVER_CLOCKWISE_FRONT;
    }
    if (state->line_tolerance > 0 && state->depth != RST_DEPTH_OFF) {
        out->features |= COVER_TOLERANCE;
        out->line_tolerance = state->line_tolerance;
    }
    out->features |= state->flags & RST_STATE_NO_MULTISAMPLE ? COVER_CENTERED : 0;
    out->passed_samples = state->passed_samples;
    out->features |= state->passed_samples ? COVER_COUNTS : 0;
}

static void compile_blend(raster_state *state, const raster_target *target)
{
    const rst_state *given = &state->given;
    rst_blend_function *color = &state->color_function;
    rst_blend_function *alpha = &state->alpha_function;
    rst_state_blend_functions(given, color, alpha);
    state->writes_color = target->color && (given->keep & RST_KEEP_COLOR) != RST_KEEP_COLOR;
    state->writes_outputs = target->output_count && !(given->keep & RST_KEEP_PLANES);
    state->merges = (target->color && (given->keep & RST_KEEP_COLOR || given->logic_op)) ||
                    (target->output_count && !state->writes_outputs);
    if (!state->writes_color || given->logic_op) {
        *color = *alpha = (rst_blend_function){RST_FACTOR_ONE, RST_FACTOR_ZERO};
    }
    state->premultiplies = target->premultiplied && given->blend != RST_BLEND_FUNCTIONS &&
                           (color->source == RST_FACTOR_SOURCE_ALPHA || replaces(*color, false));
    if (state->premultiplies) {
        color->source = alpha->source = RST_FACTOR_ONE;
    }
    if (alpha->source == RST_FACTOR_ALPHA_SATURATE) {
        alpha->source = RST_FACTOR_ONE;
    }
    if (alpha->destination == RST_FACTOR_ALPHA_SATURATE) {
        alpha->destination = RST_FACTOR_ONE;
    }
}

static void compile_stage(raster_state *state, int number)
{
    const rst_stage *stage = &state->given.stages[number];
    if (stage->varying_count) {
        if (rst_sampler_needs_derivatives(&stage->sampler, stage->texture)) {
            state->derivatives |= ((1u << stage->varying_count) - 1) << stage->first_varying;
        }
    } else if (number < 2 && rst_sampler_is_basic(&stage->sampler, stage->texture)) {
        state->basic_stages |= 1u << number;
    } else {
        state->inputs |= (uint32_t)RST_INPUT_UV0 << number % 2;
    }
}

static void compile_shading(raster_state *state, rst_isa isa)
{
    const rst_shader *shader = state->given.shader;
    if (shader) {
        state->shade = shader->variants[isa] ? shader->variants[isa] : shader->shade;
        state->inputs = shader->inputs;
        state->derivatives = shader->derivatives;
    }
    state->stage_count = rst_state_stage_count(&state->given);
    for (int i = 0; i < state->stage_count; i++) {
        compile_stage(state, i);
    }
    state->varying_count = (uint32_t)rst_state_varyings(&state->given);
    state->has_second_uv = rst_state_inputs(&state->given) & RST_INPUT_UV1;
    state->varying_offset = VERTEX_SECOND_UV + (state->has_second_uv ? 16 : 0);
    state->vertex_bytes =
        state->varying_offset + (uint32_t)rst_round_up(state->varying_count * sizeof(float), 16);
}

static rst_result check_for_target(const raster_device *raster, const raster_state *state)
{
    const rst_raster_desc *desc = &raster->target.desc;
    const rst_state *given = &state->given;
    for (int i = 0; i < RST_MAX_STAGES; i++) {
        const rst_texture *texture = given->stages[i].texture;
        RST_REQUIRE(raster->ctx,
                    !texture || (texture != desc->texture && texture != desc->depth_texture),
                    "a pass cannot sample the texture that it draws into");
    }
    RST_REQUIRE(raster->ctx, !given->logic_op || raster->target.color <= COLOR_BYTES,
                "the state's logic_op needs a target that blends bytes");
    RST_REQUIRE(raster->ctx,
                !(given->flags & RST_STATE_SORT_FRAGMENTS) ||
                    (!(state->coverage.features & (COVER_STENCIL | COVER_COUNTS)) &&
                     !shader_writes_depth(state)),
                "a state that sorts fragments cannot use stencil, count samples or write depth");
    return RST_OK;
}

rst_result rst_raster_compile(const raster_device *raster, const rst_state *state,
                              raster_state *out)
{
    memset(out, 0, offsetof(raster_state, given));
    out->given = *state;
    compile_coverage(&out->coverage, state, raster->pass.area);
    out->greater_is_nearer =
        (passes(state->depth_compare, PASS_LESS) & ~(uint32_t)PASS_EQUAL) == PASS_GREATER;
    out->alpha_passes =
        passes(state->alpha_compare, state->alpha_reference ? PASS_GREATER : PASS_ALWAYS);
    compile_blend(out, &raster->target);
    compile_shading(out, rst_context_isa(raster->ctx));
    out->may_discard = may_discard(out, out->shade ? least_result_alpha(out, 0) : 0);
    out->always_replaces = !out->merges && !shader_writes_depth(out) &&
                           replaces(out->color_function, false) &&
                           replaces(out->alpha_function, false);
    out->opaque_shading = rst_raster_shading_order(out, 255);
    return check_for_target(raster, out);
}
