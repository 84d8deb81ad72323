/* A mirroring torus in a skybox: every pixel samples a seamless cube map trilinearly. Each vertex's
 * direction is in `normals`. */
#include "device/programs.h"

#include <math.h>
#include <stdlib.h>

enum {
    FACE = 512
};

static rst_texture *sky;
static uint8_t faces[6][FACE][FACE][4];

static void ours_open_sky(const ours *renderer)
{
    const rst_texture_desc desc = {FACE, FACE, faces, .type = RST_TEXTURE_CUBE};
    bench_check(renderer->ctx, rst_texture_create(renderer->ctx, &desc, &sky));
}

static void ours_close_sky(void)
{
    rst_texture_destroy(sky);
}

static void ours_frame_sky(const ours *renderer)
{
    const scene *s = renderer->scene;
    const rst_state state = {{{sky, .varying_count = 3}}, .blend = RST_BLEND_OFF};
    bench_check(renderer->ctx, rst_view_begin(renderer->view));
    for (size_t part = 0; part < s->draw_count; part++) {
        rst_vertex_array arrays[PART_ARRAYS];
        const rst_array_draw draw = ours_part(s, part, arrays);
        arrays[2] = (rst_vertex_array){RST_ATTRIBUTE_VARYINGS0, RST_FLOAT, 3,
                                       &s->normals[s->draws[part].first_vertex]};
        ours_draw(renderer, &state, &draw);
    }
    bench_check(renderer->ctx, rst_view_end(renderer->view));
}

static void peer_open(const scene *s, const GLuint *textures)
{
    (void)s;
    (void)textures;
    for (int face = 0; face < 6; face++) {
        glTexImage2D(GL_TEXTURE_CUBE_MAP_POSITIVE_X + face, 0, GL_RGBA8, FACE, FACE, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, faces[face]);
    }
    glGenerateMipmap(GL_TEXTURE_CUBE_MAP);
    glTexParameteri(GL_TEXTURE_CUBE_MAP, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    glEnable(GL_TEXTURE_CUBE_MAP);
    glEnable(GL_TEXTURE_CUBE_MAP_SEAMLESS);
    glDisableClientState(GL_NORMAL_ARRAY); /* whose buffer is still bound */
    glEnableClientState(GL_TEXTURE_COORD_ARRAY);
    glTexCoordPointer(3, GL_FLOAT, 0, NULL);
}

static void paint_faces(void)
{
    for (int i = 0; i < 6 * FACE * FACE; i++) {
        const int face = i / (FACE * FACE), y = i / FACE % FACE, x = i % FACE;
        const float bands = sinf((float)x * 0.05f) * sinf((float)y * 0.07f);
        for (int k = 0; k < 3; k++) {
            faces[face][y][x][k] = (uint8_t)(((face + 1) >> k & 1 ? 180 : 110) + 70 * bands);
        }
        faces[face][y][x][3] = 255;
    }
}

static rst_vec3 reflection(rst_vec3 ray, rst_vec3 n)
{
    const float twice =
        2 * (ray.x * n.x + ray.y * n.y + ray.z * n.z) / (n.x * n.x + n.y * n.y + n.z * n.z);
    return (rst_vec3){ray.x - twice * n.x, ray.y - twice * n.y, ray.z - twice * n.z};
}

void build_cube_map(scene *s)
{
    static const scene_program program = {ours_open_sky, ours_frame_sky, ours_close_sky, peer_open};
    s->program = &program;
    paint_faces();
    build_torus(s, 250, 100, NO_TEXTURE);
    const size_t mirrors = s->vertex_count;
    const rst_vec3 eye = rst_transform_point(rst_mat4_inverse(s->camera), (rst_vec3){0});
    scene_add_draw(s, NO_TEXTURE); /* the negative height turns the box inside out */
    scene_add_box(s, (rst_vec3){eye.x - 5, eye.y + 5, eye.z - 5}, (rst_vec3){10, -10, 10}, 1);
    s->normals = bench_need(calloc(s->vertex_count, sizeof *s->normals));
    for (size_t i = 0; i < s->vertex_count; i++) {
        const rst_vec3 at = s->vertices[i].position;
        const rst_vec3 ray = {at.x - eye.x, at.y - eye.y, at.z - eye.z};
        s->normals[i] = i < mirrors ? reflection(ray, torus_normal(at)) : ray;
    }
}
