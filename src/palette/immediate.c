/* Draws one triangle or one span. */
#include "palette/scalar_setup.h"

rst_result rst_palette_draw_triangle(rst_palette *palette, const rst_palette_triangle *triangle)
{
    PALETTE_REQUIRE(palette);
    RST_REQUIRE(palette->ctx, triangle, "there is no triangle");
    const char *error = palette_triangle_error(triangle);
    RST_REQUIRE(palette->ctx, !error, "the triangle %s", error);
    setup_corners corners = {.fill = triangle->fill};
    RST_UNROLL
    for (int i = 0; i < 3; i++) {
        corners.x[i] = (lane_set)triangle->x[i];
        corners.y[i] = (lane_set)triangle->y[i];
        corners.shade[i] = (lane_set)triangle->shade[i];
    }
    int32_t height = palette->target.height;
    uint32_t walk[WALK_FIELDS];
    set_up_walk(&corners, triangle->fill >= RST_PALETTE_GOURAUD, height, (palette_band){0, height},
                walk);
    if (walk[WALK_TOP] < walk[WALK_BOTTOM]) {
        palette->fills->triangle(palette, walk, triangle);
    }
    return RST_OK;
}

rst_result rst_palette_draw_span(rst_palette *palette, const rst_palette_span *span)
{
    PALETTE_REQUIRE(palette);
    RST_REQUIRE(palette->ctx, span, "there is no span");
    RST_REQUIRE(palette->ctx, span->fill <= RST_PALETTE_TEXTURED, "the span has an unknown fill");
    RST_REQUIRE(palette->ctx, span->fill != RST_PALETTE_TEXTURED || span->texture.texels,
                "the span has no texels");
    const palette_target *target = &palette->target;
    if (span->y >= 0 && span->y < target->height) {
        uint32_t walk[WALK_FIELDS];
        set_up_rectangle(RST_CLAMP(span->left, 0, target->width),
                         RST_CLAMP(span->right, 0, target->width), span->y, span->y + 1, walk);
        walk[WALK_SHADE] = (uint32_t)span->shade;
        walk[WALK_SHADE_PER_COLUMN] = (uint32_t)span->shade_step;
        palette->fills->span(palette, walk, span);
    }
    return RST_OK;
}
