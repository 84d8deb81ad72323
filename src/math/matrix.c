/* The classic primitives: sums in double, each in its own order, rounded to float once. */
#include "base/common.h"
#include "math/formulas.h"
#include "math/pure.h"

#include <rastrum/math.h>

rst_mat4 rst_mat4_concat(rst_mat4 first, rst_mat4 second)
{
    RST_PURE_SCOPE(&first, &second);
    static const uint16_t orders[4][4] = {
        {0x3210, 0x3210, 0x3210, 0x2301},
        {0x3201, 0x3210, 0x3210, 0x2301},
        {0x3201, 0x3210, 0x3210, 0x2301},
        {0x2130, 0x2013, 0x2013, 0x2103},
    };
    rst_mat4 product;
    RST_UNROLL
    for (int n = 0; n < 16; n++) {
        product.m[n] = weighted_sum(second.m, n % 4, &first.m[n - n % 4], orders[n / 4][n % 4]);
    }
    RST_PURE_RETURN(product);
}

rst_mat3 rst_mat3_concat(rst_mat3 first, rst_mat3 second)
{
    RST_PURE_SCOPE(&first, &second);
    static const uint16_t orders[9] = {0x210, 0x021, 0x201, 0x021, 0x210,
                                       0x201, 0x210, 0x102, 0x102};
    rst_mat3 product;
    RST_UNROLL
    for (int n = 0; n < 9; n++) {
        double terms[3];
        for (int k = 0; k < 3; k++) {
            terms[k] = (double)first.m[n - n % 3 + k] * second.m[3 * k + n % 3];
        }
        int order = orders[n];
        product.m[n] = (float)(terms[order >> 8] + terms[order >> 4 & 3] + terms[order & 3]);
    }
    RST_PURE_RETURN(product);
}

RST_INLINE double determinant3(const float m[9])
{
    double a = m[0], b = m[1], c = m[2], d = m[3], e = m[4], f = m[5], g = m[6], h = m[7], i = m[8];
    return b * f * g + c * d * h + a * e * i - c * e * g - b * d * i - a * f * h;
}

/* Copies the entries of a square matrix that share neither group nor place with entry `n`. */
RST_INLINE void strike_out(const float *entries, int side, int n, float *rest)
{
    RST_UNROLL
    for (int k = 0; k < side * side; k++) {
        if (k / side != n / side && k % side != n % side) {
            *rest++ = entries[k];
        }
    }
}

RST_INLINE double minor4(const rst_mat4 *matrix, int n)
{
    float rest[9];
    strike_out(matrix->m, 4, n, rest);
    return determinant3(rest);
}

static float determinant4(const rst_mat4 *matrix)
{
    float sum = (float)(matrix->m[0] * minor4(matrix, 0));
    sum = (float)(sum - matrix->m[1] * minor4(matrix, 1));
    sum = (float)(sum + matrix->m[2] * minor4(matrix, 2));
    return (float)(sum - matrix->m[3] * minor4(matrix, 3));
}

float rst_mat4_determinant(rst_mat4 matrix)
{
    RST_PURE_SCOPE(&matrix);
    RST_PURE_RETURN(determinant4(&matrix));
}

float rst_mat3_determinant(rst_mat3 matrix)
{
    RST_PURE_SCOPE(&matrix);
    RST_PURE_RETURN((float)determinant3(matrix.m));
}

rst_mat4 rst_mat4_inverse(rst_mat4 matrix)
{
    RST_PURE_SCOPE(&matrix);
    float reciprocal = 1 / determinant4(&matrix);
    rst_mat4 inverse;
    RST_UNROLL
    for (int n = 0; n < 16; n++) {
        float minor = (float)minor4(&matrix, n % 4 * 4 + n / 4);
        inverse.m[n] = reciprocal * ((n / 4 + n) % 2 ? -minor : minor);
    }
    RST_PURE_RETURN(inverse);
}

rst_mat3 rst_mat3_inverse(rst_mat3 matrix)
{
    RST_PURE_SCOPE(&matrix);
    float reciprocal = 1 / (float)determinant3(matrix.m);
    rst_mat3 inverse;
    RST_UNROLL
    for (int n = 0; n < 9; n++) {
        float rest[4];
        strike_out(matrix.m, 3, n % 3 * 3 + n / 3, rest);
        float minor = (float)((double)rest[0] * rest[3] - (double)rest[1] * rest[2]);
        inverse.m[n] = reciprocal * (n % 2 ? -minor : minor);
    }
    RST_PURE_RETURN(inverse);
}

rst_mat4 rst_mat4_translate(rst_mat4 matrix, rst_vec3 offset)
{
    RST_PURE_SCOPE(&matrix, &offset);
    const float point[4] = {offset.x, offset.y, offset.z, 1};
    for (int output = 0; output < 3; output++) {
        matrix.m[12 + output] = weighted_sum(matrix.m, output, point, 0x2103);
    }
    RST_PURE_RETURN(matrix);
}

rst_vec4 rst_mat4_row(rst_mat4 matrix, unsigned row)
{
    const float *from = &matrix.m[row % 4];
    return (rst_vec4){from[0], from[4], from[8], from[12]};
}

rst_vec3 rst_transform_point(rst_mat4 matrix, rst_vec3 point)
{
    RST_PURE_SCOPE(&matrix, &point);
    lane_vec3 moved = transformed_point(matrix.m, lane_vec3_splat(point));
    RST_PURE_RETURN(((rst_vec3){moved.x, moved.y, moved.z}));
}

rst_vec4 rst_transform_vec4(rst_mat4 matrix, rst_vec4 vector)
{
    RST_PURE_SCOPE(&matrix, &vector);
    float moved[4];
    transform_vec4(matrix.m, (const float[]){vector.x, vector.y, vector.z, vector.w}, moved);
    RST_PURE_RETURN(((rst_vec4){moved[0], moved[1], moved[2], moved[3]}));
}

rst_vec4 rst_vec4_make(float x, float y, float z, float w)
{
    return (rst_vec4){x, y, z, w};
}

rst_vec4 rst_vec4_scale(rst_vec4 vector, float factor)
{
    RST_PURE_SCOPE(&vector, &factor);
    rst_vec4 scaled = {factor * vector.x, factor * vector.y, factor * vector.z, factor * vector.w};
    RST_PURE_RETURN(scaled);
}

rst_vec4 rst_vec4_negate(rst_vec4 vector)
{
    return (rst_vec4){-vector.x, -vector.y, -vector.z, -vector.w};
}

rst_vec4 rst_vec4_subtract(rst_vec4 a, rst_vec4 b)
{
    RST_PURE_SCOPE(&a, &b);
    rst_vec4 difference = {a.x - b.x, a.y - b.y, a.z - b.z, a.w - b.w};
    RST_PURE_RETURN(difference);
}
