/* The viewport, matrices, texture coordinate generation and clip planes (sections 2.11 and 2.12).
 */
#include "gl/vertices/immediate.h"

void gl_depth_range(gl_context *gl, GLdouble n, GLdouble f)
{
    gl->state.viewport.depth_range[0] = gl_saturate(n);
    gl->state.viewport.depth_range[1] = gl_saturate(f);
}

void gl_viewport(gl_context *gl, GLint x, GLint y, GLsizei width, GLsizei height)
{
    GL_CHECK(gl, width >= 0 && height >= 0, GL_INVALID_VALUE);
    GLint box[4] = {x, y, RST_MIN(width, RST_MAX_SIZE), RST_MIN(height, RST_MAX_SIZE)};
    memcpy(gl->state.viewport.box, box, sizeof box);
    gl_follow_window(gl, width, height);
}

void gl_clip_control(gl_context *gl, GLenum origin, GLenum depth)
{
    GL_CHECK(gl,
             IS_ONE_OF(origin, GL_LOWER_LEFT, GL_UPPER_LEFT) &&
                 IS_ONE_OF(depth, GL_NEGATIVE_ONE_TO_ONE, GL_ZERO_TO_ONE),
             GL_INVALID_ENUM);
    gl->state.transform.clip_origin = origin;
    gl->state.transform.clip_depth = depth;
}

void gl_matrix_mode(gl_context *gl, GLenum mode)
{
    GL_CHECK(gl, mode >= GL_MODELVIEW && mode <= GL_TEXTURE, GL_INVALID_ENUM);
    gl->state.transform.matrix_mode = mode;
}

/* Draws read the modelview and projection matrices each time; texture matrices are state. */
static gl_matrix_stack *stack_to_change(gl_context *gl)
{
    switch (gl->state.transform.matrix_mode) {
    case GL_MODELVIEW:
        return &gl->modelview;
    case GL_PROJECTION:
        return &gl->projection;
    default:
        gl_invalidate(gl->group);
        return &gl->texture_matrices[gl->state.texture.active];
    }
}

void gl_push_matrix(gl_context *gl)
{
    gl_matrix_stack *stack = stack_to_change(gl);
    GL_CHECK(gl, stack->top + 1 < MAX_MATRICES, GL_STACK_OVERFLOW);
    stack->matrices[stack->top + 1] = *gl_top(stack);
    stack->top++;
}

void gl_pop_matrix(gl_context *gl)
{
    gl_matrix_stack *stack = stack_to_change(gl);
    GL_CHECK(gl, stack->top > 0, GL_STACK_UNDERFLOW);
    stack->top--;
}

void gl_load_matrix(gl_context *gl, rst_mat4 matrix)
{
    gl_matrix_stack *stack = stack_to_change(gl);
    stack->matrices[stack->top] = matrix;
}

void gl_load_identity(gl_context *gl)
{
    gl_load_matrix(gl, (rst_mat4)RST_MAT4_IDENTITY);
}

void gl_mult_matrix(gl_context *gl, rst_mat4 matrix)
{
    gl_matrix_stack *stack = stack_to_change(gl);
    stack->matrices[stack->top] = rst_mat4_concat(matrix, *gl_top(stack));
}

static void multiply(gl_context *gl, const double columns[16])
{
    rst_mat4 matrix;
    for (int i = 0; i < 16; i++) {
        matrix.m[i] = (float)columns[i];
    }
    gl_mult_matrix(gl, matrix);
}

void gl_translate(gl_context *gl, double x, double y, double z)
{
    multiply(gl, (double[16]){[0] = 1, [5] = 1, [10] = 1, [12] = x, y, z, 1});
}

void gl_scale(gl_context *gl, double x, double y, double z)
{
    multiply(gl, (double[16]){[0] = x, [5] = y, [10] = z, [15] = 1});
}

/* R = u u^T + cos (I - u u^T) + sin S, where S v = u x v. */
void gl_rotate(gl_context *gl, double angle, double x, double y, double z)
{
    double length = sqrt(x * x + y * y + z * z);
    if (length == 0) {
        return;
    }
    double u[3] = {x / length, y / length, z / length};
    double sine = rst_sin(angle * (RST_PI / 180)), cosine = rst_cos(angle * (RST_PI / 180));
    double skew[3][3] = {{0, u[2], -u[1]}, {-u[2], 0, u[0]}, {u[1], -u[0], 0}};
    double columns[16] = {[15] = 1};
    for (int column = 0; column < 3; column++) {
        for (int row = 0; row < 3; row++) {
            double outer = u[column] * u[row];
            columns[4 * column + row] =
                outer + cosine * ((row == column) - outer) + sine * skew[column][row];
        }
    }
    multiply(gl, columns);
}

void gl_frustum(gl_context *gl, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top,
                GLdouble zNear, GLdouble zFar)
{
    double width = right - left, height = top - bottom, depth = zFar - zNear;
    GL_CHECK(gl, zNear > 0 && zFar > 0 && width != 0 && height != 0 && depth != 0,
             GL_INVALID_VALUE);
    multiply(gl, (double[16]){[0] = 2 * zNear / width,
                              [5] = 2 * zNear / height,
                              [8] = (right + left) / width,
                              [9] = (top + bottom) / height,
                              [10] = -(zFar + zNear) / depth,
                              [11] = -1,
                              [14] = -2 * zFar * zNear / depth});
}

void gl_ortho(gl_context *gl, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top,
              GLdouble zNear, GLdouble zFar)
{
    double width = right - left, height = top - bottom, depth = zFar - zNear;
    GL_CHECK(gl, width != 0 && height != 0 && depth != 0, GL_INVALID_VALUE);
    multiply(gl, (double[16]){[0] = 2 / width,
                              [5] = 2 / height,
                              [10] = -2 / depth,
                              [12] = -(right + left) / width,
                              [13] = -(top + bottom) / height,
                              [14] = -(zFar + zNear) / depth,
                              [15] = 1});
}

rst_vec4 gl_plane_to_eye_space(const gl_context *gl, rst_vec4 plane)
{
    rst_mat4 inverse = rst_mat4_inverse(*gl_top(&gl->modelview));
    return gl_plane_times_matrix(plane, &inverse);
}

void gl_tex_gen(gl_context *gl, GLenum coord, GLenum pname, gl_parameter value)
{
    GL_CHECK(gl, coord - GL_S < 4 && value.fits, GL_INVALID_ENUM);
    gl_texgen *texgen = &gl_active_unit(gl)->texgen[coord - GL_S];
    if (pname == GL_OBJECT_PLANE) {
        memcpy(texgen->object_plane, value.v, sizeof value.v);
    } else if (pname == GL_EYE_PLANE) {
        rst_vec4 plane = gl_plane_to_eye_space(gl, gl_vec4(value.v));
        memcpy(texgen->eye_plane, &plane, sizeof plane);
    } else {
        GLenum mode = (GLenum)value.integer;
        bool fits = IS_ONE_OF(mode, GL_OBJECT_LINEAR, GL_EYE_LINEAR) ||
                    (mode == GL_SPHERE_MAP && coord <= GL_T) ||
                    (IS_ONE_OF(mode, GL_REFLECTION_MAP, GL_NORMAL_MAP) && coord <= GL_R);
        GL_CHECK(gl, pname == GL_TEXTURE_GEN_MODE && fits, GL_INVALID_ENUM);
        texgen->mode = mode;
    }
}

void gl_get_tex_gen(gl_context *gl, GLenum coord, GLenum pname, gl_output out)
{
    GL_CHECK(gl,
             coord - GL_S < 4 &&
                 IS_ONE_OF(pname, GL_TEXTURE_GEN_MODE, GL_OBJECT_PLANE, GL_EYE_PLANE),
             GL_INVALID_ENUM);
    const gl_texgen *texgen = &gl_active_unit(gl)->texgen[coord - GL_S];
    if (pname == GL_TEXTURE_GEN_MODE) {
        gl_put(out, texgen->mode);
    } else {
        gl_put_floats(out, pname == GL_EYE_PLANE ? texgen->eye_plane : texgen->object_plane, 4);
    }
}

void gl_clip_plane(gl_context *gl, GLenum plane, rst_vec4 equation)
{
    GL_CHECK(gl, plane - GL_CLIP_PLANE0 < MAX_CLIP_PLANES, GL_INVALID_ENUM);
    gl->state.transform.clip_planes[plane - GL_CLIP_PLANE0] = gl_plane_to_eye_space(gl, equation);
}

void gl_get_clip_plane(gl_context *gl, GLenum plane, GLdouble *equation)
{
    GL_CHECK(gl, plane - GL_CLIP_PLANE0 < MAX_CLIP_PLANES, GL_INVALID_ENUM);
    rst_vec4 p = gl->state.transform.clip_planes[plane - GL_CLIP_PLANE0];
    gl_put_floats((gl_output){GL_DOUBLE, equation}, (float[]){p.x, p.y, p.z, p.w}, 4);
}
