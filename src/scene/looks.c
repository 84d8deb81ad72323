#include "scene/looks.h"

#define SOLID_ALPHA 0.99f
#define SHADOW_ALPHA 0.5f
#define SHARPNESS (-0.35f) /* levels of detail: trilinear filtering alone looks soft */

static const rst_model_material clay = {.base_color = {0.72f, 0.72f, 0.72f, 1},
                                        .roughness = 0.8f,
                                        .ior = 1.5f,
                                        .specular = 1,
                                        .specular_color = {1, 1, 1}};

static bool is_geometric(rst_coat coat)
{
    return coat == RST_COAT_SURFACE || coat == RST_COAT_NORMALS || coat == RST_COAT_SHADOW;
}

bool rst_coat_samples(rst_coat coat, const rst_model_material *material, rst_model_map_kind kind)
{
    const rst_model_image *image = material->maps[kind].image;
    if (!image || coat == RST_COAT_CLAY || coat == RST_COAT_EDGES) {
        return false;
    }
    if (kind == RST_MAP_BASE_COLOR) {
        return !is_geometric(coat) || (material->alpha_mode != RST_ALPHA_OPAQUE && !image->opaque);
    }
    if (is_geometric(coat) || material->unlit) {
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
    return coat == RST_COAT_PBR && factor > 0;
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
        .mip = blocky ? RST_MIP_NONE : RST_MIP_LINEAR,
        .address_u = addresses[sampler->wrap_u],
        .address_v = addresses[sampler->wrap_v],
        .lod_bias = SHARPNESS,
    };
}

static int claim_uv_set(rst_outfit *outfit, int set)
{
    if (outfit->uv_count == 0 || (outfit->uv_count == 1 && outfit->uv_sets[0] != set)) {
        outfit->uv_sets[outfit->uv_count++] = set;
    }
    return outfit->uv_sets[0] == set ? 0 : 1;
}

static bool same_map(const rst_look_map *a, const rst_look_map *b)
{
    return a->texture == b->texture && a->uv == b->uv &&
           memcmp(&a->sampler, &b->sampler, sizeof a->sampler) == 0 && !a->transform &&
           !b->transform;
}

static void choose_maps(const rst_renderer *renderer, const rst_model_material *material,
                        rst_outfit *outfit)
{
    rst_look_map *maps = outfit->look.maps;
    for (int kind = 0; kind < RST_MAP_COUNT; kind++) {
        const rst_model_map *map = &material->maps[kind];
        bool usable = rst_coat_samples(outfit->key.coat, material, kind) &&
                      outfit->key.uvs[map->uv_set] &&
                      ((kind != RST_MAP_NORMAL && kind != RST_MAP_TRANSMISSION) ||
                       outfit->key.topology == RST_MODEL_TRIANGLES);
        const rst_texture *texture =
            usable ? rst_textures_find(&renderer->textures, material, kind) : NULL;
        if (texture) {
            maps[kind] =
                (rst_look_map){texture, rst_map_sampler(map), claim_uv_set(outfit, map->uv_set),
                               map->transformed ? map->transform : NULL};
            if (outfit->key.coat == RST_COAT_SURFACE || outfit->key.coat == RST_COAT_NORMALS) {
                maps[kind].sampler.mip = RST_MIP_NONE; /* as a pick's ray sees it */
            }
        }
    }
    outfit->look.occlusion_is_packed =
        maps[RST_MAP_OCCLUSION].texture &&
        same_map(&maps[RST_MAP_OCCLUSION], &maps[RST_MAP_METALLIC_ROUGHNESS]);
}

static float unit_range(float value)
{
    return value > 0 ? RST_MIN(value, 1) : 0;
}

static void copy_factors(const rst_model_material *material, rst_look *look)
{
    memcpy(look->base_color, &material->base_color, sizeof look->base_color);
    look->metallic = unit_range(material->metallic);
    look->roughness = unit_range(material->roughness);
    look->normal_scale = material->normal_scale;
    look->occlusion_strength = unit_range(material->occlusion_strength);
    /* Without its map, an emissive factor would make the whole surface glow. */
    bool lost = material->maps[RST_MAP_EMISSIVE].image && !look->maps[RST_MAP_EMISSIVE].texture;
    if (!material->unlit && !lost) {
        float strength = material->emissive_strength;
        rst_vec3 glow = material->emissive;
        look->emissive = (rst_vec3){glow.x * strength, glow.y * strength, glow.z * strength};
    }
}

static rst_vec3 unit_color(rst_vec3 color, float scale, float most)
{
    return (rst_vec3){unit_range(color.x * scale) * most, unit_range(color.y * scale) * most,
                      unit_range(color.z * scale) * most};
}

static void copy_layers(const rst_model_material *material, rst_look *look)
{
    float amplitude = (material->ior - 1) / (material->ior + 1);
    float head_on = material->ior >= 1 ? amplitude * amplitude : 0.04f;
    look->specular = unit_range(material->specular);
    const rst_vec3 tint = unit_color(material->specular_color, head_on, look->specular);
    look->tinted_reflectance = tint;
    look->reflectance = RST_MAX(RST_MAX(tint.x, tint.y), tint.z);
    look->sheen = unit_color(material->sheen_color, 1, 1);
    look->sheen_roughness = unit_range(material->sheen_roughness);
    look->clearcoat = unit_range(material->clearcoat);
    look->clearcoat_roughness = unit_range(material->clearcoat_roughness);
    look->layered = tint.x != tint.y || tint.y != tint.z || look->specular < 1 ||
                    look->sheen.x + look->sheen.y + look->sheen.z + look->clearcoat > 0 ||
                    look->maps[RST_MAP_TRANSMISSION].texture;
}

static void choose_alpha(const rst_model_material *material, rst_outfit *outfit)
{
    rst_look *look = &outfit->look;
    const rst_coat coat = outfit->key.coat;
    const bool textured =
        look->maps[RST_MAP_BASE_COLOR].texture && !material->maps[RST_MAP_BASE_COLOR].image->opaque;
    const bool varies = textured || outfit->key.colors;
    look->has_alpha =
        material->alpha_mode != RST_ALPHA_OPAQUE && (varies || look->base_color[3] < 1);
    look->cutoff = look->has_alpha ? rst_surface_cutoff(material) : 0;

    const bool fades = look->has_alpha && material->alpha_mode == RST_ALPHA_BLEND;
    if (is_geometric(coat)) {
        look->cutoff = fades && coat == RST_COAT_SHADOW ? SHADOW_ALPHA : look->cutoff;
        return;
    }
    look->transmission = material->unlit ? 0 : unit_range(material->transmission);
    outfit->wants_solid = (look->maps[RST_MAP_TRANSMISSION].texture ||
                           (fades && varies && look->transmission == 0)) &&
                          (!fades || look->base_color[3] >= SOLID_ALPHA);
    look->blended = (fades || look->transmission > 0) && !outfit->key.solid;
    if (fades) {
        look->cutoff = look->blended ? 0 : SOLID_ALPHA;
    }
}

/* Points and lines without normals cannot be lit, and scanned colours hold their own light. */
static bool is_lit(const rst_model_material *material, const rst_outfit_key *key)
{
    return !material->unlit && (key->topology == RST_MODEL_TRIANGLES || key->normals) &&
           !(key->topology == RST_MODEL_POINTS && key->colors);
}

/* Unlit white points would vanish on a white page, and show no form on any. */
static bool wants_depth_cue(const rst_model_material *material, const rst_outfit *outfit)
{
    const float *color = outfit->look.base_color;
    return !material->unlit && !outfit->key.colors &&
           !outfit->look.maps[RST_MAP_BASE_COLOR].texture &&
           RST_MIN(RST_MIN(color[0], color[1]), color[2]) > 0.3f;
}

static int claim_varyings(rst_look *look, bool wanted, int count)
{
    look->varyings += wanted ? count : 0;
    return wanted ? look->varyings - count : RST_NO_VARYING;
}

static void choose_shader(const rst_renderer *renderer, const rst_model_material *material,
                          rst_outfit *outfit)
{
    const rst_pixel_kernels *kernels =
        RST_SELECT_KERNELS(rst_scene_pixels, rst_context_isa(renderer->ctx));
    const rst_outfit_key *key = &outfit->key;
    rst_look *look = &outfit->look;
    const bool triangles = key->topology == RST_MODEL_TRIANGLES;
    const bool geometric = is_geometric(key->coat);
    const bool lit = !geometric && is_lit(material, key);
    const bool pbr = lit && key->coat != RST_COAT_CLASSIC;
    const bool facets = lit && !pbr && !key->normals;
    look->vertex_light = lit && !pbr && !facets ? RST_VERTEX_STUDIO
                         : !geometric && !lit && wants_depth_cue(material, outfit)
                             ? RST_VERTEX_DEPTH_CUE
                             : RST_VERTEX_UNLIT;
    outfit->wants_back = look->vertex_light == RST_VERTEX_STUDIO && triangles;

    const bool normals = pbr || facets || key->coat == RST_COAT_NORMALS;
    const bool bumpy = pbr && look->maps[RST_MAP_NORMAL].texture;
    const bool tangents = bumpy && key->normals && key->tangents;
    const bool slopes = triangles && ((normals && !key->normals) || (bumpy && !tangents));
    const bool placed = pbr && (look->lighting->lamp_count || look->lighting->shadow.depths);
    const bool colors = key->colors && (!geometric || look->has_alpha);
    look->normal = claim_varyings(look, normals && key->normals, 3);
    look->position = claim_varyings(look, slopes || placed, 3);
    look->tangent = claim_varyings(look, tangents, 4);
    look->color = claim_varyings(look, colors || look->vertex_light != RST_VERTEX_UNLIT, 4);

    outfit->shader = (rst_shader){
        .shade = geometric ? kernels->surface
                 : pbr     ? look->layered ? kernels->layered : kernels->pbr
                 : facets  ? kernels->facets
                           : kernels->plain,
        .inputs = (normals ? RST_INPUT_POSITION | RST_INPUT_FACING : 0) |
                  (outfit->uv_count > 0 ? RST_INPUT_UV0 : 0) |
                  (outfit->uv_count > 1 ? RST_INPUT_UV1 : 0),
        .varyings = look->varyings,
        .derivatives = slopes ? 7u << look->position : 0,
        .discards = look->cutoff > 0 || key->solid,
        .opaque = !look->blended,
    };
}

float rst_point_size(const rst_renderer *renderer)
{
    double side = RST_MIN(renderer->sight.width, renderer->sight.height);
    double spacing = side / sqrt((double)renderer->stage.primitives[RST_MODEL_POINTS] + 1);
    return (float)RST_CLAMP(2.5 * spacing, 1.5, RST_MAX(side / 90, 2));
}

static void choose_state(const rst_renderer *renderer, const rst_model_material *material,
                         rst_outfit *outfit)
{
    const rst_outfit_key *key = &outfit->key;
    const bool both =
        material->double_sided || renderer->sight.two_sided || key->coat == RST_COAT_SHADOW;
    outfit->wants_back &= both;
    outfit->state = (rst_state){
        .shader = &outfit->shader,
        .uniforms = &outfit->look,
        .cull = both && !outfit->wants_back  ? RST_CULL_NONE
                : key->mirrored != key->back ? RST_CULL_COUNTERCLOCKWISE
                                             : RST_CULL_CLOCKWISE,
        .blend = outfit->look.blended ? RST_BLEND_PREMULTIPLIED : RST_BLEND_OFF,
        .depth = outfit->look.blended ? RST_DEPTH_TEST_ONLY : RST_DEPTH_TEST_AND_WRITE,
        .depth_compare =
            outfit->look.blended && outfit->wants_solid ? RST_COMPARE_LESS : RST_COMPARE_DEFAULT,
        .fill = key->coat == RST_COAT_EDGES ? RST_FILL_WIREFRAME : RST_FILL_SOLID,
        .point_size = rst_point_size(renderer),
    };
}

/* Lines fade as they crowd, or a dense mesh would be a black shape. */
static rst_model_material ink(const rst_renderer *renderer)
{
    double pixels = (double)renderer->sight.width * renderer->sight.height;
    double spacing = sqrt(pixels / ((double)renderer->stage.primitives[RST_MODEL_TRIANGLES] + 1));
    return (rst_model_material){
        .base_color = {0.006f, 0.012f, 0.03f, (float)RST_CLAMP(0.12 * spacing, 0.04, 0.9)},
        .alpha_mode = RST_ALPHA_BLEND,
        .unlit = true,
    };
}

void rst_outfit_tailor(const rst_renderer *renderer, const rst_model_material *material,
                       rst_outfit *outfit)
{
    const rst_outfit_key *key = &outfit->key;
    rst_model_material plain;
    if (key->coat == RST_COAT_CLAY || key->coat == RST_COAT_EDGES) {
        plain = key->coat == RST_COAT_CLAY ? clay : ink(renderer);
        plain.double_sided = material->double_sided;
        material = &plain;
    } else if (material == rst_model_default_material() && !key->colors) {
        /* glTF's default, a rough white metal, hides the shape and vanishes on a white page. */
        plain = rst_model_plain_material(false);
        plain.double_sided = material->double_sided;
        material = &plain;
    }
    outfit->look = (rst_look){
        .lighting = &renderer->lighting,
        .normal_sign = key->inverted != key->back ? -1 : 1,
        .front = key->topology != RST_MODEL_TRIANGLES ? 0.0f
                 : key->mirrored                      ? -1.0f
                                                      : 1.0f,
    };
    choose_maps(renderer, material, outfit);
    copy_factors(material, &outfit->look);
    copy_layers(material, &outfit->look);
    choose_alpha(material, outfit);
    choose_shader(renderer, material, outfit);
    choose_state(renderer, material, outfit);
}
