/* The key light's shadow map, and the soft shadow on the ground. */
#include "render/renderer.h"

#define GROUND_MARGIN 0.45 /* around the model's box, in normalized space */
#define GROUND_GAP 0.002   /* keeps the ground below a flat underside */

enum {
    GROUND_SIZE = 192,
    GROUND_TEXELS = GROUND_SIZE * GROUND_SIZE,
    BLUR_PASSES = 3, /* of a box, which come close to a Gaussian */
};

/* What lies lower darkens the ground more sharply. Lengths are in normalized space. */
static const struct {
    float height, blur, darkness;
} ground_layers[] = {{0.06f, 0.012f, 0.6f}, {0.3f, 0.05f, 0.42f}, {2.5f, 0.1f, 0.36f}};

/* Renders the depths of what stops light into the target's plane, from a square orthographic camera
 * that looks at the scene's middle. */
static rst_result render_depths(rst_renderer *renderer, rst_render_target *target,
                                rst_viewpoint *camera, int32_t size, double half_width)
{
    const rst_draw_list *list = &renderer->list;
    camera->up = dvec3_cross(camera->back, camera->right);
    camera->eye = dvec3_add(list->middle, dvec3_scale(camera->back, 2 * list->radius));
    camera->floor = list->middle.y - list->half.y;
    camera->orthographic = true;
    camera->width = camera->height = size;
    camera->cx = camera->cy = 0.5 * size;
    camera->fx = camera->fy = 0.5 * size / (half_width * list->radius);
    RST_TRY(rst_target_begin(target, list, camera, &(rst_target_desc){1, RST_PLANE_DEPTH}));
    RST_TRY(rst_target_end(target, rst_pass_draw(renderer, RST_PASS_SHADOW, target)));
    return rst_target_read(renderer->ctx, target, RST_PLANE_DEPTH, &target->plane);
}

rst_result rst_cast_key_shadow(rst_renderer *renderer)
{
    const double half_width = 1.03;
    const int32_t size =
        RST_CLAMP(RST_MAX(renderer->camera.width, renderer->camera.height), 512, 4096);
    rst_render_target *target = &renderer->key_shadow;
    rst_viewpoint light = {.back = dvec3_from(renderer->lighting.softboxes[0])};
    light.right = dvec3_unit(dvec3_cross((dvec3){0, 1, 0}, light.back));
    RST_TRY(render_depths(renderer, target, &light, size, half_width));

    const double texels = 0.5 * size / half_width, depths = 1 / (target->far_z - target->near_z);
    const double scales[3] = {texels, -texels, -depths};
    const double offsets[3] = {light.cx - 0.5, light.cy - 0.5, -target->near_z * depths};
    rst_mat4 matrix = rst_viewpoint_view(&renderer->list, &light);
    for (int i = 0; i < 12; i++) {
        float *element = &matrix.m[i / 3 * 4 + i % 3];
        *element = (float)(*element * scales[i % 3] + (i >= 9 ? offsets[i % 3] : 0));
    }
    renderer->lighting.shadow =
        (rst_shadow_map){target->plane.data, size, (float)(1 / texels), matrix};
    return RST_OK;
}

/* Blurs the columns, and writes them as rows. */
static void blur_and_transpose(const float *from, float *to, int radius)
{
    float sums[GROUND_SIZE] = {0};
    const float scale = 1 / (float)(2 * radius + 1);
    for (int y = -radius; y < GROUND_SIZE; y++) {
        for (int x = 0; y + radius < GROUND_SIZE && x < GROUND_SIZE; x++) {
            sums[x] += from[(y + radius) * GROUND_SIZE + x];
        }
        for (int x = 0; y >= 0 && x < GROUND_SIZE; x++) {
            to[x * GROUND_SIZE + y] = sums[x] * scale;
        }
        for (int x = 0; y >= radius && x < GROUND_SIZE; x++) {
            sums[x] -= from[(y - radius) * GROUND_SIZE + x];
        }
    }
}

typedef struct ground_scratch {
    float light[GROUND_TEXELS], cover[GROUND_TEXELS], turned[GROUND_TEXELS];
    uint8_t texels[GROUND_TEXELS][4];
} ground_scratch;

/* `target` holds the view from two units below the scene's middle; `floor` is in normalized space.
 */
static void shade_ground(const rst_render_target *target, double floor, double half_width,
                         ground_scratch *scratch)
{
    const float *depths = target->plane.data;
    const float lowest = (float)(target->near_z - 2 - floor);
    const float range = (float)(target->far_z - target->near_z);
    for (int i = 0; i < GROUND_TEXELS; i++) {
        scratch->light[i] = 1;
    }
    for (size_t layer = 0; layer < RST_COUNT(ground_layers); layer++) {
        for (int i = 0; i < GROUND_TEXELS; i++) {
            float cover = 1 - (lowest + depths[i] * range) / ground_layers[layer].height;
            scratch->cover[i] = depths[i] < 1 ? RST_CLAMP(cover, 0, 1) : 0;
        }
        int radius = (int)(ground_layers[layer].blur * 0.5 * GROUND_SIZE / half_width + 0.5);
        for (int pass = 0; pass < BLUR_PASSES; pass++) {
            blur_and_transpose(scratch->cover, scratch->turned, radius);
            blur_and_transpose(scratch->turned, scratch->cover, radius);
        }
        for (int i = 0; i < GROUND_TEXELS; i++) {
            scratch->light[i] *= 1 - ground_layers[layer].darkness * scratch->cover[i];
        }
    }
    memset(scratch->texels, 0, sizeof scratch->texels);
    for (int i = 0; i < GROUND_TEXELS; i++) {
        scratch->texels[i][3] = (uint8_t)(255 * (1 - RST_MIN(scratch->light[i], 1)) + 0.5f);
    }
}

rst_result rst_cast_ground_shadow(rst_renderer *renderer)
{
    const rst_draw_list *list = &renderer->list;
    if (renderer->ground.texture && renderer->ground.serial == list->serial &&
        renderer->ground.floor == renderer->camera.floor) {
        return RST_OK;
    }
    rst_texture_destroy(renderer->ground.texture);
    renderer->ground.texture = NULL;
    renderer->ground.serial = list->serial;
    renderer->ground.floor = renderer->camera.floor;

    const double half_width = RST_MAX(list->half.x, list->half.z) / list->radius + GROUND_MARGIN;
    const double floor = (renderer->camera.floor - list->middle.y) / list->radius;
    rst_viewpoint below = {.right = {1, 0, 0}, .back = {0, -1, 0}};
    RST_TRY(render_depths(renderer, &renderer->ground.target, &below, GROUND_SIZE, half_width));
    if (!rst_buffer_reserve(renderer->ctx, &renderer->ground.scratch, sizeof(ground_scratch))) {
        return rst_out_of_memory(renderer->ctx);
    }
    ground_scratch *scratch = renderer->ground.scratch.data;
    shade_ground(&renderer->ground.target, floor, half_width, scratch);

    const float w = (float)half_width, y = (float)(floor - GROUND_GAP);
    const rst_vec3 corners[4] = {{-w, y, w}, {w, y, w}, {w, y, -w}, {-w, y, -w}};
    memcpy(renderer->ground.corners, corners, sizeof corners);
    const rst_texture_desc desc = {GROUND_SIZE, GROUND_SIZE, scratch->texels};
    return rst_texture_create(renderer->ctx, &desc, &renderer->ground.texture);
}

rst_result rst_draw_ground(rst_renderer *renderer, rst_render_target *target)
{
    static const rst_vec2 uvs[4] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    static const rst_material_desc layers = {
        {{RST_LAYER_COORDS}, {RST_LAYER_UV}, {RST_LAYER_TEXTURE}, {RST_LAYER_DRAW}}};
    static const rst_state state = {
        .stages = {{.sampler = {.mip = RST_MIP_NONE,
                                .address_u = RST_ADDRESS_CLAMP,
                                .address_v = RST_ADDRESS_CLAMP}}},
        .depth = RST_DEPTH_TEST_ONLY,
    };
    if (!target->sees_scene) {
        return RST_OK;
    }
    if (!renderer->ground.material) {
        RST_TRY(rst_material_create(renderer->ctx, &layers, &renderer->ground.material));
    }
    const rst_draw draw = {
        .primitive = RST_QUADS,
        .vertex_count = 4,
        .streams = {{renderer->ground.corners, 4}, {uvs, 4}, {renderer->ground.texture}},
    };
    RST_TRY(rst_stack_reset(rst_view_object(target->view)));
    RST_TRY(rst_view_set_state(target->view, &state));
    return rst_view_draw(target->view, renderer->ground.material, &draw);
}
