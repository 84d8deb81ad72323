/* The box around a pose. */
#include "base/float_mode.h"
#include "model/pose.h"

#include <math.h>

enum {
    SLICES = 16,        /* tasks, each with its own box */
    SHARED_ABOVE = 4096 /* vertices: all slices share a larger instance */
};

typedef struct box {
    float low[4], high[4];
} box;

typedef struct bounds_job {
    const rst_pose *pose;
    box boxes[SLICES];
} bounds_job;

static const box empty = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};

static void grow(box *bounds, const rst_pose_instance *instance, const uint32_t *indices,
                 size_t first, size_t end)
{
    const rst_mat4 world = instance->world;
    box grown = *bounds;
    for (size_t i = first; i < end; i++) {
        rst_vec3 p = instance->positions[indices ? indices[i] : i];
        float q[4];
        for (int k = 0; k < 4; k++) {
            q[k] = p.x * world.m[k] + p.y * world.m[4 + k] + p.z * world.m[8 + k] + world.m[12 + k];
        }
        if (isfinite(q[0] * 0.25f + q[1] * 0.25f + q[2] * 0.25f)) {
            for (int k = 0; k < 4; k++) {
                grown.low[k] = RST_MIN(grown.low[k], q[k]);
                grown.high[k] = RST_MAX(grown.high[k], q[k]);
            }
        }
    }
    *bounds = grown;
}

static void bound_slice(void *argument, size_t slice, int worker)
{
    (void)worker;
    bounds_job *job = argument;
    box bounds = empty;
    for (size_t i = 0; i < job->pose->instance_count; i++) {
        const rst_pose_instance *instance = &job->pose->instances[i];
        const uint32_t *indices = instance->part->indices; /* unused vertices do not count */
        size_t count = indices ? instance->part->index_count : instance->part->vertex_count;
        if (count > SHARED_ABOVE) {
            size_t share = count / SLICES + 1;
            grow(&bounds, instance, indices, slice * share, RST_MIN(count, (slice + 1) * share));
        } else if (i % SLICES == slice) {
            grow(&bounds, instance, indices, 0, count);
        }
    }
    job->boxes[slice] = bounds;
}

bool rst_pose_bounds(const rst_pose *pose, rst_vec3 *low, rst_vec3 *high)
{
    RST_FLOAT_SCOPE;
    if (!pose || !low || !high) {
        return false;
    }
    bounds_job job = {.pose = pose};
    rst_parallel_for(((const rst_pose_memory *)pose)->ctx, SLICES, bound_slice, &job);
    box all = empty;
    for (size_t slice = 0; slice < SLICES; slice++) {
        for (int k = 0; k < 3; k++) {
            all.low[k] = RST_MIN(all.low[k], job.boxes[slice].low[k]);
            all.high[k] = RST_MAX(all.high[k], job.boxes[slice].high[k]);
        }
    }
    bool found = all.low[0] <= all.high[0];
    *low = found ? (rst_vec3){all.low[0], all.low[1], all.low[2]} : (rst_vec3){0};
    *high = found ? (rst_vec3){all.high[0], all.high[1], all.high[2]} : (rst_vec3){0};
    return found;
}
