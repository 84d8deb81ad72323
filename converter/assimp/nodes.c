/* Nodes and skins. */
#include "conversion.h"

#include <stdlib.h>
#include <string.h>

static size_t count_nodes(const struct aiNode *node)
{
    size_t count = 1;
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        count += count_nodes(node->mChildren[i]);
    }
    return count;
}

static int add_node(conversion *c, const struct aiNode *node)
{
    named_node *added = &c->nodes[c->node_count++];
    added->node = node;
    added->index = glb_add(&c->out, GLB_NODES, &added->json);
    /* The root's name is one that assimp made up. */
    cJSON_AddStringToObject(added->json, "name", node->mParent ? node->mName.data : "");
    for (unsigned i = 0; i < node->mNumChildren; i++) {
        json_append_number(json_array(added->json, "children"), add_node(c, node->mChildren[i]));
    }
    return added->index;
}

static const char *name_of(const named_node *named)
{
    return named->node->mName.data;
}

static int compare_nodes(const void *a, const void *b)
{
    const int order = strcmp(name_of(a), name_of(b));
    return order ? order : ((const named_node *)a)->index - ((const named_node *)b)->index;
}

void add_nodes(conversion *c)
{
    c->nodes = allocate(count_nodes(c->scene->mRootNode), sizeof *c->nodes);
    add_node(c, c->scene->mRootNode);
    qsort(c->nodes, c->node_count, sizeof *c->nodes, compare_nodes);
}

static int compare_name(const void *name, const void *named)
{
    return strcmp(name, name_of(named));
}

named_node *find_node(const conversion *c, const char *name)
{
    named_node *found = bsearch(name, c->nodes, c->node_count, sizeof *c->nodes, compare_name);
    while (found && found > c->nodes && compare_name(name, found - 1) == 0) {
        found--;
    }
    return found;
}

bool names_are_ambiguous(const conversion *c)
{
    for (size_t i = 1; i < c->node_count; i++) {
        if (compare_name(name_of(&c->nodes[i - 1]), &c->nodes[i]) == 0) {
            return true;
        }
    }
    return false;
}

/* Assimp stores a matrix by rows, and glTF by columns. */
static void store_matrix(float to[16], struct aiMatrix4x4 matrix)
{
    aiTransposeMatrix4(&matrix);
    memcpy(to, &matrix, sizeof matrix);
}

static void set_transform(const named_node *named)
{
    if (!named->animated) {
        float matrix[16];
        store_matrix(matrix, named->node->mTransformation);
        json_set_floats(named->json, "matrix", matrix, 16);
        return;
    }
    struct aiVector3D s, t;
    struct aiQuaternion r;
    aiDecomposeMatrix(&named->node->mTransformation, &s, &r, &t);
    json_set_floats(named->json, "translation", (float[]){t.x, t.y, t.z}, 3);
    json_set_floats(named->json, "rotation", (float[]){r.x, r.y, r.z, r.w}, 4);
    json_set_floats(named->json, "scale", (float[]){s.x, s.y, s.z}, 3);
}

static void add_skin(conversion *c, const named_node *owner)
{
    const struct aiNode *node = owner->node;
    size_t count = 0;
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        count += c->scene->mMeshes[node->mMeshes[i]]->mNumBones;
    }
    if (!count) {
        return;
    }
    if (count > UINT16_MAX) {
        channel_fail("a mesh has more than %d bones", UINT16_MAX);
    }
    cJSON *skin = NULL;
    json_set_number(owner->json, "skin", glb_add(&c->out, GLB_SKINS, &skin));
    float(*inverse_binds)[16] = allocate(count, sizeof *inverse_binds), (*next)[16] = inverse_binds;
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = c->scene->mMeshes[node->mMeshes[i]];
        for (unsigned k = 0; k < mesh->mNumBones; k++) {
            const named_node *joint = find_node(c, mesh->mBones[k]->mName.data);
            struct aiMatrix4x4 inverse_bind = mesh->mBones[k]->mOffsetMatrix;
            if (!joint) { /* its vertices stay where the mesh has them */
                channel_warn("the bone \"%.200s\" is missing", mesh->mBones[k]->mName.data);
                aiIdentityMatrix4(&inverse_bind);
                joint = owner;
            }
            json_append_number(json_array(skin, "joints"), joint->index);
            store_matrix(*next++, inverse_bind);
        }
    }
    json_set_number(skin, "inverseBindMatrices",
                    glb_add_accessor(&c->out, inverse_binds, count, GLB_FLOAT, 16));
    free(inverse_binds);
}

static bool same_meshes(const struct aiNode *a, const struct aiNode *b)
{
    return a->mNumMeshes == b->mNumMeshes &&
           memcmp(a->mMeshes, b->mMeshes, a->mNumMeshes * sizeof *a->mMeshes) == 0;
}

void fill_nodes(conversion *c)
{
    /* The latest GLB mesh that starts with each of assimp's, so that instances share it. */
    struct {
        const struct aiNode *user;
        int index;
    } *written = allocate(c->scene->mNumMeshes, sizeof *written);
    for (const named_node *named = c->nodes; named < c->nodes + c->node_count; named++) {
        const struct aiNode *node = named->node;
        set_transform(named);
        if (!node->mNumMeshes) {
            continue;
        }
        const unsigned first = node->mMeshes[0];
        if (!written[first].user || !same_meshes(written[first].user, node)) {
            written[first].user = node;
            written[first].index = add_mesh(c, node);
        }
        json_set_number(named->json, "mesh", written[first].index);
        add_skin(c, named);
    }
    free(written);
}
