/* Turns a model's tree of nodes into a flat list of placed parts. */
#include "model/pose.h"

#include "base/float_mode.h"
#include "model/affine.h"
#include "model/members.h"

#include <math.h>

enum {
    VERTICES_PER_TASK = 4096
};

typedef struct node_state {
    rst_model_node node; /* a copy, animated */
    const rst_node_pose *given;
    rst_affine world;
    bool placed, in_scene;
    struct node_state *next_child; /* the child to place after this one */
} node_state;

typedef struct deform_task {
    rst_deformation deformation;
    size_t first;
} deform_task;

typedef struct skin_state {
    const rst_mat4 *joints;
    const double *origin; /* of the mesh that they were made for */
} skin_state;

typedef struct pose_builder {
    rst_context *ctx;
    const rst_model *model;
    rst_pose_memory *memory;
    node_state *states;
    skin_state *skins;
    rst_animated animated;
    rst_affine root;
    size_t variant; /* variant_count for none */
    size_t object;
    rst_pose_instance *instances;
    rst_pose_camera *cameras;
    rst_pose_light *lights;
} pose_builder;

static void *arena_array(const pose_builder *p, rst_arena *arena, uint64_t count, size_t size)
{
    return count <= SIZE_MAX / size ? rst_arena_alloc(p->ctx, arena, (size_t)count * size) : NULL;
}

static node_state *state_of(const pose_builder *p, const rst_model_node *node)
{
    return node ? &p->states[node - p->model->nodes] : NULL;
}

static bool animate(pose_builder *p, const rst_model_channel *channel, float time)
{
    rst_model_node *node = &state_of(p, channel->node)->node;
    float *value = arena_array(p, &p->memory->scratch, channel->width, sizeof *value);
    if (!value) {
        return false;
    }
    rst_sample_channel(channel, time, value);
    switch (channel->property) {
    case RST_MODEL_TRANSLATION:
        for (int k = 0; k < 3; k++) {
            node->translation[k] = value[k];
        }
        break;
    case RST_MODEL_ROTATION:
        node->rotation = (rst_vec4){value[0], value[1], value[2], value[3]};
        break;
    case RST_MODEL_SCALE:
        node->scale = (rst_vec3){value[0], value[1], value[2]};
        break;
    case RST_MODEL_WEIGHTS:
        node->weights = value;
        node->weight_count = channel->width;
        break;
    }
    return true;
}

static bool animate_pointer(pose_builder *p, const rst_model_pointer *pointer, float time)
{
    float value[4];
    rst_sample_channel(&pointer->keys, time, value);
    if (pointer->kind == RST_POINTER_VISIBILITY) {
        p->states[pointer->index].node.hidden = value[0] == 0;
        return true;
    }
    return rst_animate_pointer(p->memory, pointer, value, &p->animated);
}

static rst_affine local_transform(const node_state *state)
{
    if (state->given) {
        return rst_affine_from_doubles(state->given->matrix);
    }
    const rst_model_node *node = &state->node;
    rst_affine local = rst_affine_rotation(node->rotation, node->scale);
    if (node->matrix) {
        rst_affine matrix = rst_affine_from_mat4(node->matrix);
        local = rst_affine_multiply(&matrix, local);
    }
    for (int k = 0; k < 3; k++) {
        local.axes[3][k] += node->translation[k];
    }
    return local;
}

/* Climbs to the highest ancestor that is not placed yet, and places the chain from there down. */
static void place_node(const pose_builder *p, node_state *state)
{
    node_state *parent = state_of(p, state->node.parent);
    while (parent && !parent->placed) {
        parent->next_child = state;
        state = parent;
        parent = state_of(p, state->node.parent);
    }
    for (; state; parent = state, state = state->next_child) {
        state->world =
            rst_affine_multiply(parent ? &parent->world : &p->root, local_transform(state));
        state->in_scene |= parent && parent->in_scene;
        state->node.hidden |= parent && parent->node.hidden;
        state->placed = true;
    }
}

static bool place_nodes(pose_builder *p, const rst_pose_desc *desc)
{
    const rst_model *model = p->model;
    const rst_model_scene *scene = desc->scene ? desc->scene : model->default_scene;
    scene = scene || !model->scene_count ? scene : model->scenes;
    p->states = arena_array(p, &p->memory->scratch, model->node_count, sizeof *p->states);
    p->skins = arena_array(p, &p->memory->scratch, model->skin_count, sizeof *p->skins);
    if (!p->states || !p->skins) {
        return false;
    }
    memset(p->skins, 0, model->skin_count * sizeof *p->skins);
    for (size_t i = 0; i < model->node_count; i++) {
        p->states[i] = (node_state){.node = model->nodes[i], .in_scene = !scene};
    }
    for (size_t i = 0; scene && i < scene->root_count; i++) {
        p->states[scene->roots[i] - model->nodes].in_scene = true;
    }
    for (size_t i = 0; desc->animation && i < desc->animation->pointer_count; i++) {
        if (!animate_pointer(p, &desc->animation->pointers[i], desc->time)) {
            return false;
        }
    }
    for (size_t i = 0; i < desc->node_pose_count; i++) {
        p->states[desc->node_poses[i].node - model->nodes].given = &desc->node_poses[i];
    }
    for (size_t i = 0; desc->animation && i < desc->animation->channel_count; i++) {
        if (!animate(p, &desc->animation->channels[i], desc->time)) {
            return false;
        }
    }
    for (size_t i = 0; i < model->node_count; i++) {
        if (!p->states[i].placed) {
            place_node(p, &p->states[i]);
        }
    }
    return true;
}

static bool allocate_lists(pose_builder *p)
{
    const rst_model *model = p->model;
    uint64_t instances = 0;
    size_t cameras = 0;
    size_t lights = 0;
    for (size_t i = 0; i < model->mesh_count && !model->node_count; i++) {
        instances += model->meshes[i].part_count;
    }
    for (size_t i = 0; i < model->node_count; i++) {
        const rst_model_node *node = &model->nodes[i];
        if (p->states[i].in_scene) {
            uint64_t copies = RST_MAX(node->copy_count, 1);
            instances += node->mesh ? node->mesh->part_count * copies : 0;
            cameras += node->camera != NULL;
            lights += node->light != NULL;
        }
    }
    rst_pose *pose = &p->memory->pose;
    rst_arena *arena = &p->memory->arena;
    pose->instances = p->instances = arena_array(p, arena, instances, sizeof *p->instances);
    pose->cameras = p->cameras = arena_array(p, arena, cameras, sizeof *p->cameras);
    pose->lights = p->lights = arena_array(p, arena, lights, sizeof *p->lights);
    return p->instances && p->cameras && p->lights;
}

/* For each joint, the map from the mesh's positions to the world. */
static const rst_mat4 *joint_matrices(pose_builder *p, const rst_model_skin *skin,
                                      const rst_model_mesh *mesh)
{
    skin_state *known = &p->skins[skin - p->model->skins];
    if (known->joints && memcmp(known->origin, mesh->origin, sizeof mesh->origin) == 0) {
        return known->joints;
    }
    rst_mat4 *joints = arena_array(p, &p->memory->scratch, skin->joint_count, sizeof *joints);
    *known = (skin_state){joints, mesh->origin};
    for (size_t i = 0; joints && i < skin->joint_count; i++) {
        rst_affine joint = p->states[skin->joints[i] - p->model->nodes].world;
        if (skin->inverse_binds) {
            joint = rst_affine_multiply(&joint, rst_affine_from_mat4(&skin->inverse_binds[i]));
        }
        joint = rst_affine_multiply(&joint, rst_affine_translation(mesh->origin));
        joints[i] = rst_affine_to_mat4(&joint);
    }
    return joints;
}

/* Gives the instance arrays of its own, and queues the tasks that fill them. */
static bool queue_deformation(pose_builder *p, rst_deformation d, rst_pose_instance *instance)
{
    const rst_model_part *part = d.part;
    rst_arena *arena = &p->memory->arena;
    size_t count = part->vertex_count;
    d.positions = arena_array(p, arena, count, sizeof *d.positions);
    d.normals = part->normals ? arena_array(p, arena, count, sizeof *d.normals) : NULL;
    d.tangents = part->tangents ? arena_array(p, arena, count, sizeof *d.tangents) : NULL;
    if (!d.positions || !d.normals != !part->normals || !d.tangents != !part->tangents) {
        return false;
    }
    instance->positions = d.positions;
    instance->normals = d.normals;
    instance->tangents = d.tangents;
    for (size_t first = 0; first < count; first += VERTICES_PER_TASK) {
        deform_task *task = rst_buffer_push(p->ctx, &p->memory->tasks, sizeof *task);
        if (!task) {
            return false;
        }
        *task = (deform_task){d, first};
    }
    return true;
}

/* Fills in all but the instance's place. `whole` is the deformation of the part's mesh. */
static bool start_instance(pose_builder *p, const rst_model_part *part,
                           const rst_deformation *whole, rst_pose_instance *instance)
{
    const rst_model_material *material = part->material;
    if (part->variant_materials && p->variant < p->model->variant_count &&
        part->variant_materials[p->variant]) {
        material = part->variant_materials[p->variant];
    }
    instance->part = part;
    instance->material = material ? material : rst_model_default_material();
    instance->animated_material = material && p->animated.materials
                                      ? p->animated.materials[material - p->model->materials]
                                      : NULL;
    instance->positions = part->positions;
    instance->normals = part->normals;
    instance->tangents = part->tangents;

    rst_deformation d = *whole;
    d.part = part;
    d.joint_count = part->influences ? d.joint_count : 0;
    d.weight_count = RST_MIN(d.weight_count, part->target_count);
    while (d.weight_count && d.weights[d.weight_count - 1] == 0) {
        d.weight_count--;
    }
    return (!d.joint_count && !d.weight_count) || queue_deformation(p, d, instance);
}

/* Skinned positions are in the world already: the node of a skinned part does not move it. */
static void place_instance(rst_pose_instance *instance, const rst_affine *world,
                           const rst_mat4 *copy, const rst_mat4 *joints)
{
    const rst_model_part *part = instance->part;
    if (joints && part->influences && part->vertex_count) {
        size_t joint = part->joints[0] < instance->node->skin->joint_count ? part->joints[0] : 0;
        instance->world = copy ? *copy : (rst_mat4)RST_MAT4_IDENTITY;
        instance->mirrored = rst_mat4_mirrors(&instance->world) != rst_mat4_mirrors(&joints[joint]);
        return;
    }
    rst_affine placed = copy ? rst_affine_multiply(world, rst_affine_from_mat4(copy)) : *world;
    placed = rst_affine_multiply(&placed, rst_affine_translation(instance->mesh->origin));
    instance->world = rst_affine_to_mat4(&placed);
    instance->mirrored = rst_mat4_mirrors(&instance->world);
}

static bool add_mesh(pose_builder *p, const node_state *state, const rst_model_node *original)
{
    const rst_model_node *node = &state->node;
    const rst_model_mesh *mesh = node->mesh;
    rst_deformation whole = {
        .weight_count = node->weight_count ? node->weight_count : mesh->weight_count,
        .weights = node->weight_count ? node->weights : mesh->weights,
    };
    if (node->skin) {
        whole.joint_count = node->skin->joint_count;
        whole.joints = joint_matrices(p, node->skin, mesh);
        if (!whole.joints) {
            return false;
        }
    }
    size_t copies = RST_MAX(node->copy_count, 1);
    rst_pose_instance *instances = p->instances + p->memory->pose.instance_count;
    for (size_t i = 0; i < mesh->part_count; i++) {
        rst_pose_instance instance = {.node = original, .mesh = mesh};
        if (!start_instance(p, &mesh->parts[i], &whole, &instance)) {
            return false;
        }
        for (size_t copy = 0; copy < copies; copy++) {
            instance.object = p->object + copy;
            place_instance(&instance, &state->world, node->copy_count ? &node->copies[copy] : NULL,
                           whole.joints);
            instances[copy * mesh->part_count + i] = instance;
        }
    }
    p->memory->pose.instance_count += copies * mesh->part_count;
    p->object += copies;
    return true;
}

static rst_pose_light place_light(const rst_model_node *node, const rst_affine *world)
{
    const double *z = world->axes[2];
    const double *at = world->axes[3];
    double length = sqrt(z[0] * z[0] + z[1] * z[1] + z[2] * z[2]);
    rst_pose_light light = {node, {(float)at[0], (float)at[1], (float)at[2]}, {0, 0, -1}};
    if (length > 0 && isfinite(length)) {
        light.direction =
            (rst_vec3){(float)(-z[0] / length), (float)(-z[1] / length), (float)(-z[2] / length)};
    }
    return light;
}

static bool add_nodes(pose_builder *p)
{
    const rst_model *model = p->model;
    rst_pose *pose = &p->memory->pose;
    for (size_t i = 0; i < model->mesh_count && !model->node_count; i++) {
        node_state state = {.node.mesh = &model->meshes[i], .world = p->root};
        if (!add_mesh(p, &state, NULL)) {
            return false;
        }
    }
    for (size_t i = 0; i < model->node_count; i++) {
        const rst_model_node *node = &model->nodes[i];
        const node_state *state = &p->states[i];
        if (!state->in_scene) {
            continue;
        }
        if (node->camera) {
            const rst_model_camera *animated =
                p->animated.cameras ? p->animated.cameras[node->camera - model->cameras] : NULL;
            p->cameras[pose->camera_count++] = (rst_pose_camera){
                node, rst_affine_to_mat4(&state->world), animated ? animated : node->camera};
        }
        if (state->node.hidden) {
            continue;
        }
        if (node->light) {
            const rst_model_light *animated =
                p->animated.lights ? p->animated.lights[node->light - model->lights] : NULL;
            p->lights[pose->light_count] = place_light(node, &state->world);
            p->lights[pose->light_count++].light = animated ? animated : node->light;
        }
        if (node->mesh && !add_mesh(p, state, node)) {
            return false;
        }
    }
    return true;
}

static void run_deform_task(void *argument, size_t index, int worker)
{
    (void)worker;
    const deform_task *task = (const deform_task *)argument + index;
    size_t end = RST_MIN(task->first + VERTICES_PER_TASK, task->deformation.part->vertex_count);
    rst_deform(&task->deformation, task->first, end);
}

static size_t find_variant(const rst_model *model, const char *name)
{
    size_t i = 0;
    while (i < model->variant_count &&
           !(name && model->variants[i] && strcmp(model->variants[i], name) == 0)) {
        i++;
    }
    return i;
}

rst_result rst_pose_desc_check(rst_context *ctx, const rst_model *model, const rst_pose_desc *desc)
{
    RST_REQUIRE(ctx, isfinite(desc->time), "the time is not finite");
    RST_REQUIRE(
        ctx,
        RST_IS_ELEMENT_OR_NULL(desc->scene, model->scenes, model->scene_count) &&
            RST_IS_ELEMENT_OR_NULL(desc->animation, model->animations, model->animation_count),
        "the scene or the animation is not one of the model's");
    RST_REQUIRE(ctx, !desc->variant || find_variant(model, desc->variant) < model->variant_count,
                "the model has no variant \"%s\"", desc->variant);
    RST_REQUIRE(ctx, desc->node_poses || desc->node_pose_count == 0, "node_poses is NULL");
    for (size_t i = 0; i < desc->node_pose_count; i++) {
        const rst_node_pose *given = &desc->node_poses[i];
        RST_REQUIRE(ctx, RST_IS_ELEMENT(given->node, model->nodes, model->node_count),
                    "node pose %zu is not for one of the model's nodes", i);
        RST_REQUIRE(ctx, rst_is_affine(given->matrix),
                    "node pose %zu must be finite, with 0, 0, 0, 1 as its last row", i);
    }
    return RST_OK;
}

rst_result rst_pose_update(rst_pose *pose, const rst_pose_desc *desc)
{
    rst_pose_memory *memory = (rst_pose_memory *)pose;
    const rst_model *model = pose->model;
    *pose = (rst_pose){model};
    rst_arena_reset(&memory->arena);
    rst_arena_reset(&memory->scratch);
    memory->tasks.size = 0;
    const double *origin = model->origin;
    pose_builder p = {
        .ctx = memory->ctx,
        .model = model,
        .memory = memory,
        .root = rst_affine_translation((double[]){-origin[0], -origin[1], -origin[2]}),
        .variant = find_variant(model, desc->variant),
    };
    if (!place_nodes(&p, desc) || !allocate_lists(&p) || !add_nodes(&p)) {
        return rst_out_of_memory(p.ctx);
    }
    rst_parallel_for(p.ctx, memory->tasks.size / sizeof(deform_task), run_deform_task,
                     memory->tasks.data);
    return RST_OK;
}

rst_result rst_pose_create(rst_context *ctx, const rst_model *model, const rst_pose_desc *desc,
                           rst_pose **out)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && model, "ctx or model is NULL");
    desc = desc ? desc : &(const rst_pose_desc){0};
    RST_TRY(rst_pose_desc_check(ctx, model, desc));
    rst_pose_memory *memory = rst_alloc(ctx, 1, sizeof *memory);
    if (!memory) {
        return rst_out_of_memory(ctx);
    }
    *memory = (rst_pose_memory){.pose.model = model, .ctx = ctx};
    const rst_result result = rst_pose_update(&memory->pose, desc);
    if (result != RST_OK) {
        rst_pose_destroy(&memory->pose);
        return result;
    }
    /* Most poses are made once, and a scene may hold thousands. */
    rst_arena_free(ctx, &memory->scratch);
    *out = &memory->pose;
    return RST_OK;
}

void rst_pose_destroy(rst_pose *pose)
{
    if (pose) {
        rst_pose_memory *memory = (rst_pose_memory *)pose;
        rst_arena_free(memory->ctx, &memory->arena);
        rst_arena_free(memory->ctx, &memory->scratch);
        rst_buffer_free(memory->ctx, &memory->tasks);
        rst_free(memory->ctx, memory);
    }
}
