#include "scene/stage.h"

#include "scene/creases.h"

/* For each up axis, the file's directions that become right, up and front. */
static const dvec3 bases[][3] = {
    [RST_UP_PLUS_X] = {{0, -1, 0}, {1, 0, 0}, {0, 0, 1}},
    [RST_UP_MINUS_X] = {{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}},
    [RST_UP_PLUS_Y] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    [RST_UP_MINUS_Y] = {{-1, 0, 0}, {0, -1, 0}, {0, 0, 1}},
    [RST_UP_PLUS_Z] = {{1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
    [RST_UP_MINUS_Z] = {{1, 0, 0}, {0, 0, -1}, {0, 1, 0}},
};

dvec3 rst_stage_upright(const rst_scene_stage *stage, dvec3 vector)
{
    const dvec3 *basis = bases[stage->up];
    return (dvec3){dvec3_dot(basis[0], vector), dvec3_dot(basis[1], vector),
                   dvec3_dot(basis[2], vector)};
}

dvec3 rst_stage_unturn(const rst_scene_stage *stage, dvec3 vector)
{
    const dvec3 *basis = bases[stage->up];
    return dvec3_add(dvec3_add(dvec3_scale(basis[0], vector.x), dvec3_scale(basis[1], vector.y)),
                     dvec3_scale(basis[2], vector.z));
}

bool rst_stage_is_faceted(const rst_scene_stage *stage)
{
    const char *format = stage->model->format;
    return format && (strcmp(format, "glTF") == 0 || strcmp(format, "GLB") == 0);
}

/* An actor's box, seen along directions of the pose's space. */
typedef struct projected_box {
    dvec3 local[RST_MAX_DIRECTIONS]; /* the directions, for the geometry's own space */
    double middle[RST_MAX_DIRECTIONS], half[RST_MAX_DIRECTIONS];
} projected_box;

static void project_box(const rst_actor *actor, dvec3 origin, const dvec3 *directions,
                        projected_box *box)
{
    const rst_mat4 *world = &actor->instance->world;
    const rst_geometry *geometry = actor->geometry;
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

static rst_mat4 to_fence(const rst_fence *fence, const rst_mat4 *world)
{
    rst_mat4 result = RST_MAT4_IDENTITY;
    for (int axis = 0; axis < 4; axis++) {
        dvec3 v = rst_mat4_axis(world, axis);
        v = axis == 3 ? dvec3_subtract(v, fence->middle) : v;
        rst_vec3 rounded = dvec3_round(dvec3_scale(v, 1 / fence->half));
        memcpy(&result.m[4 * axis], &rounded, sizeof rounded);
    }
    return result;
}

/* Boxes are no guide here, as they hold the strays too. */
static void reach_within_fence(const rst_scene_stage *stage, dvec3 origin, const dvec3 *directions,
                               double *out)
{
    for (size_t i = 0; i < stage->actor_count; i++) {
        const rst_actor *actor = &stage->actors[i];
        const rst_mat4 *world = &actor->instance->world;
        const rst_mat4 fence = to_fence(&stage->fence, world);
        projected_box box;
        project_box(actor, origin, directions, &box);
        float reach[RST_MAX_DIRECTIONS];
        rst_geometry_reach(stage, actor->geometry, &fence, box.local, reach);
        const dvec3 offset = dvec3_subtract(rst_mat4_axis(world, 3), origin);
        for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
            out[k] = RST_MAX(out[k], dvec3_dot(offset, directions[k]) + reach[k]);
        }
    }
}

/* The near side of any box bounds the answer from below, so few actors need their vertices read. */
void rst_stage_reach(const rst_scene_stage *stage, dvec3 origin,
                     const dvec3 directions[RST_MAX_DIRECTIONS], double out[RST_MAX_DIRECTIONS])
{
    dvec3 turned[RST_MAX_DIRECTIONS];
    for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
        turned[k] = rst_stage_unturn(stage, directions[k]);
        out[k] = -INFINITY;
    }
    origin = rst_stage_unturn(stage, origin);
    if (stage->fence.half > 0) {
        reach_within_fence(stage, origin, turned, out);
        return;
    }
    projected_box box;
    for (size_t i = 0; i < stage->actor_count; i++) {
        project_box(&stage->actors[i], origin, turned, &box);
        for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
            out[k] = RST_MAX(out[k], box.middle[k] - box.half[k]);
        }
    }
    for (size_t i = 0; i < stage->actor_count; i++) {
        project_box(&stage->actors[i], origin, turned, &box);
        bool may_exceed = false;
        for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
            may_exceed |= box.middle[k] + box.half[k] > out[k];
        }
        if (may_exceed) {
            float reach[RST_MAX_DIRECTIONS];
            rst_geometry_reach(stage, stage->actors[i].geometry, NULL, box.local, reach);
            for (int k = 0; k < RST_MAX_DIRECTIONS; k++) {
                out[k] = RST_MAX(out[k], box.middle[k] + reach[k]);
            }
        }
    }
}

static rst_result index_parts(rst_scene_stage *stage)
{
    const rst_model *model = stage->model;
    size_t *firsts = rst_alloc_zeroed(stage->ctx, model->mesh_count + 1, sizeof *firsts);
    if (!firsts) {
        return rst_out_of_memory(stage->ctx);
    }
    for (size_t i = 0; i < model->mesh_count; i++) {
        firsts[i + 1] = firsts[i] + model->meshes[i].part_count;
    }
    stage->parts = rst_alloc_zeroed(stage->ctx, firsts[model->mesh_count], sizeof *stage->parts);
    if (!stage->parts) {
        rst_free(stage->ctx, firsts);
        return rst_out_of_memory(stage->ctx);
    }
    stage->first_parts = firsts;
    return RST_OK;
}

static void free_creases(const rst_context *ctx, rst_geometry *geometries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        rst_free(ctx, geometries[i].creased_memory);
    }
}

static void strike(rst_scene_stage *stage)
{
    free_creases(stage->ctx, stage->deformed.data, stage->deformed.size / sizeof(rst_geometry));
    stage->deformed.size = 0;
    stage->actor_count = 0;
    memset(stage->primitives, 0, sizeof stage->primitives);
    rst_pose_destroy(stage->pose);
    stage->pose = NULL;
    stage->serial++;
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

static rst_geometry *find_geometry(rst_scene_stage *stage, const rst_pose_instance *instance)
{
    rst_geometry *geometry;
    if (is_deformed(instance)) {
        geometry = (rst_geometry *)((char *)stage->deformed.data + stage->deformed.size);
        stage->deformed.size += sizeof *geometry;
        geometry->measured = false;
    } else {
        size_t first = stage->first_parts[instance->mesh - stage->model->meshes];
        geometry = &stage->parts[first + (size_t)(instance->part - instance->mesh->parts)];
    }
    if (!geometry->measured) {
        rst_geometry_measure(stage, instance, geometry);
        geometry->deformed = is_deformed(instance);
    }
    return geometry;
}

static rst_result cast_actors(rst_scene_stage *stage)
{
    const rst_pose *pose = stage->pose;
    size_t deformed = 0;
    bool any_visible = false;
    for (size_t i = 0; i < pose->instance_count; i++) {
        deformed += is_deformed(&pose->instances[i]);
        any_visible |= !is_invisible(pose->instances[i].material);
    }
    if (pose->instance_count > SIZE_MAX / sizeof(rst_geometry) ||
        !rst_buffer_reserve(stage->ctx, &stage->deformed, deformed * sizeof(rst_geometry)) ||
        !rst_buffer_reserve(stage->ctx, &stage->actor_memory,
                            pose->instance_count * sizeof(rst_actor))) {
        return rst_out_of_memory(stage->ctx);
    }
    stage->actors = stage->actor_memory.data;
    for (size_t i = 0; i < pose->instance_count; i++) {
        const rst_pose_instance *instance = &pose->instances[i];
        rst_geometry *geometry = find_geometry(stage, instance);
        if (geometry->drawable && is_finite(&instance->world) && !is_collapsed(instance) &&
            !(any_visible && is_invisible(instance->material))) {
            stage->actors[stage->actor_count++] = (rst_actor){instance, geometry};
            stage->primitives[geometry->topology] += rst_model_part_primitives(instance->part);
        }
    }
    return RST_OK;
}

static rst_mat4 to_stage(const rst_scene_stage *stage, const rst_mat4 *world)
{
    rst_mat4 result = RST_MAT4_IDENTITY;
    for (int axis = 0; axis < 4; axis++) {
        dvec3 v = rst_stage_upright(stage, rst_mat4_axis(world, axis));
        v = axis == 3 ? rst_stage_point(stage, v) : dvec3_scale(v, 1 / stage->radius);
        rst_vec3 rounded = dvec3_round(v);
        memcpy(&result.m[4 * axis], &rounded, sizeof rounded);
    }
    return result;
}

static void measure_stage(rst_scene_stage *stage, rst_fence fence)
{
    stage->fence = fence;
    double reach[RST_MAX_DIRECTIONS] = {0};
    if (stage->actor_count) {
        rst_stage_reach(stage, (dvec3){0, 0, 0}, rst_box_directions, reach);
    }
    rst_box_from_reach(reach, &stage->middle, &stage->half);
    stage->radius = dvec3_length(stage->half);
}

static rst_result place_actors(rst_scene_stage *stage)
{
    measure_stage(stage, (rst_fence){0});
    stage->whole_radius = stage->radius;
    const rst_fence fence = rst_fence_strays(stage);
    if (fence.half > 0) {
        measure_stage(stage, fence);
    }
    if (!isfinite(stage->radius)) {
        return rst_fail(stage->ctx, RST_ERR_FORMAT, "the scene is too large for 32-bit floats");
    }
    stage->radius = stage->radius > 0 ? stage->radius : 1;
    for (size_t i = 0; i < stage->actor_count; i++) {
        stage->actors[i].object = to_stage(stage, &stage->actors[i].instance->world);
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

rst_result rst_stage_pose(rst_scene_stage *stage, const rst_pose_desc *desc, rst_up up)
{
    rst_pose_desc wanted = *desc;
    wanted.variant = own_variant(stage->model, desc->variant);
    wanted.time = desc->animation || !isfinite(desc->time) ? desc->time : 0;
    if (up == RST_UP_AUTO) {
        up = stage->model->up == RST_MODEL_Z_UP ? RST_UP_PLUS_Z : RST_UP_PLUS_Y;
    }
    const rst_pose_desc *old = &stage->desc;
    if (stage->pose && up == stage->up && wanted.scene == old->scene &&
        wanted.animation == old->animation && wanted.time == old->time &&
        wanted.variant == old->variant) {
        return RST_OK;
    }
    if (!stage->first_parts) {
        RST_TRY(index_parts(stage));
    }
    strike(stage);
    stage->desc = wanted;
    stage->up = up;
    RST_TRY(rst_pose_create(stage->ctx, stage->model, &wanted, &stage->pose));
    rst_result result = cast_actors(stage);
    result = result == RST_OK ? place_actors(stage) : result;
    if (result != RST_OK) {
        strike(stage);
    }
    return result;
}

static void crease_one(void *argument, size_t index, int worker)
{
    (void)worker;
    const rst_scene_stage *stage = argument;
    rst_geometry *geometry = ((rst_geometry **)stage->crease_jobs.data)[index];
    geometry->creased_memory =
        rst_crease(stage->ctx, &geometry->shape, dvec3_length(geometry->half),
                   !rst_stage_is_faceted(stage), &geometry->creased);
}

rst_result rst_stage_crease(rst_scene_stage *stage)
{
    stage->crease_jobs.size = 0;
    bool complete = true;
    for (size_t i = 0; i < stage->actor_count; i++) {
        rst_geometry *geometry = stage->actors[i].geometry;
        if (geometry->wants_creases && !geometry->creased_memory) {
            rst_geometry **job = rst_buffer_push(stage->ctx, &stage->crease_jobs, sizeof(void *));
            complete &= job != NULL;
            if (job) {
                *job = geometry;
            }
        }
        geometry->wants_creases = false;
    }
    size_t count = stage->crease_jobs.size / sizeof(void *);
    rst_parallel_for(stage->ctx, count, crease_one, stage);
    for (size_t i = 0; i < count; i++) {
        complete &= ((rst_geometry **)stage->crease_jobs.data)[i]->creased_memory != NULL;
    }
    return complete ? RST_OK : rst_out_of_memory(stage->ctx);
}

void rst_stage_release(rst_scene_stage *stage)
{
    strike(stage);
    if (stage->first_parts) {
        free_creases(stage->ctx, stage->parts, stage->first_parts[stage->model->mesh_count]);
    }
    rst_free(stage->ctx, stage->first_parts);
    rst_free(stage->ctx, stage->parts);
    rst_buffer_free(stage->ctx, &stage->deformed);
    rst_buffer_free(stage->ctx, &stage->actor_memory);
    rst_buffer_free(stage->ctx, &stage->crease_jobs);
}
