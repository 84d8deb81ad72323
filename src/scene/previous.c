/* Remembers where a scene's objects were, for optical flow. */
#include "base/float_mode.h"
#include "scene/scene.h"

static bool has_own_positions(const rst_pose_instance *instance)
{
    return instance->positions == instance->part->positions;
}

static rst_result make_room(rst_object *object)
{
    rst_context *ctx = object->scene->ctx;
    RST_TRY(rst_object_update(object, &object->applied));
    const rst_pose *pose = object->pose;
    uint64_t bytes = 0;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const rst_pose_instance *instance = &pose->instances[i];
        bytes += has_own_positions(instance) ? 0 : instance->part->vertex_count * sizeof(rst_vec3);
    }
    const bool room = bytes < SIZE_MAX &&
                      rst_buffer_reserve(ctx, &object->previous_positions, (size_t)bytes) &&
                      rst_buffer_reserve(ctx, &object->previous,
                                         pose->instance_count * sizeof(rst_previous_instance));
    return room ? RST_OK : rst_out_of_memory(ctx);
}

static void remember(rst_object *object)
{
    const rst_pose *pose = object->pose;
    const rst_affine to_world = rst_object_pose_to_world(object);
    rst_previous_instance *previous = object->previous.data;
    rst_vec3 *positions = object->previous_positions.data;
    size_t count = 0;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const rst_pose_instance *instance = &pose->instances[i];
        previous[i] = (rst_previous_instance){
            instance->part, rst_affine_multiply(&to_world, rst_affine_from_mat4(&instance->world)),
            SIZE_MAX};
        if (!has_own_positions(instance) && instance->part->vertex_count) {
            previous[i].first_position = count;
            memcpy(positions + count, instance->positions,
                   instance->part->vertex_count * sizeof *positions);
            count += instance->part->vertex_count;
        }
    }
    object->previous.size = pose->instance_count * sizeof *previous;
    object->previous_positions.size = count * sizeof *positions;
}

rst_result rst_scene_mark_previous(rst_scene *scene)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(NULL, scene, "scene is NULL");
    rst_scene_pose_objects(scene);
    for (size_t i = 0; i < rst_scene_object_count(scene); i++) {
        RST_TRY(make_room(rst_scene_object(scene, i)));
    }
    for (size_t i = 0; i < rst_scene_object_count(scene); i++) {
        remember(rst_scene_object(scene, i));
    }
    return RST_OK;
}
