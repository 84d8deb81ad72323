/* The parts of the pixel shader. Each source is built once for each instruction set. */
#ifndef RST_GL_PIXEL_SHADER_H
#define RST_GL_PIXEL_SHADER_H

#include "gl/device/shaders.h"

#include <rastrum/simd.h>

/* A value for each fragment of a batch. */
typedef float gl_values[RST_MAX_FRAGMENTS] __attribute__((aligned(64)));

/* As rst_sample, for a stage with border texels. */
void RST_KERNEL(gl_sample_with_border)(const rst_fragments *f, const gl_pixel_stage *stage,
                                       const rst_coords *coords, gl_values rgba[4]);

/* How much of each fragment's pixel a smooth point, line or polygon covers. */
void RST_KERNEL(gl_find_coverage)(const rst_fragments *f, gl_values coverage);

#endif
