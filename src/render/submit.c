/* Records the draws of all items. Those that look alike share a state, so they shade together. */
#include "render/variants.h"

/* Above this, facets are smaller than pixels or differ too little to be seen. */
#define MOST_TRIANGLES_TO_SMOOTH 200000

static bool skips(rst_pass_kind pass, const rst_draw_item *item)
{
    bool triangles = item->geometry->topology == RST_MODEL_TRIANGLES;
    return (pass == RST_PASS_EDGES && !triangles) ||
           (pass == RST_PASS_SHADOW && item->instance->material->transmission > 0.5f);
}

/* Pixel shaders find a triangle's own normal by themselves; the palette style has none. */
static bool uses_generated_normals(const rst_renderer *renderer, rst_pass_kind pass,
                                   const rst_draw_item *item)
{
    const rst_geometry *geometry = item->geometry;
    if (geometry->shape.normals || geometry->topology != RST_MODEL_TRIANGLES) {
        return false;
    }
    if (pass == RST_PASS_CLASSIC &&
        (renderer->shot.style == RST_STYLE_PALETTE || item->instance->material->unlit)) {
        return !item->instance->material->unlit;
    }
    size_t pixels = (size_t)renderer->camera.width * renderer->camera.height;
    size_t triangles = rst_mesh_corners(&geometry->shape) / 3;
    return (pass == RST_PASS_PBR || pass == RST_PASS_CLASSIC || pass == RST_PASS_NORMALS) &&
           !rst_draw_list_is_faceted(&renderer->list) &&
           triangles <= RST_MAX(pixels / 2, MOST_TRIANGLES_TO_SMOOTH);
}

const rst_mesh_view *rst_pass_shape(const rst_renderer *renderer, rst_pass_kind pass,
                                    const rst_draw_item *item)
{
    const rst_geometry *geometry = item->geometry;
    return uses_generated_normals(renderer, pass, item) ? &geometry->generated : &geometry->shape;
}

/* How long one unit of the scene may appear. It goes by the scene's middle, so that it holds still
 * on a turntable. */
static double pixels_per_unit(const rst_renderer *renderer)
{
    const rst_viewpoint *camera = &renderer->camera;
    double focal_length = RST_MAX(camera->fx, camera->fy);
    if (camera->orthographic) {
        return 1.2 * focal_length * renderer->list.radius;
    }
    double depth = dvec3_dot(rst_draw_list_normalize(&renderer->list, camera->eye), camera->back);
    return depth > 1.5 ? focal_length / (depth - 0.6) : INFINITY;
}

static double largest_scale(const rst_mat4 *matrix)
{
    double squared = 0;
    for (int axis = 0; axis < 3; axis++) {
        squared =
            RST_MAX(squared, dvec3_dot(rst_mat4_axis(matrix, axis), rst_mat4_axis(matrix, axis)));
    }
    return sqrt(squared);
}

void rst_pass_request(rst_renderer *renderer, rst_pass_kind pass)
{
    const double zoom = pixels_per_unit(renderer);
    for (size_t i = 0; i < renderer->list.item_count; i++) {
        const rst_draw_item *item = &renderer->list.items[i];
        const rst_model_material *material = item->instance->material;
        rst_geometry *geometry = item->geometry;
        geometry->wants_normals |= uses_generated_normals(renderer, pass, item);
        for (int kind = 0; kind < RST_MAP_COUNT; kind++) {
            int set = material->maps[kind].uv_set;
            if (rst_pass_samples(pass, material, kind) && geometry->shape.uvs[set]) {
                /* A cut-out keeps all its texels, so that all outputs agree on its outline. */
                bool cuts = kind == RST_MAP_BASE_COLOR &&
                            rst_pass_samples(RST_PASS_SURFACE, material, kind);
                double scale = cuts ? INFINITY : largest_scale(&item->object);
                rst_textures_request(&renderer->textures, material, kind,
                                     zoom * scale * geometry->uv_lengths[set],
                                     cuts ? INFINITY : scale * scale * geometry->area);
            }
        }
    }
}

static const rst_material_variant *
find_variant(rst_renderer *renderer, const rst_model_material *material, rst_variant_key key)
{
    const rst_model *model = renderer->model;
    bool is_default = material == rst_model_default_material();
    rst_material_variant **list =
        &renderer
             ->variants[is_default ? model->material_count : (size_t)(material - model->materials)];
    for (const rst_material_variant *variant = *list; variant; variant = variant->next) {
        if (memcmp(&variant->key, &key, sizeof key) == 0) {
            return variant;
        }
    }
    rst_material_variant *variant =
        rst_arena_alloc(renderer->ctx, &renderer->variant_memory, sizeof *variant);
    if (variant) {
        *variant = (rst_material_variant){.key = key, .next = *list};
        rst_variant_compile(renderer, material, variant);
        *list = variant;
    }
    return variant;
}

static rst_result find_chain(rst_renderer *renderer, const rst_material_variant *variant,
                             rst_material **out)
{
    const size_t quads = ((size_t)variant->uniforms.varyings + 3) / 4;
    const bool sorted = variant->uniforms.blended && variant->key.pass != RST_PASS_EDGES;
    rst_material **chain = &renderer->chains[(quads * 3 + (size_t)variant->uv_count) * 2 + sorted];
    if (!*chain) {
        const rst_layer varyings = {
            .name = "scene varyings",
            .provides = RST_ROLE_VARYINGS,
            .output_size = quads * sizeof(rst_vec4),
            .streams = {[RST_STREAM_UNIFORMS] = {"uniforms", sizeof(rst_material_uniforms), true},
                        [RST_STREAM_SHAPE] = {"shape", sizeof(rst_mesh_view), true}},
            .run = RST_SELECT_KERNELS(rst_scene_vertices, rst_context_isa(renderer->ctx))
                       ->make_varyings,
            .works_on_ranges = true,
        };
        rst_material_desc desc = {.layers = {{RST_LAYER_COORDS}}};
        rst_layer_desc *layer = desc.layers + 1;
        for (int stage = 0; stage < variant->uv_count; stage++) {
            *layer++ = (rst_layer_desc){RST_LAYER_UV, .stage = stage};
        }
        if (quads) {
            *layer++ = (rst_layer_desc){.custom = &varyings};
        }
        if (sorted) {
            *layer++ = (rst_layer_desc){RST_LAYER_SORT};
        }
        layer->type = RST_LAYER_DRAW;
        RST_TRY(rst_material_create(renderer->ctx, &desc, chain));
    }
    *out = *chain;
    return RST_OK;
}

static rst_result record(rst_renderer *renderer, rst_view *view,
                         const rst_material_variant *variant, const rst_mesh_view *shape,
                         uint32_t id)
{
    static const rst_primitive primitives[] = {[RST_MODEL_TRIANGLES] = RST_TRIANGLES,
                                               [RST_MODEL_LINES] = RST_LINES,
                                               [RST_MODEL_POINTS] = RST_POINTS};
    rst_material *chain;
    RST_TRY(find_chain(renderer, variant, &chain));
    rst_draw draw = {
        .primitive = primitives[variant->key.topology],
        .vertex_count = shape->vertex_count,
        .streams = {{shape->positions, shape->vertex_count}},
        .indices32 = shape->indices,
        .index_count = shape->indices ? shape->index_count : 0,
        .id = id,
    };
    rst_stream *stream = draw.streams + 1;
    for (int i = 0; i < variant->uv_count; i++) {
        *stream++ = (rst_stream){shape->uvs[variant->uv_sets[i]], shape->vertex_count};
    }
    if (variant->uniforms.varyings) {
        stream[RST_STREAM_UNIFORMS] = (rst_stream){&variant->uniforms, 1};
        stream[RST_STREAM_SHAPE] = (rst_stream){shape, 1};
    }
    RST_TRY(rst_view_set_state(view, &variant->state));
    return rst_view_draw(view, chain, &draw);
}

/* Draws the variant of a key, and the further ones that it asks for. */
static rst_result draw_item(rst_renderer *renderer, rst_view *view, const rst_draw_item *item,
                            const rst_mesh_view *shape, rst_variant_key key)
{
    const rst_material_variant *variant = find_variant(renderer, item->instance->material, key);
    if (!variant) {
        return rst_out_of_memory(renderer->ctx);
    }
    if (variant->wants_solid && !key.solid) {
        rst_variant_key solid = key;
        solid.solid = true;
        RST_TRY(draw_item(renderer, view, item, shape, solid));
    }
    if (variant->wants_back && !key.back && !key.solid) {
        key.back = true;
        RST_TRY(draw_item(renderer, view, item, shape, key));
    }
    return record(renderer, view, variant, shape, (uint32_t)item->instance->object + 1);
}

bool rst_item_in_frustum(rst_view *view, const rst_draw_item *item)
{
    const rst_geometry *geometry = item->geometry;
    if (geometry->topology == RST_MODEL_POINTS) {
        return true; /* a dot is wider than its position */
    }
    const rst_mat4 *object = &item->object;
    const dvec3 x = dvec3_scale(rst_mat4_axis(object, 0), geometry->half.x);
    const dvec3 y = dvec3_scale(rst_mat4_axis(object, 1), geometry->half.y);
    const dvec3 z = dvec3_scale(rst_mat4_axis(object, 2), geometry->half.z);
    const double shear = fabs(dvec3_dot(x, y)) + fabs(dvec3_dot(y, z)) + fabs(dvec3_dot(z, x));
    double radius = 1.001 * sqrt(dvec3_dot(x, x) + dvec3_dot(y, y) + dvec3_dot(z, z) + 2 * shear);
    dvec3 middle = rst_mat4_place(object, dvec3_round(geometry->middle));
    return rst_view_sees_sphere(view, dvec3_round(middle), (float)radius);
}

rst_result rst_pass_draw(rst_renderer *renderer, rst_pass_kind pass, rst_render_target *target)
{
    for (size_t i = 0; target->sees_scene && i < renderer->list.item_count; i++) {
        const rst_draw_item *item = &renderer->list.items[i];
        if (skips(pass, item) || !rst_item_in_frustum(target->view, item)) {
            continue;
        }
        const rst_geometry *geometry = item->geometry;
        const rst_mesh_view *shape = rst_pass_shape(renderer, pass, item);
        const rst_variant_key key = {
            .pass = (uint8_t)pass,
            .topology = (uint8_t)geometry->topology,
            .normals = shape->normals != NULL,
            .tangents = shape->tangents != NULL,
            .colors = shape->colors && pass != RST_PASS_CLAY && pass != RST_PASS_EDGES,
            .uvs = {shape->uvs[0] != NULL, shape->uvs[1] != NULL},
            .mirrored = item->instance->mirrored,
            .inverted = geometry->normal_sign < 0,
        };
        RST_TRY(rst_stack_load(rst_view_object(target->view), &item->object));
        RST_TRY(draw_item(renderer, target->view, item, shape, key));
    }
    return RST_OK;
}
