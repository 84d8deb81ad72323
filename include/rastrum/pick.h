/* Finds the nearest triangle along a ray, among instances of meshes. */
#ifndef RASTRUM_PICK_H
#define RASTRUM_PICK_H

#include <rastrum/camera.h>

RST_BEGIN_DECLS

#define RST_BVH_MAX_COUNT 100000000 /* of triangles in a mesh, and of instances */

/* A list of triangles. One with a coordinate that is NaN or beyond 10^36 in size is never hit. */
typedef struct rst_bvh_mesh {
    const void *positions; /* three floats for each vertex; need no alignment */
    size_t stride;         /* bytes from one vertex to the next; default: 12 */
    size_t vertex_count;
    const void *indices; /* optional: three for each triangle; else vertices are taken in order */
    size_t index_size;   /* 2 or 4 bytes; default: 4 */
    size_t triangle_count;
} rst_bvh_mesh;

typedef struct rst_bvh_instance {
    rst_mat4 transform;   /* mesh to world; finite and affine; it may mirror or flatten */
    uint32_t mesh;        /* index into the meshes */
    uint32_t id;          /* the caller's own; reported with a hit */
    bool cull_back_faces; /* rays pass through triangles that do not face them */
} rst_bvh_instance;

typedef struct rst_bvh_desc {
    const rst_bvh_mesh *meshes;
    size_t mesh_count;
    const rst_bvh_instance *instances; /* if NULL: each mesh once, as it is, with its index as id */
    size_t instance_count;
} rst_bvh_desc;

/* A miss has an infinite distance, and all else zero. */
typedef struct rst_hit {
    bool found;
    bool front_face;   /* the ray sees the vertices counter-clockwise, in the mesh's own space */
    uint32_t instance; /* index into the instances */
    uint32_t id;       /* of that instance */
    uint32_t triangle; /* index into its mesh's triangles */
    float distance;    /* the ray's t: a length when its direction has length 1 */
    rst_vec3 position; /* in the world */
    rst_vec3 barycentrics; /* the weights of the triangle's three vertices */
} rst_hit;

/* A bounding volume hierarchy. It keeps its own copy of the triangles, about 45 bytes each, which
 * the instances of a mesh share. */
typedef struct rst_bvh rst_bvh;

/* Builds on the context's threads; release it with rst_bvh_destroy. An empty scene is valid.
 * On RST_ERR_ARGUMENT, RST_ERR_LIMIT or RST_ERR_MEMORY, *out is NULL. */
RST_API rst_result rst_bvh_create(rst_context *ctx, const rst_bvh_desc *desc, rst_bvh **out);
RST_API void rst_bvh_destroy(rst_bvh *bvh);

/* The nearest hit within the ray's range; of equally near ones, the lowest instance, then the
 * lowest triangle. The test works at any scale and is watertight: no ray slips between triangles
 * that share an edge and a transform. The answer is the same on every machine.
 *
 * RST_ERR_ARGUMENT, with *hit untouched, unless origin and direction are finite, the direction is
 * not zero, and t_min and t_max are 0 or more. Only a failure writes to the context, so any number
 * of threads may pick valid rays at once. */
RST_API rst_result rst_bvh_pick(const rst_bvh *bvh, const rst_ray *ray, rst_hit *hit);

/* The same for `count` rays, on the context's threads. If any ray is bad, no hit is written. */
RST_API rst_result rst_bvh_pick_batch(const rst_bvh *bvh, const rst_ray *rays, size_t count,
                                      rst_hit *hits);

RST_END_DECLS

#endif
