/* The memory that a loaded model owns. */
#include "base/buffer.h"

#include <rastrum/model.h>

enum {
    /* Larger arrays get an allocation of their own, so that no arena block is left half used. */
    LARGE_BYTES = 8 * 1024
};

struct rst_model_memory {
    rst_model model;
    const rst_context *ctx;
    rst_arena small;
    rst_buffer large; /* of pointers */
};

const rst_model_material *rst_model_default_material(void)
{
    static const rst_model_material material = {
        .name = "",
        .base_color = {1, 1, 1, 1},
        .metallic = 1,
        .roughness = 1,
        .emissive_strength = 1,
        .normal_scale = 1,
        .occlusion_strength = 1,
        .ior = 1.5f,
        .specular = 1,
        .specular_color = {1, 1, 1},
        .alpha_cutoff = 0.5f,
    };
    return &material;
}

rst_result rst_model_create(rst_context *ctx, rst_model **out)
{
    RST_REQUIRE(ctx, out, "out is NULL");
    *out = NULL;
    RST_REQUIRE(ctx, ctx, "ctx is NULL");
    struct rst_model_memory *memory = rst_alloc_zeroed(ctx, 1, sizeof *memory);
    if (!memory) {
        return rst_out_of_memory(ctx);
    }
    memory->ctx = ctx;
    memory->model.memory = memory;
    *out = &memory->model;
    return RST_OK;
}

void rst_model_destroy(rst_model *model)
{
    if (!model || !model->memory) {
        return;
    }
    struct rst_model_memory *memory = model->memory;
    void **large = memory->large.data;
    for (size_t i = 0; i < memory->large.size / sizeof *large; i++) {
        rst_free(memory->ctx, large[i]);
    }
    rst_buffer_free(memory->ctx, &memory->large);
    rst_arena_free(memory->ctx, &memory->small);
    rst_free(memory->ctx, memory);
}

bool rst_model_adopt(rst_model *model, void *memory)
{
    if (!model || !model->memory) {
        return false;
    }
    void **slot = rst_buffer_push(model->memory->ctx, &model->memory->large, sizeof *slot);
    if (!slot) {
        rst_free(model->memory->ctx, memory);
        return false;
    }
    *slot = memory;
    return true;
}

void *rst_model_alloc(rst_model *model, size_t count, size_t size)
{
    size_t bytes = 0;
    if (!model || !model->memory || __builtin_mul_overflow(count, size, &bytes)) {
        return NULL;
    }
    if (bytes < LARGE_BYTES) {
        return rst_arena_alloc(model->memory->ctx, &model->memory->small, bytes);
    }
    void *memory = rst_alloc(model->memory->ctx, bytes, 1);
    return memory && rst_model_adopt(model, memory) ? memory : NULL;
}

size_t rst_model_topology_size(rst_model_topology topology)
{
    return topology == RST_MODEL_POINTS ? 1 : topology == RST_MODEL_LINES ? 2 : 3;
}

size_t rst_model_part_primitives(const rst_model_part *part)
{
    if (!part) {
        return 0;
    }
    size_t corners = part->indices ? part->index_count : part->vertex_count;
    return corners / rst_model_topology_size(part->topology);
}
