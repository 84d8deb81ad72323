/* Records the draws of all items. Those that look alike share a state, so they shade together. */
#include "render/variants.h"

static bool skips(rst_pass_kind pass, const rst_draw_item *item)
{
    bool triangles = item->geometry->topology == RST_MODEL_TRIANGLES;
    return (pass == RST_PASS_EDGES && !triangles) ||
           (pass == RST_PASS_SHADOW && item->material->transmission > 0.5f);
}

/* Empties the table, with a bucket for each item. */
static rst_result clear_variants(rst_submitter *submitter, size_t items)
{
    const size_t bytes = (items + 1) * sizeof(void *);
    submitter->buckets.size = 0;
    if (!rst_buffer_push(submitter->ctx, &submitter->buckets, bytes)) {
        return rst_out_of_memory(submitter->ctx);
    }
    memset(submitter->buckets.data, 0, bytes);
    return RST_OK;
}

static const rst_material_variant *find_variant(rst_submitter *submitter,
                                                const rst_scene_pass *pass,
                                                const rst_draw_item *item, rst_variant_key key)
{
    const size_t place = (uintptr_t)item->material / sizeof *item->material;
    rst_material_variant **bucket = (rst_material_variant **)submitter->buckets.data +
                                    place % (submitter->buckets.size / sizeof(void *));
    for (const rst_material_variant *variant = *bucket; variant; variant = variant->next) {
        if (variant->material == item->material && memcmp(&variant->key, &key, sizeof key) == 0) {
            return variant;
        }
    }
    rst_material_variant *variant =
        rst_arena_alloc(submitter->ctx, &submitter->variants, sizeof *variant);
    if (variant) {
        *variant = (rst_material_variant){item->material, key, *bucket};
        rst_variant_compile(pass, &item->object->asset->textures, variant);
        *bucket = variant;
    }
    return variant;
}

static rst_result find_chain(rst_submitter *submitter, const rst_material_variant *variant,
                             rst_material **out)
{
    const size_t quads = ((size_t)variant->uniforms.varyings + 3) / 4;
    const bool sorted = variant->uniforms.blended && variant->state.fill == RST_FILL_SOLID;
    rst_material **chain = &submitter->chains[(quads * 3 + (size_t)variant->uv_count) * 2 + sorted];
    if (!*chain) {
        const rst_layer varyings = {
            .name = "scene varyings",
            .provides = RST_ROLE_VARYINGS,
            .output_size = quads * sizeof(rst_vec4),
            .streams = {[RST_STREAM_UNIFORMS] = {"uniforms", sizeof(rst_material_uniforms), true},
                        [RST_STREAM_MESH] = {"mesh", sizeof(rst_mesh_view), true}},
            .run = RST_SELECT_KERNELS(rst_scene_vertices, rst_context_isa(submitter->ctx))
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
        RST_TRY(rst_material_create(submitter->ctx, &desc, chain));
    }
    *out = *chain;
    return RST_OK;
}

static rst_result record(rst_submitter *submitter, rst_view *view,
                         const rst_material_variant *variant, const rst_mesh_view *mesh,
                         uint32_t id)
{
    static const rst_primitive primitives[] = {[RST_MODEL_TRIANGLES] = RST_TRIANGLES,
                                               [RST_MODEL_LINES] = RST_LINES,
                                               [RST_MODEL_POINTS] = RST_POINTS};
    rst_material *chain;
    RST_TRY(find_chain(submitter, variant, &chain));
    rst_draw draw = {
        .primitive = primitives[variant->key.topology],
        .vertex_count = mesh->vertex_count,
        .streams = {{mesh->positions, mesh->vertex_count}},
        .indices32 = mesh->indices,
        .index_count = mesh->indices ? mesh->index_count : 0,
        .id = id,
    };
    rst_stream *stream = draw.streams + 1;
    for (int i = 0; i < variant->uv_count; i++) {
        *stream++ = (rst_stream){mesh->uvs[variant->uv_sets[i]], mesh->vertex_count};
    }
    if (variant->uniforms.varyings) {
        stream[RST_STREAM_UNIFORMS] = (rst_stream){&variant->uniforms, 1};
        stream[RST_STREAM_MESH] = (rst_stream){mesh, 1};
    }
    RST_TRY(rst_view_set_state(view, &variant->state));
    return rst_view_draw(view, chain, &draw);
}

/* Draws the variant of a key, and the further ones that it asks for. */
static rst_result draw_item(rst_submitter *submitter, const rst_scene_pass *pass, rst_view *view,
                            const rst_draw_item *item, const rst_mesh_view *mesh,
                            rst_variant_key key)
{
    const rst_material_variant *variant = find_variant(submitter, pass, item, key);
    if (!variant) {
        return rst_out_of_memory(submitter->ctx);
    }
    if (variant->wants_solid && !key.solid) {
        rst_variant_key solid = key;
        solid.solid = true;
        RST_TRY(draw_item(submitter, pass, view, item, mesh, solid));
    }
    if (variant->wants_back && !key.back && !key.solid) {
        key.back = true;
        RST_TRY(draw_item(submitter, pass, view, item, mesh, key));
    }
    return record(submitter, view, variant, mesh, item->id);
}

bool rst_item_in_frustum(rst_view *view, const rst_draw_item *item)
{
    const rst_geometry *geometry = item->geometry;
    if (geometry->topology == RST_MODEL_POINTS) {
        return true; /* a dot is wider than its position */
    }
    const rst_affine object = rst_affine_from_mat4(&item->normalized);
    const dvec3 x = dvec3_scale(rst_affine_axis(&object, 0), geometry->half.x);
    const dvec3 y = dvec3_scale(rst_affine_axis(&object, 1), geometry->half.y);
    const dvec3 z = dvec3_scale(rst_affine_axis(&object, 2), geometry->half.z);
    const double shear = fabs(dvec3_dot(x, y)) + fabs(dvec3_dot(y, z)) + fabs(dvec3_dot(z, x));
    double radius = 1.001 * sqrt(dvec3_dot(x, x) + dvec3_dot(y, y) + dvec3_dot(z, z) + 2 * shear);
    dvec3 middle = rst_affine_point(&object, geometry->middle);
    return rst_view_sees_sphere(view, dvec3_round(middle), (float)radius);
}

rst_result rst_submit(rst_submitter *submitter, const rst_scene_pass *pass,
                      rst_render_target *target)
{
    const rst_draw_list *list = pass->view->list;
    RST_TRY(clear_variants(submitter, list->item_count));
    for (size_t i = 0; target->sees_scene && i < list->item_count; i++) {
        const rst_draw_item *item = &list->items[i];
        if (skips(pass->kind, item) || !rst_item_in_frustum(target->view, item)) {
            continue;
        }
        const rst_geometry *geometry = item->geometry;
        const rst_mesh_view *mesh = rst_pass_mesh(pass->view, pass->kind, item);
        const rst_variant_key key = {
            .topology = (uint8_t)geometry->topology,
            .overridden = (uint8_t)item->object->applied.fields,
            .normals = mesh->normals != NULL,
            .tangents = mesh->tangents != NULL,
            .colors = rst_item_colors(item, mesh) && pass->kind != RST_PASS_CLAY &&
                      pass->kind != RST_PASS_EDGES,
            .uvs = {mesh->uvs[0] != NULL, mesh->uvs[1] != NULL},
            .mirrored = item->mirrored,
            .inverted = geometry->normal_sign < 0,
        };
        RST_TRY(rst_stack_load(rst_view_object(target->view), &item->normalized));
        RST_TRY(draw_item(submitter, pass, target->view, item, mesh, key));
    }
    return RST_OK;
}

void rst_submitter_release(rst_submitter *submitter)
{
    for (size_t i = 0; i < RST_COUNT(submitter->chains); i++) {
        rst_material_destroy(submitter->chains[i]);
    }
    rst_arena_free(submitter->ctx, &submitter->variants);
    rst_buffer_free(submitter->ctx, &submitter->buckets);
}
