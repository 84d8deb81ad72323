/* The classic projections and look-ats. Every cast to float is a rounding of the original's. */
#include "math/dvec3.h"
#include "math/elementary.h"
#include "math/finite.h"
#include "math/pure.h"

#include <rastrum/classic_camera.h>
#include <rastrum/math.h>

#define SHORTEST_SQUARED 0.01f

rst_result rst_classic_perspective(rst_context *ctx, float fov, float aspect, float z_near,
                                   float z_far, rst_mat4 *projection)
{
    RST_PURE_SCOPE(&fov, &aspect, &z_near, &z_far);
    RST_REQUIRE(ctx, fov > 0 && fov < (float)RST_PI,
                "the field of view is %g, but must be between 0 and pi radians", fov);
    RST_REQUIRE(ctx, aspect > 0, "the aspect ratio is %g, but must be above 0", aspect);
    RST_REQUIRE(ctx, z_near < z_far, "near is %g, but must be less than far, %g", z_near, z_far);
    double n = z_near, f = z_far;
    double half_height = rst_tan_acute(fov / sqrt((double)aspect * aspect + 1) * 0.5) * n;
    rst_mat4 matrix = {{
        [0] = (float)(n / (aspect * half_height)),
        [5] = (float)(n / half_height),
        [10] = (float)((n + f) / (f - n)),
        [11] = 1,
        [14] = (float)(n * f * -2 / (f - n)),
    }};
    return rst_store_finite(ctx, "projection", projection, &matrix, sizeof matrix);
}

rst_result rst_classic_orthographic(rst_context *ctx, float left, float right, float bottom,
                                    float top, float z_near, float z_far, rst_mat4 *projection)
{
    RST_PURE_SCOPE(&left, &right, &bottom, &top, &z_near, &z_far);
    RST_REQUIRE(ctx, left != right && bottom != top, "the view has no width or no height");
    RST_REQUIRE(ctx, z_near < z_far, "near is %g, but must be less than far, %g", z_near, z_far);
    const double low[3] = {left, bottom, z_near}, high[3] = {right, top, z_far};
    rst_mat4 matrix = RST_MAT4_IDENTITY;
    for (int axis = 0; axis < 3; axis++) {
        double span = high[axis] - low[axis];
        matrix.m[5 * axis] = (float)(2 / span);
        matrix.m[12 + axis] = (float)-((low[axis] + high[axis]) / span);
    }
    return rst_store_finite(ctx, "projection", projection, &matrix, sizeof matrix);
}

static rst_vec3 unit_cross(rst_vec3 a, rst_vec3 b)
{
    dvec3 c = dvec3_from(dvec3_round(dvec3_cross(dvec3_from(a), dvec3_from(b))));
    return dvec3_round(dvec3_scale(c, 1 / sqrt(c.z * c.z + c.y * c.y + c.x * c.x)));
}

rst_result rst_classic_look_at(rst_context *ctx, rst_vec3 eye, rst_vec3 target, rst_vec3 up,
                               rst_handedness world, rst_mat4 *view)
{
    RST_PURE_SCOPE(&eye, &target, &up);
    RST_REQUIRE(ctx, world == RST_RIGHT_HANDED || world == RST_LEFT_HANDED, "unknown handedness %d",
                (int)world);
    rst_vec3 d = {target.x - eye.x, target.y - eye.y, target.z - eye.z};
    double squared = (double)(d.y * d.y) + (double)(d.z * d.z) + (double)(d.x * d.x);
    RST_REQUIRE(ctx, squared >= SHORTEST_SQUARED, "the target must be at least 0.1 from the eye");
    RST_REQUIRE(ctx, dvec3_dot(dvec3_from(up), dvec3_from(up)) >= SHORTEST_SQUARED,
                "the up vector must be at least 0.1 long");

    /* One is not the other negated: the signs of zeros differ. */
    rst_vec3 f = dvec3_round(dvec3_scale(dvec3_from(d), 1 / sqrt(squared)));
    rst_vec3 s = world == RST_RIGHT_HANDED ? unit_cross(f, up) : unit_cross(up, f);
    rst_vec3 u = world == RST_RIGHT_HANDED ? unit_cross(s, f) : unit_cross(f, s);
    rst_mat4 matrix = {{s.x, u.x, f.x, 0, s.y, u.y, f.y, 0, s.z, u.z, f.z, 0, 0, 0, 0, 1}};
    matrix = rst_mat4_translate(matrix, (rst_vec3){-eye.x, -eye.y, -eye.z});
    return rst_store_finite(ctx, "view matrix", view, &matrix, sizeof matrix);
}
