/* 10,000 textured boxes in one instanced draw. A vertex shader turns, scales and places each. */
#include "device/programs.h"
#include "device/shaders.h"

#include <math.h>

enum {
    INSTANCES = 10000
};

static const char vertex_source[] =
    "attribute vec4 first;"
    "attribute vec2 second;"
    "void main() {"
    "    vec3 p = gl_Vertex.xyz;"
    "    p = vec3(p.x * second.x + p.z * second.y, p.y, p.z * second.x - p.x * second.y);"
    "    gl_Position = gl_ModelViewProjectionMatrix * vec4(p * first.w + first.xyz, 1.0);"
    "    gl_FrontColor = gl_Color;"
    "    gl_TexCoord[0] = gl_MultiTexCoord0;"
    "}";

static float places[INSTANCES][4], turns[INSTANCES][2];

static const rst_vertex_array place_array = {ATTRIBUTE_FIRST, RST_FLOAT, 4, places, .divisor = 1};
static const rst_vertex_array turn_array = {ATTRIBUTE_SECOND, RST_FLOAT, 2, turns, .divisor = 1};

static void ours_frame_instances(const ours *renderer)
{
    static const rst_vertex_shader shader = {
        place_instances_portable, RST_VARIANTS(place_instances),
        1 << RST_ATTRIBUTE_POSITION | 1 << ATTRIBUTE_FIRST | 1 << ATTRIBUTE_SECOND,
        RST_WRITES_POSITION};
    const scene *s = renderer->scene;
    const rst_mat4 to_clip = rst_mat4_concat(s->camera, scene_projection(s));
    rst_vertex_array arrays[PART_ARRAYS];
    rst_array_draw draw = ours_part(s, 0, arrays);
    arrays[draw.array_count++] = place_array;
    arrays[draw.array_count++] = turn_array;
    draw.shader = &shader;
    draw.uniforms = &to_clip;
    draw.instance_count = INSTANCES;
    bench_check(renderer->ctx, rst_view_begin(renderer->view));
    ours_draw(renderer, &(rst_state){{{renderer->textures[0]}}, .blend = RST_BLEND_OFF}, &draw);
    bench_check(renderer->ctx, rst_view_end(renderer->view));
}

static void peer_open(const scene *s, const GLuint *textures)
{
    glBindTexture(GL_TEXTURE_2D, textures[s->draws->texture]);
    peer_use_program(vertex_source, NULL);
    peer_attribute(PEER_FIRST, &place_array, sizeof places);
    peer_attribute(PEER_SECOND, &turn_array, sizeof turns);
}

static void peer_frame(const scene *s, const GLuint *textures)
{
    (void)textures;
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glDrawElementsInstanced(GL_TRIANGLES, (GLsizei)s->index_count, GL_UNSIGNED_INT, NULL,
                            INSTANCES);
}

void build_instances(scene *s)
{
    static const scene_program program = {
        .ours_frame = ours_frame_instances, .peer_open = peer_open, .peer_frame = peer_frame};
    s->program = &program;
    scene_add_checker(s, 128, NULL);
    scene_add_draw(s, 0);
    scene_add_box(s, (rst_vec3){-0.5f, -0.5f, -0.5f}, (rst_vec3){1, 1, 1}, 1);
    for (int i = 0; i < INSTANCES; i++) {
        places[i][0] = 160 * scene_random(s) - 80;
        places[i][1] = 30 * scene_random(s) - 15;
        places[i][2] = -160 * scene_random(s);
        places[i][3] = 0.5f + 1.5f * scene_random(s);
        const float angle = 6.2831853f * scene_random(s);
        turns[i][0] = cosf(angle);
        turns[i][1] = sinf(angle);
    }
    scene_look(s, (rst_vec3){0, 45, 25}, 0, -0.55f, 1, 300);
}
