/* One material, two passes: a red sphere, and then a green light from its right added on top. */
#include "example.h"

int main(void)
{
    static const rst_material_desc chain = {{
        {RST_LAYER_COORDS},
        {RST_LAYER_COLORS},
        {RST_LAYER_DRAW},
        {RST_LAYER_COLORS}, /* the nearest colours win */
        {RST_LAYER_ENVIRONMENT},
        {RST_LAYER_STATES, .states = {RST_CHANGE_BLEND | RST_CHANGE_DEPTH,
                                      .depth = RST_DEPTH_TEST_ONLY, .blend = RST_BLEND_ADD}},
        {RST_LAYER_DRAW},
    }};
    static const uint32_t red = 0xffc00000;
    static const uint32_t green = 0xff00ff00;
    static const rst_environment_light light = {{100, 0, 0}, .color = {1, 1, 1}};
    static const rst_surface matte = {.diffuse = {1, 1, 1}};
    static sphere ball;
    example e = example_open(256, 256);
    rst_material *material = NULL;
    check(e.ctx, rst_material_create(e.ctx, &chain, &material));

    rst_draw draw = sphere_build(&ball);
    draw.streams[1] = (rst_stream){&red, .stride = RST_CONSTANT};
    draw.streams[2] = (rst_stream){&green, .stride = RST_CONSTANT};
    draw.streams[3] = (rst_stream){ball.points, SPHERE_VERTICES};
    draw.streams[4] = (rst_stream){&light, 1};
    draw.streams[5] = (rst_stream){&matte, .stride = RST_CONSTANT};
    check(e.ctx, rst_view_begin(e.view));
    check(e.ctx, rst_view_draw(e.view, material, &draw));
    check(e.ctx, rst_view_end(e.view));

    rst_material_destroy(material);
    return example_close(&e, "multi_pass.ppm");
}
