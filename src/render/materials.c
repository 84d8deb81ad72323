/* Which of a material's maps a pass samples, and how. */
#include "render/pass.h"

#define FAINTEST_SURFACE 0.1f /* the least alpha that has a depth and can be picked */
#define SHARPNESS (-0.35f)    /* levels of detail: trilinear filtering alone looks soft */

static bool is_nonzero(const rst_model_material *material, rst_property property)
{
    const rst_property_info *info = rst_property_describe(property);
    const float *factor = (const float *)((const char *)material + info->offset);
    bool nonzero = info->count == 0;
    for (int i = 0; i < info->count; i++) {
        nonzero |= factor[i] > 0 || (factor[i] < 0 && info->low < 0);
    }
    return nonzero;
}

static bool maps_alpha(const rst_draw_item *item)
{
    const rst_model_map *map = &item->material->maps[RST_MAP_BASE_COLOR];
    return item->material->alpha_mode != RST_ALPHA_OPAQUE && map->image && !map->image->opaque &&
           item->geometry->mesh.uvs[map->uv_set];
}

/* A bit for each property that the pass has a use for. */
static uint32_t wanted_properties(rst_pass_kind kind, uint32_t outputs, const rst_draw_item *item)
{
    const rst_model_material *material = item->material;
    if (kind == RST_PASS_CLAY || kind == RST_PASS_WIRES) {
        return 0;
    }
    const bool colored = kind <= RST_PASS_OCCLUDERS;
    const bool base = colored || outputs & RST_OUTPUT_ALBEDO || maps_alpha(item);
    uint32_t wanted = (uint32_t)base << RST_PROPERTY_BASE_COLOR;
    if (material->unlit) {
        return wanted;
    }
    if (kind == RST_PASS_PBR) {
        wanted = ~((uint32_t) !(material->transmission > 0) << RST_PROPERTY_THICKNESS);
    } else if (colored) {
        wanted |= (uint32_t)(kind != RST_PASS_OCCLUDERS) << RST_PROPERTY_EMISSIVE |
                  (uint32_t)rst_material_reflects_color(material) << RST_PROPERTY_SPECULAR_COLOR;
    }
    if (outputs & RST_OUTPUT_SHADING_NORMALS) {
        wanted |= 1 << RST_PROPERTY_NORMAL_SCALE;
    }
    if (outputs & RST_OUTPUT_ROUGHNESS_METALLIC) {
        wanted |=
            1 << RST_PROPERTY_METALLIC | 1 << RST_PROPERTY_ROUGHNESS | 1 << RST_PROPERTY_GLOSSINESS;
    }
    const uint32_t overridden = item->object->applied.fields;
    if (overridden & RST_OVERRIDE_METALLIC) {
        wanted &= ~(1u << RST_PROPERTY_METALLIC);
    }
    if (overridden & RST_OVERRIDE_ROUGHNESS) {
        wanted &= ~(1u << RST_PROPERTY_ROUGHNESS | 1u << RST_PROPERTY_GLOSSINESS);
    }
    if (item->geometry->topology != RST_MODEL_TRIANGLES) { /* they have no tangents */
        wanted &= ~(1u << RST_PROPERTY_NORMAL_SCALE | 1u << RST_PROPERTY_CLEARCOAT_NORMAL_SCALE |
                    1u << RST_PROPERTY_ANISOTROPY);
    }
    return wanted;
}

uint32_t rst_sampled_maps(rst_pass_kind kind, uint32_t outputs, const rst_draw_item *item)
{
    const rst_model_material *material = item->material;
    const uint32_t wanted =
        item->object->asset->model->image_count ? wanted_properties(kind, outputs, item) : 0;
    uint32_t sampled = 0;
    for (rst_property property = 0; property < RST_PROPERTY_COUNT && wanted >> property;
         property++) {
        const rst_property_info *info = rst_property_describe(property);
        const rst_model_map *map = &material->maps[info->map];
        if (wanted >> property & 1 && info->map_name && map->image &&
            item->geometry->mesh.uvs[map->uv_set] && is_nonzero(material, property) &&
            is_nonzero(material, info->enabled_by)) {
            sampled |= 1u << property;
        }
    }
    return sampled;
}

rst_alpha_test rst_surface_test(const rst_draw_item *item)
{
    const rst_model_material *material = item->material;
    const float alpha = material->base_color.w;
    if (material->alpha_mode == RST_ALPHA_OPAQUE) {
        return (rst_alpha_test){1, 0};
    }
    if (material->alpha_mode == RST_ALPHA_BLEND) {
        return (rst_alpha_test){alpha, FAINTEST_SURFACE};
    }
    /* A texture of coverage is made for one cutoff, so an animated one would need a new texture for
     * each frame. */
    const rst_model_material *at_rest = item->instance->material;
    const bool steady =
        alpha == at_rest->base_color.w && material->alpha_cutoff == at_rest->alpha_cutoff;
    const bool is_coverage = steady && maps_alpha(item) &&
                             !rst_item_colors(item, &item->geometry->mesh) &&
                             material->alpha_cutoff > 0 && material->alpha_cutoff <= alpha;
    return is_coverage ? (rst_alpha_test){1, 0.5f, true}
                       : (rst_alpha_test){alpha, material->alpha_cutoff};
}

rst_texture_key rst_map_key(const rst_draw_item *item, rst_property property)
{
    const rst_model_material *material = item->material;
    const rst_property_info *info = rst_property_describe(property);
    rst_texture_key key = {material->maps[info->map].image, info->srgb};
    if (property == RST_PROPERTY_BASE_COLOR && maps_alpha(item)) {
        key.alpha_is_opacity = true;
        key.alpha_cutoff = rst_surface_test(item).is_coverage
                               ? material->alpha_cutoff / material->base_color.w
                               : 0;
    }
    return key;
}

/* A picture is far smaller than most textures, so all but deliberately blocky ones get mip levels.
 */
static rst_sampler sampler_of(const rst_model_sampler *sampler)
{
    static const rst_address addresses[] = {[RST_MODEL_REPEAT] = RST_ADDRESS_WRAP,
                                            [RST_MODEL_CLAMP] = RST_ADDRESS_CLAMP,
                                            [RST_MODEL_MIRROR] = RST_ADDRESS_MIRROR};
    const bool blocky = sampler->minify_nearest && sampler->mipmaps == RST_MODEL_MIPMAPS_NONE;
    return (rst_sampler){
        .filter = sampler->magnify_nearest ? RST_FILTER_POINT : RST_FILTER_BILINEAR,
        .mip = blocky                                          ? RST_MIP_NONE
               : sampler->mipmaps == RST_MODEL_MIPMAPS_NEAREST ? RST_MIP_NEAREST
                                                               : RST_MIP_LINEAR,
        .address_u = addresses[sampler->wrap_u],
        .address_v = addresses[sampler->wrap_v],
        .lod_bias = SHARPNESS,
        .max_anisotropy = blocky ? 0 : RST_MAX_ANISOTROPY,
    };
}

rst_map_binding rst_bind_map(const rst_scene_view *view, const rst_draw_item *item,
                             rst_property property)
{
    const rst_model_map *map = &item->material->maps[rst_property_describe(property)->map];
    const rst_texture_key key = rst_map_key(item, property);
    return (rst_map_binding){rst_textures_find(&view->list->scene->textures, view->textures, &key),
                             sampler_of(&map->sampler), map->uv_set,
                             map->transformed ? map->transform : NULL};
}
