/* A clear in the middle of a pass is a rectangle that replaces what is there. Like any opaque draw,
 * it saves the shading of what it hides. A tile that it fills without masks only notes the values,
 * as at the start of a pass. */
#include "base/float_mode.h"
#include "raster/raster.h"

#include <math.h>

const char rst_raster_clear_mark;

static void copy_varyings(const rst_fragments *fragments)
{
    for (int i = 0; i < 4; i++) {
        memcpy(fragments->color[i], fragments->varying[i], fragments->count * sizeof(float));
    }
}

static uint32_t to_byte(float value)
{
    return (uint32_t)rintf(RST_CLAMP(value, 0, 1) * 255);
}

static rst_state clearing_state(const rst_raster_clear_desc *clear, const raster_target *target,
                                rst_rect area)
{
    static const rst_shader exact_color = {copy_varyings, .varyings = 4};
    return (rst_state){
        .shader = target->color > COLOR_BYTES ? &exact_color : NULL,
        .uniforms = &rst_raster_clear_mark,
        .scissor = area,
        .cull = RST_CULL_NONE,
        .depth = clear->clears_depth ? RST_DEPTH_TEST_AND_WRITE : RST_DEPTH_OFF,
        .depth_compare = RST_COMPARE_ALWAYS,
        .blend = RST_BLEND_OFF,
        .keep =
            (clear->clears_color ? clear->keep & RST_KEEP_COLOR : RST_KEEP_COLOR) | RST_KEEP_PLANES,
        .stencil = {.on_pass = clear->clears_stencil ? RST_STENCIL_REPLACE : RST_STENCIL_KEEP,
                    .reference = clear->stencil,
                    .kept_bits = clear->clears_stencil ? clear->kept_stencil_bits : 0},
    };
}

rst_result rst_raster_clear(rst_device *device, const rst_raster_clear_desc *clear)
{
    RST_FLOAT_SCOPE;
    const raster_device *raster = rst_raster_of(device, "rst_raster_clear");
    if (!raster) {
        return RST_ERR_ARGUMENT;
    }
    RST_REQUIRE(device->ctx, clear, "rst_raster_clear needs a description");
    const float *rgba = clear->color;
    RST_REQUIRE(device->ctx,
                isfinite(clear->depth) && isfinite(rgba[0]) && isfinite(rgba[1]) &&
                    isfinite(rgba[2]) && isfinite(rgba[3]),
                "the depth and colour to clear to must be finite");
    const rst_rect whole = {0, 0, device->desc.width, device->desc.height};
    const rst_rect area =
        rst_rect_is_unset(clear->area) ? whole : rst_rect_intersect(clear->area, whole);
    rst_vertex corners[4];
    float colors[4][4];
    for (int i = 0; i < 4; i++) {
        corners[i] = (rst_vertex){(float)(i < 2 ? area.left : area.right) - 0.5f,
                                  (float)(i % 3 ? area.bottom : area.top) - 0.5f, clear->depth, 1,
                                  to_byte(rgba[3]) << 24 | to_byte(rgba[0]) << 16 |
                                      to_byte(rgba[1]) << 8 | to_byte(rgba[2])};
        memcpy(colors[i], rgba, sizeof colors[i]);
    }
    const rst_state state = clearing_state(clear, &raster->target, area);
    return rst_device_draw(device, &state,
                           &(rst_screen_draw){RST_QUADS, corners, rst_rect_is_empty(area) ? 0 : 4,
                                              .varyings = (const float *)colors,
                                              .varying_count = 4});
}
