/* Checks states, and numbers the distinct ones of a pass. */
#include "device/state.h"

#include "device/device.h"
#include "texture/texture.h"

#include <math.h>

_Static_assert(sizeof(rst_state) == (RST_MAX_STAGES + 3) * sizeof(void *) +
                                        RST_MAX_STAGES * (sizeof(rst_sampler) + 12) + 50 * 4,
               "states are hashed and compared as bytes, so they must have no padding");

rst_state rst_state_classic(void)
{
    const rst_sampler sampler = {.mip = RST_MIP_NEAREST,
                                 .address_u = RST_ADDRESS_CLAMP,
                                 .address_v = RST_ADDRESS_CLAMP,
                                 .flags = RST_SAMPLER_RAW};
    return (rst_state){
        .stages = {{.sampler = sampler}, {.mode = RST_STAGE_REPLACE, .sampler = sampler}},
        .cull = RST_CULL_COUNTERCLOCKWISE,
        .alpha_reference = 16,
        .blend = RST_BLEND_ALPHA,
        .texture_factor = 255,
        .fog = {.color = 0xffffffff},
    };
}

int rst_state_varyings(const rst_state *state)
{
    int count = state->shader ? state->shader->varyings : 0;
    for (int i = rst_state_stage_count(state); i-- > 0;) {
        const rst_stage *stage = &state->stages[i];
        if (stage->varying_count) {
            count = RST_MAX(count, stage->first_varying + stage->varying_count);
        }
    }
    return count;
}

uint32_t rst_state_inputs(const rst_state *state)
{
    if (state->shader) {
        return state->shader->inputs;
    }
    uint32_t inputs = RST_INPUT_DIFFUSE;
    if (state->shade == RST_SHADE_SPECULAR || state->fog.mode == RST_FOG_VERTEX) {
        inputs |= RST_INPUT_SPECULAR;
    }
    for (int i = rst_state_stage_count(state); i-- > 0;) {
        inputs |= state->stages[i].varying_count ? 0 : (uint32_t)RST_INPUT_UV0 << i % 2;
    }
    return inputs;
}

void rst_state_blend_functions(const rst_state *state, rst_blend_function *color,
                               rst_blend_function *alpha)
{
    static const rst_blend_function presets[] = {
        [RST_BLEND_OVER] = {RST_FACTOR_SOURCE_ALPHA, RST_FACTOR_INVERSE_SOURCE_ALPHA},
        [RST_BLEND_ALPHA] = {RST_FACTOR_SOURCE_ALPHA, RST_FACTOR_INVERSE_SOURCE_ALPHA},
        [RST_BLEND_OFF] = {RST_FACTOR_ONE, RST_FACTOR_ZERO},
        [RST_BLEND_PREMULTIPLIED] = {RST_FACTOR_ONE, RST_FACTOR_INVERSE_SOURCE_ALPHA},
        [RST_BLEND_ADD] = {RST_FACTOR_SOURCE_ALPHA, RST_FACTOR_ONE},
        [RST_BLEND_DARKEN] = {RST_FACTOR_ZERO, RST_FACTOR_INVERSE_SOURCE_ALPHA},
        [RST_BLEND_MULTIPLY] = {RST_FACTOR_DESTINATION_COLOR, RST_FACTOR_ZERO},
        [RST_BLEND_MULTIPLY_2X] = {RST_FACTOR_DESTINATION_COLOR, RST_FACTOR_SOURCE_COLOR},
    };
    if (state->blend == RST_BLEND_FUNCTIONS) {
        *color = state->color_function;
        *alpha = state->alpha_function;
        return;
    }
    *color = state->blend == RST_BLEND_FACTORS
                 ? (rst_blend_function){state->source_factor, state->destination_factor}
                 : presets[state->blend];
    *alpha = *color;
    if (state->blend == RST_BLEND_OVER) {
        alpha->source = RST_FACTOR_ONE;
    }
}

typedef struct field_range {
    const char *name;
    uint32_t value, last;
} field_range;

static rst_result check_fields(rst_context *ctx, const char *prefix, const field_range *fields,
                               size_t count)
{
    for (size_t i = 0; i < count; i++) {
        RST_REQUIRE(ctx, fields[i].value <= fields[i].last,
                    "the state's %s%s is %d; it must be from 0 to %u", prefix, fields[i].name,
                    (int)fields[i].value, fields[i].last);
    }
    return RST_OK;
}

static rst_result check_stage(rst_context *ctx, const rst_stage *stage, int number)
{
    char prefix[] = "stages[0].";
    char sampler[] = "stages[0].sampler";
    prefix[7] = sampler[7] = (char)('0' + number);
    const field_range fields[] = {
        {"mode", stage->mode, RST_STAGE_DISABLE},
        {"alpha", stage->alpha, RST_STAGE_ALPHA_REPLACE},
        {"varying_count", stage->varying_count, 4},
        {"first_varying", stage->first_varying,
         (uint32_t)(RST_MAX_VARYINGS - stage->varying_count)},
    };
    RST_TRY(check_fields(ctx, prefix, fields, RST_COUNT(fields)));
    RST_REQUIRE(ctx, stage->varying_count != 1,
                "the state's %svarying_count is 1; it must be 0, or from 2 to 4", prefix);
    return rst_sampler_check(ctx, &stage->sampler, sampler);
}

static rst_result check_function(rst_context *ctx, rst_blend_function function, const char *prefix)
{
    const field_range fields[] = {
        {"source", function.source, RST_FACTOR_ALPHA_SATURATE},
        {"destination", function.destination, RST_FACTOR_ALPHA_SATURATE},
        {"equation", function.equation, RST_EQUATION_MAX},
    };
    return check_fields(ctx, prefix, fields, RST_COUNT(fields));
}

static rst_result check_stencil(rst_context *ctx, const rst_stencil *stencil, const char *prefix)
{
    const field_range fields[] = {
        {"compare", stencil->compare, RST_COMPARE_ALWAYS},
        {"on_fail", stencil->on_fail, RST_STENCIL_DECREMENT_WRAP},
        {"on_depth_fail", stencil->on_depth_fail, RST_STENCIL_DECREMENT_WRAP},
        {"on_pass", stencil->on_pass, RST_STENCIL_DECREMENT_WRAP},
        {"reference", stencil->reference, 255},
    };
    return check_fields(ctx, prefix, fields, RST_COUNT(fields));
}

static rst_result check_ranges(rst_context *ctx, const rst_state *state)
{
    const field_range fields[] = {
        {"cull", state->cull, RST_CULL_NONE},
        {"fill", state->fill, RST_FILL_WIREFRAME},
        {"shade", state->shade, RST_SHADE_SPECULAR},
        {"depth", state->depth, RST_DEPTH_OFF},
        {"depth_compare", state->depth_compare, RST_COMPARE_ALWAYS},
        {"alpha_compare", state->alpha_compare, RST_COMPARE_ALWAYS},
        {"alpha_reference", state->alpha_reference, 255},
        {"blend", state->blend, RST_BLEND_FUNCTIONS},
        {"source_factor", state->source_factor, RST_FACTOR_ALPHA_SATURATE},
        {"destination_factor", state->destination_factor, RST_FACTOR_ALPHA_SATURATE},
        {"texture_factor", state->texture_factor, 255},
        {"fog.mode", state->fog.mode, RST_FOG_EXP2},
        {"flags", state->flags, 2 * RST_STATE_PERPENDICULAR_WIDTH - 1},
        {"keep", state->keep, RST_KEEP_COLOR | RST_KEEP_PLANES | RST_KEEP_SAMPLES},
        {"logic_op", state->logic_op, RST_LOGIC_SET},
        {"shader->varyings", state->shader ? state->shader->varyings : 0, RST_MAX_VARYINGS},
    };
    RST_TRY(check_fields(ctx, "", fields, RST_COUNT(fields)));
    for (int i = 0; i < RST_MAX_STAGES; i++) {
        RST_TRY(check_stage(ctx, &state->stages[i], i));
    }
    RST_TRY(check_function(ctx, state->color_function, "color_function."));
    RST_TRY(check_function(ctx, state->alpha_function, "alpha_function."));
    RST_TRY(check_stencil(ctx, &state->stencil, "stencil."));
    return check_stencil(ctx, &state->back_stencil, "back_stencil.");
}

static bool offset_is_finite(rst_depth_offset offset)
{
    return isfinite(offset.slope) && isfinite(offset.ulps) && isfinite(offset.constant);
}

static bool is_size(float pixels)
{
    return pixels >= 0 && pixels <= RST_MAX_POINT_SIZE;
}

rst_result rst_state_check(rst_context *ctx, const rst_state *state)
{
    RST_TRY(check_ranges(ctx, state));
    RST_REQUIRE(ctx, !state->shader || state->shader->shade, "the state's shader has no function");
    RST_REQUIRE(ctx,
                isfinite(state->depth_bias) && offset_is_finite(state->depth_offset) &&
                    offset_is_finite(state->back_face_offset),
                "the state's depth_bias, depth_offset and back_face_offset must be finite");
    RST_REQUIRE(ctx,
                is_size(state->point_size) && is_size(state->line_width) &&
                    is_size(state->line_tolerance),
                "the state's point_size, line_width and line_tolerance must be from 0 to %d",
                RST_MAX_POINT_SIZE);
    const rst_fog *fog = &state->fog;
    RST_REQUIRE(ctx, isfinite(fog->start) && isfinite(fog->end) && isfinite(fog->density),
                "the state's fog has a number that is not finite");
    RST_REQUIRE(ctx, fog->mode != RST_FOG_LINEAR || fog->start != fog->end,
                "the state's linear fog starts where it ends");
    return RST_OK;
}

/* In four chains, so that they overlap. */
static uint32_t hash_state(const rst_state *state)
{
    uint64_t sums[4] = {0};
    for (size_t i = 0; i < sizeof *state / sizeof sums; i++) {
        RST_UNROLL
        for (size_t k = 0; k < 4; k++) {
            uint64_t word = 0;
            memcpy(&word, (const char *)state + i * sizeof sums + k * sizeof word, sizeof word);
            sums[k] = (sums[k] << 7 | sums[k] >> 57) + word;
        }
    }
    uint64_t hash = 0;
    for (size_t k = 0; k < 4; k++) {
        hash = (hash ^ hash >> 32 ^ sums[k] ^ sums[k] >> 32) * 0x9e3779b97f4a7c15u;
    }
    return (uint32_t)(hash >> 32);
}

/* The slot that holds the state, or the empty one where it belongs. */
static uint32_t *find_slot(const rst_device *device, const rst_state *state)
{
    uint32_t *table = device->state_table.data;
    size_t mask = device->state_table.size / sizeof *table - 1;
    size_t at = hash_state(state) & mask;
    while (table[at] &&
           memcmp(rst_device_state(device, table[at] - 1), state, sizeof *state) != 0) {
        at = (at + 1) & mask;
    }
    return &table[at];
}

static bool make_room_for_state(rst_device *device)
{
    rst_buffer *table = &device->state_table;
    size_t count = device->states.size / sizeof(rst_state);
    if (count * 2 * sizeof(uint32_t) >= table->size) {
        size_t bytes = RST_MAX(table->size * 2, 64 * sizeof(uint32_t));
        if (!rst_buffer_reserve(device->ctx, table, bytes)) {
            return false;
        }
        table->size = bytes;
        memset(table->data, 0, bytes);
        for (uint32_t i = 0; i < count; i++) {
            *find_slot(device, rst_device_state(device, i)) = i + 1;
        }
    }
    return rst_buffer_reserve(device->ctx, &device->states, (count + 1) * sizeof(rst_state));
}

rst_result rst_device_number_state(rst_device *device, const rst_state *state, uint32_t *number)
{
    if (!make_room_for_state(device)) {
        return rst_out_of_memory(device->ctx);
    }
    uint32_t *slot = find_slot(device, state);
    if (!*slot) {
        RST_TRY(rst_state_check(device->ctx, state));
        if (device->waves) {
            RST_TRY(device->waves->add_state(device->desc.user, state));
        }
        memcpy((char *)device->states.data + device->states.size, state, sizeof *state);
        device->states.size += sizeof *state;
        *slot = (uint32_t)(device->states.size / sizeof *state);
    }
    *number = *slot - 1;
    return RST_OK;
}
