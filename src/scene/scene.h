/* What is in the world: objects that share models, and lights.
 *
 * The public calls (scene.c, object.c) only store what they are given. Before a frame,
 * rst_object_update poses each object that needs it (parts.c), and leaves a list of its parts.
 * What can be derived from a model once is kept in its asset: the measures of its parts
 * (geometry.c), generated normals (normals.c) and edges (edges.c). Its textures are in
 * the scene's cache (texture_cache.c). environment.h describes the light around the scene. */
#ifndef RST_SCENE_SCENE_H
#define RST_SCENE_SCENE_H

#include "model/affine.h"
#include "scene/geometry.h"
#include "scene/texture_cache.h"

#include <rastrum/object.h>

/* A model, and what its objects share. */
typedef struct rst_asset {
    const rst_model *model;
    size_t users;
    size_t *first_parts; /* for each mesh, its place in `parts`; then their number */
    rst_geometry *parts;
    rst_model_material plain; /* for parts that have neither a material nor colours */
} rst_asset;

/* A part of an object that has something to draw. */
typedef struct rst_object_part {
    const rst_pose_instance *instance;
    rst_geometry *geometry;
    const rst_model_material *material; /* overrides included */
} rst_object_part;

/* The vertices that an object has in place of a part's own. */
typedef struct rst_replaced_vertices {
    const rst_model_part *part;
    rst_vec3 *positions; /* the normals follow them */
    bool has_normals;
} rst_replaced_vertices;

/* Where one of a pose's instances was, for optical flow. */
typedef struct rst_previous_instance {
    const rst_model_part *part;
    rst_affine world;
    size_t first_position; /* in `previous_positions`; SIZE_MAX if it had the part's own */
} rst_previous_instance;

/* How far what is derived from an object's settings is up to date. */
typedef enum rst_object_stage {
    RST_OBJECT_CHANGED,
    RST_OBJECT_POSED, /* its pose and its deformed geometry */
    RST_OBJECT_READY, /* its parts and materials too */
} rst_object_stage;

struct rst_object {
    rst_scene *scene;
    rst_asset *asset;
    rst_affine transform;
    bool visible;
    uint32_t id, class_id;
    rst_pose_desc pose_desc;
    rst_buffer node_poses;
    uint64_t time_changes; /* those of the scene's changes that only moved this object's time */
    rst_material_override override;
    rst_buffer previous, previous_positions; /* of rst_previous_instance, and of rst_vec3 */
    rst_buffer replaced;                     /* of rst_replaced_vertices */

    /* All below is derived by rst_object_update. */
    rst_object_stage stage;
    rst_pose *pose;
    size_t placed_meshes;
    rst_buffer parts;    /* of rst_object_part */
    rst_buffer deformed; /* of rst_geometry, for the parts whose vertices are not the model's */
    rst_material_override applied;
    rst_buffer materials; /* the model's, then the plain and the default one, with that applied */
};

struct rst_scene {
    rst_context *ctx;
    uint64_t serial;                    /* counts changes */
    size_t pose_changes;                /* of objects, since they were last posed together */
    rst_buffer objects;                 /* of pointers */
    rst_buffer assets;                  /* of pointers */
    rst_buffer lights;                  /* of rst_light */
    const rst_environment *environment; /* NULL: the studio */
    rst_texture_cache textures;
};

static inline size_t rst_scene_asset_count(const rst_scene *scene)
{
    return scene->assets.size / sizeof(void *);
}

static inline rst_asset *rst_scene_asset(const rst_scene *scene, size_t index)
{
    return ((rst_asset **)scene->assets.data)[index];
}

/* What a non-metal reflects head on, before its specular colour. */
static inline float rst_material_reflectance(const rst_model_material *material)
{
    const float ior = material->ior > 0 ? RST_MIN(material->ior, 1e6f) : 0;
    return (ior - 1) / (ior + 1) * ((ior - 1) / (ior + 1));
}

/* Whether it reflects more than any real non-metal, diamond included. Then its specular colour is
 * part of its colour, as in a specular-glossiness material. */
static inline bool rst_material_reflects_color(const rst_model_material *material)
{
    return rst_material_reflectance(material) > 0.25f;
}

rst_result rst_material_override_check(rst_context *ctx, const rst_material_override *override);

/* If many objects have new poses, works those out on all threads. It only saves time: where it
 * fails, rst_object_update tries again. */
void rst_scene_pose_objects(rst_scene *scene);

/* Brings the object's pose and parts up to date. `fallback` gives what its own override lacks. */
rst_result rst_object_update(rst_object *object, const rst_material_override *fallback);

/* From the space of the object's pose to the world. */
rst_affine rst_object_pose_to_world(const rst_object *object);

/* Frees all that an object holds but its asset. */
void rst_object_release(rst_object *object);

#endif
