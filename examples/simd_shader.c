/* A glossy sphere, with a vertex and a pixel shader written in <rastrum/simd.h>. */
#include "simd_shader.h"

#include "example.h"

static const rst_vertex_shader vertex_shader = {light_vertices_portable,
                                                RST_VARIANTS(light_vertices),
                                                .inputs = 1 << RST_ATTRIBUTE_NORMAL, .varyings = 1};
static const rst_shader pixel_shader = {shade_glossy_portable, RST_VARIANTS(shade_glossy),
                                        .varyings = 1, .opaque = true};

int main(void)
{
    static sphere ball;
    sphere_build(&ball);
    const float to_light[3] = {0.6f, 0, 0.8f};
    const rst_vertex_array arrays[] = {{RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, ball.points},
                                       {RST_ATTRIBUTE_NORMAL, RST_FLOAT, 3, ball.points}};
    const rst_array_draw draw = {.primitive = RST_QUADS,
                                 .vertex_count = SPHERE_VERTICES,
                                 .arrays = arrays,
                                 .array_count = 2,
                                 .indices = ball.indices,
                                 .index_size = sizeof ball.indices[0],
                                 .index_count = SPHERE_INDICES,
                                 .shader = &vertex_shader,
                                 .uniforms = to_light};

    example e = example_open(256, 256);
    check(e.ctx, rst_view_set_state(e.view, &(rst_state){.shader = &pixel_shader}));
    check(e.ctx, rst_view_begin(e.view));
    check(e.ctx, rst_view_draw_arrays(e.view, &draw));
    check(e.ctx, rst_view_end(e.view));
    return example_close(&e, "simd_shader.ppm");
}
