/* Checks rays and hands them to the kernel, one at a time or on all threads. */
#include "base/float_mode.h"
#include "math/finite.h"
#include "pick/bvh.h"

enum {
    RAYS_PER_TASK = 256
};

/* NULL for a valid ray. */
RST_INLINE const char *fault_of(const rst_ray *ray)
{
    if (!rst_all_finite(&ray->origin, sizeof(rst_vec3)) ||
        !rst_all_finite(&ray->direction, sizeof(rst_vec3))) {
        return "an origin or direction that is not finite";
    }
    if (ray->direction.x == 0 && ray->direction.y == 0 && ray->direction.z == 0) {
        return "no direction";
    }
    return ray->t_min >= 0 && ray->t_max >= 0 ? NULL : "a t_min or t_max that is negative or NaN";
}

rst_result rst_bvh_pick(const rst_bvh *bvh, const rst_ray *ray, rst_hit *hit)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(bvh ? bvh->ctx : NULL, bvh && ray && hit, "the ray or the hit is NULL");
    RST_REQUIRE(bvh->ctx, !fault_of(ray), "the ray has %s", fault_of(ray));
    bvh->kernels->trace(bvh, ray, false, hit);
    return RST_OK;
}

typedef struct ray_batch {
    const rst_bvh *bvh;
    const rst_ray *rays;
    rst_hit *hits;
    size_t count;
} ray_batch;

static void trace_some(void *argument, size_t index, int worker)
{
    (void)worker;
    const ray_batch *batch = argument;
    size_t end = RST_MIN((index + 1) * RAYS_PER_TASK, batch->count);
    for (size_t i = index * RAYS_PER_TASK; i < end; i++) {
        batch->bvh->kernels->trace(batch->bvh, &batch->rays[i], false, &batch->hits[i]);
    }
}

rst_result rst_bvh_pick_batch(const rst_bvh *bvh, const rst_ray *rays, size_t count, rst_hit *hits)
{
    RST_FLOAT_SCOPE;
    RST_REQUIRE(bvh ? bvh->ctx : NULL, bvh && (count == 0 || (rays && hits)),
                "the rays or the hits are NULL");
    for (size_t i = 0; i < count; i++) {
        RST_REQUIRE(bvh->ctx, !fault_of(&rays[i]), "rays[%zu] has %s", i, fault_of(&rays[i]));
    }
    ray_batch batch = {bvh, rays, hits, count};
    rst_parallel_for(bvh->ctx, (count + RAYS_PER_TASK - 1) / RAYS_PER_TASK, trace_some, &batch);
    return RST_OK;
}
