/* Reads nodes and scenes, with their cameras, lights and skins. */
#include "formats/gltf/gltf.h"
#include "model/affine.h"

static rst_result read_camera(gltf *g, const cJSON *json, void *item)
{
    rst_model_camera *camera = item;
    camera->orthographic = json_is(json, "type", "orthographic");
    const cJSON *projection = json_get(json, camera->orthographic ? "orthographic" : "perspective");
    camera->fov_y = json_float(projection, "yfov", 0);
    camera->aspect = json_float(projection, "aspectRatio", 0);
    camera->half_width = json_float(projection, "xmag", 0);
    camera->half_height = json_float(projection, "ymag", 0);
    camera->z_near = json_float(projection, "znear", 0);
    camera->z_far = json_float(projection, "zfar", 0);
    return rst_gltf_name(g, json, &camera->name);
}

static rst_result read_light(gltf *g, const cJSON *json, void *item)
{
    rst_model_light *light = item;
    *light = (rst_model_light){
        .kind = json_is(json, "type", "spot")    ? RST_MODEL_LIGHT_SPOT
                : json_is(json, "type", "point") ? RST_MODEL_LIGHT_POINT
                                                 : RST_MODEL_LIGHT_DIRECTIONAL,
        .color = {1, 1, 1},
        .intensity = json_float(json, "intensity", 1),
        .range = json_float(json, "range", 0),
        .inner_angle = json_float(json_get(json, "spot"), "innerConeAngle", 0),
        .outer_angle = json_float(json_get(json, "spot"), "outerConeAngle", 0.78539816f),
    };
    json_floats(json, "color", &light->color, 3);
    return rst_gltf_name(g, json, &light->name);
}

static rst_result read_node_list(gltf *g, const cJSON *json, const char *key,
                                 const rst_model_node *const **out, size_t *count)
{
    const rst_model_node **nodes = rst_keep(g->reader, json_length(json, key), sizeof(void *));
    RST_NEED(g->reader, nodes);
    *out = nodes;
    for (const cJSON *item = json_first(json, key); item; item = item->next) {
        size_t index = 0;
        RST_TRY(rst_gltf_index(g, item, &g->nodes, true, &index));
        nodes[(*count)++] = &g->model->nodes[index];
    }
    return RST_OK;
}

static rst_result read_skin(gltf *g, const cJSON *json, void *item)
{
    rst_model_skin *skin = item;
    RST_TRY(read_node_list(g, json, "joints", &skin->joints, &skin->joint_count));
    RST_EXPECT(g->reader, skin->joint_count, "it has no joints");
    const float *matrices = NULL;
    size_t count = 0;
    RST_TRY(
        rst_gltf_floats(g, json_get(json, "inverseBindMatrices"), 16, false, &matrices, &count));
    RST_EXPECT(g->reader, !matrices || count >= skin->joint_count,
               "it has fewer inverse bind matrices than joints");
    skin->inverse_binds = (const rst_mat4 *)matrices;
    return rst_gltf_name(g, json, &skin->name);
}

static rst_result read_scene(gltf *g, const cJSON *json, void *item)
{
    rst_model_scene *scene = item;
    RST_TRY(read_node_list(g, json, "nodes", &scene->roots, &scene->root_count));
    return rst_gltf_name(g, json, &scene->name);
}

static rst_result read_transform(gltf *g, const cJSON *json, rst_model_node *node)
{
    const cJSON *translation = json_first(json, "translation");
    node->rotation = (rst_vec4){0, 0, 0, 1};
    node->scale = (rst_vec3){1, 1, 1};
    rst_mat4 matrix = RST_MAT4_IDENTITY;
    json_floats(json, "matrix", matrix.m, 16);
    /* Some exporters write an identity matrix beside the other properties. */
    if (memcmp(&matrix, &(rst_mat4)RST_MAT4_IDENTITY, sizeof matrix) != 0) {
        rst_mat4 *kept = rst_keep(g->reader, 1, sizeof *kept);
        RST_NEED(g->reader, kept);
        matrix.m[12] = matrix.m[13] = matrix.m[14] = 0;
        *kept = matrix;
        node->matrix = kept;
        translation = cJSON_GetArrayItem(json_get(json, "matrix"), 12);
    } else {
        json_floats(json, "rotation", &node->rotation, 4);
        json_floats(json, "scale", &node->scale, 3);
    }
    for (int k = 0; k < 3 && translation; k++, translation = translation->next) {
        node->translation[k] = json_value(translation, 0);
    }
    return RST_OK;
}

static const cJSON *instancing_of(const cJSON *node)
{
    const cJSON *attributes =
        json_get(json_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    return attributes && attributes->child ? attributes : NULL;
}

static rst_result read_copies(gltf *g, const cJSON *attributes, rst_model_node *node)
{
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    const float *arrays[RST_COUNT(names)];
    for (size_t i = 0; i < RST_COUNT(names); i++) {
        size_t count = 0;
        RST_TRY(rst_gltf_floats(g, json_get(attributes, names[i]), i == 1 ? 4 : 3, i == 1,
                                &arrays[i], &count));
        RST_EXPECT(g->reader, !arrays[i] || count >= node->copy_count, "%s is too short", names[i]);
    }
    rst_mat4 *copies = rst_model_alloc(g->model, node->copy_count, sizeof *copies);
    RST_NEED(g->reader, copies);
    node->copies = copies;
    for (size_t i = 0; i < node->copy_count; i++) {
        rst_affine copy =
            rst_affine_rotation(arrays[1] ? ((const rst_vec4 *)arrays[1])[i] : (rst_vec4){.w = 1},
                                arrays[2] ? ((const rst_vec3 *)arrays[2])[i] : (rst_vec3){1, 1, 1});
        copies[i] = rst_affine_to_mat4(&copy);
        if (arrays[0]) {
            memcpy(&copies[i].m[12], arrays[0] + 3 * i, sizeof(rst_vec3));
        }
    }
    return RST_OK;
}

/* Counts what posing and drawing the node will take. */
static rst_result charge_node(gltf *g, const cJSON *json, rst_model_node *node)
{
    rst_reader *reader = g->reader;
    if (!node->mesh || !node->mesh->part_count) {
        return RST_CHARGE(reader, instances, 1);
    }
    const cJSON *instancing = instancing_of(json);
    uint64_t declared = instancing ? rst_gltf_declared_count(g, instancing->child) : 0;
    uint64_t copies = RST_CLAMP(declared, 1, UINT32_MAX);
    RST_TRY(RST_CHARGE(reader, instances, copies * node->mesh->part_count));
    node->copy_count = (size_t)RST_MIN(declared, copies);
    uint64_t deformed = node->skin ? node->skin->joint_count * sizeof(rst_mat4) : 0;
    for (size_t i = 0; i < node->mesh->part_count; i++) {
        const rst_model_part *part = &node->mesh->parts[i];
        RST_TRY(RST_CHARGE(reader, triangles, copies * rst_model_part_primitives(part)));
        deformed += node->skin || part->target_count ? (uint64_t)part->vertex_count * 40 : 0;
        for (size_t k = 0; k < part->target_count; k++) { /* time, not memory */
            const rst_model_morph_target *t = &part->targets[k];
            deformed += t->positions || t->normals || t->tangents ? part->vertex_count : 1;
            deformed += (uint64_t)t->sparse_positions.count + t->sparse_normals.count +
                        t->sparse_tangents.count;
        }
        RST_TRY(RST_CHARGE(reader, unpacked_bytes, deformed));
        deformed = 0;
    }
    return RST_OK;
}

static rst_result link_children(gltf *g, const cJSON *json, const rst_model_node *node)
{
    for (const cJSON *item = json_first(json, "children"); item; item = item->next) {
        size_t index = 0;
        RST_TRY(rst_gltf_index(g, item, &g->nodes, true, &index));
        rst_model_node *child = (rst_model_node *)&g->model->nodes[index];
        RST_EXPECT(g->reader, !child->parent || child->parent == node,
                   "nodes[%zu] has two parents, or is part of a cycle", index);
        child->parent = node;
    }
    return RST_OK;
}

static rst_result read_node(gltf *g, const cJSON *json, rst_model_node *node)
{
    const rst_model *model = g->model;
    size_t i = 0;
    RST_TRY(rst_gltf_index(g, json_get(json, "mesh"), &g->meshes, false, &i));
    node->mesh = i == GLTF_NONE ? NULL : &model->meshes[i];
    RST_TRY(rst_gltf_index(g, json_get(json, "skin"), &g->skins, false, &i));
    node->skin = i == GLTF_NONE ? NULL : &model->skins[i];
    RST_TRY(rst_gltf_index(g, json_get(json, "camera"), &g->cameras, false, &i));
    node->camera = i == GLTF_NONE ? NULL : &model->cameras[i];
    const cJSON *light = json_get(json_extension(json, "KHR_lights_punctual"), "light");
    RST_TRY(rst_gltf_index(g, light, &g->lights, false, &i));
    node->light = i == GLTF_NONE ? NULL : &model->lights[i];
    node->hidden = cJSON_IsFalse(json_get(json_extension(json, "KHR_node_visibility"), "visible"));
    RST_TRY(rst_gltf_name(g, json, &node->name));
    RST_TRY(rst_gltf_weights(g, json, &node->weights, &node->weight_count));
    RST_TRY(read_transform(g, json, node));
    RST_TRY(link_children(g, json, node));
    return charge_node(g, json, node);
}

/* Climbs from each node to one whose depth is known, then sets the depths along the way. */
static rst_result check_depths(gltf *g)
{
    const rst_model_node *nodes = g->model->nodes;
    size_t *depths = rst_scratch(g->reader, g->nodes.count, sizeof *depths);
    RST_NEED(g->reader, depths);
    for (size_t i = 0; i < g->nodes.count; i++) {
        size_t depth = 0;
        const rst_model_node *known = &nodes[i];
        for (; known && !depths[known - nodes]; known = known->parent) {
            RST_EXPECT(g->reader, ++depth <= g->nodes.count, "the nodes form a cycle at nodes[%zu]",
                       (size_t)(known - nodes));
        }
        depth += known ? depths[known - nodes] : 0;
        if (depth > g->reader->limits.node_depth) {
            return RST_FAIL(g->reader, RST_ERR_LIMIT,
                            "the node depth exceeds the limit of %" PRIu32,
                            g->reader->limits.node_depth);
        }
        for (const rst_model_node *node = &nodes[i]; node != known; node = node->parent) {
            depths[node - nodes] = depth--;
        }
    }
    return RST_OK;
}

static rst_result read_attachments(gltf *g)
{
    rst_model *model = g->model;
    void *items = NULL;
    RST_TRY(rst_gltf_read_list(g, &g->cameras, sizeof *model->cameras, read_camera, &items));
    model->cameras = items;
    model->camera_count = g->cameras.count;
    RST_TRY(rst_gltf_read_list(g, &g->lights, sizeof *model->lights, read_light, &items));
    model->lights = items;
    model->light_count = g->lights.count;
    RST_TRY(rst_gltf_read_list(g, &g->skins, sizeof *model->skins, read_skin, &items));
    model->skins = items;
    model->skin_count = g->skins.count;
    RST_TRY(rst_gltf_read_list(g, &g->scenes, sizeof *model->scenes, read_scene, &items));
    model->scenes = items;
    model->scene_count = g->scenes.count;
    size_t scene = GLTF_NONE;
    if (model->scene_count) {
        RST_TRY(rst_gltf_index(g, json_get(g->root, "scene"), &g->scenes, false, &scene));
    }
    /* Where the file names none, an empty first scene is no use. */
    for (size_t i = 1; scene == GLTF_NONE && i < model->scene_count && !model->scenes[0].root_count;
         i++) {
        scene = model->scenes[i].root_count ? i : GLTF_NONE;
    }
    model->default_scene = scene == GLTF_NONE ? NULL : &model->scenes[scene];
    return RST_OK;
}

rst_result rst_gltf_read_nodes(gltf *g)
{
    rst_model_node *nodes = rst_keep(g->reader, g->nodes.count, sizeof *nodes);
    RST_NEED(g->reader, nodes);
    g->model->nodes = nodes;
    g->model->node_count = g->nodes.count;
    RST_TRY(read_attachments(g));
    for (size_t i = 0; i < g->nodes.count; i++) {
        RST_TRY(rst_gltf_locate(g, read_node(g, g->nodes.items[i], &nodes[i]), "nodes", i));
    }
    RST_TRY(check_depths(g));
    /* Only now, when all of them are known to be within the limits. */
    for (size_t i = 0; i < g->nodes.count; i++) {
        if (nodes[i].copy_count) {
            const cJSON *attributes = instancing_of(g->nodes.items[i]);
            RST_TRY(rst_gltf_locate(g, read_copies(g, attributes, &nodes[i]), "nodes", i));
        }
    }
    return RST_OK;
}
