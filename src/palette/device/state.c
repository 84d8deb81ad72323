/* Reduces an rst_state to what the palette device draws. */
#include "device/state.h"
#include "palette/device/device.h"
#include "texture/texture.h"

enum {
    /* Halfway, by ratio, from the rasterizer's 128x128 to the next mip level. */
    MAX_TEXELS = 2 * RST_PALETTE_TEXTURE_SIZE * RST_PALETTE_TEXTURE_SIZE
};

static bool is_plain_blend(rst_blend_function function)
{
    return function.equation == RST_EQUATION_ADD &&
           RST_MAX(function.source, function.destination) < RST_FACTOR_CONSTANT_COLOR;
}

static bool moves_depth(rst_depth_offset offset)
{
    return offset.slope != 0 || offset.ulps != 0 || offset.constant != 0;
}

static const char *unsupported_feature(const rst_state *state, rst_blend_function blend)
{
    const int stages = rst_state_stage_count(state);
    const rst_stage *stage = &state->stages[0];
    const rst_sampler *sampler = &stage->sampler;
    const uint8_t *swizzle = sampler->swizzle;
    const struct {
        bool used;
        const char *name;
    } features[] = {
        {state->shader != NULL, "shaders"},
        {stages > 1, "second texture stage"},
        {stages && stage->mode != RST_STAGE_MODULATE && stage->mode != RST_STAGE_REPLACE,
         "stage modes but RST_STAGE_MODULATE and RST_STAGE_REPLACE"},
        {stages && (stage->texture->texel != TEXEL_BYTES || stage->texture->type != RST_TEXTURE_2D),
         "textures but 2D ones of bytes"},
        {stages && stage->varying_count, "texture coordinates in varyings"},
        {stages && RST_MAX(sampler->address_u, sampler->address_v) > RST_ADDRESS_MIRROR,
         "texture borders"},
        {stages && (swizzle[0] || swizzle[1] || swizzle[2] || swizzle[3]), "swizzles"},
        {state->shade == RST_SHADE_SPECULAR, "specular colours"},
        {state->fog.mode != RST_FOG_OFF &&
             (state->fog.mode != RST_FOG_VERTEX || (state->fog.color & 0xffffff) != 0),
         "fog but RST_FOG_VERTEX toward black"},
        {state->blend == RST_BLEND_FUNCTIONS || !is_plain_blend(blend) || state->logic_op,
         "blend functions, constant factors or logic operations"},
        {memcmp(&state->stencil, &(rst_stencil){0}, sizeof state->stencil) != 0, "stencil"},
        {moves_depth(state->depth_offset) || moves_depth(state->back_face_offset) ||
             state->line_tolerance != 0,
         "depth offsets but depth_bias"},
        {state->keep & (RST_KEEP_COLOR | RST_KEEP_SAMPLES), "colour or sample mask"},
        {state->passed_samples != NULL, "occlusion queries"},
        {state->flags & ~RST_STATE_CLOCKWISE_FRONT, "use for these RST_STATE_ flags"},
    };
    for (size_t i = 0; i < RST_COUNT(features); i++) {
        if (features[i].used) {
            return features[i].name;
        }
    }
    return NULL;
}

/* The comparisons are listed in the order of these bits. */
static uint8_t accepted_by(rst_compare compare, uint8_t by_default)
{
    return compare == RST_COMPARE_DEFAULT ? by_default : (uint8_t)(compare - RST_COMPARE_NEVER);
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
    out->address_u = stage->sampler.address_u;
    out->address_v = stage->sampler.address_v;
}

/* The device always multiplies texel and colour; a channel that should not count is made 255. */
static void choose_combination(const rst_stage *stage, palette_state *out)
{
    const bool replaces = stage->mode == RST_STAGE_REPLACE;
    const bool replaces_alpha = stage->alpha == RST_STAGE_ALPHA_REPLACE ||
                                (replaces && stage->alpha == RST_STAGE_ALPHA_BY_MODE);
    out->ignored_color = (replaces ? 0xffffffu : 0) | (replaces_alpha ? 0xff000000 : 0);
    out->ignored_texel = stage->alpha == RST_STAGE_ALPHA_KEEP ? 0xff000000 : 0;
}

rst_result rst_palette_compile_state(const palette_device *device, const rst_state *state,
                                     palette_state *out)
{
    rst_blend_function blend, alpha_blend;
    rst_state_blend_functions(state, &blend, &alpha_blend);
    const char *missing = unsupported_feature(state, blend);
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
        .blends = blend.source != RST_FACTOR_ONE || blend.destination != RST_FACTOR_ZERO,
        .source_factor = blend.source,
        .destination_factor = blend.destination,
    };
    if (rst_state_stage_count(state)) {
        choose_levels(&state->stages[0], out);
        choose_combination(&state->stages[0], out);
    }
    return RST_OK;
}
