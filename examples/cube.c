/* Draws a textured cube into a buffer, and saves it as cube.ppm. */
#include "ppm.h"

#include <rastrum/rastrum.h>

#include <stdio.h>

int main(void)
{
    static uint8_t pixels[256 * 256][4];
    const uint32_t checker[4] = {0xffff8020, 0xffffffff, 0xffffffff, 0xffff8020};
    const rst_vec3 corners[4] = {{-1, -1, 1}, {1, -1, 1}, {1, 1, 1}, {-1, 1, 1}};
    const rst_vec2 uvs[4] = {{0, 0}, {2, 0}, {2, 2}, {0, 2}};
    const rst_material_desc chain = {
        {{RST_LAYER_COORDS}, {RST_LAYER_UV}, {RST_LAYER_TEXTURE}, {RST_LAYER_DRAW}}};
    rst_context *ctx = NULL;
    rst_device *device = NULL;
    rst_view *view = NULL;
    rst_texture *texture = NULL;
    rst_material *material = NULL;
    bool failed = /* RST_OK is 0 */
        rst_context_create(NULL, &ctx) ||
        rst_raster_create(ctx, &(rst_raster_desc){256, 256, pixels}, &device) ||
        rst_view_create(device, NULL, &view) || rst_material_create(ctx, &chain, &material) ||
        rst_texture_create(ctx, &(rst_texture_desc){2, 2, checker, RST_FORMAT_BGRA8}, &texture) ||
        rst_view_set_state(view, &(rst_state){.stages[0].sampler.filter = RST_FILTER_POINT}) ||
        rst_view_begin(view);

    rst_stack_translate(rst_view_camera(view), 0, 0, -4);
    rst_stack_rotate(rst_view_object(view), 0.8f, 1, 1, 0);
    const rst_draw face = {RST_QUADS, 4, .streams = {{corners, 4}, {uvs, 4}, {texture}}};
    for (int i = 0; i < 6 && !failed; i++) { /* quarter turns about x and y reach every side */
        rst_stack_rotate(rst_view_object(view), 1.5707964f, i % 2 == 0, i % 2 == 1, 0);
        failed = rst_view_draw(view, material, &face);
    }
    if (failed || rst_view_end(view)) {
        fprintf(stderr, "cube: %s\n", rst_error_message(ctx));
        return 1;
    }

    rst_view_destroy(view);
    rst_material_destroy(material);
    rst_texture_destroy(texture);
    rst_device_destroy(device);
    rst_context_destroy(ctx);
    return !save_ppm("cube.ppm", 256, 256, pixels);
}
