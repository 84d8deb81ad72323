/* Matrices in 32-bit arithmetic. */
#include "pipeline/classic_matrix.h"

#include "base/common.h"
#include "base/float_mode.h"

#include <rastrum/transform.h>

rst_mat4 rst_matrix_product(const rst_mat4 *first, const rst_mat4 *second)
{
    /* The order in which each column adds its terms: in row 0, and in the others. */
    static const uint8_t orders[2][4][4] = {
        {{3, 1, 2, 0}, {3, 1, 0, 2}, {3, 1, 2, 0}, {2, 0, 1, 3}},
        {{0, 2, 3, 1}, {2, 3, 0, 1}, {0, 2, 3, 1}, {1, 2, 3, 0}},
    };
    rst_mat4 product;
    RST_UNROLL
    for (size_t i = 0; i < 16; i++) {
        const uint8_t *k = orders[i >= 4][i % 4];
        const float *row = &first->m[i / 4 * 4];
        const float *column = &second->m[i % 4];
        product.m[i] = row[k[0]] * column[4 * k[0]] + row[k[1]] * column[4 * k[1]] +
                       row[k[2]] * column[4 * k[2]] + row[k[3]] * column[4 * k[3]];
    }
    return product;
}

rst_result rst_mat4_concatenate(const rst_mat4 *first, const rst_mat4 *second, rst_mat4 *out)
{
    RST_FLOAT_SCOPE;
    if (!first || !second || !out) {
        return RST_ERR_ARGUMENT;
    }
    *out = rst_matrix_product(first, second);
    return RST_OK;
}

rst_result rst_mat4_invert_rigid(const rst_mat4 *matrix, rst_mat4 *out)
{
    RST_FLOAT_SCOPE;
    if (!matrix || !out) {
        return RST_ERR_ARGUMENT;
    }
    const float *m = matrix->m;
    rst_mat4 inverse = *matrix;
    for (size_t c = 0; c < 3; c++) {
        for (size_t r = 0; r < 3; r++) {
            inverse.m[4 * r + c] = m[4 * c + r];
        }
        inverse.m[12 + c] = -(m[12] * m[4 * c]) - m[13] * m[4 * c + 1] - m[14] * m[4 * c + 2];
    }
    *out = inverse;
    return RST_OK;
}

rst_result rst_mat4_join(const float rotation[9], rst_vec3 translation, rst_mat4 *out)
{
    if (!rotation || !out) {
        return RST_ERR_ARGUMENT;
    }
    const float *r = rotation;
    *out = (rst_mat4){{r[0], r[1], r[2], 0, r[3], r[4], r[5], 0, r[6], r[7], r[8], 0, translation.x,
                       translation.y, translation.z, 1}};
    return RST_OK;
}

rst_result rst_mat4_split(const rst_mat4 *matrix, float rotation[9], rst_vec3 *translation)
{
    if (!matrix || !rotation || !translation) {
        return RST_ERR_ARGUMENT;
    }
    for (size_t i = 0; i < 9; i++) {
        rotation[i] = matrix->m[i / 3 * 4 + i % 3];
    }
    *translation = (rst_vec3){matrix->m[12], matrix->m[13], matrix->m[14]};
    return RST_OK;
}
