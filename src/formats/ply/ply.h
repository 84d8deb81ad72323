/* The stages of reading PLY: header.c learns the layout, records.c parses the body a chunk at a
 * time, and ply.c makes a part of it. */
#ifndef RST_FORMATS_PLY_H
#define RST_FORMATS_PLY_H

#include "formats/read/chunks.h"

typedef enum ply_type {
    PLY_NO_TYPE,
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT32,
    PLY_FLOAT64,
    PLY_INT64,
    PLY_UINT64,
} ply_type;

static inline size_t ply_type_bytes(ply_type type)
{
    static const uint8_t bytes[] = {0, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8};
    return bytes[type];
}

/* What a property means to us. */
typedef enum ply_role {
    PLY_X,
    PLY_Y,
    PLY_Z,
    PLY_NX,
    PLY_NY,
    PLY_NZ,
    PLY_U,
    PLY_V,
    PLY_RED,
    PLY_GREEN,
    PLY_BLUE,
    PLY_OPACITY, /* a Gaussian splat's, as a logit */
    PLY_VERTEX1,
    PLY_VERTEX2,
    PLY_TEXTURE,
    PLY_INDICES,    /* a list */
    PLY_CORNER_UVS, /* a list */
    PLY_UNUSED,
    PLY_ROLES
} ply_role;

typedef struct ply_property {
    ply_type type, count_type; /* the latter for a list */
    ply_role role;
    const char *name; /* a word in the header's text */
} ply_property;

typedef enum ply_kind {
    PLY_OTHER,
    PLY_VERTICES,
    PLY_FACES,
    PLY_STRIPS,
    PLY_EDGES,
} ply_kind;

typedef struct ply_element {
    ply_kind kind;
    uint64_t count;
    size_t property_count;
    ply_property *properties;
    bool has[PLY_ROLES];
    bool has_lists;
    size_t least_bytes;               /* of a record */
    double color_scale, color_offset; /* to 0..1 */
} ply_element;

enum {
    PLY_MAX_ELEMENTS = 64,
    PLY_MAX_TEXTURES = 256,
    PLY_NO_TEXTURE = PLY_MAX_TEXTURES,
};

typedef struct ply_header {
    bool text, big_endian, from_blender;
    uint64_t size;
    size_t element_count, texture_count;
    ply_element elements[PLY_MAX_ELEMENTS];
    const char *textures[PLY_MAX_TEXTURES]; /* MeshLab's "comment TextureFile" */
} ply_header;

rst_result rst_ply_read_header(rst_reader *reader, ply_header *header);

/* What a triangle or edge has besides its indices, in files that give those colours or UVs. */
typedef struct ply_face_attributes {
    rst_vec4 color;
    rst_vec2 uvs[3];
    uint32_t texture;
} ply_face_attributes;

typedef struct ply_chunk {
    uint64_t first, count; /* of records, counted through all elements */
    rst_buffer indices, face_attributes;
} ply_chunk;

typedef struct ply_file {
    rst_reader *reader;
    ply_header header;
    const ply_element *vertices, *primitives; /* the latter may be NULL */
    const ply_element *edges;                 /* beside faces, or NULL */
    bool unwelded;
    rst_vec3 *positions, *normals;
    rst_vec2 *uvs;
    rst_vec4 *colors;
    size_t chunk_count;
    ply_chunk *chunks;
} ply_file;

/* Finds the chunks of the body; an error if it does not hold all records. */
rst_result rst_ply_split(ply_file *ply, rst_chunks *out);

/* Makes the next pass skip the chunks without records of the element. Returns the number of its
 * first record. */
uint64_t rst_ply_select(const ply_file *ply, const rst_chunks *chunks, const ply_element *element);

/* Fills the vertex arrays, or the chunks' indices and face attributes. */
rst_result rst_ply_parse(ply_file *ply, const rst_chunks *chunks, const ply_element *element);

RST_INLINE double ply_binary_value(const char *at, ply_type type, bool big_endian)
{
    union {
        uint64_t bits;
        double real;
    } wide;
    memcpy(&wide.bits, at, 8); /* buffers are padded */
    uint64_t bits = wide.bits;
    if (big_endian) {
        bits = __builtin_bswap64(bits) >> (64 - 8 * ply_type_bytes(type)) % 64;
    }
    switch (type) {
    case PLY_FLOAT32:
        return rst_bits_float((uint32_t)bits);
    case PLY_INT8:
        return (int8_t)bits;
    case PLY_UINT8:
        return (uint8_t)bits;
    case PLY_INT16:
        return (int16_t)bits;
    case PLY_UINT16:
        return (uint16_t)bits;
    case PLY_INT32:
        return (int32_t)bits;
    case PLY_UINT32:
        return (uint32_t)bits;
    case PLY_FLOAT64:
        wide.bits = bits;
        return wide.real;
    default:
        return (double)(int64_t)bits;
    }
}

#endif
