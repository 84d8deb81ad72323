/* The key light's shadow map, and the soft shadow on the ground. */
#include "scene/renderer.h"

#define GROUND_MARGIN 0.45 /* around the model's box, on the stage */
#define GROUND_GAP 0.002   /* keeps the ground below a flat underside */

enum {
    GROUND_SIZE = 192,
    GROUND_TEXELS = GROUND_SIZE * GROUND_SIZE,
    BLUR_PASSES = 3, /* of a box, which come close to a Gaussian */
};

/* What lies lower darkens the ground more sharply. Lengths are on the stage. */
static const struct {
    float height, blur, darkness;
} ground_layers[] = {{0.06f, 0.012f, 0.6f}, {0.3f, 0.05f, 0.42f}, {2.5f, 0.1f, 0.36f}};

/* Renders the depths of what stops light into the canvas's plane, from a square orthographic camera
 * that looks at the stage's middle. */
static rst_result render_depths(rst_renderer *renderer, rst_canvas *canvas, rst_sight *sight,
                                int32_t size, double half_width)
{
    const rst_scene_stage *stage = &renderer->stage;
    sight->up = dvec3_cross(sight->back, sight->right);
    sight->eye = dvec3_add(stage->middle, dvec3_scale(sight->back, 2 * stage->radius));
    sight->floor = stage->middle.y - stage->half.y;
    sight->orthographic = true;
    sight->width = sight->height = size;
    sight->cx = sight->cy = 0.5 * size;
    sight->fx = sight->fy = 0.5 * size / (half_width * stage->radius);
    RST_TRY(rst_canvas_begin(canvas, stage, sight, &(rst_canvas_desc){1, RST_PLANE_DEPTH}));
    RST_TRY(rst_canvas_end(canvas, rst_coat_draw(renderer, RST_COAT_SHADOW, canvas)));
    return rst_canvas_read(renderer->ctx, canvas, RST_PLANE_DEPTH, &canvas->plane);
}

rst_result rst_cast_key_shadow(rst_renderer *renderer)
{
    const double half_width = 1.03;
    const int32_t size =
        RST_CLAMP(RST_MAX(renderer->sight.width, renderer->sight.height), 512, 4096);
    rst_canvas *canvas = &renderer->key_shadow;
    rst_sight light = {.back = dvec3_from(renderer->lighting.softboxes[0])};
    light.right = dvec3_unit(dvec3_cross((dvec3){0, 1, 0}, light.back));
    RST_TRY(render_depths(renderer, canvas, &light, size, half_width));

    const double texels = 0.5 * size / half_width, depths = 1 / (canvas->far_z - canvas->near_z);
    const double scales[3] = {texels, -texels, -depths};
    const double offsets[3] = {light.cx - 0.5, light.cy - 0.5, -canvas->near_z * depths};
    rst_mat4 matrix = rst_sight_view(&renderer->stage, &light);
    for (int i = 0; i < 12; i++) {
        float *element = &matrix.m[i / 3 * 4 + i % 3];
        *element = (float)(*element * scales[i % 3] + (i >= 9 ? offsets[i % 3] : 0));
    }
    renderer->lighting.shadow =
        (rst_shadow_map){canvas->plane.data, size, (float)(1 / texels), matrix};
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

/* `canvas` holds the view from two units below the stage's middle; `floor` is on the stage. */
static void shade_ground(const rst_canvas *canvas, double floor, double half_width,
                         ground_scratch *scratch)
{
    const float *depths = canvas->plane.data;
    const float lowest = (float)(canvas->near_z - 2 - floor);
    const float range = (float)(canvas->far_z - canvas->near_z);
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
    const rst_scene_stage *stage = &renderer->stage;
    if (renderer->ground.texture && renderer->ground.serial == stage->serial &&
        renderer->ground.floor == renderer->sight.floor) {
        return RST_OK;
    }
    rst_texture_destroy(renderer->ground.texture);
    renderer->ground.texture = NULL;
    renderer->ground.serial = stage->serial;
    renderer->ground.floor = renderer->sight.floor;

    const double half_width = RST_MAX(stage->half.x, stage->half.z) / stage->radius + GROUND_MARGIN;
    const double floor = (renderer->sight.floor - stage->middle.y) / stage->radius;
    rst_sight below = {.right = {1, 0, 0}, .back = {0, -1, 0}};
    RST_TRY(render_depths(renderer, &renderer->ground.canvas, &below, GROUND_SIZE, half_width));
    if (!rst_buffer_reserve(renderer->ctx, &renderer->ground.scratch, sizeof(ground_scratch))) {
        return rst_out_of_memory(renderer->ctx);
    }
    ground_scratch *scratch = renderer->ground.scratch.data;
    shade_ground(&renderer->ground.canvas, floor, half_width, scratch);

    const float w = (float)half_width, y = (float)(floor - GROUND_GAP);
    const rst_vec3 corners[4] = {{-w, y, w}, {w, y, w}, {w, y, -w}, {-w, y, -w}};
    memcpy(renderer->ground.corners, corners, sizeof corners);
    const rst_texture_desc desc = {GROUND_SIZE, GROUND_SIZE, scratch->texels};
    return rst_texture_create(renderer->ctx, &desc, &renderer->ground.texture);
}

rst_result rst_draw_ground(rst_renderer *renderer, rst_canvas *canvas)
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
    if (!canvas->sees_stage) {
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
    RST_TRY(rst_stack_reset(rst_view_object(canvas->view)));
    RST_TRY(rst_view_set_state(canvas->view, &state));
    return rst_view_draw(canvas->view, renderer->ground.material, &draw);
}
