#include "frames/catalog.h"

#include "frames/harness.h"

#include <math.h>
#include <stdlib.h>

#define TURN 6.2831853f
#define WHITE 0xffffffffu

void build_torus(scene *s, int around, int across, int texture)
{
    scene_add_draw(s, texture);
    scene_add_grid(s, around, across);
    for (int row = 0; row <= across; row++) {
        for (int column = 0; column <= around; column++) {
            float ring = TURN * (float)column / (float)around;
            float tube = TURN * (float)row / (float)across;
            float bump = sinf(14 * ring) * sinf(9 * tube);
            float thickness = 0.45f + 0.05f * bump;
            float radius = 1 + thickness * cosf(tube);
            float light = 0.55f + 0.3f * sinf(tube) + 0.15f * bump;
            scene_vertex vertex = {
                {radius * cosf(ring), radius * sinf(ring), thickness * sinf(tube)},
                {2 * (float)column / (float)around, (float)row / (float)across},
                scene_color(light, light * 0.9f, light * 0.7f, 1)};
            scene_add_vertex(s, vertex);
        }
    }
    scene_look(s, (rst_vec3){0, -1.9f, 2.3f}, 0, 0.66f, 0.5f, 10);
}

rst_vec3 torus_normal(rst_vec3 at)
{
    float radius = hypotf(at.x, at.y);
    return (rst_vec3){at.x - at.x / radius, at.y - at.y / radius, at.z};
}

static void build_dense(scene *s)
{
    build_torus(s, 1000, 500, NO_TEXTURE);
}

void build_model(scene *s)
{
    scene_add_checker(s, 1024, NULL);
    build_torus(s, 250, 100, 0);
}

void build_icon(scene *s)
{
    s->width = s->height = 256;
    scene_add_checker(s, 256, NULL);
    build_torus(s, 70, 36, 0);
}

/* Hills from just above, so that they cross the near plane. */
void build_terrain(scene *s)
{
    const int side = 384;
    scene_add_checker(s, 512, NULL);
    scene_add_draw(s, 0);
    scene_add_grid(s, side, side);
    for (int row = 0; row <= side; row++) {
        for (int column = 0; column <= side; column++) {
            float x = (float)column;
            float z = (float)row;
            float height =
                6 * sinf(x * 0.05f) * cosf(z * 0.04f) + 1.5f * sinf(x * 0.21f + z * 0.17f);
            float light = 0.7f + height * 0.035f;
            uint32_t color = scene_color(light, light, light, 1);
            scene_add_vertex(s, (scene_vertex){{x - 192, height, 60 - z}, {x / 8, z / 8}, color});
        }
    }
    scene_look(s, (rst_vec3){0, 14, 0}, 0.2f, -0.3f, 0.5f, 500);
}

static void add_ground(scene *s, int texture)
{
    scene_add_draw(s, texture);
    scene_add_quad(s, (rst_vec3){-220, 0, 30}, (rst_vec3){440, 0, 0}, (rst_vec3){0, 0, -440}, 64,
                   WHITE);
}

void build_boxes(scene *s, int side)
{
    const int textures = 8;
    for (int i = 0; i < textures; i++) {
        scene_add_checker(s, 256, NULL);
    }
    float unit = 70 / (float)side;
    for (int i = 0; i < side * side; i++) {
        int lot = i * 1237 % (side * side); /* a prime stride visits every lot once */
        int row = lot / side;
        float tallest = 14 * scene_random(s);
        float height = 3 + tallest * scene_random(s);
        rst_vec3 corner = {(float)(lot % side) * 6 * unit - 208, 0, 20 - (float)row * 6 * unit};
        scene_add_draw(s, i % textures);
        scene_add_box(s, corner, (rst_vec3){4 * unit, height * unit, 4 * unit}, 1);
    }
    add_ground(s, 0);
    scene_look(s, (rst_vec3){1, 19, 12}, 0.3f, -0.2f, 0.5f, 600);
}

static void build_city(scene *s)
{
    build_boxes(s, 70);
}

/* A few large triangles. The negative height turns the outer box inside out. */
static void build_room(scene *s)
{
    for (int i = 0; i < 4; i++) {
        scene_add_checker(s, 512, NULL);
    }
    scene_add_draw(s, 0);
    scene_add_box(s, (rst_vec3){-20, 10, -40}, (rst_vec3){40, -10, 50}, 4);
    for (int i = 0; i < 30; i++) {
        float height = 2 + 7 * scene_random(s);
        float z = -5 - 28 * scene_random(s);
        float x = -14 + 26 * scene_random(s);
        scene_add_draw(s, 1 + i % 3);
        scene_add_box(s, (rst_vec3){x, 0, z}, (rst_vec3){2, height, 2}, 1);
    }
    scene_look(s, (rst_vec3){0, 4, 4}, 0.1f, -0.05f, 0.5f, 100);
}

static float soft_disc(float x, float y)
{
    return fmaxf(0, 1 - hypotf(x, y));
}

static void build_particles(scene *s)
{
    s->surface = SURFACE_BLENDED;
    scene_add_checker(s, 64, soft_disc);
    scene_add_draw(s, 0);
    for (int i = 0; i < 8000; i++) {
        float x = -9 + 18 * scene_random(s);
        float y = -5 + 10 * scene_random(s);
        float red = scene_random(s);
        float green = scene_random(s);
        scene_add_quad(s, (rst_vec3){x, y, -14 + (float)i * 0.001f}, (rst_vec3){0.3f, 0.1f, 0},
                       (rst_vec3){-0.1f, 0.3f, 0}, 1, scene_color(red, green, 1, 0.8f));
    }
    scene_look(s, (rst_vec3){0, 0, 0}, 0, 0, 0.5f, 100);
}

/* The terrain under a second, coarser texture, in fog. */
static void build_two_stage(scene *s)
{
    build_terrain(s);
    scene_add_checker(s, 256, NULL);
    s->detail_uvs = bench_need(calloc(s->vertex_count, sizeof *s->detail_uvs));
    for (size_t i = 0; i < s->vertex_count; i++) {
        rst_vec3 at = s->vertices[i].position;
        s->detail_uvs[i] = (rst_vec2){(at.x + at.z) / 90, (at.x - at.z) / 90};
    }
    s->fog_start = 20;
    s->fog_end = 300;
}

static float seven_leaves(float x, float y)
{
    float reach = 0.65f + 0.3f * cosf(7 * atan2f(y, x));
    return fminf(fmaxf(0.5f + 8 * (reach - hypotf(x, y)), 0), 1);
}

/* 4,000 bushes of two crossed cards each, in no useful order. */
static void build_foliage(scene *s)
{
    s->surface = SURFACE_CUTOUT;
    scene_add_checker(s, 256, seven_leaves);
    scene_add_checker(s, 256, NULL);
    scene_add_draw(s, 0);
    for (int i = 0; i < 4000; i++) {
        float x = -60 + 120 * scene_random(s);
        float z = -4 - 90 * scene_random(s);
        float size = 1.5f + 2 * scene_random(s);
        float light = 0.5f + 0.5f * scene_random(s);
        uint32_t color = scene_color(0.5f * light, light, 0.4f * light, 1);
        rst_vec3 up = {0, size, 0};
        scene_add_quad(s, (rst_vec3){x - size / 2, 0, z}, (rst_vec3){size, 0, 0}, up, 1, color);
        scene_add_quad(s, (rst_vec3){x, 0, z - size / 2}, (rst_vec3){0, 0, size}, up, 1, color);
    }
    add_ground(s, 1);
    scene_look(s, (rst_vec3){0, 6, 0}, 0, -0.3f, 0.5f, 500);
}

/* The edges of the model's mesh, and a few hundred long lines behind it. */
static void build_lines(scene *s)
{
    s->lines = true;
    build_torus(s, 250, 100, NO_TEXTURE);
    scene_add_draw(s, NO_TEXTURE);
    for (uint32_t i = 0; i < 1024; i++) {
        uint32_t line = i / 4;
        float along = i & 1 ? 6 : -6;
        float offset = (float)line * 12 / 255 - 6;
        rst_vec3 at = i & 2 ? (rst_vec3){along, offset, -1} : (rst_vec3){offset, along, -1};
        scene_add_vertex(s, (scene_vertex){at, .color = 0xff305070});
        scene_add_index(s, i);
    }
}

static void build_model_4x(scene *s)
{
    build_model(s);
    s->antialiased = true;
}

static void build_city_4x(scene *s)
{
    build_city(s);
    s->antialiased = true;
}

const catalog_entry scene_catalog[] = {
    {"dense", build_dense, true},
    {"model", build_model, true},
    {"icon", build_icon, true},
    {"terrain", build_terrain, true},
    {"city", build_city, true},
    {"room", build_room, true},
    {"particles", build_particles, true},
    {"two-stage", build_two_stage},
    {"foliage", build_foliage},
    {"lines", build_lines},
    {"model-4x", build_model_4x},
    {"city-4x", build_city_4x},
    {"shaded", build_shaded},
    {"street", build_street},
    {"stencil", build_stencil, .device = true},
    {"shadow-map", build_shadow_map, .device = true},
    {"cube-map", build_cube_map, .device = true},
    {"aniso", build_anisotropic, .device = true},
    {"skinning", build_skinning, .device = true},
    {"instances", build_instances, .device = true},
    {"interface", build_interface, .device = true},
    {NULL},
};
