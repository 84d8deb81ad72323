#include "glb.h"

#include <rastrum/model.h>

#include <stdlib.h>
#include <string.h>

static void *allocate_json(size_t size)
{
    return allocate(size, 1);
}

glb glb_start(void)
{
    static const char *const keys[GLB_LISTS] = {"accessors", "bufferViews", "images", "samplers",
                                                "textures",  "materials",   "meshes", "nodes",
                                                "skins",     "animations"};
    cJSON_InitHooks(&(cJSON_Hooks){allocate_json, free});
    glb out = {cJSON_CreateObject()};
    cJSON_AddStringToObject(json_object(out.root, "asset"), "version", "2.0");
    for (int i = 0; i < GLB_LISTS; i++) {
        out.lists[i] = json_array(out.root, keys[i]);
    }
    return out;
}

int glb_add(glb *out, glb_list list, cJSON **object)
{
    *object = json_append_object(out->lists[list]);
    return out->counts[list]++;
}

static size_t padded(size_t size)
{
    return (size + 3) / 4 * 4;
}

int glb_add_view(glb *out, const void *data, size_t size)
{
    if (out->size + padded(size) >= out->capacity) {
        out->capacity = (out->size + padded(size)) * 3 / 2 + 4;
        out->binary = realloc(out->binary, out->capacity);
        if (!out->binary) {
            channel_out_of_memory();
        }
    }
    cJSON *view = NULL;
    const int index = glb_add(out, GLB_VIEWS, &view);
    json_set_number(view, "buffer", 0);
    json_set_number(view, "byteOffset", (double)out->size);
    json_set_number(view, "byteLength", (double)size);
    memcpy(out->binary + out->size, data, size);
    memset(out->binary + out->size + size, 0, padded(size) - size);
    out->size += padded(size);
    return index;
}

int glb_add_accessor(glb *out, const void *data, size_t count, glb_component component, int width)
{
    static const char *const types[] = {[1] = "SCALAR", "VEC2", "VEC3", "VEC4", [16] = "MAT4"};
    const size_t size = count * width * (component == GLB_UINT16 ? 2 : 4);
    cJSON *accessor = NULL;
    const int index = glb_add(out, GLB_ACCESSORS, &accessor);
    json_set_number(accessor, "bufferView", glb_add_view(out, data, size));
    json_set_number(accessor, "componentType", component);
    json_set_number(accessor, "count", (double)count);
    cJSON_AddStringToObject(accessor, "type", types[width]);
    return index;
}

cJSON *glb_add_primitive(glb *out, cJSON *mesh, glb_mode mode, const uint32_t *indices,
                         size_t index_count, int material)
{
    cJSON *primitive = json_append_object(json_array(mesh, "primitives"));
    json_set_number(primitive, "mode", mode);
    json_set_number(primitive, "material", material);
    json_set_number(primitive, "indices",
                    glb_add_accessor(out, indices, index_count, GLB_UINT32, 1));
    return primitive;
}

int glb_add_material(glb *out, const char *name, const float *color, bool vertex_colors,
                     cJSON **material)
{
    const rst_model_material plain = rst_model_plain_material(vertex_colors);
    const rst_vec4 grey = plain.base_color;
    const int index = glb_add(out, GLB_MATERIALS, material);
    cJSON_AddStringToObject(*material, "name", name);
    cJSON_AddTrueToObject(*material, "doubleSided");
    if (color && color[3] < 1) {
        cJSON_AddStringToObject(*material, "alphaMode", "BLEND");
    }
    cJSON *pbr = json_object(*material, "pbrMetallicRoughness");
    json_set_floats(pbr, "baseColorFactor", color ? color : (float[]){grey.x, grey.y, grey.z, 1},
                    4);
    json_set_number(pbr, "metallicFactor", plain.metallic);
    json_set_number(pbr, "roughnessFactor", plain.roughness);
    return index;
}

void glb_finish(glb *out)
{
    json_set_number(json_append_object(json_array(out->root, "buffers")), "byteLength",
                    (double)out->size);
    char *json = cJSON_PrintUnformatted(out->root);
    const size_t length = json ? strlen(json) : 0;
    const uint64_t total = 28 + (uint64_t)padded(length) + out->size;
    if (!json || total > UINT32_MAX) {
        channel_fail("it converts to more than the 4 GiB that a GLB holds");
    }
    uint32_t head[] = {0x46546c67, 2, (uint32_t)total, (uint32_t)padded(length), 0x4e4f534a};
    uint32_t binary_head[] = {(uint32_t)out->size, 0x004e4942};
    const file_bytes pieces[] = {{(char *)head, sizeof head},
                                 {json, length},
                                 {"   ", padded(length) - length},
                                 {(char *)binary_head, sizeof binary_head},
                                 {out->binary, out->size}};
    channel_finish(pieces, sizeof pieces / sizeof pieces[0]);
}

cJSON *json_object(cJSON *owner, const char *key)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(owner, key);
    return member ? member : cJSON_AddObjectToObject(owner, key);
}

cJSON *json_array(cJSON *owner, const char *key)
{
    cJSON *member = cJSON_GetObjectItemCaseSensitive(owner, key);
    return member ? member : cJSON_AddArrayToObject(owner, key);
}

cJSON *json_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

void json_append_number(cJSON *array, double number)
{
    cJSON_AddItemToArray(array, cJSON_CreateNumber(number));
}

void json_set_number(cJSON *owner, const char *key, double number)
{
    cJSON_DeleteItemFromObjectCaseSensitive(owner, key);
    cJSON_AddNumberToObject(owner, key, number);
}

void json_set_floats(cJSON *owner, const char *key, const float *values, int count)
{
    cJSON_DeleteItemFromObjectCaseSensitive(owner, key);
    cJSON_AddItemToObject(owner, key, cJSON_CreateFloatArray(values, count));
}
