/* 24 textured rings of 11,520 triangles, each in a pose of its own, skinned with four joints and
 * lit in a vertex shader. */
#include "device/programs.h"
#include "device/shaders.h"

#include <math.h>
#include <stdlib.h>

enum {
    AROUND = 120,
    ACROSS = 48,
    VERTICES = (AROUND + 1) * (ACROSS + 1),
    COLUMNS = 6,
    RINGS = 4 * COLUMNS,
};

static const char vertex_source[] =
    "uniform vec4 rows[96];"
    "attribute vec4 first, second;"
    "vec4 blend(int row) {"
    "    ivec4 at = ivec4(first) * 3 + row;"
    "    return rows[at.x] * second.x + rows[at.y] * second.y + rows[at.z] * second.z +"
    "           rows[at.w] * second.w;"
    "}"
    "void main() {"
    "    vec4 x = blend(0), y = blend(1), z = blend(2);"
    "    vec4 moved = vec4(dot(x, gl_Vertex), dot(y, gl_Vertex), dot(z, gl_Vertex), 1.0);"
    "    vec3 turned = vec3(dot(x.xyz, gl_Normal), dot(y.xyz, gl_Normal), dot(z.xyz, gl_Normal));"
    "    float light = max(dot(normalize(turned), vec3(0.48, -0.6, 0.64)), 0.0) * 0.75 + 0.25;"
    "    gl_Position = gl_ModelViewProjectionMatrix * moved;"
    "    gl_FrontColor = vec4(light, light, light, 1.0);"
    "    gl_TexCoord[0] = gl_MultiTexCoord0;"
    "}";

static uint8_t joints[VERTICES][4];
static float weights[VERTICES][4];
static skin_uniforms poses[RINGS];
static GLint rows_location;

static const rst_vertex_array joint_array = {ATTRIBUTE_FIRST, RST_UINT8, 4, joints};
static const rst_vertex_array weight_array = {ATTRIBUTE_SECOND, RST_FLOAT, 4, weights};

static void ours_frame_rings(const ours *renderer)
{
    static const rst_vertex_shader shader = {skin_vertices_portable, RST_VARIANTS(skin_vertices),
                                             1 << RST_ATTRIBUTE_POSITION |
                                                 1 << RST_ATTRIBUTE_NORMAL | 1 << ATTRIBUTE_FIRST |
                                                 1 << ATTRIBUTE_SECOND,
                                             RST_WRITES_POSITION | RST_WRITES_DIFFUSE};
    const scene *s = renderer->scene;
    rst_vertex_array arrays[PART_ARRAYS];
    rst_array_draw draw = ours_part(s, 0, arrays);
    arrays[1] = (rst_vertex_array){RST_ATTRIBUTE_NORMAL, RST_FLOAT, 3, s->normals};
    arrays[draw.array_count++] = joint_array;
    arrays[draw.array_count++] = weight_array;
    draw.shader = &shader;
    draw.uniform_size = sizeof *poses;
    bench_check(renderer->ctx, rst_view_begin(renderer->view));
    for (size_t i = 0; i < RINGS; i++) {
        poses[i].to_clip = rst_mat4_concat(s->camera, scene_projection(s));
        draw.uniforms = &poses[i];
        ours_draw(renderer, &(rst_state){{{renderer->textures[0]}}, .blend = RST_BLEND_OFF}, &draw);
    }
    bench_check(renderer->ctx, rst_view_end(renderer->view));
}

static void peer_open(const scene *s, const GLuint *textures)
{
    glBindTexture(GL_TEXTURE_2D, textures[s->draws->texture]);
    rows_location = glGetUniformLocation(peer_use_program(vertex_source, NULL), "rows");
    peer_attribute(PEER_FIRST, &joint_array, sizeof joints);
    peer_attribute(PEER_SECOND, &weight_array, sizeof weights);
}

static void peer_frame(const scene *s, const GLuint *textures)
{
    (void)textures;
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    for (size_t i = 0; i < RINGS; i++) {
        glUniform4fv(rows_location, 3 * JOINTS, &poses[i].rows[0][0].x);
        peer_draw_parts(s, NULL, 0, 1);
    }
}

/* The joints lie around the ring, and their weights are a cubic B-spline. */
static void bind_vertex(size_t vertex)
{
    const float along = (float)(vertex % (AROUND + 1)) * JOINTS / AROUND;
    const float t = along - floorf(along), u = 1 - t;
    const float spline[4] = {u * u * u, 4 - t * t * (6 - 3 * t), 4 - u * u * (6 - 3 * u),
                             t * t * t};
    for (int k = 0; k < 4; k++) {
        joints[vertex][k] = (uint8_t)(((int)along + k) % JOINTS);
        weights[vertex][k] = spline[k] / 6;
    }
}

static void pose_joint(int ring, int joint)
{
    const float wave = (float)ring + (float)joint * 3 * 6.2831853f / JOINTS;
    const float c = cosf(0.3f * sinf(wave)), s = sinf(0.3f * sinf(wave));
    const int row = ring / COLUMNS;
    rst_vec4 *rows = poses[ring].rows[joint];
    rows[0] = (rst_vec4){1, 0, 0, 3.1f * (float)(ring % COLUMNS) - 7.75f};
    rows[1] = (rst_vec4){0, c, -s, 3.1f * (float)row - 4};
    rows[2] = (rst_vec4){0, s, c, 0.3f * cosf(wave)};
}

void build_skinning(scene *s)
{
    static const scene_program program = {
        .ours_frame = ours_frame_rings, .peer_open = peer_open, .peer_frame = peer_frame};
    s->program = &program;
    scene_add_checker(s, 256, NULL);
    build_torus(s, AROUND, ACROSS, 0);
    scene_look(s, (rst_vec3){0, -8, 9}, 0, 0.68f, 1, 40);
    s->normals = bench_need(calloc(VERTICES, sizeof *s->normals));
    for (size_t i = 0; i < VERTICES; i++) {
        s->normals[i] = torus_normal(s->vertices[i].position);
        bind_vertex(i);
    }
    for (int i = 0; i < RINGS * JOINTS; i++) {
        pose_joint(i / JOINTS, i % JOINTS);
    }
}
