/* Records the draw list on the palette device. It has one texture stage and no shaders, so a
 * material takes several passes, as in its day: solid parts, translucent parts, then emission
 * and the colour that it reflects. */
#include "render/styles/palette.h"

#include <rastrum/palette_device.h>

#define SHAPELESS_LIGHT 0.8f /* for points and lines with neither normals nor colours */

enum {
    SOLID_ALPHA = 252 /* from here up, a blended material hides what is behind it */
};

/* One pass over one item. */
typedef struct item_pass {
    rst_view *target;
    const rst_scene_view *view;
    const rst_draw_item *item;
    const rst_mesh_view *mesh;
    const rst_model_material *material;
    const rst_vec2 *uvs;
    rst_state state;
    palette_uniforms uniforms;
} item_pass;

static rst_result record(const item_pass *pass, rst_cull cull)
{
    const palette_uniforms *uniforms = &pass->uniforms;
    const rst_mesh_view *mesh = pass->mesh;
    const rst_vertex_array optional[] = {
        {RST_ATTRIBUTE_LINEAR_COLOR, RST_FLOAT, 4, uniforms->has_colors ? mesh->colors : NULL},
        {RST_ATTRIBUTE_NORMAL, RST_FLOAT, 3, uniforms->has_normals ? mesh->normals : NULL},
        {RST_ATTRIBUTE_UV0, RST_FLOAT, 2, uniforms->has_uvs ? pass->uvs : NULL},
    };
    rst_vertex_array arrays[1 + RST_COUNT(optional)] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, mesh->positions}};
    rst_vertex_shader shader = {
        RST_SELECT_KERNELS(rst_palette_vertices, rst_context_isa(pass->view->list->ctx))->varyings,
        .outputs =
            RST_WRITES_DIFFUSE | RST_WRITES_SPECULAR | (uniforms->has_uvs ? RST_WRITES_UV0 : 0)};
    rst_array_draw draw = rst_mesh_draw(mesh, pass->item->geometry->topology);
    draw.array_count = 1;
    for (size_t i = 0; i < RST_COUNT(optional); i++) {
        if (optional[i].data) {
            arrays[draw.array_count++] = optional[i];
            shader.inputs |= 1u << optional[i].attribute;
        }
    }
    const rst_mat4 matrix = rst_clip_matrix(pass->view, &pass->item->world);
    draw.arrays = arrays;
    draw.matrix = &matrix;
    draw.shader = &shader;
    draw.uniforms = uniforms;
    draw.uniform_size = sizeof *uniforms;
    draw.sort =
        pass->state.blend != RST_BLEND_OFF && pass->state.depth_compare != RST_COMPARE_EQUAL;
    rst_state state = pass->state;
    state.cull = cull;
    RST_TRY(rst_view_set_state(pass->target, &state));
    return rst_view_draw_arrays(pass->target, &draw);
}

/* Light belongs to vertices, so the back of a lit face takes a draw of its own. */
static rst_result record_sides(item_pass pass)
{
    const rst_geometry *geometry = pass.item->geometry;
    const bool mirrored = pass.item->mirrored;
    const bool both = geometry->topology == RST_MODEL_TRIANGLES &&
                      (pass.material->double_sided || pass.view->two_sided);
    if (both && !pass.uniforms.has_normals) {
        return record(&pass, RST_CULL_NONE);
    }
    for (int back = both; back >= 0; back--) {
        pass.uniforms.normal_matrix = rst_normal_matrix(
            &pass.item->world, back ? -geometry->normal_sign : geometry->normal_sign);
        RST_TRY(record(&pass, mirrored != back ? RST_CULL_COUNTERCLOCKWISE : RST_CULL_CLOCKWISE));
    }
    return RST_OK;
}

/* False if the material has no such map, or it cannot be used. */
static bool bind_map(item_pass *pass, rst_property property)
{
    static const float identity[6] = {1, 0, 0, 1, 0, 0};
    if (!(rst_sampled_maps(RST_PASS_PALETTE, 0, pass->item) >> property & 1)) {
        return false;
    }
    const rst_map_binding map = rst_bind_map(pass->view, pass->item, property);
    pass->uvs = pass->mesh->uvs[map.uv];
    pass->uniforms.has_uvs = map.texture != NULL;
    memcpy(pass->uniforms.uv_transform, map.transform ? map.transform : identity, sizeof identity);
    pass->state.stages[0] = (rst_stage){.texture = map.texture, .sampler = map.sampler};
    return map.texture != NULL;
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
    const bool textured = bind_map(&pass, RST_PROPERTY_BASE_COLOR);
    if (material->alpha_mode == RST_ALPHA_OPAQUE) {
        pass.state.stages[0].alpha = RST_STAGE_ALPHA_KEEP;
    }
    pass.uniforms.has_colors = rst_item_colors(pass.item, pass.mesh) != NULL;
    pass.uniforms.has_normals = lit && pass.mesh->normals;
    pass.uniforms.color = material->base_color;
    pass.uniforms.color.w = opacity;
    pass.uniforms.uses_vertex_alpha = material->alpha_mode != RST_ALPHA_OPAQUE;
    pass.uniforms.constant_light = pass.uniforms.has_colors ? 1 : SHAPELESS_LIGHT;
    pass.state.fog.mode = lit ? RST_FOG_VERTEX : RST_FOG_OFF;

    const bool is_glass = lit && material->transmission > 0;
    if (material->alpha_mode == RST_ALPHA_MASK) {
        const float kept =
            is_glass ? 1 - RST_GLASS_CLARITY * RST_MIN(material->transmission, 1) : 1;
        set_alpha_test(&pass.state, RST_COMPARE_GREATER_EQUAL,
                       255 * kept *
                           (rst_surface_test(pass.item).is_coverage ? 0.5f * material->base_color.w
                                                                    : material->alpha_cutoff));
    }
    const bool fades = material->alpha_mode == RST_ALPHA_BLEND;
    const bool alpha_varies =
        pass.uniforms.has_colors || (textured && !material->maps[RST_MAP_BASE_COLOR].image->opaque);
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
static rst_result record_added(item_pass pass, rst_property property, rst_vec3 color, float scale,
                               bool blended)
{
    const rst_model_map *map = &pass.material->maps[rst_property_describe(property)->map];
    if (pass.material->unlit || !((color.x + color.y + color.z) * scale > 0) ||
        (!bind_map(&pass, property) && map->image)) {
        return RST_OK;
    }
    pass.uniforms.color = (rst_vec4){color.x * scale, color.y * scale, color.z * scale, 0};
    pass.state.blend = RST_BLEND_FACTORS;
    pass.state.source_factor = RST_FACTOR_ONE;
    pass.state.destination_factor = RST_FACTOR_INVERSE_SOURCE_COLOR;
    pass.state.depth = RST_DEPTH_TEST_ONLY;
    pass.state.depth_compare = blended ? RST_NEARER_WINS : RST_COMPARE_EQUAL;
    return record_sides(pass);
}

static rst_result record_item(rst_view *target, const rst_scene_pass *scene,
                              const rst_draw_item *item)
{
    item_pass pass = {
        .target = target,
        .view = scene->view,
        .item = item,
        .mesh = rst_pass_mesh(scene, item),
        .material = item->material,
        .state = {.blend = RST_BLEND_OFF,
                  .depth_compare = RST_NEARER_WINS,
                  .point_size = rst_point_size(scene->view)},
        .uniforms = {.to_key_light = scene->lighting->environment.softboxes[0],
                     .to_fill_light = scene->lighting->environment.softboxes[1]},
    };
    const rst_model_material *material = pass.material;
    const float transmission = material->unlit ? 0 : RST_CLAMP(material->transmission, 0, 1);
    const float opacity = (material->alpha_mode == RST_ALPHA_OPAQUE ? 1 : material->base_color.w) *
                          (1 - RST_GLASS_CLARITY * transmission);
    bool blended = false;
    RST_TRY(record_base_color(pass, opacity, &blended));
    const float shown = blended && material->alpha_mode == RST_ALPHA_BLEND ? opacity : 1;
    RST_TRY(record_added(pass, RST_PROPERTY_EMISSIVE, material->emissive,
                         shown * material->emissive_strength, blended));
    pass.uniforms.has_normals = pass.mesh->normals != NULL;
    pass.uniforms.constant_light = 1;
    pass.state.fog.mode = RST_FOG_VERTEX;
    const float reflectance = rst_material_reflects_color(material)
                                  ? rst_material_reflectance(material) * material->specular
                                  : 0;
    return record_added(pass, RST_PROPERTY_SPECULAR_COLOR, material->specular_color,
                        shown * reflectance, blended);
}

static rst_result record_scene(const rst_scene_pass *pass, const rst_ground_shadow *ground,
                               rst_view *target)
{
    const rst_draw_list *list = pass->view->list;
    for (size_t i = 0; i < list->item_count; i++) {
        if (rst_scene_view_sees(pass->view, &list->items[i])) {
            RST_TRY(record_item(target, pass, &list->items[i]));
        }
    }
    return ground ? rst_ground_shadow_draw(ground, pass->view, 0, target) : RST_OK;
}

static rst_result configure(rst_context *ctx, rst_palette_style *style, const rst_raster_desc *size)
{
    if (style->target.device && size->width == style->size.width &&
        size->height == style->size.height && size->samples == style->size.samples) {
        return rst_palette_device_set_pixels(style->target.device, size->pixels);
    }
    rst_target_release(&style->target);
    style->size = *size;
    const rst_palette_device_desc desc = {size->width, size->height, size->pixels,
                                          .samples = size->samples, .transient = true};
    return rst_palette_device_create(ctx, &desc, &style->target.device);
}

static rst_result draw(rst_palette_style *style, const rst_color_desc *color)
{
    RST_TRY(configure(color->pass.view->list->ctx, style, &color->target));
    RST_TRY(rst_target_begin(&style->target, (rst_viewport){0}, color->background));
    return rst_target_end(&style->target,
                          record_scene(&color->pass, color->ground, style->target.view));
}

rst_result rst_palette_style_draw(rst_palette_style *style, const rst_color_desc *color, bool icon)
{
    if (!icon) {
        return draw(style, color);
    }
    const rst_scene_view *view = color->pass.view;
    rst_context *ctx = view->list->ctx;
    const rst_scene_view whole =
        rst_scene_view_crop(view, -view->left, -view->top, view->whole_width, view->whole_height);
    const int32_t scale = rst_palette_icon_scale(view);
    const int32_t width = (view->whole_width + scale - 1) / scale,
                  height = (view->whole_height + scale - 1) / scale;
    if (!rst_buffer_reserve(ctx, &style->icon, 4 * (size_t)width * height)) {
        return rst_out_of_memory(ctx);
    }
    const rst_scene_view coarse = rst_scene_view_resample(&whole, 1.0 / scale, width, height, 0);
    const rst_color_desc small = {{RST_PASS_PALETTE, &coarse, color->pass.lighting},
                                  {width, height, style->icon.data, .samples = 1}};
    RST_TRY(draw(style, &small));
    RST_TRY(style->palette ? RST_OK : rst_palette_create(ctx, &style->palette));
    rst_palette_finish_icon(style->palette, style->icon.data, color);
    return RST_OK;
}

void rst_palette_style_release(const rst_context *ctx, rst_palette_style *style)
{
    rst_target_release(&style->target);
    rst_buffer_free(ctx, &style->icon);
    rst_palette_destroy(style->palette);
}
