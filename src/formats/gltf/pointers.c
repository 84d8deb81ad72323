/* Finds the targets of KHR_animation_pointer. */
#include "formats/gltf/gltf.h"
#include "formats/read/text.h"

typedef struct field {
    const char *path;
    size_t offset, width;
} field;

static const field camera_fields[] = {
    {"perspective/yfov", offsetof(rst_model_camera, fov_y), 1},
    {"perspective/aspectRatio", offsetof(rst_model_camera, aspect), 1},
    {"perspective/znear", offsetof(rst_model_camera, z_near), 1},
    {"perspective/zfar", offsetof(rst_model_camera, z_far), 1},
    {"orthographic/xmag", offsetof(rst_model_camera, half_width), 1},
    {"orthographic/ymag", offsetof(rst_model_camera, half_height), 1},
    {"orthographic/znear", offsetof(rst_model_camera, z_near), 1},
    {"orthographic/zfar", offsetof(rst_model_camera, z_far), 1},
    {NULL},
};

static const field light_fields[] = {
    {"color", offsetof(rst_model_light, color), 3},
    {"intensity", offsetof(rst_model_light, intensity), 1},
    {"range", offsetof(rst_model_light, range), 1},
    {"spot/innerConeAngle", offsetof(rst_model_light, inner_angle), 1},
    {"spot/outerConeAngle", offsetof(rst_model_light, outer_angle), 1},
    {NULL},
};

static const field node_fields[] = {{"extensions/KHR_node_visibility/visible", 0, 1}, {NULL}};
static const field material_fields[] = {
    {"alphaCutoff", offsetof(rst_model_material, alpha_cutoff), 1}, {NULL}};
static const field transform_fields[] = {
    {"offset", 0, 2}, {"rotation", 2 * sizeof(float), 1}, {"scale", 3 * sizeof(float), 2}, {NULL}};

/* What follows "PREFIX/INDEX/" in a path; NULL unless that is one of the list's. */
static const char *after_index(const char *path, const char *prefix, const gltf_list *list,
                               size_t *index)
{
    int64_t number = -1;
    const char *rest = rst_after_prefix(path, prefix);
    rest = rest ? rst_parse_integer(rest, &number) : NULL;
    *index = (size_t)number;
    return rest && *rest == '/' && (uint64_t)number < list->count ? rest + 1 : NULL;
}

static bool find_field(const char *path, const field *fields, rst_model_pointer_kind kind,
                       rst_model_pointer *out)
{
    for (; path && fields->path; fields++) {
        if (strcmp(path, fields->path) == 0) {
            out->kind = kind;
            out->offset = fields->offset;
            out->keys.width = fields->width;
            return true;
        }
    }
    return false;
}

static void read_rest_transform(const cJSON *json, const char *texture, float out[5])
{
    const char *key = NULL;
    const cJSON *owner = json_owner(json, texture, &key);
    json = json_extension(json_get(owner, key), "KHR_texture_transform");
    out[2] = json_float(json, "rotation", 0);
    out[3] = out[4] = 1;
    json_floats(json, "offset", out, 2);
    json_floats(json, "scale", out + 3, 2);
}

static bool find_in_material(const gltf *g, const char *path, rst_model_pointer *out)
{
    for (int i = 0; i < RST_PROPERTY_COUNT; i++) {
        const rst_property_info *row = rst_property_describe((rst_property)i);
        if (find_field(path, (field[]){{row->gltf_factor, row->offset, row->count}, {NULL}},
                       RST_POINTER_MATERIAL, out)) {
            return true;
        }
        const char *rest = row->gltf_texture ? rst_after_prefix(path, row->gltf_texture) : NULL;
        rest = rest ? rst_after_prefix(rest, "/extensions/KHR_texture_transform/") : NULL;
        if (rest && find_field(rest, transform_fields, RST_POINTER_UV_TRANSFORM, out)) {
            out->map = row->map;
            read_rest_transform(g->materials.items[out->index], row->gltf_texture,
                                out->uv_transform);
            return true;
        }
    }
    return find_field(path, material_fields, RST_POINTER_MATERIAL, out);
}

rst_result rst_gltf_find_pointer(gltf *g, const char *path, size_t *node, const char **property,
                                 rst_model_pointer *out)
{
    const char *rest = after_index(path, "/nodes/", &g->nodes, &out->index);
    if (rest && !strchr(rest, '/')) {
        *node = out->index;
        *property = rest;
        return RST_OK;
    }
    bool found = find_field(rest, node_fields, RST_POINTER_VISIBILITY, out) ||
                 find_field(after_index(path, "/cameras/", &g->cameras, &out->index), camera_fields,
                            RST_POINTER_CAMERA, out) ||
                 find_field(after_index(path, "/extensions/KHR_lights_punctual/lights/", &g->lights,
                                        &out->index),
                            light_fields, RST_POINTER_LIGHT, out);
    rest = found ? NULL : after_index(path, "/materials/", &g->materials, &out->index);
    RST_EXPECT(g->reader, found || (rest && find_in_material(g, rest, out)),
               "%.200s cannot be animated", path);
    return RST_OK;
}
