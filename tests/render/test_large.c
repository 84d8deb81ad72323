/* Large pictures: their memory has a bound, and the regions that they are drawn in do not show.
 * Also large meshes. */
#include "render/test_models.h"
#include "splats/clouds.h"
#include "support/counting_allocator.h"

#include <math.h>
#include <string.h>

#define MEMORY_BOUND 400000000 /* beside the outputs */
#define ALL_OUTPUTS (2 * RST_OUTPUT_LINEAR - 1)

static const size_t pixel_bytes[] = {4, 4, 12, 4, 4, 12, 12, 12, 8, 8, 16};

static const void *output_of(const rst_frame *f, size_t kind)
{
    const void *const arrays[] = {f->pixels,
                                  f->depth,
                                  f->normals,
                                  f->ids,
                                  f->classes,
                                  f->positions,
                                  f->shading_normals,
                                  f->albedo,
                                  f->roughness_metallic,
                                  f->flow,
                                  f->linear};
    return arrays[kind];
}

static void *copy_of(const void *array, size_t bytes)
{
    void *copy = malloc(bytes);
    CHECK(copy, "out of memory");
    return memcpy(copy, array, bytes);
}

static bool differs(const void *a, const void *b, size_t kind)
{
    if (1u << kind & (RST_OUTPUT_IDS | RST_OUTPUT_CLASSES)) {
        return memcmp(a, b, 4) != 0;
    }
    bool far = false;
    for (size_t c = 0; c < (kind ? pixel_bytes[kind] / 4 : 4); c++) {
        far |= kind ? fabsf(((const float *)a)[c] - ((const float *)b)[c]) > 0.02f
                    : abs(((const uint8_t *)a)[c] - ((const uint8_t *)b)[c]) > 3;
    }
    return far;
}

/* Another camera rounds a few vertices another way, which moves a pixel here and there. A seam
 * would change a run of them. `a` is a part of `b`, whose rows are `stride` pixels long. */
static void check_alike(const char *a, const char *b, int32_t width, int32_t height, int32_t stride,
                        size_t kind, const char *what)
{
    const size_t bytes = pixel_bytes[kind];
    int32_t *in_column = calloc((size_t)width, sizeof *in_column), total = 0;
    CHECK(in_column, "out of memory");
    for (int32_t y = 0; y < height; y++, a += bytes * width, b += bytes * stride) {
        for (int32_t x = 0, in_row = 0; x < width; x++) {
            const bool wrong = differs(a + bytes * x, b + bytes * x, kind);
            in_row = wrong ? in_row + 1 : 0;
            in_column[x] = wrong ? in_column[x] + 1 : 0;
            total += wrong;
            CHECK(in_row < 8 && in_column[x] < 8 && total < width * height / 2000,
                  "%s, output %zu: pixel (%d, %d) is the %dth that differs", what, kind, x, y,
                  total);
        }
    }
    free(in_column);
}

/* All outputs at once take several regions at this size, and any one of them takes one. */
static void check_regions(rst_context *ctx, rst_renderer *renderer, rst_shot shot, uint32_t checked,
                          const char *what)
{
    shot.width = 900;
    shot.height = 800;
    shot.samples = 1;
    shot.outputs = ALL_OUTPUTS & ~RST_OUTPUT_LINEAR;
    rst_frame frame;
    CHECK_OK(ctx, rst_renderer_draw(renderer, &shot, &frame));
    void *cut[COUNT(pixel_bytes)] = {0};
    for (size_t kind = 0; kind < COUNT(cut) && checked >> kind; kind++) {
        cut[kind] = copy_of(output_of(&frame, kind), pixel_bytes[kind] * 900 * 800);
    }
    for (size_t kind = 0; kind < COUNT(cut); kind++) {
        shot.outputs = checked & 1u << kind;
        if (shot.outputs) {
            CHECK_OK(ctx, rst_renderer_draw(renderer, &shot, &frame));
            check_alike(cut[kind], output_of(&frame, kind), 900, 800, 900, kind, what);
        }
        free(cut[kind]);
    }
}

TEST(regions_give_the_picture_that_one_pass_does)
{
    test_model *set = test_model_still_life();
    test_model_start(set, (test_path){0});
    rst_shot shot = rst_shot_default();
    rst_frame_camera before;
    CHECK_OK(set->ctx, rst_renderer_camera(set->renderer, &shot, &before));
    shot.previous_camera = &before;
    shot.shadow = shot.depth_shading = shot.skybox = true;
    check_regions(set->ctx, set->renderer, shot, ALL_OUTPUTS & ~RST_OUTPUT_LINEAR, "PBR");

    shot = rst_shot_default();
    shot.supersample = 2;
    shot.edges = true;
    shot.edge_width = 9;
    shot.style = RST_STYLE_WIRE;
    check_regions(set->ctx, set->renderer, shot, RST_OUTPUT_COLOR, "wire");
    shot.style = RST_STYLE_PALETTE;
    shot.icon = true;
    check_regions(set->ctx, set->renderer, shot, RST_OUTPUT_COLOR, "icon");

    test_cloud *cloud = test_cloud_create(3000, 0, 1);
    CHECK_OK(set->ctx, rst_scene_add(rst_renderer_scene(set->renderer), &cloud->model, NULL));
    shot = rst_shot_default();
    shot.previous_camera = &before;
    shot.background = 0xff808080;
    check_regions(set->ctx, set->renderer, shot,
                  RST_OUTPUT_COLOR | RST_OUTPUT_DEPTH | RST_OUTPUT_FLOW, "splats");
    test_model_destroy(set);
    test_cloud_destroy(cloud);
}

/* Points of one pixel show any loss of detail. The part lies across the corners of four regions. */
TEST(a_pane_in_a_large_picture_shows_all_detail)
{
    for (int rough = 0; rough < 2; rough++) {
        test_model *set = test_model_create();
        add_ball(set, 0, 0, -1.2).material->maps[RST_MAP_BASE_COLOR].image = &set->checker;
        add_ball(set, 0, 0, -1.1).part->topology = RST_MODEL_POINTS;
        for (int i = 0; i < 2; i++) {
            rst_model_material *pane = add_square(set, 0, 0, 0.1 * i).material;
            pane->transmission = 1;
            pane->roughness = rough ? 0.02f : 0;
        }
        rst_shot shot = rst_shot_default();
        shot.samples = 1;
        shot.point_size = 1;
        shot.no_ao = true;
        shot.aim = RST_AIM_CAMERA;
        shot.width = 3584;
        shot.height = 1792;
        shot.camera = (rst_frame_camera){{1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 5, 1},
                                         .fx = 1500,
                                         .fy = 1500,
                                         .cx = 1792,
                                         .cy = 896};
        const uint8_t *pixels = test_model_draw(set, &shot).pixels;
        char *large = copy_of(pixels, (size_t)4 * 3584 * 1792);
        shot.width = shot.height = 300;
        shot.camera.cx = shot.camera.cy = 150;
        check_alike((const char *)test_model_draw(set, &shot).pixels,
                    large + (size_t)4 * ((896 - 150) * 3584 + 1792 - 150), 300, 300, 3584, 0,
                    rough ? "rough" : "smooth");
        free(large);
        test_model_destroy(set);
    }
}

/* The model is small in the picture, to save time. One renderer draws all, so that what the passes
 * keep from earlier frames counts too. */
TEST(a_picture_needs_its_outputs_and_400_megabytes)
{
    test_model *set = test_model_still_life();
    set->materials[2].roughness = 0.3f;
    set->materials[2].thickness = 1;
    counting_allocator counter = {0};
    rst_context *ctx = create_counting_context(&counter);
    rst_renderer *renderer;
    rst_texture *picture;
    CHECK_OK(ctx, rst_renderer_create(ctx, &set->model, &renderer));
    CHECK_OK(ctx, rst_texture_create(
                      ctx, &(rst_texture_desc){CHECKER_SIZE, CHECKER_SIZE, set->texels}, &picture));
    rst_shot shots[] = {
        {4096, 3072, 1, RST_OUTPUT_COLOR, .shadow = true, .background_picture = picture},
        {2560, 2560, 1, RST_OUTPUT_COLOR, .style = RST_STYLE_CLASSIC, .supersample = 4},
        {3072, 3072, 1, RST_OUTPUT_NORMALS | RST_OUTPUT_ALBEDO},
        {16384, 2048, 1, RST_OUTPUT_CLASSES},
    };
    for (rst_shot *shot = shots; shot < shots + COUNT(shots); shot++) {
        const size_t pixels = (size_t)shot->width * shot->height;
        rst_vec3 *first = malloc(pixels * (shot->outputs & RST_OUTPUT_NORMALS ? 24 : 4));
        CHECK(first, "out of memory");
        const rst_frame_arrays arrays = {
            (uint8_t *)first, .normals = first, .classes = (uint32_t *)first,
            .albedo = shot->outputs & RST_OUTPUT_ALBEDO ? first + pixels : NULL};
        shot->fov = 30;
        shot->environment_strength = 1;
        shot->has_margin = true;
        shot->margin = 0.45;
        rst_frame frame;
        CHECK_OK(ctx, rst_renderer_draw_into(renderer, shot, &arrays, &frame));
        /* So small a model leaves the device's 135 MB unused. */
        CHECK(counter.peak < MEMORY_BOUND - 135000000 && !frame.blank, "shot %td: %zu bytes",
              shot - shots, counter.peak);
        free(first);
    }
    rst_texture_destroy(picture);
    rst_renderer_destroy(renderer);
    rst_context_destroy(ctx);
    test_model_destroy(set);
}

/* From its second frame on, a renderer culls the clusters of a large mesh that it sees a part of.
 */
TEST(culling_clusters_changes_no_pixel)
{
    enum {
        SIDE = 100,
        CORNERS = 6 * SIDE * SIDE
    };
    rst_vec3 *hills = calloc(CORNERS, sizeof *hills);
    CHECK(hills, "out of memory");
    for (int i = 0; i < CORNERS; i++) {
        const int column = i / 6 % SIDE + (0x2c >> i % 6 & 1),
                  row = i / 6 / SIDE + (0x32 >> i % 6 & 1);
        hills[i] = (rst_vec3){(float)column, (float)(column * row % 3), (float)row};
    }
    const rst_model_part part = {.vertex_count = CORNERS, .positions = hills};
    const rst_model model = {.mesh_count = 1,
                             .meshes = &(rst_model_mesh){.part_count = 1, .parts = &part}};
    uint64_t hashes[2];
    size_t bytes[2];
    for (int in_series = 0; in_series < 2; in_series++) {
        counting_allocator counter = {0};
        rst_context *ctx = create_counting_context(&counter);
        rst_renderer *renderer;
        rst_frame frame;
        rst_shot shot = small_shot();
        shot.aim = RST_AIM_LOOK;
        shot.shadow = shot.has_eye = true;
        CHECK_OK(ctx, rst_renderer_create(ctx, &model, &renderer));
        for (int step = in_series; step >= 0; step--) {
            memcpy(shot.eye, (double[3]){40, 9 + 0.01 * step, 40}, sizeof shot.eye);
            CHECK_OK(ctx, rst_renderer_draw(renderer, &shot, &frame));
        }
        hashes[in_series] = hash_frame(&frame);
        bytes[in_series] = counter.bytes;
        CHECK(!frame.blank, "the hills are out of sight");
        rst_renderer_destroy(renderer);
        rst_context_destroy(ctx);
    }
    CHECK(bytes[1] >= bytes[0] + CORNERS * sizeof(uint16_t), "the mesh was not prepared");
    CHECK(hashes[0] == hashes[1], "the frames differ");
    free(hills);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_give_the_picture_that_one_pass_does),
        cmocka_unit_test(a_pane_in_a_large_picture_shows_all_detail),
        cmocka_unit_test(a_picture_needs_its_outputs_and_400_megabytes),
        cmocka_unit_test(culling_clusters_changes_no_pixel),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
