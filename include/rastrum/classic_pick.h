/* The classic ray tests and mesh pickers, exact to the bit. They are not watertight, miss triangles
 * under about 0.0005 across, and can hit behind the origin. New code wants <rastrum/pick.h>.
 *
 * A direction's squared length must be within 2^-10 of 1. A failure writes nothing, and is
 * RST_ERR_ARGUMENT unless stated. */
#ifndef RASTRUM_CLASSIC_PICK_H
#define RASTRUM_CLASSIC_PICK_H

#include <rastrum/arrays.h>

RST_BEGIN_DECLS

typedef struct rst_classic_ray {
    rst_vec3 origin, direction;
} rst_classic_ray;

typedef struct rst_classic_hit {
    bool found;
    float distance; /* infinite for a miss */
    size_t face;    /* 0 for a miss or a single shape */
} rst_classic_hit;

/* The distance is that of the closest approach to the centre, and may be as low as -radius.
 * Here and for a triangle, `ctx` only receives the message and may be NULL. */
RST_API rst_result rst_classic_ray_sphere(rst_context *ctx, rst_classic_ray ray, rst_sphere sphere,
                                          rst_classic_hit *hit);

/* Both sides and the edges count, and the distance may be negative. */
RST_API rst_result rst_classic_ray_triangle(rst_context *ctx, rst_classic_ray ray,
                                            const rst_vec3 triangle[3], rst_classic_hit *hit);

typedef enum rst_classic_topology {
    RST_CLASSIC_LIST,  /* face k has the indices 3k, 3k + 1 and 3k + 2 */
    RST_CLASSIC_STRIP, /* k, k + 1 and k + 2 */
    RST_CLASSIC_FAN,   /* 0, k + 1 and k + 2 */
} rst_classic_topology;

typedef struct rst_classic_faces {
    rst_classic_topology topology;
    const uint16_t *indices; /* each below the vertex count */
    size_t index_count;      /* 3 or more; for a list, a multiple of 3 */
} rst_classic_faces;

/* The first face with the least distance, even a negative one. */
RST_API rst_result rst_classic_pick(rst_context *ctx, rst_classic_ray ray, const rst_vec3 *vertices,
                                    size_t vertex_count, rst_classic_faces faces,
                                    rst_classic_hit *hit);

/* Skins as rst_skin_vertices does, then picks among distances of 0 or more. It may also fail with
 * RST_ERR_MEMORY. */
RST_API rst_result rst_classic_pick_skinned(rst_context *ctx, rst_classic_ray ray, rst_bones bones,
                                            const rst_skinned_vertex *vertices, size_t vertex_count,
                                            rst_classic_faces faces, rst_classic_hit *hit);

RST_END_DECLS

#endif
