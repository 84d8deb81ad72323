/* A scene's lists of objects, assets and lights. */
#include "scene/scene.h"

#include "base/float_mode.h"
#include "scene/environment.h"

#include <rastrum/math.h>

rst_result rst_scene_create(rst_context *ctx, rst_scene **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx, "ctx is NULL");
    rst_scene *scene = rst_alloc_zeroed(ctx, 1, sizeof *scene);
    if (!scene) {
        return rst_out_of_memory(ctx);
    }
    *scene = (rst_scene){.ctx = ctx, .serial = 1, .textures.ctx = ctx};
    *out = scene;
    return RST_OK;
}

void rst_scene_destroy(rst_scene *scene)
{
    if (!scene) {
        return;
    }
    rst_textures_release(&scene->textures);
    for (size_t i = rst_scene_object_count(scene); i-- > 0;) {
        rst_object_destroy(rst_scene_object(scene, i));
    }
    rst_buffer_free(scene->ctx, &scene->objects);
    rst_buffer_free(scene->ctx, &scene->assets);
    rst_buffer_free(scene->ctx, &scene->lights);
    rst_free(scene->ctx, scene);
}

size_t rst_scene_object_count(const rst_scene *scene)
{
    return scene ? scene->objects.size / sizeof(void *) : 0;
}

rst_object *rst_scene_object(const rst_scene *scene, size_t index)
{
    return index < rst_scene_object_count(scene) ? ((rst_object **)scene->objects.data)[index]
                                                 : NULL;
}

/* The list must have room. */
static void append_pointer(rst_buffer *list, void *pointer)
{
    memcpy((char *)list->data + list->size, &pointer, sizeof pointer);
    list->size += sizeof pointer;
}

/* Searches from the end, where what goes first usually is. */
static void remove_pointer(rst_buffer *list, const void *pointer)
{
    void **last = (void **)list->data + list->size / sizeof(void *) - 1, **place = last;
    while (*place != pointer) {
        place--;
    }
    memmove(place, place + 1, (size_t)(last - place) * sizeof *place);
    list->size -= sizeof *place;
}

static void destroy_asset(const rst_context *ctx, rst_asset *asset)
{
    for (size_t i = 0; asset->parts && i < asset->first_parts[asset->model->mesh_count]; i++) {
        rst_geometry_release(ctx, &asset->parts[i]);
    }
    rst_free(ctx, asset->first_parts);
    rst_free(ctx, asset->parts);
    rst_free(ctx, asset);
}

static rst_asset *create_asset(rst_context *ctx, const rst_model *model)
{
    rst_asset *asset = rst_alloc(ctx, 1, sizeof *asset);
    if (!asset) {
        return NULL;
    }
    *asset = (rst_asset){
        .model = model,
        .first_parts = rst_alloc_zeroed(ctx, model->mesh_count + 1, sizeof(size_t)),
        .plain = rst_model_plain_material(false),
    };
    asset->plain.double_sided = rst_model_default_material()->double_sided;
    size_t *firsts = asset->first_parts;
    for (size_t i = 0; firsts && i < model->mesh_count; i++) {
        firsts[i + 1] = firsts[i] + model->meshes[i].part_count;
    }
    asset->parts =
        firsts ? rst_alloc_zeroed(ctx, firsts[model->mesh_count], sizeof(rst_geometry)) : NULL;
    if (!asset->parts) {
        destroy_asset(ctx, asset);
        return NULL;
    }
    return asset;
}

static rst_asset *share_asset(rst_scene *scene, const rst_model *model)
{
    for (size_t i = rst_scene_asset_count(scene); i-- > 0;) {
        if (rst_scene_asset(scene, i)->model == model) {
            return rst_scene_asset(scene, i);
        }
    }
    if (!rst_buffer_reserve(scene->ctx, &scene->assets, scene->assets.size + sizeof(void *))) {
        return NULL;
    }
    rst_asset *asset = create_asset(scene->ctx, model);
    if (asset) {
        append_pointer(&scene->assets, asset);
    }
    return asset;
}

rst_result rst_scene_add(rst_scene *scene, const rst_model *model, rst_object **out)
{
    if (out) {
        *out = NULL;
    }
    RST_REQUIRE(scene ? scene->ctx : NULL, scene && model, "an object needs a scene and a model");
    rst_context *ctx = scene->ctx;
    const bool room =
        rst_buffer_reserve(ctx, &scene->objects, scene->objects.size + sizeof(void *));
    rst_object *object = room ? rst_alloc(ctx, 1, sizeof *object) : NULL;
    rst_asset *asset = object ? share_asset(scene, model) : NULL;
    if (!asset) {
        rst_free(ctx, object);
        return rst_out_of_memory(ctx);
    }
    asset->users++;
    *object = (rst_object){scene, asset, rst_affine_translation((double[3]){0}), .visible = true};
    append_pointer(&scene->objects, object);
    scene->pose_changes++;
    scene->serial++;
    if (out) {
        *out = object;
    }
    return RST_OK;
}

void rst_object_destroy(rst_object *object)
{
    if (!object) {
        return;
    }
    rst_scene *scene = object->scene;
    rst_object_release(object);
    if (--object->asset->users == 0) {
        rst_textures_forget(&scene->textures, object->asset->model);
        remove_pointer(&scene->assets, object->asset);
        destroy_asset(scene->ctx, object->asset);
    }
    remove_pointer(&scene->objects, object);
    rst_free(scene->ctx, object);
    scene->serial++;
}

static rst_result check_light(rst_context *ctx, const rst_light *light, size_t i)
{
    const rst_vec3 c = light->color;
    const double length = dvec3_length(dvec3_from(light->direction));
    RST_REQUIRE(ctx, (unsigned)light->kind <= RST_MODEL_LIGHT_SPOT,
                "light %zu is of an unknown kind", i);
    RST_REQUIRE(ctx, isfinite(light->position[0] + light->position[1] + light->position[2]),
                "the position of light %zu is not finite", i);
    RST_REQUIRE(ctx, light->kind == RST_MODEL_LIGHT_POINT || (length > 0 && isfinite(length)),
                "the direction of light %zu must be finite and not zero", i);
    RST_REQUIRE(ctx,
                c.x >= 0 && c.y >= 0 && c.z >= 0 && light->intensity >= 0 &&
                    isfinite(c.x + c.y + c.z + light->intensity),
                "the colour and intensity of light %zu must be finite, and 0 or more", i);
    RST_REQUIRE(ctx, light->range >= 0, "the range of light %zu must be 0 or more", i);
    RST_REQUIRE(ctx,
                light->kind != RST_MODEL_LIGHT_SPOT ||
                    (light->inner_angle >= 0 && light->inner_angle < light->outer_angle &&
                     light->outer_angle <= (float)(RST_PI / 2)),
                "the angles of light %zu must rise from 0 or more to a right angle at most", i);
    return RST_OK;
}

rst_result rst_scene_set_lights(rst_scene *scene, size_t count, const rst_light *lights)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(scene ? scene->ctx : NULL, scene && (lights || count == 0),
                "scene or lights is NULL");
    for (size_t i = 0; i < count; i++) {
        RST_TRY(check_light(scene->ctx, &lights[i], i));
    }
    const size_t bytes = count * sizeof *lights;
    if (count) {
        if (!rst_buffer_reserve(scene->ctx, &scene->lights, bytes)) {
            return rst_out_of_memory(scene->ctx);
        }
        memcpy(scene->lights.data, lights, bytes);
    }
    scene->lights.size = bytes;
    return RST_OK;
}

rst_result rst_scene_set_environment(rst_scene *scene, const rst_environment *environment)
{
    RST_REQUIRE(NULL, scene, "scene is NULL");
    RST_REQUIRE(scene->ctx, !environment || environment->ctx == scene->ctx,
                "the environment belongs to another context");
    scene->environment = environment;
    return RST_OK;
}
