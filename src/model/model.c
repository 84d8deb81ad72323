/* The memory that a model owns, and its counts. */
#include "base/buffer.h"
#include "base/float_mode.h"

#include <rastrum/model.h>

#include <math.h>

enum {
    /* Larger arrays get an allocation of their own, so that no arena block is left half used. */
    LARGE_BYTES = 8 * 1024,
    FAR_SIZES = 64, /* nearer than that, a model loses at most 6 of 24 bits */
};

struct rst_model_memory {
    rst_model model;
    const rst_context *ctx;
    rst_arena small;
    rst_buffer large; /* of pointers */
};

bool rst_model_far_origin(const double low[3], const double high[3], double origin[3])
{
    RST_FLOAT_SCOPE;
    if (!low || !high || !origin) {
        return false;
    }
    double size = 0;
    double distance = 0;
    bool finite = true;
    for (int k = 0; k < 3; k++) {
        size = RST_MAX(size, high[k] - low[k]);
        origin[k] = (low[k] + high[k]) / 2;
        distance = RST_MAX(distance, fabs(origin[k]));
        finite = finite && isfinite(origin[k]);
    }
    if (finite && distance > FAR_SIZES * size) {
        return true;
    }
    origin[0] = origin[1] = origin[2] = 0;
    return false;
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
