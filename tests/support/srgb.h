/* The sRGB curve as its standard writes it, between 0 and 1. */
#ifndef TEST_SRGB_H
#define TEST_SRGB_H

#include <math.h>

static inline double srgb_to_linear(double value)
{
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static inline double linear_to_srgb(double value)
{
    return value <= 0.0031308 ? value * 12.92 : 1.055 * pow(value, 1 / 2.4) - 0.055;
}

#endif
