/* Builds the one GLB that a converter program hands back. */
#ifndef CONVERTER_GLB_H
#define CONVERTER_GLB_H

#include "channel.h"

#include <cJSON.h>

RST_BEGIN_DECLS

typedef enum glb_list {
    GLB_ACCESSORS,
    GLB_VIEWS,
    GLB_IMAGES,
    GLB_SAMPLERS,
    GLB_TEXTURES,
    GLB_MATERIALS,
    GLB_MESHES,
    GLB_NODES,
    GLB_SKINS,
    GLB_ANIMATIONS,
    GLB_LISTS
} glb_list;

/* glTF's own numbers. */
typedef enum glb_component {
    GLB_UINT16 = 5123,
    GLB_UINT32 = 5125,
    GLB_FLOAT = 5126,
} glb_component;

typedef enum glb_mode {
    GLB_POINTS = 0,
    GLB_LINES = 1,
    GLB_TRIANGLES = 4,
} glb_mode;

typedef struct glb {
    cJSON *root, *lists[GLB_LISTS];
    int counts[GLB_LISTS];
    char *binary;
    size_t size, capacity;
} glb;

glb glb_start(void);

/* Appends an empty object to a list, and returns its index. */
int glb_add(glb *out, glb_list list, cJSON **object);

/* Both copy the data, and return an index. `width` is 1 to 4, or 16. */
int glb_add_view(glb *out, const void *data, size_t size);
int glb_add_accessor(glb *out, const void *data, size_t count, glb_component component, int width);

/* Appends a primitive without attributes to a mesh. */
cJSON *glb_add_primitive(glb *out, cJSON *mesh, glb_mode mode, const uint32_t *indices,
                         size_t index_count, int material);

/* A double-sided non-metal. Without a colour, which is linear RGBA, it is the plain material of
 * the library's own readers. Returns its index. */
int glb_add_material(glb *out, const char *name, const float *color, bool vertex_colors,
                     cJSON **material);

/* Sends the GLB, and exits. Its scene is every node that has no parent. */
void glb_finish(glb *out) __attribute__((noreturn));

/* The owner's member of that name, which is added if it is missing. */
cJSON *json_object(cJSON *owner, const char *key);
cJSON *json_array(cJSON *owner, const char *key);

cJSON *json_append_object(cJSON *array);
void json_append_number(cJSON *array, double number);

/* Both replace an earlier value. */
void json_set_number(cJSON *owner, const char *key, double number);
void json_set_floats(cJSON *owner, const char *key, const float *values, int count);

RST_END_DECLS

#endif
