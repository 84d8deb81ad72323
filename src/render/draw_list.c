#include "render/draw_list.h"

#include "scene/normals.h"

/* For each up axis, the world's directions that become right, up and front. */
static const dvec3 bases[][3] = {
    [RST_UP_PLUS_X] = {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}},
    [RST_UP_MINUS_X] = {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}},
    [RST_UP_PLUS_Y] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    [RST_UP_MINUS_Y] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}},
    [RST_UP_PLUS_Z] = {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    [RST_UP_MINUS_Z] = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
};

dvec3 rst_to_upright(rst_up up, dvec3 vector)
{
    const dvec3 *basis = bases[up];
    return (dvec3){dvec3_dot(basis[0], vector), dvec3_dot(basis[1], vector),
                   dvec3_dot(basis[2], vector)};
}

dvec3 rst_from_upright(rst_up up, dvec3 vector)
{
    const dvec3 *basis = bases[up];
    return dvec3_add(dvec3_add(dvec3_scale(basis[0], vector.x), dvec3_scale(basis[1], vector.y)),
                     dvec3_scale(basis[2], vector.z));
}

rst_affine rst_affine_to_upright(rst_up up, rst_affine to_world)
{
    for (int axis = 0; axis < 4; axis++) {
        const dvec3 turned = rst_to_upright(up, rst_affine_axis(&to_world, axis));
        memcpy(to_world.axes[axis], &turned, sizeof turned);
    }
    return to_world;
}

rst_affine rst_pose_to_upright(rst_up up, const rst_object *object)
{
    return rst_affine_to_upright(up, rst_object_pose_to_world(object));
}

static bool is_finite(const rst_affine *world)
{
    double sum = 0;
    for (int i = 0; i < 12; i++) {
        sum += world->axes[i / 3][i % 3];
    }
    return isfinite(sum);
}

/* Animations hide a node by scaling it to nothing; it must not count in the framing. */
static bool is_collapsed(const rst_affine *world, rst_model_topology topology)
{
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        dvec3 span = rst_affine_axis(world, axis);
        if (topology == RST_MODEL_TRIANGLES) {
            span = dvec3_cross(span, rst_affine_axis(world, (axis + 1) % 3));
        }
        squares += dvec3_dot(span, span);
    }
    return squares == 0;
}

/* Collision hulls and shadow catchers are hidden so; they must not count in the framing either. */
static bool is_invisible(const rst_model_material *material)
{
    const float alpha = material->base_color.w;
    return (material->alpha_mode == RST_ALPHA_BLEND && alpha <= 0) ||
           (material->alpha_mode == RST_ALPHA_MASK && alpha < material->alpha_cutoff);
}

static bool has_alpha(const rst_draw_item *item)
{
    const rst_model_image *image = item->material->maps[RST_MAP_BASE_COLOR].image;
    return item->material->base_color.w < 1 || (image && !image->opaque) ||
           item->geometry->mesh.colors;
}

bool rst_item_is_blended(const rst_draw_item *item)
{
    return (item->material->alpha_mode == RST_ALPHA_BLEND && has_alpha(item)) ||
           (item->geometry->topology != RST_MODEL_TRIANGLES && item->material->transmission > 0);
}

static void note_traits(const rst_draw_item *item, rst_draw_traits *has)
{
    const rst_model_material *material = item->material;
    const bool triangles = item->geometry->topology == RST_MODEL_TRIANGLES;
    const bool lit = !material->unlit && rst_item_takes_light(item),
               glass = rst_item_is_glass(item);
    has->splats |= item->instance->part->splats != NULL;
    if (item->instance->part->splats) {
        return;
    }
    has->meshes = true;
    has->lit_triangles |= lit && triangles;
    has->unlit |= !lit;
    has->thin |= !triangles;
    has->blended |= rst_item_is_blended(item);
    has->cutouts |= material->alpha_mode == RST_ALPHA_MASK && has_alpha(item);
    has->glass |= glass;
    has->solid_glass |= glass && material->thickness > 0;
    has->rough_glass |=
        glass && (material->roughness > 0 || material->maps[RST_MAP_GLOSSINESS].image);
}

/* `items` must have room. `first_id` is for an object without an id of its own. */
static void collect_object(rst_draw_list *list, const rst_object *object, uint32_t first_id,
                           bool keep_invisible)
{
    const rst_affine to_upright = rst_pose_to_upright(list->up, object);
    const bool mirrors = rst_affine_determinant(&to_upright) < 0;
    const rst_object_part *parts = object->parts.data;
    for (size_t i = 0; i < object->parts.size / sizeof *parts; i++) {
        const rst_pose_instance *instance = parts[i].instance;
        const rst_model_topology topology = instance->part->topology;
        const rst_affine world =
            rst_affine_multiply(&to_upright, rst_affine_from_mat4(&instance->world));
        if (is_finite(&world) && !is_collapsed(&world, topology) &&
            (keep_invisible || !is_invisible(parts[i].material))) {
            list->items[list->item_count++] = (rst_draw_item){
                .object = object,
                .instance = instance,
                .geometry = parts[i].geometry,
                .material = parts[i].material,
                .world = world,
                .id = object->id ? object->id : first_id + (uint32_t)instance->object,
                .mirrored = instance->mirrored != mirrors,
            };
            note_traits(&list->items[list->item_count - 1], &list->has);
            list->primitives[topology] += rst_model_part_primitives(instance->part);
        }
    }
}

/* An object, its parts and their instances lie far apart, and each leads to the next. */
static void prefetch_after(const rst_scene *scene, size_t index)
{
    const rst_object *later = rst_scene_object(scene, index + 8),
                     *next = rst_scene_object(scene, index + 4);
    if (later) {
        __builtin_prefetch(later->parts.data);
    }
    if (next && next->parts.size) {
        const rst_pose_instance *instance = ((const rst_object_part *)next->parts.data)->instance;
        __builtin_prefetch(instance);
        __builtin_prefetch(&instance->mirrored);
    }
}

static void collect_objects(rst_draw_list *list, bool keep_invisible)
{
    uint32_t next_id = 1;
    for (size_t i = 0; i < rst_scene_object_count(list->scene); i++) {
        const rst_object *object = rst_scene_object(list->scene, i);
        prefetch_after(list->scene, i);
        if (object->visible) {
            collect_object(list, object, next_id, keep_invisible);
        }
        next_id += object->id ? 0 : (uint32_t)object->placed_meshes;
    }
}

static rst_result update_objects(rst_draw_list *list)
{
    size_t parts = 0;
    rst_scene_pose_objects(list->scene);
    for (size_t i = 0; i < rst_scene_object_count(list->scene); i++) {
        rst_object *object = rst_scene_object(list->scene, i);
        RST_TRY(rst_object_update(object, &list->override));
        if (object->visible && object->asset->model->light_count) {
            list->model_lights += object->pose->light_count;
        }
        parts += object->parts.size / sizeof(rst_object_part);
    }
    if (parts > SIZE_MAX / sizeof(rst_draw_item) ||
        !rst_buffer_reserve(list->ctx, &list->item_memory, parts * sizeof(rst_draw_item))) {
        return rst_out_of_memory(list->ctx);
    }
    list->items = list->item_memory.data;
    return RST_OK;
}

const rst_vec3 *rst_item_previous(const rst_draw_list *list, const rst_draw_item *item,
                                  rst_affine *world)
{
    const rst_object *object = item->object;
    const size_t index = (size_t)(item->instance - object->pose->instances);
    const rst_previous_instance *previous = object->previous.data;
    if (index >= object->previous.size / sizeof *previous ||
        previous[index].part != item->instance->part) {
        *world = item->world;
        return item->geometry->mesh.positions;
    }
    *world = rst_affine_to_upright(list->up, previous[index].world);
    return previous[index].first_position == SIZE_MAX
               ? item->instance->part->positions
               : (const rst_vec3 *)object->previous_positions.data + previous[index].first_position;
}

static rst_up resolve_up(const rst_scene *scene, rst_up up)
{
    static const rst_up ups[] = {[RST_MODEL_Y_UP] = RST_UP_PLUS_Y,
                                 [RST_MODEL_Z_UP] = RST_UP_PLUS_Z,
                                 [RST_MODEL_Y_DOWN] = RST_UP_MINUS_Y};
    const rst_object *first = rst_scene_object(scene, 0);
    return up != RST_UP_AUTO ? up : first ? ups[first->asset->model->up] : RST_UP_PLUS_Y;
}

rst_result rst_draw_list_collect(rst_draw_list *list, rst_up up,
                                 const rst_material_override *override)
{
    up = resolve_up(list->scene, up);
    if (list->scene_serial == list->scene->serial && list->up == up &&
        memcmp(override, &list->override, sizeof *override) == 0) {
        return RST_OK;
    }
    list->scene_serial = 0;
    list->up = up;
    list->override = *override;
    list->serial++;
    list->item_count = list->model_lights = 0;
    list->has = (rst_draw_traits){0};
    list->measured = false;
    memset(list->primitives, 0, sizeof list->primitives);
    RST_TRY(update_objects(list));
    collect_objects(list, false);
    if (list->item_count == 0) { /* an empty picture, rather than a scene without geometry */
        collect_objects(list, true);
    }
    list->scene_serial = list->scene->serial;
    return RST_OK;
}

static void generate_one(void *argument, size_t index, int worker)
{
    (void)worker;
    const rst_draw_list *list = argument;
    rst_geometry *geometry = ((rst_geometry **)list->normal_jobs.data)[index];
    geometry->generated_memory =
        rst_generate_normals(list->ctx, &geometry->mesh, dvec3_length(geometry->half),
                             !geometry->flat_shaded, &geometry->generated);
}

rst_result rst_draw_list_generate_normals(rst_draw_list *list)
{
    list->normal_jobs.size = 0;
    bool complete = true;
    for (size_t i = 0; i < list->item_count; i++) {
        rst_geometry *geometry = list->items[i].geometry;
        if (geometry->wants_normals && !geometry->generated_memory) {
            rst_geometry **job = rst_buffer_push(list->ctx, &list->normal_jobs, sizeof(void *));
            complete &= job != NULL;
            if (job) {
                *job = geometry;
            }
        }
        geometry->wants_normals = false;
    }
    size_t count = list->normal_jobs.size / sizeof(void *);
    rst_parallel_for(list->ctx, count, generate_one, list);
    for (size_t i = 0; i < count; i++) {
        complete &= ((rst_geometry **)list->normal_jobs.data)[i]->generated_memory != NULL;
    }
    return complete ? RST_OK : rst_out_of_memory(list->ctx);
}

void rst_draw_list_release(rst_draw_list *list)
{
    rst_buffer_free(list->ctx, &list->item_memory);
    rst_buffer_free(list->ctx, &list->normal_jobs);
}
