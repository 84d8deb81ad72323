/* The visible parts of a scene's objects, placed and measured.
 *
 * Upright space is the world, turned so that +y is up. Normalized space is upright space moved and
 * scaled so that the scene fits the unit sphere: floats serve there, whatever the file's scale. */
#ifndef RST_RENDER_DRAW_LIST_H
#define RST_RENDER_DRAW_LIST_H

#include "scene/scene.h"

#include <rastrum/scene.h>

typedef struct rst_draw_item {
    const rst_object *object;
    const rst_pose_instance *instance;
    rst_geometry *geometry;
    const rst_model_material *material;
    rst_affine world;    /* to upright space */
    rst_mat4 normalized; /* to normalized space */
    uint32_t id;
    bool mirrored; /* its front is clockwise */
} rst_draw_item;

/* Of one of the item's meshes; NULL if it has none, or they are overridden. */
static inline const rst_vec4 *rst_item_colors(const rst_draw_item *item, const rst_mesh_view *mesh)
{
    return item->object->applied.fields & RST_OVERRIDE_COLOR ? NULL : mesh->colors;
}

/* A cube in upright space. What lies outside it is drawn, but does not count as the scene's size.
 */
typedef struct rst_inlier_box {
    dvec3 middle;
    double half; /* 0: there is none */
} rst_inlier_box;

/* Start with `ctx` and `scene`, and zeros elsewhere. */
typedef struct rst_draw_list {
    rst_context *ctx;
    const rst_scene *scene;
    rst_buffer item_memory, normal_jobs;

    /* What it was collected from. */
    uint64_t scene_serial;
    rst_up up;
    rst_material_override override;

    uint64_t serial; /* changes with all below */
    rst_draw_item *items;
    size_t item_count;
    uint64_t primitives[3]; /* by topology */
    dvec3 middle, half;     /* the bounding box, upright */
    double radius;
    rst_inlier_box inliers;
    double whole_radius; /* with the outliers */
} rst_draw_list;

/* Poses the objects and lists their parts, unless nothing has changed. */
rst_result rst_draw_list_collect(rst_draw_list *list, rst_up up,
                                 const rst_material_override *override);
void rst_draw_list_release(rst_draw_list *list);

/* Gives a `generated` mesh to every item's geometry that `wants_normals`. */
rst_result rst_draw_list_generate_normals(rst_draw_list *list);

/* Turn directions and points from the world to upright space, and back. */
dvec3 rst_to_upright(rst_up up, dvec3 vector);
dvec3 rst_from_upright(rst_up up, dvec3 vector);

/* From the space of an object's pose to upright space. */
rst_affine rst_pose_to_upright(rst_up up, const rst_object *object);

static inline dvec3 rst_draw_list_normalize(const rst_draw_list *list, dvec3 upright)
{
    return dvec3_scale(dvec3_subtract(upright, list->middle), 1 / list->radius);
}

/* bounds.c */

/* Fills in the bounds, and the items' `normalized`. */
rst_result rst_draw_list_measure(rst_draw_list *list);

/* The support function: the greatest dot product of each direction with an inlying vertex, measured
 * from `origin`. */
void rst_draw_list_support(const rst_draw_list *list, dvec3 origin,
                           const dvec3 directions[RST_MAX_DIRECTIONS],
                           double out[RST_MAX_DIRECTIONS]);

/* outliers.c: for a list that was measured without one; all zeros if it has no outliers. */
rst_inlier_box rst_find_inlier_box(const rst_draw_list *list);

#endif
