/* Reads meshes. */
#include "formats/gltf/gltf.h"
#include "formats/read/parts.h"

#include <stdio.h>

enum {
    POINTS,
    LINES,
    LINE_LOOP,
    LINE_STRIP,
    TRIANGLES,
    TRIANGLE_STRIP,
    TRIANGLE_FAN,
    MAX_JOINT_SETS = 8,
};

/* *out is NULL if there is no such attribute. */
static rst_result read_attribute(gltf *g, const cJSON *attributes, const char *name, size_t width,
                                 const rst_model_part *part, const void **out)
{
    const float *values = NULL;
    size_t count = 0;
    bool fractions = rst_after_prefix(name, "COLOR") != NULL;
    RST_TRY(rst_gltf_floats(g, json_get(attributes, name), width, fractions, &values, &count));
    RST_EXPECT(g->reader, !values || count >= part->vertex_count,
               "%s has %zu elements, but there are %zu positions", name, count, part->vertex_count);
    *out = values;
    return RST_OK;
}

static rst_result read_attributes(gltf *g, const cJSON *attributes, rst_model_part *part)
{
    static const struct {
        const char *name;
        size_t width;
    } kinds[] = {
        {"NORMAL", 3}, {"TANGENT", 4}, {"TEXCOORD_0", 2}, {"TEXCOORD_1", 2}, {"COLOR_0", 4}};
    const void *arrays[RST_COUNT(kinds)];
    for (size_t i = 0; i < RST_COUNT(kinds); i++) {
        RST_TRY(read_attribute(g, attributes, kinds[i].name, kinds[i].width, part, &arrays[i]));
    }
    part->normals = arrays[0];
    part->tangents = part->normals ? arrays[1] : NULL;
    part->uvs[0] = arrays[2];
    part->uvs[1] = arrays[3];
    part->colors = arrays[4];
    return RST_OK;
}

static rst_result read_influences(gltf *g, const cJSON *attributes, rst_model_part *part)
{
    const void *arrays[2 * MAX_JOINT_SETS] = {0};
    const void **joint_sets = arrays;
    const void **weight_sets = arrays + MAX_JOINT_SETS;
    size_t sets = 0;
    for (; sets < MAX_JOINT_SETS; sets++) {
        char name[32];
        snprintf(name, sizeof name, "JOINTS_%zu", sets);
        RST_TRY(read_attribute(g, attributes, name, 4, part, &joint_sets[sets]));
        snprintf(name, sizeof name, "WEIGHTS_%zu", sets);
        RST_TRY(read_attribute(g, attributes, name, 4, part, &weight_sets[sets]));
        if (!joint_sets[sets] || !weight_sets[sets]) {
            break;
        }
    }
    if (!sets) {
        return RST_OK;
    }
    part->influences = 4 * sets;
    /* The primitives of a mesh often share all of their vertices. */
    struct {
        size_t vertex_count;
        const uint16_t *joints;
        const float *weights;
    } *known = rst_memo_get(g->reader, RST_MEMO_INFLUENCES, arrays, sizeof arrays, sizeof *known);
    RST_NEED(g->reader, known);
    if (known->vertex_count >= part->vertex_count) {
        part->joints = known->joints;
        part->weights = known->weights;
        return RST_OK;
    }
    RST_TRY(RST_CHARGE(g->reader, unpacked_bytes, (uint64_t)part->vertex_count * sets * 24));
    uint16_t *joints = rst_model_alloc(g->model, part->vertex_count, 4 * sets * sizeof *joints);
    float *weights = rst_model_alloc(g->model, part->vertex_count, 4 * sets * sizeof *weights);
    RST_NEED(g->reader, joints && weights);
    known->vertex_count = part->vertex_count;
    part->joints = known->joints = joints;
    part->weights = known->weights = weights;
    for (size_t v = 0; v < part->vertex_count; v++) {
        for (size_t i = 0; i < 4 * sets; i++) {
            float joint = ((const float *)joint_sets[i / 4])[4 * v + i % 4];
            *joints++ = joint >= 0 && joint < UINT16_MAX ? (uint16_t)joint : UINT16_MAX;
            *weights++ = ((const float *)weight_sets[i / 4])[4 * v + i % 4];
        }
    }
    return RST_OK;
}

static rst_result read_targets(gltf *g, const cJSON *primitive, rst_model_part *part)
{
    static const char *const names[] = {"POSITION", "NORMAL", "TANGENT"};
    part->target_count = json_length(primitive, "targets");
    rst_model_morph_target *target = rst_keep(g->reader, part->target_count, sizeof *target);
    RST_NEED(g->reader, target);
    part->targets = target;
    for (const cJSON *json = json_first(primitive, "targets"); json; json = json->next) {
        const void *arrays[RST_COUNT(names)] = {0};
        rst_model_sparse sparse[RST_COUNT(names)] = {{0}};
        for (size_t i = 0; i < RST_COUNT(names); i++) {
            bool is_sparse = false;
            RST_TRY(rst_gltf_sparse(g, json_get(json, names[i]), &sparse[i], &is_sparse));
            RST_TRY(is_sparse ? RST_OK : read_attribute(g, json, names[i], 3, part, &arrays[i]));
        }
        *target++ = (rst_model_morph_target){arrays[0], arrays[1], arrays[2],
                                             sparse[0], sparse[1], sparse[2]};
    }
    return RST_OK;
}

static rst_result find_material(gltf *g, const cJSON *owner, const rst_model_material **out)
{
    size_t index = 0;
    RST_TRY(rst_gltf_index(g, json_get(owner, "material"), &g->materials, false, &index));
    *out = index == GLTF_NONE ? NULL : &g->model->materials[index];
    return RST_OK;
}

static rst_result read_variants(gltf *g, const cJSON *primitive, rst_model_part *part)
{
    const cJSON *mapping =
        json_first(json_extension(primitive, "KHR_materials_variants"), "mappings");
    if (!mapping) {
        return RST_OK;
    }
    RST_TRY(RST_CHARGE(g->reader, unpacked_bytes, (uint64_t)g->variants.count * 8));
    const rst_model_material **materials = rst_keep(g->reader, g->variants.count, sizeof(void *));
    RST_NEED(g->reader, materials);
    part->variant_materials = materials;
    for (; mapping; mapping = mapping->next) {
        for (const cJSON *item = json_first(mapping, "variants"); item; item = item->next) {
            size_t variant = 0;
            RST_TRY(rst_gltf_index(g, item, &g->variants, true, &variant));
            RST_TRY(find_material(g, mapping, &materials[variant]));
        }
    }
    return RST_OK;
}

static uint64_t primitives_in(uint64_t mode, uint64_t corners)
{
    switch (mode) {
    case POINTS:
    case LINE_LOOP:
        return corners;
    case LINES:
        return corners / 2;
    case LINE_STRIP:
        return RST_MAX(corners, 1) - 1;
    case TRIANGLES:
        return corners / 3;
    default:
        return RST_MAX(corners, 2) - 2;
    }
}

/* Turns a loop, strip or fan into a list. */
static rst_result convert_to_list(gltf *g, uint64_t mode, rst_model_part *part)
{
    size_t corners = part->indices ? part->index_count : part->vertex_count;
    size_t count = (size_t)primitives_in(mode, corners);
    size_t size = mode < TRIANGLES ? 2 : 3;
    RST_TRY(RST_CHARGE(g->reader, unpacked_bytes, (uint64_t)count * size * 4));
    uint32_t *list = rst_model_alloc(g->model, count, size * sizeof *list);
    RST_NEED(g->reader, list);
    for (size_t i = 0; i < count; i++) {
        size_t places[3] = {i, (i + 1) % corners, i + 2};
        if (mode == TRIANGLE_FAN) {
            places[0] = 0;
        } else if (mode == TRIANGLE_STRIP && i % 2) {
            places[1] = i + 2;
            places[2] = i + 1;
        }
        for (size_t k = 0; k < size; k++) {
            list[i * size + k] = part->indices ? part->indices[places[k]] : (uint32_t)places[k];
        }
    }
    part->indices = list;
    part->index_count = count * size;
    return RST_OK;
}

static rst_result read_topology(gltf *g, const cJSON *primitive, rst_model_part *part)
{
    uint64_t mode = json_size(primitive, "mode", TRIANGLES);
    RST_EXPECT(g->reader, mode <= TRIANGLE_FAN, "its mode is not known");
    if (part->indices) { /* Draco's, which are always a list of triangles */
        return RST_OK;
    }
    part->topology = mode == POINTS     ? RST_MODEL_POINTS
                     : mode < TRIANGLES ? RST_MODEL_LINES
                                        : RST_MODEL_TRIANGLES;
    RST_TRY(
        rst_gltf_indices(g, json_get(primitive, "indices"), &part->indices, &part->index_count));
    return mode == POINTS || mode == LINES || mode == TRIANGLES ? RST_OK
                                                                : convert_to_list(g, mode, part);
}

static rst_result read_primitive(gltf *g, const cJSON *json, rst_model_part *part)
{
    *part = (rst_model_part){0};
    RST_TRY(rst_gltf_use_draco(g, json, part));
    const cJSON *attributes = json_get(json, "attributes");
    const float *positions = NULL;
    RST_TRY(rst_gltf_floats(g, json_get(attributes, "POSITION"), 3, false, &positions,
                            &part->vertex_count));
    part->positions = (const rst_vec3 *)positions;
    if (!part->vertex_count) {
        return RST_OK;
    }
    RST_TRY(read_topology(g, json, part));
    RST_TRY(read_attributes(g, attributes, part));
    RST_TRY(read_influences(g, attributes, part));
    RST_TRY(read_targets(g, json, part));
    RST_TRY(find_material(g, json, &part->material));
    RST_TRY(read_variants(g, json, part));
    return rst_finish_part(g->reader, part);
}

static rst_result read_mesh(gltf *g, const cJSON *json, void *item)
{
    rst_model_mesh *mesh = item;
    RST_TRY(rst_gltf_name(g, json, &mesh->name));
    RST_TRY(rst_gltf_weights(g, json, &mesh->weights, &mesh->weight_count));
    rst_model_part *parts = rst_keep(g->reader, json_length(json, "primitives"), sizeof *parts);
    RST_NEED(g->reader, parts);
    mesh->parts = parts;
    size_t index = 0;
    for (const cJSON *p = json_first(json, "primitives"); p; p = p->next, index++) {
        rst_model_part *part = &parts[mesh->part_count];
        RST_TRY(rst_gltf_locate(g, read_primitive(g, p, part), "primitives", index));
        mesh->part_count += part->vertex_count > 0;
    }
    return RST_OK;
}

/* Refuses by what the JSON claims, before any work. The nodes are charged for what they draw. */
static rst_result check_declared_counts(gltf *g)
{
    for (size_t i = 0; i < g->meshes.count; i++) {
        for (const cJSON *p = json_first(g->meshes.items[i], "primitives"); p; p = p->next) {
            const cJSON *corners = json_get(p, "indices");
            corners = corners ? corners : json_get(json_get(p, "attributes"), "POSITION");
            RST_TRY(RST_CHARGE(g->reader, triangles,
                               primitives_in(json_size(p, "mode", TRIANGLES),
                                             rst_gltf_declared_count(g, corners))));
        }
    }
    g->reader->used.triangles = 0;
    return RST_OK;
}

rst_result rst_gltf_read_meshes(gltf *g)
{
    RST_TRY(check_declared_counts(g));
    RST_TRY(rst_gltf_decode_draco(g));
    void *meshes = NULL;
    RST_TRY(rst_gltf_read_list(g, &g->meshes, sizeof(rst_model_mesh), read_mesh, &meshes));
    g->model->meshes = meshes;
    g->model->mesh_count = g->meshes.count;
    return RST_OK;
}
