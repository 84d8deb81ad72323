/* Checks all that posing and drawing rely on. */
#include "model/members.h"

#include <rastrum/model.h>

#include <inttypes.h>
#include <math.h>

#define REQUIRE_ARRAY(ctx, owner, array, count) \
    RST_REQUIRE(ctx, (owner)->array || !(owner)->count, #array " is NULL, but " #count " is not 0")

/* Checks each element of an array, and puts the place of a fault before its message. */
#define CHECK_EACH(ctx, model, owner, array, count, check)                                    \
    do {                                                                                      \
        REQUIRE_ARRAY(ctx, owner, array, count);                                              \
        for (size_t at = 0; at < (owner)->count; at++) {                                      \
            RST_REQUIRE(ctx, check(ctx, model, &(owner)->array[at]) == RST_OK, "%s[%zu]: %s", \
                        #array, at, rst_error_message(ctx));                                  \
        }                                                                                     \
    } while (0)

static rst_result check_image(rst_context *ctx, const rst_model *model,
                              const rst_model_image *image)
{
    (void)model;
    RST_REQUIRE(ctx,
                image->width > 0 && image->height > 0 && image->width <= RST_MAX_SIZE &&
                    image->height <= RST_MAX_SIZE,
                "the size is %" PRId32 "x%" PRId32 ", but sides go from 1 to %d", image->width,
                image->height, RST_MAX_SIZE);
    RST_REQUIRE(ctx, image->pixels || image->decode, "it has neither pixels nor a decoder");
    return RST_OK;
}

static rst_result check_material(rst_context *ctx, const rst_model *model,
                                 const rst_model_material *material)
{
    RST_REQUIRE(ctx, (unsigned)material->alpha_mode <= RST_ALPHA_BLEND, "unknown alpha mode");
    for (int i = 0; i < RST_MAP_COUNT; i++) {
        const rst_model_map *map = &material->maps[i];
        RST_REQUIRE(ctx, RST_IS_ELEMENT_OR_NULL(map->image, model->images, model->image_count),
                    "maps[%d]: the image is not one of the model's", i);
        RST_REQUIRE(ctx, map->uv_set == 0 || map->uv_set == 1, "maps[%d]: uv_set is not 0 or 1", i);
        RST_REQUIRE(ctx,
                    (unsigned)map->sampler.wrap_u <= RST_MODEL_MIRROR &&
                        (unsigned)map->sampler.wrap_v <= RST_MODEL_MIRROR &&
                        (unsigned)map->sampler.mipmaps <= RST_MODEL_MIPMAPS_NONE,
                    "maps[%d]: unknown sampler setting", i);
    }
    return RST_OK;
}

static rst_result check_indices(rst_context *ctx, const rst_model_part *part)
{
    REQUIRE_ARRAY(ctx, part, indices, index_count);
    size_t corners = part->indices ? part->index_count : part->vertex_count;
    size_t size = rst_model_topology_size(part->topology);
    RST_REQUIRE(ctx, corners % size == 0, "%zu %s are not a multiple of %zu", corners,
                part->indices ? "indices" : "vertices", size);
    for (size_t i = 0; i < part->index_count; i++) {
        RST_REQUIRE(ctx, part->indices[i] < part->vertex_count,
                    "indices[%zu] is %" PRIu32 ", but the part has %zu vertices", i,
                    part->indices[i], part->vertex_count);
    }
    return RST_OK;
}

static rst_result check_splats(rst_context *ctx, const rst_model_part *part)
{
    const rst_model_splats *splats = part->splats;
    RST_REQUIRE(ctx, part->topology == RST_MODEL_POINTS && !part->indices,
                "splats must be points without indices");
    RST_REQUIRE(ctx, (unsigned)splats->degree <= RST_MAX_SPLAT_DEGREE,
                "the degree of its splats must be from 0 to %d", RST_MAX_SPLAT_DEGREE);
    RST_REQUIRE(ctx,
                splats->scales && splats->rotations && splats->colors &&
                    (splats->harmonics || !splats->degree),
                "an array of its splats is NULL");
    return RST_OK;
}

static rst_result check_target(rst_context *ctx, const rst_model *model,
                               const rst_model_morph_target *target)
{
    (void)model;
    const rst_model_sparse *all[] = {&target->sparse_positions, &target->sparse_normals,
                                     &target->sparse_tangents};
    for (size_t k = 0; k < RST_COUNT(all); k++) {
        REQUIRE_ARRAY(ctx, all[k], vertices, count);
        REQUIRE_ARRAY(ctx, all[k], values, count);
        for (size_t i = 1; i < all[k]->count; i++) {
            RST_REQUIRE(ctx, all[k]->vertices[i] > all[k]->vertices[i - 1],
                        "its sparse vertices do not rise");
        }
    }
    return RST_OK;
}

static rst_result check_part(rst_context *ctx, const rst_model *model, const rst_model_part *part)
{
    RST_REQUIRE(ctx, (unsigned)part->topology <= RST_MODEL_POINTS, "unknown topology");
    RST_REQUIRE(ctx, part->vertex_count <= INT32_MAX, "it has 2^31 vertices or more");
    REQUIRE_ARRAY(ctx, part, positions, vertex_count);
    REQUIRE_ARRAY(ctx, part, joints, influences);
    REQUIRE_ARRAY(ctx, part, weights, influences);
    CHECK_EACH(ctx, model, part, targets, target_count, check_target);
    RST_REQUIRE(ctx,
                RST_IS_ELEMENT_OR_NULL(part->material, model->materials, model->material_count),
                "the material is not one of the model's");
    for (size_t i = 0; part->variant_materials && i < model->variant_count; i++) {
        RST_REQUIRE(ctx,
                    RST_IS_ELEMENT_OR_NULL(part->variant_materials[i], model->materials,
                                           model->material_count),
                    "variant_materials[%zu] is not one of the model's materials", i);
    }
    RST_TRY(part->splats ? check_splats(ctx, part) : RST_OK);
    return check_indices(ctx, part);
}

static rst_result check_mesh(rst_context *ctx, const rst_model *model, const rst_model_mesh *mesh)
{
    REQUIRE_ARRAY(ctx, mesh, weights, weight_count);
    CHECK_EACH(ctx, model, mesh, parts, part_count, check_part);
    return RST_OK;
}

static rst_result check_node_pointer(rst_context *ctx, const rst_model *model,
                                     const rst_model_node *const *node)
{
    RST_REQUIRE(ctx, RST_IS_ELEMENT(*node, model->nodes, model->node_count),
                "the node is not one of the model's");
    return RST_OK;
}

static rst_result check_skin(rst_context *ctx, const rst_model *model, const rst_model_skin *skin)
{
    RST_REQUIRE(ctx, skin->joint_count > 0, "it has no joints");
    CHECK_EACH(ctx, model, skin, joints, joint_count, check_node_pointer);
    return RST_OK;
}

static rst_result check_scene(rst_context *ctx, const rst_model *model,
                              const rst_model_scene *scene)
{
    CHECK_EACH(ctx, model, scene, roots, root_count, check_node_pointer);
    return RST_OK;
}

static rst_result check_node(rst_context *ctx, const rst_model *model, const rst_model_node *node)
{
    RST_REQUIRE(ctx,
                RST_IS_ELEMENT_OR_NULL(node->parent, model->nodes, model->node_count) &&
                    RST_IS_ELEMENT_OR_NULL(node->mesh, model->meshes, model->mesh_count) &&
                    RST_IS_ELEMENT_OR_NULL(node->skin, model->skins, model->skin_count) &&
                    RST_IS_ELEMENT_OR_NULL(node->camera, model->cameras, model->camera_count) &&
                    RST_IS_ELEMENT_OR_NULL(node->light, model->lights, model->light_count),
                "its parent, mesh, skin, camera or light is not one of the model's");
    REQUIRE_ARRAY(ctx, node, weights, weight_count);
    REQUIRE_ARRAY(ctx, node, copies, copy_count);
    return RST_OK;
}

static rst_result check_keys(rst_context *ctx, const rst_model_channel *channel)
{
    RST_REQUIRE(ctx,
                (unsigned)channel->property <= RST_MODEL_WEIGHTS &&
                    (unsigned)channel->interpolation <= RST_MODEL_CUBIC,
                "unknown property or interpolation");
    RST_REQUIRE(ctx, channel->key_count && channel->times && channel->values, "it has no keys");
    for (size_t i = 0; i < channel->key_count; i++) {
        RST_REQUIRE(
            ctx, isfinite(channel->times[i]) && (!i || channel->times[i] >= channel->times[i - 1]),
            "times[%zu] is not finite or goes back", i);
    }
    return RST_OK;
}

static rst_result check_channel(rst_context *ctx, const rst_model *model,
                                const rst_model_channel *channel)
{
    RST_TRY(check_node_pointer(ctx, model, &channel->node));
    RST_TRY(check_keys(ctx, channel));
    size_t width = channel->property == RST_MODEL_ROTATION ? 4 : 3;
    RST_REQUIRE(ctx, channel->property == RST_MODEL_WEIGHTS || channel->width == width,
                "width is %zu, not %zu", channel->width, width);
    return RST_OK;
}

/* Whether the bytes from `start` to `end` of a pointer's target are all floats. */
static bool sets_only_floats(rst_model_pointer_kind kind, size_t start, size_t end)
{
    switch (kind) {
    case RST_POINTER_VISIBILITY:
        return end == sizeof(float);
    case RST_POINTER_UV_TRANSFORM:
        return end <= sizeof((rst_model_pointer){0}.uv_transform);
    case RST_POINTER_CAMERA:
        return start >= offsetof(rst_model_camera, fov_y) &&
               end <= offsetof(rst_model_camera, z_far) + sizeof(float);
    case RST_POINTER_LIGHT:
        return start >= offsetof(rst_model_light, color) &&
               end <= offsetof(rst_model_light, outer_angle) + sizeof(float);
    default:
        break;
    }
    bool found =
        start == offsetof(rst_model_material, alpha_cutoff) && end == start + sizeof(float);
    for (int i = 0; i < RST_PROPERTY_COUNT && !found; i++) {
        const rst_property_info *row = rst_property_describe((rst_property)i);
        found = start >= row->offset && end <= row->offset + row->count * sizeof(float);
    }
    return found;
}

static rst_result check_pointer(rst_context *ctx, const rst_model *model,
                                const rst_model_pointer *pointer)
{
    const size_t counts[] = {model->node_count, model->material_count, model->material_count,
                             model->camera_count, model->light_count};
    const size_t width = pointer->keys.width, offset = pointer->offset;
    RST_REQUIRE(
        ctx, (unsigned)pointer->kind <= RST_POINTER_LIGHT && (unsigned)pointer->map < RST_MAP_COUNT,
        "unknown kind or map");
    RST_REQUIRE(ctx, pointer->index < counts[pointer->kind],
                "its target is not one of the model's");
    RST_REQUIRE(ctx,
                width >= 1 && width <= 4 && offset % sizeof(float) == 0 &&
                    offset < sizeof(rst_model_material) &&
                    pointer->keys.property != RST_MODEL_ROTATION &&
                    sets_only_floats(pointer->kind, offset, offset + width * sizeof(float)),
                "its offset and width are not those of float fields");
    return check_keys(ctx, &pointer->keys);
}

static rst_result check_animation(rst_context *ctx, const rst_model *model,
                                  const rst_model_animation *animation)
{
    CHECK_EACH(ctx, model, animation, channels, channel_count, check_channel);
    CHECK_EACH(ctx, model, animation, pointers, pointer_count, check_pointer);
    return RST_OK;
}

static rst_result check_light(rst_context *ctx, const rst_model *model,
                              const rst_model_light *light)
{
    (void)model;
    RST_REQUIRE(ctx, (unsigned)light->kind <= RST_MODEL_LIGHT_SPOT, "unknown kind");
    return RST_OK;
}

/* Each walk towards a root marks the nodes it passes; meeting its own mark is a cycle. */
static rst_result check_for_cycles(rst_context *ctx, const rst_model *model)
{
    size_t *marks = rst_alloc_zeroed(ctx, model->node_count, sizeof *marks);
    if (!marks) {
        return rst_out_of_memory(ctx);
    }
    rst_result result = RST_OK;
    for (size_t i = 0; i < model->node_count && result == RST_OK; i++) {
        const rst_model_node *node = &model->nodes[i];
        for (; node && !marks[node - model->nodes]; node = node->parent) {
            marks[node - model->nodes] = i + 1;
        }
        if (node && marks[node - model->nodes] == i + 1) {
            result = rst_fail(ctx, RST_ERR_ARGUMENT, "nodes[%zu]: it is its own ancestor",
                              (size_t)(node - model->nodes));
        }
    }
    rst_free(ctx, marks);
    return result;
}

rst_result rst_model_validate(rst_context *ctx, const rst_model *model)
{
    RST_REQUIRE(ctx, ctx && model, "ctx or model is NULL");
    RST_REQUIRE(ctx, (unsigned)model->up <= RST_MODEL_Y_DOWN, "unknown up axis");
    REQUIRE_ARRAY(ctx, model, cameras, camera_count);
    REQUIRE_ARRAY(ctx, model, variants, variant_count);
    REQUIRE_ARRAY(ctx, model, warnings, warning_count);
    CHECK_EACH(ctx, model, model, images, image_count, check_image);
    CHECK_EACH(ctx, model, model, materials, material_count, check_material);
    CHECK_EACH(ctx, model, model, meshes, mesh_count, check_mesh);
    CHECK_EACH(ctx, model, model, lights, light_count, check_light);
    CHECK_EACH(ctx, model, model, nodes, node_count, check_node);
    CHECK_EACH(ctx, model, model, skins, skin_count, check_skin);
    CHECK_EACH(ctx, model, model, scenes, scene_count, check_scene);
    CHECK_EACH(ctx, model, model, animations, animation_count, check_animation);
    RST_REQUIRE(ctx,
                RST_IS_ELEMENT_OR_NULL(model->default_scene, model->scenes, model->scene_count),
                "default_scene is not one of the model's scenes");
    return check_for_cycles(ctx, model);
}
