/* The arrays of a part as it is drawn, and what has been measured of them. */
#ifndef RST_SCENE_GEOMETRY_H
#define RST_SCENE_GEOMETRY_H

#include "base/isa.h"
#include "math/dvec3.h"
#include "model/affine.h"

#include <rastrum/model.h>
#include <rastrum/view.h>

#define RST_MAX_DIRECTIONS 8

/* Posed, and maybe with vertices split along creases. */
typedef struct rst_mesh_view {
    size_t vertex_count, index_count;
    const uint32_t *indices;
    const rst_vec3 *positions, *normals;
    const rst_vec4 *tangents, *colors;
    const rst_vec2 *uvs[2];
    rst_prepared *prepared; /* optional: its triangles in clusters, which are culled one by one */
} rst_mesh_view;

static inline size_t rst_mesh_corners(const rst_mesh_view *mesh)
{
    return mesh->indices ? mesh->index_count : mesh->vertex_count;
}

static inline size_t rst_mesh_vertex(const rst_mesh_view *mesh, size_t corner)
{
    return mesh->indices ? mesh->indices[corner] : corner;
}

/* The cross product of a triangle's edges, after `transform`; and, optionally, its first corner. */
dvec3 rst_mesh_face(const rst_mesh_view *mesh, size_t triangle, const rst_affine *transform,
                    dvec3 *corner);

enum {
    RST_DENSITY_STEPS = 48, /* two to an octave */
    RST_DENSITY_UNIT = 32   /* the step at which one unit of uv is as long as the mesh's radius */
};

/* The area of the triangles, by the greatest length that one unit of uv has on them. Step k holds
 * those where that is at most radius * 2^((k - RST_DENSITY_UNIT) / 2); the last, all others. */
typedef struct rst_uv_density {
    double areas[RST_DENSITY_STEPS];
} rst_uv_density;

/* A part's instances share one, unless they are deformed. */
typedef struct rst_geometry {
    bool measured;
    bool drawable; /* it has finite vertices and, if it is of triangles, an area */
    bool uses_all_vertices;
    bool flat_shaded; /* without normals, its faces are flat */
    rst_model_topology topology;
    rst_mesh_view mesh;           /* without normals if the part's are unusable */
    float normal_sign;            /* -1 if they point against the winding */
    dvec3 middle, half;           /* its bounding box */
    rst_uv_density *densities[2]; /* of each uv set, once they were needed */
    struct rst_edge_list *edges;  /* likewise */
    bool deformed;                /* it lasts only for one pose */

    bool wants_normals, wants_clusters;
    rst_mesh_view generated; /* with normals of our own, once they were needed */
    void *generated_memory;

    uint32_t bvh_mesh; /* scratch, for whoever builds a BVH */
} rst_geometry;

/* Fills in all but what is made when it is needed. `flat_shaded` is the model's. */
void rst_geometry_measure(rst_context *ctx, const rst_pose_instance *instance, bool flat_shaded,
                          rst_geometry *geometry);

/* From all triangles, the first time. NULL when out of memory. */
const rst_uv_density *rst_geometry_uv_density(rst_context *ctx, rst_geometry *geometry, int set);

/* Gives each of its meshes a `prepared`, unless it has one. It must be of triangles. */
rst_result rst_geometry_prepare(rst_context *ctx, rst_geometry *geometry);

void rst_geometry_release(const rst_context *ctx, rst_geometry *geometry);

/* The support function: the greatest dot product of each direction with a finite vertex, measured
 * from the geometry's middle. If `to_inliers` is given, it is measured from the origin, and only
 * over the vertices that this maps to within 1 of it on each axis. */
void rst_geometry_support(const rst_context *ctx, const rst_geometry *geometry,
                          const rst_mat4 *to_inliers, const dvec3 directions[RST_MAX_DIRECTIONS],
                          float out[RST_MAX_DIRECTIONS]);

/* +x, -x, +y, -y, +z and -z. */
extern const dvec3 rst_box_directions[RST_MAX_DIRECTIONS];

static inline void rst_box_from_support(const double h[6], dvec3 *middle, dvec3 *half)
{
    *middle = dvec3_scale((dvec3){h[0] - h[1], h[2] - h[3], h[4] - h[5]}, 0.5);
    *half = dvec3_scale((dvec3){h[0] + h[1], h[2] + h[3], h[4] + h[5]}, 0.5);
}

typedef struct rst_support_query {
    const rst_vec3 *positions;
    const uint32_t *indices; /* optional */
    size_t count;
    const rst_mat4 *to_inliers;
    rst_vec3 origin;
    rst_vec3 directions[RST_MAX_DIRECTIONS];
} rst_support_query;

typedef struct rst_geometry_kernels {
    void (*support)(const rst_support_query *query, float out[RST_MAX_DIRECTIONS]);
} rst_geometry_kernels;

RST_DECLARE_KERNELS(rst_geometry_kernels, rst_measure);

#endif
