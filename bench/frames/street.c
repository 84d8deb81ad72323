/* A real model: City.glb from RASTRUM_MODELS, seen from a street and lit at its vertices. */
#include "frames/catalog.h"
#include "frames/harness.h"

#include <rastrum/formats.h>
#include <rastrum/math.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void add_image(scene *s, rst_context *ctx, const rst_model_image *image)
{
    uint8_t *rgba = scene_add_texture(s, image->width, image->height);
    bench_check(NULL, image->decode(ctx, image, rgba, 4 * (size_t)image->width));
}

static uint32_t light_vertex(const rst_pose_instance *instance, size_t index)
{
    float light = 1;
    if (instance->normals) {
        rst_vec3 given = instance->normals[index];
        rst_vec4 n = rst_transform_vec4(instance->world, (rst_vec4){given.x, given.y, given.z, 0});
        float length = fmaxf(sqrtf(n.x * n.x + n.y * n.y + n.z * n.z), 1e-30f);
        light = 0.7f + 0.29f * (0.36f * n.x + 0.8f * n.y + 0.48f * n.z) / length;
    }
    rst_vec4 base = instance->material->base_color;
    return scene_color(light * base.x, light * base.y, light * base.z, 1);
}

/* A draw of its own, in world space. */
static void add_instance(scene *s, const rst_model *model, const rst_pose_instance *instance)
{
    const rst_model_part *part = instance->part;
    const rst_model_image *image = instance->material->maps[RST_MAP_BASE_COLOR].image;
    scene_add_draw(s, image && part->uvs[0] ? (int)(image - model->images) : NO_TEXTURE);
    for (size_t i = 0; i < part->vertex_count; i++) {
        rst_vec3 position = rst_transform_point(instance->world, instance->positions[i]);
        rst_vec2 uv = part->uvs[0] ? part->uvs[0][i] : (rst_vec2){0};
        scene_add_vertex(s, (scene_vertex){position, uv, light_vertex(instance, i)});
    }
    size_t corners = 3 * rst_model_part_primitives(part);
    for (size_t i = 0; i < corners; i++) {
        size_t corner = instance->mirrored ? corners - 1 - i : i;
        scene_add_index(s, part->indices ? part->indices[corner] : (uint32_t)corner);
    }
}

static void add_model(scene *s, rst_context *ctx, const rst_model *model)
{
    rst_pose *pose = NULL;
    bench_check(ctx, rst_pose_create(ctx, model, NULL, &pose));
    for (size_t i = 0; i < model->image_count; i++) {
        add_image(s, ctx, &model->images[i]);
    }
    for (size_t i = 0; i < pose->instance_count; i++) {
        if (pose->instances[i].part->topology == RST_MODEL_TRIANGLES) {
            add_instance(s, model, &pose->instances[i]);
        }
    }
    rst_pose_destroy(pose);
}

void build_street(scene *s)
{
    const char *folder = getenv("RASTRUM_MODELS");
    if (!folder) {
        return;
    }
    char path[4096];
    snprintf(path, sizeof path, "%s/scenes/City.glb", folder);
    rst_context *ctx = NULL;
    rst_model *model = NULL;
    bench_check(NULL, rst_context_create(NULL, &ctx));
    bench_check(ctx, rst_model_load(ctx, path, NULL, &model));
    add_model(s, ctx, model);
    rst_model_destroy(model);
    rst_context_destroy(ctx);
    scene_look(s, (rst_vec3){-0.3f, 0.6f, 42.5f}, 0.1f, 0.03f, 0.05f, 200);
}
