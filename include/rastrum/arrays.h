/* Transforms, culls and skins whole arrays, with the bits of the single calls (any NaN may stand
 * for another). They run on the calling thread, with the context's instruction set.
 * A failure writes nothing, and is RST_ERR_ARGUMENT unless stated. Arrays may be NULL when they are
 * empty. */
#ifndef RASTRUM_ARRAYS_H
#define RASTRUM_ARRAYS_H

#include <rastrum/camera.h>

RST_BEGIN_DECLS

/* rst_transform_point and rst_transform_vec4. `out` may be the input array itself, but must not
 * overlap it in any other way. */
RST_API rst_result rst_transform_points(rst_context *ctx, rst_mat4 matrix, const rst_vec3 *points,
                                        size_t count, rst_vec3 *out);
RST_API rst_result rst_transform_vec4s(rst_context *ctx, rst_mat4 matrix, const rst_vec4 *vectors,
                                       size_t count, rst_vec4 *out);

/* rst_frustum_sees_sphere and rst_frustum_sees_box. */
RST_API rst_result rst_frustum_sees_spheres(rst_context *ctx, const rst_frustum *frustum,
                                            const rst_sphere *spheres, size_t count, bool *seen);
RST_API rst_result rst_frustum_sees_boxes(rst_context *ctx, const rst_frustum *frustum,
                                          const rst_box *boxes, size_t count, bool *seen);

/* The first bone always counts. Among the others, the first weight of 0 ends the list. */
typedef struct rst_skinned_vertex {
    rst_vec3 position;
    uint16_t bones[4];
    uint8_t weights[4]; /* in 255ths; they need not add up to 255 */
} rst_skinned_vertex;

typedef struct rst_bones {
    const rst_mat4 *matrices; /* bind pose to posed */
    size_t count;
} rst_bones;

/* The classic blend, exact to the bit. Fails if a bone that counts is not among `bones`.
 * For one vertex, `ctx` only receives the message and may be NULL. An array may also fail with
 * RST_ERR_MEMORY. */
RST_API rst_result rst_skin_vertex(rst_context *ctx, rst_bones bones, rst_skinned_vertex vertex,
                                   rst_vec3 *out);
RST_API rst_result rst_skin_vertices(rst_context *ctx, rst_bones bones,
                                     const rst_skinned_vertex *vertices, size_t count,
                                     rst_vec3 *out);

RST_END_DECLS

#endif
