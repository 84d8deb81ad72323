/* The stages of reading OBJ: parse.c turns chunks of text into arrays, library.c and materials.c
 * read the materials, smoothing.c makes normals for smoothing groups, and obj.c sorts the faces
 * into meshes and parts. */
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
    OBJ_G,
    OBJ_S,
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

typedef struct mtl_definition mtl_definition;

/* Faces that no `s` statement comes before are left to the renderer. */
#define OBJ_SMOOTHING_UNSET UINT32_MAX

/* A run of faces, lines or points, with the state that it was written in. */
typedef struct obj_run {
    const obj_chunk *chunk;
    const obj_event *event;
    size_t object, order;
    const char *object_name;
    mtl_definition *material; /* NULL: the plain one */
    size_t material_order;    /* the order of the first run that has it */
    uint32_t smoothing;       /* its group; 0 is off */
    bool has_normals;
    const uint32_t *normals; /* indices of generated ones; NULL where they are the positions' */
    uint32_t *indices;       /* where its corners go */
} obj_run;

static inline const uint32_t *obj_corners(const obj_run *run, int array)
{
    const rst_buffer *corners = run->chunk->corners;
    if (array == OBJ_NORMAL && !run->event->has[OBJ_NORMAL] && run->normals) {
        return run->normals;
    }
    bool own = run->event->has[array] && corners[array].data;
    return (const uint32_t *)corners[own ? array : OBJ_POSITION].data + run->event->first;
}

/* Adds normals to the file for the runs that have a smoothing group and none of their own. */
rst_result rst_obj_smooth(obj_file *obj, obj_run *runs, size_t count);

/* The length of a name without a comment after it. "Material #25" is a name, so a # starts one only
 * if it stands alone or, with `glued`, before anything but a digit. */
size_t rst_obj_before_comment(const char *text, size_t length, bool glued);

typedef struct obj_library {
    rst_reader *reader;
    rst_buffer definitions;             /* sorted by name once the library is closed */
    rst_buffer files;                   /* the names of those read so far */
    const rst_model_material *plain[2]; /* without and with vertex colours */
    bool incomplete;
} obj_library;

/* Reads what an mtllib statement names; with NULL, the file that is named like the model. */
rst_result rst_obj_read_library(obj_library *library, const char *names);

/* Call after the last rst_obj_read_library, and before any of those below. */
rst_result rst_obj_close_library(obj_library *library);

/* *out is NULL for an unknown name. */
rst_result rst_obj_find_material(obj_library *library, const char *name, mtl_definition **out);

/* From 0 to 1, maps aside. */
float rst_obj_opacity(const mtl_definition *from);

/* Gives a part its material, which is added to the model on first use; NULL gives a plain one. */
rst_result rst_obj_set_material(obj_library *library, mtl_definition *from, rst_model_part *part);

#endif
