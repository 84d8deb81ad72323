/* What the parts of the glTF reader share. Buffers, accessors and images are read on first use. */
#ifndef RST_FORMATS_GLTF_H
#define RST_FORMATS_GLTF_H

#include "formats/gltf/json.h"
#include "formats/read/reader.h"

#define GLTF_NONE SIZE_MAX

enum {
    GLTF_BYTE = 5120,
    GLTF_UNSIGNED_BYTE,
    GLTF_SHORT,
    GLTF_UNSIGNED_SHORT,
    GLTF_UNSIGNED_INT = 5125,
    GLTF_FLOAT,
};

/* One of the document's arrays, made quick to index. */
typedef struct gltf_list {
    const char *key;
    size_t count;
    const cJSON **items;
} gltf_list;

/* Elements as they are stored. */
typedef struct gltf_elements {
    const uint8_t *data; /* NULL: all zeros */
    size_t count, stride, width;
    uint64_t type;
    bool normalized;
} gltf_elements;

typedef struct gltf_accessor {
    gltf_elements decoded; /* set by Draco, in place of a buffer view */
    size_t count;
    const float *floats;
    size_t float_width;
    const uint32_t *indices;
    rst_model_sparse sparse; /* once read as a morph target */
    bool rises;              /* known to be fit for an animation's times */
} gltf_accessor;

typedef struct gltf_image {
    bool tried;
    const rst_model_image *image;
} gltf_image;

typedef struct gltf {
    rst_reader *reader;
    rst_model *model;
    const cJSON *root;
    rst_bytes binary_chunk;
    gltf_list buffers, views, accessors, images, samplers, textures, materials, meshes, nodes,
        skins, animations, cameras, lights, scenes, variants;
    rst_bytes *buffer_bytes, *view_bytes;
    gltf_accessor *accessor_states;
    gltf_image *image_states;
    struct gltf_draco_job *draco_jobs; /* in the order of their primitives */
    size_t draco_job_count, next_draco_job;
} gltf;

/* document.c */

rst_result rst_gltf_list(gltf *g, const cJSON *owner, const char *key, gltf_list *out);

/* Reads an index into a list: GLTF_NONE if `item` is NULL, which is an error if `required`. */
rst_result rst_gltf_index(gltf *g, const cJSON *item, const gltf_list *list, bool required,
                          size_t *out);

/* Allocates a zeroed array of `size` bytes an item for the model, and has `read` fill each. */
typedef rst_result gltf_item_fn(gltf *g, const cJSON *json, void *item);
rst_result rst_gltf_read_list(gltf *g, const gltf_list *list, size_t size, gltf_item_fn *read,
                              void **out);

/* Puts the place in the document before the message of a failure. */
rst_result rst_gltf_locate(gltf *g, rst_result result, const char *key, size_t index);

rst_result rst_gltf_name(gltf *g, const cJSON *json, const char **out);

/* Reads an array of numbers of any length. */
rst_result rst_gltf_weights(gltf *g, const cJSON *json, const float **out, size_t *count);

/* buffers.c */

/* The bytes of a data: URI or of the file that a URI names. */
rst_result rst_gltf_uri(gltf *g, const char *uri, rst_bytes *out);

/* The bytes of the owner's "bufferView", decompressed. `stride` is optional; 0 means packed. */
rst_result rst_gltf_view(gltf *g, const cJSON *owner, rst_bytes *out, uint64_t *stride);

/* meshopt.c: `json` is the extension's object, and `out` has room for `count` elements. */
rst_result rst_gltf_decode_meshopt(gltf *g, const cJSON *json, rst_bytes packed, size_t count,
                                   size_t stride, void *out);

/* accessors.c. `index` is the JSON number that names the accessor. If it is NULL, so is *out. */

/* Elements of `width` floats; a missing fourth is 1. With `fractions`, integers are normalised
 * whatever the accessor says. */
rst_result rst_gltf_floats(gltf *g, const cJSON *index, size_t width, bool fractions,
                           const float **out, size_t *count);
rst_result rst_gltf_indices(gltf *g, const cJSON *index, const uint32_t **out, size_t *count);

/* For a morph target: *found tells whether the accessor is all zeros but for sparse values. */
rst_result rst_gltf_sparse(gltf *g, const cJSON *index, rst_model_sparse *out, bool *found);

/* The count that an accessor claims; 0 if there is no such accessor. */
uint64_t rst_gltf_declared_count(const gltf *g, const cJSON *index);

/* What turns a normalised integer of that type into a fraction. */
float rst_gltf_divisor(uint64_t type);

/* draco_primitives.c */

/* Decodes the Draco data of all primitives, on all threads. */
rst_result rst_gltf_decode_draco(gltf *g);

/* Call for each primitive in turn: if it is compressed, makes its accessors give the decoded
 * attributes, and sets the part's indices. */
rst_result rst_gltf_use_draco(gltf *g, const cJSON *primitive, rst_model_part *part);

/* pointers.c: finds what a JSON pointer animates. That is either a property of a node, whose index
 * *node gets, or else what *out describes. RST_ERR_FORMAT if it is neither. */
rst_result rst_gltf_find_pointer(gltf *g, const char *path, size_t *node, const char **property,
                                 rst_model_pointer *out);

/* The stages, in their order. */
rst_result rst_gltf_read_materials(gltf *g);
rst_result rst_gltf_read_meshes(gltf *g);
rst_result rst_gltf_read_nodes(gltf *g);
rst_result rst_gltf_read_animations(gltf *g);

#endif
