/* The soft shadow on the ground: the scene is drawn from below, and each band of heights is blurred
 * by its own width. */
#include "render/passes/passes.h"

#define GROUND_MARGIN 0.45 /* around the model's box, in radii of the scene */
#define GROUND_GAP 0.002   /* keeps the ground below a flat underside */

enum {
    GROUND_SIZE = 192,
    GROUND_TEXELS = GROUND_SIZE * GROUND_SIZE,
    BLUR_PASSES = 3, /* of a box, which come close to a Gaussian */
};

/* What lies lower darkens the ground more sharply. Lengths are in radii of the scene. */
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
    float depths[GROUND_TEXELS], light[GROUND_TEXELS], cover[GROUND_TEXELS], turned[GROUND_TEXELS];
    uint8_t texels[GROUND_TEXELS][4];
} ground_scratch;

/* The depths are Z, as `below` sees it. */
static void shade_ground(const rst_scene_view *below, double floor, double half_width,
                         ground_scratch *scratch)
{
    const float *depths = scratch->depths;
    const double radius = below->list->radius;
    const float highest =
        (float)((below->camera.pose[4 * RST_EYE + 1] + below->far_z - floor) / radius);
    const float range = (float)((below->far_z - below->near_z) / radius);
    for (int i = 0; i < GROUND_TEXELS; i++) {
        scratch->light[i] = 1;
    }
    for (size_t layer = 0; layer < RST_COUNT(ground_layers); layer++) {
        for (int i = 0; i < GROUND_TEXELS; i++) {
            float cover = 1 - (highest - depths[i] * range) / ground_layers[layer].height;
            scratch->cover[i] = depths[i] > 0 ? RST_CLAMP(cover, 0, 1) : 0;
        }
        int texels = (int)(ground_layers[layer].blur * 0.5 * GROUND_SIZE / half_width + 0.5);
        for (int pass = 0; pass < BLUR_PASSES; pass++) {
            blur_and_transpose(scratch->cover, scratch->turned, texels);
            blur_and_transpose(scratch->turned, scratch->cover, texels);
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

static rst_scene_view view_from_below(const rst_scene_view *view, double half_width)
{
    const rst_draw_list *list = view->list;
    const double focal_length = 0.5 * GROUND_SIZE / (half_width * list->radius);
    rst_scene_view below = {list,
                            {.orthographic = true,
                             focal_length,
                             focal_length,
                             0.5 * GROUND_SIZE,
                             0.5 * GROUND_SIZE,
                             .width = GROUND_SIZE,
                             .height = GROUND_SIZE},
                            view->textures,
                            view->only,
                            .line_width = 1};
    rst_camera_turn_along(&below.camera, (dvec3){0, -1, 0}, (dvec3){0, 0, 1});
    rst_camera_set_column(&below.camera, RST_EYE,
                          dvec3_add(list->middle, (dvec3){0, -2 * list->radius, 0}));
    rst_scene_view_prepare(&below);
    return below;
}

rst_result rst_ground_shadow_pass(rst_submitter *submitter, const rst_scene_view *view,
                                  rst_ground_shadow *ground)
{
    const rst_draw_list *list = view->list;
    if (ground->key.serial == list->serial && ground->key.floor == view->floor &&
        ground->key.only == view->only) {
        return RST_OK;
    }
    ground->key.serial = 0;
    ground_scratch *scratch = rst_pass_scratch(submitter, sizeof *scratch);
    if (!scratch) {
        return rst_out_of_memory(list->ctx);
    }
    const double half_width = RST_MAX(list->half.x, list->half.z) / list->radius + GROUND_MARGIN;
    const rst_scene_view below = view_from_below(view, half_width);
    RST_TRY(rst_target_configure(
        list->ctx, &submitter->target,
        (rst_raster_desc){GROUND_SIZE, GROUND_SIZE, .no_color = true, .depths = scratch->depths}));
    RST_TRY(rst_draw_pass(submitter, &(rst_scene_pass){RST_PASS_SHADOW, &below}));
    shade_ground(&below, view->floor, half_width, scratch);
    RST_TRY(rst_resize_texture(list->ctx, &(rst_texture_desc){GROUND_SIZE, GROUND_SIZE},
                               &ground->texture));
    RST_TRY(rst_texture_update(ground->texture, NULL, NULL, scratch->texels));
    const double w = half_width * list->radius;
    ground->placement =
        (rst_affine){{{w, 0, 0},
                      {0, w, 0},
                      {0, 0, w},
                      {list->middle.x, view->floor - GROUND_GAP * list->radius, list->middle.z}}};
    ground->key = (struct rst_ground_key){list->serial, view->floor, view->only};
    return RST_OK;
}

rst_result rst_ground_shadow_draw(const rst_ground_shadow *ground, const rst_scene_view *view,
                                  uint32_t flags, rst_view *target)
{
    static const rst_vec3 corners[4] = {{-1, 0, 1}, {1, 0, 1}, {1, 0, -1}, {-1, 0, -1}};
    static const rst_vec2 uvs[4] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    const rst_state state = {
        .stages = {{ground->texture, .sampler = {.mip = RST_MIP_NONE,
                                                 .address_u = RST_ADDRESS_CLAMP,
                                                 .address_v = RST_ADDRESS_CLAMP}}},
        .depth = RST_DEPTH_TEST_ONLY,
        .depth_compare = RST_NEARER_WINS,
        .flags = flags,
        .keep = RST_KEEP_PLANES,
    };
    const rst_vertex_array arrays[] = {{RST_ATTRIBUTE_POSITION, RST_FLOAT, 3, corners},
                                       {RST_ATTRIBUTE_UV0, RST_FLOAT, 2, uvs}};
    const rst_mat4 matrix = rst_clip_matrix(view, &ground->placement);
    RST_TRY(rst_view_set_state(target, &state));
    return rst_view_draw_arrays(
        target, &(rst_array_draw){RST_QUADS, 4, arrays, RST_COUNT(arrays), .matrix = &matrix});
}

void rst_ground_shadow_release(rst_ground_shadow *ground)
{
    rst_texture_destroy(ground->texture);
}
