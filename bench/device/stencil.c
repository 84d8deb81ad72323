/* Stencil shadows on 400 boxes: ambient light, the volumes, then sunlight where the count is 0. */
#include "device/programs.h"

#include <math.h>

enum {
    BOX_VERTICES = 24,
    SIDE = 20
};

static void ours_frame_stencil(const ours *renderer)
{
    const size_t volumes = renderer->scene->draw_count - 1;
    const rst_state count = {
        .cull = RST_CULL_NONE,
        .depth = RST_DEPTH_TEST_ONLY,
        .blend = RST_BLEND_OFF,
        .flags = RST_STATE_TWO_SIDED_STENCIL,
        .keep = RST_KEEP_COLOR,
        .stencil = {RST_COMPARE_ALWAYS, .on_pass = RST_STENCIL_INCREMENT_WRAP},
        .back_stencil = {RST_COMPARE_ALWAYS, .on_pass = RST_STENCIL_DECREMENT_WRAP}};
    const rst_state sunlight = {.depth = RST_DEPTH_TEST_ONLY,
                                .depth_compare = RST_COMPARE_EQUAL,
                                .blend = RST_BLEND_FACTORS,
                                .stencil = {RST_COMPARE_EQUAL}};
    bench_check(renderer->ctx, rst_view_begin(renderer->view));
    ours_draw_parts(renderer, (rst_state){.blend = RST_BLEND_OFF}, 0, volumes);
    ours_draw_parts(renderer, count, volumes, volumes + 1);
    ours_draw_parts(renderer, sunlight, 0, volumes);
    bench_check(renderer->ctx, rst_view_end(renderer->view));
}

static void peer_frame(const scene *s, const GLuint *textures)
{
    const size_t volumes = s->draw_count - 1;
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT);
    peer_draw_parts(s, textures, 0, volumes);

    glEnable(GL_STENCIL_TEST);
    glDisable(GL_CULL_FACE);
    glDepthMask(GL_FALSE);
    glColorMask(GL_FALSE, GL_FALSE, GL_FALSE, GL_FALSE);
    glStencilFunc(GL_ALWAYS, 0, 255);
    glStencilOpSeparate(GL_FRONT, GL_KEEP, GL_KEEP, GL_INCR_WRAP);
    glStencilOpSeparate(GL_BACK, GL_KEEP, GL_KEEP, GL_DECR_WRAP);
    peer_draw_parts(s, textures, volumes, volumes + 1);

    glEnable(GL_CULL_FACE);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    glDepthFunc(GL_EQUAL);
    glStencilFunc(GL_EQUAL, 0, 255);
    glStencilOp(GL_KEEP, GL_KEEP, GL_KEEP);
    peer_draw_parts(s, textures, 0, volumes);

    glDisable(GL_STENCIL_TEST);
    glDisable(GL_BLEND);
    glDepthMask(GL_TRUE);
    glDepthFunc(GL_LESS);
}

/* The sun shines towards -x, -y and -z, so a box's outline joins these corners; a bit for each axis
 * chooses the high side. The volume is a little smaller, so that its edges lie inside the box. */
static void add_volume(scene *s, const scene_vertex *box)
{
    static const int outline[7] = {1, 3, 2, 6, 4, 5, 1};
    rst_vec3 low = box->position, high = low;
    for (const scene_vertex *v = box; v < box + BOX_VERTICES; v++) {
        const rst_vec3 p = v->position;
        low = (rst_vec3){fminf(low.x, p.x), fminf(low.y, p.y), fminf(low.z, p.z)};
        high = (rst_vec3){fmaxf(high.x, p.x), fmaxf(high.y, p.y), fmaxf(high.z, p.z)};
    }
    const float inset = 0.02f, length = high.y + 1;
    rst_vec3 corners[7];
    for (int i = 0; i < 7; i++) {
        corners[i] = (rst_vec3){outline[i] & 1 ? high.x - inset : low.x + inset,
                                outline[i] & 2 ? high.y - inset : low.y - inset,
                                outline[i] & 4 ? high.z - inset : low.z + inset};
    }
    for (const rst_vec3 *a = corners, *b = a + 1; a < corners + 6; a++, b++) {
        scene_add_quad(s, *a, (rst_vec3){b->x - a->x, b->y - a->y, b->z - a->z},
                       (rst_vec3){-0.9f * length, -length, -0.5f * length}, 1, 0xffffffff);
    }
}

void build_stencil(scene *s)
{
    static const scene_program program = {
        .ours_frame = ours_frame_stencil, .peer_frame = peer_frame, .stencil = true};
    s->program = &program;
    build_boxes(s, SIDE);
    scene_look(s, (rst_vec3){-20, 90, 40}, 0.3f, -0.65f, 5, 700); /* above all the volumes */
    for (size_t i = 0; i < s->vertex_count; i++) {
        s->vertices[i].color = 0xff000000 | (s->vertices[i].color >> 1 & 0x7f7f7f);
    }
    scene_add_draw(s, NO_TEXTURE);
    for (size_t box = 0; box < SIDE * SIDE; box++) {
        add_volume(s, &s->vertices[box * BOX_VERTICES]);
    }
}
