/* Scenes: objects that share models, and lights. <rastrum/scene.h> draws them.
 *
 *     rst_scene_create(ctx, &scene);
 *     rst_scene_add(scene, model, &object);            as often as you like, with any models
 *     rst_object_set_transform(object, matrix);
 *
 * A change costs nothing until the next frame. The textures and generated normals of a model are
 * made once for all of its objects. Calls fail with RST_ERR_ARGUMENT or RST_ERR_MEMORY, leave a
 * message in the context, and then change nothing. */
#ifndef RASTRUM_OBJECT_H
#define RASTRUM_OBJECT_H

#include <rastrum/light.h>
#include <rastrum/model.h>

RST_BEGIN_DECLS

typedef struct rst_scene rst_scene;
typedef struct rst_object rst_object;

/* An empty scene. On failure *out is NULL. */
RST_API rst_result rst_scene_create(rst_context *ctx, rst_scene **out);

/* Destroys its objects too. Destroy its renderers first. */
RST_API void rst_scene_destroy(rst_scene *scene);

/* Adds a visible object at rest, where the model's own coordinates put it. The model must be valid,
 * and outlive the object. `out` may be NULL. */
RST_API rst_result rst_scene_add(rst_scene *scene, const rst_model *model, rst_object **out);

/* Takes an object out of its scene, and destroys it. It accepts NULL. */
RST_API void rst_object_destroy(rst_object *object);

/* The objects, in the order in which they were added. NULL past the last. */
RST_API size_t rst_scene_object_count(const rst_scene *scene);
RST_API rst_object *rst_scene_object(const rst_scene *scene, size_t index);

/* Replaces the scene's own lights with a copy of these. */
RST_API rst_result rst_scene_set_lights(rst_scene *scene, size_t count, const rst_light *lights);

/* Lights the scene with an environment of its context, which is borrowed; NULL is the studio. */
RST_API rst_result rst_scene_set_environment(rst_scene *scene, const rst_environment *environment);

/* Notes where all objects and their vertices are now. Optical flow is measured from there. */
RST_API rst_result rst_scene_mark_previous(rst_scene *scene);

/* From the model's coordinates to the world's, stored like rst_mat4. It must be finite and affine,
 * and may scale, shear and mirror. */
RST_API rst_result rst_object_set_transform(rst_object *object, const double matrix[16]);

/* The same for all of a scene's `count` objects, in their order, from 16 numbers for each. */
RST_API rst_result rst_scene_set_transforms(rst_scene *scene, size_t count, const double *matrices);

/* A hidden object gives no light, casts no shadow and does not count in a fitted camera. */
RST_API rst_result rst_object_set_visible(rst_object *object, bool visible);

/* What a frame's `ids` and `classes` hold where the object is seen. Objects may share either.
 * With an id of 0, as at first, each of its placed meshes gets a number of its own. Those numbers
 * run from 1 through all objects without an id, hidden ones included. */
RST_API rst_result rst_object_set_label(rst_object *object, uint32_t id, uint32_t class_id);

/* The model's scene, animation, time, variant and node poses, which are copied. NULL is the default
 * scene at rest. */
RST_API rst_result rst_object_set_pose(rst_object *object, const rst_pose_desc *pose);

enum {
    RST_OVERRIDE_COLOR = 1 << 0,
    RST_OVERRIDE_METALLIC = 1 << 1,
    RST_OVERRIDE_ROUGHNESS = 1 << 2,
    RST_OVERRIDE_TRANSMISSION = 1 << 3,
    RST_OVERRIDE_EMISSIVE = 1 << 4,
};

/* Values that take the place of those in all of a model's materials, maps and vertex colours. */
typedef struct rst_material_override {
    uint32_t fields;                         /* RST_OVERRIDE_ bits: which of these apply */
    rst_vec4 color;                          /* linear, 0..1; an alpha below 1 is blended */
    float metallic, roughness, transmission; /* 0..1 */
    rst_vec3 emissive;                       /* linear, 0 or more */
} rst_material_override;

/* NULL gives the object its model's materials again. */
RST_API rst_result rst_object_set_material(rst_object *object,
                                           const rst_material_override *override);

/* Gives one of the model's parts other vertices, for this object alone, in place of any skinning
 * and morphing. Both arrays hold the part's `vertex_count` elements, and are copied. Without
 * `normals`, they are generated. Without `positions`, the part has its own vertices again. */
RST_API rst_result rst_object_set_vertices(rst_object *object, const rst_model_part *part,
                                           const rst_vec3 *positions, const rst_vec3 *normals);

/* Whether the model's image of that index proved damaged, so that frames go without it. */
RST_API bool rst_object_image_failed(const rst_object *object, size_t image);

RST_END_DECLS

#endif
