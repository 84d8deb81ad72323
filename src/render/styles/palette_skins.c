/* Materials as colours, and as textures of 128x128. */
#include "render/styles/palette_style.h"

#include <rastrum/math.h>

#define GLASS_CLARITY 0.75 /* the share of its alpha that full transmission takes away */

void rst_palette_srgb_fill(palette_srgb *srgb)
{
    for (int i = 0; i < 256; i++) {
        srgb->to_linear[i] = (float)rst_srgb_to_linear(i / 255.0);
    }
    for (int i = 0, level = 0; i < LINEAR_STEPS; i++) {
        double linear = i / (LINEAR_STEPS - 1.0);
        while (level < 255 && srgb->to_linear[level] + srgb->to_linear[level + 1] < 2 * linear) {
            level++;
        }
        srgb->from_linear[i] = (uint8_t)level;
    }
}

void rst_palette_surface(const rst_model_material *material, const palette_srgb *srgb,
                         rst_vec4 base, rst_vec4 glow, uint8_t out[4])
{
    const rst_vec4 factor = material->base_color;
    const rst_vec3 emissive = material->emissive;
    const float strength = material->unlit ? 0 : material->emissive_strength;
    out[0] = palette_encode(srgb, base.x * factor.x + glow.x * emissive.x * strength);
    out[1] = palette_encode(srgb, base.y * factor.y + glow.y * emissive.y * strength);
    out[2] = palette_encode(srgb, base.z * factor.z + glow.z * emissive.z * strength);
    double alpha =
        material->alpha_mode == RST_ALPHA_OPAQUE ? 1 : palette_saturate(base.w * factor.w);
    if (material->alpha_mode == RST_ALPHA_MASK) {
        alpha = alpha >= material->alpha_cutoff;
    }
    alpha *= 1 - GLASS_CLARITY * palette_saturate(material->unlit ? 0 : material->transmission);
    out[3] = (uint8_t)(alpha * 255 + 0.5);
}

static bool share_uvs(const rst_model_map *a, const rst_model_map *b)
{
    return a->uv_set == b->uv_set && a->transformed == b->transformed &&
           (!a->transformed || memcmp(a->transform, b->transform, sizeof a->transform) == 0);
}

bool rst_palette_skin_choose(const rst_context *ctx, palette_skin *skin,
                             const rst_model_material *material, const rst_texture *base,
                             const rst_texture *glow)
{
    const rst_model_map *base_map = &material->maps[RST_MAP_BASE_COLOR];
    const rst_model_map *glow_map = &material->maps[RST_MAP_EMISSIVE];
    glow = !base || share_uvs(base_map, glow_map) ? glow : NULL;
    if ((base || glow) && !skin->texels) {
        skin->texels = rst_alloc(ctx, SKIN_TEXELS, sizeof *skin->texels);
        if (!skin->texels) {
            return false;
        }
    }
    skin->stale = (base || glow) && (skin->stale || base != skin->base || glow != skin->glow);
    skin->material = material;
    skin->base = base;
    skin->glow = glow;
    skin->map = base ? base_map : glow ? glow_map : NULL;
    return true;
}

/* The smallest level that is not smaller than a skin on either side, unless the image is. */
static rst_texture_level choose_level(const rst_texture *texture)
{
    rst_texture_level chosen = {0};
    rst_texture_level next;
    for (int level = 0; texture && rst_texture_get_level(texture, level, &next); level++) {
        if (level > 0 && (next.width < SKIN_SIDE || next.height < SKIN_SIDE)) {
            break;
        }
        chosen = next;
    }
    return chosen;
}

/* The linear mean of the texels under one of the skin's, or `otherwise` without any. */
static rst_vec4 resample(const rst_texture_level *from, const palette_srgb *srgb, int32_t column,
                         int32_t row, float otherwise)
{
    if (!from->texels) {
        return (rst_vec4){otherwise, otherwise, otherwise, otherwise};
    }
    const int32_t left = (column * from->width + RST_MIN(from->width, SKIN_SIDE) / 2) / SKIN_SIDE;
    const int32_t top = (row * from->height + RST_MIN(from->height, SKIN_SIDE) / 2) / SKIN_SIDE;
    const int32_t right = RST_MAX(((column + 1) * from->width + SKIN_SIDE / 2) / SKIN_SIDE *
                                      (from->width > SKIN_SIDE),
                                  left + 1);
    const int32_t bottom =
        RST_MAX(((row + 1) * from->height + SKIN_SIDE / 2) / SKIN_SIDE * (from->height > SKIN_SIDE),
                top + 1);
    rst_vec4 sum = {0};
    for (int32_t y = top; y < bottom; y++) {
        for (int32_t x = left; x < right; x++) {
            uint32_t texel = from->texels[y * from->row_texels + x];
            sum.x += srgb->to_linear[texel >> 16 & 255];
            sum.y += srgb->to_linear[texel >> 8 & 255];
            sum.z += srgb->to_linear[texel & 255];
            sum.w += (float)(texel >> 24);
        }
    }
    float count = (float)((right - left) * (bottom - top));
    return (rst_vec4){sum.x / count, sum.y / count, sum.z / count, sum.w / (255 * count)};
}

/* The colours of transparent texels do not count. */
static uint32_t average_four(const uint32_t *corner, int32_t stride)
{
    const uint32_t four[4] = {corner[0], corner[1], corner[stride], corner[stride + 1]};
    uint32_t sums[4] = {0};
    for (int i = 0; i < 4; i++) {
        uint32_t alpha = four[i] >> 24;
        sums[0] += (four[i] & 255) * alpha;
        sums[1] += (four[i] >> 8 & 255) * alpha;
        sums[2] += (four[i] >> 16 & 255) * alpha;
        sums[3] += alpha;
    }
    uint32_t mean = (sums[3] + 2) / 4;
    for (int channel = 2; channel >= 0; channel--) {
        mean = mean << 8 | (sums[channel] + sums[3] / 2) / RST_MAX(sums[3], 1);
    }
    return mean;
}

static void make_halvings(uint32_t *texels)
{
    for (int32_t side = SKIN_SIDE; side > 1; side /= 2) {
        uint32_t *half = texels + side * side;
        for (int32_t y = 0; y < side; y += 2) {
            for (int32_t x = 0; x < side; x += 2) {
                *half++ = average_four(texels + y * side + x, side);
            }
        }
        texels += side * side;
    }
}

void rst_palette_skin_weave(palette_skin *skin, const palette_srgb *srgb)
{
    const rst_texture_level base = choose_level(skin->base);
    const rst_texture_level glow = choose_level(skin->glow);
    const float even_glow = skin->material->maps[RST_MAP_EMISSIVE].image ? 0 : 1;
    skin->has_alpha = false;
    for (int32_t i = 0; i < SKIN_SIDE * SKIN_SIDE; i++) {
        uint8_t rgba[4];
        rst_palette_surface(skin->material, srgb,
                            resample(&base, srgb, i % SKIN_SIDE, i / SKIN_SIDE, 1),
                            resample(&glow, srgb, i % SKIN_SIDE, i / SKIN_SIDE, even_glow), rgba);
        skin->texels[i] = palette_pack(rgba);
        skin->has_alpha |= rgba[3] < 255;
    }
    make_halvings(skin->texels);
    skin->stale = false;
}
