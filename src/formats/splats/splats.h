/* Gaussian splats, from PLY (ply.c) and SPZ (spz.c). Each reader reserves a cloud, sets its splats
 * on all threads, and finishes it, which makes it the model. */
#ifndef RST_FORMATS_SPLATS_H
#define RST_FORMATS_SPLATS_H

#include "formats/ply/ply.h"

#define RST_HARMONIC_0 0.28209479177387814 /* 1 / (2 sqrt(pi)) */

typedef struct rst_cloud {
    size_t count, harmonic_count; /* the latter for each splat */
    int32_t degree;
    bool antialiased;
    rst_vec3 *positions, *scales, *harmonics;
    rst_vec4 *rotations, *colors;
    rst_vec4 *point_colors;
} rst_cloud;

/* Charges for the arrays, and leaves them uninitialised. */
rst_result rst_cloud_reserve(rst_reader *reader, uint64_t count, int32_t degree, rst_cloud *out);
rst_result rst_cloud_finish(rst_reader *reader, rst_cloud *cloud);

/* e^x, the same on every machine. */
float rst_cloud_exp(double x);

/* A unit quaternion from its three smaller components, in order, and the place of the largest. */
void rst_complete_quaternion(const float others[3], unsigned largest, float out[4]);

/* For the PLY reader, once it has the header. */
bool rst_ply_holds_splats(const ply_header *header);
rst_result rst_read_ply_splats(ply_file *ply);

#endif
