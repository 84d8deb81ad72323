#include "pipeline/prepared.h"

#include "pipeline/vertex_cache.h"

#include <math.h>

static const rst_box empty_box = {{INFINITY, INFINITY, INFINITY},
                                  {-INFINITY, -INFINITY, -INFINITY}};

/* A NaN is passed over, as its triangles are. */
static void include_box(rst_box *box, rst_vec3 min, rst_vec3 max)
{
    box->min = (rst_vec3){RST_MIN(min.x, box->min.x), RST_MIN(min.y, box->min.y),
                          RST_MIN(min.z, box->min.z)};
    box->max = (rst_vec3){RST_MAX(max.x, box->max.x), RST_MAX(max.y, box->max.y),
                          RST_MAX(max.z, box->max.z)};
}

enum {
    TASK_CLUSTERS = 64
};

typedef struct prepare_job {
    const rst_prepare_desc *desc;
    rst_prepared *mesh;
    size_t cluster_count;
} prepare_job;

static uint32_t given_index(const rst_prepare_desc *desc, size_t at)
{
    return desc->indices16   ? desc->indices16[at]
           : desc->indices32 ? desc->indices32[at]
                             : (uint32_t)at;
}

static void prepare_clusters(void *argument, size_t task, int worker)
{
    (void)worker;
    const prepare_job *job = argument;
    rst_prepared *mesh = job->mesh;
    for (size_t cluster = task * TASK_CLUSTERS;
         cluster < RST_MIN((task + 1) * TASK_CLUSTERS, job->cluster_count); cluster++) {
        rst_box box = empty_box;
        size_t end = RST_MIN((cluster + 1) * 3 * CLUSTER_TRIANGLES, mesh->index_count);
        for (size_t at = cluster * 3 * CLUSTER_TRIANGLES; at < end; at++) {
            uint32_t index = given_index(job->desc, at);
            rst_vec3 point;
            memcpy(&point, (const char *)mesh->positions.data + index * mesh->positions.stride,
                   sizeof point);
            include_box(&box, point, point);
            if (mesh->index_size == 2) {
                ((uint16_t *)mesh->indices)[at] = (uint16_t)index;
            } else {
                ((uint32_t *)mesh->indices)[at] = index;
            }
        }
        mesh->clusters[cluster] = box;
    }
}

static rst_result check_desc(rst_context *ctx, const rst_prepare_desc *desc)
{
    const rst_stream *positions = &desc->positions;
    bool indexed = desc->indices16 || desc->indices32;
    RST_REQUIRE(ctx, positions->data || !positions->count, "the mesh's positions are missing");
    RST_REQUIRE(ctx,
                !positions->stride ||
                    (positions->stride >= sizeof(rst_vec3) && positions->stride <= PTRDIFF_MAX),
                "the mesh's positions have a stride of %zu, but take %zu bytes", positions->stride,
                sizeof(rst_vec3));
    RST_REQUIRE(ctx,
                (uint64_t)positions->count >> 32 == 0 && (uint64_t)desc->index_count >> 32 == 0,
                "a mesh must have fewer than 2^32 vertices and indices");
    RST_REQUIRE(ctx, !desc->indices16 || !desc->indices32,
                "the mesh has both 16-bit and 32-bit indices");
    RST_REQUIRE(ctx, indexed || !desc->index_count, "the mesh counts indices but has none");
    for (size_t i = 0; i < desc->index_count; i++) {
        RST_REQUIRE(ctx, given_index(desc, i) < positions->count,
                    "indices[%zu] is %u, but the mesh has %zu vertices", i, given_index(desc, i),
                    positions->count);
    }
    return RST_OK;
}

rst_result rst_prepared_create(rst_context *ctx, const rst_prepare_desc *desc, rst_prepared **out)
{
    RST_REQUIRE(ctx, out, "rst_prepared_create needs a place for the mesh");
    *out = NULL;
    RST_REQUIRE(ctx, ctx && desc, "a prepared mesh needs a context and a description");
    RST_TRY(check_desc(ctx, desc));
    const rst_stream *positions = &desc->positions;
    size_t triangles =
        (desc->indices16 || desc->indices32 ? desc->index_count : positions->count) / 3;
    size_t clusters = (triangles + CLUSTER_TRIANGLES - 1) / CLUSTER_TRIANGLES;
    uint8_t index_size = positions->count <= UINT16_MAX + 1 ? 2 : 4;
    rst_prepared *mesh =
        rst_alloc_zeroed(ctx, 1, sizeof *mesh + (clusters + CLUSTER_PADDING) * sizeof(rst_box));
    void *indices = rst_alloc(ctx, 3 * triangles, index_size);
    if (!mesh || !indices) {
        rst_free(ctx, mesh);
        rst_free(ctx, indices);
        return rst_out_of_memory(ctx);
    }
    *mesh = (rst_prepared){
        .ctx = ctx,
        .positions = {positions->data, positions->stride ? positions->stride : sizeof(rst_vec3)},
        .vertex_count = positions->count,
        .index_count = 3 * triangles,
        .index_size = index_size,
        .indices = indices,
        .whole = empty_box};
    prepare_job job = {desc, mesh, clusters};
    rst_parallel_for(ctx, (clusters + TASK_CLUSTERS - 1) / TASK_CLUSTERS, prepare_clusters, &job);
    for (size_t i = 0; i < clusters; i++) {
        include_box(&mesh->whole, mesh->clusters[i].min, mesh->clusters[i].max);
    }
    if (triangles) {
        RST_SELECT_KERNELS(rst_geometry, rst_context_isa(ctx))
            ->find_index_range(indices, index_size, mesh->index_count, mesh->index_range);
    }
    const rst_box *box = &mesh->whole;
    mesh->extent = (rst_vec3){RST_MAX(-box->min.x, box->max.x), RST_MAX(-box->min.y, box->max.y),
                              RST_MAX(-box->min.z, box->max.z)};
    *out = mesh;
    return RST_OK;
}

void rst_prepared_destroy(rst_prepared *mesh)
{
    if (mesh) {
        rst_free(mesh->ctx, mesh->indices);
        rst_free(mesh->ctx, mesh);
    }
}
