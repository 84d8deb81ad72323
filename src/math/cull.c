/* Culls one shape against a frustum. */
#include "math/formulas.h"
#include "math/pure.h"

bool rst_frustum_sees_sphere(const rst_frustum *frustum, rst_sphere sphere)
{
    RST_PURE_SCOPE(&sphere);
    bool outside =
        frustum && sphere_outside(frustum, lane_vec3_splat(sphere.center), sphere.radius) > 0;
    RST_PURE_RETURN((bool)!outside);
}

bool rst_frustum_sees_box(const rst_frustum *frustum, rst_box box)
{
    RST_PURE_SCOPE(&box);
    bool outside =
        frustum && box_outside(frustum, lane_vec3_splat(box.min), lane_vec3_splat(box.max)) > 0;
    RST_PURE_RETURN((bool)!outside);
}
