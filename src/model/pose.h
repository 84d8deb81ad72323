/* src/model holds one asset as plain data (<rastrum/model.h>), and what can be worked out from it
 * alone. validate.c checks a model. pose.c flattens its nodes at one time into placed parts, with
 * animation.c for the keys, pointers.c for animated materials and deform.c for morphs and skins;
 * bounds.c measures the result. triangulate.c serves the readers.
 *
 * This is what the sources of posing share. */
#ifndef RST_MODEL_POSE_H
#define RST_MODEL_POSE_H

#include "base/buffer.h"

#include <rastrum/model.h>

typedef struct rst_pose_memory {
    rst_pose pose; /* first, so that a pose leads here */
    rst_context *ctx;
    rst_arena arena, scratch;
    rst_buffer tasks;
} rst_pose_memory;

rst_result rst_pose_desc_check(rst_context *ctx, const rst_model *model, const rst_pose_desc *desc);

/* Poses the model again in the same memory, by a description that has been checked. After
 * RST_ERR_MEMORY the pose may only be updated or destroyed. */
rst_result rst_pose_update(rst_pose *pose, const rst_pose_desc *desc);

/* Writes the channel's `width` floats at that time. */
void rst_sample_channel(const rst_model_channel *channel, float time, float *value);

/* For each material, camera and light its animated copy, or NULL. The lists may be NULL too. */
typedef struct rst_animated {
    void **materials, **cameras, **lights;
} rst_animated;

/* Gives its value to a pointer of any kind but visibility. False when out of memory. */
bool rst_animate_pointer(rst_pose_memory *memory, const rst_model_pointer *pointer,
                         const float *value, rst_animated *animated);

/* What morphs and skins one part, and where the result goes. */
typedef struct rst_deformation {
    const rst_model_part *part;
    size_t weight_count; /* at most the part's targets */
    const float *weights;
    size_t joint_count; /* 0: not skinned */
    const rst_mat4 *joints;
    rst_vec3 *positions, *normals;
    rst_vec4 *tangents;
} rst_deformation;

void rst_deform(const rst_deformation *deformation, size_t first, size_t end);

#endif
