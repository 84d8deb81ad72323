/* Animates materials, cameras and lights, on copies that a pose owns. */
#include "model/pose.h"
#include "model/uv_transform.h"

#include <math.h>

typedef struct animated_material {
    rst_model_material material; /* first, so that a material leads here */
    bool started[RST_MAP_COUNT];
    float uv_transforms[RST_MAP_COUNT][5];
} animated_material;

static void *zeroed(rst_pose_memory *memory, rst_arena *arena, size_t size)
{
    void *block = rst_arena_alloc(memory->ctx, arena, size);
    return block ? memset(block, 0, size) : NULL;
}

/* The pose's copy of one of `count` originals, made on first use. NULL when out of memory. */
static void *copy_of(rst_pose_memory *memory, void ***copies, const void *originals, size_t count,
                     size_t size, size_t index, size_t room)
{
    *copies = *copies ? *copies : (void **)zeroed(memory, &memory->scratch, count * sizeof(void *));
    if (*copies && !(*copies)[index] && ((*copies)[index] = zeroed(memory, &memory->arena, room))) {
        memcpy((*copies)[index], (const char *)originals + index * size, size);
    }
    return *copies ? (*copies)[index] : NULL;
}

bool rst_animate_pointer(rst_pose_memory *memory, const rst_model_pointer *pointer,
                         const float *value, rst_animated *animated)
{
    const rst_model *model = memory->pose.model;
    void *copy =
        pointer->kind == RST_POINTER_CAMERA
            ? copy_of(memory, &animated->cameras, model->cameras, model->camera_count,
                      sizeof *model->cameras, pointer->index, sizeof *model->cameras)
        : pointer->kind == RST_POINTER_LIGHT
            ? copy_of(memory, &animated->lights, model->lights, model->light_count,
                      sizeof *model->lights, pointer->index, sizeof *model->lights)
            : copy_of(memory, &animated->materials, model->materials, model->material_count,
                      sizeof *model->materials, pointer->index, sizeof(animated_material));
    if (!copy) {
        return false;
    }
    animated_material *mapped = pointer->kind == RST_POINTER_UV_TRANSFORM ? copy : NULL;
    if (mapped && !mapped->started[pointer->map]) {
        memcpy(mapped->uv_transforms[pointer->map], pointer->uv_transform,
               sizeof pointer->uv_transform);
        mapped->started[pointer->map] = true;
    }
    char *fields = (char *)(mapped ? mapped->uv_transforms[pointer->map] : copy) + pointer->offset;
    for (size_t k = 0; k < pointer->keys.width; k++) {
        if (isfinite(value[k])) {
            memcpy(fields + k * sizeof *value, &value[k], sizeof *value);
        }
    }
    if (mapped) {
        rst_set_uv_transform(&mapped->material.maps[pointer->map],
                             mapped->uv_transforms[pointer->map]);
    }
    return true;
}
