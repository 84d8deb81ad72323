/* Materials and textures. Phong materials become metallic-roughness. */
#include "conversion.h"

#include <rastrum/math.h>

#include <assimp/material.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    CLAMP_TO_EDGE = 33071,
    MIRRORED_REPEAT = 33648,
    REPEAT = 10497,
    TGA_HEADER_BYTES = 18,
};

typedef struct material {
    conversion *c;
    const struct aiMaterial *from;
    cJSON *json, *pbr;
} material;

static float get_number(const material *m, const char *key, unsigned type, unsigned index,
                        float otherwise)
{
    float value = 0;
    const bool found =
        aiGetMaterialFloatArray(m->from, key, type, index, &value, NULL) == AI_SUCCESS;
    return found && isfinite(value) ? value : otherwise;
}

/* Leaves `rgb` alone if the material has no such colour. */
static bool get_color(const material *m, const char *key, unsigned type, unsigned index,
                      float rgb[3])
{
    struct aiColor4D color;
    if (aiGetMaterialColor(m->from, key, type, index, &color) != AI_SUCCESS) {
        return false;
    }
    const float channels[3] = {color.r, color.g, color.b};
    for (int k = 0; k < 3; k++) {
        const float value = fminf(fmaxf(channels[k], 0), 1);
        rgb[k] = m->c->from_blender ? value : (float)rst_srgb_to_linear(value);
    }
    return true;
}

static const char *base_name(const char *path)
{
    const char *name = path;
    for (; *path; path++) {
        name = *path == '/' || *path == '\\' ? path + 1 : name;
    }
    return name;
}

/* The number of the scene's texture that the path stands for, or -1. */
static long find_embedded(const struct aiScene *scene, const char *path)
{
    if (path[0] == '*') {
        const unsigned long number = strtoul(path + 1, NULL, 10);
        return number < scene->mNumTextures ? (long)number : -1;
    }
    long namesake = -1;
    for (unsigned i = 0; i < scene->mNumTextures; i++) {
        const char *name = scene->mTextures[i]->mFilename.data;
        if (strcmp(name, path) == 0) {
            return i;
        }
        namesake = namesake < 0 && strcmp(base_name(name), base_name(path)) == 0 ? i : namesake;
    }
    return namesake;
}

/* One without a height is an image file. Any other is BGRA pixels, which a header makes a TGA. */
static int add_embedded_view(glb *out, const struct aiTexture *texture)
{
    const unsigned width = texture->mWidth, height = texture->mHeight;
    if (!height) {
        return glb_add_view(out, texture->pcData, width);
    }
    const size_t size = 4 * (size_t)width * height;
    uint8_t *tga = allocate(TGA_HEADER_BYTES + size, 1);
    const uint16_t sides[] = {(uint16_t)width, (uint16_t)height};
    tga[2] = 2; /* true colour */
    memcpy(tga + 12, sides, sizeof sides);
    tga[16] = 32;
    tga[17] = 0x28; /* the top row first; 8 bits of alpha */
    memcpy(tga + TGA_HEADER_BYTES, texture->pcData, size);
    const int view = glb_add_view(out, tga, TGA_HEADER_BYTES + size);
    free(tga);
    return view;
}

static int use_image(conversion *c, const char *path)
{
    cJSON *image = NULL;
    const long number = find_embedded(c->scene, path);
    if (number < 0) { /* the library reads a file once, however often it is named */
        const int index = glb_add(&c->out, GLB_IMAGES, &image);
        cJSON_AddStringToObject(image, "uri", path);
        return index;
    }
    if (!c->embedded[number]) {
        const struct aiTexture *texture = c->scene->mTextures[number];
        c->embedded[number] = 1 + glb_add(&c->out, GLB_IMAGES, &image);
        cJSON_AddStringToObject(image, "name", base_name(texture->mFilename.data));
        json_set_number(image, "bufferView", add_embedded_view(&c->out, texture));
    }
    return c->embedded[number] - 1;
}

/* Assimp scales, turns about the middle, then moves. glTF turns about the corner, and its v runs
 * the other way: with F(u, v) = (u, 1 - v), the offset is F(transform(F(0, 0))). */
static void add_uv_transform(const material *m, enum aiTextureType type, cJSON *info)
{
    float t[5] = {0, 0, 1, 1, 0}; /* as aiUVTransform */
    aiGetMaterialFloatArray(m->from, AI_MATKEY_UVTRANSFORM(type, 0), t, &(unsigned){5});
    const float sine = (float)rst_sin(t[4]), cosine = (float)rst_cos(t[4]);
    const float u = -0.5f, v = t[3] - 0.5f;
    const float offset[] = {cosine * u - sine * v + 0.5f + t[0],
                            0.5f - sine * u - cosine * v - t[1]};
    cJSON *json = json_object(json_object(info, "extensions"), "KHR_texture_transform");
    json_set_floats(json, "offset", offset, 2);
    json_set_floats(json, "scale", t + 2, 2);
    json_set_number(json, "rotation", t[4]);
}

static int wrap_mode(enum aiTextureMapMode mode)
{
    return mode == aiTextureMapMode_Wrap     ? REPEAT
           : mode == aiTextureMapMode_Mirror ? MIRRORED_REPEAT
                                             : CLAMP_TO_EDGE;
}

static bool get_path(const struct aiMaterial *from, enum aiTextureType type, struct aiString *path)
{
    return aiGetMaterialString(from, AI_MATKEY_TEXTURE(type, 0), path) == AI_SUCCESS &&
           path->length;
}

/* Whether the material has a texture of that type. */
static bool add_map(const material *m, enum aiTextureType type, cJSON *owner, const char *key)
{
    struct aiString path;
    if (!get_path(m->from, type, &path)) {
        return false;
    }
    unsigned uv_set = 0;
    enum aiTextureMapMode modes[3] = {aiTextureMapMode_Wrap, aiTextureMapMode_Wrap};
    aiGetMaterialTexture(m->from, type, 0, &path, NULL, &uv_set, NULL, NULL, modes, NULL);
    glb *out = &m->c->out;
    cJSON *info = json_object(owner, key), *texture = NULL, *sampler = NULL;
    json_set_number(info, "index", glb_add(out, GLB_TEXTURES, &texture));
    json_set_number(info, "texCoord", uv_set == 1);
    add_uv_transform(m, type, info);
    json_set_number(texture, "source", use_image(m->c, path.data));
    json_set_number(texture, "sampler", glb_add(out, GLB_SAMPLERS, &sampler));
    json_set_number(sampler, "wrapS", wrap_mode(modes[0]));
    json_set_number(sampler, "wrapT", wrap_mode(modes[1]));
    return true;
}

static bool add_either_map(const material *m, enum aiTextureType first, enum aiTextureType second,
                           cJSON *owner, const char *key)
{
    return add_map(m, first, owner, key) || add_map(m, second, owner, key);
}

bool has_color_texture(const conversion *c, unsigned index)
{
    struct aiString path;
    return get_path(c->scene->mMaterials[index], aiTextureType_BASE_COLOR, &path) ||
           get_path(c->scene->mMaterials[index], aiTextureType_DIFFUSE, &path);
}

static void set_roughness_and_metalness(const material *m)
{
    float metallic = get_number(m, AI_MATKEY_METALLIC_FACTOR, -1);
    float roughness = get_number(m, AI_MATKEY_ROUGHNESS_FACTOR, -1);
    const float max_metallic = get_number(m, "$raw.3dsMax|main|metalness", 0, 0, -1);
    if (max_metallic >= 0) {
        metallic = max_metallic;
        roughness = get_number(m, "$raw.3dsMax|main|roughness", 0, 0, roughness);
    } else if (m->c->from_blender && roughness >= 0) { /* its FBX keeps both in Phong's fields */
        metallic = get_number(m, AI_MATKEY_REFLECTIVITY, 0);
    } else if (metallic < 0) {
        /* A Blinn-Phong exponent n matches alpha = roughness^2 = sqrt(2 / (n + 2)): Walter et al.,
         * "Microfacet Models for Refraction through Rough Surfaces", 2007. */
        const float exponent = get_number(m, AI_MATKEY_SHININESS, 0);
        float specular[3] = {0};
        get_color(m, AI_MATKEY_COLOR_SPECULAR, specular);
        const bool shines = exponent > 0 && specular[0] + specular[1] + specular[2] > 0;
        roughness = shines ? sqrtf(sqrtf(2 / (exponent + 2))) : -1;
    }
    json_set_number(m->pbr, "metallicFactor", fminf(fmaxf(metallic, 0), 1));
    if (roughness >= 0) {
        json_set_number(m->pbr, "roughnessFactor", fminf(roughness, 1));
    }
}

static void add_maps(const material *m)
{
    add_either_map(m, aiTextureType_BASE_COLOR, aiTextureType_DIFFUSE, m->pbr, "baseColorTexture");
    add_map(m, aiTextureType_AMBIENT_OCCLUSION, m->json, "occlusionTexture");

    float emissive[3] = {1, 1, 1};
    if (add_either_map(m, aiTextureType_EMISSION_COLOR, aiTextureType_EMISSIVE, m->json,
                       "emissiveTexture") ||
        get_color(m, AI_MATKEY_COLOR_EMISSIVE, emissive)) {
        json_set_floats(m->json, "emissiveFactor", emissive, 3);
    }

    /* Maps that glTF packs into others. The library joins them as it decodes. */
    cJSON *separate = json_object(json_object(m->json, "extensions"), "RASTRUM_separate_maps");
    cJSON_AddTrueToObject(separate, "textureReplacesColor"); /* unless it is missing */
    add_map(m, aiTextureType_OPACITY, separate, "opacityTexture");
    add_map(m, aiTextureType_METALNESS, separate, "metalnessTexture");
    if (!add_map(m, aiTextureType_DIFFUSE_ROUGHNESS, separate, "roughnessTexture") &&
        m->c->from_blender) {
        add_map(m, aiTextureType_SHININESS, separate, "roughnessTexture");
    }
    if (!add_either_map(m, aiTextureType_NORMAL_CAMERA, aiTextureType_NORMALS, m->json,
                        "normalTexture")) {
        add_map(m, aiTextureType_HEIGHT, separate, "bumpTexture");
    }
}

static int add_material(conversion *c, unsigned index, bool vertex_colors)
{
    material m = {c, c->scene->mMaterials[index]};
    struct aiString name = {0};
    aiGetMaterialString(m.from, AI_MATKEY_NAME, &name);
    const bool textured = has_color_texture(c, index);
    const bool made_up =
        strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) == 0 || strcmp(name.data, "%%%DEFAULT") == 0;
    if (made_up && !textured) {
        return glb_add_material(&c->out, "", NULL, vertex_colors, &m.json);
    }
    /* Exporters disagree on which way transparency runs, and write 0 for opaque. */
    const float opacity = get_number(&m, AI_MATKEY_OPACITY, 1);
    float color[4] = {1, 1, 1, opacity > 0 && opacity < 1 ? opacity : 1};
    if (!get_color(&m, AI_MATKEY_BASE_COLOR, color)) {
        get_color(&m, AI_MATKEY_COLOR_DIFFUSE, color);
    }
    const int added = glb_add_material(&c->out, name.data, color, vertex_colors, &m.json);
    m.pbr = json_object(m.json, "pbrMetallicRoughness");
    set_roughness_and_metalness(&m);
    add_maps(&m);
    return added;
}

int use_material(conversion *c, unsigned index, bool vertex_colors)
{
    int *known = &c->materials[index][vertex_colors];
    if (!*known) {
        *known = 1 + add_material(c, index, vertex_colors);
    }
    return *known - 1;
}
