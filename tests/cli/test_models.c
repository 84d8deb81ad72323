/* Third-party models from the folder that RASTRUM_MODELS names. */
#include "cli/run.h"

#include <ftw.h>
#include <stdio.h>
#include <string.h>

enum {
    SIDE = 96,
    SKIPPED = 77,
};

static const char *folder;
static char paths[128][512];
static size_t path_count;

static int note_model(const char *path, const struct stat *status, int kind)
{
    (void)status;
    if (kind == FTW_F && rst_is_model_path(path) && path_count < COUNT(paths)) {
        snprintf(paths[path_count++], sizeof paths[0], "%s", path);
    }
    return 0;
}

/* Returns the share of all pixels in which a pick and the ids differ. */
static double compare_picks(rst_context *ctx, rst_renderer *renderer, const rst_shot *shot,
                            const uint32_t *ids)
{
    static rst_vec2 pixels[SIDE * SIDE];
    static rst_frame_hit hits[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        const int row = i / SIDE;
        pixels[i] = (rst_vec2){(float)(i % SIDE) + 0.5f, (float)row + 0.5f};
    }
    CHECK_OK(ctx, rst_renderer_pick(renderer, shot, COUNT(pixels), pixels, hits));
    int different = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        different += hits[i].id != ids[i];
    }
    return (double)different / (SIDE * SIDE);
}

static void check_model(rst_context *ctx, const char *path)
{
    static const rst_style styles[] = {RST_STYLE_WIRE, RST_STYLE_CLASSIC, RST_STYLE_PBR};
    rst_model *model;
    rst_renderer *renderer;
    CHECK_OK(ctx, rst_model_load(ctx, path, NULL, &model));
    CHECK_OK(ctx, rst_renderer_create(ctx, model, &renderer));
    rst_shot shot = rst_shot_default();
    shot.width = shot.height = SIDE;
    rst_frame frame;
    for (size_t i = 0; i < COUNT(styles); i++) {
        shot.style = styles[i];
        shot.outputs |= shot.style == RST_STYLE_PBR ? RST_OUTPUT_IDS : 0;
        CHECK_OK(ctx, rst_renderer_draw(renderer, &shot, &frame));
        int covered = 0;
        for (int k = 0; k < SIDE * SIDE; k++) {
            covered += frame.pixels[4 * k + 3] > 0;
        }
        CHECK(covered > SIDE * SIDE / 50, "%s, style %d: %d pixels", path, shot.style, covered);
    }
    if (!strstr(path, "PrimitiveModes")) { /* points and lines cannot be picked */
        double different = compare_picks(ctx, renderer, &shot, frame.ids);
        CHECK(different < 0.01, "%s: %g%% of picks differ from the ids", path, 100 * different);
    }
    for (size_t i = 0; i < model->image_count; i++) {
        CHECK(!rst_renderer_image_failed(renderer, i), "%s: image %zu", path, i);
    }
    rst_renderer_destroy(renderer);
    rst_model_destroy(model);
}

TEST(every_model_renders_in_every_style_and_picks_agree)
{
    CHECK(ftw(folder, note_model, 8) == 0 && path_count >= 50, "%zu models", path_count);
    rst_context *ctx = test_context((test_path){0});
    for (size_t i = 0; i < path_count; i++) {
        check_model(ctx, paths[i]);
    }
    rst_context_destroy(ctx);
}

TEST(compressed_twins_match_their_originals)
{
    static const struct {
        const char *twin, *original, *options;
        double share; /* of pixels that may differ by more than 8 */
    } twins[] = {
        {"showcase/WaterBottle/WaterBottle-draco.gltf", "showcase/WaterBottle/WaterBottle.gltf", "",
         0.02},
        {"features/Box/Box-draco.gltf", "features/Box/Box.glb", "", 0.002},
        {"features/AnimatedMorphCube/AnimatedMorphCube-quantized.gltf",
         "features/AnimatedMorphCube/AnimatedMorphCube.glb", "--time 2.5", 0.002},
        {"derived/Fox-quantized.glb", "features/Fox/Fox.glb", "--animation Run --time 0.5", 0.01},
        {"derived/Fox-meshopt.glb", "features/Fox/Fox.glb", "--animation Run --time 0.5", 0.01},
        {"derived/TextureCoordinateTest-quantized.glb",
         "features/TextureCoordinateTest/TextureCoordinateTest.glb", "", 0.005},
        {"derived/TextureCoordinateTest-meshopt.glb", "derived/TextureCoordinateTest-quantized.glb",
         "", 0},
        {"derived/TextureCoordinateTest-webp.glb",
         "features/TextureCoordinateTest/TextureCoordinateTest.glb", "", 0},
        {"scenes/LittlestTokyo-draco.glb", "scenes/LittlestTokyo.glb", "", 0.001},
    };
    for (size_t i = 0; i < COUNT(twins); i++) {
        char options[128];
        snprintf(options, sizeof options, "--size 256 %s", twins[i].options);
        const outcome *original = render_file(folder, twins[i].original, options);
        double share = share_that_differs(original, render_file(folder, twins[i].twin, options), 8);
        CHECK(share <= twins[i].share, "%s: %g%% differs", twins[i].twin, 100 * share);
    }
}

TEST(options_choose_among_what_a_model_holds)
{
    static const char *const choices[][4] = {
        /* the file; options that differ; and the second in other words */
        {"features/Fox/Fox.glb", "--time 0.3", "--animation Run --time 0.3",
         "--animation 2 --time 0.3"},
        {"features/Fox/Fox.glb", "", "--time 1", "--animation Survey --time 1"},
        {"features/MultipleScenes/MultipleScenes.gltf", "--scene 0", "--scene 1", ""},
        {"features/Cameras/Cameras.gltf", "--camera 1", "--camera 0",
         "--eye .5,.5,3 --target .5,.5,0 --fov 40.107"},
        {"showcase/GlamVelvetSofa/GlamVelvetSofa.glb", "", "--variant Champagne", "--variant 0"},
    };
    for (size_t i = 0; i < COUNT(choices); i++) {
        const outcome *pictures[3];
        for (int k = 0; k < 3; k++) {
            char options[128];
            snprintf(options, sizeof options, "--size 96 %s", choices[i][k + 1]);
            pictures[k] = render_file(folder, choices[i][0], options);
        }
        CHECK(share_that_differs(pictures[0], pictures[1], 8) > 0.01 &&
                  share_that_differs(pictures[1], pictures[2], 8) < 0.001,
              "%s %s", choices[i][0], choices[i][2]);
    }
}

int main(void)
{
    folder = getenv("RASTRUM_MODELS");
    if (!folder || !*folder) {
        puts("skipped: RASTRUM_MODELS is not set");
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_model_renders_in_every_style_and_picks_agree),
        cmocka_unit_test(compressed_twins_match_their_originals),
        cmocka_unit_test(options_choose_among_what_a_model_holds),
    };
    return cmocka_run_group_tests(tests, start_runs, end_runs);
}
