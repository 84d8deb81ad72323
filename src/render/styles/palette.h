/* The palette style: the draw list, lit per vertex and drawn on the palette device. */
#ifndef RST_RENDER_STYLES_PALETTE_H
#define RST_RENDER_STYLES_PALETTE_H

#include "render/passes/passes.h"

#include <rastrum/palette.h>

/* All zeros is empty. */
typedef struct rst_palette_style {
    rst_render_target target;
    rst_raster_desc size; /* and samples, of its device */
    rst_buffer icon;
    rst_palette *palette; /* for icons */
} rst_palette_style;

/* Takes the place of the colour pass. */
rst_result rst_palette_style_draw(rst_palette_style *style, const rst_color_desc *color, bool icon);
void rst_palette_style_release(const rst_context *ctx, rst_palette_style *style);

/* What the vertex shader of one draw reads. */
typedef struct palette_uniforms {
    bool has_colors, has_normals, has_uvs;
    bool uses_vertex_alpha;
    rst_vec4 color;        /* linear; it multiplies the vertices' */
    float uv_transform[6]; /* as in an rst_model_map */
    rst_mat4 normal_matrix;
    rst_vec3 to_key_light, to_fill_light;
    float constant_light; /* 0..1, without normals */
} palette_uniforms;

/* It leaves the light in the specular colour's alpha. */
RST_DECLARE_KERNELS(rst_vertex_kernels, rst_palette_vertices);

/* An icon's pixels are blocks of so many of the picture's, along each side. */
int32_t rst_palette_icon_scale(const rst_scene_view *view);

/* Outlines and shadows an icon, which is RGBA8 on transparent black; then enlarges it into the
 * picture, over its background. */
void rst_palette_finish_icon(rst_palette *palette, uint32_t *icon, const rst_color_desc *color);

#endif
