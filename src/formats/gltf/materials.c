/* Reads materials, and the textures that they use. */
#include "formats/gltf/gltf.h"
#include "formats/read/textures.h"
#include "model/uv_transform.h"

#include <stdio.h>

enum {
    NEAREST = 9728,
    LINEAR,
    NEAREST_MIPMAP_NEAREST = 9984,
    LINEAR_MIPMAP_NEAREST,
    NEAREST_MIPMAP_LINEAR,
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648,
};

static rst_result read_image(gltf *g, size_t index, const rst_model_image **out)
{
    const cJSON *json = g->images.items[index];
    const char *uri = json_string(json, "uri");
    if (*uri && !rst_after_prefix(uri, "data:")) {
        return rst_add_image_file(g->reader, uri, out);
    }
    char number[32];
    snprintf(number, sizeof number, "image %zu", index);
    const char *name = json_is(json, "name", "") ? number : json_string(json, "name");
    rst_bytes bytes = {0};
    rst_result result = *uri ? rst_gltf_uri(g, uri, &bytes) : rst_gltf_view(g, json, &bytes, NULL);
    if (result == RST_ERR_FORMAT || result == RST_ERR_IO) {
        return rst_warn(g->reader, "the texture \"%.100s\" cannot be read: %s", name,
                        rst_error_message(g->reader->ctx));
    }
    RST_TRY(result);
    return rst_add_image(g->reader, name, bytes, out);
}

static rst_result use_image(gltf *g, const cJSON *source, const rst_model_image **out)
{
    size_t index = 0;
    RST_TRY(rst_gltf_index(g, source, &g->images, false, &index));
    if (index == GLTF_NONE) {
        return RST_OK;
    }
    gltf_image *state = &g->image_states[index];
    if (!state->tried) {
        state->tried = true;
        RST_TRY(read_image(g, index, &state->image));
    }
    *out = state->image;
    return RST_OK;
}

static rst_model_wrap wrap_of(const cJSON *sampler, const char *key)
{
    uint64_t code = json_size(sampler, key, 0);
    return code == CLAMP_TO_EDGE     ? RST_MODEL_CLAMP
           : code == MIRRORED_REPEAT ? RST_MODEL_MIRROR
                                     : RST_MODEL_REPEAT;
}

static rst_model_sampler sampler_of(const cJSON *json)
{
    uint64_t minify = json_size(json, "minFilter", 0);
    rst_model_sampler sampler = {
        .wrap_u = wrap_of(json, "wrapS"),
        .wrap_v = wrap_of(json, "wrapT"),
        .magnify_nearest = json_size(json, "magFilter", 0) == NEAREST,
        .minify_nearest = minify == NEAREST || minify == NEAREST_MIPMAP_NEAREST ||
                          minify == NEAREST_MIPMAP_LINEAR,
    };
    if (minify == NEAREST || minify == LINEAR) {
        sampler.mipmaps = RST_MODEL_MIPMAPS_NONE;
    } else if (minify == NEAREST_MIPMAP_NEAREST || minify == LINEAR_MIPMAP_NEAREST) {
        sampler.mipmaps = RST_MODEL_MIPMAPS_NEAREST;
    }
    return sampler;
}

static void read_transform(const cJSON *json, rst_model_map *map)
{
    float transform[5] = {0, 0, json_float(json, "rotation", 0), 1, 1};
    json_floats(json, "offset", transform, 2);
    json_floats(json, "scale", transform + 3, 2);
    rst_set_uv_transform(map, transform);
}

static rst_result read_texture(gltf *g, const cJSON *info, rst_model_map *map)
{
    size_t index = 0;
    RST_TRY(rst_gltf_index(g, json_get(info, "index"), &g->textures, false, &index));
    if (index == GLTF_NONE) {
        return RST_OK;
    }
    const cJSON *texture = g->textures.items[index];
    const cJSON *transform = json_extension(info, "KHR_texture_transform");
    uint64_t uv_set = json_size(transform, "texCoord", json_size(info, "texCoord", 0));
    RST_EXPECT(g->reader, uv_set < 2, "it uses a third set of texture coordinates");
    map->uv_set = (int32_t)uv_set;
    read_transform(transform, map);
    RST_TRY(rst_gltf_index(g, json_get(texture, "sampler"), &g->samplers, false, &index));
    map->sampler = sampler_of(index == GLTF_NONE ? NULL : g->samplers.items[index]);

    const cJSON *sources[] = {json_get(json_extension(texture, "EXT_texture_webp"), "source"),
                              json_get(texture, "source"),
                              json_get(json_extension(texture, "EXT_texture_avif"), "source")};
    RST_EXPECT(g->reader, sources[0] || sources[1] || sources[2],
               "its image is missing or of an unsupported kind");
    for (size_t i = 0; i < RST_COUNT(sources) && !map->image; i++) {
        RST_TRY(use_image(g, sources[i], &map->image));
    }
    return RST_OK;
}

static rst_result read_map(gltf *g, const cJSON *owner, const char *key, rst_model_map *map)
{
    rst_result result = read_texture(g, json_get(owner, key), map);
    return result == RST_ERR_FORMAT
               ? rst_warn(g->reader, "skipped a %s: %s", key, rst_error_message(g->reader->ctx))
               : result;
}

static rst_result read_property(gltf *g, const cJSON *json, const rst_property_info *property,
                                rst_model_material *m)
{
    const char *key;
    if (property->gltf_factor) {
        const cJSON *owner = json_owner(json, property->gltf_factor, &key);
        float *factor = (float *)((char *)m + property->offset);
        if (property->count == 1) {
            *factor = json_float(owner, key, *factor);
        } else {
            json_floats(owner, key, factor, (size_t)property->count);
        }
    }
    if (!property->gltf_texture) {
        return RST_OK;
    }
    const cJSON *owner = json_owner(json, property->gltf_texture, &key);
    return read_map(g, owner, key, &m->maps[property->map]);
}

/* This is metallic-roughness without metal, where an infinite index of refraction makes the
 * specular colour the reflectance (KHR_materials_specular, "Conversion from Specular-Glossiness").
 */
static rst_result read_specular_glossiness(gltf *g, const cJSON *json, rst_model_material *m)
{
    m->metallic = m->ior = 0;
    m->roughness = 1 - json_float(json, "glossinessFactor", 1);
    json_floats(json, "diffuseFactor", &m->base_color, 4);
    json_floats(json, "specularFactor", &m->specular_color, 3);
    RST_TRY(read_map(g, json, "diffuseTexture", &m->maps[RST_MAP_BASE_COLOR]));
    RST_TRY(read_map(g, json, "specularGlossinessTexture", &m->maps[RST_MAP_GLOSSINESS]));
    m->maps[RST_MAP_SPECULAR_COLOR] = m->maps[RST_MAP_GLOSSINESS];
    return RST_OK;
}

/* Replaces the first map's image by one derived from both. */
static rst_result derive(gltf *g, rst_derivation derivation, rst_model_map *first,
                         const rst_model_map *second)
{
    const rst_recipe recipe = {derivation, first->image, second->image};
    *first = first->image ? *first : *second;
    return rst_add_derived_image(g->reader, &recipe, &first->image);
}

/* From our converter: maps that other formats keep apart, and glTF packs together. */
static rst_result read_separate_maps(gltf *g, const cJSON *json, rst_model_material *m)
{
    rst_model_map opacity = {0}, bump = {0}, roughness = {0}, metalness = {0};
    RST_TRY(read_map(g, json, "opacityTexture", &opacity));
    RST_TRY(read_map(g, json, "bumpTexture", &bump));
    RST_TRY(read_map(g, json, "roughnessTexture", &roughness));
    RST_TRY(read_map(g, json, "metalnessTexture", &metalness));
    rst_model_map *color = &m->maps[RST_MAP_BASE_COLOR];
    if (color->image && json_flag(json, "textureReplacesColor")) {
        m->base_color = (rst_vec4){1, 1, 1, m->base_color.w};
    }
    if (opacity.image) {
        const bool own_alpha = opacity.image == color->image;
        m->alpha_mode = own_alpha && opacity.image->opaque ? m->alpha_mode : RST_ALPHA_BLEND;
        RST_TRY(own_alpha ? RST_OK : derive(g, RST_DERIVE_ALPHA, color, &opacity));
    }
    if (bump.image) {
        RST_TRY(derive(g, RST_DERIVE_NORMALS, &bump, &(rst_model_map){0}));
        m->maps[RST_MAP_NORMAL] = bump;
    }
    if (roughness.image || metalness.image) {
        m->roughness = roughness.image ? 1 : m->roughness;
        m->metallic = metalness.image ? 1 : m->metallic;
        RST_TRY(derive(g, RST_DERIVE_METAL_ROUGH, &roughness, &metalness));
        m->maps[RST_MAP_METALLIC_ROUGHNESS] = roughness;
    }
    return RST_OK;
}

static rst_result read_material(gltf *g, const cJSON *json, void *item)
{
    rst_model_material *m = item;
    *m = *rst_model_default_material();
    RST_TRY(rst_gltf_name(g, json, &m->name));
    m->alpha_mode = json_is(json, "alphaMode", "BLEND")  ? RST_ALPHA_BLEND
                    : json_is(json, "alphaMode", "MASK") ? RST_ALPHA_MASK
                                                         : RST_ALPHA_OPAQUE;
    m->double_sided = json_flag(json, "doubleSided");
    m->unlit = json_extension(json, "KHR_materials_unlit") != NULL;
    const cJSON *specular = json_extension(json, "KHR_materials_pbrSpecularGlossiness");
    /* Beside specular-glossiness, metallic-roughness is only a fallback. */
    const rst_property first = specular ? RST_PROPERTY_NORMAL_SCALE : RST_PROPERTY_BASE_COLOR;
    for (rst_property property = first; property < RST_PROPERTY_COUNT; property++) {
        RST_TRY(read_property(g, json, rst_property_describe(property), m));
    }
    if (json_get(json, "emissiveTexture") && !m->maps[RST_MAP_EMISSIVE].image) {
        m->emissive = (rst_vec3){0}; /* without its mask, all of the surface would glow */
    }
    return specular ? read_specular_glossiness(g, specular, m)
                    : read_separate_maps(g, json_extension(json, "RASTRUM_separate_maps"), m);
}

static rst_result read_variant(gltf *g, const cJSON *json, void *item)
{
    return rst_gltf_name(g, json, item);
}

rst_result rst_gltf_read_materials(gltf *g)
{
    void *items = NULL;
    RST_TRY(rst_reserve_images(g->reader, g->images.count + 3 * g->materials.count));
    RST_TRY(
        rst_gltf_read_list(g, &g->materials, sizeof(rst_model_material), read_material, &items));
    g->model->materials = items;
    g->model->material_count = g->materials.count;
    RST_TRY(rst_gltf_read_list(g, &g->variants, sizeof(char *), read_variant, &items));
    g->model->variants = items;
    g->model->variant_count = g->variants.count;
    return RST_OK;
}
