/* The part of the elementary functions that the rest of the module shares. */
#ifndef RST_MATH_ELEMENTARY_H
#define RST_MATH_ELEMENTARY_H

/* The tangent of an angle from 0 to pi/2, with the bits that the classic perspective requires. */
double rst_tan_acute(double angle);

#endif
