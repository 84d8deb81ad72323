/* Checks the arguments of the array forms, and skins a single vertex. */
#include "math/array_kernels.h"
#include "math/formulas.h"
#include "math/pure.h"

static const rst_array_kernels *kernels(const rst_context *ctx)
{
    rst_isa isa = rst_context_isa(ctx);
    return RST_SELECT_KERNELS(rst_arrays, isa);
}

static rst_result check_arrays(rst_context *ctx, const void *in, size_t count, const void *out)
{
    RST_REQUIRE(ctx, ctx && (count == 0 || (in && out)), "the input or the output is NULL");
    return RST_OK;
}

rst_result rst_transform_points(rst_context *ctx, rst_mat4 matrix, const rst_vec3 *points,
                                size_t count, rst_vec3 *out)
{
    RST_FLOAT_SCOPE;
    RST_TRY(check_arrays(ctx, points, count, out));
    kernels(ctx)->transform_points(&matrix, points, count, out);
    return RST_OK;
}

rst_result rst_transform_vec4s(rst_context *ctx, rst_mat4 matrix, const rst_vec4 *vectors,
                               size_t count, rst_vec4 *out)
{
    RST_FLOAT_SCOPE;
    RST_TRY(check_arrays(ctx, vectors, count, out));
    kernels(ctx)->transform_vec4s(&matrix, vectors, count, out);
    return RST_OK;
}

rst_result rst_frustum_sees_spheres(rst_context *ctx, const rst_frustum *frustum,
                                    const rst_sphere *spheres, size_t count, bool *seen)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, frustum, "the frustum is NULL");
    RST_TRY(check_arrays(ctx, spheres, count, seen));
    kernels(ctx)->see_spheres(frustum, spheres, count, seen);
    return RST_OK;
}

rst_result rst_frustum_sees_boxes(rst_context *ctx, const rst_frustum *frustum,
                                  const rst_box *boxes, size_t count, bool *seen)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(ctx, frustum, "the frustum is NULL");
    RST_TRY(check_arrays(ctx, boxes, count, seen));
    kernels(ctx)->see_boxes(frustum, boxes, count, seen);
    return RST_OK;
}

static rst_result check_bone(rst_context *ctx, rst_bones bones, size_t bone)
{
    RST_REQUIRE(ctx, bones.matrices && bone < bones.count,
                "a vertex uses bone %zu, but there are %zu", bone,
                bones.matrices ? bones.count : 0);
    return RST_OK;
}

rst_result rst_skin_vertex(rst_context *ctx, rst_bones bones, rst_skinned_vertex vertex,
                           rst_vec3 *out)
{
    RST_PURE_SCOPE(&vertex);
    RST_REQUIRE(ctx, out, "the output is NULL");
    lane_vec3 position = lane_vec3_splat(vertex.position), sum = {0};
    for (int slot = 0; slot == 0 || (slot < 4 && vertex.weights[slot] != 0); slot++) {
        RST_TRY(check_bone(ctx, bones, vertex.bones[slot]));
        lane_vec3 moved = transformed_point(bones.matrices[vertex.bones[slot]].m, position);
        float weight = vertex.weights[slot];
        sum = slot == 0 ? skin_first(moved, weight) : skin_add(sum, moved, weight);
    }
    sum = skin_finish(sum);
    *out = (rst_vec3){sum.x, sum.y, sum.z};
    return RST_OK;
}

rst_result rst_skin_vertices(rst_context *ctx, rst_bones bones, const rst_skinned_vertex *vertices,
                             size_t count, rst_vec3 *out)
{
    RST_FLOAT_SCOPE;
    RST_TRY(check_arrays(ctx, vertices, count, out));
    if (count == 0) {
        return RST_OK;
    }
    size_t highest = kernels(ctx)->highest_bone(vertices, count);
    RST_TRY(check_bone(ctx, bones, highest));
    rst_wide_bone *wide = rst_alloc(ctx, highest + 1, sizeof *wide);
    if (!wide) {
        return rst_out_of_memory(ctx);
    }
    kernels(ctx)->widen_bones(bones.matrices, highest + 1, wide);
    kernels(ctx)->skin(wide, vertices, count, out);
    rst_free(ctx, wide);
    return RST_OK;
}
