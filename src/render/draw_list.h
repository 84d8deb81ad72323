/* The visible parts of a scene's objects, placed and measured.
 *
 * Upright space is the world, turned so that +y is up. */
#ifndef RST_RENDER_DRAW_LIST_H
#define RST_RENDER_DRAW_LIST_H

#include "scene/scene.h"

#include <rastrum/scene.h>

typedef struct rst_draw_item {
    const rst_object *object;
    const rst_pose_instance *instance;
    rst_geometry *geometry;
    const rst_model_material *material;
    rst_affine world; /* to upright space */
    uint32_t id;
    bool mirrored; /* its front is clockwise */
} rst_draw_item;

/* Of one of the item's meshes; NULL if it has none, or they are overridden. */
static inline const rst_vec4 *rst_item_colors(const rst_draw_item *item, const rst_mesh_view *mesh)
{
    return item->object->applied.fields & RST_OVERRIDE_COLOR ? NULL : mesh->colors;
}

/* Points and lines without normals cannot be lit, and scanned colours hold their own light. */
static inline bool rst_item_takes_light(const rst_draw_item *item)
{
    const rst_geometry *geometry = item->geometry;
    return geometry->topology == RST_MODEL_TRIANGLES ||
           (geometry->mesh.normals &&
            !(geometry->topology == RST_MODEL_POINTS && rst_item_colors(item, &geometry->mesh)));
}

static inline bool rst_item_is_glass(const rst_draw_item *item)
{
    return item->material->transmission > 0 && !item->material->unlit &&
           item->geometry->topology == RST_MODEL_TRIANGLES;
}

bool rst_item_is_blended(const rst_draw_item *item);

/* What some item is or has. They decide which passes a frame needs. */
typedef struct rst_draw_traits {
    bool lit_triangles, unlit;
    bool thin; /* lines or points */
    bool blended, cutouts, glass, rough_glass, solid_glass;
    bool splats;
    bool meshes; /* anything but splats */
} rst_draw_traits;

/* A cube in upright space. What lies outside it is drawn, but is no part of the scene's size. */
typedef struct rst_inlier_box {
    dvec3 middle;
    double half; /* 0: there is none */
} rst_inlier_box;

/* Start with `ctx` and `scene`, and zeros elsewhere. */
typedef struct rst_draw_list {
    rst_context *ctx;
    rst_scene *scene;
    rst_buffer item_memory, normal_jobs;

    /* What it was collected from. */
    uint64_t scene_serial;
    rst_up up;
    rst_material_override override;

    uint64_t serial; /* changes with all below */
    rst_draw_item *items;
    size_t item_count;
    uint64_t primitives[3]; /* by topology */
    rst_draw_traits has;
    size_t model_lights;

    /* From rst_draw_list_measure, as few frames need them. */
    bool measured;
    dvec3 middle, half; /* the bounding box, upright */
    double radius;
    rst_inlier_box inliers;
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

rst_affine rst_affine_to_upright(rst_up up, rst_affine to_world);

/* From the space of an object's pose to upright space. */
rst_affine rst_pose_to_upright(rst_up up, const rst_object *object);

/* An item's positions at rst_scene_mark_previous, and their map to upright space. One that was not
 * there counts as unmoved. */
const rst_vec3 *rst_item_previous(const rst_draw_list *list, const rst_draw_item *item,
                                  rst_affine *world);

/* bounds.c */

/* A map, followed by the one that takes a sphere to the unit sphere. */
rst_mat4 rst_to_unit_sphere(const rst_affine *map, dvec3 middle, double radius);

/* Fills in the bounds, unless it has them. */
rst_result rst_draw_list_measure(rst_draw_list *list);

/* The support function: the greatest dot product of each direction with an inlying vertex, measured
 * from `origin`. */
void rst_draw_list_support(const rst_draw_list *list, dvec3 origin,
                           const dvec3 directions[RST_MAX_DIRECTIONS],
                           double out[RST_MAX_DIRECTIONS]);

/* outliers.c: for a list that was measured without one; all zeros if it has no outliers. */
rst_inlier_box rst_find_inlier_box(const rst_draw_list *list);

#endif
