/* The soft shadow on the ground: the scene is drawn from below, and each band of heights is blurred
 * by its own width. */
#include "render/passes/passes.h"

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

rst_result rst_ground_shadow_pass(rst_submitter *submitter, const rst_scene_view *view,
                                  rst_ground_shadow *ground)
{
    const rst_draw_list *list = view->list;
    if (ground->texture && ground->serial == list->serial && ground->floor == view->floor) {
        return RST_OK;
    }
    rst_texture_destroy(ground->texture);
    ground->texture = NULL;
    ground->serial = list->serial;
    ground->floor = view->floor;

    const double half_width = RST_MAX(list->half.x, list->half.z) / list->radius + GROUND_MARGIN;
    const double floor = (view->floor - list->middle.y) / list->radius;
    rst_frame_camera below = {.pose = {[4 * RST_RIGHT] = 1, [4 * RST_BACK + 1] = -1}};
    RST_TRY(rst_render_shadow_depths(submitter, list, GROUND_SIZE, half_width, &below,
                                     &ground->target));
    if (!rst_buffer_reserve(list->ctx, &ground->scratch, sizeof(ground_scratch))) {
        return rst_out_of_memory(list->ctx);
    }
    ground_scratch *scratch = ground->scratch.data;
    shade_ground(&ground->target, floor, half_width, scratch);

    const float w = (float)half_width, y = (float)(floor - GROUND_GAP);
    const rst_vec3 corners[4] = {{-w, y, w}, {w, y, w}, {w, y, -w}, {-w, y, -w}};
    memcpy(ground->corners, corners, sizeof corners);
    const rst_texture_desc desc = {GROUND_SIZE, GROUND_SIZE, scratch->texels};
    return rst_texture_create(list->ctx, &desc, &ground->texture);
}

rst_result rst_ground_shadow_draw(rst_context *ctx, rst_ground_shadow *ground,
                                  rst_render_target *target)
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
    if (!ground->material) {
        RST_TRY(rst_material_create(ctx, &layers, &ground->material));
    }
    const rst_draw draw = {
        .primitive = RST_QUADS,
        .vertex_count = 4,
        .streams = {{ground->corners, 4}, {uvs, 4}, {ground->texture}},
    };
    RST_TRY(rst_stack_reset(rst_view_object(target->view)));
    RST_TRY(rst_view_set_state(target->view, &state));
    return rst_view_draw(target->view, ground->material, &draw);
}

void rst_ground_shadow_release(const rst_context *ctx, rst_ground_shadow *ground)
{
    rst_target_release(ctx, &ground->target);
    rst_material_destroy(ground->material);
    rst_texture_destroy(ground->texture);
    rst_buffer_free(ctx, &ground->scratch);
}
