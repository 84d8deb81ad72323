#include "render/draw_list.h"

#include "scene/normals.h"

/* For each up axis, the file's directions that become right, up and front. */
static const dvec3 bases[][3] = {
    [RST_UP_PLUS_X] = {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}},
    [RST_UP_MINUS_X] = {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}},
    [RST_UP_PLUS_Y] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    [RST_UP_MINUS_Y] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}},
    [RST_UP_PLUS_Z] = {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    [RST_UP_MINUS_Z] = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
};

dvec3 rst_draw_list_upright(const rst_draw_list *list, dvec3 vector)
{
    const dvec3 *basis = bases[list->up];
    return (dvec3){dvec3_dot(basis[0], vector), dvec3_dot(basis[1], vector),
                   dvec3_dot(basis[2], vector)};
}

dvec3 rst_draw_list_from_upright(const rst_draw_list *list, dvec3 vector)
{
    const dvec3 *basis = bases[list->up];
    return dvec3_add(dvec3_add(dvec3_scale(basis[0], vector.x), dvec3_scale(basis[1], vector.y)),
                     dvec3_scale(basis[2], vector.z));
}

bool rst_draw_list_is_faceted(const rst_draw_list *list)
{
    const char *format = list->model->format;
    return format && (strcmp(format, "glTF") == 0 || strcmp(format, "GLB") == 0);
}

/* An item's box, seen along directions of the pose's space. */
typedef struct projected_box {
    dvec3 local[RST_MAX_DIRECTIONS]; /* the directions, for the geometry's own space */
    double middle[RST_MAX_DIRECTIONS], half[RST_MAX_DIRECTIONS];
} projected_box;

static void project_box(const rst_draw_item *item, dvec3 origin, const dvec3 *directions,
                        projected_box *box)
{
    const rst_mat4 *world = &item->instance->world;
    const rst_geometry *geometry = item->geometry;
    dvec3 middle = dvec3_subtract(rst_mat4_place(world, dvec3_round(geometry->middle)), origin);
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        dvec3 local = {dvec3_dot(rst_mat4_axis(world, 0), directions[k]),
                       dvec3_dot(rst_mat4_axis(world, 1), directions[k]),
                       dvec3_dot(rst_mat4_axis(world, 2), directions[k])};
        box->local[k] = local;
        box->middle[k] = dvec3_dot(middle, directions[k]);
        box->half[k] =
            dvec3_dot(geometry->half, (dvec3){fabs(local.x), fabs(local.y), fabs(local.z)});
    }
}

static rst_mat4 to_inliers(const rst_inlier_box *inliers, const rst_mat4 *world)
{
    rst_mat4 result = RST_MAT4_IDENTITY;
    for (int axis = 0; axis < 4; axis++) {
        dvec3 v = rst_mat4_axis(world, axis);
        v = axis == 3 ? dvec3_subtract(v, inliers->middle) : v;
        rst_vec3 rounded = dvec3_round(dvec3_scale(v, 1 / inliers->half));
        memcpy(&result.m[4 * axis], &rounded, sizeof rounded);
    }
    return result;
}

/* Boxes are no guide here, as they hold the outliers too. */
static void support_of_inliers(const rst_draw_list *list, dvec3 origin, const dvec3 *directions,
                               double *out)
{
    for (size_t i = 0; i < list->item_count; i++) {
        const rst_draw_item *item = &list->items[i];
        const rst_mat4 *world = &item->instance->world;
        const rst_mat4 inliers = to_inliers(&list->inliers, world);
        projected_box box;
        project_box(item, origin, directions, &box);
        float support[RST_MAX_DIRECTIONS];
        rst_geometry_support(list, item->geometry, &inliers, box.local, support);
        const dvec3 offset = dvec3_subtract(rst_mat4_axis(world, 3), origin);
        for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
            out[k] = RST_MAX(out[k], dvec3_dot(offset, directions[k]) + support[k]);
        }
    }
}

/* The near side of any box bounds the answer from below, so few items need their vertices read. */
void rst_draw_list_support(const rst_draw_list *list, dvec3 origin,
                           const dvec3 directions[RST_MAX_DIRECTIONS],
                           double out[RST_MAX_DIRECTIONS])
{
    dvec3 turned[RST_MAX_DIRECTIONS];
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        turned[k] = rst_draw_list_from_upright(list, directions[k]);
        out[k] = -INFINITY;
    }
    origin = rst_draw_list_from_upright(list, origin);
    if (list->inliers.half > 0) {
        support_of_inliers(list, origin, turned, out);
        return;
    }
    projected_box box;
    for (size_t i = 0; i < list->item_count; i++) {
        project_box(&list->items[i], origin, turned, &box);
        for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
            out[k] = RST_MAX(out[k], box.middle[k] - box.half[k]);
        }
    }
    for (size_t i = 0; i < list->item_count; i++) {
        project_box(&list->items[i], origin, turned, &box);
        bool may_exceed = false;
        for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
            may_exceed |= box.middle[k] + box.half[k] > out[k];
        }
        if (may_exceed) {
            float support[RST_MAX_DIRECTIONS];
            rst_geometry_support(list, list->items[i].geometry, NULL, box.local, support);
            for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
                out[k] = RST_MAX(out[k], box.middle[k] + support[k]);
            }
        }
    }
}

static rst_result index_parts(rst_draw_list *list)
{
    const rst_model *model = list->model;
    size_t *firsts = rst_alloc_zeroed(list->ctx, model->mesh_count + 1, sizeof *firsts);
    if (!firsts) {
        return rst_out_of_memory(list->ctx);
    }
    for (size_t i = 0; i < model->mesh_count; i++) {
        firsts[i + 1] = firsts[i] + model->meshes[i].part_count;
    }
    list->parts = rst_alloc_zeroed(list->ctx, firsts[model->mesh_count], sizeof *list->parts);
    if (!list->parts) {
        rst_free(list->ctx, firsts);
        return rst_out_of_memory(list->ctx);
    }
    list->first_parts = firsts;
    return RST_OK;
}

static void free_generated(const rst_context *ctx, rst_geometry *geometries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rst_free(ctx, geometries[i].generated_memory);
    }
}

static void clear(rst_draw_list *list)
{
    free_generated(list->ctx, list->deformed.data, list->deformed.size / sizeof(rst_geometry));
    list->deformed.size = 0;
    list->item_count = 0;
    memset(list->primitives, 0, sizeof list->primitives);
    rst_pose_destroy(list->pose);
    list->pose = NULL;
    list->serial++;
}

static bool is_deformed(const rst_pose_instance *instance)
{
    const rst_model_part *part = instance->part;
    return instance->positions != part->positions || instance->normals != part->normals ||
           instance->tangents != part->tangents;
}

static bool is_finite(const rst_mat4 *matrix)
{
    double sum = 0;
    for (int i = 0; i < 16; i++) {
        sum += matrix->m[i];
    }
    return isfinite(sum);
}

/* Animations hide a node by scaling it to nothing; it must not count in the framing. */
static bool is_collapsed(const rst_pose_instance *instance)
{
    double squares = 0;
    for (int axis = 0; axis < 3; axis++) {
        dvec3 span = rst_mat4_axis(&instance->world, axis);
        if (instance->part->topology == RST_MODEL_TRIANGLES) {
            span = dvec3_cross(span, rst_mat4_axis(&instance->world, (axis + 1) % 3));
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

static rst_geometry *find_geometry(rst_draw_list *list, const rst_pose_instance *instance)
{
    rst_geometry *geometry;
    if (is_deformed(instance)) {
        geometry = (rst_geometry *)((char *)list->deformed.data + list->deformed.size);
        list->deformed.size += sizeof *geometry;
        geometry->measured = false;
    } else {
        size_t first = list->first_parts[instance->mesh - list->model->meshes];
        geometry = &list->parts[first + (size_t)(instance->part - instance->mesh->parts)];
    }
    if (!geometry->measured) {
        rst_geometry_measure(list, instance, geometry);
        geometry->deformed = is_deformed(instance);
    }
    return geometry;
}

static rst_result collect_items(rst_draw_list *list)
{
    const rst_pose *pose = list->pose;
    size_t deformed = 0;
    bool any_visible = false;
    for (size_t i = 0; i < pose->instance_count; i++) {
        deformed += is_deformed(&pose->instances[i]);
        any_visible |= !is_invisible(pose->instances[i].material);
    }
    if (pose->instance_count > SIZE_MAX / sizeof(rst_geometry) ||
        !rst_buffer_reserve(list->ctx, &list->deformed, deformed * sizeof(rst_geometry)) ||
        !rst_buffer_reserve(list->ctx, &list->item_memory,
                            pose->instance_count * sizeof(rst_draw_item))) {
        return rst_out_of_memory(list->ctx);
    }
    list->items = list->item_memory.data;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const rst_pose_instance *instance = &pose->instances[i];
        rst_geometry *geometry = find_geometry(list, instance);
        if (geometry->drawable && is_finite(&instance->world) && !is_collapsed(instance) &&
            !(any_visible && is_invisible(instance->material))) {
            list->items[list->item_count++] = (rst_draw_item){instance, geometry};
            list->primitives[geometry->topology] += rst_model_part_primitives(instance->part);
        }
    }
    return RST_OK;
}

static rst_mat4 to_normalized(const rst_draw_list *list, const rst_mat4 *world)
{
    rst_mat4 result = RST_MAT4_IDENTITY;
    for (int axis = 0; axis < 4; axis++) {
        dvec3 v = rst_draw_list_upright(list, rst_mat4_axis(world, axis));
        v = axis == 3 ? rst_draw_list_normalize(list, v) : dvec3_scale(v, 1 / list->radius);
        rst_vec3 rounded = dvec3_round(v);
        memcpy(&result.m[4 * axis], &rounded, sizeof rounded);
    }
    return result;
}

static void measure_bounds(rst_draw_list *list, rst_inlier_box inliers)
{
    list->inliers = inliers;
    double support[RST_MAX_DIRECTIONS] = {0};
    if (list->item_count) {
        rst_draw_list_support(list, (dvec3){0, 0, 0}, rst_box_directions, support);
    }
    rst_box_from_support(support, &list->middle, &list->half);
    list->radius = dvec3_length(list->half);
}

static rst_result place_items(rst_draw_list *list)
{
    measure_bounds(list, (rst_inlier_box){0});
    list->whole_radius = list->radius;
    const rst_inlier_box inliers = rst_find_inlier_box(list);
    if (inliers.half > 0) {
        measure_bounds(list, inliers);
    }
    if (!isfinite(list->radius)) {
        return rst_fail(list->ctx, RST_ERR_FORMAT, "the scene is too large for 32-bit floats");
    }
    list->radius = list->radius > 0 ? list->radius : 1;
    for (size_t i = 0; i < list->item_count; i++) {
        list->items[i].object = to_normalized(list, &list->items[i].instance->world);
    }
    return RST_OK;
}

/* The model's own copy of a variant's name, which outlives the caller's. */
static const char *own_variant(const rst_model *model, const char *name)
{
    for (size_t i = 0; name && i < model->variant_count; i++) {
        if (model->variants[i] && strcmp(model->variants[i], name) == 0) {
            return model->variants[i];
        }
    }
    return name;
}

rst_result rst_draw_list_pose(rst_draw_list *list, const rst_pose_desc *desc, rst_up up)
{
    rst_pose_desc wanted = *desc;
    wanted.variant = own_variant(list->model, desc->variant);
    wanted.time = desc->animation || !isfinite(desc->time) ? desc->time : 0;
    if (up == RST_UP_AUTO) {
        up = list->model->up == RST_MODEL_Z_UP ? RST_UP_PLUS_Z : RST_UP_PLUS_Y;
    }
    const rst_pose_desc *old = &list->desc;
    if (list->pose && up == list->up && wanted.scene == old->scene &&
        wanted.animation == old->animation && wanted.time == old->time &&
        wanted.variant == old->variant) {
        return RST_OK;
    }
    if (!list->first_parts) {
        RST_TRY(index_parts(list));
    }
    clear(list);
    list->desc = wanted;
    list->up = up;
    RST_TRY(rst_pose_create(list->ctx, list->model, &wanted, &list->pose));
    rst_result result = collect_items(list);
    result = result == RST_OK ? place_items(list) : result;
    if (result != RST_OK) {
        clear(list);
    }
    return result;
}

static void generate_one(void *argument, size_t index, int worker)
{
    (void)worker;
    const rst_draw_list *list = argument;
    rst_geometry *geometry = ((rst_geometry **)list->normal_jobs.data)[index];
    geometry->generated_memory =
        rst_generate_normals(list->ctx, &geometry->shape, dvec3_length(geometry->half),
                             !rst_draw_list_is_faceted(list), &geometry->generated);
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
    clear(list);
    if (list->first_parts) {
        free_generated(list->ctx, list->parts, list->first_parts[list->model->mesh_count]);
    }
    rst_free(list->ctx, list->first_parts);
    rst_free(list->ctx, list->parts);
    rst_buffer_free(list->ctx, &list->deformed);
    rst_buffer_free(list->ctx, &list->item_memory);
    rst_buffer_free(list->ctx, &list->normal_jobs);
}
