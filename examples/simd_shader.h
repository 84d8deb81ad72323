/* The shaders of simd_shader.c, in a build for each instruction set. */
#ifndef EXAMPLES_SIMD_SHADER_H
#define EXAMPLES_SIMD_SHADER_H

#include <rastrum/draw.h>
#include <rastrum/simd/variants.h>

/* The uniforms are the unit vector to the light. */
RST_DECLARE_VARIANTS(rst_vertex_fn, light_vertices);
RST_DECLARE_VARIANTS(rst_shader_fn, shade_glossy);

#endif
