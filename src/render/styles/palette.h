/* The palette style: the draw list, lit per vertex and drawn on the palette device. */
#ifndef RST_RENDER_STYLES_PALETTE_H
#define RST_RENDER_STYLES_PALETTE_H

#include "render/styles/styles.h"

/* What the vertex layers of one draw read. */
typedef struct palette_uniforms {
    const rst_vec4 *colors;  /* optional */
    const rst_vec3 *normals; /* optional */
    const rst_vec2 *uvs;     /* optional */
    rst_vec4 color;          /* linear; it multiplies `colors` */
    bool uses_vertex_alpha;
    float uv_transform[6]; /* as in an rst_model_map */
    rst_mat4 normal_matrix;
    rst_vec3 to_key_light, to_fill_light;
    float constant_light; /* 0..1, without normals */
} palette_uniforms;

/* Layers whose one stream is a palette_uniforms. */
typedef struct palette_vertex_kernels {
    void (*colors)(const rst_layer_call *call);
    void (*light)(const rst_layer_call *call); /* in the specular colour's alpha */
    void (*uvs)(const rst_layer_call *call);
} palette_vertex_kernels;

RST_DECLARE_KERNELS(palette_vertex_kernels, rst_palette_vertices);

/* An icon's pixels are blocks of so many of the picture's, along each side. */
int32_t rst_palette_icon_scale(const rst_frame_camera *camera);

/* Outlines and shadows an icon, which is RGBA8 on transparent black; then enlarges it into the
 * picture, over its background. */
void rst_palette_finish_icon(rst_palette *palette, uint32_t *icon, const rst_color_desc *color);

#endif
