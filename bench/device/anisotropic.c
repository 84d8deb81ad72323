/* The terrain, with up to 16 samples a pixel. */
#include "device/programs.h"

static void ours_frame_terrain(const ours *renderer)
{
    const rst_state state = {{{.sampler.max_anisotropy = 16}}, .blend = RST_BLEND_OFF};
    bench_check(renderer->ctx, rst_view_begin(renderer->view));
    ours_draw_parts(renderer, state, 0, renderer->scene->draw_count);
    bench_check(renderer->ctx, rst_view_end(renderer->view));
}

static void peer_open(const scene *s, const GLuint *textures)
{
    glBindTexture(GL_TEXTURE_2D, textures[s->draws->texture]);
    glTexParameterf(GL_TEXTURE_2D, GL_TEXTURE_MAX_ANISOTROPY, 16);
}

void build_anisotropic(scene *s)
{
    /* OpenGL does not specify the filter, so the two pictures differ more than usual. */
    static const scene_program program = {
        .ours_frame = ours_frame_terrain, .peer_open = peer_open, .least_psnr = 30};
    s->program = &program;
    build_terrain(s);
}
