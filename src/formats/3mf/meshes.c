/* Makes a mesh of each 3MF object, with a part for each group of properties that it uses. */
#include "formats/3mf/3mf.h"
#include "formats/read/parts.h"
#include "formats/read/textures.h"

#include <stdlib.h>

static mf_resource *find_in_document(const mf_file *mf, const mf_resource *neighbour, uint32_t id)
{
    return rst_3mf_find(mf, mf_key_of((int64_t)(neighbour->key >> 32), id));
}

/* Leaves the properties with valid indices into colours or UVs, or with no group. */
static mf_properties resolve(const mf_file *mf, const mf_resource *object, mf_properties properties)
{
    const mf_resource *group = find_in_document(mf, object, properties.group);
    if (group && group->kind == MF_LAYERS) {
        const uint32_t *lowest = group->values.data;
        for (int k = 0; k < 3; k++) {
            bool held = properties.corners[k] < group->values.size / sizeof *lowest;
            properties.corners[k] = held ? lowest[properties.corners[k]] : MF_NONE;
        }
        properties.group = group->link;
        group = find_in_document(mf, object, properties.group);
    }
    size_t count = 0;
    if (group && (group->kind == MF_COLORS || group->kind == MF_UVS)) {
        count = group->values.size / (group->kind == MF_UVS ? sizeof(rst_vec2) : sizeof(rst_vec4));
    }
    bool valid = RST_MAX(RST_MAX(properties.corners[0], properties.corners[1]),
                         properties.corners[2]) < count;
    return valid ? properties : (mf_properties){MF_NONE, .triangle = properties.triangle};
}

static int compare_by_group(const void *a, const void *b)
{
    uint64_t first =
        (uint64_t)((const mf_properties *)a)->group << 32 | ((const mf_properties *)a)->triangle;
    uint64_t second =
        (uint64_t)((const mf_properties *)b)->group << 32 | ((const mf_properties *)b)->triangle;
    return (first > second) - (first < second);
}

/* Replaces the object's list of properties by one for each visible triangle, sorted by group. */
static rst_result assign_properties(const mf_file *mf, mf_resource *object, size_t *parts)
{
    const uint32_t *indices = object->indices.data;
    size_t triangles = object->hidden ? 0 : object->indices.size / (3 * sizeof *indices);
    mf_properties *all = rst_alloc(mf->reader->ctx, triangles, sizeof *all);
    RST_NEED(mf->reader, all);
    const mf_properties *own = object->triangle_properties.data;
    size_t own_count = object->triangle_properties.size / sizeof *own;
    mf_properties usual = resolve(mf, object, object->properties);
    size_t count = 0;
    for (size_t i = 0, next = 0; i < triangles; i++) {
        bool has_own = next < own_count && own[next].triangle == i;
        all[count] = has_own ? resolve(mf, object, own[next++]) : usual;
        all[count].triangle = (uint32_t)i;
        count += indices[3 * i] != MF_NONE;
    }
    if (own_count) {
        qsort(all, count, sizeof *all, compare_by_group);
    }
    for (size_t i = 0; i < count; i++) {
        *parts += !i || all[i].group != all[i - 1].group;
    }
    rst_buffer_free(mf->reader->ctx, &object->triangle_properties);
    object->triangle_properties = (rst_buffer){all, count * sizeof *all, triangles * sizeof *all};
    return RST_OK;
}

static rst_result use_texture(const mf_file *mf, const mf_resource *group, rst_model_map *map)
{
    mf_resource *texture = find_in_document(mf, group, group->link);
    if (!texture || texture->kind != MF_TEXTURE) {
        return rst_warn(mf->reader, "the texture %" PRIu32 " is not defined", group->link);
    }
    if (!texture->tried) {
        texture->tried = true;
        int64_t entry = -1;
        RST_TRY(rst_package_find(&mf->package, texture->name, &entry));
        if (entry < 0) {
            return rst_warn(mf->reader, "the texture \"%.300s\" does not exist", texture->name);
        }
        rst_bytes bytes = {0};
        RST_TRY(rst_package_keep(&mf->package, entry, &bytes));
        RST_TRY(rst_add_image(mf->reader, texture->name, bytes, &texture->map.image));
    }
    *map = texture->map;
    return RST_OK;
}

static bool is_one_color(const mf_properties *triangle_properties, size_t count)
{
    for (size_t i = 0; i < 3 * count; i++) {
        if (triangle_properties[i / 3].corners[i % 3] != triangle_properties[0].corners[0]) {
            return false;
        }
    }
    return true;
}

/* Gives each corner a vertex of its own, with the group's colour or UV. */
static rst_result unweld(rst_reader *reader, const mf_resource *group,
                         const mf_properties *triangle_properties, rst_model_part *part)
{
    size_t size = group->kind == MF_UVS ? sizeof(rst_vec2) : sizeof(rst_vec4);
    size_t count = part->index_count;
    rst_vec3 *positions = rst_model_alloc(reader->model, count, sizeof *positions);
    char *values = rst_model_alloc(reader->model, count, size);
    RST_NEED(reader, positions && values);
    for (size_t i = 0; i < count; i++) {
        positions[i] = part->positions[part->indices[i]];
        memcpy(values + i * size,
               (const char *)group->values.data + triangle_properties[i / 3].corners[i % 3] * size,
               size);
    }
    *part = (rst_model_part){.vertex_count = count,
                             .positions = positions,
                             .uvs[0] = group->kind == MF_UVS ? (const rst_vec2 *)values : NULL,
                             .colors = group->kind == MF_UVS ? NULL : (const rst_vec4 *)values};
    return RST_OK;
}

/* The part has its object's positions. */
static rst_result build_part(const mf_file *mf, const mf_resource *object,
                             const mf_properties *triangle_properties, size_t count,
                             rst_model_part *part)
{
    rst_reader *reader = mf->reader;
    rst_model *model = reader->model;
    uint32_t *indices = rst_model_alloc(model, count, 3 * sizeof *indices);
    RST_NEED(reader, indices);
    for (size_t i = 0; i < count; i++) {
        memcpy(indices + 3 * i,
               (const uint32_t *)object->indices.data + 3 * (size_t)triangle_properties[i].triangle,
               3 * sizeof *indices);
    }
    part->indices = indices;
    part->index_count = 3 * count;

    const mf_resource *group = triangle_properties->group == MF_NONE
                                   ? NULL
                                   : find_in_document(mf, object, triangle_properties->group);
    rst_model_material material = rst_model_plain_material(group != NULL);
    if (group && group->kind == MF_COLORS && is_one_color(triangle_properties, count)) {
        material.base_color =
            ((const rst_vec4 *)group->values.data)[triangle_properties->corners[0]];
    } else if (group) {
        RST_TRY(unweld(reader, group, triangle_properties, part));
    }
    if (group && group->kind == MF_UVS) {
        RST_TRY(use_texture(mf, group, &material.maps[RST_MAP_BASE_COLOR]));
    }
    rst_model_material *materials = (rst_model_material *)model->materials;
    size_t last = model->material_count - 1;
    if (!model->material_count || materials[last].maps->image != material.maps->image ||
        memcmp(&materials[last].base_color, &material.base_color, sizeof(rst_vec4)) != 0) {
        materials[last = model->material_count++] = material;
    }
    part->material = &materials[last];
    return rst_finish_part(reader, part);
}

static rst_result build_mesh(const mf_file *mf, mf_resource *object, rst_model_part *parts)
{
    rst_model *model = mf->reader->model;
    rst_model_mesh *mesh = (rst_model_mesh *)&model->meshes[model->mesh_count++];
    *mesh = (rst_model_mesh){.name = object->name, .parts = parts};
    memcpy(mesh->origin, object->origin, sizeof mesh->origin);
    object->mesh = mesh;
    const rst_model_part whole = {.vertex_count = object->positions.size / sizeof(rst_vec3),
                                  .positions = object->positions.data};
    object->positions = (rst_buffer){0};
    RST_NEED(mf->reader, rst_model_adopt(model, (void *)whole.positions));

    const mf_properties *triangle_properties = object->triangle_properties.data;
    size_t count = object->triangle_properties.size / sizeof *triangle_properties;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && triangle_properties[end].group == triangle_properties[first].group) {
            end++;
        }
        rst_model_part *part = &parts[mesh->part_count];
        *part = whole;
        RST_TRY(build_part(mf, object, triangle_properties + first, end - first, part));
        mesh->part_count += part->vertex_count > 0;
    }
    return RST_OK;
}

rst_result rst_3mf_build_meshes(mf_file *mf)
{
    rst_reader *reader = mf->reader;
    mf_resource *all = mf->resources.data;
    size_t count = mf->resources.size / sizeof *all;
    size_t part_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (all[i].kind == MF_COLORS) {
            rst_linearize_colors(all[i].values.data, all[i].values.size / sizeof(rst_vec4));
        } else if (all[i].indices.size) {
            RST_TRY(assign_properties(mf, &all[i], &part_count));
        }
    }
    rst_model *model = reader->model;
    rst_model_part *parts = rst_model_alloc(model, part_count, sizeof *parts);
    model->meshes = rst_model_alloc(model, part_count, sizeof *model->meshes);
    model->materials = rst_model_alloc(model, part_count, sizeof *model->materials);
    RST_NEED(reader, parts && model->meshes && model->materials);
    RST_TRY(rst_reserve_images(reader, part_count));
    for (size_t i = 0; i < count; i++) {
        if (all[i].triangle_properties.size) {
            RST_TRY(build_mesh(mf, &all[i], parts));
            parts += all[i].mesh->part_count;
        }
    }
    return RST_OK;
}
