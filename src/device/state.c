/* Checks states, and numbers the distinct ones of a pass. */
#include "device/device.h"

#include <math.h>

_Static_assert(sizeof(rst_state) ==
                   4 * sizeof(void *) + 2 * sizeof(rst_sampler) + 24 * sizeof(uint32_t),
               "states are hashed and compared as bytes, so they must have no padding");

rst_state rst_state_classic(void)
{
    const rst_sampler sampler = {
        .mip = RST_MIP_NEAREST, .address_u = RST_ADDRESS_CLAMP, .address_v = RST_ADDRESS_CLAMP};
    return (rst_state){
        .stages = {{.sampler = sampler}, {.mode = RST_STAGE_REPLACE, .sampler = sampler}},
        .cull = RST_CULL_COUNTERCLOCKWISE,
        .alpha_reference = 16,
        .blend = RST_BLEND_ALPHA,
        .texture_factor = 255,
        .fog = {.color = 0xffffffff},
    };
}

static rst_result check_ranges(rst_context *ctx, const rst_state *state)
{
    const rst_stage *stages = state->stages;
    const struct {
        const char *name;
        uint32_t value, last;
    } fields[] = {
        {"stages[0].mode", stages[0].mode, RST_STAGE_DISABLE},
        {"stages[0].sampler.filter", stages[0].sampler.filter, RST_FILTER_POINT},
        {"stages[0].sampler.mip", stages[0].sampler.mip, RST_MIP_NONE},
        {"stages[0].sampler.address_u", stages[0].sampler.address_u, RST_ADDRESS_MIRROR},
        {"stages[0].sampler.address_v", stages[0].sampler.address_v, RST_ADDRESS_MIRROR},
        {"stages[1].mode", stages[1].mode, RST_STAGE_DISABLE},
        {"stages[1].sampler.filter", stages[1].sampler.filter, RST_FILTER_POINT},
        {"stages[1].sampler.mip", stages[1].sampler.mip, RST_MIP_NONE},
        {"stages[1].sampler.address_u", stages[1].sampler.address_u, RST_ADDRESS_MIRROR},
        {"stages[1].sampler.address_v", stages[1].sampler.address_v, RST_ADDRESS_MIRROR},
        {"cull", state->cull, RST_CULL_NONE},
        {"fill", state->fill, RST_FILL_WIREFRAME},
        {"shade", state->shade, RST_SHADE_SPECULAR},
        {"depth", state->depth, RST_DEPTH_OFF},
        {"depth_compare", state->depth_compare, RST_COMPARE_ALWAYS},
        {"alpha_compare", state->alpha_compare, RST_COMPARE_ALWAYS},
        {"alpha_reference", state->alpha_reference, 255},
        {"blend", state->blend, RST_BLEND_FACTORS},
        {"source_factor", state->source_factor, RST_FACTOR_INVERSE_DESTINATION_COLOR},
        {"destination_factor", state->destination_factor, RST_FACTOR_INVERSE_DESTINATION_COLOR},
        {"texture_factor", state->texture_factor, 255},
        {"fog.mode", state->fog.mode, RST_FOG_EXP2},
        {"shader->varyings", state->shader ? state->shader->varyings : 0, RST_MAX_VARYINGS},
    };
    for (size_t i = 0; i < RST_COUNT(fields); i++) {
        RST_REQUIRE(ctx, fields[i].value <= fields[i].last,
                    "the state's %s is %d; it must be from 0 to %u", fields[i].name,
                    (int)fields[i].value, fields[i].last);
    }
    return RST_OK;
}

rst_result rst_state_check(rst_context *ctx, const rst_state *state)
{
    RST_TRY(check_ranges(ctx, state));
    RST_REQUIRE(ctx, !state->shader || state->shader->shade, "the state's shader has no function");
    RST_REQUIRE(ctx,
                isfinite(state->depth_bias) && isfinite(state->stages[0].sampler.lod_bias) &&
                    isfinite(state->stages[1].sampler.lod_bias),
                "the state's depth_bias and lod_bias must be finite");
    RST_REQUIRE(ctx, state->point_size >= 0 && state->point_size <= RST_MAX_POINT_SIZE,
                "the state's point_size must be from 0 to %d", RST_MAX_POINT_SIZE);
    const rst_fog *fog = &state->fog;
    RST_REQUIRE(ctx, isfinite(fog->start) && isfinite(fog->end) && isfinite(fog->density),
                "the state's fog has a number that is not finite");
    RST_REQUIRE(ctx, fog->mode != RST_FOG_LINEAR || fog->start != fog->end,
                "the state's linear fog starts where it ends");
    return RST_OK;
}

static uint32_t hash_state(const rst_state *state)
{
    uint64_t words[sizeof *state / sizeof(uint64_t)];
    memcpy(words, state, sizeof words);
    uint64_t hash = 0;
    for (size_t i = 0; i < RST_COUNT(words); i++) {
        hash = (hash << 7 | hash >> 57) + words[i];
    }
    return (uint32_t)((hash ^ hash >> 32) * 0x9e3779b97f4a7c15u >> 32);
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
