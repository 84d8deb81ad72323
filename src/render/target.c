#include "render/target.h"

rst_result rst_target_configure(rst_context *ctx, rst_render_target *target, rst_raster_desc desc)
{
    desc.transient = true;
    return target->device ? rst_raster_configure(target->device, &desc)
                          : rst_raster_create(ctx, &desc, &target->device);
}

rst_result rst_target_begin(rst_render_target *target, rst_viewport area, uint32_t background)
{
    const rst_view_desc desc = {.viewport = area,
                                .clear = {.color = background, .has_depth = true}};
    RST_TRY(target->view ? rst_view_configure(target->view, &desc)
                         : rst_view_create(target->device, &desc, &target->view));
    RST_TRY(rst_view_set_geometry(target->view, &(rst_geometry_state){RST_SPACE_CLIP_ZERO_TO_ONE}));
    return rst_view_begin(target->view);
}

rst_result rst_target_end(rst_render_target *target, rst_result recorded)
{
    const rst_result ended = rst_view_end(target->view);
    return recorded != RST_OK ? recorded : ended;
}

rst_result rst_resize_texture(rst_context *ctx, const rst_texture_desc *desc, rst_texture **texture)
{
    rst_texture_level level;
    if (*texture && rst_texture_get_level(*texture, 0, &level) && level.width == desc->width &&
        level.height == desc->height &&
        rst_texture_get_level(*texture, 1, &level) ==
            (!desc->no_mipmaps && (desc->width | desc->height) > 1)) {
        return RST_OK;
    }
    rst_texture_destroy(*texture);
    return rst_texture_create(ctx, desc, texture);
}

void rst_target_release(rst_render_target *target)
{
    rst_view_destroy(target->view);
    rst_device_destroy(target->device);
    *target = (rst_render_target){0};
}
