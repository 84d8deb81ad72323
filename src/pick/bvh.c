/* Turns meshes and instances into trees. */
#include "pick/bvh.h"

#include "base/float_mode.h"
#include "math/finite.h"

#include <rastrum/math.h>

#include <stdatomic.h>

enum {
    TRIANGLES_PER_TASK = 16384, /* a smaller mesh is one task in all */
    /* Taking a ray into a space that is more distorted would cost too much of its precision. Such
     * an instance gets its own copy of the mesh, in the world's proportions. */
    MAX_DISTORTION = 1024,
};

/* What one tree is made from. */
typedef struct tree_source {
    const rst_bvh_mesh *mesh;  /* NULL if no instance shows it */
    const rst_mat4 *transform; /* optional; its translation is left out */
    rst_tree *tree;
} tree_source;

typedef struct scene_builder {
    rst_bvh *bvh;
    const rst_bvh_desc *desc;
    size_t instance_count;
    tree_source *sources; /* one for each mesh, then one for each instance that needs a copy */
    atomic_bool out_of_memory;
} scene_builder;

RST_INLINE size_t vertex_at(const rst_bvh_mesh *mesh, size_t corner)
{
    if (!mesh->indices) {
        return corner;
    }
    if (mesh->index_size == 2) {
        uint16_t index;
        memcpy(&index, (const char *)mesh->indices + corner * sizeof index, sizeof index);
        return index;
    }
    uint32_t index;
    memcpy(&index, (const char *)mesh->indices + corner * sizeof index, sizeof index);
    return index;
}

static rst_result check_mesh(rst_context *ctx, rst_bvh_mesh mesh, size_t number)
{
    if (mesh.triangle_count > RST_BVH_MAX_COUNT) {
        return rst_fail(ctx, RST_ERR_LIMIT, "meshes[%zu] has %zu triangles, but the limit is %d",
                        number, mesh.triangle_count, RST_BVH_MAX_COUNT);
    }
    RST_REQUIRE(ctx, mesh.positions || mesh.triangle_count == 0, "meshes[%zu] has no positions",
                number);
    RST_REQUIRE(ctx, mesh.stride == 0 || mesh.stride >= sizeof(rst_vec3),
                "meshes[%zu] has a stride of %zu bytes, less than a position", number, mesh.stride);
    RST_REQUIRE(ctx, mesh.index_size == 0 || mesh.index_size == 2 || mesh.index_size == 4,
                "meshes[%zu] has indices of %zu bytes, not 2 or 4", number, mesh.index_size);
    for (size_t corner = 0; corner < 3 * mesh.triangle_count; corner++) {
        RST_REQUIRE(ctx, vertex_at(&mesh, corner) < mesh.vertex_count,
                    "triangle %zu of meshes[%zu] uses vertex %zu, but there are %zu", corner / 3,
                    number, vertex_at(&mesh, corner), mesh.vertex_count);
    }
    return RST_OK;
}

/* Matrices from files and from inverses carry rounding in their last row. */
static bool is_affine(const float *m)
{
    return rst_all_finite(m, sizeof(rst_mat4)) &&
           fabsf(m[3]) + fabsf(m[7]) + fabsf(m[11]) + fabsf(m[15] - 1) < 1e-4f;
}

static rst_result check_desc(rst_context *ctx, const rst_bvh_desc *desc)
{
    RST_REQUIRE(ctx,
                desc && (desc->meshes || desc->mesh_count == 0) &&
                    (desc->instances || desc->instance_count == 0),
                "the description, its meshes or its instances are NULL");
    if (desc->mesh_count > RST_BVH_MAX_COUNT || desc->instance_count > RST_BVH_MAX_COUNT) {
        return rst_fail(ctx, RST_ERR_LIMIT, "there are over %d meshes or instances",
                        RST_BVH_MAX_COUNT);
    }
    for (size_t i = 0; i < desc->mesh_count; i++) {
        RST_TRY(check_mesh(ctx, desc->meshes[i], i));
    }
    for (size_t i = 0; i < desc->instance_count; i++) {
        RST_REQUIRE(ctx, desc->instances[i].mesh < desc->mesh_count,
                    "instances[%zu] uses mesh %zu, but there are %zu", i,
                    (size_t)desc->instances[i].mesh, desc->mesh_count);
        RST_REQUIRE(ctx, is_affine(desc->instances[i].transform.m),
                    "the transform of instances[%zu] is not finite and affine", i);
    }
    return RST_OK;
}

static rst_bvh_instance instance_at(const rst_bvh_desc *desc, size_t i)
{
    return desc->instances ? desc->instances[i]
                           : (rst_bvh_instance){RST_MAT4_IDENTITY, (uint32_t)i, (uint32_t)i};
}

static dvec3 column_of(const rst_mat4 *matrix, int column)
{
    const float *m = &matrix->m[4 * column];
    return (dvec3){m[0], m[1], m[2]};
}

static double matrix_size(const dvec3 v[3])
{
    return sqrt(dvec3_dot(v[0], v[0]) + dvec3_dot(v[1], v[1]) + dvec3_dot(v[2], v[2]));
}

/* Inverts an instance's transform, and names the tree that it needs. */
static void place_instance(scene_builder *builder, size_t i)
{
    rst_bvh *bvh = builder->bvh;
    rst_bvh_instance instance = instance_at(builder->desc, i);
    const rst_mat4 *m = &instance.transform;
    const dvec3 axes[3] = {column_of(m, 0), column_of(m, 1), column_of(m, 2)};
    double determinant = dvec3_dot(axes[0], dvec3_cross(axes[1], axes[2]));
    dvec3 cofactors[3];
    for (int row = 0; row < 3; row++) {
        cofactors[row] = dvec3_cross(axes[(row + 1) % 3], axes[(row + 2) % 3]);
    }
    double distortion = matrix_size(axes) * (matrix_size(cofactors) / fabs(determinant));
    bool has_area = matrix_size(cofactors) > 0; /* animations hide things by scaling them to 0 */
    bool shares = distortion <= MAX_DISTORTION;
    size_t tree = shares ? instance.mesh : bvh->tree_count++;
    builder->sources[tree] =
        (tree_source){has_area ? &builder->desc->meshes[instance.mesh] : NULL,
                      shares ? NULL : &builder->desc->instances[i].transform, &bvh->trees[tree]};
    bvh->placements[i] = (rst_instance_node){
        .to_local = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
        .offset = column_of(m, 3),
        .tree = &bvh->trees[tree],
        .id = instance.id,
        .cull_back_faces = instance.cull_back_faces,
        .mirrored = !shares && determinant < 0,
    };
    if (shares) {
        for (int row = 0; row < 3; row++) {
            bvh->placements[i].to_local[row] = dvec3_scale(cofactors[row], 1 / determinant);
        }
        bvh->top_slack = RST_MAX(bvh->top_slack, (float)(2 * RST_TREE_SLACK * distortion));
    }
}

static void transform_items(rst_mat4 transform, rst_tree_item *items, size_t count)
{
    transform.m[12] = transform.m[13] = transform.m[14] = 0;
    for (size_t i = 0; i < 3 * count; i++) {
        float *point = items[i / 3].points[i % 3];
        rst_vec3 moved = rst_transform_point(transform, (rst_vec3){point[0], point[1], point[2]});
        memcpy(point, &moved, sizeof moved);
    }
}

static void copy_triangles(void *argument, size_t task, int worker)
{
    (void)worker;
    const tree_source *source = argument;
    const rst_bvh_mesh mesh = *source->mesh;
    rst_tree_item *items = source->tree->items;
    size_t stride = mesh.stride ? mesh.stride : sizeof(rst_vec3), first = task * TRIANGLES_PER_TASK;
    size_t end = RST_MIN(first + TRIANGLES_PER_TASK, mesh.triangle_count);
    for (size_t i = first; i < end; i++) {
        for (size_t k = 0; k < 3; k++) {
            const char *position =
                (const char *)mesh.positions + vertex_at(&mesh, 3 * i + k) * stride;
            memcpy(items[i].points[k], position, sizeof(rst_vec3));
        }
        items[i].index = (uint32_t)i;
    }
    if (source->transform) {
        transform_items(*source->transform, items + first, end - first);
    }
}

static size_t task_count(const tree_source *source)
{
    return source->mesh
               ? (source->mesh->triangle_count + TRIANGLES_PER_TASK - 1) / TRIANGLES_PER_TASK
               : 0;
}

static void build_mesh(scene_builder *builder, tree_source *source, bool threaded)
{
    rst_context *ctx = builder->bvh->ctx;
    if (!rst_tree_reserve(ctx, source->tree, source->mesh->triangle_count)) {
        builder->out_of_memory = true;
        return;
    }
    if (threaded) {
        rst_parallel_for(ctx, task_count(source), copy_triangles, source);
    } else {
        copy_triangles(source, 0, 0);
    }
    if (!rst_tree_build(ctx, source->tree, RST_TREE_LEAF_SIZE, threaded)) {
        builder->out_of_memory = true;
    }
}

static void build_if_small(void *argument, size_t index, int worker)
{
    (void)worker;
    scene_builder *builder = argument;
    if (task_count(&builder->sources[index]) == 1 && !builder->out_of_memory) {
        build_mesh(builder, &builder->sources[index], false);
    }
}

/* An instance's box in the world, with room for the rounding of a ray taken into its space. */
static rst_tree_item world_box(const rst_tree_box *local, const rst_mat4 *transform, uint32_t index)
{
    double extent = 0;
    for (int k = 0; k < 3; k++) {
        extent = RST_MAX(extent, RST_MAX(-local->min[k], local->max[k]));
    }
    rst_tree_item item = {.index = index};
    for (int axis = 0; axis < 3; axis++) {
        double low = transform->m[12 + axis], high = low;
        for (int k = 0; k < 3; k++) {
            double weight = transform->m[4 * k + axis],
                   slack = fabs(weight) * extent * 2 * RST_TREE_SLACK;
            low += RST_MIN(weight * local->min[k], weight * local->max[k]) - slack;
            high += RST_MAX(weight * local->min[k], weight * local->max[k]) + slack;
        }
        item.points[0][axis] =
            (float)RST_CLAMP(low, -RST_TREE_MAX_COORDINATE, RST_TREE_MAX_COORDINATE);
        item.points[1][axis] = item.points[2][axis] =
            (float)RST_CLAMP(high, -RST_TREE_MAX_COORDINATE, RST_TREE_MAX_COORDINATE);
    }
    return item;
}

static bool build_top(const scene_builder *builder)
{
    rst_bvh *bvh = builder->bvh;
    if (!rst_tree_reserve(bvh->ctx, &bvh->top, builder->instance_count)) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < builder->instance_count; i++) {
        const rst_tree *tree = bvh->placements[i].tree;
        rst_mat4 transform = instance_at(builder->desc, i).transform;
        if (builder->sources[tree - bvh->trees].transform) {
            const rst_mat4 identity = RST_MAT4_IDENTITY;
            memcpy(transform.m, identity.m, 12 * sizeof(float));
        }
        if (tree->count > 0) {
            bvh->top.items[count++] = world_box(&tree->bounds, &transform, i);
        }
    }
    bvh->top.count = count;
    return rst_tree_build(bvh->ctx, &bvh->top, 1, true);
}

static bool build_scene(scene_builder *builder)
{
    rst_bvh *bvh = builder->bvh;
    bvh->tree_count = builder->desc->mesh_count;
    for (size_t i = 0; i < builder->instance_count; i++) {
        place_instance(builder, i);
    }
    rst_parallel_for(bvh->ctx, bvh->tree_count, build_if_small, builder);
    for (size_t i = 0; i < bvh->tree_count && !builder->out_of_memory; i++) {
        if (task_count(&builder->sources[i]) > 1) {
            build_mesh(builder, &builder->sources[i], true);
        }
    }
    return !builder->out_of_memory && build_top(builder);
}

rst_result rst_bvh_create(rst_context *ctx, const rst_bvh_desc *desc, rst_bvh **out)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, out, "the output for the BVH is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx, "the context is NULL");
    RST_TRY(check_desc(ctx, desc));
    rst_bvh *bvh = rst_alloc(ctx, 1, sizeof *bvh);
    if (!bvh) {
        return rst_out_of_memory(ctx);
    }
    size_t instances = desc->instances ? desc->instance_count : desc->mesh_count;
    size_t most_trees = desc->mesh_count + desc->instance_count;
    *bvh = (rst_bvh){.ctx = ctx,
                     .kernels = RST_SELECT_KERNELS(rst_trace, rst_context_isa(ctx)),
                     .top_slack = 2 * RST_TREE_SLACK};
    bvh->placements = rst_alloc(ctx, instances, sizeof *bvh->placements);
    bvh->trees = rst_alloc_zeroed(ctx, most_trees, sizeof *bvh->trees);
    scene_builder builder = {bvh, desc, instances,
                             rst_alloc_zeroed(ctx, most_trees, sizeof(tree_source))};
    bool built = bvh->placements && bvh->trees && builder.sources && build_scene(&builder);
    rst_free(ctx, builder.sources);
    if (!built) {
        rst_bvh_destroy(bvh);
        return rst_out_of_memory(ctx);
    }
    *out = bvh;
    return RST_OK;
}

void rst_bvh_destroy(rst_bvh *bvh)
{
    if (bvh) {
        for (size_t i = 0; i < bvh->tree_count; i++) {
            rst_tree_free(bvh->ctx, &bvh->trees[i]);
        }
        rst_tree_free(bvh->ctx, &bvh->top);
        rst_free(bvh->ctx, bvh->trees);
        rst_free(bvh->ctx, bvh->placements);
        rst_free(bvh->ctx, bvh);
    }
}
