#include "fuzz/states.h"

rst_rect take_rect(fuzz_input *in)
{
    const bool is_set = take_byte(in) % 4 == 3;
    int32_t sides[4] = {0};
    for (int i = 0; is_set && i < 4; i++) {
        sides[i] = take_integer(in, 80);
    }
    return (rst_rect){sides[0], sides[1], sides[2], sides[3]};
}

rst_clear take_clear(fuzz_input *in)
{
    uint8_t flags = take_byte(in);
    rst_clear clear = {take_word(in), flags & 1, flags & 2, flags & 4};
    clear.depth = clear.has_depth ? take_float(in, 1) : 0;
    clear.keep_stencil = flags & 8;
    clear.stencil = flags >> 6;
    return clear;
}

static void shade(const rst_fragments *f)
{
    rst_sample(f, f->uniforms, NULL, &f->uv[0], f->color);
    for (size_t i = 0; i < f->count; i++) {
        f->color[0][i] *= f->diffuse[0][i] + f->rhw[i];
        f->color[1][i] += f->varying[0] ? f->varying[0][i] + f->varying_dx[0][i] : f->facing[i];
        if (f->depth) {
            f->depth[i] -= f->diffuse[1][i];
        }
        if (f->discard) {
            f->discard[i] = f->specular[2][i] > 0.5f;
        }
    }
}

void take_sampler_features(fuzz_input *in, rst_sampler *sampler)
{
    sampler->address_u = (rst_address)take_choice(in, RST_ADDRESS_HALF_BORDER + 1);
    sampler->address_v = (rst_address)take_choice(in, RST_ADDRESS_HALF_BORDER + 1);
    sampler->address_w = (uint8_t)take_choice(in, RST_ADDRESS_HALF_BORDER + 1);
    sampler->min_lod = take_float(in, 4);
    sampler->max_lod = take_float(in, 4);
    sampler->border_color = take_word(in);
    sampler->magnify = (uint8_t)take_choice(in, RST_MAGNIFY_POINT + 1);
    sampler->max_anisotropy = (uint8_t)take_choice(in, RST_MAX_ANISOTROPY + 1);
    sampler->base_level = (uint8_t)take_choice(in, 4);
    sampler->level_count = (uint8_t)take_choice(in, 4);
    sampler->flags = (uint8_t)take_choice(in, 2 * RST_SAMPLER_CUBE_SEAMS);
    sampler->compare = (uint8_t)take_choice(in, RST_COMPARE_ALWAYS + 1);
    sampler->pcf_taps = (uint8_t)take_choice(in, RST_MAX_PCF_TAPS + 1);
    for (int k = 0; k < 4; k++) {
        sampler->swizzle[k] = (uint8_t)take_choice(in, RST_SWIZZLE_ONE + 1);
    }
}

static void take_stage(fuzz_input *in, const rst_texture *texture, rst_stage *stage)
{
    stage->texture = texture;
    stage->mode = (rst_stage_mode)take_choice(in, 12);
    stage->sampler.filter = (rst_filter)take_choice(in, 2);
    stage->sampler.mip = (rst_mip)take_choice(in, 3);
    stage->sampler.address_u = (rst_address)take_choice(in, 3);
    stage->sampler.address_v = (rst_address)take_choice(in, 3);
    stage->sampler.lod_bias = take_float(in, 4);
}

static void take_tests_and_blend(fuzz_input *in, rst_state *state)
{
    state->depth = (rst_depth)take_choice(in, 3);
    state->depth_compare = (rst_compare)take_choice(in, 9);
    state->depth_bias = take_float(in, 1000);
    state->alpha_compare = (rst_compare)take_choice(in, 9);
    state->alpha_reference = take_choice(in, 256);
    state->blend = (rst_blend)take_choice(in, 8);
    state->source_factor = (rst_factor)take_choice(in, 10);
    state->destination_factor = (rst_factor)take_choice(in, 10);
}

static void take_stencil(fuzz_input *in, rst_stencil *stencil)
{
    stencil->compare = (rst_compare)take_choice(in, 9);
    stencil->on_fail = (rst_stencil_op)take_choice(in, 8);
    stencil->on_depth_fail = (rst_stencil_op)take_choice(in, 8);
    stencil->on_pass = (rst_stencil_op)take_choice(in, 8);
    stencil->reference = take_byte(in);
    stencil->ignored_bits = take_byte(in);
    stencil->kept_bits = take_byte(in);
}

static void take_function(fuzz_input *in, rst_blend_function *function)
{
    function->source = (rst_factor)take_choice(in, RST_FACTOR_ALPHA_SATURATE + 1);
    function->destination = (rst_factor)take_choice(in, RST_FACTOR_ALPHA_SATURATE + 1);
    function->equation = (rst_equation)take_choice(in, RST_EQUATION_MAX + 1);
}

static void take_features(fuzz_input *in, fuzz_device *run, rst_state *state)
{
    static const rst_shader moves_depth = {shade, .inputs = 127, .writes_depth = true};
    const uint8_t parts = take_byte(in);
    const uint32_t word = take_word(in);
    state->flags = word % (2 * RST_STATE_PERPENDICULAR_WIDTH);
    state->keep = take_choice(in, 2 * RST_KEEP_PLANES);
    state->keep |= word >> 31 ? (word >> 24 & 15) * RST_KEEP_SAMPLE_0 : 0;
    if (parts & 1) {
        take_stencil(in, &state->stencil);
        take_stencil(in, &state->back_stencil);
    }
    if (parts & 2) {
        state->blend = RST_BLEND_FUNCTIONS;
        take_function(in, &state->color_function);
        take_function(in, &state->alpha_function);
        state->blend_color = take_word(in);
    }
    if (parts & 4) {
        const float *v = take_floats(in, 8, 4);
        state->depth_offset = (rst_depth_offset){v[0], v[1], v[2]};
        state->back_face_offset = (rst_depth_offset){v[3], v[4], v[5]};
        state->line_width = 4 + v[6];
        state->line_tolerance = 4 + v[7];
    }
    for (int i = 1; parts & 8 && i < RST_MAX_STAGES; i++) {
        take_stage(in, run->textures[i % 2], &state->stages[i]);
        state->stages[i].alpha = (rst_stage_alpha)take_choice(in, 4);
        state->stages[i].varying_count = (uint16_t)take_choice(in, 5);
    }
    for (int i = 0; parts & 8 && i < RST_MAX_STAGES; i++) {
        if (take_flag(in)) {
            take_sampler_features(in, &state->stages[i].sampler);
        }
    }
    state->logic_op = parts & 16 ? (rst_logic_op)take_choice(in, 17) : RST_LOGIC_OFF;
    state->passed_samples = parts & 32 ? &run->passed_samples : NULL;
    state->shader = parts >> 6 == 3 ? &moves_depth : state->shader;
}

rst_state take_state(fuzz_input *in, fuzz_device *run)
{
    static const rst_shader shaders[] = {{shade, .inputs = 63, .opaque = true},
                                         {shade, .inputs = 63, 1, 1, .discards = true}};
    uint8_t parts = take_byte(in);
    rst_state state = {.scissor = take_rect(in), .uniforms = run->textures[0]};
    state.cull = (rst_cull)(2 - take_choice(in, 3));
    state.fill = (rst_fill)take_choice(in, 2);
    state.shade = (rst_shade)take_choice(in, 3);
    state.texture_factor = take_choice(in, 256);
    for (int i = 0; i < 2 && parts >> i & 1; i++) {
        take_stage(in, run->textures[i], &state.stages[i]);
    }
    if (parts & 4) {
        take_tests_and_blend(in, &state);
    }
    if (parts & 8) {
        const float *values = take_floats(in, 3, 8);
        state.fog = (rst_fog){(rst_fog_mode)take_choice(in, 5), 0xff4080c0, values[0], values[1],
                              values[2]};
    }
    state.point_size = parts & 16 ? 8 + take_float(in, 8) : 0;
    state.shader = parts >> 5 >= 6 ? &shaders[parts >> 5 & 1] : NULL;
    if (parts >> 5 >= 4 && parts >> 5 != 6) {
        take_features(in, run, &state);
    }
    return state;
}
