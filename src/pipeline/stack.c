/* Matrix stacks. */
#include "base/float_mode.h"
#include "pipeline/classic_matrix.h"

#include <rastrum/math.h>
#include <rastrum/transform.h>

#include <math.h>

static bool is_valid(const rst_stack *stack)
{
    return stack && stack->top >= 0 && stack->top < RST_STACK_DEPTH;
}

rst_result rst_stack_reset(rst_stack *stack)
{
    if (!stack) {
        return RST_ERR_ARGUMENT;
    }
    stack->top = 0;
    return rst_stack_load(stack, &(rst_mat4)RST_MAT4_IDENTITY);
}

rst_result rst_stack_push(rst_stack *stack)
{
    if (!is_valid(stack)) {
        return RST_ERR_ARGUMENT;
    }
    if (stack->top == RST_STACK_DEPTH - 1) {
        return RST_ERR_LIMIT;
    }
    stack->top++;
    return rst_stack_load(stack, &stack->matrices[stack->top - 1]);
}

rst_result rst_stack_pop(rst_stack *stack)
{
    if (!is_valid(stack)) {
        return RST_ERR_ARGUMENT;
    }
    if (stack->top == 0) {
        return RST_ERR_LIMIT;
    }
    stack->top--;
    stack->serial++;
    return RST_OK;
}

rst_result rst_stack_load(rst_stack *stack, const rst_mat4 *matrix)
{
    if (!is_valid(stack) || !matrix) {
        return RST_ERR_ARGUMENT;
    }
    stack->matrices[stack->top] = *matrix;
    stack->serial++;
    return RST_OK;
}

rst_result rst_stack_multiply(rst_stack *stack, const rst_mat4 *matrix)
{
    RST_FLOAT_SCOPE;
    if (!is_valid(stack) || !matrix) {
        return RST_ERR_ARGUMENT;
    }
    rst_mat4 product = rst_matrix_product(matrix, &stack->matrices[stack->top]);
    return rst_stack_load(stack, &product);
}

rst_result rst_stack_translate(rst_stack *stack, float x, float y, float z)
{
    return rst_stack_multiply(stack, &(rst_mat4){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, y, z, 1}});
}

rst_result rst_stack_scale(rst_stack *stack, float x, float y, float z)
{
    return rst_stack_multiply(stack, &(rst_mat4){{x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, 0, 0, 0, 1}});
}

rst_result rst_stack_rotate(rst_stack *stack, float radians, float x, float y, float z)
{
    RST_FLOAT_SCOPE;
    double axis[3] = {x, y, z};
    RST_FLOAT_PIN(axis);
    double length = sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
    if (!isfinite(radians) || !isfinite(length) || length == 0) {
        return RST_ERR_ARGUMENT;
    }
    double sine = rst_sin(radians);
    double cosine = rst_cos(radians);
    rst_mat4 rotation = RST_MAT4_IDENTITY;
    for (size_t from = 0; from < 3; from++) {
        for (size_t to = 0; to < 3; to++) {
            double along = axis[from] / length * (axis[to] / length) * (1 - cosine);
            double around = from == to ? cosine : axis[3 - from - to] / length * sine;
            rotation.m[4 * from + to] =
                (float)(to == (from + 2) % 3 ? along - around : along + around);
        }
    }
    return rst_stack_multiply(stack, &rotation);
}
