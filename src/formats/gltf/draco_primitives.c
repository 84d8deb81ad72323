/* Decodes the primitives that KHR_draco_mesh_compression packs. */
#include "formats/gltf/draco.h"
#include "formats/gltf/gltf.h"

typedef struct gltf_draco_job {
    rst_bytes packed;
    size_t *accessors; /* for each of the mesh's attributes */
    uint64_t most_bytes;
    rst_draco_mesh mesh;
    rst_result result;
} gltf_draco_job;

static const cJSON *draco_of(const cJSON *primitive)
{
    return json_extension(primitive, "KHR_draco_mesh_compression");
}

static rst_result plan_job(gltf *g, const cJSON *primitive, gltf_draco_job *job)
{
    RST_TRY(rst_gltf_view(g, draco_of(primitive), &job->packed, NULL));
    const cJSON *ids = json_get(draco_of(primitive), "attributes");
    const cJSON *attributes = json_get(primitive, "attributes");
    size_t most = (size_t)cJSON_GetArraySize(ids);
    RST_EXPECT(g->reader, cJSON_IsObject(ids) && most <= 256, "the Draco attributes are damaged");
    job->accessors = rst_scratch(g->reader, most, sizeof *job->accessors);
    job->mesh.attributes = rst_scratch(g->reader, most, sizeof *job->mesh.attributes);
    RST_NEED(g->reader, job->accessors && job->mesh.attributes);

    uint64_t words = rst_gltf_declared_count(g, json_get(primitive, "indices"));
    for (const cJSON *id = ids->child; id; id = id->next) {
        const cJSON *index = json_get(attributes, id->string);
        size_t *accessor = &job->accessors[job->mesh.attribute_count];
        RST_TRY(rst_gltf_index(g, index, &g->accessors, false, accessor));
        if (*accessor != GLTF_NONE) {
            const cJSON *json = g->accessors.items[*accessor];
            bool fractions = json_flag(json, "normalized") || rst_after_prefix(id->string, "COLOR");
            job->mesh.attributes[job->mesh.attribute_count++] = (rst_draco_attribute){
                (uint32_t)json_size(ids, id->string, 0),
                fractions ? rst_gltf_divisor(json_size(json, "componentType", 0)) : 1};
            words += 4 * rst_gltf_declared_count(g, index);
        }
    }
    /* Exporters often give the counts from before compression, which may split vertices. */
    job->most_bytes = words * 4 * 8 + 4096;
    return RST_CHARGE(g->reader, unpacked_bytes, words * 4);
}

static void run_job(void *argument, size_t index, int worker)
{
    (void)worker;
    const gltf *g = argument;
    gltf_draco_job *job = &g->draco_jobs[index];
#if RST_WITH_DRACO
    job->result = rst_draco_decode(g->reader->ctx, job->packed.data, job->packed.size,
                                   job->most_bytes, &job->mesh);
#else
    job->result = RST_ERR_UNSUPPORTED;
#endif
}

rst_result rst_gltf_decode_draco(gltf *g)
{
    size_t most = 0;
    for (size_t i = 0; i < g->meshes.count; i++) {
        most += json_length(g->meshes.items[i], "primitives");
    }
    RST_NEED(g->reader, g->draco_jobs = rst_scratch(g->reader, most, sizeof *g->draco_jobs));
    for (size_t i = 0; i < g->meshes.count; i++) {
        for (const cJSON *p = json_first(g->meshes.items[i], "primitives"); p; p = p->next) {
            if (draco_of(p)) {
                gltf_draco_job *job = &g->draco_jobs[g->draco_job_count++];
                RST_TRY(rst_gltf_locate(g, plan_job(g, p, job), "meshes", i));
            }
        }
    }
    rst_parallel_for(g->reader->ctx, g->draco_job_count, run_job, g);
    bool adopted = true;
    for (size_t i = 0; i < g->draco_job_count; i++) {
        adopted &= rst_model_adopt(g->model, g->draco_jobs[i].mesh.memory);
    }
    RST_NEED(g->reader, adopted);
    return RST_OK;
}

rst_result rst_gltf_use_draco(gltf *g, const cJSON *primitive, rst_model_part *part)
{
    if (!draco_of(primitive)) {
        return RST_OK;
    }
    const gltf_draco_job *job = &g->draco_jobs[g->next_draco_job++];
    RST_NEED(g->reader, job->result != RST_ERR_MEMORY);
    if (job->result == RST_ERR_UNSUPPORTED) {
        return RST_FAIL(g->reader, RST_ERR_UNSUPPORTED,
                        "it uses Draco compression, and this build was made without Draco");
    }
    RST_EXPECT(g->reader, job->result != RST_ERR_LIMIT,
               "the Draco data holds far more than its accessors say");
    RST_EXPECT(g->reader, job->result == RST_OK, "the Draco data is damaged");
    for (size_t i = 0; i < job->mesh.attribute_count; i++) {
        const rst_draco_attribute *attribute = &job->mesh.attributes[i];
        g->accessor_states[job->accessors[i]] = (gltf_accessor){
            .decoded = {(const uint8_t *)attribute->values, job->mesh.vertex_count,
                        attribute->width * sizeof(float), attribute->width, GLTF_FLOAT}};
    }
    part->indices = job->mesh.index_count ? job->mesh.memory : NULL;
    part->index_count = job->mesh.index_count;
    return RST_OK;
}
