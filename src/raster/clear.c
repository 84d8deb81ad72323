/* A clear in the middle of a pass is a rectangle that replaces what is there. Like any opaque draw,
 * it saves the shading of what it hides. A tile that it fills without masks only notes the values,
 * as at the start of a pass. The pipeline draws the rectangle, with the state made here. */
#include "raster/raster.h"

const char rst_raster_clear_mark;

static void copy_varyings(const rst_fragments *fragments)
{
    for (int i = 0; i < 4; i++) {
        memcpy(fragments->color[i], fragments->varying[i], fragments->count * sizeof(float));
    }
}

rst_state rst_raster_clearing_state(const void *user, const rst_raster_clear_desc *clear,
                                    rst_rect area)
{
    const raster_target *target = &((const raster_device *)user)->target;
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
