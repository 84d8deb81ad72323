/* Records the draws of all items. Those that look alike share a state, so they shade together. */
#include "render/variants.h"

/* Thin, pale glass hardly dims the environment. It is left out of the ambient occlusion, so that
 * what lies behind it gets some. */
static bool is_window(const rst_model_material *material)
{
    const rst_vec4 color = material->base_color;
    return !(material->thickness > 0) && !material->maps[RST_MAP_TRANSMISSION].image &&
           RST_MIN(RST_MIN(color.x, color.y), color.z) > 0.7f;
}

static bool skips(const rst_scene_pass *pass, const rst_draw_item *item)
{
    const bool triangles = item->geometry->topology == RST_MODEL_TRIANGLES;
    const bool clear = rst_item_is_glass(item) && item->material->transmission > 0.5f;
    if (item->instance->part->splats) { /* they have their own pass; their centres cast shadows */
        return pass->kind != RST_PASS_SHADOW;
    }
    if (pass->without_blended || pass->only_blended) {
        return rst_item_is_blended(item) != pass->only_blended;
    }
    switch (pass->kind) {
    case RST_PASS_PBR:
        return pass->without_glass && rst_item_is_glass(item);
    case RST_PASS_WIRES:
        return !triangles;
    case RST_PASS_OCCLUDERS:
    case RST_PASS_BACK_FACES:
        return !triangles || (clear && is_window(item->material));
    case RST_PASS_SHADOW:
        return clear;
    case RST_PASS_GLASS:
        return !rst_item_is_glass(item);
    default:
        return false;
    }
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
    /* Depths alone do not depend on an opaque material, so one variant serves all. */
    const bool bare = pass->kind >= RST_PASS_GBUFFER && !pass->gbuffer &&
                      item->material->alpha_mode == RST_ALPHA_OPAQUE;
    const rst_model_material *material =
        bare && !item->material->double_sided ? NULL : item->material;
    const size_t place = (uintptr_t)material / sizeof *material;
    rst_material_variant **bucket = (rst_material_variant **)submitter->buckets.data +
                                    place % (submitter->buckets.size / sizeof(void *));
    for (const rst_material_variant *variant = *bucket; variant; variant = variant->next) {
        if (variant->material == material && memcmp(&variant->key, &key, sizeof key) == 0) {
            return variant;
        }
    }
    rst_material_variant *variant =
        rst_arena_alloc(submitter->ctx, &submitter->pass_arena, sizeof *variant);
    if (variant) {
        *variant = (rst_material_variant){material, key, *bucket};
        rst_variant_compile(pass, item, variant);
        *bucket = variant;
    }
    return variant;
}

rst_array_draw rst_mesh_draw(const rst_mesh_view *mesh, rst_model_topology topology)
{
    static const rst_primitive primitives[] = {[RST_MODEL_TRIANGLES] = RST_TRIANGLES,
                                               [RST_MODEL_LINES] = RST_LINES,
                                               [RST_MODEL_POINTS] = RST_POINTS};
    if (mesh->prepared) {
        return (rst_array_draw){RST_TRIANGLES, mesh->vertex_count, .prepared = mesh->prepared};
    }
    return (rst_array_draw){.primitive = primitives[topology],
                            .vertex_count = mesh->vertex_count,
                            .indices = mesh->indices,
                            .index_size = sizeof *mesh->indices,
                            .index_count = mesh->indices ? mesh->index_count : 0};
}

/* The columns, scaled alike so that a unit vector stays within the range of floats. */
static rst_mat4 scaled_columns(const dvec3 columns[3], double sign)
{
    double squares = 0;
    for (int i = 0; i < 3; i++) {
        squares += dvec3_dot(columns[i], columns[i]);
    }
    const double scale = squares > 0 ? sign / sqrt(squares) : 0;
    rst_mat4 result = {{0}};
    for (int i = 0; i < 3; i++) {
        const rst_vec3 column = dvec3_round(dvec3_scale(columns[i], scale));
        memcpy(&result.m[4 * i], &column, sizeof column);
    }
    return result;
}

/* The cofactors are the inverse transpose times the determinant. */
rst_mat4 rst_normal_matrix(const rst_affine *world, float sign)
{
    dvec3 cofactors[3];
    for (int i = 0; i < 3; i++) {
        cofactors[i] =
            dvec3_cross(rst_affine_axis(world, (i + 1) % 3), rst_affine_axis(world, (i + 2) % 3));
    }
    return scaled_columns(cofactors, rst_affine_determinant(world) < 0 ? -sign : sign);
}

static const rst_vec3 *find_previous(const rst_scene_pass *pass, const rst_draw_item *item,
                                     rst_mat4 *matrix)
{
    rst_affine world;
    const rst_vec3 *positions = rst_item_previous(pass->view->list, item, &world);
    *matrix = rst_clip_matrix(pass->previous, &world);
    return positions;
}

static void fill_item_uniforms(const rst_scene_pass *pass, const rst_draw_item *item,
                               rst_item_uniforms *uniforms)
{
    const rst_affine *world = &item->world;
    uniforms->positions = rst_shading_matrix(pass->view, world);
    uniforms->normals = rst_normal_matrix(world, uniforms->material->normal_sign);
    if (uniforms->material->tangent >= 0 || uniforms->material->scale >= 0) {
        const dvec3 axes[3] = {rst_affine_axis(world, 0), rst_affine_axis(world, 1),
                               rst_affine_axis(world, 2)};
        uniforms->tangents = scaled_columns(axes, 1);
        uniforms->handedness = rst_affine_determinant(world) < 0 ? -1 : 1;
        uniforms->scale = (float)(rst_affine_mean_scale(world) / pass->view->unit);
    }
}

static rst_result record(const rst_scene_pass *pass, rst_view *target, const rst_draw_item *item,
                         const rst_mesh_view *mesh, const rst_material_variant *variant)
{
    const rst_mat4 matrix = rst_clip_matrix(pass->view, &item->world);
    rst_item_uniforms uniforms = {&variant->uniforms, .current = matrix};
    const rst_vertex_array optional[] = {
        {RST_ATTRIBUTE_NORMAL, RST_FLOAT, 3, mesh->normals},
        {RST_ATTRIBUTE_TANGENT, RST_FLOAT, 4, mesh->tangents},
        {RST_ATTRIBUTE_LINEAR_COLOR, RST_FLOAT, 4, mesh->colors},
        {RST_ATTRIBUTE_PREVIOUS_POSITION, RST_FLOAT, 3,
         pass->previous ? find_previous(pass, item, &uniforms.previous) : NULL},
    };
    rst_vertex_array arrays[3 + RST_COUNT(optional)] = {
        {RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, mesh->positions}};
    size_t count = 1;
    for (int i = 0; i < variant->uv_count; i++) {
        arrays[count++] =
            (rst_vertex_array){RST_ATTRIBUTE_UV0 + i, RST_FLOAT, 2, mesh->uvs[variant->uv_sets[i]]};
    }
    for (size_t i = 0; i < RST_COUNT(optional); i++) {
        arrays[count] = optional[i];
        count += variant->vertex_shader.inputs >> optional[i].attribute & 1;
    }
    rst_array_draw draw = rst_mesh_draw(mesh, item->geometry->topology);
    draw.arrays = arrays;
    draw.array_count = count;
    draw.matrix = &matrix;
    draw.id = pass->numbers_items ? (uint32_t)(item - pass->view->list->items) + 1 : item->id;
    if (variant->uniforms.varyings) {
        fill_item_uniforms(pass, item, &uniforms);
        draw.shader = &variant->vertex_shader;
        draw.uniforms = &uniforms;
        draw.uniform_size = sizeof uniforms;
    }
    RST_TRY(rst_view_set_state(target, &variant->state));
    return rst_view_draw_arrays(target, &draw);
}

static rst_result submit_item(rst_submitter *submitter, const rst_scene_pass *pass,
                              rst_view *target, const rst_draw_item *item)
{
    const rst_mesh_view *mesh = rst_pass_mesh(pass, item);
    rst_variant_key key = {
        .topology = (uint8_t)item->geometry->topology,
        .normals = mesh->normals != NULL,
        .tangents = mesh->tangents != NULL,
        .colors = rst_item_colors(item, mesh) && pass->kind != RST_PASS_CLAY &&
                  pass->kind != RST_PASS_WIRES,
        .uvs = {mesh->uvs[0] != NULL, mesh->uvs[1] != NULL},
        .mirrored = item->mirrored,
        .inverted = item->geometry->normal_sign < 0,
    };
    for (;; key.back = true) {
        const rst_material_variant *variant = find_variant(submitter, pass, item, key);
        if (!variant) {
            return rst_out_of_memory(submitter->ctx);
        }
        RST_TRY(record(pass, target, item, mesh, variant));
        if (key.back || !variant->wants_back) {
            return RST_OK;
        }
    }
}

rst_result rst_submit(rst_submitter *submitter, const rst_scene_pass *pass, rst_view *target)
{
    const rst_draw_list *list = pass->view->list;
    RST_TRY(clear_variants(submitter, list->item_count));
    /* Lines and points come after the surfaces that they may lie on. */
    for (int thin = 0; thin <= (list->has.thin || list->has.splats); thin++) {
        for (size_t i = 0; i < list->item_count; i++) {
            const rst_draw_item *item = &list->items[i];
            if ((item->geometry->topology != RST_MODEL_TRIANGLES) == thin && !skips(pass, item) &&
                rst_scene_view_sees(pass->view, item)) {
                RST_TRY(submit_item(submitter, pass, target, item));
            }
        }
    }
    return RST_OK;
}

void *rst_pass_scratch(rst_submitter *submitter, uint64_t bytes)
{
    return rst_buffer_reserve_exactly(submitter->ctx, &submitter->scratch, RST_MAX(bytes, 1))
               ? submitter->scratch.data
               : NULL;
}

rst_result rst_begin_pass(rst_submitter *submitter, rst_viewport area, uint32_t background)
{
    rst_arena_reset(&submitter->pass_arena);
    return rst_target_begin(&submitter->target, area, background);
}

rst_result rst_draw_pass(rst_submitter *submitter, const rst_scene_pass *pass)
{
    rst_render_target *target = &submitter->target;
    RST_TRY(rst_begin_pass(submitter, (rst_viewport){0}, 0));
    return rst_target_end(target, rst_submit(submitter, pass, target->view));
}

void rst_submitter_release(rst_submitter *submitter)
{
    rst_target_release(&submitter->target);
    rst_arena_free(submitter->ctx, &submitter->arena);
    rst_arena_free(submitter->ctx, &submitter->pass_arena);
    rst_buffer_free(submitter->ctx, &submitter->scratch);
    rst_buffer_free(submitter->ctx, &submitter->buckets);
}
