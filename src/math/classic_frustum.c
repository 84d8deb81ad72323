/* The classic frustum: corners, bounds, planes and containment. */
#include "math/dvec3.h"
#include "math/finite.h"
#include "math/pure.h"

#include <rastrum/classic_camera.h>
#include <rastrum/math.h>

rst_result rst_classic_frustum_corners(rst_context *ctx, rst_mat4 view, rst_mat4 projection,
                                       rst_vec3 corners[8])
{
    RST_PURE_SCOPE(&projection);
    rst_mat4 to_world = rst_mat4_concat(rst_mat4_inverse(projection), rst_mat4_inverse(view));
    const float *p = projection.m;
    bool affine = fabs(p[15] - 1.0) < 0x1p-22;
    float z_near = affine ? 1 : (float)-(p[14] / (p[10] + 1.0));
    float z_far = affine ? 1 : (float)-(p[14] / (p[10] - 1.0));
    rst_vec3 found[8];
    for (int i = 0; i < 8; i++) {
        /* Scaling by w here takes the place of dividing afterwards. */
        float w = i < 4 ? z_near : z_far;
        rst_vec4 clip = {i & 2 ? w : -w, (i + 1) & 2 ? w : -w, i < 4 ? -w : w, w};
        rst_vec4 corner = rst_transform_vec4(to_world, clip);
        found[i] = (rst_vec3){corner.x, corner.y, corner.z};
    }
    return rst_store_finite(ctx, "frustum corners", corners, found, sizeof found);
}

/* On a tie the later value wins, which decides the sign of a zero. */
static void extend(float *min, float *max, float value)
{
    *min = value <= *min ? value : *min;
    *max = value >= *max ? value : *max;
}

rst_result rst_classic_frustum_bounds(rst_context *ctx, rst_mat4 view, rst_mat4 projection,
                                      rst_box *bounds)
{
    RST_FLOAT_SCOPE;
    rst_vec3 corners[8];
    RST_TRY(rst_classic_frustum_corners(ctx, view, projection, corners));
    rst_box box = {corners[0], corners[0]};
    for (int i = 1; i < 8; i++) {
        extend(&box.min.x, &box.max.x, corners[i].x);
        extend(&box.min.y, &box.max.y, corners[i].y);
        extend(&box.min.z, &box.max.z, corners[i].z);
    }
    return rst_store_finite(ctx, "frustum bounds", bounds, &box, sizeof box);
}

rst_result rst_classic_frustum_planes(rst_context *ctx, rst_mat4 clip, rst_frustum *frustum)
{
    RST_FLOAT_SCOPE;
    rst_frustum found;
    for (unsigned i = 0; i < 6; i++) {
        rst_vec4 row = rst_mat4_row(clip, i / 2);
        rst_vec4 plane =
            rst_vec4_subtract(i % 2 ? rst_vec4_negate(row) : row, rst_mat4_row(clip, 3));
        double length = dvec3_length((dvec3){plane.x, plane.y, plane.z});
        found.planes[i] = rst_vec4_scale(plane, (float)(1 / length));
    }
    return rst_store_finite(ctx, "frustum planes", frustum, &found, sizeof found);
}

bool rst_classic_frustum_contains(rst_frustum frustum, rst_vec3 point, float margin)
{
    RST_PURE_SCOPE(&frustum, &point, &margin);
    dvec3 p = dvec3_from(point);
    bool inside = true;
    for (int i = 0; i < 6 && inside; i++) {
        rst_vec4 n = frustum.planes[i];
        inside = !(n.y * p.y + n.x * p.x + n.z * p.z + n.w - margin > 0);
    }
    RST_PURE_RETURN(inside);
}

uint32_t rst_classic_clip_code(rst_mat4 clip, rst_vec3 point)
{
    RST_FLOAT_SCOPE;
    rst_vec4 p = rst_transform_vec4(clip, (rst_vec4){point.x, point.y, point.z, 1});
    const float inside[6] = {p.w - p.x, p.x + p.w, p.w - p.y, p.y + p.w, p.w - p.z, p.z + p.w};
    uint32_t code = 0;
    for (int i = 0; i < 6; i++) {
        /* The sign of a NaN depends on the CPU. */
        code |= (uint32_t)(isnan(inside[i]) || signbit(inside[i])) << i;
    }
    RST_PURE_RETURN(code);
}
