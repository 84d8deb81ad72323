/* Walks a ray through the trees, nearest box first. */
#include "base/simd.h"
#include "pick/bvh.h"

/* A ray in a tree's space, scaled so that its direction is 1 or -1 along its main axis. */
typedef struct local_ray {
    float origin[3], direction[3];
    int main_axis;
    double scale; /* from the caller's t to this ray's */
} local_ray;

typedef struct waiting_link {
    uint32_t link;
    float entry;
} waiting_link;

/* The ray as a narrow cone, and the links still to visit. */
typedef struct walk {
    const rst_tree_node *nodes;
    vfloat origin[3], entry_rate[3], exit_rate[3], start;
    size_t entry_side[3];
    unsigned parallel_axes; /* along these the cone spreads both ways, so it never leaves a slab */
    waiting_link *stack;
    size_t waiting;
} walk;

enum {
    STACK_SIZE = RST_TREE_MAX_DEPTH * (RST_TREE_WIDTH - 1) + 1
};

typedef struct nearest_hit {
    float distance;
    uint32_t instance, triangle; /* UINT32_MAX until there is one */
    bool front_face, fronts_only;
    double exact_distance, weights[3], weight_sum;
} nearest_hit;

RST_INLINE local_ray make_local_ray(dvec3 origin, dvec3 direction)
{
    double x = fabs(direction.x), y = fabs(direction.y), z = fabs(direction.z);
    double larger = RST_MAX(x, y), scale = RST_MAX(larger, z);
    return (local_ray){
        .origin = {(float)origin.x, (float)origin.y, (float)origin.z},
        .direction = {(float)(direction.x / scale), (float)(direction.y / scale),
                      (float)(direction.z / scale)},
        .main_axis = (x != scale) + ((x != scale) & (y != scale)),
        .scale = scale,
    };
}

RST_INLINE walk start_walk(const rst_tree *tree, const local_ray *ray, float t_min, float slack,
                           waiting_link *stack)
{
    walk w = {.nodes = tree->nodes,
              .start = vf_splat((float)(t_min * ray->scale)),
              .stack = stack,
              .waiting = 1};
    stack[0] = (waiting_link){tree->root, 0};
    RST_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        float direction = ray->direction[axis], spread = copysignf(slack, direction);
        float fast = direction + spread, slow = direction - spread;
        if (RST_UNLIKELY(fabsf(direction) < 2 * slack)) {
            w.parallel_axes |= 1u << axis;
            slow = -spread;
        }
        w.origin[axis] = vf_splat(ray->origin[axis]);
        w.entry_rate[axis] = vf_splat(1 / fast);
        w.exit_rate[axis] = vf_splat(1 / slow);
        w.entry_side[axis] = rst_float_bits(direction) >> 31;
    }
    return w;
}

/* The children that the ray meets before `limit`, as bits, and where it enters each. */
RST_INLINE uint32_t meet_children(const walk *w, const rst_tree_node *node, float limit,
                                  unsigned parallel_axes, float entries[RST_TREE_WIDTH])
{
    uint32_t met = 0;
    RST_UNROLL
    for (int i = 0; i < RST_TREE_WIDTH; i += RST_LANES) {
        vfloat entry = w->start, exit = vf_splat(limit);
        RST_UNROLL
        for (int axis = 0; axis < 3; axis++) {
            size_t side = w->entry_side[axis];
            vfloat to_entry = vf_load(&node->bounds[axis][side][i]) - w->origin[axis];
            vfloat to_exit = vf_load(&node->bounds[axis][side ^ 1][i]) - w->origin[axis];
            entry = vf_max(entry, to_entry * w->entry_rate[axis]);
            if (parallel_axes >> axis & 1) {
                entry = vf_max(entry, to_exit * w->exit_rate[axis]);
            } else {
                exit = vf_min(exit, to_exit * w->exit_rate[axis]);
            }
        }
        vf_store(&entries[i], entry);
        met |= vm_bits(vf_less_equal(entry, exit)) << i;
    }
    return met;
}

/* Returns the nearest of the children met, and leaves the others on the stack, nearest on top. */
RST_INLINE uint32_t order_children(walk *w, const rst_tree_node *node, uint32_t met,
                                   const float *entries)
{
    int slot = __builtin_ctz(met);
    waiting_link nearest = {node->links[slot], entries[slot]};
    size_t bottom = w->waiting;
    while (met &= met - 1) {
        slot = __builtin_ctz(met);
        waiting_link other = {node->links[slot], entries[slot]};
        bool nearer = other.entry < nearest.entry;
        waiting_link later = nearer ? nearest : other;
        nearest = nearer ? other : nearest;
        size_t at = w->waiting++;
        for (; at > bottom && w->stack[at - 1].entry < later.entry; at--) {
            w->stack[at] = w->stack[at - 1];
        }
        w->stack[at] = later;
    }
    return nearest.link;
}

/* The link of the next leaf that the ray meets before `limit`, or 0 when there is none. */
RST_INLINE uint32_t next_leaf(walk *w, float limit)
{
    while (w->waiting > 0) {
        waiting_link next = w->stack[--w->waiting];
        if (next.entry > limit) {
            continue;
        }
        for (uint32_t link = next.link;;) {
            if (link & RST_TREE_LEAF) {
                return link;
            }
            const rst_tree_node *node = &w->nodes[link];
            __builtin_prefetch(node->links);
            float entries[RST_TREE_WIDTH];
            uint32_t met = RST_LIKELY(!w->parallel_axes)
                               ? meet_children(w, node, limit, 0, entries)
                               : meet_children(w, node, limit, w->parallel_axes, entries);
            if (!met) {
                break;
            }
            link = order_children(w, node, met, entries);
        }
    }
    return 0;
}

/* One ray's search of one instance, by the test of Woop, Benthin and Wald (2013): the triangles are
 * sheared until the ray is the z axis. A vertex lands on the same point in each of its triangles,
 * and the signs of the edge functions are exact, so nothing can slip between them. */
typedef struct triangle_search {
    size_t axes[3]; /* which of the mesh's axes are x, y and z here */
    float origin[3], shear[2];
    double z_per_t;
    float t_min;
    uint32_t instance;
    const rst_instance_node *placement;
} triangle_search;

typedef struct sheared_triangles {
    vfloat x[3], y[3], z[3];
} sheared_triangles;

RST_INLINE sheared_triangles shear(const triangle_search *search, const float *rows, size_t count)
{
    const float *xs = rows + search->axes[0] * count, *ys = rows + search->axes[1] * count,
                *zs = rows + search->axes[2] * count;
    sheared_triangles out;
    RST_UNROLL
    for (size_t i = 0; i < 3; i++) {
        size_t at = 3 * count * i;
        out.z[i] = vf_load(zs + at) - search->origin[2];
        out.x[i] = vf_load(xs + at) - search->origin[0] - out.z[i] * search->shear[0];
        out.y[i] = vf_load(ys + at) - search->origin[1] - out.z[i] * search->shear[1];
    }
    return out;
}

/* The lanes that the ray surely passes by. Rounding may make two products equal, but never swaps
 * them, not even when they overflow or vanish. */
RST_INLINE uint32_t surely_missed(const sheared_triangles *t)
{
    vmask left = vm_from_bits(0), right = left;
    RST_UNROLL
    for (int i = 0; i < 3; i++) {
        vfloat a = t->x[i] * t->y[(i + 1) % 3], b = t->y[i] * t->x[(i + 1) % 3];
        left = vm_or(left, vf_less(a, b));
        right = vm_or(right, vf_less(b, a));
    }
    return vm_bits(vm_and(left, right));
}

/* Decides one lane in double, where the products are exact. */
RST_INLINE void test_in_double(const triangle_search *search, const sheared_triangles *t, int lane,
                               uint32_t triangle, nearest_hit *best)
{
    dvec3 x = {t->x[0][lane], t->x[1][lane], t->x[2][lane]};
    dvec3 y = {t->y[0][lane], t->y[1][lane], t->y[2][lane]};
    dvec3 z = {t->z[0][lane], t->z[1][lane], t->z[2][lane]};
    dvec3 weights = dvec3_cross(x, y);
    double sum = weights.x + weights.y + weights.z, sign = copysign(1, sum);
    bool inside = (weights.x * sign >= 0) & (weights.y * sign >= 0) & (weights.z * sign >= 0);
    bool front_face = (sign * search->z_per_t < 0) != search->placement->mirrored;
    double exact_distance = dvec3_dot(weights, z) / (sum * search->z_per_t);
    float distance = (float)exact_distance; /* NaN for a triangle seen edge on */
    if (!inside || !(distance >= search->t_min && distance <= best->distance) ||
        ((search->placement->cull_back_faces || best->fronts_only) && !front_face)) {
        return;
    }
    if (distance < best->distance || search->instance < best->instance ||
        (search->instance == best->instance && triangle < best->triangle)) {
        *best = (nearest_hit){distance,
                              search->instance,
                              triangle,
                              front_face,
                              best->fronts_only,
                              exact_distance,
                              {weights.x, weights.y, weights.z},
                              sum};
    }
}

RST_INLINE void search_leaf(const triangle_search *search, const rst_tree *tree, uint32_t link,
                            nearest_hit *best)
{
    const float *rows = (const float *)&tree->items[rst_leaf_first(link)];
    size_t count = rst_leaf_count(link);
    const float *indices = rows + (RST_TREE_FIELDS - 1) * count;
    __builtin_prefetch(indices + count - 1);
    for (size_t i = 0; i < count; i += RST_LANES) {
        sheared_triangles sheared = shear(search, rows + i, count);
        uint32_t open = ~surely_missed(&sheared) & RST_ALL_LANES & ((1u << (count - i)) - 1);
        for (; open; open &= open - 1) {
            int lane = __builtin_ctz(open);
            uint32_t triangle;
            memcpy(&triangle, &indices[i + lane], sizeof triangle);
            test_in_double(search, &sheared, lane, triangle, best);
        }
    }
}

RST_INLINE dvec3 to_local(const rst_instance_node *placement, dvec3 v)
{
    const dvec3 *rows = placement->to_local;
    return (dvec3){dvec3_dot(rows[0], v), dvec3_dot(rows[1], v), dvec3_dot(rows[2], v)};
}

static void search_instance(const rst_bvh *bvh, uint32_t instance, const rst_ray *world,
                            nearest_hit *best)
{
    const rst_instance_node *placement = &bvh->placements[instance];
    dvec3 from_offset = dvec3_subtract(dvec3_from(world->origin), placement->offset);
    local_ray ray = make_local_ray(to_local(placement, from_offset),
                                   to_local(placement, dvec3_from(world->direction)));
    if (!(fabsf(ray.origin[0]) + fabsf(ray.origin[1]) + fabsf(ray.origin[2]) < INFINITY)) {
        return;
    }
    static const uint8_t cycle[] = {1, 2, 0, 1};
    size_t z = ray.main_axis, x = cycle[z], y = cycle[z + 1];
    float forward = ray.direction[z];
    const triangle_search search = {
        .axes = {x, y, z},
        .origin = {ray.origin[x], ray.origin[y], ray.origin[z]},
        .shear = {ray.direction[x] * forward, ray.direction[y] * forward},
        .z_per_t = ray.scale * forward,
        .t_min = world->t_min,
        .instance = instance,
        .placement = placement,
    };
    waiting_link stack[STACK_SIZE];
    walk w = start_walk(placement->tree, &ray, world->t_min, RST_TREE_SLACK, stack);
    for (uint32_t leaf; (leaf = next_leaf(&w, (float)(best->distance * ray.scale)));) {
        search_leaf(&search, placement->tree, leaf, best);
    }
}

static void search_instances(const rst_bvh *bvh, const rst_ray *world, nearest_hit *best)
{
    local_ray ray = make_local_ray(dvec3_from(world->origin), dvec3_from(world->direction));
    waiting_link stack[STACK_SIZE];
    walk w = start_walk(&bvh->top, &ray, world->t_min, bvh->top_slack, stack);
    for (uint32_t leaf; (leaf = next_leaf(&w, (float)(best->distance * ray.scale)));) {
        search_instance(bvh, bvh->top.items[rst_leaf_first(leaf)].index, world, best);
    }
}

static void trace(const rst_bvh *bvh, const rst_ray *ray, bool fronts_only, rst_hit *hit)
{
    float limit = ray->t_max > 0 ? RST_MIN(ray->t_max, __FLT_MAX__) : __FLT_MAX__;
    nearest_hit best = {.distance = limit,
                        .instance = UINT32_MAX,
                        .triangle = UINT32_MAX,
                        .fronts_only = fronts_only};
    if (bvh->top.count == 1) {
        search_instance(bvh, bvh->top.items[0].index, ray, &best);
    } else if (bvh->top.count > 1) {
        search_instances(bvh, ray, &best);
    }
    if (best.instance == UINT32_MAX) {
        *hit = (rst_hit){.distance = INFINITY};
        return;
    }
    dvec3 travelled = dvec3_scale(dvec3_from(ray->direction), best.exact_distance);
    dvec3 weights = {fabs(best.weights[0]), fabs(best.weights[1]), fabs(best.weights[2])};
    *hit = (rst_hit){
        .found = true,
        .front_face = best.front_face,
        .instance = best.instance,
        .id = bvh->placements[best.instance].id,
        .triangle = best.triangle,
        .distance = fabsf(best.distance),
        .position = dvec3_round(dvec3_add(dvec3_from(ray->origin), travelled)),
        .barycentrics = dvec3_round(dvec3_scale(weights, 1 / fabs(best.weight_sum))),
    };
}

const rst_trace_kernels RST_KERNEL(rst_trace) = {trace};
