/* Meshes. Assimp gives each corner of each face a vertex of its own; those that are equal in every
 * attribute are welded here, in a fraction of the time that its own step takes. */
#include "conversion.h"

#include <rastrum/math.h>

#include <meshoptimizer.h>

#include <stdlib.h>
#include <string.h>

enum {
    INFLUENCE_SETS = 2 /* of four joints each; a vertex keeps its strongest */
};

typedef struct attribute {
    cJSON *owner; /* the primitive's attributes, or a morph target */
    const char *name;
    glb_component component;
    int width;
    void *data;
} attribute;

typedef struct vertices {
    size_t count, attribute_count;
    attribute *attributes;
    cJSON *json, *targets;
} vertices;

static size_t size_of(const attribute *a)
{
    return (size_t)a->width * (a->component == GLB_UINT16 ? 2 : 4);
}

/* Returns its array, zeroed. */
static void *add_attribute(vertices *v, cJSON *owner, const char *name, glb_component component,
                           int width)
{
    attribute *a = &v->attributes[v->attribute_count++];
    *a = (attribute){owner, name, component, width};
    return a->data = allocate(v->count, size_of(a));
}

/* Adds `values`, or their differences from `base`. */
static void add_vectors(vertices *v, cJSON *owner, const char *name,
                        const struct aiVector3D *values, const struct aiVector3D *base)
{
    struct aiVector3D *to = add_attribute(v, owner, name, GLB_FLOAT, 3);
    memcpy(to, values, v->count * sizeof *to);
    for (size_t i = 0; base && i < v->count; i++) {
        aiVector3Subtract(&to[i], &base[i]);
    }
}

static void add_uvs(vertices *v, const char *name, const struct aiVector3D *uvs)
{
    float(*to)[2] = uvs ? add_attribute(v, v->json, name, GLB_FLOAT, 2) : NULL;
    for (size_t i = 0; uvs && i < v->count; i++) {
        to[i][0] = uvs[i].x;
        to[i][1] = 1 - uvs[i].y;
    }
}

/* Beside a texture they are masks for some engine's shader; all black, they were never painted. */
static bool shows_colors(const conversion *c, const struct aiMesh *mesh)
{
    const struct aiColor4D *colors = mesh->mColors[0];
    if (!colors || has_color_texture(c, mesh->mMaterialIndex)) {
        return false;
    }
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        if (colors[i].r > 0 || colors[i].g > 0 || colors[i].b > 0) {
            return true;
        }
    }
    return false;
}

static void add_colors(vertices *v, const struct aiColor4D *colors)
{
    float(*to)[3] = add_attribute(v, v->json, "COLOR_0", GLB_FLOAT, 3);
    for (size_t i = 0; i < v->count; i++) {
        to[i][0] = (float)rst_srgb_to_linear(colors[i].r);
        to[i][1] = (float)rst_srgb_to_linear(colors[i].g);
        to[i][2] = (float)rst_srgb_to_linear(colors[i].b);
    }
}

static void add_influences(vertices *v, const struct aiMesh *mesh, unsigned first_joint)
{
    static const char *const names[INFLUENCE_SETS][2] = {{"JOINTS_0", "WEIGHTS_0"},
                                                         {"JOINTS_1", "WEIGHTS_1"}};
    uint16_t(*joints[INFLUENCE_SETS])[4] = {0};
    float(*weights[INFLUENCE_SETS])[4] = {0};
    int sets = 0;
    for (unsigned bone = 0; bone < mesh->mNumBones; bone++) {
        for (unsigned i = 0; i < mesh->mBones[bone]->mNumWeights; i++) {
            const struct aiVertexWeight w = mesh->mBones[bone]->mWeights[i];
            if (w.mVertexId >= v->count || !(w.mWeight > 0)) {
                continue;
            }
            float *weakest = NULL;
            uint16_t *its_joint = NULL;
            for (int k = 0; k < 4 * INFLUENCE_SETS && (!weakest || *weakest > 0); k++) {
                if (k / 4 == sets) {
                    joints[sets] = add_attribute(v, v->json, names[sets][0], GLB_UINT16, 4);
                    weights[sets] = add_attribute(v, v->json, names[sets][1], GLB_FLOAT, 4);
                    sets++;
                }
                if (!weakest || weights[k / 4][w.mVertexId][k % 4] < *weakest) {
                    weakest = &weights[k / 4][w.mVertexId][k % 4];
                    its_joint = &joints[k / 4][w.mVertexId][k % 4];
                }
            }
            if (w.mWeight > *weakest) {
                *weakest = w.mWeight;
                *its_joint = (uint16_t)(first_joint + bone);
            }
        }
    }
}

static void add_targets(vertices *v, const struct aiMesh *mesh)
{
    for (unsigned i = 0; i < mesh->mNumAnimMeshes; i++) {
        const struct aiAnimMesh *target = mesh->mAnimMeshes[i];
        cJSON *json = json_append_object(v->targets);
        if (target->mNumVertices == v->count && target->mVertices) {
            add_vectors(v, json, "POSITION", target->mVertices, mesh->mVertices);
        }
    }
}

/* Writes the distinct vertices, and returns each old one's new number. */
static unsigned *weld(glb *out, const vertices *v)
{
    /* meshoptimizer wants whole triangles, and takes only so many attributes at once. */
    const size_t corners = (v->count + 2) / 3 * 3;
    unsigned *all = allocate(corners, sizeof *all);
    for (size_t i = 0; i < v->count; i++) {
        all[i] = (unsigned)i;
    }
    unsigned *remap = allocate(v->count, sizeof *remap), *next = allocate(v->count, sizeof *next);
    size_t distinct = 0;
    for (const attribute *a = v->attributes; a < v->attributes + v->attribute_count; a++) {
        const struct meshopt_Stream streams[] = {{a->data, size_of(a), size_of(a)},
                                                 {remap, sizeof *remap, sizeof *remap}};
        distinct = meshopt_generateVertexRemapMulti(next, all, corners, v->count, streams, 2);
        memcpy(remap, next, v->count * sizeof *remap);
    }
    free(next);
    free(all);
    for (const attribute *a = v->attributes; a < v->attributes + v->attribute_count; a++) {
        meshopt_remapVertexBuffer(a->data, a->data, v->count, size_of(a), remap);
        json_set_number(a->owner, a->name,
                        glb_add_accessor(out, a->data, distinct, a->component, a->width));
        free(a->data);
    }
    return remap;
}

/* The indices of the faces that have so many corners. Without faces, the vertices are points. */
static size_t list_faces(const struct aiMesh *mesh, const unsigned *remap, unsigned corners,
                         uint32_t *indices)
{
    size_t count = 0;
    for (const struct aiFace *f = mesh->mFaces; f < mesh->mFaces + mesh->mNumFaces; f++) {
        for (unsigned k = 0; f->mNumIndices == corners && k < corners; k++) {
            if (f->mIndices[k] >= mesh->mNumVertices) {
                channel_fail("a face names vertex %u of %u", f->mIndices[k], mesh->mNumVertices);
            }
            indices[count++] = remap[f->mIndices[k]];
        }
    }
    for (; !mesh->mNumFaces && corners == 1 && count < mesh->mNumVertices; count++) {
        indices[count] = remap[count];
    }
    return count;
}

static void add_primitives(conversion *c, cJSON *json, const struct aiMesh *mesh,
                           unsigned first_joint)
{
    vertices v = {.count = mesh->mNumVertices,
                  .attributes =
                      allocate(5 + 2 * INFLUENCE_SETS + mesh->mNumAnimMeshes, sizeof(attribute)),
                  .json = cJSON_CreateObject(),
                  .targets = cJSON_CreateArray()};
    add_vectors(&v, v.json, "POSITION", mesh->mVertices, NULL);
    if (mesh->mNormals) {
        add_vectors(&v, v.json, "NORMAL", mesh->mNormals, NULL);
    }
    add_uvs(&v, "TEXCOORD_0", mesh->mTextureCoords[0]);
    add_uvs(&v, "TEXCOORD_1", mesh->mTextureCoords[1]);
    const bool colored = shows_colors(c, mesh);
    if (colored) {
        add_colors(&v, mesh->mColors[0]);
    }
    add_influences(&v, mesh, first_joint);
    add_targets(&v, mesh);
    unsigned *remap = weld(&c->out, &v);

    static const glb_mode modes[] = {[1] = GLB_POINTS, GLB_LINES, GLB_TRIANGLES};
    uint32_t *indices = allocate(3 * (size_t)mesh->mNumFaces + v.count, sizeof *indices);
    for (unsigned corners = 3; corners > 0; corners--) {
        const size_t count = list_faces(mesh, remap, corners, indices);
        if (count) {
            cJSON *primitive = glb_add_primitive(&c->out, json, modes[corners], indices, count,
                                                 use_material(c, mesh->mMaterialIndex, colored));
            cJSON_AddItemReferenceToObject(primitive, "attributes", v.json);
            cJSON_AddItemReferenceToObject(primitive, "targets", v.targets);
        }
    }
    free(indices);
    free(remap);
    free(v.attributes);
}

int add_mesh(conversion *c, const struct aiNode *node)
{
    cJSON *json = NULL;
    const int index = glb_add(&c->out, GLB_MESHES, &json);
    const struct aiMesh *first = c->scene->mMeshes[node->mMeshes[0]];
    cJSON_AddStringToObject(json, "name", first->mName.data);
    unsigned joints = 0;
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = c->scene->mMeshes[node->mMeshes[i]];
        if (mesh->mNumVertices) {
            add_primitives(c, json, mesh, joints);
        }
        joints += mesh->mNumBones;
    }
    return index;
}
