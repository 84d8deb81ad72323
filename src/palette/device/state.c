/* Reduces an rst_state to what the palette device draws. */
#include "palette/device/device.h"
#include "texture/texture.h"

enum {
    /* Halfway, by ratio, from the rasterizer's 128x128 to the next mip level. */
    MAX_TEXELS = 2 * RST_PALETTE_TEXTURE_SIZE * RST_PALETTE_TEXTURE_SIZE
};

static bool is_enabled(const rst_stage *stage)
{
    return stage->texture && stage->mode != RST_STAGE_DISABLE;
}

static const char *unsupported_texturing(const rst_stage *stage)
{
    const rst_sampler *sampler = &stage->sampler;
    if (stage->mode != RST_STAGE_MODULATE && stage->mode != RST_STAGE_REPLACE) {
        return "stage modes but RST_STAGE_MODULATE and RST_STAGE_REPLACE";
    }
    if (stage->texture->texel != TEXEL_BYTES || stage->texture->type != RST_TEXTURE_2D) {
        return "textures but 2D ones of bytes";
    }
    if (RST_MAX(sampler->address_u, sampler->address_v) > RST_ADDRESS_MIRROR) {
        return "texture borders";
    }
    if (sampler->swizzle[0] || sampler->swizzle[1] || sampler->swizzle[2] || sampler->swizzle[3]) {
        return "swizzles";
    }
    return NULL;
}

static const char *unsupported_feature(const rst_state *state)
{
    const rst_stage *stages = state->stages;
    if (state->shader) {
        return "shaders";
    }
    if (is_enabled(&stages[0]) && is_enabled(&stages[1])) {
        return "second texture stage";
    }
    if (state->shade == RST_SHADE_SPECULAR) {
        return "specular colours";
    }
    if (state->fog.mode != RST_FOG_OFF &&
        (state->fog.mode != RST_FOG_VERTEX || (state->fog.color & 0xffffff) != 0)) {
        return "fog but RST_FOG_VERTEX toward black";
    }
    return is_enabled(&stages[0]) ? unsupported_texturing(&stages[0]) : NULL;
}

/* The comparisons are listed in the order of these bits. */
static uint8_t accepted_by(rst_compare compare, uint8_t by_default)
{
    return compare == RST_COMPARE_DEFAULT ? by_default : (uint8_t)(compare - RST_COMPARE_NEVER);
}

static void choose_blend(const rst_state *state, palette_state *out)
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
    const bool preset = state->blend != RST_BLEND_FACTORS;
    out->source_factor = preset ? presets[state->blend][0] : state->source_factor;
    out->destination_factor = preset ? presets[state->blend][1] : state->destination_factor;
    out->blends =
        out->source_factor != RST_FACTOR_ONE || out->destination_factor != RST_FACTOR_ZERO;
}

/* The texture's own mip levels serve as the small texture, so nothing is converted or copied. */
static void choose_levels(const rst_stage *stage, palette_state *out)
{
    const rst_texture *texture = stage->texture;
    const rst_sampler *sampler = &stage->sampler;
    int first = RST_MIN(sampler->base_level, texture->level_count - 1);
    const int end = sampler->level_count
                        ? RST_MIN(first + sampler->level_count, texture->level_count)
                        : texture->level_count;
    while (first + 1 < end && texture->width[first] * texture->height[first] > MAX_TEXELS) {
        first++;
    }
    out->level_count = sampler->mip == RST_MIP_NONE ? 1 : RST_MIN(end - first, MAX_LEVELS);
    for (int i = 0; i < out->level_count; i++) {
        rst_texture_get_level(texture, first + i, &out->levels[i]);
    }
    out->replaces = stage->mode == RST_STAGE_REPLACE;
    out->address_u = stage->sampler.address_u;
    out->address_v = stage->sampler.address_v;
}

rst_result rst_palette_compile_state(const palette_device *device, const rst_state *state,
                                     palette_state *out)
{
    const char *missing = unsupported_feature(state);
    if (missing) {
        return rst_fail(device->ctx, RST_ERR_UNSUPPORTED, "the palette device has no %s", missing);
    }
    const int32_t scale = device->scale;
    rst_rect area = device->pass.area;
    if (!rst_rect_is_unset(state->scissor)) {
        area = rst_rect_intersect(area, state->scissor);
        area = rst_rect_is_empty(area) ? (rst_rect){0} : area;
    }
    *out = (palette_state){
        .scissor = {area.left * scale, area.top * scale, area.right * scale, area.bottom * scale},
        .depth_accepts = state->depth == RST_DEPTH_OFF
                             ? ACCEPT_ALL
                             : accepted_by(state->depth_compare, ACCEPT_LESS | ACCEPT_EQUAL),
        .alpha_accepts =
            accepted_by(state->alpha_compare, state->alpha_reference ? ACCEPT_GREATER : ACCEPT_ALL),
        .alpha_reference = (uint8_t)state->alpha_reference,
        .writes_depth = state->depth == RST_DEPTH_TEST_AND_WRITE,
        .lit = state->fog.mode == RST_FOG_VERTEX,
    };
    choose_blend(state, out);
    if (is_enabled(&state->stages[0])) {
        choose_levels(&state->stages[0], out);
    }
    return RST_OK;
}
