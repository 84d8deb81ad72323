/* The device's rules for one pixel, written plainly and apart from the library. */
#ifndef TEST_RASTER_REFERENCE_H
#define TEST_RASTER_REFERENCE_H

#include <rastrum/rastrum.h>

/* A triangle's corners in 1/256 pixel. */
typedef struct snapped {
    int64_t x[3], y[3];
} snapped;

snapped snap_triangle(const rst_vertex corners[3]);

/* Twice the area; positive if clockwise on the screen. */
int64_t snapped_area(const snapped *t);

/* Of the pixel's centre, or of its four samples: a bit for each that is covered. */
uint32_t reference_coverage(const snapped *t, int x, int y, int samples);

/* The barycentrics at a position: linear on the screen, or perspective-correct. */
void screen_weights(const rst_vertex corners[3], double x, double y, double weights[3]);
void perspective_weights(const rst_vertex corners[3], double x, double y, double weights[3]);

/* Stages and specular; the texels are what each stage samples. */
uint32_t reference_shade(const rst_state *state, uint32_t diffuse, uint32_t specular,
                         const uint32_t *texels);
uint32_t reference_fog(const rst_fog *fog, uint32_t color, double specular_alpha, double distance);
bool reference_alpha_test(const rst_state *state, uint32_t color);
bool reference_depth_test(const rst_state *state, float z, float stored);

/* Updates the stencil. True if both tests pass. */
bool reference_stencil_test(const rst_stencil *face, bool depth_passes, uint8_t *stored);

/* Alpha is channel 3, and `one` is 1 or 255. */
double reference_factor(rst_factor factor, const double source[4], const double destination[4],
                        const double constant[4], int channel, double one);
double reference_equation(rst_equation equation, double source, double destination,
                          double weighted_source, double weighted_destination);

/* With the logic operation and the colour mask. */
uint32_t reference_blend(const rst_state *state, uint32_t source, uint32_t destination);

#endif
