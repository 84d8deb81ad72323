/* The transformer, called alone. */
#include "pipeline/classic_transform.h"

enum {
    TASK_POINTS = 1 << 15
};

typedef struct transform_job {
    const rst_transformer_kernels *kernels;
    rst_transform_desc desc;
} transform_job;

static void transform_part(void *argument, size_t part, int worker)
{
    (void)worker;
    const transform_job *job = argument;
    size_t first = part * TASK_POINTS;
    job->kernels->transform(&job->desc, first, RST_MIN(first + TASK_POINTS, job->desc.count));
}

static bool complete_stride(size_t *stride, size_t element_size)
{
    *stride = *stride ? *stride : element_size;
    return *stride >= element_size && *stride <= PTRDIFF_MAX;
}

rst_result rst_transform(rst_context *ctx, const rst_transform_desc *desc)
{
    RST_REQUIRE(ctx, ctx && desc, "rst_transform needs a context and a description");
    RST_REQUIRE(ctx, desc->count == 0 || (desc->input && desc->points),
                "rst_transform needs input and points");
    RST_REQUIRE(ctx, (unsigned)desc->fourth <= RST_FOURTH_RECIPROCAL, "%d is not an rst_fourth",
                (int)desc->fourth);
    RST_REQUIRE(ctx, rst_volume_is_valid(&desc->volume), "a guard shift must be from 0 to %d",
                MAX_GUARD_SHIFT);
    transform_job job = {RST_SELECT_KERNELS(rst_transformer, rst_context_isa(ctx)), *desc};
    RST_REQUIRE(
        ctx,
        complete_stride(&job.desc.input_stride, (desc->input_has_w ? 4 : 3) * sizeof(float)) &&
            complete_stride(&job.desc.point_stride, sizeof(rst_vec4)) &&
            complete_stride(&job.desc.code_stride, sizeof(uint32_t)),
        "rst_transform has a stride that is shorter than its element");
    rst_parallel_for(ctx, (desc->count + TASK_POINTS - 1) / TASK_POINTS, transform_part, &job);
    return RST_OK;
}
