/* What only one style needs. The pbr and classic styles are shaders of the colour pass. */
#ifndef RST_RENDER_STYLES_H
#define RST_RENDER_STYLES_H

#include "render/passes/passes.h"

#include <rastrum/palette.h>

/* wire.c: records the edges of the triangles, after the pass that drew their surfaces. */
rst_result rst_wire_submit(rst_submitter *submitter, const rst_scene_pass *surfaces,
                           rst_render_target *target);

/* palette.c: takes the place of the colour pass. All zeros is empty. */
typedef struct rst_palette_style {
    rst_render_target target;
    rst_material *chains[2][2]; /* by whether they have uvs, and sort */
    rst_arena uniforms;         /* they last for one frame */
    rst_palette *palette;       /* for icons */
} rst_palette_style;

rst_result rst_palette_style_draw(rst_palette_style *style, const rst_color_desc *color, bool icon);
void rst_palette_style_release(const rst_context *ctx, rst_palette_style *style);

#endif
