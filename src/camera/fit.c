#include "camera/fit.h"

#define WIDE_SLOPE 0.3 /* above it, one interpolation leaves the margins visibly unequal */
#define REFINEMENTS 3

void rst_fit_directions(const rst_fit *fit, const rst_frame_camera *camera,
                        dvec3 directions[RST_FIT_DIRECTIONS])
{
    for (int k = 0; k < RST_FIT_DIRECTIONS; k++) {
        const dvec3 side = rst_camera_column(camera, k < 4 ? RST_RIGHT : RST_UP);
        const double slope = (k & 2 ? fit->slopes : fit->inner_slopes)[k / 4];
        directions[k] = dvec3_add(dvec3_scale(side, k % 2 ? -1 : 1),
                                  dvec3_scale(rst_camera_column(camera, RST_BACK), slope));
    }
}

static double eye_distance(const rst_fit *fit)
{
    double distance = 1e-3 * fit->radius; /* a lone point has no size to go by */
    for (int axis = 0; axis < 2; axis++) {
        const double *pair = fit->support + 4 * axis + (fit->orthographic ? 0 : 2);
        distance = RST_MAX(distance, 0.5 * (pair[0] + pair[1]) / fit->slopes[axis]);
    }
    return distance;
}

/* Where the frustum that touches both sides lies between the inner one (0) and the picture's (1):
 * the root of h+ + h- - 2 s z, by the secant method. */
static double touching_fraction(const rst_fit *fit, int axis, double distance)
{
    const double *support = fit->support + 4 * axis;
    double inner = support[0] + support[1] - 2 * fit->inner_slopes[axis] * distance;
    double outer = support[2] + support[3] - 2 * fit->slopes[axis] * distance;
    return outer < RST_MIN(inner, 0) ? inner / (inner - outer) : 1;
}

int rst_fit_refinements(const rst_fit *fit)
{
    const bool wide = !fit->orthographic && RST_MAX(fit->slopes[0], fit->slopes[1]) > WIDE_SLOPE;
    return wide ? REFINEMENTS : 0;
}

void rst_fit_refine(rst_fit *fit)
{
    const double distance = eye_distance(fit);
    for (int axis = 0; axis < 2; axis++) {
        double gap = fit->slopes[axis] - fit->inner_slopes[axis];
        fit->inner_slopes[axis] += gap * RST_MIN(touching_fraction(fit, axis, distance), 0.9);
    }
}

void rst_fit_place(const rst_fit *fit, dvec3 pivot, rst_frame_camera *camera)
{
    double distance = eye_distance(fit);
    double offsets[2];
    for (int axis = 0; axis < 2; axis++) {
        const double *h = fit->support + 4 * axis;
        const double t = fit->orthographic ? 0 : touching_fraction(fit, axis, distance);
        offsets[axis] = 0.5 * ((h[0] - h[1]) * (1 - t) + (h[2] - h[3]) * t);
    }
    if (fit->orthographic) {
        camera->fx = camera->fy = camera->fy / distance;
        distance = 2 * fit->radius;
    }
    const dvec3 across = dvec3_add(dvec3_scale(rst_camera_column(camera, RST_RIGHT), offsets[0]),
                                   dvec3_scale(rst_camera_column(camera, RST_UP), offsets[1]));
    const dvec3 back = dvec3_scale(rst_camera_column(camera, RST_BACK), distance);
    rst_camera_set_column(camera, RST_EYE, dvec3_add(pivot, dvec3_add(across, back)));
}
