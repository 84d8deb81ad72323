/* Checks and stores the settings of an object. */
#include "base/float_mode.h"
#include "model/members.h"
#include "model/pose.h"
#include "scene/scene.h"

static void store_transform(rst_object *object, const double matrix[16])
{
    object->transform = rst_affine_from_doubles(matrix);
    object->scene->serial++;
}

rst_result rst_object_set_transform(rst_object *object, const double matrix[16])
{
    RST_REQUIRE(object ? object->scene->ctx : NULL, object && matrix, "object or matrix is NULL");
    RST_REQUIRE(object->scene->ctx, rst_is_affine(matrix),
                "the transform must be finite, with 0, 0, 0, 1 as its last row");
    store_transform(object, matrix);
    return RST_OK;
}

rst_result rst_scene_set_transforms(rst_scene *scene, size_t count, const double *matrices)
{
    RST_REQUIRE(scene ? scene->ctx : NULL, scene && (matrices || count == 0),
                "scene or matrices is NULL");
    RST_REQUIRE(scene->ctx, count == rst_scene_object_count(scene),
                "there are %zu transforms for %zu objects", count, rst_scene_object_count(scene));
    for (size_t i = 0; i < count; i++) {
        RST_REQUIRE(scene->ctx, rst_is_affine(matrices + 16 * i),
                    "transform %zu must be finite, with 0, 0, 0, 1 as its last row", i);
    }
    for (size_t i = 0; i < count; i++) {
        store_transform(rst_scene_object(scene, i), matrices + 16 * i);
    }
    return RST_OK;
}

rst_result rst_object_set_visible(rst_object *object, bool visible)
{
    RST_REQUIRE(NULL, object, "object is NULL");
    object->visible = visible;
    object->scene->serial++;
    return RST_OK;
}

rst_result rst_object_set_label(rst_object *object, uint32_t id, uint32_t class_id)
{
    RST_REQUIRE(NULL, object, "object is NULL");
    object->id = id;
    object->class_id = class_id;
    object->scene->serial++;
    return RST_OK;
}

/* The model's own copy of a variant's name, which outlives the caller's; or NULL. */
static const char *find_variant(const rst_model *model, const char *name)
{
    for (size_t i = 0; name && i < model->variant_count; i++) {
        if (model->variants[i] && strcmp(model->variants[i], name) == 0) {
            return model->variants[i];
        }
    }
    return NULL;
}

static void needs_posing(rst_object *object)
{
    object->scene->pose_changes += object->stage != RST_OBJECT_CHANGED;
    object->stage = RST_OBJECT_CHANGED;
    object->scene->serial++;
}

rst_result rst_object_set_pose(rst_object *object, const rst_pose_desc *pose)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(NULL, object, "object is NULL");
    rst_context *ctx = object->scene->ctx;
    const rst_model *model = object->asset->model;
    rst_pose_desc wanted = pose ? *pose : (rst_pose_desc){0};
    RST_TRY(rst_pose_desc_check(ctx, model, &wanted));
    wanted.variant = find_variant(model, wanted.variant);
    wanted.time = wanted.animation ? wanted.time : 0;
    const rst_pose_desc *old = &object->pose_desc;
    const size_t bytes = wanted.node_pose_count * sizeof *wanted.node_poses;
    if (wanted.scene == old->scene && wanted.animation == old->animation &&
        wanted.variant == old->variant && wanted.node_pose_count == old->node_pose_count &&
        (bytes == 0 || memcmp(wanted.node_poses, old->node_poses, bytes) == 0)) {
        if (wanted.time == old->time) {
            return RST_OK;
        }
        object->time_changes++;
    }
    if (bytes) {
        if (!rst_buffer_reserve(ctx, &object->node_poses, bytes)) {
            return rst_out_of_memory(ctx);
        }
        wanted.node_poses = memcpy(object->node_poses.data, wanted.node_poses, bytes);
    }
    object->pose_desc = wanted;
    needs_posing(object);
    return RST_OK;
}

static bool is_fraction(float value)
{
    return value >= 0 && value <= 1;
}

rst_result rst_material_override_check(rst_context *ctx, const rst_material_override *o)
{
    const rst_vec3 e = o->emissive;
    RST_REQUIRE(ctx, o->fields < 2 * RST_OVERRIDE_EMISSIVE, "fields must hold RST_OVERRIDE_ bits");
    RST_REQUIRE(ctx,
                is_fraction(o->color.x) && is_fraction(o->color.y) && is_fraction(o->color.z) &&
                    is_fraction(o->color.w),
                "each channel of the colour must be from 0 to 1");
    RST_REQUIRE(ctx, is_fraction(o->metallic), "metallic is %g, but must be from 0 to 1",
                o->metallic);
    RST_REQUIRE(ctx, is_fraction(o->roughness), "roughness is %g, but must be from 0 to 1",
                o->roughness);
    RST_REQUIRE(ctx, is_fraction(o->transmission), "transmission is %g, but must be from 0 to 1",
                o->transmission);
    RST_REQUIRE(ctx, e.x >= 0 && e.y >= 0 && e.z >= 0 && isfinite(e.x + e.y + e.z),
                "the emissive colour must be finite, and 0 or more");
    return RST_OK;
}

rst_result rst_object_set_material(rst_object *object, const rst_material_override *override)
{
    RST_REQUIRE(NULL, object, "object is NULL");
    const rst_material_override wanted = override ? *override : (rst_material_override){0};
    RST_TRY(rst_material_override_check(object->scene->ctx, &wanted));
    object->override = wanted;
    object->scene->serial++;
    return RST_OK;
}

static bool has_part(const rst_model *model, const rst_model_part *part)
{
    for (size_t i = 0; i < model->mesh_count; i++) {
        if (RST_IS_ELEMENT(part, model->meshes[i].parts, model->meshes[i].part_count)) {
            return true;
        }
    }
    return false;
}

static rst_replaced_vertices *find_replaced(const rst_object *object, const rst_model_part *part)
{
    rst_replaced_vertices *list = object->replaced.data;
    for (size_t i = 0; i < object->replaced.size / sizeof *list; i++) {
        if (list[i].part == part) {
            return &list[i];
        }
    }
    return NULL;
}

static rst_replaced_vertices *add_replaced(rst_object *object, const rst_model_part *part)
{
    const rst_context *ctx = object->scene->ctx;
    rst_vec3 *memory = rst_alloc(ctx, part->vertex_count, 2 * sizeof *memory);
    rst_replaced_vertices *added =
        memory ? rst_buffer_push(ctx, &object->replaced, sizeof *added) : NULL;
    if (!added) {
        rst_free(ctx, memory);
        return NULL;
    }
    *added = (rst_replaced_vertices){part, memory};
    return added;
}

rst_result rst_object_set_vertices(rst_object *object, const rst_model_part *part,
                                   const rst_vec3 *positions, const rst_vec3 *normals)
{
    RST_REQUIRE(NULL, object, "object is NULL");
    rst_context *ctx = object->scene->ctx;
    RST_REQUIRE(ctx, has_part(object->asset->model, part), "the part is not one of the model's");
    rst_replaced_vertices *replaced = find_replaced(object, part);
    if (positions) {
        replaced = replaced ? replaced : add_replaced(object, part);
        if (!replaced) {
            return rst_out_of_memory(ctx);
        }
        const size_t count = part->vertex_count;
        memcpy(replaced->positions, positions, count * sizeof *positions);
        if (normals) {
            memcpy(replaced->positions + count, normals, count * sizeof *normals);
        }
        replaced->has_normals = normals != NULL;
    } else if (replaced) {
        rst_free(ctx, replaced->positions);
        object->replaced.size -= sizeof *replaced;
        memmove(replaced, (char *)object->replaced.data + object->replaced.size, sizeof *replaced);
    }
    needs_posing(object);
    return RST_OK;
}

bool rst_object_image_failed(const rst_object *object, size_t image)
{
    return object && image < object->asset->model->image_count &&
           rst_textures_failed(&object->scene->textures, &object->asset->model->images[image]);
}
