/* View and projection matrices, in OpenGL's conventions. */
#include "math/dvec3.h"
#include "math/finite.h"
#include "math/pure.h"

#include <rastrum/camera.h>
#include <rastrum/classic_camera.h>
#include <rastrum/math.h>

rst_result rst_look_at(rst_context *ctx, rst_vec3 eye, rst_vec3 target, rst_vec3 up, rst_mat4 *view)
{
    RST_PURE_SCOPE(&eye, &target, &up);
    dvec3 back = dvec3_subtract(dvec3_from(eye), dvec3_from(target));
    dvec3 right = dvec3_cross(dvec3_from(up), back);
    RST_REQUIRE(ctx, dvec3_length(back) != 0, "the eye and the target are the same point");
    RST_REQUIRE(
        ctx, !(dvec3_length(right) <= 0x1p-30 * dvec3_length(back) * dvec3_length(dvec3_from(up))),
        "the up vector is zero or lies along the line of sight");
    const dvec3 axes[3] = {right, dvec3_cross(back, right), back};
    rst_mat4 matrix = RST_MAT4_IDENTITY;
    for (int row = 0; row < 3; row++) {
        rst_vec3 axis = dvec3_round(dvec3_unit(axes[row]));
        matrix.m[row] = axis.x;
        matrix.m[4 + row] = axis.y;
        matrix.m[8 + row] = axis.z;
    }
    matrix = rst_mat4_translate(matrix, (rst_vec3){-eye.x, -eye.y, -eye.z});
    return rst_store_finite(ctx, "view matrix", view, &matrix, sizeof matrix);
}

/* Adds the depth terms to a perspective matrix that has those for x and y. */
static rst_result finish_perspective(rst_context *ctx, rst_mat4 matrix, double z_near, double z_far,
                                     rst_mat4 *projection)
{
    RST_REQUIRE(ctx, z_near > 0 && z_near < z_far,
                "a perspective needs 0 < near < far, but near is %g and far is %g", z_near, z_far);
    double ratio = z_near / z_far;
    matrix.m[10] = (float)((ratio + 1) / (ratio - 1));
    matrix.m[11] = -1;
    matrix.m[14] = (float)(2 * z_near / (ratio - 1));
    return rst_store_finite(ctx, "projection", projection, &matrix, sizeof matrix);
}

rst_result rst_perspective(rst_context *ctx, float fov_y, float aspect, float z_near, float z_far,
                           rst_mat4 *projection)
{
    RST_PURE_SCOPE(&fov_y, &aspect, &z_near, &z_far);
    RST_REQUIRE(ctx, fov_y > 0 && fov_y < RST_PI,
                "the field of view is %g, but must be between 0 and pi radians", fov_y);
    RST_REQUIRE(ctx, aspect > 0 && aspect < INFINITY,
                "the aspect ratio is %g, but must be finite and above 0", aspect);
    double focal = 1 / rst_tan(fov_y * 0.5);
    rst_mat4 matrix = {{[0] = (float)(focal / aspect), [5] = (float)focal}};
    return finish_perspective(ctx, matrix, z_near, z_far, projection);
}

rst_result rst_perspective_from_intrinsics(rst_context *ctx, rst_intrinsics intrinsics,
                                           float z_near, float z_far, rst_mat4 *projection)
{
    RST_PURE_SCOPE(&intrinsics, &z_near, &z_far);
    double width = intrinsics.width, height = intrinsics.height;
    RST_REQUIRE(ctx, width > 0 && height > 0, "the image size is %gx%g, but must be above 0", width,
                height);
    RST_REQUIRE(ctx, intrinsics.fx > 0 && intrinsics.fy > 0,
                "the focal lengths are %g and %g, but must be above 0", intrinsics.fx,
                intrinsics.fy);
    rst_mat4 matrix = {{
        [0] = (float)(2.0 * intrinsics.fx / width),
        [5] = (float)(2.0 * intrinsics.fy / height),
        [8] = (float)(1 - 2.0 * intrinsics.cx / width),
        [9] = (float)(2.0 * intrinsics.cy / height - 1),
    }};
    return finish_perspective(ctx, matrix, z_near, z_far, projection);
}

rst_result rst_orthographic(rst_context *ctx, float left, float right, float bottom, float top,
                            float z_near, float z_far, rst_mat4 *projection)
{
    RST_TRY(rst_classic_orthographic(ctx, left, right, bottom, top, z_near, z_far, projection));
    projection->m[10] = -projection->m[10]; /* the classic camera looks down +z */
    return RST_OK;
}
