#include "frames/scene.h"

#include "frames/harness.h"

#include <math.h>
#include <stdlib.h>

/* Makes room for one more element in an array whose capacity is the next power of two. */
static void *grow(void *array, size_t count, size_t size)
{
    if ((count & (count - 1)) != 0) {
        return array;
    }
    return bench_need(realloc(array, (count ? 2 * count : 1) * size));
}

scene scene_start(void)
{
    return (scene){.width = 1920, .height = 1080, .seed = 20270102};
}

void scene_free(scene *s)
{
    for (size_t i = 0; i < s->texture_count; i++) {
        free(s->textures[i].rgba);
    }
    free(s->textures);
    free(s->vertices);
    free(s->normals);
    free(s->detail_uvs);
    free(s->indices);
    free(s->draws);
}

rst_mat4 scene_projection(const scene *s)
{
    float zoom = 1 / tanf(0.5f);
    float range = s->far_z - s->near_z;
    return (rst_mat4){{[0] = zoom * (float)s->height / (float)s->width,
                       [5] = zoom,
                       [10] = -(s->far_z + s->near_z) / range,
                       [11] = -1,
                       [14] = -2 * s->far_z * s->near_z / range}};
}

size_t scene_primitives(const scene *s)
{
    return s->index_count / (s->lines ? 2 : 3);
}

float scene_random(scene *s)
{
    s->seed = s->seed * 1664525u + 1013904223u;
    return (float)(s->seed >> 8) * 0x1p-24f;
}

static uint8_t to_byte(float channel)
{
    return (uint8_t)(channel * 255);
}

uint32_t scene_color(float red, float green, float blue, float alpha)
{
    return (uint32_t)to_byte(alpha) << 24 | to_byte(red) << 16 | to_byte(green) << 8 |
           to_byte(blue);
}

void scene_look(scene *s, rst_vec3 eye, float yaw, float pitch, float near_z, float far_z)
{
    const rst_vec3 axes[3] = {
        {cosf(yaw), 0, sinf(yaw)},
        {-sinf(yaw) * sinf(pitch), cosf(pitch), cosf(yaw) * sinf(pitch)},
        {-sinf(yaw) * cosf(pitch), -sinf(pitch), cosf(yaw) * cosf(pitch)},
    };
    s->camera = (rst_mat4)RST_MAT4_IDENTITY;
    for (int i = 0; i < 3; i++) {
        s->camera.m[i] = axes[i].x;
        s->camera.m[4 + i] = axes[i].y;
        s->camera.m[8 + i] = axes[i].z;
        s->camera.m[12 + i] = -(axes[i].x * eye.x + axes[i].y * eye.y + axes[i].z * eye.z);
    }
    s->near_z = near_z;
    s->far_z = far_z;
}

uint8_t *scene_add_texture(scene *s, int32_t width, int32_t height)
{
    uint8_t *rgba = bench_need(calloc((size_t)width * height, 4));
    s->textures = grow(s->textures, s->texture_count, sizeof *s->textures);
    s->textures[s->texture_count++] = (scene_texture){width, height, rgba};
    return rgba;
}

void scene_add_checker(scene *s, int32_t size, float (*alpha)(float x, float y))
{
    uint8_t *texel = scene_add_texture(s, size, size);
    float hue = scene_random(s);
    float half = (float)size / 2;
    for (int y = 0; y < size; y++) {
        for (int x = 0; x < size; x++, texel += 4) {
            bool light = (x * 16 / size + y * 16 / size) % 2;
            float level = 0.55f + (light ? 0.25f : 0) + 0.2f * scene_random(s);
            texel[0] = to_byte(level);
            texel[1] = to_byte(level * (0.6f + 0.4f * hue));
            texel[2] = to_byte(level * (1 - 0.4f * hue));
            texel[3] = alpha ? to_byte(alpha((float)x / half - 1, (float)y / half - 1)) : 255;
        }
    }
}

void scene_add_draw(scene *s, int texture)
{
    s->draws = grow(s->draws, s->draw_count, sizeof *s->draws);
    s->draws[s->draw_count++] = (scene_draw){
        .first_vertex = s->vertex_count, .first_index = s->index_count, .texture = texture};
}

void scene_add_vertex(scene *s, scene_vertex vertex)
{
    s->vertices = grow(s->vertices, s->vertex_count, sizeof *s->vertices);
    s->vertices[s->vertex_count++] = vertex;
    s->draws[s->draw_count - 1].vertex_count++;
}

void scene_add_index(scene *s, uint32_t index)
{
    s->indices = grow(s->indices, s->index_count, sizeof *s->indices);
    s->indices[s->index_count++] = index;
    s->draws[s->draw_count - 1].index_count++;
}

void scene_add_grid(scene *s, int columns, int rows)
{
    uint32_t first = (uint32_t)s->draws[s->draw_count - 1].vertex_count;
    uint32_t above = columns + 1;
    const uint32_t triangles[6] = {0, 1, above + 1, 0, above + 1, above};
    const uint32_t lines[6] = {0, 1, 0, above, 0, above + 1};
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            for (int i = 0; i < 6; i++) {
                scene_add_index(s,
                                first + row * above + column + (s->lines ? lines : triangles)[i]);
            }
        }
    }
}

void scene_add_quad(scene *s, rst_vec3 corner, rst_vec3 across, rst_vec3 up, float repeat,
                    uint32_t color)
{
    scene_add_grid(s, 1, 1);
    for (int i = 0; i < 4; i++) {
        float u = (float)(i & 1);
        float v = (float)(i >> 1);
        rst_vec3 position = {corner.x + u * across.x + v * up.x, corner.y + u * across.y + v * up.y,
                             corner.z + u * across.z + v * up.z};
        scene_add_vertex(s, (scene_vertex){position, {u * repeat, v * repeat}, color});
    }
}

static rst_vec3 times(rst_vec3 a, rst_vec3 b)
{
    return (rst_vec3){a.x * b.x, a.y * b.y, a.z * b.z};
}

void scene_add_box(scene *s, rst_vec3 corner, rst_vec3 size, float repeat)
{
    static const struct {
        rst_vec3 start, across, up;
        float light;
    } faces[6] = {
        {{0, 0, 1}, {1, 0, 0}, {0, 1, 0}, 0.9f},  {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, 0.5f},
        {{1, 0, 1}, {0, 0, -1}, {0, 1, 0}, 0.7f}, {{0, 0, 0}, {0, 0, 1}, {0, 1, 0}, 0.6f},
        {{0, 1, 1}, {1, 0, 0}, {0, 0, -1}, 1},    {{0, 0, 0}, {1, 0, 0}, {0, 0, 1}, 0.4f},
    };
    for (int i = 0; i < 6; i++) {
        rst_vec3 offset = times(faces[i].start, size);
        rst_vec3 start = {corner.x + offset.x, corner.y + offset.y, corner.z + offset.z};
        float light = faces[i].light;
        scene_add_quad(s, start, times(faces[i].across, size), times(faces[i].up, size), repeat,
                       scene_color(light, light, light, 1));
    }
}
