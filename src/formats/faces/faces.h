/* Polygons, polylines or points whose attributes may have indices of their own, as in VRML, X3D,
 * AMF and OFF, and their way to a part. */
#ifndef RST_FORMATS_FACES_H
#define RST_FORMATS_FACES_H

#include "formats/read/reader.h"

/* `count` records of `width` floats. */
typedef struct rst_float_array {
    const float *values;
    size_t count, width;
} rst_float_array;

typedef struct rst_index_array {
    const int32_t *values;
    size_t count;
} rst_index_array;

/* Values for each corner or for each face, found through `indices` or else in order. */
typedef struct rst_face_attribute {
    rst_float_array values;
    rst_index_array indices;
    bool per_face;
} rst_face_attribute;

/* Runs of corners, with -1 between them. Colours are sRGB, and v runs upwards. */
typedef struct rst_faces {
    rst_model_topology topology;
    rst_float_array positions;
    rst_index_array corners;
    rst_face_attribute normals, colors, uvs;
    bool clockwise;
} rst_faces;

/* Gives a finished part without a material; it has no vertices if nothing is left. */
rst_result rst_faces_to_part(rst_reader *reader, const rst_faces *faces, bool textured,
                             rst_model_part *out);

#endif
