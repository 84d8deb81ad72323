/* The scenes' shaders for Rastrum, built for every instruction set. */
#ifndef BENCH_DEVICE_SHADERS_H
#define BENCH_DEVICE_SHADERS_H

#include <rastrum/draw.h>
#include <rastrum/simd/variants.h>

/* Uniforms: an rst_mat4 from positions to the shadow map. Varyings: its u, v and depth. */
RST_DECLARE_VARIANTS(rst_vertex_fn, shadow_vertices);

/* Uniforms: the two textures of a shadow_maps. */
RST_DECLARE_VARIANTS(rst_shader_fn, shadow_pixels);

typedef struct shadow_maps {
    const rst_texture *color, *depths;
} shadow_maps;

enum {
    JOINTS = 32,
    ATTRIBUTE_FIRST = RST_ATTRIBUTE_CUSTOM,
    ATTRIBUTE_SECOND,
};

typedef struct skin_uniforms {
    rst_mat4 to_clip;
    rst_vec4 rows[JOINTS][3]; /* of each joint's matrix */
} skin_uniforms;

/* Four joints in the first attribute, and their weights in the second. It lights the normal. */
RST_DECLARE_VARIANTS(rst_vertex_fn, skin_vertices);

/* Uniforms: an rst_mat4 to clip space. The first attribute is a place and a scale, and the second
 * the cosine and sine of a turn about y. */
RST_DECLARE_VARIANTS(rst_vertex_fn, place_instances);

#endif
