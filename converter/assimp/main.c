/* Imports a file with assimp, and finds its units and up axis. */
#include "conversion.h"

#include <assimp/cfileio.h>
#include <assimp/commonMetaData.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct conventions {
    double meters_per_unit;
    bool z_up;
} conventions;

/* Reads them, and sets the root's transform so that the file's own coordinates stay. */
typedef conventions conventions_fn(const struct aiScene *scene);

typedef struct format {
    const char *name;
    const char *file_name; /* by which assimp chooses its reader */
    conventions_fn *conventions;
} format;

/* Assimp reads the model from memory. None of these formats needs another file. */

typedef struct memory_file {
    struct aiFile file;
    file_bytes bytes;
    size_t at;
} memory_file;

static size_t read_file(struct aiFile *file, char *into, size_t size, size_t count)
{
    memory_file *m = (memory_file *)file;
    const size_t left = size ? (m->bytes.size - m->at) / size : 0;
    count = count < left ? count : left;
    memcpy(into, m->bytes.data + m->at, count * size);
    m->at += count * size;
    return count;
}

static size_t tell_file(struct aiFile *file)
{
    return ((memory_file *)file)->at;
}

static size_t size_of_file(struct aiFile *file)
{
    return ((memory_file *)file)->bytes.size;
}

static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin)
{
    memory_file *m = (memory_file *)file;
    offset += origin == aiOrigin_CUR ? m->at : origin == aiOrigin_END ? m->bytes.size : 0;
    if (offset > m->bytes.size) {
        return aiReturn_FAILURE;
    }
    m->at = offset;
    return aiReturn_SUCCESS;
}

typedef struct model_file {
    const format *format;
    file_bytes bytes;
} model_file;

static struct aiFile *open_file(struct aiFileIO *io, const char *name, const char *mode)
{
    (void)mode;
    const model_file *model = (const model_file *)io->UserData;
    if (strcmp(name, model->format->file_name) != 0) {
        return NULL;
    }
    memory_file *m = allocate(1, sizeof *m);
    m->file = (struct aiFile){read_file, NULL, tell_file, size_of_file, seek_file};
    m->bytes = model->bytes;
    return &m->file;
}

static void close_file(struct aiFileIO *io, struct aiFile *file)
{
    (void)io;
    free(file);
}

static const struct aiScene *import(model_file *model, bool collada_names)
{
    struct aiPropertyStore *options = aiCreatePropertyStore();
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_NO_SKELETON_MESHES, 1);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, collada_names);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_CAMERAS, 0);
    aiSetImportPropertyInteger(options, AI_CONFIG_IMPORT_FBX_READ_LIGHTS, 0);
    struct aiFileIO io = {open_file, close_file, (char *)model};
    const struct aiScene *scene =
        aiImportFileExWithProperties(model->format->file_name, aiProcess_Triangulate, &io, options);
    if (!scene && strstr(aiGetErrorString(), "bad_alloc")) {
        channel_out_of_memory();
    }
    if (!scene || !scene->mRootNode) {
        channel_fail("%s", aiGetErrorString());
    }
    return scene;
}

static const struct aiMetadataEntry *find_metadata(const struct aiScene *scene, const char *key)
{
    for (unsigned i = 0; scene->mMetaData && i < scene->mMetaData->mNumProperties; i++) {
        if (strcmp(scene->mMetaData->mKeys[i].data, key) == 0) {
            return &scene->mMetaData->mValues[i];
        }
    }
    return NULL;
}

static double metadata_number(const struct aiScene *scene, const char *key, double otherwise)
{
    const struct aiMetadataEntry *entry = find_metadata(scene, key);
    return !entry                      ? otherwise
           : entry->mType == AI_INT32  ? *(const int32_t *)entry->mData
           : entry->mType == AI_FLOAT  ? *(const float *)entry->mData
           : entry->mType == AI_DOUBLE ? *(const double *)entry->mData
                                       : otherwise;
}

/* `upright` turns the file's up axis to +Y. A model's may be +Y or +Z; any other is turned. */
static bool keep_up_axis(const struct aiScene *scene, struct aiMatrix4x4 upright)
{
    const bool y_up = upright.b2 > 0.5f, z_up = upright.b3 > 0.5f;
    if (y_up || z_up) {
        aiIdentityMatrix4(&upright);
    }
    scene->mRootNode->mTransformation = upright;
    return z_up;
}

static conventions fbx_conventions(const struct aiScene *scene)
{
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    float rows[4][4] = {[3][3] = 1};
    for (int i = 0; i < 3; i++) {
        const double axis = metadata_number(scene, keys[i][0], i);
        rows[i][axis >= 0 && axis <= 2 ? (int)axis : i] =
            metadata_number(scene, keys[i][1], 1) < 0 ? -1 : 1;
    }
    struct aiMatrix4x4 upright;
    memcpy(&upright, rows, sizeof upright);
    const double centimeters = metadata_number(scene, "UnitScaleFactor", 1);
    return (conventions){centimeters / 100, keep_up_axis(scene, upright)};
}

/* Assimp has put both into the root's transform. */
static conventions collada_conventions(const struct aiScene *scene)
{
    struct aiMatrix4x4 root = scene->mRootNode->mTransformation, unscale;
    const float unit = fabsf(root.b1) + fabsf(root.b2) + fabsf(root.b3);
    aiMatrix4Scaling(&unscale, &(struct aiVector3D){1 / unit, 1 / unit, 1 / unit});
    aiMultiplyMatrix4(&root, &unscale);
    char digits[32]; /* 0.01 as a float is not 0.01 as a double */
    snprintf(digits, sizeof digits, "%.7g", unit);
    return (conventions){strtod(digits, NULL), keep_up_axis(scene, root)};
}

static conventions z_up_conventions(const struct aiScene *scene)
{
    aiIdentityMatrix4(&scene->mRootNode->mTransformation);
    return (conventions){0, true};
}

static const format *find_format(const char *name)
{
    static const format formats[] = {
        {"FBX", "model.fbx", fbx_conventions},
        {"Collada", "model.dae", collada_conventions},
        {"3DS", "model.3ds", z_up_conventions},
    };
    for (size_t i = 0; i < sizeof formats / sizeof formats[0]; i++) {
        if (strcmp(formats[i].name, name) == 0) {
            return &formats[i];
        }
    }
    channel_fail("this converter does not read %s", name);
}

static conversion start_conversion(model_file *model, bool collada_names)
{
    const struct aiScene *scene = import(model, collada_names);
    const struct aiMetadataEntry *writer = find_metadata(scene, AI_METADATA_SOURCE_GENERATOR);
    conversion c = {
        .out = glb_start(),
        .scene = scene,
        .from_blender = writer && writer->mType == AI_AISTRING &&
                        strstr(((const struct aiString *)writer->mData)->data, "Blender"),
        .materials = allocate(scene->mNumMaterials, sizeof *c.materials),
        .embedded = allocate(scene->mNumTextures, sizeof *c.embedded),
    };
    add_nodes(&c);
    return c;
}

int main(int argc, char **argv)
{
    const format *kind = find_format(channel_start(argc, argv));
    model_file model = {kind, channel_open("")};
    const bool collada = strcmp(kind->name, "Collada") == 0;
    if (collada) {
        model.bytes = mend_collada(model.bytes);
    }
    conversion c = start_conversion(&model, true);
    if (collada) {
        /* Assimp finds joints and animated nodes by name, but only a node's id must be unique. */
        if (strstr(model.bytes.data, "<channel") || strstr(model.bytes.data, "<skin")) {
            c = names_are_ambiguous(&c) ? start_conversion(&model, false) : c;
        }
        c.clips = model.bytes.data;
    }
    const conventions found = kind->conventions(c.scene);
    channel_send_conventions(found.meters_per_unit, found.z_up);
    add_animations(&c);
    fill_nodes(&c);
    glb_finish(&c.out);
}
