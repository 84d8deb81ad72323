/* The pipeline's matrix product, for callers that have set the float mode. */
#ifndef RST_PIPELINE_CLASSIC_MATRIX_H
#define RST_PIPELINE_CLASSIC_MATRIX_H

#include <rastrum/vector.h>

rst_mat4 rst_matrix_product(const rst_mat4 *first, const rst_mat4 *second);

#endif
