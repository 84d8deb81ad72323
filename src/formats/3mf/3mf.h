/* The stages of reading 3MF: resources.c gathers what the XML holds, meshes.c makes meshes of it,
 * and 3mf.c places them. */
#ifndef RST_FORMATS_3MF_H
#define RST_FORMATS_3MF_H

#include "formats/3mf/package.h"

#define MF_NONE UINT32_MAX

/* A resource is known by its document's entry in the upper half, and its id in the lower. */
typedef uint64_t mf_key;

static inline mf_key mf_key_of(int64_t entry, uint32_t id)
{
    return (uint64_t)entry << 32 | id;
}

/* A build item, or a component of an object. */
typedef struct mf_instance {
    mf_key object;
    double transform[12];
} mf_instance;

/* A group of properties, and the one for each corner. */
typedef struct mf_properties {
    uint32_t group, corners[3];
    uint32_t triangle;
} mf_properties;

typedef enum mf_kind {
    MF_OBJECT,
    MF_COLORS,  /* `values` holds rst_vec4, in sRGB */
    MF_UVS,     /* `values` holds rst_vec2; `link` is the texture */
    MF_LAYERS,  /* `values` holds indices into the group `link`, the lowest layer */
    MF_TEXTURE, /* `name` is its path */
} mf_kind;

typedef struct mf_resource {
    mf_key key;
    mf_kind kind;
    const char *name;
    uint32_t link;
    rst_buffer values;
    rst_model_map map;
    bool tried; /* to load the texture */

    /* An object's. Properties are only those of triangles that have their own. */
    rst_buffer positions, indices, triangle_properties, components;
    double origin[3];
    mf_properties properties;
    bool hidden;
    const rst_model_mesh *mesh;
    uint64_t nodes, triangles; /* with all that it holds; no nodes until it is counted */
    uint32_t depth;
    bool visiting;
} mf_resource;

typedef struct mf_file {
    rst_reader *reader;
    rst_package package;
    rst_buffer resources; /* sorted by key once all documents are read */
    rst_buffer items;     /* of mf_instance */
    rst_buffer documents; /* of int64_t entries: those read, and those still to be */
} mf_file;

/* Reads the root document, and all that it leads to. */
rst_result rst_3mf_read_resources(mf_file *mf, int64_t root);

/* NULL if there is none. */
mf_resource *rst_3mf_find(const mf_file *mf, mf_key key);

rst_result rst_3mf_build_meshes(mf_file *mf);

#endif
