#include "render/variants.h"

#include "texture/texture.h"

#define OCCLUDER_ALPHA 0.5f      /* from here up, a blended surface stops light */
#define INVISIBLE_ALPHA 0x1p-12f /* such fragments need no sorting */
#define LEAST_ROUND_POINT 3      /* pixels; a smaller disc looks no different from a square */

/* Where a face is stored twice, once for each side, the one that faces the eye must win. This
 * covers the rounding between the two, and is far too little to see. */
static const rst_depth_offset behind_its_twin = {.slope = -1.0f / 64, .ulps = -64};

static const rst_model_material clay = {.base_color = {0.72f, 0.72f, 0.72f, 1},
                                        .roughness = 0.8f,
                                        .ior = 1.5f,
                                        .specular = 1,
                                        .specular_color = {1, 1, 1}};

/* Lines fade as they crowd, or a dense mesh would be a black shape. */
static rst_model_material ink(const rst_scene_view *view)
{
    const double pixels = (double)view->whole_width * view->whole_height;
    const double spacing =
        sqrt(pixels / ((double)view->list->primitives[RST_MODEL_TRIANGLES] + 1)) / view->line_width;
    return (rst_model_material){
        .base_color = {0.006f, 0.012f, 0.03f, (float)RST_CLAMP(0.12 * spacing, 0.04, 0.9)},
        .alpha_mode = RST_ALPHA_BLEND,
        .unlit = true,
    };
}

static bool draws_color(rst_pass_kind kind)
{
    return kind <= RST_PASS_WIRES && kind != RST_PASS_OCCLUDERS;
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
           memcmp(&a->sampler, &b->sampler, sizeof a->sampler) == 0 &&
           (a->transform && b->transform
                ? memcmp(a->transform, b->transform, 6 * sizeof(float)) == 0
                : a->transform == b->transform);
}

static void bind_maps(const rst_scene_pass *pass, const rst_draw_item *item,
                      rst_material_variant *variant)
{
    rst_material_uniforms *uniforms = &variant->uniforms;
    rst_map_binding *bound = uniforms->maps;
    for (uint32_t maps = rst_sampled_maps(pass->kind, pass->outputs, item); maps;
         maps &= maps - 1) {
        const rst_property property = (rst_property)__builtin_ctz(maps);
        rst_map_binding binding = rst_bind_map(pass->view, item, property);
        if (binding.texture) {
            if (pass->kind == RST_PASS_OCCLUDERS) { /* their colours are blurred afterwards */
                binding.sampler.max_anisotropy = 0;
            }
            binding.uv = claim_uv_set(variant, binding.uv);
            bound[rst_property_describe(property)->map] = binding;
            uniforms->mapped |= 1u << property;
        }
    }
    uniforms->occlusion_is_packed =
        same_map(&bound[RST_MAP_OCCLUSION], &bound[RST_MAP_METALLIC_ROUGHNESS]);
}

static void scale_factor(float factor[4], float scale)
{
    for (int c = 0; c < 3; c++) {
        factor[c] = RST_MIN(factor[c] * scale, FLT_MAX);
    }
}

static void copy_factors(const rst_scene_pass *pass, const rst_model_material *material,
                         rst_material_uniforms *uniforms)
{
    float(*factors)[4] = uniforms->factors;
    for (rst_property property = 0; property < RST_PROPERTY_COUNT; property++) {
        const rst_property_info *info = rst_property_describe(property);
        const float *given = (const float *)((const char *)material + info->offset);
        factors[property][0] = 1;
        for (int c = 0; c < info->count; c++) { /* NaN becomes the least, or 0 */
            factors[property][c] =
                given[c] >= info->low ? RST_MIN(given[c], info->high) : RST_MAX(info->low, 0);
        }
    }
    factors[RST_PROPERTY_IOR][0] = RST_MIN(factors[RST_PROPERTY_IOR][0], 1e6f);
    factors[RST_PROPERTY_IRIDESCENCE][0] *= factors[RST_PROPERTY_IRIDESCENCE_THICKNESS_MAX][0] > 0;
    if (factors[RST_PROPERTY_ANISOTROPY][0] > 0) {
        const double angle = factors[RST_PROPERTY_ANISOTROPY_ROTATION][0];
        factors[RST_PROPERTY_ANISOTROPY_ROTATION][0] = (float)rst_cos(angle);
        factors[RST_PROPERTY_ANISOTROPY_ROTATION][1] = (float)rst_sin(angle);
    }
    /* Without its map, an emissive factor would make the whole surface glow. */
    const bool lost =
        material->maps[RST_MAP_EMISSIVE].image && !uniforms->maps[RST_MAP_EMISSIVE].texture;
    const float exposure = pass->lighting ? pass->lighting->exposure : 1;
    scale_factor(factors[RST_PROPERTY_EMISSIVE],
                 material->unlit || lost ? 0 : factors[RST_PROPERTY_EMISSIVE_STRENGTH][0]);
    scale_factor(factors[RST_PROPERTY_EMISSIVE], exposure);
}

/* A lower bound on the alpha that the base colour's map gives. */
static float least_mapped_alpha(const rst_material_uniforms *uniforms)
{
    const rst_map_binding *map = &uniforms->maps[RST_MAP_BASE_COLOR];
    const uint32_t least =
        map->texture ? rst_sampler_least_alpha(&map->sampler, map->texture) : 255;
    return least == 255 ? 1 : RST_MAX((float)least - 1, 0) / 255;
}

/* Below this alpha, a fragment is discarded. */
static float find_cutoff(rst_pass_kind kind, const rst_model_material *material,
                         rst_alpha_test test)
{
    if (material->alpha_mode != RST_ALPHA_BLEND || kind == RST_PASS_GBUFFER ||
        kind == RST_PASS_FLOW || kind == RST_PASS_GLASS) {
        return test.cutoff;
    }
    return draws_color(kind) ? INVISIBLE_ALPHA : OCCLUDER_ALPHA;
}

static void choose_alpha(const rst_scene_pass *pass, const rst_draw_item *item,
                         const rst_model_material *material, rst_material_variant *variant)
{
    rst_material_uniforms *uniforms = &variant->uniforms;
    const bool own = material == item->material, fades = material->alpha_mode == RST_ALPHA_BLEND;
    const rst_alpha_test test =
        own ? rst_surface_test(item) : (rst_alpha_test){material->base_color.w};
    const float mapped = least_mapped_alpha(uniforms);
    const float least = variant->key.colors ? -1 : mapped * test.factor;
    const float cutoff = find_cutoff(pass->kind, material, test);
    const bool textured = mapped < 1;
    uniforms->factors[RST_PROPERTY_BASE_COLOR][3] = test.factor;
    uniforms->has_alpha = material->alpha_mode != RST_ALPHA_OPAQUE &&
                          least < (draws_color(pass->kind) ? RST_MAX(cutoff, 1) : cutoff);
    uniforms->cutoff = uniforms->has_alpha && least < cutoff ? cutoff : 0;

    const float point_size = rst_point_size(pass->view);
    if (variant->key.topology == RST_MODEL_POINTS && point_size >= LEAST_ROUND_POINT &&
        variant->uv_count < 2) {
        uniforms->round_size = point_size;
        uniforms->cutoff = uniforms->has_alpha ? cutoff : 0.5f;
        variant->state.flags |= RST_STATE_SPRITE_UV1;
    }
    if (pass->kind == RST_PASS_GBUFFER || pass->kind == RST_PASS_FLOW) {
        if (uniforms->has_alpha) { /* as a pick's ray sees it */
            uniforms->maps[RST_MAP_BASE_COLOR].sampler.mip = RST_MIP_NONE;
            uniforms->maps[RST_MAP_BASE_COLOR].sampler.max_anisotropy = 0;
        }
        return;
    }
    if (!draws_color(pass->kind)) {
        return;
    }
    const bool refracts = pass->kind == RST_PASS_PBR && rst_item_is_glass(item);
    const bool clear =
        !refracts && !material->unlit && uniforms->factors[RST_PROPERTY_TRANSMISSION][0] > 0;
    uniforms->factors[RST_PROPERTY_TRANSMISSION][0] *= refracts || clear;
    uniforms->blended = (fades && uniforms->has_alpha) || clear;
    if (!uniforms->blended && !refracts &&
        ((test.is_coverage && textured) || (uniforms->round_size > 0 && !uniforms->has_alpha))) {
        uniforms->cutoff = 0;
        variant->state.flags |= RST_STATE_ALPHA_TO_COVERAGE | RST_STATE_ALPHA_TO_ONE;
    }
}

/* Unlit white points would vanish on a white page, and show no form on any. */
static bool wants_depth_cue(const rst_model_material *material, const rst_material_variant *variant)
{
    const float *color = variant->uniforms.factors[RST_PROPERTY_BASE_COLOR];
    return !material->unlit && !variant->key.colors &&
           !variant->uniforms.maps[RST_MAP_BASE_COLOR].texture &&
           RST_MIN(RST_MIN(color[0], color[1]), color[2]) > 0.3f;
}

/* What a pixel shader needs from the vertices. */
typedef struct needs {
    bool normals, tangents, positions, scale;
} needs;

static needs pbr_needs(const rst_scene_pass *pass, const rst_draw_item *item,
                       rst_material_variant *variant)
{
    const rst_lighting *lighting = pass->lighting;
    rst_material_uniforms *uniforms = &variant->uniforms;
    const bool glass = uniforms->factors[RST_PROPERTY_TRANSMISSION][0] > 0;
    uniforms->factors[RST_PROPERTY_ANISOTROPY][0] *= variant->key.topology == RST_MODEL_TRIANGLES;
    const bool anisotropic = uniforms->factors[RST_PROPERTY_ANISOTROPY][0] > 0;
    if (anisotropic && variant->uv_count == 0 && item->geometry->mesh.uvs[0]) {
        claim_uv_set(variant, 0); /* the grain follows it */
    }
    return (needs){
        .normals = true,
        .tangents = anisotropic || uniforms->maps[RST_MAP_NORMAL].texture ||
                    uniforms->maps[RST_MAP_CLEARCOAT_NORMAL].texture,
        .positions = glass || lighting->light_count || lighting->environment.key_shadow ||
                     (lighting->occlusion.texels && lighting->eye.orthographic),
        .scale = glass && uniforms->factors[RST_PROPERTY_THICKNESS][0] > 0,
    };
}

static int claim_varyings(rst_material_variant *variant, bool wanted, int count, int attribute)
{
    if (!wanted) {
        return RST_NONE;
    }
    variant->vertex_shader.inputs |= 1u << attribute;
    variant->uniforms.varyings += count;
    return variant->uniforms.varyings - count;
}

static void choose_varyings(const rst_scene_pass *pass, needs need, rst_material_variant *variant)
{
    const rst_variant_key *key = &variant->key;
    rst_material_uniforms *u = &variant->uniforms;
    const bool given_tangents = need.tangents && key->normals && key->tangents;
    const bool slopes = key->topology == RST_MODEL_TRIANGLES &&
                        ((need.normals && !key->normals) || (need.tangents && !given_tangents));
    const bool colors = key->colors && (pass->kind <= RST_PASS_OCCLUDERS || u->has_alpha ||
                                        pass->outputs & RST_OUTPUT_ALBEDO);
    const bool flow = pass->kind == RST_PASS_FLOW;
    variant->vertex_shader.inputs = (uint32_t)flow << RST_ATTRIBUTE_POSITION;
    u->normal = claim_varyings(variant, need.normals && key->normals, 3, RST_ATTRIBUTE_NORMAL);
    u->position = claim_varyings(variant, slopes || need.positions, 3, RST_ATTRIBUTE_POSITION);
    u->tangent = claim_varyings(variant, given_tangents, 4, RST_ATTRIBUTE_TANGENT);
    u->color = claim_varyings(variant, colors, 3 + u->has_alpha, RST_ATTRIBUTE_LINEAR_COLOR);
    u->light = claim_varyings(variant, u->vertex_light != RST_VERTEX_UNLIT, 1,
                              u->vertex_light == RST_VERTEX_STUDIO ? RST_ATTRIBUTE_NORMAL
                                                                   : RST_ATTRIBUTE_POSITION);
    u->scale = claim_varyings(variant, need.scale, 1, RST_ATTRIBUTE_POSITION);
    u->previous = claim_varyings(variant, flow, 6, RST_ATTRIBUTE_PREVIOUS_POSITION);

    variant->vertex_shader.shade =
        RST_SELECT_KERNELS(rst_scene_vertices, rst_context_isa(pass->view->list->ctx))->varyings;
    variant->vertex_shader.varyings = variant->shader.varyings = u->varyings;
    variant->shader.derivatives = slopes ? 7u << u->position : 0;
    variant->shader.inputs = (need.normals ? RST_INPUT_POSITION | RST_INPUT_FACING : 0) |
                             (variant->uv_count > 0 ? RST_INPUT_UV0 : 0) |
                             (variant->uv_count > 1 || u->round_size > 0 ? RST_INPUT_UV1 : 0);
}

static void choose_shaders(const rst_scene_pass *pass, const rst_draw_item *item,
                           const rst_model_material *material, rst_material_variant *variant)
{
    const rst_fragment_kernels *kernels =
        RST_SELECT_KERNELS(rst_scene_fragments, rst_context_isa(pass->view->list->ctx));
    rst_material_uniforms *uniforms = &variant->uniforms;
    const bool color = draws_color(pass->kind);
    const bool lit = color && !material->unlit && rst_item_takes_light(item);
    const bool pbr = lit && pass->kind != RST_PASS_CLASSIC,
               facets = lit && !pbr && !variant->key.normals;
    uniforms->vertex_light = lit && !pbr && !facets ? RST_VERTEX_STUDIO
                             : color && !lit && wants_depth_cue(material, variant)
                                 ? RST_VERTEX_DEPTH_CUE
                                 : RST_VERTEX_UNLIT;
    variant->wants_back =
        uniforms->vertex_light == RST_VERTEX_STUDIO && variant->key.topology == RST_MODEL_TRIANGLES;
    needs need = pbr ? pbr_needs(pass, item, variant)
                     : (needs){.normals = facets || pass->kind == RST_PASS_OCCLUDERS};
    need.positions |= pass->kind == RST_PASS_OCCLUDERS && pass->lighting->has_sun;
    need.scale |= pass->kind == RST_PASS_OCCLUDERS && rst_item_is_glass(item) &&
                  uniforms->factors[RST_PROPERTY_THICKNESS][0] > 0;
    need.normals |= (pass->outputs & (RST_OUTPUT_NORMALS | RST_OUTPUT_SHADING_NORMALS)) != 0;
    need.tangents |=
        uniforms->maps[RST_MAP_NORMAL].texture && pass->outputs & RST_OUTPUT_SHADING_NORMALS;
    choose_varyings(pass, need, variant);
    if (!pbr) { /* the other shaders take it for the reflectance itself */
        const bool counts = !material->unlit && rst_material_reflects_color(material);
        scale_factor(uniforms->factors[RST_PROPERTY_SPECULAR_COLOR],
                     counts ? rst_material_reflectance(material) *
                                  uniforms->factors[RST_PROPERTY_SPECULAR][0]
                            : 0);
    }
    const bool glass = pbr && uniforms->factors[RST_PROPERTY_TRANSMISSION][0] > 0;
    variant->shader.shade = pbr                                ? kernels->pbr
                            : facets                           ? kernels->facets
                            : color                            ? kernels->plain
                            : pass->kind == RST_PASS_OCCLUDERS ? kernels->occluder
                            : pass->kind == RST_PASS_FLOW      ? kernels->flow
                                                               : kernels->gbuffer;
    const bool peels = glass && pass->lighting->peeled;
    variant->shader.inputs |= peels ? RST_INPUT_POSITION | RST_INPUT_FACING : 0;
    variant->shader.discards = uniforms->cutoff > 0 || peels;
    variant->shader.opaque = !uniforms->blended && !glass && pass->kind != RST_PASS_OCCLUDERS &&
                             !(variant->state.flags & RST_STATE_ALPHA_TO_COVERAGE);
}

static void choose_state(const rst_scene_pass *pass, const rst_model_material *material,
                         rst_material_variant *variant)
{
    const rst_variant_key *key = &variant->key;
    const rst_material_uniforms *uniforms = &variant->uniforms;
    rst_state *state = &variant->state;
    const bool backs = pass->kind == RST_PASS_BACK_FACES;
    const bool both = !backs && (material->double_sided || pass->view->two_sided ||
                                 pass->kind == RST_PASS_SHADOW);
    variant->wants_back &= both;
    if (pass->kind <= RST_PASS_WIRES || uniforms->gbuffer || pass->kind == RST_PASS_FLOW ||
        variant->shader.discards) {
        state->shader = &variant->shader;
        state->uniforms = uniforms;
    }
    state->cull = both && !variant->wants_back            ? RST_CULL_NONE
                  : key->mirrored != (key->back || backs) ? RST_CULL_COUNTERCLOCKWISE
                                                          : RST_CULL_CLOCKWISE;
    state->flags |= key->mirrored ? RST_STATE_CLOCKWISE_FRONT : 0;
    if (both && pass->kind < RST_PASS_SHADOW) {
        state->back_face_offset = behind_its_twin;
    }
    state->depth_compare = state->depth_compare ? state->depth_compare : RST_NEARER_WINS;
    state->blend = uniforms->blended ? RST_BLEND_PREMULTIPLIED : RST_BLEND_OFF;
    if (!uniforms->blended && pass->kind == RST_PASS_PBR &&
        uniforms->factors[RST_PROPERTY_TRANSMISSION][0] > 0) {
        /* Glass replaces what it covers, with a colour that is premultiplied already. */
        state->blend = RST_BLEND_FUNCTIONS;
        state->color_function = state->alpha_function =
            (rst_blend_function){.source = RST_FACTOR_ONE, .destination = RST_FACTOR_ZERO};
    }
    if (uniforms->blended) {
        state->depth = RST_DEPTH_TEST_ONLY;
        state->keep |= RST_KEEP_PLANES;
        state->flags |= pass->kind == RST_PASS_WIRES ? 0 : RST_STATE_SORT_FRAGMENTS;
    }
    state->fill = pass->kind == RST_PASS_WIRES ? RST_FILL_WIREFRAME : RST_FILL_SOLID;
    state->point_size = rst_point_size(pass->view);
    state->line_width = pass->view->line_width;
}

void rst_variant_compile(const rst_scene_pass *pass, const rst_draw_item *item,
                         rst_material_variant *variant)
{
    const rst_variant_key *key = &variant->key;
    const rst_model_material *material = item->material;
    rst_model_material plain;
    if (pass->kind == RST_PASS_CLAY || pass->kind == RST_PASS_WIRES) {
        plain = pass->kind == RST_PASS_CLAY ? clay : ink(pass->view);
        plain.double_sided = material->double_sided;
        material = &plain;
    }
    variant->state = pass->state;
    variant->uniforms.lighting = pass->lighting;
    variant->uniforms.gbuffer = pass->gbuffer;
    variant->uniforms.normal_sign = key->inverted != key->back ? -1 : 1;
    variant->uniforms.front = key->topology != RST_MODEL_TRIANGLES ? 0.0f
                              : key->mirrored                      ? -1.0f
                                                                   : 1.0f;
    bind_maps(pass, item, variant);
    copy_factors(pass, material, &variant->uniforms);
    choose_alpha(pass, item, material, variant);
    choose_shaders(pass, item, material, variant);
    choose_state(pass, material, variant);
}
