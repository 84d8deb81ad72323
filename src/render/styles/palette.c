/* Records the draw list on the palette device. It has one texture stage and no shaders, so a
 * material takes several passes, as in its day: solid parts, translucent parts, then emission. */
#include "render/styles/palette.h"

#define GLASS_CLARITY 0.75f  /* the part of its alpha that full transmission takes away */
#define SHAPELESS_LIGHT 0.8f /* for points and lines with neither normals nor colours */

enum {
    SOLID_ALPHA = 252 /* from here up, a blended material hides what is behind it */
};

/* One pass over one item. */
typedef struct item_pass {
    rst_palette_style *style;
    const rst_scene_view *view;
    const rst_draw_item *item;
    const rst_mesh_view *mesh;
    const rst_model_material *material;
    rst_state state;
    palette_uniforms uniforms;
} item_pass;

static rst_result create_chain(rst_context *ctx, bool textured, bool sorted, rst_material **out)
{
    const palette_vertex_kernels *kernels =
        RST_SELECT_KERNELS(rst_palette_vertices, rst_context_isa(ctx));
    rst_layer layers[3] = {{"palette colours", RST_ROLE_COLORS, .run = kernels->colors},
                           {"palette light", RST_ROLE_SPECULAR, .run = kernels->light},
                           {"palette uvs", RST_ROLE_UV, .run = kernels->uvs}};
    rst_material_desc desc = {.layers = {{RST_LAYER_COORDS}}};
    rst_layer_desc *next = desc.layers + 1;
    for (int i = 0; i < 2 + textured; i++) {
        layers[i].streams[0] = (rst_layer_stream){"uniforms", sizeof(palette_uniforms), true};
        layers[i].works_on_ranges = true;
        (next++)->custom = &layers[i];
    }
    if (textured) {
        (next++)->type = RST_LAYER_TEXTURE;
    }
    if (sorted) {
        (next++)->type = RST_LAYER_SORT;
    }
    next->type = RST_LAYER_DRAW;
    return rst_material_create(ctx, &desc, out);
}

static rst_result record(const item_pass *pass, rst_cull cull)
{
    static const rst_primitive primitives[] = {[RST_MODEL_TRIANGLES] = RST_TRIANGLES,
                                               [RST_MODEL_LINES] = RST_LINES,
                                               [RST_MODEL_POINTS] = RST_POINTS};
    rst_context *ctx = pass->view->list->ctx;
    rst_palette_style *style = pass->style;
    const rst_texture *texture = pass->state.stages[0].texture;
    const bool sorted =
        pass->state.blend != RST_BLEND_OFF && pass->state.depth_compare != RST_COMPARE_EQUAL;
    rst_material **chain = &style->chains[texture != NULL][sorted];
    RST_TRY(*chain ? RST_OK : create_chain(ctx, texture != NULL, sorted, chain));
    palette_uniforms *uniforms = rst_arena_alloc(ctx, &style->uniforms, sizeof *uniforms);
    if (!uniforms) {
        return rst_out_of_memory(ctx);
    }
    *uniforms = pass->uniforms;
    const rst_mesh_view *mesh = pass->mesh;
    const rst_draw draw = {
        .primitive = primitives[pass->item->geometry->topology],
        .vertex_count = mesh->vertex_count,
        .streams = {{mesh->positions, mesh->vertex_count},
                    {uniforms, 1},
                    {uniforms, 1},
                    {uniforms, 1},
                    {texture}},
        .indices32 = mesh->indices,
        .index_count = mesh->indices ? mesh->index_count : 0,
    };
    rst_state state = pass->state;
    state.cull = cull;
    RST_TRY(rst_view_set_state(style->target.view, &state));
    return rst_view_draw(style->target.view, *chain, &draw);
}

/* The cofactors of the object's axes, scaled so that a unit normal stays within floats' range. */
static rst_mat4 normal_matrix(const rst_affine *object, float sign)
{
    dvec3 cofactors[3];
    double squares = 0;
    for (int i = 0; i < 3; i++) {
        cofactors[i] =
            dvec3_cross(rst_affine_axis(object, (i + 1) % 3), rst_affine_axis(object, (i + 2) % 3));
        squares += dvec3_dot(cofactors[i], cofactors[i]);
    }
    const double scale = dvec3_dot(rst_affine_axis(object, 0), cofactors[0]) < 0 ? -sign : sign;
    rst_mat4 matrix = {{0}};
    for (int i = 0; squares > 0 && i < 3; i++) {
        const rst_vec3 column = dvec3_round(dvec3_scale(cofactors[i], scale / sqrt(squares)));
        memcpy(&matrix.m[4 * i], &column, sizeof column);
    }
    return matrix;
}

/* Light belongs to vertices, so the back of a lit face takes a draw of its own. */
static rst_result record_sides(item_pass pass)
{
    const rst_geometry *geometry = pass.item->geometry;
    const bool mirrored = pass.item->mirrored;
    const bool both = geometry->topology == RST_MODEL_TRIANGLES &&
                      (pass.material->double_sided || pass.view->two_sided);
    if (both && !pass.uniforms.normals) {
        return record(&pass, RST_CULL_NONE);
    }
    for (int back = both; back >= 0; back--) {
        pass.uniforms.normal_matrix =
            normal_matrix(&pass.item->world, back ? -geometry->normal_sign : geometry->normal_sign);
        RST_TRY(record(&pass, mirrored != back ? RST_CULL_COUNTERCLOCKWISE : RST_CULL_CLOCKWISE));
    }
    return RST_OK;
}

/* False if the material has no such map, or it cannot be used. */
static bool bind_map(item_pass *pass, rst_model_map_kind kind)
{
    static const float identity[6] = {1, 0, 0, 1, 0, 0};
    const rst_model_map *map = &pass->material->maps[kind];
    pass->uniforms.uvs = pass->mesh->uvs[map->uv_set];
    memcpy(pass->uniforms.uv_transform, map->transformed ? map->transform : identity,
           sizeof identity);
    pass->state.stages[0] =
        (rst_stage){.texture = map->image && pass->uniforms.uvs
                                   ? rst_textures_find(&pass->item->object->asset->textures,
                                                       pass->material, kind)
                                   : NULL,
                    .sampler = rst_map_sampler(map)};
    return pass->state.stages[0].texture != NULL;
}

static void set_alpha_test(rst_state *state, rst_compare compare, float reference)
{
    state->alpha_compare = reference > 255 ? RST_COMPARE_NEVER : compare;
    state->alpha_reference = reference > 0 ? (uint32_t)ceilf(RST_MIN(reference, 255)) : 0;
}

/* Returns through `blended` whether any of it is translucent. */
static rst_result record_base_color(item_pass pass, float opacity, bool *blended)
{
    const rst_model_material *material = pass.material;
    const bool lit = !material->unlit;
    const bool textured = bind_map(&pass, RST_MAP_BASE_COLOR);
    pass.uniforms.colors = rst_item_colors(pass.item, pass.mesh);
    pass.uniforms.normals = lit ? pass.mesh->normals : NULL;
    pass.uniforms.color = material->base_color;
    pass.uniforms.color.w = opacity;
    pass.uniforms.uses_vertex_alpha = material->alpha_mode != RST_ALPHA_OPAQUE;
    pass.uniforms.constant_light = pass.uniforms.colors ? 1 : SHAPELESS_LIGHT;
    pass.state.fog.mode = lit ? RST_FOG_VERTEX : RST_FOG_OFF;

    const bool is_glass = lit && material->transmission > 0;
    if (material->alpha_mode == RST_ALPHA_MASK) {
        const float kept = is_glass ? 1 - GLASS_CLARITY * RST_MIN(material->transmission, 1) : 1;
        set_alpha_test(&pass.state, RST_COMPARE_GREATER_EQUAL, 255 * kept * material->alpha_cutoff);
    }
    const bool fades = material->alpha_mode == RST_ALPHA_BLEND;
    const bool alpha_varies =
        pass.uniforms.colors || (textured && !material->maps[RST_MAP_BASE_COLOR].image->opaque);
    const bool can_be_solid = !is_glass && (!fades || opacity * 255 >= SOLID_ALPHA);
    *blended = !can_be_solid || (fades && alpha_varies);
    if (can_be_solid && *blended) {
        set_alpha_test(&pass.state, RST_COMPARE_GREATER_EQUAL, SOLID_ALPHA);
        RST_TRY(record_sides(pass));
        set_alpha_test(&pass.state, RST_COMPARE_LESS, SOLID_ALPHA);
    }
    if (*blended) {
        pass.state.blend = RST_BLEND_OVER;
        pass.state.depth = RST_DEPTH_TEST_ONLY;
    }
    return record_sides(pass);
}

/* Lights add in linear space. On sRGB values the "screen" blend, S + D * (1 - S), comes close. */
static rst_result record_emission(item_pass pass, float opacity, bool blended)
{
    const rst_model_material *material = pass.material;
    const rst_vec3 glow = material->emissive;
    const float strength = material->unlit ? 0 : material->emissive_strength;
    if (!((glow.x + glow.y + glow.z) * strength > 0) ||
        (!bind_map(&pass, RST_MAP_EMISSIVE) && material->maps[RST_MAP_EMISSIVE].image)) {
        return RST_OK;
    }
    const float scale =
        strength * (blended && material->alpha_mode == RST_ALPHA_BLEND ? opacity : 1);
    pass.uniforms.color = (rst_vec4){glow.x * scale, glow.y * scale, glow.z * scale, 0};
    pass.state.blend = RST_BLEND_FACTORS;
    pass.state.source_factor = RST_FACTOR_ONE;
    pass.state.destination_factor = RST_FACTOR_INVERSE_SOURCE_COLOR;
    pass.state.depth = RST_DEPTH_TEST_ONLY;
    pass.state.depth_compare = blended ? RST_COMPARE_DEFAULT : RST_COMPARE_EQUAL;
    return record_sides(pass);
}

static rst_result record_item(rst_palette_style *style, const rst_scene_pass *scene,
                              const rst_draw_item *item, float point_size)
{
    item_pass pass = {
        .style = style,
        .view = scene->view,
        .item = item,
        .mesh = rst_pass_mesh(scene->view, scene->kind, item),
        .material = item->material,
        .state = {.blend = RST_BLEND_OFF, .point_size = point_size},
        .uniforms = {.to_key_light = scene->lighting->softboxes[0],
                     .to_fill_light = scene->lighting->softboxes[1]},
    };
    const rst_model_material *material = pass.material;
    const float transmission = material->unlit ? 0 : RST_CLAMP(material->transmission, 0, 1);
    const float opacity = (material->alpha_mode == RST_ALPHA_OPAQUE ? 1 : material->base_color.w) *
                          (1 - GLASS_CLARITY * transmission);
    bool blended = false;
    RST_TRY(rst_stack_load(rst_view_object(style->target.view), &item->normalized));
    RST_TRY(record_base_color(pass, opacity, &blended));
    return record_emission(pass, opacity, blended);
}

static rst_result record_scene(rst_palette_style *style, const rst_color_desc *color,
                               float point_size)
{
    const rst_draw_list *list = color->pass.view->list;
    rst_render_target *target = &style->target;
    for (size_t i = 0; target->sees_scene && i < list->item_count; i++) {
        if (rst_item_in_frustum(target->view, &list->items[i])) {
            RST_TRY(record_item(style, &color->pass, &list->items[i], point_size));
        }
    }
    return color->ground ? rst_ground_shadow_draw(list->ctx, color->ground, target) : RST_OK;
}

/* The same view, in pixels `scale` times as large. */
static rst_scene_view coarsen(rst_scene_view view, int32_t scale)
{
    rst_frame_camera *camera = &view.camera;
    camera->width = (camera->width + scale - 1) / scale;
    camera->height = (camera->height + scale - 1) / scale;
    camera->fx /= scale;
    camera->fy /= scale;
    camera->cx /= scale;
    camera->cy /= scale;
    camera->skew /= scale;
    return view;
}

rst_result rst_palette_style_draw(rst_palette_style *style, const rst_color_desc *color, bool icon)
{
    const rst_scene_view *view = color->pass.view;
    const int32_t scale = icon ? rst_palette_icon_scale(&view->camera) : 1;
    const rst_scene_view coarse = coarsen(*view, scale);
    rst_target_desc desc = {.samples = 1, .palette = true};
    if (!icon) {
        desc.samples = color->samples;
        desc.background = color->background;
        desc.pixels = color->pixels;
    }
    rst_arena_reset(&style->uniforms);
    RST_TRY(rst_target_begin(&style->target, &coarse, &desc));
    RST_TRY(rst_target_end(&style->target,
                           record_scene(style, color, rst_point_size(view) / (float)scale)));
    if (icon) {
        RST_TRY(style->palette ? RST_OK : rst_palette_create(view->list->ctx, &style->palette));
        rst_palette_finish_icon(style->palette, style->target.pixels.data, color);
    }
    return RST_OK;
}

void rst_palette_style_release(const rst_context *ctx, rst_palette_style *style)
{
    rst_target_release(ctx, &style->target);
    for (int i = 0; i < 4; i++) {
        rst_material_destroy(style->chains[i / 2][i % 2]);
    }
    rst_arena_free(ctx, &style->uniforms);
    rst_palette_destroy(style->palette);
}
