/* Draws one triangle or one span. */
#include "palette/rasterizer.h"
#include "palette/wrapping.h"

typedef uint32_t lanes;

RST_INLINE lanes lanes_splat(int32_t a)
{
    return (lanes)a;
}

RST_INLINE lanes lanes_less(lanes a, lanes b)
{
    return 0 - (lanes)((int32_t)a < (int32_t)b);
}

RST_INLINE lanes lanes_equal(lanes a, lanes b)
{
    return 0 - (lanes)(a == b);
}

RST_INLINE lanes lanes_min(lanes a, lanes b)
{
    return (lanes)RST_MIN((int32_t)a, (int32_t)b);
}

RST_INLINE lanes lanes_max(lanes a, lanes b)
{
    return (lanes)RST_MAX((int32_t)a, (int32_t)b);
}

RST_INLINE lanes lanes_divide(lanes a, lanes b)
{
    return (lanes)wrap_divide((int32_t)a, (int32_t)b);
}

#include "palette/setup.h"

rst_result rst_palette_draw_triangle(rst_palette *palette, const rst_palette_triangle *triangle)
{
    PALETTE_REQUIRE(palette);
    RST_REQUIRE(palette->ctx, triangle, "there is no triangle");
    const char *error = palette_triangle_error(triangle);
    RST_REQUIRE(palette->ctx, !error, "the triangle %s", error);
    setup_corners corners = {.fill = triangle->fill};
    RST_UNROLL
    for (int i = 0; i < 3; i++) {
        corners.x[i] = (lanes)triangle->x[i];
        corners.y[i] = (lanes)triangle->y[i];
        corners.shade[i] = (lanes)triangle->shade[i];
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
        const uint32_t walk[WALK_FIELDS] = {
            [WALK_TOP] = (uint32_t)span->y,
            [WALK_BOTTOM] = (uint32_t)span->y + 1,
            [WALK_MAJOR_BASE] = (uint32_t)RST_CLAMP(span->left, 0, target->width) << 14,
            [WALK_LOWER_BASE] = (uint32_t)RST_CLAMP(span->right, 0, target->width) << 14,
            [WALK_SHADE] = (uint32_t)span->shade,
            [WALK_SHADE_PER_COLUMN] = (uint32_t)span->shade_step};
        palette->fills->span(palette, walk, span);
    }
    return RST_OK;
}
