/* Derives an object's list of parts from its pose, vertices and material override. */
#include "model/pose.h"
#include "scene/scene.h"

enum {
    LEAST_PARALLEL_TASKS = 4 /* for each thread; with fewer, the threads share each one instead */
};

static void release_deformed(rst_object *object)
{
    rst_geometry *geometries = object->deformed.data;
    for (size_t i = 0; i < object->deformed.size / sizeof *geometries; i++) {
        rst_geometry_release(object->scene->ctx, &geometries[i]);
    }
    object->deformed.size = 0;
}

void rst_object_release(rst_object *object)
{
    const rst_context *ctx = object->scene->ctx;
    const rst_replaced_vertices *replaced = object->replaced.data;
    for (size_t i = 0; i < object->replaced.size / sizeof *replaced; i++) {
        rst_free(ctx, replaced[i].positions);
    }
    release_deformed(object);
    rst_pose_destroy(object->pose);
    rst_buffer_free(ctx, &object->node_poses);
    rst_buffer_free(ctx, &object->previous);
    rst_buffer_free(ctx, &object->previous_positions);
    rst_buffer_free(ctx, &object->replaced);
    rst_buffer_free(ctx, &object->parts);
    rst_buffer_free(ctx, &object->deformed);
    rst_buffer_free(ctx, &object->materials);
}

rst_affine rst_object_pose_to_world(const rst_object *object)
{
    return rst_affine_multiply(&object->transform,
                               rst_affine_translation(object->asset->model->origin));
}

static void replace_vertices(const rst_object *object, rst_pose_instance *instance)
{
    const rst_replaced_vertices *list = object->replaced.data;
    for (size_t i = 0; i < object->replaced.size / sizeof *list; i++) {
        if (list[i].part == instance->part) {
            instance->positions = list[i].positions;
            instance->normals =
                list[i].has_normals ? list[i].positions + instance->part->vertex_count : NULL;
            instance->tangents = NULL;
        }
    }
}

static bool is_deformed(const rst_pose_instance *instance)
{
    const rst_model_part *part = instance->part;
    return instance->positions != part->positions || instance->normals != part->normals ||
           instance->tangents != part->tangents;
}

static void measure(const rst_object *object, const rst_pose_instance *instance,
                    rst_geometry *geometry)
{
    const bool flat_shaded = object->asset->model->flat_shaded || instance->part->flat_shaded;
    rst_geometry_measure(object->scene->ctx, instance, flat_shaded, geometry);
    geometry->deformed = is_deformed(instance);
}

static void measure_deformed(void *argument, size_t index, int worker)
{
    (void)worker;
    const rst_object *object = argument;
    const rst_object_part *part = (const rst_object_part *)object->parts.data + index;
    measure(object, part->instance, part->geometry);
}

/* Touches nothing that objects share. It leaves the deformed parts, measured, in `parts`. */
static rst_result pose_object(rst_object *object)
{
    rst_context *ctx = object->scene->ctx;
    release_deformed(object);
    object->parts.size = 0;
    RST_TRY(object->pose
                ? rst_pose_update(object->pose, &object->pose_desc)
                : rst_pose_create(ctx, object->asset->model, &object->pose_desc, &object->pose));
    rst_pose_instance *instances = (rst_pose_instance *)object->pose->instances;
    const size_t count = object->pose->instance_count;
    size_t deformed = 0;
    for (size_t i = 0; i < count; i++) {
        replace_vertices(object, &instances[i]);
        deformed += is_deformed(&instances[i]);
    }
    if (count > SIZE_MAX / sizeof(rst_geometry) ||
        !rst_buffer_reserve(ctx, &object->deformed, deformed * sizeof(rst_geometry)) ||
        !rst_buffer_reserve(ctx, &object->parts, count * sizeof(rst_object_part))) {
        return rst_out_of_memory(ctx);
    }
    rst_object_part *parts = object->parts.data;
    for (size_t i = 0, listed = 0; listed < deformed; i++) {
        if (is_deformed(&instances[i])) {
            parts[listed] =
                (rst_object_part){&instances[i], (rst_geometry *)object->deformed.data + listed};
            listed++;
        }
    }
    if (deformed >= LEAST_PARALLEL_TASKS * (size_t)rst_context_threads(ctx)) {
        rst_parallel_for(ctx, deformed, measure_deformed, object);
    } else {
        for (size_t i = 0; i < deformed; i++) {
            measure_deformed(object, i, 0);
        }
    }
    object->deformed.size = deformed * sizeof(rst_geometry);
    object->stage = RST_OBJECT_POSED;
    return RST_OK;
}

static void pose_if_changed(void *argument, size_t index, int worker)
{
    (void)worker;
    rst_object *object = rst_scene_object(argument, index);
    if (object->stage == RST_OBJECT_CHANGED) {
        pose_object(object);
    }
}

void rst_scene_pose_objects(rst_scene *scene)
{
    const size_t changed = scene->pose_changes;
    scene->pose_changes = 0;
    if (changed >= LEAST_PARALLEL_TASKS * (size_t)rst_context_threads(scene->ctx)) {
        rst_parallel_for(scene->ctx, rst_scene_object_count(scene), pose_if_changed, scene);
    }
}

static rst_geometry *shared_geometry(const rst_object *object, const rst_pose_instance *instance)
{
    const rst_asset *asset = object->asset;
    const size_t first = asset->first_parts[instance->mesh - asset->model->meshes];
    rst_geometry *geometry =
        &asset->parts[first + (size_t)(instance->part - instance->mesh->parts)];
    if (!geometry->measured) {
        measure(object, instance, geometry);
    }
    return geometry;
}

static void list_parts(rst_object *object)
{
    const rst_pose_instance *instances = object->pose->instances;
    const size_t count = object->pose->instance_count;
    rst_object_part *parts = object->parts.data;
    rst_geometry *deformed = object->deformed.data;
    size_t drawable = 0;
    for (size_t i = 0; i < count; i++) {
        rst_geometry *geometry =
            is_deformed(&instances[i]) ? deformed++ : shared_geometry(object, &instances[i]);
        if (geometry->drawable) {
            parts[drawable++] = (rst_object_part){&instances[i], geometry};
        }
    }
    object->parts.size = drawable * sizeof *parts;
    object->placed_meshes = count ? instances[count - 1].object + 1 : 0;
}

static rst_material_override merge_overrides(const rst_material_override *own,
                                             const rst_material_override *fallback)
{
    return (rst_material_override){
        own->fields | fallback->fields,
        (own->fields & RST_OVERRIDE_COLOR ? own : fallback)->color,
        (own->fields & RST_OVERRIDE_METALLIC ? own : fallback)->metallic,
        (own->fields & RST_OVERRIDE_ROUGHNESS ? own : fallback)->roughness,
        (own->fields & RST_OVERRIDE_TRANSMISSION ? own : fallback)->transmission,
        (own->fields & RST_OVERRIDE_EMISSIVE ? own : fallback)->emissive,
    };
}

static rst_vec3 greyed(rst_vec3 color)
{
    const float grey = (color.x + color.y + color.z) / 3;
    return (rst_vec3){grey, grey, grey};
}

static rst_model_material overridden(rst_model_material material, const rst_material_override *o)
{
    const bool reflects_color = rst_material_reflects_color(&material);
    if (o->fields & RST_OVERRIDE_COLOR) {
        material.base_color = o->color;
        material.alpha_mode = o->color.w < 1 ? RST_ALPHA_BLEND : RST_ALPHA_OPAQUE;
        material.sheen_color = greyed(material.sheen_color);
        material.specular_color = greyed(material.specular_color);
        material.attenuation_distance = 0;
        material.diffuse_transmission_color = (rst_vec3){o->color.x, o->color.y, o->color.z};
        material.maps[RST_MAP_BASE_COLOR].image = material.maps[RST_MAP_SHEEN].image = NULL;
        material.maps[RST_MAP_SPECULAR_COLOR].image = NULL;
        material.maps[RST_MAP_DIFFUSE_TRANSMISSION_COLOR].image = NULL;
    }
    if (o->fields & (RST_OVERRIDE_COLOR | RST_OVERRIDE_METALLIC) && reflects_color) {
        material.ior = rst_model_default_material()->ior;
        material.specular_color = rst_model_default_material()->specular_color;
        material.maps[RST_MAP_SPECULAR_COLOR].image = NULL;
    }
    material.metallic = o->fields & RST_OVERRIDE_METALLIC ? o->metallic : material.metallic;
    material.roughness = o->fields & RST_OVERRIDE_ROUGHNESS ? o->roughness : material.roughness;
    if (o->fields & RST_OVERRIDE_TRANSMISSION) {
        material.transmission = o->transmission;
        material.maps[RST_MAP_TRANSMISSION].image = NULL;
    }
    if (o->fields & RST_OVERRIDE_EMISSIVE) {
        material.emissive = o->emissive;
        material.emissive_strength = 1;
        material.maps[RST_MAP_EMISSIVE].image = NULL;
    }
    return material;
}

static rst_result choose_materials(rst_object *object)
{
    const rst_model *model = object->asset->model;
    const size_t count = model->material_count;
    const rst_material_override *override = &object->applied;
    if (override->fields && !rst_buffer_reserve(object->scene->ctx, &object->materials,
                                                (count + 2) * sizeof(rst_model_material))) {
        return rst_out_of_memory(object->scene->ctx);
    }
    rst_object_part *parts = object->parts.data;
    for (size_t i = 0; i < object->parts.size / sizeof *parts; i++) {
        const rst_model_material *material = parts[i].instance->material;
        size_t index = count + 1;
        if (material != rst_model_default_material()) {
            index = (size_t)(material - model->materials);
            material = parts[i].instance->animated_material ? parts[i].instance->animated_material
                                                            : material;
        } else if (!parts[i].instance->part->colors) {
            /* glTF's default, a rough white metal, hides the shape and vanishes on a white page. */
            material = &object->asset->plain;
            index = count;
        }
        if (override->fields) {
            rst_model_material *copy = (rst_model_material *)object->materials.data + index;
            *copy = overridden(*material, override);
            material = copy;
        }
        parts[i].material = material;
    }
    return RST_OK;
}

rst_result rst_object_update(rst_object *object, const rst_material_override *fallback)
{
    const rst_material_override override = merge_overrides(&object->override, fallback);
    if (object->stage == RST_OBJECT_READY &&
        memcmp(&override, &object->applied, sizeof override) == 0) {
        return RST_OK;
    }
    RST_TRY(object->stage == RST_OBJECT_CHANGED ? pose_object(object) : RST_OK);
    if (object->stage == RST_OBJECT_POSED) {
        list_parts(object);
    }
    object->stage = RST_OBJECT_POSED;
    object->applied = override;
    RST_TRY(choose_materials(object));
    object->stage = RST_OBJECT_READY;
    return RST_OK;
}
