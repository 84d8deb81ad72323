/* A model in one pose, measured and ready to draw.
 *
 * Upright space is the pose's, turned so that +y is up. normalized space is upright space moved and
 * scaled so that the model fits the unit sphere: floats serve there, whatever the file's scale. */
#ifndef RST_RENDER_DRAW_LIST_H
#define RST_RENDER_DRAW_LIST_H

#include "base/buffer.h"
#include "math/dvec3.h"
#include "render/shading/uniforms.h"

#include <rastrum/scene.h>

/* What is known of a part's vertices. Its instances share it, unless they are deformed. */
typedef struct rst_geometry {
    bool measured, deformed;
    bool drawable; /* it has finite vertices and, if it is of triangles, an area */
    rst_model_topology topology;
    rst_mesh_view shape;  /* without normals if the part's are unusable */
    float normal_sign;    /* -1 if they point against the winding */
    dvec3 middle, half;   /* its bounding box */
    double area;          /* an estimate; only with uvs */
    double uv_lengths[2]; /* how long one unit of each uv set typically is */
    bool wants_normals;
    rst_mesh_view generated; /* with normals of our own, once they were needed */
    void *generated_memory;
} rst_geometry;

typedef struct rst_draw_item {
    const rst_pose_instance *instance;
    rst_geometry *geometry;
    rst_mat4 object; /* to normalized space */
} rst_draw_item;

/* A cube in the pose's space. What lies outside it is drawn, but does not count as the model's
 * size. */
typedef struct rst_inlier_box {
    dvec3 middle;
    double half; /* 0: there is none */
} rst_inlier_box;

/* Start with `ctx` and `model`, and zeros elsewhere. */
typedef struct rst_draw_list {
    rst_context *ctx;
    const rst_model *model;
    size_t *first_parts; /* for each mesh, its place in `parts`; then their number */
    rst_geometry *parts;
    rst_buffer deformed; /* of rst_geometry */
    rst_buffer item_memory, normal_jobs;

    uint64_t serial; /* changes with all below */
    rst_pose *pose;
    rst_pose_desc desc;
    rst_up up;
    rst_draw_item *items; /* the instances that have something to draw */
    size_t item_count;
    uint64_t primitives[3]; /* by topology */
    dvec3 middle, half;     /* the bounding box, upright */
    double radius;
    rst_inlier_box inliers;
    double whole_radius; /* with the outliers outside the inlier box */
} rst_draw_list;

/* Does nothing if the scene already shows this. */
rst_result rst_draw_list_pose(rst_draw_list *list, const rst_pose_desc *desc, rst_up up);
void rst_draw_list_release(rst_draw_list *list);

/* Turn directions and points from the pose's space to upright space, and back. */
dvec3 rst_draw_list_upright(const rst_draw_list *list, dvec3 vector);
dvec3 rst_draw_list_from_upright(const rst_draw_list *list, dvec3 vector);

static inline dvec3 rst_draw_list_normalize(const rst_draw_list *list, dvec3 upright)
{
    return dvec3_scale(dvec3_subtract(upright, list->middle), 1 / list->radius);
}

static inline dvec3 rst_mat4_axis(const rst_mat4 *matrix, int axis)
{
    return (dvec3){matrix->m[4 * axis], matrix->m[4 * axis + 1], matrix->m[4 * axis + 2]};
}

static inline dvec3 rst_mat4_place(const rst_mat4 *matrix, rst_vec3 point)
{
    dvec3 p = dvec3_from(point);
    dvec3 turned = {dvec3_dot(dvec3_row(matrix, 0), p), dvec3_dot(dvec3_row(matrix, 1), p),
                    dvec3_dot(dvec3_row(matrix, 2), p)};
    return dvec3_add(turned, rst_mat4_axis(matrix, 3));
}

/* The cross product of a triangle's edges, after `matrix`; and its first corner. */
dvec3 rst_mesh_face(const rst_mesh_view *shape, size_t triangle, const rst_mat4 *matrix,
                    dvec3 *corner);

/* The greatest dot product of each upright direction with a vertex, measured from `origin`. */
void rst_draw_list_support(const rst_draw_list *list, dvec3 origin,
                           const dvec3 directions[RST_MAX_DIRECTIONS],
                           double out[RST_MAX_DIRECTIONS]);

/* Whether the model's format asks for flat faces where it gives no normals. */
bool rst_draw_list_is_faceted(const rst_draw_list *list);

/* Gives a `generated` shape to every item's geometry that `wants_normals`. */
rst_result rst_draw_list_generate_normals(rst_draw_list *list);

/* Fills in all of a geometry but its creases. */
void rst_geometry_measure(const rst_draw_list *list, const rst_pose_instance *instance,
                          rst_geometry *geometry);

/* The inlier box around a scene that has been measured without one; all zeros if it has no
 * outliers. */
rst_inlier_box rst_find_inlier_box(const rst_draw_list *list);

/* Like rst_draw_list_support, in the geometry's own space and from its middle. If `to_inliers` is
 * given, it is from the origin, and only of vertices that this maps to within 1 of it on each axis.
 */
void rst_geometry_support(const rst_draw_list *list, const rst_geometry *geometry,
                          const rst_mat4 *to_inliers, const dvec3 directions[RST_MAX_DIRECTIONS],
                          float out[RST_MAX_DIRECTIONS]);

/* +x, -x, +y, -y, +z and -z. */
extern const dvec3 rst_box_directions[RST_MAX_DIRECTIONS];

static inline void rst_box_from_support(const double support[6], dvec3 *middle, dvec3 *half)
{
    *middle = dvec3_scale(
        (dvec3){support[0] - support[1], support[2] - support[3], support[4] - support[5]}, 0.5);
    *half = dvec3_scale(
        (dvec3){support[0] + support[1], support[2] + support[3], support[4] + support[5]}, 0.5);
}

#endif
