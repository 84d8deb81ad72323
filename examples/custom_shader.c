/* A pixel shader: a striped sphere, lit for each pixel in three flat steps. */
#include "example.h"

typedef struct toon_uniforms {
    const rst_texture *texture;
    rst_vec3 to_light;
} toon_uniforms;

static void shade_toon(const rst_fragments *f)
{
    const toon_uniforms *toon = f->uniforms;
    const rst_sampler sharp = {RST_FILTER_POINT, RST_MIP_NONE};
    rst_sample(f, toon->texture, &sharp, &f->uv[0], f->color);
    for (size_t i = 0; i < f->count; i++) {
        float facing = f->varying[0][i] * toon->to_light.x + f->varying[1][i] * toon->to_light.y +
                       f->varying[2][i] * toon->to_light.z;
        float light = facing > 0.7f ? 1 : facing > 0.2f ? 0.6f : 0.2f;
        f->color[0][i] *= light;
        f->color[1][i] *= light;
        f->color[2][i] *= light;
    }
}

/* Being opaque lets the device skip every fragment that ends up hidden. */
static const rst_shader shader = {shade_toon, .inputs = RST_INPUT_UV0, .varyings = 3,
                                  .opaque = true};

int main(void)
{
    static const uint32_t stripes[3] = {0xffffffff, 0xffff5000, 0xffffffff};
    static const rst_material_desc chain = {
        {{RST_LAYER_COORDS}, {RST_LAYER_NORMALS}, {RST_LAYER_UV}, {RST_LAYER_DRAW}}};
    static sphere ball;
    example e = example_open(256, 256);
    rst_material *material = NULL;
    rst_texture *texture = NULL;
    check(e.ctx, rst_material_create(e.ctx, &chain, &material));
    check(e.ctx, rst_texture_create(e.ctx, &(rst_texture_desc){1, 3, stripes, RST_FORMAT_BGRA8},
                                    &texture));

    const toon_uniforms uniforms = {texture, {0.8f, 0, 0.6f}};
    rst_draw draw = sphere_build(&ball);
    draw.streams[1] = (rst_stream){ball.points, SPHERE_VERTICES};
    draw.streams[2] = (rst_stream){ball.uvs, SPHERE_VERTICES};
    check(e.ctx,
          rst_view_set_state(e.view, &(rst_state){.shader = &shader, .uniforms = &uniforms}));
    check(e.ctx, rst_view_begin(e.view));
    check(e.ctx, rst_view_draw(e.view, material, &draw));
    check(e.ctx, rst_view_end(e.view));

    rst_texture_destroy(texture);
    rst_material_destroy(material);
    return example_close(&e, "custom_shader.ppm");
}
