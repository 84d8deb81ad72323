/* What generators of vertex normals share. */
#ifndef RST_MODEL_NORMALS_H
#define RST_MODEL_NORMALS_H

#include <rastrum/math.h>

#include <math.h>

/* The angle from 0 to pi with this sine and cosine, at any common scale; within 0.005. */
static inline double rst_rough_angle(double sine, double cosine)
{
    double ratio = (fabs(cosine) - sine) / (fabs(cosine) + sine);
    double acute = RST_PI / 4 - ratio * (0.9724 - 0.1919 * ratio * ratio);
    return cosine < 0 ? RST_PI - acute : acute;
}

#endif
