#include "render/variants.h"

#define SOLID_ALPHA 0.99f
#define SHADOW_ALPHA 0.5f
#define SHARPNESS (-0.35f) /* levels of detail: trilinear filtering alone looks soft */

static const rst_model_material clay = {.base_color = {0.72f, 0.72f, 0.72f, 1},
                                        .roughness = 0.8f,
                                        .ior = 1.5f,
                                        .specular = 1,
                                        .specular_color = {1, 1, 1}};

static bool is_geometric(rst_pass_kind pass)
{
    return pass == RST_PASS_SURFACE || pass == RST_PASS_NORMALS || pass == RST_PASS_SHADOW;
}

bool rst_pass_samples(rst_pass_kind pass, const rst_model_material *material,
                      rst_model_map_kind kind)
{
    const rst_model_image *image = material->maps[kind].image;
    if (!image || kind > RST_MAP_TRANSMISSION || pass == RST_PASS_CLAY || pass == RST_PASS_EDGES) {
        return false;
    }
    if (kind == RST_MAP_BASE_COLOR) {
        return !is_geometric(pass) || (material->alpha_mode != RST_ALPHA_OPAQUE && !image->opaque);
    }
    if (is_geometric(pass) || material->unlit) {
        return false;
    }
    if (kind == RST_MAP_EMISSIVE) {
        rst_vec3 glow = material->emissive;
        return (glow.x + glow.y + glow.z) * material->emissive_strength > 0;
    }
    const rst_vec3 sheen = material->sheen_color;
    const float factor = kind == RST_MAP_SHEEN          ? sheen.x + sheen.y + sheen.z
                         : kind == RST_MAP_CLEARCOAT    ? material->clearcoat
                         : kind == RST_MAP_TRANSMISSION ? material->transmission
                                                        : 1;
    return pass == RST_PASS_PBR && factor > 0;
}

float rst_surface_cutoff(const rst_model_material *material)
{
    return material->alpha_mode == RST_ALPHA_MASK    ? material->alpha_cutoff
           : material->alpha_mode == RST_ALPHA_BLEND ? RST_FAINTEST_SURFACE
                                                     : 0;
}

/* A picture is far smaller than most textures, so all but deliberately blocky ones get mip levels.
 */
rst_sampler rst_map_sampler(const rst_model_map *map)
{
    static const rst_address addresses[] = {[RST_MODEL_REPEAT] = RST_ADDRESS_WRAP,
                                            [RST_MODEL_CLAMP] = RST_ADDRESS_CLAMP,
                                            [RST_MODEL_MIRROR] = RST_ADDRESS_MIRROR};
    const rst_model_sampler *sampler = &map->sampler;
    bool blocky = sampler->minify_nearest && sampler->mipmaps == RST_MODEL_MIPMAPS_NONE;
    return (rst_sampler){
        .filter = sampler->magnify_nearest ? RST_FILTER_POINT : RST_FILTER_BILINEAR,
        .mip = blocky                                          ? RST_MIP_NONE
               : sampler->mipmaps == RST_MODEL_MIPMAPS_NEAREST ? RST_MIP_NEAREST
                                                               : RST_MIP_LINEAR,
        .address_u = addresses[sampler->wrap_u],
        .address_v = addresses[sampler->wrap_v],
        .lod_bias = SHARPNESS,
    };
}

static int claim_uv_set(rst_material_variant *variant, int set)
{
    if (variant->uv_count == 0 || (variant->uv_count == 1 && variant->uv_sets[0] != set)) {
        variant->uv_sets[variant->uv_count++] = set;
    }
    return variant->uv_sets[0] == set ? 0 : 1;
}

static bool same_map(const rst_map_binding *a, const rst_map_binding *b)
{
    return a->texture == b->texture && a->uv == b->uv &&
           memcmp(&a->sampler, &b->sampler, sizeof a->sampler) == 0 && !a->transform &&
           !b->transform;
}

static void choose_maps(const rst_scene_pass *pass, const rst_texture_cache *textures,
                        const rst_model_material *material, rst_material_variant *variant)
{
    rst_map_binding *maps = variant->uniforms.maps;
    for (int kind = 0; kind < RST_MAP_COUNT; kind++) {
        const rst_model_map *map = &material->maps[kind];
        bool usable = rst_pass_samples(pass->kind, material, kind) &&
                      variant->key.uvs[map->uv_set] &&
                      ((kind != RST_MAP_NORMAL && kind != RST_MAP_TRANSMISSION) ||
                       variant->key.topology == RST_MODEL_TRIANGLES);
        const rst_texture *texture = usable ? rst_textures_find(textures, material, kind) : NULL;
        if (texture) {
            maps[kind] =
                (rst_map_binding){texture, rst_map_sampler(map), claim_uv_set(variant, map->uv_set),
                                  map->transformed ? map->transform : NULL};
            if (pass->kind == RST_PASS_SURFACE || pass->kind == RST_PASS_NORMALS) {
                maps[kind].sampler.mip = RST_MIP_NONE; /* as a pick's ray sees it */
            }
        }
    }
    variant->uniforms.occlusion_is_packed =
        maps[RST_MAP_OCCLUSION].texture &&
        same_map(&maps[RST_MAP_OCCLUSION], &maps[RST_MAP_METALLIC_ROUGHNESS]);
}

static float unit_range(float value)
{
    return value > 0 ? RST_MIN(value, 1) : 0;
}

static void copy_factors(const rst_model_material *material, rst_material_uniforms *uniforms)
{
    memcpy(uniforms->base_color, &material->base_color, sizeof uniforms->base_color);
    uniforms->metallic = unit_range(material->metallic);
    uniforms->roughness = unit_range(material->roughness);
    uniforms->normal_scale = material->normal_scale;
    uniforms->occlusion_strength = unit_range(material->occlusion_strength);
    /* Without its map, an emissive factor would make the whole surface glow. */
    bool lost = material->maps[RST_MAP_EMISSIVE].image && !uniforms->maps[RST_MAP_EMISSIVE].texture;
    if (!material->unlit && !lost) {
        float strength = material->emissive_strength;
        rst_vec3 glow = material->emissive;
        uniforms->emissive = (rst_vec3){glow.x * strength, glow.y * strength, glow.z * strength};
    }
}

static rst_vec3 unit_color(rst_vec3 color, float scale, float most)
{
    return (rst_vec3){unit_range(color.x * scale) * most, unit_range(color.y * scale) * most,
                      unit_range(color.z * scale) * most};
}

static void copy_layers(const rst_model_material *material, rst_material_uniforms *uniforms)
{
    float amplitude = (material->ior - 1) / (material->ior + 1);
    float head_on = material->ior >= 1 ? amplitude * amplitude : 0.04f;
    uniforms->specular = unit_range(material->specular);
    const rst_vec3 tint = unit_color(material->specular_color, head_on, uniforms->specular);
    uniforms->tinted_reflectance = tint;
    uniforms->reflectance = RST_MAX(RST_MAX(tint.x, tint.y), tint.z);
    uniforms->sheen = unit_color(material->sheen_color, 1, 1);
    uniforms->sheen_roughness = unit_range(material->sheen_roughness);
    uniforms->clearcoat = unit_range(material->clearcoat);
    uniforms->clearcoat_roughness = unit_range(material->clearcoat_roughness);
    uniforms->layered =
        tint.x != tint.y || tint.y != tint.z || uniforms->specular < 1 ||
        uniforms->sheen.x + uniforms->sheen.y + uniforms->sheen.z + uniforms->clearcoat > 0 ||
        uniforms->maps[RST_MAP_TRANSMISSION].texture;
}

static void choose_alpha(rst_pass_kind pass, const rst_model_material *material,
                         rst_material_variant *variant)
{
    rst_material_uniforms *uniforms = &variant->uniforms;
    const bool textured = uniforms->maps[RST_MAP_BASE_COLOR].texture &&
                          !material->maps[RST_MAP_BASE_COLOR].image->opaque;
    const bool varies = textured || variant->key.colors;
    uniforms->has_alpha =
        material->alpha_mode != RST_ALPHA_OPAQUE && (varies || uniforms->base_color[3] < 1);
    uniforms->cutoff = uniforms->has_alpha ? rst_surface_cutoff(material) : 0;

    const bool fades = uniforms->has_alpha && material->alpha_mode == RST_ALPHA_BLEND;
    if (is_geometric(pass)) {
        uniforms->cutoff = fades && pass == RST_PASS_SHADOW ? SHADOW_ALPHA : uniforms->cutoff;
        return;
    }
    uniforms->transmission = material->unlit ? 0 : unit_range(material->transmission);
    variant->wants_solid = (uniforms->maps[RST_MAP_TRANSMISSION].texture ||
                            (fades && varies && uniforms->transmission == 0)) &&
                           (!fades || uniforms->base_color[3] >= SOLID_ALPHA);
    uniforms->blended = (fades || uniforms->transmission > 0) && !variant->key.solid;
    if (fades) {
        uniforms->cutoff = uniforms->blended ? 0 : SOLID_ALPHA;
    }
}

/* Points and lines without normals cannot be lit, and scanned colours hold their own light. */
static bool is_lit(const rst_model_material *material, const rst_variant_key *key)
{
    return !material->unlit && (key->topology == RST_MODEL_TRIANGLES || key->normals) &&
           !(key->topology == RST_MODEL_POINTS && key->colors);
}

/* Unlit white points would vanish on a white page, and show no form on any. */
static bool wants_depth_cue(const rst_model_material *material, const rst_material_variant *variant)
{
    const float *color = variant->uniforms.base_color;
    return !material->unlit && !variant->key.colors &&
           !variant->uniforms.maps[RST_MAP_BASE_COLOR].texture &&
           RST_MIN(RST_MIN(color[0], color[1]), color[2]) > 0.3f;
}

static int claim_varyings(rst_material_uniforms *uniforms, bool wanted, int count)
{
    uniforms->varyings += wanted ? count : 0;
    return wanted ? uniforms->varyings - count : RST_NO_VARYING;
}

static void choose_shader(const rst_scene_pass *pass, const rst_model_material *material,
                          rst_material_variant *variant)
{
    const rst_pixel_kernels *kernels =
        RST_SELECT_KERNELS(rst_scene_pixels, rst_context_isa(pass->view->list->ctx));
    const rst_variant_key *key = &variant->key;
    rst_material_uniforms *uniforms = &variant->uniforms;
    const bool triangles = key->topology == RST_MODEL_TRIANGLES;
    const bool geometric = is_geometric(pass->kind);
    const bool lit = !geometric && is_lit(material, key);
    const bool pbr = lit && pass->kind != RST_PASS_CLASSIC;
    const bool facets = lit && !pbr && !key->normals;
    uniforms->vertex_light = lit && !pbr && !facets ? RST_VERTEX_STUDIO
                             : !geometric && !lit && wants_depth_cue(material, variant)
                                 ? RST_VERTEX_DEPTH_CUE
                                 : RST_VERTEX_UNLIT;
    variant->wants_back = uniforms->vertex_light == RST_VERTEX_STUDIO && triangles;

    const bool normals = pbr || facets || pass->kind == RST_PASS_NORMALS;
    const bool bumpy = pbr && uniforms->maps[RST_MAP_NORMAL].texture;
    const bool tangents = bumpy && key->normals && key->tangents;
    const bool slopes = triangles && ((normals && !key->normals) || (bumpy && !tangents));
    const bool placed =
        pbr && (uniforms->lighting->light_count || uniforms->lighting->shadow.depths);
    const bool colors = key->colors && (!geometric || uniforms->has_alpha);
    uniforms->normal = claim_varyings(uniforms, normals && key->normals, 3);
    uniforms->position = claim_varyings(uniforms, slopes || placed, 3);
    uniforms->tangent = claim_varyings(uniforms, tangents, 4);
    uniforms->has_colors = colors;
    uniforms->color =
        claim_varyings(uniforms, colors || uniforms->vertex_light != RST_VERTEX_UNLIT, 4);

    variant->shader = (rst_shader){
        .shade = geometric ? kernels->surface
                 : pbr     ? uniforms->layered ? kernels->layered : kernels->pbr
                 : facets  ? kernels->facets
                           : kernels->plain,
        .inputs = (normals ? RST_INPUT_POSITION | RST_INPUT_FACING : 0) |
                  (variant->uv_count > 0 ? RST_INPUT_UV0 : 0) |
                  (variant->uv_count > 1 ? RST_INPUT_UV1 : 0),
        .varyings = uniforms->varyings,
        .derivatives = slopes ? 7u << uniforms->position : 0,
        .discards = uniforms->cutoff > 0 || key->solid,
        .opaque = !uniforms->blended,
    };
}

float rst_point_size(const rst_scene_view *view)
{
    double side = RST_MIN(view->camera.width, view->camera.height);
    double spacing = side / sqrt((double)view->list->primitives[RST_MODEL_POINTS] + 1);
    return (float)RST_CLAMP(2.5 * spacing, 1.5, RST_MAX(side / 90, 2));
}

static void choose_state(const rst_scene_pass *pass, const rst_model_material *material,
                         rst_material_variant *variant)
{
    const rst_variant_key *key = &variant->key;
    const bool both =
        material->double_sided || pass->view->two_sided || pass->kind == RST_PASS_SHADOW;
    variant->wants_back &= both;
    variant->state = (rst_state){
        .shader = &variant->shader,
        .uniforms = &variant->uniforms,
        .cull = both && !variant->wants_back ? RST_CULL_NONE
                : key->mirrored != key->back ? RST_CULL_COUNTERCLOCKWISE
                                             : RST_CULL_CLOCKWISE,
        .blend = variant->uniforms.blended ? RST_BLEND_PREMULTIPLIED : RST_BLEND_OFF,
        .depth = variant->uniforms.blended ? RST_DEPTH_TEST_ONLY : RST_DEPTH_TEST_AND_WRITE,
        .depth_compare = variant->uniforms.blended && variant->wants_solid ? RST_COMPARE_LESS
                                                                           : RST_COMPARE_DEFAULT,
        .fill = pass->kind == RST_PASS_EDGES ? RST_FILL_WIREFRAME : RST_FILL_SOLID,
        .point_size = rst_point_size(pass->view),
    };
}

/* Lines fade as they crowd, or a dense mesh would be a black shape. */
static rst_model_material ink(const rst_scene_view *view)
{
    double pixels = (double)view->camera.width * view->camera.height;
    double spacing = sqrt(pixels / ((double)view->list->primitives[RST_MODEL_TRIANGLES] + 1));
    return (rst_model_material){
        .base_color = {0.006f, 0.012f, 0.03f, (float)RST_CLAMP(0.12 * spacing, 0.04, 0.9)},
        .alpha_mode = RST_ALPHA_BLEND,
        .unlit = true,
    };
}

void rst_variant_compile(const rst_scene_pass *pass, const rst_texture_cache *textures,
                         rst_material_variant *variant)
{
    const rst_variant_key *key = &variant->key;
    const rst_model_material *material = variant->material;
    rst_model_material plain;
    if (pass->kind == RST_PASS_CLAY || pass->kind == RST_PASS_EDGES) {
        plain = pass->kind == RST_PASS_CLAY ? clay : ink(pass->view);
        plain.double_sided = material->double_sided;
        material = &plain;
    }
    variant->uniforms = (rst_material_uniforms){
        .lighting = pass->lighting,
        .normal_sign = key->inverted != key->back ? -1 : 1,
        .front = key->topology != RST_MODEL_TRIANGLES ? 0.0f
                 : key->mirrored                      ? -1.0f
                                                      : 1.0f,
    };
    choose_maps(pass, textures, material, variant);
    variant->uniforms.maps_metallic = !(key->overridden & RST_OVERRIDE_METALLIC);
    variant->uniforms.maps_roughness = !(key->overridden & RST_OVERRIDE_ROUGHNESS);
    copy_factors(material, &variant->uniforms);
    copy_layers(material, &variant->uniforms);
    choose_alpha(pass->kind, material, variant);
    choose_shader(pass, material, variant);
    choose_state(pass, material, variant);
}
