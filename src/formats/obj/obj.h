/* The stages of reading OBJ: parse.c turns chunks of text into arrays, mtl.c reads the materials,
 * and obj.c sorts the faces into meshes and parts. */
#ifndef RST_FORMATS_OBJ_H
#define RST_FORMATS_OBJ_H

#include "formats/read/chunks.h"

/* The arrays that a corner of a face points into. */
enum {
    OBJ_POSITION,
    OBJ_UV,
    OBJ_NORMAL,
    OBJ_ARRAYS
};

typedef enum obj_statement {
    OBJ_V = OBJ_POSITION,
    OBJ_VT = OBJ_UV,
    OBJ_VN = OBJ_NORMAL,
    OBJ_F,
    OBJ_L,
    OBJ_P,
    OBJ_O,
    OBJ_USEMTL,
    OBJ_MTLLIB,
    OBJ_SURF,
    OBJ_OTHER,
    OBJ_STATEMENTS
} obj_statement;

/* A statement that has a name, or a run of like faces, lines or points. */
typedef struct obj_event {
    obj_statement statement;
    bool has[OBJ_ARRAYS];
    size_t first, count; /* of the chunk's corners, or of the bytes of its names */
} obj_event;

typedef struct obj_chunk {
    size_t lines[OBJ_STATEMENTS];
    size_t firsts[OBJ_ARRAYS]; /* how many of each came before the chunk */
    /* 32-bit indices. Those of UVs and normals stay empty while they equal those of positions. */
    rst_buffer corners[OBJ_ARRAYS];
    rst_buffer events, names;
    bool needs_colors, has_short_face, lacks_attribute;
} obj_chunk;

typedef struct obj_file {
    rst_reader *reader;
    size_t chunk_count;
    obj_chunk *chunks;
    size_t counts[OBJ_ARRAYS];
    rst_vec3 *positions, *normals;
    rst_vec2 *uvs;
    rst_vec4 *colors;
} obj_file;

/* Free the file whatever the result. */
rst_result rst_obj_parse(obj_file *obj);
void rst_obj_free(obj_file *obj);

typedef struct obj_library {
    rst_reader *reader;
    rst_buffer definitions; /* sorted by name once the library is closed */
    rst_buffer files;       /* the names of those read so far */
    const rst_model_material *plain;
    bool colored, mapped; /* the model has vertex colours; texture coordinates */
    bool incomplete;
} obj_library;

/* Reads what an mtllib statement names; with NULL, the file that is named like the model. */
rst_result rst_obj_read_library(obj_library *library, const char *names);

/* Call after the last rst_obj_read_library, and before the first rst_obj_material. */
rst_result rst_obj_close_library(obj_library *library);

/* Adds the material to the model on its first use. An unknown or NULL name gives a plain one. */
rst_result rst_obj_material(obj_library *library, const char *name, const rst_model_material **out);

#endif
